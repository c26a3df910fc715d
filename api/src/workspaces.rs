//! Workspaces and their files.

use axum::extract::{Request, State};
use axum::http::StatusCode;
use axum::response::Response;
use serde::Deserialize;
use stoa_core::workspaces::Workspace;
use stoa_store::volume::{FileError, Folder, blocking};
use stoa_store::{projects, workspaces};
use tokio::io::AsyncWriteExt;
use utoipa::IntoParams;

use crate::App;
use crate::access::{Caller, Readable, Writable};
use crate::downloads::{self, Binary};
use crate::extract::{Json, Page, Paging, Query, declared_length, next_chunk};
use crate::problem::{Problem, Result};

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct FilePath {
    /// From the workspace's root.
    path: String,
}

/// Your workspaces and your projects', oldest first.
#[utoipa::path(get, path = "/workspaces", tag = "workspaces", params(Paging),
    responses((status = OK, body = Page<Workspace>)))]
pub async fn list_workspaces(
    State(app): State<App>,
    caller: Caller,
    paging: Paging,
) -> Result<Json<Page<Workspace>>> {
    let scopes = projects::visible_scopes(&app.store, caller.actor.id).await?;
    let workspaces = workspaces::list(&app.store, &scopes, paging.cursor()?, paging.rows()).await?;
    Ok(paging.page(workspaces, |workspace| workspace.id))
}

/// A file's bytes.
#[utoipa::path(get, path = "/workspaces/{id}/content", tag = "workspaces", params(("id" = Uuid, Path), FilePath),
    responses((status = OK, body = Binary, content_type = "application/octet-stream")))]
pub async fn read_file(
    State(app): State<App>,
    workspace: Readable<Workspace>,
    Query(FilePath { path }): Query<FilePath>,
) -> Result<Response> {
    let file = in_folder(&app, &workspace.row, &path, |folder, path| folder.open_file(path)).await?;
    downloads::serve(file, mime_guess::from_path(&path).first_or_octet_stream().essence_str()).await
}

/// Write a file, making its folders. It is replaced whole or not at all.
#[utoipa::path(put, path = "/workspaces/{id}/content", tag = "workspaces", params(("id" = Uuid, Path), FilePath),
    request_body(content = Binary, content_type = "application/octet-stream"),
    responses((status = CREATED, description = "It is new."), (status = NO_CONTENT, description = "It was replaced.")))]
pub async fn write_file(
    State(app): State<App>,
    workspace: Writable<Workspace>,
    Query(FilePath { path }): Query<FilePath>,
    request: Request,
) -> Result<StatusCode> {
    let max_bytes = app.settings.max_upload_bytes;
    if declared_length(request.headers()) > max_bytes {
        return Err(Problem::too_large("An upload", max_bytes));
    }
    let failed = |error: std::io::Error| Problem::file(&path, error.into());
    let draft = in_folder(&app, &workspace.row, &path, |folder, path| folder.draft(path)).await?;
    let mut file = tokio::fs::File::from_std(draft.file.try_clone().map_err(failed)?);
    let (mut body, mut bytes) = (request.into_body().into_data_stream(), 0);
    while let Some(chunk) = next_chunk(&mut body).await? {
        bytes += chunk.len() as u64;
        if bytes > max_bytes {
            return Err(Problem::too_large("An upload", max_bytes));
        }
        file.write_all(&chunk).await.map_err(failed)?;
    }
    file.flush().await.map_err(failed)?;

    let status = if draft.replaces_a_file() { StatusCode::NO_CONTENT } else { StatusCode::CREATED };
    blocking(|| draft.publish()).await.map_err(failed)?;
    Ok(status)
}

async fn in_folder<T: Send + 'static>(
    app: &App,
    workspace: &Workspace,
    path: &str,
    work: impl FnOnce(&Folder, &str) -> Result<T, FileError> + Send + 'static,
) -> Result<T> {
    let (volume, folder, owned_path) = (app.store.volume.clone(), workspace.folder.clone(), path.to_owned());
    let done = blocking(move || work(&volume.workspace(&folder)?, &owned_path)).await;
    done.map_err(|error| Problem::file(path, error))
}
