//! A session's goal. It lives in the session's row, whose lock orders all changes to it.

use sqlx::PgConnection;
use sqlx::types::Json;
use stoa_core::events::ChangeKind;
use stoa_core::goals::{Goal, GoalStatus, Judgement};
use stoa_core::sessions::Session;
use stoa_core::usage::Usage;
use uuid::Uuid;

use crate::runs::Claim;
use crate::runs::{self, NewRun};
use crate::{Error, Result, Store};

pub async fn get(store: &Store, session_id: Uuid) -> Result<Option<Goal>> {
    let select =
        sqlx::query_scalar!(r#"SELECT goal AS "goal: Json<Goal>" FROM sessions WHERE id = $1"#, session_id);
    Ok(select.fetch_optional(store.pool()).await?.flatten().map(|goal| goal.0))
}

/// With whether its turn is unfinished.
async fn lock(connection: &mut PgConnection, session_id: Uuid) -> Result<Option<(Goal, bool)>> {
    let select = sqlx::query_scalar!(
        r#"SELECT goal AS "goal: Json<Goal>" FROM sessions WHERE id = $1 FOR NO KEY UPDATE"#,
        session_id
    );
    let Some(Json(goal)) = select.fetch_optional(&mut *connection).await?.flatten() else { return Ok(None) };
    // A statement of its own, so that it sees a turn that ended while the lock was awaited.
    let turn = sqlx::query!("SELECT id FROM jobs WHERE id = $1 AND finished_at IS NULL", goal.run_id);
    let is_unfinished = turn.fetch_optional(connection).await?.is_some();
    Ok(Some((goal.settled(is_unfinished), is_unfinished)))
}

pub(crate) async fn write(
    connection: &mut PgConnection,
    session_id: Uuid,
    goal: Option<&Goal>,
) -> Result<()> {
    sqlx::query!("UPDATE sessions SET goal = $2 WHERE id = $1", session_id, goal.map(Json) as _)
        .execute(connection)
        .await?;
    Ok(())
}

/// Does nothing unless the session has an active goal.
pub(crate) async fn pause(connection: &mut PgConnection, session_id: Uuid, reason: &str) -> Result<()> {
    let Some((mut goal, _)) = lock(connection, session_id).await? else { return Ok(()) };
    goal.pause(reason);
    write(connection, session_id, Some(&goal)).await
}

/// Pauses the goal, or with `clears` removes it. A turn that is under way finishes, and one that is queued is cancelled.
pub async fn stop(store: &Store, session: &Session, by: Uuid, clears: bool) -> Result<()> {
    let mut transaction = store.begin().await?;
    let (mut goal, _) = lock(&mut transaction, session.id).await?.ok_or(Error::Missing("goal"))?;
    goal.pause("Paused by a person.");
    write(&mut transaction, session.id, Some(&goal).filter(|_| !clears)).await?;
    transaction.commit().await?;
    store.announce(ChangeKind::Session, session.id, session.scope()).await;
    drop_queued_turn(store, &goal, by).await
}

pub async fn drop_queued_turn(store: &Store, goal: &Goal, by: Uuid) -> Result<()> {
    match runs::get(store, goal.run_id).await? {
        Some(turn) if turn.attempt == 0 => runs::cancel(store, &turn, by).await,
        _ => Ok(()),
    }
}

/// Makes the goal active, with its turns counted anew. Returns the turn that carries it.
pub async fn resume(store: &Store, session: &Session, user_id: Uuid) -> Result<Uuid> {
    let mut transaction = store.begin().await?;
    let (mut goal, is_turn_unfinished) =
        lock(&mut transaction, session.id).await?.ok_or(Error::Missing("goal"))?;
    if goal.status == GoalStatus::Active {
        return Ok(goal.run_id);
    }
    goal.resume();
    let mut admitted = Vec::new();
    if !is_turn_unfinished {
        let next = NewRun::of(user_id, session.id, session.scope(), goal.continuation());
        goal.run_id = next.id;
        admitted = runs::insert(store, &mut transaction, &next).await?;
    }
    write(&mut transaction, session.id, Some(&goal)).await?;
    transaction.commit().await?;
    runs::await_disk(store, goal.run_id, false).await?;
    store.redis.batch().enqueue(&admitted).run_changed(goal.run_id, session.id, session.scope()).send().await;
    Ok(goal.run_id)
}

/// In the transaction that ends a turn: counts it, and accepts the next if one is due. `last_call` is
/// not in the ledger yet. Returns the runs that were admitted.
pub(crate) async fn end_turn(
    store: &Store,
    connection: &mut PgConnection,
    claim: &Claim,
    judgement: Option<&Judgement>,
    last_call: Usage,
) -> Result<Vec<Uuid>> {
    let carried =
        lock(connection, claim.session_id).await?.filter(|(goal, _)| goal.run_id == claim.lease.run_id);
    let Some((mut goal, _)) = carried else { return Ok(Vec::new()) };
    let earlier = sqlx::query!(
        r#"SELECT coalesce(sum(input_tokens + output_tokens), 0)::bigint AS "tokens!", sum(cost) + coalesce($2::float8, 0) AS cost
           FROM model_calls WHERE run_id = $1"#,
        claim.lease.run_id,
        last_call.cost
    );
    let earlier = earlier.fetch_one(&mut *connection).await?;
    let input_tokens = earlier.tokens + last_call.input_tokens;
    goal.after_turn(judgement, &Usage { input_tokens, cost: earlier.cost.or(last_call.cost), ..last_call });

    let stopped = sqlx::query!("SELECT id FROM jobs WHERE id = $1 AND cancel_requested", claim.lease.run_id);
    if stopped.fetch_optional(&mut *connection).await?.is_some() {
        goal.pause("Its last turn was stopped.");
    }

    let mut admitted = Vec::new();
    if goal.status == GoalStatus::Active {
        let next = NewRun::of(claim.actor.id, claim.session_id, claim.scope, goal.continuation());
        goal.run_id = next.id;
        admitted = runs::insert_next_turn(store, connection, &next).await?;
    }
    write(connection, claim.session_id, Some(&goal)).await.map(|()| admitted)
}
