//! Taking notifications and letters to mailboxes, webhooks and browsers.

mod mail;
mod push;
mod webhook;

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use reqwest::{RequestBuilder, StatusCode, header};
use stoa_core::text::{shorten, storable};
use stoa_store::notifications::deliveries::{self, Attempt, Destination};
use tokio::task::JoinSet;

use crate::Worker;

const AT_ONCE: usize = 32;
const TIMEOUT: Duration = Duration::from_secs(20);
const LEASE: Duration = TIMEOUT.saturating_add(Duration::from_secs(10));
const MAX_ATTEMPTS: i32 = 10;
/// Each wait is this many times the one before.
const BACKOFF: u32 = 4;
const LONGEST_WAIT: Duration = Duration::from_secs(6 * 3600);
const MAX_ERROR_CHARS: usize = 300;

/// Why an attempt has failed. It never holds a webhook's address.
struct Setback {
    message: String,
    /// The least to wait, or `None` if trying again cannot help.
    retry: Option<Duration>,
    /// The receiver's answer.
    status: Option<StatusCode>,
}

impl Setback {
    fn passing(message: impl ToString) -> Self {
        Self { message: message.to_string(), retry: Some(Duration::ZERO), status: None }
    }

    fn lasting(message: impl ToString) -> Self {
        Self { retry: None, ..Self::passing(message) }
    }
}

pub async fn keep_up(worker: Arc<Worker>) {
    let (mut attempts, mut busy) = (JoinSet::new(), HashMap::new());
    loop {
        tokio::select! {
            () = worker.deliveries_due.notified() => {}
            Some(ended) = attempts.join_next_with_id() => {
                busy.remove(&ended.map_or_else(|error| error.id(), |(id, ())| id));
            }
            () = worker.shutdown.begun.cancelled() => break,
        }
        let (targets, room): (Vec<_>, _) = (busy.values().copied().collect(), AT_ONCE - attempts.len());
        match deliveries::claim(&worker.store, &targets, LEASE, room as i64).await {
            Ok(claimed) => busy.extend(
                claimed.into_iter().map(|it| (attempts.spawn(make(worker.clone(), it)).id(), it.target_id)),
            ),
            Err(error) => tracing::warn!(%error, "could not look for deliveries"),
        }
    }
    // One that is broken off may have arrived, and would be sent again.
    worker.shutdown.grace_over.run_until_cancelled(attempts.join_all()).await;
}

async fn make(worker: Arc<Worker>, attempt: Attempt) {
    let sent = tokio::time::timeout(TIMEOUT, send(&worker, attempt)).await;
    let setback = sent.unwrap_or_else(|_| Err(Setback::passing("There was no answer in time."))).err();
    let wait =
        worker.settings.delivery_retry.saturating_mul(BACKOFF.saturating_pow(attempt.number as u32 - 1));
    let retry_in = setback.as_ref().and_then(|it| it.retry).filter(|_| attempt.number < MAX_ATTEMPTS);
    let retry_in = retry_in.map(|least| wait.max(least).min(LONGEST_WAIT));
    let error = setback.map(|it| storable(shorten(&it.message, MAX_ERROR_CHARS).into_owned()));
    if error.is_some() {
        tracing::info!(delivery_id = %attempt.id, attempt = attempt.number, given_up = retry_in.is_none(), "a delivery failed");
    }
    if let Err(error) = deliveries::record(&worker.store, attempt, error.as_deref(), retry_in).await {
        tracing::warn!(%error, delivery_id = %attempt.id, "could not record a delivery");
    }
}

async fn send(worker: &Worker, attempt: Attempt) -> Result<(), Setback> {
    let opened = deliveries::open(&worker.store, attempt.id).await.map_err(|error| {
        tracing::warn!(%error, delivery_id = %attempt.id, "could not read a delivery");
        Setback::passing("Stoa could not read it from its store.")
    })?;
    let (parcel, destination) = opened.map_err(Setback::lasting)?;
    let base = |set_up_at: &str| {
        worker.settings.public_url.as_ref().map_or(set_up_at, |url| url.as_str()).to_owned()
    };
    match destination {
        Destination::Mailbox { address, server } => {
            mail::send(&parcel, &base(&server.app_url), &address, server).await
        }
        Destination::Webhook { url, secret, format, app_url } => {
            exchange(webhook::request(&worker.net, &parcel, &base(&app_url), &url, &secret, format)?).await
        }
        Destination::Browser { user_id, endpoint, public_key, auth, app_url } => {
            let sent = exchange(
                push::request(worker, &parcel, &base(&app_url), &endpoint, &public_key, &auth).await?,
            )
            .await;
            if let Err(Setback { status: Some(StatusCode::NOT_FOUND | StatusCode::GONE), .. }) = sent {
                let _ = stoa_store::notifications::targets::unsubscribe(
                    &worker.store, user_id, attempt.target_id,
                )
                .await;
                return Err(Setback::lasting("This device no longer takes notifications, and was removed."));
            }
            sent
        }
    }
}

/// Through the guard, and with no redirect.
fn post(net: &stoa_net::Client, url: url::Url) -> Result<RequestBuilder, Setback> {
    Ok(net.toward(&url).map_err(|refusal| Setback::lasting(format!("Not sent: {refusal}.")))?.post(url))
}

async fn exchange(request: RequestBuilder) -> Result<(), Setback> {
    let failed = |error: reqwest::Error| {
        Setback::passing(format!("Not sent: {}.", stoa_net::cause_of(&error.without_url())))
    };
    let response = request.send().await.map_err(failed)?;
    let status = response.status();
    if status.is_success() {
        return Ok(());
    }
    let asked = response.headers().get(header::RETRY_AFTER).and_then(|it| it.to_str().ok()?.parse().ok());
    Err(Setback {
        message: format!("It answered {status}."),
        retry: (status != StatusCode::GONE).then(|| Duration::from_secs(asked.unwrap_or(0))),
        status: Some(status),
    })
}

/// As much of a text as fits, with an ellipsis if that is not all.
fn within_bytes(text: &str, max_bytes: usize) -> String {
    if text.len() <= max_bytes {
        return text.to_owned();
    }
    format!("{}…", &text[..text.floor_char_boundary(max_bytes - '…'.len_utf8())])
}
