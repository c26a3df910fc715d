//! What a session's runs did to its workspace's files, and undoing that.

use std::collections::HashSet;

use sqlx::types::Json;
use sqlx::{PgConnection, PgExecutor};
use stoa_core::changes::{Delta, FileVersion, RanCommand, Stretch, combine};
use stoa_core::events::ChangeKind;
use stoa_core::messages::ToolReport;
use stoa_core::sessions::Session;
use uuid::Uuid;

use crate::runs::Claim;
use crate::tasks::progress::take_turn;
use crate::volume::{RunChanges, Snapshots, blocking, why_untracked};
use crate::{Error, Result, Store, sessions, workspaces};

const MAX_NAMED: usize = 20;
const MAX_COMMANDS: i64 = 500;

/// Which of a session's changes are meant. Those that were undone never are.
#[derive(Default)]
pub struct Selection {
    pub run_id: Option<Uuid>,
    pub path: Option<String>,
    /// Only those since the task's last review.
    pub this_round: bool,
}

/// In the transaction that ends the run.
pub(crate) async fn record(connection: &mut PgConnection, claim: &Claim, changes: &RunChanges) -> Result<()> {
    let deltas = match changes {
        Ok(deltas) => deltas,
        Err(reason) => return note_untracked(connection, claim.lease.run_id, reason).await,
    };
    let insert = sqlx::query!(
        "INSERT INTO file_changes (run_id, session_id, workspace_id, path, before, after, added, removed)
         SELECT $1, $2, $3, path, before, after, added, removed FROM jsonb_populate_recordset(NULL::file_changes, $4)",
        claim.lease.run_id,
        claim.session_id,
        claim.workspace_id,
        Json(deltas) as _,
    );
    insert.execute(connection).await?;
    Ok(())
}

/// Saves the workspace's state before a run changes it. What keeps that from the volume is noted in
/// Postgres, and the run goes on: its next call may be the one that frees the disk.
pub async fn begin(store: &Store, snapshots: Snapshots, run_id: Uuid) -> Result<()> {
    match blocking(move || snapshots.begin_run(run_id)).await {
        Ok(()) => Ok(()),
        Err(error) => {
            tracing::warn!(%error, "could not save the workspace's state");
            note_untracked(store.pool(), run_id, &why_untracked(error)).await
        }
    }
}

async fn note_untracked(executor: impl PgExecutor<'_>, run_id: Uuid, reason: &str) -> Result<()> {
    sqlx::query!("UPDATE jobs SET untracked = $2 WHERE id = $1", run_id, reason).execute(executor).await?;
    Ok(())
}

pub async fn of_session(store: &Store, session_id: Uuid, selection: &Selection) -> Result<Vec<Stretch>> {
    select(store.pool(), session_id, selection).await
}

async fn select(
    executor: impl PgExecutor<'_>,
    session_id: Uuid,
    selection: &Selection,
) -> Result<Vec<Stretch>> {
    let select = sqlx::query!(
        r#"SELECT run_id, path, before AS "before: Json<FileVersion>", after AS "after: Json<FileVersion>", added, removed
           FROM file_changes
           WHERE session_id = $1 AND NOT undone AND coalesce(run_id = $2, true) AND coalesce(path = $3, true)
             AND created_at >= coalesce((SELECT round_began FROM tasks WHERE id = $1 AND $4), '-infinity')
           ORDER BY place"#,
        session_id,
        selection.run_id,
        selection.path,
        selection.this_round,
    );
    let changes = select.map(|row| {
        let (before, after) = (row.before.map(|it| it.0), row.after.map(|it| it.0));
        (row.run_id, Delta { path: row.path, before, after, added: row.added, removed: row.removed })
    });
    Ok(combine(changes.fetch_all(executor).await?))
}

/// Why some of them may be missing.
pub async fn untracked(store: &Store, session_id: Uuid, selection: &Selection) -> Result<Option<String>> {
    let select = sqlx::query_scalar!(
        "SELECT untracked FROM jobs
         WHERE session_id = $1 AND untracked IS NOT NULL AND coalesce(id = $2, true)
           AND finished_at >= coalesce((SELECT round_began FROM tasks WHERE id = $1 AND $3), '-infinity')
         ORDER BY id DESC LIMIT 1",
        session_id,
        selection.run_id,
        selection.this_round,
    );
    Ok(select.fetch_optional(store.pool()).await?.flatten())
}

