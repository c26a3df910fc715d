//! Changing and deleting sessions.

use sqlx::PgConnection;
use sqlx::types::Json;
use stoa_core::access::Scope;
use stoa_core::events::ChangeKind;
use stoa_core::models::Effort;
use stoa_core::profiles::DEFAULT_PROFILE;
use stoa_core::runs::SessionChange;
use stoa_core::sessions::{Session, tags_in};
use stoa_core::tools::Toolset;
use uuid::Uuid;

use super::changed;
use crate::runs::steps::ModelCall;
use crate::{Error, Result, Store, messages, search, tasks, workspaces};

/// `None` leaves a field as it is.
#[derive(Default)]
pub struct SessionPatch {
    pub title: Option<String>,
    pub archived: Option<bool>,
    /// The session then follows that profile's toolsets, and its model and effort if it has any.
    pub profile_id: Option<Uuid>,
    pub toolsets: Option<Option<Vec<Toolset>>>,
    pub model_id: Option<Option<Uuid>>,
    pub effort: Option<Option<Effort>>,
    /// Moves it, to that scope's default workspace unless `workspace_id` names another.
    pub scope: Option<Scope>,
    pub workspace_id: Option<Uuid>,
}

impl From<SessionChange> for SessionPatch {
    fn from(SessionChange { title, model_id, profile_id }: SessionChange) -> Self {
        Self { title, profile_id, model_id: model_id.map(Some), ..Self::default() }
    }
}

/// Keeps new runs out of these sessions until the transaction ends. Fails if one has an unfinished run.
pub(crate) async fn lock_idle(connection: &mut PgConnection, ids: &[Uuid]) -> Result<()> {
    let lock = sqlx::query!("SELECT id FROM sessions WHERE id = ANY ($1) ORDER BY id FOR NO KEY UPDATE", ids);
    lock.fetch_all(&mut *connection).await?;
    // A statement of its own, so that it sees a run that was accepted while the lock was awaited.
    let unfinished =
        sqlx::query!("SELECT id FROM jobs WHERE session_id = ANY ($1) AND finished_at IS NULL LIMIT 1", ids);
    unfinished.fetch_optional(connection).await?.map_or(Ok(()), |_| Err(Error::Busy))
}

pub async fn update(store: &Store, session: &Session, viewer: Uuid, patch: &SessionPatch) -> Result<Session> {
    let mut transaction = store.begin().await?;
    let scope = patch.scope.unwrap_or(session.scope());
    if scope != session.scope() || patch.workspace_id.is_some_and(|id| id != session.workspace_id) {
        relocate(&mut transaction, session, scope, patch.workspace_id, viewer).await?;
    }
    // Off the board, it would keep its workspace's turn where nobody can see it.
    if patch.archived == Some(true) && session.task_status.is_some() {
        lock_idle(&mut transaction, &[session.id]).await?;
    }
    apply(&mut transaction, session.id, patch).await?;
    transaction.commit().await?;
    if scope != session.scope() {
        store.redis.batch().change(ChangeKind::Session, session.id, session.scope()).send().await;
    }
    changed(store, session.id, viewer).await
}

/// All of a patch but the move.
pub(crate) async fn apply(connection: &mut PgConnection, id: Uuid, patch: &SessionPatch) -> Result<()> {
    if let Some(profile_id) = patch.profile_id {
        let switch = sqlx::query_scalar!(
            "UPDATE sessions s SET profile_id = p.id, toolsets = NULL, model_id = CASE WHEN p.model_id IS NULL THEN s.model_id END,
                 effort = CASE WHEN p.effort IS NULL THEN s.effort END
             FROM profiles p WHERE s.id = $1 AND p.id = $2
             RETURNING s.scope_id",
            id,
            profile_id
        );
        let scope_id = switch.fetch_optional(&mut *connection).await?.ok_or(Error::Missing("profile"))?;
        check_profile(connection, profile_id, scope_id).await?;
    }
    sqlx::query!(
        "UPDATE sessions SET title = coalesce($2, title), title_words = coalesce($3::text::tsvector, title_words),
             tags = coalesce($4, tags), archived = coalesce($5, archived),
             model_id = CASE WHEN $6 THEN $7 ELSE model_id END, effort = CASE WHEN $8 THEN $9 ELSE effort END,
             toolsets = CASE WHEN $10 THEN $11 ELSE toolsets END
         WHERE id = $1",
        id,
        patch.title,
        patch.title.as_deref().map(search::title_words),
        patch.title.as_deref().map(tags_in) as _,
        patch.archived,
        patch.model_id.is_some(),
        patch.model_id.flatten(),
        patch.effort.is_some(),
        patch.effort.flatten() as _,
        patch.toolsets.is_some(),
        patch.toolsets.as_ref().and_then(|toolsets| toolsets.as_ref().map(Json)) as _,
    )
    .execute(connection)
    .await?;
    Ok(())
}

