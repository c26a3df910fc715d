//! Signing in through the identity provider. A browser is sent there and back, to any replica.

mod provider;
pub mod settings;

use std::net::IpAddr;

use axum::extract::State;
use axum::http::HeaderMap;
use axum::response::{IntoResponse, Redirect, Response};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use stoa_core::activity::Deed;
use stoa_core::sso::SsoRefusal;
use stoa_core::text::{shorten, storable};
use stoa_store::activity::Entry;
use stoa_store::keys::random_token;
use stoa_store::logins;
use stoa_store::notifications::mail;
use stoa_store::users::sso::{self, Sso};
use utoipa::{IntoParams, ToSchema};
use uuid::Uuid;

use self::provider::{Attempt, Provider};
use crate::App;
use crate::auth::cookies;
use crate::extract::{ClientAddress, Json, Query, label};
use crate::problem::{Problem, Result};

const MAX_NEXT_BYTES: usize = 1_000;
const MAX_NAME_CHARS: usize = 100;

#[derive(Serialize, ToSchema)]
pub struct SignInMethods {
    passwords: bool,
    /// Whether `/auth/forgot-password` works.
    password_reset: bool,
    /// The identity provider's label, if there is one. Send the browser to `/auth/sso`.
    sso: Option<String>,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Destination {
    /// The app's page to end at, such as `/board`.
    next: Option<String>,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Callback {
    code: Option<String>,
    state: Option<String>,
    error: Option<String>,
}

/// How people sign in here.
#[utoipa::path(get, path = "/auth/methods", tag = "auth", security(()), responses((status = OK, body = SignInMethods)))]
pub async fn get_sign_in_methods(State(app): State<App>) -> Result<Json<SignInMethods>> {
    let settings = sso::get(&app.store).await?.map(|sso| sso.settings);
    let passwords = settings.as_ref().is_none_or(|it| !it.passwords_off);
    Ok(Json(SignInMethods {
        passwords,
        password_reset: passwords && mail::server(&app.store).await?.is_some(),
        sso: settings.map(|it| it.label),
    }))
}

/// For browsers: go to the identity provider.
#[utoipa::path(get, path = "/auth/sso", tag = "auth", security(()), params(Destination), responses((status = SEE_OTHER)))]
pub async fn begin_sso(
    State(app): State<App>,
    headers: HeaderMap,
    Query(destination): Query<Destination>,
) -> Result<Response> {
    let (sso, seed) = (configured(&app).await?, random_token()?);
    let provider = match Provider::discover(&sso, callback_url(&app, &headers)).await {
        Ok(provider) => provider,
        Err(error) => return Ok(back_to_sign_in(&app, provider_failed(&error))),
    };
    let url = provider.sign_in_url(Attempt::of(&app.store.keys, &seed));
    let cookie = cookies::holding_attempt(
        &app.settings,
        format!("{seed} {}", page_of_the_app(destination.next.as_deref())),
    );
    Ok((cookie, Redirect::to(url.as_str())).into_response())
}

/// Where the identity provider sends the browser back to.
///
/// It goes on to the app, or to `/login?sso_error=` with `expired`, `provider_failed`, `no_email`, `unverified`,
/// `not_admitted`, `other_identity` or `disabled`.
#[utoipa::path(get, path = "/auth/sso/callback", tag = "auth", security(()), params(Callback), responses((status = SEE_OTHER)))]
pub async fn finish_sso(
    State(app): State<App>,
    ClientAddress(address): ClientAddress,
    headers: HeaderMap,
    Query(callback): Query<Callback>,
) -> Result<Response> {
    let (sso, cookie) = (configured(&app).await?, cookies::attempt(&headers).unwrap_or_default());
    let (seed, next) = cookie.split_once(' ').unwrap_or_default();
    let attempt = Attempt::of(&app.store.keys, seed);
    if seed.is_empty() || callback.state.as_ref() != Some(&attempt.state) {
        return Ok(back_to_sign_in(&app, SsoRefusal::Expired));
    }
    let claims = async {
        let code = callback
            .code
            .ok_or_else(|| anyhow::anyhow!("it answered {:?}", callback.error.unwrap_or_default()))?;
        Provider::discover(&sso, callback_url(&app, &headers)).await?.claims(attempt, code).await
    };
    let login = cookies::access_token(&headers).and_then(|token| app.tokens.verify(&token));
    let signed_in = logins::actor(&app.store, login.unwrap_or_default()).await?.map(|actor| actor.id);
    let admitted = match claims.await {
        Ok(claims) => admit(&app, &sso, &claims, signed_in, address).await?,
        Err(error) => Err(provider_failed(&error)),
    };
    let login = match admitted {
        Ok(user_id) => logins::create(&app.store, user_id).await?,
        Err(refusal) => return Ok(back_to_sign_in(&app, refusal)),
    };
    let jar = cookies::holding(&app.settings, app.tokens.sign(&login)?, login.refresh_token);
    let page = format!("{}{}", app.settings.base_path(), page_of_the_app(Some(next)));
    Ok((cookies::without_attempt(&app.settings, jar), Redirect::to(&page)).into_response())
}

async fn admit(
    app: &App,
    sso: &Sso,
    claims: &Value,
    signed_in: Option<Uuid>,
    address: IpAddr,
) -> Result<Result<Uuid, SsoRefusal>> {
    let admitted = match sso.settings.admit(claims) {
        Ok(mut identity) => {
            identity.name =
                label("name", &shorten(&identity.name, MAX_NAME_CHARS)).unwrap_or(identity.email.clone());
            sso::sign_in(&app.store, &identity, signed_in).await?
        }
        Err(refusal) => Err(refusal),
    };
    let email = storable(shorten(claims["email"].as_str().unwrap_or("someone"), MAX_NAME_CHARS).into_owned());
    let mut deeds = Vec::new();
    match &admitted {
        Err(refusal) => {
            deeds.push((Deed::SignInRefused, format!("Single sign-on was refused to {email}: {refusal}")))
        }
        Ok(admitted) => {
            deeds.extend(
                admitted.is_new.then(|| (Deed::UserAdded, format!("Joined by single sign-on, with {email}"))),
            );
            deeds.extend(
                admitted.new_role.map(|role| (Deed::UserChanged, format!("Became {role} at single sign-on"))),
            );
            deeds.push((Deed::SignedIn, "Signed in by single sign-on".to_owned()));
        }
    }
    let user_id = admitted.map(|admitted| admitted.user_id);
    for (deed, summary) in deeds {
        Entry::new(user_id.ok(), deed, summary).from_address(address).record(&app.store).await?;
    }
    Ok(user_id)
}

async fn configured(app: &App) -> Result<Sso> {
    sso::get(&app.store).await?.ok_or(Problem::not_found("identity provider"))
}

fn callback_url(app: &App, headers: &HeaderMap) -> String {
    app.settings.address_of(headers, "api/v1/auth/sso/callback")
}

/// Anything that could lead to another site becomes the home page.
fn page_of_the_app(next: Option<&str>) -> &str {
    let is_plain = |next: &&str| {
        next.len() <= MAX_NEXT_BYTES && next.bytes().all(|it| it.is_ascii_graphic() && it != b'\\')
    };
    next.filter(is_plain).filter(|next| next.starts_with('/') && !next.starts_with("//")).unwrap_or("/")
}

fn provider_failed(error: &anyhow::Error) -> SsoRefusal {
    tracing::warn!(error = format!("{error:#}"), "single sign-on failed at the provider");
    SsoRefusal::ProviderFailed
}

fn back_to_sign_in(app: &App, refusal: SsoRefusal) -> Response {
    Redirect::to(&format!("{}/login?sso_error={}", app.settings.base_path(), refusal.name())).into_response()
}
