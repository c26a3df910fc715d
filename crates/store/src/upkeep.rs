//! What keeps an installation sound: changing its key, emptying its bin, and looking it over.

use std::time::Duration;

use sqlx::AssertSqlSafe;
use uuid::Uuid;

use crate::database::Database;
use crate::{Result, Store};

/// Each table and column that holds secrets, with what names the row that they were sealed for.
pub const SEALED: [(&str, &str, &str); 12] = [
    ("providers", "sealed_key", "id"),
    ("mcp_servers", "sealed_credentials", "id"),
    ("plugins", "sealed_settings", "id"),
    ("workspace_secrets", "sealed_value", "workspace_id"),
    ("webhooks", "sealed_url", "id"),
    ("webhooks", "sealed_secret", "id"),
    ("push_subscriptions", "sealed_auth", "id"),
    ("deliveries", "sealed_letter", "id"),
    ("team", "sealed_search_key", THE_TEAM),
    ("team", "sealed_mail_password", THE_TEAM),
    ("team", "sealed_push_key", THE_TEAM),
    ("team", "sealed_sso_secret", "'00000000-0000-0000-0000-000000000002'::uuid"),
];
const THE_TEAM: &str = "'00000000-0000-0000-0000-000000000000'::uuid";

/// Seals every secret with the main key, and binds the database to that. Returns how many needed it.
pub async fn rotate_key(store: &Store) -> Result<usize> {
    let (keys, mut transaction, mut count) = (&store.keys, store.begin().await?, 0);
    for (table, column, row) in SEALED {
        let select = format!(
            "SELECT {row}, {column} FROM {table} WHERE NOT starts_with({column}, $1) FOR NO KEY UPDATE"
        );
        let old: Vec<(Uuid, String)> =
            sqlx::query_as(AssertSqlSafe(select)).bind(keys.id()).fetch_all(&mut *transaction).await?;
        let new: Vec<String> = old
            .iter()
            .map(|(row, sealed)| keys.seal(*row, &keys.open(*row, sealed)?))
            .collect::<Result<_>>()?;
        let update = format!(
            "UPDATE {table} SET {column} = anew FROM unnest($1::text[], $2::text[]) it (was, anew) WHERE {column} = was"
        );
        let old: Vec<String> = old.into_iter().map(|(_, sealed)| sealed).collect();
        sqlx::query(AssertSqlSafe(update)).bind(&old).bind(new).execute(&mut *transaction).await?;
        count += old.len();
    }
    sqlx::query!("UPDATE team SET secret_key_id = $1", keys.id()).execute(&mut *transaction).await?;
    transaction.commit().await?;
    Ok(count)
}

/// Removes the folders of what was deleted at least `settled` ago. One that resists is tried again next time.
pub async fn empty_bin(store: &Store, settled: Duration) -> Result<()> {
    let select = sqlx::query_scalar!(
        "SELECT DISTINCT path FROM discarded_folders WHERE discarded_at < now() - make_interval(secs => $1)",
        settled.as_secs_f64()
    );
    let removed = store.volume.remove_folders(select.fetch_all(store.pool()).await?).await;
    sqlx::query!("DELETE FROM discarded_folders WHERE path = ANY ($1)", &removed)
        .execute(store.pool())
        .await?;
    Ok(())
}

/// What can be told of a database without migrating it.
pub struct Condition {
    pub major_version: i32,
    pub is_durable: bool,
    pub is_empty: bool,
    pub is_migrated: bool,
    pub key_id: Option<String>,
}

pub async fn condition(database: &Database) -> Result<Condition> {
    let server = sqlx::query!(
        r#"SELECT current_setting('server_version_num')::int / 10000 AS "major_version!",
                  current_setting('fsync') = 'on' AND current_setting('synchronous_commit') <> 'off' AS "is_durable!",
                  NOT EXISTS (SELECT FROM pg_tables WHERE schemaname = current_schema()) AS "is_empty!",
                  to_regclass('team') IS NOT NULL AS "is_stoas!""#
    );
    let server = server.fetch_one(&database.pool).await?;
    let (mut key_id, mut is_migrated) = (None, false);
    if server.is_stoas {
        key_id = sqlx::query_scalar!("SELECT secret_key_id FROM team").fetch_one(&database.pool).await?;
        let newest =
            sqlx::query_scalar("SELECT max(version) FROM _sqlx_migrations").fetch_one(&database.pool);
        is_migrated = newest.await.is_ok_and(|version: i64| version >= Database::newest_migration());
    }
    Ok(Condition {
        major_version: server.major_version,
        is_durable: server.is_durable,
        is_empty: server.is_empty,
        is_migrated,
        key_id,
    })
}

/// For a database that has been restored. Its runs went on after the backup, and must not do the same again.
pub async fn cancel_unfinished(database: &Database) -> Result<u64> {
    let update = sqlx::query!(
        "UPDATE jobs SET cancel_requested = true, cancelled_by = coalesce(cancelled_by, user_id) WHERE finished_at IS NULL"
    );
    let cancelled = update.execute(&database.pool).await?.rows_affected();
    sqlx::query!("DELETE FROM workers").execute(&database.pool).await?;
    Ok(cancelled)
}
