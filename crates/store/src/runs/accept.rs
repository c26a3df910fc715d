//! Accepting a run: from this commit on it cannot be lost.

use stoa_core::access::Scope;
use stoa_core::messages::Message;
use stoa_core::sessions::{SessionKind, title_from};
use uuid::Uuid;

use super::await_disk;
use crate::{Error, Result, Store, messages};

pub struct NewRun {
    pub user_id: Uuid,
    pub session_id: Uuid,
    pub scope: Scope,
    pub target: Target,
    pub message: Message,
    pub idempotency: Option<Idempotency>,
}

pub enum Target {
    Existing,
    /// Create the session too, in its scope's first workspace.
    New {
        kind: SessionKind,
        history: Vec<Message>,
    },
}

pub struct Idempotency {
    pub key: String,
    /// Tells a repeated request from another that reuses the key.
    pub request_hash: Vec<u8>,
}

pub struct Accepted {
    pub run_id: Uuid,
    pub session_id: Uuid,
    /// The same request was accepted before, and this is its run.
    pub repeated: bool,
}

pub async fn accept(store: &Store, new: NewRun) -> Result<Accepted> {
    let NewRun { user_id, session_id, scope, target, mut message, idempotency } = new;
    let run_id = Uuid::now_v7();
    let (kind, mut history) = match target {
        Target::Existing => (None, Vec::new()),
        Target::New { kind, history } => (Some(kind), history),
    };
    for (earlier, number) in history.iter_mut().zip(1..) {
        earlier.number = number;
    }
    message.run_id = Some(run_id);
    message.author_id = Some(user_id);

    let inserted = sqlx::query_scalar!(
        r#"WITH created AS (
               INSERT INTO sessions (id, scope_id, workspace_id, kind, title)
               SELECT $1, $2, id, $3, $4 FROM workspaces WHERE scope_id = $2 AND $3::text IS NOT NULL ORDER BY id LIMIT 1
               RETURNING id
           ), touched AS (
               UPDATE sessions SET updated_at = now(), title = coalesce(title, $4) WHERE id = $1 AND scope_id = $2
               RETURNING id
           ), session AS (
               SELECT id FROM created UNION ALL SELECT id FROM touched
           ), message AS (
               INSERT INTO messages (id, session_id, number, run_id, role, author_id, text, tool_calls, tool_call_id,
                                     attachments, created_at)
               SELECT m.id, session.id, nullif(m.number, 0), m.run_id, m.role, m.author_id, m.text, m.tool_calls,
                      m.tool_call_id, m.attachments, now()
               FROM session, jsonb_populate_recordset(NULL::messages, $5) m
           ), job AS (
               INSERT INTO jobs (id, session_id, user_id, message_id, idempotency_key, request_hash)
               SELECT $6, session.id, $7, $8, $9, $10 FROM session
               RETURNING user_id
           )
           SELECT admit_runs(user_id, NULL, $11) AS "admitted!" FROM job"#,
        session_id,
        scope.id,
        kind as _,
        title_from(&message.text),
        messages::as_rows(history.iter().chain([&message])) as _,
        run_id,
        user_id,
        message.id,
        idempotency.as_ref().map(|idempotency| idempotency.key.as_str()),
        idempotency.as_ref().map(|idempotency| idempotency.request_hash.as_slice()),
        store.runs_per_user,
    )
    .fetch_optional(store.pool())
    .await;

    let admitted = match (inserted.map_err(Error::from), idempotency) {
        (Err(Error::IdempotencyKeyReused), Some(idempotency)) => {
            return earlier_run(store, user_id, &idempotency).await;
        }
        (inserted, _) => inserted?.ok_or(Error::Missing("session"))?,
    };
    // A worker may be woken meanwhile: its claim waits for the disk too.
    let mut batch = store.redis.batch();
    batch.enqueue(&admitted).run_changed(run_id, session_id, scope);
    tokio::join!(batch.send(), await_disk(store, run_id, false)).1?;
    Ok(Accepted { run_id, session_id, repeated: false })
}

async fn earlier_run(store: &Store, user_id: Uuid, idempotency: &Idempotency) -> Result<Accepted> {
    let select = sqlx::query!(
        "SELECT id, session_id FROM jobs WHERE user_id = $1 AND idempotency_key = $2 AND request_hash = $3",
        user_id,
        idempotency.key,
        idempotency.request_hash,
    );
    let run = select.fetch_optional(store.pool()).await?.ok_or(Error::IdempotencyKeyReused)?;
    await_disk(store, run.id, false).await?;
    Ok(Accepted { run_id: run.id, session_id: run.session_id, repeated: true })
}
