//! A worker: it claims runs from the queue and steps them until they end.
//!
//! It keeps nothing that matters. Whatever it has not committed, the next worker does again, except a
//! tool call with outside effects, which is never repeated.

mod events;
mod intake;
mod leases;
mod model_calls;
mod prompt;
mod runs;
mod titles;
mod tools;
mod upkeep;

use std::sync::Arc;
use std::time::Duration;

use stoa_sandbox::Sandbox;
use stoa_store::Store;
use stoa_store::redis::{Channel, Hub};
use tokio::task::JoinSet;
use tokio_util::sync::CancellationToken;

use crate::events::Outbox;
use crate::leases::Leases;
use crate::tools::Toolbox;

pub struct Settings {
    /// Runs at once.
    pub concurrency: usize,
    pub lease: Duration,
    /// Replies of the model in one run.
    pub max_steps: usize,
    pub model_retries: u32,
    pub auto_titles: bool,
    pub sandbox: Sandbox,
}

/// The two stages of stopping.
#[derive(Clone, Default)]
pub struct Shutdown {
    /// Take no more runs, and hand each back once the step in hand is done.
    pub begun: CancellationToken,
    /// Break off the steps that are still going.
    pub grace_over: CancellationToken,
}

struct Worker {
    store: Arc<Store>,
    settings: Settings,
    models: stoa_models::Client,
    toolbox: Toolbox,
    leases: Leases,
    outbox: Arc<Outbox>,
    shutdown: Shutdown,
}

/// Works until it is shut down and has handed back its runs.
pub async fn work(store: Arc<Store>, models: stoa_models::Client, settings: Settings, shutdown: Shutdown) {
    let toolbox = Toolbox::new(usable_sandbox(&settings.sandbox, &store).await);
    let signals = Hub::start(&store.redis).listen([Channel::Workers]).await;
    let worker = Arc::new(Worker {
        leases: Leases::new(settings.lease, shutdown.grace_over.clone()),
        outbox: Arc::default(),
        store,
        settings,
        models,
        toolbox,
        shutdown,
    });

    let mut duties = JoinSet::new();
    duties.spawn(leases::keep(worker.clone(), signals));
    duties.spawn(upkeep::sweep(worker.clone()));
    let last_event = CancellationToken::new();
    let publisher =
        tokio::spawn(worker.outbox.clone().publish(worker.store.redis.clone(), last_event.clone()));

    tracing::info!(concurrency = worker.settings.concurrency, "worker ready");
    intake::take_runs(&worker).await;
    last_event.cancel();
    let _ = publisher.await;
    tracing::info!("worker stopped");
}

/// The sandbox, or why commands are off.
async fn usable_sandbox(sandbox: &Sandbox, store: &Store) -> Result<Sandbox, String> {
    if !sandbox.confined {
        tracing::warn!(
            "STOA_SANDBOX is off: any user's command can read and change all that this process can"
        );
        return Ok(sandbox.clone());
    }
    match sandbox.self_test(store.volume.root()).await {
        Ok(findings) => {
            tracing::info!(landlock_abi = findings.landlock_abi, "the sandbox passed its self-test");
            findings.warnings.iter().for_each(|warning| tracing::warn!("{warning}"));
            Ok(sandbox.clone())
        }
        Err(reason) => {
            tracing::error!(reason, "commands are off, because there is no working sandbox");
            Err(reason)
        }
    }
}
