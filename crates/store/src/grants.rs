//! Grants: rules under which calls are no longer asked about.

use stoa_core::approvals::{Grant, Rule};
use stoa_core::events::ChangeKind;
use stoa_core::workspaces::Workspace;
use uuid::Uuid;

use crate::{Error, Result, Store};

/// The ids of the rules that are granted in a top session or in all of its workspace.
pub async fn rules(store: &Store, workspace_id: Uuid, session_id: Uuid) -> Result<Vec<String>> {
    let select = sqlx::query_scalar!(
        "SELECT rule FROM grants WHERE workspace_id = $1 AND coalesce(session_id = $2, true)",
        workspace_id,
        session_id
    );
    Ok(select.fetch_all(store.pool()).await?)
}

/// A workspace's, and those of its sessions. Newest first.
pub async fn list(store: &Store, workspace_id: Uuid, before: Option<Uuid>, limit: i64) -> Result<Vec<Grant>> {
    let select = sqlx::query!(
        "SELECT g.id, session_id, (SELECT title FROM sessions WHERE id = session_id), rule, description, granted_by, created_at
         FROM grants g WHERE workspace_id = $1 AND g.id < $2 ORDER BY g.id DESC LIMIT $3",
        workspace_id,
        before.unwrap_or(Uuid::max()),
        limit
    );
    let grants = select.map(|row| Grant {
        id: row.id,
        workspace_id,
        session_id: row.session_id,
        session_title: row.title,
        rule: Rule { id: row.rule, description: row.description },
        granted_by: row.granted_by,
        created_at: row.created_at,
    });
    Ok(grants.fetch_all(store.pool()).await?)
}

pub async fn revoke(store: &Store, workspace: &Workspace, id: Uuid) -> Result<()> {
    let delete = sqlx::query!("DELETE FROM grants WHERE workspace_id = $1 AND id = $2", workspace.id, id);
    if delete.execute(store.pool()).await?.rows_affected() == 0 {
        return Err(Error::Missing("grant"));
    }
    store.announce(ChangeKind::Workspace, workspace.id, workspace.scope()).await;
    Ok(())
}
