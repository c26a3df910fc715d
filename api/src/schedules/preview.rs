//! What a schedule would mean, before it is saved.

use axum::extract::State;
use chrono::{DateTime, Datelike, Utc};
use serde::{Deserialize, Serialize};
use stoa_store::schedules;
use utoipa::{IntoParams, ToSchema};

use crate::App;
use crate::access::Caller;
use crate::extract::{Json, Query};
use crate::problem::{Problem, Result};

const TIMES: usize = 5;
const YEARS: std::ops::RangeInclusive<i32> = 1970..=2999;

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Typed {
    #[serde(default)]
    #[param(required = true)]
    schedule: String,
    /// Yours unless given, and UTC if you have set none.
    timezone: Option<String>,
    /// Now unless given.
    after: Option<DateTime<Utc>>,
}

#[derive(Serialize, ToSchema)]
pub struct SchedulePreview {
    /// The next five, or as many as there are.
    times: Vec<DateTime<Utc>>,
    meaning: String,
    timezone: &'static str,
}

/// A schedule's meaning and its next times, or why it would be refused.
#[utoipa::path(get, path = "/schedules/preview", tag = "schedules", params(Typed), responses((status = OK, body = SchedulePreview)))]
pub async fn preview_schedule(
    State(app): State<App>,
    caller: Caller,
    Query(typed): Query<Typed>,
) -> Result<Json<SchedulePreview>> {
    let zone = match super::zone_named(typed.timezone.as_deref())? {
        Some(zone) => zone,
        None => schedules::zone_of(&app.store, caller.actor.id).await?,
    };
    let after = typed.after.unwrap_or_else(Utc::now);
    if !YEARS.contains(&after.year()) {
        return Err(Problem::invalid("after", format!("must be from {} to {}", YEARS.start(), YEARS.end())));
    }
    let timing = super::timing(&typed.schedule, after, zone)?;
    let times = timing.times_after(after, zone).take(TIMES).collect();
    Ok(Json(SchedulePreview { times, meaning: timing.describe(zone), timezone: zone.name() }))
}
