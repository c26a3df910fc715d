//! The spec and the chart's values only grow. `cli/src/reference.rs` holds the command line and the variables.

use std::collections::BTreeSet;

use serde_json::{Value, json};
use stoa_testkit::promises::{lost, read_json, releases, without_prose};

use super::{CONTRACTS, in_the_project};

const NARROWING: [&str; 10] = [
    "enum", "const", "pattern", "minLength", "maxLength", "minimum", "maximum", "minItems", "maxItems",
    "additionalProperties",
];

/// What is asked of a caller: each required field, parameter and body, and each bound, by the place of what has it.
/// An empty demand marks each place that there is.
fn demands(whole: &Value) -> BTreeSet<(String, String)> {
    // All of a chart's values are given by the caller.
    let mut unvisited = vec![(String::new(), whole, whole.get("openapi").is_none())];
    let (mut found, mut followed) = (BTreeSet::new(), BTreeSet::new());
    while let Some((place, value, is_input)) = unvisited.pop() {
        found.insert((place.clone(), String::new()));
        if is_input {
            let names = value["required"].as_array().into_iter().flatten();
            found.extend(names.map(|name| (place.clone(), name.to_string())));
            let bounds = NARROWING
                .iter()
                .filter(|bound| !place.ends_with("/properties") && value.get(bound).is_some());
            found.extend(bounds.map(|bound| (place.clone(), (*bound).to_owned())));
            let target = value["$ref"].as_str().map(|it| &it[1..]).filter(|it| followed.insert(*it));
            unvisited.extend(target.map(|it| (it.to_owned(), whole.pointer(it).unwrap(), true)));
        }
        let parameters = value["parameters"].as_array().into_iter().flatten();
        found.extend(
            parameters.filter(|it| it["required"] == true).map(|it| (place.clone(), it["name"].to_string())),
        );
        found
            .extend((value["requestBody"]["required"] == true).then(|| (place.clone(), "a body".to_owned())));
        for (key, inner) in value.as_object().into_iter().flatten() {
            let place = format!("{place}/{}", key.replace('/', "~1"));
            unvisited.push((place, inner, is_input || ["requestBody", "parameters"].contains(&&**key)));
        }
        for (number, inner) in value.as_array().into_iter().flatten().enumerate() {
            // Parameters go by their names, since a new one may come first.
            let key = inner["name"].as_str().map_or(number.to_string(), str::to_owned);
            unvisited.push((format!("{place}/{key}"), inner, is_input));
        }
    }
    found
}

fn breaks(old: &Value, new: &Value) -> Vec<String> {
    let mut old = old.clone();
    old.as_object_mut().unwrap().remove("info");
    let (before, now) = (demands(&old), demands(new));
    let added = now.difference(&before).filter(|(place, _)| before.contains(&(place.clone(), String::new())));
    added.map(|(place, name)| format!("{place} now requires {name}")).chain(lost(&old, new)).collect()
}

#[test]
fn nothing_in_a_released_spec_or_chart_is_gone_changed_or_newly_required() {
    for release in releases() {
        for contract in CONTRACTS.map(in_the_project) {
            let old = read_json(&release.join(contract.file_name().unwrap()));
            assert_eq!(breaks(&old, &read_json(&contract)), [""; 0], "since {}", release.display());
        }
    }
}

#[test]
fn a_break_is_told_from_growth() {
    let old = without_prose(stoa_api::spec());
    let login = old["paths"]["/api/v1/auth/login"]["post"]["requestBody"]["content"]["application/json"]["schema"]["$ref"]
        .as_str()
        .unwrap();
    let after_adding = |list: &str, item: Value| {
        let mut new = old.clone();
        new.pointer_mut(list).unwrap().as_array_mut().unwrap().push(item);
        breaks(&old, &new).len()
    };
    let parameters = "/paths/~1api~1v1~1sessions/get/parameters";

    assert_eq!(after_adding(&format!("{}/required", &login[1..]), json!("more")), 1);
    assert_eq!(after_adding("/components/schemas/Run/required", json!("more")), 0);
    assert_eq!(after_adding(parameters, json!({"name": "more", "required": true})), 1);
    assert_eq!(after_adding(parameters, json!({"name": "more", "required": false})), 0);
    let mut new = old.clone();
    new.pointer_mut(&login[1..]).unwrap()["properties"]["email"]["maxLength"] = json!(9);
    assert_eq!(breaks(&old, &new).len(), 1);
    let mut new = old.clone();
    new["components"]["schemas"]["Run"]["properties"].as_object_mut().unwrap().remove("status");
    assert_eq!(breaks(&old, &new), ["/components/schemas/Run/properties/status is gone"]);
}
