//! What people are told, and by which ways.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use uuid::Uuid;

use crate::named_enum;

named_enum! {
    /// `review` asks for one, and `reviewed` gives its outcome. `schedule_failed` also covers a schedule that Stoa has paused.
    pub enum NotificationKind { ScheduleFinished, ScheduleFailed, Approval, Question, Review, Reviewed, Mention, Budget, Test }
}

named_enum! {
    /// `app` is the toast and the badge.
    #[derive(PartialOrd, Ord)]
    pub enum Channel { App, Push, Email, Webhook }
}

impl NotificationKind {
    /// Those whose ways a person chooses.
    pub const CHOSEN: [Self; 8] = [
        Self::Approval,
        Self::Question,
        Self::Review,
        Self::Reviewed,
        Self::Mention,
        Self::ScheduleFinished,
        Self::ScheduleFailed,
        Self::Budget,
    ];

    /// Until a person chooses. Most questions are answered on the spot, before a mail could be read.
    pub fn default_channels(self) -> &'static [Channel] {
        match self {
            Self::Approval | Self::Question => &[Channel::App, Channel::Push, Channel::Webhook],
            _ => &[Channel::App, Channel::Push, Channel::Email, Channel::Webhook],
        }
    }
}

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct Notification {
    pub id: Uuid,
    pub kind: NotificationKind,
    /// One line.
    pub title: String,
    pub text: String,
    /// The page that it is about, relative to the app's address.
    pub path: String,
    pub session_id: Option<Uuid>,
    pub read: bool,
    pub created_at: DateTime<Utc>,
}

/// Where one kind of notification goes.
#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct NotificationChoice {
    pub kind: NotificationKind,
    pub channels: Vec<Channel>,
}

named_enum! {
    /// It is `pending` until it has arrived, or has been given up.
    pub enum DeliveryStatus { Pending, Delivered, Failed }
}

/// One notification or letter on its way to one place.
#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct Delivery {
    /// The same in every attempt.
    pub id: Uuid,
    pub channel: Channel,
    pub status: DeliveryStatus,
    pub title: String,
    /// The address, or the name of the webhook or the device.
    pub target: Option<String>,
    pub attempts: i32,
    /// Why the last attempt failed.
    pub error: Option<String>,
    pub next_attempt_at: Option<DateTime<Utc>>,
    pub created_at: DateTime<Utc>,
    pub finished_at: Option<DateTime<Utc>>,
}

named_enum! {
    pub enum WebhookFormat { Json, Slack, Discord, Ntfy }
}

impl WebhookFormat {
    pub fn usual_at(host: &str) -> Self {
        let is_under =
            |domain| host.strip_suffix(domain).is_some_and(|it| it.is_empty() || it.ends_with('.'));
        match () {
            () if is_under("slack.com") => Self::Slack,
            () if is_under("discord.com") || is_under("discordapp.com") => Self::Discord,
            () if host.starts_with("ntfy.") => Self::Ntfy,
            () => Self::Json,
        }
    }
}

/// Its address is a secret, so only the host is shown.
#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct Webhook {
    pub id: Uuid,
    pub name: String,
    pub format: WebhookFormat,
    pub host: String,
    pub created_at: DateTime<Utc>,
}

/// A browser that gets Web Push.
#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct PushSubscription {
    pub id: Uuid,
    pub name: String,
    pub endpoint: String,
    pub created_at: DateTime<Utc>,
}

named_enum! {
    /// `starttls` refuses a server that does not offer it.
    pub enum MailSecurity { Starttls, Tls, None }
}

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct MailSettings {
    pub host: String,
    pub port: u16,
    pub security: MailSecurity,
    pub username: Option<String>,
    /// An address, or `Name <address>`.
    pub from: String,
}

impl MailSettings {
    /// The name and the address in `from`.
    pub fn sender(&self) -> (&str, &str) {
        match self.from.strip_suffix('>').and_then(|it| it.rsplit_once('<')) {
            Some((name, address)) => (name.trim().trim_matches('"'), address.trim()),
            None => ("Stoa", &self.from),
        }
    }
}
