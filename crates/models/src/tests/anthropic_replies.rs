use serde_json::{Value, json};
use stoa_core::models::Protocol::Anthropic;
use stoa_core::usage::Usage;

use super::mock::{Answer, Mock};
use super::{calls, claude, claude_text, sse, stored, user};
use crate::{ErrorKind, Stop};

pub fn interleaved() -> String {
    let call = |id| json!({"type": "tool_use", "id": id, "name": "f", "input": {}});
    let input = |piece| json!({"type": "input_json_delta", "partial_json": piece});
    let signature = |piece| json!({"type": "signature_delta", "signature": piece});
    let thinking = json!({"type": "thinking", "thinking": "", "signature": ""});
    let blocks: [&[Value]; 7] = [
        &[
            thinking.clone(),
            json!({"type": "thinking_delta", "thinking": "Hm é"}),
            signature("s"),
            signature("1"),
        ],
        &[
            json!({"type": "text", "text": "Fi"}),
            json!({"type": "text_delta", "text": "rst…"}),
            json!({"type": "new"}),
        ],
        &[call("a"), input(""), input(r#"{"n""#), input(":1}")],
        &[json!({"type": "redacted_thinking", "data": "xyz"})],
        &[thinking, signature("s2")],
        &[json!({"type": "text", "text": "Then."})],
        &[call("b")],
    ];
    claude(&blocks, "tool_use")
}

fn block_types(message: &Value) -> Vec<&str> {
    message["content"].as_array().unwrap().iter().map(|block| block["type"].as_str().unwrap()).collect()
}

#[tokio::test]
async fn blocks_go_back_unaltered_and_in_order_to_their_source_alone() {
    let mut mock = Mock::start(Anthropic).await;
    let reply = mock.play(interleaved()).await.unwrap();
    assert_eq!((&*reply.text, &*reply.reasoning, reply.stop), ("First…Then.", "Hm é", Stop::Complete));
    assert_eq!(calls(&reply), [("f", r#"{"n":1}"#), ("f", "")]);

    let history = [vec![user("Go.")], stored(reply)].concat();
    let expected = json!([
        {"type": "thinking", "thinking": "Hm é", "signature": "s1"},
        {"type": "text", "text": "First…"},
        {"type": "tool_use", "id": "a", "name": "f", "input": {"n": 1}},
        {"type": "redacted_thinking", "data": "xyz"},
        {"type": "thinking", "thinking": "", "signature": "s2"},
        {"type": "text", "text": "Then."},
        {"type": "tool_use", "id": "b", "name": "f", "input": {}},
    ]);
    assert_eq!(mock.request_for(&history).await["messages"][1]["content"], expected);
    mock.endpoint.source = "other/m2".into();
    assert_eq!(
        block_types(&mock.request_for(&history).await["messages"][1]),
        ["text", "tool_use", "tool_use"]
    );
}

#[tokio::test]
async fn refused_thinking_is_stripped_once_and_stays_out() {
    let mock = Mock::start(Anthropic).await;
    let refusal =
        Answer::new(400, json!({"error": {"message": "bad `signature` in `thinking` block"}}).to_string());
    let mut history = [vec![user("Go.")], stored(mock.play(interleaved()).await.unwrap())].concat();

    mock.queue(refusal.clone());
    mock.queue(refusal.clone());
    assert!(mock.ask(&history).await.unwrap_err().message.starts_with("HTTP 400"));

    mock.queue(refusal);
    mock.queue(Answer::ok(interleaved()));
    history.extend(stored(mock.ask(&history).await.unwrap()));
    let retried = mock.sent().pop().unwrap().body;
    assert_eq!(block_types(&retried["messages"][1]), ["text", "tool_use", "text", "tool_use"]);

    let next = mock.request_for(&history).await;
    assert_eq!(next["messages"][1], retried["messages"][1]);
    assert_eq!(block_types(&next["messages"][3])[0], "thinking");
    assert_eq!(next["messages"][3]["content"][2]["id"], history[4].tool_calls[0].id);
}

#[tokio::test]
async fn thinking_from_before_a_summary_stays_out() {
    let mock = Mock::start(Anthropic).await;
    let mut history = [vec![user("So far…")], stored(mock.play(interleaved()).await.unwrap())].concat();
    (history[0].summary, history[0].number) = (true, 9);
    for (number, first_block) in [(8, "text"), (10, "thinking")] {
        history[1].number = number;
        assert_eq!(block_types(&mock.request_for(&history).await["messages"][1])[0], first_block);
    }
}

#[tokio::test]
async fn stop_reasons_are_told_apart() {
    let mock = Mock::start(Anthropic).await;
    let blocks: [&[Value]; 2] = [
        &[json!({"type": "thinking", "thinking": "unsigned"})],
        &[json!({"type": "tool_use", "id": "a", "name": "f"})],
    ];
    for (reason, expected) in [
        ("stop_sequence", Ok((Stop::Complete, 1))),
        ("something_new", Ok((Stop::Complete, 1))),
        ("max_tokens", Ok((Stop::Length, 1))),
        ("model_context_window_exceeded", Ok((Stop::Length, 1))),
        ("pause_turn", Ok((Stop::Paused, 1))),
        ("refusal", Ok((Stop::Refused, 0))),
        ("schema_enforcement_failed", Err(ErrorKind::Transient)),
    ] {
        let outcome =
            mock.play(claude(&blocks, reason)).await.inspect(|reply| assert_eq!(reply.native, None));
        assert_eq!(
            outcome.map(|reply| (reply.stop, reply.tool_calls.len())).map_err(|error| error.kind),
            expected
        );
    }
}

#[tokio::test]
async fn cached_tokens_are_added_to_the_input_even_if_the_stream_breaks() {
    let mock = Mock::start(Anthropic).await;
    let counts = json!({"input_tokens": 3, "output_tokens": 1, "cache_read_input_tokens": 50, "cache_creation_input_tokens": 7});
    let start = json!({"type": "message_start", "message": {"usage": counts}});
    let end =
        json!({"type": "message_delta", "delta": {"stop_reason": "end_turn"}, "usage": {"output_tokens": 9}});
    let usage = |output_tokens| Usage {
        input_tokens: 60,
        output_tokens,
        cache_read_tokens: 50,
        cache_write_tokens: 7,
        ..Usage::default()
    };
    assert_eq!(mock.play(sse([start.clone(), end])).await.unwrap().usage, Some(usage(9)));
    let error = mock.play(sse([start])).await.unwrap_err();
    assert_eq!((error.kind, error.usage), (ErrorKind::Transient, Some(usage(1))));
}

#[tokio::test]
async fn an_error_event_is_judged_by_its_type() {
    let mock = Mock::start(Anthropic).await;
    let opening = claude_text("Half").split_once("event: message_delta").unwrap().0.to_owned();
    for (label, kind) in [
        ("overloaded_error", ErrorKind::Transient),
        ("api_error", ErrorKind::Transient),
        ("rate_limit_error", ErrorKind::Transient),
        ("invalid_request_error", ErrorKind::Final),
        ("request_too_large", ErrorKind::Overflow),
    ] {
        let event = sse([json!({"type": "error", "error": {"type": label, "message": "No."}})]);
        let error = mock.play(opening.clone() + &event).await.unwrap_err();
        assert_eq!((error.kind, &*error.message), (kind, "the provider reported an error: No."), "{label}");
    }
}

#[tokio::test]
async fn a_message_that_was_not_streamed_is_read() {
    let content = json!([{"type": "text", "text": "On it."}, {"type": "tool_use", "id": "a", "name": "f", "input": {"n": 1}}]);
    let message = json!({"type": "message", "content": content, "stop_reason": "tool_use"});
    let reply = Mock::start(Anthropic).await.play(message.to_string()).await.unwrap();
    assert_eq!((&*reply.text, calls(&reply)), ("On it.", vec![("f", r#"{"n":1}"#)]));
}
