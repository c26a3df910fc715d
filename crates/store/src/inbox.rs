//! A person's inbox. It is read from the things themselves, so it is never out of step with them.

use stoa_core::access::Scope;
use stoa_core::events::ChangeKind;
use stoa_core::inbox::{InboxItem, InboxKind};
use uuid::Uuid;

use crate::{Result, Store};

/// What holds a run up comes first, then reviews, and in each the oldest. Then the rest, newest first.
/// A task whose reviewer or owner can no longer act falls to the project's owners.
pub async fn list(store: &Store, user_id: Uuid) -> Result<Vec<InboxItem>> {
    let select = sqlx::query_as!(
        InboxItem,
        r#"WITH places AS (
               SELECT $1::uuid AS scope_id, 'owner' AS role UNION ALL SELECT project_id, role FROM project_members WHERE user_id = $1
           ), mine AS (
               SELECT t.*, s.scope_id, t.owner_id = $1 OR p.role = 'owner' AND owner.status <> 'active' AS is_owner,
                      reviewer.id = $1 OR p.role = 'owner' AND reviewer.status <> 'active' AS is_reviewer
               FROM tasks t JOIN sessions s ON s.id = t.id JOIN places p ON p.scope_id = s.scope_id AND p.role <> 'viewer'
               JOIN users owner ON owner.id = t.owner_id JOIN users reviewer ON reviewer.id = coalesce(t.reviewer_id, t.owner_id)
               WHERE t.status IN ('in_progress', 'in_review') AND s.is_task AND NOT s.archived
           ), stalled AS (
               SELECT mine.id, mine.since, run.id AS run_id, run.error, run.finished_at FROM mine LEFT JOIN LATERAL (
                   SELECT * FROM jobs WHERE session_id = mine.id AND is_work AND attempt > 0 ORDER BY id DESC LIMIT 1) run ON true
               WHERE mine.status = 'in_progress' AND is_owner
                 AND NOT EXISTS (SELECT FROM jobs WHERE session_id = mine.id AND finished_at IS NULL)
           ), items (id, kind, session_id, text, author_id, at) AS (
               SELECT a.id, request ->> 'kind', root_session_id, request ->> 'subject', NULL::uuid, a.created_at
               FROM approvals a JOIN jobs ON jobs.id = run_id
               WHERE a.status = 'waiting' AND (user_id = $1 OR root_session_id IN (SELECT id FROM mine WHERE is_owner OR is_reviewer))
             UNION
               SELECT id, 'review', id, (
                   SELECT left(text, 300) FROM messages WHERE session_id = mine.id AND number IS NOT NULL AND role = 'assistant'
                     AND text <> '' AND NOT replaced ORDER BY number DESC LIMIT 1), NULL, since
               FROM mine WHERE status = 'in_review' AND is_reviewer
             UNION
               SELECT run_id, 'failure', id, error, NULL, finished_at FROM stalled WHERE error IS NOT NULL
             UNION
               SELECT md5(concat(id, run_id, extract(epoch FROM since)))::uuid, 'stopped', id, '', NULL, greatest(since, finished_at)
               FROM stalled WHERE error IS NULL
             UNION
               SELECT jobs.id, 'failure', session_id, error, NULL, finished_at FROM jobs JOIN sessions s ON s.id = session_id
               WHERE user_id = $1 AND error_code IS NOT NULL AND is_work AND finished_at > now() - interval '30 days'
                 AND s.kind IN ('chat', 'cron') AND NOT s.archived AND (NOT is_task OR s.id IN (SELECT id FROM mine WHERE status = 'in_progress'))
                 AND NOT EXISTS (SELECT FROM jobs later WHERE session_id = s.id AND id > jobs.id AND is_work)
             UNION
               SELECT id, 'mention', session_id, text, author_id, created_at FROM comments
               WHERE mentions <> '{}' AND mentions @> ARRAY [$1::uuid] AND author_id <> $1
           )
           SELECT items.id AS "id!", items.kind AS "kind!: InboxKind", s.id AS "session_id?", s.title,
                  (SELECT id FROM projects WHERE id = s.scope_id) AS project_id, left(coalesce(text, ''), 300) AS "text!",
                  author_id, at AS "at!",
                  s.updated_at > coalesce((SELECT read_at FROM read_marks WHERE user_id = $1 AND session_id = s.id), s.created_at)
                      AS "unread!"
           FROM items JOIN sessions s ON s.id = session_id JOIN places p ON p.scope_id = s.scope_id
           WHERE (p.role <> 'viewer' OR items.kind = 'mention')
             AND NOT EXISTS (SELECT FROM dismissals WHERE user_id = $1 AND item_id = items.id)
           ORDER BY items.kind NOT IN ('approval', 'question'), items.kind <> 'review',
                    CASE WHEN items.kind IN ('approval', 'question', 'review') THEN at END, at DESC, items.id"#,
        user_id
    );
    Ok(select.fetch_all(store.pool()).await?)
}

/// Those of these that the person has dismissed.
pub async fn dismissed(store: &Store, user_id: Uuid, ids: &[Uuid]) -> Result<Vec<Uuid>> {
    let select = sqlx::query_scalar!(
        "SELECT item_id FROM dismissals WHERE user_id = $1 AND item_id = ANY ($2)",
        user_id,
        ids
    );
    Ok(select.fetch_all(store.pool()).await?)
}

pub async fn dismiss(store: &Store, user_id: Uuid, item_id: Uuid) -> Result<()> {
    sqlx::query!("INSERT INTO dismissals VALUES ($1, $2) ON CONFLICT DO NOTHING", user_id, item_id)
        .execute(store.pool())
        .await?;
    store.announce(ChangeKind::Inbox, item_id, Scope::user(user_id)).await;
    Ok(())
}
