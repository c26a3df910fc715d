//! A workspace's files.

use std::io::Read;

use axum::extract::State;
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::{IntoResponse, Response};
use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD as BASE64;
use serde::Deserialize;
use stoa_core::activity::Deed;
use stoa_core::workspaces::{FileEntry, FileKind, Workspace, sha256_of};
use stoa_store::volume::{FileError, Folder, blocking, version_of};
use stoa_store::workspaces;
use utoipa::{IntoParams, ToSchema};

use crate::App;
use crate::access::{Readable, Writable};
use crate::downloads::{self, Binary, Delivery};
use crate::extract::{Json, Page, Paging, Query};
use crate::problem::{Problem, Result};
use crate::uploads::Upload;

const MAX_HASHED_BYTES: u64 = 100_000_000;

#[derive(Deserialize, IntoParams, ToSchema)]
#[into_params(parameter_in = Query)]
pub struct FilePath {
    /// From the workspace's root.
    path: String,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct FolderPath {
    /// From the workspace's root, which is the folder unless this is given.
    #[serde(default)]
    pub path: String,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Detail {
    /// Give each file's `sha256`, which takes reading it.
    #[serde(default)]
    hashes: bool,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Mode {
    /// Without it, a file that is replaced stays as it was, and a new one is not.
    executable: Option<bool>,
}

#[derive(Deserialize, ToSchema)]
pub struct Move {
    from: String,
    /// Its whole new path. Nothing may be there yet.
    to: String,
}

/// What a folder holds: its folders first, and each kind by name.
#[utoipa::path(get, path = "/workspaces/{id}/files", tag = "workspaces", params(("id" = Uuid, Path), FolderPath, Detail, Paging),
    responses((status = OK, body = Page<FileEntry>)))]
pub async fn list_files(
    State(app): State<App>,
    workspace: Readable<Workspace>,
    Query(FolderPath { path }): Query<FolderPath>,
    Query(Detail { hashes }): Query<Detail>,
    paging: Paging,
) -> Result<Json<Page<FileEntry>>> {
    let place = |entry: &FileEntry| {
        format!("{}{}\0{}", u8::from(entry.kind != FileKind::Folder), entry.name.to_lowercase(), entry.name)
    };
    let after = paging
        .cursor::<String>()?
        .map(|cursor| BASE64.decode(cursor))
        .transpose()
        .map_err(|_| Paging::wrong_cursor())?;
    let hashed = if hashes { paging.rows() as usize } else { 0 };
    let entries = in_folder(&app, &workspace.row, &path, move |folder, path| {
        let mut entries = folder.describe(path)?;
        entries.retain(|entry| Some(place(entry).as_bytes()) > after.as_deref());
        entries.sort_by_cached_key(place);
        // A command can make a sparse file of any size.
        for entry in
            entries.iter_mut().take(hashed).filter(|it| it.bytes.is_some_and(|it| it <= MAX_HASHED_BYTES))
        {
            let file = folder.open_file(&entry.path).ok();
            entry.sha256 = file.and_then(|file| sha256_of(file.take(MAX_HASHED_BYTES)).ok());
        }
        Ok(entries)
    });
    Ok(paging.page(entries.await?, |entry| BASE64.encode(place(entry))))
}

/// A file's bytes. Its `ETag` names this version of it.
#[utoipa::path(get, path = "/workspaces/{id}/content", tag = "workspaces", params(("id" = Uuid, Path), FilePath, Delivery),
    responses((status = OK, body = Binary, content_type = "application/octet-stream", headers(("ETag" = String)))))]
pub async fn read_file(
    State(app): State<App>,
    workspace: Readable<Workspace>,
    Query(FilePath { path }): Query<FilePath>,
    Query(delivery): Query<Delivery>,
) -> Result<Response> {
    let (version, file) = in_folder(&app, &workspace.row, &path, |folder, path| {
        folder.open_file(path).and_then(|file| Ok((version_of(&file)?, file)))
    })
    .await?;
    let served = downloads::serve(file, downloads::media_type_of(&path)).await?;
    Ok((etag(&version), delivery.apply(&path, served)).into_response())
}

/// Write a file, making its folders. It is replaced whole or not at all.
#[utoipa::path(put, path = "/workspaces/{id}/content", tag = "workspaces",
    params(("id" = Uuid, Path), FilePath, Mode,
        ("If-Match" = Option<String>, Header, nullable = false, description = "Only if it still has this `ETag`: otherwise `changed`."),
        ("If-None-Match" = Option<String>, Header, nullable = false, description = "With `*`, only if it is new: otherwise `exists`.")),
    request_body(content = Binary, content_type = "application/octet-stream"),
    responses((status = CREATED, description = "It is new.", headers(("ETag" = String))),
        (status = NO_CONTENT, description = "It was replaced.", headers(("ETag" = String)))))]
