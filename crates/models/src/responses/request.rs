//! The body of a Responses request.

use serde_json::{Value, json};

use crate::history::{self, AssistantTurn, Content, Turn, is_blank};
use crate::names::{is_plain, wire_name};
use crate::native::{Slot, take_text};
use crate::{Endpoint, Request};

/// The body, and whether it has earlier reasoning in it.
pub(super) fn body(endpoint: &Endpoint, request: &Request<'_>, drops_reasoning: bool) -> (Value, bool) {
    let history = history::repair(request, &endpoint.source, is_plain);
    // Reasoning that was refused once stays out, or every later request would be refused first too.
    let restarts = |turn: &Turn<'_>| matches!(turn, Turn::Assistant(it) if it.native.as_ref().is_some_and(|it| it.restarts_thinking));
    let first_replayed =
        if drops_reasoning { usize::MAX } else { history.turns.iter().rposition(restarts).unwrap_or(0) };

    let mut input = Vec::new();
    for (at, turn) in history.turns.into_iter().enumerate() {
        match turn {
            Turn::User(content) => input.push(json!({"role": "user", "content": content_of(content)})),
            Turn::Assistant(turn) => add_assistant_turn(&mut input, turn, at >= first_replayed),
        }
    }
    let replays_reasoning = input.iter().any(|item| item["type"] == "reasoning");
    let mut body = json!({"model": endpoint.model, "stream": true, "store": false, "include": ["reasoning.encrypted_content"]});
    if !is_blank(&history.system) {
        body["instructions"] = history.system.into();
    }
    body["input"] = input.into();
    if !request.tools.is_empty() {
        // Strict mode would make every optional argument required.
        let tools = request.tools.iter().map(|tool| {
            json!({"type": "function", "name": wire_name(&tool.name), "description": tool.description,
                   "parameters": tool.parameters, "strict": false})
        });
        body["tools"] = tools.collect();
    }
    if let Some(limit) = endpoint.max_output_tokens {
        body["max_output_tokens"] = limit.into();
    }
    if let Some(effort) = endpoint.effort {
        body["reasoning"] = json!({"effort": effort, "summary": "auto"});
    }
    (body, replays_reasoning)
}

fn content_of(Content { text, images }: Content<'_>) -> Value {
    if images.is_empty() {
        return text.unwrap_or_default().into();
    }
    let images =
        images.into_iter().map(|image| json!({"type": "input_image", "image_url": image.data_url()}));
    text.map(|text| json!({"type": "input_text", "text": text})).into_iter().chain(images).collect()
}

/// Its items in their order, and then its calls' results.
fn add_assistant_turn(input: &mut Vec<Value>, turn: AssistantTurn<'_>, replays_reasoning: bool) {
    let layout = turn.native.map(|native| native.layout).unwrap_or_default();
    let (mut text, mut calls, mut phase) = (turn.message.text.as_str(), turn.calls.iter(), None);
    // What the layout does not account for, which is everything for a reply that has none.
    let rest = std::iter::once(Slot::Text(usize::MAX)).chain(turn.calls.iter().map(|_| Slot::Call));
    for slot in layout.into_iter().chain(rest) {
        match slot {
            Slot::Block(mut block) if block["type"] == "message" => phase = Some(block["phase"].take()),
            Slot::Block(reasoning) => input.extend(replays_reasoning.then_some(reasoning)),
            Slot::Text(bytes) => {
                let (said, phase) = (take_text(&mut text, bytes).trim_start_matches('\n'), phase.take());
                if !is_blank(said) {
                    let mut message = json!({"role": "assistant", "content": said});
                    phase.into_iter().for_each(|phase| message["phase"] = phase);
                    input.push(message);
                }
            }
            Slot::Call => input.extend(calls.next().map(
                |call| json!({"type": "function_call", "call_id": call.id, "name": call.name, "arguments": call.arguments}),
            )),
        }
    }
    for call in turn.calls {
        input.push(
            json!({"type": "function_call_output", "call_id": call.id, "output": content_of(call.result)}),
        );
    }
}
