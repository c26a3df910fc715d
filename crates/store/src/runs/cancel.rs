//! Cancelling a run.

use stoa_core::runs::{Run, RunStatus};
use uuid::Uuid;

use super::await_disk;
use super::queued::end_unclaimed;
use crate::{Result, Store};

/// Ends a run that no worker has ever claimed. Any other is marked, for its worker to stop and end.
pub async fn cancel(store: &Store, run: &Run, by: Uuid) -> Result<()> {
    let marked = sqlx::query_scalar!(
        "WITH job AS (
             UPDATE jobs SET cancel_requested = true, cancelled_by = coalesce(cancelled_by, $3),
                 status = CASE WHEN attempt = 0 THEN 'cancelled' ELSE status END,
                 finished_at = CASE WHEN attempt = 0 THEN now() END
             WHERE id = $1 AND finished_at IS NULL
             RETURNING session_id, user_id, attempt
         ), session AS (
             UPDATE sessions SET updated_at = now() FROM job WHERE id = job.session_id AND job.attempt = 0
             RETURNING id
         )
         SELECT (SELECT admit_runs(job.user_id, session.id, $2) FROM session) AS admitted FROM job",
        run.id,
        store.runs_per_user,
        by,
    )
    .fetch_optional(store.pool())
    .await?;
    let Some(admitted_if_ended) = marked else { return Ok(()) };

    let mut batch = store.redis.batch();
    match admitted_if_ended {
        Some(admitted) => {
            await_disk(store, run.id, true).await?;
            batch.append(run.session_id, end_unclaimed(run.id, RunStatus::Cancelled)).enqueue(&admitted)
        }
        None => batch.cancel(run.id),
    };
    batch.run_changed(run.id, run.session_id, run.scope()).send().await;
    Ok(())
}
