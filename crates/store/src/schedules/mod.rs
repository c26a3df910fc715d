//! Schedules. A schedule's row is locked after a run's, and before a session's or a person's.

mod change;
pub(crate) mod ending;
pub mod firing;
pub mod history;
mod pausing;

pub use change::{Change, Patch, create, delete, update};
use chrono::{DateTime, Utc};
use chrono_tz::Tz;
pub(crate) use pausing::{pause_all_of, pause_all_with};
use sqlx::types::Json;
use stoa_core::access::Scope;
use stoa_core::models::Effort;
use stoa_core::notifications::Channel;
use stoa_core::schedules::{LastRun, PauseReason, Schedule, ScheduleStatus, Timing, timezone};
use stoa_core::tools::Toolset;
use uuid::Uuid;

use crate::{Result, Store, ids_of};

const TIMES_SHOWN: i32 = 3;

macro_rules! select_schedules {
    ($rest:literal $(, $argument:expr)*) => {
        sqlx::query!(
            r#"SELECT id, scope_id, (SELECT id FROM projects WHERE id = scope_id) AS project_id, owner_id, name, prompt, schedule,
                      timing AS "timing: Json<Timing>", timezone, workspace_id, profile_id, model_id, effort AS "effort: Effort",
                      toolsets AS "toolsets: Json<Vec<Toolset>>", skills, repeat, deliver AS "deliver: Json<Vec<Channel>>",
                      keep_days, status AS "status: ScheduleStatus", paused_reason AS "paused_reason: PauseReason",
                      next_run_at, runs, failures, created_at,
                      (SELECT jsonb_build_object('run_id', j.id, 'session_id', j.session_id, 'due_at', due_at, 'status', j.status,
                                  'waits_for', CASE WHEN j.status = 'waiting' THEN waits_for END, 'error', error)
                       FROM firings JOIN jobs j ON j.id = run_id WHERE run_id = last_run_id) AS "last_run: Json<LastRun>"
               FROM schedules "# + $rest
            $(, $argument)*
        )
        .map(|row| {
            let zone = stored_zone(&row.timezone);
            let left = row.repeat.map_or(TIMES_SHOWN, |repeat| (repeat - row.runs).clamp(0, TIMES_SHOWN));
            let next_times = row.next_run_at.into_iter().flat_map(|first| {
                std::iter::once(first).chain(row.timing.times_after(first, zone)).take(left as usize)
            });
            Schedule {
                next_times: next_times.collect(),
                meaning: row.timing.describe(zone),
                id: row.id,
                name: row.name,
                prompt: row.prompt,
                schedule: row.schedule,
                timezone: row.timezone,
                status: row.status,
                paused_reason: row.paused_reason,
                project_id: row.project_id,
                owner_id: row.owner_id,
                workspace_id: row.workspace_id,
                profile_id: row.profile_id,
                model_id: row.model_id,
                effort: row.effort,
                toolsets: row.toolsets.map(|toolsets| toolsets.0),
                skills: row.skills,
                repeat: row.repeat,
                runs: row.runs,
                failures: row.failures,
                deliver: row.deliver.map(|channels| channels.0),
                keep_days: row.keep_days,
                next_run_at: row.next_run_at,
                last_run: row.last_run.map(|run| run.0),
                created_at: row.created_at,
                scope_id: row.scope_id,
            }
        })
    };
}

pub async fn get(store: &Store, id: Uuid) -> Result<Option<Schedule>> {
    Ok(select_schedules!("WHERE id = $1", id).fetch_optional(store.pool()).await?)
}

/// Newest first.
pub async fn list(
    store: &Store,
    scopes: &[Scope],
    before: Option<Uuid>,
    limit: i64,
) -> Result<Vec<Schedule>> {
    let select = select_schedules!(
        "WHERE scope_id = ANY ($1) AND id < $2 ORDER BY id DESC LIMIT $3",
        &ids_of(scopes),
        before.unwrap_or(Uuid::max()),
        limit
    );
    Ok(select.fetch_all(store.pool()).await?)
}

/// In any case. Two at most, which is enough to tell that a name is not one schedule's.
pub async fn named(store: &Store, scope: Scope, name: &str) -> Result<Vec<Schedule>> {
    let select = select_schedules!("WHERE scope_id = $1 AND lower(name) = lower($2) LIMIT 2", scope.id, name);
    Ok(select.fetch_all(store.pool()).await?)
}

/// UTC until they have chosen one.
pub async fn zone_of(store: &Store, user_id: Uuid) -> Result<Tz> {
    Ok(crate::settings::personal(store, user_id).await?.timezone.as_deref().map_or(Tz::UTC, stored_zone))
}

/// Names are checked before they are stored, and IANA never withdraws one.
pub fn stored_zone(name: &str) -> Tz {
    timezone(name).unwrap_or(Tz::UTC)
}

/// What there is for a worker to do, by Postgres' clock.
pub struct Agenda {
    pub now: DateTime<Utc>,
    pub next_firing: Option<DateTime<Utc>>,
    pub has_deliveries: bool,
    pub has_news: bool,
    pub has_imports: bool,
    pub has_audits: bool,
    pub has_uncounted: bool,
}

/// Asking is the scheduler's heartbeat.
pub async fn agenda(store: &Store) -> Result<Agenda> {
    let select = sqlx::query_as!(
        Agenda,
        r#"WITH beat AS (
               INSERT INTO scheduler SELECT true, now() WHERE NOT EXISTS (SELECT FROM scheduler WHERE beat_at > now() - interval '2 seconds')
               ON CONFLICT (only_row) DO UPDATE SET beat_at = now()
           )
           SELECT now() AS "now!", (SELECT min(next_run_at) FROM schedules) AS next_firing,
                  coalesce((SELECT min(due_at) FROM deliveries) <= now(), false) AS "has_deliveries!",
                  (SELECT id FROM notifications WHERE NOT is_announced ORDER BY id LIMIT 1) IS NOT NULL AS "has_news!",
                  coalesce((SELECT min(due_at) FROM imports) <= now(), false) AS "has_imports!",
                  coalesce((SELECT min(due_at) FROM audits) <= now(), false) AS "has_audits!",
                  (SELECT user_id FROM uncounted ORDER BY user_id LIMIT 1) IS NOT NULL AS "has_uncounted!""#
    );
    Ok(select.fetch_one(store.pool()).await?)
}

/// When a worker last asked for its [`agenda`], and whether that was a moment ago and nothing is long overdue.
pub async fn heartbeat(store: &Store) -> Result<Option<(DateTime<Utc>, bool)>> {
    let select = sqlx::query!(
        r#"SELECT beat_at, least(beat_at, (SELECT min(next_run_at) FROM schedules)) > now() - interval '20 seconds' AS "is_alive!" FROM scheduler"#
    );
    Ok(select.map(|row| (row.beat_at, row.is_alive)).fetch_optional(store.pool()).await?)
}
