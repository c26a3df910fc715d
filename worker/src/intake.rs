//! Taking runs from the queue, for as long as there is room.

use std::sync::Arc;
use std::time::Duration;

use tokio::sync::Semaphore;
use tokio_util::task::TaskTracker;
use tracing::Instrument;

use crate::{Worker, runs};

/// Few enough that a burst is shared among the workers.
const RUNS_PER_READ: usize = 16;
const PAUSE_AFTER_FAILURE: Duration = Duration::from_millis(250);

/// Returns once the worker is shutting down and every run has left it.
pub async fn take_runs(worker: &Arc<Worker>) {
    let tasks = TaskTracker::new();
    // Runs that were read at this very moment are queued again by the sweep.
    worker.shutdown.begun.run_until_cancelled(read_queue(worker, &tasks)).await;
    tasks.close();
    tasks.wait().await;
}

async fn read_queue(worker: &Arc<Worker>, tasks: &TaskTracker) {
    let room = Arc::new(Semaphore::new(worker.settings.concurrency));
    let mut queue = worker.store.redis.queue_reader();
    let mut was_failing = false;
    while let Ok(first_place) = room.acquire().await {
        drop(first_place);
        let run_ids = match queue.read(room.available_permits().min(RUNS_PER_READ)).await {
            Ok(run_ids) => run_ids,
            Err(error) => {
                if !std::mem::replace(&mut was_failing, true) {
                    tracing::warn!(%error, "cannot read the queue, and will keep trying");
                }
                tokio::time::sleep(PAUSE_AFTER_FAILURE).await;
                continue;
            }
        };
        was_failing = false;
        for run_id in run_ids {
            let (worker, place) = (worker.clone(), room.clone().acquire_owned().await);
            let run = async move {
                runs::take_up(&worker, run_id).await;
                drop(place);
            };
            tasks.spawn(run.instrument(tracing::info_span!("run", %run_id)));
        }
    }
}
