//! Anthropic's Messages, streamed.

use serde_json::{Value, json};

use super::reply::{Entry, Reply, content_text, items};
use super::{Frames, ScriptedModel};

pub(super) fn history(request: &Value) -> Vec<Entry> {
    let mut history = Vec::new();
    for message in items(&request["messages"]) {
        let blocks = |kind| items(&message["content"]).filter(move |block| block["type"] == kind);
        if message["role"] == "assistant" {
            let ids: Vec<_> = blocks("tool_use").map(|call| content_text(&call["id"])).collect();
            history.extend((!ids.is_empty()).then_some(Entry::Calls(ids)));
        } else {
            history.extend(blocks("tool_result").map(|result| Entry::Result {
                call_id: content_text(&result["tool_use_id"]),
                text: content_text(&result["content"]),
            }));
            let text = content_text(&message["content"]);
            history.extend((!text.is_empty()).then_some(Entry::User(text)));
        }
    }
    history
}

pub(super) fn frames(reply: &Reply) -> Frames {
    let message = json!({
        "id": "msg_scripted",
        "type": "message",
        "role": "assistant",
        "model": ScriptedModel::NAME,
        "content": [],
        "usage": {"input_tokens": ScriptedModel::INPUT_TOKENS, "output_tokens": 1},
    });
    let mut opening = event("message_start", json!({"message": message}));
    let mut closing = String::new();
    let mut index = 0;

    if let Some(reasoning) = &reply.reasoning {
        opening += &start(index, json!({"type": "thinking", "thinking": "", "signature": ""}));
        opening += &delta(index, json!({"type": "thinking_delta", "thinking": reasoning}));
        opening += &delta(index, json!({"type": "signature_delta", "signature": ScriptedModel::SIGNATURE}));
        opening += &stop(index);
        index += 1;
    }
    let text = Box::new(move |text: &str| delta(index, json!({"type": "text_delta", "text": text})));
    if !reply.chunks.is_empty() {
        opening += &start(index, json!({"type": "text", "text": ""}));
        closing += &stop(index);
        index += 1;
    }
    for (index, call) in (index..).zip(&reply.calls) {
        closing += &start(index, json!({"type": "tool_use", "id": call.id, "name": call.name, "input": {}}));
        for fragment in call.fragments() {
            closing += &delta(index, json!({"type": "input_json_delta", "partial_json": fragment}));
        }
        closing += &stop(index);
    }

    let reason = if reply.calls.is_empty() { "end_turn" } else { "tool_use" };
    let usage = json!({"output_tokens": ScriptedModel::OUTPUT_TOKENS});
    closing += &event("message_delta", json!({"delta": {"stop_reason": reason}, "usage": usage}));
    closing += &event("message_stop", json!({}));
    Frames { opening, text, closing }
}

fn start(index: usize, block: Value) -> String {
    event("content_block_start", json!({"index": index, "content_block": block}))
}

fn delta(index: usize, delta: Value) -> String {
    event("content_block_delta", json!({"index": index, "delta": delta}))
}

fn stop(index: usize) -> String {
    event("content_block_stop", json!({"index": index}))
}

fn event(name: &str, mut data: Value) -> String {
    data["type"] = name.into();
    format!("event: {name}\ndata: {data}\n\n")
}
