//! OpenAI's Responses. Nothing is stored at the provider, so its encrypted reasoning is carried here.

mod items;
mod request;

use serde::Deserialize;

use self::items::Items;
use crate::draft::Draft;
use crate::framing::Event;
use crate::json::Field;
use crate::transport::{self, Body};
use crate::wire::{self, Wire};
use crate::{Client, Endpoint, ErrorKind, ModelError, Request, Stop, failure, openai};

pub(crate) struct Responses {
    items: Items,
    /// The request was made without the reasoning before it.
    restarts_thinking: bool,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct StreamEvent<'a> {
    r#type: Field<'a>,
    output_index: Field<'a>,
    delta: Field<'a>,
    item: Field<'a>,
    response: Field<'a>,
    error: Field<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Response<'a> {
    status: Field<'a>,
    output: Field<'a>,
    usage: Field<'a>,
    error: Field<'a>,
    incomplete_details: Field<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Usage<'a> {
    input_tokens: Field<'a>,
    output_tokens: Field<'a>,
    input_tokens_details: Field<'a>,
    cached_tokens: Field<'a>,
    cost: Field<'a>,
}

impl Wire for Responses {
    async fn open(
        client: &Client,
        endpoint: &Endpoint,
        request: &Request<'_>,
    ) -> Result<(Self, Body), ModelError> {
        let (url, headers) =
            (transport::url(&endpoint.base_url, &["responses"])?, openai::headers(endpoint)?);
        let mut restarts_thinking = false;
        loop {
            let (body, replays_reasoning) = request::body(endpoint, request, restarts_thinking);
            let post = client.transport.post(url.clone(), headers.clone(), &body);
            drop(body);
            match client.transport.send(post).await {
                Err(error) if replays_reasoning && refuses_old_reasoning(&error) => restarts_thinking = true,
                sent => return Ok((Self { items: Items::default(), restarts_thinking }, sent?)),
            }
        }
    }

    fn read(&mut self, event: &Event<'_>, draft: &mut Draft<'_>) -> Result<(), ModelError> {
        if event.is_whole_body {
            return self.read_response(event.data, "", draft);
        }
        let fields: StreamEvent<'_> = wire::parse(event.data)?;
        let (kind, index) = (fields.r#type.text(), fields.output_index.index());
        match if kind.is_empty() { event.name } else { &kind } {
            kind if kind == "error" || fields.error.is_set() => return Err(failure::of_event(event.data)),
            "response.output_text.delta" | "response.refusal.delta" => {
                self.items.say(index, fields.delta, draft)?
            }
            "response.reasoning_summary_text.delta" | "response.reasoning_text.delta" => {
                self.items.think(index, fields.delta, draft)?;
            }
            "response.reasoning_summary_part.added" => self.items.begin_paragraph(),
            // The copy in `.added` may lack a part of its encrypted content, and a call's deltas add up to this one.
            "response.output_item.done" => self.items.complete(index, fields.item, draft)?,
            kind @ ("response.completed" | "response.incomplete" | "response.failed") => {
                self.read_response(fields.response.json(), kind.trim_start_matches("response."), draft)?;
            }
            _ => {}
        }
        Ok(())
    }

    fn finish(self, draft: &mut Draft<'_>) {
        self.items.finish(draft);
        draft.native.restarts_thinking = self.restarts_thinking;
    }
}

impl Responses {
    /// Reads the whole response, with which a stream ends. `ending` is the status that its event implies.
    fn read_response(&mut self, json: &str, ending: &str, draft: &mut Draft<'_>) -> Result<(), ModelError> {
        let response: Response<'_> = serde_json::from_str(json).unwrap_or_default();
        let usage: Usage<'_> = response.usage.parse().unwrap_or_default();
        draft.counts.input.update(usage.input_tokens);
        draft.counts.output.update(usage.output_tokens);
        draft
            .counts
            .cache_read
            .update(usage.input_tokens_details.parse::<Usage<'_>>().unwrap_or_default().cached_tokens);
        draft.counts.update_cost(usage.cost);

        let status = response.status.text();
        let stop = match if ending.is_empty() { &status } else { ending } {
            _ if response.error.is_set() => return Err(failure::of_event(response.error.json())),
            "completed" => Stop::Complete,
            "incomplete" if response.incomplete_details.value()["reason"] == "content_filter" => {
                Stop::Refused
            }
            "incomplete" => Stop::Length,
            "failed" => return Err(ModelError::transient("the provider ended the reply with an error")),
            _ => return Err(failure::of_event(json)),
        };
        self.items.complete_all(&response.output.items(), draft)?;
        (draft.stop, draft.is_closed) = (Some(stop), true);
        Ok(())
    }
}

/// Encrypted reasoning opens only for the organisation that it was made for.
fn refuses_old_reasoning(error: &ModelError) -> bool {
    error.kind == ErrorKind::Final
        && error.message.to_lowercase().replace('_', " ").contains("encrypted content")
}
