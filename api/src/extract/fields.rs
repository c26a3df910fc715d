//! Rules that many bodies' fields share.

use serde::{Deserialize, Deserializer};

use crate::problem::{Problem, Result};

const MAX_LABEL_CHARS: usize = 200;

/// A name or a title: one line, without the spaces that pasting leaves around it.
pub fn label(field: &str, typed: &str) -> Result<String> {
    let lines: Vec<&str> =
        typed.split(char::is_control).map(str::trim).filter(|line| !line.is_empty()).collect();
    match lines.join(" ") {
        label if label.is_empty() => Err(Problem::invalid(field, "must not be empty")),
        label if label.chars().count() > MAX_LABEL_CHARS => {
            Err(Problem::invalid(field, format!("may have at most {MAX_LABEL_CHARS} characters")))
        }
        label => Ok(label),
    }
}

/// The name of a profile, a skill or a server.
pub fn short_name(field: &str, typed: &str) -> Result<String> {
    stoa_core::names::slug(typed).map_err(|complaint| Problem::invalid(field, complaint))
}

/// Text of any number of lines, or none.
pub fn prose(field: &str, typed: &str, max_chars: usize) -> Result<String> {
    match typed.trim_start_matches('\u{feff}').trim().replace("\r\n", "\n") {
        text if text.chars().count() > max_chars => {
            Err(Problem::invalid(field, format!("may have at most {max_chars} characters")))
        }
        text => Ok(text),
    }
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
