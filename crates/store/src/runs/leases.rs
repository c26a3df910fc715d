//! Leases: how a worker takes, keeps, gives back and loses a run. Postgres' clock decides.

use std::time::Duration;

use secrecy::SecretString;
use sqlx::types::Json;
use stoa_core::access::{Actor, Scope};
use stoa_core::models::{Dialect, Effort, Protocol};
use stoa_core::projects::ProjectRole;
use stoa_core::usage::Prices;
use stoa_core::users::Role;
use stoa_core::workspaces::WorkspaceFolder;
use uuid::Uuid;

use crate::{Result, Store};

/// The right to write to a run, until another attempt is made.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Lease {
    pub run_id: Uuid,
    pub attempt: i32,
}

/// A claimed run, with all that is needed to go on with it but its history.
pub struct Claim {
    pub lease: Lease,
    pub session_id: Uuid,
    pub scope: Scope,
    pub actor: Actor,
    pub membership: Option<ProjectRole>,
    pub workspace_id: Uuid,
    pub workspace_folder: WorkspaceFolder,
    /// The title of a chat that is still named after its first line.
    pub provisional_title: Option<String>,
    /// The session's system prompt, once a run has fixed it.
    pub prompt: Option<String>,
    /// What the provider counted in the session's last call before this run.
    pub context_tokens: Option<i64>,
    /// Leases that have run out since the last commit.
    pub stalls: i32,
    /// A tool call that an earlier worker started and never finished.
    pub started_call: Option<String>,
    pub cancel_requested: bool,
    pub model: Option<ClaimedModel>,
}

pub struct ClaimedModel {
    pub id: Uuid,
    pub name: String,
    pub protocol: Protocol,
    pub base_url: String,
    pub key: Result<Option<SecretString>>,
    pub dialect: Dialect,
    pub context_window: Option<i32>,
    pub max_output_tokens: Option<i32>,
    pub effort: Option<Effort>,
    pub prices: Option<Prices>,
}

/// Takes an admitted run and gives its message a place in the session. `None` if it is not to be had.
pub async fn claim(store: &Store, run_id: Uuid, length: Duration) -> Result<Option<Claim>> {
    let row = sqlx::query!(
        r#"WITH job AS (
               UPDATE jobs SET status = 'running', attempt = attempt + 1, started_at = coalesce(started_at, now()),
                   lease_until = now() + make_interval(secs => $2)
               WHERE id = $1 AND status = 'queued' AND admitted
               RETURNING session_id, user_id, message_id, attempt, stalls, started_call, cancel_requested
           ), numbered AS (
               UPDATE messages SET number = (SELECT coalesce(max(number), 0) + 1 FROM messages WHERE session_id = job.session_id)
               FROM job WHERE id = job.message_id AND job.attempt = 1
           )
           SELECT job.session_id AS "session_id!", job.user_id AS "user_id!", job.attempt AS "attempt!",
                  job.stalls AS "stalls!", job.started_call, job.cancel_requested AS "cancel_requested!",
                  s.scope_id AS "scope_id!", s.prompt, s.context_tokens,
                  (SELECT id FROM projects WHERE id = s.scope_id) AS project_id,
                  w.id AS "workspace_id!", w.folder AS "folder!", w.registered_path,
                  CASE WHEN s.kind = 'chat' AND s.title_words IS NULL THEN s.title END AS provisional_title,
                  (SELECT role FROM users WHERE id = job.user_id) AS "role!: Role",
                  (SELECT role FROM project_members WHERE project_id = s.scope_id AND user_id = job.user_id)
                      AS "membership: ProjectRole",
                  m.id AS "model_id?", m.name AS "model?", m.context_window, m.max_output_tokens,
                  coalesce(s.effort, m.effort, team.default_effort) AS "effort: Effort", m.prices AS "prices: Json<Prices>",
                  p.id AS "provider_id?", p.protocol AS "protocol?: Protocol", p.base_url AS "base_url?", p.sealed_key,
                  p.dialect AS "dialect?: Json<Dialect>"
           FROM job JOIN sessions s ON s.id = job.session_id JOIN workspaces w ON w.id = s.workspace_id
           JOIN (SELECT * FROM team LIMIT 1) team ON true
           LEFT JOIN models m ON m.id = coalesce(s.model_id, team.default_model_id)
           LEFT JOIN providers p ON p.id = m.provider_id"#,
        run_id,
        length.as_secs_f64(),
    )
    .fetch_optional(store.pool())
    .await?;
    let Some(row) = row else { return Ok(None) };

    let model = row.provider_id.and_then(|provider_id| {
        Some(ClaimedModel {
            id: row.model_id?,
            name: row.model?,
            protocol: row.protocol?,
            base_url: row.base_url?,
            key: row.sealed_key.map(|sealed| store.keys.open(provider_id, &sealed)).transpose(),
            dialect: row.dialect?.0,
            context_window: row.context_window,
            max_output_tokens: row.max_output_tokens,
            effort: row.effort,
            prices: row.prices.map(|prices| prices.0),
        })
    });
    Ok(Some(Claim {
        lease: Lease { run_id, attempt: row.attempt },
        session_id: row.session_id,
        scope: Scope::of(row.scope_id, row.project_id),
        actor: Actor { id: row.user_id, role: row.role },
        membership: row.membership,
        workspace_id: row.workspace_id,
        workspace_folder: WorkspaceFolder { name: row.folder, registered: row.registered_path },
        provisional_title: row.provisional_title,
        prompt: row.prompt,
        context_tokens: row.context_tokens,
        stalls: row.stalls,
        started_call: row.started_call,
        cancel_requested: row.cancel_requested,
        model,
    }))
}

