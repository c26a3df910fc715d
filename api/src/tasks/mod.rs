//! Tasks: creating, changing and moving them.

pub mod board;
pub mod review;

use axum::extract::State;
use axum::http::StatusCode;
use serde::{Deserialize, Serialize};
use stoa_core::access::{self, Action, Actor, Scope};
use stoa_core::models::Effort;
use stoa_core::sessions::{Session, SessionKind, title_from};
use stoa_core::tasks::{Task, TaskStatus};
use stoa_core::users::UserStatus;
use stoa_store::{projects, sessions, tasks, users};
use utoipa::ToSchema;
use uuid::Uuid;

use crate::App;
use crate::access::{Caller, Readable, Writable};
use crate::extract::{IdempotencyKey, Json, label, present, prose};
use crate::goals::{MAX_GOAL_CHARS, check_turns};
use crate::problem::{Problem, Result};

const MAX_TEXT_CHARS: usize = 100_000;

#[derive(Serialize, Deserialize, ToSchema)]
pub struct NewTask {
    /// What the agent is asked.
    text: String,
    /// The text's first line unless given.
    title: Option<String>,
    /// Without it the task is private.
    project_id: Option<Uuid>,
    /// `backlog` saves it for later. `in_progress`, the default, starts it.
    status: Option<TaskStatus>,
    /// You unless given.
    owner_id: Option<Uuid>,
    /// Its owner unless given.
    reviewer_id: Option<Uuid>,
    /// Makes the text a goal, with up to this many turns.
    goal_turns: Option<i32>,
    /// It then works in a copy of the workspace, beside other tasks, and accepting it merges that back.
    own_copy: Option<bool>,
    workspace_id: Option<Uuid>,
    profile_id: Option<Uuid>,
    model_id: Option<Uuid>,
    effort: Option<Effort>,
}

/// What is left out stays as it is.
#[derive(Deserialize, ToSchema)]
pub struct TaskPatch {
    /// `in_progress` starts a task that has not begun. Leaving it stops the task's runs. `done` merges its
    /// own copy, or is refused with `conflicts`. `in_review` is refused unless it `has_result`.
    status: Option<TaskStatus>,
    owner_id: Option<Uuid>,
    /// Null leaves the review to its owner.
    #[serde(default, deserialize_with = "present")]
    reviewer_id: Option<Option<Uuid>>,
    /// Only until it starts.
    text: Option<String>,
    /// Only until it starts.
    #[serde(default, deserialize_with = "present")]
    goal_turns: Option<Option<i32>>,
    /// Refused while a run is unfinished, or the copy has changes that are not merged.
    own_copy: Option<bool>,
    /// The `run_id` that you saw. If there has been later work, nothing is changed.
    seen_run_id: Option<Uuid>,
}

/// Create a task, and start it unless it is for the backlog.
#[utoipa::path(post, path = "/tasks", tag = "tasks", params(IdempotencyKey), request_body = NewTask,
    responses((status = CREATED, body = Task)))]
pub async fn create_task(
    State(app): State<App>,
    caller: Caller,
    key: IdempotencyKey,
    Json(new): Json<NewTask>,
) -> Result<(StatusCode, Json<Task>)> {
    let (scope, idempotency) = (Scope::of(caller.actor.id, new.project_id), key.for_request(("task", &new))?);
    caller.check(&app.store, scope, Action::Write, "project").await?;
    let status = new.status.unwrap_or(TaskStatus::InProgress);
    if !matches!(status, TaskStatus::Backlog | TaskStatus::InProgress) {
        return Err(Problem::invalid("status", "must be backlog or in_progress for a new task"));
    }
    let patch = TaskPatch {
        status: Some(status),
        owner_id: new.owner_id,
        reviewer_id: Some(new.reviewer_id),
        text: Some(new.text),
        goal_turns: Some(new.goal_turns),
        own_copy: new.own_copy,
        seen_run_id: None,
    };
    let patch = patch.checked(&app, scope, None).await?;
    let title =
        new.title.filter(|title| !title.trim().is_empty()).or_else(|| title_from(patch.text.as_deref()?));
    let session = sessions::NewSession {
        title: Some(label("title", &title.unwrap_or_default())?),
        workspace_id: new.workspace_id,
        profile_id: new.profile_id,
        model_id: new.model_id,
        effort: new.effort,
        ..sessions::NewSession::empty(caller.actor.id, scope)
    };
    Ok((
        StatusCode::CREATED,
        Json(tasks::create(&app.store, tasks::NewTask { session, patch, idempotency }).await?),
    ))
}

