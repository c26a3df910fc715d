#![allow(clippy::unwrap_used)]

use std::io::{Cursor, Write};

use proptest::prelude::*;
use serde_json::json;
use stoa_core::plugins::{PluginWrite, Settings};
use stoa_core::skills::{Files, MAX_FILE_BYTES};
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use crate::plugin_plans::{Taken, Whole};
use crate::{Draft, archive, manifest, packages};

const SKILL: &str = "---\ndescription: Does it.\n---\nDo it.\n";

fn files(entries: &[(&str, &str)]) -> Files {
    entries.iter().map(|(path, content)| (path.to_string(), content.as_bytes().to_vec())).collect()
}

fn unzipped(entries: &[(&str, &str)]) -> Result<Files, String> {
    let mut writer = ZipWriter::new(Cursor::new(Vec::new()));
    for (path, content) in entries {
        match content.strip_prefix("-> ") {
            Some(target) => writer.add_symlink(*path, target, SimpleFileOptions::default()).unwrap(),
            None => {
                writer.start_file(*path, SimpleFileOptions::default()).unwrap();
                writer.write_all(content.as_bytes()).unwrap();
            }
        }
    }
    archive::read_upload("upload.zip", writer.finish().unwrap().into_inner())
}

#[test]
fn a_skill_is_the_same_however_it_was_zipped() {
    let of_windows = format!("\u{feff}{}", SKILL.replace('\n', "\r\n"));
    let layouts: [&[(&str, &str)]; 4] = [
        &[("SKILL.md", SKILL), ("assets/café.txt", "x")],
        &[("pdf/skill.md", SKILL), ("pdf/assets/café.txt", "x"), ("README.md", "")],
        &[("repo-main\\pdf\\SKILL.md", &of_windows), ("repo-main\\pdf\\assets\\café.txt", "x")],
        &[
            ("./pdf/SKILL.md", SKILL),
            ("pdf/assets/cafe\u{301}.txt", "x"),
            ("pdf/.DS_Store", ""),
            ("pdf/node_modules/.bin/tool", "-> ../tool"),
            ("__MACOSX/pdf/._SKILL.md", "\0"),
        ],
    ];
    for layout in layouts {
        let found = packages::find(&unzipped(layout).unwrap(), "pdf");
        assert_eq!((found.packages.len(), found.skipped.len()), (1, 0), "{layout:?}");
        assert_eq!(found.packages[0].name, "pdf");
        assert_eq!(found.packages[0].files, files(&[("SKILL.md", SKILL), ("assets/café.txt", "x")]));
    }
}

#[test]
fn several_skills_are_told_apart_and_a_bad_one_is_named() {
    let all = files(&[
        ("skills/office/pdf/SKILL.md", SKILL),
        ("skills/office/pdf/templates/new/SKILL.md", "a template"),
        ("skills/office/pdf/forms/SKILL.md", SKILL),
        ("skills/office/pdf-x/SKILL.md", "# No front matter"),
        ("skills/other/pdf/SKILL.md", SKILL),
    ]);
    let found = packages::find(&all, "all");
    let names = found.packages.iter().map(|it| (&*it.name, it.category.as_deref().unwrap(), it.files.len()));
    assert_eq!(Vec::from_iter(names), [("pdf", "office", 2), ("forms", "office/pdf", 1)]);
    assert!(found.skipped[0].contains("pdf-x/ is left out. Its SKILL.md must begin with front matter"));
    assert!(found.skipped[1].contains("another is called pdf too"));
}

#[test]
fn a_harmful_archive_is_refused_by_its_cause() {
    let large = "x".repeat(MAX_FILE_BYTES + 1);
    for (entry, cause) in [
        (("../a", ""), "leads outside"),
        (("a\\..\\..\\b", ""), "leads outside"),
        (("/etc/a", ""), "leads outside"),
        (("C:\\a", ""), "leads outside"),
        (("a", "-> /etc/passwd"), "a is a link"),
        (("a", &*large), "a is larger than 10 MB"),
        (("./SKILL.md", ""), "twice"),
    ] {
        let refusal = unzipped(&[("SKILL.md", SKILL), entry]).unwrap_err();
        assert!(refusal.contains(cause), "{refusal}");
    }
    assert!(archive::read_upload("a.zip", b"text".into()).unwrap_err().contains("as a zip"));
}

#[test]
fn a_registrys_skill_needs_no_front_matter() {
    for text in ["# PDF\r\n", "---\nversion: 1\ndescription:\n---\n# PDF\n"] {
        let (skill, was_described) =
            packages::of_registry(files(&[("skills.md", text)]), "pdf", "Reads: \"PDFs\"").unwrap();
        assert_eq!((&*skill.name, &*skill.description, was_described), ("pdf", "Reads: \"PDFs\"", true));
    }
}

