//! Sessions: conversations, called chats on screen.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use uuid::Uuid;

use crate::access::Scope;
use crate::named_enum;
use crate::text::shorten;
use crate::usage::Usage;

const FIRST_LINE_TITLE_CHARS: usize = 80;

named_enum! {
    pub enum SessionKind { Chat, Cron, Subagent, Api }
}

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct Session {
    pub id: Uuid,
    pub kind: SessionKind,
    /// Null until it is named or gets its first message.
    pub title: Option<String>,
    /// The project that owns it, or null if it is private.
    pub project_id: Option<Uuid>,
    pub workspace_id: Uuid,
    /// Null means the team's default model.
    pub model_id: Option<Uuid>,
    /// Its id in the tool that it was imported from.
    pub source_id: Option<String>,
    pub archived: bool,
    pub message_count: i32,
    /// The total of its finished runs.
    pub usage: Usage,
    pub created_at: DateTime<Utc>,
    /// When a message was last sent or a run last ended.
    pub updated_at: DateTime<Utc>,
    #[serde(skip)]
    pub scope_id: Uuid,
}

impl Session {
    pub fn scope(&self) -> Scope {
        Scope::of(self.scope_id, self.project_id)
    }
}

/// The title that a session takes from its first message.
pub fn title_from(message: &str) -> Option<String> {
    let line = message.lines().map(str::trim).find(|line| !line.is_empty())?;
    Some(shorten(line, FIRST_LINE_TITLE_CHARS).into_owned())
}
