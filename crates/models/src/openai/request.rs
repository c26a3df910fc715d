//! The body of a Chat Completions request. Strict servers refuse what they do not know, so nothing
//! that is unset is sent.

use std::borrow::Cow;

use serde::Serialize;
use serde_json::{Map, Value, json};
use stoa_core::models::{Effort, OutputLimitField, ReasoningEcho};

use crate::history::{self, AssistantTurn, Content, Turn, is_blank};
use crate::names::{is_portable_id, wire_name};
use crate::native::{Native, ReasoningOrigin, Slot, take_text};
use crate::{Endpoint, Image, Request};

/// OpenAI's limit.
const MAX_ID_BYTES: usize = 40;
const IMAGES_FOLLOW: &str = "The result is in the images that follow.";

#[derive(Serialize)]
pub(super) struct RequestBody<'a> {
    model: &'a str,
    messages: Vec<WireMessage<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    tools: Vec<Tool<'a>>,
    stream: bool,
    stream_options: StreamOptions,
    #[serde(skip_serializing_if = "Option::is_none")]
    max_completion_tokens: Option<i32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    max_tokens: Option<i32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    reasoning_effort: Option<Effort>,
}

#[derive(Serialize)]
struct StreamOptions {
    include_usage: bool,
}

#[derive(Serialize)]
#[serde(tag = "type", content = "function", rename_all = "snake_case")]
enum Tool<'a> {
    Function { name: Cow<'a, str>, description: &'a str, parameters: &'a Value },
}

#[derive(Serialize)]
#[serde(tag = "role", rename_all = "snake_case")]
enum WireMessage<'a> {
    System {
        content: Cow<'a, str>,
    },
    User {
        content: WireContent<'a>,
    },
    Assistant {
        content: Option<WireContent<'a>>,
        #[serde(skip_serializing_if = "Option::is_none")]
        reasoning: Option<&'a str>,
        #[serde(skip_serializing_if = "Option::is_none")]
        reasoning_content: Option<&'a str>,
        #[serde(skip_serializing_if = "Vec::is_empty")]
        reasoning_details: Vec<Value>,
        #[serde(skip_serializing_if = "Vec::is_empty")]
        tool_calls: Vec<WireCall<'a>>,
    },
    Tool {
        tool_call_id: Cow<'a, str>,
        content: Cow<'a, str>,
    },
}

#[derive(Serialize)]
#[serde(untagged)]
enum WireContent<'a> {
    Text(Cow<'a, str>),
    Parts(Vec<Value>),
}

#[derive(Serialize)]
struct WireCall<'a> {
    id: Cow<'a, str>,
    r#type: &'static str,
    function: WireFunction<'a>,
    #[serde(flatten)]
    extras: Map<String, Value>,
}

#[derive(Serialize)]
struct WireFunction<'a> {
    name: Cow<'a, str>,
    arguments: Cow<'a, str>,
}

pub(super) fn body<'a>(endpoint: &'a Endpoint, request: &Request<'a>) -> RequestBody<'a> {
    let accepts_id: fn(&str) -> bool =
        if is_mistral(endpoint) { is_portable_id } else { |id| (1..=MAX_ID_BYTES).contains(&id.len()) };
    let history = history::repair(request, &endpoint.source, accepts_id);
    let mut messages = Vec::new();
    if !is_blank(&history.system) {
        messages.push(WireMessage::System { content: history.system });
    }
    for turn in history.turns {
        match turn {
            Turn::User(content) => messages.push(user_message(content)),
            Turn::Assistant(turn) => add_assistant_turn(&mut messages, turn, endpoint),
        }
    }
    let tools = request.tools.iter().map(|tool| Tool::Function {
        name: wire_name(&tool.name),
        description: &tool.description,
        parameters: &tool.parameters,
    });
    let limit_in =
        |field| endpoint.max_output_tokens.filter(|_| endpoint.dialect.output_limit_field == field);
    RequestBody {
        model: &endpoint.model,
        messages,
        tools: tools.collect(),
        stream: true,
        stream_options: StreamOptions { include_usage: true },
        max_completion_tokens: limit_in(OutputLimitField::MaxCompletionTokens),
        max_tokens: limit_in(OutputLimitField::MaxTokens),
        reasoning_effort: endpoint.effort,
    }
}

