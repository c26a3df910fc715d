//! Moving a card, in the transaction of whatever moves it, and taking turns in a workspace.

use sqlx::PgConnection;
use stoa_core::goals::GoalStatus;
use stoa_core::tasks::{NothingToReview, Progress, TaskEvent, TaskStatus};
use uuid::Uuid;

use crate::notifications::causes;
use crate::runs::{Claim, NewRun, Target};
use crate::{Error, Result, Store, comments};

/// The session must be locked. `by` is `None` for the agent. Does nothing unless the session is a task.
pub async fn advance(
    connection: &mut PgConnection,
    id: Uuid,
    event: TaskEvent,
    by: Option<Uuid>,
) -> Result<()> {
    let select =
        sqlx::query_as!(Progress, r#"SELECT status AS "status: _", has_result FROM tasks WHERE id = $1"#, id);
    let Some(old) = select.fetch_optional(&mut *connection).await? else { return Ok(()) };
    let new = old.after(event).map_err(|NothingToReview| Error::NothingToReview)?;
    let is_work = matches!(event, TaskEvent::WorkAccepted | TaskEvent::ChangesRequested);
    sqlx::query!(
        "UPDATE tasks SET status = $2, has_result = $3, since = CASE WHEN status = $2 THEN since ELSE now() END,
             brief = CASE WHEN NOT $4 THEN brief END, goal_turns = CASE WHEN NOT $4 THEN goal_turns END
         WHERE id = $1",
        id,
        new.status as _,
        new.has_result,
        is_work,
    )
    .execute(&mut *connection)
    .await?;
    if new.status != old.status {
        comments::record_move(connection, id, new.status, by).await?;
        // What was said of its last move no longer holds.
        causes::settled(connection, id).await?;
        if let Some((verdict, by)) = verdict(old.status, new.status, event).zip(by) {
            causes::reviewed(connection, id, verdict, by).await?;
        }
        if new.status == TaskStatus::InReview {
            causes::review_wanted(connection, id, by).await?;
        }
    }
    Ok(())
}

/// What a move says of the work. A mere follow-up in review says nothing of it.
fn verdict(from: TaskStatus, to: TaskStatus, event: TaskEvent) -> Option<&'static str> {
    match (from, to) {
        (_, TaskStatus::Done) => Some("Accepted"),
        (TaskStatus::Done, _) => Some("Reopened"),
        (TaskStatus::InReview, _) if event != TaskEvent::WorkAccepted => Some("Sent back"),
        _ => None,
    }
}

/// Before a run is inserted. The workspace's lock makes the order of its runs the order of their commits.
/// Returns the run as it is to be instead, if it starts a task whose own text has not been sent.
pub async fn accept_run(
    connection: &mut PgConnection,
    new: &NewRun,
    is_a_persons: bool,
) -> Result<Option<NewRun>> {
    let lock = sqlx::query!(
        "SELECT workspace_id, is_task FROM sessions WHERE id = $1 FOR NO KEY UPDATE",
        new.session_id
    );
    let Some(session) = lock.fetch_optional(&mut *connection).await?.filter(|it| it.is_task) else {
        return Ok(None);
    };
    lock_workspace(connection, session.workspace_id).await?;
    if !is_a_persons || !new.is_work() {
        return Ok(None);
    }
    // A mere follow-up begins no round, which would hide changes that nobody has reviewed.
    let task = sqlx::query!(
        "UPDATE tasks SET round = round + (has_result AND ($2 OR status = 'done'))::int,
             round_began = CASE WHEN has_result AND ($2 OR status = 'done') THEN now() ELSE round_began END
         WHERE id = $1 RETURNING brief, goal_turns",
        new.session_id,
        new.ends_review,
    );
    let task = task.fetch_one(&mut *connection).await?;
    let event = if new.ends_review { TaskEvent::ChangesRequested } else { TaskEvent::WorkAccepted };
    advance(connection, new.session_id, event, Some(new.user_id)).await?;
    Ok(task.brief.map(|brief| {
        let mut first = new.clone();
        if brief != new.message.text {
            first.message.text = format!("{brief}\n\n{}", new.message.text);
        }
        if let (Some(max_turns), Target::Existing { .. }) = (task.goal_turns, &new.target) {
            first.target = Target::Goal { max_turns };
        }
        first
    }))
}

/// After the statement that ends a run, which has locked its session.
pub async fn end_work(connection: &mut PgConnection, claim: &Claim, succeeded: bool) -> Result<()> {
    let select = sqlx::query!(
        r#"SELECT CASE WHEN goal ->> 'run_id' = $2::uuid::text THEN goal ->> 'status' END AS "goal: GoalStatus",
                  EXISTS (SELECT FROM jobs WHERE session_id = $1 AND finished_at IS NULL AND is_work) AS "is_more_queued!"
           FROM sessions WHERE id = $1"#,
        claim.session_id,
        claim.lease.run_id,
    );
    let row = select.fetch_one(&mut *connection).await?;
    let succeeded = succeeded && row.goal.is_none_or(|status| status == GoalStatus::Done);
    advance(
        connection,
        claim.session_id,
        TaskEvent::WorkEnded { succeeded, is_more_queued: row.is_more_queued },
        None,
    )
    .await
}

pub async fn status_of(connection: &mut PgConnection, id: Uuid) -> Result<TaskStatus> {
    let select = sqlx::query_scalar!(r#"SELECT status AS "status: TaskStatus" FROM tasks WHERE id = $1"#, id);
    select.fetch_optional(connection).await?.ok_or(Error::Missing("task"))
}

async fn lock_workspace(connection: &mut PgConnection, id: Uuid) -> Result<()> {
    sqlx::query!("SELECT 1 AS locked FROM pg_advisory_xact_lock(uuid_hash_extended($1, 0))", id)
        .fetch_one(connection)
        .await?;
    Ok(())
}

/// Keeps tasks' runs out of a workspace until the transaction ends. Fails if one is in there, since what is
/// written meanwhile would count as its work.
pub async fn take_turn(connection: &mut PgConnection, workspace_id: Uuid) -> Result<()> {
    crate::allow_slow_work(connection).await?;
    lock_workspace(connection, workspace_id).await?;
    let holder = sqlx::query_scalar!(
        "SELECT title FROM jobs JOIN sessions ON sessions.id = session_id
         WHERE turn_in = $1 AND finished_at IS NULL AND (admitted OR attempt > 0) LIMIT 1",
        workspace_id
    );
    holder
        .fetch_optional(connection)
        .await?
        .map_or(Ok(()), |title| Err(Error::WorkspaceBusy(title.unwrap_or_default())))
}

/// After a task's run has ended. Returns the runs to queue. If it fails, the sweep admits them.
pub async fn pass_turn(store: &Store, workspace_id: Option<Uuid>) -> Vec<Uuid> {
    let Some(workspace_id) = workspace_id else { return Vec::new() };
    let admit =
        sqlx::query_scalar!(r#"SELECT pass_turn($1, $2) AS "ids!""#, workspace_id, store.runs_per_user);
    admit.fetch_one(store.pool()).await.unwrap_or_default()
}
