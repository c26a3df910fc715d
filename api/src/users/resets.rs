//! Choosing a new password through a link.

use axum::extract::State;
use axum::http::{HeaderMap, StatusCode};
use axum::response::Response;
use chrono::{TimeDelta, Utc};
use secrecy::{ExposeSecret, SecretString};
use serde::Deserialize;
use stoa_core::activity::Deed;
use stoa_core::users::check_password;
use stoa_store::activity::Entry;
use stoa_store::logins;
use stoa_store::users::links;
use utoipa::ToSchema;

use super::links::Link;
use crate::App;
use crate::access::Admin;
use crate::auth::{self, SignedIn, cookies, passwords};
use crate::extract::{ClientAddress, Json, PathId};
use crate::problem::{Problem, Result};

#[derive(Deserialize, ToSchema)]
pub struct PasswordReset {
    token: String,
    #[schema(value_type = String, format = Password)]
    password: SecretString,
    /// As for signing in.
    #[serde(default)]
    cookies: bool,
}

/// Make a link with which someone can choose a new password within a day, and mail it to them. For admins.
#[utoipa::path(post, path = "/users/{id}/password-reset", tag = "users", params(("id" = Uuid, Path)),
    responses((status = CREATED, body = Link)))]
pub async fn issue_password_reset(
    State(app): State<App>,
    Admin(caller): Admin,
    PathId(id): PathId,
    headers: HeaderMap,
) -> Result<(StatusCode, Json<Link>)> {
    auth::require_passwords(&app).await?;
    let (user, issued) = (super::load(&app, id).await?, links::issue_reset(&app.store, id, true).await?);
    let summary = format!("Made a link that resets the password of {}", user.email);
    caller.did(Deed::PasswordResetIssued, summary).about(id).record(&app.store).await?;
    let expires_at = Utc::now() + TimeDelta::hours(links::RESET_HOURS);
    Ok((StatusCode::CREATED, Json(Link::of(&app, &headers, id, issued, expires_at))))
}

/// Choose a new password, and be signed in. Every other sign-in ends.
///
/// It signs in even while passwords are off, which is the way back in when the identity provider is lost.
#[utoipa::path(post, path = "/auth/password-reset", tag = "auth", security(()), request_body = PasswordReset,
    responses((status = OK, body = SignedIn)))]
pub async fn reset_password(
    State(app): State<App>,
    ClientAddress(address): ClientAddress,
    headers: HeaderMap,
    Json(given): Json<PasswordReset>,
) -> Result<Response> {
    cookies::check_origin_if(given.cookies, &app.settings, &headers)?;
    // Before the hash, which a stranger must not be able to make Stoa work for.
    links::reset_is_for(&app.store, given.token.trim()).await?;
    check_password(given.password.expose_secret())
        .map_err(|complaint| Problem::invalid("password", complaint))?;
    let id = links::reset_password(&app.store, given.token.trim(), &passwords::hash(given.password).await?)
        .await?;
    let entry =
        Entry::new(Some(id), Deed::PasswordChanged, "Chose a new password through a link, and signed in");
    entry.about(id).from_address(address).record(&app.store).await?;
    auth::issue(&app, logins::create(&app.store, id).await?, given.cookies).await
}
