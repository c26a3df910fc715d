//! What a worker writes as a run goes on. Every write names its lease, and does nothing without it.
//!
//! A write may be repeated when its answer was lost: ids are chosen by the worker, so nothing doubles.

use serde::Serialize;
use sqlx::PgExecutor;
use sqlx::types::Json;
use stoa_core::access::Scope;
use stoa_core::events::ChangeKind;
use stoa_core::messages::Message;
use stoa_core::runs::Ending;
use stoa_core::usage::Usage;
use uuid::Uuid;

use super::edits::Edit;
use super::leases::Lease;
use super::{Claim, await_disk};
use crate::tasks::progress;
use crate::volume::RunChanges;
use crate::{Result, Store, changes, messages, schedules};

/// One row of the ledger.
#[derive(Debug, Serialize)]
pub struct ModelCall {
    pub id: Uuid,
    pub scope_id: Uuid,
    pub model_id: Uuid,
    pub model: String,
    pub is_side: bool,
    #[serde(flatten)]
    pub usage: Usage,
}

/// What commits together.
#[derive(Debug, Default)]
pub struct Step {
    pub message: Option<Message>,
    pub call: Option<ModelCall>,
    pub edit: Option<Edit>,
    /// With the ending: what the run did to the workspace.
    pub changes: Option<RunChanges>,
    /// Fixes the session's system prompt. A summary lets go of it, since the provider's cache is then cold anyway.
    pub prompt: Option<String>,
    /// Ends the run, adds its usage to the session's, and admits what was waiting for it.
    pub ending: Option<Ending>,
}

pub struct Committed {
    pub cancel_requested: bool,
    /// A message is waiting to join the run.
    pub is_steered: bool,
    /// A budget has been set that covers the run.
    pub has_budgets: bool,
    /// The run's total, if the step ended it.
    pub usage: Usage,
    /// For the caller to queue, after the run's last event.
    pub admitted: Vec<Uuid>,
}

/// `None` if the lease is no longer held.
pub async fn commit(store: &Store, claim: &Claim, step: &Step) -> Result<Option<Committed>> {
    let is_plain = step.edit.is_none()
        && step.changes.is_none()
        && step.ending.as_ref().and(claim.schedule_id).is_none();
    let alone = store.turn_pool().run(async |connection| write(store, connection, claim, step, false).await);
    let committed = match (is_plain, &step.ending) {
        (true, Some(_)) => store.database.in_turn(claim.actor.id, alone).await?,
        (true, None) => alone.await?,
        (false, _) => None,
    };
    // The one statement refuses to end a task's run, which may have become one since it was claimed.
    let (mut committed, turn_in) = match committed {
        Some(committed) => (committed, None),
        None => match write_in_transaction(store, claim, step).await? {
            Some(written) => written,
            None => return Ok(None),
        },
    };
    let mut batch = store.redis.batch();
    if step.ending.is_some() {
        await_disk(store, claim.lease.run_id, true).await?;
        committed.admitted.extend(progress::pass_turn(store, turn_in).await);
        if turn_in.is_some() {
            batch.task_changed(claim.session_id, claim.scope);
        }
    }
    if let Some(id) = step.ending.as_ref().and(claim.schedule_id) {
        batch.change(ChangeKind::Schedule, id, claim.scope);
    }
    if step.changes.is_some() {
        batch.change(ChangeKind::Changes, claim.session_id, claim.scope);
    }
    if let Some((kind, id)) = step.edit.as_ref().map(|edit| edit.subject(claim)) {
        batch.change(kind, id, claim.scope);
    }
    batch.send().await;
    Ok(Some(committed))
}

