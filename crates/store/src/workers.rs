//! The workers' reports of themselves, and the state of the queue.

use std::time::Duration;

use sqlx::types::Json;
use stoa_core::workers::{Queue, Worker, WorkerReport};
use uuid::Uuid;

use crate::database::Database;
use crate::{Result, Store};

pub async fn report(store: &Store, id: Uuid, report: &WorkerReport, lease: Duration) -> Result<()> {
    sqlx::query!(
        "WITH forgotten AS (
             DELETE FROM workers WHERE id IN (
                 SELECT id FROM workers WHERE id <> $1 AND alive_until < now() - interval '1 hour' FOR UPDATE SKIP LOCKED)
         )
         INSERT INTO workers (id, report, seen_at, alive_until) VALUES ($1, $2, now(), now() + make_interval(secs => $3))
         ON CONFLICT (id) DO UPDATE SET report = $2, seen_at = now(), alive_until = excluded.alive_until",
        id,
        Json(report) as _,
        lease.as_secs_f64(),
    )
    .execute(store.pool())
    .await?;
    Ok(())
}

pub async fn leave(store: &Store, id: Uuid) -> Result<()> {
    sqlx::query!("DELETE FROM workers WHERE id = $1", id).execute(store.pool()).await?;
    Ok(())
}

/// Oldest first.
pub async fn list(database: &Database) -> Result<Vec<Worker>> {
    let select = sqlx::query!(
        r#"SELECT id, report AS "report: Json<WorkerReport>", alive_until > now() AS "is_alive!", started_at, seen_at FROM workers ORDER BY id"#
    );
    let workers = select.map(|row| Worker {
        id: row.id,
        report: row.report.0,
        is_alive: row.is_alive,
        started_at: row.started_at,
        seen_at: row.seen_at,
    });
    Ok(workers.fetch_all(&database.pool).await?)
}

pub async fn queue(store: &Store) -> Result<Queue> {
    let select = sqlx::query_as!(
        Queue,
        r#"SELECT count(*) FILTER (WHERE status = 'queued' AND admitted) AS "queued!",
                  count(*) FILTER (WHERE status = 'queued' AND NOT admitted) AS "held!",
                  count(*) FILTER (WHERE status = 'running') AS "running!", count(*) FILTER (WHERE status = 'waiting') AS "waiting!",
                  greatest(0, extract(epoch FROM now() - min(enqueued_at) FILTER (WHERE status = 'queued' AND admitted)))::float8
                      AS "oldest_seconds!",
                  greatest(0, extract(epoch FROM now() - (SELECT min(next_run_at) FROM schedules)))::float8 AS "schedule_lateness_seconds!",
                  (SELECT count(*) FROM deliveries WHERE due_at IS NOT NULL) AS "deliveries_pending!",
                  (SELECT count(*) FROM workers WHERE alive_until > now()) AS "workers!"
           FROM jobs WHERE finished_at IS NULL"#
    );
    Ok(select.fetch_one(store.pool()).await?)
}
