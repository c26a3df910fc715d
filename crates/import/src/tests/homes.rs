use std::io::Write;

use stoa_core::mcp::McpTransport;
use stoa_core::models::Protocol;
use stoa_core::tools::Toolset;
use stoa_testkit::hermes::write_files;

use super::*;

const CONFIG: &str = r#"
model: {default: large, provider: anthropic}
providers:
  lab: {baseUrl: "${LAB}/v1", key_env: LAB_KEY, models: [small]}
  cloud: {api: "https://b.invalid", api_mode: bedrock_converse}
custom_providers:
  - {name: Attic, base_url: "https://a.invalid/v1", api_key: hush-inline, model: coder}
mcp_servers:
  notes: {command: notes, args: [--in, my notes], env: {TOKEN: "${LAB_KEY}"}}
  filled: {command: "env A=${LAB_KEY} true"}
  inline: {command: db, args: ["postgres://me:hush-password@db.invalid"]}
platform_toolsets: {cli: [terminal, file, code_execution]}
agent: {disabled_toolsets: [file]}
skills: {disabled: [inner]}
timezone: Asia/Tokyo
"#;
const JOBS: &str = "[{\"id\": \"1\", \"prompt\": \"two\nlines\", \"skill\": \"outer\", \"schedule\": {\"kind\": \"interval\", \"minutes\": 30}},
    {\"id\": \"2\", \"script\": \"x.sh\", \"no_agent\": true, \"context_from\": [\"1\"], \"deliver\": \"local,telegram:1\",
     \"schedule\": {\"kind\": \"cron\", \"expr\": \"0 9 * * *\"}}, {\"id\": \"3\"}]";
const FILES: [(&str, &str); 12] = [
    ("config.yaml", CONFIG),
    (
        ".env",
        "# keys\nexport LAB_KEY=\"hush-lab\"\nLAB = https://l.invalid # mine\nANTHROPIC_API_KEY='hush-own'\n",
    ),
    ("SOUL.md", "Be brief.\nBe kind."),
    ("memories/USER.md", "Likes § 4.\n§\n\n§\nTwo\nlines\n"),
    ("cron/jobs.json", JOBS),
    ("skills/office/outer/SKILL.md", "---\nname: outer\ndescription: a\n---\n"),
    ("skills/office/outer/references/SKILL.md", "an example"),
    ("skills/office/outer/inner/SKILL.md", "---\ndescription: b\n---\n"),
    ("skills/.archive/old/SKILL.md", "---\ndescription: c\n---\n"),
    ("plugins/mine/plugin.yaml", "name: mine"),
    ("profiles/work/SOUL.md", "At work."),
    ("active_profile", "work\n"),
];

fn home(save: impl Fn(&str) -> String) -> TempDir {
    let folder = TempDir::new().unwrap();
    for (path, text) in FILES {
        write_files(
            folder.path(),
            &[(path, &if path.starts_with("skills") { text.into() } else { save(text) })],
        );
    }
    folder
}

fn zipped(entries: impl IntoIterator<Item = (String, Vec<u8>)>) -> tempfile::NamedTempFile {
    let mut zip = zip::ZipWriter::new(tempfile::NamedTempFile::new().unwrap());
    for (name, bytes) in entries {
        zip.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(&bytes).unwrap();
    }
    zip.finish().unwrap()
}

#[test]
fn a_home_gives_its_agents_and_says_what_needs_attention() {
    let items = read(home(str::to_owned).path());

    let [root, work] = only!(items, Profile).try_into().unwrap();
    assert_eq!(
        (&*root.name, &*root.persona, root.is_active, &*work.name, work.is_active),
        ("hermes", "Be brief.\nBe kind.", false, "work", true)
    );
    assert_eq!(
        (root.toolsets, root.skills),
        (Some(vec![Toolset::Terminal, Toolset::Code, Toolset::Mcp]), Some(vec!["outer".into()]))
    );
    assert_eq!(
        Vec::from_iter(only!(items, Memory).into_iter().map(|it| it.text)),
        ["Likes § 4.", "Two\nlines"]
    );
    let skills =
        only!(items, Skill).into_iter().map(|it| format!("{} {:?}", it.category.unwrap(), it.files.keys()));
    assert_eq!(Vec::from_iter(skills), [r#"office ["references/SKILL.md"]"#, "office/outer []"]);
    let [plain, script] = only!(items, Schedule).try_into().unwrap();
    assert_eq!(
        (&*plain.prompt, &*plain.schedule, plain.timezone.as_deref(), &plain.skills[0][..]),
        ("two\nlines", "every 30m", Some("Asia/Tokyo"), "outer")
    );
    assert!(
        plain.notes.is_empty()
            && ["x.sh", "no_agent", "context_from", "to telegram:1."]
                .iter()
                .all(|it| script.notes.concat().contains(it))
    );
    let attention = notes(&only!(items, Attention));
    assert!(
        ["bedrock_converse", "inline: ", "plugins/mine: It is a Python plugin"]
            .iter()
            .all(|it| attention.contains(it)),
        "{attention}"
    );
    assert!(notes(&only!(items, Refused)).starts_with("hermes/3: "));
}

#[test]
fn keys_are_read_only_when_they_are_asked_for() {
    let folder = home(str::to_owned);
    write_files(folder.path(), &[("skills/office/outer/.env", "A=hush")]);
    std::os::unix::fs::symlink("../../../config.yaml", folder.path().join("skills/office/outer/settings"))
        .unwrap();
    let without = read(folder.path());
    assert!(!format!("{without:?}").contains("hush") && only!(without, Model).iter().all(|it| it.lacks_key));

    assert_eq!(only!(without, Skill)[0].files.len(), 1);
    assert_eq!(Vec::from_iter(only!(without, Model).into_iter().map(|it| it.name)), ["large", "coder"]);

    let with = try_read(folder.path(), Options { with_secrets: true, ..Options::default() }).unwrap();
    let models = only!(with, Model);
    let described =
        models.iter().map(|it| format!("{} {} {}", it.name, it.base_url, it.key.as_ref().unwrap()));
    assert_eq!(
        Vec::from_iter(described),
        [
            "large https://api.anthropic.com hush-own",
            "small https://l.invalid/v1 hush-lab",
            "coder https://a.invalid/v1 hush-inline"
        ]
    );
    let server = only!(with, McpServer).remove(0);
    assert_eq!(
        (models[0].protocol, server.credentials["TOKEN"].as_deref()),
        (Protocol::Anthropic, Some("hush-lab"))
    );
    assert_eq!(server.transport, McpTransport::Stdio { command: "notes --in 'my notes'".into() });
}

#[test]
fn a_home_reads_the_same_from_windows_and_from_a_macs_zip() {
    let clean = read(home(str::to_owned).path());
    assert_eq!(read(home(|text| format!("\u{feff}{}", text.replace('\n', "\r\n"))).path()), clean);

    let wrapped = FILES.map(|(path, text)| (format!("Backup/.hermes/{path}"), text.into()));
    let litter = [
        "__MACOSX/._SOUL.md",
        "Backup/.hermes/skills/office/outer/._SKILL.md",
        "Backup/.hermes/hermes-agent/skills/a/SKILL.md",
    ];
    assert_eq!(read(zipped(wrapped.into_iter().chain(litter.map(|it| (it.into(), vec![0])))).path()), clean);
}

#[test]
fn nothing_outside_a_home_is_read_or_written() {
    let (folder, outside) = (home(str::to_owned), TempDir::new().unwrap());
    write_files(outside.path(), &[("SKILL.md", "---\ndescription: outside\n---\n")]);
    for (link, target) in
        [("memories/MEMORY.md", "SKILL.md"), ("skills/linked", ""), ("skills/office/outer/notes", "SKILL.md")]
    {
        std::os::unix::fs::symlink(outside.path().join(target), folder.path().join(link)).unwrap();
    }

    let items = read(folder.path());
    assert_eq!(notes(&only!(items, Refused)).matches("leads out of the home").count(), 3);
    assert!(!format!("{items:?}").contains("description: outside"));
    assert!(
        refusal(zipped([("SOUL.md".into(), vec![]), ("skills/../../x".into(), vec![])]).path())
            .contains("leads outside")
    );
}

#[test]
fn a_slip_in_a_file_that_was_edited_by_hand_is_named_with_its_line() {
    let folder = home(str::to_owned);
    write_files(folder.path(), &[("cron/jobs.json", "{\"jobs\": [\n{},\n]}"), ("config.yaml", "a:\n\tb: c")]);

    let refusals = notes(&only!(read(folder.path()), Refused));
    assert!(refusals.contains("not JSON at line 3") && refusals.contains("not YAML at line 2"), "{refusals}");
}
