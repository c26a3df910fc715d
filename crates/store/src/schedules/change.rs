//! Creating, changing and deleting schedules, for people and for the agent alike.

use chrono::Utc;
use chrono_tz::Tz;
use sqlx::PgConnection;
use sqlx::types::Json;
use stoa_core::access::{self, Action, Actor, Scope};
use stoa_core::events::ChangeKind;
use stoa_core::models::Effort;
use stoa_core::notifications::Channel;
use stoa_core::profiles::DEFAULT_PROFILE;
use stoa_core::projects::ProjectRole;
use stoa_core::schedules::{DEFAULT_KEEP_DAYS, MAX_SKILLS, Schedule, ScheduleStatus, Timing};
use stoa_core::tools::Toolset;
use stoa_core::users::Role;
use uuid::Uuid;

use super::{get, history, stored_zone};
use crate::runs::{self, Idempotency};
use crate::{Error, Result, Store, sessions};

/// `None` leaves a field as it is, or gives a new schedule its default.
#[derive(Debug, Default)]
pub struct Patch {
    pub name: Option<String>,
    pub prompt: Option<String>,
    /// As it was typed, and what that means.
    pub schedule: Option<(String, Timing)>,
    pub zone: Option<Tz>,
    pub workspace_id: Option<Uuid>,
    pub profile_id: Option<Uuid>,
    pub model_id: Option<Option<Uuid>>,
    pub effort: Option<Option<Effort>>,
    pub toolsets: Option<Option<Vec<Toolset>>>,
    pub skills: Option<Vec<String>>,
    pub repeat: Option<Option<i32>>,
    pub deliver: Option<Option<Vec<Channel>>>,
    pub keep_days: Option<Option<i32>>,
    pub is_paused: Option<bool>,
}

#[derive(Debug)]
pub struct Change {
    pub id: Uuid,
    pub scope: Scope,
    pub is_new: bool,
    pub patch: Patch,
}

pub async fn create(
    store: &Store,
    scope: Scope,
    by: Uuid,
    patch: Patch,
    idempotency: Option<Idempotency>,
) -> Result<Schedule> {
    let (change, mut transaction) =
        (Change { id: Uuid::now_v7(), scope, is_new: true, patch }, store.begin().await?);
    if let Some(earlier) = change.insert(&mut transaction, by, idempotency.as_ref()).await? {
        transaction.rollback().await?;
        return get(store, earlier).await?.ok_or(Error::Missing("schedule"));
    }
    change.commit(store, transaction, by).await
}

pub async fn update(store: &Store, schedule: &Schedule, by: Uuid, patch: Patch) -> Result<Schedule> {
    let change = Change { id: schedule.id, scope: schedule.scope(), is_new: false, patch };
    change.commit(store, store.begin().await?, by).await
}

/// Stops its firing, and takes its history along, apart from the chats that people have made their own.
pub async fn delete(store: &Store, schedule: &Schedule, by: Uuid) -> Result<()> {
    let delete =
        sqlx::query_scalar!("DELETE FROM schedules WHERE id = $1 RETURNING last_run_id", schedule.id);
    let last_run_id = delete.fetch_optional(store.pool()).await?.flatten();
    store.announce(ChangeKind::Schedule, schedule.id, schedule.scope()).await;
    for run in runs::with_ids(store, last_run_id.as_slice()).await? {
        runs::cancel(store, &run, by).await?;
    }
    history::prune_orphans(store).await
}

impl Change {
    pub(crate) async fn apply(&self, connection: &mut PgConnection, by: Uuid) -> Result<()> {
        if self.is_new {
            self.insert(connection, by, None).await?;
        }
        self.write(connection, by).await
    }

    async fn commit(
        &self,
        store: &Store,
        mut transaction: sqlx::PgTransaction<'_>,
        by: Uuid,
    ) -> Result<Schedule> {
        self.write(&mut transaction, by).await?;
        transaction.commit().await?;
        store.announce(ChangeKind::Schedule, self.id, self.scope).await;
        get(store, self.id).await?.ok_or(Error::Missing("schedule"))
    }

