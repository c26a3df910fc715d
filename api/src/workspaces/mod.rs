//! Workspaces.

pub mod archive;
pub mod files;

use std::path::Path;

use axum::extract::State;
use axum::http::StatusCode;
use serde::{Deserialize, Serialize};
use stoa_core::access::{Action, Scope};
use stoa_core::activity::Deed;
use stoa_core::workspaces::Workspace;
use stoa_store::workspaces;
use utoipa::ToSchema;
use uuid::Uuid;

use crate::App;
use crate::access::{Admin, Caller, Manageable, Readable, Writable};
use crate::extract::{Json, Page, Paging, label};
use crate::problem::{Problem, Result};

#[derive(Deserialize, ToSchema)]
pub struct NewWorkspace {
    name: String,
    /// Without it the workspace is your own.
    project_id: Option<Uuid>,
    /// For admins: an existing folder on the server, or a link to one, that lies under a configured root.
    path: Option<String>,
}

/// What is left out stays as it is.
#[derive(Deserialize, ToSchema)]
pub struct WorkspacePatch {
    name: Option<String>,
    /// True makes it its owner's default.
    #[serde(default)]
    is_default: bool,
}

#[derive(Serialize, ToSchema)]
pub struct WorkspaceRoots {
    roots: Vec<String>,
}

/// Your workspaces and your projects', oldest first.
#[utoipa::path(get, path = "/workspaces", tag = "workspaces", params(Paging), responses((status = OK, body = Page<Workspace>)))]
pub async fn list_workspaces(
    State(app): State<App>,
    caller: Caller,
    paging: Paging,
) -> Result<Json<Page<Workspace>>> {
    let scopes = caller.scopes(&app.store, None).await?;
    let workspaces = workspaces::list(&app.store, &scopes, paging.cursor()?, paging.rows()).await?;
    Ok(paging.page(workspaces, |workspace| workspace.id))
}

/// Create an empty workspace, or register an existing folder as one.
#[utoipa::path(post, path = "/workspaces", tag = "workspaces", request_body = NewWorkspace,
    responses((status = CREATED, body = Workspace)))]
pub async fn create_workspace(
    State(app): State<App>,
    caller: Caller,
    Json(new): Json<NewWorkspace>,
) -> Result<(StatusCode, Json<Workspace>)> {
    let (scope, name) = (Scope::of(caller.actor.id, new.project_id), label("name", &new.name)?);
    caller.check(&app.store, scope, Action::Write, "project").await?;
    let path = match new.path {
        Some(path) => Some(registrable(&app, caller.as_admin()?, path.trim()).await?),
        None => None,
    };
    let workspace = workspaces::create(&app.store, scope, &name, path.as_deref()).await?;
    if let Some(path) = path {
        let summary = format!("Registered {path} as the workspace {name}");
        caller
            .did(Deed::SettingsChanged, summary)
            .about(workspace.id)
            .within(scope)
            .record(&app.store)
            .await?;
    }
    Ok((StatusCode::CREATED, Json(workspace)))
}

/// A workspace, or a task's own copy of one.
#[utoipa::path(get, path = "/workspaces/{id}", tag = "workspaces", params(("id" = Uuid, Path)), responses((status = OK, body = Workspace)))]
pub async fn get_workspace(workspace: Readable<Workspace>) -> Json<Workspace> {
    Json(workspace.row)
}

pub fn refuse_copy(workspace: &Workspace) -> Result<()> {
    let detail = "This is a task's own copy, which follows its original. Change that, or the task.";
    workspace.copy_of.map_or(Ok(()), |_| Err(Problem::new(StatusCode::CONFLICT, "is_copy", detail)))
}

/// Rename a workspace, or make it the default.
#[utoipa::path(patch, path = "/workspaces/{id}", tag = "workspaces", params(("id" = Uuid, Path)),
    request_body = WorkspacePatch, responses((status = OK, body = Workspace)))]
pub async fn update_workspace(
    State(app): State<App>,
    workspace: Writable<Workspace>,
    Json(patch): Json<WorkspacePatch>,
) -> Result<Json<Workspace>> {
    refuse_copy(&workspace.row)?;
    let name = patch.name.map(|name| label("name", &name)).transpose()?;
    Ok(Json(workspaces::update(&app.store, &workspace.row, name.as_deref(), patch.is_default).await?))
}

/// Delete a workspace and, unless it is a registered folder, its files. Its sessions go on in the default one.
#[utoipa::path(delete, path = "/workspaces/{id}", tag = "workspaces", params(("id" = Uuid, Path)),
    responses((status = NO_CONTENT)))]
pub async fn delete_workspace(
    State(app): State<App>,
    workspace: Manageable<Workspace>,
) -> Result<StatusCode> {
    refuse_copy(&workspace.row)?;
    workspaces::delete(&app.store, &workspace.row).await?;
    workspace
        .record(
            &app.store,
            Deed::Deleted,
            workspace.row.id,
            format!("Deleted the workspace {}", workspace.row.name),
        )
        .await?;
    Ok(StatusCode::NO_CONTENT)
}

/// The folders under which existing ones may be registered. For admins.
#[utoipa::path(get, path = "/workspace-roots", tag = "workspaces", responses((status = OK, body = WorkspaceRoots)))]
pub async fn get_workspace_roots(State(app): State<App>, _: Admin) -> Json<WorkspaceRoots> {
    Json(WorkspaceRoots {
        roots: app.settings.workspace_roots.iter().map(|root| root.display().to_string()).collect(),
    })
}

/// The folder that a path leads to. A link is followed now, so changing it later changes nothing.
async fn registrable(app: &App, _: Admin, typed: &str) -> Result<String> {
    let is_allowed = |folder: &Path| {
        let data = app.store.volume.root();
        let is_under_root = app.settings.workspace_roots.iter().any(|root| folder.starts_with(root));
        is_under_root && folder.is_dir() && !folder.starts_with(data) && !data.starts_with(folder)
    };
    let folder = tokio::fs::canonicalize(typed)
        .await
        .ok()
        .filter(|folder| typed.starts_with('/') && is_allowed(folder));
    // One answer for all of these, which tells nothing about the rest of the server.
    folder.and_then(|folder| folder.into_os_string().into_string().ok()).ok_or_else(|| {
        Problem::invalid(
            "path",
            "must lead to an existing folder under one of STOA_WORKSPACE_ROOTS, apart from Stoa's own data",
        )
    })
}
