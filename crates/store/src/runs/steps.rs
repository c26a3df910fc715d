//! What a worker writes as a run goes on. Every write names its lease, and does nothing without it.
//!
//! A write may be repeated when its answer was lost: ids are chosen by the worker, so nothing doubles.

use serde::Serialize;
use sqlx::PgExecutor;
use sqlx::types::Json;
use stoa_core::messages::Message;
use stoa_core::runs::Ending;
use stoa_core::usage::Usage;
use uuid::Uuid;

use super::edits::Edit;
use super::leases::Lease;
use super::{Claim, await_disk};
use crate::{Result, Store, messages};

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
    /// Fixes the session's system prompt. A summary lets go of it, since the provider's cache is then cold anyway.
    pub prompt: Option<String>,
    /// Ends the run, adds its usage to the session's, and admits what was waiting for it.
    pub ending: Option<Ending>,
}

pub struct Committed {
    pub cancel_requested: bool,
    /// A message is waiting to join the run.
    pub is_steered: bool,
    /// The run's total, if the step ended it.
    pub usage: Usage,
    /// For the caller to queue, after the run's last event.
    pub admitted: Vec<Uuid>,
}

/// `None` if the lease is no longer held.
pub async fn commit(store: &Store, claim: &Claim, step: &Step) -> Result<Option<Committed>> {
    let committed = match &step.edit {
        None => write(store, store.pool(), claim, step).await?,
        Some(edit) => write_with_edit(store, claim, step, edit).await?,
    };
    if committed.is_some() && step.ending.is_some() {
        await_disk(store, claim.lease.run_id, true).await?;
    }
    if let Some((kind, id)) = step.edit.as_ref().map(|edit| edit.subject(claim)) {
        store.announce(kind, id, claim.scope).await;
    }
    Ok(committed)
}

async fn write_with_edit(
    store: &Store,
    claim: &Claim,
    step: &Step,
    edit: &Edit,
) -> Result<Option<Committed>> {
    let mut transaction = store.pool().begin().await?;
    let lock = sqlx::query!(
        "SELECT id FROM jobs WHERE id = $1 AND attempt = $2 AND status = 'running' FOR NO KEY UPDATE",
        claim.lease.run_id,
        claim.lease.attempt
    );
    if lock.fetch_optional(&mut *transaction).await?.is_none() {
        return Ok(None);
    }
    let earlier_try =
        sqlx::query!("SELECT id FROM messages WHERE id = $1", step.message.as_ref().map(|it| it.id));
    let admitted = match earlier_try.fetch_optional(&mut *transaction).await? {
        Some(_) => Vec::new(),
        None => edit.apply(store, &mut transaction, claim, step).await?,
    };
    let mut committed = write(store, &mut *transaction, claim, step).await?;
    transaction.commit().await?;
    if let Some(committed) = &mut committed {
        committed.admitted.extend(admitted);
    }
    Ok(committed)
}

