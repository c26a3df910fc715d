//! Sessions.

use std::fmt;
use std::str::FromStr;

use axum::extract::State;
use axum::http::StatusCode;
use chrono::{DateTime, Utc};
use serde::Deserialize;
use stoa_core::access::{Action, Scope};
use stoa_core::sessions::{Session, SessionKind};
use stoa_store::{projects, sessions};
use utoipa::{IntoParams, ToSchema};
use uuid::Uuid;

use crate::App;
use crate::access::{Caller, Readable, Writable};
use crate::extract::{Json, Page, Paging, Query, label, present};
use crate::problem::Result;

#[derive(Deserialize, ToSchema)]
pub struct NewSession {
    title: Option<String>,
    /// Without it the session is private.
    project_id: Option<Uuid>,
    model_id: Option<Uuid>,
}

/// What is left out stays as it is.
#[derive(Deserialize, ToSchema)]
pub struct SessionPatch {
    title: Option<String>,
    archived: Option<bool>,
    /// Null goes back to the default.
    #[serde(default, deserialize_with = "present")]
    model_id: Option<Option<Uuid>>,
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
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum KindFilter {
    #[serde(alias = "")]
    Chat,
    Cron,
    Subagent,
    Api,
    All,
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum ArchivedFilter {
    #[serde(alias = "")]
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
    let scopes = match filter.project_id.map(Scope::project) {
        Some(scope) => {
            caller.check(&app.store, scope, Action::Read, "project").await.map(|()| vec![scope])?
        }
        None => projects::visible_scopes(&app.store, caller.actor.id).await?,
    };
    let before = paging.cursor()?.map(|Place(updated_at, id)| (updated_at, id));
    let found =
        sessions::list(&app.store, &sessions::Filter { scopes, kinds, archived }, before, paging.rows())
            .await?;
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
    let title = title.map(|title| label("title", &title)).transpose()?;
    Ok((
        StatusCode::CREATED,
        Json(sessions::create(&app.store, scope, title.as_deref(), new.model_id).await?),
    ))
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
    let title = patch.title.map(|title| label("title", &title)).transpose()?;
    let patch = sessions::SessionPatch { title, archived: patch.archived, model_id: patch.model_id };
    Ok(Json(sessions::update(&app.store, session.row.id, &patch).await?))
}

/// A cursor in a list that is ordered by time.
pub struct Place(pub DateTime<Utc>, pub Uuid);

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.0.timestamp_micros(), self.1.simple())
    }
}

impl FromStr for Place {
    type Err = ();

    fn from_str(cursor: &str) -> Result<Self, ()> {
        let (micros, id) = cursor.split_once('.').ok_or(())?;
        // Postgres refuses the earliest of the times that chrono has.
        let earliest = -62_000_000_000_000_000;
        let time =
            micros.parse().ok().filter(|micros| *micros > earliest).and_then(DateTime::from_timestamp_micros);
        Ok(Self(time.ok_or(())?, id.parse().map_err(drop)?))
    }
}
