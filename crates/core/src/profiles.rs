//! Profiles: the agents that a session can be held with.

use chrono::{DateTime, Utc};
use serde::Serialize;
use utoipa::ToSchema;
use uuid::{Uuid, uuid};

use crate::access::Scope;
use crate::models::Effort;
use crate::named_enum;
use crate::tools::Toolset;

/// The team's profile `stoa`, which cannot be renamed or deleted.
pub const DEFAULT_PROFILE: Uuid = uuid!("00000000-0000-7000-8000-000000000001");
pub const DEFAULT_NAME: &str = "stoa";
pub const MAX_DESCRIPTION_CHARS: usize = 500;
pub const MAX_PERSONA_CHARS: usize = 50_000;
pub const MAX_SKILLS: usize = 1_000;

named_enum! {
    /// Which calls wait for a person.
    #[derive(Default)]
    pub enum ApprovalPolicy {
        /// Those that destroy or publish.
        #[default]
        Risky,
        /// Every command, edit and MCP call.
        Always,
        Never,
    }
}

#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct Profile {
    pub id: Uuid,
    pub scope: Scope,
    /// Also its `model` on the OpenAI routes.
    pub name: String,
    pub description: String,
    /// Who the agent is and how it works, in Markdown. It goes into the system prompt.
    pub persona: String,
    /// Null means the team's default.
    pub model_id: Option<Uuid>,
    /// Tried in this order when the model keeps failing.
    pub fallback_model_ids: Vec<Uuid>,
    pub effort: Option<Effort>,
    /// Null means all.
    pub toolsets: Option<Vec<Toolset>>,
    /// The names of the skills that it may use. Null means all.
    pub skills: Option<Vec<String>>,
    pub approval_policy: ApprovalPolicy,
    /// Whether the prompt of a private chat has a summary of its owner's achievements.
    pub with_achievements: bool,
    /// Whether it is the built-in one.
    pub is_default: bool,
    /// Raised by each change.
    pub version: i32,
    pub created_at: DateTime<Utc>,
}
