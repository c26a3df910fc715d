//! Notifications. Each is written, with its deliveries, in the transaction of its cause.

pub(crate) mod causes;
mod choosing;
pub mod deliveries;
mod in_app;
pub mod mail;
pub mod targets;

use serde::{Deserialize, Serialize};
use sqlx::PgConnection;
use sqlx::types::Json;
use stoa_core::notifications::{Channel, NotificationKind};
use stoa_core::text::shorten;
use uuid::Uuid;

use self::choosing::Choices;
pub use self::choosing::{channels_of, choices, choose};
pub use self::in_app::{announce, count_unread, list, mark_read};
use crate::{Error, Result, Store};

const MAX_TITLE_CHARS: usize = 150;
const MAX_TEXT_CHARS: usize = 20_000;
const KEPT_DAYS: i32 = 90;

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
