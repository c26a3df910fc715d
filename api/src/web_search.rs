//! The team's search engine.

use axum::extract::State;
use secrecy::SecretString;
use serde::Deserialize;
use stoa_core::activity::Deed;
use stoa_core::models::{check_base_url, check_key};
use stoa_core::network::{SearchEngine, WebSearchSettings};
use stoa_store::web_search;
use utoipa::ToSchema;

use crate::App;
use crate::access::Admin;
use crate::extract::Json;
use crate::problem::{Problem, Result};

#[derive(Deserialize, ToSchema)]
pub struct NewWebSearchSettings {
    /// Null turns `web_search` off.
    engine: Option<SearchEngine>,
    /// SearXNG needs it. For the others it takes the place of their public address.
    url: Option<String>,
    /// Brave and Tavily need it. Left out, the stored one stays if the engine and the address do.
    key: Option<String>,
}

/// The engine behind `web_search`. For admins.
#[utoipa::path(get, path = "/team/web-search", tag = "settings", responses((status = OK, body = WebSearchSettings)))]
pub async fn get_web_search(State(app): State<App>, _: Admin) -> Result<Json<WebSearchSettings>> {
    Ok(Json(web_search::get(&app.store).await?.0))
}

/// Choose the engine behind `web_search`. For admins.
#[utoipa::path(put, path = "/team/web-search", tag = "settings", request_body = NewWebSearchSettings,
    responses((status = OK, body = WebSearchSettings)))]
pub async fn set_web_search(
    State(app): State<App>,
    Admin(caller): Admin,
    Json(new): Json<NewWebSearchSettings>,
) -> Result<Json<WebSearchSettings>> {
    let url = new.url.filter(|url| new.engine.is_some() && !url.trim().is_empty());
    let url = url.map(|url| check_base_url(&url)).transpose().map_err(|it| Problem::invalid("url", it))?;
    let given =
        check_key(new.key.as_deref().unwrap_or_default()).map_err(|it| Problem::invalid("key", it))?;
    let (old, old_key) = web_search::get(&app.store).await?;
    let kept = old_key.filter(|_| (old.engine, &old.url) == (new.engine, &url));
    let key = match new.engine {
        None => None,
        Some(SearchEngine::Searxng) => {
            url.as_ref().map(|_| None).ok_or(Problem::invalid("url", "must be given for SearXNG"))?
        }
        Some(_) => Some(
            given
                .map(SecretString::from)
                .or(kept)
                .ok_or(Problem::invalid("key", "must be given for this engine"))?,
        ),
    };
    let settings = WebSearchSettings { engine: new.engine, url, has_key: key.is_some() };
    web_search::set(&app.store, &settings, key.as_ref()).await?;
    let engine = new.engine.map_or("none".to_owned(), |engine| engine.to_string());
    caller
        .did(Deed::SettingsChanged, format!("Set the search engine to {engine}"))
        .record(&app.store)
        .await?;
    Ok(Json(settings))
}
