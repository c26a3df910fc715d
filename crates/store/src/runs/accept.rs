//! Accepting a run: from this commit on it cannot be lost.

use sqlx::types::Json;
use sqlx::{PgConnection, PgExecutor};
use stoa_core::access::Scope;
use stoa_core::goals::Goal;
use stoa_core::messages::Message;
use stoa_core::runs::Opening;
use stoa_core::sessions::{SessionKind, tags_in, title_from};
use uuid::Uuid;

use super::await_disk;
use crate::{Error, Result, Store, goals, messages, sessions, tasks};

/// The sweep makes up for a Redis that is stuck, so the sender is not kept waiting for it.
const PATIENCE_WITH_REDIS: std::time::Duration = std::time::Duration::from_secs(1);

#[derive(Clone)]
pub struct NewRun {
    pub id: Uuid,
    pub user_id: Uuid,
    pub session_id: Uuid,
    pub scope: Scope,
    pub target: Target,
    pub message: Message,
    pub opening: Option<Opening>,
    /// It is skipped unless this earlier run of its session succeeds.
    pub after_run_id: Option<Uuid>,
    /// It requests changes, and so begins its task's next round.
    pub ends_review: bool,
    pub idempotency: Option<Idempotency>,
}

impl NewRun {
    /// One that waits its turn in an existing session.
    pub fn of(user_id: Uuid, session_id: Uuid, scope: Scope, mut message: Message) -> Self {
        let id = Uuid::now_v7();
        message.run_id = Some(id);
        if message.origin.is_none() {
            message.author_id.get_or_insert(user_id);
        }
        let target = Target::Existing { steers: false };
        Self {
            id,
            user_id,
            session_id,
            scope,
            target,
            message,
            opening: None,
            after_run_id: None,
            ends_review: false,
            idempotency: None,
        }
    }

    pub(crate) fn is_work(&self) -> bool {
        self.opening.as_ref().is_none_or(Opening::is_work)
    }
}

#[derive(Clone)]
pub enum Target {
    /// With `steers`, the message joins the run that is under way, if there is one.
    Existing { steers: bool },
    /// The message takes the place of the one numbered `from` and all that follow. The session must be
    /// idle, and have none after `last_seen`. With `goal_turns` the message becomes its goal anew.
    Replacing { from: i32, last_seen: Option<i32>, goal_turns: Option<i32> },
    /// It is the first turn toward a goal, which takes the place of the session's.
    Goal { max_turns: i32 },
    /// Create the session too, with its sender's defaults.
    New { kind: SessionKind, profile_id: Uuid, history: Vec<Message> },
}

#[derive(Clone)]
pub struct Idempotency {
    /// Without one, the request is only remembered as [`unanswered`].
    pub key: Option<String>,
    /// Tells a repeated request from another that reuses the key.
    pub request_hash: Vec<u8>,
}

impl Idempotency {
    /// For one of several runs that a request starts. No header can hold the character that sets them apart.
    pub fn part(&self, place: usize) -> Self {
        let key =
            self.key.as_ref().map(|key| if place == 0 { key.clone() } else { format!("{key}\n{place}") });
        Self { key, request_hash: self.request_hash.clone() }
    }
}

pub struct Accepted {
    pub run_id: Uuid,
    pub session_id: Uuid,
    /// The same request was accepted before, and this is its run.
    pub repeated: bool,
}

pub async fn accept(store: &Store, mut new: NewRun) -> Result<Accepted> {
    let run_id = new.id;
    if let Target::New { history, .. } = &mut new.target {
        history.iter_mut().zip(1..).for_each(|(earlier, number)| earlier.number = number);
    }
    let admitted = match (write(store, &new).await, &new.idempotency) {
        // When a request comes again, it is its own first run that stands in its way.
        (
            Err(error @ (Error::IdempotencyKeyReused | Error::Busy | Error::UnseenMessages)),
            Some(idempotency),
        ) => {
            return earlier_run(store, new.user_id, idempotency).await?.ok_or(error);
        }
        (written, _) => written?,
    };
    // A worker may be woken meanwhile: its claim waits for the disk too.
    let mut batch = store.redis.batch();
    batch.enqueue(&admitted).run_changed(run_id, new.session_id, new.scope);
    tokio::join!(tokio::time::timeout(PATIENCE_WITH_REDIS, batch.send()), await_disk(store, run_id, false))
        .1?;
    Ok(Accepted { run_id, session_id: new.session_id, repeated: false })
}

