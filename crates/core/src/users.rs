//! People and their credentials.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use uuid::Uuid;

use crate::named_enum;

const PASSWORD_CHARS: std::ops::RangeInclusive<usize> = 8..=1024;
const MAX_EMAIL_BYTES: usize = 254;

named_enum! {
    #[derive(Default)]
    pub enum Role { Admin, #[default] Member }
}

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct User {
    pub id: Uuid,
    pub email: String,
    pub name: String,
    pub role: Role,
    pub status: UserStatus,
    pub has_password: bool,
    /// Whether they have signed in through the identity provider.
    pub has_sso: bool,
    pub created_at: DateTime<Utc>,
}

named_enum! {
    /// Of someone who was `removed` only the name is left, for what they wrote in projects.
    pub enum UserStatus { Active, Disabled, Removed }
}

/// A link with which one person can join. The link itself is shown once, when it is made.
#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct Invitation {
    pub id: Uuid,
    /// Null lets whoever has the link choose.
    pub email: Option<String>,
    pub role: Role,
    /// A project that they join at once.
    pub project_id: Option<Uuid>,
    pub project_role: crate::projects::ProjectRole,
    pub created_by: Uuid,
    pub expires_at: DateTime<Utc>,
}

/// An API key as it is listed. The key itself is shown once, when it is made.
#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct ApiKey {
    pub id: Uuid,
    pub name: String,
    /// The key's last characters, to tell keys apart.
    pub hint: String,
    pub created_at: DateTime<Utc>,
    /// Correct to the minute.
    pub last_used_at: Option<DateTime<Utc>>,
}

/// The form in which an address is stored and compared.
pub fn normalise_email(typed: &str) -> String {
    typed.trim().to_lowercase()
}

pub fn check_email(email: &str) -> Result<(), String> {
    let has_both_parts =
        email.rsplit_once('@').is_some_and(|(name, host)| !name.is_empty() && !host.is_empty());
    let is_one_word = !email.chars().any(|c| c.is_whitespace() || c.is_control());
    if has_both_parts && is_one_word && email.len() <= MAX_EMAIL_BYTES {
        Ok(())
    } else {
        Err("must be an email address, such as name@example.com".into())
    }
}

pub fn check_password(password: &str) -> Result<(), String> {
    if PASSWORD_CHARS.contains(&password.chars().count()) {
        Ok(())
    } else {
        Err(format!("must have {} to {} characters", PASSWORD_CHARS.start(), PASSWORD_CHARS.end()))
    }
}
