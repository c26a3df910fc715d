//! A run's life in Postgres. Each change of state is one guarded statement.
//!
//! Invariants:
//! - A session has at most one admitted, unfinished run, and it is the session's oldest.
//! - Of the tasks' runs in one workspace, only the oldest is admitted, until it has ended.
//! - Only the worker that holds the newest attempt of a `running` run can write to it.
//! - A run that has ever been claimed is ended by a worker, which first answers its open tool calls.
//! - A `waiting` run is not admitted, and has exactly one waiting approval or some unfinished subagents.
//! - Redis is told after the commit. If it never hears, [`leases::sweep`] tells it again.

mod accept;
mod cancel;
mod claim;
pub mod edits;
pub mod leases;
pub mod parking;
pub mod queued;
pub mod steps;

pub use accept::{Accepted, Idempotency, NewRun, Target, accept, mark_answered, unanswered};
pub(crate) use accept::{earlier_run, insert, insert_next_turn};
pub use cancel::cancel;
pub(crate) use cancel::{cancel_all_of, forget_unfinished};
pub use claim::{Belongings, Claim, ClaimedProfile, claim};
use sqlx::types::Json;
use stoa_core::changes::ChangeTotals;
use stoa_core::messages::Attachment;
use stoa_core::runs::{FailureCode, Opening, Run, RunStatus, WaitReason};
use uuid::Uuid;

use crate::{Error, Result, Store};

macro_rules! select_runs {
    ($rest:literal $(, $argument:expr)*) => {
        sqlx::query!(
            r#"SELECT j.id, j.session_id, j.user_id, j.status AS "status: RunStatus", j.error, j.attempt,
                      j.error_code AS "error_code: FailureCode", j.cancel_requested, j.cancelled_by, j.steers,
                      CASE WHEN j.status = 'waiting' THEN j.waits_for END AS "waits_for: WaitReason",
                      j.joined_run_id, queued.text AS "queued_text?",
                      queued.attachments AS "queued_attachments?: Json<Vec<Attachment>>",
                      j.created_at, j.started_at, j.finished_at, s.scope_id,
                      (SELECT id FROM projects WHERE id = s.scope_id) AS project_id,
                      (SELECT model FROM model_calls WHERE run_id = j.id ORDER BY id DESC LIMIT 1) AS model,
                      spent.calls AS "calls!", spent.input_tokens AS "input_tokens!", spent.output_tokens AS "output_tokens!",
                      spent.cache_read_tokens AS "cache_read_tokens!", spent.cache_write_tokens AS "cache_write_tokens!",
                      spent.cost, spent.estimated AS "estimated!",
                      changes.files AS "files!", changes.added AS "added!", changes.removed AS "removed!"
               FROM jobs j JOIN sessions s ON s.id = j.session_id
               LEFT JOIN messages queued ON queued.id = j.message_id AND queued.number IS NULL, LATERAL (
                   SELECT count(*) AS calls, sum(cost) AS cost, coalesce(bool_or(estimated), false) AS estimated,
                          coalesce(sum(input_tokens), 0)::bigint AS input_tokens,
                          coalesce(sum(output_tokens), 0)::bigint AS output_tokens,
                          coalesce(sum(cache_read_tokens), 0)::bigint AS cache_read_tokens,
                          coalesce(sum(cache_write_tokens), 0)::bigint AS cache_write_tokens
                   FROM model_calls WHERE run_id = j.id
               ) spent, LATERAL (
                   SELECT count(DISTINCT path) AS files, coalesce(sum(added), 0) AS added, coalesce(sum(removed), 0) AS removed
                   FROM file_changes WHERE run_id = j.id AND NOT undone
               ) changes "# + $rest
            $(, $argument)*
        )
        .map(|row| Run {
            id: row.id,
            session_id: row.session_id,
            user_id: row.user_id,
            status: row.status,
            waits_for: row.waits_for,
            error: row.error,
            error_code: row.error_code,
            usage: usage_of!(row),
            model_calls: row.calls,
            attempt: row.attempt,
            cancel_requested: row.cancel_requested,
            cancelled_by: row.cancelled_by,
            model: row.model,
            queued_text: row.queued_text,
            queued_attachments: row.queued_attachments.map(|it| it.0).unwrap_or_default(),
            steers: row.steers,
            joined_run_id: row.joined_run_id,
            changes: ChangeTotals { files: row.files, added: row.added, removed: row.removed },
            created_at: row.created_at,
            started_at: row.started_at,
            finished_at: row.finished_at,
            scope_id: row.scope_id,
            project_id: row.project_id,
        })
    };
}

/// Waits until all that has been committed to a run is on disk. Every statement that calls `admit_runs`
/// is followed by this before its outcome is reported.
///
/// Locking the row is a write, whose own commit waits for the whole log before it. Reading the row back
/// shows that Postgres did not restart in between, and lose the commit.
pub(crate) async fn await_disk(store: &Store, id: Uuid, must_be_finished: bool) -> Result<()> {
    let select = sqlx::query!(
        "SELECT id FROM jobs WHERE id = $1 AND (finished_at IS NOT NULL OR NOT $2) FOR KEY SHARE",
        id,
        must_be_finished
    );
    let row = store.turn_pool().run(async |connection| Ok(select.fetch_optional(connection).await?)).await?;
    row.map(drop).ok_or(Error::CommitLost)
}

pub async fn get(store: &Store, id: Uuid) -> Result<Option<Run>> {
    Ok(select_runs!("WHERE j.id = $1", id).fetch_optional(store.pool()).await?)
}

pub async fn opening_of(store: &Store, id: Uuid) -> Result<Option<Opening>> {
    let select =
        sqlx::query_scalar!(r#"SELECT opening AS "opening: Json<Opening>" FROM jobs WHERE id = $1"#, id);
    Ok(select.fetch_optional(store.pool()).await?.flatten().map(|opening| opening.0))
}

/// Oldest first.
pub async fn with_ids(store: &Store, ids: &[Uuid]) -> Result<Vec<Run>> {
    Ok(select_runs!("WHERE j.id = ANY ($1) ORDER BY j.position", ids).fetch_all(store.pool()).await?)
}

/// Newest first.
pub async fn list(
    store: &Store,
    session_id: Uuid,
    only_unfinished: bool,
    before: Option<Uuid>,
    limit: i64,
) -> Result<Vec<Run>> {
    let select = select_runs!(
        "WHERE j.session_id = $1 AND j.id < $2 AND (j.finished_at IS NULL OR NOT $4) ORDER BY j.id DESC LIMIT $3",
        session_id,
        before.unwrap_or(Uuid::max()),
        limit,
        only_unfinished
    );
    Ok(select.fetch_all(store.pool()).await?)
}

/// The session's oldest unfinished run: the one that is running, or will be next.
pub async fn current(store: &Store, session_id: Uuid) -> Result<Option<Run>> {
    let select = select_runs!(
        "WHERE j.session_id = $1 AND j.finished_at IS NULL ORDER BY j.position LIMIT 1",
        session_id
    );
    Ok(select.fetch_optional(store.pool()).await?)
}
