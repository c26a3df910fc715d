//! Removing what an import made. What has been used or changed since stays, and is marked as kept.
//!
//! Each step can be done again, so a worker that takes over simply starts afresh.

use stoa_core::access::{self, Action, Actor, Scope};
use stoa_core::imports::{Import, ItemKind};
use stoa_core::users::{Role, UserStatus};
use uuid::Uuid;

use super::{change_kind, changed, jobs};
use crate::{Result, Store, projects, users};

const SESSIONS_AT_A_TIME: i64 = 100;

pub async fn undo(store: &Store, import: &Import) -> Result<()> {
    let (id, scope) = (import.id, import.destination());
    let person =
        users::get(store, import.user_id).await?.filter(|person| person.status == UserStatus::Active);
    let membership = projects::membership(store, scope, import.user_id).await?;
    let actor = person.map(|person| Actor { id: person.id, role: person.role });
    if let Some(actor) = actor.filter(|actor| access::check(*actor, scope, membership, Action::Write).is_ok())
    {
        remove_sessions(store, id, scope).await?;
        remove_the_rest(store, id, scope, actor.role == Role::Admin).await?;
    }
    jobs::discard_files(store, id).await?;
    let finish = sqlx::query!(
        r#"WITH marked AS (
               UPDATE import_items SET kept = CASE kind
                   WHEN 'conversation' THEN EXISTS (SELECT FROM sessions WHERE id = thing_id)
                   WHEN 'task' THEN EXISTS (SELECT FROM tasks WHERE id = thing_id)
                   WHEN 'profile' THEN EXISTS (SELECT FROM profiles WHERE id = thing_id)
                   WHEN 'memory' THEN EXISTS (SELECT FROM memories WHERE id = thing_id)
                   WHEN 'skill' THEN EXISTS (SELECT FROM skills WHERE id = thing_id)
                   WHEN 'schedule' THEN EXISTS (SELECT FROM schedules WHERE id = thing_id)
                   WHEN 'mcp_server' THEN EXISTS (SELECT FROM mcp_servers WHERE id = thing_id)
                   ELSE EXISTS (SELECT FROM models WHERE id = thing_id) END
               WHERE import_id = $1 AND made AND thing_id IS NOT NULL RETURNING kind, thing_id
           ), finished AS (UPDATE imports SET status = 'undone', due_at = NULL, finished_at = now() WHERE id = $1)
           SELECT DISTINCT ON (kind) kind AS "kind: ItemKind", thing_id AS "thing_id!" FROM marked"#,
        id
    );
    let mut news = store.redis.batch();
    for row in finish.fetch_all(store.pool()).await? {
        let scope = if row.kind == ItemKind::Model { Scope::TEAM } else { scope };
        change_kind(row.kind).map(|kind| news.change(kind, row.thing_id, scope));
    }
    news.send().await;
    changed(store, id).await.map(drop)
}

