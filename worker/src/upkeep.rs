//! What every worker does for the whole service. Each statement is guarded, so none needs to lead.

use std::sync::Arc;
use std::time::{Duration, Instant};

use stoa_store::{logins, runs};
use tokio::time::MissedTickBehavior;

use crate::Worker;

const SWEEPS_PER_LEASE: u32 = 3;
const CLEANING_INTERVAL: Duration = Duration::from_secs(3600);

pub async fn sweep(worker: Arc<Worker>) {
    let period = worker.settings.lease / SWEEPS_PER_LEASE;
    let mut ticks = tokio::time::interval(period);
    ticks.set_missed_tick_behavior(MissedTickBehavior::Delay);
    let mut next_cleaning = Instant::now();
    loop {
        ticks.tick().await;
        match runs::leases::sweep(&worker.store, period / 2).await {
            Ok(0) => {}
            Ok(runs) => tracing::info!(runs, "queued runs again whose worker or queue entry was lost"),
            Err(error) => tracing::warn!(%error, "the sweep failed"),
        }
        if Instant::now() >= next_cleaning {
            next_cleaning = Instant::now() + CLEANING_INTERVAL;
            if let Err(error) = logins::forget_expired(&worker.store).await {
                tracing::warn!(%error, "could not remove expired sign-ins");
            }
        }
    }
}
