//! Setting up the identity provider.

use axum::extract::State;
use axum::http::{HeaderMap, StatusCode};
use secrecy::SecretString;
use serde::{Deserialize, Serialize};
use stoa_core::activity::Deed;
use stoa_core::models::{check_base_url, check_key};
use stoa_core::sso::SsoSettings;
use stoa_store::users::sso::{self, Sso};
use utoipa::ToSchema;

use super::callback_url;
use super::provider::Provider;
use crate::App;
use crate::access::Admin;
use crate::extract::{Json, distinct, label, present};
use crate::problem::{Problem, Result};

const MAX_NAMES: usize = 200;

#[derive(Serialize, ToSchema)]
pub struct SsoState {
    /// Null while single sign-on is off.
    settings: Option<SsoSettings>,
    has_secret: bool,
    /// What the provider must allow as the redirect address.
    callback_url: String,
}

#[derive(Deserialize, ToSchema)]
pub struct NewSso {
    settings: SsoSettings,
    /// Left out, the stored one stays if the issuer does. Null is for a public client.
    #[serde(default, deserialize_with = "present")]
    client_secret: Option<Option<String>>,
}

/// The settings of single sign-on. For admins.
#[utoipa::path(get, path = "/team/sso", tag = "settings", responses((status = OK, body = SsoState)))]
pub async fn get_sso(State(app): State<App>, _: Admin, headers: HeaderMap) -> Result<Json<SsoState>> {
    let (settings, secret) = sso::get(&app.store).await?.map(|sso| (sso.settings, sso.client_secret)).unzip();
    Ok(Json(SsoState {
        settings,
        has_secret: secret.flatten().is_some(),
        callback_url: callback_url(&app, &headers),
    }))
}

/// Set up single sign-on. For admins.
///
/// The provider must answer. Passwords can be turned off only by someone who has signed in through it.
#[utoipa::path(put, path = "/team/sso", tag = "settings", request_body = NewSso, responses((status = OK, body = SsoState)))]
pub async fn set_sso(
    State(app): State<App>,
    admin: Admin,
    headers: HeaderMap,
    Json(new): Json<NewSso>,
) -> Result<Json<SsoState>> {
    let (settings, old) = (checked(new.settings)?, sso::get(&app.store).await?);
    let old = old.filter(|old| old.settings.issuer == settings.issuer);
    let were_passwords_off = old.as_ref().is_some_and(|old| old.settings.passwords_off);
    if settings.passwords_off
        && !were_passwords_off
        && !sso::is_linked(&app.store, admin.0.actor.id, &settings.issuer).await?
    {
        return Err(Problem::invalid(
            "passwords_off",
            "needs you to have signed in through this provider, or it could lock you out",
        ));
    }
    let client_secret = match new.client_secret {
        None => old.and_then(|old| old.client_secret),
        Some(typed) => check_key(&typed.unwrap_or_default())
            .map_err(|it| Problem::invalid("client_secret", it))?
            .map(SecretString::from),
    };
    let sso = Sso { settings, client_secret };
    // Passwords must be able to come back on while the provider is down.
    if !were_passwords_off || sso.settings.passwords_off {
        let discovered = Provider::discover(&sso, callback_url(&app, &headers)).await;
        discovered.map_err(|error| {
            Problem::invalid("issuer", format!("did not answer as an OpenID provider: {error:#}"))
        })?;
    }
    sso::set(&app.store, Some(&sso)).await?;
    let SsoSettings { issuer, allowed_domains, allowed_groups, admin_groups, passwords_off, .. } =
        &sso.settings;
    let lists = [("domains", allowed_domains), ("groups", allowed_groups), ("admins from", admin_groups)];
    let lists = lists
        .iter()
        .filter(|(_, names)| !names.is_empty())
        .map(|(what, names)| format!("; {what} {}", names.join(", ")));
    let passwords = if *passwords_off { "off" } else { "on" };
    let summary =
        format!("Set single sign-on to {issuer}{}; passwords {passwords}", lists.collect::<String>());
    admin.0.did(Deed::SettingsChanged, summary).record(&app.store).await?;
    get_sso(State(app), admin, headers).await
}

/// Turn single sign-on off, and passwords on. For admins.
#[utoipa::path(delete, path = "/team/sso", tag = "settings", responses((status = NO_CONTENT)))]
pub async fn remove_sso(State(app): State<App>, Admin(caller): Admin) -> Result<StatusCode> {
    sso::set(&app.store, None).await?;
    caller.did(Deed::SettingsChanged, "Turned single sign-on off").record(&app.store).await?;
    Ok(StatusCode::NO_CONTENT)
}

fn checked(typed: SsoSettings) -> Result<SsoSettings> {
    let names = |field: &str, typed: &[String]| match typed.len() {
        ..=MAX_NAMES => typed
            .iter()
            .filter(|it| !it.trim().is_empty())
            .map(|it| label(field, it))
            .collect::<Result<_>>()
            .map(distinct),
        _ => Err(Problem::invalid(field, format!("may have at most {MAX_NAMES} names"))),
    };
    // People paste the address of its document.
    let issuer = typed.issuer.trim().trim_end_matches("/.well-known/openid-configuration");
    check_base_url(issuer).map_err(|complaint| Problem::invalid("issuer", complaint))?;
    let domains: Vec<String> = typed
        .allowed_domains
        .iter()
        .map(|it| it.trim().trim_start_matches(['*', '@']).to_lowercase())
        .collect();
    let settings = SsoSettings {
        issuer: issuer.to_owned(),
        client_id: label("client_id", &typed.client_id)?,
        label: label("label", &typed.label)?,
        allowed_domains: names("allowed_domains", &domains)?,
        allowed_groups: names("allowed_groups", &typed.allowed_groups)?,
        admin_groups: names("admin_groups", &typed.admin_groups)?,
        groups_claim: names("groups_claim", typed.groups_claim.as_slice())?.pop(),
        scopes: names("scopes", &typed.scopes)?,
        passwords_off: typed.passwords_off,
    };
    if [&settings.allowed_domains, &settings.allowed_groups, &settings.admin_groups]
        .iter()
        .all(|it| it.is_empty())
    {
        return Err(Problem::invalid("allowed_domains", "or a list of groups must say who is admitted"));
    }
    Ok(settings)
}
