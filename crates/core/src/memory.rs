//! What the agent remembers between chats. Each profile has its own memory in each scope.

use chrono::{DateTime, Utc};
use serde::Serialize;
use utoipa::ToSchema;
use uuid::Uuid;

use crate::access::Scope;
use crate::named_enum;

/// What people may fill one target with. All of it is in every prompt.
pub const MAX_CHARS: usize = 20_000;

named_enum! {
    /// `memory` is the agent's own notes, and `user` what it knows of the people that it works for.
    pub enum MemoryTarget { Memory, User }
}

impl MemoryTarget {
    /// Past this the agent has to consolidate.
    pub fn chars_for_agent(self) -> usize {
        match self {
            Self::Memory => 4_000,
            Self::User => 2_000,
        }
    }
}

#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct Memory {
    pub id: Uuid,
    pub scope: Scope,
    pub profile_id: Uuid,
    pub target: MemoryTarget,
    #[serde(flatten)]
    pub current: MemoryVersion,
}

#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct MemoryVersion {
    /// From 1.
    pub version: i32,
    pub text: String,
    /// A removed memory is hidden from the agent, and can be brought back.
    pub removed: bool,
    /// Who made the change, or for whom the agent did.
    pub author_id: Option<Uuid>,
    pub by_agent: bool,
    /// The chat in which the agent did, while that is in the same scope.
    pub session_id: Option<Uuid>,
    pub session_title: Option<String>,
    pub updated_at: DateTime<Utc>,
}

/// An entry as it is stored.
pub fn tidy(typed: &str) -> String {
    typed.trim().lines().map(str::trim_end).collect::<Vec<_>>().join("\n")
}
