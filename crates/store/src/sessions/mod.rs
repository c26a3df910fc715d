//! Sessions. They are read for a viewer, since pins are each person's own.

mod change;
mod create;

pub use change::{SessionPatch, clear, delete, save_generated_title, set_pinned, update};
pub(crate) use change::{apply, check_profile, lock_idle};
use chrono::{DateTime, Utc};
pub(crate) use create::insert;
pub use create::{NewSession, create};
use sqlx::types::Json;
use stoa_core::access::Scope;
use stoa_core::events::ChangeKind;
use stoa_core::goals::Goal;
use stoa_core::models::Effort;
use stoa_core::sessions::{Session, SessionKind};
use stoa_core::tasks::TaskStatus;
use stoa_core::tools::{Standing, Todo, Toolset};
use uuid::Uuid;

use crate::{Error, Result, Store};

/// Reads sessions from the rows `s` that the rest of the statement provides. `$1` is the viewer.
macro_rules! select_sessions {
    ($rest:literal $(, $argument:expr)*) => {
        sqlx::query!(
            r#"SELECT s.id, s.scope_id, s.kind AS "kind: SessionKind", s.title, s.tags, s.workspace_id, s.model_id,
                      s.effort AS "effort: Effort", s.source_id, s.archived, s.context_tokens, s.input_tokens,
                      s.output_tokens, s.cache_read_tokens, s.cache_write_tokens, s.cost, s.estimated, s.created_at,
                      s.updated_at, s.parent_id, s.profile_id, s.toolsets AS "toolsets: Json<Vec<Toolset>>",
                      s.todos AS "todos: Json<Vec<Todo>>", s.goal AS "goal: Json<Goal>",
                      s.goal IS NOT NULL AND EXISTS (
                          SELECT FROM jobs WHERE id = (s.goal ->> 'run_id')::uuid AND finished_at IS NULL) AS "has_goal_turn!",
                      EXISTS (SELECT FROM approvals WHERE root_session_id = s.id AND status = 'waiting') AS "needs_answer!",
                      (SELECT id FROM projects WHERE id = s.scope_id) AS project_id,
                      (SELECT schedule_id FROM firings WHERE session_id = s.id AND s.kind = 'cron') AS schedule_id,
                      (SELECT max(number) FROM messages WHERE session_id = s.id) AS message_count,
                      EXISTS (SELECT FROM pins WHERE user_id = $1 AND session_id = s.id) AS "pinned!",
                      (SELECT status FROM tasks WHERE id = s.id AND s.is_task) AS "task_status: TaskStatus",
                      s.updated_at > coalesce((SELECT read_at FROM read_marks WHERE user_id = $1 AND session_id = s.id), s.created_at)
                          AS "unread!",
                      (SELECT CASE WHEN status = 'failed' THEN id END FROM jobs WHERE session_id = s.id ORDER BY id DESC LIMIT 1)
                          AS failed_run_id,
                      EXISTS (SELECT FROM jobs WHERE session_id = s.id AND finished_at IS NULL) AS "busy!" "# + $rest
            $(, $argument)*
        )
        .map(|row| Session {
            id: row.id,
            scope_id: row.scope_id,
            kind: row.kind,
            title: row.title,
            tags: row.tags,
            project_id: row.project_id,
            workspace_id: row.workspace_id,
            parent_id: row.parent_id,
            schedule_id: row.schedule_id,
            profile_id: row.profile_id,
            toolsets: row.toolsets.map(|toolsets| toolsets.0),
            todos: row.todos.map(|todos| todos.0).unwrap_or_default(),
            goal: row.goal.map(|goal| goal.0.settled(row.has_goal_turn)),
            needs_answer: row.needs_answer,
            model_id: row.model_id,
            effort: row.effort,
            source_id: row.source_id,
            archived: row.archived,
            pinned: row.pinned,
            task_status: row.task_status,
            unread: row.unread,
            busy: row.busy,
            failed_run_id: row.failed_run_id,
            message_count: row.message_count.unwrap_or(0),
            context_tokens: row.context_tokens,
            usage: usage_of!(row),
            created_at: row.created_at,
            updated_at: row.updated_at,
        })
    };
}

