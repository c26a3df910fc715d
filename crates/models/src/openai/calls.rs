//! Putting tool calls together from their fragments.

use std::borrow::Cow;
use std::fmt;

use serde::de::{IgnoredAny, MapAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::{Map, Value};
use stoa_core::messages::ToolCall;

use crate::ModelError;
use crate::draft::{Draft, MAX_REPLY_PARTS};
use crate::json::{Field, Joiner};

#[derive(Default)]
pub(super) struct Calls {
    calls: Vec<OpenCall>,
}

#[derive(Default)]
struct OpenCall {
    index: Option<i64>,
    id: String,
    name: String,
    arguments: String,
    joiner: Joiner,
    extras: Map<String, Value>,
    /// Whether a name has come since the last piece of the arguments.
    was_just_named: bool,
}

impl Calls {
    /// `is_whole` says that the fragment is an entire call, as in a completion that was not streamed.
    pub fn push(&mut self, fragment: Fragment<'_>, is_whole: bool) -> Result<(), ModelError> {
        let found = if is_whole { None } else { self.find(&fragment) };
        let at = match found {
            Some(at) if !self.calls[at].is_followed_by(&fragment) => at,
            _ if self.calls.len() == MAX_REPLY_PARTS => return Err(ModelError::too_large()),
            _ => {
                let previous = found.filter(|_| fragment.name.is_empty());
                let name = previous.map(|at| self.calls[at].name.clone()).unwrap_or_default();
                self.calls.push(OpenCall { name, ..OpenCall::default() });
                self.calls.len() - 1
            }
        };
        self.calls[at].absorb(fragment);
        Ok(())
    }

    fn find(&self, fragment: &Fragment<'_>) -> Option<usize> {
        let latest = |matches: &dyn Fn(&OpenCall) -> bool| self.calls.iter().rposition(matches);
        let is_in_place = |call: &OpenCall| fragment.index.is_none() || call.index == fragment.index;
        let is_nameless = fragment.name.is_empty();
        if fragment.id.is_empty() {
            return latest(&is_in_place).or_else(|| latest(&|call| is_nameless && call.index.is_none()));
        }
        // The same id under another index is another call, provided that it names its tool.
        latest(&|call| call.id == fragment.id && is_in_place(call))
            .or_else(|| latest(&|call| call.id == fragment.id && (is_nameless || call.index.is_none())))
            .or_else(|| latest(&is_in_place).filter(|at| self.calls[*at].id.is_empty()))
    }

    pub fn finish(self, draft: &mut Draft<'_>) {
        let mut extras = Vec::new();
        for mut call in self.calls {
            if call.name.is_empty() && call.arguments.is_empty() {
                continue;
            }
            call.arguments.push_str(call.joiner.finish());
            draft.calls.push(ToolCall { id: call.id, name: call.name, arguments: call.arguments });
            extras.push(call.extras);
        }
        if extras.iter().any(|members| !members.is_empty()) {
            draft.native.call_extras = extras;
        }
    }
}

impl OpenCall {
    /// Ollama gives every call index 0 and no id, so only their content shows where the next begins.
    fn is_followed_by(&self, fragment: &Fragment<'_>) -> bool {
        let is_named = !fragment.name.is_empty();
        if self.name.is_empty() || (!self.id.is_empty() && self.id == fragment.id) {
            return false;
        }
        if is_named && fragment.name != self.name {
            return self.arguments.is_empty() || self.has_whole_arguments();
        }
        (is_named || self.was_just_named) && fragment.opens_an_object() && self.has_whole_arguments()
    }

    fn has_whole_arguments(&self) -> bool {
        self.arguments.trim_end().ends_with('}')
            && serde_json::from_str::<IgnoredAny>(&self.arguments).is_ok()
    }

    fn absorb(&mut self, fragment: Fragment<'_>) {
        self.index = self.index.or(fragment.index);
        self.was_just_named |= !fragment.name.is_empty();
        if self.id.is_empty() {
            self.id = fragment.id.into_owned();
        }
        if self.name.is_empty() {
            self.name = fragment.name.into_owned();
        }
        // Some llama.cpp builds send an object.
        let arguments = fragment.arguments;
        let piece = if arguments.is_string() { self.joiner.push(arguments) } else { arguments.json().into() };
        self.was_just_named &= piece.is_empty();
        self.arguments.push_str(&piece);
        self.extras.extend(fragment.extras);
    }
}

#[derive(Default)]
pub(super) struct Fragment<'a> {
    index: Option<i64>,
    id: Cow<'a, str>,
    name: Cow<'a, str>,
    arguments: Field<'a>,
    extras: Vec<(String, Value)>,
}

impl Fragment<'_> {
    fn opens_an_object(&self) -> bool {
        self.arguments.json().starts_with('{') || self.arguments.text().trim_start().starts_with('{')
    }
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Function<'a> {
    name: Field<'a>,
    arguments: Field<'a>,
}

/// By hand, because `#[serde(flatten)]`, which would collect the extras, cannot borrow raw JSON.
impl<'de> Deserialize<'de> for Fragment<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Fragment::default())
    }
}

impl<'de> Visitor<'de> for Fragment<'de> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a tool call")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut members: A) -> Result<Self, A::Error> {
        while let Some((key, member)) = members.next_entry::<Field<'de>, Field<'de>>()? {
            match &*key.text() {
                "index" => self.index = member.index(),
                "id" => self.id = member.text(),
                "function" => {
                    let function: Function<'de> = member.parse().unwrap_or_default();
                    (self.name, self.arguments) = (function.name.text(), function.arguments);
                }
                key if key != "type" && member.is_set() => self.extras.push((key.to_owned(), member.value())),
                _ => {}
            }
        }
        Ok(self)
    }
}
