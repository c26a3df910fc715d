//! Model providers, whose keys are encrypted at rest.

use secrecy::SecretString;
use sqlx::types::Json;
use stoa_core::models::{Dialect, Protocol, Provider};
use uuid::Uuid;

use crate::{Result, Store, models};

pub struct ProviderFields {
    pub name: String,
    pub protocol: Protocol,
    pub base_url: String,
    pub dialect: Dialect,
}

macro_rules! select_providers {
    ($rest:literal $(, $argument:expr)*) => {
        sqlx::query!(
            r#"SELECT id, name, protocol AS "protocol: Protocol", base_url, dialect AS "dialect: Json<Dialect>",
                      sealed_key IS NOT NULL AS "has_key!", created_at
               FROM providers "# + $rest
            $(, $argument)*
        )
        .map(|row| Provider {
            id: row.id,
            name: row.name,
            protocol: row.protocol,
            base_url: row.base_url,
            has_key: row.has_key,
            dialect: row.dialect.0,
            created_at: row.created_at,
        })
    };
}

pub async fn get(store: &Store, id: Uuid) -> Result<Option<Provider>> {
    Ok(select_providers!("WHERE id = $1", id).fetch_optional(store.pool()).await?)
}

/// Oldest first.
pub async fn list(store: &Store, after: Option<Uuid>, limit: i64) -> Result<Vec<Provider>> {
    let select = select_providers!("WHERE id > $1 ORDER BY id LIMIT $2", after.unwrap_or_default(), limit);
    Ok(select.fetch_all(store.pool()).await?)
}

pub async fn key(store: &Store, id: Uuid) -> Result<Option<SecretString>> {
    let sealed = sqlx::query_scalar!("SELECT sealed_key FROM providers WHERE id = $1", id);
    sealed
        .fetch_optional(store.pool())
        .await?
        .flatten()
        .map(|sealed| store.keys.open(id, &sealed))
        .transpose()
}

/// Creates or replaces a provider. A `key` of `None` keeps the one it has, and `Some(None)` removes it.
pub async fn save(
    store: &Store,
    id: Uuid,
    fields: &ProviderFields,
    key: Option<Option<&SecretString>>,
) -> Result<()> {
    sqlx::query!(
        "INSERT INTO providers (id, name, protocol, base_url, dialect, sealed_key) VALUES ($1, $2, $3, $4, $5, $6)
         ON CONFLICT (id) DO UPDATE SET name = $2, protocol = $3, base_url = $4, dialect = $5, follows_settings = false,
             sealed_key = CASE WHEN $7 THEN $6 ELSE providers.sealed_key END",
        id,
        fields.name,
        fields.protocol as _,
        fields.base_url,
        Json(fields.dialect) as _,
        key.flatten().map(|key| store.keys.seal(id, key)).transpose()?,
        key.is_some(),
    )
    .execute(store.pool())
    .await?;
    models::announce(store, id).await;
    Ok(())
}

/// Takes its models with it.
pub async fn delete(store: &Store, id: Uuid) -> Result<()> {
    sqlx::query!("DELETE FROM providers WHERE id = $1", id).execute(store.pool()).await?;
    models::announce(store, id).await;
    Ok(())
}

/// What the `STOA_MODEL_*` variables say.
pub struct FirstModel {
    pub provider: ProviderFields,
    pub key: Option<SecretString>,
    pub model: String,
    pub context_window: Option<i32>,
}

/// Creates the first provider and the default model, and keeps them in step with the variables, so
/// that a mistyped or rotated key is mended by a restart. Returns false, having changed nothing, once
/// an admin has changed that provider or chosen another default.
pub async fn follow_settings(store: &Store, first: &FirstModel) -> Result<bool> {
    let mut transaction = store.begin().await?;
    sqlx::query!("SELECT only_row FROM team FOR UPDATE").fetch_one(&mut *transaction).await?;
    let existing =
        sqlx::query!("SELECT id, follows_settings FROM providers ORDER BY follows_settings DESC LIMIT 1");
    let id = match existing.fetch_optional(&mut *transaction).await? {
        Some(provider) if !provider.follows_settings => return Ok(false),
        Some(provider) => provider.id,
        None => Uuid::now_v7(),
    };
    sqlx::query!(
        "WITH provider AS (
             INSERT INTO providers (id, name, protocol, base_url, sealed_key, follows_settings)
             VALUES ($1, $2, $3, $4, $5, true)
             ON CONFLICT (id) DO UPDATE SET protocol = $3, base_url = $4, sealed_key = $5,
                 name = CASE WHEN EXISTS (SELECT FROM providers WHERE name = $2) THEN providers.name ELSE $2 END
         ), model AS (
             INSERT INTO models (id, provider_id, name, context_window) VALUES ($6, $1, $7, $8)
             ON CONFLICT (provider_id, name) DO UPDATE SET context_window = coalesce($8, models.context_window)
             RETURNING id
         )
         UPDATE team SET default_model_id = model.id FROM model",
        id,
        first.provider.name,
        first.provider.protocol as _,
        first.provider.base_url,
        first.key.as_ref().map(|key| store.keys.seal(id, key)).transpose()?,
        Uuid::now_v7(),
        first.model,
        first.context_window,
    )
    .execute(&mut *transaction)
    .await?;
    transaction.commit().await?;
    Ok(true)
}
