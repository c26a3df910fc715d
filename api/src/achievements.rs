//! The caller's own badges. A read is one row and some titles, whatever the history's size.

use std::collections::HashMap;

use axum::body::Body;
use axum::extract::{Path, State};
use axum::http::StatusCode;
use axum::response::Response;
use chrono::{DateTime, Utc};
use serde::Serialize;
use stoa_achievements::export::{self, AchievementExport, AchievementFormat, ExportOptions};
use stoa_achievements::{
    Achievement, AchievementFilter, AchievementStateFilter, AchievementSummary, Achievements, Catalogue,
    Record, Shelf, Tally,
};
use stoa_core::sessions::Session;
use stoa_store::achievements::{self, Stored};
use stoa_store::schedules::stored_zone;
use utoipa::ToSchema;
use uuid::Uuid;

use crate::access::{Caller, Readable};
use crate::extract::{Json, Page, Query};
use crate::problem::{Problem, Result};
use crate::{App, downloads};

const RECENT: usize = 20;

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
enum ScanState {
    Idle,
    Running,
    Failed,
}

#[derive(Serialize, ToSchema)]
pub struct ScanStatus {
    state: ScanState,
    /// Of the last rescan's chats.
    done: i64,
    total: i64,
    started_at: Option<DateTime<Utc>>,
    finished_at: Option<DateTime<Utc>>,
    last_duration_ms: Option<i64>,
    last_error: Option<String>,
    run_count: i32,
    /// When any message was last counted.
    counted_at: Option<DateTime<Utc>>,
    /// Whether some are still to be.
    is_stale: bool,
}

#[derive(Serialize, ToSchema)]
pub struct SessionBadges {
    session_id: Uuid,
    /// What your part in it would unlock alone.
    badges: Vec<Achievement>,
    /// Your badges that have it among their `top_sessions`.
    evidence_for: Vec<Achievement>,
}

fn parse<T: Default + serde::de::DeserializeOwned>(json: Option<&str>) -> Result<T> {
    Ok(json.map(serde_json::from_str).transpose().map_err(Problem::internal)?.unwrap_or_default())
}

async fn catalogue(app: &App) -> Result<std::sync::Arc<Catalogue>> {
    Catalogue::of(stoa_store::plugins::catalogue(&app.store).await?.as_deref()).map_err(Problem::internal)
}

pub async fn shelf(app: &App, caller: Caller) -> Result<(Shelf, Stored)> {
    let stored = achievements::get(&app.store, caller.actor.id).await?;
    let record: Record = parse(stored.record.as_deref())?;
    let titles =
        achievements::titles(&app.store, caller.actor.id, &Vec::from_iter(record.session_ids())).await?;
    Ok((Shelf::of(&*catalogue(app).await?, &record, &titles), stored))
}

/// Your badges.
#[utoipa::path(get, path = "/achievements", tag = "achievements", params(AchievementFilter), responses((status = OK, body = Achievements)))]
pub async fn list_achievements(
    State(app): State<App>,
    caller: Caller,
    Query(filter): Query<AchievementFilter>,
) -> Result<Json<Achievements>> {
    let (shelf, stored) = shelf(&app, caller).await?;
    let found = shelf
        .list(&filter)
        .map_err(|it| Problem::bad_request("invalid_query", format!("category {it}.")).about("category"))?;
    Ok(Json(Achievements {
        generated_at: Utc::now().timestamp(),
        is_stale: stored.is_behind,
        error: stored.error,
        ..found
    }))
}

/// One badge, by its id or its name.
#[utoipa::path(get, path = "/achievements/{id}", tag = "achievements", params(("id" = String, Path)), responses((status = OK, body = Achievement)))]
pub async fn get_achievement(
    State(app): State<App>,
    caller: Caller,
    id: Result<Path<String>, axum::extract::rejection::PathRejection>,
) -> Result<Json<Achievement>> {
    let (shelf, _) = shelf(&app, caller).await?;
    id.ok().and_then(|id| shelf.find(&id)).cloned().map(Json).ok_or(Problem::not_found("badge"))
}

/// Totals, strengths and gaps, for an agent.
#[utoipa::path(get, path = "/achievements/summary", tag = "achievements", responses((status = OK, body = AchievementSummary)))]
pub async fn get_achievement_summary(
    State(app): State<App>,
    caller: Caller,
) -> Result<Json<AchievementSummary>> {
    Ok(Json(shelf(&app, caller).await?.0.summary()))
}

