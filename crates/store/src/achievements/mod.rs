//! What achievements are counted from, and where the counts are kept. Tallies and records are opaque here.

mod chats;
mod counting;

use std::collections::HashMap;

pub use chats::Chat;
use chrono::{DateTime, Utc};
pub use counting::{Counting, ModelUse, Unlock};
use stoa_core::access::Scope;
use stoa_core::events::ChangeKind;
use uuid::Uuid;

use crate::{Result, Store};

pub struct Stored {
    pub record: Option<String>,
    pub timezone: Option<String>,
    pub counted_at: Option<DateTime<Utc>>,
    pub is_behind: bool,
    pub error: Option<String>,
    pub scans: i32,
    pub scan_total: i32,
    pub scan_started_at: Option<DateTime<Utc>>,
    pub scan_finished_at: Option<DateTime<Utc>>,
}

pub async fn get(store: &Store, user_id: Uuid) -> Result<Stored> {
    let select = sqlx::query_as!(
        Stored,
        r#"SELECT record, timezone, counted_at, EXISTS (SELECT FROM uncounted WHERE user_id = $1) AS "is_behind!", error,
                  coalesce(scans, 0) AS "scans!", coalesce(scan_total, 0) AS "scan_total!", scan_started_at, scan_finished_at
           FROM users LEFT JOIN achievement_records ON user_id = id WHERE id = $1"#,
        user_id
    );
    Ok(select.fetch_one(store.pool()).await?)
}

/// How many chats a rescan has still to count.
pub async fn left_to_scan(store: &Store, user_id: Uuid) -> Result<i64> {
    let select = sqlx::query_scalar!(
        r#"SELECT count(*) AS "it!" FROM uncounted WHERE user_id = $1 AND from_the_start"#,
        user_id
    );
    Ok(select.fetch_one(store.pool()).await?)
}

/// Of those of these sessions that the person can see.
pub async fn titles(
    store: &Store,
    user_id: Uuid,
    session_ids: &[Uuid],
) -> Result<HashMap<Uuid, Option<String>>> {
    let select = sqlx::query!(
        "SELECT id, title FROM sessions WHERE id = ANY ($2)
           AND (scope_id = $1 OR scope_id IN (SELECT project_id FROM project_members WHERE user_id = $1))",
        user_id,
        session_ids
    );
    Ok(select.map(|row| (row.id, row.title)).fetch_all(store.pool()).await?.into_iter().collect())
}

pub async fn tally(store: &Store, user_id: Uuid, session_id: Uuid) -> Result<Option<String>> {
    let select = sqlx::query_scalar!(
        "SELECT tally FROM tallies WHERE user_id = $1 AND session_id = $2",
        user_id,
        session_id
    );
    Ok(select.fetch_optional(store.pool()).await?)
}

/// Has all of a person's chats counted again, unless that is under way.
pub async fn rescan(store: &Store, user_id: Uuid) -> Result<()> {
    ask_for_rescan(&mut *store.pool().acquire().await?, Some(user_id)).await?;
    store.announce(ChangeKind::Achievements, user_id, Scope::user(user_id)).await;
    Ok(())
}

/// Without a person it is everyone's, and begins anew where one is under way, since the catalogue may be another.
pub(crate) async fn ask_for_rescan(connection: &mut sqlx::PgConnection, user_id: Option<Uuid>) -> Result<()> {
    sqlx::query!(
        "WITH people AS (SELECT id FROM users WHERE coalesce(id = $1, status <> 'removed')), chats AS (
             SELECT user_id, session_id FROM jobs WHERE user_id IN (TABLE people)
             UNION SELECT user_id, session_id FROM imported_sessions WHERE user_id IN (TABLE people)
         ), begun AS (
             INSERT INTO achievement_records AS old (user_id, scans, scan_total, scan_started_at)
             SELECT id, 1, count(session_id), now() FROM people LEFT JOIN chats ON user_id = id GROUP BY id
             ON CONFLICT (user_id) DO UPDATE
             SET scans = old.scans + 1, scan_total = excluded.scan_total, scan_started_at = now(), scan_finished_at = NULL
             WHERE $1 IS NULL OR old.scan_started_at IS NULL OR old.scan_finished_at IS NOT NULL RETURNING user_id
         )
         INSERT INTO uncounted SELECT user_id, session_id, true FROM begun JOIN chats USING (user_id)
         UNION ALL SELECT user_id, NULL, false FROM begun",
        user_id
    )
    .execute(connection)
    .await?;
    Ok(())
}

/// The people who have something to be counted.
pub async fn waiting(store: &Store) -> Result<Vec<Uuid>> {
    Ok(sqlx::query_scalar!("SELECT DISTINCT user_id FROM uncounted").fetch_all(store.pool()).await?)
}

pub async fn record_failure(store: &Store, user_id: Uuid, error: &str) -> Result<()> {
    sqlx::query!(
        "INSERT INTO achievement_records (user_id, error) VALUES ($1, $2) ON CONFLICT (user_id) DO UPDATE SET error = $2",
        user_id,
        error
    )
    .execute(store.pool())
    .await?;
    Ok(())
}
