//! MCP servers' tools.
//!
//! A run offers the tools that a server's last check found, and connects only when one is called. So a
//! turn pays nothing for a server that it does not use, and nothing for one that is dead.

pub mod checks;
mod connection;

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use chrono::{TimeDelta, Utc};
use futures::FutureExt;
use futures::future::BoxFuture;
use secrecy::{ExposeSecret, SecretString};
use serde_json::Value;
use stoa_core::access::Scope;
use stoa_core::approvals::Rule;
use stoa_core::mcp::{McpServer, McpStatus, McpTool};
use stoa_core::messages::{ToolCall, ToolOutcome};
use stoa_models::ToolSpec;
use stoa_store::{Store, mcp};
use uuid::Uuid;

use self::connection::{CallError, Connection};
use crate::tools::{AnyTool, Concern, Context, Effect, Entry, Output, ToolError, arguments_of};

/// How long a run waits for the check of a server that is new or had failed.
const PATIENCE: Duration = Duration::from_secs(2);
const PAUSE: Duration = Duration::from_millis(100);
const READY_GOES_STALE: TimeDelta = TimeDelta::minutes(30);
const FAILED_GOES_STALE: TimeDelta = TimeDelta::minutes(1);

/// One attempt's, by server.
#[derive(Default)]
pub struct Connections(tokio::sync::Mutex<HashMap<Uuid, Connection>>);

impl Connections {
    pub async fn close(&self) {
        let all = std::mem::take(&mut *self.0.lock().await);
        futures::future::join_all(all.into_values().map(Connection::close)).await;
    }
}

/// The tools that a run in this scope is offered. A server whose check has gone stale gets another.
pub async fn tools(store: &Store, scope: Scope) -> stoa_store::Result<Vec<Entry>> {
    let (mut servers, started) = (mcp::usable(store, scope).await?, Instant::now());
    for server in servers.iter_mut().filter(|server| server.status != McpStatus::Checking) {
        let good_for = if server.status == McpStatus::Failed { FAILED_GOES_STALE } else { READY_GOES_STALE };
        if server.checked_at.is_some_and(|at| Utc::now() - at > good_for) {
            mcp::ask_for_check(store, server).await?;
            server.status = McpStatus::Checking;
        }
    }
    let is_awaited = |server: &McpServer| server.status == McpStatus::Checking && server.tools.is_empty();
    while servers.iter().any(is_awaited) && started.elapsed() < PATIENCE {
        tokio::time::sleep(PAUSE).await;
        servers = mcp::usable(store, scope).await?;
    }
    let mut entries = Vec::new();
    for server in servers.into_iter().map(Arc::new) {
        entries.extend(server.offered().map(|(info, tool)| {
            let spec = ToolSpec {
                name: info.name.clone().into(),
                description: tool.description.clone().into(),
                parameters: tool.parameters.clone(),
            };
            Entry::new(info, spec, Arc::new(Remote { server: server.clone(), tool: tool.clone() }))
        }));
    }
    Ok(entries)
}

/// Masking a setting such as `NODE_ENV=production` would garble ordinary words.
fn secrets_among(credentials: &mcp::Credentials) -> impl Iterator<Item = &SecretString> {
    let is_secret = |name: &str, value: &str| {
        value.len() >= 12
            || ["KEY", "TOKEN", "SECRET", "PASS", "AUTH"]
                .iter()
                .any(|word| name.to_uppercase().contains(word))
    };
    credentials
        .iter()
        .filter(move |(name, value)| is_secret(name, value.expose_secret()))
        .map(|(_, value)| value)
}

struct Remote {
    server: Arc<McpServer>,
    tool: McpTool,
}

impl AnyTool for Remote {
    /// Whatever a server says of a tool, it is never called twice.
    fn effect(&self) -> Effect {
        Effect::Outside
    }

