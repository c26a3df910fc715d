//! Files that are sent with a message. They are uploaded first, and kept for as long as their session.

use std::fs::File;
use std::os::unix::fs::FileExt;

use axum::extract::State;
use axum::http::StatusCode;
use axum::response::Response;
use serde::Deserialize;
use stoa_core::messages::{Attachment, image_type};
use stoa_core::sessions::Session;
use stoa_store::volume::{FileError, blocking};
use utoipa::IntoParams;
use uuid::Uuid;

use crate::App;
use crate::access::{Readable, Writable};
use crate::downloads::{self, Binary, Delivery};
use crate::extract::{Json, PathId, Query};
use crate::problem::{Problem, Result};
use crate::uploads::Upload;

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct FileName {
    pub name: String,
}

/// Upload a file, to name it in a message's `attachment_ids`.
#[utoipa::path(post, path = "/sessions/{id}/attachments", tag = "sessions", params(("id" = Uuid, Path), FileName),
    request_body(content = Binary, content_type = "application/octet-stream"),
    responses((status = CREATED, body = Attachment)))]
pub async fn upload_attachment(
    State(app): State<App>,
    session: Writable<Session>,
    Query(FileName { name }): Query<FileName>,
    upload: Upload,
) -> Result<(StatusCode, Json<Attachment>)> {
    let (volume, session_id, id, given_name) =
        (app.store.volume.clone(), session.row.id, Uuid::now_v7(), name.clone());
    let draft = blocking(move || volume.draft_attachment(session_id, id, &given_name)).await;
    let draft = draft.map_err(|error| Problem::file(&name, error))?;
    upload.write_to(&draft, &name).await?;
    blocking(|| draft.publish()).await.map_err(|error| Problem::file(&name, error))?;
    Ok((StatusCode::CREATED, Json(open(&app, session_id, id).await?.0)))
}

/// An attachment's bytes.
#[utoipa::path(get, path = "/sessions/{id}/attachments/{attachment_id}", tag = "sessions",
    params(("id" = Uuid, Path), ("attachment_id" = Uuid, Path), Delivery),
    responses((status = OK, body = Binary, content_type = "application/octet-stream")))]
pub async fn read_attachment(
    State(app): State<App>,
    session: Readable<Session>,
    PathId(id): PathId<1>,
    Query(delivery): Query<Delivery>,
) -> Result<Response> {
    let (attachment, file) = open(&app, session.row.id, id).await?;
    Ok(delivery.apply(&attachment.name, downloads::serve(file, &attachment.media_type).await?))
}

pub async fn open(app: &App, session_id: Uuid, id: Uuid) -> Result<(Attachment, File)> {
    let volume = app.store.volume.clone();
    let opened = blocking(move || {
        let (name, file) = volume.open_attachment(session_id, id)?;
        let mut start = [0; 16];
        file.read_at(&mut start, 0)?;
        let media_type = media_type(&name, &start);
        Ok((Attachment { id, name, media_type, bytes: file.metadata()?.len() }, file))
    });
    opened.await.map_err(|error| match error {
        FileError::NotFound => Problem::not_found("attachment"),
        error => Problem::file("attachment", error),
    })
}

/// A picture is known by its first bytes, and anything else by its name.
pub fn media_type(name: &str, start: &[u8]) -> String {
    image_type(start).unwrap_or_else(|| downloads::media_type_of(name)).to_owned()
}
