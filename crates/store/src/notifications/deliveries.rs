//! Deliveries: jobs that are tried until they arrive. One may arrive twice, and then has the same id.

use std::time::Duration;

use chrono::{DateTime, Utc};
use secrecy::{ExposeSecret, SecretString};
use stoa_core::notifications::{Channel, Delivery, DeliveryStatus, NotificationKind, WebhookFormat};
use uuid::Uuid;

use super::mail::{self, Letter, MailServer};
use crate::{Error, Result, Store};

/// Reads deliveries with their causes. `$1` is the viewer, who sees only their own targets and errors, and a letter's.
macro_rules! select_deliveries {
    ($rest:literal $(, $argument:expr)*) => {
        sqlx::query!(
            r#"SELECT d.id, channel AS "channel: Channel", status AS "status: DeliveryStatus", d.title, target, attempts, error,
                      CASE WHEN NOT is_claimed THEN due_at END AS next_attempt_at, d.created_at, finished_at, n.cause_id AS "cause_id?",
                      coalesce(n.user_id = $1, true) AS "is_own!"
               FROM deliveries d LEFT JOIN notifications n ON n.id = notification_id "# + $rest
            $(, $argument)*
        )
        .map(|row| {
            let delivery = Delivery {
                id: row.id,
                channel: row.channel,
                status: row.status,
                title: row.title,
                target: row.is_own.then_some(row.target),
                attempts: row.attempts,
                error: row.error.filter(|_| row.is_own),
                next_attempt_at: row.next_attempt_at,
                created_at: row.created_at,
                finished_at: row.finished_at,
            };
            (row.cause_id.unwrap_or_default(), delivery)
        })
    };
}

/// Newest first.
pub async fn to(store: &Store, user_id: Uuid, before: Option<Uuid>, limit: i64) -> Result<Vec<Delivery>> {
    let select = select_deliveries!(
        "WHERE n.user_id = $1 AND d.id < $2 AND n.id IN (SELECT id FROM visible_notifications WHERE user_id = $1)
         ORDER BY d.id DESC LIMIT $3",
        user_id,
        before.unwrap_or(Uuid::max()),
        limit
    );
    Ok(select.map(|(_, delivery)| delivery).fetch_all(store.pool()).await?)
}

/// The latest invitations and password resets.
pub async fn letters(store: &Store) -> Result<Vec<Delivery>> {
    let select = select_deliveries!("WHERE notification_id IS NULL ORDER BY d.id DESC LIMIT 20", Uuid::nil());
    Ok(select.map(|(_, delivery)| delivery).fetch_all(store.pool()).await?)
}

pub(crate) async fn caused_by(store: &Store, ids: &[Uuid], viewer: Uuid) -> Result<Vec<(Uuid, Delivery)>> {
    Ok(select_deliveries!("WHERE cause_id = ANY ($2) ORDER BY d.id", viewer, ids)
        .fetch_all(store.pool())
        .await?)
}

#[derive(Clone, Copy)]
pub struct Attempt {
    pub id: Uuid,
    pub target_id: Uuid,
    /// From 1.
    pub number: i32,
}

/// Takes the oldest due delivery of each target that is not `busy`. So a slow target never takes more than one place.
pub async fn claim(store: &Store, busy: &[Uuid], lease: Duration, limit: i64) -> Result<Vec<Attempt>> {
    let update = sqlx::query_as!(
        Attempt,
        "UPDATE deliveries SET attempts = attempts + 1, is_claimed = true, due_at = now() + make_interval(secs => $2)
         WHERE id = ANY (ARRAY (
             SELECT id FROM deliveries WHERE due_at <= now() AND id IN (
                 SELECT DISTINCT ON (target_id) id FROM deliveries WHERE due_at <= now() AND target_id <> ALL ($1) ORDER BY target_id, due_at)
             ORDER BY due_at LIMIT $3 FOR NO KEY UPDATE SKIP LOCKED))
         RETURNING id, target_id, attempts AS number",
        busy,
        lease.as_secs_f64(),
        limit
    );
    Ok(update.fetch_all(store.pool()).await?)
}

/// What is to be said.
pub struct Parcel {
    pub id: Uuid,
    /// These two are `None` for a letter.
    pub notification_id: Option<Uuid>,
    pub kind: Option<NotificationKind>,
    pub title: String,
    pub text: String,
    pub path: String,
    pub session_id: Option<Uuid>,
    pub created_at: DateTime<Utc>,
}

