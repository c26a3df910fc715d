//! Claiming a run: one statement takes the lease, and reads all that is needed to go on but the history.

use std::time::Duration;

use sqlx::types::Json;
use stoa_core::access::{Actor, Scope};
use stoa_core::models::{Dialect, Effort, Protocol};
use stoa_core::profiles::ApprovalPolicy;
use stoa_core::projects::ProjectRole;
use stoa_core::runs::{Opening, WaitReason};
use stoa_core::tools::{Standing, Todo, Toolset};
use stoa_core::usage::Prices;
use stoa_core::users::Role;
use stoa_core::workspaces::WorkspaceFolder;
use uuid::Uuid;

use super::leases::Lease;
use crate::models::CallableModel;
use crate::{Result, Store};

#[derive(Clone)]
pub struct Claim {
    pub lease: Lease,
    pub session_id: Uuid,
    /// Its own, unless it is a subagent's.
    pub root_session_id: Uuid,
    pub parent_session_id: Option<Uuid>,
    /// How many sessions are above it.
    pub depth: i32,
    /// False under the OpenAI routes, where nobody is there to answer.
    pub can_ask: bool,
    pub scope: Scope,
    pub actor: Actor,
    pub membership: Option<ProjectRole>,
    /// Whether its sender's account is active.
    pub is_active: bool,
    pub is_task: bool,
    /// Set if this run is a firing.
    pub schedule_id: Option<Uuid>,
    /// The run at the top, whose changes to files this one's are. `None` where nobody would review them.
    pub tracked_run_id: Option<Uuid>,
    /// Whose network, secrets and grants apply.
    pub workspace_id: Uuid,
    /// The task's own copy of that, if it works in one.
    pub copy_id: Option<Uuid>,
    pub workspace_folder: WorkspaceFolder,
    pub profile: ClaimedProfile,
    pub standing: Standing,
    pub has: Belongings,
    /// The title of a chat that is still named after its first line.
    pub provisional_title: Option<String>,
    /// The session's system prompt, if one has been made for `prompt_basis`.
    pub prompt: Option<String>,
    pub prompt_basis: String,
    pub todos: Vec<Todo>,
    /// What the provider counted in the session's last call before this run.
    pub context_tokens: Option<i64>,
    pub opening: Option<Opening>,
    /// The run before it in a chain of commands has not succeeded.
    pub is_skipped: bool,
    /// It is a turn toward the session's goal.
    pub carries_goal: bool,
    /// What it was parked for, if it has committed nothing since.
    pub waited_for: Option<WaitReason>,
    /// Leases that have run out since the last commit.
    pub stalls: i32,
    /// A tool call that an earlier worker started and never finished.
    pub started_call: Option<String>,
    pub cancel_requested: bool,
    pub trace_parent: Option<String>,
    pub model: Option<CallableModel>,
}

#[derive(Clone)]
pub struct ClaimedProfile {
    pub id: Uuid,
    pub persona: String,
    pub approval_policy: ApprovalPolicy,
    pub fallback_model_ids: Vec<Uuid>,
    pub with_achievements: bool,
}

/// What there is for the run to load. Most runs have none of it, and are spared the asking.
#[derive(Clone, Copy)]
pub struct Belongings {
    pub memories: bool,
    pub skills: bool,
    pub mcp_servers: bool,
    pub secrets: bool,
    pub budgets: bool,
    pub audit: bool,
    pub hooks: bool,
}

