//! The tick. Every worker asks Postgres what is due, and rows decide who does it, so none needs to lead.

use std::sync::Arc;
use std::time::Duration;

use stoa_store::notifications;
use stoa_store::schedules::{self, firing};

use crate::Worker;

/// How late a schedule that was made or moved a moment ago can be noticed.
const LONGEST_PAUSE: Duration = Duration::from_millis(500);
/// While another worker holds all that is due.
const SHORTEST_PAUSE: Duration = Duration::from_millis(25);

pub async fn keep_time(worker: Arc<Worker>) {
    let mut was_failing = false;
    while !worker.shutdown.begun.is_cancelled() {
        let pause = tick(&worker).await;
        if let (Err(error), false) = (&pause, std::mem::replace(&mut was_failing, pause.is_err())) {
            tracing::warn!(%error, "cannot fire schedules, and will keep trying");
        }
        tokio::time::sleep(pause.unwrap_or(LONGEST_PAUSE)).await;
    }
}

/// Returns how long to wait for the next.
async fn tick(worker: &Worker) -> stoa_store::Result<Duration> {
    let agenda = schedules::agenda(&worker.store).await?;
    let asked = tokio::time::Instant::now();
    let duties = [
        (agenda.has_deliveries, &worker.deliveries_due),
        (agenda.has_imports, &worker.imports_due),
        (agenda.has_audits, &worker.audits_due),
        (agenda.has_uncounted, &worker.counting_due),
    ];
    duties.iter().filter(|(is_due, _)| *is_due).for_each(|(_, duty)| duty.notify_one());
    if agenda.has_news
        && let Err(error) = notifications::announce(&worker.store).await
    {
        tracing::warn!(%error, "could not announce notifications");
    }
    Ok(match agenda.next_firing.map(|next| (next - agenda.now).to_std()) {
        None => LONGEST_PAUSE,
        Some(Ok(wait)) => wait.saturating_sub(asked.elapsed()).min(LONGEST_PAUSE),
        Some(Err(_)) if firing::fire_due(&worker.store, agenda.now).await? == 0 => SHORTEST_PAUSE,
        Some(Err(_)) => Duration::ZERO,
    })
}