pub async fn get(store: &Store, id: Uuid, viewer: Uuid) -> Result<Option<Session>> {
    Ok(select_sessions!("FROM sessions s WHERE s.id = $2", viewer, id).fetch_optional(store.pool()).await?)
}

pub async fn standing(store: &Store, session: &Session) -> Result<Standing> {
    let select = sqlx::query!(
        r#"SELECT toolsets AS "toolsets: Json<Vec<Toolset>>", search_engine,
                  EXISTS (SELECT FROM plugins WHERE name = 'northstar' AND is_active) AS "has_northstar!"
           FROM profiles, team WHERE id = $1"#,
        session.profile_id
    );
    let row = select.fetch_optional(store.pool()).await?.ok_or(Error::Missing("profile"))?;
    Ok(Standing {
        toolsets: session.toolsets.clone().or(row.toolsets.map(|toolsets| toolsets.0)),
        has_search_engine: row.search_engine.is_some(),
        has_northstar: row.has_northstar,
        is_subagent: session.parent_id.is_some(),
        is_firing: false,
    })
}

pub struct Filter {
    pub viewer: Uuid,
    pub scopes: Vec<Scope>,
    pub kinds: Vec<SessionKind>,
    pub archived: Vec<bool>,
    pub tag: Option<String>,
    pub only_pinned: bool,
}

/// The most recently updated first.
pub async fn list(
    store: &Store,
    filter: &Filter,
    before: Option<(DateTime<Utc>, Uuid)>,
    limit: i64,
) -> Result<Vec<Session>> {
    let Filter { viewer, archived, tag, .. } = filter;
    let scope_ids: &[Uuid] = &crate::ids_of(&filter.scopes);
    let kinds: &[String] = &filter.kinds.iter().map(ToString::to_string).collect::<Vec<_>>();
    let (tag, time, id) =
        (tag.as_deref(), before.map(|(time, _)| time), before.map_or(Uuid::max(), |(_, id)| id));
    if filter.only_pinned {
        let select = select_sessions!(
            "FROM pins JOIN sessions s ON s.id = pins.session_id
             WHERE pins.user_id = $1 AND scope_id = ANY ($2) AND kind = ANY ($3) AND archived = ANY ($4)
               AND ($5::text IS NULL OR $5 = ANY (tags)) AND (updated_at, id) < (coalesce($6::timestamptz, 'infinity'), $7)
             ORDER BY updated_at DESC, id DESC LIMIT $8",
            viewer, scope_ids, kinds, archived, tag, time, id, limit
        );
        return Ok(select.fetch_all(store.pool()).await?);
    }
    // One short index scan for each combination, so the cost does not grow with the number of sessions.
    let select = select_sessions!(
        "FROM (
             SELECT newest.* FROM unnest($2::uuid[]) scope (id), unnest($3::text[]) kind (name), unnest($4::bool[]) flag (archived),
             LATERAL (
                 SELECT * FROM sessions
                 WHERE scope_id = scope.id AND kind = kind.name AND archived = flag.archived
                   AND ($5::text IS NULL OR $5 = ANY (tags)) AND (updated_at, id) < (coalesce($6::timestamptz, 'infinity'), $7)
                 ORDER BY updated_at DESC, id DESC LIMIT $8
             ) newest
             ORDER BY newest.updated_at DESC, newest.id DESC LIMIT $8
         ) s
         ORDER BY s.updated_at DESC, s.id DESC",
        viewer, scope_ids, kinds, archived, tag, time, id, limit
    );
    Ok(select.fetch_all(store.pool()).await?)
}

async fn changed(store: &Store, id: Uuid, viewer: Uuid) -> Result<Session> {
    let session = get(store, id, viewer).await?.ok_or(Error::Missing("session"))?;
    store.redis.batch().change(ChangeKind::Session, id, session.scope()).send().await;
    Ok(session)
}