/// Put a chat on the board: in review if its last run succeeded, in the backlog if it has had none, and otherwise in progress.
#[utoipa::path(put, path = "/sessions/{id}/task", tag = "tasks", params(("id" = Uuid, Path)), request_body = TaskPatch,
    responses((status = OK, body = Task)))]
pub async fn adopt_session(
    State(app): State<App>,
    session: Writable<Session>,
    Json(patch): Json<TaskPatch>,
) -> Result<Json<Task>> {
    if session.row.kind != SessionKind::Chat {
        return Err(Problem::new(
            StatusCode::CONFLICT,
            "not_a_chat",
            "Only a chat can become a task. Fork this one first.",
        ));
    }
    let patch = patch.checked(&app, session.row.scope(), None).await?;
    Ok(Json(tasks::adopt(&app.store, &session.row, session.caller.actor.id, patch).await?))
}

/// A task.
#[utoipa::path(get, path = "/tasks/{id}", tag = "tasks", params(("id" = Uuid, Path)), responses((status = OK, body = Task)))]
pub async fn get_task(task: Readable<Task>) -> Json<Task> {
    Json(task.row)
}

/// Move or change a task.
#[utoipa::path(patch, path = "/tasks/{id}", tag = "tasks", params(("id" = Uuid, Path)), request_body = TaskPatch,
    responses((status = OK, body = Task)))]
pub async fn update_task(
    State(app): State<App>,
    task: Writable<Task>,
    Json(patch): Json<TaskPatch>,
) -> Result<Json<Task>> {
    let patch = patch.checked(&app, task.row.scope(), Some(&task.row)).await?;
    Ok(Json(tasks::update(&app.store, &task.row, task.caller.actor.id, patch).await?))
}

/// Take a task off the board. Its chat stays; deleting that deletes the task too.
#[utoipa::path(delete, path = "/tasks/{id}", tag = "tasks", params(("id" = Uuid, Path)), responses((status = NO_CONTENT)))]
pub async fn remove_task(State(app): State<App>, task: Writable<Task>) -> Result<StatusCode> {
    tasks::remove(&app.store, &task.row).await?;
    Ok(StatusCode::NO_CONTENT)
}

impl TaskPatch {
    async fn checked(self, app: &App, scope: Scope, old: Option<&Task>) -> Result<tasks::TaskPatch> {
        let Self { status, owner_id, reviewer_id, text, goal_turns, own_copy, seen_run_id } = self;
        for (field, id) in [("owner_id", owner_id), ("reviewer_id", reviewer_id.flatten())] {
            if let Some(id) = id
                && !may_write(app, scope, id).await?
            {
                return Err(Problem::invalid(field, "must be an owner or an editor of the task's project"));
            }
        }
        let turns = goal_turns
            .unwrap_or(old.and_then(|old| old.goal_turns))
            .map(|it| check_turns("goal_turns", it))
            .transpose()?;
        let max_chars = if turns.is_some() { MAX_GOAL_CHARS } else { MAX_TEXT_CHARS };
        let text = text.map(|text| prose("text", &text, max_chars)).transpose()?;
        if text.as_deref() == Some("") {
            return Err(Problem::invalid("text", "must not be empty"));
        }
        Ok(tasks::TaskPatch { status, owner_id, reviewer_id, text, goal_turns, own_copy, seen_run_id })
    }
}

async fn may_write(app: &App, scope: Scope, id: Uuid) -> Result<bool> {
    let user = users::get(&app.store, id).await?.filter(|user| user.status == UserStatus::Active);
    let membership = projects::membership(&app.store, scope, id).await?;
    Ok(user.is_some_and(|user| {
        access::check(Actor { id, role: user.role }, scope, membership, Action::Write).is_ok()
    }))
}