/// Also returns the workspace in which the run has its turn, if it is a task's.
async fn write_in_transaction(
    store: &Store,
    claim: &Claim,
    step: &Step,
) -> Result<Option<(Committed, Option<Uuid>)>> {
    let mut transaction = store.begin().await?;
    let lock = sqlx::query!(
        r#"SELECT turn_in, is_work, EXISTS (SELECT FROM messages WHERE id = $3) AS "was_tried!"
           FROM jobs WHERE id = $1 AND attempt = $2 AND status = 'running' FOR NO KEY UPDATE"#,
        claim.lease.run_id,
        claim.lease.attempt,
        step.message.as_ref().map(|it| it.id),
    );
    let Some(job) = lock.fetch_optional(&mut *transaction).await? else { return Ok(None) };
    let admitted = match step.edit.as_ref().filter(|_| !job.was_tried) {
        Some(edit) => edit.apply(store, &mut transaction, claim, step).await?,
        None => Vec::new(),
    };
    if let Some(run_changes) = &step.changes {
        changes::record(&mut transaction, claim, run_changes).await?;
    }
    if let Some((id, ending)) = claim.schedule_id.zip(step.ending.as_ref()) {
        let reply = step.message.as_ref().map(|message| message.text.as_str());
        schedules::ending::end(&mut transaction, claim, id, ending, reply).await?;
    }
    let Some(mut committed) = write(store, &mut *transaction, claim, step, true).await? else {
        return Ok(None);
    };
    if let Some(ending) = step.ending.as_ref().filter(|_| job.turn_in.is_some() && job.is_work) {
        progress::end_work(&mut transaction, claim, *ending == Ending::Succeeded).await?;
    }
    transaction.commit().await?;
    committed.admitted.extend(admitted);
    Ok(Some((committed, job.turn_in)))
}

/// Stores the step's message and its call for the row `job`, which the statement's start provides.
macro_rules! write_step {
    ($claim:expr, $step:expr, $start:literal, $rest:literal $(, $argument:expr)* $(,)?) => {
        sqlx::query!(
            $start + r#", message AS (
                INSERT INTO messages (id, session_id, number, run_id, role, origin, text, reasoning, tool_calls, tool_call_id, tool,
                                      attachments, native, summary, kept, incomplete, words, created_at)
                SELECT m.id, job.session_id, m.number, $1, m.role, m.origin, m.text, m.reasoning, m.tool_calls, m.tool_call_id, m.tool,
                       m.attachments, m.native, m.summary, m.kept, m.incomplete, m.words, m.created_at
                FROM job, jsonb_populate_recordset(NULL::messages, $3) m
                ON CONFLICT (id) DO NOTHING
            ), call AS (
                INSERT INTO model_calls (id, run_id, user_id, scope_id, model_id, model, input_tokens, output_tokens,
                                         cache_read_tokens, cache_write_tokens, cost, estimated, is_side)
                SELECT c.id, $1, job.user_id, c.scope_id, c.model_id, c.model, c.input_tokens, c.output_tokens,
                       c.cache_read_tokens, c.cache_write_tokens, c.cost, c.estimated, c.is_side
                FROM job, jsonb_populate_recordset(NULL::model_calls, $4) c
                ON CONFLICT (id) DO NOTHING
                RETURNING *
            ), news AS (
                SELECT job.*, EXISTS (SELECT FROM budgets WHERE scope_id = ANY ($5)) AS has_budgets,
                       job.finished_at IS NULL AND EXISTS (
                           SELECT FROM jobs WHERE session_id = job.session_id AND finished_at IS NULL AND steers AND attempt = 0
                       ) AS is_steered
                FROM job
            )"# + $rest,
            $claim.lease.run_id,
            $claim.lease.attempt,
            messages::as_rows($claim.scope.id, &$step.message) as _,
            Json($step.call.as_slice()) as _,
            &[$claim.actor.id, $claim.scope.id, Scope::TEAM.id]
            $(, $argument)*
        )
    };
}

