//! Signing in and out.

pub mod cookies;
pub mod devices;
pub mod forgotten;
mod limits;
pub mod passwords;
mod tokens;

use std::net::IpAddr;

use axum::extract::State;
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Response};
use secrecy::SecretString;
use serde::{Deserialize, Serialize};
use stoa_core::activity::Deed;
use stoa_core::users::{User, UserStatus, normalise_email};
use stoa_store::activity::Entry;
use stoa_store::logins::{self, Login, Refreshed};
use stoa_store::users;
pub use tokens::AccessTokens;
use utoipa::ToSchema;
use uuid::Uuid;

use crate::App;
use crate::access::Caller;
use crate::extract::{ClientAddress, Json};
use crate::problem::{Problem, Result};

#[derive(Deserialize, ToSchema)]
pub struct Credentials {
    email: String,
    #[schema(value_type = String, format = Password)]
    password: SecretString,
    /// For browsers: put the tokens in HttpOnly cookies, and not in the answer.
    #[serde(default)]
    cookies: bool,
}

#[derive(Serialize, ToSchema)]
pub struct SignedIn {
    /// A JWT. Null when it is in a cookie.
    access_token: Option<String>,
    /// Always `Bearer`.
    token_type: &'static str,
    /// The access token's lifetime in seconds.
    expires_in: u64,
    /// Gets the next pair of tokens, once. Null when it is in a cookie.
    refresh_token: Option<String>,
    user: User,
}

/// Sign in.
#[utoipa::path(post, path = "/auth/login", tag = "auth", security(()), request_body = Credentials,
    responses((status = OK, body = SignedIn)))]
pub async fn login(
    State(app): State<App>,
    ClientAddress(address): ClientAddress,
    headers: HeaderMap,
    Json(given): Json<Credentials>,
) -> Result<Response> {
    cookies::check_origin_if(given.cookies, &app.settings, &headers)?;
    require_passwords(&app).await?;
    let user_id = check_guess(&app, &normalise_email(&given.email), given.password, address).await?;
    let user_id = user_id
        .ok_or(Problem::signed_out("wrong_credentials", "The email address or the password is wrong."))?;
    Entry::new(Some(user_id), Deed::SignedIn, "Signed in with a password")
        .from_address(address)
        .record(&app.store)
        .await?;
    issue(&app, logins::create(&app.store, user_id).await?, given.cookies).await
}

pub async fn require_passwords(app: &App) -> Result<()> {
    match users::sso::get(&app.store).await?.filter(|sso| sso.settings.passwords_off) {
        None => Ok(()),
        Some(sso) => {
            let detail = format!(
                "Passwords are off here. Sign in with {}, and for scripts make an API key.",
                sso.settings.label
            );
            Err(Problem::new(StatusCode::FORBIDDEN, "passwords_off", detail))
        }
    }
}

/// Whose password it is, if it is right. Every check of a password goes through here, and so is limited.
pub async fn check_guess(
    app: &App,
    email: &str,
    password: SecretString,
    address: IpAddr,
) -> Result<Option<Uuid>> {
    let attempt = limits::Attempt::begin(&app.store, email, address).await?;
    let user = users::by_email(&app.store, email).await?;
    let (user_id, status, hash) =
        user.map_or((None, None, None), |(id, status, hash)| (Some(id), Some(status), hash));
    // An address that has no account may be a password in the wrong field, so it is not kept.
    let refuse = async |why: &str| {
        let summary = format!(
            "A sign-in as {} was refused: {why}",
            if user_id.is_some() { email } else { "someone unknown" }
        );
        Entry { subject_id: user_id, ..Entry::new(None, Deed::SignInRefused, summary) }
            .from_address(address)
            .record(&app.store)
            .await
    };
    if !passwords::verify(password, hash).await? {
        tracing::info!(%address, "a password was wrong");
        return Ok(refuse("wrong password").await.map(|()| None)?);
    }
    attempt.succeeded(&app.store).await;
    if status != Some(UserStatus::Active) {
        refuse("disabled").await?;
        return Err(Problem::new(
            StatusCode::FORBIDDEN,
            "disabled",
            "This account has been disabled. Ask an admin.",
        ));
    }
    Ok(user_id)
}

#[derive(Deserialize, ToSchema)]
pub struct Refresh {
    /// Browsers leave it out: theirs is in a cookie.
    refresh_token: Option<String>,
}

/// Trade a refresh token for a new pair of tokens.
///
/// A token that is used again more than 30 seconds after its first use ends the sign-in.
#[utoipa::path(post, path = "/auth/refresh", tag = "auth", security(()), request_body = Refresh,
    responses((status = OK, body = SignedIn)))]
pub async fn refresh(
    State(app): State<App>,
    headers: HeaderMap,
    Json(given): Json<Refresh>,
) -> Result<Response> {
    let ended = || Problem::signed_out("invalid_token", "This sign-in has ended. Sign in again.");
    let in_cookies = given.refresh_token.is_none();
    let token = given.refresh_token.or_else(|| cookies::refresh_token(&headers)).ok_or_else(ended)?;
    cookies::check_origin_if(in_cookies, &app.settings, &headers)?;
    match logins::refresh(&app.store, &token).await? {
        Refreshed::Rotated(login) => issue(&app, login, in_cookies).await,
        Refreshed::Reused { user_id } => {
            tracing::warn!(%user_id, "a refresh token was used twice, so its sign-in was ended");
            let summary = "A refresh token was used twice, so its sign-in was ended";
            Entry::new(None, Deed::SignedOut, summary).about(user_id).record(&app.store).await?;
            Err(ended())
        }
        Refreshed::Unknown => Err(ended()),
    }
}

/// Sign out. This sign-in's tokens and open streams end at once.
///
/// An API key is not a sign-in: it ends when it is deleted.
#[utoipa::path(post, path = "/auth/logout", tag = "auth", responses((status = NO_CONTENT)))]
pub async fn logout(State(app): State<App>, caller: Caller) -> Result<impl IntoResponse> {
    logins::end(&app.store, caller.credential).await?;
    caller.did(Deed::SignedOut, "Signed out").record(&app.store).await?;
    Ok((StatusCode::NO_CONTENT, cookies::cleared(&app.settings)))
}

pub async fn issue(app: &App, login: Login, in_cookies: bool) -> Result<Response> {
    let user = users::get(&app.store, login.user_id).await?.ok_or(Problem::not_found("user"))?;
    let access_token = app.tokens.sign(&login)?;
    let expires_in = tokens::LIFETIME.as_secs();
    let answer = SignedIn { access_token: None, token_type: "Bearer", expires_in, refresh_token: None, user };
    Ok(if in_cookies {
        (cookies::holding(&app.settings, access_token, login.refresh_token), Json(answer)).into_response()
    } else {
        let (access_token, refresh_token) = (Some(access_token), Some(login.refresh_token));
        Json(SignedIn { access_token, refresh_token, ..answer }).into_response()
    })
}
