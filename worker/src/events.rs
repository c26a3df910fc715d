//! Publishing runs' events.
//!
//! Emitting never waits. One task sends for the whole worker, in one pipeline at a time, which keeps
//! each run's entries in order. Deltas that have not left yet merge into one event.

use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use stoa_core::access::Scope;
use stoa_core::events::{
    ChangeKind, LogBody, LogEntry, Position, RunEvent, ToolPhase, ToolProgress, Unfinished,
};
use stoa_core::messages::{Message, ToolCall};
use stoa_store::redis::{Batch, Redis};
use stoa_store::runs::Claim;
use stoa_store::runs::leases::Lease;
use tokio::sync::Notify;
use tokio::time::Instant;
use tokio_util::sync::CancellationToken;
use uuid::Uuid;

const SHORTEST_INTERVAL: Duration = Duration::from_millis(25);
const LONGEST_INTERVAL: Duration = Duration::from_millis(100);
/// The more runs a pipeline serves, the longer the next one waits, which bounds the cost of streaming.
const INTERVAL_PER_RUN: Duration = Duration::from_micros(200);

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Pace {
    Batched,
    AtOnce,
}

#[derive(Default)]
pub struct Outbox {
    waiting: Mutex<Waiting>,
    wake: Notify,
}

#[derive(Default)]
struct Waiting {
    at_once: Vec<Arc<RunLog>>,
    batched: Vec<Arc<RunLog>>,
}

impl Outbox {
    /// Sends what runs emit, until `stop` and then once more.
    pub async fn publish(self: Arc<Self>, redis: Redis, stop: CancellationToken) {
        let mut interval = SHORTEST_INTERVAL;
        let mut due = None;
        loop {
            tokio::select! {
                () = self.wake.notified() => {}
                () = stop.cancelled() => {}
                () = tokio::time::sleep_until(due.unwrap_or_else(Instant::now)), if due.is_some() => {}
            }
            let (now, is_last) = (Instant::now(), stop.is_cancelled());
            let logs = {
                let mut waiting = self.waiting.lock();
                let mut logs = std::mem::take(&mut waiting.at_once);
                if is_last || due.is_some_and(|due| due <= now) {
                    interval = (INTERVAL_PER_RUN * waiting.batched.len() as u32)
                        .clamp(SHORTEST_INTERVAL, LONGEST_INTERVAL);
                    logs.append(&mut waiting.batched);
                }
                due = (!waiting.batched.is_empty()).then(|| due.unwrap_or(now + interval));
                logs
            };
            let mut batch = redis.batch();
            logs.iter().for_each(|log| log.drain_into(&mut batch));
            batch.send().await;
            if is_last {
                return;
            }
        }
    }

    fn add(&self, log: Arc<RunLog>, pace: Pace) {
        let mut waiting = self.waiting.lock();
        let list = if pace == Pace::AtOnce { &mut waiting.at_once } else { &mut waiting.batched };
        list.push(log);
        if list.len() == 1 {
            self.wake.notify_one();
        }
    }
}

/// The events of one attempt at one run.
pub struct RunLog {
    pub lease: Lease,
    session_id: Uuid,
    /// For a subagent, whose row there shows each step.
    parent_session_id: Option<Uuid>,
    /// Its card shows each step too.
    is_task: bool,
    scope: Scope,
    outbox: Arc<Outbox>,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    last_number: u32,
    stored: i32,
    unfinished: Unfinished,
    unsent: Vec<LogEntry>,
    status_changed: bool,
    has_stepped: bool,
    /// The session in which a person is now being asked.
    asks_in: Option<Uuid>,
    changed_workspace: Option<Uuid>,
    to_enqueue: Vec<Uuid>,
    scheduled: Option<Pace>,
}

impl RunLog {
    /// `first` opens the attempt, when the session's last message has the number `stored`.
    pub fn open(outbox: Arc<Outbox>, claim: &Claim, stored: i32, first: RunEvent) -> Arc<Self> {
        let state = Mutex::new(State { stored, status_changed: true, ..State::default() });
        let Claim { lease, session_id, parent_session_id, is_task, scope, .. } = *claim;
        let log = Arc::new(Self { lease, session_id, parent_session_id, is_task, scope, outbox, state });
        log.emit(first);
        log
    }

    pub fn emit(self: &Arc<Self>, event: RunEvent) {
        self.update(Pace::Batched, |state| {
            if matches!(event, RunEvent::StepReset { .. }) {
                state.unfinished = Unfinished::default();
            }
            self.push(state, LogBody::Event(event));
        });
    }

