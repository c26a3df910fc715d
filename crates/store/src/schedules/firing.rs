//! Firing a schedule.
//!
//! A firing's row, its chat, its run and the schedule's next time are written by one transaction. So a
//! worker that dies leaves all or nothing, and the next one finds the schedule fired or still due.

use chrono::{DateTime, SubsecRound, TimeDelta, Utc};
use chrono_tz::Tz;
use serde::Serialize;
use sqlx::PgConnection;
use sqlx::types::Json;
use stoa_core::access::{self, Action, Actor, Scope};
use stoa_core::events::ChangeKind;
use stoa_core::projects::ProjectRole;
use stoa_core::runs::Opening;
use stoa_core::schedules::{PauseReason, Schedule, Timing};
use stoa_core::users::Role;
use uuid::Uuid;

use super::pausing::pause;
use super::stored_zone;
use crate::redis::Batch;
use crate::runs::{self, Accepted, Idempotency};
use crate::{Error, Result, Store, search};

/// Few enough that workers share a burst.
const AT_A_TIME: i64 = 200;
/// The runs of so many batches are queued before a worker is woken for any. Once they start, they take the CPU
/// from the rest of the burst.
const BATCHES_BEFORE_WAKING: usize = 10;
const UNTIL_ASKED_AGAIN: TimeDelta = TimeDelta::seconds(5);

#[derive(Serialize)]
struct NewFiring {
    run_id: Uuid,
    session_id: Uuid,
    message_id: Uuid,
    schedule_id: Uuid,
    due_at: DateTime<Utc>,
    triggered_by: Option<Uuid>,
    missed: i32,
    missed_since: Option<DateTime<Utc>>,
    title: String,
    title_words: String,
    opening: Option<Opening>,
}

impl NewFiring {
    fn of(schedule_id: Uuid, name: &str, skills: Vec<String>, due_at: DateTime<Utc>, zone: Tz) -> Self {
        Self {
            run_id: Uuid::now_v7(),
            session_id: Uuid::now_v7(),
            message_id: Uuid::now_v7(),
            schedule_id,
            due_at,
            triggered_by: None,
            missed: 0,
            missed_since: None,
            title: format!("{name} · {}", due_at.with_timezone(&zone).format("%-d %b %H:%M")),
            title_words: search::title_words(name),
            opening: (!skills.is_empty()).then_some(Opening::Skills { names: skills }),
        }
    }
}

/// Fires some of the schedules that are due at `now`, and returns how many it has dealt with.
pub async fn fire_due(store: &Store, now: DateTime<Utc>) -> Result<usize> {
    let mut news = store.redis.batch();
    let fired = match fire_burst(store, now, &mut news).await {
        Err(error) if !error.is_transient() => fire_singly(store, now, &mut news).await,
        fired => fired,
    };
    news.send().await;
    fired
}

async fn fire_burst(store: &Store, now: DateTime<Utc>, news: &mut Batch<'_>) -> Result<usize> {
    let mut total = 0;
    for _ in 0..BATCHES_BEFORE_WAKING {
        let fired = fire_some(store, now, None, news).await?;
        total += fired;
        if fired < AT_A_TIME as usize {
            break;
        }
    }
    Ok(total)
}

/// So that one which cannot be fired does not stop the others.
async fn fire_singly(store: &Store, now: DateTime<Utc>, news: &mut Batch<'_>) -> Result<usize> {
    let due = sqlx::query_scalar!(
        "SELECT id FROM schedules WHERE next_run_at <= $1 ORDER BY next_run_at LIMIT $2",
        now,
        AT_A_TIME
    );
    let ids = due.fetch_all(store.pool()).await?;
    for id in &ids {
        match fire_some(store, now, Some(*id), news).await {
            Err(error) if !error.is_transient() => {
                tracing::error!(%error, schedule_id = %id, "could not fire a schedule");
                let mut transaction = store.begin().await?;
                pause(&mut transaction, *id, PauseReason::Internal).await?;
                transaction.commit().await?;
            }
            fired => _ = fired?,
        }
    }
    Ok(ids.len())
}