/// Takes an admitted run and gives its message a place in the session. `None` if it is not to be had.
pub async fn claim(store: &Store, run_id: Uuid, length: Duration) -> Result<Option<Claim>> {
    let take = sqlx::query!(
        r#"WITH job AS (
               UPDATE jobs SET status = 'running', attempt = attempt + 1, started_at = coalesce(started_at, now()),
                   lease_until = now() + make_interval(secs => $2)
               WHERE id = $1 AND status = 'queued' AND admitted
               RETURNING session_id, user_id, message_id, attempt, stalls, started_call, cancel_requested, opening,
                         after_run_id, waits_for, turn_in, trace_parent
           ), numbered AS (
               UPDATE messages SET number = (SELECT coalesce(max(number), 0) + 1 FROM messages WHERE session_id = job.session_id)
               FROM job WHERE id = job.message_id AND job.attempt = 1
           )
           SELECT job.session_id AS "session_id!", job.user_id AS "user_id!", job.attempt AS "attempt!",
                  job.stalls AS "stalls!", job.started_call, job.trace_parent, job.cancel_requested AS "cancel_requested!",
                  job.opening AS "opening: Json<Opening>", job.waits_for AS "waited_for: WaitReason",
                  coalesce((SELECT status <> 'succeeded' OR cancel_requested FROM jobs WHERE id = job.after_run_id), false) AS "is_skipped!",
                  s.scope_id AS "scope_id!", s.context_tokens, s.parent_id, s.root_id, s.depth AS "depth!",
                  coalesce((SELECT kind FROM sessions WHERE id = s.root_id), s.kind) <> 'api' AS "can_ask!",
                  s.todos AS "todos: Json<Vec<Todo>>", coalesce(s.goal ->> 'run_id' = $1::text, false) AS "carries_goal!",
                  firing.schedule_id AS "schedule_id?", firing.run_id IS NOT NULL AS "is_firing!",
                  basis AS "basis!", CASE WHEN s.prompt_basis = basis THEN s.prompt END AS prompt,
                  (SELECT id FROM projects WHERE id = s.scope_id) AS project_id,
                  w.id AS "workspace_id!", w.folder AS "folder!", w.registered_path, nullif(own.id, w.id) AS copy_id,
                  nullif(own.folder, w.folder) AS copy, job.turn_in IS NOT NULL AS "is_task!",
                  CASE WHEN s.root_id IS NULL THEN $1 ELSE (
                      SELECT id FROM jobs WHERE session_id = s.root_id AND finished_at IS NULL ORDER BY position LIMIT 1) END AS root_run_id,
                  EXISTS (SELECT FROM budgets WHERE scope_id IN (job.user_id, s.scope_id, $3)) AS "has_budgets!",
                  CASE WHEN s.kind = 'chat' AND s.title_words IS NULL THEN s.title END AS provisional_title,
                  u.role AS "role!: Role", u.status = 'active' AS "is_active!",
                  (SELECT role FROM project_members WHERE project_id = s.scope_id AND user_id = job.user_id)
                      AS "membership: ProjectRole",
                  a.id AS "profile_id!", a.persona AS "persona!", a.approval_policy AS "approval_policy!: ApprovalPolicy",
                  a.fallback_model_ids AS "fallback_model_ids!", a.with_achievements AS "with_achievements!",
                  coalesce(top.toolsets, a.toolsets) AS "toolsets: Json<Vec<Toolset>>",
                  team.search_engine IS NOT NULL AS "has_search_engine!",
                  EXISTS (SELECT FROM memories WHERE scope_id IN (s.scope_id, $3) AND profile_id = a.id) AS "has_memories!",
                  EXISTS (SELECT FROM skills WHERE scope_id IN (s.scope_id, $3)) AS "has_skills!",
                  EXISTS (SELECT FROM mcp_servers WHERE scope_id IN (s.scope_id, $3)) AS "has_mcp_servers!",
                  EXISTS (SELECT FROM workspace_secrets WHERE workspace_id = w.id) AS "has_secrets!",
                  EXISTS (SELECT FROM audits WHERE workspace_id = w.id AND profile_id = a.id) AS "has_audit!",
                  EXISTS (SELECT FROM plugins WHERE name = 'northstar' AND is_active) AS "has_northstar!",
                  EXISTS (SELECT FROM plugins WHERE is_active AND manifest -> 'hooks' ? 'pre_llm_call') AS "has_hooks!",
                  m.id AS "model_id?", m.name AS "model?", m.context_window, m.max_output_tokens,
                  coalesce(s.effort, a.effort, m.effort, team.default_effort) AS "effort: Effort",
                  m.prices AS "prices: Json<Prices>", p.id AS "provider_id?", p.protocol AS "protocol?: Protocol",
                  p.base_url AS "base_url?", p.sealed_key, p.dialect AS "dialect?: Json<Dialect>"
           FROM job JOIN sessions s ON s.id = job.session_id JOIN users u ON u.id = job.user_id
           JOIN workspaces own ON own.id = s.workspace_id JOIN workspaces w ON w.id = coalesce(own.copy_of, own.id)
           JOIN profiles a ON a.id = s.profile_id
           CROSS JOIN LATERAL (SELECT CASE WHEN s.root_id IS NULL THEN s.toolsets ELSE (
               SELECT toolsets FROM sessions WHERE id = s.root_id) END AS toolsets) top
           LEFT JOIN firings firing ON firing.run_id = $1 AND s.kind = 'cron'
           CROSS JOIN concat_ws(' ', a.id, a.version, top.toolsets, firing.run_id) basis
           JOIN (SELECT * FROM team LIMIT 1) team ON true
           LEFT JOIN models m ON m.id = coalesce(s.model_id, a.model_id, team.default_model_id)
           LEFT JOIN providers p ON p.id = m.provider_id"#,
        run_id,
        length.as_secs_f64(),
        Scope::TEAM.id,
    );
    let row = store.turn_pool().run(async |connection| Ok(take.fetch_optional(connection).await?)).await?;
    let Some(row) = row else { return Ok(None) };

    let model = row.provider_id.and_then(|provider_id| {
        Some(CallableModel {
            id: row.model_id?,
            name: row.model?,
            protocol: row.protocol?,
            base_url: row.base_url?,
            key: store.keys.open_key(provider_id, row.sealed_key),
            dialect: row.dialect?.0,
            context_window: row.context_window,
            max_output_tokens: row.max_output_tokens,
            effort: row.effort,
            prices: row.prices.map(|prices| prices.0),
        })
    });
    Ok(Some(Claim {
        lease: Lease { run_id, attempt: row.attempt },
        session_id: row.session_id,
        root_session_id: row.root_id.unwrap_or(row.session_id),
        parent_session_id: row.parent_id,
        depth: row.depth,
        can_ask: row.can_ask,
        scope: Scope::of(row.scope_id, row.project_id),
        actor: Actor { id: row.user_id, role: row.role },
        membership: row.membership,
        workspace_id: row.workspace_id,
        workspace_folder: WorkspaceFolder {
            name: row.folder,
            registered: row.registered_path,
            copy: row.copy,
        },
        copy_id: row.copy_id,
        is_active: row.is_active,
        is_task: row.is_task,
        schedule_id: row.schedule_id,
        tracked_run_id: row.root_run_id.filter(|_| row.can_ask),
        profile: ClaimedProfile {
            id: row.profile_id,
            persona: row.persona,
            approval_policy: row.approval_policy,
            fallback_model_ids: row.fallback_model_ids,
            with_achievements: row.with_achievements,
        },
        standing: Standing {
            toolsets: row.toolsets.map(|toolsets| toolsets.0),
            has_search_engine: row.has_search_engine,
            has_northstar: row.has_northstar,
            is_subagent: row.parent_id.is_some(),
            is_firing: row.is_firing,
        },
        has: Belongings {
            memories: row.has_memories,
            skills: row.has_skills,
            mcp_servers: row.has_mcp_servers,
            secrets: row.has_secrets,
            budgets: row.has_budgets,
            audit: row.has_audit && row.has_northstar,
            hooks: row.has_hooks,
        },
        provisional_title: row.provisional_title,
        prompt: row.prompt,
        prompt_basis: row.basis,
        todos: row.todos.map(|todos| todos.0).unwrap_or_default(),
        context_tokens: row.context_tokens,
        opening: row.opening.map(|opening| opening.0),
        is_skipped: row.is_skipped,
        carries_goal: row.carries_goal,
        waited_for: row.waited_for,
        stalls: row.stalls,
        started_call: row.started_call,
        cancel_requested: row.cancel_requested,
        trace_parent: row.trace_parent,
        model,
    }))
}
