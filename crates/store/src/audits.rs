//! Audits of instructions: asking for one, its report, and the findings that people have dismissed.

use std::time::Duration;

use stoa_core::access::Scope;
use stoa_core::audit::{Audit, AuditReport, AuditScope, AuditStatus};
use stoa_core::events::ChangeKind;
use stoa_core::skills::MAIN_FILE;
use stoa_core::workspaces::Workspace;
use uuid::Uuid;

use crate::{Result, Store, sessions};

pub async fn get(store: &Store, workspace_id: Uuid, profile_id: Uuid) -> Result<Audit> {
    let select = sqlx::query!(
        r#"SELECT due_at IS NOT NULL AS "is_running!", report, error, finished_at,
                  ARRAY (SELECT finding_id FROM dismissed_findings WHERE workspace_id = $1) AS "dismissed!"
           FROM audits WHERE workspace_id = $1 AND profile_id = $2"#,
        workspace_id,
        profile_id
    );
    let none = Audit {
        workspace_id,
        profile_id,
        status: AuditStatus::None,
        report: None,
        error: None,
        finished_at: None,
    };
    let Some(row) = select.fetch_optional(store.pool()).await? else { return Ok(none) };
    let mut report: Option<AuditReport> = row.report.and_then(|json| serde_json::from_str(&json).ok());
    for finding in report.iter_mut().flat_map(|report| &mut report.findings) {
        finding.dismissed = row.dismissed.contains(&finding.id);
    }
    let status = match (row.is_running, &row.error) {
        (true, _) => AuditStatus::Running,
        (false, Some(_)) => AuditStatus::Failed,
        (false, None) => AuditStatus::Succeeded,
    };
    Ok(Audit { status, report, error: row.error, finished_at: row.finished_at, ..none })
}

/// One audit that is to be made.
pub struct Order {
    pub workspace_id: Uuid,
    pub profile_id: Uuid,
    pub scope: AuditScope,
    attempt: i32,
    /// How many workers have taken it up.
    pub claims: i32,
}

/// The profile must be the workspace's owner's or the team's. A worker takes it up after `delay`, unless whoever
/// asks has made it by then.
pub async fn ask(
    store: &Store,
    workspace: &Workspace,
    profile_id: Uuid,
    scope: AuditScope,
    delay: Duration,
) -> Result<Order> {
    let mut connection = store.pool().acquire().await?;
    sessions::check_profile(&mut connection, profile_id, workspace.scope_id).await?;
    let insert = sqlx::query_as!(
        Order,
        r#"INSERT INTO audits AS old (workspace_id, profile_id, scope, due_at) VALUES ($1, $2, $3, now() + make_interval(secs => $4))
           ON CONFLICT (workspace_id, profile_id) DO UPDATE SET scope = $3, due_at = excluded.due_at, attempt = old.attempt + 1, claims = 0
           RETURNING workspace_id, profile_id, scope AS "scope: _", attempt, claims"#,
        workspace.id,
        profile_id,
        scope as _,
        delay.as_secs_f64()
    );
    let order = insert.fetch_one(&mut *connection).await?;
    store.announce(ChangeKind::Audit, workspace.id, workspace.scope()).await;
    Ok(order)
}

/// Takes one that is due. It falls due again unless it is recorded within `lease`.
pub async fn claim(store: &Store, lease: Duration) -> Result<Option<Order>> {
    let update = sqlx::query_as!(
        Order,
        r#"UPDATE audits SET due_at = now() + make_interval(secs => $1), attempt = attempt + 1, claims = claims + 1
           WHERE (workspace_id, profile_id) = (
               SELECT workspace_id, profile_id FROM audits WHERE due_at <= now() ORDER BY due_at LIMIT 1 FOR UPDATE SKIP LOCKED)
           RETURNING workspace_id, profile_id, scope AS "scope: _", attempt, claims"#,
        lease.as_secs_f64()
    );
    Ok(update.fetch_optional(store.pool()).await?)
}

/// A failure leaves the last report.
pub async fn record(
    store: &Store,
    order: &Order,
    owner: Scope,
    outcome: Result<&AuditReport, &str>,
) -> Result<()> {
    sqlx::query!(
        "UPDATE audits SET report = coalesce($4, report), error = $5, due_at = NULL,
             finished_at = CASE WHEN $4::text IS NULL THEN finished_at ELSE now() END
         WHERE workspace_id = $1 AND profile_id = $2 AND attempt = $3",
        order.workspace_id,
        order.profile_id,
        order.attempt,
        outcome.ok().map(|report| serde_json::json!(report).to_string()),
        outcome.err(),
    )
    .execute(store.pool())
    .await?;
    store.announce(ChangeKind::Audit, order.workspace_id, owner).await;
    Ok(())
}

pub async fn set_dismissed(
    store: &Store,
    workspace: &Workspace,
    finding_id: &str,
    is_dismissed: bool,
) -> Result<()> {
    let change = if is_dismissed {
        sqlx::query!(
            "INSERT INTO dismissed_findings VALUES ($1, $2) ON CONFLICT DO NOTHING",
            workspace.id,
            finding_id
        )
    } else {
        sqlx::query!(
            "DELETE FROM dismissed_findings WHERE workspace_id = $1 AND finding_id = $2",
            workspace.id,
            finding_id
        )
    };
    change.execute(store.pool()).await?;
    store.announce(ChangeKind::Audit, workspace.id, workspace.scope()).await;
    Ok(())
}

/// Every file of these skills, with its content if it is a `SKILL.md`.
pub async fn skill_files(store: &Store, ids: &[Uuid]) -> Result<Vec<(Uuid, String, Option<Vec<u8>>)>> {
    let select = sqlx::query!(
        "SELECT skill_id, path, CASE WHEN path = $2 THEN content END AS content FROM skill_files WHERE skill_id = ANY ($1)",
        ids,
        MAIN_FILE
    );
    Ok(select.map(|row| (row.skill_id, row.path, row.content)).fetch_all(store.pool()).await?)
}
