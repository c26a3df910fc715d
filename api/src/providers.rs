//! Model providers. Only admins see them, since an address may be private.

use axum::extract::State;
use axum::http::StatusCode;
use secrecy::{ExposeSecret, SecretString};
use serde::Deserialize;
use stoa_core::activity::Deed;
use stoa_core::models::{Dialect, OfferedModel, Protocol, Provider, check_base_url, check_key};
use stoa_models::Endpoint;
use stoa_store::providers::{self, ProviderFields};
use utoipa::ToSchema;
use uuid::Uuid;

use crate::App;
use crate::access::{Admin, Caller};
use crate::extract::{Json, Page, Paging, PathId, label, present};
use crate::problem::{Problem, Result};

const MAX_SILENCE: std::time::Duration = std::time::Duration::from_secs(15);

#[derive(Deserialize, ToSchema)]
pub struct NewProvider {
    name: String,
    #[serde(default)]
    protocol: Protocol,
    /// Such as `https://api.openai.com/v1` or `https://api.anthropic.com`.
    base_url: String,
    #[schema(value_type = Option<String>, format = Password)]
    key: Option<SecretString>,
    #[serde(default)]
    dialect: Dialect,
}

/// What is left out stays as it is.
#[derive(Deserialize, ToSchema)]
pub struct ProviderPatch {
    name: Option<String>,
    protocol: Option<Protocol>,
    base_url: Option<String>,
    /// Null removes it. It must be given again when `base_url` moves to another host.
    #[serde(default, deserialize_with = "present")]
    #[schema(value_type = Option<String>, format = Password)]
    key: Option<Option<SecretString>>,
    dialect: Option<Dialect>,
}

/// A stored provider, or the address and the key of one that is not stored yet.
#[derive(Deserialize, ToSchema)]
pub struct Discovery {
    provider_id: Option<Uuid>,
    #[serde(default)]
    protocol: Protocol,
    base_url: Option<String>,
    #[schema(value_type = Option<String>, format = Password)]
    key: Option<SecretString>,
}

/// The providers, oldest first. For admins.
#[utoipa::path(get, path = "/providers", tag = "models", params(Paging),
    responses((status = OK, body = Page<Provider>)))]
pub async fn list_providers(
    State(app): State<App>,
    _: Admin,
    paging: Paging,
) -> Result<Json<Page<Provider>>> {
    Ok(paging
        .page(providers::list(&app.store, paging.cursor()?, paging.rows()).await?, |provider| provider.id))
}

/// Add a provider. For admins.
#[utoipa::path(post, path = "/providers", tag = "models", request_body = NewProvider,
    responses((status = CREATED, body = Provider)))]
pub async fn create_provider(
    State(app): State<App>,
    Admin(caller): Admin,
    Json(new): Json<NewProvider>,
) -> Result<(StatusCode, Json<Provider>)> {
    let NewProvider { name, protocol, base_url, key, dialect } = new;
    let fields = ProviderFields { name, protocol, base_url, dialect };
    Ok((StatusCode::CREATED, save(&app, caller, Uuid::now_v7(), fields, Some(key)).await?))
}

/// Change a provider. For admins.
#[utoipa::path(patch, path = "/providers/{id}", tag = "models", params(("id" = Uuid, Path)),
    request_body = ProviderPatch, responses((status = OK, body = Provider)))]
pub async fn update_provider(
    State(app): State<App>,
    Admin(caller): Admin,
    PathId(id): PathId,
    Json(patch): Json<ProviderPatch>,
) -> Result<Json<Provider>> {
    let old = load(&app, id).await?;
    let origin = |address: &str| url::Url::parse(address).ok().map(|url| url.origin());
    let moves = patch.base_url.as_deref().is_some_and(|new| origin(new) != origin(&old.base_url));
    // Otherwise a stored key could be read, by having it sent to a server of one's own.
    if moves && old.has_key && patch.key.is_none() {
        return Err(Problem::invalid("key", "must be given again when base_url moves to another host"));
    }
    let fields = ProviderFields {
        name: patch.name.unwrap_or(old.name),
        protocol: patch.protocol.unwrap_or(old.protocol),
        base_url: patch.base_url.unwrap_or(old.base_url),
        dialect: patch.dialect.unwrap_or(old.dialect),
    };
    save(&app, caller, id, fields, patch.key).await
}

/// Remove a provider and its models. For admins.
#[utoipa::path(delete, path = "/providers/{id}", tag = "models", params(("id" = Uuid, Path)),
    responses((status = NO_CONTENT)))]
pub async fn delete_provider(
    State(app): State<App>,
    Admin(caller): Admin,
    PathId(id): PathId,
) -> Result<StatusCode> {
    let provider = load(&app, id).await?;
    providers::delete(&app.store, id).await?;
    caller
        .did(Deed::Deleted, format!("Removed the provider {}", provider.name))
        .about(id)
        .record(&app.store)
        .await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Ask a provider which models it offers. This stores nothing. For admins.
#[utoipa::path(post, path = "/providers/discover", tag = "models", request_body = Discovery,
    responses((status = OK, body = Page<OfferedModel>)))]
pub async fn discover_models(
    State(app): State<App>,
    _: Admin,
    Json(asked): Json<Discovery>,
) -> Result<Json<Page<OfferedModel>>> {
    let (protocol, base_url, key) = match asked.provider_id {
        Some(id) => {
            let stored = load(&app, id).await?;
            (stored.protocol, stored.base_url, providers::key(&app.store, id).await?)
        }
        None => (asked.protocol, checked_url(&asked.base_url.unwrap_or_default())?, checked_key(asked.key)?),
    };
    let endpoint = Endpoint {
        protocol,
        base_url,
        key,
        dialect: Dialect::default(),
        model: String::new(),
        max_output_tokens: None,
        effort: None,
        source: String::new(),
    };
    let client = stoa_models::Client::new(MAX_SILENCE).map_err(Problem::internal)?;
    let failed = |error| Problem::new(StatusCode::UNPROCESSABLE_ENTITY, "provider_failed", error);
    Ok(Json(Page { items: client.discover(&endpoint).await.map_err(failed)?, next_cursor: None }))
}

fn checked_url(typed: &str) -> Result<String> {
    check_base_url(typed).map_err(|complaint| Problem::invalid("base_url", complaint))
}

fn checked_key(typed: Option<SecretString>) -> Result<Option<SecretString>> {
    let key = check_key(typed.as_ref().map_or("", |key| key.expose_secret()));
    Ok(key.map_err(|complaint| Problem::invalid("key", complaint))?.map(Into::into))
}

async fn load(app: &App, id: Uuid) -> Result<Provider> {
    providers::get(&app.store, id).await?.ok_or(Problem::not_found("provider"))
}

async fn save(
    app: &App,
    caller: Caller,
    id: Uuid,
    typed: ProviderFields,
    key: Option<Option<SecretString>>,
) -> Result<Json<Provider>> {
    let fields = ProviderFields {
        name: label("name", &typed.name)?,
        base_url: checked_url(&typed.base_url)?,
        ..typed
    };
    let key = key.map(checked_key).transpose()?;
    providers::save(&app.store, id, &fields, key.as_ref().map(Option::as_ref)).await?;
    let summary = format!(
        "Saved the provider {}, at {}{}",
        fields.name,
        fields.base_url,
        if key.is_some() { ", and its key" } else { "" }
    );
    caller.did(Deed::SettingsChanged, summary).about(id).record(&app.store).await?;
    load(app, id).await.map(Json)
}
