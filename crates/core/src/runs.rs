//! Runs: one turn of the agent each.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use uuid::Uuid;

use crate::access::Scope;
use crate::messages::Attachment;
use crate::named_enum;
use crate::usage::Usage;

named_enum! {
    pub enum RunStatus { Queued, Running, Waiting, Succeeded, Failed, Cancelled }
}

named_enum! {
    /// What a run is parked for.
    pub enum WaitReason { Approval, Question, Subagents }
}

/// What a slash command has a run do before, or in place of, asking the model.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Opening {
    /// Make this call, and end as it does.
    Call {
        name: String,
        arguments: String,
    },
    /// Give the model this skill, and what was typed after its name.
    Skill {
        name: String,
        request: String,
    },
    /// Give the model these skills of a schedule's.
    Skills {
        names: Vec<String>,
    },
    /// Give the model what a plugin's command stands for.
    Prompt {
        text: String,
    },
    Compact {
        request: String,
    },
    /// A change to the session that had to wait for the runs before it.
    Change(SessionChange),
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct SessionChange {
    pub title: Option<String>,
    pub model_id: Option<Uuid>,
    pub profile_id: Option<Uuid>,
}

impl Opening {
    /// Whether its run goes on to ask the model, as an ordinary message's does.
    pub fn is_work(&self) -> bool {
        matches!(self, Self::Skill { .. } | Self::Skills { .. } | Self::Prompt { .. })
    }
}

impl RunStatus {
    pub fn is_finished(self) -> bool {
        matches!(self, Self::Succeeded | Self::Failed | Self::Cancelled)
    }
}

named_enum! {
    pub enum FailureCode {
        /// No model has been set up.
        NoModel,
        /// The provider refused the request. Sending it again will not help.
        ModelRefused,
        /// The provider kept failing or could not be reached. Sending it again may help.
        ModelUnavailable,
        /// The conversation no longer fits in the model's window.
        ContextOverflow,
        /// The model kept sending tool calls that were not valid JSON.
        BrokenToolCalls,
        StepLimit,
        /// A person's, a project's or the team's budget is used up.
        BudgetReached,
        /// The tool that was called as a command failed or was denied, or its skill is gone.
        CommandFailed,
        /// The command before it in a chain did not succeed.
        Skipped,
        /// The sender may no longer run anything in this session.
        AccessLost,
        /// Several workers in a row were lost without making progress.
        WorkersLost,
        Internal,
    }
}

/// Why a run failed.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Failure {
    pub code: FailureCode,
    /// For people. It has the provider's own words where the provider was the cause.
    pub message: String,
}

impl Failure {
    pub fn new(code: FailureCode, message: impl Into<String>) -> Self {
        Self { code, message: message.into() }
    }
}

/// How a run ends.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Ending {
    Succeeded,
    Failed(Failure),
    Cancelled,
}

impl Ending {
    pub fn status(&self) -> RunStatus {
        match self {
            Self::Succeeded => RunStatus::Succeeded,
            Self::Failed(_) => RunStatus::Failed,
            Self::Cancelled => RunStatus::Cancelled,
        }
    }

    pub fn failure(&self) -> Option<&Failure> {
        match self {
            Self::Failed(failure) => Some(failure),
            Self::Succeeded | Self::Cancelled => None,
        }
    }
}

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct Run {
    pub id: Uuid,
    pub session_id: Uuid,
    /// The person it acts for.
    pub user_id: Uuid,
    pub status: RunStatus,
    /// Set while it is `waiting`.
    pub waits_for: Option<WaitReason>,
    /// Why it failed, for people.
    pub error: Option<String>,
    pub error_code: Option<FailureCode>,
    /// The total of its model calls so far.
    pub usage: Usage,
    pub model_calls: i64,
    /// The name of the model that it last called.
    pub model: Option<String>,
    /// How many times a worker has taken it up.
    pub attempt: i32,
    pub cancel_requested: bool,
    pub cancelled_by: Option<Uuid>,
    /// Its message, until the run starts and the message joins the session's history.
    pub queued_text: Option<String>,
    pub queued_attachments: Vec<Attachment>,
    /// Its message is to join the run that is under way at that run's next step, and not wait for its end.
    pub steers: bool,
    /// The run that its message joined. It has then succeeded without a step of its own.
    pub joined_run_id: Option<Uuid>,
    /// What it did to the workspace's files, once it has ended. What was undone is left out.
    pub changes: crate::changes::ChangeTotals,
    pub created_at: DateTime<Utc>,
    pub started_at: Option<DateTime<Utc>>,
    pub finished_at: Option<DateTime<Utc>>,
    #[serde(skip)]
    pub scope_id: Uuid,
    #[serde(skip)]
    pub project_id: Option<Uuid>,
}

impl Run {
    pub fn scope(&self) -> Scope {
        Scope::of(self.scope_id, self.project_id)
    }

    pub fn failure(&self) -> Option<Failure> {
        Some(Failure::new(self.error_code?, self.error.clone()?))
    }
}
