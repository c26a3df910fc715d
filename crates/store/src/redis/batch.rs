//! Telling Redis what has happened, in one round trip.

use redis::Pipeline;
use stoa_core::access::Scope;
use stoa_core::events::{Change, ChangeKind, LogEntry};
use uuid::Uuid;

use super::{Channel, Redis, Signal, log, queue};

/// Commands that are carried out in the order in which they were added.
#[must_use]
pub struct Batch<'a> {
    redis: &'a Redis,
    pipeline: Pipeline,
}

impl<'a> Batch<'a> {
    pub(super) fn new(redis: &'a Redis) -> Self {
        let mut pipeline = redis::pipe();
        // A log refuses the entries of a replaced worker, which is as it should be.
        pipeline.ignore_errors();
        Self { redis, pipeline }
    }

    /// Wakes workers for runs that Postgres has admitted.
    pub fn enqueue(&mut self, run_ids: &[Uuid]) -> &mut Self {
        for run_id in run_ids {
            queue::add(&mut self.pipeline, *run_id);
        }
        self
    }

    /// Adds an entry to its run's log, and sends it to those who are watching.
    pub fn append(&mut self, session_id: Uuid, entry: LogEntry) -> &mut Self {
        let slot = log::Slot::of(&entry);
        if let Ok(json) = serde_json::to_vec(&Signal::Entry(entry)) {
            slot.fill(&mut self.pipeline, &json);
            self.publish_json(Channel::Session(session_id), &json);
        }
        self
    }

    pub fn change(&mut self, kind: ChangeKind, id: Uuid, scope: Scope) -> &mut Self {
        self.publish(Channel::Scope(scope.id), &Signal::Change(Change { kind, id, scope }))
    }

    /// A run's status has changed, and with it its session.
    pub fn run_changed(&mut self, run_id: Uuid, session_id: Uuid, scope: Scope) -> &mut Self {
        self.change(ChangeKind::Run, run_id, scope).change(ChangeKind::Session, session_id, scope)
    }

    /// A session shows whether anything in it needs an answer, and so do its subagents' rows.
    pub fn approvals_changed(&mut self, session_id: Uuid, scope: Scope) -> &mut Self {
        let kinds = [ChangeKind::Approval, ChangeKind::Session, ChangeKind::Subagents];
        kinds.into_iter().fold(self, |batch, kind| batch.change(kind, session_id, scope))
    }

    /// A card, its chat and the lines of moves and comments in that.
    pub(crate) fn task_changed(&mut self, id: Uuid, scope: Scope) -> &mut Self {
        let kinds = [ChangeKind::Task, ChangeKind::Session, ChangeKind::Comments];
        kinds.into_iter().fold(self, |batch, kind| batch.change(kind, id, scope))
    }

    pub(crate) fn want_checks(&mut self) -> &mut Self {
        self.publish(Channel::Workers, &Signal::ChecksWanted)
    }

    pub fn want_checkpoint(&mut self, run_id: Uuid) -> &mut Self {
        self.publish(Channel::Workers, &Signal::CheckpointWanted(run_id))
    }

    pub(crate) fn cancel(&mut self, run_id: Uuid) -> &mut Self {
        self.publish(Channel::Workers, &Signal::Cancel(run_id))
    }

    pub(crate) fn access_changed(&mut self) -> &mut Self {
        self.publish(Channel::Apis, &Signal::AccessChanged)
    }

    pub(super) fn publish(&mut self, channel: Channel, signal: &Signal) -> &mut Self {
        if let Ok(json) = serde_json::to_vec(signal) {
            self.publish_json(channel, &json);
        }
        self
    }

    fn publish_json(&mut self, channel: Channel, json: &[u8]) {
        self.pipeline.cmd("PUBLISH").arg(channel.to_string()).arg(json).ignore();
    }

    /// Never fails: Postgres has the truth, and sweeps, renewals and heartbeats make up for what is lost.
    pub async fn send(&self) {
        if !self.pipeline.is_empty()
            && let Err(error) = self.redis.run::<redis::Value>(&self.pipeline).await
        {
            tracing::warn!(%error, "could not publish");
        }
    }
}
