//! Each person's own marks of what they have read.

use axum::extract::State;
use axum::http::StatusCode;
use stoa_core::sessions::Session;
use stoa_store::comments;

use crate::App;
use crate::access::Readable;
use crate::problem::Result;

/// Mark a session as read, for yourself alone.
#[utoipa::path(put, path = "/sessions/{id}/read", tag = "sessions", params(("id" = Uuid, Path)), responses((status = NO_CONTENT)))]
pub async fn mark_read(State(app): State<App>, session: Readable<Session>) -> Result<StatusCode> {
    comments::set_read(&app.store, session.row.id, session.caller.actor.id, true).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Mark a session as unread.
#[utoipa::path(delete, path = "/sessions/{id}/read", tag = "sessions", params(("id" = Uuid, Path)), responses((status = NO_CONTENT)))]
pub async fn mark_unread(State(app): State<App>, session: Readable<Session>) -> Result<StatusCode> {
    comments::set_read(&app.store, session.row.id, session.caller.actor.id, false).await?;
    Ok(StatusCode::NO_CONTENT)
}
