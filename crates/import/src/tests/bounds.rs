use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use rusqlite::types::Value as Cell;
use serde_json::json;
use stoa_core::imports::{MAX_ROWS, MAX_SESSIONS, MAX_TEXT_BYTES};

use super::*;

/// A chain of `first` and `second`, and then a conversation that must still come.
fn chain() -> (Hermes, TempDir) {
    let (mut hermes, folder) = hermes();
    hermes.session("first", json!({"end_reason": "compression"})).talk("first", &["a"]);
    hermes.session("second", json!({"parent_session_id": "first", "title": "Long"})).talk("second", &["b"]);
    hermes.session("after", json!({})).talk("after", &["fine"]);
    (hermes, folder)
}

fn add(hermes: &mut Hermes, session_id: &str, rows: usize, content: &str) {
    hermes.sql(&format!(
        "WITH RECURSIVE n (i) AS (VALUES (1) UNION ALL SELECT i + 1 FROM n WHERE i < {rows})
         INSERT INTO messages (session_id, role, content) SELECT '{session_id}', 'user', {content} FROM n"
    ));
}

#[track_caller]
fn assert_refused_alone(path: &Path, cause: &str) {
    let items = read(path);
    let (refused, whole) = (only!(items, Refused), only!(items, Conversation));
    assert!(
        refused.len() == 1
            && refused[0].name == "Long"
            && refused[0].source_id == "first"
            && refused[0].note.contains(cause),
        "{refused:?}"
    );
    assert_eq!(Vec::from_iter(whole.iter().map(outline)), ["fine"]);
}

#[test]
fn an_oversized_session_is_refused_alone() {
    let (mut hermes, _folder) = chain();
    add(&mut hermes, "first", 1, &format!("hex(zeroblob({}))", MAX_TEXT_BYTES / 2));
    assert_refused_alone(&hermes.path, "50 MB of text");
}

#[test]
fn a_chain_that_crosses_the_cap_is_refused_alone() {
    let (mut hermes, _folder) = chain();
    ["first", "second"]
        .iter()
        .for_each(|id| add(&mut hermes, id, 3, &format!("hex(zeroblob({}))", MAX_TEXT_BYTES / 10)));
    assert_refused_alone(&hermes.path, "50 MB of text");
}

#[test]
fn a_million_empty_rows_are_refused_alone() {
    let (mut hermes, _folder) = chain();
    add(&mut hermes, "second", 1_000_000, "NULL");
    assert_refused_alone(&hermes.path, &format!("{MAX_ROWS} rows"));
}

#[test]
fn a_read_failure_in_a_continuation_refuses_its_whole_chain_alone() {
    const PAGE: usize = 4096;
    let (mut hermes, _folder) = chain();
    hermes.talk("second", &[&"damaged ".repeat(5_000)]);
    let path = hermes.close();
    // A long text goes on over further pages, each of which begins with the number of the next.
    let mut bytes = std::fs::read(&path).unwrap();
    let page =
        bytes.chunks_mut(PAGE).find(|page| page[4..].iter().all(|it| b"damaged ".contains(it))).unwrap();
    page[..4].fill(0x7f);
    std::fs::write(&path, bytes).unwrap();

    assert_refused_alone(&path, "cannot be read");
}

#[test]
fn too_many_sessions_are_refused_at_once() {
    let (mut hermes, _folder) = chain();
    hermes.sql(&format!("WITH RECURSIVE n (i) AS (VALUES (3) UNION ALL SELECT i + 1 FROM n WHERE i < {MAX_SESSIONS}) INSERT INTO sessions (id) SELECT i FROM n"));
    assert!(refusal(&hermes.path).contains("more than 200000 sessions"));
}

fn odd_cell() -> impl Strategy<Value = Cell> {
    let texts = [
        "user",
        "assistant",
        "tool",
        "compression",
        "[]",
        "\0json:",
        "\0json:[{\"type\": \"text\"}]",
        OPEN,
        END,
        "{\"_reset_from\": 1}",
        "[END OF PRIOR CONTEXT — COMPACTION SUMMARY BELOW]",
        "[{\"id\": \"\\u0000\", \"function\": {\"name\": \"\\ud800\"}}]",
        "1e999",
    ];
    prop_oneof![
        Just(Cell::Null),
        any::<i64>().prop_map(Cell::Integer),
        any::<f64>().prop_map(Cell::Real),
        prop::collection::vec(any::<u8>(), 0..9).prop_map(Cell::Blob),
        prop::collection::vec(prop::sample::select(texts.to_vec()), 0..3)
            .prop_map(|parts| Cell::Text(parts.concat())),
    ]
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 64, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn odd_cells_and_loops_of_parents_lose_no_session_and_give_only_what_can_be_stored(
        sessions in prop::collection::vec((0..7_usize, any::<bool>(), prop::collection::vec(odd_cell(), 5)), 1..6),
        rows in prop::collection::vec((0..6_usize, prop::collection::vec(odd_cell(), 8)), 0..12),
    ) {
        let (mut hermes, _folder) = hermes();
        let of_sessions = ["started_at", "ended_at", "model_config", "title", "input_tokens"];
        let of_messages = ["role", "content", "timestamp", "tool_calls", "tool_call_id", "active", "_compressed_summary", "display_metadata"];
        let nulls = |names: &[&str]| serde_json::Value::Object(names.iter().map(|name| (name.to_string(), json!(null))).collect());
        let spoil = |hermes: &Hermes, table: &str, names: &[&str], cells: &[Cell]| {
            let update = format!("UPDATE {table} SET {} = ? WHERE rowid = last_insert_rowid()", names.join(" = ?, "));
            hermes.connection.execute(&update, rusqlite::params_from_iter(cells)).unwrap();
        };
        for (id, (parent, is_compressed, cells)) in sessions.iter().enumerate() {
            let mut links = nulls(&of_sessions);
            (links["parent_session_id"], links["end_reason"]) = (json!(parent.to_string()), json!(is_compressed.then_some("compression")));
            spoil(hermes.session(&id.to_string(), links), "sessions", &of_sessions, cells);
            hermes.talk(&id.to_string(), &[&format!("mark {id}")]);
        }
        for (id, cells) in &rows {
            spoil(hermes.row(&id.to_string(), "", "", nulls(&of_messages)), "messages", &of_messages, cells);
        }

        let found = conversations(&hermes.path);
        let marks = found.iter().flat_map(|it| &it.messages).filter(|message| message.text.starts_with("mark "));
        prop_assert_eq!(marks.count(), sessions.len());
        let json = serde_json::to_string(&found).unwrap();
        prop_assert!(!json.replace(r"\\", "").contains(r"\u0000"));
        prop_assert_eq!(serde_json::from_str::<Vec<SourceConversation>>(&json).unwrap().len(), found.len());
    }
}
