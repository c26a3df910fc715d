//! Starting and stopping the API and the worker, apart or in one process.

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use stoa_store::database::Database;
use stoa_store::redis::Redis;
use stoa_store::volume::Volume;
use stoa_store::{Store, providers, users};
use stoa_worker::Shutdown;
use tokio::net::{TcpListener, TcpSocket};
use tokio::signal::unix::{SignalKind, signal};
use tokio_util::sync::CancellationToken;

use crate::settings::{self, Common, Stores, env};
use crate::{logging, metrics};

/// A thousand clients that connect at once must not wait for a second try.
const BACKLOG: u32 = 4096;
/// For the API to pass on the last events of the worker that it shares a process with.
const LAST_EVENTS: Duration = Duration::from_millis(500);

pub async fn api() -> Result<()> {
    let roles = Roles::prepare(Some(settings::Api::read()?), None)?;
    roles.serve(Stores::read()?).await
}

pub async fn worker() -> Result<()> {
    let roles = Roles::prepare(None, Some(settings::Worker::read()?))?;
    roles.serve(Stores::read()?).await
}

pub async fn migrate() -> Result<()> {
    logging::start()?;
    open_database(&env::required("STOA_DATABASE_URL", settings::database_url()?)?, 1).await?.close().await;
    tracing::info!("the database is up to date");
    Ok(())
}

/// What this process is going to do.
pub struct Roles {
    common: Common,
    api: Option<(settings::Api, TcpListener)>,
    worker: Option<settings::Worker>,
    metrics: Option<TcpListener>,
    unready: CancellationToken,
    pub shutdown: Shutdown,
}

impl Roles {
    /// Does all that can fail without the stores.
    pub fn prepare(api: Option<settings::Api>, worker: Option<settings::Worker>) -> Result<Self> {
        let common = Common::read()?;
        logging::start()?;
        logging::start_traces(match (&api, &worker) {
            (Some(_), None) => "stoa-api",
            (None, Some(_)) => "stoa-worker",
            _ => "stoa",
        })?;
        // Each live run holds a connection or two, and the usual soft limit is 1,024.
        let most = getrlimit(Resource::Nofile).maximum;
        let _ = setrlimit(Resource::Nofile, Rlimit { current: most, maximum: most });
        let api =
            api.map(|api| listen("STOA_LISTEN", api.listen).map(|listener| (api, listener))).transpose()?;
        let metrics = common.metrics.map(|address| listen("STOA_METRICS_LISTEN", address)).transpose()?;
        let (unready, drain) =
            (CancellationToken::new(), api.as_ref().map_or(Duration::ZERO, |(api, _)| api.drain));
        Ok(Self {
            shutdown: stop_on_signals(unready.clone(), drain, common.grace)?,
            common,
            api,
            worker,
            metrics,
            unready,
        })
    }

    pub async fn serve(self, stores: Stores) -> Result<()> {
        let Self { common, api, worker, metrics, unready, shutdown } = self;
        let store_ports = stores.ports();
        let Some(store) = shutdown.begun.run_until_cancelled(open_store(stores, &common)).await else {
            return Ok(());
        };
        let store = Arc::new(store?);
        if let Some(listener) = metrics {
            tokio::spawn(metrics::serve(listener, store.clone(), unready.clone()));
        }

        let net =
            stoa_net::Client::new(stoa_net::Guard { allowed_private: common.allowed_private, store_ports })?;
        let serving = async {
            let Some((api, listener)) = api else { return Ok(()) };
            admit_first_admin(&store, &api, &listener).await?;
            let Shutdown { begun, grace_over } = shutdown.clone();
            tokio::spawn(stoa_api::serve(
                store.clone(),
                net.clone(),
                api.settings,
                listener,
                unready,
                begun,
                grace_over,
            ))
            .await?
        };
        let working = async {
            let Some(worker) = worker else { return Ok(()) };
            let models = stoa_models::Client::new(worker.model_silence)?;
            tokio::spawn(stoa_worker::work(
                store.clone(),
                models,
                net.clone(),
                worker.settings,
                shutdown.clone(),
            ))
            .await?;
            let grace_over = shutdown.grace_over.clone();
            tokio::spawn(async move {
                tokio::time::sleep(LAST_EVENTS).await;
                grace_over.cancel();
            });
            Ok(())
        };
        tokio::try_join!(serving, working)?;
        let _ = tokio::time::timeout(LAST_EVENTS, store.database.close()).await;
        Ok(())
    }
}

fn listen(setting: &str, address: SocketAddr) -> Result<TcpListener> {
    let bind = || {
        let socket = if address.is_ipv4() { TcpSocket::new_v4() } else { TcpSocket::new_v6() }?;
        socket.set_reuseaddr(true)?;
        socket.bind(address)?;
        socket.listen(BACKLOG)
    };
    bind().with_context(|| format!("{setting}: cannot listen on {address}"))
}

/// The first signal begins the draining and then the grace period, and a second ends both.
fn stop_on_signals(unready: CancellationToken, drain: Duration, grace: Duration) -> Result<Shutdown> {
    let (mut terminate, mut interrupt) = (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
    let mut next_signal =
        async move || tokio::select! { _ = terminate.recv() => {}, _ = interrupt.recv() => {} };
    let shutdown = Shutdown::default();
    let Shutdown { begun, grace_over } = shutdown.clone();
    tokio::spawn(async move {
        next_signal().await;
        tracing::info!("stopping after the steps in hand; signal again to stop at once");
        unready.cancel();
        let patience = async {
            tokio::time::sleep(drain).await;
            begun.cancel();
            tokio::time::sleep(grace).await;
        };
        tokio::select! { () = patience => {}, () = next_signal() => {} }
        begun.cancel();
        grace_over.cancel();
    });
    Ok(shutdown)
}

async fn open_database(url: &str, connections: u32) -> Result<Database> {
    let database = Database::connect(url, connections).await.context("STOA_DATABASE_URL: cannot connect")?;
    database.migrate().await?;
    Ok(database)
}

pub async fn open_store(stores: Stores, common: &Common) -> Result<Store> {
    let volume = Volume::open(&stores.data_dir)
        .with_context(|| format!("STOA_DATA_DIR: cannot write in {}", stores.data_dir.display()))?;
    let redis = Redis::connect(&stores.redis_url).await.context("STOA_REDIS_URL: cannot connect")?;
    let database = open_database(&stores.database_url, common.database_connections).await?;
    let keys = stores.keys()?;
    database.check_key(&keys).await?;

    let store = Store { database, redis, volume, keys, runs_per_user: common.runs_per_user };
    if let Some(first) = &common.first_model
        && !providers::follow_settings(&store, first).await?
    {
        tracing::info!("STOA_MODEL_* no longer apply, because an admin has taken over the models");
    }
    Ok(store)
}

async fn admit_first_admin(store: &Store, api: &settings::Api, listener: &TcpListener) -> Result<()> {
    if let Some((email, password)) = &api.admin {
        stoa_api::setup::create_admin(store, email, password.clone()).await?;
    } else if !users::exist(store).await? {
        let mut here = listener.local_addr()?;
        if here.ip().is_unspecified() {
            here.set_ip(settings::DEFAULT_LISTEN.ip());
        }
        let base = api.settings.public_url.as_ref().map_or(format!("http://{here}/"), ToString::to_string);
        tracing::warn!("Create the first admin at {base}setup?token={} ", stoa_api::setup::token(store));
    }
    Ok(())
}
