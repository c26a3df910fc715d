use std::collections::BTreeMap;
use std::fs;

use serde_json::json;
use stoa_core::tasks::TaskStatus;

use super::*;

fn contents(folder: &Path) -> BTreeMap<std::path::PathBuf, Vec<u8>> {
    fs::read_dir(folder)
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .map(|it| (it.clone(), fs::read(it).unwrap()))
        .collect()
}

#[test]
fn what_is_only_in_the_log_is_read_and_no_file_is_changed_or_added() {
    let (mut hermes, _folder) = hermes();
    hermes
        .session("s", json!({}))
        .talk("s", &["stored"])
        .sql("PRAGMA wal_checkpoint(TRUNCATE)")
        .talk("s", &["logged"]);

    for (suffixes, expected) in
        [(&[""][..], "stored"), (&["", "-wal"], "stored logged"), (&["", "-wal", "-shm"], "stored logged")]
    {
        let copy = TempDir::with_prefix("a ?#% folder").unwrap();
        for suffix in suffixes {
            fs::copy(
                format!("{}{suffix}", hermes.path.display()),
                copy.path().join(format!("state.db{suffix}")),
            )
            .unwrap();
        }
        let before = contents(copy.path());
        assert_eq!(outline(&conversations(&copy.path().join("state.db"))[0]), expected);
        assert!(contents(copy.path()) == before, "{suffixes:?}");
    }
}

#[test]
fn a_database_in_use_is_read_as_it_was_at_one_moment() {
    let (mut hermes, _folder) = hermes();
    (0..250).for_each(|id| _ = hermes.session(&id.to_string(), json!({})).talk(&id.to_string(), &["before"]));

    let (path, mut items) = (hermes.path.clone(), Vec::new());
    let read = crate::read_all(&[&path], &Options::default(), |batch| {
        hermes.talk("249", &["after"]);
        items.extend(batch.items);
        true
    });

    read.unwrap();
    assert_eq!(outline(&only!(items, Conversation)[249]), "before");
}

#[test]
fn a_database_needs_no_index_and_its_views_are_never_run() {
    let (mut hermes, _folder) = hermes();
    hermes.session("s", json!({})).talk("s", &["a", "b"]).sql("DROP INDEX idx_messages_session");
    assert_eq!(outline(&conversations(&hermes.path)[0]), "a b");

    hermes.sql("DROP TABLE sessions; CREATE VIEW sessions AS WITH RECURSIVE n (id, started_at) AS (VALUES (1, 1) UNION ALL SELECT * FROM n) SELECT * FROM n");
    assert!(refusal(&hermes.path).contains("not Hermes'"));
}

#[test]
fn a_file_that_is_not_hermes_is_refused_by_name() {
    let folder = TempDir::new().unwrap();
    let cases: [(&[u8], &str); 5] = [
        (b"", "is not Hermes'"),
        (b"Dear diary", "is not Hermes'"),
        (br#"{"id": 1, "messages": []}"#, "is not Hermes'"),
        (b"SQLite format 3\0 and then nonsense", "cannot be read"),
        (b"\x37\x7f\x06\x82", "is a database's log"),
    ];
    for (bytes, cause) in cases {
        fs::write(folder.path().join("file"), bytes).unwrap();
        assert!(refusal(&folder.path().join("file")).starts_with(&format!("file {cause}")), "{cause}");
    }
    assert!(refusal(folder.path()).contains("is not Hermes' home"));
}

#[test]
fn an_export_reads_the_same_however_it_was_saved_and_a_broken_line_refuses_its_chain_alone() {
    let line = |id: &str, parent: Option<&str>, content: serde_json::Value| {
        let end_reason = parent.is_none().then_some("compression");
        json!({"id": id, "source": "cli", "parent_session_id": parent, "end_reason": end_reason, "messages": [{"role": "user", "content": content}]})
    };
    let lines = [
        line("other", None, json!("é")),
        line("root", None, json!([{"type": "image"}])),
        line("next", Some("root"), json!("b")),
    ];
    let clean = lines.map(|line| format!("{line}\n")).concat();
    let in_utf16 = format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("sessions.jsonl");

    for saved in [
        clean.clone().into_bytes(),
        format!("\u{feff}\n{}", clean.replace('\n', "\r\n\r\n")).into(),
        clean.trim_end().into(),
        in_utf16,
    ] {
        fs::write(&path, saved).unwrap();
        assert_eq!(Vec::from_iter(conversations(&path).iter().map(outline)), ["é", "[image] b"]);
    }
    fs::write(&path, &clean[..clean.len() - 9]).unwrap();
    let items = read(&path);
    assert!(
        notes(&only!(items, Refused)).starts_with("root: Its JSON is broken")
            && only!(items, Conversation).len() == 1
    );
}

#[test]
fn the_web_interfaces_file_and_the_boards_database_are_read() {
    let folder = TempDir::new().unwrap();
    let (export, board) = (folder.path().join("hermes-1.json"), folder.path().join("minions.db"));
    let messages =
        json!(["a", "b", "a"].map(|text| json!({"role": "user", "content": text, "timestamp": 5})));
    let session = json!({"session_id": "1", "messages": messages, "context_messages": messages, "pinned": true, "estimated_cost": 0.5, "profile": "Work"});
    fs::write(&export, format!("{session:#}")).unwrap();
    let tasks = "CREATE TABLE tasks (id, title, status, agent_model, created_at);
                 INSERT INTO tasks VALUES ('1', 'Fix', 'in_review', NULL, 1500), ('2', 'Odd', 'later', NULL, 0)";
    rusqlite::Connection::open(&board).unwrap().execute_batch(tasks).unwrap();

    let chat = conversations(&export).remove(0);
    assert_eq!(
        (&*outline(&chat), chat.pinned, chat.usage.cost, &*chat.profile),
        ("a b a", true, Some(0.5), "work")
    );
    let items = read(&board);
    let task = only!(items, Task).remove(0);
    assert_eq!((task.status, task.created_at.timestamp_millis()), (TaskStatus::InReview, 1500));
    assert!(notes(&only!(items, Refused)).contains("“later”"));
}
