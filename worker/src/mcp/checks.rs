//! Connecting to the servers whose check is due, to learn their tools or why they fail.

use std::sync::Arc;
use std::time::{Duration, Instant};

use stoa_core::mcp::{McpServer, McpTool};
use stoa_core::text::{shorten, storable};
use stoa_store::mcp;
use tokio::sync::watch;
use tokio::task::JoinSet;
use uuid::Uuid;

use super::connection::{CONNECT_TIMEOUT, Connection};
use crate::Worker;
use crate::masking::Mask;

const CHECKS_AT_ONCE: usize = 8;
const LIST_TIMEOUT: Duration = Duration::from_secs(20);
const LEASE: Duration = CONNECT_TIMEOUT.saturating_add(LIST_TIMEOUT).saturating_add(Duration::from_secs(10));
const MAX_ERROR_CHARS: usize = 1000;

pub async fn keep_up(worker: Arc<Worker>) {
    let mut checks = JoinSet::new();
    loop {
        match mcp::claim_checks(&worker.store, LEASE, (CHECKS_AT_ONCE - checks.len()) as i64).await {
            Ok(ids) => ids.into_iter().for_each(|id| drop(checks.spawn(check(worker.clone(), id)))),
            Err(error) => tracing::warn!(%error, "could not look for MCP servers to check"),
        }
        tokio::select! {
            () = worker.checks_wanted.notified() => {}
            () = tokio::time::sleep(worker.settings.lease) => {}
            Some(_) = checks.join_next() => {}
        }
    }
}

async fn check(worker: Arc<Worker>, id: Uuid) {
    let checked = async {
        let Some(server) = mcp::get(&worker.store, id).await? else { return Ok(()) };
        let credentials = mcp::credentials(&worker.store, &server).await?;
        let mut mask = Mask::default();
        mask.add(super::secrets_among(&credentials));
        let found = list(&worker, &server, &credentials).await;
        let mut found =
            found.map_err(|reason| storable(shorten(&mask.text(reason), MAX_ERROR_CHARS).into_owned()));
        for tool in found.iter_mut().flatten() {
            tool.description = mask.text(std::mem::take(&mut tool.description));
        }
        mcp::record_check(&worker.store, &server, found.as_deref().map_err(String::as_str)).await
    };
    if let Err(error) = checked.await {
        tracing::warn!(%error, server_id = %id, "could not check an MCP server");
    }
}

async fn list(
    worker: &Worker,
    server: &McpServer,
    credentials: &mcp::Credentials,
) -> Result<Vec<McpTool>, String> {
    let (_unmoved, deadline) = watch::channel(Instant::now() + LEASE);
    let connection = Connection::open(worker, server, credentials, server.scope, deadline).await?;
    let tools = tokio::time::timeout(LIST_TIMEOUT, connection.tools()).await;
    connection.close().await;
    tools.unwrap_or_else(|_| Err("it did not list its tools in time".into()))
}
