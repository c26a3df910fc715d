//! Stoa's own pausing of a schedule, which is never silent.

use sqlx::PgConnection;
use stoa_core::notifications::NotificationKind;
use stoa_core::schedules::PauseReason;
use uuid::Uuid;

use crate::Result;
use crate::notifications::{self, News};

/// For a profile that is about to be deleted. They keep its toolsets, or resuming would give them all.
pub(crate) async fn pause_all_with(connection: &mut PgConnection, profile_id: Uuid) -> Result<()> {
    let update = sqlx::query_scalar!(
        "UPDATE schedules s SET toolsets = coalesce(s.toolsets, p.toolsets) FROM profiles p WHERE p.id = $1 AND profile_id = $1 RETURNING s.id",
        profile_id
    );
    for id in update.fetch_all(&mut *connection).await? {
        pause(connection, id, PauseReason::ProfileGone).await?;
    }
    Ok(())
}

/// For someone who has just lost the right to run them: in one scope, or anywhere.
pub(crate) async fn pause_all_of(
    connection: &mut PgConnection,
    owner_id: Uuid,
    scope_id: Option<Uuid>,
) -> Result<()> {
    let theirs = sqlx::query_scalar!(
        "SELECT id FROM schedules WHERE owner_id = $1 AND coalesce(scope_id = $2, true) AND status = 'active' ORDER BY id",
        owner_id,
        scope_id
    );
    for id in theirs.fetch_all(&mut *connection).await? {
        pause(connection, id, PauseReason::AccessLost).await?;
    }
    Ok(())
}

/// Tells its owner. If they can do nothing about it, also its project's owners.
pub(super) async fn pause(connection: &mut PgConnection, id: Uuid, reason: PauseReason) -> Result<()> {
    let update = sqlx::query!(
        r#"UPDATE schedules SET status = 'paused', paused_reason = $2, next_run_at = NULL WHERE id = $1 AND status = 'active'
           RETURNING name, owner_id || ARRAY (
               SELECT user_id FROM project_members WHERE $2 = 'access_lost' AND project_id = scope_id AND role = 'owner') AS "people!""#,
        id,
        reason as _,
    );
    let Some(paused) = update.fetch_optional(&mut *connection).await? else { return Ok(()) };
    let title = format!("Paused: {}", paused.name);
    let news =
        News::new(NotificationKind::ScheduleFailed, title, reason.describe(), format!("schedules/{id}"));
    notifications::tell(connection, &paused.people, &news).await.map(drop)
}
