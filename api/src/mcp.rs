//! MCP servers. Only workers connect to them.

use std::collections::BTreeMap;
use std::time::Duration;

use axum::extract::State;
use axum::http::StatusCode;
use chrono::Utc;
use secrecy::ExposeSecret;
use serde::Deserialize;
use stoa_core::activity::Deed;
use stoa_core::mcp::{
    Complaint, DEFAULT_TIMEOUT_SECONDS, MAX_TIMEOUT_SECONDS, McpServer, McpStatus, McpTransport, ToolFilter,
};
use stoa_store::mcp::{self, Credentials};
use stoa_store::redis::Channel;
use url::Url;
use utoipa::ToSchema;
use uuid::Uuid;

use crate::App;
use crate::access::{Caller, Readable, ScopeFilter, Writable};
use crate::extract::{Json, Page, Paging, Query, short_name};
use crate::problem::{Problem, Result};

/// Less than a proxy's usual minute.
const PATIENCE: Duration = Duration::from_secs(50);
const LONGEST_PAUSE: Duration = Duration::from_secs(2);

#[derive(Deserialize, ToSchema)]
pub struct NewMcpServer {
    /// A project's id, or the nil id for the team. Without it the server is your own.
    scope_id: Option<Uuid>,
    name: String,
    transport: McpTransport,
    /// Headers for `http`, and variables for `stdio`. They are stored encrypted.
    #[serde(default)]
    credentials: BTreeMap<String, String>,
    #[serde(default)]
    filter: ToolFilter,
    /// True unless given.
    enabled: Option<bool>,
    /// 300 unless given.
    timeout_seconds: Option<i32>,
}

/// What is left out stays as it is.
#[derive(Deserialize, ToSchema)]
pub struct McpServerPatch {
    name: Option<String>,
    /// With another command or host, each stored credential must be given again or removed.
    transport: Option<McpTransport>,
    /// Null removes one.
    #[serde(default)]
    credentials: BTreeMap<String, Option<String>>,
    filter: Option<ToolFilter>,
    enabled: Option<bool>,
    timeout_seconds: Option<i32>,
}

/// Your MCP servers, your projects' and the team's, oldest first.
#[utoipa::path(get, path = "/mcp-servers", tag = "mcp", params(ScopeFilter, Paging), responses((status = OK, body = Page<McpServer>)))]
pub async fn list_mcp_servers(
    State(app): State<App>,
    caller: Caller,
    Query(filter): Query<ScopeFilter>,
    paging: Paging,
) -> Result<Json<Page<McpServer>>> {
    let scopes = filter.scopes(&app.store, caller).await?;
    Ok(paging.page(mcp::list(&app.store, &scopes, paging.cursor()?, paging.rows()).await?, |it| it.id))
}

/// Add an MCP server. A worker then checks it, and learns its tools.
#[utoipa::path(post, path = "/mcp-servers", tag = "mcp", request_body = NewMcpServer, responses((status = CREATED, body = McpServer)))]
pub async fn create_mcp_server(
    State(app): State<App>,
    caller: Caller,
    Json(new): Json<NewMcpServer>,
) -> Result<(StatusCode, Json<McpServer>)> {
    let server = McpServer {
        id: Uuid::now_v7(),
        scope: caller.writable_scope(&app.store, new.scope_id).await?,
        name: new.name,
        transport: new.transport,
        credential_names: Vec::new(),
        filter: new.filter,
        enabled: new.enabled.unwrap_or(true),
        timeout_seconds: new.timeout_seconds.unwrap_or(DEFAULT_TIMEOUT_SECONDS),
        status: McpStatus::Checking,
        error: None,
        tools: Vec::new(),
        plugin: None,
        checked_at: None,
        created_at: Utc::now(),
        version: 0,
    };
    let credentials = new.credentials.into_iter().map(credential).collect();
    Ok((StatusCode::CREATED, save(&app, caller, server, &credentials, true).await?))
}

/// An MCP server.
#[utoipa::path(get, path = "/mcp-servers/{id}", tag = "mcp", params(("id" = Uuid, Path)), responses((status = OK, body = McpServer)))]
pub async fn get_mcp_server(server: Readable<McpServer>) -> Json<McpServer> {
    Json(server.row)
}

/// Change an MCP server.
#[utoipa::path(patch, path = "/mcp-servers/{id}", tag = "mcp", params(("id" = Uuid, Path)), request_body = McpServerPatch,
    responses((status = OK, body = McpServer)))]
