//! Sessions.

use chrono::{DateTime, Utc};
use stoa_core::access::Scope;
use stoa_core::events::ChangeKind;
use stoa_core::sessions::{Session, SessionKind};
use uuid::Uuid;

use crate::{Error, Result, Store};

/// Reads sessions from the rows `s` that the rest of the statement provides.
macro_rules! select_sessions {
    ($rest:literal $(, $argument:expr)*) => {
        sqlx::query!(
            r#"SELECT s.id, s.scope_id, s.kind AS "kind: SessionKind", s.title, s.workspace_id, s.model_id, s.source_id,
                      s.archived, s.input_tokens, s.output_tokens, s.cache_read_tokens, s.cache_write_tokens, s.cost,
                      s.estimated, s.created_at, s.updated_at,
                      (SELECT id FROM projects WHERE id = s.scope_id) AS project_id,
                      (SELECT max(number) FROM messages WHERE session_id = s.id) AS message_count "# + $rest
            $(, $argument)*
        )
        .map(|row| Session {
            id: row.id,
            scope_id: row.scope_id,
            kind: row.kind,
            title: row.title,
            project_id: row.project_id,
            workspace_id: row.workspace_id,
            model_id: row.model_id,
            source_id: row.source_id,
            archived: row.archived,
            message_count: row.message_count.unwrap_or(0),
            usage: usage_of!(row),
            created_at: row.created_at,
            updated_at: row.updated_at,
        })
    };
}

/// A new chat in its scope's first workspace.
pub async fn create(
    store: &Store,
    scope: Scope,
    title: Option<&str>,
    model_id: Option<Uuid>,
) -> Result<Session> {
    let id = Uuid::now_v7();
    sqlx::query!(
        "INSERT INTO sessions (id, scope_id, workspace_id, kind, title, model_id)
         SELECT $1, $2, id, 'chat', $3, $4 FROM workspaces WHERE scope_id = $2 ORDER BY id LIMIT 1",
        id,
        scope.id,
        title,
        model_id,
    )
    .execute(store.pool())
    .await?;
    changed(store, id).await
}

pub async fn get(store: &Store, id: Uuid) -> Result<Option<Session>> {
    Ok(select_sessions!("FROM sessions s WHERE s.id = $1", id).fetch_optional(store.pool()).await?)
}

pub struct Filter {
    pub scopes: Vec<Scope>,
    pub kinds: Vec<SessionKind>,
    pub archived: Vec<bool>,
}

/// The most recently updated first.
pub async fn list(
    store: &Store,
    filter: &Filter,
    before: Option<(DateTime<Utc>, Uuid)>,
    limit: i64,
) -> Result<Vec<Session>> {
    let scope_ids: Vec<Uuid> = filter.scopes.iter().map(|scope| scope.id).collect();
    let kinds: Vec<String> = filter.kinds.iter().map(ToString::to_string).collect();
    // One short index scan for each combination, so the cost does not grow with the number of sessions.
    let select = select_sessions!(
        "FROM (
             SELECT newest.* FROM unnest($1::uuid[]) scope (id), unnest($2::text[]) kind (name), unnest($3::bool[]) flag (archived),
             LATERAL (
                 SELECT * FROM sessions
                 WHERE scope_id = scope.id AND kind = kind.name AND archived = flag.archived
                   AND (updated_at, id) < (coalesce($4::timestamptz, 'infinity'), $5)
                 ORDER BY updated_at DESC, id DESC LIMIT $6
             ) newest
             ORDER BY newest.updated_at DESC, newest.id DESC LIMIT $6
         ) s
         ORDER BY s.updated_at DESC, s.id DESC",
        &scope_ids,
        &kinds,
        &filter.archived,
        before.map(|(updated_at, _)| updated_at),
        before.map_or(Uuid::max(), |(_, id)| id),
        limit
    );
    Ok(select.fetch_all(store.pool()).await?)
}

/// `None` leaves a field as it is.
pub struct SessionPatch {
    pub title: Option<String>,
    pub archived: Option<bool>,
    pub model_id: Option<Option<Uuid>>,
}

pub async fn update(store: &Store, id: Uuid, patch: &SessionPatch) -> Result<Session> {
    sqlx::query!(
        "UPDATE sessions SET title = coalesce($2, title), archived = coalesce($3, archived),
             model_id = CASE WHEN $4 THEN $5 ELSE model_id END
         WHERE id = $1",
        id,
        patch.title,
        patch.archived,
        patch.model_id.is_some(),
        patch.model_id.flatten(),
    )
    .execute(store.pool())
    .await?;
    changed(store, id).await
}

async fn changed(store: &Store, id: Uuid) -> Result<Session> {
    let session = get(store, id).await?.ok_or(Error::Missing("session"))?;
    store.redis.batch().change(ChangeKind::Session, id, session.scope()).send().await;
    Ok(session)
}
