//! API keys, which are stored hashed.

use stoa_core::access::Actor;
use stoa_core::users::ApiKey;
use uuid::Uuid;

use crate::keys::{random_token, sha256};
use crate::{Error, Result, Store};

/// Tells a key from a JWT, and lets secret scanners find one.
pub const PREFIX: &str = "stoa_";
const HINT_CHARS: usize = 4;

/// Returns the key itself too, for the only time.
pub async fn create(store: &Store, user_id: Uuid, name: &str) -> Result<(ApiKey, String)> {
    let key = format!("{PREFIX}{}", random_token()?);
    let insert = sqlx::query_as!(
        ApiKey,
        "INSERT INTO api_keys (id, user_id, name, hash, hint) VALUES ($1, $2, $3, $4, $5)
         RETURNING id, name, hint, created_at, last_used_at",
        Uuid::now_v7(),
        user_id,
        name,
        sha256(&key),
        &key[key.len() - HINT_CHARS..],
    );
    Ok((insert.fetch_one(store.pool()).await?, key))
}

/// The key's id and its owner.
pub async fn authenticate(store: &Store, key: &str) -> Result<Option<(Uuid, Actor)>> {
    let select = sqlx::query!(
        r#"SELECT api_keys.id, user_id, users.role AS "role: stoa_core::users::Role",
                  coalesce(last_used_at < now() - interval '1 minute', true) AS "stale!"
           FROM api_keys JOIN users ON users.id = user_id WHERE hash = $1 AND status = 'active'"#,
        sha256(key)
    );
    let found = store.turn_pool().run(async |connection| Ok(select.fetch_optional(connection).await?));
    let Some(row) = found.await? else { return Ok(None) };
    if row.stale {
        sqlx::query!(
            "UPDATE api_keys SET last_used_at = now()
             WHERE id = (SELECT id FROM api_keys WHERE id = $1 FOR NO KEY UPDATE SKIP LOCKED)",
            row.id
        )
        .execute(store.pool())
        .await?;
    }
    Ok(Some((row.id, Actor { id: row.user_id, role: row.role })))
}

/// Oldest first.
pub async fn list(store: &Store, user_id: Uuid, after: Option<Uuid>, limit: i64) -> Result<Vec<ApiKey>> {
    let select = sqlx::query_as!(
        ApiKey,
        "SELECT id, name, hint, created_at, last_used_at FROM api_keys
         WHERE user_id = $1 AND id > $2 ORDER BY id LIMIT $3",
        user_id,
        after.unwrap_or_default(),
        limit
    );
    Ok(select.fetch_all(store.pool()).await?)
}

/// Returns its name.
pub async fn delete(store: &Store, user_id: Uuid, id: Uuid) -> Result<String> {
    let delete = sqlx::query_scalar!(
        "DELETE FROM api_keys WHERE id = $1 AND user_id = $2 RETURNING name",
        id,
        user_id
    );
    let name = delete.fetch_optional(store.pool()).await?.ok_or(Error::Missing("API key"))?;
    store.redis.batch().access_changed().send().await;
    Ok(name)
}
