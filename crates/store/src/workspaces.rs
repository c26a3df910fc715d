//! Workspaces' records. Their files are in [`crate::volume`].

use sqlx::PgConnection;
use stoa_core::access::Scope;
use stoa_core::workspaces::Workspace;
use uuid::Uuid;

use crate::{Result, Store};

macro_rules! select_workspaces {
    ($rest:literal $(, $argument:expr)*) => {
        sqlx::query_as!(
            Workspace,
            r#"SELECT w.id, w.name, w.scope_id, w.folder, w.created_at, projects.id AS "project_id?"
               FROM workspaces w LEFT JOIN projects ON projects.id = w.scope_id "# + $rest
            $(, $argument)*
        )
    };
}

/// Creates a user's or a project's scope, with the workspace that each starts with.
pub(crate) async fn create_scope(connection: &mut PgConnection, scope: Scope) -> Result<()> {
    sqlx::query!(
        "WITH scope AS (INSERT INTO scopes (id, kind) VALUES ($1, $2))
         INSERT INTO workspaces (id, scope_id, name) VALUES ($3, $1, 'Main')",
        scope.id,
        scope.kind as _,
        Uuid::now_v7(),
    )
    .execute(connection)
    .await?;
    Ok(())
}

pub async fn get(store: &Store, id: Uuid) -> Result<Option<Workspace>> {
    Ok(select_workspaces!("WHERE w.id = $1", id).fetch_optional(store.pool()).await?)
}

/// Oldest first.
pub async fn list(
    store: &Store,
    scopes: &[Scope],
    after: Option<Uuid>,
    limit: i64,
) -> Result<Vec<Workspace>> {
    let scope_ids: Vec<Uuid> = scopes.iter().map(|scope| scope.id).collect();
    let select = select_workspaces!(
        "WHERE w.scope_id = ANY ($1) AND w.id > $2 ORDER BY w.id LIMIT $3",
        &scope_ids,
        after.unwrap_or_default(),
        limit
    );
    Ok(select.fetch_all(store.pool()).await?)
}
