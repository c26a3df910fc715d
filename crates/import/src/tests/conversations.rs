use serde_json::json;
use stoa_core::sessions::SessionKind;
use stoa_testkit::hermes::START;

use super::*;

fn kinds(path: &Path) -> String {
    Vec::from_iter(
        conversations(path).iter().map(|it| format!("{}={}({})", it.source_id, it.kind, outline(it))),
    )
    .join(" ")
}

#[test]
fn a_chain_is_one_conversation_and_every_other_child_is_its_own() {
    let (mut hermes, _folder) = hermes();
    let child = |more: serde_json::Value| {
        let mut cells = json!({"parent_session_id": "root"});
        cells.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
        cells
    };
    let sessions = [
        (
            "root",
            json!({"end_reason": "compression", "ended_at": START, "title": "Old", "input_tokens": 5, "cache_read_tokens": 2, "estimated_cost_usd": 0.5}),
        ),
        ("stale", child(json!({"ended_at": START, "end_reason": "agent_close"}))),
        (
            "next",
            child(
                json!({"title": "New", "model": "b", "model_config": {"_delegate_from": "other"}, "input_tokens": 1, "actual_cost_usd": 1, "estimated_cost_usd": 9, "archived": 1}),
            ),
        ),
        ("branch", child(json!({"model_config": {"_branched_from": "root"}}))),
        ("reset", child(json!({"model_config": {"_reset_from": "root"}}))),
        ("delegate", child(json!({"model_config": {"_delegate_from": "root"}}))),
        ("tool", child(json!({"source": "tool"}))),
        ("orphan", json!({"model_config": {"_delegate_from": "gone"}})),
        ("parentless", json!({"parent_session_id": "gone", "model_config": "{broken"})),
        ("cron", json!({"source": "cron", "end_reason": "idle", "session_key": "k"})),
        ("keyed", json!({"parent_session_id": "cron", "session_key": "k"})),
    ];
    sessions.into_iter().for_each(|(id, cells)| _ = hermes.session(id, cells).talk(id, &[id]));
    hermes.session("empty", json!({}));

    assert_eq!(
        kinds(&hermes.path),
        "root=chat(root next) stale=subagent(stale) branch=chat(branch) reset=chat(reset) delegate=subagent(delegate) \
         tool=subagent(tool) orphan=subagent(orphan) parentless=chat(parentless) cron=cron(cron) keyed=chat(keyed)"
    );
    let first = conversations(&hermes.path).remove(0);
    assert_eq!(
        (first.title.as_deref(), first.archived, first.usage.input_tokens, first.usage.cost),
        (Some("New"), true, 8, Some(1.5))
    );
    let only_cron =
        try_read(&hermes.path, Options { kinds: Some(vec![SessionKind::Cron]), ..Options::default() })
            .unwrap();
    assert_eq!(only_cron.len(), 1);
}

#[test]
fn before_markers_a_delegate_is_known_by_having_begun_first() {
    let (mut hermes, _folder) = hermes();
    hermes
        .session("root", json!({"end_reason": "compression", "ended_at": START + 50.0}))
        .talk("root", &["a"]);
    hermes.session("early", json!({"parent_session_id": "root"})).talk("early", &["b"]);
    hermes
        .session(
            "late",
            json!({"parent_session_id": "root", "started_at": START + 50.0, "ended_at": START + 60.0}),
        )
        .talk("late", &["c"]);

    assert_eq!(kinds(&hermes.path), "root=chat(a b) late=subagent(c)");
    hermes.sql("UPDATE schema_version SET version = 11");
    assert_eq!(kinds(&hermes.path), "root=chat(a c) early=subagent(b)");
}

#[test]
fn only_the_rows_that_a_person_sees_come_and_in_the_order_of_storing() {
    let (mut hermes, _folder) = hermes();
    hermes.session("s", json!({}));
    for (text, cells) in [
        ("live", json!({"active": 1})),
        ("compacted", json!({"active": 0, "compacted": 1})),
        ("undone", json!({"active": 0})),
        ("for the model", json!({"display_metadata": {"model_only": true}})),
        (
            "twice encoded",
            json!({"display_metadata": json!({"model_only": 1}).to_string().replace('"', "\\\"").replace('{', "\"{").replace('}', "}\"")}),
        ),
        ("hidden", json!({"display_kind": "hidden"})),
        ("flagged", json!({"display_kind": "hidden", "_compressed_summary": 1})),
        ("meta", json!({"role": "session_meta"})),
        ("earlier", json!({"timestamp": 5, "display_metadata": "not JSON", "a_later_column": 1})),
    ] {
        hermes.row("s", "user", text, cells);
    }

    assert_eq!(kinds(&hermes.path), "s=chat(live compacted summary earlier)");
}

