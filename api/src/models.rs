//! The team's models.

use axum::extract::State;
use axum::http::StatusCode;
use serde::Deserialize;
use stoa_core::activity::Deed;
use stoa_core::models::{Effort, Model};
use stoa_core::usage::Prices;
use stoa_store::models::{self, ModelFields};
use utoipa::ToSchema;
use uuid::Uuid;

use crate::App;
use crate::access::{Admin, Caller};
use crate::extract::{Json, Page, Paging, PathId, label, present};
use crate::problem::{Problem, Result};

/// Keeps every sum of costs finite.
const MAX_PRICE: f64 = 1e6;

#[derive(Deserialize, ToSchema)]
pub struct NewModel {
    provider_id: Uuid,
    /// The provider's own name for it.
    name: String,
    context_window: Option<i32>,
    max_output_tokens: Option<i32>,
    effort: Option<Effort>,
    prices: Option<Prices>,
    /// The team's first model becomes its default anyway.
    #[serde(default)]
    is_default: bool,
}

/// What is left out stays as it is, and null removes a value.
#[derive(Deserialize, ToSchema)]
pub struct ModelPatch {
    name: Option<String>,
    #[serde(default, deserialize_with = "present")]
    context_window: Option<Option<i32>>,
    #[serde(default, deserialize_with = "present")]
    max_output_tokens: Option<Option<i32>>,
    #[serde(default, deserialize_with = "present")]
    effort: Option<Option<Effort>>,
    #[serde(default, deserialize_with = "present")]
    prices: Option<Option<Prices>>,
    /// True makes it the team's default.
    #[serde(default)]
    is_default: bool,
}

/// The models, oldest first.
#[utoipa::path(get, path = "/models", tag = "models", params(Paging), responses((status = OK, body = Page<Model>)))]
pub async fn list_models(State(app): State<App>, _: Caller, paging: Paging) -> Result<Json<Page<Model>>> {
    Ok(paging.page(models::list(&app.store, paging.cursor()?, paging.rows()).await?, |model| model.id))
}

/// Add a model. For admins.
#[utoipa::path(post, path = "/models", tag = "models", request_body = NewModel,
    responses((status = CREATED, body = Model)))]
pub async fn create_model(
    State(app): State<App>,
    Admin(caller): Admin,
    Json(new): Json<NewModel>,
) -> Result<(StatusCode, Json<Model>)> {
    let NewModel { provider_id, name, context_window, max_output_tokens, effort, prices, is_default } = new;
    let fields = ModelFields { provider_id, name, context_window, max_output_tokens, effort, prices };
    Ok((StatusCode::CREATED, save(&app, caller, Uuid::now_v7(), fields, is_default).await?))
}

/// Change a model. For admins.
#[utoipa::path(patch, path = "/models/{id}", tag = "models", params(("id" = Uuid, Path)),
    request_body = ModelPatch, responses((status = OK, body = Model)))]
pub async fn update_model(
    State(app): State<App>,
    Admin(caller): Admin,
    PathId(id): PathId,
    Json(patch): Json<ModelPatch>,
) -> Result<Json<Model>> {
    let old = load(&app, id).await?;
    let fields = ModelFields {
        provider_id: old.provider_id,
        name: patch.name.unwrap_or(old.name),
        context_window: patch.context_window.unwrap_or(old.context_window),
        max_output_tokens: patch.max_output_tokens.unwrap_or(old.max_output_tokens),
        effort: patch.effort.unwrap_or(old.effort),
        prices: patch.prices.unwrap_or(old.prices),
    };
    save(&app, caller, id, fields, patch.is_default).await
}

/// Remove a model. Sessions that had chosen it go back to the default. For admins.
#[utoipa::path(delete, path = "/models/{id}", tag = "models", params(("id" = Uuid, Path)),
    responses((status = NO_CONTENT)))]
pub async fn delete_model(
    State(app): State<App>,
    Admin(caller): Admin,
    PathId(id): PathId,
) -> Result<StatusCode> {
    let model = load(&app, id).await?;
    models::delete(&app.store, id).await?;
    caller
        .did(Deed::Deleted, format!("Removed the model {}", model.name))
        .about(id)
        .record(&app.store)
        .await?;
    Ok(StatusCode::NO_CONTENT)
}

async fn load(app: &App, id: Uuid) -> Result<Model> {
    models::get(&app.store, id).await?.ok_or(Problem::not_found("model"))
}

async fn save(
    app: &App,
    caller: Caller,
    id: Uuid,
    typed: ModelFields,
    make_default: bool,
) -> Result<Json<Model>> {
    let fields = ModelFields { name: label("name", &typed.name)?, ..typed };
    for (field, tokens) in
        [("context_window", fields.context_window), ("max_output_tokens", fields.max_output_tokens)]
    {
        if tokens.is_some_and(|tokens| tokens < 1) {
            return Err(Problem::invalid(field, "must be at least 1"));
        }
    }
    let prices =
        fields.prices.iter().flat_map(|it| [Some(it.input), Some(it.output), it.cache_read, it.cache_write]);
    if !prices.flatten().all(|price| (0.0..=MAX_PRICE).contains(&price)) {
        return Err(Problem::invalid("prices", format!("must be from 0 to {MAX_PRICE}")));
    }
    models::save(&app.store, id, &fields, make_default).await?;
    caller
        .did(Deed::SettingsChanged, format!("Saved the model {}", fields.name))
        .about(id)
        .record(&app.store)
        .await?;
    load(app, id).await.map(Json)
}
