//! What follows from the end of a firing's run: its news, and the count of failures.

use sqlx::PgConnection;
use sqlx::types::Json;
use stoa_core::notifications::{Channel, NotificationKind};
use stoa_core::runs::Ending;
use stoa_core::schedules::{FAILURES_BEFORE_PAUSE, PauseReason, is_silent};
use uuid::Uuid;

use super::pausing::pause;
use crate::Result;
use crate::notifications::{self, News};
use crate::runs::Claim;

/// In the transaction that ends a firing's run, and before it locks the session. `reply` is about to be stored.
pub(crate) async fn end(
    connection: &mut PgConnection,
    claim: &Claim,
    schedule_id: Uuid,
    ending: &Ending,
    reply: Option<&str>,
) -> Result<()> {
    if *ending == Ending::Cancelled {
        return Ok(());
    }
    let (run_id, failure) = (claim.lease.run_id, ending.failure());
    let update = sqlx::query!(
        r#"UPDATE schedules SET failures = CASE WHEN NOT $2 THEN 0 WHEN triggered_by IS NULL THEN failures + 1 ELSE failures END
           FROM firings f WHERE id = $1 AND f.session_id = $3
           RETURNING name, owner_id, failures, deliver AS "deliver: Json<Vec<Channel>>", coalesce($4, (
               SELECT text FROM messages WHERE session_id = $3 AND role = 'assistant' ORDER BY number DESC LIMIT 1), '') AS "reply!""#,
        schedule_id,
        failure.is_some(),
        claim.session_id,
        reply,
    );
    let Some(schedule) = update.fetch_optional(&mut *connection).await? else { return Ok(()) };
    let path = format!("schedules/{schedule_id}/runs/{run_id}");
    let news = match failure {
        Some(failure) => {
            let title = format!("Failed: {}", schedule.name);
            News::new(NotificationKind::ScheduleFailed, title, failure.message.clone(), path)
        }
        None if is_silent(&schedule.reply) => {
            sqlx::query!("UPDATE firings SET is_silent = true WHERE run_id = $1", run_id)
                .execute(connection)
                .await?;
            return Ok(());
        }
        None => News {
            channels: schedule.deliver.map(|channels| channels.0),
            ..News::new(NotificationKind::ScheduleFinished, schedule.name, schedule.reply, path)
        },
    };
    notifications::tell(
        connection,
        &[schedule.owner_id, claim.actor.id],
        &news.about(claim.session_id, run_id),
    )
    .await?;
    if schedule.failures >= FAILURES_BEFORE_PAUSE {
        pause(connection, schedule_id, PauseReason::Failures).await?;
    }
    Ok(())
}