async fn fire_some(
    store: &Store,
    now: DateTime<Utc>,
    only: Option<Uuid>,
    news: &mut Batch<'_>,
) -> Result<usize> {
    let mut transaction = store.begin().await?;
    let lock = sqlx::query_scalar!(
        "SELECT id FROM schedules WHERE next_run_at <= $1 AND coalesce(id = $3, true)
         ORDER BY next_run_at LIMIT $2 FOR NO KEY UPDATE SKIP LOCKED",
        now,
        AT_A_TIME,
        only,
    );
    let ids = lock.fetch_all(&mut *transaction).await?;
    if ids.is_empty() {
        return Ok(0);
    }
    // A statement of its own, so that it sees the run of a Run now that held the lock a moment ago. Whoever is
    // deleting what a schedule names is about to want its row, so that one is left for the next tick.
    let select = sqlx::query!(
        r#"SELECT s.id, s.name, scope_id, (SELECT id FROM projects WHERE id = scope_id) AS project_id, owner_id, skills,
                  timing AS "timing: Json<Timing>", s.timezone, next_run_at AS "next_run_at!", repeat - runs AS left, workspace_id,
                  (SELECT id FROM jobs WHERE id = last_run_id AND finished_at IS NULL) AS unfinished_run_id,
                  u.role AS "role: Role", u.status = 'active' AS "is_active!",
                  (SELECT role FROM project_members WHERE project_id = scope_id AND user_id = owner_id) AS "membership: ProjectRole"
           FROM schedules s JOIN users u ON u.id = owner_id WHERE s.id = ANY ($1)
             AND EXISTS (SELECT FROM scopes WHERE id = s.scope_id FOR KEY SHARE SKIP LOCKED)
             AND EXISTS (SELECT FROM profiles WHERE id = s.profile_id FOR KEY SHARE SKIP LOCKED)
             AND (workspace_id IS NULL OR EXISTS (SELECT FROM workspaces WHERE id = s.workspace_id FOR KEY SHARE SKIP LOCKED))
             AND (model_id IS NULL OR EXISTS (SELECT FROM models WHERE id = s.model_id FOR KEY SHARE SKIP LOCKED))
           ORDER BY next_run_at, s.id"#,
        &ids
    );
    let rows = select.fetch_all(&mut *transaction).await?;
    let count = rows.len();
    // After a long downtime there are many missed times to count.
    let plan = move || {
        let due = rows.iter().map(|row| row.timing.due(row.next_run_at, now, stored_zone(&row.timezone)));
        std::io::Result::Ok(due.collect::<Vec<_>>().into_iter().zip(rows))
    };

    let mut firings = Vec::new();
    let (mut moved, mut next_times, mut skips) = (Vec::new(), Vec::new(), Vec::new());
    for (due, row) in crate::volume::blocking(plan).await? {
        let (scope, owner) =
            (Scope::of(row.scope_id, row.project_id), Actor { id: row.owner_id, role: row.role });
        news.change(ChangeKind::Schedule, row.id, scope);
        if !row.is_active || access::check(owner, scope, row.membership, Action::Write).is_err() {
            pause(&mut transaction, row.id, PauseReason::AccessLost).await?;
        } else if row.timing.0 == Timing::Unknown {
            return Err(Error::Missing("kind of timing"));
        } else if row.workspace_id.is_none() {
            pause(&mut transaction, row.id, PauseReason::WorkspaceGone).await?;
        } else if row.unfinished_run_id.is_some() {
            moved.push(row.id);
            // A last time is not skipped, or a one-off would finish without ever having fired.
            next_times.push(due.next.or(Some(now + UNTIL_ASKED_AGAIN)));
            skips.push(if due.next.is_some() { due.missed + 1 } else { 0 });
        } else {
            moved.push(row.id);
            next_times.push(due.next.filter(|_| row.left != Some(1)));
            skips.push(0);
            firings.push(NewFiring {
                missed: due.missed,
                missed_since: (due.missed > 0).then_some(row.next_run_at),
                ..NewFiring::of(row.id, &row.name, row.skills, due.at, stored_zone(&row.timezone))
            });
        }
    }
    sqlx::query!(
        "WITH moved AS (
             UPDATE schedules s SET next_run_at = next, status = CASE WHEN next IS NULL THEN 'finished' ELSE status END
             FROM unnest($1::uuid[], $2::timestamptz[], $3::int[]) m (id, next, skips) WHERE s.id = m.id
             RETURNING last_run_id, skips
         )
         UPDATE firings SET skipped = skipped + skips FROM moved WHERE run_id = last_run_id AND skips > 0",
        &moved,
        &next_times as _,
        &skips,
    )
    .execute(&mut *transaction)
    .await?;
    let admitted = insert(store, &mut transaction, &firings, None, None).await?;
    // It need not wait for the disk: if the commit is lost, the schedules are due again, and a claim does wait.
    transaction.commit().await?;
    news.enqueue(&admitted);
    Ok(count)
}

