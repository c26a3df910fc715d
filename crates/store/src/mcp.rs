//! MCP servers, and the checks in which a worker learns their tools.

use std::collections::BTreeMap;
use std::time::Duration;

use secrecy::{ExposeSecret, SecretString};
use sqlx::types::Json;
use stoa_core::access::{Scope, ScopeKind};
use stoa_core::events::ChangeKind;
use stoa_core::mcp::{McpServer, McpStatus, McpTool, McpTransport, ToolFilter};
use uuid::Uuid;

use crate::{Error, Result, Store, ids_of};

/// Headers or variables, by name.
pub type Credentials = BTreeMap<String, SecretString>;

macro_rules! select_servers {
    ($rest:literal $(, $argument:expr)*) => {
        sqlx::query!(
            r#"SELECT s.id, scope_id, scopes.kind AS "scope_kind: ScopeKind", name, transport AS "transport: Json<McpTransport>",
                      credential_names, filter AS "filter: Json<ToolFilter>", enabled, timeout_seconds, version, tools,
                      error, checked_at, check_due, created_at, (SELECT name FROM plugins WHERE id = plugin_id) AS plugin
               FROM mcp_servers s JOIN scopes ON scopes.id = scope_id "# + $rest
            $(, $argument)*
        )
        .map(|row| McpServer {
            id: row.id,
            scope: Scope { kind: row.scope_kind, id: row.scope_id },
            name: row.name,
            transport: row.transport.0,
            credential_names: row.credential_names,
            filter: row.filter.0,
            enabled: row.enabled,
            timeout_seconds: row.timeout_seconds,
            status: match (row.check_due, &row.error) {
                (Some(_), _) => McpStatus::Checking,
                (None, Some(_)) => McpStatus::Failed,
                (None, None) => McpStatus::Ready,
            },
            error: row.error,
            tools: serde_json::from_str(&row.tools).unwrap_or_default(),
            plugin: row.plugin,
            checked_at: row.checked_at,
            created_at: row.created_at,
            version: row.version,
        })
    };
}

pub async fn get(store: &Store, id: Uuid) -> Result<Option<McpServer>> {
    Ok(select_servers!("WHERE s.id = $1", id).fetch_optional(store.pool()).await?)
}

/// Oldest first.
pub async fn list(
    store: &Store,
    scopes: &[Scope],
    after: Option<Uuid>,
    limit: i64,
) -> Result<Vec<McpServer>> {
    let select = select_servers!(
        "WHERE scope_id = ANY ($1) AND s.id > $2 ORDER BY s.id LIMIT $3",
        &ids_of(scopes),
        after.unwrap_or_default(),
        limit
    );
    Ok(select.fetch_all(store.pool()).await?)
}

/// What a run in this scope may use, by name. The scope's own hide the team's.
pub async fn usable(store: &Store, scope: Scope) -> Result<Vec<McpServer>> {
    let select = select_servers!(
        "WHERE scope_id = ANY ($1) AND enabled ORDER BY name, scope_id DESC",
        &[scope.id, Scope::TEAM.id]
    );
    let mut servers = select.fetch_all(store.pool()).await?;
    servers.dedup_by(|later, earlier| later.name == earlier.name);
    Ok(servers)
}

/// Those of this very version: after a change they may be meant for another address.
pub async fn credentials(store: &Store, server: &McpServer) -> Result<Credentials> {
    let select = sqlx::query_scalar!(
        "SELECT sealed_credentials FROM mcp_servers WHERE id = $1 AND version = $2",
        server.id,
        server.version
    );
    let sealed = select.fetch_optional(store.pool()).await?.ok_or(Error::Changed)?;
    serde_json::from_str(store.keys.open(server.id, &sealed)?.expose_secret()).map_err(|_| Error::WrongKey)
}

/// Creates a server, or replaces the one that still has `server.version`. With `reconnects`, what was
/// known of it is forgotten and a check is asked for.
pub async fn save(
    store: &Store,
    server: &McpServer,
    credentials: &Credentials,
    reconnects: bool,
) -> Result<McpServer> {
    let plain: BTreeMap<_, _> =
        credentials.iter().map(|(name, value)| (name, value.expose_secret())).collect();
    let sealed = store.keys.seal(server.id, &serde_json::json!(plain).to_string().into())?;
    let save = sqlx::query!(
        "INSERT INTO mcp_servers AS old (id, scope_id, name, transport, credential_names, sealed_credentials, filter, enabled,
                                         timeout_seconds, check_due)
         VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, now())
         ON CONFLICT (id) DO UPDATE SET name = $3, transport = $4, credential_names = $5, sealed_credentials = $6, filter = $7,
             enabled = $8, timeout_seconds = $9, version = old.version + $11::bool::int,
             tools = CASE WHEN $11 THEN '[]' ELSE old.tools END, error = CASE WHEN NOT $11 THEN old.error END,
             checked_at = CASE WHEN NOT $11 THEN old.checked_at END, check_due = CASE WHEN $11 THEN now() ELSE old.check_due END
         WHERE old.version = $10",
        server.id,
        server.scope.id,
        server.name,
        Json(&server.transport) as _,
        &credentials.keys().cloned().collect::<Vec<_>>(),
        sealed,
        Json(&server.filter) as _,
        server.enabled,
        server.timeout_seconds,
        server.version,
        reconnects,
    );
    if save.execute(store.pool()).await?.rows_affected() == 0 {
        return Err(Error::Changed);
    }
    store.redis.batch().change(ChangeKind::McpServer, server.id, server.scope).want_checks().send().await;
    get(store, server.id).await?.ok_or(Error::Missing("server"))
}

pub async fn delete(store: &Store, server: &McpServer) -> Result<()> {
    sqlx::query!("DELETE FROM mcp_servers WHERE id = $1", server.id).execute(store.pool()).await?;
    store.announce(ChangeKind::McpServer, server.id, server.scope).await;
    store.volume.discard_server(server.id).await;
    Ok(())
}

pub async fn ask_for_check(store: &Store, server: &McpServer) -> Result<()> {
    sqlx::query!("UPDATE mcp_servers SET check_due = now() WHERE id = $1 AND check_due IS NULL", server.id)
        .execute(store.pool())
        .await?;
    store.redis.batch().change(ChangeKind::McpServer, server.id, server.scope).want_checks().send().await;
    Ok(())
}

/// Takes the checks that are due. One that is not recorded within `lease` falls due again.
pub async fn claim_checks(store: &Store, lease: Duration, limit: i64) -> Result<Vec<Uuid>> {
    let update = sqlx::query_scalar!(
        "UPDATE mcp_servers SET check_due = now() + make_interval(secs => $1)
         WHERE id = ANY (ARRAY (
             SELECT id FROM mcp_servers WHERE check_due <= now() ORDER BY check_due LIMIT $2 FOR NO KEY UPDATE SKIP LOCKED))
         RETURNING id",
        lease.as_secs_f64(),
        limit
    );
    Ok(update.fetch_all(store.pool()).await?)
}

/// A server that has failed offers no tools until it passes a check.
pub async fn record_check(store: &Store, server: &McpServer, found: Result<&[McpTool], &str>) -> Result<()> {
    sqlx::query!(
        "UPDATE mcp_servers SET tools = $3, error = $4, checked_at = now(), check_due = NULL WHERE id = $1 AND version = $2",
        server.id,
        server.version,
        serde_json::json!(found.unwrap_or_default()).to_string(),
        found.err(),
    )
    .execute(store.pool())
    .await?;
    store.announce(ChangeKind::McpServer, server.id, server.scope).await;
    Ok(())
}
