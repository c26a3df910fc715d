//! Rules that many bodies' fields share.

use serde::{Deserialize, Deserializer};

use crate::problem::{Problem, Result};

pub fn label(field: &str, typed: &str) -> Result<String> {
    stoa_core::names::label(typed).map_err(|complaint| Problem::invalid(field, complaint))
}

/// The name of a profile, a skill or a server.
pub fn short_name(field: &str, typed: &str) -> Result<String> {
    stoa_core::names::slug(typed).map_err(|complaint| Problem::invalid(field, complaint))
}

pub fn prose(field: &str, typed: &str, max_chars: usize) -> Result<String> {
    stoa_core::text::prose(typed, max_chars).map_err(|complaint| Problem::invalid(field, complaint))
}

/// In order, and each once.
pub fn distinct<T: Ord>(mut items: Vec<T>) -> Vec<T> {
    items.sort();
    items.dedup();
    items
}

/// With `#[serde(default)]`, tells a field that is null, `Some(None)`, from one that is absent.
pub fn present<'de, T: Deserialize<'de>, D: Deserializer<'de>>(field: D) -> Result<Option<T>, D::Error> {
    T::deserialize(field).map(Some)
}