/// Run now. It acts for whoever asks, and neither counts toward `repeat` nor moves the next time.
pub async fn fire(
    store: &Store,
    schedule: &Schedule,
    by: Uuid,
    text: Option<&str>,
    idempotency: Option<&Idempotency>,
) -> Result<Accepted> {
    let due_at = Utc::now().trunc_subsecs(6);
    let firing = NewFiring {
        triggered_by: Some(by),
        ..NewFiring::of(
            schedule.id,
            &schedule.name,
            schedule.skills.clone(),
            due_at,
            stored_zone(&schedule.timezone),
        )
    };
    let (run_id, session_id) = (firing.run_id, firing.session_id);
    let written = async {
        let mut transaction = store.begin().await?;
        let lock = sqlx::query!(
            "SELECT last_run_id, workspace_id FROM schedules WHERE id = $1 AND scope_id = $2 FOR NO KEY UPDATE",
            schedule.id,
            schedule.scope_id
        );
        let row = lock.fetch_optional(&mut *transaction).await?.ok_or(Error::Missing("schedule"))?;
        row.workspace_id.ok_or(Error::Missing("workspace"))?;
        let unfinished =
            sqlx::query!("SELECT id FROM jobs WHERE id = $1 AND finished_at IS NULL", row.last_run_id);
        unfinished.fetch_optional(&mut *transaction).await?.map_or(Ok(()), |_| Err(Error::StillFiring))?;
        let admitted = insert(store, &mut transaction, &[firing], text, idempotency).await?;
        transaction.commit().await?;
        Ok(admitted)
    };
    let admitted = match (written.await, idempotency) {
        (Err(error @ (Error::IdempotencyKeyReused | Error::StillFiring)), Some(idempotency)) => {
            return runs::earlier_run(store, by, idempotency).await?.ok_or(error);
        }
        (written, _) => written?,
    };
    runs::await_disk(store, run_id, false).await?;
    store
        .redis
        .batch()
        .enqueue(&admitted)
        .change(ChangeKind::Schedule, schedule.id, schedule.scope())
        .send()
        .await;
    Ok(Accepted { run_id, session_id, repeated: false })
}

/// The schedules must be locked. Returns the runs that were admitted.
async fn insert(
    store: &Store,
    connection: &mut PgConnection,
    firings: &[NewFiring],
    text: Option<&str>,
    idempotency: Option<&Idempotency>,
) -> Result<Vec<Uuid>> {
    let insert = sqlx::query_scalar!(
        r#"WITH given AS (
               SELECT * FROM jsonb_to_recordset($1) f (run_id uuid, session_id uuid, message_id uuid, schedule_id uuid, due_at timestamptz,
                   triggered_by uuid, missed int, missed_since timestamptz, title text, title_words text, opening jsonb)
           ), won AS (
               INSERT INTO firings (run_id, session_id, schedule_id, due_at, triggered_by, missed, missed_since)
               SELECT run_id, session_id, schedule_id, due_at, triggered_by, missed, missed_since FROM given
               ON CONFLICT DO NOTHING RETURNING run_id
           ), fired AS (
               UPDATE schedules s SET last_run_id = given.run_id, runs = runs + (triggered_by IS NULL)::int
               FROM given JOIN won USING (run_id) WHERE s.id = schedule_id
               RETURNING given.*, coalesce(triggered_by, owner_id) AS user_id, owner_id, scope_id, workspace_id, profile_id, toolsets,
                         model_id, effort, prompt
           ), session AS (
               INSERT INTO sessions (id, scope_id, workspace_id, kind, title, title_words, profile_id, toolsets, model_id, effort)
               SELECT session_id, f.scope_id, workspace_id, 'cron', title, title_words::tsvector, profile_id, f.toolsets,
                      coalesce(f.model_id, CASE WHEN p.model_id IS NULL THEN default_model_id END),
                      coalesce(f.effort, CASE WHEN p.effort IS NULL THEN default_effort END)
               FROM fired f JOIN profiles p ON p.id = profile_id JOIN users u ON u.id = owner_id
           ), message AS (
               INSERT INTO messages (id, session_id, run_id, role, author_id, text, tool_calls, attachments, created_at)
               SELECT message_id, session_id, run_id, 'user', user_id, concat_ws(E'\n\n', prompt, $2::text), '[]', '[]', now() FROM fired
           ), job AS (
               INSERT INTO jobs (id, session_id, user_id, message_id, opening, idempotency_key, request_hash, trace_parent, created_at)
               SELECT run_id, session_id, user_id, message_id, opening, $3, $4, $5, clock_timestamp() FROM fired ORDER BY run_id
               RETURNING user_id
           )
           SELECT DISTINCT user_id FROM job ORDER BY 1"#,
        Json(firings) as _,
        text.map(|text| format!("Sent with this run:\n{text}")),
        idempotency.and_then(|it| it.key.as_deref()),
        idempotency.map(|it| it.request_hash.as_slice()),
        stoa_telemetry::traces::current_parent(),
    );
    // In the order of their ids, as everyone locks people.
    let people = insert.fetch_all(&mut *connection).await?;
    let admit = sqlx::query_scalar!(
        r#"SELECT admit_runs(id, NULL, $2) AS "admitted!" FROM unnest($1::uuid[]) id"#,
        &people,
        store.runs_per_user
    );
    Ok(admit.fetch_all(connection).await?.concat())
}
