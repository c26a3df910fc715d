//! Signing a terminal in from a browser, in the manner of RFC 8628. It works however the person signed in there.

use std::time::Duration;

use axum::extract::State;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use serde::{Deserialize, Serialize};
use stoa_core::activity::Deed;
use stoa_store::activity::Entry;
use stoa_store::logins;
use stoa_store::redis::devices::{self, Claim, Codes};
use stoa_store::redis::limits::{self, Limit};
use utoipa::ToSchema;

use super::SignedIn;
use super::limits::network_of;
use crate::App;
use crate::access::Caller;
use crate::extract::{ClientAddress, Json};
use crate::problem::{Problem, Result};

const WINDOW: Duration = Duration::from_secs(15 * 60);
const STARTS_FROM_ADDRESS: u32 = 100;
const APPROVALS_BY_PERSON: u32 = 20;
const POLL_SECONDS: u64 = 1;

#[derive(Serialize, ToSchema)]
pub struct DeviceCodes {
    /// For the person to type on the web app's page `/device`.
    user_code: String,
    /// A secret, to be traded for tokens.
    device_code: String,
    /// In seconds.
    expires_in: u64,
    /// The seconds to wait between tries.
    interval: u64,
}

#[derive(Deserialize, ToSchema)]
pub struct DeviceApproval {
    user_code: String,
}

#[derive(Deserialize, ToSchema)]
pub struct DeviceClaim {
    device_code: String,
}

/// Begin to sign a terminal in from a browser.
#[utoipa::path(post, path = "/auth/device", tag = "auth", security(()), responses((status = OK, body = DeviceCodes)))]
pub async fn begin_device_login(
    State(app): State<App>,
    ClientAddress(address): ClientAddress,
) -> Result<Json<DeviceCodes>> {
    count(&app, Limit::new(&format!("device:{}", network_of(address)), STARTS_FROM_ADDRESS)).await?;
    let Codes { user_code, device_code } = devices::begin(&app.store.redis).await?;
    let expires_in = devices::LIFETIME.as_secs();
    Ok(Json(DeviceCodes { user_code, device_code, expires_in, interval: POLL_SECONDS }))
}

/// Let the terminal that shows this code sign in as you.
#[utoipa::path(post, path = "/auth/device/approve", tag = "auth", request_body = DeviceApproval,
    responses((status = NO_CONTENT)))]
pub async fn approve_device_login(
    State(app): State<App>,
    caller: Caller,
    Json(given): Json<DeviceApproval>,
) -> Result<StatusCode> {
    count(&app, Limit::new(&format!("device:{}", caller.actor.id), APPROVALS_BY_PERSON)).await?;
    if devices::approve(&app.store.redis, &given.user_code, caller.actor.id).await? {
        return Ok(StatusCode::NO_CONTENT);
    }
    let detail = "No terminal is waiting with this code. Check it, or run stoa login again.";
    Err(Problem::new(StatusCode::NOT_FOUND, "not_found", detail))
}

/// Get a terminal's tokens, once its code has been approved.
#[utoipa::path(post, path = "/auth/device/token", tag = "auth", security(()), request_body = DeviceClaim,
    responses((status = OK, body = SignedIn), (status = ACCEPTED, description = "Nobody has approved it yet.")))]
pub async fn claim_device_login(
    State(app): State<App>,
    ClientAddress(address): ClientAddress,
    Json(given): Json<DeviceClaim>,
) -> Result<Response> {
    match devices::claim(&app.store.redis, &given.device_code).await? {
        Claim::Pending => Ok(StatusCode::ACCEPTED.into_response()),
        Claim::Unknown => Err(Problem::signed_out("invalid_token", "The code has expired. Sign in again.")),
        Claim::Approved { user_id } => {
            let entry = Entry::new(Some(user_id), Deed::SignedIn, "Signed a terminal in from a browser");
            entry.from_address(address).record(&app.store).await?;
            super::issue(&app, logins::create(&app.store, user_id).await?, false).await
        }
    }
}

async fn count(app: &App, limit: Limit) -> Result<()> {
    let Some(wait) = limits::take(&app.store.redis, &[limit], WINDOW).await? else { return Ok(()) };
    let detail = format!("Too many tries. Try again in {} min.", wait.as_secs().div_ceil(60).max(1));
    Err(Problem::new(StatusCode::TOO_MANY_REQUESTS, "too_many_attempts", detail).retry_after(wait))
}