/// Renews all of a worker's leases. Returns those that it still holds, and whether each is to be cancelled.
pub async fn renew(store: &Store, leases: &[Lease], length: Duration) -> Result<Vec<(Lease, bool)>> {
    let (ids, attempts): (Vec<Uuid>, Vec<i32>) =
        leases.iter().map(|lease| (lease.run_id, lease.attempt)).unzip();
    let update = sqlx::query!(
        "UPDATE jobs SET lease_until = now() + make_interval(secs => $3)
         FROM unnest($1::uuid[], $2::int[]) held (id, attempt)
         WHERE jobs.id = held.id AND jobs.attempt = held.attempt AND status = 'running'
         RETURNING jobs.id, jobs.attempt, cancel_requested",
        &ids,
        &attempts,
        length.as_secs_f64(),
    );
    let held = update.map(|row| (Lease { run_id: row.id, attempt: row.attempt }, row.cancel_requested));
    Ok(held.fetch_all(&store.database.lease_pool).await?)
}

/// Gives a run up for another worker to go on with. False if the lease was no longer held.
pub async fn hand_back(store: &Store, lease: Lease) -> Result<bool> {
    let update = sqlx::query!(
        "UPDATE jobs SET status = 'queued', lease_until = NULL, stalls = 0, enqueued_at = now()
         WHERE id = $1 AND attempt = $2 AND status = 'running'",
        lease.run_id,
        lease.attempt,
    );
    Ok(update.execute(store.pool()).await?.rows_affected() > 0)
}

/// Queues again the runs whose lease has run out or that Redis has forgotten, and returns how many.
///
/// The queue is first in, first out. So a run that is still unclaimed, `slack` after everything queued
/// before and with it has been handed out, is not in the queue any more.
pub async fn sweep(store: &Store, slack: Duration) -> Result<usize> {
    let longest_wait = store.redis.trim_queue().await?;
    let mut ids = sqlx::query_scalar!(
        "UPDATE jobs SET status = 'queued', stalls = stalls + (status = 'running')::int, lease_until = NULL, enqueued_at = now()
         WHERE id = ANY (ARRAY (
             SELECT id FROM jobs
             WHERE finished_at IS NULL AND admitted
               AND (status = 'running' AND lease_until < now()
                    OR status = 'queued' AND enqueued_at < now() - make_interval(secs => $1))
             FOR NO KEY UPDATE SKIP LOCKED))
         RETURNING id",
        (longest_wait + slack).as_secs_f64(),
    )
    .fetch_all(store.pool())
    .await?;
    ids.sort_unstable();
    store.redis.batch().enqueue(&ids).send().await;

    // Finds nothing to admit unless the limit has been raised.
    let waiting =
        sqlx::query_scalar!("SELECT DISTINCT user_id FROM jobs WHERE finished_at IS NULL AND NOT admitted");
    for user_id in waiting.fetch_all(store.pool()).await? {
        let admit =
            sqlx::query_scalar!(r#"SELECT admit_runs($1, NULL, $2) AS "ids!""#, user_id, store.runs_per_user);
        store.redis.batch().enqueue(&admit.fetch_one(store.pool()).await?).send().await;
    }
    Ok(ids.len())
}
