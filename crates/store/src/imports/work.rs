//! Tasks and schedules that arrive.

use chrono::{DateTime, Datelike, Utc};
use chrono_tz::Tz;
use sqlx::types::Json;
use stoa_core::imports::{
    ROOT_PROFILE, Reading, SourceConversation, SourceMessage, SourceSchedule, SourceTask,
};
use stoa_core::messages::MessageRole;
use stoa_core::names::{label, slug};
use stoa_core::schedules::{self, DEFAULT_KEEP_DAYS, MAX_PROMPT_CHARS, MAX_SKILLS, Timing};
use stoa_core::sessions::{SessionKind, tags_in};
use stoa_core::tasks::TaskStatus;
use stoa_core::text::{prose, shorten};
use stoa_core::usage::Usage;
use uuid::Uuid;

use super::batch::{Arrival, Done, Since, checked};
use super::{connections, conversations};
use crate::{Error, Result, search, skills};

/// Puts its conversation on the board. Until that has been imported, its description stands in for it.
pub(super) async fn task(arrival: &mut Arrival<'_>, task: SourceTask) -> Result<Done> {
    let title = checked("title", label(&shorten(&task.title, 200)))?;
    if task.status == TaskStatus::Backlog || !(1..=9999).contains(&task.updated_at.year()) {
        return Err(Error::Invalid(
            "status",
            "must be that of a task that has started, at a real time".into(),
        ));
    }
    let id = match conversations::earlier(arrival, &task.source_id).await? {
        Some(earlier) => earlier.session_id,
        None => {
            conversations::store(arrival, stand_in(&task)).await?.id().ok_or(Error::Missing("session"))?
        }
    };
    let select = sqlx::query!(
        r#"SELECT EXISTS (SELECT FROM tasks WHERE id = $1) AS "is_task!", EXISTS (SELECT FROM jobs WHERE session_id = $1) AS "has_run!",
                  EXISTS (SELECT FROM comments WHERE session_id = $1) AS "was_moved!""#,
        id
    );
    let here = select.fetch_one(&mut *arrival.connection).await?;
    if here.is_task && (here.has_run || here.was_moved || arrival.since(id, 0).await? == Since::Unchanged) {
        return Ok(Done::unchanged(id));
    } else if here.has_run {
        return Ok(Done::attention("Its chat has been continued in Stoa. Put it on the board from there."));
    }
    let done = if here.is_task { Done::updated(id) } else { Done::imported(id) }.at(0);
    if arrival.dry_run {
        return Ok(done);
    }
    sqlx::query!(
        "WITH session AS (
             UPDATE sessions SET is_task = true, kind = 'chat', archived = false, title = $6, title_words = $7::text::tsvector, tags = $8
             WHERE id = $1
         ), source AS (UPDATE imported_sessions SET given_title = $6 WHERE session_id = $1)
         INSERT INTO tasks (id, status, has_result, owner_id, since) VALUES ($1, $2, $3, $4, least($5, now()))
         ON CONFLICT (id) DO UPDATE SET status = $2, has_result = $3, since = excluded.since",
        id,
        task.status as _,
        task.status != TaskStatus::InProgress,
        arrival.actor.id,
        task.updated_at,
        title,
        search::title_words(&title),
        &tags_in(&title),
    )
    .execute(&mut *arrival.connection)
    .await?;
    Ok(done)
}

fn stand_in(task: &SourceTask) -> SourceConversation {
    let text = if task.description.trim().is_empty() { &task.title } else { &task.description };
    SourceConversation {
        source_id: task.source_id.clone(),
        continuations: Vec::new(),
        reading: Reading::Board,
        kind: SessionKind::Chat,
        title: None,
        profile: ROOT_PROFILE.into(),
        models: Vec::new(),
        archived: false,
        pinned: false,
        usage: Usage::default(),
        started_at: task.created_at,
        messages: vec![SourceMessage::plain(MessageRole::User, text.clone(), task.created_at)],
    }
}

/// It arrives paused, so that it does not fire in two places. One that has arrived before stays as it is.
pub(super) async fn schedule(arrival: &mut Arrival<'_>, mut new: SourceSchedule) -> Result<Done> {
    let earlier = arrival.earlier_things().await?;
    let select = sqlx::query!(
        "SELECT (SELECT min(id::text)::uuid FROM schedules WHERE id = ANY ($1) AND scope_id = $2) AS present, timezone FROM users WHERE id = $3",
        &earlier,
        arrival.scope.id,
        arrival.actor.id
    );
    let here = select.fetch_one(&mut *arrival.connection).await?;
    if let Some(id) = here.present {
        let has_changed = arrival.since(id, 0).await? != Since::Unchanged;
        return Ok(Done::unchanged(id).noting(
            has_changed.then(|| "It came before, and what has changed in Hermes since did not.".into()),
        ));
    }
    let (name, prompt) = (
        checked("name", label(&shorten(&new.name, 200)))?,
        checked("prompt", prose(&new.prompt, MAX_PROMPT_CHARS))?,
    );
    if prompt.is_empty() {
        return Err(Error::Invalid("prompt", "is empty".into()));
    }
    let zone = checked(
        "time zone",
        new.timezone.or(here.timezone).as_deref().map_or(Ok(Tz::UTC), schedules::timezone),
    )?;
    let timing = match DateTime::parse_from_rfc3339(&new.schedule) {
        Ok(at) => Timing::Instant { at: at.to_utc() },
        Err(_) => checked("schedule", schedules::parse(&new.schedule, Utc::now(), zone))?,
    };
    if timing.next_after(Utc::now(), zone).is_none() {
        new.notes.push("Its time has passed. Give it a new one before you resume it.".into());
    }

    let profile_id = arrival.profile_id(&new.profile).await?;
    let usable = skills::usable_in(arrival.connection, arrival.scope, profile_id).await?;
    let names = new
        .skills
        .iter()
        .take(MAX_SKILLS)
        .map(|name| slug(name.rsplit('/').next().unwrap_or(name)).unwrap_or(name.clone()));
    let (skills, lacking): (Vec<_>, Vec<_>) =
        names.partition(|name| arrival.dry_run || usable.iter().any(|it| it.name == *name));
    if !lacking.is_empty() {
        new.notes
            .push(format!("It goes without the skills {}, which its profile lacks.", lacking.join(", ")));
    }
    let (id, model_id) =
        (Uuid::now_v7(), connections::working_model(arrival, new.model.as_deref(), &mut new.notes).await?);
    sqlx::query!(
        "INSERT INTO schedules (id, scope_id, owner_id, name, prompt, schedule, timing, timezone, workspace_id, profile_id, model_id,
                                toolsets, skills, repeat, runs, keep_days, status)
         SELECT $1, $2, $3, $4, $5, $6, $7, $8, id, $9, $10, $11, $12, $13, $14, $15, 'paused' FROM workspaces WHERE scope_id = $2 AND is_default",
        id,
        arrival.scope.id,
        arrival.actor.id,
        name,
        prompt,
        new.schedule.trim(),
        Json(timing) as _,
        zone.name(),
        profile_id,
        model_id,
        new.toolsets.map(Json) as _,
        &skills,
        new.repeat.filter(|times| *times > 0),
        new.runs.clamp(0, i32::MAX / 2),
        DEFAULT_KEEP_DAYS,
    )
    .execute(&mut *arrival.connection)
    .await?;
    Ok(Done::imported(id).at(0).noting(new.notes))
}
