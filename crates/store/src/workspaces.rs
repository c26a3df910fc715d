//! Workspaces' records. Their files are in [`crate::volume`].

use sqlx::PgConnection;
use stoa_core::access::Scope;
use stoa_core::events::ChangeKind;
use stoa_core::workspaces::{Workspace, WorkspaceFolder};
use uuid::Uuid;

use crate::{Error, Result, Store, sessions};

macro_rules! select_workspaces {
    ($rest:literal $(, $argument:expr)*) => {
        sqlx::query!(
            r#"SELECT w.id, o.name, w.scope_id, o.folder, o.registered_path, w.is_default, o.allowed_hosts, w.created_at, w.copy_of,
                      nullif(w.folder, o.folder) AS copy, projects.id AS "project_id?"
               FROM workspaces w JOIN workspaces o ON o.id = coalesce(w.copy_of, w.id)
               LEFT JOIN projects ON projects.id = w.scope_id "# + $rest
            $(, $argument)*
        )
        .map(|row| Workspace {
            id: row.id,
            name: row.name,
            scope_id: row.scope_id,
            project_id: row.project_id,
            is_default: row.is_default,
            is_registered: row.registered_path.is_some(),
            allowed_hosts: row.allowed_hosts,
            folder: WorkspaceFolder { name: row.folder, registered: row.registered_path, copy: row.copy },
            copy_of: row.copy_of,
            created_at: row.created_at,
        })
    };
}

/// Creates a user's or a project's scope, with the workspace that each starts with.
pub(crate) async fn create_scope(connection: &mut PgConnection, scope: Scope) -> Result<()> {
    sqlx::query!(
        "WITH scope AS (INSERT INTO scopes (id, kind) VALUES ($1, $2))
         INSERT INTO workspaces (id, scope_id, name, is_default) VALUES ($3, $1, 'Main', true)",
        scope.id,
        scope.kind as _,
        Uuid::now_v7(),
    )
    .execute(connection)
    .await?;
    Ok(())
}

/// `registered_path` must have no link in it.
pub async fn create(
    store: &Store,
    scope: Scope,
    name: &str,
    registered_path: Option<&str>,
) -> Result<Workspace> {
    let (id, mut transaction) = (Uuid::now_v7(), store.begin().await?);
    if let Some(path) = registered_path {
        // Were one inside another, the outer one's commands could swap it for a link to anywhere.
        sqlx::query!("SELECT only_row FROM team FOR UPDATE").fetch_one(&mut *transaction).await?;
        let overlapping = sqlx::query!(
            "SELECT id FROM workspaces
             WHERE starts_with(registered_path || '/', $1 || '/') OR starts_with($1 || '/', registered_path || '/')",
            path
        );
        overlapping.fetch_optional(&mut *transaction).await?.map_or(Ok(()), |_| Err(Error::FolderTaken))?;
    }
    sqlx::query!(
        "INSERT INTO workspaces (id, scope_id, name, registered_path) VALUES ($1, $2, $3, $4)",
        id,
        scope.id,
        name,
        registered_path
    )
    .execute(&mut *transaction)
    .await?;
    transaction.commit().await?;
    changed(store, id).await
}

pub async fn get(store: &Store, id: Uuid) -> Result<Option<Workspace>> {
    Ok(select_workspaces!("WHERE w.id = $1", id).fetch_optional(store.pool()).await?)
}

pub(crate) async fn of_session(executor: impl sqlx::PgExecutor<'_>, session_id: Uuid) -> Result<Workspace> {
    let select =
        select_workspaces!("WHERE w.id = (SELECT workspace_id FROM sessions WHERE id = $1)", session_id);
    select.fetch_optional(executor).await?.ok_or(Error::Missing("session"))
}

/// Oldest first.
pub async fn list(
    store: &Store,
    scopes: &[Scope],
    after: Option<Uuid>,
    limit: i64,
) -> Result<Vec<Workspace>> {
    let scope_ids = crate::ids_of(scopes);
    let select = select_workspaces!(
        "WHERE w.scope_id = ANY ($1) AND w.copy_of IS NULL AND w.id > $2 ORDER BY w.id LIMIT $3",
        &scope_ids,
        after.unwrap_or_default(),
        limit
    );
    Ok(select.fetch_all(store.pool()).await?)
}

