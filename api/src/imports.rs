//! Imports from Hermes. A client either reads the data itself and sends items, or uploads files for a worker.
//! Nothing here takes a path on the server.

use axum::extract::{FromRequestParts, State};
use axum::http::StatusCode;
use axum::http::request::Parts;
use serde::Deserialize;
use stoa_core::access::{Action, Scope};
use stoa_core::activity::Deed;
use stoa_core::imports::{Import, ImportItem, ItemKind, ItemOutcome, ItemReport, MAX_BATCH_BYTES};
use stoa_core::sessions::SessionKind;
use stoa_core::text::shorten;
use stoa_store::imports::{self, NewImport, ReportFilter};
use stoa_store::volume::blocking;
use utoipa::{IntoParams, ToSchema};
use uuid::Uuid;

use crate::App;
use crate::access::Caller;
use crate::attachments::FileName;
use crate::downloads::Binary;
use crate::extract::{Json, Page, Paging, PathId, Query, label};
use crate::problem::{Problem, Result};
use crate::uploads::Upload;

const MAX_ITEMS: usize = 1_000;
const MAX_ERROR_CHARS: usize = 1_000;

/// The import that the path names, given that it is the caller's own.
pub struct Own {
    id: Uuid,
    caller: Caller,
}

impl FromRequestParts<App> for Own {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Self> {
        let caller = Caller::from_request_parts(parts, app).await?;
        match PathId::<0>::from_request_parts(parts, app).await {
            Ok(PathId(id)) if imports::importer(&app.store, id).await? == Some(caller.actor.id) => {
                Ok(Self { id, caller })
            }
            _ => Err(Problem::not_found("import")),
        }
    }
}

impl Own {
    async fn load(&self, app: &App) -> Result<Import> {
        imports::get(&app.store, self.id).await?.ok_or(Problem::not_found("import"))
    }
}

#[derive(Deserialize, ToSchema)]
pub struct NewImportRequest {
    /// What is read, such as a file's name.
    name: String,
    /// Without it all that comes is private.
    project_id: Option<Uuid>,
    #[serde(default)]
    dry_run: bool,
    /// For uploaded files: the kinds of conversation to take. All unless given.
    kinds: Option<Vec<SessionKind>>,
    /// For uploaded files: take the keys of models and MCP servers too.
    #[serde(default)]
    with_secrets: bool,
}

#[derive(Deserialize, ToSchema)]
pub struct ImportBatch {
    /// Up to 1,000, in 150 MB.
    items: Vec<ImportItem>,
    /// How many conversations have been read by now, and of how many.
    #[serde(default)]
    done: i32,
    #[serde(default)]
    total: i32,
}

#[derive(Deserialize, ToSchema)]
pub struct ImportStart {
    /// As the import has it, unless given.
    dry_run: Option<bool>,
}

#[derive(Deserialize, ToSchema)]
pub struct ImportEnd {
    /// Why the reading failed, if it did.
    error: Option<String>,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Filter {
    kind: Option<ItemKind>,
    outcome: Option<ItemOutcome>,
    /// Only those that were refused or need attention.
    noted: Option<bool>,
    /// Only those that an undo has left.
    kept: Option<bool>,
}

/// Your imports, newest first, without the dry runs.
#[utoipa::path(get, path = "/imports", tag = "imports", params(Paging), responses((status = OK, body = Page<Import>)))]
pub async fn list_imports(
    State(app): State<App>,
    caller: Caller,
    paging: Paging,
) -> Result<Json<Page<Import>>> {
    Ok(paging
        .page(imports::list(&app.store, caller.actor.id, paging.cursor()?, paging.rows()).await?, |it| it.id))
}

/// Open an import. Then send its items and finish it, or upload its files and start it.
#[utoipa::path(post, path = "/imports", tag = "imports", request_body = NewImportRequest, responses((status = CREATED, body = Import)))]
pub async fn create_import(
    State(app): State<App>,
    caller: Caller,
    Json(new): Json<NewImportRequest>,
) -> Result<(StatusCode, Json<Import>)> {
    let NewImportRequest { name, project_id, dry_run, kinds, with_secrets } = new;
    let scope = Scope::of(caller.actor.id, project_id);
    caller.check(&app.store, scope, Action::Write, "project").await?;
    let new = NewImport {
        user_id: caller.actor.id,
        scope,
        name: label("name", &name)?,
        dry_run,
        kinds,
        with_secrets,
    };
    Ok((StatusCode::CREATED, Json(imports::create(&app.store, &new).await?)))
}

/// An import, with its progress and its counts.
#[utoipa::path(get, path = "/imports/{id}", tag = "imports", params(("id" = Uuid, Path)), responses((status = OK, body = Import)))]
pub async fn get_import(State(app): State<App>, own: Own) -> Result<Json<Import>> {
    own.load(&app).await.map(Json)
}

/// What became of each item, in the order in which they were read.
#[utoipa::path(get, path = "/imports/{id}/items", tag = "imports", params(("id" = Uuid, Path), Filter, Paging),
    responses((status = OK, body = Page<ItemReport>)))]
