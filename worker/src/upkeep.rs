//! What every worker does for the whole service. Each statement is guarded, so none needs to lead.

use std::sync::Arc;
use std::time::Duration;

use chrono::Utc;
use stoa_core::workers::{SandboxReport, WorkerReport};
use stoa_store::{changes, imports, logins, notifications, runs, schedules, spending, upkeep, workers};
use tokio::time::MissedTickBehavior;
use uuid::Uuid;

use crate::Worker;

const SWEEPS_PER_LEASE: u32 = 3;
const SUMMING_INTERVAL: Duration = Duration::from_secs(300);
const SUMMINGS_PER_CLEANING: u32 = 72;

pub async fn sweep(worker: Arc<Worker>) {
    let period = worker.settings.lease / SWEEPS_PER_LEASE;
    let mut ticks = tokio::time::interval(period);
    ticks.set_missed_tick_behavior(MissedTickBehavior::Delay);
    loop {
        ticks.tick().await;
        match runs::leases::sweep(&worker.store, period / 2).await {
            Ok(0) => {}
            Ok(runs) => tracing::info!(runs, "queued runs again whose worker or queue entry was lost"),
            Err(error) => tracing::warn!(%error, "the sweep failed"),
        }
    }
}

pub async fn report(worker: Arc<Worker>, id: Uuid, sandbox: SandboxReport) {
    let mut report = WorkerReport {
        host: rustix::system::uname().nodename().to_string_lossy().into_owned(),
        version: env!("CARGO_PKG_VERSION").into(),
        runs: 0,
        concurrency: worker.settings.concurrency,
        sandbox,
        is_stopping: false,
    };
    loop {
        (report.runs, report.is_stopping) = (worker.leases.count(), worker.shutdown.begun.is_cancelled());
        // The sweep has its say when Postgres is out of reach.
        let _ = workers::report(&worker.store, id, &report, worker.settings.lease).await;
        tokio::time::sleep(worker.settings.lease / SWEEPS_PER_LEASE).await;
    }
}

pub async fn watch_budgets(worker: Arc<Worker>) {
    loop {
        tokio::time::sleep(worker.settings.lease / SWEEPS_PER_LEASE).await;
        if let Err(error) = spending::warn(&worker.store).await {
            tracing::warn!(%error, "could not look at the budgets");
        }
    }
}

/// Apart from the sweep, which it must never delay.
pub async fn clean(worker: Arc<Worker>) {
    let (store, mut ticks) = (&worker.store, tokio::time::interval(SUMMING_INTERVAL));
    ticks.set_missed_tick_behavior(MissedTickBehavior::Delay);
    for tick in (0..SUMMINGS_PER_CLEANING).cycle() {
        ticks.tick().await;
        let cleaned = async {
            spending::sum_up(store).await?;
            schedules::history::prune(store, Utc::now()).await?;
            imports::jobs::clean(store).await?;
            upkeep::empty_bin(store, worker.settings.lease).await?;
            if tick == 0 {
                notifications::forget_old(store).await?;
                logins::forget_expired(store).await?;
                changes::clean(store).await?;
            }
            stoa_store::Result::<()>::Ok(())
        };
        if let Err(error) = cleaned.await {
            tracing::warn!(%error, "the cleaning failed");
        }
    }
}
