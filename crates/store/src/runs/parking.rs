//! Parking a run, in the transaction that creates what it waits for. It then holds no worker, and does
//! not count against its person's limit.

use std::time::Duration;

use sqlx::PgConnection;
use sqlx::types::Json;
use stoa_core::approvals::{ApprovalKind, ApprovalRequest};
use stoa_core::messages::Message;
use stoa_core::runs::WaitReason;
use uuid::Uuid;

use super::Claim;
use super::await_disk;
use crate::notifications::causes;
use crate::{Result, Store, messages, search};

#[derive(Debug)]
pub enum Wait {
    Person { request: ApprovalRequest, patience: Duration },
    Subagents(Vec<Task>),
}

/// What one subagent is started with.
#[derive(Debug)]
pub struct Task {
    pub title: String,
    pub brief: Message,
}

impl Wait {
    pub fn reason(&self) -> WaitReason {
        match self {
            Self::Person { request, .. } if request.kind == ApprovalKind::Question => WaitReason::Question,
            Self::Person { .. } => WaitReason::Approval,
            Self::Subagents(_) => WaitReason::Subagents,
        }
    }
}

pub enum Parked {
    /// With the runs that were admitted, for the caller to queue.
    Yes(Vec<Uuid>),
    /// It is to be cancelled instead.
    No,
}

/// `None` if the lease is no longer held.
pub async fn park(
    store: &Store,
    claim: &Claim,
    reply_id: Uuid,
    call_id: &str,
    wait: &Wait,
) -> Result<Option<Parked>> {
    let (run_id, mut transaction) = (claim.lease.run_id, store.begin().await?);
    let awaited = if let Wait::Subagents(tasks) = wait { tasks.len() as i32 } else { 0 };
    let update = sqlx::query_scalar!(
        "UPDATE jobs SET status = 'waiting', admitted = false, lease_until = NULL, stalls = 0, waits_for = $3, awaited = $4
         WHERE id = $1 AND attempt = $2 AND status = 'running'
         RETURNING cancel_requested",
        run_id,
        claim.lease.attempt,
        wait.reason() as _,
        awaited,
    );
    match update.fetch_optional(&mut *transaction).await? {
        None => return Ok(None),
        Some(true) => return Ok(Some(Parked::No)),
        Some(false) => {}
    }
    match wait {
        Wait::Person { request, patience } => {
            let id = Uuid::now_v7();
            sqlx::query!(
                "INSERT INTO approvals (id, run_id, root_session_id, reply_id, tool_call_id, request, expires_at)
                 VALUES ($1, $2, $3, $4, $5, $6, now() + make_interval(secs => $7))",
                id,
                run_id,
                claim.root_session_id,
                reply_id,
                call_id,
                Json(request) as _,
                patience.as_secs_f64(),
            )
            .execute(&mut *transaction)
            .await?;
            causes::asked(&mut transaction, claim, id, request).await?;
        }
        Wait::Subagents(tasks) => {
            for task in tasks {
                start_subagent(&mut transaction, claim, reply_id, call_id, task).await?;
            }
        }
    }
    let admit = sqlx::query_scalar!(
        r#"SELECT admit_runs($1, NULL, $2) AS "ids!""#,
        claim.actor.id,
        store.runs_per_user
    );
    let admitted = admit.fetch_one(&mut *transaction).await?;
    transaction.commit().await?;
    await_disk(store, run_id, false).await?;
    Ok(Some(Parked::Yes(admitted)))
}

/// It has its parent's workspace, profile, model and toolsets, and none of its messages.
async fn start_subagent(
    connection: &mut PgConnection,
    claim: &Claim,
    reply_id: Uuid,
    call_id: &str,
    task: &Task,
) -> Result<()> {
    sqlx::query!(
        "WITH session AS (
             INSERT INTO sessions (id, scope_id, workspace_id, kind, parent_id, root_id, depth, profile_id, toolsets, model_id,
                                   effort, title, title_words)
             SELECT $1, scope_id, workspace_id, 'subagent', id, coalesce(root_id, id), depth + 1, profile_id, toolsets, model_id,
                    effort, $3, $4::text::tsvector
             FROM sessions WHERE id = $2
         ), message AS (
             INSERT INTO messages (id, session_id, run_id, role, origin, text, tool_calls, attachments, words, created_at)
             SELECT id, $1, $6, role, origin, text, tool_calls, attachments, words, now()
             FROM jsonb_populate_recordset(NULL::messages, $5)
         )
         INSERT INTO jobs (id, session_id, user_id, message_id, parent_id, parent_reply_id, parent_call_id, trace_parent)
         VALUES ($6, $1, $7, $8, $9, $10, $11, $12)",
        Uuid::now_v7(),
        claim.session_id,
        task.title,
        search::title_words(""),
        messages::as_rows(claim.scope.id, [&task.brief]) as _,
        Uuid::now_v7(),
        claim.actor.id,
        task.brief.id,
        claim.lease.run_id,
        reply_id,
        call_id,
        stoa_telemetry::traces::current_parent(),
    )
    .execute(connection)
    .await?;
    Ok(())
}
