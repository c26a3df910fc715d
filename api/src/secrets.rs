//! A workspace's secrets.

use axum::extract::{Path, State};
use axum::http::StatusCode;
use serde::Deserialize;
use stoa_core::activity::Deed;
use stoa_core::network::{MAX_SECRET_BYTES, MIN_SECRET_CHARS, Secret, check_variable_name};
use stoa_core::workspaces::Workspace;
use stoa_store::network;
use utoipa::ToSchema;

use crate::App;
use crate::access::{Readable, Writable};
use crate::extract::{Json, Page};
use crate::problem::{Problem, Result};
use crate::workspaces::refuse_copy;

const MAX_SECRETS: usize = 50;

#[derive(Deserialize, ToSchema)]
pub struct SecretValue {
    value: String,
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
