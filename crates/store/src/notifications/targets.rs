//! The webhooks and the browsers that a person has notifications sent to.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use p256::elliptic_curve::sec1::ToEncodedPoint;
use secrecy::{ExposeSecret, SecretString};
use stoa_core::access::Scope;
use stoa_core::events::ChangeKind;
use stoa_core::notifications::{PushSubscription, Webhook, WebhookFormat};
use uuid::Uuid;

use crate::keys::{random_token, sha256};
use crate::{Error, Result, Store};

/// Of each kind, for one person.
const MAX_TARGETS: i64 = 20;

pub struct NewWebhook {
    pub name: String,
    pub format: WebhookFormat,
    pub host: String,
    pub url: SecretString,
    pub secret: SecretString,
    pub app_url: String,
}

pub async fn webhooks(store: &Store, user_id: Uuid) -> Result<Vec<Webhook>> {
    let select = sqlx::query_as!(
        Webhook,
        r#"SELECT id, name, format AS "format: _", host, created_at FROM webhooks WHERE user_id = $1 ORDER BY id"#,
        user_id
    );
    Ok(select.fetch_all(store.pool()).await?)
}

pub async fn add_webhook(store: &Store, user_id: Uuid, new: &NewWebhook) -> Result<Webhook> {
    let id = Uuid::now_v7();
    let insert = sqlx::query_as!(
        Webhook,
        r#"INSERT INTO webhooks SELECT $1, $2, $3, $4, $5, $6, $7, $8 WHERE (SELECT count(*) FROM webhooks WHERE user_id = $2) < $9
           RETURNING id, name, format AS "format: _", host, created_at"#,
        id,
        user_id,
        new.name,
        new.format as _,
        new.host,
        store.keys.seal(id, &new.url)?,
        store.keys.seal(id, &new.secret)?,
        new.app_url,
        MAX_TARGETS,
    );
    let webhook = insert.fetch_optional(store.pool()).await?.ok_or_else(|| too_many("url"))?;
    changed(store, user_id).await;
    Ok(webhook)
}

/// Returns its host.
pub async fn remove_webhook(store: &Store, user_id: Uuid, id: Uuid) -> Result<String> {
    let delete = sqlx::query_scalar!(
        "DELETE FROM webhooks WHERE id = $1 AND user_id = $2 RETURNING host",
        id,
        user_id
    );
    let host = delete.fetch_optional(store.pool()).await?.ok_or(Error::Missing("webhook"))?;
    changed(store, user_id).await;
    Ok(host)
}

pub struct NewSubscription {
    /// The sign-in or the API key that asks.
    pub credential: Uuid,
    pub name: String,
    pub endpoint: String,
    pub public_key: String,
    pub auth: SecretString,
    pub app_url: String,
}

/// Made when it is first asked for. With it comes its public half, as browsers and push services want that.
pub async fn push_key(store: &Store) -> Result<(p256::SecretKey, String)> {
    let sealed = match sqlx::query_scalar!("SELECT sealed_push_key FROM team").fetch_one(store.pool()).await?
    {
        Some(sealed) => sealed,
        None => {
            let update = sqlx::query_scalar!(
                r#"UPDATE team SET sealed_push_key = coalesce(sealed_push_key, $1) RETURNING sealed_push_key AS "sealed!""#,
                store.keys.seal(Scope::TEAM.id, &random_token()?.into())?
            );
            update.fetch_one(store.pool()).await?
        }
    };
    let seed = sha256(store.keys.open(Scope::TEAM.id, &sealed)?.expose_secret());
    let key = p256::SecretKey::from_slice(&seed).map_err(|_| Error::WrongKey)?;
    let public = URL_SAFE_NO_PAD.encode(key.public_key().to_encoded_point(false));
    Ok((key, public))
}

pub async fn subscriptions(store: &Store, user_id: Uuid) -> Result<Vec<PushSubscription>> {
    let select = sqlx::query_as!(
        PushSubscription,
        "SELECT id, name, endpoint, created_at FROM push_subscriptions WHERE user_id = $1 ORDER BY id",
        user_id
    );
    Ok(select.fetch_all(store.pool()).await?)
}

/// A browser has one address, which is that of whoever subscribed in it last. It gets a new id then, so that
/// nothing on its way to one person reaches the next.
pub async fn subscribe(store: &Store, user_id: Uuid, new: &NewSubscription) -> Result<PushSubscription> {
    let id = Uuid::now_v7();
    let insert = sqlx::query_as!(
        PushSubscription,
        "INSERT INTO push_subscriptions SELECT $1, $2, (SELECT id FROM logins WHERE id = $3), $4, $5, $6, $7, $8
         WHERE (SELECT count(*) FROM push_subscriptions WHERE user_id = $2 AND endpoint <> $5) < $9
         ON CONFLICT (endpoint) DO UPDATE SET id = $1, user_id = $2, login_id = excluded.login_id, name = $4, public_key = $6,
             sealed_auth = $7, app_url = $8, created_at = now()
         RETURNING id, name, endpoint, created_at",
        id,
        user_id,
        new.credential,
        new.name,
        new.endpoint,
        new.public_key,
        store.keys.seal(id, &new.auth)?,
        new.app_url,
        MAX_TARGETS,
    );
    let subscription = insert.fetch_optional(store.pool()).await?.ok_or_else(|| too_many("endpoint"))?;
    changed(store, user_id).await;
    Ok(subscription)
}

pub async fn unsubscribe(store: &Store, user_id: Uuid, id: Uuid) -> Result<()> {
    let delete = sqlx::query!("DELETE FROM push_subscriptions WHERE id = $1 AND user_id = $2", id, user_id);
    if delete.execute(store.pool()).await?.rows_affected() == 0 {
        return Err(Error::Missing("subscription"));
    }
    changed(store, user_id).await;
    Ok(())
}

fn too_many(field: &'static str) -> Error {
    Error::Invalid(
        field,
        format!("would be one more than the {MAX_TARGETS} that you may have. Remove one first"),
    )
}

async fn changed(store: &Store, user_id: Uuid) {
    store.announce(ChangeKind::Settings, user_id, Scope::user(user_id)).await;
}