async fn write(
    store: &Store,
    executor: impl PgExecutor<'_>,
    claim: &Claim,
    step: &Step,
) -> Result<Option<Committed>> {
    let (lease, scope_id) = (claim.lease, claim.scope.id);
    let failure = step.ending.as_ref().and_then(Ending::failure);
    let row = sqlx::query!(
        r#"WITH job AS (
               UPDATE jobs SET stalls = 0, started_call = NULL, waits_for = NULL, status = coalesce($3, status), error_code = $4, error = $5,
                   finished_at = CASE WHEN $3 IS NOT NULL THEN now() END
               WHERE id = $1 AND attempt = $2 AND status = 'running'
               RETURNING session_id, user_id, cancel_requested
           ), message AS (
               INSERT INTO messages (id, session_id, number, run_id, role, origin, text, reasoning, tool_calls, tool_call_id, tool,
                                     attachments, native, summary, kept, incomplete, words, created_at)
               SELECT m.id, job.session_id, m.number, $1, m.role, m.origin, m.text, m.reasoning, m.tool_calls, m.tool_call_id, m.tool,
                      m.attachments, m.native, m.summary, m.kept, m.incomplete, m.words, m.created_at
               FROM job, jsonb_populate_recordset(NULL::messages, $6) m
               ON CONFLICT (id) DO NOTHING
           ), call AS (
               INSERT INTO model_calls (id, run_id, user_id, scope_id, model_id, model, input_tokens, output_tokens,
                                        cache_read_tokens, cache_write_tokens, cost, estimated, is_side)
               SELECT c.id, $1, job.user_id, c.scope_id, c.model_id, c.model, c.input_tokens, c.output_tokens,
                      c.cache_read_tokens, c.cache_write_tokens, c.cost, c.estimated, c.is_side
               FROM job, jsonb_populate_recordset(NULL::model_calls, $7) c
               ON CONFLICT (id) DO NOTHING
               RETURNING *
           ), spent AS (
               SELECT sum(cost) AS cost, coalesce(bool_or(estimated), false) AS estimated,
                      coalesce(sum(input_tokens), 0)::bigint AS input_tokens,
                      coalesce(sum(output_tokens), 0)::bigint AS output_tokens,
                      coalesce(sum(cache_read_tokens), 0)::bigint AS cache_read_tokens,
                      coalesce(sum(cache_write_tokens), 0)::bigint AS cache_write_tokens,
                      (array_agg(input_tokens + output_tokens ORDER BY id DESC) FILTER (WHERE NOT is_side))[1] AS context_tokens
               FROM (SELECT * FROM call UNION ALL SELECT * FROM model_calls WHERE run_id = $1) calls
               WHERE $3 IS NOT NULL
           ), session AS (
               UPDATE sessions s SET prompt = CASE WHEN NOT $10 THEN coalesce($8, s.prompt) END, updated_at = now(),
                   prompt_basis = CASE WHEN $8 IS NULL THEN s.prompt_basis ELSE $11 END,
                   context_tokens = CASE WHEN NOT $10 THEN coalesce(spent.context_tokens, s.context_tokens) END,
                   input_tokens = s.input_tokens + spent.input_tokens,
                   output_tokens = s.output_tokens + spent.output_tokens,
                   cache_read_tokens = s.cache_read_tokens + spent.cache_read_tokens,
                   cache_write_tokens = s.cache_write_tokens + spent.cache_write_tokens,
                   cost = coalesce(s.cost + spent.cost, s.cost, spent.cost), estimated = s.estimated OR spent.estimated
               FROM job, spent WHERE s.id = job.session_id AND ($3 IS NOT NULL OR $8::text IS NOT NULL OR $10)
               RETURNING s.id
           )
           SELECT job.cancel_requested AS "cancel_requested!", spent.cost, spent.estimated AS "estimated!",
                  spent.input_tokens AS "input_tokens!", spent.output_tokens AS "output_tokens!",
                  spent.cache_read_tokens AS "cache_read_tokens!", spent.cache_write_tokens AS "cache_write_tokens!",
                  $3 IS NULL AND EXISTS (
                      SELECT FROM jobs WHERE session_id = job.session_id AND finished_at IS NULL AND steers AND attempt = 0
                  ) AS "is_steered!",
                  (SELECT admit_runs(job.user_id, session.id, $9) FROM session WHERE $3 IS NOT NULL) AS admitted
           FROM job, spent"#,
        lease.run_id,
        lease.attempt,
        step.ending.as_ref().map(Ending::status) as _,
        failure.map(|failure| failure.code) as _,
        failure.map(|failure| failure.message.as_str()),
        messages::as_rows(scope_id, &step.message) as _,
        Json(step.call.as_slice()) as _,
        step.prompt,
        store.runs_per_user,
        step.message.as_ref().is_some_and(|message| message.summary),
        claim.prompt_basis,
    )
    .fetch_optional(executor)
    .await?;
    Ok(row.map(|row| Committed {
        cancel_requested: row.cancel_requested,
        is_steered: row.is_steered,
        usage: usage_of!(row),
        admitted: row.admitted.unwrap_or_default(),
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
    Ok(update.fetch_optional(store.pool()).await?)
}
