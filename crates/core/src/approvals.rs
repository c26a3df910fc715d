//! What a parked run asks of a person, and what their answer allows from then on.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use uuid::Uuid;

use crate::access::Scope;
use crate::named_enum;

named_enum! {
    /// `question` comes from the agent's `clarify`.
    pub enum ApprovalKind { Approval, Question }
}

named_enum! {
    /// `expired` counts as a refusal. `cancelled` means that its run was.
    pub enum ApprovalStatus { Waiting, Answered, Expired, Cancelled }
}

named_enum! {
    /// `session` and `always` also grant the request's rules: in its chat, or in its workspace.
    pub enum Decision { Once, Session, Always, Deny }
}

/// A kind of call that needs approval. A grant covers every call of that kind.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ToSchema)]
pub struct Rule {
    /// Such as `git_push`.
    pub id: String,
    /// Completes "Allow the agent to …".
    pub description: String,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct ApprovalRequest {
    pub kind: ApprovalKind,
    pub tool: String,
    /// The exact command, code, edit or arguments, or the question.
    pub subject: String,
    /// How to highlight `subject`: `bash`, `python`, `diff` or `json`.
    pub language: Option<String>,
    /// The folder that a command starts in, or the file that is changed.
    pub path: Option<String>,
    /// Why it is asked about.
    pub rules: Vec<Rule>,
    /// Answers that a question suggests. Any other may be given.
    pub choices: Vec<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct Approval {
    pub id: Uuid,
    /// The run that waits, which may be a subagent's.
    pub run_id: Uuid,
    /// The chat that it is shown in.
    pub session_id: Uuid,
    pub session_title: Option<String>,
    /// Set when a subagent of that chat asks.
    pub subagent_session_id: Option<Uuid>,
    pub subagent_title: Option<String>,
    pub scope: Scope,
    pub tool_call_id: String,
    #[serde(flatten)]
    pub request: ApprovalRequest,
    pub status: ApprovalStatus,
    /// Null unless it has been answered.
    pub verdict: Option<Verdict>,
    pub expires_at: DateTime<Utc>,
    pub created_at: DateTime<Utc>,
}

/// A person's answer.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Verdict {
    pub decision: Decision,
    /// What they told the agent: a note, or the answer to its question.
    pub note: Option<String>,
    pub user_id: Uuid,
    pub at: DateTime<Utc>,
}

#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct Grant {
    pub id: Uuid,
    pub workspace_id: Uuid,
    /// Null if it holds for every chat in the workspace.
    pub session_id: Option<Uuid>,
    pub session_title: Option<String>,
    pub rule: Rule,
    pub granted_by: Uuid,
    pub created_at: DateTime<Utc>,
}
