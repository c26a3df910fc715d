//! A person's and the team's settings. In a patch, `None` leaves a field as it is.

use stoa_core::access::Scope;
use stoa_core::events::ChangeKind;
use stoa_core::models::Effort;
use stoa_core::settings::{PersonalSettings, SendKey, TeamSettings, Theme};
use uuid::Uuid;

use crate::{Error, Result, Store, models};

pub struct PersonalPatch {
    pub model_id: Option<Option<Uuid>>,
    pub effort: Option<Option<Effort>>,
    pub profile_id: Option<Option<Uuid>>,
    pub send_key: Option<SendKey>,
    pub theme: Option<Theme>,
    pub timezone: Option<Option<String>>,
}

pub async fn personal(store: &Store, user_id: Uuid) -> Result<PersonalSettings> {
    let select = sqlx::query_as!(
        PersonalSettings,
        r#"SELECT default_model_id AS model_id, default_effort AS "effort: _", send_key AS "send_key: _",
                  theme AS "theme: _", timezone, default_profile_id AS profile_id
           FROM users WHERE id = $1"#,
        user_id
    );
    select.fetch_optional(store.pool()).await?.ok_or(Error::Missing("user"))
}

pub async fn update_personal(store: &Store, user_id: Uuid, patch: PersonalPatch) -> Result<()> {
    sqlx::query!(
        "UPDATE users SET default_model_id = CASE WHEN $2 THEN $3 ELSE default_model_id END,
             default_effort = CASE WHEN $4 THEN $5 ELSE default_effort END,
             send_key = coalesce($6, send_key), theme = coalesce($7, theme),
             timezone = CASE WHEN $8 THEN $9 ELSE timezone END,
             default_profile_id = CASE WHEN $10 THEN $11 ELSE default_profile_id END
         WHERE id = $1",
        user_id,
        patch.model_id.is_some(),
        patch.model_id.flatten(),
        patch.effort.is_some(),
        patch.effort.flatten() as _,
        patch.send_key as _,
        patch.theme as _,
        patch.timezone.is_some(),
        patch.timezone.flatten(),
        patch.profile_id.is_some(),
        patch.profile_id.flatten(),
    )
    .execute(store.pool())
    .await?;
    store.redis.batch().change(ChangeKind::Settings, user_id, Scope::user(user_id)).send().await;
    Ok(())
}

pub async fn team(store: &Store) -> Result<TeamSettings> {
    let select = sqlx::query_as!(
        TeamSettings,
        r#"SELECT default_model_id AS model_id, default_effort AS "effort: _", skill_registry_url FROM team"#
    );
    Ok(select.fetch_one(store.pool()).await?)
}

pub async fn update_team(
    store: &Store,
    model_id: Option<Uuid>,
    effort: Option<Option<Effort>>,
) -> Result<()> {
    sqlx::query!(
        "WITH taken_over AS (
             UPDATE providers SET follows_settings = false FROM team WHERE follows_settings AND default_model_id <> $1
         )
         UPDATE team SET default_model_id = coalesce($1, default_model_id),
             default_effort = CASE WHEN $2 THEN $3 ELSE default_effort END",
        model_id,
        effort.is_some(),
        effort.flatten() as _,
    )
    .execute(store.pool())
    .await?;
    if let Some(id) = model_id {
        models::announce(store, id).await;
    }
    store.redis.batch().change(ChangeKind::Settings, Scope::TEAM.id, Scope::TEAM).send().await;
    Ok(())
}

pub async fn set_skill_registry(store: &Store, url: Option<&str>) -> Result<()> {
    sqlx::query!("UPDATE team SET skill_registry_url = $1", url).execute(store.pool()).await?;
    Ok(())
}
