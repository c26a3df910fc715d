//! Notifications. Each is written, with its deliveries, in the transaction of its cause.

pub(crate) mod causes;
pub mod deliveries;
pub mod mail;
pub mod targets;

use std::collections::HashMap;

use serde::{Deserialize, Serialize};
use sqlx::PgConnection;
use sqlx::types::Json;
use stoa_core::access::Scope;
use stoa_core::events::ChangeKind;
use stoa_core::notifications::{Channel, Notification, NotificationChoice, NotificationKind};
use stoa_core::text::shorten;
use uuid::Uuid;

use crate::{Error, Result, Store};

const MAX_TITLE_CHARS: usize = 150;
const MAX_TEXT_CHARS: usize = 20_000;
const KEPT_DAYS: i32 = 90;

type Choices = HashMap<NotificationKind, Vec<Channel>>;

pub(crate) struct News {
    pub kind: NotificationKind,
    pub title: String,
    pub text: String,
    pub path: String,
    pub session_id: Option<Uuid>,
    pub cause_id: Option<Uuid>,
    /// In place of each person's own choice.
    pub channels: Option<Vec<Channel>>,
    /// Only to this webhook or device.
    pub target_id: Option<Uuid>,
}

impl News {
    pub fn new(kind: NotificationKind, title: String, text: String, path: String) -> Self {
        Self { kind, title, text, path, session_id: None, cause_id: None, channels: None, target_id: None }
    }

    pub fn about(self, session_id: Uuid, cause_id: Uuid) -> Self {
        Self { session_id: Some(session_id), cause_id: Some(cause_id), ..self }
    }
}

#[derive(Debug, Serialize, Deserialize)]
struct Target {
    channel: Channel,
    target_id: Uuid,
    target: String,
}

#[derive(Serialize)]
struct NewDelivery<'a> {
    id: Uuid,
    #[serde(flatten)]
    to: &'a Target,
}

/// Returns the ids of the notifications. There is none for someone who would get it by no way, or cannot see its chat.
pub(crate) async fn tell(connection: &mut PgConnection, people: &[Uuid], news: &News) -> Result<Vec<Uuid>> {
    let select = sqlx::query!(
        r#"SELECT id, notification_choices AS "choices: Json<Choices>", (
               SELECT jsonb_agg(t) FROM (
                   SELECT 'email' AS channel, u.id AS target_id, email AS target FROM team WHERE mail IS NOT NULL
                   UNION ALL SELECT 'webhook', id, name FROM webhooks WHERE user_id = u.id
                   UNION ALL SELECT 'push', id, name FROM push_subscriptions WHERE user_id = u.id
               ) t WHERE status = 'active') AS "targets: Json<Vec<Target>>"
           FROM users u WHERE id = ANY ($1) AND status <> 'removed' AND ($2::uuid IS NULL OR EXISTS (
               SELECT FROM sessions s WHERE s.id = $2
                 AND (scope_id = u.id OR EXISTS (SELECT FROM project_members WHERE project_id = scope_id AND user_id = u.id))))"#,
        people,
        news.session_id,
    );
    let words: Vec<&str> =
        news.title.split(|c: char| c.is_whitespace() || c.is_control()).filter(|it| !it.is_empty()).collect();
    let (title, mut ids) = (shorten(&words.join(" "), MAX_TITLE_CHARS).into_owned(), Vec::new());
    for person in select.fetch_all(&mut *connection).await? {
        let channels = news.channels.as_ref().or(person.choices.get(&news.kind));
        let channels = channels.map_or(news.kind.default_channels(), Vec::as_slice);
        let deliveries: Vec<NewDelivery> = (person.targets.iter().flat_map(|targets| &targets.0))
            .filter(|it| channels.contains(&it.channel) && news.target_id.is_none_or(|id| id == it.target_id))
            .map(|to| NewDelivery { id: Uuid::now_v7(), to })
            .collect();
        // A result that was meant for ways which this person lacks must not vanish.
        let is_stranded = news.kind == NotificationKind::ScheduleFinished
            && news.channels.as_ref().is_some_and(|it| !it.is_empty())
            && deliveries.is_empty();
        let (id, in_app) = (Uuid::now_v7(), is_stranded || channels.contains(&Channel::App));
        if !in_app && deliveries.is_empty() {
            continue;
        }
        sqlx::query!(
            "WITH notification AS (
                 INSERT INTO notifications (id, user_id, kind, title, text, path, session_id, cause_id, in_app)
                 VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9)
             )
             INSERT INTO deliveries (id, notification_id, channel, target_id, target, title)
             SELECT id, $1, channel, target_id, target, $4 FROM jsonb_populate_recordset(NULL::deliveries, $10)",
            id,
            person.id,
            news.kind as _,
            title,
            &shorten(news.text.trim(), MAX_TEXT_CHARS),
            news.path,
            news.session_id,
            news.cause_id,
            in_app,
            Json(deliveries) as _,
        )
        .execute(&mut *connection)
        .await?;
        ids.push(id);
    }
    Ok(ids)
}

/// Those by which something can reach this person.
pub async fn channels_of(store: &Store, user_id: Uuid) -> Result<Vec<Channel>> {
    let has = [
        (Channel::App, true),
        (Channel::Push, !targets::subscriptions(store, user_id).await?.is_empty()),
        (Channel::Email, mail::server(store).await?.is_some()),
        (Channel::Webhook, !targets::webhooks(store, user_id).await?.is_empty()),
    ];
    Ok(has.into_iter().filter_map(|(channel, has)| has.then_some(channel)).collect())
}

