//! A person's own API keys.

use axum::extract::State;
use axum::http::StatusCode;
use serde::{Deserialize, Serialize};
use stoa_core::activity::Deed;
use stoa_core::users::ApiKey;
use stoa_store::api_keys;
use utoipa::ToSchema;

use crate::App;
use crate::access::Caller;
use crate::extract::{Json, Page, Paging, PathId, label};
use crate::problem::Result;

#[derive(Deserialize, ToSchema)]
pub struct NewApiKey {
    name: String,
}

#[derive(Serialize, ToSchema)]
pub struct CreatedApiKey {
    #[serde(flatten)]
    listed: ApiKey,
    /// Shown this once: Stoa keeps only its hash.
    key: String,
}

/// Your API keys, oldest first.
#[utoipa::path(get, path = "/api-keys", tag = "auth", params(Paging), responses((status = OK, body = Page<ApiKey>)))]
pub async fn list_api_keys(
    State(app): State<App>,
    caller: Caller,
    paging: Paging,
) -> Result<Json<Page<ApiKey>>> {
    let keys = api_keys::list(&app.store, caller.actor.id, paging.cursor()?, paging.rows()).await?;
    Ok(paging.page(keys, |key| key.id))
}

/// Create an API key, which can do all that you can.
#[utoipa::path(post, path = "/api-keys", tag = "auth", request_body = NewApiKey,
    responses((status = CREATED, body = CreatedApiKey)))]
pub async fn create_api_key(
    State(app): State<App>,
    caller: Caller,
    Json(new): Json<NewApiKey>,
) -> Result<(StatusCode, Json<CreatedApiKey>)> {
    let (listed, key) = api_keys::create(&app.store, caller.actor.id, &label("name", &new.name)?).await?;
    caller
        .did(Deed::KeyCreated, format!("Created the API key {}", listed.name))
        .about(listed.id)
        .record(&app.store)
        .await?;
    Ok((StatusCode::CREATED, Json(CreatedApiKey { listed, key })))
}

/// Revoke an API key.
#[utoipa::path(delete, path = "/api-keys/{id}", tag = "auth", params(("id" = Uuid, Path)),
    responses((status = NO_CONTENT)))]
pub async fn delete_api_key(
    State(app): State<App>,
    caller: Caller,
    PathId(id): PathId,
) -> Result<StatusCode> {
    let name = api_keys::delete(&app.store, caller.actor.id, id).await?;
    caller.did(Deed::KeyRevoked, format!("Revoked the API key {name}")).about(id).record(&app.store).await?;
    Ok(StatusCode::NO_CONTENT)
}
