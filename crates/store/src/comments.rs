//! Comments, and each person's mark of what they have read.

use sqlx::PgConnection;
use stoa_core::access::Scope;
use stoa_core::comments::Comment;
use stoa_core::events::ChangeKind;
use stoa_core::sessions::Session;
use stoa_core::tasks::TaskStatus;
use uuid::Uuid;

use crate::notifications::causes;
use crate::{Error, Result, Store};

/// Oldest first.
pub async fn list(store: &Store, session_id: Uuid, after: Option<Uuid>, limit: i64) -> Result<Vec<Comment>> {
    let select = sqlx::query_as!(
        Comment,
        r#"SELECT id, author_id, text, mentions, moved_to AS "moved_to: _", after_number, created_at
           FROM comments WHERE session_id = $1 AND id > $2 ORDER BY id LIMIT $3"#,
        session_id,
        after.unwrap_or_default(),
        limit
    );
    Ok(select.fetch_all(store.pool()).await?)
}

pub async fn author_of(store: &Store, session_id: Uuid, id: Uuid) -> Result<Option<Uuid>> {
    let select = sqlx::query_scalar!(
        "SELECT author_id FROM comments WHERE id = $1 AND session_id = $2",
        id,
        session_id
    );
    select.fetch_optional(store.pool()).await?.ok_or(Error::Missing("comment"))
}

/// Whoever comments has read the chat, and has answered those who named them there.
pub async fn add(
    store: &Store,
    session: &Session,
    author: Uuid,
    text: &str,
    mentions: &[Uuid],
) -> Result<Comment> {
    let insert = sqlx::query_as!(
        Comment,
        r#"WITH session AS (
               UPDATE sessions SET updated_at = now() WHERE id = $2 AND scope_id = $6 RETURNING id
           ), read AS (
               INSERT INTO read_marks SELECT $3, id, now() FROM session ON CONFLICT (user_id, session_id) DO UPDATE SET read_at = now()
           ), answered AS (
               INSERT INTO dismissals SELECT $3, id FROM comments WHERE session_id = $2 AND $3 = ANY (mentions) ON CONFLICT DO NOTHING
           )
           INSERT INTO comments (id, session_id, author_id, text, mentions, after_number)
           SELECT $1, id, $3, $4, $5, (SELECT coalesce(max(number), 0) FROM messages WHERE session_id = $2) FROM session
           RETURNING id, author_id, text, mentions, moved_to AS "moved_to: _", after_number, created_at"#,
        Uuid::now_v7(),
        session.id,
        author,
        text,
        mentions,
        session.scope_id,
    );
    let mut transaction = store.begin().await?;
    let comment = insert.fetch_optional(&mut *transaction).await?.ok_or(Error::Missing("session"))?;
    causes::mentioned(&mut transaction, session, &comment).await?;
    transaction.commit().await?;
    store.redis.batch().task_changed(session.id, session.scope()).send().await;
    Ok(comment)
}

/// Never a move.
pub async fn delete(store: &Store, session: &Session, id: Uuid) -> Result<()> {
    let delete = sqlx::query!(
        "WITH told AS (DELETE FROM notifications WHERE cause_id = $1 AND session_id = $2 AND kind = 'mention')
         DELETE FROM comments WHERE id = $1 AND session_id = $2 AND moved_to IS NULL",
        id,
        session.id
    );
    if delete.execute(store.pool()).await?.rows_affected() == 0 {
        return Err(Error::Missing("comment"));
    }
    store.redis.batch().task_changed(session.id, session.scope()).send().await;
    Ok(())
}

pub(crate) async fn record_move(
    connection: &mut PgConnection,
    id: Uuid,
    to: TaskStatus,
    by: Option<Uuid>,
) -> Result<()> {
    sqlx::query!(
        "INSERT INTO comments (id, session_id, author_id, text, moved_to, after_number)
         SELECT $1, $2, $3, '', $4, coalesce(max(number), 0) FROM messages WHERE session_id = $2",
        Uuid::now_v7(),
        id,
        by,
        to as _,
    )
    .execute(connection)
    .await?;
    Ok(())
}

pub async fn set_read(store: &Store, session_id: Uuid, user_id: Uuid, is_read: bool) -> Result<()> {
    sqlx::query!(
        "WITH told AS (
             UPDATE notifications SET is_read = true, is_announced = false WHERE $3 AND session_id = $2 AND user_id = $1 AND NOT is_read
         )
         INSERT INTO read_marks SELECT $1, id, CASE WHEN $3 THEN updated_at ELSE '-infinity' END FROM sessions WHERE id = $2
         ON CONFLICT (user_id, session_id) DO UPDATE SET read_at = excluded.read_at",
        user_id,
        session_id,
        is_read
    )
    .execute(store.pool())
    .await?;
    store.announce(ChangeKind::Session, session_id, Scope::user(user_id)).await;
    Ok(())
}
