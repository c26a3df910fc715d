//! Turning stored messages into a conversation that any provider accepts.
//!
//! Histories also come from API clients and imports, so nothing about them is assumed. Adding a
//! turn leaves the earlier ones as they were, which prompt caches and signed thinking depend on.

use std::borrow::Cow;

use stoa_core::messages::{Message, MessageRole, Origin, ToolCall, ToolOutcome};
use stoa_core::text::{Nul, mend_json};

use crate::names::{WireIds, wire_name};
use crate::native::Native;
use crate::{Image, Request, parse_arguments};

const MISSING_IMAGE: &str = "[image]";
const MISSING_RESULT: &str = "No result was recorded for this call. It may or may not have run.";
/// Anthropic refuses blank text, and leaving the turn out would change who spoke last.
pub(crate) const BLANK: &str = "[empty]";

pub(crate) struct History<'a> {
    pub system: Cow<'a, str>,
    pub turns: Vec<Turn<'a>>,
}

pub(crate) enum Turn<'a> {
    User(Content<'a>),
    Assistant(AssistantTurn<'a>),
}

/// It has text that is not blank, or images, or both.
pub(crate) struct Content<'a> {
    pub text: Option<Cow<'a, str>>,
    pub images: Vec<&'a Image>,
}

/// It has text that is not blank, or calls, or both.
pub(crate) struct AssistantTurn<'a> {
    pub message: &'a Message,
    /// Present only if the model now asked wrote this turn.
    pub native: Option<Native>,
    pub calls: Vec<AnsweredCall<'a>>,
}

pub(crate) struct AnsweredCall<'a> {
    pub id: Cow<'a, str>,
    pub name: Cow<'a, str>,
    /// Always a JSON object.
    pub arguments: Cow<'a, str>,
    pub result: Content<'a>,
    pub is_error: bool,
}

pub(crate) fn repair<'a>(request: &Request<'a>, source: &str, accepts_id: fn(&str) -> bool) -> History<'a> {
    let mut history = History { system: request.system.into(), turns: Vec::new() };
    let mut ids = WireIds::new(accepts_id);
    for (at, message) in request.messages.iter().enumerate() {
        match message.role {
            MessageRole::System => add_paragraph(&mut history.system, &message.text),
            MessageRole::User => match history.turns.last_mut() {
                // As a turn of its own, a plugin's context is what a small model would answer.
                Some(Turn::User(asked)) if message.origin == Some(Origin::Plugin) => {
                    add_paragraph(asked.text.get_or_insert_default(), &message.text);
                }
                _ => history.turns.push(Turn::User(content(message, request))),
            },
            MessageRole::Assistant if is_reply(message) => {
                let calls = answer_calls(message, &request.messages[at + 1..], request, &mut ids);
                let native = Native::decode(message, source);
                history.turns.push(Turn::Assistant(AssistantTurn { message, native, calls }));
            }
            // Results are fetched by their calls, which leaves out those that answer none.
            MessageRole::Assistant | MessageRole::Tool => {}
        }
    }
    history
}

pub(crate) fn is_blank(text: &str) -> bool {
    text.trim_start().is_empty()
}

fn is_reply(message: &Message) -> bool {
    message.role == MessageRole::Assistant && !(is_blank(&message.text) && message.tool_calls.is_empty())
}

/// A result counts anywhere before the next reply, even behind a message that a person slipped in.
fn answer_calls<'a>(
    reply: &'a Message,
    later: &'a [Message],
    request: &Request<'a>,
    ids: &mut WireIds<'a>,
) -> Vec<AnsweredCall<'a>> {
    let before_next_reply = later.iter().take_while(|message| !is_reply(message));
    let mut results: Vec<_> = before_next_reply.filter(|message| message.role == MessageRole::Tool).collect();
    let answer = |call: &'a ToolCall| {
        let answers = |result: &&Message| result.tool_call_id.as_deref().unwrap_or_default() == call.id;
        let result = results.iter().position(answers).map(|at| results.remove(at));
        let has_failed = |result: &Message| {
            result.tool.as_ref().is_some_and(|tool| tool.outcome != ToolOutcome::Succeeded)
        };
        AnsweredCall {
            id: ids.assign(&call.id),
            name: wire_name(&call.name),
            arguments: sendable(&call.arguments),
            result: match result {
                Some(result) => content(result, request),
                None => Content { text: Some(MISSING_RESULT.into()), images: Vec::new() },
            },
            is_error: result.is_none_or(has_failed),
        }
    };
    reply.tool_calls.iter().map(answer).collect()
}

/// Servers that parse earlier arguments, such as vLLM, would fail on broken ones for the rest of the session.
fn sendable(arguments: &str) -> Cow<'_, str> {
    if is_blank(arguments) || parse_arguments(arguments).is_err() {
        return "{}".into();
    }
    match mend_json(arguments.as_bytes(), Nul::Keep) {
        Cow::Borrowed(_) => arguments.into(),
        Cow::Owned(mended) => String::from_utf8_lossy(&mended).into_owned().into(),
    }
}

fn content<'a>(message: &'a Message, request: &Request<'a>) -> Content<'a> {
    let mut text = Cow::from(&message.text);
    let mut images = Vec::new();
    for attachment in &message.attachments {
        let attached = request.attachments.get(&attachment.id);
        add_paragraph(&mut text, attached.map_or(MISSING_IMAGE, |attached| &attached.text));
        images.extend(attached.and_then(|attached| attached.image.as_ref()));
    }
    let text = if is_blank(&text) { images.is_empty().then_some(BLANK.into()) } else { Some(text) };
    Content { text, images }
}

fn add_paragraph<'a>(text: &mut Cow<'a, str>, paragraph: &'a str) {
    if is_blank(text) {
        *text = paragraph.into();
    } else if !is_blank(paragraph) {
        text.to_mut().extend(["\n\n", paragraph]);
    }
}