pub async fn send_test(
    store: &Store,
    user_id: Uuid,
    channel: Channel,
    target_id: Option<Uuid>,
) -> Result<Uuid> {
    let text = "If you can read this, Stoa's notifications reach you here.";
    let news = News {
        channels: Some(vec![channel]),
        target_id,
        ..News::new(
            NotificationKind::Test,
            "A test from Stoa".into(),
            text.into(),
            "settings/notifications".into(),
        )
    };
    let told = tell(&mut *store.pool().acquire().await?, &[user_id], &news).await?.pop();
    told.ok_or(Error::Invalid("channel", "has nowhere to send to. Set it up first".into()))
}

/// Those that are shown in the app, newest first, each with the start of its text.
pub async fn list(
    store: &Store,
    user_id: Uuid,
    only_unread: bool,
    before: Option<Uuid>,
    limit: i64,
) -> Result<Vec<Notification>> {
    let select = sqlx::query_as!(
        Notification,
        r#"SELECT id AS "id!", kind AS "kind!: _", title AS "title!", left(text, 500) AS "text!", path AS "path!", session_id,
                  is_read AS "read!", created_at AS "created_at!"
           FROM visible_notifications WHERE user_id = $1 AND in_app AND NOT (is_read AND $2) AND id < $3 ORDER BY id DESC LIMIT $4"#,
        user_id,
        only_unread,
        before.unwrap_or(Uuid::max()),
        limit
    );
    Ok(select.fetch_all(store.pool()).await?)
}

pub async fn count_unread(store: &Store, user_id: Uuid) -> Result<i64> {
    let select = sqlx::query_scalar!(
        r#"SELECT count(*) AS "count!" FROM visible_notifications WHERE user_id = $1 AND in_app AND NOT is_read"#,
        user_id
    );
    Ok(select.fetch_one(store.pool()).await?)
}

/// These, or all.
pub async fn mark_read(store: &Store, user_id: Uuid, ids: Option<&[Uuid]>) -> Result<()> {
    let update = sqlx::query_scalar!(
        "UPDATE notifications SET is_read = true WHERE user_id = $1 AND in_app AND NOT is_read AND coalesce(id = ANY ($2), true)
         RETURNING id",
        user_id,
        ids
    );
    if let Some(id) = update.fetch_all(store.pool()).await?.pop() {
        store.announce(ChangeKind::Notification, id, Scope::user(user_id)).await;
    }
    Ok(())
}

/// Tells people's open tabs of the notifications that are new or have changed.
pub async fn announce(store: &Store) -> Result<()> {
    let update = sqlx::query!(
        "UPDATE notifications n SET is_announced = true
         WHERE id = ANY (ARRAY (SELECT id FROM notifications WHERE NOT is_announced ORDER BY id LIMIT 1000 FOR NO KEY UPDATE SKIP LOCKED))
         RETURNING id, user_id, (
             SELECT jsonb_build_array(schedule_id, jsonb_build_object('id', s.id, 'kind', s.kind))
             FROM firings JOIN schedules ON schedules.id = schedule_id JOIN scopes s ON s.id = scope_id WHERE run_id = n.cause_id
         ) AS \"schedule: Json<(Uuid, Scope)>\""
    );
    let mut batch = store.redis.batch();
    for row in update.fetch_all(store.pool()).await? {
        batch.change(ChangeKind::Notification, row.id, Scope::user(row.user_id));
        // Its history shows how the deliveries stand.
        if let Some(Json((id, scope))) = row.schedule {
            batch.change(ChangeKind::Schedule, id, scope);
        }
    }
    batch.send().await;
    Ok(())
}

/// Those of a firing go with it instead, since they are its record of delivery.
pub async fn forget_old(store: &Store) -> Result<()> {
    sqlx::query!(
        "WITH letter AS (DELETE FROM deliveries WHERE notification_id IS NULL AND finished_at < now() - make_interval(days => $1))
         DELETE FROM notifications
         WHERE created_at < now() - make_interval(days => $1) AND NOT EXISTS (SELECT FROM firings WHERE run_id = cause_id)",
        KEPT_DAYS
    )
    .execute(store.pool())
    .await?;
    Ok(())
}

pub async fn choices(store: &Store, user_id: Uuid) -> Result<Vec<NotificationChoice>> {
    let select = sqlx::query_scalar!(
        r#"SELECT notification_choices AS "it: Json<Choices>" FROM users WHERE id = $1"#,
        user_id
    );
    let mut chosen = select.fetch_one(store.pool()).await?.0;
    let choice = |kind| NotificationChoice {
        kind,
        channels: chosen.remove(&kind).unwrap_or(kind.default_channels().into()),
    };
    Ok(NotificationKind::CHOSEN.map(choice).into())
}

/// Kinds that are not named stay as they are.
pub async fn choose(store: &Store, user_id: Uuid, choices: Choices) -> Result<()> {
    sqlx::query!(
        "UPDATE users SET notification_choices = notification_choices || $2 WHERE id = $1",
        user_id,
        Json(choices) as _
    )
    .execute(store.pool())
    .await?;
    store.announce(ChangeKind::Settings, user_id, Scope::user(user_id)).await;
    Ok(())
}
