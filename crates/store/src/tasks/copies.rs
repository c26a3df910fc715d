//! The record of a task's own copy: a workspace that only that task uses. Its files are in [`crate::volume`].
//!
//! Files are merged while the session is locked and idle, so that no run of it starts meanwhile.

use sqlx::PgConnection;
use stoa_core::events::ChangeKind;
use stoa_core::tasks::Task;
use stoa_core::workspaces::Workspace;
use uuid::Uuid;

use super::progress::take_turn;
use crate::volume::blocking;
use crate::{Error, Result, Store, changes, sessions, workspaces};

/// Returns the copy that the task no longer has. It is refused while that has anything to merge.
pub async fn set(
    store: &Store,
    connection: &mut PgConnection,
    id: Uuid,
    own_copy: bool,
) -> Result<Option<Workspace>> {
    let workspace = workspaces::of_session(&mut *connection, id).await?;
    if workspace.copy_of.is_some() == own_copy {
        return Ok(None);
    }
    sessions::lock_idle(connection, &[id]).await?;
    let Some(original) = workspace.copy_of else {
        sqlx::query!(
            "WITH copy AS (
                 INSERT INTO workspaces (id, scope_id, name, copy_of) SELECT $1, scope_id, name, id FROM workspaces WHERE id = $2
             )
             UPDATE sessions SET workspace_id = $1 WHERE id = $3 OR root_id = $3",
            Uuid::now_v7(),
            workspace.id,
            id,
        )
        .execute(connection)
        .await?;
        return Ok(None);
    };
    let snapshots = store.volume.snapshots(&workspace.folder);
    crate::allow_slow_work(connection).await?;
    if blocking(move || snapshots.has_unmerged_changes()).await? {
        return Err(Error::HasCopy);
    }
    sqlx::query!(
        "WITH moved AS (UPDATE sessions SET workspace_id = $2 WHERE id = $3 OR root_id = $3) DELETE FROM workspaces WHERE id = $1",
        workspace.id,
        original,
        id,
    )
    .execute(connection)
    .await?;
    Ok(Some(workspace))
}

/// Merges the task's copy into its original, if it has one. Returns that copy.
pub async fn merge(store: &Store, connection: &mut PgConnection, id: Uuid) -> Result<Option<Workspace>> {
    let copy = workspaces::of_session(&mut *connection, id).await?;
    let Some(original) = copy.copy_of else { return Ok(None) };
    sessions::lock_idle(connection, &[id]).await?;
    let snapshots = store.volume.snapshots(&copy.folder);
    take_turn(connection, original).await?;
    blocking(move || snapshots.merge_copy()).await?;
    Ok(Some(copy))
}

/// Brings the original's changes into the task's copy, and tells the agent. Returns the paths in conflict.
pub async fn update_copy(store: &Store, task: &Task, by: Uuid) -> Result<Vec<String>> {
    let mut transaction = store.begin().await?;
    sessions::lock_idle(&mut transaction, &[task.id]).await?;
    let copy = workspaces::of_session(&mut *transaction, task.id).await?;
    let snapshots = store.volume.snapshots(&copy.folder);
    if !snapshots.has_copy() {
        return Err(Error::Missing("copy"));
    }
    take_turn(&mut transaction, task.workspace_id).await?;
    let conflicts = blocking(move || snapshots.update_copy()).await?;
    let note = match conflicts.as_slice() {
        [] => "Brought the workspace's latest changes into this copy.".to_owned(),
        paths => format!(
            "Brought the workspace's latest changes into this copy. These conflict. Text has markers; for other files the workspace's version, if it has one, is beside yours as <name>.workspace: {}",
            changes::some_of(paths)
        ),
    };
    changes::tell_agent(&mut transaction, task.id, by, &note).await?;
    transaction.commit().await?;
    store
        .redis
        .batch()
        .change(ChangeKind::Files, copy.id, task.scope())
        .task_changed(task.id, task.scope())
        .send()
        .await;
    Ok(conflicts)
}

/// For a copy whose record is gone, or which has been merged.
pub(crate) async fn discard(store: &Store, copy: Option<Workspace>) {
    let Some(copy) = copy else { return };
    let snapshots = store.volume.snapshots(&copy.folder);
    let is_in_use = workspaces::get(store, copy.id).await.map_or(true, |row| row.is_some());
    let removed = blocking(move || {
        if !is_in_use {
            snapshots.retire_copy()?;
        }
        snapshots.remove_retired_copies()
    });
    if let Err(error) = removed.await {
        tracing::warn!(%error, "could not remove a task's copy");
    }
}
