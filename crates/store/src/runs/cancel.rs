//! Cancelling a run, and the subagents beneath it.

use stoa_core::events::ChangeKind;
use stoa_core::runs::{Run, RunStatus};
use uuid::Uuid;

use super::await_disk;
use super::queued::end_unclaimed;
use crate::{Result, Store, approvals, tasks};

/// Ends a run that no worker has ever claimed. Any other is marked, for a worker to stop and end. One that
/// waits for subagents is woken as ever, by the end of the last.
///
/// It goes from the top down, since a run that has been marked starts no more subagents.
pub async fn cancel(store: &Store, run: &Run, by: Uuid) -> Result<()> {
    let mut unvisited = vec![run.clone()];
    while let Some(run) = unvisited.pop() {
        if cancel_one(store, &run, by).await? == Some(RunStatus::Waiting) {
            approvals::close_due(store, Some(run.id)).await?;
            let below = sqlx::query_scalar!(
                "SELECT id FROM jobs WHERE parent_id = $1 AND finished_at IS NULL",
                run.id
            );
            unvisited.extend(super::with_ids(store, &below.fetch_all(store.pool()).await?).await?);
        }
    }
    Ok(())
}

/// All of a person's, or those in one scope. The newest first, so that none starts because another has ended.
pub(crate) async fn cancel_all_of(
    store: &Store,
    user_id: Uuid,
    scope_id: Option<Uuid>,
    by: Uuid,
) -> Result<()> {
    let theirs = sqlx::query_scalar!(
        "SELECT jobs.id FROM jobs JOIN sessions s ON s.id = session_id
         WHERE user_id = $1 AND finished_at IS NULL AND jobs.parent_id IS NULL AND coalesce(scope_id = $2, true)",
        user_id,
        scope_id
    );
    for run in super::with_ids(store, &theirs.fetch_all(store.pool()).await?).await?.iter().rev() {
        cancel(store, run, by).await?;
    }
    Ok(())
}

/// For a scope that is about to be emptied. Its runs lose their rows, and with those their leases.
pub(crate) async fn forget_unfinished(store: &Store, scope_id: Uuid) -> Result<()> {
    sqlx::query!(
        "DELETE FROM jobs WHERE id = ANY (ARRAY (
             SELECT jobs.id FROM jobs JOIN sessions s ON s.id = session_id
             WHERE scope_id = $1 AND finished_at IS NULL ORDER BY depth DESC FOR UPDATE OF jobs))",
        scope_id
    )
    .execute(store.pool())
    .await?;
    Ok(())
}

/// Goes on with the cancellations whose process died on the way down.
pub(super) async fn cancel_orphans(store: &Store) -> Result<()> {
    let orphans = sqlx::query!(
        r#"SELECT below.id, above.cancelled_by AS "by!" FROM jobs below JOIN jobs above ON above.id = below.parent_id
           WHERE below.finished_at IS NULL AND NOT below.cancel_requested AND above.cancel_requested"#
    );
    for orphan in orphans.fetch_all(store.pool()).await? {
        if let Some(run) = super::get(store, orphan.id).await? {
            cancel(store, &run, orphan.by).await?;
        }
    }
    Ok(())
}

/// Returns its status, unless it had finished before.
async fn cancel_one(store: &Store, run: &Run, by: Uuid) -> Result<Option<RunStatus>> {
    let marked = sqlx::query!(
        r#"WITH job AS (
               UPDATE jobs SET cancel_requested = true, cancelled_by = coalesce(cancelled_by, $3),
                   status = CASE WHEN attempt = 0 THEN 'cancelled' ELSE status END,
                   finished_at = CASE WHEN attempt = 0 THEN now() END
               WHERE id = $1 AND finished_at IS NULL
               RETURNING session_id, user_id, attempt, status, turn_in
           ), session AS (
               UPDATE sessions SET updated_at = now() FROM job WHERE id = job.session_id AND job.attempt = 0
               RETURNING id
           )
           SELECT status AS "status: RunStatus", turn_in, (SELECT parent_id FROM sessions WHERE id = job.session_id),
                  (SELECT admit_runs(job.user_id, session.id, $2) FROM session) AS admitted
           FROM job"#,
        run.id,
        store.runs_per_user,
        by,
    )
    .fetch_optional(store.pool())
    .await?;
    let Some(marked) = marked else { return Ok(None) };

    let mut batch = store.redis.batch();
    match marked.admitted {
        Some(mut admitted) => {
            await_disk(store, run.id, true).await?;
            admitted.extend(tasks::progress::pass_turn(store, marked.turn_in).await);
            batch.append(run.session_id, end_unclaimed(run.id, RunStatus::Cancelled)).enqueue(&admitted)
        }
        None => batch.cancel(run.id),
    };
    if let Some(parent_id) = marked.parent_id {
        batch.change(ChangeKind::Subagents, parent_id, run.scope());
    }
    batch.run_changed(run.id, run.session_id, run.scope()).send().await;
    Ok(Some(marked.status))
}
