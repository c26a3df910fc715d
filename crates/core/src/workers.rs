//! The workers and their queue, as operators see them.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use uuid::Uuid;

use crate::named_enum;

named_enum! {
    /// With `off` commands run unconfined, and with `broken` not at all.
    pub enum SandboxState { On, Off, Broken }
}

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct SandboxReport {
    pub state: SandboxState,
    pub landlock_abi: Option<u32>,
    /// Why it is broken, or what it leaves open.
    pub notes: Vec<String>,
}

/// What a worker says of itself.
#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct WorkerReport {
    pub host: String,
    pub version: String,
    /// How many runs it has, and how many it may.
    pub runs: usize,
    pub concurrency: usize,
    pub sandbox: SandboxReport,
    pub is_stopping: bool,
}

#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct Worker {
    pub id: Uuid,
    #[serde(flatten)]
    pub report: WorkerReport,
    /// False once it has been silent for a lease. It is then listed for another hour.
    pub is_alive: bool,
    pub started_at: DateTime<Utc>,
    pub seen_at: DateTime<Utc>,
}

/// The work that is unfinished.
#[derive(Debug, Clone, Default, Serialize, ToSchema)]
pub struct Queue {
    /// Runs that wait only for a worker.
    pub queued: i64,
    /// Those behind another of their chat or workspace, or over their person's limit.
    pub held: i64,
    pub running: i64,
    /// Those that are parked.
    pub waiting: i64,
    /// How long the oldest queued run has waited.
    pub oldest_seconds: f64,
    /// How long the most overdue schedule has been due.
    pub schedule_lateness_seconds: f64,
    pub deliveries_pending: i64,
    /// Those that are alive.
    pub workers: i64,
}