/// Its rule for ids is in its tokenizer, and so holds wherever its models are served.
fn is_mistral(endpoint: &Endpoint) -> bool {
    let model = endpoint.model.to_lowercase();
    endpoint.base_url.contains("mistral.ai") || ["stral", "xtral"].iter().any(|family| model.contains(family))
}

fn is_gemini(endpoint: &Endpoint) -> bool {
    endpoint.base_url.contains("generativelanguage.googleapis.com")
}

fn user_message(Content { text, images }: Content<'_>) -> WireMessage<'_> {
    let content = match text {
        Some(text) if images.is_empty() => WireContent::Text(text),
        text => WireContent::Parts(
            text.as_deref().map(text_part).into_iter().chain(images.into_iter().map(image_part)).collect(),
        ),
    };
    WireMessage::User { content }
}

fn text_part(text: &str) -> Value {
    json!({"type": "text", "text": text})
}

fn image_part(image: &Image) -> Value {
    json!({"type": "image_url", "image_url": {"url": image.data_url()}})
}

fn add_assistant_turn<'a>(messages: &mut Vec<WireMessage<'a>>, turn: AssistantTurn<'a>, endpoint: &Endpoint) {
    let echo = endpoint.dialect.reasoning_echo;
    let (field, reasoning) = echoed_reasoning(&turn, echo).unzip();
    let Native { mut layout, reasoning_details, call_extras, .. } = turn.native.unwrap_or_default();
    if echo == ReasoningEcho::Off {
        layout.clear();
    }

    let (mut tool_calls, mut results, mut images) = (Vec::new(), Vec::new(), Vec::new());
    let mut call_extras = call_extras.into_iter();
    for call in turn.calls {
        let mut extras = call_extras.next().unwrap_or_default();
        if tool_calls.is_empty() && is_gemini(endpoint) {
            // Gemini refuses an unsigned first call, and takes this for one that another model made.
            let stand_in = json!({"google": {"thought_signature": "skip_thought_signature_validator"}});
            extras.entry("extra_content").or_insert(stand_in);
        }
        let function = WireFunction { name: call.name, arguments: call.arguments };
        tool_calls.push(WireCall { id: call.id.clone(), r#type: "function", function, extras });
        let content = call.result.text.unwrap_or(IMAGES_FOLLOW.into());
        results.push(WireMessage::Tool { tool_call_id: call.id, content });
        images.extend(call.result.images);
    }

    messages.push(WireMessage::Assistant {
        content: assistant_content(&turn.message.text, layout),
        reasoning: reasoning.filter(|_| field == Some(ReasoningOrigin::Reasoning)),
        reasoning_content: reasoning.filter(|_| field == Some(ReasoningOrigin::ReasoningContent)),
        reasoning_details,
        tool_calls,
    });
    messages.extend(results);
    // A tool message can hold only text.
    if !images.is_empty() {
        messages.push(user_message(Content { text: None, images }));
    }
}

/// Another model's reasoning is withheld, but a field that was set for DeepSeek must still be there.
fn echoed_reasoning<'a>(turn: &AssistantTurn<'a>, echo: ReasoningEcho) -> Option<(ReasoningOrigin, &'a str)> {
    let field = match echo {
        _ if turn.calls.is_empty() => return None,
        ReasoningEcho::Off => return None,
        ReasoningEcho::Auto => turn.native.as_ref()?.reasoning_origin?,
        ReasoningEcho::Reasoning => ReasoningOrigin::Reasoning,
        ReasoningEcho::ReasoningContent => ReasoningOrigin::ReasoningContent,
    };
    let is_foreign = turn.message.native.is_some() && turn.native.is_none();
    Some((field, turn.message.reasoning.as_deref().filter(|_| !is_foreign).unwrap_or_default()))
}

fn assistant_content(mut text: &str, layout: Vec<Slot>) -> Option<WireContent<'_>> {
    if layout.is_empty() {
        return (!text.is_empty()).then_some(WireContent::Text(text.into()));
    }
    let unless_empty = |text: &str| (!text.is_empty()).then(|| text_part(text));
    let mut parts = Vec::new();
    for slot in layout {
        parts.extend(match slot {
            Slot::Block(part) => Some(part),
            Slot::Text(bytes) => unless_empty(take_text(&mut text, bytes)),
            Slot::Call => None,
        });
    }
    parts.extend(unless_empty(text));
    Some(WireContent::Parts(parts))
}
