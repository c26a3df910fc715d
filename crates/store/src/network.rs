//! Workspaces' hosts and secrets.

use secrecy::SecretString;
use stoa_core::events::ChangeKind;
use stoa_core::network::Secret;
use stoa_core::workspaces::Workspace;
use uuid::Uuid;

use crate::{Error, Result, Store};

/// What a workspace gives its commands.
#[derive(Clone, Default)]
pub struct Provisions {
    pub allowed_hosts: Option<Vec<String>>,
    pub secrets: Vec<(String, SecretString)>,
}

pub async fn provisions(store: &Store, workspace_id: Uuid) -> Result<Provisions> {
    let select = sqlx::query!(
        r#"SELECT allowed_hosts, s.name AS "name?", sealed_value AS "sealed_value?"
           FROM workspaces w LEFT JOIN workspace_secrets s ON s.workspace_id = w.id WHERE w.id = $1"#,
        workspace_id
    );
    let rows = select.fetch_all(store.pool()).await?;
    let allowed_hosts = rows.first().ok_or(Error::Missing("workspace"))?.allowed_hosts.clone();
    let sealed = rows.into_iter().filter_map(|row| row.name.zip(row.sealed_value));
    let secrets = sealed.map(|(name, value)| Ok((name, store.keys.open(workspace_id, &value)?)));
    Ok(Provisions { allowed_hosts, secrets: secrets.collect::<Result<_>>()? })
}

pub async fn set_allowed_hosts(store: &Store, workspace: &Workspace, hosts: Option<&[String]>) -> Result<()> {
    sqlx::query!("UPDATE workspaces SET allowed_hosts = $2 WHERE id = $1", workspace.id, hosts)
        .execute(store.pool())
        .await?;
    store.announce(ChangeKind::Workspace, workspace.id, workspace.scope()).await;
    Ok(())
}

/// By name.
pub async fn secrets(store: &Store, workspace_id: Uuid) -> Result<Vec<Secret>> {
    let select = sqlx::query_as!(
        Secret,
        "SELECT name, updated_at FROM workspace_secrets WHERE workspace_id = $1 ORDER BY name",
        workspace_id
    );
    Ok(select.fetch_all(store.pool()).await?)
}

pub async fn set_secret(
    store: &Store,
    workspace: &Workspace,
    name: &str,
    value: &SecretString,
) -> Result<Secret> {
    let upsert = sqlx::query_as!(
        Secret,
        "INSERT INTO workspace_secrets (workspace_id, name, sealed_value) VALUES ($1, $2, $3)
         ON CONFLICT (workspace_id, name) DO UPDATE SET sealed_value = $3, updated_at = now()
         RETURNING name, updated_at",
        workspace.id,
        name,
        store.keys.seal(workspace.id, value)?,
    );
    let secret = upsert.fetch_one(store.pool()).await?;
    store.announce(ChangeKind::Workspace, workspace.id, workspace.scope()).await;
    Ok(secret)
}

pub async fn delete_secret(store: &Store, workspace: &Workspace, name: &str) -> Result<()> {
    let delete = sqlx::query!(
        "DELETE FROM workspace_secrets WHERE workspace_id = $1 AND name = $2",
        workspace.id,
        name
    );
    if delete.execute(store.pool()).await?.rows_affected() == 0 {
        return Err(Error::Missing("secret"));
    }
    store.announce(ChangeKind::Workspace, workspace.id, workspace.scope()).await;
    Ok(())
}