    pub fn delta(self: &Arc<Self>, delta: stoa_models::Delta<'_>) {
        use stoa_models::Delta::{Text, Thinking};
        let mut state = self.state.lock();
        let (so_far, more) = match delta {
            Text(more) => (&mut state.unfinished.text, more),
            Thinking(more) => (&mut state.unfinished.reasoning, more),
        };
        let pace = if so_far.is_empty() { Pace::AtOnce } else { Pace::Batched };
        so_far.push_str(more);
        match (state.unsent.last_mut().map(|entry| &mut entry.body), delta) {
            (Some(LogBody::Event(RunEvent::TextDelta { text })), Text(_))
            | (Some(LogBody::Event(RunEvent::ThinkingDelta { text })), Thinking(_)) => text.push_str(more),
            (_, Text(_)) => self.push(&mut state, LogBody::Event(RunEvent::TextDelta { text: more.into() })),
            (_, Thinking(_)) => {
                self.push(&mut state, LogBody::Event(RunEvent::ThinkingDelta { text: more.into() }))
            }
        }
        self.schedule(&mut state, pace);
    }

    pub fn tool_progress(self: &Arc<Self>, call: &ToolCall, phase: ToolPhase) {
        self.emit(progress(&call.id, &call.name, phase));
    }

    /// Announces a message that has been committed, with what it means for its tool calls.
    pub fn stored(self: &Arc<Self>, message: &Message) {
        self.update(Pace::Batched, |state| {
            (state.stored, state.unfinished) = (message.number, Unfinished::default());
            state.has_stepped = true;
            self.push(state, LogBody::Event(RunEvent::Message { message: Box::new(message.clone()) }));
            for call in &message.tool_calls {
                self.push(state, LogBody::Event(progress(&call.id, &call.name, ToolPhase::Requested)));
            }
            if let (Some(call_id), Some(tool)) = (&message.tool_call_id, &message.tool) {
                let phase = ToolPhase::Finished { outcome: tool.outcome };
                self.push(state, LogBody::Event(progress(call_id, &tool.name, phase)));
            }
        });
    }

    pub fn files_changed(self: &Arc<Self>, workspace_id: Uuid) {
        self.update(Pace::Batched, |state| state.changed_workspace = Some(workspace_id));
    }

    /// It leaves with the attempt's last event.
    pub fn asks_in(&self, session_id: Uuid) {
        self.state.lock().asks_in = Some(session_id);
    }

    pub fn unfinished(&self) -> Unfinished {
        self.state.lock().unfinished.clone()
    }

    pub fn checkpoint(self: &Arc<Self>) {
        self.update(Pace::Batched, |state| {
            if !matches!(state.unsent.last(), Some(LogEntry { body: LogBody::Checkpoint(_), .. })) {
                self.push(state, LogBody::Checkpoint(state.unfinished.clone()));
            }
        });
    }

    /// Ends the attempt. The runs are queued after its last event, so that theirs follow it.
    pub fn close(self: &Arc<Self>, last: Option<RunEvent>, to_enqueue: Vec<Uuid>) {
        self.update(Pace::AtOnce, |state| {
            (state.status_changed, state.to_enqueue) = (true, to_enqueue);
            if let Some(event) = last {
                self.push(state, LogBody::Event(event));
            }
        });
    }

    fn update(self: &Arc<Self>, pace: Pace, change: impl FnOnce(&mut State)) {
        let mut state = self.state.lock();
        change(&mut state);
        self.schedule(&mut state, pace);
    }

    fn push(&self, state: &mut State, body: LogBody) {
        state.last_number += 1;
        let position = Position { attempt: self.lease.attempt, number: state.last_number };
        state.unsent.push(LogEntry { run_id: self.lease.run_id, position, stored: state.stored, body });
    }

    fn schedule(self: &Arc<Self>, state: &mut State, pace: Pace) {
        if state.scheduled < Some(pace) {
            state.scheduled = Some(pace);
            self.outbox.add(self.clone(), pace);
        }
    }

    fn drain_into(&self, batch: &mut Batch<'_>) {
        let mut state = self.state.lock();
        state.scheduled = None;
        for entry in state.unsent.drain(..) {
            batch.append(self.session_id, entry);
        }
        let has_stepped = std::mem::take(&mut state.has_stepped);
        if has_stepped && self.is_task {
            batch.change(ChangeKind::Task, self.session_id, self.scope);
        }
        if let Some(id) = self.parent_session_id.filter(|_| has_stepped || state.status_changed) {
            batch.change(ChangeKind::Subagents, id, self.scope);
        }
        if let Some(session_id) = state.asks_in.take() {
            batch.approvals_changed(session_id, self.scope);
        }
        if std::mem::take(&mut state.status_changed) {
            batch.run_changed(self.lease.run_id, self.session_id, self.scope);
        }
        if let Some(workspace_id) = state.changed_workspace.take() {
            batch.change(ChangeKind::Files, workspace_id, self.scope);
        }
        batch.enqueue(&std::mem::take(&mut state.to_enqueue));
    }
}

fn progress(call_id: &str, name: &str, phase: ToolPhase) -> RunEvent {
    RunEvent::ToolProgress(ToolProgress { tool_call_id: call_id.into(), name: name.into(), phase })
}
