//! What a reviewer does, short of accepting, which is a move to `done`.

use axum::extract::State;
use axum::http::StatusCode;
use serde::{Deserialize, Serialize};
use stoa_core::messages::{Message, MessageRole};
use stoa_core::tasks::{LineComment, Task, change_request};
use stoa_store::runs::NewRun;
use stoa_store::tasks;
use utoipa::ToSchema;

use crate::App;
use crate::access::Writable;
use crate::extract::{IdempotencyKey, Json, prose};
use crate::messages::Sent;
use crate::problem::{Problem, Result};

const MAX_COMMENTS: usize = 200;
const MAX_CHARS: usize = 100_000;

#[derive(Serialize, Deserialize, ToSchema)]
pub struct ChangeRequest {
    /// It may be empty only beside a comment.
    #[serde(default)]
    note: String,
    #[serde(default)]
    comments: Vec<LineComment>,
}

#[derive(Serialize, ToSchema)]
pub struct CopyUpdate {
    /// Those that are text now have conflict markers. In the others the task's version has stayed, with
    /// the workspace's beside it as `<name>.workspace`.
    conflicts: Vec<String>,
}

/// Request changes: one message in the task's chat, which begins its next round.
#[utoipa::path(post, path = "/tasks/{id}/request-changes", tag = "tasks", params(("id" = Uuid, Path), IdempotencyKey),
    request_body = ChangeRequest, responses((status = ACCEPTED, body = Sent)))]
pub async fn request_changes(
    State(app): State<App>,
    task: Writable<Task>,
    key: IdempotencyKey,
    Json(request): Json<ChangeRequest>,
) -> Result<(StatusCode, Json<Sent>)> {
    let (note, comments) = (request.note.trim(), &request.comments);
    if note.is_empty() && comments.is_empty() {
        return Err(Problem::invalid("note", "must say what to change"));
    }
    if comments.len() > MAX_COMMENTS || comments.iter().any(|it| it.text.trim().is_empty()) {
        return Err(Problem::invalid(
            "comments",
            format!("may be {MAX_COMMENTS} at most, and each needs a text"),
        ));
    }
    let message = Message::new(MessageRole::User, prose("note", &change_request(note, comments), MAX_CHARS)?);
    let run = NewRun {
        ends_review: true,
        idempotency: key.for_request((task.row.id, &request))?,
        ..NewRun::of(task.caller.actor.id, task.row.id, task.row.scope(), message)
    };
    Ok((StatusCode::ACCEPTED, Json(Sent { run_id: crate::runs::accept(&app, run).await?.run_id })))
}

/// Bring what has changed in the workspace into the task's own copy, so that conflicts can be settled there.
#[utoipa::path(post, path = "/tasks/{id}/update-copy", tag = "tasks", params(("id" = Uuid, Path)),
    responses((status = OK, body = CopyUpdate)))]
pub async fn update_copy(State(app): State<App>, task: Writable<Task>) -> Result<Json<CopyUpdate>> {
    Ok(Json(CopyUpdate { conflicts: tasks::update_copy(&app.store, &task.row, task.caller.actor.id).await? }))
}
