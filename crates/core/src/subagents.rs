//! Subagents: runs that another run has started, each in a session of its own.

use chrono::{DateTime, Utc};
use serde::Serialize;
use utoipa::ToSchema;
use uuid::Uuid;

use crate::messages::ToolCall;
use crate::runs::RunStatus;

#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct Subagent {
    /// Its transcript.
    pub session_id: Uuid,
    pub run_id: Uuid,
    pub parent_run_id: Uuid,
    /// The `delegate_task` call that started it.
    pub tool_call_id: String,
    /// The first line of its goal.
    pub title: String,
    pub status: RunStatus,
    /// The call that it is making, or made last.
    pub step: Option<ToolCall>,
    pub error: Option<String>,
    /// Of its own model calls, once it has finished.
    pub tokens: i64,
    pub cost: Option<f64>,
    pub started_at: Option<DateTime<Utc>>,
    pub finished_at: Option<DateTime<Utc>>,
}