/// The latest of them, oldest first, those of subagents and of replaced turns included.
pub async fn commands(store: &Store, session_id: Uuid, selection: &Selection) -> Result<Vec<RanCommand>> {
    let select = sqlx::query!(
        r#"SELECT m.session_id, coalesce(result.number, m.number) AS "number!", call ->> 'name' AS "tool!",
                  call ->> 'arguments' AS "arguments!", result.tool AS "report?: Json<ToolReport>"
           FROM sessions s JOIN messages m ON m.session_id = s.id
           CROSS JOIN jsonb_array_elements(m.tool_calls) WITH ORDINALITY calls (call, place)
           LEFT JOIN LATERAL (
               SELECT number, tool FROM messages WHERE session_id = s.id AND number > m.number AND tool_call_id = call ->> 'id'
               ORDER BY number LIMIT 1) result ON true
           WHERE (s.id = $1 OR s.root_id = $1) AND call ->> 'name' IN ('terminal', 'execute_code')
             AND m.created_at >= coalesce((SELECT round_began FROM tasks WHERE id = $1 AND $3), '-infinity')
             AND ($2::uuid IS NULL OR m.run_id = $2 OR s.id <> $1 AND EXISTS (
                 SELECT FROM jobs WHERE id = $2 AND session_id = $1 AND s.created_at BETWEEN started_at AND coalesce(finished_at, now())))
           ORDER BY m.created_at DESC, place DESC LIMIT $4"#,
        session_id,
        selection.run_id,
        selection.this_round,
        MAX_COMMANDS,
    );
    let commands = select.map(|row| {
        let arguments: serde_json::Value = serde_json::from_str(&row.arguments).unwrap_or_default();
        let command = ["command", "code"].iter().find_map(|name| arguments.get(*name)?.as_str());
        RanCommand {
            session_id: row.session_id,
            number: row.number,
            tool: row.tool,
            command: command.unwrap_or_default().to_owned(),
            outcome: row.report.as_ref().map(|report| report.outcome),
            exit_code: row.report.and_then(|report| report.exit_code),
        }
    });
    Ok(commands.fetch_all(store.pool()).await?.into_iter().rev().collect())
}

/// Puts the files back as they were, and tells the agent. Returns their paths.
pub async fn undo(store: &Store, session: &Session, by: Uuid, selection: &Selection) -> Result<Vec<String>> {
    let mut transaction = store.begin().await?;
    sessions::lock_idle(&mut transaction, &[session.id]).await?;
    let workspace = workspaces::of_session(&mut *transaction, session.id).await?;
    let snapshots = store.volume.snapshots(&workspace.folder).holding_the_work();
    let written_id = workspace.copy_of.filter(|_| !snapshots.has_copy()).unwrap_or(workspace.id);
    take_turn(&mut transaction, written_id).await?;
    let deltas: Vec<Delta> =
        select(&mut *transaction, session.id, selection).await?.into_iter().map(|it| it.delta).collect();
    let paths: Vec<String> = deltas.iter().map(|delta| delta.path.clone()).collect();
    if paths.is_empty() {
        return Err(Error::Missing("change"));
    }
    blocking(move || snapshots.undo(&deltas)).await?;
    sqlx::query!(
        "UPDATE file_changes SET undone = true
         WHERE session_id = $1 AND coalesce(run_id = $2, true) AND coalesce(path = $3, true)
           AND created_at >= coalesce((SELECT round_began FROM tasks WHERE id = $1 AND $4), '-infinity')",
        session.id,
        selection.run_id,
        selection.path,
        selection.this_round,
    )
    .execute(&mut *transaction)
    .await?;
    tell_agent(
        &mut transaction,
        session.id,
        by,
        &format!("Undid the agent's changes to {}", some_of(&paths)),
    )
    .await?;
    transaction.commit().await?;

    let (mut batch, scope) = (store.redis.batch(), session.scope());
    batch.change(ChangeKind::Files, written_id, scope).change(ChangeKind::Changes, session.id, scope);
    batch.task_changed(session.id, scope).send().await;
    Ok(paths)
}

pub(crate) fn some_of(paths: &[String]) -> String {
    let named = paths[..paths.len().min(MAX_NAMED)].join(", ");
    if paths.len() > MAX_NAMED { format!("{named} and {} more", paths.len() - MAX_NAMED) } else { named }
}

/// Adds a message that starts no run. The session must be locked and idle.
pub(crate) async fn tell_agent(
    connection: &mut PgConnection,
    session_id: Uuid,
    by: Uuid,
    text: &str,
) -> Result<()> {
    sqlx::query!(
        "INSERT INTO messages (id, session_id, number, role, author_id, origin, text, tool_calls, attachments, created_at)
         SELECT $1, $2, coalesce(max(number), 0) + 1, 'user', $3, 'files', $4, '[]', '[]', now() FROM messages WHERE session_id = $2",
        Uuid::now_v7(),
        session_id,
        by,
        text,
    )
    .execute(connection)
    .await?;
    Ok(())
}

/// Removes the kept versions that nothing names any more.
pub async fn clean(store: &Store) -> Result<()> {
    for id in
        sqlx::query_scalar!("SELECT id FROM workspaces WHERE copy_of IS NULL").fetch_all(store.pool()).await?
    {
        let Some(workspace) = workspaces::get(store, id).await? else { continue };
        let hashes = sqlx::query_scalar!(
            r#"SELECT DISTINCT hash AS "hash!" FROM file_changes, unnest(ARRAY [before ->> 'hash', after ->> 'hash']) hash
               WHERE workspace_id = $1 AND hash IS NOT NULL"#,
            id
        );
        let hashes: HashSet<String> = hashes.fetch_all(store.pool()).await?.into_iter().collect();
        let runs = sqlx::query_scalar!("SELECT id FROM jobs WHERE finished_at IS NULL")
            .fetch_all(store.pool())
            .await?;
        let snapshots = store.volume.snapshots(&workspace.folder);
        if let Err(error) = blocking(move || snapshots.clean(hashes, &runs)).await {
            tracing::warn!(%error, workspace_id = %id, "could not clean a workspace's snapshots");
        }
    }
    Ok(())
}
