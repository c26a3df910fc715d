//! Profiles.

use axum::extract::State;
use axum::http::StatusCode;
use chrono::Utc;
use serde::Deserialize;
use stoa_core::activity::Deed;
use stoa_core::models::Effort;
use stoa_core::profiles::{
    ApprovalPolicy, DEFAULT_NAME, MAX_DESCRIPTION_CHARS, MAX_PERSONA_CHARS, MAX_SKILLS, Profile,
};
use stoa_core::tools::Toolset;
use stoa_store::{Error, models, profiles};
use utoipa::ToSchema;
use uuid::Uuid;

use crate::App;
use crate::access::{Caller, Readable, ScopeFilter, Writable};
use crate::extract::{Json, Page, Paging, Query, distinct, present, prose, short_name};
use crate::problem::{Problem, Result};

const MAX_FALLBACKS: usize = 5;

#[derive(Deserialize, ToSchema)]
pub struct NewProfile {
    /// A project's id, or the nil id for the team. Without it the profile is your own.
    scope_id: Option<Uuid>,
    /// It is made plain: "Code Review" becomes `code-review`.
    name: String,
    #[serde(default)]
    description: String,
    #[serde(default)]
    persona: String,
    model_id: Option<Uuid>,
    #[serde(default)]
    fallback_model_ids: Vec<Uuid>,
    effort: Option<Effort>,
    toolsets: Option<Vec<Toolset>>,
    skills: Option<Vec<String>>,
    #[serde(default)]
    approval_policy: ApprovalPolicy,
    #[serde(default)]
    with_achievements: bool,
}

/// What is left out stays as it is.
#[derive(Deserialize, ToSchema)]
pub struct ProfilePatch {
    /// The version that you read. If it is no longer current, nothing is changed.
    version: Option<i32>,
    name: Option<String>,
    description: Option<String>,
    persona: Option<String>,
    #[serde(default, deserialize_with = "present")]
    model_id: Option<Option<Uuid>>,
    fallback_model_ids: Option<Vec<Uuid>>,
    #[serde(default, deserialize_with = "present")]
    effort: Option<Option<Effort>>,
    #[serde(default, deserialize_with = "present")]
    toolsets: Option<Option<Vec<Toolset>>>,
    #[serde(default, deserialize_with = "present")]
    skills: Option<Option<Vec<String>>>,
    approval_policy: Option<ApprovalPolicy>,
    with_achievements: Option<bool>,
}

/// Your profiles, your projects' and the team's, oldest first.
#[utoipa::path(get, path = "/profiles", tag = "profiles", params(ScopeFilter, Paging), responses((status = OK, body = Page<Profile>)))]
pub async fn list_profiles(
    State(app): State<App>,
    caller: Caller,
    Query(filter): Query<ScopeFilter>,
    paging: Paging,
) -> Result<Json<Page<Profile>>> {
    let scopes = filter.scopes(&app.store, caller).await?;
    Ok(paging.page(profiles::list(&app.store, &scopes, paging.cursor()?, paging.rows()).await?, |it| it.id))
}

/// Create a profile.
#[utoipa::path(post, path = "/profiles", tag = "profiles", request_body = NewProfile, responses((status = CREATED, body = Profile)))]
pub async fn create_profile(
    State(app): State<App>,
    caller: Caller,
    Json(new): Json<NewProfile>,
) -> Result<(StatusCode, Json<Profile>)> {
    let profile = Profile {
        id: Uuid::now_v7(),
        scope: caller.writable_scope(&app.store, new.scope_id).await?,
        name: new.name,
        description: new.description,
        persona: new.persona,
        model_id: new.model_id,
        fallback_model_ids: new.fallback_model_ids,
        effort: new.effort,
        toolsets: new.toolsets,
        skills: new.skills,
        approval_policy: new.approval_policy,
        with_achievements: new.with_achievements,
        is_default: false,
        version: 0,
        created_at: Utc::now(),
    };
    Ok((StatusCode::CREATED, save(&app, caller, profile).await?))
}