pub async fn update(
    store: &Store,
    workspace: &Workspace,
    name: Option<&str>,
    make_default: bool,
) -> Result<Workspace> {
    let mut transaction = store.begin().await?;
    lock_scope(&mut transaction, workspace).await?;
    sqlx::query!(
        "UPDATE workspaces SET name = CASE WHEN id = $1 THEN coalesce($3, name) ELSE name END,
             is_default = CASE WHEN $4 THEN id = $1 ELSE is_default END
         WHERE scope_id = $2 AND EXISTS (SELECT FROM workspaces WHERE id = $1)",
        workspace.id,
        workspace.scope_id,
        name,
        make_default,
    )
    .execute(&mut *transaction)
    .await?;
    transaction.commit().await?;
    changed(store, workspace.id).await
}

/// Its sessions go on in the default workspace.
pub async fn delete(store: &Store, workspace: &Workspace) -> Result<()> {
    let mut transaction = store.begin().await?;
    lock_scope(&mut transaction, workspace).await?;
    let is_default =
        sqlx::query_scalar!("SELECT is_default FROM workspaces WHERE id = $1 FOR UPDATE", workspace.id);
    if is_default.fetch_optional(&mut *transaction).await?.ok_or(Error::Missing("workspace"))? {
        return Err(Error::DefaultWorkspace);
    }
    let unmerged = sqlx::query!(
        "SELECT t.id FROM tasks t JOIN sessions s ON s.id = t.id JOIN workspaces w ON w.id = s.workspace_id
         WHERE w.copy_of = $1 AND status IN ('in_progress', 'in_review') LIMIT 1",
        workspace.id
    );
    unmerged.fetch_optional(&mut *transaction).await?.map_or(Ok(()), |_| Err(Error::HasCopy))?;
    let using = sqlx::query_scalar!(
        "SELECT id FROM sessions WHERE scope_id = $1 AND workspace_id IN (SELECT id FROM workspaces WHERE scope_id = $1 AND $2 IN (id, copy_of))",
        workspace.scope_id,
        workspace.id
    );
    let using = using.fetch_all(&mut *transaction).await?;
    sessions::lock_idle(&mut transaction, &using).await?;
    sqlx::query!(
        "WITH moved AS (
             UPDATE sessions s SET workspace_id = w.id, prompt = NULL FROM workspaces w
             WHERE s.id = ANY ($2) AND w.scope_id = s.scope_id AND w.is_default
         )
         DELETE FROM workspaces WHERE id = $1",
        workspace.id,
        &using,
    )
    .execute(&mut *transaction)
    .await?;
    transaction.commit().await?;

    let mut batch = store.redis.batch();
    using.iter().fold(&mut batch, |batch, id| batch.change(ChangeKind::Session, *id, workspace.scope()));
    batch.change(ChangeKind::Workspace, workspace.id, workspace.scope()).send().await;
    store.volume.discard(Vec::new(), vec![workspace.folder.name.clone()]).await;
    Ok(())
}

/// Tells those who can see the workspace, and the runs under way in it, that a person has changed these paths.
pub async fn announce_files(store: &Store, workspace: &Workspace, paths: &[&str]) {
    let (snapshots, paths) = (
        store.volume.snapshots(&workspace.folder),
        paths.iter().map(ToString::to_string).collect::<Vec<_>>(),
    );
    if let Err(error) =
        crate::volume::blocking(move || paths.iter().try_for_each(|path| snapshots.note_edit(path))).await
    {
        tracing::warn!(%error, "could not note a person's edit");
    }
    store.redis.batch().change(ChangeKind::Files, workspace.id, workspace.scope()).send().await;
}

/// Changes to a scope's workspaces take turns, so that exactly one is always its default.
async fn lock_scope(connection: &mut PgConnection, workspace: &Workspace) -> Result<()> {
    sqlx::query!("SELECT id FROM scopes WHERE id = $1 FOR NO KEY UPDATE", workspace.scope_id)
        .fetch_optional(connection)
        .await?;
    Ok(())
}

async fn changed(store: &Store, id: Uuid) -> Result<Workspace> {
    let workspace = get(store, id).await?.ok_or(Error::Missing("workspace"))?;
    store.redis.batch().change(ChangeKind::Workspace, id, workspace.scope()).send().await;
    Ok(workspace)
}
