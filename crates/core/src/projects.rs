//! Projects, the unit of sharing.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use uuid::Uuid;

use crate::named_enum;

named_enum! {
    pub enum ProjectRole { Owner, Editor, Viewer }
}

named_enum! {
    /// A name and not a value, so that each theme can draw it legibly.
    #[derive(Default)]
    pub enum ProjectColor { #[default] Blue, Teal, Green, Yellow, Orange, Red, Pink, Purple, Gray }
}

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct Project {
    pub id: Uuid,
    pub name: String,
    pub color: ProjectColor,
    /// Your role in it.
    pub role: ProjectRole,
    pub created_at: DateTime<Utc>,
}

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct Member {
    pub user_id: Uuid,
    pub name: String,
    pub email: String,
    pub status: crate::users::UserStatus,
    pub role: ProjectRole,
}
