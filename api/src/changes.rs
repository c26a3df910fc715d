//! What a chat's runs did to its workspace's files.

use axum::extract::State;
use serde::{Deserialize, Serialize};
use stoa_core::changes::{ChangeTotals, Delta, FileChangeKind, RanCommand, Stretch};
use stoa_core::sessions::Session;
use stoa_store::changes::{self, Selection};
use stoa_store::volume::{Snapshots, blocking};
use stoa_store::workspaces;
use utoipa::{IntoParams, ToSchema};
use uuid::Uuid;

use crate::App;
use crate::access::{Readable, Writable};
use crate::extract::{Json, Paging, Query};
use crate::problem::{Problem, Result};

/// Files that come after this much of a page have no diff in it.
const MAX_PAGE_DIFF_BYTES: usize = 2_000_000;

/// Without any of these, all of the chat's changes. Those that were undone never count.
#[derive(Deserialize, IntoParams, ToSchema)]
#[into_params(parameter_in = Query)]
pub struct ChangeSelection {
    /// Only this turn's.
    run_id: Option<Uuid>,
    /// Only this file's.
    path: Option<String>,
    /// With `true`, only those since its task was last in review.
    #[serde(default)]
    this_round: bool,
}

#[derive(Serialize, ToSchema)]
pub struct Changes {
    totals: ChangeTotals,
    /// By path. A file comes twice if someone else edited it between two turns.
    items: Vec<ChangedFile>,
    next_cursor: Option<String>,
    /// The last 500, oldest first. Only on the first page, and not with `path`.
    commands: Vec<RanCommand>,
    /// Set if some run's changes could not be recorded: why.
    untracked: Option<String>,
}

#[derive(Serialize, ToSchema)]
pub struct ChangedFile {
    path: String,
    kind: FileChangeKind,
    added: i32,
    removed: i32,
    /// Unified. Null for a file that is not text or has more than 1 MiB, and if `is_diff_left_out`.
    diff: Option<String>,
    /// The page was full. Ask for this `path` alone.
    is_diff_left_out: bool,
    /// A person or a later turn has changed the file again. Above 1 MiB only its size is looked at.
    is_edited_since: bool,
    bytes_before: Option<u64>,
    bytes_after: Option<u64>,
    /// As git writes them: `644`, `755`, or `120000` for a link, whose content is its target.
    mode_before: Option<String>,
    mode_after: Option<String>,
    run_ids: Vec<Uuid>,
}

#[derive(Serialize, ToSchema)]
pub struct Undone {
    paths: Vec<String>,
}

/// The files that a chat's finished runs changed, by tool or by command, and the commands that they ran.
#[utoipa::path(get, path = "/sessions/{id}/changes", tag = "changes", params(("id" = Uuid, Path), ChangeSelection, Paging),
    responses((status = OK, body = Changes)))]
pub async fn list_changes(
    State(app): State<App>,
    session: Readable<Session>,
    Query(selection): Query<ChangeSelection>,
    paging: Paging,
) -> Result<Json<Changes>> {
    let (store, id, selection) = (&app.store, session.row.id, Selection::from(selection));
    let (offset, limit) = (paging.cursor::<u32>()?.unwrap_or(0) as usize, paging.limit());
    let workspace =
        workspaces::get(store, session.row.workspace_id).await?.ok_or(Problem::not_found("workspace"))?;
    let (snapshots, all) =
        (store.volume.snapshots(&workspace.folder), changes::of_session(store, id, &selection).await?);
    let next_cursor = (offset + limit < all.len()).then(|| (offset + limit).to_string());
    let (totals, items) =
        blocking(move || std::io::Result::Ok(describe(&snapshots.holding_the_work(), all, offset, limit)))
            .await?;
    let has_commands = offset == 0 && selection.path.is_none();
    Ok(Json(Changes {
        totals,
        items,
        next_cursor,
        commands: if has_commands { changes::commands(store, id, &selection).await? } else { Vec::new() },
        untracked: changes::untracked(store, id, &selection).await?,
    }))
}

/// Put files back as they were: one turn's, one file's, or all. If one has been edited since, none is touched.
#[utoipa::path(post, path = "/sessions/{id}/changes/undo", tag = "changes", params(("id" = Uuid, Path)),
    request_body = ChangeSelection, responses((status = OK, body = Undone)))]
pub async fn undo_changes(
    State(app): State<App>,
    session: Writable<Session>,
    Json(selection): Json<ChangeSelection>,
) -> Result<Json<Undone>> {
    Ok(Json(Undone {
        paths: changes::undo(&app.store, &session.row, session.caller.actor.id, &selection.into()).await?,
    }))
}

impl From<ChangeSelection> for Selection {
    fn from(ChangeSelection { run_id, path, this_round }: ChangeSelection) -> Self {
        Self { run_id, path: path.map(stoa_core::text::storable), this_round }
    }
}

fn describe(
    snapshots: &Snapshots,
    all: Vec<Stretch>,
    offset: usize,
    limit: usize,
) -> (ChangeTotals, Vec<ChangedFile>) {
    let files = all.chunk_by(|a, b| a.delta.path == b.delta.path).count() as i64;
    let (mut totals, mut items, mut diff_bytes) =
        (ChangeTotals { files, ..ChangeTotals::default() }, Vec::new(), 0);
    for (place, Stretch { delta, mut run_ids }) in all.into_iter().enumerate() {
        let delta = if run_ids.len() > 1 { snapshots.counted(delta) } else { delta };
        run_ids.dedup();
        totals.added += i64::from(delta.added);
        totals.removed += i64::from(delta.removed);
        if (offset..offset + limit).contains(&place) {
            let is_diff_left_out = diff_bytes > MAX_PAGE_DIFF_BYTES;
            let diff = (!is_diff_left_out).then(|| snapshots.diff(&delta)).flatten().map(|diff| diff.unified);
            diff_bytes += diff.as_ref().map_or(0, String::len);
            let is_edited_since = snapshots.is_edited_since(&delta);
            let (kind, Delta { path, before, after, added, removed }) = (delta.kind(), delta);
            let [(bytes_before, mode_before), (bytes_after, mode_after)] =
                [before, after].map(|version| version.map(|it| (it.bytes, format!("{:o}", it.mode))).unzip());
            items.push(ChangedFile {
                path,
                kind,
                added,
                removed,
                diff,
                is_diff_left_out,
                is_edited_since,
                bytes_before,
                bytes_after,
                mode_before,
                mode_after,
                run_ids,
            });
        }
    }
    (totals, items)
}
