//! Imports. The command sends their items over the API, and a worker reads them from uploaded files.

mod agents;
mod batch;
mod connections;
mod conversations;
pub mod jobs;
mod rows;
mod undo;
mod work;

pub use batch::add;
pub(crate) use rows::FINGERPRINT_BYTES;
use sqlx::types::Json;
use stoa_core::access::Scope;
use stoa_core::events::ChangeKind;
use stoa_core::imports::{Import, ImportStatus, ItemCounts, ItemKind, ItemOutcome, ItemReport};
use stoa_core::sessions::SessionKind;
pub use undo::undo;
use uuid::Uuid;

use crate::{Error, Result, Store};

macro_rules! select_imports {
    ($rest:literal $(, $argument:expr)*) => {
        sqlx::query!(
            r#"SELECT id, user_id, nullif(scope_id, user_id) AS project_id, name, status AS "status: ImportStatus", dry_run,
                      kinds AS "kinds: Json<Vec<SessionKind>>", with_secrets, has_files, done, total, error, attempt,
                      created_at, finished_at, (
                          SELECT jsonb_agg(counts ORDER BY kind) FROM (
                              SELECT kind, count(*) FILTER (WHERE outcome = 'imported') AS imported,
                                     count(*) FILTER (WHERE outcome = 'updated') AS updated,
                                     count(*) FILTER (WHERE outcome = 'unchanged') AS unchanged,
                                     count(*) FILTER (WHERE outcome = 'refused') AS refused,
                                     count(note) FILTER (WHERE outcome <> 'refused') AS attention
                              FROM import_items WHERE import_id = imports.id GROUP BY kind) counts
                      ) AS "counts: Json<Vec<ItemCounts>>"
               FROM imports "# + $rest
            $(, $argument)*
        )
        .map(|row| {
            let mut counts = row.counts.map(|counts| counts.0).unwrap_or_default();
            counts.sort_by_key(|counts| counts.kind);
            Import {
                id: row.id,
                user_id: row.user_id,
                name: row.name,
                project_id: row.project_id,
                status: row.status,
                dry_run: row.dry_run,
                kinds: row.kinds.map(|kinds| kinds.0),
                with_secrets: row.with_secrets,
                has_files: row.has_files,
                done: row.done,
                total: row.total,
                counts,
                error: row.error,
                attempt: row.attempt,
                created_at: row.created_at,
                finished_at: row.finished_at,
            }
        })
    };
}

pub async fn get(store: &Store, id: Uuid) -> Result<Option<Import>> {
    Ok(select_imports!("WHERE id = $1", id).fetch_optional(store.pool()).await?)
}

/// One person's, newest first, without the dry runs.
pub async fn list(store: &Store, user_id: Uuid, before: Option<Uuid>, limit: i64) -> Result<Vec<Import>> {
    let before = before.unwrap_or(Uuid::max());
    let select = select_imports!(
        "WHERE user_id = $1 AND id < $2 AND NOT dry_run ORDER BY id DESC LIMIT $3",
        user_id,
        before,
        limit
    );
    Ok(select.fetch_all(store.pool()).await?)
}

/// Whose it is, without the cost of its counts.
pub async fn importer(store: &Store, id: Uuid) -> Result<Option<Uuid>> {
    Ok(sqlx::query_scalar!("SELECT user_id FROM imports WHERE id = $1", id)
        .fetch_optional(store.pool())
        .await?)
}

pub struct ReportFilter {
    pub kind: Option<ItemKind>,
    pub outcome: Option<ItemOutcome>,
    pub only_noted: bool,
    pub only_kept: bool,
}

/// In the order in which they were read.
pub async fn reports(
    store: &Store,
    id: Uuid,
    filter: &ReportFilter,
    after: i64,
    limit: i64,
) -> Result<Vec<ItemReport>> {
    let select = sqlx::query_as!(
        ItemReport,
        r#"SELECT number, kind AS "kind: _", source_id, name, outcome AS "outcome: _", note, thing_id AS id, kept
           FROM import_items WHERE import_id = $1 AND coalesce(kind = $2, true) AND coalesce(outcome = $3, true)
             AND (note IS NOT NULL OR NOT $4) AND (kept OR NOT $5) AND number > $6
           ORDER BY number LIMIT $7"#,
        id,
        filter.kind as _,
        filter.outcome as _,
        filter.only_noted,
        filter.only_kept,
        after,
        limit,
    );
    Ok(select.fetch_all(store.pool()).await?)
}