/// A profile.
#[utoipa::path(get, path = "/profiles/{id}", tag = "profiles", params(("id" = Uuid, Path)), responses((status = OK, body = Profile)))]
pub async fn get_profile(profile: Readable<Profile>) -> Json<Profile> {
    Json(profile.row)
}

/// Change a profile. Its sessions follow from their next run on.
#[utoipa::path(patch, path = "/profiles/{id}", tag = "profiles", params(("id" = Uuid, Path)), request_body = ProfilePatch,
    responses((status = OK, body = Profile)))]
pub async fn update_profile(
    State(app): State<App>,
    profile: Writable<Profile>,
    Json(patch): Json<ProfilePatch>,
) -> Result<Json<Profile>> {
    let (caller, old) = (profile.caller, profile.row);
    if old.is_default && patch.name.as_ref().is_some_and(|name| *name != old.name) {
        return Err(Error::DefaultProfile.into());
    }
    let profile = Profile {
        version: patch.version.unwrap_or(old.version),
        name: patch.name.unwrap_or(old.name),
        description: patch.description.unwrap_or(old.description),
        persona: patch.persona.unwrap_or(old.persona),
        model_id: patch.model_id.unwrap_or(old.model_id),
        fallback_model_ids: patch.fallback_model_ids.unwrap_or(old.fallback_model_ids),
        effort: patch.effort.unwrap_or(old.effort),
        toolsets: patch.toolsets.unwrap_or(old.toolsets),
        skills: patch.skills.unwrap_or(old.skills),
        approval_policy: patch.approval_policy.unwrap_or(old.approval_policy),
        with_achievements: patch.with_achievements.unwrap_or(old.with_achievements),
        ..old
    };
    save(&app, caller, profile).await
}

/// Delete a profile, and what it remembers in every scope. Its sessions go on with the built-in one.
#[utoipa::path(delete, path = "/profiles/{id}", tag = "profiles", params(("id" = Uuid, Path)), responses((status = NO_CONTENT)))]
pub async fn delete_profile(State(app): State<App>, profile: Writable<Profile>) -> Result<StatusCode> {
    profiles::delete(&app.store, &profile.row).await?;
    profile
        .record(
            &app.store,
            Deed::Deleted,
            profile.row.id,
            format!("Deleted the profile {}", profile.row.name),
        )
        .await?;
    Ok(StatusCode::NO_CONTENT)
}

async fn save(app: &App, caller: Caller, typed: Profile) -> Result<Json<Profile>> {
    if typed.fallback_model_ids.len() > MAX_FALLBACKS {
        return Err(Problem::invalid(
            "fallback_model_ids",
            format!("may name at most {MAX_FALLBACKS} models"),
        ));
    }
    for id in &typed.fallback_model_ids {
        models::get(&app.store, *id).await?.ok_or(Problem::not_found("model"))?;
    }
    let skill_names = |names: Vec<String>| match names.len() {
        ..=MAX_SKILLS => {
            names.iter().map(|name| short_name("skills", name)).collect::<Result<_>>().map(distinct)
        }
        _ => Err(Problem::invalid("skills", format!("may name at most {MAX_SKILLS} skills"))),
    };
    let profile = Profile {
        name: short_name("name", &typed.name)?,
        description: prose("description", &typed.description, MAX_DESCRIPTION_CHARS)?,
        persona: prose("persona", &typed.persona, MAX_PERSONA_CHARS)?,
        toolsets: typed.toolsets.map(distinct),
        skills: typed.skills.map(skill_names).transpose()?,
        ..typed
    };
    if !profile.is_default && profile.name == DEFAULT_NAME {
        return Err(Error::NameTaken.into());
    }
    let saved = profiles::save(&app.store, &profile).await?;
    let summary =
        format!("Saved the profile {}, with the approval policy {}", saved.name, saved.approval_policy);
    caller.did(Deed::SettingsChanged, summary).about(saved.id).within(saved.scope).record(&app.store).await?;
    Ok(Json(saved))
}
