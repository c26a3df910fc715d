//! The OpenAPI document and its viewer.

use serde_json::Value;
use stoa_testkit::{Answer, Method};

use crate::support::*;

const FILE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../openapi/openapi.json");

#[test]
fn the_committed_spec_is_what_the_routes_declare() {
    let declared = format!("{:#}\n", stoa_api::spec());
    if std::env::var_os("STOA_WRITE_SPEC").is_some() {
        std::fs::write(FILE, &declared).unwrap();
    }
    assert!(
        std::fs::read_to_string(FILE).unwrap() == declared,
        "openapi/openapi.json has drifted: run scripts/write-spec"
    );
}

#[test]
fn every_reference_leads_somewhere() {
    let spec = stoa_api::spec();
    let text = spec.to_string();
    let references: Vec<&str> =
        text.split(r##""$ref":"#"##).skip(1).map(|rest| rest.split('"').next().unwrap()).collect();

    assert!(references.len() > 100);
    assert_eq!(references.into_iter().find(|reference| spec.pointer(reference).is_none()), None);
}

/// The generator would keep one of two such types, and describe the other wrongly without a word.
#[test]
fn no_two_types_give_a_schema_one_name() {
    let mut names = Vec::new();
    for entry in ["../api", "../crates"].iter().flat_map(|folder| ignore::Walk::new(in_tests(folder))) {
        let source = std::fs::read_to_string(entry.unwrap().path()).unwrap_or_default();
        for rest in ["ToSchema)]", "named_enum! {"].iter().flat_map(|mark| source.split(mark).skip(1)) {
            let code = rest.lines().filter(|line| !line.trim_start().starts_with("//"));
            let mut words = code.flat_map(|line| line.split([' ', '(', '<', ';']));
            names.extend(
                words.find(|word| ["struct", "enum"].contains(word)).and(words.next()).map(str::to_owned),
            );
        }
    }
    names.sort();

    assert!(names.len() > 100);
    assert_eq!(names.windows(2).find(|pair| pair[0] == pair[1]), None);
}

#[tokio::test]
async fn the_spec_and_its_viewer_are_served_from_the_binary_under_any_path() {
    let stack = stack().no_worker().env("STOA_PUBLIC_URL", "https://example.com/stoa/").start().await;
    let get = |path: String| Answer::of(stack.anonymous().request(Method::GET, &path));

    for base in ["", "/stoa"] {
        let served: Value = get(format!("{base}/api/openapi.json")).await.expect(200);
        assert_eq!(served, stoa_api::spec());
        assert_eq!(get(format!("{base}/api/docs")).await.header("location"), "docs/");
        let page = get(format!("{base}/api/docs/")).await.text();
        let links: Vec<&str> = page
            .split(" src=\"")
            .chain(page.split(" href=\"").skip(1))
            .skip(1)
            .map(|rest| rest.split('"').next().unwrap())
            .collect();
        assert!(links.len() > 2);
        for link in links {
            get(format!("{base}/api/docs/{}", link.trim_start_matches("./"))).await.expect(200);
        }
    }
}

#[test]
fn every_operation_has_a_described_tag_and_an_example_of_what_it_takes() {
    let spec = stoa_api::spec();
    let tags = each(spec["tags"].as_array().unwrap(), "name");
    for operation in
        spec["paths"].as_object().unwrap().values().flat_map(|it| it.as_object().unwrap().values())
    {
        let id = &operation["operationId"];
        assert!(tags.iter().any(|tag| operation["tags"][0] == *tag), "{id}'s tag is not in spec/notes.json");
        if let Some(body) = operation["requestBody"]["content"]["application/json"]["schema"]["$ref"].as_str()
        {
            assert!(
                spec.pointer(&body[1..]).unwrap()["examples"].is_array(),
                "{body} has no example in spec/notes.json"
            );
        }
    }
    for (name, schema) in spec["components"]["schemas"].as_object().unwrap() {
        assert!(schema.as_object().unwrap().keys().any(|key| key != "examples"), "{name} is only an example");
    }
}
