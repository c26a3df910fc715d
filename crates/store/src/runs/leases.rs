//! Leases: how a worker keeps, gives back and loses a run. Postgres' clock decides.

use std::time::Duration;

use uuid::Uuid;

use super::cancel::cancel_orphans;
use crate::{Result, Store, approvals};

/// The right to write to a run, until another attempt is made.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Lease {
    pub run_id: Uuid,
    pub attempt: i32,
}

/// Renews all of a worker's leases. Returns those that it still holds, and whether each is to be cancelled.
pub async fn renew(store: &Store, leases: &[Lease], length: Duration) -> Result<Vec<(Lease, bool)>> {
    let (ids, attempts): (Vec<Uuid>, Vec<i32>) =
        leases.iter().map(|lease| (lease.run_id, lease.attempt)).unzip();
    let update = sqlx::query!(
        "UPDATE jobs SET lease_until = now() + make_interval(secs => $3)
         FROM unnest($1::uuid[], $2::int[]) held (id, attempt)
         WHERE jobs.id = held.id AND jobs.attempt = held.attempt AND status = 'running'
         RETURNING jobs.id, jobs.attempt, cancel_requested",
        &ids,
        &attempts,
        length.as_secs_f64(),
    );
    let held = update.map(|row| (Lease { run_id: row.id, attempt: row.attempt }, row.cancel_requested));
    Ok(held.fetch_all(&store.database.lease_pool).await?)
}

/// Gives a run up for another worker to go on with. False if the lease was no longer held.
pub async fn hand_back(store: &Store, lease: Lease) -> Result<bool> {
    let update = sqlx::query!(
        "UPDATE jobs SET status = 'queued', lease_until = NULL, stalls = 0, enqueued_at = now()
         WHERE id = $1 AND attempt = $2 AND status = 'running'",
        lease.run_id,
        lease.attempt,
    );
    Ok(update.execute(store.pool()).await?.rows_affected() > 0)
}

/// Queues again the runs whose lease has run out or that Redis has forgotten, and returns how many.
///
/// The queue is first in, first out. So a run that is still unclaimed, `slack` after everything queued
/// before and with it has been handed out, is not in the queue any more.
pub async fn sweep(store: &Store, slack: Duration) -> Result<usize> {
    let longest_wait = store.redis.trim_queue().await?;
    let mut ids = sqlx::query_scalar!(
        "UPDATE jobs SET status = 'queued', stalls = stalls + (status = 'running')::int, lease_until = NULL, enqueued_at = now()
         WHERE id = ANY (ARRAY (
             SELECT id FROM jobs
             WHERE finished_at IS NULL AND admitted
               AND (status = 'running' AND lease_until < now()
                    OR status = 'queued' AND enqueued_at < now() - make_interval(secs => $1))
             FOR NO KEY UPDATE SKIP LOCKED))
         RETURNING id",
        (longest_wait + slack).as_secs_f64(),
    )
    .fetch_all(store.pool())
    .await?;
    ids.sort_unstable();
    store.redis.batch().enqueue(&ids).send().await;

    approvals::close_due(store, None).await?;
    cancel_orphans(store).await?;
    // Finds nothing to admit unless the limit has been raised.
    let waiting = sqlx::query_scalar!(
        "SELECT DISTINCT user_id FROM jobs WHERE finished_at IS NULL AND NOT admitted AND status = 'queued'"
    );
    for user_id in waiting.fetch_all(store.pool()).await? {
        let admit =
            sqlx::query_scalar!(r#"SELECT admit_runs($1, NULL, $2) AS "ids!""#, user_id, store.runs_per_user);
        store.redis.batch().enqueue(&admit.fetch_one(store.pool()).await?).send().await;
    }
    Ok(ids.len())
}
