//! Sessions.

pub mod export;
pub mod fork;
pub mod import;
pub mod reading;

use axum::extract::State;
use axum::http::StatusCode;
use serde::Deserialize;
use stoa_core::access::{Action, Scope};
use stoa_core::activity::Deed;
use stoa_core::models::Effort;
use stoa_core::sessions::{Session, SessionKind, normalise_tag};
use stoa_core::text::storable;
use stoa_core::tools::Toolset;
use stoa_store::sessions;
use utoipa::{IntoParams, ToSchema};
use uuid::Uuid;

use crate::App;
use crate::access::{Caller, Readable, Writable};
use crate::extract::{Json, Page, Paging, Place, Query, distinct, label, present};
use crate::problem::{Problem, Result};

/// What is left out comes from your defaults.
#[derive(Deserialize, ToSchema)]
pub struct NewSession {
    title: Option<String>,
    /// Without it the session is private.
    project_id: Option<Uuid>,
    /// One of the same owner's.
    workspace_id: Option<Uuid>,
    /// One of the same owner's, or the team's.
    profile_id: Option<Uuid>,
    toolsets: Option<Vec<Toolset>>,
    model_id: Option<Uuid>,
    effort: Option<Effort>,
}

/// What is left out stays as it is.
#[derive(Deserialize, ToSchema)]
pub struct SessionPatch {
    title: Option<String>,
    archived: Option<bool>,
    /// One of the same owner's, or the team's. The session takes its toolsets, and its model and effort if it has any.
    profile_id: Option<Uuid>,
    /// Null goes back to the profile's.
    #[serde(default, deserialize_with = "present")]
    toolsets: Option<Option<Vec<Toolset>>>,
    /// Null goes back to the default.
    #[serde(default, deserialize_with = "present")]
    model_id: Option<Option<Uuid>>,
    /// Null goes back to the default.
    #[serde(default, deserialize_with = "present")]
    effort: Option<Option<Effort>>,
    /// Moves it into this project, whose members then see all of it, or with null makes it your own.
    /// It goes on in a workspace of its new owner. Refused while a run is unfinished.
    #[serde(default, deserialize_with = "present")]
    project_id: Option<Option<Uuid>>,
    /// One of the same owner's. Refused while a run is unfinished.
    workspace_id: Option<Uuid>,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct SessionFilter {
    /// `chat` unless given.
    kind: Option<KindFilter>,
    /// `false` unless given.
    archived: Option<ArchivedFilter>,
    /// Only this project's.
    project_id: Option<Uuid>,
    /// Only those with this `#tag` in their title.
    tag: Option<String>,
    /// With `true`, only those that you have pinned.
    #[serde(default)]
    pinned: bool,
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum KindFilter {
    Chat,
    Cron,
    Subagent,
    Api,
    All,
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum ArchivedFilter {
    False,
    True,
    All,
}

/// Your sessions and your projects', the most recently updated first.
#[utoipa::path(get, path = "/sessions", tag = "sessions", params(SessionFilter, Paging),
    responses((status = OK, body = Page<Session>)))]
pub async fn list_sessions(
    State(app): State<App>,
    caller: Caller,
    Query(filter): Query<SessionFilter>,
    paging: Paging,
) -> Result<Json<Page<Session>>> {
    use SessionKind::{Api, Chat, Cron, Subagent};
    let kinds = match filter.kind {
        None | Some(KindFilter::Chat) => vec![Chat],
        Some(KindFilter::Cron) => vec![Cron],
        Some(KindFilter::Subagent) => vec![Subagent],
        Some(KindFilter::Api) => vec![Api],
        Some(KindFilter::All) => vec![Chat, Cron, Subagent, Api],
    };
    let archived = match filter.archived {
        None | Some(ArchivedFilter::False) => vec![false],
        Some(ArchivedFilter::True) => vec![true],
        Some(ArchivedFilter::All) => vec![false, true],
    };
    let before = paging.cursor()?.map(|Place(updated_at, id)| (updated_at, id));
    let filter = sessions::Filter {
        viewer: caller.actor.id,
        scopes: caller.scopes(&app.store, filter.project_id).await?,
        kinds,
        archived,
        tag: filter.tag.map(|tag| storable(normalise_tag(&tag))).filter(|tag| !tag.is_empty()),
        only_pinned: filter.pinned,
    };
    let found = sessions::list(&app.store, &filter, before, paging.rows()).await?;
    Ok(paging.page(found, |session| Place(session.updated_at, session.id)))
}

/// Start a chat.
#[utoipa::path(post, path = "/sessions", tag = "sessions", request_body = NewSession,
    responses((status = CREATED, body = Session)))]
