//! Reading JSON from servers that agree on little, without copying it.

use std::borrow::Cow;
use std::mem;

use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Map, Value};
use stoa_core::text::{Nul, mend_json};

/// Parses a call's arguments as a JSON object, reading nothing as `{}`. Broken JSON is never repaired.
pub fn parse_arguments(arguments: &str) -> Result<Map<String, Value>, serde_json::Error> {
    if arguments.trim().is_empty() {
        return Ok(Map::new());
    }
    serde_json::from_slice(&mend_json(arguments.as_bytes(), Nul::Keep))
}

/// A document whose strings are all storable, or null if `json` is not one.
pub(crate) fn value(json: &str) -> Value {
    serde_json::from_slice(&mend_json(json.as_bytes(), Nul::Picture)).unwrap_or_default()
}

/// A member that is interpreted only on use, so that one of an unexpected type reads as absent
/// rather than failing its whole event.
#[derive(Debug, Clone, Copy, Default, Deserialize)]
#[serde(transparent)]
pub(crate) struct Field<'a>(#[serde(borrow)] Option<&'a RawValue>);

impl<'a> Field<'a> {
    /// Its JSON, which is empty if it is null or absent.
    pub fn json(self) -> &'a str {
        self.0.map_or("", RawValue::get)
    }

    /// Whether it holds anything: servers write "nothing" in all these ways.
    pub fn is_set(self) -> bool {
        !matches!(self.json(), "" | "\"\"" | "{}" | "[]" | "false")
    }

    pub fn is_string(self) -> bool {
        self.escaped().is_some()
    }

    /// Storable, and empty unless it is a string.
    pub fn text(self) -> Cow<'a, str> {
        unescape(self.escaped().unwrap_or_default())
    }

    pub fn number(self) -> Option<f64> {
        self.0?.get().trim_matches('"').parse().ok().filter(|number: &f64| number.is_finite())
    }

    pub fn index(self) -> Option<i64> {
        self.number().map(|number| number as i64)
    }

    pub fn value(self) -> Value {
        value(self.json())
    }

    pub fn parse<T: Deserialize<'a>>(self) -> Option<T> {
        serde_json::from_str(self.0?.get()).ok()
    }

    /// Empty unless it is an array.
    pub fn items(self) -> Vec<Field<'a>> {
        self.parse().unwrap_or_default()
    }

    fn escaped(self) -> Option<&'a str> {
        self.json().strip_prefix('"')?.strip_suffix('"')
    }
}

fn unescape(escaped: &str) -> Cow<'_, str> {
    if !escaped.contains('\\') {
        return escaped.into();
    }
    match value(&["\"", escaped, "\""].concat()) {
        Value::String(text) => text.into(),
        _ => Cow::default(),
    }
}

/// Decodes the pieces of one string. Servers that count in UTF-16 can end a piece in half an emoji.
#[derive(Debug, Default)]
pub(crate) struct Joiner {
    /// The escape of a high surrogate, waiting for the low one.
    held: String,
}

impl Joiner {
    pub fn push<'a>(&mut self, piece: Field<'a>) -> Cow<'a, str> {
        let Some(escaped) = piece.escaped() else { return Cow::default() };
        if self.held.is_empty() && trailing_high_surrogate(escaped).is_none() {
            return unescape(escaped);
        }
        let mut joined = mem::take(&mut self.held) + escaped;
        if let Some(at) = trailing_high_surrogate(&joined) {
            self.held = joined.split_off(at);
        }
        unescape(&joined).into_owned().into()
    }

    /// What stands for a half whose partner never came.
    pub fn finish(&mut self) -> &'static str {
        if mem::take(&mut self.held).is_empty() { "" } else { "\u{fffd}" }
    }
}

fn trailing_high_surrogate(escaped: &str) -> Option<usize> {
    let (before, escape) = escaped.split_at_checked(escaped.len().checked_sub(6)?)?;
    let unit = u16::from_str_radix(escape.strip_prefix("\\u")?, 16).ok()?;
    let is_escape = before.bytes().rev().take_while(|byte| *byte == b'\\').count() % 2 == 0;
    (is_escape && (0xD800..0xDC00).contains(&unit)).then_some(before.len())
}