    /// A row of defaults, for the patch to fill. Returns the schedule that the same request has made before.
    async fn insert(
        &self,
        connection: &mut PgConnection,
        by: Uuid,
        idempotency: Option<&Idempotency>,
    ) -> Result<Option<Uuid>> {
        let (_, timing) =
            self.patch.schedule.as_ref().ok_or(Error::Invalid("schedule", "must be given".into()))?;
        let request_hash = idempotency.map(|it| it.request_hash.as_slice());
        let row = sqlx::query!(
            "INSERT INTO schedules AS old (id, scope_id, owner_id, name, prompt, schedule, timing, timezone, workspace_id,
                                           profile_id, skills, keep_days, status, idempotency_key, request_hash)
             SELECT $1, $2, $3, '', '', '', $4, coalesce(timezone, 'UTC'), (SELECT id FROM workspaces WHERE scope_id = $2 AND is_default),
                    coalesce((SELECT id FROM profiles WHERE id = default_profile_id AND scope_id IN ($2, $5)), $6), '{}', $7,
                    'finished', $8, $9
             FROM users WHERE id = $3
             ON CONFLICT (owner_id, idempotency_key) WHERE idempotency_key IS NOT NULL DO UPDATE SET name = old.name
             RETURNING id, request_hash",
            self.id,
            self.scope.id,
            by,
            Json(timing) as _,
            Scope::TEAM.id,
            DEFAULT_PROFILE,
            DEFAULT_KEEP_DAYS,
            idempotency.and_then(|it| it.key.as_deref()),
            request_hash,
        )
        .fetch_one(connection)
        .await?;
        if row.request_hash.as_deref() != request_hash {
            return Err(Error::IdempotencyKeyReused);
        }
        Ok(Some(row.id).filter(|id| *id != self.id))
    }

    async fn write(&self, connection: &mut PgConnection, by: Uuid) -> Result<()> {
        let Self { id, scope, patch, .. } = self;
        let old = sqlx::query!(
            r#"SELECT owner_id, timing AS "timing: Json<Timing>", timezone, status AS "status: ScheduleStatus", next_run_at,
                      repeat, runs, profile_id, skills
               FROM schedules WHERE id = $1 AND scope_id = $2 FOR NO KEY UPDATE"#,
            id,
            scope.id
        );
        let old = old.fetch_optional(&mut *connection).await?.ok_or(Error::Missing("schedule"))?;
        self.check_references(connection, old.profile_id, &old.skills).await?;

        let (old_zone, repeat) = (stored_zone(&old.timezone), patch.repeat.unwrap_or(old.repeat));
        let (zone, timing) =
            (patch.zone.unwrap_or(old_zone), patch.schedule.as_ref().map_or(&old.timing.0, |it| &it.1));
        let is_moved = patch.schedule.is_some() || zone != old_zone;
        // A time that has come and is not fired yet must survive a change of something else.
        let next = old.next_run_at.filter(|_| !is_moved).or_else(|| timing.next_after(Utc::now(), zone));
        // "In a second" may have passed since it was read.
        let next = next.or(match timing {
            Timing::Instant { at } if patch.schedule.is_some() => Some(*at),
            _ => None,
        });
        let next = next.filter(|_| repeat.is_none_or(|repeat| old.runs < repeat));
        let status = match (patch.is_paused, old.status, next) {
            (Some(true), ScheduleStatus::Finished, _) | (Some(false), _, None) => {
                return Err(Error::ScheduleOver);
            }
            (_, was, None) if is_moved && (patch.schedule.is_some() || was == ScheduleStatus::Active) => {
                return Err(Error::ScheduleOver);
            }
            (Some(true), ..) | (None, ScheduleStatus::Paused, _) => ScheduleStatus::Paused,
            (_, _, Some(_)) => ScheduleStatus::Active,
            (_, _, None) => ScheduleStatus::Finished,
        };
        let is_revived = status == ScheduleStatus::Active && old.status != status;
        let owner_id =
            if is_revived && !may_run(connection, old.owner_id, *scope).await? { by } else { old.owner_id };
        sqlx::query!(
            "UPDATE schedules s SET name = coalesce($2, name), prompt = coalesce($3, prompt), schedule = coalesce($4, schedule),
                 timing = $5, timezone = $6, profile_id = coalesce($8, profile_id),
                 workspace_id = coalesce($7, workspace_id, (SELECT id FROM workspaces WHERE $21 AND scope_id = s.scope_id AND is_default)),
                 model_id = CASE WHEN $9 THEN $10 ELSE model_id END, effort = CASE WHEN $11 THEN $12 ELSE effort END,
                 toolsets = CASE WHEN $13 THEN $14 ELSE toolsets END, deliver = CASE WHEN $15 THEN $16 ELSE deliver END,
                 keep_days = CASE WHEN $17 THEN $18 ELSE keep_days END, skills = coalesce($19, skills), repeat = $20,
                 failures = CASE WHEN $21 THEN 0 ELSE failures END, paused_reason = CASE WHEN NOT $21 THEN paused_reason END,
                 status = $22, next_run_at = $23, owner_id = $24, idempotency_key = CASE WHEN owner_id = $24 THEN idempotency_key END
             WHERE id = $1",
            id,
            patch.name,
            patch.prompt,
            patch.schedule.as_ref().map(|(typed, _)| typed),
            Json(timing) as _,
            zone.name(),
            patch.workspace_id,
            patch.profile_id,
            patch.model_id.is_some(),
            patch.model_id.flatten(),
            patch.effort.is_some(),
            patch.effort.flatten() as _,
            patch.toolsets.is_some(),
            patch.toolsets.clone().flatten().map(Json) as _,
            patch.deliver.is_some(),
            patch.deliver.clone().flatten().map(Json) as _,
            patch.keep_days.is_some(),
            patch.keep_days.flatten(),
            patch.skills.as_deref(),
            repeat,
            is_revived,
            status as _,
            next.filter(|_| status == ScheduleStatus::Active),
            owner_id,
        )
        .execute(connection)
        .await?;
        Ok(())
    }

    /// Its workspace is its own scope's. Its profile and skills are that scope's or the team's.
    async fn check_references(
        &self,
        connection: &mut PgConnection,
        profile_id: Uuid,
        skills: &[String],
    ) -> Result<()> {
        let Self { scope, patch, .. } = self;
        if let Some(id) = patch.workspace_id {
            let select = sqlx::query!(
                "SELECT id FROM workspaces WHERE id = $1 AND scope_id = $2 AND copy_of IS NULL",
                id,
                scope.id
            );
            select.fetch_optional(&mut *connection).await?.ok_or(Error::Missing("workspace"))?;
        }
        if patch.profile_id.is_none() && patch.skills.is_none() {
            return Ok(());
        }
        let (profile_id, skills) =
            (patch.profile_id.unwrap_or(profile_id), patch.skills.as_deref().unwrap_or(skills));
        sessions::check_profile(connection, profile_id, scope.id).await?;
        if skills.len() > MAX_SKILLS {
            return Err(Error::Invalid("skills", format!("may name at most {MAX_SKILLS}")));
        }
        let usable = crate::skills::usable_in(connection, *scope, profile_id).await?;
        match skills.iter().find(|name| !usable.iter().any(|skill| skill.name == **name)) {
            Some(name) => {
                Err(Error::Invalid("skills", format!("has “{name}”, which its profile does not have here")))
            }
            None => Ok(()),
        }
    }
}

async fn may_run(connection: &mut PgConnection, id: Uuid, scope: Scope) -> Result<bool> {
    let select = sqlx::query!(
        r#"SELECT role AS "role: Role", (SELECT role FROM project_members WHERE project_id = $2 AND user_id = $1) AS "membership: ProjectRole"
           FROM users WHERE id = $1 AND status = 'active'"#,
        id,
        scope.id
    );
    let user = select.fetch_optional(connection).await?;
    Ok(user.is_some_and(|it| {
        access::check(Actor { id, role: it.role }, scope, it.membership, Action::Write).is_ok()
    }))
}
