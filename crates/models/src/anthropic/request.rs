//! The body of a Messages request.

use std::borrow::Cow;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde::Serialize;
use serde_json::Value;
use serde_json::value::RawValue;

use super::thinking::Settings;
use crate::history::{self, AnsweredCall, AssistantTurn, BLANK, Content, Turn, is_blank};
use crate::names::{is_plain, wire_name};
use crate::native::{Slot, take_text};
use crate::{Endpoint, Request};

/// What becomes of the signed thinking in the history.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum OldThinking {
    Replay,
    Strip,
}

#[derive(Serialize)]
pub(super) struct RequestBody<'a> {
    model: &'a str,
    #[serde(flatten)]
    settings: &'a Settings,
    stream: bool,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    tools: Vec<Cacheable<Tool<'a>>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    system: Vec<Cacheable<Block<'a>>>,
    messages: Vec<WireMessage<'a>>,
}

#[derive(Serialize)]
struct Cacheable<T> {
    #[serde(flatten)]
    item: T,
    #[serde(skip_serializing_if = "Option::is_none")]
    cache_control: Option<CacheControl>,
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum CacheControl {
    Ephemeral,
}

#[derive(Serialize)]
struct Tool<'a> {
    name: Cow<'a, str>,
    description: &'a str,
    input_schema: &'a Value,
}

#[derive(Serialize)]
struct WireMessage<'a> {
    role: Role,
    content: Vec<Cacheable<Block<'a>>>,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
enum Role {
    User,
    Assistant,
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Block<'a> {
    Text {
        text: Cow<'a, str>,
    },
    Image {
        source: ImageSource<'a>,
    },
    ToolUse {
        id: Cow<'a, str>,
        name: Cow<'a, str>,
        input: Box<RawValue>,
    },
    ToolResult {
        tool_use_id: Cow<'a, str>,
        content: ResultContent<'a>,
        is_error: bool,
    },
    #[serde(untagged)]
    Native(Value),
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum ImageSource<'a> {
    Base64 { media_type: &'a str, data: String },
}

#[derive(Serialize)]
#[serde(untagged)]
enum ResultContent<'a> {
    Text(Cow<'a, str>),
    Blocks(Vec<Block<'a>>),
}

pub(super) fn body<'a>(
    endpoint: &'a Endpoint,
    request: &Request<'a>,
    settings: &'a Settings,
    old_thinking: OldThinking,
) -> RequestBody<'a> {
    let history = history::repair(request, &endpoint.source, is_plain);
    let tools = request.tools.iter().map(|tool| Tool {
        name: wire_name(&tool.name),
        description: &tool.description,
        input_schema: &tool.parameters,
    });
    let mut body = RequestBody {
        model: &endpoint.model,
        settings,
        stream: true,
        tools: tools.map(unmarked).collect(),
        system: text_block(history.system).into_iter().map(unmarked).collect(),
        messages: Vec::new(),
    };
    if !matches!(history.turns.first(), Some(Turn::User(_))) {
        body.add(Role::User, text_block(BLANK.into()));
    }

    // Thinking is bound to what preceded it, so it lapses with a summary or with earlier thinking.
    let summaries = request.messages.iter().filter(|message| message.summary);
    let summarised_at = summaries.map(|summary| summary.number).max();
    let restart = history.turns.iter().rposition(|turn| {
        matches!(turn, Turn::Assistant(AssistantTurn { native: Some(native), .. }) if native.restarts_thinking)
    });
    for (at, turn) in history.turns.into_iter().enumerate() {
        match turn {
            Turn::User(content) => body.add(Role::User, content_blocks(content)),
            Turn::Assistant(turn) => {
                let has_lapsed = Some(at) < restart || Some(turn.message.number) < summarised_at;
                body.add_assistant_turn(turn, if has_lapsed { OldThinking::Strip } else { old_thinking });
            }
        }
    }
    body.trim_unfinished_reply();
    body.mark_for_caching();
    body
}

