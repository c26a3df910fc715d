//! Tasks: sessions on a board. [`Progress::after`] is the only place that decides where a card goes.

#[cfg(test)]
mod tests;

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use uuid::Uuid;

use crate::access::Scope;
use crate::approvals::ApprovalKind;
use crate::changes::ChangeTotals;
use crate::goals::Goal;
use crate::messages::ToolCall;
use crate::named_enum;
use crate::runs::RunStatus;

named_enum! {
    pub enum TaskStatus { Backlog, InProgress, InReview, Done }
}

impl TaskStatus {
    pub const ALL: [Self; 4] = [Self::Backlog, Self::InProgress, Self::InReview, Self::Done];
}

named_enum! {
    /// What is going on in a task that is in progress. The last three wait for a person.
    pub enum TaskState { Queued, Running, NeedsAnswer, Failed, Stopped }
}

impl TaskState {
    /// `run` is the one under way or next, or else the last.
    pub fn of(run: Option<RunStatus>, needs_answer: bool) -> Self {
        match run {
            _ if needs_answer => Self::NeedsAnswer,
            Some(RunStatus::Queued) => Self::Queued,
            Some(RunStatus::Running | RunStatus::Waiting) => Self::Running,
            Some(RunStatus::Failed) => Self::Failed,
            Some(RunStatus::Succeeded | RunStatus::Cancelled) | None => Self::Stopped,
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Progress {
    pub status: TaskStatus,
    /// Its latest work has succeeded, and no more is queued.
    pub has_result: bool,
}

/// Work is a run that asks the model. A tool that a person calls, or a summary, moves nothing.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum TaskEvent {
    /// A person has sent a message, or set or resumed a goal.
    WorkAccepted,
    /// The same, as a reviewer's verdict.
    ChangesRequested,
    /// A turn toward a goal has succeeded only if the goal is done.
    WorkEnded {
        succeeded: bool,
        is_more_queued: bool,
    },
    Moved(TaskStatus),
}

#[derive(Debug, PartialEq, Eq)]
pub struct NothingToReview;

impl Progress {
    pub const NEW: Self = Self { status: TaskStatus::Backlog, has_result: false };

    pub fn after(self, event: TaskEvent) -> Result<Self, NothingToReview> {
        match event {
            TaskEvent::WorkAccepted | TaskEvent::ChangesRequested => {
                Ok(Self { status: TaskStatus::InProgress, has_result: false })
            }
            // A person has moved it away meanwhile, and their word stands.
            TaskEvent::WorkEnded { .. } if self.status != TaskStatus::InProgress => Ok(self),
            TaskEvent::WorkEnded { succeeded: true, is_more_queued: false } => {
                Ok(Self { status: TaskStatus::InReview, has_result: true })
            }
            TaskEvent::WorkEnded { .. } => Ok(Self { has_result: false, ..self }),
            TaskEvent::Moved(TaskStatus::InReview) if !self.has_result => Err(NothingToReview),
            TaskEvent::Moved(status) => Ok(Self { status, ..self }),
        }
    }
}

/// A card. Its id is its session's, through which its title, profile, model, effort and goal are changed.
#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct Task {
    pub id: Uuid,
    pub title: String,
    pub project_id: Option<Uuid>,
    /// With `own_copy`, the one that it is a copy of.
    pub workspace_id: Uuid,
    pub own_copy: bool,
    pub status: TaskStatus,
    /// Set while it is `in_progress`.
    pub state: Option<TaskState>,
    /// When it got its status.
    pub since: DateTime<Utc>,
    pub owner_id: Uuid,
    /// Null means its owner.
    pub reviewer_id: Option<Uuid>,
    /// What it will be asked when it starts. Null once it has.
    pub text: Option<String>,
    /// With it, `text` will be a goal with this many turns.
    pub goal_turns: Option<i32>,
    pub goal: Option<Goal>,
    /// From 1. Requesting changes begins another, and so does work after it was done.
    pub round: i32,
    /// Whether its latest work has succeeded, so that it can be in review.
    pub has_result: bool,
    /// The run that is under way or next, or else the last.
    pub run_id: Option<Uuid>,
    /// The call that it is making, with long arguments shortened.
    pub step: Option<ToolCall>,
    pub asks: Option<Asking>,
    /// The task whose run has the turn in its workspace.
    pub blocked_by: Option<Blocker>,
    pub error: Option<String>,
    /// The start of the agent's last reply, once no run is under way.
    pub result: Option<String>,
    /// Of this round, as the sum of its turns.
    pub changes: ChangeTotals,
    /// In US dollars, with its subagents and the run under way. Null if no price is known.
    pub cost: Option<f64>,
    pub unread: bool,
    #[serde(skip)]
    pub scope_id: Uuid,
}

impl Task {
    pub fn scope(&self) -> Scope {
        Scope::of(self.scope_id, self.project_id)
    }
}

/// The oldest approval or question that waits in a task.
#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct Asking {
    pub approval_id: Uuid,
    pub kind: ApprovalKind,
    /// The start of the command or the question.
    pub subject: String,
}

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct Blocker {
    pub id: Uuid,
    pub title: String,
}

/// A reviewer's remark on one line of a diff.
#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct LineComment {
    pub path: String,
    /// From 1, in the file as it is now. With `removed`, as it was.
    pub line: u32,
    #[serde(default)]
    pub removed: bool,
    /// The line itself, which helps the agent to find it.
    pub quote: Option<String>,
    pub text: String,
}

/// The message that takes a review back to the agent.
pub fn change_request(note: &str, comments: &[LineComment]) -> String {
    let remark = |it: &LineComment| {
        let place = if it.removed { "removed line" } else { "line" };
        let quote = it.quote.as_deref().and_then(|quote| quote.lines().next()).map(str::trim);
        let quote = quote.filter(|quote| !quote.is_empty()).map(|quote| format!("\n\n    {quote}"));
        format!("{}, {place} {}:{}\n\n{}", it.path, it.line, quote.unwrap_or_default(), it.text.trim())
    };
    let opening = format!("Changes requested. {note}").trim_end().to_owned();
    std::iter::once(opening).chain(comments.iter().map(remark)).collect::<Vec<_>>().join("\n\n")
}
