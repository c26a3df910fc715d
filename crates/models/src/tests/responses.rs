use serde_json::{Value, json};
use stoa_core::models::{Effort, Protocol};

use super::mock::{Answer, Mock};
use super::{calls, sse, stored, tool, user};
use crate::{ErrorKind, Stop};

fn delta(kind: &str, index: u32, text: &str) -> Value {
    json!({"type": format!("response.{kind}.delta"), "output_index": index, "delta": text})
}

fn done(index: u32, item: &Value) -> Value {
    json!({"type": "response.output_item.done", "output_index": index, "item": item})
}

fn end(status: &str, mut response: Value) -> Value {
    response["usage"] =
        json!({"input_tokens": 30, "output_tokens": 7, "input_tokens_details": {"cached_tokens": 20}});
    json!({"type": format!("response.{status}"), "response": response})
}

fn message(text: &str) -> Value {
    json!({"type": "message", "id": "msg_1", "phase": "commentary", "content": [{"type": "output_text", "text": text}]})
}

pub(super) fn text(text: &str) -> String {
    sse([done(0, &message(text)), end("completed", json!({}))])
}

/// Reasoning, a few words and two calls.
fn items() -> [Value; 4] {
    let summary =
        json!([{"type": "summary_text", "text": "First."}, {"type": "summary_text", "text": "Then."}]);
    let call = |id: &str| json!({"type": "function_call", "id": format!("fc_{id}"), "call_id": id, "name": "f", "arguments": "{}"});
    [
        json!({"type": "reasoning", "id": "rs_1", "summary": summary, "encrypted_content": "whole"}),
        message("Läsen."),
        call("a"),
        call("b"),
    ]
}

pub(super) fn stream() -> String {
    let [reasoning, said, a, b] = items();
    let part = json!({"type": "response.reasoning_summary_part.added", "output_index": 0});
    sse([
        json!({"type": "response.output_item.added", "output_index": 0, "item": {"type": "reasoning", "encrypted_content": "wh"}}),
        part.clone(),
        delta("reasoning_summary_text", 0, "First."),
        part,
        delta("reasoning_summary_text", 0, "Then."),
        done(0, &reasoning),
        delta("output_text", 1, "Lä"),
        delta("output_text", 1, "sen."),
        done(1, &said),
        delta("function_call_arguments", 2, "{"),
        done(2, &a),
        done(3, &b),
        end("completed", json!({"output": items()})),
    ])
}

#[tokio::test]
async fn a_reply_is_the_same_streamed_at_the_end_or_whole() {
    let mock = Mock::start(Protocol::Responses).await;
    let reply = mock.play(stream()).await.unwrap();

    assert_eq!((reply.text.as_str(), reply.reasoning.as_str()), ("Läsen.", "First.\n\nThen."));
    assert_eq!((calls(&reply), reply.tool_calls[1].id.as_str()), (vec![("f", "{}"); 2], "b"));
    let usage = reply.usage.unwrap();
    assert_eq!((usage.input_tokens, usage.cache_read_tokens, usage.output_tokens), (30, 20, 7));
    let last = end("completed", json!({"status": "completed", "output": items()}));
    assert_eq!(mock.play(last["response"].to_string()).await.unwrap(), reply);
    assert_eq!(mock.play(sse([last])).await.unwrap(), reply);
}

#[tokio::test]
async fn items_go_back_in_order_and_reasoning_only_to_its_source() {
    let mut mock = Mock::start(Protocol::Responses).await;
    (mock.system, mock.tools, mock.endpoint.effort) = ("Be brief.", vec![tool("f")], Some(Effort::High));
    let history = [vec![user("Go.")], stored(mock.play(stream()).await.unwrap())].concat();

    let call = |id| json!({"type": "function_call", "call_id": id, "name": "f", "arguments": "{}"});
    let output = |id| json!({"type": "function_call_output", "call_id": id, "output": "done"});
    let expected = json!({
        "model": "m1", "stream": true, "store": false, "include": ["reasoning.encrypted_content"], "instructions": "Be brief.",
        "input": [
            {"role": "user", "content": "Go."}, items()[0], {"role": "assistant", "content": "Läsen.", "phase": "commentary"},
            call("a"), call("b"), output("a"), output("b"),
        ],
        "tools": [{"type": "function", "name": "f", "description": "Does it.", "parameters": {"type": "object"}, "strict": false}],
        "reasoning": {"effort": "high", "summary": "auto"},
    });
    assert_eq!(mock.request_for(&history).await, expected);
    assert_eq!(mock.sent()[0].uri, "/v1/responses");

    mock.endpoint.source = "another".into();
    let foreign = json!([expected["input"][0], {"role": "assistant", "content": "Läsen."}, call("a"), call("b"), output("a"), output("b")]);
    assert_eq!(mock.request_for(&history).await["input"], foreign);
}

#[tokio::test]
async fn reasoning_that_is_refused_is_dropped_and_stays_out() {
    let mock = Mock::start(Protocol::Responses).await;
    let mut history = [vec![user("Go.")], stored(mock.play(stream()).await.unwrap())].concat();
    let refusal = json!({"error": {"code": "invalid_encrypted_content", "message": "The encrypted content could not be verified."}});
    mock.queue(Answer::new(400, refusal.to_string()));
    mock.queue(Answer::ok(text("Fine.")));

    history.extend(stored(mock.ask(&history).await.unwrap()));
    mock.request_for(&history).await;

    let has_reasoning: Vec<bool> =
        mock.sent()[2..].iter().map(|sent| sent.body["input"].to_string().contains("rs_1")).collect();
    assert_eq!(has_reasoning, [true, false, false]);
}

#[tokio::test]
async fn each_ending_is_told_apart() {
    let mock = Mock::start(Protocol::Responses).await;
    let after_words = async |last: Value| mock.play(sse([delta("output_text", 0, "So"), last])).await;
    let cut = |reason| end("incomplete", json!({"incomplete_details": {"reason": reason}}));
    let failed = |code| end("failed", json!({"error": {"code": code, "message": "Its words."}}));

    assert_eq!(after_words(cut("max_output_tokens")).await.unwrap().stop, Stop::Length);
    assert_eq!(after_words(cut("content_filter")).await.unwrap().stop, Stop::Refused);
    let refusal = json!({"type": "message", "content": [{"type": "refusal", "refusal": "No."}]});
    assert_eq!(
        mock.play(sse([done(0, &refusal), end("completed", json!({}))])).await.unwrap().stop,
        Stop::Refused
    );

    let failures = [
        (failed("server_error"), ErrorKind::Transient),
        (failed("invalid_prompt"), ErrorKind::Final),
        (
            json!({"type": "error", "code": "context_length_exceeded", "message": "Its words."}),
            ErrorKind::Overflow,
        ),
    ];
    for (last, kind) in failures {
        let error = after_words(last).await.unwrap_err();
        assert!(error.kind == kind && error.message.contains("Its words."), "{error:?}");
    }
    assert_eq!(after_words(done(0, &message("So"))).await.unwrap_err().kind, ErrorKind::Transient);
}