async fn write(
    store: &Store,
    executor: impl PgExecutor<'_>,
    claim: &Claim,
    step: &Step,
    may_end_task: bool,
) -> Result<Option<Committed>> {
    let is_summary = step.message.as_ref().is_some_and(|message| message.summary);
    if step.ending.is_none() && step.prompt.is_none() && !is_summary {
        return write_without_session(executor, claim, step).await;
    }
    let failure = step.ending.as_ref().and_then(Ending::failure);
    let write = write_step!(
        claim,
        step,
        r#"WITH job AS (
               UPDATE jobs SET stalls = 0, started_call = NULL, waits_for = NULL, status = coalesce($6, status), error_code = $7, error = $8,
                   finished_at = CASE WHEN $6 IS NOT NULL THEN now() END
               WHERE id = $1 AND attempt = $2 AND status = 'running' AND ($6::text IS NULL OR turn_in IS NULL OR $13)
               RETURNING session_id, user_id, cancel_requested, finished_at
           )"#,
        r#", spent AS (
               SELECT sum(cost) AS cost, coalesce(bool_or(estimated), false) AS estimated,
                      coalesce(sum(input_tokens), 0)::bigint AS input_tokens,
                      coalesce(sum(output_tokens), 0)::bigint AS output_tokens,
                      coalesce(sum(cache_read_tokens), 0)::bigint AS cache_read_tokens,
                      coalesce(sum(cache_write_tokens), 0)::bigint AS cache_write_tokens,
                      (array_agg(input_tokens + output_tokens ORDER BY id DESC) FILTER (WHERE NOT is_side))[1] AS context_tokens
               FROM (SELECT * FROM call UNION ALL SELECT * FROM model_calls WHERE run_id = $1) calls
               WHERE $6 IS NOT NULL
           ), session AS (
               UPDATE sessions s SET prompt = CASE WHEN NOT $11 THEN coalesce($9, s.prompt) END, updated_at = now(),
                   prompt_basis = CASE WHEN $9::text IS NULL THEN s.prompt_basis ELSE $12 END,
                   context_tokens = CASE WHEN NOT $11 THEN coalesce(spent.context_tokens, s.context_tokens) END,
                   input_tokens = s.input_tokens + spent.input_tokens,
                   output_tokens = s.output_tokens + spent.output_tokens,
                   cache_read_tokens = s.cache_read_tokens + spent.cache_read_tokens,
                   cache_write_tokens = s.cache_write_tokens + spent.cache_write_tokens,
                   cost = coalesce(s.cost + spent.cost, s.cost, spent.cost), estimated = s.estimated OR spent.estimated
               FROM job, spent WHERE s.id = job.session_id
               RETURNING s.id
           )
           SELECT cancel_requested AS "cancel_requested!", is_steered AS "is_steered!", has_budgets AS "has_budgets!",
                  spent.cost, spent.estimated AS "estimated!",
                  spent.input_tokens AS "input_tokens!", spent.output_tokens AS "output_tokens!",
                  spent.cache_read_tokens AS "cache_read_tokens!", spent.cache_write_tokens AS "cache_write_tokens!",
                  (SELECT admit_runs(news.user_id, session.id, $10) FROM session WHERE $6 IS NOT NULL) AS admitted
           FROM news, spent"#,
        step.ending.as_ref().map(Ending::status) as _,
        failure.map(|failure| failure.code) as _,
        failure.map(|failure| failure.message.as_str()),
        step.prompt,
        store.runs_per_user,
        is_summary,
        claim.prompt_basis,
        may_end_task,
    );
    Ok(write.fetch_optional(executor).await?.map(|row| Committed {
        cancel_requested: row.cancel_requested,
        is_steered: row.is_steered,
        has_budgets: row.has_budgets,
        usage: usage_of!(row),
        admitted: row.admitted.unwrap_or_default(),
    }))
}

/// Most steps are such. Postgres prepares every part of a statement on each run, even those that then do nothing.
async fn write_without_session(
    executor: impl PgExecutor<'_>,
    claim: &Claim,
    step: &Step,
) -> Result<Option<Committed>> {
    let write = write_step!(
        claim,
        step,
        "WITH job AS (
             UPDATE jobs SET stalls = 0, started_call = NULL, waits_for = NULL
             WHERE id = $1 AND attempt = $2 AND status = 'running'
             RETURNING session_id, user_id, cancel_requested, finished_at
         )",
        r#" SELECT cancel_requested AS "cancel_requested!", is_steered AS "is_steered!", has_budgets AS "has_budgets!" FROM news"#,
    );
    Ok(write.fetch_optional(executor).await?.map(|row| Committed {
        cancel_requested: row.cancel_requested,
        is_steered: row.is_steered,
        has_budgets: row.has_budgets,
        usage: Usage::default(),
        admitted: Vec::new(),
    }))
}

/// Records that a call with outside effects is about to run, so that no later worker repeats it.
///
/// Returns whether the run is to be cancelled instead, or `None` if the lease is no longer held.
pub async fn mark_started(store: &Store, lease: Lease, call_id: &str) -> Result<Option<bool>> {
    let update = sqlx::query_scalar!(
        "UPDATE jobs SET started_call = CASE WHEN NOT cancel_requested THEN $3 END
         WHERE id = $1 AND attempt = $2 AND status = 'running'
         RETURNING cancel_requested",
        lease.run_id,
        lease.attempt,
        call_id,
    );
    store.turn_pool().run(async |connection| Ok(update.fetch_optional(connection).await?)).await
}