pub async fn write_file(
    State(app): State<App>,
    workspace: Writable<Workspace>,
    Query(FilePath { path }): Query<FilePath>,
    Query(Mode { executable }): Query<Mode>,
    headers: HeaderMap,
    upload: Upload,
) -> Result<impl IntoResponse> {
    let draft = in_folder(&app, &workspace.row, &path, |folder, path| folder.draft(path)).await?;
    let status = if draft.replaces_a_file() { StatusCode::NO_CONTENT } else { StatusCode::CREATED };
    upload.write_to(&draft, &path).await?;
    let published = blocking(move || {
        executable.map(|it| draft.set_executable(it)).transpose()?;
        draft.publish_if(|present| check_conditions(&headers, present))
    })
    .await;
    let version = published.map_err(|error| match error {
        FileError::Exists => {
            Problem::new(StatusCode::PRECONDITION_FAILED, "exists", Problem::file(&path, error).detail)
        }
        error => Problem::file(&path, error),
    })?;
    workspaces::announce_files(&app.store, &workspace.row, &[&path]).await;
    Ok((status, etag(&version)))
}

/// Delete a file, or a folder with all that is in it.
#[utoipa::path(delete, path = "/workspaces/{id}/content", tag = "workspaces", params(("id" = Uuid, Path), FilePath),
    responses((status = NO_CONTENT)))]
pub async fn delete_file(
    State(app): State<App>,
    workspace: Writable<Workspace>,
    Query(FilePath { path }): Query<FilePath>,
) -> Result<StatusCode> {
    in_folder(&app, &workspace.row, &path, |folder, path| folder.remove(path)).await?;
    let summary = format!("Deleted a file or a folder in the workspace {}", workspace.row.name);
    workspace.record(&app.store, Deed::Deleted, workspace.row.id, summary).await?;
    workspaces::announce_files(&app.store, &workspace.row, &[&path]).await;
    Ok(StatusCode::NO_CONTENT)
}

/// Make a folder, and those above it.
#[utoipa::path(post, path = "/workspaces/{id}/folders", tag = "workspaces", params(("id" = Uuid, Path)),
    request_body = FilePath, responses((status = NO_CONTENT)))]
pub async fn create_folder(
    State(app): State<App>,
    workspace: Writable<Workspace>,
    Json(FilePath { path }): Json<FilePath>,
) -> Result<StatusCode> {
    in_folder(&app, &workspace.row, &path, |folder, path| folder.create_folder(path)).await?;
    workspaces::announce_files(&app.store, &workspace.row, &[]).await;
    Ok(StatusCode::NO_CONTENT)
}

/// Rename or move a file or a folder.
#[utoipa::path(post, path = "/workspaces/{id}/move", tag = "workspaces", params(("id" = Uuid, Path)),
    request_body = Move, responses((status = NO_CONTENT)))]
pub async fn move_file(
    State(app): State<App>,
    workspace: Writable<Workspace>,
    Json(Move { from, to }): Json<Move>,
) -> Result<StatusCode> {
    let target = to.clone();
    let moved =
        in_folder(&app, &workspace.row, &from, move |folder, from| Ok(folder.rename(from, target))).await?;
    moved.map_err(|error| {
        Problem::file(if matches!(error, FileError::NotFound) { &from } else { &to }, error)
    })?;
    workspaces::announce_files(&app.store, &workspace.row, &[&from, &to]).await;
    Ok(StatusCode::NO_CONTENT)
}

fn etag(version: &str) -> [(header::HeaderName, String); 1] {
    [(header::ETAG, format!("\"{version}\""))]
}

fn check_conditions(headers: &HeaderMap, present: Option<&str>) -> Result<(), FileError> {
    // A proxy that compresses marks a tag as weak, or adds to it.
    let names_present = |name| {
        let tags = String::from_utf8_lossy(headers.get(name)?.as_bytes());
        Some(present.is_some_and(|version| tags.trim() == "*" || tags.contains(version)))
    };
    match (names_present(header::IF_MATCH), names_present(header::IF_NONE_MATCH)) {
        (Some(false), _) => Err(FileError::Changed),
        (_, Some(true)) => Err(FileError::Exists),
        _ => Ok(()),
    }
}

pub(super) async fn in_folder<T: Send + 'static>(
    app: &App,
    workspace: &Workspace,
    path: &str,
    work: impl FnOnce(Folder, &str) -> Result<T, FileError> + Send + 'static,
) -> Result<T> {
    let (volume, folder, owned_path) = (app.store.volume.clone(), workspace.folder.clone(), path.to_owned());
    let done = blocking(move || work(volume.workspace(&folder)?, &owned_path)).await;
    done.map_err(|error| Problem::file(path, error))
}
