//! A connection to one MCP server. This is the only module that knows rmcp.

use std::time::{Duration, Instant};

use rmcp::model::CallToolRequestParams;
use rmcp::service::{ClientInitializeError, RunningService};
use rmcp::transport::StreamableHttpClientTransport;
use rmcp::transport::streamable_http_client::{StreamableHttpClientTransportConfig, StreamableHttpError};
use rmcp::{RoleClient, ServiceError, ServiceExt};
use secrecy::ExposeSecret;
use serde_json::{Map, Value, json};
use stoa_core::access::Scope;
use stoa_core::mcp::{McpServer, McpTool, McpTransport};
use stoa_core::text::shorten;
use stoa_net::{Proxy, cause_of};
use stoa_sandbox::{Command, Exit, Running};
use stoa_store::mcp::Credentials;
use stoa_store::volume::{Folder, blocking};
use tempfile::TempDir;
use tokio::io::AsyncReadExt;
use tokio::sync::watch;
use tokio::task::JoinHandle;
use tokio_util::sync::{CancellationToken, DropGuard};

use crate::Worker;

/// `npx` and `uvx` first download the server.
pub const CONNECT_TIMEOUT: Duration = Duration::from_secs(60);
const CLOSE_TIMEOUT: Duration = Duration::from_secs(2);
const LONGEST_LIFE: Duration = Duration::from_secs(24 * 3600);
/// In all, since a line of its output has no other limit.
const MAX_STDIO_BYTES: u64 = 256 << 20;
const MAX_TOOLS: usize = 1_000;
const MAX_DESCRIPTION_CHARS: usize = 2_000;
const MAX_SCHEMA_BYTES: usize = 50_000;
const ERRORS_FILE: &str = "stderr";
const LAST_WORDS_CHARS: usize = 600;

type Service = RunningService<RoleClient, ()>;

pub struct Connection {
    service: Service,
    child: Option<Child>,
}

/// A stdio server's process. Dropping it kills that.
struct Child {
    killer: DropGuard,
    exit: JoinHandle<Exit>,
    temp: TempDir,
    proxy: Proxy,
}

pub enum CallError {
    /// The server answered that it did not do it.
    Refused(String),
    Lost(String),
}

impl Connection {
    /// `scope` is the one that it works for. A stdio server is killed at `deadline`, as that moves.
    pub async fn open(
        worker: &Worker,
        server: &McpServer,
        credentials: &Credentials,
        scope: Scope,
        deadline: watch::Receiver<Instant>,
    ) -> Result<Self, String> {
        let script = match &server.transport {
            McpTransport::Http { url } => {
                return Ok(Self { service: over_http(worker, url, credentials).await?, child: None });
            }
            McpTransport::Stdio { command } => format!("exec 2>\"$TMPDIR/{ERRORS_FILE}\"\n{command}"),
        };
        let sandbox = worker
            .sandbox
            .as_ref()
            .map_err(|reason| format!("the worker has no working sandbox: {reason}"))?;
        let (volume, server_id) = (worker.store.volume.clone(), server.id);
        let started = async {
            let home = blocking(move || volume.server_home(server_id, scope.id)).await?;
            let (temp, proxy) = (TempDir::with_prefix("stoa-mcp-")?, Proxy::start(&worker.net).await?);
            proxy.allow(None);
            let mut command = Command {
                script,
                workdir: home.clone(),
                workspace: home.clone(),
                home,
                temp: temp.path().canonicalize()?,
                variables: credentials
                    .iter()
                    .map(|(name, value)| (name.clone(), value.expose_secret().into()))
                    .collect(),
                proxy_port: Some(proxy.port()),
                takes_input: true,
                timeout: LONGEST_LIFE,
                ..Command::default()
            };
            if let Some(name) = &server.plugin {
                let folder = crate::plugins::folder_of(worker, name).await.map_err(std::io::Error::other)?;
                command.variables.push((stoa_core::plugins::FOLDER_VARIABLE.into(), folder.clone().into()));
                command.readable.push(folder);
            }
            let first_deadline = *deadline.borrow();
            let mut running = sandbox.start(command, first_deadline).await?;
            let streams =
                running.output.take().zip(running.input.take()).ok_or(std::io::ErrorKind::BrokenPipe)?;
            let stop = CancellationToken::new();
            let exit = tokio::spawn(keep_alive(running, deadline, stop.clone()));
            std::io::Result::Ok((streams, Child { killer: stop.drop_guard(), exit, temp, proxy }))
        };
        let ((output, input), child) =
            started.await.map_err(|error| format!("it could not be started: {error}"))?;
        match handshake(().serve((output.take(MAX_STDIO_BYTES), input))).await {
            Ok(service) => Ok(Self { service, child: Some(child) }),
            Err(reason) => Err(child
                .last_words()
                .await
                .map_or(reason.clone(), |words| format!("{reason}. It said: {words}"))),
        }
    }

    pub fn is_open(&self) -> bool {
        !self.service.is_transport_closed()
    }

