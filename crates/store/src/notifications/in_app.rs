//! The notifications that the app shows.

use sqlx::types::Json;
use stoa_core::access::Scope;
use stoa_core::events::ChangeKind;
use stoa_core::notifications::Notification;
use uuid::Uuid;

use crate::{Result, Store};

/// Those that are shown in the app, newest first, each with the start of its text.
pub async fn list(
    store: &Store,
    user_id: Uuid,
    only_unread: bool,
    before: Option<Uuid>,
    limit: i64,
) -> Result<Vec<Notification>> {
    let select = sqlx::query_as!(
        Notification,
        r#"SELECT id AS "id!", kind AS "kind!: _", title AS "title!", left(text, 500) AS "text!", path AS "path!", session_id,
                  is_read AS "read!", created_at AS "created_at!"
           FROM visible_notifications WHERE user_id = $1 AND in_app AND NOT (is_read AND $2) AND id < $3 ORDER BY id DESC LIMIT $4"#,
        user_id,
        only_unread,
        before.unwrap_or(Uuid::max()),
        limit
    );
    Ok(select.fetch_all(store.pool()).await?)
}

pub async fn count_unread(store: &Store, user_id: Uuid) -> Result<i64> {
    let select = sqlx::query_scalar!(
        r#"SELECT count(*) AS "count!" FROM visible_notifications WHERE user_id = $1 AND in_app AND NOT is_read"#,
        user_id
    );
    Ok(select.fetch_one(store.pool()).await?)
}

/// These, or all.
pub async fn mark_read(store: &Store, user_id: Uuid, ids: Option<&[Uuid]>) -> Result<()> {
    let update = sqlx::query_scalar!(
        "UPDATE notifications SET is_read = true WHERE user_id = $1 AND in_app AND NOT is_read AND coalesce(id = ANY ($2), true)
         RETURNING id",
        user_id,
        ids
    );
    if let Some(id) = update.fetch_all(store.pool()).await?.pop() {
        store.announce(ChangeKind::Notification, id, Scope::user(user_id)).await;
    }
    Ok(())
}

/// Tells people's open tabs of the notifications that are new or have changed.
pub async fn announce(store: &Store) -> Result<()> {
    let update = sqlx::query!(
        "UPDATE notifications n SET is_announced = true
         WHERE id = ANY (ARRAY (SELECT id FROM notifications WHERE NOT is_announced ORDER BY id LIMIT 1000 FOR NO KEY UPDATE SKIP LOCKED))
         RETURNING id, user_id, (
             SELECT jsonb_build_array(schedule_id, jsonb_build_object('id', s.id, 'kind', s.kind))
             FROM firings JOIN schedules ON schedules.id = schedule_id JOIN scopes s ON s.id = scope_id WHERE run_id = n.cause_id
         ) AS \"schedule: Json<(Uuid, Scope)>\""
    );
    let mut batch = store.redis.batch();
    for row in update.fetch_all(store.pool()).await? {
        batch.change(ChangeKind::Notification, row.id, Scope::user(row.user_id));
        // Its history shows how the deliveries stand.
        if let Some(Json((id, scope))) = row.schedule {
            batch.change(ChangeKind::Schedule, id, scope);
        }
    }
    batch.send().await;
    Ok(())
}
