//! Asking for a new password by mail.

use std::time::Duration;

use axum::extract::State;
use axum::http::StatusCode;
use serde::Deserialize;
use stoa_core::activity::Deed;
use stoa_core::users::{UserStatus, normalise_email};
use stoa_store::activity::Entry;
use stoa_store::notifications::mail;
use stoa_store::redis::limits::{self, Limit};
use stoa_store::users::{self, links};
use utoipa::ToSchema;

use super::limits::network_of;
use crate::App;
use crate::extract::{ClientAddress, Json};
use crate::problem::{Problem, Result};

const WINDOW: Duration = Duration::from_secs(3600);
const FOR_ACCOUNT: u32 = 3;
const FROM_ADDRESS: u32 = 20;

#[derive(Deserialize, ToSchema)]
pub struct Forgotten {
    email: String,
}

/// Have a link mailed with which you can choose a new password. The answer does not tell who has an account.
#[utoipa::path(post, path = "/auth/forgot-password", tag = "auth", security(()), request_body = Forgotten, responses((status = ACCEPTED)))]
pub async fn forgot_password(
    State(app): State<App>,
    ClientAddress(address): ClientAddress,
    Json(given): Json<Forgotten>,
) -> Result<StatusCode> {
    super::require_passwords(&app).await?;
    if mail::server(&app.store).await?.is_none() {
        return Err(Problem::new(
            StatusCode::CONFLICT,
            "no_mail",
            "This Stoa sends no mail. Ask an admin for a link.",
        ));
    }
    let email = normalise_email(&given.email);
    let limits = [
        Limit::new(&format!("reset:{}", app.store.keys.derive("reset limit", &email)), FOR_ACCOUNT),
        Limit::new(&format!("reset:{}", network_of(address)), FROM_ADDRESS),
    ];
    if let Some(wait) = limits::take(&app.store.redis, &limits, WINDOW).await? {
        let detail = format!(
            "Too many links were asked for. Try again in {} min.",
            wait.as_secs().div_ceil(60).max(1)
        );
        return Err(
            Problem::new(StatusCode::TOO_MANY_REQUESTS, "too_many_attempts", detail).retry_after(wait)
        );
    }
    // Someone who has no password signs in through the identity provider, and must not get round it.
    if let Some((id, UserStatus::Active, Some(_))) = users::by_email(&app.store, &email).await? {
        links::issue_reset(&app.store, id, true).await?;
        let summary = format!("A link that resets the password of {email} was asked for, and mailed");
        Entry::new(None, Deed::PasswordResetIssued, summary)
            .about(id)
            .from_address(address)
            .record(&app.store)
            .await?;
    }
    Ok(StatusCode::ACCEPTED)
}
