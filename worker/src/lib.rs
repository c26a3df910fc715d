//! A worker: it claims runs from the queue and steps them until they end.
//!
//! It keeps nothing that matters. Whatever it has not committed, the next worker does again, except a
//! tool call with outside effects, which is never repeated.

// A run is one deeply nested future, whose layout an optimised build computes in one go.
#![recursion_limit = "256"]

mod achievements;
mod audits;
mod commands;
mod deliveries;
mod events;
mod imports;
mod intake;
mod kit;
mod leases;
mod masking;
mod mcp;
mod model_calls;
mod plugins;
mod prompt;
mod risks;
mod runs;
mod schedules;
mod telemetry;
mod titles;
mod tools;
mod upkeep;

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use stoa_core::tools::ToolInfo;
use stoa_core::workers::{SandboxReport, SandboxState};
use stoa_sandbox::Sandbox;
use stoa_store::redis::{Channel, Hub};
use stoa_store::{Store, workers};
use tokio::sync::Notify;
use tokio::task::JoinSet;
use tokio_util::sync::CancellationToken;
use uuid::Uuid;

use crate::commands::skill_folders::SkillFolders;
use crate::events::Outbox;
use crate::leases::Leases;
use crate::runs::Offer;
use crate::tools::Entry;

const TIME_TO_LEAVE: Duration = Duration::from_secs(1);

pub struct Settings {
    /// Runs at once.
    pub concurrency: usize,
    pub lease: Duration,
    /// Replies of the model in one run.
    pub max_steps: usize,
    pub model_retries: u32,
    pub auto_titles: bool,
    /// How long an approval or a question waits.
    pub patience_with_people: Duration,
    /// 1 lets a chat delegate, 2 its subagents too, and so on.
    pub subagent_depth: i32,
    pub subagents_per_run: i32,
    /// The wait after a delivery's first failure.
    pub delivery_retry: Duration,
    /// For links in notifications.
    pub public_url: Option<url::Url>,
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
    net: stoa_net::Client,
    /// Or why there is none. Command tools are then still offered, and answer with the reason.
    sandbox: Result<Sandbox, String>,
    tools: Vec<Entry>,
    /// By which of `tools` they have.
    offers: Mutex<HashMap<Vec<bool>, Arc<Offer>>>,
    skill_folders: SkillFolders,
    checks_wanted: Notify,
    deliveries_due: Notify,
    imports_due: Notify,
    counting_due: Notify,
    audits_due: Notify,
    leases: Leases,
    outbox: Arc<Outbox>,
    shutdown: Shutdown,
}

/// The built-in tools, for the API to list.
pub fn catalogue() -> Vec<ToolInfo> {
    tools::built_in().into_iter().map(|entry| entry.info).collect()
}

/// Works until it is shut down and has handed back its runs.
pub async fn work(
    store: Arc<Store>,
    models: stoa_models::Client,
    net: stoa_net::Client,
    settings: Settings,
    shutdown: Shutdown,
) {
    let tested = test_sandbox(&settings.sandbox, store.volume.root()).await;
    let (id, sandbox) = (Uuid::now_v7(), usable_sandbox(&settings.sandbox, &tested));
    telemetry::begin(&tested);
    let signals = Hub::start(&store.redis).listen([Channel::Workers]).await;
    let worker = Arc::new(Worker {
        leases: Leases::new(settings.lease, shutdown.grace_over.clone()),
        outbox: Arc::default(),
        store,
        settings,
        models,
        net,
        sandbox,
        tools: tools::built_in(),
        offers: Mutex::default(),
        skill_folders: SkillFolders::default(),
        checks_wanted: Notify::new(),
        deliveries_due: Notify::new(),
        imports_due: Notify::new(),
        counting_due: Notify::new(),
        audits_due: Notify::new(),
        shutdown,
    });

    let mut duties = JoinSet::new();
    duties.spawn(leases::keep(worker.clone(), signals));
    duties.spawn(upkeep::sweep(worker.clone()));
    duties.spawn(upkeep::clean(worker.clone()));
    duties.spawn(mcp::checks::keep_up(worker.clone()));
    duties.spawn(schedules::keep_time(worker.clone()));
    duties.spawn(achievements::keep_up(worker.clone()));
    duties.spawn(audits::keep_up(worker.clone()));
    duties.spawn(upkeep::watch_budgets(worker.clone()));
    duties.spawn(upkeep::report(worker.clone(), id, tested));
    let last_event = CancellationToken::new();
    let publisher =
        tokio::spawn(worker.outbox.clone().publish(worker.store.redis.clone(), last_event.clone()));

    tracing::info!(concurrency = worker.settings.concurrency, "worker ready");
    tokio::join!(
        intake::take_runs(&worker),
        deliveries::keep_up(worker.clone()),
        imports::keep_up(worker.clone())
    );
    last_event.cancel();
    let _ = publisher.await;
    duties.shutdown().await;
    let _ = tokio::time::timeout(TIME_TO_LEAVE, workers::leave(&worker.store, id)).await;
    tracing::info!("worker stopped");
}

pub async fn test_sandbox(sandbox: &Sandbox, volume: &std::path::Path) -> SandboxReport {
    if !sandbox.confined {
        let note = "STOA_SANDBOX is off: any user's command can read and change all that this process can";
        return SandboxReport { state: SandboxState::Off, landlock_abi: None, notes: vec![note.into()] };
    }
    match sandbox.self_test(volume).await {
        Ok(findings) => SandboxReport {
            state: SandboxState::On,
            landlock_abi: Some(findings.landlock_abi),
            notes: findings.warnings.into_iter().map(str::to_owned).collect(),
        },
        Err(reason) => SandboxReport { state: SandboxState::Broken, landlock_abi: None, notes: vec![reason] },
    }
}

/// The sandbox, or why commands are off.
fn usable_sandbox(sandbox: &Sandbox, tested: &SandboxReport) -> Result<Sandbox, String> {
    if tested.state == SandboxState::Broken {
        let reason = tested.notes.concat();
        tracing::error!(reason, "commands are off, because there is no working sandbox");
        return Err(reason);
    }
    if let Some(landlock_abi) = tested.landlock_abi {
        tracing::info!(landlock_abi, "the sandbox passed its self-test");
    }
    tested.notes.iter().for_each(|warning| tracing::warn!("{warning}"));
    Ok(sandbox.clone())
}