pub struct NewImport {
    pub user_id: Uuid,
    pub scope: Scope,
    pub name: String,
    pub dry_run: bool,
    pub kinds: Option<Vec<SessionKind>>,
    pub with_secrets: bool,
}

pub async fn create(store: &Store, new: &NewImport) -> Result<Import> {
    let id = Uuid::now_v7();
    sqlx::query!(
        "INSERT INTO imports (id, user_id, scope_id, name, dry_run, kinds, with_secrets) VALUES ($1, $2, $3, $4, $5, $6, $7)",
        id,
        new.user_id,
        new.scope.id,
        new.name,
        new.dry_run,
        new.kinds.as_ref().map(Json) as _,
        new.with_secrets,
    )
    .execute(store.pool())
    .await?;
    changed(store, id).await
}

/// Before a file is written, so that there is never one that the cleaning does not know of.
pub async fn expect_file(store: &Store, id: Uuid) -> Result<()> {
    let update = sqlx::query!(
        "UPDATE imports SET has_files = true, updated_at = now() WHERE id = $1 AND status = 'open'",
        id
    );
    if update.execute(store.pool()).await?.rows_affected() == 0 { Err(Error::ImportClosed) } else { Ok(()) }
}

/// Hands its files to a worker, for the first time or after a dry run.
pub async fn start(store: &Store, id: Uuid, dry_run: Option<bool>) -> Result<Import> {
    let start = sqlx::query!(
        "WITH started AS (
             UPDATE imports new SET status = 'queued', dry_run = coalesce($2, old.dry_run), due_at = now(), done = 0, total = 0,
                 attempt = old.attempt + 1, stalls = 0, updated_at = now(), finished_at = NULL
             FROM imports old WHERE new.id = $1 AND old.id = $1 AND new.has_files
               AND (new.status = 'open' OR new.status = 'succeeded' AND new.dry_run)
             RETURNING old.dry_run
         ), forgotten AS (DELETE FROM import_items USING started WHERE import_id = $1 AND started.dry_run)
         SELECT dry_run FROM started",
        id,
        dry_run
    );
    start.fetch_optional(store.pool()).await?.ok_or(Error::ImportClosed)?;
    changed(store, id).await
}

/// Ends it, unless it has ended, been undone or been taken over. Only a dry run that went well keeps its files.
pub async fn finish(store: &Store, id: Uuid, attempt: i32, error: Option<&str>) -> Result<Import> {
    let update = sqlx::query_scalar!(
        "UPDATE imports SET status = CASE WHEN $3::text IS NULL THEN 'succeeded' ELSE 'failed' END, error = $3, due_at = NULL,
             updated_at = now(), finished_at = now()
         WHERE id = $1 AND attempt = $2 AND status IN ('open', 'running') RETURNING has_files AND NOT (dry_run AND error IS NULL)",
        id,
        attempt,
        error
    );
    if update.fetch_optional(store.pool()).await? == Some(Some(true)) {
        jobs::discard_files(store, id).await?;
    }
    changed(store, id).await
}

/// Stops it if it is under way, and has a worker remove what it made.
pub async fn ask_for_undo(store: &Store, id: Uuid) -> Result<Import> {
    // The lock waits for the batches that are being stored.
    sqlx::query!(
        "UPDATE imports SET status = 'undoing', attempt = attempt + 1, stalls = 0, due_at = now(), updated_at = now()
         WHERE id = (SELECT id FROM imports WHERE id = $1 AND status NOT IN ('undoing', 'undone') FOR UPDATE)",
        id
    )
    .execute(store.pool())
    .await?;
    changed(store, id).await
}

async fn changed(store: &Store, id: Uuid) -> Result<Import> {
    let import = get(store, id).await?.ok_or(Error::Missing("import"))?;
    store.announce(ChangeKind::Import, id, Scope::user(import.user_id)).await;
    Ok(import)
}

/// What clients listen for, to hear of a change to things of this kind.
fn change_kind(kind: ItemKind) -> Option<ChangeKind> {
    Some(match kind {
        ItemKind::Conversation => ChangeKind::Session,
        ItemKind::Task => ChangeKind::Task,
        ItemKind::Profile => ChangeKind::Profile,
        ItemKind::Memory => ChangeKind::Memory,
        ItemKind::Skill => ChangeKind::Skill,
        ItemKind::Schedule => ChangeKind::Schedule,
        ItemKind::Model => ChangeKind::Model,
        ItemKind::McpServer => ChangeKind::McpServer,
        ItemKind::Achievement | ItemKind::Other => return None,
    })
}
