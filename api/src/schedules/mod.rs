//! Schedules: creating, changing, pausing and deleting them.

pub mod firings;
pub mod preview;

use axum::extract::State;
use axum::http::StatusCode;
use chrono::{DateTime, Utc};
use chrono_tz::Tz;
use serde::{Deserialize, Serialize};
use stoa_core::access::{Action, Scope};
use stoa_core::activity::Deed;
use stoa_core::models::Effort;
use stoa_core::notifications::Channel;
use stoa_core::schedules::{self as rules, MAX_PROMPT_CHARS, Schedule, ScheduleStatus, Timing};
use stoa_core::tools::Toolset;
use stoa_store::schedules::{self, Patch};
use utoipa::{IntoParams, ToSchema};
use uuid::Uuid;

use crate::App;
use crate::access::{Caller, Readable, Writable};
use crate::extract::{
    IdempotencyKey, Json, Page, Paging, Query, distinct, label, present, prose, short_name,
};
use crate::problem::{Problem, Result};

const MAX_KEEP_DAYS: i32 = 36_500;

#[derive(Serialize, Deserialize, ToSchema)]
pub struct NewSchedule {
    name: String,
    /// What the agent is asked each time.
    prompt: String,
    /// Cron, or words such as `every 30m`, `weekdays at 7:05` or `in 2 hours`, or a date and a time.
    schedule: String,
    /// An IANA name. Yours unless given, and UTC if you have set none.
    timezone: Option<String>,
    /// Without it the schedule is private.
    project_id: Option<Uuid>,
    workspace_id: Option<Uuid>,
    profile_id: Option<Uuid>,
    model_id: Option<Uuid>,
    effort: Option<Effort>,
    toolsets: Option<Vec<Toolset>>,
    /// The names of skills that each firing is given.
    skills: Option<Vec<String>>,
    /// How often it fires in all.
    repeat: Option<i32>,
    /// Where its results go, in place of your choices.
    deliver: Option<Vec<Channel>>,
    /// How long a firing is kept: 30 unless given, and null for ever.
    #[serde(default, deserialize_with = "present")]
    keep_days: Option<Option<i32>>,
}

/// What is left out stays as it is, and null removes a value.
#[derive(Deserialize, ToSchema)]
pub struct SchedulePatch {
    name: Option<String>,
    prompt: Option<String>,
    /// The text that it has already changes nothing, so `in 2 hours` begins anew only once it has fired.
    schedule: Option<String>,
    timezone: Option<String>,
    workspace_id: Option<Uuid>,
    profile_id: Option<Uuid>,
    #[serde(default, deserialize_with = "present")]
    model_id: Option<Option<Uuid>>,
    #[serde(default, deserialize_with = "present")]
    effort: Option<Option<Effort>>,
    #[serde(default, deserialize_with = "present")]
    toolsets: Option<Option<Vec<Toolset>>>,
    skills: Option<Vec<String>>,
    #[serde(default, deserialize_with = "present")]
    repeat: Option<Option<i32>>,
    #[serde(default, deserialize_with = "present")]
    deliver: Option<Option<Vec<Channel>>>,
    #[serde(default, deserialize_with = "present")]
    keep_days: Option<Option<i32>>,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Filter {
    project_id: Option<Uuid>,
}

/// The schedules that you can see, newest first.
#[utoipa::path(get, path = "/schedules", tag = "schedules", params(Filter, Paging), responses((status = OK, body = Page<Schedule>)))]
pub async fn list_schedules(
    State(app): State<App>,
    caller: Caller,
    Query(filter): Query<Filter>,
    paging: Paging,
) -> Result<Json<Page<Schedule>>> {
    let scopes = caller.scopes(&app.store, filter.project_id).await?;
    Ok(paging.page(schedules::list(&app.store, &scopes, paging.cursor()?, paging.rows()).await?, |it| it.id))
}

/// Create a schedule. Its firings act for you.
#[utoipa::path(post, path = "/schedules", tag = "schedules", params(IdempotencyKey), request_body = NewSchedule,
    responses((status = CREATED, body = Schedule)))]
pub async fn create_schedule(
    State(app): State<App>,
    caller: Caller,
    key: IdempotencyKey,
    Json(new): Json<NewSchedule>,
) -> Result<(StatusCode, Json<Schedule>)> {
    let (scope, idempotency) = (Scope::of(caller.actor.id, new.project_id), key.for_request(&new)?);
    caller.check(&app.store, scope, Action::Write, "project").await?;
    let patch = SchedulePatch {
        name: Some(new.name),
        prompt: Some(new.prompt),
        schedule: Some(new.schedule),
        timezone: new.timezone,
        workspace_id: new.workspace_id,
        profile_id: new.profile_id,
        model_id: Some(new.model_id),
        effort: Some(new.effort),
        toolsets: Some(new.toolsets),
        skills: new.skills,
        repeat: Some(new.repeat),
        deliver: Some(new.deliver),
        keep_days: new.keep_days,
    };
    let patch = patch.checked(schedules::zone_of(&app.store, caller.actor.id).await?)?;
    Ok((
        StatusCode::CREATED,
        Json(schedules::create(&app.store, scope, caller.actor.id, patch, idempotency).await?),
    ))
}