async fn remove_sessions(store: &Store, id: Uuid, scope: Scope) -> Result<()> {
    // Tasks come after their conversations, so going backwards takes a card away before its chat is looked at.
    let mut before = i64::MAX;
    loop {
        let mut transaction = store.begin().await?;
        let lock = sqlx::query!(
            "SELECT number, s.id, i.kind FROM import_items i JOIN sessions s ON s.id = thing_id
             WHERE import_id = $1 AND made AND number < $2 AND scope_id = $3 ORDER BY number DESC LIMIT $4 FOR UPDATE OF s",
            id,
            before,
            scope.id,
            SESSIONS_AT_A_TIME
        );
        let rows = lock.fetch_all(&mut *transaction).await?;
        let Some(last) = rows.last() else { return Ok(()) };
        before = last.number;
        let of_kind = |kind| Vec::from_iter(rows.iter().filter(|row| row.kind == kind).map(|row| row.id));
        let (tasks, chats) = (of_kind("task"), of_kind("conversation"));
        // Statements of their own, so that they see a run that was accepted while the lock was awaited.
        sqlx::query!(
            "WITH card AS (
                 DELETE FROM tasks t WHERE id = ANY ($1) AND NOT EXISTS (SELECT FROM jobs WHERE session_id = t.id)
                   AND NOT EXISTS (SELECT FROM comments WHERE session_id = t.id) RETURNING id
             )
             UPDATE sessions SET is_task = false WHERE id IN (SELECT id FROM card)",
            &tasks
        )
        .execute(&mut *transaction)
        .await?;
        sqlx::query!(
            "WITH deleted AS (
                 DELETE FROM sessions s USING imported_sessions i
                 WHERE session_id = s.id AND NOT is_task AND s.title IS NOT DISTINCT FROM given_title
                   AND NOT EXISTS (SELECT FROM jobs WHERE session_id = s.id) AND NOT EXISTS (SELECT FROM comments WHERE session_id = s.id)
                   AND (id = ANY ($1) OR id = ANY ($2) AND NOT EXISTS (
                       SELECT FROM import_items JOIN imports ON imports.id = import_id
                       WHERE source_id = i.source_id AND kind = 'conversation' AND thing_id = s.id AND made AND status <> 'undone'))
                 RETURNING user_id, session_id
             ), voided AS (UPDATE tallies SET is_void = true WHERE (user_id, session_id) IN (TABLE deleted))
             INSERT INTO uncounted SELECT DISTINCT user_id FROM deleted",
            &chats,
            &tasks
        )
        .execute(&mut *transaction)
        .await?;
        transaction.commit().await?;
    }
}

async fn remove_the_rest(store: &Store, id: Uuid, scope: Scope, is_admin: bool) -> Result<()> {
    let mut transaction = store.begin().await?;
    sqlx::query!(
        "WITH made AS (SELECT thing_id, version FROM import_items WHERE import_id = $1 AND made AND kind <> 'conversation'),
              schedule AS (DELETE FROM schedules WHERE scope_id = $2 AND id IN (SELECT thing_id FROM made) AND status = 'paused' AND last_run_id IS NULL),
              memory AS (DELETE FROM memories WHERE scope_id = $2 AND (id, version) IN (TABLE made)),
              skill AS (DELETE FROM skills WHERE scope_id = $2 AND (id, version) IN (TABLE made))
         DELETE FROM mcp_servers WHERE scope_id = $2 AND (id, version) IN (TABLE made)",
        id,
        scope.id
    )
    .execute(&mut *transaction)
    .await?;
    // A chat that an earlier import made goes back to the built-in profile by itself.
    sqlx::query!(
        "DELETE FROM profiles p WHERE scope_id = $2 AND (id, version) IN (SELECT thing_id, version FROM import_items WHERE import_id = $1 AND made)
           AND NOT EXISTS (SELECT FROM memories WHERE scope_id = $2 AND profile_id = p.id)
           AND NOT EXISTS (SELECT FROM schedules WHERE scope_id = $2 AND profile_id = p.id)
           AND NOT EXISTS (SELECT FROM sessions s JOIN jobs ON session_id = s.id WHERE scope_id = $2 AND profile_id = p.id)",
        id,
        scope.id
    )
    .execute(&mut *transaction)
    .await?;
    // The model whose version is 1 brought its provider.
    let models = sqlx::query_scalar!(
        "DELETE FROM models m USING import_items WHERE import_id = $1 AND made AND thing_id = m.id AND $2
           AND NOT EXISTS (SELECT FROM model_calls WHERE model_id = m.id)
           AND NOT EXISTS (SELECT FROM profiles WHERE model_id = m.id) AND NOT EXISTS (SELECT FROM schedules WHERE model_id = m.id)
         RETURNING CASE version WHEN 1 THEN provider_id END",
        id,
        is_admin
    );
    let providers = Vec::from_iter(models.fetch_all(&mut *transaction).await?.into_iter().flatten());
    sqlx::query!("DELETE FROM providers p WHERE id = ANY ($1) AND NOT EXISTS (SELECT FROM models WHERE provider_id = p.id)", &providers)
        .execute(&mut *transaction)
        .await?;
    Ok(transaction.commit().await?)
}
