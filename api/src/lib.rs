//! The HTTP API. It holds no state of its own, so any process can answer any request.

mod access;
mod achievements;
mod activity;
mod api_keys;
mod approvals;
mod attachments;
mod audits;
mod auth;
mod budgets;
mod changes;
mod commands;
mod comments;
mod downloads;
mod events;
mod extract;
mod goals;
mod health;
mod imports;
mod inbox;
mod mcp;
mod memory;
mod messages;
mod middleware;
mod models;
mod network;
mod notifications;
mod openai;
mod plans;
mod plugins;
mod problem;
mod profiles;
mod projects;
mod providers;
mod registry;
mod router;
mod runs;
mod schedules;
mod search;
mod secrets;
mod sessions;
mod settings;
pub mod setup;
mod skills;
mod spec;
mod spending;
mod spreadsheet;
mod sso;
mod subagents;
mod tasks;
mod tools;
mod uploads;
mod users;
mod viewer;
mod web;
mod web_search;
mod workers;
mod workspaces;

use std::net::SocketAddr;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use axum::ServiceExt;
use axum::http::{HeaderMap, header};
use axum::serve::ListenerExt;
use ipnet::IpNet;
pub use spec::spec;
use stoa_core::tools::ToolInfo;
use stoa_store::Store;
use stoa_store::redis::Hub;
use stoa_telemetry::metrics;
use tokio::net::TcpListener;
use tokio_util::sync::CancellationToken;
use url::Url;

use crate::auth::AccessTokens;
use crate::events::Heartbeat;

/// Time for the last words of the streams that were told to end.
const LAST_WORDS: Duration = Duration::from_millis(250);

pub struct Settings {
    /// The outside address. Its path ends in a slash.
    pub public_url: Option<Url>,
    pub trusted_proxies: Vec<IpNet>,
    pub max_upload_bytes: u64,
    /// Folders, with no link in their paths, under which admins may register workspaces.
    pub workspace_roots: Vec<PathBuf>,
    pub heartbeat: Duration,
    /// The workers' built-in tools.
    pub tools: Vec<ToolInfo>,
}

impl Settings {
    /// The path that browsers see Stoa under, with no slash at its end.
    fn base_path(&self) -> &str {
        self.public_url.as_ref().map_or("", |url| url.path().trim_end_matches('/'))
    }

    /// A page's whole address, for a link. Without a public address it is under the one that the request came to.
    fn address_of(&self, headers: &HeaderMap, path: &str) -> String {
        let host = headers.get(header::HOST).and_then(|host| host.to_str().ok()).unwrap_or("localhost");
        format!("{}{path}", self.public_url.as_ref().map_or(format!("http://{host}/"), ToString::to_string))
    }
}

struct Shared {
    store: Arc<Store>,
    settings: Settings,
    tokens: AccessTokens,
    hub: Hub,
    net: stoa_net::Client,
    registry_cache: registry::client::Cache,
    heartbeat: Heartbeat,
    /// It still serves after this, until those who send it requests have heard.
    unready: CancellationToken,
    /// Streams that can be resumed on another process end at this.
    stopping: CancellationToken,
    /// The others end at this.
    grace_over: CancellationToken,
}

type App = Arc<Shared>;

/// Serves until `stopping`, and then finishes the requests in hand until `grace_over`.
pub async fn serve(
    store: Arc<Store>,
    net: stoa_net::Client,
    settings: Settings,
    listener: TcpListener,
    unready: CancellationToken,
    stopping: CancellationToken,
    grace_over: CancellationToken,
) -> anyhow::Result<()> {
    let app = Arc::new(Shared {
        tokens: AccessTokens::new(&store.keys)?,
        hub: Hub::start(&store.redis),
        heartbeat: Heartbeat::default(),
        net,
        registry_cache: Default::default(),
        unready,
        stopping: stopping.clone(),
        grace_over: grace_over.clone(),
        store,
        settings,
    });
    metrics::begin(&metrics::HTTP_REQUESTS, &middleware::CLASSES);
    metrics::OPEN_STREAMS.set(0);
    tracing::info!(address = %listener.local_addr()?, "api ready");

    // Without this a token would wait for the acknowledgement of the one before.
    let listener = listener.tap_io(|stream| drop(stream.set_nodelay(true)));
    let service = router::service(app.clone()).into_make_service_with_connect_info::<SocketAddr>();
    tokio::select! {
        served = axum::serve(listener, service).with_graceful_shutdown(stopping.cancelled_owned()) => served?,
        () = events::beat(&app) => {}
        () = async { grace_over.cancelled().await; tokio::time::sleep(LAST_WORDS).await } => {}
    }
    tracing::info!("api stopped");
    Ok(())
}
