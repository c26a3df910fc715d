//! OpenAI's Chat Completions, streamed.

use serde_json::{Value, json};

use super::reply::{Entry, Reply, content_text, items};
use super::{Frames, ScriptedModel};

pub(super) fn history(request: &Value) -> Vec<Entry> {
    let entry = |message: &Value| match message["role"].as_str()? {
        "user" => Some(Entry::User(content_text(&message["content"]))),
        "assistant" => {
            let ids: Vec<_> = items(&message["tool_calls"]).map(|call| content_text(&call["id"])).collect();
            (!ids.is_empty()).then_some(Entry::Calls(ids))
        }
        "tool" => Some(Entry::Result {
            call_id: content_text(&message["tool_call_id"]),
            text: content_text(&message["content"]),
        }),
        _ => None,
    };
    items(&request["messages"]).filter_map(entry).collect()
}

pub(super) fn frames(reply: &Reply) -> Frames {
    let mut opening = delta(json!({"role": "assistant", "content": ""}));
    if let Some(reasoning) = &reply.reasoning {
        opening += &delta(json!({"reasoning_content": reasoning}));
    }
    let text = Box::new(|text: &str| delta(json!({"content": text})));

    let mut closing = String::new();
    for (index, call) in reply.calls.iter().enumerate() {
        let function = json!({"name": call.name, "arguments": ""});
        let start = json!({"index": index, "id": call.id, "type": "function", "function": function});
        closing += &delta(json!({"tool_calls": [start]}));
        for fragment in call.fragments() {
            closing += &delta(json!({"tool_calls": [{"index": index, "function": {"arguments": fragment}}]}));
        }
    }
    let reason = if reply.calls.is_empty() { "stop" } else { "tool_calls" };
    closing += &chunk(json!([{"index": 0, "delta": {}, "finish_reason": reason}]), Value::Null);
    let (input, output) = (ScriptedModel::INPUT_TOKENS, ScriptedModel::OUTPUT_TOKENS);
    let usage = json!({"prompt_tokens": input, "completion_tokens": output, "total_tokens": input + output});
    closing += &chunk(json!([]), usage);
    closing += "data: [DONE]\n\n";
    Frames { opening, text, closing }
}

fn delta(delta: Value) -> String {
    chunk(json!([{"index": 0, "delta": delta, "finish_reason": null}]), Value::Null)
}

fn chunk(choices: Value, usage: Value) -> String {
    let chunk = json!({
        "id": "chatcmpl-scripted",
        "object": "chat.completion.chunk",
        "created": 0,
        "model": ScriptedModel::NAME,
        "choices": choices,
        "usage": usage,
    });
    format!("data: {chunk}\n\n")
}