pub async fn create_session(
    State(app): State<App>,
    caller: Caller,
    Json(new): Json<NewSession>,
) -> Result<(StatusCode, Json<Session>)> {
    let scope = Scope::of(caller.actor.id, new.project_id);
    caller.check(&app.store, scope, Action::Write, "project").await?;
    let title = new.title.filter(|title| !title.trim().is_empty());
    let new = sessions::NewSession {
        title: title.map(|title| label("title", &title)).transpose()?,
        workspace_id: new.workspace_id,
        profile_id: new.profile_id,
        toolsets: new.toolsets.map(distinct),
        model_id: new.model_id,
        effort: new.effort,
        ..sessions::NewSession::empty(caller.actor.id, scope)
    };
    Ok((StatusCode::CREATED, Json(sessions::create(&app.store, &new).await?)))
}

/// A session.
#[utoipa::path(get, path = "/sessions/{id}", tag = "sessions", params(("id" = Uuid, Path)),
    responses((status = OK, body = Session)))]
pub async fn get_session(session: Readable<Session>) -> Json<Session> {
    Json(session.row)
}

/// Change a session.
#[utoipa::path(patch, path = "/sessions/{id}", tag = "sessions", params(("id" = Uuid, Path)),
    request_body = SessionPatch, responses((status = OK, body = Session)))]
pub async fn update_session(
    State(app): State<App>,
    session: Writable<Session>,
    Json(patch): Json<SessionPatch>,
) -> Result<Json<Session>> {
    refuse_subagent(&session.row)?;
    let SessionPatch { title, archived, profile_id, toolsets, model_id, effort, project_id, workspace_id } =
        patch;
    let toolsets = toolsets.map(|toolsets| toolsets.map(distinct));
    let (caller, title) = (session.caller, title.map(|title| label("title", &title)).transpose()?);
    let scope = project_id.map(|project_id| Scope::of(caller.actor.id, project_id));
    if let Some(scope) = scope {
        caller.check(&app.store, scope, Action::Write, "project").await?;
    }
    let patch = sessions::SessionPatch {
        title,
        archived,
        profile_id,
        toolsets,
        model_id,
        effort,
        scope,
        workspace_id,
    };
    let updated = sessions::update(&app.store, &session.row, caller.actor.id, &patch).await?;
    if updated.project_id != session.row.project_id {
        for (project_id, summary) in [
            (session.row.project_id, "Moved a chat out of the project"),
            (updated.project_id, "Moved a chat into the project"),
        ] {
            if let Some(id) = project_id {
                caller
                    .did(Deed::SessionMoved, summary)
                    .about(updated.id)
                    .within(Scope::project(id))
                    .record(&app.store)
                    .await?;
            }
        }
    }
    Ok(Json(updated))
}

/// Delete a session with its messages, attachments and subagents, stopping its run. Its workspace's files stay.
#[utoipa::path(delete, path = "/sessions/{id}", tag = "sessions", params(("id" = Uuid, Path)), responses((status = NO_CONTENT)))]
pub async fn delete_session(State(app): State<App>, session: Writable<Session>) -> Result<StatusCode> {
    refuse_subagent(&session.row)?;
    sessions::delete(&app.store, &session.row).await?;
    let summary = if session.row.task_status.is_some() { "Deleted a task" } else { "Deleted a chat" };
    session.record(&app.store, Deed::Deleted, session.row.id, summary).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Pin a session, for yourself alone.
#[utoipa::path(put, path = "/sessions/{id}/pin", tag = "sessions", params(("id" = Uuid, Path)), responses((status = NO_CONTENT)))]
pub async fn pin_session(State(app): State<App>, session: Readable<Session>) -> Result<StatusCode> {
    sessions::set_pinned(&app.store, session.row.id, session.caller.actor.id, true).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Take your pin off a session.
#[utoipa::path(delete, path = "/sessions/{id}/pin", tag = "sessions", params(("id" = Uuid, Path)), responses((status = NO_CONTENT)))]
pub async fn unpin_session(State(app): State<App>, session: Readable<Session>) -> Result<StatusCode> {
    sessions::set_pinned(&app.store, session.row.id, session.caller.actor.id, false).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// A subagent's session is a part of its parent's run. It can be read, forked and stopped.
pub fn refuse_subagent(session: &Session) -> Result<()> {
    let detail = "This is a subagent's transcript. Go on in the chat that started it, or fork it.";
    session.parent_id.map_or(Ok(()), |_| Err(Problem::new(StatusCode::CONFLICT, "subagent", detail)))
}
