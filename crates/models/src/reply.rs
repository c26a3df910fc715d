//! What a model answers. Every string here is storable.

use stoa_core::messages::ToolCall;
use stoa_core::usage::Usage;

/// A piece of a reply, as it arrives. It is never empty.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Delta<'a> {
    Text(&'a str),
    Thinking(&'a str),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Stop {
    Complete,
    /// Cut by the output limit or the context window.
    Length,
    /// Declined by the model or a content filter. Such a reply has no calls.
    Refused,
    /// To be stored and sent back, so that the model goes on.
    Paused,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Reply {
    /// The text deltas joined, unless a lone `</think>` showed the first of them to be reasoning.
    pub text: String,
    pub reasoning: String,
    /// Their ids are distinct from each other and from those in the request. Their arguments may be broken.
    pub tool_calls: Vec<ToolCall>,
    /// For `Message::native`.
    pub native: Option<String>,
    pub stop: Stop,
    /// It has a cost only if the provider reported one.
    pub usage: Option<Usage>,
}
