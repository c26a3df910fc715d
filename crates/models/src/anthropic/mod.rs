//! Anthropic's Messages.

mod blocks;
mod event;
mod request;
mod thinking;

use reqwest::header::{HeaderMap, HeaderValue};

use self::blocks::Blocks;
use self::event::{MessageFields, StreamEvent, read_usage};
use self::request::OldThinking;
pub(crate) use self::thinking::CapabilityCache;
use crate::draft::Draft;
use crate::framing::Event;
use crate::json::Field;
use crate::transport::{self, Body};
use crate::wire::{self, Wire};
use crate::{Client, Endpoint, ErrorKind, ModelError, Request, Stop, failure};

pub(crate) struct Messages {
    blocks: Blocks,
    old_thinking: OldThinking,
}

impl Wire for Messages {
    async fn open(
        client: &Client,
        endpoint: &Endpoint,
        request: &Request<'_>,
    ) -> Result<(Self, Body), ModelError> {
        let url = transport::url(&endpoint.base_url, &["v1", "messages"])?;
        let headers = headers(endpoint)?;
        let settings = thinking::settings(client, endpoint).await;
        let mut old_thinking = OldThinking::Replay;
        loop {
            let body = request::body(endpoint, request, &settings, old_thinking);
            let replays_thinking = body.replays_thinking();
            let post = client.transport.post(url.clone(), headers.clone(), &body);
            drop(body);
            match client.transport.send(post).await {
                Err(error) if replays_thinking && refuses_old_thinking(&error) => {
                    old_thinking = OldThinking::Strip
                }
                sent => return Ok((Self { blocks: Blocks::default(), old_thinking }, sent?)),
            }
        }
    }

    fn read(&mut self, event: &Event<'_>, draft: &mut Draft<'_>) -> Result<(), ModelError> {
        let fields: StreamEvent<'_> = wire::parse(event.data)?;
        let kind = fields.r#type.text();
        match if kind.is_empty() { event.name } else { &kind } {
            kind if kind == "error" || fields.error.is_set() => return Err(failure::of_event(event.data)),
            "content_block_delta" => {
                self.blocks.extend(fields.index.index(), &fields.delta.unwrap_or_default(), draft)?
            }
            "content_block_start" => self.blocks.start(fields.index.index(), fields.content_block, draft)?,
            "message_start" => self.read_message(fields.message.json(), draft)?,
            "message_delta" => {
                read_usage(fields.usage, &mut draft.counts);
                read_stop_reason(fields.delta.unwrap_or_default().stop_reason, draft)?;
            }
            "message_stop" => draft.is_closed = true,
            "message" => self.read_message(event.data, draft)?,
            _ if event.is_whole_body => return Err(failure::of_event(event.data)),
            _ => {}
        }
        Ok(())
    }

    fn finish(self, draft: &mut Draft<'_>) {
        self.blocks.finish(draft);
        draft.native.restarts_thinking = self.old_thinking == OldThinking::Strip;
    }
}

impl Messages {
    /// Reads a whole message, or the empty one with which a stream opens.
    fn read_message(&mut self, json: &str, draft: &mut Draft<'_>) -> Result<(), ModelError> {
        let message: MessageFields<'_> = serde_json::from_str(json).unwrap_or_default();
        read_usage(message.usage, &mut draft.counts);
        for (index, block) in (0..).zip(message.content.items()) {
            self.blocks.start(Some(index), block, draft)?;
        }
        read_stop_reason(message.stop_reason, draft)
    }
}

fn read_stop_reason(reason: Field<'_>, draft: &mut Draft<'_>) -> Result<(), ModelError> {
    draft.stop = match &*reason.text() {
        "" => draft.stop,
        "max_tokens" | "model_context_window_exceeded" => Some(Stop::Length),
        "refusal" => Some(Stop::Refused),
        "pause_turn" => Some(Stop::Paused),
        "schema_enforcement_failed" => {
            return Err(ModelError::transient("the provider could not make the reply fit a tool's schema"));
        }
        _ => Some(Stop::Complete),
    };
    Ok(())
}

pub(crate) fn headers(endpoint: &Endpoint) -> Result<HeaderMap, ModelError> {
    let mut headers = transport::key_header("x-api-key", endpoint.trimmed_key())?;
    headers.insert("anthropic-version", HeaderValue::from_static("2023-06-01"));
    Ok(headers)
}

/// A signature can be bound to the conversation, model and organisation it was made in. The refusal has no code.
fn refuses_old_thinking(error: &ModelError) -> bool {
    let message = error.message.to_lowercase();
    let mentions = |words: &[&str]| words.iter().any(|word| message.contains(word));
    error.kind == ErrorKind::Final
        && (mentions(&["signature"])
            || mentions(&["thinking"]) && mentions(&["block", "bound", "binding", "prefix"]))
}
