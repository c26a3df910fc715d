//! What invitations and password resets share: a link that works once.
//!
//! A token travels in bodies, since paths are logged.

use axum::extract::State;
use axum::http::HeaderMap;
use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use stoa_core::users::Invitation;
use stoa_store::Error;
use stoa_store::users::{self, links};
use utoipa::ToSchema;
use uuid::Uuid;

use crate::App;
use crate::extract::Json;
use crate::problem::Result;

/// Shown this once. It works once.
#[derive(Serialize, ToSchema)]
pub struct Link {
    /// The invitation's, or the person's.
    id: Uuid,
    url: String,
    token: String,
    expires_at: DateTime<Utc>,
    /// Whether it is also on its way by mail.
    mailed: bool,
}

impl Link {
    pub(super) fn of(
        app: &App,
        headers: &HeaderMap,
        id: Uuid,
        issued: links::Issued,
        expires_at: DateTime<Utc>,
    ) -> Self {
        let url = app.settings.address_of(headers, &issued.path);
        Self { id, url, token: issued.token, expires_at, mailed: issued.is_mailed }
    }
}

#[derive(Deserialize, ToSchema)]
pub struct LinkToken {
    token: String,
}

#[derive(Serialize, ToSchema)]
pub struct LinkDetails {
    /// Whom it is for, unless it is an invitation to anyone.
    email: Option<String>,
    /// The name of whoever made it. Null for a password reset.
    invited_by: Option<String>,
}

/// What an invitation or a password reset is for. This does not use it up.
#[utoipa::path(post, path = "/auth/link", tag = "auth", security(()), request_body = LinkToken, responses((status = OK, body = LinkDetails)))]
pub async fn describe_link(
    State(app): State<App>,
    Json(LinkToken { token }): Json<LinkToken>,
) -> Result<Json<LinkDetails>> {
    Ok(Json(match links::invitation(&app.store, token.trim()).await {
        Err(Error::WrongLink) => LinkDetails {
            email: Some(links::reset_is_for(&app.store, token.trim()).await?.email),
            invited_by: None,
        },
        found => {
            let Invitation { email, created_by, .. } = found?;
            LinkDetails { email, invited_by: users::get(&app.store, created_by).await?.map(|user| user.name) }
        }
    }))
}
