//! What a worker writes as a run goes on. Every write names its lease, and does nothing without it.
//!
//! A write may be repeated when its answer was lost: ids are chosen by the worker, so nothing doubles.

use serde::Serialize;
use sqlx::types::Json;
use stoa_core::messages::Message;
use stoa_core::runs::Ending;
use stoa_core::usage::Usage;
use uuid::Uuid;

use super::await_disk;
use super::leases::Lease;
use crate::{Result, Store, messages};

/// One row of the ledger.
#[derive(Debug, Serialize)]
pub struct ModelCall {
    pub id: Uuid,
    pub scope_id: Uuid,
    pub model_id: Uuid,
    pub model: String,
    #[serde(flatten)]
    pub usage: Usage,
}

/// What commits together.
#[derive(Debug, Default)]
pub struct Step {
    pub message: Option<Message>,
    pub call: Option<ModelCall>,
    /// Fixes the session's system prompt.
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
pub async fn commit(store: &Store, lease: Lease, scope_id: Uuid, step: &Step) -> Result<Option<Committed>> {
    let failure = step.ending.as_ref().and_then(Ending::failure);
    let row = sqlx::query!(
        r#"WITH job AS (
               UPDATE jobs SET stalls = 0, started_call = NULL, status = coalesce($3, status), error_code = $4, error = $5,
                   finished_at = CASE WHEN $3 IS NOT NULL THEN now() END
               WHERE id = $1 AND attempt = $2 AND status = 'running'
               RETURNING session_id, user_id, cancel_requested
           ), message AS (
               INSERT INTO messages (id, session_id, number, run_id, role, text, reasoning, tool_calls, tool_call_id, tool,
                                     attachments, native, summary, kept, incomplete, words, created_at)
               SELECT m.id, job.session_id, m.number, $1, m.role, m.text, m.reasoning, m.tool_calls, m.tool_call_id, m.tool,
                      m.attachments, m.native, m.summary, m.kept, m.incomplete, m.words, m.created_at
               FROM job, jsonb_populate_recordset(NULL::messages, $6) m
               ON CONFLICT (id) DO NOTHING
           ), call AS (
               INSERT INTO model_calls (id, run_id, user_id, scope_id, model_id, model, input_tokens, output_tokens,
                                        cache_read_tokens, cache_write_tokens, cost, estimated)
               SELECT c.id, $1, job.user_id, c.scope_id, c.model_id, c.model, c.input_tokens, c.output_tokens,
                      c.cache_read_tokens, c.cache_write_tokens, c.cost, c.estimated
               FROM job, jsonb_populate_recordset(NULL::model_calls, $7) c
               ON CONFLICT (id) DO NOTHING
               RETURNING *
           ), spent AS (
               SELECT sum(cost) AS cost, coalesce(bool_or(estimated), false) AS estimated,
                      coalesce(sum(input_tokens), 0)::bigint AS input_tokens,
                      coalesce(sum(output_tokens), 0)::bigint AS output_tokens,
                      coalesce(sum(cache_read_tokens), 0)::bigint AS cache_read_tokens,
                      coalesce(sum(cache_write_tokens), 0)::bigint AS cache_write_tokens,
                      (array_agg(input_tokens + output_tokens ORDER BY id DESC))[1] AS context_tokens
               FROM (SELECT * FROM call UNION ALL SELECT * FROM model_calls WHERE run_id = $1) calls
               WHERE $3 IS NOT NULL
           ), session AS (
               UPDATE sessions s SET prompt = coalesce(s.prompt, $8), updated_at = now(),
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
    )
    .fetch_optional(store.pool())
    .await?;
    if row.is_some() && step.ending.is_some() {
        await_disk(store, lease.run_id, true).await?;
    }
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
