//! Imports: what comes in from another tool, and what became of each part.

mod items;

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use uuid::Uuid;

pub use self::items::*;
use crate::access::Scope;
use crate::named_enum;
use crate::sessions::SessionKind;

/// Of one conversation, whether or not they are shown.
pub const MAX_ROWS: usize = 200_000;
/// Of one conversation's text, without its pictures.
pub const MAX_TEXT_BYTES: usize = 50_000_000;
pub const MAX_SESSIONS: usize = 200_000;
/// Room for the largest conversation or skill, with JSON's escapes.
pub const MAX_BATCH_BYTES: u64 = 150_000_000;
/// Hermes' profile `default`, which is its home's root.
pub const ROOT_PROFILE: &str = "hermes";

named_enum! {
    /// An `open` one takes items, or files for a worker to read.
    pub enum ImportStatus { Open, Queued, Running, Succeeded, Failed, Undoing, Undone }
}

named_enum! {
    #[derive(PartialOrd, Ord)]
    pub enum ItemKind { Conversation, Task, Profile, Memory, Skill, Schedule, Model, McpServer, Achievement, Other }
}

named_enum! {
    /// `attention` is for what Stoa has no place for.
    pub enum ItemOutcome { Imported, Updated, Unchanged, Refused, Attention }
}

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct Import {
    pub id: Uuid,
    /// What was read, such as a file's name.
    pub name: String,
    /// Where its things go, or null if they are private.
    pub project_id: Option<Uuid>,
    pub status: ImportStatus,
    /// It says what would happen, and changes nothing.
    pub dry_run: bool,
    /// For uploaded files: the kinds of conversation to take. Null means all.
    pub kinds: Option<Vec<SessionKind>>,
    /// For uploaded files: whether keys are taken.
    pub with_secrets: bool,
    /// Whether it has uploaded files, which a dry run keeps for an hour.
    pub has_files: bool,
    /// How many conversations have been read, and how many there are in what has been opened so far.
    pub done: i32,
    pub total: i32,
    /// For each kind of which anything has been read.
    pub counts: Vec<ItemCounts>,
    pub error: Option<String>,
    pub created_at: DateTime<Utc>,
    pub finished_at: Option<DateTime<Utc>>,
    #[serde(skip)]
    pub user_id: Uuid,
    /// Raised by each claim, start and undo, which fences off whoever was writing.
    #[serde(skip)]
    pub attempt: i32,
}

impl Import {
    pub fn destination(&self) -> Scope {
        Scope::of(self.user_id, self.project_id)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct ItemCounts {
    pub kind: ItemKind,
    pub imported: i32,
    pub updated: i32,
    pub unchanged: i32,
    pub refused: i32,
    /// Those with a `note`, that were not refused.
    pub attention: i32,
}

/// What became of one item.
#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct ItemReport {
    /// Its place in the import.
    pub number: i64,
    pub kind: ItemKind,
    /// What the other tool calls it.
    pub source_id: String,
    pub name: String,
    pub outcome: ItemOutcome,
    /// Why it was refused, or what needs attention.
    pub note: Option<String>,
    /// The session, profile, skill or the like that it is now. Null after a dry run.
    pub id: Option<Uuid>,
    /// Whether an undo left it, because it had been used or changed.
    pub kept: bool,
}
