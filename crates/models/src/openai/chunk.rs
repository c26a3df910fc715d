//! The shape of a streamed chunk, or of a whole completion.

use std::fmt;

use serde::de::{IgnoredAny, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};

use crate::draft::Counts;
use crate::json::Field;

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub(super) struct Chunk<'a> {
    pub object: Field<'a>,
    #[serde(rename = "choices", deserialize_with = "first_choice")]
    pub choice: Option<Choice<'a>>,
    pub usage: Field<'a>,
    pub error: Field<'a>,
    pub x_groq: Field<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub(super) struct Choice<'a> {
    pub delta: Option<ChunkDelta<'a>>,
    /// In place of `delta` in a whole completion.
    pub message: Field<'a>,
    pub finish_reason: Field<'a>,
    /// OpenRouter.
    pub error: Field<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub(super) struct ChunkDelta<'a> {
    /// A string, or Mistral's list of parts.
    pub content: Field<'a>,
    pub refusal: Field<'a>,
    pub reasoning: Field<'a>,
    pub reasoning_content: Field<'a>,
    pub reasoning_details: Field<'a>,
    pub tool_calls: Field<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub(super) struct GroqExtension<'a> {
    pub usage: Field<'a>,
    pub error: Field<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct ChunkUsage<'a> {
    prompt_tokens: Field<'a>,
    completion_tokens: Field<'a>,
    prompt_tokens_details: Field<'a>,
    /// DeepSeek.
    prompt_cache_hit_tokens: Field<'a>,
    /// OpenRouter.
    cost: Field<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct PromptDetails<'a> {
    cached_tokens: Field<'a>,
    cache_write_tokens: Field<'a>,
}

pub(super) fn read_usage(usage: Field<'_>, counts: &mut Counts) {
    let Some(usage) = usage.parse::<ChunkUsage<'_>>() else { return };
    let details: PromptDetails<'_> = usage.prompt_tokens_details.parse().unwrap_or_default();
    counts.input.update(usage.prompt_tokens);
    counts.output.update(usage.completion_tokens);
    counts.cache_read.update(usage.prompt_cache_hit_tokens);
    counts.cache_read.update(details.cached_tokens);
    counts.cache_write.update(details.cache_write_tokens);
    counts.update_cost(usage.cost);
}

/// Only one choice is ever asked for, and a `Vec` would be an allocation for every chunk.
fn first_choice<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Choice<'de>>, D::Error> {
    struct First;

    impl<'de> Visitor<'de> for First {
        type Value = Option<Choice<'de>>;

        fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            f.write_str("a list of choices")
        }

        fn visit_unit<E>(self) -> Result<Self::Value, E> {
            Ok(None)
        }

        fn visit_seq<A: SeqAccess<'de>>(self, mut choices: A) -> Result<Self::Value, A::Error> {
            let first = choices.next_element::<Self::Value>()?;
            while choices.next_element::<IgnoredAny>()?.is_some() {}
            Ok(first.flatten())
        }
    }

    deserializer.deserialize_any(First)
}