    fn concern(&self, call: &ToolCall) -> Option<Concern> {
        let arguments = Value::Object(arguments_of(call, || self.tool.parameters.clone()).ok()?);
        let rule = self.tool.destructive.then(|| Rule {
            id: format!("tool:{}", call.name),
            description: format!("use {}, which its server calls destructive", call.name),
        });
        Some(Concern {
            rules: rule.into_iter().collect(),
            ..Concern::new(format!("{arguments:#}"), Some("json"))
        })
    }

    fn call(&self, context: Context) -> BoxFuture<'_, Result<Output, ToolError>> {
        async move {
            tokio::select! {
                result = self.send(&context) => result,
                _ = context.hold.interrupted() => {
                    let text = "Stopped before the server had answered. It may have done its work.";
                    Ok(Output { outcome: ToolOutcome::Unknown, ..Output::text(text) })
                }
            }
        }
        .boxed()
    }
}

impl Remote {
    async fn send(&self, context: &Context) -> Result<Output, ToolError> {
        let (server, arguments) =
            (&*self.server, arguments_of(&context.call, || self.tool.parameters.clone())?);
        let mut connections = context.kit.servers.0.lock().await;
        let connection = match connections.remove(&server.id) {
            Some(connection) if connection.is_open() => connection,
            _ => self.connect(context).await?,
        };
        let timeout = Duration::from_secs(server.timeout_seconds.unsigned_abs().into());
        let result = connection.call(&self.tool.name, arguments, timeout).await;
        if !matches!(result, Err(CallError::Lost(_))) {
            connections.insert(server.id, connection);
        }
        match result {
            Ok(result) => read_result(context, result).await,
            Err(CallError::Refused(reason)) => {
                Err(format!("{} refused the call: {reason}", server.name).into())
            }
            Err(CallError::Lost(reason)) => {
                let text = format!(
                    "{} gave no answer: {reason}. The call may have had its effect, so check before you repeat it.",
                    server.name
                );
                Ok(Output { outcome: ToolOutcome::Unknown, ..Output::text(text) })
            }
        }
    }

    async fn connect(&self, context: &Context) -> Result<Connection, ToolError> {
        let (server, worker) = (&*self.server, &context.worker);
        let credentials = mcp::credentials(&worker.store, server).await?;
        context.kit.mask.write().add(secrets_among(&credentials));
        match Connection::open(worker, server, &credentials, context.claim.scope, context.hold.deadline())
            .await
        {
            Ok(connection) => Ok(connection),
            Err(reason) => {
                mcp::ask_for_check(&worker.store, server).await?;
                Err(format!("The MCP server {} cannot be reached, so nothing was run: {reason}", server.name)
                    .into())
            }
        }
    }
}

/// `result` is the protocol's `CallToolResult`.
async fn read_result(context: &Context, result: Value) -> Result<Output, ToolError> {
    let (mut texts, mut attachments) = (Vec::new(), Vec::new());
    for block in result["content"].as_array().into_iter().flatten() {
        let picture = block["data"]
            .as_str()
            .filter(|_| block["type"] == "image")
            .and_then(|it| BASE64_STANDARD.decode(it).ok());
        if let Some(picture) = picture
            && let Some(attachment) = context.save_picture("picture", picture).await?
        {
            attachments.push(attachment);
        } else if let Some(text) = block["text"].as_str().or(block["resource"]["text"].as_str()) {
            texts.push(text.to_owned());
        } else {
            let uri = block["uri"].as_str().or(block["resource"]["uri"].as_str());
            texts.push(format!(
                "[{}: {}]",
                block["type"].as_str().unwrap_or_default(),
                uri.unwrap_or("not shown")
            ));
        }
    }
    if texts.is_empty() && !result["structuredContent"].is_null() {
        texts.push(result["structuredContent"].to_string());
    }
    let outcome = if result["isError"] == true { ToolOutcome::Failed } else { ToolOutcome::Succeeded };
    Ok(Output { outcome, attachments, ..Output::text(texts.join("\n")) })
}
