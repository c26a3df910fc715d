//! One's webhooks, and the browsers that get one's pushes.

use axum::extract::State;
use axum::http::{HeaderMap, StatusCode};
use base64::Engine;
use base64::engine::general_purpose::{STANDARD, URL_SAFE_NO_PAD};
use serde::{Deserialize, Serialize};
use stoa_core::activity::Deed;
use stoa_core::notifications::{PushSubscription, Webhook, WebhookFormat};
use stoa_store::keys::{random_token, sha256};
use stoa_store::notifications::targets;
use url::Url;
use utoipa::ToSchema;

use crate::App;
use crate::access::Caller;
use crate::extract::{Json, Page, PathId, label};
use crate::problem::{Problem, Result};

const MAX_URL_BYTES: usize = 2_000;
const PUBLIC_KEY_BYTES: usize = 65;
const AUTH_BYTES: usize = 16;

#[derive(Deserialize, ToSchema)]
pub struct NewWebhook {
    /// It is kept as a secret. For ntfy, the topic's address.
    url: String,
    /// The host unless given.
    name: Option<String>,
    /// Guessed from the host unless given.
    format: Option<WebhookFormat>,
}

#[derive(Serialize, ToSchema)]
pub struct CreatedWebhook {
    #[serde(flatten)]
    webhook: Webhook,
    /// What its requests are signed with. Shown this once.
    secret: String,
}

/// What a browser's `PushSubscription.toJSON()` gives, and a name.
#[derive(Deserialize, ToSchema)]
pub struct NewPushSubscription {
    endpoint: String,
    keys: PushKeys,
    name: Option<String>,
}

#[derive(Deserialize, ToSchema)]
pub struct PushKeys {
    p256dh: String,
    auth: String,
}

/// Your webhooks.
#[utoipa::path(get, path = "/me/webhooks", tag = "notifications", responses((status = OK, body = Page<Webhook>)))]
pub async fn list_webhooks(State(app): State<App>, caller: Caller) -> Result<Json<Page<Webhook>>> {
    Ok(Json(Page { items: targets::webhooks(&app.store, caller.actor.id).await?, next_cursor: None }))
}

/// Have your notifications posted to an address.
#[utoipa::path(post, path = "/me/webhooks", tag = "notifications", request_body = NewWebhook, responses((status = CREATED, body = CreatedWebhook)))]
pub async fn create_webhook(
    State(app): State<App>,
    caller: Caller,
    headers: HeaderMap,
    Json(new): Json<NewWebhook>,
) -> Result<(StatusCode, Json<CreatedWebhook>)> {
    let (url, host) = address("url", &new.url)?;
    let secret = format!("whsec_{}", STANDARD.encode(sha256(random_token()?)));
    let new = targets::NewWebhook {
        name: named(new.name, &host)?,
        format: new.format.unwrap_or(WebhookFormat::usual_at(&host)),
        host,
        url: url.into(),
        secret: secret.clone().into(),
        app_url: app.settings.address_of(&headers, ""),
    };
    let webhook = targets::add_webhook(&app.store, caller.actor.id, &new).await?;
    caller
        .did(Deed::SecretSet, format!("Added a webhook at {}", webhook.host))
        .about(webhook.id)
        .record(&app.store)
        .await?;
    Ok((StatusCode::CREATED, Json(CreatedWebhook { webhook, secret })))
}

/// Remove a webhook.
#[utoipa::path(delete, path = "/me/webhooks/{id}", tag = "notifications", params(("id" = Uuid, Path)), responses((status = NO_CONTENT)))]
pub async fn delete_webhook(
    State(app): State<App>,
    caller: Caller,
    PathId(id): PathId,
) -> Result<StatusCode> {
    let host = targets::remove_webhook(&app.store, caller.actor.id, id).await?;
    caller
        .did(Deed::SecretRemoved, format!("Removed a webhook at {host}"))
        .about(id)
        .record(&app.store)
        .await?;
    Ok(StatusCode::NO_CONTENT)
}

/// The browsers that get your pushes.
#[utoipa::path(get, path = "/me/push-subscriptions", tag = "notifications", responses((status = OK, body = Page<PushSubscription>)))]
pub async fn list_push_subscriptions(
    State(app): State<App>,
    caller: Caller,
) -> Result<Json<Page<PushSubscription>>> {
    Ok(Json(Page { items: targets::subscriptions(&app.store, caller.actor.id).await?, next_cursor: None }))
}

/// Have your notifications pushed to a browser, until this sign-in ends.
#[utoipa::path(post, path = "/me/push-subscriptions", tag = "notifications", request_body = NewPushSubscription,
    responses((status = CREATED, body = PushSubscription)))]
pub async fn create_push_subscription(
    State(app): State<App>,
    caller: Caller,
    headers: HeaderMap,
    Json(new): Json<NewPushSubscription>,
) -> Result<(StatusCode, Json<PushSubscription>)> {
    let new = targets::NewSubscription {
        credential: caller.credential,
        name: named(new.name, "A browser")?,
        endpoint: address("endpoint", &new.endpoint)?.0,
        public_key: key("keys.p256dh", &new.keys.p256dh, PUBLIC_KEY_BYTES)?,
        auth: key("keys.auth", &new.keys.auth, AUTH_BYTES)?.into(),
        app_url: app.settings.address_of(&headers, ""),
    };
    Ok((StatusCode::CREATED, Json(targets::subscribe(&app.store, caller.actor.id, &new).await?)))
}

/// Stop pushing to a browser.
#[utoipa::path(delete, path = "/me/push-subscriptions/{id}", tag = "notifications", params(("id" = Uuid, Path)), responses((status = NO_CONTENT)))]
pub async fn delete_push_subscription(
    State(app): State<App>,
    caller: Caller,
    PathId(id): PathId,
) -> Result<StatusCode> {
    targets::unsubscribe(&app.store, caller.actor.id, id).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// With its host. Whether it may be reached is decided at each delivery, when it is resolved.
fn address(field: &str, typed: &str) -> Result<(String, String)> {
    let url = Url::parse(typed.trim()).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    let url =
        url.ok_or(Problem::invalid(field, "must be an address that starts with https:// or http://"))?;
    if url.as_str().len() > MAX_URL_BYTES {
        return Err(Problem::invalid(field, format!("may have at most {MAX_URL_BYTES} characters")));
    }
    Ok((url.to_string(), url.host_str().unwrap_or_default().to_owned()))
}

fn named(typed: Option<String>, otherwise: &str) -> Result<String> {
    label("name", typed.as_deref().filter(|name| !name.trim().is_empty()).unwrap_or(otherwise))
}

fn key(field: &str, given: &str, length: usize) -> Result<String> {
    let given = given.trim_end_matches('=');
    let is_right = URL_SAFE_NO_PAD.decode(given).is_ok_and(|bytes| bytes.len() == length);
    is_right
        .then(|| given.to_owned())
        .ok_or(Problem::invalid(field, format!("must be {length} bytes in base64url")))
}
