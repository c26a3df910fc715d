//! Comments, which people leave for each other in a chat.

use axum::extract::State;
use axum::http::StatusCode;
use serde::Deserialize;
use stoa_core::access::Action;
use stoa_core::activity::Deed;
use stoa_core::comments::{Comment, mentions_in};
use stoa_core::sessions::Session;
use stoa_store::{comments, projects};
use utoipa::ToSchema;

use crate::App;
use crate::access::{Readable, Writable};
use crate::extract::{Json, Page, Paging, PathId, prose};
use crate::problem::{Problem, Result};
use crate::sessions::refuse_subagent;

const MAX_CHARS: usize = 10_000;

#[derive(Deserialize, ToSchema)]
pub struct NewComment {
    /// `@` and a member's name, first name or address puts it in their inbox.
    text: String,
}

/// A chat's comments, and the moves of its task, oldest first.
#[utoipa::path(get, path = "/sessions/{id}/comments", tag = "comments", params(("id" = Uuid, Path), Paging),
    responses((status = OK, body = Page<Comment>)))]
pub async fn list_comments(
    State(app): State<App>,
    session: Readable<Session>,
    paging: Paging,
) -> Result<Json<Page<Comment>>> {
    Ok(paging
        .page(comments::list(&app.store, session.row.id, paging.cursor()?, paging.rows()).await?, |it| it.id))
}

/// Say something to the people in a chat. The agent is not woken, and never sees it.
#[utoipa::path(post, path = "/sessions/{id}/comments", tag = "comments", params(("id" = Uuid, Path)), request_body = NewComment,
    responses((status = CREATED, body = Comment)))]
pub async fn add_comment(
    State(app): State<App>,
    session: Writable<Session>,
    Json(new): Json<NewComment>,
) -> Result<(StatusCode, Json<Comment>)> {
    refuse_subagent(&session.row)?;
    let text = prose("text", &new.text, MAX_CHARS)?;
    if text.is_empty() {
        return Err(Problem::invalid("text", "must not be empty"));
    }
    let members = projects::members(&app.store, session.row.scope_id, None, i64::MAX).await?;
    let mentions = mentions_in(&text, &members).map_err(|complaint| Problem::invalid("text", complaint))?;
    Ok((
        StatusCode::CREATED,
        Json(comments::add(&app.store, &session.row, session.caller.actor.id, &text, &mentions).await?),
    ))
}

/// Delete a comment: your own, or as a project's owner anyone's.
#[utoipa::path(delete, path = "/sessions/{id}/comments/{comment_id}", tag = "comments",
    params(("id" = Uuid, Path), ("comment_id" = Uuid, Path)), responses((status = NO_CONTENT)))]
pub async fn delete_comment(
    State(app): State<App>,
    session: Writable<Session>,
    PathId(id): PathId<1>,
) -> Result<StatusCode> {
    if comments::author_of(&app.store, session.row.id, id).await? != Some(session.caller.actor.id) {
        session.caller.check(&app.store, session.row.scope(), Action::Manage, "comment").await?;
    }
    comments::delete(&app.store, &session.row, id).await?;
    session.record(&app.store, Deed::Deleted, id, "Deleted a comment").await?;
    Ok(StatusCode::NO_CONTENT)
}
