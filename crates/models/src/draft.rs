//! A reply while it arrives.

use stoa_core::messages::ToolCall;
use stoa_core::usage::Usage;

use crate::json::Field;
use crate::native::Native;
use crate::{Delta, ModelError, Reply, Request, Stop, names};

/// For one event, and for all that is kept of a reply.
pub(crate) const MAX_REPLY_BYTES: usize = 32 << 20;
/// For the calls or blocks of a reply, which are searched one by one.
pub(crate) const MAX_REPLY_PARTS: usize = 2048;
/// Far above any real call, and low enough that sums cannot overflow.
const MAX_TOKENS: f64 = 100e6;
const MAX_COST: f64 = 100e3;

pub(crate) struct Draft<'a> {
    on_delta: &'a mut (dyn FnMut(Delta<'_>) + Send),
    pub text: String,
    pub reasoning: String,
    pub calls: Vec<ToolCall>,
    pub native: Native,
    pub counts: Counts,
    /// Set once the model has said why it stopped. Usage may still follow.
    pub stop: Option<Stop>,
    /// Set once the server has said that nothing follows.
    pub is_closed: bool,
    /// What the protocol holds besides text and reasoning.
    pub other_bytes: usize,
}

impl<'a> Draft<'a> {
    pub fn new(on_delta: &'a mut (dyn FnMut(Delta<'_>) + Send)) -> Self {
        Self {
            on_delta,
            text: String::new(),
            reasoning: String::new(),
            calls: Vec::new(),
            native: Native::default(),
            counts: Counts::default(),
            stop: None,
            is_closed: false,
            other_bytes: 0,
        }
    }

    pub fn say(&mut self, text: &str) {
        if !text.is_empty() {
            self.text.push_str(text);
            (self.on_delta)(Delta::Text(text));
        }
    }

    pub fn think(&mut self, reasoning: &str) {
        if !reasoning.is_empty() {
            self.reasoning.push_str(reasoning);
            (self.on_delta)(Delta::Thinking(reasoning));
        }
    }

    pub fn size(&self) -> usize {
        self.text.len() + self.reasoning.len() + self.other_bytes
    }

    pub fn into_reply(mut self, source: &str, request: &Request<'_>) -> Result<Reply, ModelError> {
        let stop = match self.stop {
            Some(stop) => stop,
            None if self.text.is_empty() && self.calls.is_empty() => {
                let error = ModelError::transient("the provider ended the stream without a reply");
                return Err(ModelError { usage: self.counts.usage(), ..error });
            }
            None => Stop::Complete,
        };
        match (stop, self.calls.last_mut()) {
            (Stop::Refused, _) => self.calls.clear(),
            // Cut before its arguments began, it would pass for a whole call that takes none.
            (Stop::Length, Some(call)) if call.arguments.trim().is_empty() => call.arguments.push('{'),
            _ => {}
        }
        names::settle(&mut self.calls, request);
        Ok(Reply {
            text: self.text,
            reasoning: self.reasoning,
            tool_calls: self.calls,
            native: self.native.encode(source),
            stop,
            usage: self.counts.usage(),
        })
    }
}

#[derive(Default)]
pub(crate) struct Counts {
    pub input: Count,
    pub output: Count,
    pub cache_read: Count,
    pub cache_write: Count,
    /// Whether `input` leaves out the two cache counts.
    pub cache_is_extra: bool,
    cost: Option<f64>,
}

impl Counts {
    pub fn update_cost(&mut self, dollars: Field<'_>) {
        self.cost = dollars.number().filter(|cost| (0.0..=MAX_COST).contains(cost)).or(self.cost);
    }

    /// Nothing but zeros means that the server does not count.
    pub fn usage(&self) -> Option<Usage> {
        let extra = if self.cache_is_extra { self.cache_read.0 + self.cache_write.0 } else { 0 };
        let input_tokens = self.input.0 + extra;
        let cache_read_tokens = self.cache_read.0.min(input_tokens);
        let usage = Usage {
            input_tokens,
            output_tokens: self.output.0,
            cache_read_tokens,
            cache_write_tokens: self.cache_write.0.min(input_tokens - cache_read_tokens),
            cost: self.cost,
            estimated: false,
        };
        (usage != Usage::default()).then_some(usage)
    }
}

/// A running total of tokens.
#[derive(Default)]
pub(crate) struct Count(i64);

impl Count {
    /// A total never falls back to zero, so a zero is only a filler.
    pub fn update(&mut self, reported: Field<'_>) {
        if let Some(tokens) = reported.number().filter(|tokens| *tokens > 0.0) {
            self.0 = tokens.min(MAX_TOKENS) as i64;
        }
    }
}