/// A session's profile is its own scope's or the team's.
pub(crate) async fn check_profile(connection: &mut PgConnection, id: Uuid, scope_id: Uuid) -> Result<()> {
    let select = sqlx::query!(
        "SELECT id FROM profiles WHERE id = $1 AND scope_id IN ($2, $3)",
        id,
        scope_id,
        Scope::TEAM.id
    );
    select.fetch_optional(connection).await?.map(drop).ok_or(Error::Missing("profile"))
}

/// Its subagents go along. Its prompt, its grants and its changes belonged to the old place, and so may its profile.
/// A firing that leaves its schedule's scope becomes an ordinary chat.
async fn relocate(
    connection: &mut PgConnection,
    session: &Session,
    scope: Scope,
    workspace_id: Option<Uuid>,
    by: Uuid,
) -> Result<()> {
    lock_idle(connection, &[session.id]).await?;
    if workspaces::of_session(&mut *connection, session.id).await?.copy_of.is_some() {
        return Err(Error::HasCopy);
    }
    let update = sqlx::query_scalar!(
        "WITH revoked AS (DELETE FROM grants WHERE session_id = $1), forgotten AS (DELETE FROM file_changes WHERE session_id = $1),
              card AS (UPDATE tasks SET owner_id = $7, reviewer_id = NULL WHERE id = $1 AND $2 <> $3::uuid),
              firing AS (DELETE FROM firings WHERE session_id = $1 AND $2 <> $3::uuid RETURNING session_id)
         UPDATE sessions s SET scope_id = $3, workspace_id = w.id, prompt = NULL,
             kind = CASE WHEN s.id IN (SELECT session_id FROM firing) THEN 'chat' ELSE kind END,
             toolsets = coalesce(toolsets, (SELECT toolsets FROM profiles WHERE id = s.profile_id AND scope_id NOT IN ($3, $5))),
             profile_id = coalesce((SELECT id FROM profiles WHERE id = s.profile_id AND scope_id IN ($3, $5)), $6)
         FROM workspaces w
         WHERE (s.id = $1 OR s.root_id = $1) AND s.scope_id = $2 AND w.scope_id = $3 AND coalesce(w.id = $4, w.is_default)
           AND w.copy_of IS NULL
         RETURNING s.id",
        session.id,
        session.scope_id,
        scope.id,
        workspace_id,
        Scope::TEAM.id,
        DEFAULT_PROFILE,
        by,
    );
    let moved = update.fetch_all(&mut *connection).await?;
    if moved.is_empty() {
        return Err(Error::Missing("workspace"));
    }
    if scope != session.scope() {
        search::change_scope(connection, &moved, session.scope_id, scope.id).await?;
    }
    Ok(())
}

pub async fn set_pinned(store: &Store, id: Uuid, user_id: Uuid, pinned: bool) -> Result<()> {
    let change = if pinned {
        sqlx::query!(
            "INSERT INTO pins (user_id, session_id) VALUES ($1, $2) ON CONFLICT DO NOTHING",
            user_id,
            id
        )
    } else {
        sqlx::query!("DELETE FROM pins WHERE user_id = $1 AND session_id = $2", user_id, id)
    };
    change.execute(store.pool()).await?;
    store.redis.batch().change(ChangeKind::Session, id, Scope::user(user_id)).send().await;
    Ok(())
}

