//! A workspace's network and secrets, and the team's search engine.

use axum::extract::{Path, State};
use axum::http::StatusCode;
use secrecy::SecretString;
use serde::Deserialize;
use stoa_core::activity::Deed;
use stoa_core::models::{check_base_url, check_key};
use stoa_core::network::{
    MAX_SECRET_BYTES, MIN_SECRET_CHARS, SearchEngine, Secret, WebSearchSettings, check_host,
    check_variable_name,
};
use stoa_core::workspaces::Workspace;
use stoa_store::{network, workspaces};
use utoipa::ToSchema;

use crate::App;
use crate::access::{Admin, Manageable, Readable, Writable};
use crate::extract::{Json, Page, distinct};
use crate::problem::{Problem, Result};
use crate::workspaces::refuse_copy;

const MAX_HOSTS: usize = 500;
const MAX_SECRETS: usize = 50;

#[derive(Deserialize, ToSchema)]
pub struct NetworkSettings {
    /// Each also covers the hosts beneath it. Null allows any, and an empty list closes the network.
    #[serde(deserialize_with = "Option::deserialize")]
    #[schema(required = true)]
    allowed_hosts: Option<Vec<String>>,
}

#[derive(Deserialize, ToSchema)]
pub struct SecretValue {
    value: String,
}

#[derive(Deserialize, ToSchema)]
pub struct NewWebSearchSettings {
    /// Null turns `web_search` off.
    engine: Option<SearchEngine>,
    /// SearXNG needs it. For the others it takes the place of their public address.
    url: Option<String>,
    /// Brave and Tavily need it. Left out, the stored one stays if the engine and the address do.
    key: Option<String>,
}

/// Narrow, close or open a workspace's network. It holds from the next call on.
#[utoipa::path(put, path = "/workspaces/{id}/network", tag = "workspaces", params(("id" = Uuid, Path)),
    request_body = NetworkSettings, responses((status = OK, body = Workspace)))]
pub async fn set_network(
    State(app): State<App>,
    workspace: Manageable<Workspace>,
    Json(settings): Json<NetworkSettings>,
) -> Result<Json<Workspace>> {
    refuse_copy(&workspace.row)?;
    let host = |typed: &String| {
        check_host(typed).ok_or_else(|| {
            Problem::invalid("allowed_hosts", format!("has “{typed}”, which is not a host's name"))
        })
    };
    let hosts = settings.allowed_hosts.map(|typed| match typed.len() {
        ..=MAX_HOSTS => {
            typed.iter().filter(|it| !it.trim().is_empty()).map(host).collect::<Result<_>>().map(distinct)
        }
        _ => Err(Problem::invalid("allowed_hosts", format!("may have at most {MAX_HOSTS} hosts"))),
    });
    let hosts: Option<Vec<String>> = hosts.transpose()?;
    network::set_allowed_hosts(&app.store, &workspace.row, hosts.as_deref()).await?;
    let reach = match hosts {
        None => "any host".to_owned(),
        Some(hosts) if hosts.is_empty() => "no host".to_owned(),
        // Admins read the log.
        Some(_) if workspace.row.scope().id == workspace.caller.actor.id => {
            "only the hosts on its list".to_owned()
        }
        Some(hosts) => hosts.join(", "),
    };
    let summary = format!("Let the workspace {} reach {reach}", workspace.row.name);
    workspace.record(&app.store, Deed::SettingsChanged, workspace.row.id, summary).await?;
    workspaces::get(&app.store, workspace.row.id).await?.map(Json).ok_or(Problem::not_found("workspace"))
}

/// The names of a workspace's secrets.
#[utoipa::path(get, path = "/workspaces/{id}/secrets", tag = "workspaces", params(("id" = Uuid, Path)),
    responses((status = OK, body = Page<Secret>)))]
pub async fn list_secrets(
    State(app): State<App>,
    workspace: Readable<Workspace>,
) -> Result<Json<Page<Secret>>> {
    Ok(Json(Page { items: network::secrets(&app.store, workspace.row.id).await?, next_cursor: None }))
}

/// Store a secret, which the workspace's commands get as a variable of this name.
#[utoipa::path(put, path = "/workspaces/{id}/secrets/{name}", tag = "workspaces",
    params(("id" = Uuid, Path), ("name" = String, Path)), request_body = SecretValue, responses((status = OK, body = Secret)))]
pub async fn set_secret(
    State(app): State<App>,
    workspace: Writable<Workspace>,
    name: std::result::Result<Path<(String, String)>, axum::extract::rejection::PathRejection>,
    Json(secret): Json<SecretValue>,
) -> Result<Json<Secret>> {
    refuse_copy(&workspace.row)?;
    let (name, value) = (variable(name.ok())?, secret.value.trim());
    if value.chars().count() < MIN_SECRET_CHARS || value.len() > MAX_SECRET_BYTES {
        return Err(Problem::invalid(
            "value",
            format!("must have at least {MIN_SECRET_CHARS} characters, and at most {MAX_SECRET_BYTES} bytes"),
        ));
    }
    if network::secrets(&app.store, workspace.row.id).await?.iter().filter(|it| it.name != name).count()
        >= MAX_SECRETS
    {
        return Err(Problem::invalid(
            "name",
            format!("cannot be added: a workspace may have {MAX_SECRETS} secrets"),
        ));
    }
    let secret = network::set_secret(&app.store, &workspace.row, &name, &value.into()).await?;
    let summary = format!("Set the secret {name} of the workspace {}", workspace.row.name);
    workspace.record(&app.store, Deed::SecretSet, workspace.row.id, summary).await?;
    Ok(Json(secret))
}

/// Remove a secret.
#[utoipa::path(delete, path = "/workspaces/{id}/secrets/{name}", tag = "workspaces",
    params(("id" = Uuid, Path), ("name" = String, Path)), responses((status = NO_CONTENT)))]
pub async fn delete_secret(
    State(app): State<App>,
    workspace: Writable<Workspace>,
    name: std::result::Result<Path<(String, String)>, axum::extract::rejection::PathRejection>,
) -> Result<StatusCode> {
    let name = variable(name.ok())?;
    network::delete_secret(&app.store, &workspace.row, &name).await?;
    let summary = format!("Removed the secret {name} of the workspace {}", workspace.row.name);
    workspace.record(&app.store, Deed::SecretRemoved, workspace.row.id, summary).await?;
    Ok(StatusCode::NO_CONTENT)
}

fn variable(path: Option<Path<(String, String)>>) -> Result<String> {
    let name = path.map(|Path((_, name))| name.trim().to_owned()).unwrap_or_default();
    check_variable_name(&name).map(|()| name).map_err(|complaint| Problem::invalid("name", complaint))
}

/// The engine behind `web_search`. For admins.
#[utoipa::path(get, path = "/team/web-search", tag = "settings", responses((status = OK, body = WebSearchSettings)))]
pub async fn get_web_search(State(app): State<App>, _: Admin) -> Result<Json<WebSearchSettings>> {
    Ok(Json(network::web_search(&app.store).await?.0))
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
    let (old, old_key) = network::web_search(&app.store).await?;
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
    network::set_web_search(&app.store, &settings, key.as_ref()).await?;
    let engine = new.engine.map_or("none".to_owned(), |engine| engine.to_string());
    caller
        .did(Deed::SettingsChanged, format!("Set the search engine to {engine}"))
        .record(&app.store)
        .await?;
    Ok(Json(settings))
}
