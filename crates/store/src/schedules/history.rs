//! A schedule's past firings, and their pruning.

use chrono::{DateTime, Utc};
use stoa_core::access::Scope;
use stoa_core::events::ChangeKind;
use stoa_core::schedules::{DeliveryState, Firing};
use uuid::Uuid;

use crate::notifications::deliveries;
use crate::{Result, Store, runs};

const PRUNED_AT_A_TIME: i64 = 200;

/// Newest first.
pub async fn list(
    store: &Store,
    id: Uuid,
    viewer: Uuid,
    before: Option<Uuid>,
    limit: i64,
) -> Result<Vec<Firing>> {
    let select = sqlx::query!(
        r#"SELECT run_id, due_at, triggered_by, missed, missed_since, skipped, is_silent, coalesce((
               SELECT left(text, 500) FROM messages m WHERE m.session_id = f.session_id AND m.run_id = f.run_id AND role = 'assistant'
                 AND text <> '' AND NOT replaced ORDER BY number DESC LIMIT 1), '') AS "output!"
           FROM firings f WHERE schedule_id = $1 AND run_id < $2 ORDER BY run_id DESC LIMIT $3"#,
        id,
        before.unwrap_or(Uuid::max()),
        limit
    );
    let rows = select.fetch_all(store.pool()).await?;
    let ids: Vec<Uuid> = rows.iter().map(|row| row.run_id).collect();
    let (runs, deliveries) =
        (runs::with_ids(store, &ids).await?, deliveries::caused_by(store, &ids, viewer).await?);
    let firings = rows.into_iter().filter_map(|row| {
        let run = runs.iter().find(|run| run.id == row.run_id)?;
        let deliveries: Vec<_> =
            deliveries.iter().filter(|it| it.0 == run.id).map(|it| it.1.clone()).collect();
        Some(Firing {
            run_id: run.id,
            session_id: run.session_id,
            due_at: row.due_at,
            status: run.status,
            waits_for: run.waits_for,
            error: run.error.clone(),
            error_code: run.error_code,
            output: row.output,
            usage: run.usage,
            changes: run.changes,
            triggered_by: row.triggered_by,
            missed: row.missed,
            missed_since: row.missed_since,
            skipped: row.skipped,
            delivery: DeliveryState::of(row.is_silent, &deliveries),
            deliveries,
            created_at: run.created_at,
            finished_at: run.finished_at,
        })
    });
    Ok(firings.collect())
}

/// Removes the firings that are older than their schedule keeps them. A schedule's latest stays, and so do all
/// of one that has finished.
pub async fn prune(store: &Store, now: DateTime<Utc>) -> Result<()> {
    prune_orphans(store).await?;
    loop {
        let old = sqlx::query_scalar!(
            r#"SELECT session_id AS "id!" FROM schedules s, LATERAL (
                   SELECT session_id FROM untouched_firings
                   WHERE schedule_id = s.id AND updated_at < $1::timestamptz - make_interval(days => keep_days) AND run_id <> last_run_id
               ) old WHERE status <> 'finished' AND keep_days IS NOT NULL LIMIT $2"#,
            now,
            PRUNED_AT_A_TIME
        );
        if remove(store, &old.fetch_all(store.pool()).await?).await? == 0 {
            return Ok(());
        }
    }
}

/// Of a deleted schedule's firings, those that people have made their own become ordinary chats.
pub(super) async fn prune_orphans(store: &Store) -> Result<()> {
    loop {
        let orphans = sqlx::query_scalar!(
            r#"SELECT session_id AS "id!" FROM untouched_firings WHERE schedule_id IS NULL LIMIT $1"#,
            PRUNED_AT_A_TIME
        );
        if remove(store, &orphans.fetch_all(store.pool()).await?).await? == 0 {
            break;
        }
    }
    let kept = sqlx::query!(
        "WITH kept AS (
             DELETE FROM firings WHERE run_id IN (SELECT run_id FROM firing_standings WHERE schedule_id IS NULL AND is_adopted)
             RETURNING session_id
         )
         UPDATE sessions s SET kind = 'chat' FROM kept WHERE id = session_id
         RETURNING id, scope_id, (SELECT id FROM projects WHERE id = scope_id) AS project_id"
    );
    for chat in kept.fetch_all(store.pool()).await? {
        store.announce(ChangeKind::Session, chat.id, Scope::of(chat.scope_id, chat.project_id)).await;
    }
    Ok(())
}

/// Returns how many sessions are gone.
async fn remove(store: &Store, session_ids: &[Uuid]) -> Result<usize> {
    if session_ids.is_empty() {
        return Ok(0);
    }
    let mut transaction = store.begin().await?;
    let lock = sqlx::query_scalar!(
        "SELECT id FROM sessions WHERE id = ANY ($1) FOR UPDATE SKIP LOCKED",
        session_ids
    );
    let locked = lock.fetch_all(&mut *transaction).await?;
    // Asked again under the lock, since someone may just have continued one.
    let delete = sqlx::query_scalar!(
        "WITH old AS (SELECT ARRAY (SELECT session_id FROM untouched_firings WHERE session_id = ANY ($1)) AS ids)
         DELETE FROM sessions USING old WHERE id = ANY (ids) OR root_id = ANY (ids) RETURNING id",
        &locked
    );
    let deleted = delete.fetch_all(&mut *transaction).await?;
    transaction.commit().await?;
    let count = deleted.len();
    store.volume.discard(deleted, Vec::new()).await;
    Ok(count)
}
