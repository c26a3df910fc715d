//! Schedules: a prompt that is sent at set times, each time in a new chat.

mod calendar;
mod cron;
mod parse;
#[cfg(test)]
mod tests;
mod timing;

use chrono::{DateTime, Utc};
use chrono_tz::Tz;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use uuid::Uuid;

pub use self::parse::parse;
pub use self::timing::{Due, Timing, on_the_clock};
use crate::access::Scope;
use crate::changes::ChangeTotals;
use crate::models::Effort;
use crate::named_enum;
use crate::notifications::{Channel, Delivery, DeliveryStatus};
use crate::runs::{FailureCode, RunStatus, WaitReason};
use crate::tools::Toolset;
use crate::usage::Usage;

pub const FAILURES_BEFORE_PAUSE: i32 = 3;
pub const DEFAULT_KEEP_DAYS: i32 = 30;
pub const MAX_PROMPT_CHARS: usize = 100_000;
pub const MAX_SKILLS: usize = 20;

named_enum! {
    /// `finished` means that it has no time left, or has fired `repeat` times.
    pub enum ScheduleStatus { Active, Paused, Finished }
}

named_enum! {
    /// Why Stoa has paused a schedule.
    pub enum PauseReason { Failures, AccessLost, WorkspaceGone, ProfileGone, Internal }
}

impl PauseReason {
    pub fn describe(self) -> String {
        match self {
            Self::Failures => format!("It failed {FAILURES_BEFORE_PAUSE} times in a row."),
            Self::AccessLost => "Its owner may no longer run it. Whoever resumes it takes it over.".into(),
            Self::ProfileGone => {
                "Its profile was deleted. Choose another, or resume it with the built-in one.".into()
            }
            Self::Internal => "Stoa could not fire it. The worker's log has the reason.".into(),
            Self::WorkspaceGone => {
                "Its workspace was deleted. Choose another, or resume it in the default one.".into()
            }
        }
    }
}

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct Schedule {
    pub id: Uuid,
    pub name: String,
    pub prompt: String,
    /// As it was typed.
    pub schedule: String,
    /// An IANA name.
    pub timezone: String,
    /// `schedule` in words.
    pub meaning: String,
    pub status: ScheduleStatus,
    /// Null if a person paused it.
    pub paused_reason: Option<PauseReason>,
    /// Null if it is private.
    pub project_id: Option<Uuid>,
    /// Its firings act for this person, who pays for them and is told of them.
    pub owner_id: Uuid,
    /// Null if it has been deleted.
    pub workspace_id: Option<Uuid>,
    pub profile_id: Uuid,
    /// Null means the profile's, the owner's or else the team's.
    pub model_id: Option<Uuid>,
    pub effort: Option<Effort>,
    /// Null means the profile's.
    pub toolsets: Option<Vec<Toolset>>,
    /// The names of the skills that each firing is given.
    pub skills: Vec<String>,
    /// How often it fires in all. Null means without end.
    pub repeat: Option<i32>,
    /// How often it has fired, apart from Run now.
    pub runs: i32,
    /// How many of its latest firings have failed, apart from Run now. Three pause it.
    pub failures: i32,
    /// Where its results go. Null follows its owner's choices, as its failures always do.
    pub deliver: Option<Vec<Channel>>,
    /// How long a firing is kept. Null means for ever.
    pub keep_days: Option<i32>,
    /// Null unless it is active.
    pub next_run_at: Option<DateTime<Utc>>,
    /// Up to three.
    pub next_times: Vec<DateTime<Utc>>,
    pub last_run: Option<LastRun>,
    pub created_at: DateTime<Utc>,
    #[serde(skip)]
    pub scope_id: Uuid,
}

impl Schedule {
    pub fn scope(&self) -> Scope {
        Scope::of(self.scope_id, self.project_id)
    }
}

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct LastRun {
    pub run_id: Uuid,
    pub session_id: Uuid,
    pub due_at: DateTime<Utc>,
    pub status: RunStatus,
    pub waits_for: Option<WaitReason>,
    pub error: Option<String>,
}

/// One time that a schedule fired.
#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct Firing {
    pub run_id: Uuid,
    /// Its chat, of kind `cron`. Send a message there to continue it.
    pub session_id: Uuid,
    pub due_at: DateTime<Utc>,
    pub status: RunStatus,
    pub waits_for: Option<WaitReason>,
    pub error: Option<String>,
    pub error_code: Option<FailureCode>,
    /// The start of its last reply.
    pub output: String,
    pub usage: Usage,
    pub changes: ChangeTotals,
    /// Who pressed Run now.
    pub triggered_by: Option<Uuid>,
    /// How many earlier times passed while no worker ran. It stands for them all.
    pub missed: i32,
    /// The first of those.
    pub missed_since: Option<DateTime<Utc>>,
    /// How many later times were left out because it had not ended.
    pub skipped: i32,
    pub delivery: DeliveryState,
    /// Only their recipient sees a `target` or an `error`.
    pub deliveries: Vec<Delivery>,
    /// When it was queued.
    pub created_at: DateTime<Utc>,
    pub finished_at: Option<DateTime<Utc>>,
}

named_enum! {
    /// What became of the news of a firing outside the app. It is `failed` if any one delivery has.
    pub enum DeliveryState { None, Silent, Pending, Delivered, Failed }
}

impl DeliveryState {
    pub fn of(is_silent: bool, deliveries: &[Delivery]) -> Self {
        let any = |status| deliveries.iter().any(|delivery| delivery.status == status);
        match () {
            () if is_silent => Self::Silent,
            () if any(DeliveryStatus::Failed) => Self::Failed,
            () if any(DeliveryStatus::Pending) => Self::Pending,
            () if deliveries.is_empty() => Self::None,
            () => Self::Delivered,
        }
    }
}

/// Whether a reply asks that nobody be told. Models dress the word up, or explain themselves around it.
pub fn is_silent(reply: &str) -> bool {
    let reply = reply.to_uppercase();
    let mut lines = reply
        .lines()
        .map(|line| line.trim_matches(|c: char| c.is_whitespace() || "*_`\"'.".contains(c)))
        .filter(|line| !line.is_empty());
    lines.next().is_some_and(|first| first.starts_with("[SILENT]")) || lines.next_back() == Some("[SILENT]")
}

/// The complaint follows the field's name.
pub fn timezone(typed: &str) -> Result<Tz, &'static str> {
    Tz::from_str_insensitive(&typed.trim().replace(' ', "_"))
        .map_err(|_| "must be a name such as Europe/Berlin")
}
