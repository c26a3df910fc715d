//! A session's goal. It is read as a part of the session.

use axum::extract::State;
use axum::http::StatusCode;
use serde::{Deserialize, Serialize};
use stoa_core::goals::DEFAULT_MAX_TURNS;
use stoa_core::messages::{Message, MessageRole};
use stoa_core::sessions::Session;
use stoa_store::goals;
use stoa_store::runs::{NewRun, Target};
use utoipa::ToSchema;
use uuid::Uuid;

use crate::App;
use crate::access::{Caller, Writable};
use crate::extract::{IdempotencyKey, Json, prose};
use crate::messages::Sent;
use crate::problem::{Problem, Result};
use crate::sessions::refuse_subagent;

pub const MAX_GOAL_CHARS: usize = 20_000;
const MOST_TURNS: i32 = 500;

#[derive(Serialize, Deserialize, ToSchema)]
pub struct NewGoal {
    pub text: String,
    /// 20 unless given.
    pub max_turns: Option<i32>,
}

/// Set a goal, in place of any other, and start its first turn.
///
/// After each turn the session's model judges whether it is reached, and if not another turn follows.
#[utoipa::path(put, path = "/sessions/{id}/goal", tag = "goals", params(("id" = Uuid, Path), IdempotencyKey),
    request_body = NewGoal, responses((status = ACCEPTED, body = Sent)))]
pub async fn set_goal(
    State(app): State<App>,
    session: Writable<Session>,
    key: IdempotencyKey,
    Json(new): Json<NewGoal>,
) -> Result<(StatusCode, Json<Sent>)> {
    let idempotency = key.for_request((session.row.id, &new))?;
    let turn = NewRun { idempotency, ..first_turn(session.caller, &session.row, new)? };
    Ok((StatusCode::ACCEPTED, Json(Sent { run_id: start(&app, &session.row, turn).await? })))
}

pub fn first_turn(caller: Caller, session: &Session, new: NewGoal) -> Result<NewRun> {
    refuse_subagent(session)?;
    let (text, max_turns) =
        (prose("text", &new.text, MAX_GOAL_CHARS)?, new.max_turns.unwrap_or(DEFAULT_MAX_TURNS));
    if text.is_empty() {
        return Err(Problem::invalid("text", "must not be empty"));
    }
    check_turns("max_turns", max_turns)?;
    let message = Message::new(MessageRole::User, text);
    Ok(NewRun {
        target: Target::Goal { max_turns },
        ..NewRun::of(caller.actor.id, session.id, session.scope(), message)
    })
}

pub fn check_turns(field: &str, turns: i32) -> Result<i32> {
    if (1..=MOST_TURNS).contains(&turns) {
        Ok(turns)
    } else {
        Err(Problem::invalid(field, format!("must be from 1 to {MOST_TURNS}")))
    }
}

pub async fn start(app: &App, session: &Session, turn: NewRun) -> Result<Uuid> {
    let user_id = turn.user_id;
    let accepted = crate::runs::accept(app, turn).await?;
    if let Some(old) = session.goal.as_ref().filter(|_| !accepted.repeated) {
        goals::drop_queued_turn(&app.store, old, user_id).await?;
    }
    Ok(accepted.run_id)
}

/// Pause the goal. A turn that is under way finishes.
#[utoipa::path(post, path = "/sessions/{id}/goal/pause", tag = "goals", params(("id" = Uuid, Path)), responses((status = NO_CONTENT)))]
pub async fn pause_goal(State(app): State<App>, session: Writable<Session>) -> Result<StatusCode> {
    goals::stop(&app.store, &session.row, session.caller.actor.id, false).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Go on toward the goal, with its turns counted anew.
#[utoipa::path(post, path = "/sessions/{id}/goal/resume", tag = "goals", params(("id" = Uuid, Path)),
    responses((status = ACCEPTED, body = Sent)))]
pub async fn resume_goal(
    State(app): State<App>,
    session: Writable<Session>,
) -> Result<(StatusCode, Json<Sent>)> {
    let run_id = goals::resume(&app.store, &session.row, session.caller.actor.id).await?;
    Ok((StatusCode::ACCEPTED, Json(Sent { run_id })))
}

/// Remove the goal. A turn that is under way finishes.
#[utoipa::path(delete, path = "/sessions/{id}/goal", tag = "goals", params(("id" = Uuid, Path)), responses((status = NO_CONTENT)))]
pub async fn clear_goal(State(app): State<App>, session: Writable<Session>) -> Result<StatusCode> {
    goals::stop(&app.store, &session.row, session.caller.actor.id, true).await?;
    Ok(StatusCode::NO_CONTENT)
}
