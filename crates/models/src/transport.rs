//! HTTP, with a limit on silence rather than on the whole exchange.

use std::error::Error;
use std::iter;
use std::pin::Pin;
use std::time::Duration;

use reqwest::header::{HeaderMap, HeaderName, HeaderValue};
use reqwest::{RequestBuilder, Response, Url, redirect};
use serde::Serialize;
use tokio::time::{Instant, Sleep, sleep, timeout};

use crate::{ErrorKind, ModelError, failure};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(15);
/// Keeps a NAT from forgetting the connection while a model thinks in silence.
const TCP_KEEPALIVE: Duration = Duration::from_secs(30);
/// For a body that is not a reply: an error, or a model's description.
const MAX_DOCUMENT_BYTES: usize = 64 << 10;
const DOCUMENT_TIMEOUT: Duration = Duration::from_secs(10);
/// How long a finished reply is held up for the end of its body, and how long that is awaited at all.
const RELEASE_DELAY: Duration = Duration::from_millis(10);
const RELEASE_TIMEOUT: Duration = Duration::from_secs(1);

#[derive(Clone)]
pub(crate) struct Transport {
    http: reqwest::Client,
    idle_timeout: Duration,
}

impl Transport {
    pub fn new(idle_timeout: Duration) -> Result<Self, reqwest::Error> {
        // A proxy or a redirect would take the key somewhere the administrator did not name.
        let http = reqwest::Client::builder()
            .no_proxy()
            .redirect(redirect::Policy::none())
            .connect_timeout(CONNECT_TIMEOUT)
            .tcp_keepalive(TCP_KEEPALIVE)
            .user_agent(concat!("stoa/", env!("CARGO_PKG_VERSION")))
            .build()?;
        Ok(Self { http, idle_timeout })
    }

    pub fn post(&self, url: Url, headers: HeaderMap, json: &impl Serialize) -> RequestBuilder {
        self.http.post(url).headers(headers).json(json)
    }

    pub fn get(&self, url: Url, headers: HeaderMap) -> RequestBuilder {
        self.http.get(url).headers(headers)
    }

    /// Any status but a success is an error.
    pub async fn send(&self, request: RequestBuilder) -> Result<Body, ModelError> {
        let request = request
            .build()
            .map_err(|error| misconfigured(format!("the request is invalid: {}", cause(&error))))?;
        let host = host(request.url());
        let response = timeout(self.idle_timeout, self.http.execute(request))
            .await
            .map_err(|_| silent(&host, self.idle_timeout))?
            .map_err(|error| ModelError::transient(format!("could not reach {host}: {}", cause(&error))))?;
        let mut body = Body::new(response, self.idle_timeout);
        let status = body.response.status();
        if status.is_success() {
            return Ok(body);
        }
        let text = body.document().await;
        Err(failure::of_response(status, body.response.headers(), &text))
    }
}

pub(crate) struct Body {
    response: Response,
    max_silence: Duration,
    /// Moved only when it fires, which spares the timer wheel an update for every chunk.
    alarm: Pin<Box<Sleep>>,
}

impl Body {
    fn new(response: Response, max_silence: Duration) -> Self {
        Self { response, max_silence, alarm: Box::pin(sleep(max_silence)) }
    }

    pub async fn next(&mut self) -> Result<Option<impl AsRef<[u8]> + use<>>, ModelError> {
        let waiting_since = Instant::now();
        loop {
            tokio::select! {
                biased;
                chunk = self.response.chunk() => return chunk.map_err(|error| {
                    let host = host(self.response.url());
                    ModelError::transient(format!("the connection to {host} broke: {}", cause(&error)))
                }),
                () = &mut self.alarm => match self.max_silence.checked_sub(waiting_since.elapsed()) {
                    Some(left) => self.alarm.set(sleep(left)),
                    None => return Err(silent(&host(self.response.url()), self.max_silence)),
                },
            }
        }
    }

    pub fn limit_silence(&mut self, limit: Duration) {
        if limit < self.max_silence {
            self.max_silence = limit;
            self.alarm.set(sleep(limit));
        }
    }

    /// As much of a short body as can be had.
    pub async fn document(&mut self) -> String {
        let mut bytes = Vec::new();
        let read = async {
            while bytes.len() < MAX_DOCUMENT_BYTES
                && let Ok(Some(chunk)) = self.next().await
            {
                bytes.extend_from_slice(chunk.as_ref());
            }
        };
        let _ = timeout(DOCUMENT_TIMEOUT, read).await;
        bytes.truncate(MAX_DOCUMENT_BYTES);
        String::from_utf8_lossy(&bytes).into_owned()
    }

    /// Reads to the end, without which the connection cannot be used again. Some servers never end it.
    pub async fn release(self) {
        let mut response = self.response;
        let drain = async move { while let Ok(Some(_)) = response.chunk().await {} };
        let mut drain = Box::pin(drain);
        if timeout(RELEASE_DELAY, &mut drain).await.is_err() {
            tokio::spawn(timeout(RELEASE_TIMEOUT, drain));
        }
    }
}

/// Appends `path` to a base URL, which may end in any part of it already, and may have a query (Azure).
pub(crate) fn url(base_url: &str, path: &[&str]) -> Result<Url, ModelError> {
    let invalid = || misconfigured("the provider's base URL is not an http or https URL");
    let mut url = Url::parse(base_url)
        .ok()
        .filter(|url| matches!(url.scheme(), "http" | "https"))
        .ok_or_else(invalid)?;
    let base = url.path().trim_end_matches('/').to_owned();
    let segments: Vec<_> = base.split('/').collect();
    let present = (1..=path.len()).rfind(|count| segments.ends_with(&path[..*count])).unwrap_or(0);
    url.set_path(&base);
    url.path_segments_mut().map_err(|()| invalid())?.pop_if_empty().extend(&path[present..]);
    Ok(url)
}

pub(crate) fn key_header(name: &'static str, value: Option<&str>) -> Result<HeaderMap, ModelError> {
    let Some(value) = value else { return Ok(HeaderMap::new()) };
    let mut value = HeaderValue::from_str(value)
        .map_err(|_| misconfigured("the provider's key has characters that cannot be sent"))?;
    value.set_sensitive(true);
    Ok(HeaderMap::from_iter([(HeaderName::from_static(name), value)]))
}

fn misconfigured(message: impl Into<String>) -> ModelError {
    ModelError::new(ErrorKind::Final, message)
}

fn silent(host: &str, wait: Duration) -> ModelError {
    ModelError::transient(format!("timed out: {host} sent nothing for {wait:?}"))
}

/// The rest of a URL may hold secrets.
fn host(url: &Url) -> String {
    let host = url.host_str().unwrap_or_default();
    url.port().map_or_else(|| host.to_owned(), |port| format!("{host}:{port}"))
}

/// The outer errors say only that a request failed, and quote its URL.
fn cause(error: &reqwest::Error) -> String {
    let innermost = iter::successors(error.source(), |&error| error.source()).last();
    innermost.map_or_else(|| "no cause is known".to_owned(), ToString::to_string)
}
