//! What watchers are told, and how a run's events are numbered.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use uuid::Uuid;

use crate::access::Scope;
use crate::messages::{Message, ToolOutcome};
use crate::named_enum;
use crate::runs::{Failure, RunStatus, WaitReason};
use crate::usage::Usage;

/// An event of a run. On the wire `type` is also the SSE event name, and `run_id` is added.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum RunEvent {
    /// Replaces all that you know of the run. Sent only when the point asked for is gone.
    Snapshot {
        status: RunStatus,
        /// The run's stored messages.
        messages: Vec<Message>,
        /// The text of the unfinished reply.
        partial: String,
        partial_reasoning: String,
    },
    TextDelta {
        text: String,
    },
    ThinkingDelta {
        text: String,
    },
    ToolProgress(ToolProgress),
    /// A message was stored. A reply takes the place of the deltas before it.
    Message {
        message: Box<Message>,
    },
    /// Drop the unfinished reply: it will be asked for again.
    StepReset {
        reason: ResetReason,
        /// The provider's error, when that was the reason.
        detail: Option<String>,
    },
    /// The run is parked. It goes on with a `step_reset` once the wait is over.
    Waiting {
        reason: WaitReason,
    },
    Error(Failure),
    /// Always the last event.
    Done {
        status: RunStatus,
        usage: Usage,
    },
}

impl RunEvent {
    pub fn name(&self) -> &'static str {
        match self {
            Self::Snapshot { .. } => "snapshot",
            Self::TextDelta { .. } => "text_delta",
            Self::ThinkingDelta { .. } => "thinking_delta",
            Self::ToolProgress(_) => "tool_progress",
            Self::Message { .. } => "message",
            Self::StepReset { .. } => "step_reset",
            Self::Waiting { .. } => "waiting",
            Self::Error(_) => "error",
            Self::Done { .. } => "done",
        }
    }
}

named_enum! {
    pub enum ResetReason {
        /// The model's request failed.
        Retry,
        /// The worker was lost, and another has taken over.
        Takeover,
        /// The worker was shut down, and handed the run to another.
        Handover,
        /// The run was parked, and its wait is over.
        Resumed,
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct ToolProgress {
    pub tool_call_id: String,
    pub name: String,
    #[serde(flatten)]
    pub phase: ToolPhase,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(tag = "phase", rename_all = "snake_case")]
pub enum ToolPhase {
    /// The reply that asks for it has been stored, and so is no longer unfinished.
    Requested,
    Started,
    /// More of a running command's output. Only its beginning is sent live.
    Output {
        output: String,
    },
    Finished {
        outcome: ToolOutcome,
    },
}

/// An event's place in its run. Attempts never repeat, so neither do positions, whatever Redis forgets.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Position {
    pub attempt: i32,
    /// From 1 within the attempt, with no gaps.
    pub number: u32,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct EventId {
    pub run_id: Uuid,
    pub position: Position,
}

impl fmt::Display for EventId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}.{}", self.run_id.simple(), self.position.attempt, self.position.number)
    }
}

impl FromStr for EventId {
    type Err = ();

    fn from_str(id: &str) -> Result<Self, ()> {
        let (run_id, rest) = id.split_once('.').ok_or(())?;
        let (attempt, number) = rest.split_once('.').ok_or(())?;
        let attempt = attempt.parse().ok().filter(|attempt| *attempt >= 0).ok_or(())?;
        let position = Position { attempt, number: number.parse().map_err(drop)? };
        Ok(Self { run_id: run_id.parse().map_err(drop)?, position })
    }
}

/// One entry of a run's log, as it travels from a worker to the API processes.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct LogEntry {
    pub run_id: Uuid,
    pub position: Position,
    /// The number of the last message that the run had stored and announced at this point.
    pub stored: i32,
    pub body: LogBody,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum LogBody {
    Event(RunEvent),
    /// The unfinished reply, written when a watcher has lost its place. With the stored messages it
    /// makes a snapshot; watchers that are in step pass over it.
    Checkpoint(Unfinished),
}

/// The reply that a model is in the middle of.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Unfinished {
    pub text: String,
    pub reasoning: String,
}

named_enum! {
    /// `files` has the id of the workspace whose files may have changed. `approval` and `subagents` have the
    /// id of the session whose approvals or subagents have.
    pub enum ChangeKind {
        Session, Run, Project, Workspace, Files, User, Model, Settings, Profile, Approval, Subagents, Memory, Skill,
        McpServer, Task, Comments, Changes, Inbox, Budget, Schedule, Notification, Import, Achievements, Audit, Plugin,
    }
}

/// Something that you can see has changed or gone. Fetch it to learn how.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Change {
    pub kind: ChangeKind,
    pub id: Uuid,
    pub scope: Scope,
}
