//! Approvals and questions. One is made as its run is parked ([`crate::runs::parking`]).
//!
//! It leaves `waiting` exactly once, under its run's row lock, in the transaction that requeues that run.

use sqlx::types::Json;
use stoa_core::access::Scope;
use stoa_core::approvals::{Approval, ApprovalRequest, ApprovalStatus, Decision, Verdict};
use stoa_core::events::ChangeKind;
use uuid::Uuid;

use crate::runs::await_disk;
use crate::{Error, Result, Store, ids_of};

macro_rules! select_approvals {
    ($rest:literal $(, $argument:expr)*) => {
        sqlx::query!(
            r#"SELECT a.id, a.run_id, a.tool_call_id, a.request AS "request: Json<ApprovalRequest>",
                      a.status AS "status: ApprovalStatus", a.decision AS "decision: Decision", a.note, a.decided_by,
                      a.decided_at, a.expires_at, a.created_at, root.id AS session_id, root.title, root.scope_id,
                      (SELECT id FROM projects WHERE id = root.scope_id) AS project_id,
                      below.id AS "subagent_session_id?", below.title AS subagent_title
               FROM approvals a JOIN sessions root ON root.id = a.root_session_id JOIN jobs ON jobs.id = a.run_id
               LEFT JOIN sessions below ON below.id = jobs.session_id AND below.id <> root.id "# + $rest
            $(, $argument)*
        )
        .map(|row| Approval {
            id: row.id,
            run_id: row.run_id,
            session_id: row.session_id,
            session_title: row.title,
            subagent_session_id: row.subagent_session_id,
            subagent_title: row.subagent_title,
            scope: Scope::of(row.scope_id, row.project_id),
            tool_call_id: row.tool_call_id,
            request: row.request.0,
            status: row.status,
            verdict: row.decision.zip(row.decided_by).zip(row.decided_at).map(|((decision, user_id), at)| {
                Verdict { decision, note: row.note, user_id, at }
            }),
            expires_at: row.expires_at,
            created_at: row.created_at,
        })
    };
}

pub async fn get(store: &Store, id: Uuid) -> Result<Option<Approval>> {
    Ok(select_approvals!("WHERE a.id = $1", id).fetch_optional(store.pool()).await?)
}

pub async fn of_call(store: &Store, run_id: Uuid, reply_id: Uuid, call_id: &str) -> Result<Option<Approval>> {
    let select = select_approvals!(
        "WHERE a.run_id = $1 AND a.reply_id = $2 AND a.tool_call_id = $3",
        run_id,
        reply_id,
        call_id
    );
    Ok(select.fetch_optional(store.pool()).await?)
}

/// Oldest first.
pub async fn waiting(
    store: &Store,
    scopes: &[Scope],
    after: Option<Uuid>,
    limit: i64,
) -> Result<Vec<Approval>> {
    let select = select_approvals!(
        "WHERE a.status = 'waiting' AND root.scope_id = ANY ($1) AND a.id > $2 ORDER BY a.id LIMIT $3",
        &ids_of(scopes),
        after.unwrap_or_default(),
        limit
    );
    Ok(select.fetch_all(store.pool()).await?)
}

/// A session's and its subagents', oldest first.
pub async fn of_session(
    store: &Store,
    session_id: Uuid,
    only_waiting: bool,
    after: Option<Uuid>,
    limit: i64,
) -> Result<Vec<Approval>> {
    let select = select_approvals!(
        "WHERE a.root_session_id = (SELECT coalesce(root_id, id) FROM sessions WHERE id = $1)
           AND $1 IN (root.id, below.id) AND (a.status = 'waiting' OR NOT $2) AND a.id > $3
         ORDER BY a.id LIMIT $4",
        session_id,
        only_waiting,
        after.unwrap_or_default(),
        limit
    );
    Ok(select.fetch_all(store.pool()).await?)
}