pub async fn update_mcp_server(
    State(app): State<App>,
    server: Writable<McpServer>,
    Json(patch): Json<McpServerPatch>,
) -> Result<Json<McpServer>> {
    crate::plans::refuse_managed(server.row.plugin.as_deref())?;
    let (caller, old) = (server.caller, server.row);
    let transport = patch
        .transport
        .map(McpTransport::checked)
        .transpose()
        .map_err(invalid)?
        .unwrap_or_else(|| old.transport.clone());
    let reconnects = transport != old.transport || !patch.credentials.is_empty();
    let mut credentials = mcp::credentials(&app.store, &old).await?;
    credentials.retain(|name, _| !patch.credentials.contains_key(name));
    // Otherwise whoever may edit a server could have another's credential sent to themselves.
    if let Some(name) =
        credentials.keys().next().filter(|_| recipient(&transport) != recipient(&old.transport))
    {
        return Err(Problem::invalid(
            "credentials",
            format!("must have {name} again, since it would go somewhere new"),
        ));
    }
    credentials
        .extend(patch.credentials.into_iter().filter_map(|(name, value)| Some(credential((name, value?)))));
    let server = McpServer {
        name: patch.name.unwrap_or(old.name),
        transport,
        filter: patch.filter.unwrap_or(old.filter),
        enabled: patch.enabled.unwrap_or(old.enabled),
        timeout_seconds: patch.timeout_seconds.unwrap_or(old.timeout_seconds),
        ..old
    };
    save(&app, caller, server, &credentials, reconnects).await
}

/// Remove an MCP server, with its credentials.
#[utoipa::path(delete, path = "/mcp-servers/{id}", tag = "mcp", params(("id" = Uuid, Path)), responses((status = NO_CONTENT)))]
pub async fn delete_mcp_server(State(app): State<App>, server: Writable<McpServer>) -> Result<StatusCode> {
    crate::plans::refuse_managed(server.row.plugin.as_deref())?;
    mcp::delete(&app.store, &server.row).await?;
    server
        .record(
            &app.store,
            Deed::Deleted,
            server.row.id,
            format!("Removed the MCP server {}", server.row.name),
        )
        .await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Have a worker connect and list its tools.
///
/// The answer waits up to 50 seconds for the outcome. After that its `status` is still `checking`.
#[utoipa::path(post, path = "/mcp-servers/{id}/test", tag = "mcp", params(("id" = Uuid, Path)), responses((status = OK, body = McpServer)))]
pub async fn test_mcp_server(State(app): State<App>, server: Writable<McpServer>) -> Result<Json<McpServer>> {
    let mut changes = app.hub.listen([Channel::Scope(server.row.scope.id)]).await;
    mcp::ask_for_check(&app.store, &server.row).await?;
    let deadline = tokio::time::Instant::now() + PATIENCE;
    loop {
        let now = mcp::get(&app.store, server.row.id).await?.ok_or(Problem::not_found("server"))?;
        if now.status != McpStatus::Checking
            || tokio::time::Instant::now() >= deadline
            || app.stopping.is_cancelled()
        {
            return Ok(Json(now));
        }
        let _ = tokio::time::timeout(LONGEST_PAUSE, changes.next()).await;
    }
}

fn credential((name, value): (String, String)) -> (String, secrecy::SecretString) {
    (name.trim().to_owned(), value.trim().into())
}

/// Who gets the credentials.
fn recipient(transport: &McpTransport) -> String {
    match transport {
        McpTransport::Http { url } => {
            Url::parse(url).map_or(url.clone(), |url| url.origin().ascii_serialization())
        }
        McpTransport::Stdio { command } => command.clone(),
    }
}

fn invalid((field, complaint): Complaint) -> Problem {
    Problem::invalid(field, complaint)
}

async fn save(
    app: &App,
    caller: Caller,
    typed: McpServer,
    credentials: &Credentials,
    reconnects: bool,
) -> Result<Json<McpServer>> {
    if !(1..=MAX_TIMEOUT_SECONDS).contains(&typed.timeout_seconds) {
        return Err(Problem::invalid("timeout_seconds", format!("must be from 1 to {MAX_TIMEOUT_SECONDS}")));
    }
    let server = McpServer {
        name: short_name("name", &typed.name)?,
        filter: typed.filter.checked().map_err(invalid)?,
        transport: typed.transport.checked().map_err(invalid)?,
        ..typed
    };
    let plain = credentials.iter().map(|(name, value)| (name.as_str(), value.expose_secret()));
    server.transport.check_credentials(plain).map_err(invalid)?;
    let saved = mcp::save(&app.store, &server, credentials, reconnects).await?;
    let entry = caller.did(Deed::SettingsChanged, format!("Saved the MCP server {}", saved.name));
    entry.about(saved.id).within(saved.scope).record(&app.store).await?;
    Ok(Json(saved))
}
