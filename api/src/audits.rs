//! The audit of a profile's instructions in a workspace. Whoever can see the workspace can see all that it quotes.

use std::time::Duration;

use axum::extract::rejection::PathRejection;
use axum::extract::{Path, State};
use axum::http::StatusCode;
use serde::Deserialize;
use stoa_core::audit::{Audit, AuditScope};
use stoa_core::profiles::DEFAULT_PROFILE;
use stoa_core::workspaces::Workspace;
use stoa_store::audits;
use utoipa::{IntoParams, ToSchema};
use uuid::Uuid;

use crate::App;
use crate::access::{Readable, Writable};
use crate::extract::{Json, Query};
use crate::problem::{Problem, Result};

type FindingPath = Result<Path<(Uuid, String)>, PathRejection>;

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct OfProfile {
    /// The built-in one unless given.
    profile_id: Option<Uuid>,
}

#[derive(Deserialize, ToSchema)]
pub struct NewAudit {
    /// One of the workspace's owner's, or the team's. The built-in one unless given.
    profile_id: Option<Uuid>,
    /// `full` unless given.
    scope: Option<AuditScope>,
}

/// The last audit of a profile in this workspace.
#[utoipa::path(get, path = "/workspaces/{id}/audit", tag = "audit", params(("id" = Uuid, Path), OfProfile), responses((status = OK, body = Audit)))]
pub async fn get_audit(
    State(app): State<App>,
    workspace: Readable<Workspace>,
    Query(of): Query<OfProfile>,
) -> Result<Json<Audit>> {
    stoa_store::plugins::require(&app.store, stoa_core::plugins::NORTHSTAR).await?;
    Ok(Json(audits::get(&app.store, workspace.row.id, of.profile_id.unwrap_or(DEFAULT_PROFILE)).await?))
}

/// Have a worker audit a profile in this workspace. Its report takes the last one's place.
#[utoipa::path(post, path = "/workspaces/{id}/audit", tag = "audit", params(("id" = Uuid, Path)), request_body = NewAudit,
    responses((status = ACCEPTED, body = Audit)))]
pub async fn start_audit(
    State(app): State<App>,
    workspace: Writable<Workspace>,
    Json(new): Json<NewAudit>,
) -> Result<(StatusCode, Json<Audit>)> {
    stoa_store::plugins::require(&app.store, stoa_core::plugins::NORTHSTAR).await?;
    let profile_id = new.profile_id.unwrap_or(DEFAULT_PROFILE);
    audits::ask(&app.store, &workspace.row, profile_id, new.scope.unwrap_or_default(), Duration::ZERO)
        .await?;
    Ok((StatusCode::ACCEPTED, Json(audits::get(&app.store, workspace.row.id, profile_id).await?)))
}

/// Dismiss a finding, for everyone here, until one of its passages changes.
#[utoipa::path(put, path = "/workspaces/{id}/audit/dismissals/{finding_id}", tag = "audit",
    params(("id" = Uuid, Path), ("finding_id" = String, Path)), responses((status = NO_CONTENT)))]
pub async fn dismiss_finding(
    State(app): State<App>,
    workspace: Writable<Workspace>,
    path: FindingPath,
) -> Result<StatusCode> {
    stoa_store::plugins::require(&app.store, stoa_core::plugins::NORTHSTAR).await?;
    audits::set_dismissed(&app.store, &workspace.row, &finding_id(path)?, true).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Bring a dismissed finding back.
#[utoipa::path(delete, path = "/workspaces/{id}/audit/dismissals/{finding_id}", tag = "audit",
    params(("id" = Uuid, Path), ("finding_id" = String, Path)), responses((status = NO_CONTENT)))]
pub async fn restore_finding(
    State(app): State<App>,
    workspace: Writable<Workspace>,
    path: FindingPath,
) -> Result<StatusCode> {
    stoa_store::plugins::require(&app.store, stoa_core::plugins::NORTHSTAR).await?;
    audits::set_dismissed(&app.store, &workspace.row, &finding_id(path)?, false).await?;
    Ok(StatusCode::NO_CONTENT)
}

fn finding_id(path: FindingPath) -> Result<String> {
    let id = path.ok().map(|Path((_, id))| id);
    id.filter(|id| id.len() == 16 && id.bytes().all(|byte| byte.is_ascii_hexdigit()))
        .ok_or(Problem::not_found("finding"))
}
