//! By which channels a person can be told, and wants to be.

use std::collections::HashMap;

use sqlx::types::Json;
use stoa_core::access::Scope;
use stoa_core::events::ChangeKind;
use stoa_core::notifications::{Channel, NotificationChoice, NotificationKind};
use uuid::Uuid;

use super::{mail, targets};
use crate::{Result, Store};

pub(super) type Choices = HashMap<NotificationKind, Vec<Channel>>;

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
