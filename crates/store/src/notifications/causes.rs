//! Who is told of what, and in which words. Schedules speak for themselves.

use sqlx::PgConnection;
use stoa_core::approvals::{ApprovalKind, ApprovalRequest};
use stoa_core::comments::Comment;
use stoa_core::notifications::NotificationKind;
use stoa_core::sessions::Session;
use stoa_core::spending::{Budget, BudgetState};
use uuid::Uuid;

use super::{News, tell};
use crate::Result;
use crate::runs::Claim;

const UNTITLED: &str = "a chat";

/// For whoever sent the run, and for its task's owner and reviewer.
pub async fn asked(
    connection: &mut PgConnection,
    claim: &Claim,
    id: Uuid,
    request: &ApprovalRequest,
) -> Result<()> {
    let (session_id, sender) = (claim.root_session_id, claim.actor.id);
    let select = sqlx::query!(
        r#"SELECT title, owner_id AS "owner_id?", reviewer_id FROM sessions LEFT JOIN tasks USING (id) WHERE id = $1"#,
        session_id
    );
    let Some(chat) = select.fetch_optional(&mut *connection).await? else { return Ok(()) };
    let (kind, need) = match request.kind {
        ApprovalKind::Approval => (NotificationKind::Approval, "Needs approval"),
        ApprovalKind::Question => (NotificationKind::Question, "Needs an answer"),
    };
    let title = format!("{need}: {}", chat.title.as_deref().unwrap_or(UNTITLED));
    let news =
        News::new(kind, title, request.subject.clone(), format!("t/{session_id}")).about(session_id, id);
    let people: Vec<Uuid> = [Some(sender), chat.owner_id, chat.reviewer_id].into_iter().flatten().collect();
    tell(connection, &people, &news).await.map(drop)
}

/// For the reviewer of a task that is in review, unless they have put it there.
pub async fn review_wanted(connection: &mut PgConnection, id: Uuid, by: Option<Uuid>) -> Result<()> {
    let select = sqlx::query!(
        r#"SELECT title, coalesce(reviewer_id, owner_id) AS "reviewer_id!", (
               SELECT text FROM messages WHERE session_id = $1 AND number IS NOT NULL AND role = 'assistant' AND text <> ''
                 AND NOT replaced ORDER BY number DESC LIMIT 1) AS result
           FROM tasks JOIN sessions USING (id) WHERE id = $1 AND status = 'in_review'"#,
        id
    );
    let task = select.fetch_optional(&mut *connection).await?;
    let Some(task) = task.filter(|task| Some(task.reviewer_id) != by) else { return Ok(()) };
    let title = format!("Ready for review: {}", task.title.as_deref().unwrap_or(UNTITLED));
    let news = News::new(NotificationKind::Review, title, task.result.unwrap_or_default(), format!("t/{id}"));
    tell(connection, &[task.reviewer_id], &news.about(id, id)).await.map(drop)
}

/// For the owner of a task on which someone else has given a verdict.
pub async fn reviewed(connection: &mut PgConnection, id: Uuid, verdict: &str, by: Uuid) -> Result<()> {
    let select = sqlx::query!(
        "SELECT title, owner_id, name FROM tasks JOIN sessions USING (id), users
         WHERE tasks.id = $1 AND users.id = $2 AND owner_id <> $2",
        id,
        by
    );
    let Some(task) = select.fetch_optional(&mut *connection).await? else { return Ok(()) };
    let title = format!("{verdict} by {}: {}", task.name, task.title.as_deref().unwrap_or(UNTITLED));
    let news = News::new(NotificationKind::Reviewed, title, String::new(), format!("t/{id}"));
    tell(connection, &[task.owner_id], &news.about(id, id)).await.map(drop)
}

pub async fn mentioned(connection: &mut PgConnection, session: &Session, comment: &Comment) -> Result<()> {
    let people: Vec<Uuid> =
        comment.mentions.iter().copied().filter(|id| Some(*id) != comment.author_id).collect();
    if people.is_empty() {
        return Ok(());
    }
    let author = sqlx::query_scalar!("SELECT name FROM users WHERE id = $1", comment.author_id);
    let (author, chat) =
        (author.fetch_one(&mut *connection).await?, session.title.as_deref().unwrap_or(UNTITLED));
    let (title, path) = (format!("{author} mentioned you in {chat}"), format!("t/{}", session.id));
    let news = News::new(NotificationKind::Mention, title, comment.text.clone(), path);
    tell(connection, &people, &news.about(session.id, comment.id)).await.map(drop)
}

/// For those who manage its scope, and for admins if they set it.
pub async fn budget_low(connection: &mut PgConnection, budget: &Budget) -> Result<()> {
    let people = sqlx::query_scalar!(
        "SELECT id FROM users WHERE id = $1 OR $2 AND role = 'admin'
            OR id IN (SELECT user_id FROM project_members WHERE project_id = $1 AND role = 'owner')",
        budget.scope.id,
        budget.set_by_admin
    );
    let people = people.fetch_all(&mut *connection).await?;
    let title =
        if budget.state == BudgetState::Reached { "A budget is used up" } else { "A budget is running low" };
    let news = News::new(NotificationKind::Budget, title.into(), budget.describe(), "settings/usage".into());
    tell(connection, &people, &news).await.map(drop)
}

/// What has been dealt with no longer counts in anybody's badge.
pub async fn settled(connection: &mut PgConnection, cause_id: Uuid) -> Result<()> {
    sqlx::query!(
        "UPDATE notifications SET is_read = true, is_announced = false WHERE cause_id = $1 AND NOT is_read",
        cause_id
    )
    .execute(connection)
    .await?;
    Ok(())
}