pub async fn list_import_items(
    State(app): State<App>,
    own: Own,
    Query(filter): Query<Filter>,
    paging: Paging,
) -> Result<Json<Page<ItemReport>>> {
    let Filter { kind, outcome, noted, kept } = filter;
    let filter =
        ReportFilter { kind, outcome, only_noted: noted == Some(true), only_kept: kept == Some(true) };
    let reports =
        imports::reports(&app.store, own.id, &filter, paging.cursor()?.unwrap_or(0), paging.rows()).await?;
    Ok(paging.page(reports, |it| it.number))
}

/// Store some items, each whole or not at all. One that is sent again is not stored or counted again.
#[utoipa::path(post, path = "/imports/{id}/items", tag = "imports", params(("id" = Uuid, Path)), request_body = ImportBatch,
    responses((status = NO_CONTENT)))]
pub async fn add_import_items(
    State(app): State<App>,
    own: Own,
    Json(batch): Json<ImportBatch, MAX_BATCH_BYTES>,
) -> Result<StatusCode> {
    if batch.items.len() > MAX_ITEMS {
        return Err(Problem::invalid("items", format!("may be {MAX_ITEMS} at most")));
    }
    imports::add(&app.store, own.id, 0, batch.items, (batch.done, batch.total)).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Say that all its items have been sent.
#[utoipa::path(post, path = "/imports/{id}/finish", tag = "imports", params(("id" = Uuid, Path)), request_body = ImportEnd,
    responses((status = OK, body = Import)))]
pub async fn finish_import(
    State(app): State<App>,
    own: Own,
    Json(end): Json<ImportEnd>,
) -> Result<Json<Import>> {
    let error = end.error.as_deref().map(|error| shorten(error, MAX_ERROR_CHARS));
    Ok(Json(imports::finish(&app.store, own.id, 0, error.as_deref()).await?))
}

/// Upload a database, its `-wal` file, an export or a zipped home.
#[utoipa::path(put, path = "/imports/{id}/files", tag = "imports", params(("id" = Uuid, Path), FileName),
    request_body(content = Binary, content_type = "application/octet-stream"), responses((status = NO_CONTENT)))]
pub async fn upload_import_file(
    State(app): State<App>,
    own: Own,
    Query(FileName { name }): Query<FileName>,
    upload: Upload,
) -> Result<StatusCode> {
    imports::expect_file(&app.store, own.id).await?;
    let (volume, given_name) = (app.store.volume.clone(), name.clone());
    let draft = blocking(move || volume.draft_import_file(own.id, &given_name)).await;
    let draft = draft.map_err(|error| Problem::file(&name, error))?;
    upload.write_to(&draft, &name).await?;
    blocking(|| draft.publish()).await.map_err(|error| Problem::file(&name, error))?;
    Ok(StatusCode::NO_CONTENT)
}

/// Have a worker read its files. A dry run that has succeeded can be started again, for real.
#[utoipa::path(post, path = "/imports/{id}/start", tag = "imports", params(("id" = Uuid, Path)), request_body = ImportStart,
    responses((status = ACCEPTED, body = Import)))]
pub async fn start_import(
    State(app): State<App>,
    own: Own,
    Json(start): Json<ImportStart>,
) -> Result<(StatusCode, Json<Import>)> {
    Ok((StatusCode::ACCEPTED, Json(imports::start(&app.store, own.id, start.dry_run).await?)))
}

/// Stop it, and have a worker remove what it made. What has been used or changed since is kept.
#[utoipa::path(post, path = "/imports/{id}/undo", tag = "imports", params(("id" = Uuid, Path)), responses((status = ACCEPTED, body = Import)))]
pub async fn undo_import(State(app): State<App>, own: Own) -> Result<(StatusCode, Json<Import>)> {
    let scope = own.load(&app).await?.destination();
    own.caller.check(&app.store, scope, Action::Write, "project").await?;
    let import = imports::ask_for_undo(&app.store, own.id).await?;
    if !import.dry_run {
        own.caller
            .did(Deed::Deleted, "Undid an import")
            .about(own.id)
            .within(scope)
            .record(&app.store)
            .await?;
    }
    Ok((StatusCode::ACCEPTED, Json(import)))
}
