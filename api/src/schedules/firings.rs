//! A schedule's firings: its history, Run now, and whether anything fires at all.

use axum::extract::State;
use axum::http::StatusCode;
use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use stoa_core::schedules::{Firing, MAX_PROMPT_CHARS, Schedule};
use stoa_store::schedules::{self, firing, history};
use utoipa::ToSchema;
use uuid::Uuid;

use crate::App;
use crate::access::{Caller, Readable, Writable};
use crate::extract::{IdempotencyKey, Json, Page, Paging, prose};
use crate::problem::Result;

#[derive(Deserialize, ToSchema)]
pub struct Trigger {
    /// It follows the prompt, this once.
    text: Option<String>,
}

#[derive(Serialize, ToSchema)]
pub struct Fired {
    run_id: Uuid,
    session_id: Uuid,
}

#[derive(Serialize, ToSchema)]
pub struct SchedulerHeartbeat {
    /// When a worker last looked for schedules that are due.
    beat_at: Option<DateTime<Utc>>,
    /// False after 20 seconds without a beat, or while a schedule is overdue by as long.
    is_alive: bool,
}

/// A schedule's firings, newest first.
#[utoipa::path(get, path = "/schedules/{id}/runs", tag = "schedules", params(("id" = Uuid, Path), Paging),
    responses((status = OK, body = Page<Firing>)))]
pub async fn list_firings(
    State(app): State<App>,
    schedule: Readable<Schedule>,
    paging: Paging,
) -> Result<Json<Page<Firing>>> {
    let (id, viewer) = (schedule.row.id, schedule.caller.actor.id);
    Ok(paging
        .page(history::list(&app.store, id, viewer, paging.cursor()?, paging.rows()).await?, |it| it.run_id))
}

/// Run now, even if it is paused or has finished. The run acts for you, and the schedule's times stay as they are.
///
/// It is refused with `busy` while the schedule's last run has not ended.
#[utoipa::path(post, path = "/schedules/{id}/run", tag = "schedules", params(("id" = Uuid, Path), IdempotencyKey),
    request_body = Trigger, responses((status = ACCEPTED, body = Fired)))]
pub async fn run_schedule(
    State(app): State<App>,
    schedule: Writable<Schedule>,
    key: IdempotencyKey,
    Json(trigger): Json<Trigger>,
) -> Result<(StatusCode, Json<Fired>)> {
    let text = Some(prose("text", &trigger.text.unwrap_or_default(), MAX_PROMPT_CHARS)?)
        .filter(|text| !text.is_empty());
    let (by, idempotency) = (schedule.caller.actor.id, key.for_request((schedule.row.id, &text))?);
    let fired = firing::fire(&app.store, &schedule.row, by, text.as_deref(), idempotency.as_ref()).await?;
    Ok((StatusCode::ACCEPTED, Json(Fired { run_id: fired.run_id, session_id: fired.session_id })))
}

/// Whether a worker is watching the clock.
#[utoipa::path(get, path = "/schedules/heartbeat", tag = "schedules", responses((status = OK, body = SchedulerHeartbeat)))]
pub async fn get_heartbeat(State(app): State<App>, _: Caller) -> Result<Json<SchedulerHeartbeat>> {
    let (beat_at, is_alive) = schedules::heartbeat(&app.store).await?.unzip();
    Ok(Json(SchedulerHeartbeat { beat_at, is_alive: is_alive == Some(true) }))
}