/// Returns the runs that were admitted.
async fn write(store: &Store, new: &NewRun) -> Result<Vec<Uuid>> {
    // One statement does it, unless the session is a task, or is locked: a turn's connection must not wait for an undo.
    let alone = store.turn_pool().run(async |connection| insert_row(store, connection, new, false).await);
    if matches!(new.target, Target::Existing { .. } | Target::New { .. })
        && let Some(admitted) = store.database.in_turn(new.user_id, alone).await?
    {
        return Ok(admitted);
    }
    let mut transaction = store.begin().await?;
    if let Target::Replacing { from, last_seen, .. } = new.target {
        sessions::lock_idle(&mut transaction, &[new.session_id]).await?;
        let last_replaced = messages::replace_from(&mut transaction, new.session_id, from).await?;
        if last_seen.is_some_and(|seen| last_replaced > Some(seen)) {
            return Err(Error::UnseenMessages);
        }
    }
    let admitted = insert(store, &mut transaction, new).await?;
    transaction.commit().await?;
    Ok(admitted)
}

/// Returns the runs that were admitted. The caller must [`await_disk`].
pub(crate) async fn insert(store: &Store, connection: &mut PgConnection, new: &NewRun) -> Result<Vec<Uuid>> {
    let first = tasks::progress::accept_run(connection, new, true).await?;
    let new = first.as_ref().unwrap_or(new);
    if let Target::Goal { max_turns } | Target::Replacing { goal_turns: Some(max_turns), .. } = new.target {
        goals::write(
            connection,
            new.session_id,
            Some(&Goal::new(new.message.text.clone(), max_turns, new.id)),
        )
        .await?;
    }
    insert_row(store, connection, new, true).await?.ok_or(Error::Missing("session"))
}

/// Like [`insert`], for a run that no person has sent, and that therefore moves no card.
pub(crate) async fn insert_next_turn(
    store: &Store,
    connection: &mut PgConnection,
    new: &NewRun,
) -> Result<Vec<Uuid>> {
    tasks::progress::accept_run(connection, new, false).await?;
    insert_row(store, connection, new, true).await?.ok_or(Error::Missing("session"))
}

