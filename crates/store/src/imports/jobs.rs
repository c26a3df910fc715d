//! The imports that are a worker's to read or to undo.

use std::time::Duration;

use stoa_core::imports::Import;
use uuid::Uuid;

use crate::{Result, Store};

pub struct Claimed {
    pub import: Import,
    /// How many workers in a row have been lost at the same place.
    pub stalls: i32,
    pub timezone: Option<String>,
}

/// Takes the oldest that is due, of a person who has no other under way. It falls due again unless it is
/// renewed, and then keeps its place.
pub async fn claim(store: &Store, lease: Duration) -> Result<Option<Claimed>> {
    let update = sqlx::query!(
        "UPDATE imports SET status = CASE status WHEN 'queued' THEN 'running' ELSE status END, attempt = attempt + 1,
             stalls = stalls + 1, due_at = now() + make_interval(secs => $1)
         WHERE id = (
             SELECT id FROM imports next WHERE due_at <= now() AND NOT EXISTS (
                 SELECT FROM imports WHERE user_id = next.user_id AND id <> next.id AND due_at > now())
             ORDER BY id LIMIT 1 FOR UPDATE SKIP LOCKED)
         RETURNING id, attempt, stalls, (SELECT timezone FROM users WHERE id = user_id)",
        lease.as_secs_f64()
    );
    let Some(row) = update.fetch_optional(store.pool()).await? else { return Ok(None) };
    let import = Import { attempt: row.attempt, ..super::changed(store, row.id).await? };
    Ok(Some(Claimed { import, stalls: row.stalls - 1, timezone: row.timezone }))
}

/// Returns whether it is still this worker's. A lease of nothing hands it back.
pub async fn renew(store: &Store, import: &Import, lease: Duration) -> Result<bool> {
    let update = sqlx::query!(
        "UPDATE imports SET due_at = now() + make_interval(secs => $3), stalls = CASE WHEN $3 = 0 THEN 0 ELSE stalls END
         WHERE id = $1 AND attempt = $2 AND due_at IS NOT NULL",
        import.id,
        import.attempt,
        lease.as_secs_f64()
    );
    Ok(update.execute(&store.database.lease_pool).await?.rows_affected() > 0)
}

pub(super) async fn discard_files(store: &Store, id: Uuid) -> Result<()> {
    if store.volume.discard_import(id).await {
        sqlx::query!("UPDATE imports SET has_files = false WHERE id = $1", id).execute(store.pool()).await?;
    }
    Ok(())
}

/// Ends those whose sender has gone quiet, and removes uploads, which may hold keys, and old dry runs.
pub async fn clean(store: &Store) -> Result<()> {
    sqlx::query!(
        "UPDATE imports SET status = 'failed', error = 'It was interrupted. Run it again to finish it.', finished_at = now()
         WHERE status = 'open' AND updated_at < now() - interval '1 hour'"
    )
    .execute(store.pool())
    .await?;
    let with_files = sqlx::query_scalar!(
        "SELECT id FROM imports WHERE has_files AND finished_at IS NOT NULL AND updated_at < now() - interval '1 hour'"
    );
    for id in with_files.fetch_all(store.pool()).await? {
        discard_files(store, id).await?;
    }
    sqlx::query!("DELETE FROM imports WHERE dry_run AND finished_at < now() - interval '1 day'")
        .execute(store.pool())
        .await?;
    Ok(())
}
