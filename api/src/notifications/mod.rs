//! One's notifications, where each kind goes, and what became of them.

pub mod mail;
pub mod targets;

use axum::extract::State;
use axum::http::StatusCode;
use serde::{Deserialize, Serialize};
use stoa_core::notifications::{Channel, Delivery, Notification, NotificationChoice, NotificationKind};
use stoa_store::notifications::{self, deliveries};
use utoipa::{IntoParams, ToSchema};
use uuid::Uuid;

use crate::App;
use crate::access::Caller;
use crate::extract::{Json, Page, Paging, Query, distinct};
use crate::problem::{Problem, Result};

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Filter {
    /// Only those that you have not read.
    unread: Option<bool>,
}

#[derive(Deserialize, ToSchema)]
pub struct ReadNotifications {
    /// All unless given.
    ids: Option<Vec<Uuid>>,
}

#[derive(Serialize, ToSchema)]
pub struct NotificationSettings {
    choices: Vec<NotificationChoice>,
    /// Whether an admin has set up a mail server.
    has_mail: bool,
    /// The `applicationServerKey` with which a browser subscribes.
    push_key: String,
}

#[derive(Deserialize, ToSchema)]
pub struct NotificationChoices {
    /// Kinds that are left out stay as they are.
    choices: Vec<NotificationChoice>,
}

#[derive(Deserialize, ToSchema)]
pub struct NewTest {
    channel: Channel,
    /// One webhook or subscription. All of the channel's unless given.
    target_id: Option<Uuid>,
}

#[derive(Serialize, ToSchema)]
pub struct SentTest {
    /// The notification's.
    id: Uuid,
}

/// Your notifications in the app, newest first.
#[utoipa::path(get, path = "/notifications", tag = "notifications", params(Filter, Paging),
    responses((status = OK, body = Page<Notification>)))]
pub async fn list_notifications(
    State(app): State<App>,
    caller: Caller,
    Query(filter): Query<Filter>,
    paging: Paging,
) -> Result<Json<Page<Notification>>> {
    let (id, only_unread) = (caller.actor.id, filter.unread == Some(true));
    Ok(paging.page(
        notifications::list(&app.store, id, only_unread, paging.cursor()?, paging.rows()).await?,
        |it| it.id,
    ))
}

/// Mark notifications as read. Reading their chat does that too.
#[utoipa::path(post, path = "/notifications/read", tag = "notifications", request_body = ReadNotifications, responses((status = NO_CONTENT)))]
pub async fn read_notifications(
    State(app): State<App>,
    caller: Caller,
    Json(read): Json<ReadNotifications>,
) -> Result<StatusCode> {
    notifications::mark_read(&app.store, caller.actor.id, read.ids.as_deref()).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Send yourself a test. `/me/deliveries` shows how it went.
#[utoipa::path(post, path = "/notifications/test", tag = "notifications", request_body = NewTest, responses((status = ACCEPTED, body = SentTest)))]
pub async fn test_notifications(
    State(app): State<App>,
    caller: Caller,
    Json(test): Json<NewTest>,
) -> Result<(StatusCode, Json<SentTest>)> {
    let id = notifications::send_test(&app.store, caller.actor.id, test.channel, test.target_id).await?;
    Ok((StatusCode::ACCEPTED, Json(SentTest { id })))
}

/// Where each kind of notification goes for you.
#[utoipa::path(get, path = "/me/notifications", tag = "notifications", responses((status = OK, body = NotificationSettings)))]
pub async fn get_notification_settings(
    State(app): State<App>,
    caller: Caller,
) -> Result<Json<NotificationSettings>> {
    Ok(Json(NotificationSettings {
        choices: notifications::choices(&app.store, caller.actor.id).await?,
        has_mail: notifications::mail::server(&app.store).await?.is_some(),
        push_key: notifications::targets::push_key(&app.store).await?.1,
    }))
}

/// Choose where kinds of notification go.
#[utoipa::path(put, path = "/me/notifications", tag = "notifications", request_body = NotificationChoices,
    responses((status = OK, body = NotificationSettings)))]
pub async fn choose_notifications(
    State(app): State<App>,
    caller: Caller,
    Json(NotificationChoices { choices }): Json<NotificationChoices>,
) -> Result<Json<NotificationSettings>> {
    if let Some(other) = choices.iter().find(|choice| !NotificationKind::CHOSEN.contains(&choice.kind)) {
        return Err(Problem::invalid("choices", format!("has {}, which goes where it is sent", other.kind)));
    }
    let choices = choices.into_iter().map(|choice| (choice.kind, distinct(choice.channels))).collect();
    notifications::choose(&app.store, caller.actor.id, choices).await?;
    get_notification_settings(State(app), caller).await
}

/// What has been sent to you by push, mail or webhook, newest first.
#[utoipa::path(get, path = "/me/deliveries", tag = "notifications", params(Paging), responses((status = OK, body = Page<Delivery>)))]
pub async fn list_deliveries(
    State(app): State<App>,
    caller: Caller,
    paging: Paging,
) -> Result<Json<Page<Delivery>>> {
    Ok(paging
        .page(deliveries::to(&app.store, caller.actor.id, paging.cursor()?, paging.rows()).await?, |it| {
            it.id
        }))
}