async fn insert_row(
    store: &Store,
    executor: impl PgExecutor<'_>,
    new: &NewRun,
    is_in_transaction: bool,
) -> Result<Option<Vec<Uuid>>> {
    let NewRun {
        id: run_id,
        user_id,
        session_id,
        scope,
        target,
        message,
        opening,
        after_run_id,
        idempotency,
        ..
    } = new;
    let (kind, profile_id, history) = match target {
        Target::New { kind, profile_id, history } => (Some(*kind), Some(*profile_id), history.as_slice()),
        _ => (None, None, [].as_slice()),
    };
    let title = title_from(&message.text).or_else(|| title_from(&message.attachments.first()?.name));
    let insert = sqlx::query_scalar!(
        r#"WITH created AS (
               INSERT INTO sessions (id, scope_id, workspace_id, kind, title, tags, profile_id, model_id, effort)
               SELECT $1, $2, w.id, $3, $4, $12, p.id, CASE WHEN p.model_id IS NULL THEN default_model_id END,
                      CASE WHEN p.effort IS NULL THEN default_effort END
               FROM workspaces w, users, profiles p
               WHERE $3::text IS NOT NULL AND w.scope_id = $2 AND is_default AND users.id = $7 AND p.id = $14
               RETURNING id
           ), touched AS (
               UPDATE sessions SET updated_at = now(), archived = false, title = coalesce(title, $4),
                   tags = CASE WHEN title IS NULL THEN $12 ELSE tags END
               WHERE id = $1 AND scope_id = $2
                 AND ($17 OR NOT is_task AND EXISTS (SELECT FROM sessions WHERE id = $1 FOR NO KEY UPDATE SKIP LOCKED))
               RETURNING id, CASE WHEN is_task THEN workspace_id END AS turn_in
           ), session AS (
               SELECT id, NULL::uuid AS turn_in FROM created UNION ALL SELECT * FROM touched
           ), message AS (
               INSERT INTO messages (id, session_id, number, run_id, role, author_id, origin, text, tool_calls, tool_call_id,
                                     attachments, words, created_at)
               SELECT m.id, session.id, nullif(m.number, 0), m.run_id, m.role, m.author_id, m.origin, m.text, m.tool_calls,
                      m.tool_call_id, m.attachments, m.words, now()
               FROM session, jsonb_populate_recordset(NULL::messages, $5) m
           ), job AS (
               INSERT INTO jobs (id, session_id, user_id, message_id, idempotency_key, request_hash, steers, opening, after_run_id,
                                 is_work, turn_in, trace_parent)
               SELECT $6, session.id, $7, $8, $9, $10, $13, $15, $16, $18, turn_in, $19 FROM session
               RETURNING user_id
           )
           SELECT admit_runs(user_id, NULL, $11) AS "admitted!" FROM job"#,
        session_id,
        scope.id,
        kind as _,
        title,
        messages::as_rows(scope.id, history.iter().chain([message])) as _,
        run_id,
        user_id,
        message.id,
        idempotency.as_ref().and_then(|idempotency| idempotency.key.as_deref()),
        idempotency.as_ref().map(|idempotency| idempotency.request_hash.as_slice()),
        store.runs_per_user,
        &tags_in(title.as_deref().unwrap_or_default()),
        matches!(target, Target::Existing { steers: true }),
        profile_id,
        opening.as_ref().map(Json) as _,
        *after_run_id,
        is_in_transaction,
        new.is_work(),
        stoa_telemetry::traces::current_parent(),
    );
    Ok(insert.fetch_optional(executor).await?)
}

pub(crate) async fn earlier_run(
    store: &Store,
    user_id: Uuid,
    idempotency: &Idempotency,
) -> Result<Option<Accepted>> {
    let select = sqlx::query!(
        "SELECT id, session_id FROM jobs WHERE user_id = $1 AND idempotency_key = $2 AND request_hash = $3",
        user_id,
        idempotency.key,
        idempotency.request_hash,
    );
    let Some(run) = select.fetch_optional(store.pool()).await? else { return Ok(None) };
    await_disk(store, run.id, false).await?;
    Ok(Some(Accepted { run_id: run.id, session_id: run.session_id, repeated: true }))
}

/// The newest run that this request started without a key, and whose caller never got its answer.
pub async fn unanswered(store: &Store, user_id: Uuid, request_hash: &[u8]) -> Result<Option<Accepted>> {
    let select = sqlx::query!(
        "SELECT id, session_id FROM jobs
         WHERE user_id = $1 AND request_hash = $2 AND idempotency_key IS NULL
           AND coalesce(finished_at, now()) > now() - interval '1 minute'
         ORDER BY id DESC LIMIT 1",
        user_id,
        request_hash
    );
    let run = select.fetch_optional(store.pool()).await?;
    Ok(run.map(|run| Accepted { run_id: run.id, session_id: run.session_id, repeated: true }))
}

pub async fn mark_answered(store: &Store, run_id: Uuid) -> Result<()> {
    sqlx::query!("UPDATE jobs SET request_hash = NULL WHERE id = $1 AND idempotency_key IS NULL", run_id)
        .execute(store.pool())
        .await?;
    Ok(())
}
