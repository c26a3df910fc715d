//! Why an attempt failed, and when to make another.

use std::time::Duration;

use stoa_core::text::{shorten, storable};
use stoa_core::usage::Usage;

const FIRST_BACKOFF: Duration = Duration::from_millis(500);
const MAX_DOUBLINGS: u32 = 4;
const LONGEST_WAIT: Duration = Duration::from_secs(120);
const MAX_MESSAGE_CHARS: usize = 600;
/// Anything shorter is a placeholder for a local server, and removing it would garble ordinary words.
const SHORTEST_REAL_KEY: usize = 4;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ErrorKind {
    /// The same request may succeed later.
    Transient,
    Final,
    /// The prompt does not fit. Only a shorter one can succeed.
    Overflow,
}

#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[error("{message}")]
pub struct ModelError {
    pub kind: ErrorKind,
    /// Short, storable and free of the key.
    pub message: String,
    /// Of the response, if that is what failed.
    pub status: Option<u16>,
    pub retry_after: Option<Duration>,
    /// What the stream had reported before it broke.
    pub usage: Option<Usage>,
}

impl ModelError {
    /// How long to wait when `retries` retries have been made, or `None` if there must not be another.
    pub fn backoff(&self, retries: u32) -> Option<Duration> {
        let asked = self.retry_after.unwrap_or_default();
        if self.kind != ErrorKind::Transient || asked > LONGEST_WAIT {
            return None;
        }
        let step = FIRST_BACKOFF * (1 << retries.min(MAX_DOUBLINGS));
        // Runs that were told the same wait must not all return at the same moment either.
        let jitter = step.mul_f64(fastrand::f64() / 4.0);
        Some((step - jitter).max(asked + jitter))
    }

    pub(crate) fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into(), status: None, retry_after: None, usage: None }
    }

    pub(crate) fn transient(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Transient, message)
    }

    pub(crate) fn too_large() -> Self {
        Self::new(ErrorKind::Final, "the model's reply is too large")
    }

    /// The key goes before the message is shortened, which could otherwise leave half of it.
    pub(crate) fn presentable(mut self, key: Option<&str>) -> Self {
        if let Some(key) = key.filter(|key| key.len() >= SHORTEST_REAL_KEY) {
            self.message = self.message.replace(key, "[key]");
        }
        self.message = storable(shorten(&self.message, MAX_MESSAGE_CHARS).into_owned());
        self
    }
}
