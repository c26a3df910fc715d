//! Tasks. A task's row is changed only under its session's lock, and its status only by [`progress::advance`].

mod change;
pub(crate) mod copies;
pub(crate) mod progress;

pub use change::{NewTask, TaskPatch, adopt, create, remove, update};
pub use copies::update_copy;
use sqlx::PgExecutor;
use sqlx::types::Json;
use stoa_core::access::Scope;
use stoa_core::changes::ChangeTotals;
use stoa_core::goals::Goal;
use stoa_core::messages::ToolCall;
use stoa_core::runs::RunStatus;
use stoa_core::tasks::{Asking, Blocker, Task, TaskState, TaskStatus};
use stoa_core::text::shorten;
use uuid::Uuid;

use crate::{Result, Store, ids_of};

const ARGUMENT_CHARS: usize = 200;

pub struct Filter {
    pub scopes: Vec<Scope>,
    pub owner_id: Option<Uuid>,
    /// `None` leaves out no task that is done, however long ago.
    pub done_within_days: Option<i32>,
}

pub struct Column {
    pub total: i64,
    pub tasks: Vec<Task>,
}

pub async fn get(store: &Store, id: Uuid, viewer: Uuid) -> Result<Option<Task>> {
    Ok(cards(store.pool(), &[id], viewer).await?.pop())
}

/// By status. In progress, those that need a person come first; in review, the longest waiting; otherwise the newest.
pub async fn list(
    store: &Store,
    viewer: Uuid,
    filter: &Filter,
    status: Option<TaskStatus>,
    offset: i64,
    limit: i64,
) -> Result<Column> {
    let select = sqlx::query!(
        r#"SELECT t.id, count(*) OVER () AS "total!" FROM tasks t JOIN sessions s ON s.id = t.id
           WHERE coalesce(t.status = $1, true) AND s.scope_id = ANY ($2) AND s.is_task AND NOT s.archived
             AND coalesce(owner_id = $3, true)
             AND (t.status <> 'done' OR coalesce(since > now() - make_interval(days => $4), true))
           ORDER BY array_position(ARRAY ['backlog', 'in_progress', 'in_review', 'done'], t.status),
                    CASE WHEN t.status = 'in_progress' THEN
                        EXISTS (SELECT FROM jobs WHERE session_id = t.id AND finished_at IS NULL)
                        AND NOT EXISTS (SELECT FROM approvals WHERE root_session_id = t.id AND status = 'waiting') END,
                    CASE WHEN t.status = 'in_review' THEN since END, since DESC, t.id DESC
           OFFSET $5 LIMIT $6"#,
        status as _,
        &ids_of(&filter.scopes),
        filter.owner_id,
        filter.done_within_days,
        offset,
        limit,
    );
    let rows = select.fetch_all(store.pool()).await?;
    let ids: Vec<Uuid> = rows.iter().map(|row| row.id).collect();
    Ok(Column {
        total: rows.first().map_or(0, |row| row.total),
        tasks: cards(store.pool(), &ids, viewer).await?,
    })
}