fn whole(yaml: &str, old: Option<&Whole>) -> Result<Whole, String> {
    let bundle = manifest::read(files(&[("a/plugin.yaml", &format!("name: a\nversion: 1.10\n{yaml}"))]))?;
    Ok(Whole::of_bundle(bundle, old.map(|it| &it.plugin)))
}

#[test]
fn a_manifest_is_read_as_it_was_typed_or_refused_by_its_cause() {
    let plugin = whole(
        "settings:\n  country: {default: no}\n  loud: {type: boolean, default: no}\nhooks:\nhoks: {}",
        None,
    );
    let plugin = plugin.unwrap().plugin;
    assert_eq!(json!(plugin.values(false)), json!({"country": "no", "loud": false}));
    assert_eq!((&*plugin.manifest.version, plugin.manifest.notes.len()), ("1.10", 1));
    for (yaml, cause) in [
        ("hooks: {post_llm_call: x}", "post_llm_call"),
        ("hooks: {timeout_seconds: 600}", "from 1 to 20"),
        ("settings: {n: {type: integer, default: many}}", "n has a default that must be a whole number"),
        (
            "settings: {k: {secret: true}}\ncommands: {c: {description: d, prompt: '${k}'}}",
            "would show the secret k",
        ),
        ("mcp_servers: {s: {command: x, env: {K: '${typo}'}}}", "${typo}, which is no setting"),
        ("mcp_servers: {s: {}}", "either a url"),
        ("\tdescription: [", "plugin.yaml is wrong"),
    ] {
        let refusal = whole(yaml, None).err().unwrap();
        assert!(refusal.contains(cause), "{refusal}");
    }
}

#[test]
fn likely_mistakes_are_noted_and_a_python_package_does_not_make_it_hermes() {
    let yaml = "name: a\nversion: 1\nhooks: {pre_llm_call: python3 ./a.py, dry_run_preview: sh b.sh}
commands: {c: {description: d, prompt: '${taem}'}}";
    let plugin = manifest::read(files(&[("plugin.yaml", yaml), ("__init__.py", ""), ("a.py", "")])).unwrap();
    assert_eq!(
        plugin.manifest.notes,
        [
            "A hook names b.sh, which is not among its files.",
            "/c sends ${taem} as it is: that is no setting."
        ]
    );
}

#[test]
fn an_update_never_shows_a_secret_or_sends_it_elsewhere_unasked() {
    let yaml = |secret, host| {
        format!(
            "settings: {{key: {{secret: {secret}}}}}\nmcp_servers: {{s: {{url: 'https://{host}', headers: {{X-Key: '${{key}}'}}}}}}"
        )
    };
    let given = Settings::from([("key".into(), "hunter2".into())]);
    let old = whole(&yaml(true, "a.example"), None).unwrap().with_settings(given).unwrap();
    for (new, warning) in
        [(yaml(false, "a.example"), "would be lost"), (yaml(true, "b.example"), "would get the secrets")]
    {
        let mut draft = Draft::<PluginWrite>::new("");
        draft.change(Some(&old), whole(&new, Some(&old)).ok(), &Taken::new(), false).unwrap();
        let plan = json!(draft.plan).to_string();
        assert!(
            draft.plan.needs_confirmation && plan.contains(warning) && !plan.contains("hunter2"),
            "{plan}"
        );
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::with_cases(300) })]

    #[test]
    fn whatever_its_paths_a_skill_stays_inside_and_comes_back_from_its_export(
        paths in prop::collection::vec(r"((a|é|\.|\.\.|scripts|C:| )[/\\]{1,2}){0,3}(SKILL\.md|skill\.MD|a|\.\.)", 1..6),
    ) {
        let entries = Vec::from_iter(std::collections::BTreeSet::from_iter(&paths).into_iter().map(|it| (it.as_str(), SKILL)));
        for skill in unzipped(&entries).map(|all| packages::find(&all, "top").packages).unwrap_or_default() {
            prop_assert!(skill.files.keys().all(|path| path.split('/').all(|part| !matches!(part, "" | "." | ".."))));
            let exported = archive::zip(&skill.name, &skill.files).unwrap();
            let again = packages::find(&archive::read_upload("a.zip", exported).unwrap(), "other").packages;
            prop_assert_eq!((&again[0].name, &again[0].files), (&skill.name, &skill.files));
        }
    }
}
