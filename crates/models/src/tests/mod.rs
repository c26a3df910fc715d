//! Tests at the level of the wire: a mock plays a body, and records what it was sent.

mod anthropic_replies;
mod anthropic_requests;
mod connections;
mod failures;
mod history;
mod mock;
mod openai_calls;
mod openai_replies;
mod openai_requests;
mod responses;
mod splitting;

use serde_json::{Value, json};
use stoa_core::messages::{Message, MessageRole, ToolCall};

use crate::{Reply, ToolSpec};

fn sse(events: impl IntoIterator<Item = Value>) -> String {
    events.into_iter().map(|event| format!("data: {event}\n\n")).collect()
}

fn chunk(delta: Value) -> Value {
    json!({"choices": [{"delta": delta}]})
}

fn finish(reason: &str) -> Value {
    json!({"choices": [{"finish_reason": reason}]})
}

/// A whole Chat Completions stream.
fn chat(deltas: impl IntoIterator<Item = Value>) -> String {
    sse(deltas.into_iter().map(chunk).chain([finish("stop")])) + "data: [DONE]\n\n"
}

fn chat_text(pieces: &[&str]) -> String {
    chat(pieces.iter().map(|piece| json!({"content": piece})))
}

/// A whole Messages stream. Each block is its opening followed by its deltas.
fn claude(blocks: &[&[Value]], stop_reason: &str) -> String {
    let mut events =
        vec![json!({"type": "message_start", "message": {"content": [], "usage": {"input_tokens": 11}}})];
    for (index, block) in blocks.iter().enumerate() {
        events.push(json!({"type": "content_block_start", "index": index, "content_block": block[0]}));
        events.push(json!({"type": "ping"}));
        events.extend(
            block[1..]
                .iter()
                .map(|delta| json!({"type": "content_block_delta", "index": index, "delta": delta})),
        );
        events.push(json!({"type": "content_block_stop", "index": index}));
    }
    events.push(json!({"type": "message_delta", "delta": {"stop_reason": stop_reason}, "usage": {"output_tokens": 5}}));
    events.push(json!({"type": "message_stop"}));
    events
        .iter()
        .map(|event| format!("event: {}\ndata: {event}\n\n", event["type"].as_str().unwrap()))
        .collect()
}

fn claude_text(text: &str) -> String {
    claude(&[&[json!({"type": "text", "text": ""}), json!({"type": "text_delta", "text": text})]], "end_turn")
}

fn user(text: &str) -> Message {
    Message::new(MessageRole::User, text.into())
}

fn assistant(text: &str, calls: &[(&str, &str, &str)]) -> Message {
    let call = |&(id, name, arguments): &(&str, &str, &str)| ToolCall {
        id: id.into(),
        name: name.into(),
        arguments: arguments.into(),
    };
    Message {
        tool_calls: calls.iter().map(call).collect(),
        ..Message::new(MessageRole::Assistant, text.into())
    }
}

fn result(id: &str, text: &str) -> Message {
    Message { tool_call_id: Some(id.into()), ..Message::new(MessageRole::Tool, text.into()) }
}

/// The reply as its caller would store it, with a result for each call.
fn stored(reply: Reply) -> Vec<Message> {
    let results: Vec<_> = reply.tool_calls.iter().map(|call| result(&call.id, "done")).collect();
    let message = Message {
        reasoning: Some(reply.reasoning).filter(|reasoning| !reasoning.is_empty()),
        tool_calls: reply.tool_calls,
        native: reply.native,
        ..Message::new(MessageRole::Assistant, reply.text)
    };
    [vec![message], results].concat()
}

fn tool(name: &'static str) -> ToolSpec {
    ToolSpec { name: name.into(), description: "Does it.".into(), parameters: json!({"type": "object"}) }
}

fn calls(reply: &Reply) -> Vec<(&str, &str)> {
    reply.tool_calls.iter().map(|call| (call.name.as_str(), call.arguments.as_str())).collect()
}
