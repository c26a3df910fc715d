//! OpenAI's Chat Completions, and the many servers that resemble it.

mod calls;
mod chunk;
mod parts;
mod request;
mod think_tags;

use self::calls::Calls;
use self::chunk::{Chunk, ChunkDelta, GroqExtension, read_usage};
use self::parts::Parts;
use self::think_tags::ThinkTags;
use crate::draft::Draft;
use crate::framing::Event;
use crate::json::{Field, Joiner};
use crate::native::ReasoningOrigin;
use crate::transport::{self, Body};
use crate::wire::{self, Wire};
use crate::{Client, Endpoint, ModelError, Request, Stop, failure};

#[derive(Default)]
pub(crate) struct ChatCompletions {
    content: Joiner,
    reasoning: Joiner,
    tags: ThinkTags,
    parts: Parts,
    calls: Calls,
    reasoning_origin: Option<ReasoningOrigin>,
    /// Whether a reasoning field has had words, so that `reasoning_details` only repeats them.
    has_plain_reasoning: bool,
    has_refused: bool,
}

pub(crate) fn headers(endpoint: &Endpoint) -> Result<reqwest::header::HeaderMap, ModelError> {
    let bearer = endpoint.trimmed_key().map(|key| format!("Bearer {key}"));
    transport::key_header("authorization", bearer.as_deref())
}

impl Wire for ChatCompletions {
    async fn open(
        client: &Client,
        endpoint: &Endpoint,
        request: &Request<'_>,
    ) -> Result<(Self, Body), ModelError> {
        let url = transport::url(&endpoint.base_url, &["chat", "completions"])?;
        let post = client.transport.post(url, headers(endpoint)?, &request::body(endpoint, request));
        Ok((Self::default(), client.transport.send(post).await?))
    }

    fn read(&mut self, event: &Event<'_>, draft: &mut Draft<'_>) -> Result<(), ModelError> {
        let chunk: Chunk<'_> = wire::parse(event.data)?;
        let groq: GroqExtension<'_> = chunk.x_groq.parse().unwrap_or_default();
        read_usage(groq.usage, &mut draft.counts);
        read_usage(chunk.usage, &mut draft.counts);

        // vLLM's errors are not nested, and a whole body that is no completion can only be an error.
        let is_bare_error = chunk.object.text() == "error" || (event.is_whole_body && chunk.choice.is_none());
        let choice = chunk.choice.unwrap_or_default();
        if let Some(error) = [chunk.error, choice.error, groq.error].into_iter().find(|error| error.is_set())
        {
            let is_beside_its_code = chunk.error.is_string();
            return Err(failure::of_event(if is_beside_its_code { event.data } else { error.json() }));
        }
        if is_bare_error {
            return Err(failure::of_event(event.data));
        }

        // A `message` after deltas only repeats them.
        if choice.message.is_set() && draft.size() == 0 && (event.is_whole_body || choice.delta.is_none()) {
            self.read_delta(&wire::parse(choice.message.json())?, true, draft)?;
        } else if let Some(delta) = &choice.delta {
            self.read_delta(delta, false, draft)?;
        }
        draft.stop = match &*choice.finish_reason.text() {
            "" => draft.stop,
            "length" | "model_length" => Some(Stop::Length),
            "content_filter" => Some(Stop::Refused),
            "error" => return Err(ModelError::transient("the provider ended the reply with an error")),
            _ => Some(Stop::Complete),
        };
        Ok(())
    }

    fn finish(mut self, draft: &mut Draft<'_>) {
        draft.think(self.reasoning.finish());
        self.tags.push(self.content.finish(), draft);
        self.calls.finish(draft);
        self.tags.finish(draft);
        self.parts.finish(draft);
        if self.has_refused {
            draft.stop = Some(Stop::Refused);
        }
        if !draft.calls.is_empty() {
            let elsewhere = (!draft.reasoning.is_empty()).then_some(ReasoningOrigin::Elsewhere);
            draft.native.reasoning_origin = self.reasoning_origin.or(elsewhere);
        }
    }
}

impl ChatCompletions {
    fn read_delta(
        &mut self,
        delta: &ChunkDelta<'_>,
        is_whole: bool,
        draft: &mut Draft<'_>,
    ) -> Result<(), ModelError> {
        self.read_reasoning(delta, draft);
        self.read_text(delta.content, draft);
        if !delta.content.is_string() {
            for part in delta.content.items() {
                let text = self.parts.push(part, draft);
                self.read_text(text, draft);
            }
        }
        self.has_refused |= delta.refusal.is_set() && delta.refusal.is_string();
        self.read_text(delta.refusal, draft);
        if delta.tool_calls.is_set() {
            draft.other_bytes += delta.tool_calls.json().len();
            for fragment in wire::parse::<Vec<_>>(delta.tool_calls.json())? {
                self.calls.push(fragment, is_whole)?;
            }
        }
        Ok(())
    }

    fn read_text(&mut self, text: Field<'_>, draft: &mut Draft<'_>) {
        self.tags.push(&self.content.push(text), draft);
    }

    /// Servers that fill several of these members put the same words in each.
    fn read_reasoning(&mut self, delta: &ChunkDelta<'_>, draft: &mut Draft<'_>) {
        let fields = [
            (ReasoningOrigin::ReasoningContent, delta.reasoning_content),
            (ReasoningOrigin::Reasoning, delta.reasoning),
        ];
        let filled = fields.into_iter().find(|(_, field)| field.is_string() && field.is_set());
        if let Some((origin, field)) = filled {
            self.reasoning_origin = Some(origin);
            self.has_plain_reasoning = true;
            draft.think(&self.reasoning.push(field));
        } else if delta.reasoning_content.is_string() {
            // DeepSeek wants the field back even when it was empty.
            self.reasoning_origin.get_or_insert(ReasoningOrigin::ReasoningContent);
        }
        for detail in delta.reasoning_details.items() {
            draft.other_bytes += detail.json().len() + size_of::<serde_json::Value>();
            let detail = detail.value();
            if !self.has_plain_reasoning {
                draft.think(detail["text"].as_str().or(detail["summary"].as_str()).unwrap_or_default());
            }
            draft.native.reasoning_details.push(detail);
        }
    }
}