/// The first answer wins.
pub async fn answer(store: &Store, approval: &Approval, verdict: &Verdict) -> Result<()> {
    let was_waiting = close(store, approval, ApprovalStatus::Answered, Some(verdict)).await?;
    if was_waiting { Ok(()) } else { Err(Error::AlreadyAnswered) }
}

/// Ends the waits that nobody has answered in time, and those of runs that are to be cancelled.
pub(crate) async fn close_due(store: &Store, run_id: Option<Uuid>) -> Result<()> {
    let due = sqlx::query!(
        "SELECT a.id, cancel_requested FROM approvals a JOIN jobs ON jobs.id = run_id
         WHERE a.status = 'waiting' AND (expires_at <= now() OR cancel_requested) AND coalesce(run_id = $1, true)",
        run_id
    );
    for row in due.fetch_all(store.pool()).await? {
        let status = if row.cancel_requested { ApprovalStatus::Cancelled } else { ApprovalStatus::Expired };
        if let Some(approval) = get(store, row.id).await? {
            close(store, &approval, status, None).await?;
        }
    }
    Ok(())
}

/// Whether it was still waiting.
async fn close(
    store: &Store,
    approval: &Approval,
    status: ApprovalStatus,
    verdict: Option<&Verdict>,
) -> Result<bool> {
    let decision = verdict.map(|verdict| verdict.decision);
    let is_granted = matches!(decision, Some(Decision::Session | Decision::Always));
    let rules = approval.request.rules.iter().filter(|_| is_granted);
    let grants: Vec<_> = rules
        .map(|rule| serde_json::json!({"id": Uuid::now_v7(), "rule": rule.id, "description": rule.description}))
        .collect();
    let close = sqlx::query!(
        r#"WITH run AS (
               SELECT id, cancel_requested FROM jobs WHERE id = $2 FOR NO KEY UPDATE
           ), closed AS (
               UPDATE approvals SET status = $3, decision = $4, note = $5, decided_by = $6, decided_at = now()
               FROM run WHERE approvals.id = $1 AND status = 'waiting'
                 AND ($4::text IS NULL OR expires_at > now() AND NOT run.cancel_requested)
               RETURNING run_id, root_session_id
           ), granted AS (
               INSERT INTO grants (id, workspace_id, session_id, rule, description, granted_by)
               SELECT g.id, (SELECT coalesce(copy_of, id) FROM workspaces WHERE id = s.workspace_id),
                      CASE WHEN $4 = 'session' THEN s.id END, g.rule, g.description, $6
               FROM closed JOIN sessions s ON s.id = root_session_id, jsonb_populate_recordset(NULL::grants, $7) g
               ON CONFLICT DO NOTHING
               RETURNING workspace_id
           ), settled AS (
               UPDATE notifications SET is_read = true, is_announced = false FROM closed WHERE cause_id = $1 AND NOT is_read
           ), woken AS (
               UPDATE jobs SET status = 'queued' FROM closed WHERE id = run_id AND status = 'waiting'
               RETURNING user_id, session_id
           )
           SELECT session_id, granted.workspace_id AS "workspace_id?", admit_runs(user_id, NULL, $8) AS "admitted!"
           FROM woken LEFT JOIN (SELECT workspace_id FROM granted LIMIT 1) granted ON true"#,
        approval.id,
        approval.run_id,
        status as _,
        decision as _,
        verdict.and_then(|verdict| verdict.note.as_deref()),
        verdict.map(|verdict| verdict.user_id),
        Json(grants) as _,
        store.runs_per_user,
    );
    let Some(woken) = close.fetch_optional(store.pool()).await? else { return Ok(false) };
    await_disk(store, approval.run_id, false).await?;

    let (mut batch, scope) = (store.redis.batch(), approval.scope);
    batch.enqueue(&woken.admitted).run_changed(approval.run_id, woken.session_id, scope);
    if let Some(workspace_id) = woken.workspace_id {
        batch.change(ChangeKind::Workspace, workspace_id, scope);
    }
    batch.approvals_changed(approval.session_id, scope).send().await;
    Ok(true)
}
