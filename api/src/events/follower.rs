//! Turns a run's log into the events that one watcher is owed: each once, in order, with no gap.
//!
//! An entry is passed on only if it directly follows the last. Across a gap the watcher gets a snapshot,
//! made at the next entry that fixes the whole state, or from Postgres alone if no worker writes one.
//! Entries may arrive twice, live and from the log: positions tell.

use std::collections::VecDeque;
use std::time::Duration;

use chrono::Utc;
use stoa_core::events::{EventId, LogBody, LogEntry, Position, RunEvent, Unfinished};
use stoa_core::runs::{Run, RunStatus};
use stoa_store::{Result, Store, messages, runs};
use tokio::time::Instant;
use uuid::Uuid;

/// How long a worker is given to write what a watcher is waiting for.
const PATIENCE: Duration = Duration::from_secs(1);
/// Events that are made from Postgres alone take numbers that no log reaches. The snapshot of an
/// unfinished run adds the number of its messages to this.
const FROM_POSTGRES: u32 = 1 << 31;
const LAST_SNAPSHOT: u32 = u32::MAX - 2;
const ERROR: u32 = u32::MAX - 1;
const DONE: u32 = u32::MAX;

pub struct Follower {
    pub run_id: Uuid,
    session_id: Uuid,
    /// Entries up to here are behind the watcher.
    position: Position,
    /// The run's `stored` at that position. `None` while the watcher's state is not tied to an entry.
    stored: Option<i32>,
    /// The position of the last event that the watcher has been given.
    last_given: Option<Position>,
    /// An entry has been seen that cannot be reached from here.
    has_gap: bool,
    /// When to stop waiting for a worker, and look at Postgres.
    pub recheck_at: Option<Instant>,
    ready: VecDeque<(Position, RunEvent)>,
    is_over: bool,
}

impl Follower {
    /// From the run's start. Unless its entries were listened for before it began, `catch_up` next.
    pub fn new(run_id: Uuid, session_id: Uuid) -> Self {
        Self {
            run_id,
            session_id,
            position: Position::default(),
            stored: None,
            last_given: None,
            has_gap: false,
            recheck_at: None,
            ready: VecDeque::new(),
            is_over: false,
        }
    }

    /// From the event after `last_event_id`. An id that is not one of this run's is a point that is gone.
    pub async fn resume(store: &Store, run: &Run, last_event_id: Option<&str>) -> Self {
        let mut follower = Self::new(run.id, run.session_id);
        if let Some(id) = last_event_id {
            let id = id.parse().ok().filter(|id: &EventId| id.run_id == run.id);
            follower.last_given = id.map(|id| id.position);
            match follower.find_last_given(store).await {
                Some(entry) if matches!(entry.body, LogBody::Event(RunEvent::Done { .. })) => {
                    follower.pass_on(entry)
                }
                Some(entry) => (follower.position, follower.stored) = (entry.position, Some(entry.stored)),
                None => follower.position = Position { attempt: run.attempt, number: 0 },
            }
        }
        let settled = follower.settle(store, run, false).await;
        follower.retry_if_failed(settled);
        follower
    }

    async fn find_last_given(&self, store: &Store) -> Option<LogEntry> {
        let position = self.last_given?;
        let page = store.redis.read_log(self.run_id, position).await.ok()?;
        page.into_iter().next().filter(|entry| entry.position == position)
    }

    pub fn next_event(&mut self) -> Option<(EventId, RunEvent)> {
        self.ready.pop_front().map(|(position, event)| (EventId { run_id: self.run_id, position }, event))
    }

    /// Whether it will never have another event.
    pub fn is_spent(&self) -> bool {
        self.is_over && self.ready.is_empty()
    }

    /// Takes an entry that has arrived live.
    pub async fn hear(&mut self, store: &Store, entry: &LogEntry) {
        if self.recheck_at.is_none() && entry.position > self.position && !self.leads_to(entry) {
            self.catch_up(store).await;
        }
        let taken = self.take(store, entry.clone()).await;
        if self.has_gap && self.recheck_at.is_none() {
            self.ask_worker(store).await;
        }
        self.retry_if_failed(taken);
    }

    /// For when entries may have been missed, or the run is said to be over.
    pub async fn catch_up(&mut self, store: &Store) {
        self.check_run(store, false).await;
    }

    /// For when `recheck_at` has come.
    pub async fn recheck(&mut self, store: &Store) {
        self.recheck_at = None;
        self.check_run(store, true).await;
    }

    async fn check_run(&mut self, store: &Store, has_waited: bool) {
        let settled = match runs::get(store, self.run_id).await {
            Ok(Some(run)) => self.settle(store, &run, has_waited).await,
            Ok(None) => return self.is_over = true,
            Err(error) => Err(error),
        };
        self.retry_if_failed(settled);
    }

