//! What needs a person.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use uuid::Uuid;

use crate::named_enum;

named_enum! {
    /// `stopped` is a task in progress that has no run and has not failed. The first three leave the inbox
    /// only when they are dealt with, and the others can be dismissed.
    pub enum InboxKind { Approval, Question, Review, Failure, Stopped, Mention, Budget }
}

impl InboxKind {
    pub fn can_be_dismissed(self) -> bool {
        !matches!(self, Self::Approval | Self::Question | Self::Review)
    }
}

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct InboxItem {
    /// The approval's, the task's, the failed run's or the comment's. For the others it means nothing.
    pub id: Uuid,
    pub kind: InboxKind,
    /// Null for a budget.
    pub session_id: Option<Uuid>,
    pub title: Option<String>,
    pub project_id: Option<Uuid>,
    /// The start of the command, the question, the agent's reply, the error or the comment.
    pub text: String,
    /// Who wrote the comment.
    pub author_id: Option<Uuid>,
    pub unread: bool,
    pub at: DateTime<Utc>,
}