    pub async fn tools(&self) -> Result<Vec<McpTool>, String> {
        let listed = self
            .service
            .list_all_tools()
            .await
            .map_err(|error| format!("it did not list its tools: {error}"))?;
        if listed.len() > MAX_TOOLS {
            return Err(format!("it has {} tools, and {MAX_TOOLS} can be kept", listed.len()));
        }
        let tools = listed.into_iter().map(|tool| {
            let schema = plain_schema((*tool.input_schema).clone());
            let hints = tool.annotations.unwrap_or_default();
            McpTool {
                name: tool.name.into_owned(),
                description: shorten(tool.description.unwrap_or_default().trim(), MAX_DESCRIPTION_CHARS)
                    .into_owned(),
                parameters: schema.into(),
                destructive: hints.destructive_hint == Some(true) && hints.read_only_hint != Some(true),
            }
        });
        Ok(tools.filter(|tool| tool.parameters.to_string().len() <= MAX_SCHEMA_BYTES).collect())
    }

    pub async fn call(
        &self,
        tool: &str,
        arguments: Map<String, Value>,
        timeout: Duration,
    ) -> Result<Value, CallError> {
        let request = CallToolRequestParams::new(tool.to_owned()).with_arguments(arguments);
        match tokio::time::timeout(timeout, self.service.call_tool(request)).await {
            Ok(Ok(result)) => Ok(json!(result)),
            Ok(Err(ServiceError::McpError(error))) => Err(CallError::Refused(error.message.into_owned())),
            Ok(Err(error)) => Err(CallError::Lost(cause_of(&error))),
            Err(_) => Err(CallError::Lost(format!("it timed out after {} s", timeout.as_secs()))),
        }
    }

    pub async fn close(self) {
        let _ = tokio::time::timeout(CLOSE_TIMEOUT, self.service.cancel()).await;
        if let Some(child) = self.child {
            child.last_words().await;
        }
    }
}

/// Providers refuse a whole request for one schema that is not simply an object's. The server still checks the call.
fn plain_schema(mut schema: Map<String, Value>) -> Map<String, Value> {
    let mut properties = schema.get("properties").and_then(Value::as_object).cloned().unwrap_or_default();
    for combination in ["anyOf", "oneOf", "allOf", "not", "enum", "$schema"].map(|key| schema.remove(key)) {
        let parts = combination.iter().filter_map(Value::as_array).flatten();
        for (name, property) in parts.filter_map(|part| part["properties"].as_object()).flatten() {
            properties.entry(name).or_insert_with(|| property.clone());
        }
    }
    schema.extend([("type".into(), "object".into()), ("properties".into(), properties.into())]);
    schema
}

async fn over_http(worker: &Worker, url: &str, credentials: &Credentials) -> Result<Service, String> {
    let parsed = url.parse().map_err(|error: url::ParseError| error.to_string())?;
    let client = worker.net.toward(&parsed).map_err(|refusal| refusal.to_string())?.clone();
    let headers = credentials
        .iter()
        .filter_map(|(name, value)| name.parse().ok().zip(value.expose_secret().parse().ok()));
    let config = StreamableHttpClientTransportConfig::with_uri(url).custom_headers(headers.collect());
    handshake(().serve(StreamableHttpClientTransport::with_client(client, config))).await
}

async fn handshake(
    greeting: impl Future<Output = Result<Service, ClientInitializeError>>,
) -> Result<Service, String> {
    match tokio::time::timeout(CONNECT_TIMEOUT, Box::pin(greeting)).await {
        Ok(Ok(service)) => Ok(service),
        Ok(Err(ClientInitializeError::TransportError { error, .. })) => {
            Err(match error.error.downcast_ref() {
                Some(StreamableHttpError::<reqwest::Error>::Client(error)) => cause_of(error),
                Some(error) => error.to_string(),
                None => "it ended before it had answered".into(),
            })
        }
        Ok(Err(ClientInitializeError::ConnectionClosed(_))) => Err("it ended before it had answered".into()),
        Ok(Err(error)) => Err(cause_of(&error)),
        Err(_) => Err(format!("it did not answer within {} s", CONNECT_TIMEOUT.as_secs())),
    }
}

async fn keep_alive(
    mut running: Running,
    mut deadline: watch::Receiver<Instant>,
    stop: CancellationToken,
) -> Exit {
    deadline.mark_changed();
    while let Some(Ok(())) = stop.run_until_cancelled(deadline.changed()).await {
        let later = *deadline.borrow_and_update();
        running.extend(later).await;
    }
    running.stop();
    running.wait().await
}

impl Child {
    /// Kills it. Returns the end of its standard error, and what the network refused it.
    async fn last_words(self) -> Option<String> {
        drop(self.killer);
        let _ = self.exit.await;
        let temp = self.temp;
        let said = blocking(move || Folder::open(temp.path().to_owned())?.read(ERRORS_FILE, 1 << 20)).await;
        let said = String::from_utf8_lossy(&said.unwrap_or_default()).trim().to_owned();
        let end =
            said.chars().skip(said.chars().count().saturating_sub(LAST_WORDS_CHARS)).collect::<String>();
        let refusals = self
            .proxy
            .take_refusals()
            .into_iter()
            .map(|refusal| format!("\nA connection was refused: {refusal}"));
        Some(std::iter::once(end).chain(refusals).collect::<String>()).filter(|words| !words.is_empty())
    }
}