/// The 20 badges that were unlocked last, the latest first.
#[utoipa::path(get, path = "/achievements/recent-unlocks", tag = "achievements", responses((status = OK, body = Page<Achievement>)))]
pub async fn list_recent_unlocks(State(app): State<App>, caller: Caller) -> Result<Json<Page<Achievement>>> {
    let mut items = shelf(&app, caller).await?.0.in_state(AchievementStateFilter::Unlocked);
    items.sort_by_key(|badge| std::cmp::Reverse(badge.unlocked_at));
    items.truncate(RECENT);
    Ok(Json(Page { items, next_cursor: None }))
}

/// A chat's badges.
#[utoipa::path(get, path = "/sessions/{id}/badges", tag = "achievements", params(("id" = Uuid, Path)), responses((status = OK, body = SessionBadges)))]
pub async fn get_session_badges(
    State(app): State<App>,
    session: Readable<Session>,
) -> Result<Json<SessionBadges>> {
    let (catalogue, session_id) = (&catalogue(&app).await?, session.row.id);
    let (Shelf { badges: mut evidence_for, .. }, stored) = shelf(&app, session.caller).await?;
    evidence_for.retain(|badge| badge.top_sessions.iter().any(|it| it.session_id == session_id));
    let tally: Tally =
        parse(achievements::tally(&app.store, session.caller.actor.id, session_id).await?.as_deref())?;
    let zone = stored_zone(stored.timezone.as_deref().unwrap_or("UTC"));
    let alone = Record::default().add_up(catalogue, zone, [(session_id, tally)].into_iter());
    let badges = Shelf::of(catalogue, &alone, &HashMap::new()).in_state(AchievementStateFilter::Unlocked);
    Ok(Json(SessionBadges { session_id, badges, evidence_for }))
}

/// Your badges as a file.
#[utoipa::path(get, path = "/achievements/export", tag = "achievements", params(ExportOptions),
    responses((status = OK, content((AchievementExport = "application/json"), (String = "text/markdown"), (String = "image/svg+xml")))))]
pub async fn export_achievements(
    State(app): State<App>,
    caller: Caller,
    Query(options): Query<ExportOptions>,
) -> Result<Response> {
    let text = export::write(&shelf(&app, caller).await?.0, &options, Utc::now());
    let (media_type, name) = match options.format.unwrap_or_default() {
        AchievementFormat::Json => ("application/json", "achievements.json"),
        AchievementFormat::Markdown => ("text/markdown; charset=utf-8", "achievements.md"),
        AchievementFormat::Svg => ("image/svg+xml", "achievements.svg"),
    };
    Ok(downloads::saved_as(name, downloads::inert(Body::from(text), media_type)))
}

/// How far the counting has got.
#[utoipa::path(get, path = "/achievements/scan-status", tag = "achievements", responses((status = OK, body = ScanStatus)))]
pub async fn get_scan_status(State(app): State<App>, caller: Caller) -> Result<Json<ScanStatus>> {
    catalogue(&app).await?;
    let stored = achievements::get(&app.store, caller.actor.id).await?;
    let (left, total) =
        (achievements::left_to_scan(&app.store, caller.actor.id).await?, i64::from(stored.scan_total));
    Ok(Json(ScanStatus {
        state: match (&stored.error, stored.scan_started_at, stored.scan_finished_at) {
            (Some(_), ..) => ScanState::Failed,
            (None, Some(_), None) => ScanState::Running,
            _ => ScanState::Idle,
        },
        done: (total - left).max(0),
        total,
        started_at: stored.scan_started_at,
        finished_at: stored.scan_finished_at,
        last_duration_ms: stored
            .scan_finished_at
            .zip(stored.scan_started_at)
            .map(|(end, start)| (end - start).num_milliseconds()),
        last_error: stored.error,
        run_count: stored.scans,
        counted_at: stored.counted_at,
        is_stale: stored.is_behind,
    }))
}

/// Have a worker count your whole history again. While it does, this changes nothing.
#[utoipa::path(post, path = "/achievements/rescan", tag = "achievements", responses((status = ACCEPTED, body = ScanStatus)))]
pub async fn rescan_achievements(
    State(app): State<App>,
    caller: Caller,
) -> Result<(StatusCode, Json<ScanStatus>)> {
    catalogue(&app).await?;
    achievements::rescan(&app.store, caller.actor.id).await?;
    Ok((StatusCode::ACCEPTED, get_scan_status(State(app), caller).await?))
}