    /// Reads the log, and makes up for whatever it lacks. `run` was read before it.
    async fn settle(&mut self, store: &Store, run: &Run, has_waited: bool) -> Result<()> {
        self.read_log(store).await?;
        if self.is_over || run.status == RunStatus::Queued && run.attempt == 0 {
            return Ok(());
        }
        if let Some(finished_at) = run.finished_at {
            // A run's last entries leave its worker just after its last commit.
            if has_waited || (Utc::now() - finished_at).to_std().is_ok_and(|age| age > PATIENCE) {
                return self.finish_from_postgres(store, run).await;
            }
            self.recheck_at.get_or_insert_with(|| Instant::now() + PATIENCE);
        } else if self.has_gap || self.stored.is_none() {
            if has_waited {
                self.snapshot_from_postgres(store, run).await?;
            }
            // A parked run has no worker to ask, and the one that goes on with it opens with a reset.
            if !has_waited || run.status != RunStatus::Waiting {
                self.ask_worker(store).await;
            }
        } else {
            // Had Redis lost the newest entries, only a further one would show it.
            store.redis.batch().want_checkpoint(self.run_id).send().await;
        }
        Ok(())
    }

    async fn read_log(&mut self, store: &Store) -> Result<()> {
        let mut from = self.position;
        while !self.is_over {
            // Without Redis it is as if the log were gone.
            let page = store.redis.read_log(self.run_id, from).await.unwrap_or_default();
            let Some(last) = page.last() else { break };
            from = Position { number: last.position.number + 1, ..last.position };
            for entry in page {
                self.take(store, entry).await?;
            }
        }
        Ok(())
    }

    async fn take(&mut self, store: &Store, entry: LogEntry) -> Result<()> {
        if self.is_over || entry.position <= self.position {
            return Ok(());
        }
        if self.leads_to(&entry) {
            self.pass_on(entry);
            return Ok(());
        }
        self.has_gap = true;
        let unfinished = match &entry.body {
            LogBody::Checkpoint(unfinished) => unfinished.clone(),
            LogBody::Event(RunEvent::Message { .. } | RunEvent::StepReset { .. }) => Unfinished::default(),
            LogBody::Event(RunEvent::Done { .. }) => {
                let run = runs::get(store, self.run_id).await?.ok_or(stoa_store::Error::Missing("run"))?;
                return self.finish_from_postgres(store, &run).await;
            }
            LogBody::Event(_) => return Ok(()),
        };
        let snapshot = RunEvent::Snapshot {
            status: RunStatus::Running,
            messages: messages::of_run(store, self.session_id, self.run_id, entry.stored).await?,
            partial: unfinished.text,
            partial_reasoning: unfinished.reasoning,
        };
        self.pass_on(LogEntry { body: LogBody::Event(snapshot), ..entry });
        Ok(())
    }

    fn leads_to(&self, entry: &LogEntry) -> bool {
        let Position { attempt, number } = entry.position;
        match self.stored {
            None => self.position == Position::default() && attempt <= 1 && number == 1,
            Some(_) if attempt == self.position.attempt => number == self.position.number + 1,
            // A new attempt opens with a reset, so only a message that was never announced would be missed.
            Some(stored) => number == 1 && entry.stored == stored,
        }
    }

    fn pass_on(&mut self, entry: LogEntry) {
        (self.position, self.stored) = (entry.position, Some(entry.stored));
        (self.has_gap, self.recheck_at) = (false, None);
        if let LogBody::Event(event) = entry.body {
            self.give(entry.position, event);
        }
    }

    fn give(&mut self, position: Position, event: RunEvent) {
        self.is_over = matches!(event, RunEvent::Done { .. });
        self.last_given = Some(position);
        self.ready.push_back((position, event));
    }

    async fn ask_worker(&mut self, store: &Store) {
        store.redis.batch().want_checkpoint(self.run_id).send().await;
        self.recheck_at.get_or_insert_with(|| Instant::now() + PATIENCE);
    }

    async fn snapshot_from_postgres(&mut self, store: &Store, run: &Run) -> Result<()> {
        let messages = messages::of_run(store, self.session_id, self.run_id, i32::MAX).await?;
        let position = Position { attempt: run.attempt, number: FROM_POSTGRES + messages.len() as u32 };
        if self.last_given != Some(position) {
            self.give(position, stored_snapshot(run, messages));
        }
        (self.position, self.stored) =
            (self.position.max(Position { attempt: run.attempt, number: 0 }), None);
        Ok(())
    }

    async fn finish_from_postgres(&mut self, store: &Store, run: &Run) -> Result<()> {
        let at = |number| Position { attempt: run.attempt, number };
        let had =
            self.last_given.filter(|position| position.attempt == run.attempt).unwrap_or_default().number;
        if had < LAST_SNAPSHOT {
            let messages = messages::of_run(store, self.session_id, self.run_id, i32::MAX).await?;
            self.give(at(LAST_SNAPSHOT), stored_snapshot(run, messages));
        }
        if let Some(failure) = run.failure().filter(|_| had < ERROR) {
            self.give(at(ERROR), RunEvent::Error(failure));
        }
        self.give(at(DONE), RunEvent::Done { status: run.status, usage: run.usage });
        Ok(())
    }

    fn retry_if_failed(&mut self, result: Result<()>) {
        if let Err(error) = result {
            tracing::warn!(%error, run_id = %self.run_id, "a stream could not catch up, and will try again");
            self.recheck_at = Some(Instant::now() + PATIENCE);
        }
    }
}

fn stored_snapshot(run: &Run, messages: Vec<stoa_core::messages::Message>) -> RunEvent {
    RunEvent::Snapshot {
        status: run.status,
        messages,
        partial: String::new(),
        partial_reasoning: String::new(),
    }
}
