//! A session's messages: reading them, and sending one.

use std::fs::File;

use axum::extract::State;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use serde::{Deserialize, Serialize};
use stoa_core::messages::{Message, MessageRole};
use stoa_core::sessions::Session;
use stoa_store::messages;
use stoa_store::runs::{NewRun, Target};
use stoa_store::volume::blocking;
use utoipa::ToSchema;
use uuid::Uuid;

use crate::App;
use crate::access::{Readable, Writable};
use crate::downloads::{self, Binary};
use crate::extract::{IdempotencyKey, Json, Page, Paging, PathId};
use crate::problem::{Problem, Result};

#[derive(Deserialize, ToSchema)]
pub struct NewMessage {
    text: String,
}

#[derive(Serialize, ToSchema)]
pub struct Sent {
    run_id: Uuid,
}

/// The newest page of a session's messages, oldest first. The cursor leads to older ones.
#[utoipa::path(get, path = "/sessions/{id}/messages", tag = "sessions", params(("id" = Uuid, Path), Paging),
    responses((status = OK, body = Page<Message>)))]
pub async fn list_messages(
    State(app): State<App>,
    session: Readable<Session>,
    paging: Paging,
) -> Result<Json<Page<Message>>> {
    let before = paging.cursor()?.unwrap_or(i32::MAX);
    let newest_first = messages::before(&app.store, session.row.id, before, paging.rows()).await?;
    let mut page = paging.page(newest_first, |message| message.number);
    page.0.items.reverse();
    Ok(page)
}

/// Send a message. Its run starts once the session's earlier runs have ended.
#[utoipa::path(post, path = "/sessions/{id}/messages", tag = "sessions", params(("id" = Uuid, Path), IdempotencyKey),
    request_body = NewMessage, responses((status = ACCEPTED, body = Sent)))]
pub async fn send_message(
    State(app): State<App>,
    session: Writable<Session>,
    key: IdempotencyKey,
    Json(new): Json<NewMessage>,
) -> Result<(StatusCode, Json<Sent>)> {
    if new.text.trim().is_empty() {
        return Err(Problem::invalid("text", "must not be empty"));
    }
    let run = NewRun {
        user_id: session.caller.actor.id,
        session_id: session.row.id,
        scope: session.row.scope(),
        target: Target::Existing,
        idempotency: key.for_request((session.row.id, &new.text))?,
        message: Message::new(MessageRole::User, new.text),
    };
    Ok((StatusCode::ACCEPTED, Json(Sent { run_id: crate::runs::accept(&app, run).await?.run_id })))
}

/// The whole text of a message, where a tool's result was cut for the model.
#[utoipa::path(get, path = "/sessions/{id}/messages/{message_id}/output", tag = "sessions",
    params(("id" = Uuid, Path), ("message_id" = Uuid, Path)), responses((status = OK, body = String)))]
pub async fn read_output(
    State(app): State<App>,
    session: Readable<Session>,
    PathId(message_id): PathId<1>,
) -> Result<Response> {
    let message = load(&app, &session.row, message_id).await?;
    if message.was_cut() {
        downloads::serve(open(&app, &session.row, message.id).await?, "text/plain").await
    } else {
        Ok(message.text.into_response())
    }
}

/// A file that was sent with a message.
#[utoipa::path(get, path = "/sessions/{id}/messages/{message_id}/attachments/{attachment_id}", tag = "sessions",
    params(("id" = Uuid, Path), ("message_id" = Uuid, Path), ("attachment_id" = Uuid, Path)),
    responses((status = OK, body = Binary, content_type = "application/octet-stream")))]
pub async fn read_attachment(
    State(app): State<App>,
    session: Readable<Session>,
    PathId(message_id): PathId<1>,
    PathId(id): PathId<2>,
) -> Result<Response> {
    let message = load(&app, &session.row, message_id).await?;
    let attachment =
        message.attachments.iter().find(|it| it.id == id).ok_or(Problem::not_found("attachment"))?;
    downloads::serve(open(&app, &session.row, id).await?, &attachment.media_type).await
}

async fn load(app: &App, session: &Session, id: Uuid) -> Result<Message> {
    messages::get(&app.store, session.id, id).await?.ok_or(Problem::not_found("message"))
}

async fn open(app: &App, session: &Session, id: Uuid) -> Result<File> {
    let path = app.store.volume.session_file(session.id, id);
    blocking(|| File::open(path)).await.map_err(|error| Problem::file(&id.to_string(), error.into()))
}