pub enum Destination {
    Mailbox { address: String, server: MailServer },
    Webhook { url: SecretString, secret: SecretString, format: WebhookFormat, app_url: String },
    Browser { user_id: Uuid, endpoint: String, public_key: String, auth: SecretString, app_url: String },
}

/// As things stand now, or why it must not be sent any more.
pub async fn open(store: &Store, id: Uuid) -> Result<Result<(Parcel, Destination), &'static str>> {
    let select = sqlx::query!(
        r#"SELECT channel AS "channel: Channel", target_id, target, d.title, sealed_letter, d.created_at, n.id AS "notification_id?",
                  n.kind AS "kind?: NotificationKind", n.text AS "text?", n.path AS "path?", n.session_id AS "session_id?",
                  w.sealed_url AS "sealed_url?", w.sealed_secret AS "sealed_secret?", w.format AS "format?: WebhookFormat",
                  p.user_id AS "user_id?", p.endpoint AS "endpoint?", p.public_key AS "public_key?", p.sealed_auth AS "sealed_auth?",
                  coalesce(w.app_url, p.app_url, '') AS "app_url!"
           FROM deliveries d
           LEFT JOIN visible_notifications n ON n.id = notification_id AND (SELECT status FROM users WHERE id = n.user_id) = 'active'
           LEFT JOIN webhooks w ON w.id = target_id LEFT JOIN push_subscriptions p ON p.id = target_id
           WHERE d.id = $1"#,
        id
    );
    let Some(row) = select.fetch_optional(store.pool()).await? else { return Ok(Err("It was withdrawn.")) };
    let Letter { text, path } = match (row.sealed_letter, row.text.zip(row.path)) {
        (Some(sealed), _) => serde_json::from_str(store.keys.open(id, &sealed)?.expose_secret())
            .map_err(|_| Error::WrongKey)?,
        (None, Some((text, path))) => Letter { text, path },
        (None, None) => return Ok(Err("Its recipient may no longer see it.")),
    };
    let (unseal, app_url) = (|sealed: String| store.keys.open(row.target_id, &sealed), row.app_url);
    let webhook = (|| Some((row.sealed_url?, row.sealed_secret?, row.format?)))();
    let browser = (|| Some((row.user_id?, row.endpoint?, row.public_key?, row.sealed_auth?)))();
    let destination = match (row.channel, webhook, browser) {
        (Channel::Email, ..) => match mail::server(store).await? {
            Some(server) => Destination::Mailbox { address: row.target, server },
            None => return Ok(Err("The mail server was removed.")),
        },
        (_, Some((url, secret, format)), _) => {
            Destination::Webhook { url: unseal(url)?, secret: unseal(secret)?, format, app_url }
        }
        (_, _, Some((user_id, endpoint, public_key, auth))) => {
            Destination::Browser { user_id, endpoint, public_key, auth: unseal(auth)?, app_url }
        }
        _ => return Ok(Err("The webhook or the device was removed.")),
    };
    let parcel = Parcel {
        id,
        notification_id: row.notification_id,
        kind: row.kind,
        title: row.title,
        text,
        path,
        session_id: row.session_id,
        created_at: row.created_at,
    };
    Ok(Ok((parcel, destination)))
}

/// Without an `error` it has arrived. With one and no `retry_in` it is given up.
pub async fn record(
    store: &Store,
    attempt: Attempt,
    error: Option<&str>,
    retry_in: Option<Duration>,
) -> Result<()> {
    let status = match (error, retry_in) {
        (None, _) => DeliveryStatus::Delivered,
        (Some(_), Some(_)) => DeliveryStatus::Pending,
        (Some(_), None) => DeliveryStatus::Failed,
    };
    let update = sqlx::query_scalar!(
        "UPDATE deliveries SET status = $3, error = $4, is_claimed = false,
             due_at = CASE WHEN $3 = 'pending' THEN now() + make_interval(secs => $5) END,
             finished_at = CASE WHEN $3 <> 'pending' THEN now() END, sealed_letter = CASE WHEN $3 = 'pending' THEN sealed_letter END
         WHERE id = $1 AND status = 'pending' AND (attempts = $2 OR $3 = 'delivered')
         RETURNING notification_id",
        attempt.id,
        attempt.number,
        status as _,
        error,
        retry_in.unwrap_or_default().as_secs_f64(),
    );
    // Apart, since deleting a notification locks it before its deliveries.
    let changed = update.fetch_optional(store.pool()).await?.flatten();
    sqlx::query!("UPDATE notifications SET is_announced = false WHERE id = $1", changed)
        .execute(store.pool())
        .await?;
    Ok(())
}
