//! A row's cells by name, whether SQLite or JSON holds them. A column that is missing reads as null.

use std::borrow::Cow;

use chrono::{DateTime, Utc};
use serde::de::DeserializeOwned;
use serde_json::Value;
use stoa_core::text::{Nul, mend_json, storable};

/// The years 1970 to 9999.
const SECONDS: std::ops::Range<f64> = 0.0..253_402_300_799.0;

pub trait Cells {
    /// Structured JSON gives its text. NUL is kept.
    fn raw(&self, name: &str) -> Option<Cow<'_, str>>;
    fn number(&self, name: &str) -> Option<f64>;

    /// Whether it is a list or an object that its writer has already decoded.
    fn is_structured(&self, _name: &str) -> bool {
        false
    }

    /// Fit to be stored, and not empty.
    fn text(&self, name: &str) -> Option<String> {
        self.raw(name).filter(|text| !text.is_empty()).map(|text| storable(text.into_owned()))
    }

    fn flag(&self, name: &str) -> bool {
        self.number(name).is_some_and(|number| number != 0.0)
    }

    /// Null if it is missing or broken.
    fn json(&self, name: &str) -> Value {
        self.raw(name).and_then(|text| parse(&text)).unwrap_or_default()
    }

    fn count(&self, name: &str) -> i64 {
        self.number(name).unwrap_or_default().clamp(0.0, 1e12) as i64
    }
}

pub fn parse<T: DeserializeOwned>(json: &str) -> Option<T> {
    try_parse(json).ok()
}

pub fn try_parse<T: DeserializeOwned>(json: &str) -> serde_json::Result<T> {
    serde_json::from_slice(&mend_json(json.as_bytes(), Nul::Picture))
}

pub fn time(seconds: f64) -> Option<DateTime<Utc>> {
    DateTime::from_timestamp_micros((seconds * 1e6).round() as i64).filter(|_| SECONDS.contains(&seconds))
}

impl Cells for Value {
    fn raw(&self, name: &str) -> Option<Cow<'_, str>> {
        match self.get(name)? {
            Self::Null => None,
            Self::String(text) => Some(text.into()),
            other => Some(other.to_string().into()),
        }
    }

    fn number(&self, name: &str) -> Option<f64> {
        match self.get(name)? {
            Self::Bool(flag) => Some(u8::from(*flag).into()),
            Self::String(text) => text.trim().parse().ok().filter(|it: &f64| it.is_finite()),
            other => other.as_f64(),
        }
    }

    fn is_structured(&self, name: &str) -> bool {
        self[name].is_array() || self[name].is_object()
    }
}
