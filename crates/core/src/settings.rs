//! What a person or the team has chosen, kept on the server so that every device agrees.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use uuid::Uuid;

use crate::models::Effort;
use crate::named_enum;

named_enum! {
    /// The key that sends a message. `mod_enter` is ⌘ or Ctrl with Enter.
    pub enum SendKey { Enter, ModEnter }
}

named_enum! {
    pub enum Theme { System, Light, Dark }
}

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct PersonalSettings {
    /// The model that your new sessions start with. Null follows the team's default.
    pub model_id: Option<Uuid>,
    /// Likewise.
    pub effort: Option<Effort>,
    /// The profile that your new sessions start with, where they can use it. Null means the built-in one.
    pub profile_id: Option<Uuid>,
    pub send_key: SendKey,
    pub theme: Theme,
    /// An IANA name. Null until you choose one.
    pub timezone: Option<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct TeamSettings {
    /// For sessions that have chosen no model.
    pub model_id: Option<Uuid>,
    /// For sessions that have chosen no effort, on models that have none of their own.
    pub effort: Option<Effort>,
    /// Where skills are installed from: ClawHub, or a server with its API. Null until an admin sets one.
    pub skill_registry_url: Option<String>,
}
