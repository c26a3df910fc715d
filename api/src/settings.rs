//! One's own settings, and the team's.

use axum::extract::State;
use serde::Deserialize;
use stoa_core::access::Action;
use stoa_core::activity::Deed;
use stoa_core::models::Effort;
use stoa_core::profiles::Profile;
use stoa_core::settings::{PersonalSettings, SendKey, TeamSettings, Theme};
use stoa_store::settings::{self, PersonalPatch};
use utoipa::ToSchema;
use uuid::Uuid;

use crate::App;
use crate::access::{Admin, Caller};
use crate::extract::{Json, present};
use crate::problem::{Problem, Result};

/// What is left out stays as it is, and null removes a value.
#[derive(Deserialize, ToSchema)]
pub struct PersonalSettingsPatch {
    #[serde(default, deserialize_with = "present")]
    model_id: Option<Option<Uuid>>,
    #[serde(default, deserialize_with = "present")]
    effort: Option<Option<Effort>>,
    #[serde(default, deserialize_with = "present")]
    profile_id: Option<Option<Uuid>>,
    send_key: Option<SendKey>,
    theme: Option<Theme>,
    #[serde(default, deserialize_with = "present")]
    timezone: Option<Option<String>>,
}

/// What is left out stays as it is.
#[derive(Deserialize, ToSchema)]
pub struct TeamSettingsPatch {
    model_id: Option<Uuid>,
    /// Null removes it.
    #[serde(default, deserialize_with = "present")]
    effort: Option<Option<Effort>>,
    /// Such as `https://clawhub.ai`. Null removes it.
    #[serde(default, deserialize_with = "present")]
    skill_registry_url: Option<Option<String>>,
}

/// Your settings. Your default workspace is marked in the list of workspaces.
#[utoipa::path(get, path = "/me/settings", tag = "settings", responses((status = OK, body = PersonalSettings)))]
pub async fn get_my_settings(State(app): State<App>, caller: Caller) -> Result<Json<PersonalSettings>> {
    Ok(Json(settings::personal(&app.store, caller.actor.id).await?))
}

/// Change your settings.
#[utoipa::path(patch, path = "/me/settings", tag = "settings", request_body = PersonalSettingsPatch,
    responses((status = OK, body = PersonalSettings)))]
pub async fn update_my_settings(
    State(app): State<App>,
    caller: Caller,
    Json(patch): Json<PersonalSettingsPatch>,
) -> Result<Json<PersonalSettings>> {
    let PersonalSettingsPatch { model_id, effort, profile_id, send_key, theme, timezone } = patch;
    if let Some(Some(id)) = profile_id {
        caller.load::<Profile>(&app.store, id, Action::Read).await?;
    }
    let timezone = timezone.map(|zone| zone.as_deref().map(iana_name).transpose()).transpose()?;
    settings::update_personal(
        &app.store,
        caller.actor.id,
        PersonalPatch { model_id, effort, profile_id, send_key, theme, timezone },
    )
    .await?;
    get_my_settings(State(app), caller).await
}

/// The team's settings.
#[utoipa::path(get, path = "/team/settings", tag = "settings", responses((status = OK, body = TeamSettings)))]
pub async fn get_team_settings(State(app): State<App>, _: Caller) -> Result<Json<TeamSettings>> {
    Ok(Json(settings::team(&app.store).await?))
}

/// Change the team's settings. For admins.
#[utoipa::path(patch, path = "/team/settings", tag = "settings", request_body = TeamSettingsPatch,
    responses((status = OK, body = TeamSettings)))]
pub async fn update_team_settings(
    State(app): State<App>,
    Admin(caller): Admin,
    Json(patch): Json<TeamSettingsPatch>,
) -> Result<Json<TeamSettings>> {
    if let Some(url) = patch.skill_registry_url {
        let url = url.as_deref().map(stoa_core::models::check_base_url).transpose();
        let url = url.map_err(|complaint| Problem::invalid("skill_registry_url", complaint))?;
        settings::set_skill_registry(&app.store, url.as_deref().map(|it| it.trim_end_matches("/api/v1")))
            .await?;
    }
    settings::update_team(&app.store, patch.model_id, patch.effort).await?;
    caller
        .did(Deed::SettingsChanged, "Changed the team's default model, effort or skill registry")
        .record(&app.store)
        .await?;
    Ok(Json(settings::team(&app.store).await?))
}

fn iana_name(typed: &str) -> Result<String> {
    let zone = stoa_core::schedules::timezone(typed).map_err(|it| Problem::invalid("timezone", it))?;
    Ok(zone.name().to_owned())
}
