//! The contents of `Message::native`: what a provider needs back besides text and calls.
//!
//! Calls are referred to by position, so their ids can be replaced freely.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use stoa_core::messages::Message;

#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Native {
    /// The reply's content in order, if it has blocks that only the provider understands.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub layout: Vec<Slot>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reasoning_origin: Option<ReasoningOrigin>,
    /// OpenRouter's signed or encrypted reasoning.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub reasoning_details: Vec<Value>,
    /// Each call's unknown members, such as Gemini's `extra_content`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub call_extras: Vec<Map<String, Value>>,
    /// Whether the reply was made without the thinking before it, which must then stay out.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub restarts_thinking: bool,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Slot {
    Block(Value),
    /// So many bytes of the message's text.
    Text(usize),
    /// The message's next call.
    Call,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum ReasoningOrigin {
    Reasoning,
    ReasoningContent,
    /// Tags, parts or details, rather than a field of its own.
    Elsewhere,
}

#[derive(Serialize, Deserialize)]
struct Tagged {
    source: String,
    #[serde(flatten)]
    native: Native,
}

impl Native {
    pub fn encode(self, source: &str) -> Option<String> {
        if self == Self::default() {
            return None;
        }
        serde_json::to_string(&Tagged { source: source.to_owned(), native: self }).ok()
    }

    /// `None` unless `source` wrote the message.
    pub fn decode(message: &Message, source: &str) -> Option<Self> {
        let tagged: Tagged = serde_json::from_str(message.native.as_ref()?).ok()?;
        (tagged.source == source).then_some(tagged.native)
    }
}

/// Takes the text of a [`Slot::Text`], or all of it if the message was edited and no longer fits.
pub(crate) fn take_text<'a>(text: &mut &'a str, bytes: usize) -> &'a str {
    let (taken, rest) = text.split_at_checked(bytes).unwrap_or((text, ""));
    *text = rest;
    taken
}