#[test]
fn copies_around_a_summary_are_dropped_and_repeats_are_not() {
    let (mut hermes, _folder) = hermes();
    hermes.session("s", json!({})).talk("s", &["hi", "hello", "go", "ok", "go"]);
    hermes.call("s", "call_0", "read_file", json!({})).result("s", "call_0", "long");
    // The head and the tail come again with new times, and the result as a stub.
    hermes.talk("s", &["hi", "hello", &format!("{}\n\ngo", summary("one"))]);
    hermes.call("s", "call_0", "read_file", json!({})).result("s", "call_0", "[read_file] read");
    hermes.talk("s", &["go"]).call("s", "call_0", "read_file", json!({})).result("s", "call_0", "other");
    hermes.row("s", "assistant", "hello", json!({"timestamp": START + 2.0}));

    let conversation = conversations(&hermes.path).remove(0);
    assert_eq!(outline(&conversation), "hi hello go ok go call long summary go call other");
    assert_eq!(
        (&conversation.messages[7].text, conversation.messages[7].summary_keeps),
        (&summary("one"), Some(3))
    );
}

#[test]
fn words_that_a_summary_carried_become_a_message_with_its_calls() {
    let merged = |words| {
        format!(
            "[PRIOR CONTEXT — for reference only; not a new message]\n{words}\n[END OF PRIOR CONTEXT — COMPACTION SUMMARY BELOW]\n{}",
            summary(words)
        )
    };
    let (mut hermes, _folder) = hermes();
    hermes.session("s", json!({})).talk("s", &["a", &merged("new"), END]);
    hermes
        .row(
            "s",
            "assistant",
            &merged("calling"),
            json!({"tool_calls": [{"id": "1", "name": "todo", "arguments": {}}]}),
        )
        .result("s", "1", "done");

    let conversation = conversations(&hermes.path).remove(0);
    assert_eq!(outline(&conversation), format!("a new summary {END} summary calling done"));
    assert_eq!(conversation.messages[5].tool_calls[0].arguments, "{}");
}

#[test]
fn content_becomes_text_and_text_stays_as_it_is() {
    let cases = [
        (
            "\0json:[{\"type\": \"text\", \"text\": \"a\\ud83d\"}, {\"type\": \"image_url\"}, {\"type\": \"file\"}]",
            "a\u{fffd}\n[image]",
        ),
        ("\0json:{\"_multimodal\": true, \"text_summary\": \"b\"}", "b"),
        ("\0json:{\"_multimodal\": true, \"content\": [{\"type\": \"input_image\"}]}", "[image]"),
        ("\0json:\"c\"", "c"),
        ("\0json:[1, 2]", "[1, 2]"),
        (r#"[{"type": "text", "text": "old"}]"#, "old"),
        ("a\0b", "a␀b"),
    ];
    let same = [
        r#"["red", "blue"]"#,
        "[]",
        r#"[{"type": "text", "text": "x"}, "y"]"#,
        r#"[{"type": "file"}]"#,
        r"\ud83d",
        " ",
    ];
    let (mut hermes, _folder) = hermes();
    let (stored, texts): (Vec<_>, Vec<_>) = cases.into_iter().chain(same.map(|it| (it, it))).unzip();
    hermes.session("s", json!({})).talk("s", &stored);

    assert_eq!(
        Vec::from_iter(conversations(&hermes.path)[0].messages.iter().map(|it| it.text.clone())),
        texts
    );
}

#[test]
fn a_result_names_its_call_and_says_whether_it_failed() {
    let (mut hermes, _folder) = hermes();
    let calls = json!([{"id": "item", "call_id": "1", "function": {"name": "terminal", "arguments": "{ \"a\": 1"}}, "litter"]);
    hermes.session("s", json!({})).row(
        "s",
        "assistant",
        "",
        json!({"tool_calls": calls, "reasoning_content": "Hm."}),
    );
    hermes.result("s", "1", r#"{"exit_code": 2, "error": null}"#).result("s", "1", "");

    let messages = conversations(&hermes.path).remove(0).messages;
    let (call, result) = (&messages[0].tool_calls, messages[1].result.clone().unwrap());
    assert_eq!(
        (call.len(), &*call[0].id, &*call[0].arguments, messages[0].reasoning.as_deref()),
        (1, "1", "{ \"a\": 1", Some("Hm."))
    );
    assert_eq!((&*result.name, result.failed, result.exit_code), ("terminal", true, Some(2)));
    assert!(!messages[2].result.as_ref().unwrap().failed);
}
