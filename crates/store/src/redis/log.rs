//! A run's log of events, from which watchers catch up.

use std::time::Duration;

use redis::Pipeline;
use stoa_core::events::{LogBody, LogEntry, Position, RunEvent};
use uuid::Uuid;

use super::{Redis, Signal};
use crate::Result;

const MAX_ENTRIES: u32 = 4096;
const KEPT_WHILE_RUNNING: Duration = Duration::from_secs(3600);
const KEPT_AFTER_THE_END: Duration = Duration::from_secs(300);
/// Renewing the expiry with every entry would add a half to Redis' work.
const ENTRIES_PER_RENEWAL: u32 = 64;
const PAGE: usize = 256;

fn key(run_id: Uuid) -> String {
    format!("stoa:log:{run_id}")
}

fn entry_id(position: Position) -> String {
    format!("{}-{}", position.attempt, position.number)
}

/// Where an entry goes.
pub(super) struct Slot {
    run_id: Uuid,
    position: Position,
    expiry: Option<Duration>,
}

impl Slot {
    pub(super) fn of(entry: &LogEntry) -> Self {
        let expiry = match entry.body {
            LogBody::Event(RunEvent::Done { .. }) => Some(KEPT_AFTER_THE_END),
            LogBody::Checkpoint(_) => Some(KEPT_WHILE_RUNNING),
            LogBody::Event(_) => {
                (entry.position.number % ENTRIES_PER_RENEWAL == 1).then_some(KEPT_WHILE_RUNNING)
            }
        };
        Self { run_id: entry.run_id, position: entry.position, expiry }
    }

    /// Redis refuses an id below the log's last, so an older attempt's entries are dropped.
    pub(super) fn fill(&self, pipeline: &mut Pipeline, json: &[u8]) {
        let key = key(self.run_id);
        pipeline.cmd("XADD").arg(&key).arg(("MAXLEN", "~", MAX_ENTRIES)).arg(entry_id(self.position));
        pipeline.arg(("entry", json)).ignore();
        if let Some(expiry) = self.expiry {
            pipeline.cmd("EXPIRE").arg(key).arg(expiry.as_secs()).ignore();
        }
    }
}

impl Redis {
    /// The next page of a run's log, beginning with the entry at `from` if that is still there.
    pub async fn read_log(&self, run_id: Uuid, from: Position) -> Result<Vec<LogEntry>> {
        type Page = Vec<(String, (String, Vec<u8>))>;
        let mut pipeline = redis::pipe();
        pipeline.cmd("XRANGE").arg(key(run_id)).arg((entry_id(from), "+", "COUNT", PAGE));
        let (page,): (Page,) = self.run(&pipeline).await?;
        let entries = page.into_iter().filter_map(|(_, (_, json))| match serde_json::from_slice(&json) {
            Ok(Signal::Entry(entry)) => Some(entry),
            // Written by a later release. The gap that it leaves is bridged by a snapshot.
            _ => None,
        });
        Ok(entries.collect())
    }
}
