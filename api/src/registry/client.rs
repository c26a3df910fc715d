//! Requests to a registry that has ClawHub's API, and what its refusals mean.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use axum::http::{StatusCode, header};
use bytes::Bytes;
use parking_lot::Mutex;
use serde::de::DeserializeOwned;
use serde_json::Value;
use stoa_core::text::{Nul, mend_json, shorten};
use stoa_net::{FetchError, Fetched};
use url::Url;

use crate::App;
use crate::problem::{Problem, Result};

const PATIENCE: Duration = Duration::from_secs(20);
const PATIENCE_WITH_DOWNLOADS: Duration = Duration::from_secs(50);
const MAX_ANSWER_BYTES: usize = 4_000_000;
const USUAL_WAIT: Duration = Duration::from_secs(60);
const FRESH_FOR: Duration = Duration::from_secs(60);
const MAX_CACHED_BYTES: usize = 8_000_000;

/// Recent pages of the registry's lists. A verdict or a checksum is never taken from here.
#[derive(Default)]
pub struct Cache(Mutex<HashMap<Url, (Instant, Bytes)>>);

pub struct Registry<'a> {
    app: &'a App,
    /// With no slash at its end.
    pub address: String,
}

pub type Parameters<'a> = &'a [(&'a str, Option<&'a str>)];

impl<'a> Registry<'a> {
    pub async fn of(app: &'a App) -> Result<Self> {
        let address = stoa_store::settings::team(&app.store).await?.skill_registry_url.ok_or_else(|| {
            Problem::new(
                StatusCode::NOT_FOUND,
                "no_registry",
                "No skill registry is set. An admin can set one on the Skills page, or with `stoa skill registry URL`.",
            )
        })?;
        Ok(Self { app, address })
    }

    /// Each part is one segment, whatever is in it.
    pub fn url(&self, parts: &[&str], parameters: Parameters<'_>) -> Result<Url> {
        let mut url = Url::parse(&self.address).map_err(Problem::internal)?;
        url.path_segments_mut().map_err(|()| failure("has no usable address"))?.pop_if_empty().extend(parts);
        for (name, value) in parameters.iter().filter_map(|(name, value)| Some((name, (*value)?))) {
            url.query_pairs_mut().append_pair(name, value);
        }
        Ok(url)
    }

    pub fn api(&self, parts: &[&str], parameters: Parameters<'_>) -> Result<Url> {
        self.url(&[&["api", "v1"], parts].concat(), parameters)
    }

    pub async fn json<T: DeserializeOwned>(&self, url: Url) -> Result<T> {
        parse(&self.fetch(url, MAX_ANSWER_BYTES).await?.bytes)
    }

    pub async fn cached<T: DeserializeOwned>(&self, url: Url) -> Result<T> {
        let cache = &self.app.registry_cache.0;
        let known =
            cache.lock().get(&url).filter(|(at, _)| at.elapsed() < FRESH_FOR).map(|(_, it)| it.clone());
        if let Some(bytes) = known {
            return parse(&bytes);
        }
        let bytes = Bytes::from(self.fetch(url.clone(), MAX_ANSWER_BYTES).await?.bytes);
        let (page, mut cache) = (parse(&bytes)?, cache.lock());
        cache.retain(|_, (at, _)| at.elapsed() < FRESH_FOR);
        if cache.iter().map(|(url, (_, it))| url.as_str().len() + it.len()).sum::<usize>() < MAX_CACHED_BYTES
        {
            cache.insert(url, (Instant::now(), bytes));
        }
        Ok(page)
    }

    pub async fn fetch(&self, url: Url, max_bytes: usize) -> Result<Fetched> {
        let patience = if max_bytes > MAX_ANSWER_BYTES { PATIENCE_WITH_DOWNLOADS } else { PATIENCE };
        let unreachable = |cause: &dyn std::fmt::Display| failure(format!("cannot be reached: {cause}"));
        let exchange = async {
            let response = self.app.net.follow(url, None).await?;
            let (status, wait) = (response.status(), response.headers().get(header::RETRY_AFTER).cloned());
            Result::<_, FetchError>::Ok((status, wait, stoa_net::read_body(response, max_bytes).await?))
        };
        let answer =
            tokio::time::timeout(patience, exchange).await.map_err(|_| unreachable(&"it took too long"))?;
        match answer.map_err(|error| unreachable(&error))? {
            (status, _, fetched) if status.is_success() && fetched.is_cut => {
                Err(failure(format!("sent more than {} MB", max_bytes / 1_000_000)))
            }
            (status, _, fetched) if status.is_success() => Ok(fetched),
            (status, wait, fetched) => {
                let wait = wait.and_then(|seconds| seconds.to_str().ok()?.trim().parse::<u16>().ok());
                Err(refusal(
                    status,
                    wait.map_or(USUAL_WAIT, |it| Duration::from_secs(it.into())),
                    &fetched.bytes,
                ))
            }
        }
    }
}

pub fn parse<T: DeserializeOwned>(bytes: &[u8]) -> Result<T> {
    serde_json::from_slice(&mend_json(bytes, Nul::Picture))
        .map_err(|error| failure(format!("did not answer as ClawHub does: {error}")))
}

/// `complaint` follows "The registry".
pub fn failure(complaint: impl std::fmt::Display) -> Problem {
    Problem::new(StatusCode::BAD_GATEWAY, "registry_failed", format!("The registry {complaint}."))
}

fn refusal(status: StatusCode, wait: Duration, body: &[u8]) -> Problem {
    let said = shorten(String::from_utf8_lossy(body).trim(), 200).into_owned();
    match status {
        StatusCode::FORBIDDEN => blocked("The registry has blocked or hidden this skill."),
        StatusCode::NOT_FOUND => Problem::not_found("skill or version in the registry"),
        StatusCode::GONE => Problem::new(
            StatusCode::NOT_FOUND,
            "skill_removed",
            "This skill has been removed from the registry.",
        ),
        StatusCode::LOCKED => scan_pending(),
        StatusCode::CONFLICT => {
            let matches = parse::<Value>(body).map(|it| it["matches"].clone()).unwrap_or_default();
            let named =
                |it: &Value| Some(format!("{}/{}", it["ownerHandle"].as_str()?, it["slug"].as_str()?));
            let names = Vec::from_iter(matches.as_array().into_iter().flatten().filter_map(named)).join(", ");
            let choices = if names.is_empty() {
                format!("The registry says: {said}")
            } else {
                format!("There are {names}.")
            };
            let detail = format!("Several owners have a skill of this name, so name one. {choices}");
            Problem::new(StatusCode::CONFLICT, "ambiguous_slug", detail).about("owner")
        }
        StatusCode::TOO_MANY_REQUESTS => {
            let detail =
                format!("The registry has had too many requests. Try again in {} seconds.", wait.as_secs());
            Problem::new(status, "registry_busy", detail).retry_after(wait)
        }
        _ => failure(format!("answered {status}")),
    }
}

pub fn blocked(detail: &str) -> Problem {
    Problem::new(StatusCode::FORBIDDEN, "skill_blocked", detail)
}

pub fn scan_pending() -> Problem {
    let detail = "The registry is still scanning this version. Try again in a few minutes.";
    Problem::new(StatusCode::CONFLICT, "scan_pending", detail)
}