/// A schedule.
#[utoipa::path(get, path = "/schedules/{id}", tag = "schedules", params(("id" = Uuid, Path)), responses((status = OK, body = Schedule)))]
pub async fn get_schedule(schedule: Readable<Schedule>) -> Json<Schedule> {
    Json(schedule.row)
}

/// Change a schedule. A new time or more repeats start one again that has finished.
#[utoipa::path(patch, path = "/schedules/{id}", tag = "schedules", params(("id" = Uuid, Path)), request_body = SchedulePatch,
    responses((status = OK, body = Schedule)))]
pub async fn update_schedule(
    State(app): State<App>,
    schedule: Writable<Schedule>,
    Json(mut patch): Json<SchedulePatch>,
) -> Result<Json<Schedule>> {
    let (old, zone) = (&schedule.row, schedules::stored_zone(&schedule.row.timezone));
    let begins_anew = old.status == ScheduleStatus::Finished
        && matches!(
            timing(&old.schedule, Utc::now(), zone),
            Ok(Timing::Instant { .. } | Timing::Local { .. })
        );
    patch.schedule.take_if(|typed| typed.trim() == old.schedule && !begins_anew);
    let patch = patch.checked(zone)?;
    change(&app, &schedule, patch).await
}

/// Stop it from firing. A run that is under way goes on.
#[utoipa::path(post, path = "/schedules/{id}/pause", tag = "schedules", params(("id" = Uuid, Path)), responses((status = OK, body = Schedule)))]
pub async fn pause_schedule(State(app): State<App>, schedule: Writable<Schedule>) -> Result<Json<Schedule>> {
    change(&app, &schedule, Patch { is_paused: Some(true), ..Patch::default() }).await
}

/// Let it fire again, from its next time on. If its owner may no longer run it, it becomes yours.
#[utoipa::path(post, path = "/schedules/{id}/resume", tag = "schedules", params(("id" = Uuid, Path)), responses((status = OK, body = Schedule)))]
pub async fn resume_schedule(State(app): State<App>, schedule: Writable<Schedule>) -> Result<Json<Schedule>> {
    change(&app, &schedule, Patch { is_paused: Some(false), ..Patch::default() }).await
}

/// Delete a schedule with its history, and stop its run. Firings that were continued become ordinary chats.
#[utoipa::path(delete, path = "/schedules/{id}", tag = "schedules", params(("id" = Uuid, Path)), responses((status = NO_CONTENT)))]
pub async fn delete_schedule(State(app): State<App>, schedule: Writable<Schedule>) -> Result<StatusCode> {
    schedules::delete(&app.store, &schedule.row, schedule.caller.actor.id).await?;
    schedule.record(&app.store, Deed::Deleted, schedule.row.id, "Deleted a schedule").await?;
    Ok(StatusCode::NO_CONTENT)
}

async fn change(app: &App, schedule: &Writable<Schedule>, patch: Patch) -> Result<Json<Schedule>> {
    Ok(Json(schedules::update(&app.store, &schedule.row, schedule.caller.actor.id, patch).await?))
}

impl SchedulePatch {
    fn checked(self, usual_zone: Tz) -> Result<Patch> {
        let zone = zone_named(self.timezone.as_deref())?;
        let read = |typed: String| {
            timing(&typed, Utc::now(), zone.unwrap_or(usual_zone)).map(|it| (typed.trim().to_owned(), it))
        };
        let prompt = self.prompt.map(|prompt| prose("prompt", &prompt, MAX_PROMPT_CHARS)).transpose()?;
        if prompt.as_deref() == Some("") {
            return Err(Problem::invalid("prompt", "must not be empty"));
        }
        for (field, count, most) in
            [("repeat", self.repeat, i32::MAX), ("keep_days", self.keep_days, MAX_KEEP_DAYS)]
        {
            if count.flatten().is_some_and(|count| !(1..=most).contains(&count)) {
                return Err(Problem::invalid(
                    field,
                    format!("must be from 1 to {most}, or null for no limit"),
                ));
            }
        }
        let names =
            |typed: Vec<String>| typed.iter().map(|name| short_name("skills", name)).collect::<Result<_>>();
        Ok(Patch {
            name: self.name.map(|name| label("name", &name)).transpose()?,
            prompt,
            schedule: self.schedule.map(read).transpose()?,
            zone,
            workspace_id: self.workspace_id,
            profile_id: self.profile_id,
            model_id: self.model_id,
            effort: self.effort,
            toolsets: self.toolsets.map(|toolsets| toolsets.map(distinct)),
            skills: self.skills.map(names).transpose()?.map(distinct),
            repeat: self.repeat,
            deliver: self.deliver.map(|channels| channels.map(distinct)),
            keep_days: self.keep_days,
            is_paused: None,
        })
    }
}

fn zone_named(typed: Option<&str>) -> Result<Option<Tz>> {
    let zone = typed.filter(|typed| !typed.trim().is_empty()).map(rules::timezone);
    zone.transpose().map_err(|complaint| Problem::invalid("timezone", complaint))
}

fn timing(typed: &str, now: DateTime<Utc>, zone: Tz) -> Result<Timing> {
    rules::parse(typed, now, zone).map_err(|complaint| Problem::invalid("schedule", complaint))
}
