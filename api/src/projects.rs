//! Projects and their members.

use axum::extract::State;
use axum::http::StatusCode;
use serde::Deserialize;
use stoa_core::access::{Action, Scope};
use stoa_core::activity::Deed;
use stoa_core::projects::{Member, Project, ProjectColor, ProjectRole};
use stoa_store::projects;
use utoipa::{IntoParams, ToSchema};

use crate::App;
use crate::access::{Caller, Manageable, Readable};
use crate::extract::{Json, Page, Paging, PathId, Query, label};
use crate::problem::Result;

#[derive(Deserialize, ToSchema)]
pub struct NewProject {
    name: String,
    #[serde(default)]
    color: ProjectColor,
}

/// What is left out stays as it is.
#[derive(Deserialize, ToSchema)]
pub struct ProjectPatch {
    name: Option<String>,
    color: Option<ProjectColor>,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Deletion {
    /// What becomes of its sessions and workspaces. With `keep`, the default, they become your own.
    contents: Option<Contents>,
}

#[derive(PartialEq, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Contents {
    Keep,
    Delete,
}

#[derive(Deserialize, ToSchema)]
pub struct Membership {
    role: ProjectRole,
}

/// The projects that you are a member of, oldest first.
#[utoipa::path(get, path = "/projects", tag = "projects", params(Paging),
    responses((status = OK, body = Page<Project>)))]
pub async fn list_projects(
    State(app): State<App>,
    caller: Caller,
    paging: Paging,
) -> Result<Json<Page<Project>>> {
    let projects = projects::list(&app.store, caller.actor.id, paging.cursor()?, paging.rows()).await?;
    Ok(paging.page(projects, |project| project.id))
}

/// Create a project, which you then own.
#[utoipa::path(post, path = "/projects", tag = "projects", request_body = NewProject,
    responses((status = CREATED, body = Project)))]
pub async fn create_project(
    State(app): State<App>,
    caller: Caller,
    Json(new): Json<NewProject>,
) -> Result<(StatusCode, Json<Project>)> {
    let project = projects::create(&app.store, caller.actor.id, label("name", &new.name)?, new.color).await?;
    let created = caller.did(Deed::ProjectCreated, format!("Created the project {}", project.name));
    created.about(project.id).within(Scope::project(project.id)).record(&app.store).await?;
    Ok((StatusCode::CREATED, Json(project)))
}

/// A project.
#[utoipa::path(get, path = "/projects/{id}", tag = "projects", params(("id" = Uuid, Path)),
    responses((status = OK, body = Project)))]
pub async fn get_project(project: Readable<Project>) -> Json<Project> {
    Json(project.row)
}

/// Rename or recolour a project. For owners.
#[utoipa::path(patch, path = "/projects/{id}", tag = "projects", params(("id" = Uuid, Path)), request_body = ProjectPatch,
    responses((status = OK, body = Project)))]
pub async fn update_project(
    State(app): State<App>,
    project: Manageable<Project>,
    Json(patch): Json<ProjectPatch>,
) -> Result<Json<Project>> {
    let name = patch.name.map(|name| label("name", &name)).transpose()?;
    projects::update(&app.store, project.row.id, name.as_deref(), patch.color).await?;
    if let Some(name) = name.filter(|name| *name != project.row.name) {
        project
            .record(
                &app.store,
                Deed::SettingsChanged,
                project.row.id,
                format!("Renamed the project {} to {name}", project.row.name),
            )
            .await?;
    }
    project.caller.load(&app.store, project.row.id, Action::Read).await.map(Json)
}

/// Delete a project. Refused while one of its runs is unfinished. For owners.
#[utoipa::path(delete, path = "/projects/{id}", tag = "projects", params(("id" = Uuid, Path), Deletion), responses((status = NO_CONTENT)))]
pub async fn delete_project(
    State(app): State<App>,
    project: Manageable<Project>,
    Query(deletion): Query<Deletion>,
) -> Result<StatusCode> {
    let heir = (deletion.contents != Some(Contents::Delete)).then_some(project.caller.actor.id);
    projects::delete(&app.store, project.row.id, heir).await?;
    let summary = format!(
        "Deleted the project {}, {}",
        project.row.name,
        if heir.is_some() { "and kept its contents" } else { "with its contents" }
    );
    project.record(&app.store, Deed::Deleted, project.row.id, summary).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// A project's members.
#[utoipa::path(get, path = "/projects/{id}/members", tag = "projects", params(("id" = Uuid, Path), Paging),
    responses((status = OK, body = Page<Member>)))]
pub async fn list_members(
    State(app): State<App>,
    project: Readable<Project>,
    paging: Paging,
) -> Result<Json<Page<Member>>> {
    let members = projects::members(&app.store, project.row.id, paging.cursor()?, paging.rows()).await?;
    Ok(paging.page(members, |member| member.user_id))
}

/// Add a member, or change their role. For owners.
#[utoipa::path(put, path = "/projects/{id}/members/{user_id}", tag = "projects",
    params(("id" = Uuid, Path), ("user_id" = Uuid, Path)), request_body = Membership,
    responses((status = OK, body = Member)))]
pub async fn set_member(
    State(app): State<App>,
    project: Manageable<Project>,
    PathId(user_id): PathId<1>,
    Json(Membership { role }): Json<Membership>,
) -> Result<Json<Member>> {
    let user = crate::users::load(&app, user_id).await?;
    projects::set_member(&app.store, project.row.id, user_id, Some(role), project.caller.actor.id).await?;
    project
        .record(&app.store, Deed::MemberSet, user_id, format!("Gave {} the role {role}", user.email))
        .await?;
    Ok(Json(Member { user_id, name: user.name, email: user.email, status: user.status, role }))
}

/// Remove a member, whose streams and runs in it end. Owners may remove anyone, and anyone may leave.
#[utoipa::path(delete, path = "/projects/{id}/members/{user_id}", tag = "projects",
    params(("id" = Uuid, Path), ("user_id" = Uuid, Path)), responses((status = NO_CONTENT)))]
pub async fn remove_member(
    State(app): State<App>,
    project: Readable<Project>,
    PathId(user_id): PathId<1>,
) -> Result<StatusCode> {
    if user_id != project.caller.actor.id {
        project.caller.check(&app.store, Scope::project(project.row.id), Action::Manage, "project").await?;
    }
    projects::set_member(&app.store, project.row.id, user_id, None, project.caller.actor.id).await?;
    let summary = format!("Removed {} from the project", crate::users::load(&app, user_id).await?.email);
    project.record(&app.store, Deed::MemberRemoved, user_id, summary).await?;
    Ok(StatusCode::NO_CONTENT)
}
