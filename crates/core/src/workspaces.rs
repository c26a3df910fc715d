//! Workspaces: the folders in which agents work.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use uuid::Uuid;

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct Workspace {
    pub id: Uuid,
    pub name: String,
    /// The project that owns it, or null if it is yours.
    pub project_id: Option<Uuid>,
    pub created_at: DateTime<Utc>,
    #[serde(skip)]
    pub scope_id: Uuid,
    /// Its unguessable name on the shared volume.
    #[serde(skip)]
    pub folder: String,
}