/// Takes every message out of the conversation, so that the agent starts afresh, and notes who did.
pub async fn clear(store: &Store, id: Uuid, viewer: Uuid) -> Result<()> {
    let mut transaction = store.begin().await?;
    lock_idle(&mut transaction, &[id]).await?;
    messages::replace_from(&mut transaction, id, 0).await?;
    sqlx::query!(
        "WITH session AS (UPDATE sessions SET prompt = NULL, goal = NULL WHERE id = $1)
         INSERT INTO messages (id, session_id, number, role, author_id, text, tool_calls, attachments, created_at)
         SELECT $3, $1, (SELECT coalesce(max(number), 0) + 1 FROM messages WHERE session_id = $1), 'system', id,
                'Cleared by ' || name, '[]', '[]', now()
         FROM users WHERE id = $2",
        id,
        viewer,
        Uuid::now_v7(),
    )
    .execute(&mut *transaction)
    .await?;
    transaction.commit().await?;
    changed(store, id, viewer).await.map(drop)
}

/// Records the call, and the title unless a person has given one meanwhile. With or without a title,
/// none is generated again.
pub async fn save_generated_title(
    store: &Store,
    id: Uuid,
    payer: Uuid,
    title: Option<&str>,
    call: Option<ModelCall>,
) -> Result<()> {
    sqlx::query!(
        "WITH call AS (
             INSERT INTO model_calls (id, user_id, scope_id, model_id, model, input_tokens, output_tokens,
                                      cache_read_tokens, cache_write_tokens, cost, estimated)
             SELECT id, $2, scope_id, model_id, model, input_tokens, output_tokens,
                    cache_read_tokens, cache_write_tokens, cost, estimated
             FROM jsonb_populate_recordset(NULL::model_calls, $3)
         )
         UPDATE sessions SET title = coalesce($4, title), title_words = $5::text::tsvector, tags = coalesce($6, tags)
         WHERE id = $1 AND title_words IS NULL",
        id,
        payer,
        Json(call.as_slice()) as _,
        title,
        search::title_words(title.unwrap_or_default()),
        title.map(tags_in) as _,
    )
    .execute(store.pool())
    .await?;
    match changed(store, id, payer).await {
        Err(Error::Missing(_)) => Ok(()),
        announced => announced.map(drop),
    }
}

/// With its subagents. A run that is under way loses its row, and with it its lease. What waited for it is
/// admitted by the sweep.
pub async fn delete(store: &Store, session: &Session) -> Result<()> {
    let mut transaction = store.begin().await?;
    // Runs first, and subagents before their parents, which is the order in which a worker locks.
    let runs = sqlx::query_scalar!(
        "DELETE FROM jobs WHERE id = ANY (ARRAY (
             SELECT jobs.id FROM jobs JOIN sessions s ON s.id = session_id
             WHERE (s.id = $1 OR s.root_id = $1) AND finished_at IS NULL ORDER BY depth DESC FOR UPDATE OF jobs))
         RETURNING id",
        session.id
    );
    let runs = runs.fetch_all(&mut *transaction).await?;
    let copy =
        Some(workspaces::of_session(&mut *transaction, session.id).await?).filter(|it| it.copy_of.is_some());
    let deleted =
        sqlx::query_scalar!("DELETE FROM sessions WHERE id = $1 OR root_id = $1 RETURNING id", session.id);
    let deleted = deleted.fetch_all(&mut *transaction).await?;
    sqlx::query!("DELETE FROM workspaces WHERE id = $1", copy.as_ref().map(|it| it.id))
        .execute(&mut *transaction)
        .await?;
    transaction.commit().await?;

    let mut batch = store.redis.batch();
    runs.into_iter().fold(&mut batch, |batch, run_id| batch.cancel(run_id));
    batch
        .enqueue(&tasks::progress::pass_turn(store, session.task_status.map(|_| session.workspace_id)).await);
    batch.approvals_changed(session.id, session.scope()).send().await;
    tasks::copies::discard(store, copy).await;
    store.volume.discard(deleted, Vec::new()).await;
    Ok(())
}
