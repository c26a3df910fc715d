//! Models, each with its own window and prices.

use secrecy::SecretString;
use sqlx::types::Json;
use stoa_core::access::Scope;
use stoa_core::events::ChangeKind;
use stoa_core::models::{Dialect, Effort, Model, Protocol};
use stoa_core::usage::Prices;
use uuid::Uuid;

use crate::keys::Unreadable;
use crate::{Result, Store};

pub struct ModelFields {
    pub provider_id: Uuid,
    pub name: String,
    pub context_window: Option<i32>,
    pub max_output_tokens: Option<i32>,
    pub effort: Option<Effort>,
    pub prices: Option<Prices>,
}

/// A model with all that it takes to call it.
#[derive(Clone)]
pub struct CallableModel {
    pub id: Uuid,
    pub name: String,
    pub protocol: Protocol,
    pub base_url: String,
    pub key: Result<Option<SecretString>, Unreadable>,
    pub dialect: Dialect,
    pub context_window: Option<i32>,
    pub max_output_tokens: Option<i32>,
    pub effort: Option<Effort>,
    pub prices: Option<Prices>,
}

macro_rules! select_models {
    ($rest:literal $(, $argument:expr)*) => {
        sqlx::query!(
            r#"SELECT m.id, m.provider_id, p.name AS provider_name, m.name, m.context_window, m.max_output_tokens,
                      m.effort AS "effort: Effort", m.prices AS "prices: Json<Prices>",
                      EXISTS (SELECT FROM team WHERE default_model_id = m.id) AS "is_default!"
               FROM models m JOIN providers p ON p.id = m.provider_id "# + $rest
            $(, $argument)*
        )
        .map(|row| Model {
            id: row.id,
            provider_id: row.provider_id,
            provider_name: row.provider_name,
            name: row.name,
            context_window: row.context_window,
            max_output_tokens: row.max_output_tokens,
            effort: row.effort,
            prices: row.prices.map(|prices| prices.0),
            is_default: row.is_default,
        })
    };
}

pub async fn get(store: &Store, id: Uuid) -> Result<Option<Model>> {
    Ok(select_models!("WHERE m.id = $1", id).fetch_optional(store.pool()).await?)
}

/// With its own effort, or else the team's.
pub async fn callable(store: &Store, id: Uuid) -> Result<Option<CallableModel>> {
    let select = sqlx::query!(
        r#"SELECT m.name, context_window, max_output_tokens, coalesce(effort, default_effort) AS "effort: Effort",
                  prices AS "prices: Json<Prices>", provider_id, protocol AS "protocol: Protocol", base_url, sealed_key,
                  dialect AS "dialect: Json<Dialect>"
           FROM models m JOIN providers p ON p.id = provider_id, team WHERE m.id = $1"#,
        id
    );
    let model = select.map(|row| CallableModel {
        id,
        name: row.name,
        protocol: row.protocol,
        base_url: row.base_url,
        key: store.keys.open_key(row.provider_id, row.sealed_key),
        dialect: row.dialect.0,
        context_window: row.context_window,
        max_output_tokens: row.max_output_tokens,
        effort: row.effort,
        prices: row.prices.map(|prices| prices.0),
    });
    Ok(model.fetch_optional(store.pool()).await?)
}

/// Oldest first.
pub async fn list(store: &Store, after: Option<Uuid>, limit: i64) -> Result<Vec<Model>> {
    let select = select_models!("WHERE m.id > $1 ORDER BY m.id LIMIT $2", after.unwrap_or_default(), limit);
    Ok(select.fetch_all(store.pool()).await?)
}

/// Creates or replaces a model. It becomes the team's default if asked, or if there is none.
pub async fn save(store: &Store, id: Uuid, fields: &ModelFields, make_default: bool) -> Result<()> {
    sqlx::query!(
        "WITH model AS (
             INSERT INTO models (id, provider_id, name, context_window, max_output_tokens, effort, prices)
             VALUES ($1, $2, $3, $4, $5, $6, $7)
             ON CONFLICT (id) DO UPDATE SET name = $3, context_window = $4, max_output_tokens = $5, effort = $6, prices = $7
         ), chosen AS (
             UPDATE team SET default_model_id = $1
             WHERE default_model_id IS NULL OR ($8 AND default_model_id <> $1)
             RETURNING only_row
         )
         UPDATE providers SET follows_settings = false WHERE follows_settings AND EXISTS (SELECT FROM chosen)",
        id,
        fields.provider_id,
        fields.name,
        fields.context_window,
        fields.max_output_tokens,
        fields.effort as _,
        fields.prices.map(Json) as _,
        make_default,
    )
    .execute(store.pool())
    .await?;
    announce(store, id).await;
    Ok(())
}

/// Sessions that had chosen it go back to the default.
pub async fn delete(store: &Store, id: Uuid) -> Result<()> {
    sqlx::query!("DELETE FROM models WHERE id = $1", id).execute(store.pool()).await?;
    announce(store, id).await;
    Ok(())
}

pub(crate) async fn announce(store: &Store, id: Uuid) {
    store.redis.batch().change(ChangeKind::Model, id, Scope::TEAM).send().await;
}
