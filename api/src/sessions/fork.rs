//! Copying a chat, whole or up to a message.

use axum::extract::State;
use axum::http::StatusCode;
use serde::Deserialize;
use stoa_core::messages::{Message, MessageRole};
use stoa_core::sessions::Session;
use stoa_core::text::shorten;
use stoa_store::messages;
use stoa_store::sessions::{self, NewSession};
use stoa_store::volume::{FileError, blocking};
use utoipa::ToSchema;
use uuid::Uuid;

use crate::App;
use crate::access::Writable;
use crate::extract::Json;
use crate::problem::{Problem, Result};

/// Leaves room for what is added.
const KEPT_TITLE_CHARS: usize = 190;

#[derive(Deserialize, ToSchema)]
pub struct Fork {
    /// The last message to copy. Without it the chat is duplicated.
    message_id: Option<Uuid>,
}

/// Start a chat with a copy of this one's messages, in the same project and workspace.
#[utoipa::path(post, path = "/sessions/{id}/fork", tag = "sessions", params(("id" = Uuid, Path)), request_body = Fork,
    responses((status = CREATED, body = Session)))]
pub async fn fork_session(
    State(app): State<App>,
    session: Writable<Session>,
    Json(fork): Json<Fork>,
) -> Result<(StatusCode, Json<Session>)> {
    let (original, creator) = (session.row, session.caller.actor.id);
    let (last_number, mark) = match fork.message_id {
        Some(id) => (crate::messages::load(&app, &original, id).await?.number, "fork"),
        None => (i32::MAX, "copy"),
    };
    let history = messages::after(&app.store, original.id, 0, i64::MAX).await?;
    let mut new = NewSession {
        title: original.title.as_ref().map(|title| format!("{} ({mark})", shorten(title, KEPT_TITLE_CHARS))),
        workspace_id: Some(original.workspace_id),
        profile_id: Some(original.profile_id),
        toolsets: original.toolsets.clone(),
        model_id: original.model_id,
        effort: original.effort,
        ..NewSession::empty(creator, original.scope())
    };

    let (volume, new_id) = (app.store.volume.clone(), new.id);
    let copied = blocking(move || {
        // A call is never parted from its results.
        let kept = history.iter().take_while(|it| it.number <= last_number || it.role == MessageRole::Tool);
        let copy = |(message, number): (&Message, i32)| {
            let copy = Message { id: Uuid::now_v7(), number, ..message.clone() };
            volume.copy_files((original.id, message), (new_id, &copy))?;
            Ok(copy)
        };
        kept.zip(1..).map(copy).collect::<Result<Vec<_>, FileError>>()
    });
    new.messages = copied.await.map_err(|error| Problem::file("attachment", error))?;
    Ok((StatusCode::CREATED, Json(sessions::create(&app.store, &new).await?)))
}
