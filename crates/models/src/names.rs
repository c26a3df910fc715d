//! Tool names and call ids in the forms that providers accept.

use std::borrow::Cow;
use std::collections::HashSet;
use std::iter;

use stoa_core::messages::ToolCall;

use crate::Request;

const MAX_NAME_BYTES: usize = 64;
/// Mistral accepts no other length, and everyone else accepts this one.
const PORTABLE_ID_BYTES: usize = 9;
const MAX_ID_BYTES: usize = 256;

fn is_plain_char(c: char) -> bool {
    c.is_ascii_alphanumeric() || matches!(c, '_' | '-')
}

pub(crate) fn is_plain(name: &str) -> bool {
    (1..=MAX_NAME_BYTES).contains(&name.len()) && name.chars().all(is_plain_char)
}

pub(crate) fn is_portable_id(id: &str) -> bool {
    id.len() == PORTABLE_ID_BYTES && id.bytes().all(|byte| byte.is_ascii_alphanumeric())
}

/// A name that has to change gets a hash (FNV-1a, which is the same in every build) to keep it distinct.
pub(crate) fn wire_name(name: &str) -> Cow<'_, str> {
    if is_plain(name) {
        return name.into();
    }
    let hash =
        name.bytes().fold(0x811c_9dc5_u32, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193));
    let suffix = format!("_{hash:08x}");
    let stem = name.chars().map(|c| if is_plain_char(c) { c } else { '_' });
    stem.take(MAX_NAME_BYTES - suffix.len()).chain(suffix.chars()).collect()
}

/// Gives new calls their tools' real names, and ids that nothing else in the conversation has.
pub(crate) fn settle(calls: &mut [ToolCall], request: &Request<'_>) {
    if calls.is_empty() {
        return;
    }
    let earlier = request
        .messages
        .iter()
        .flat_map(|message| message.tool_calls.iter().map(|call| &call.id).chain(&message.tool_call_id));
    let mut taken: HashSet<Cow<'_, str>> = earlier.map(Cow::from).collect();
    for call in calls {
        while !(1..=MAX_ID_BYTES).contains(&call.id.trim().len()) || !taken.insert(call.id.clone().into()) {
            call.id = iter::repeat_with(fastrand::alphanumeric).take(PORTABLE_ID_BYTES).collect();
        }
        if let Some(tool) = request.tools.iter().find(|tool| wire_name(&tool.name) == call.name) {
            call.name = tool.name.to_string();
        }
    }
}

/// Gives the calls of a history distinct, acceptable ids. Each depends only on those before it.
pub(crate) struct WireIds<'a> {
    accepts: fn(&str) -> bool,
    taken: HashSet<Cow<'a, str>>,
}

impl<'a> WireIds<'a> {
    pub fn new(accepts: fn(&str) -> bool) -> Self {
        Self { accepts, taken: HashSet::new() }
    }

    pub fn assign(&mut self, stored: &'a str) -> Cow<'a, str> {
        if (self.accepts)(stored) && self.taken.insert(stored.into()) {
            return stored.into();
        }
        let mut serial = self.taken.len();
        loop {
            let id = Cow::from(format!("c{serial:08}"));
            if self.taken.insert(id.clone()) {
                return id;
            }
            serial += 1;
        }
    }
}
