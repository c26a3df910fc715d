//! What travels over Pub/Sub.

use std::fmt;

use serde::{Deserialize, Serialize};
use stoa_core::events::{Change, LogEntry};
use uuid::Uuid;

#[derive(Debug, Clone, Copy)]
pub enum Channel {
    /// The log entries of a session's runs.
    Session(Uuid),
    /// Changes to what a scope owns.
    Scope(Uuid),
    /// The outcome of one hook.
    Trial(Uuid),
    Workers,
    Apis,
}

impl fmt::Display for Channel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Session(id) => write!(f, "stoa:session:{id}"),
            Self::Scope(id) => write!(f, "stoa:scope:{id}"),
            Self::Trial(id) => write!(f, "stoa:tried:{id}"),
            Self::Workers => f.write_str("stoa:workers"),
            Self::Apis => f.write_str("stoa:apis"),
        }
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Signal {
    Entry(LogEntry),
    Change(Change),
    /// To workers: this run is to be cancelled.
    Cancel(Uuid),
    /// To workers: a watcher of this run has lost its place.
    CheckpointWanted(Uuid),
    /// To workers: an MCP server is due to be checked.
    ChecksWanted,
    /// To workers: one of them is to run this hook.
    TrialWanted(Uuid),
    Tried(Result<String, String>),
    /// To API processes: someone has lost a credential or a membership.
    AccessChanged,
    /// Made by the listener itself: signals may have been missed before this one.
    Missed,
}