impl<'a> RequestBody<'a> {
    pub fn replays_thinking(&self) -> bool {
        let mut blocks = self.messages.iter().flat_map(|message| &message.content);
        blocks.any(|block| matches!(&block.item, Block::Native(block) if is_thinking(block)))
    }

    /// Joins neighbours of one role, which keeps results in the same message as, and ahead of, what follows.
    fn add(&mut self, role: Role, blocks: impl IntoIterator<Item = Block<'a>>) {
        let blocks = blocks.into_iter().map(unmarked);
        match self.messages.last_mut() {
            Some(last) if last.role == role => last.content.extend(blocks),
            _ => self.messages.push(WireMessage { role, content: blocks.collect() }),
        }
    }

    fn add_assistant_turn(&mut self, turn: AssistantTurn<'a>, old_thinking: OldThinking) {
        let (calls, results): (Vec<_>, Vec<_>) = turn.calls.into_iter().map(call_and_result).unzip();
        let mut calls = calls.into_iter();
        let mut text = turn.message.text.as_str();
        let mut blocks = Vec::new();
        for slot in turn.native.unwrap_or_default().layout {
            blocks.extend(match slot {
                Slot::Block(block) if old_thinking == OldThinking::Strip && is_thinking(&block) => None,
                Slot::Block(block) => Some(Block::Native(block)),
                Slot::Text(bytes) => text_block(take_text(&mut text, bytes).into()),
                Slot::Call => calls.next(),
            });
        }
        self.add(Role::Assistant, blocks.into_iter().chain(text_block(text.into())).chain(calls));
        if !results.is_empty() {
            self.add(Role::User, results);
        }
    }

    /// A paused reply that is sent back to be continued may not end in white space.
    fn trim_unfinished_reply(&mut self) {
        if let Some(WireMessage { role: Role::Assistant, content }) = self.messages.last_mut()
            && let Some(Cacheable { item: Block::Text { text }, .. }) = content.last_mut()
        {
            *text = text.trim_end().to_owned().into();
        }
    }

    /// Uses all four marks. A mark looks back only some twenty blocks for an earlier entry, which a
    /// turn with many calls exceeds, so the place where the previous request ended is marked too.
    fn mark_for_caching(&mut self) {
        mark_last(&mut self.tools);
        mark_last(&mut self.system);
        for message in self.messages.iter_mut().rev().filter(|message| message.role == Role::User).take(2) {
            mark_last(&mut message.content);
        }
    }
}

fn unmarked<T>(item: T) -> Cacheable<T> {
    Cacheable { item, cache_control: None }
}

fn mark_last<T>(items: &mut [Cacheable<T>]) {
    if let Some(last) = items.last_mut() {
        last.cache_control = Some(CacheControl::Ephemeral);
    }
}

fn is_thinking(block: &Value) -> bool {
    matches!(block["type"].as_str(), Some("thinking" | "redacted_thinking"))
}

fn text_block(text: Cow<'_, str>) -> Option<Block<'_>> {
    (!is_blank(&text)).then_some(Block::Text { text })
}

fn content_blocks(content: Content<'_>) -> Vec<Block<'_>> {
    let images = content.images.into_iter().map(|image| Block::Image {
        source: ImageSource::Base64 {
            media_type: &image.media_type,
            data: BASE64_STANDARD.encode(&image.bytes),
        },
    });
    content.text.and_then(text_block).into_iter().chain(images).collect()
}

fn call_and_result(call: AnsweredCall<'_>) -> (Block<'_>, Block<'_>) {
    let input = RawValue::from_string(call.arguments.into_owned()).unwrap_or_default();
    let content = match call.result {
        Content { text: Some(text), images } if images.is_empty() => ResultContent::Text(text),
        result => ResultContent::Blocks(content_blocks(result)),
    };
    (
        Block::ToolUse { id: call.id.clone(), name: call.name, input },
        Block::ToolResult { tool_use_id: call.id, content, is_error: call.is_error },
    )
}
