//! Profiles.

use sqlx::types::Json;
use stoa_core::access::{Scope, ScopeKind};
use stoa_core::events::ChangeKind;
use stoa_core::models::Effort;
use stoa_core::profiles::{ApprovalPolicy, DEFAULT_PROFILE, Profile};
use stoa_core::tools::Toolset;
use uuid::Uuid;

use crate::{Error, Result, Store, ids_of, schedules};

macro_rules! select_profiles {
    ($rest:literal $(, $argument:expr)*) => {
        sqlx::query!(
            r#"SELECT p.id, scope_id, scopes.kind AS "scope_kind: ScopeKind", name, description, persona, model_id,
                      ARRAY (SELECT id FROM unnest(fallback_model_ids) WITH ORDINALITY listed (id, place)
                             JOIN models USING (id) ORDER BY place) AS "fallback_model_ids!",
                      effort AS "effort: Effort", toolsets AS "toolsets: Json<Vec<Toolset>>", skills,
                      approval_policy AS "approval_policy: ApprovalPolicy", with_achievements, version, created_at
               FROM profiles p JOIN scopes ON scopes.id = scope_id "# + $rest
            $(, $argument)*
        )
        .map(|row| Profile {
            id: row.id,
            scope: Scope { kind: row.scope_kind, id: row.scope_id },
            name: row.name,
            description: row.description,
            persona: row.persona,
            model_id: row.model_id,
            fallback_model_ids: row.fallback_model_ids,
            effort: row.effort,
            toolsets: row.toolsets.map(|toolsets| toolsets.0),
            skills: row.skills,
            approval_policy: row.approval_policy,
            with_achievements: row.with_achievements,
            is_default: row.id == DEFAULT_PROFILE,
            version: row.version,
            created_at: row.created_at,
        })
    };
}

pub async fn get(store: &Store, id: Uuid) -> Result<Option<Profile>> {
    Ok(select_profiles!("WHERE p.id = $1", id).fetch_optional(store.pool()).await?)
}

/// Oldest first.
pub async fn list(store: &Store, scopes: &[Scope], after: Option<Uuid>, limit: i64) -> Result<Vec<Profile>> {
    let select = select_profiles!(
        "WHERE scope_id = ANY ($1) AND p.id > $2 ORDER BY p.id LIMIT $3",
        &ids_of(scopes),
        after.unwrap_or_default(),
        limit
    );
    Ok(select.fetch_all(store.pool()).await?)
}

/// Creates a profile, or replaces the one that still has `profile.version`.
pub async fn save(store: &Store, profile: &Profile) -> Result<Profile> {
    let save = sqlx::query!(
        "INSERT INTO profiles (id, scope_id, name, description, persona, model_id, fallback_model_ids, effort,
                               toolsets, skills, approval_policy, with_achievements)
         VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $13)
         ON CONFLICT (id) DO UPDATE SET name = $3, description = $4, persona = $5, model_id = $6, fallback_model_ids = $7,
             effort = $8, toolsets = $9, skills = $10, approval_policy = $11, with_achievements = $13, version = profiles.version + 1
         WHERE profiles.version = $12",
        profile.id,
        profile.scope.id,
        profile.name,
        profile.description,
        profile.persona,
        profile.model_id,
        &profile.fallback_model_ids,
        profile.effort as _,
        profile.toolsets.as_ref().map(Json) as _,
        profile.skills.as_deref(),
        profile.approval_policy as _,
        profile.version,
        profile.with_achievements,
    );
    if save.execute(store.pool()).await?.rows_affected() == 0 {
        return Err(Error::Changed);
    }
    store.announce(ChangeKind::Profile, profile.id, profile.scope).await;
    get(store, profile.id).await?.ok_or(Error::Missing("profile"))
}

/// Its memories go with it, and its sessions go on with the built-in profile. Its schedules pause.
pub async fn delete(store: &Store, profile: &Profile) -> Result<()> {
    if profile.is_default {
        return Err(Error::DefaultProfile);
    }
    let mut transaction = store.begin().await?;
    schedules::pause_all_with(&mut transaction, profile.id).await?;
    // First, so that a chat which had few tools does not get all.
    sqlx::query!(
        "UPDATE sessions s SET toolsets = p.toolsets FROM profiles p WHERE p.id = $1 AND profile_id = p.id AND s.toolsets IS NULL",
        profile.id
    )
    .execute(&mut *transaction)
    .await?;
    sqlx::query!("DELETE FROM profiles WHERE id = $1", profile.id).execute(&mut *transaction).await?;
    transaction.commit().await?;
    store.announce(ChangeKind::Profile, profile.id, profile.scope).await;
    Ok(())
}