/// In the order of `ids`.
async fn cards(executor: impl PgExecutor<'_>, ids: &[Uuid], viewer: Uuid) -> Result<Vec<Task>> {
    let select = sqlx::query!(
        r#"SELECT t.id AS "id!", coalesce(s.title, '') AS "title!", s.scope_id AS "scope_id!",
                  (SELECT id FROM projects WHERE id = s.scope_id) AS project_id,
                  coalesce(w.copy_of, w.id) AS "workspace_id!", w.copy_of IS NOT NULL AS "own_copy!",
                  t.status AS "status!: TaskStatus", t.since AS "since!", t.owner_id AS "owner_id!", t.reviewer_id, t.brief,
                  t.goal_turns, t.round AS "round!", t.has_result AS "has_result!", s.goal AS "goal: Json<Goal>",
                  s.goal IS NOT NULL AND EXISTS (
                      SELECT FROM jobs WHERE id = (s.goal ->> 'run_id')::uuid AND finished_at IS NULL) AS "has_goal_turn!",
                  run.id AS "run_id?", run.status AS "run_status?: RunStatus", run.error,
                  CASE WHEN run.finished_at IS NULL AND reply.run_id = run.id THEN reply.tool_calls -> 0 END AS "step: Json<ToolCall>",
                  CASE WHEN run.finished_at IS NOT NULL THEN nullif(left(reply.text, 300), '') END AS result,
                  (SELECT jsonb_build_object('approval_id', id, 'kind', request -> 'kind', 'subject', left(request ->> 'subject', 200))
                   FROM approvals WHERE root_session_id = s.id AND status = 'waiting' ORDER BY id LIMIT 1) AS "asks: Json<Asking>",
                  (SELECT jsonb_build_object('id', ahead.id, 'title', coalesce(ahead.title, ''))
                   FROM jobs other JOIN sessions ahead ON ahead.id = other.session_id
                   WHERE run.status = 'queued' AND run.attempt = 0 AND other.turn_in = run.turn_in AND other.finished_at IS NULL
                     AND other.session_id <> s.id AND (other.position < run.position OR other.attempt > 0)
                   ORDER BY other.attempt = 0, other.position LIMIT 1) AS "blocked_by: Json<Blocker>",
                  changes.files AS "files!", changes.added AS "added!", changes.removed AS "removed!",
                  (SELECT sum(cost) FROM (
                       SELECT s.cost UNION ALL SELECT cost FROM sessions WHERE root_id = s.id
                       UNION ALL SELECT cost FROM model_calls WHERE run_id = run.id AND run.finished_at IS NULL) costs) AS cost,
                  s.updated_at > coalesce((SELECT read_at FROM read_marks WHERE user_id = $2 AND session_id = s.id), s.created_at)
                      AS "unread!"
           FROM unnest($1::uuid[]) WITH ORDINALITY wanted (id, place)
           JOIN tasks t ON t.id = wanted.id JOIN sessions s ON s.id = t.id JOIN workspaces w ON w.id = s.workspace_id
           LEFT JOIN jobs run ON run.id = coalesce(
               (SELECT id FROM jobs WHERE session_id = s.id AND finished_at IS NULL ORDER BY position LIMIT 1),
               (SELECT id FROM jobs WHERE session_id = s.id AND is_work AND attempt > 0 ORDER BY id DESC LIMIT 1))
           LEFT JOIN LATERAL (
               SELECT run_id, text, tool_calls FROM messages
               WHERE session_id = s.id AND number IS NOT NULL AND role = 'assistant' AND run_id = run.id AND NOT replaced
                 AND run.attempt > 0
               ORDER BY number DESC LIMIT 1) reply ON true
           CROSS JOIN LATERAL (
               SELECT count(DISTINCT path) AS files, coalesce(sum(added), 0) AS added, coalesce(sum(removed), 0) AS removed
               FROM file_changes WHERE session_id = s.id AND created_at >= t.round_began AND NOT undone) changes
           ORDER BY wanted.place"#,
        ids,
        viewer,
    );
    let tasks = select.map(|row| Task {
        id: row.id,
        title: row.title,
        scope_id: row.scope_id,
        project_id: row.project_id,
        workspace_id: row.workspace_id,
        own_copy: row.own_copy,
        status: row.status,
        state: (row.status == TaskStatus::InProgress)
            .then(|| TaskState::of(row.run_status, row.asks.is_some())),
        since: row.since,
        owner_id: row.owner_id,
        reviewer_id: row.reviewer_id,
        text: row.brief,
        goal_turns: row.goal_turns,
        goal: row.goal.map(|goal| goal.0.settled(row.has_goal_turn)),
        round: row.round,
        has_result: row.has_result,
        run_id: row.run_id,
        step: row.step.map(|call| abridged(call.0)),
        asks: row.asks.map(|asks| asks.0),
        blocked_by: row.blocked_by.map(|blocker| blocker.0),
        error: row.error,
        result: row.result,
        changes: ChangeTotals { files: row.files, added: row.added, removed: row.removed },
        cost: row.cost,
        unread: row.unread,
    });
    Ok(tasks.fetch_all(executor).await?)
}

/// A call may hold a whole file.
fn abridged(call: ToolCall) -> ToolCall {
    let mut arguments: serde_json::Map<_, _> = serde_json::from_str(&call.arguments).unwrap_or_default();
    for value in arguments.values_mut() {
        let text = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        if text.len() > ARGUMENT_CHARS {
            *value = shorten(&text, ARGUMENT_CHARS).into();
        }
    }
    ToolCall { arguments: serde_json::Value::Object(arguments).to_string(), ..call }
}
