//! The guarded HTTP client.

use std::sync::Arc;
use std::time::Duration;

use reqwest::dns::{Addrs, Name, Resolve, Resolving};
use reqwest::header::{CONTENT_TYPE, LOCATION};
use reqwest::{RequestBuilder, Response, StatusCode, redirect};
use url::Url;

use crate::{Guard, Refusal};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(15);
const MAX_REDIRECTS: usize = 10;

#[derive(Clone)]
pub struct Client {
    pub(crate) guard: Arc<Guard>,
    http: reqwest::Client,
}

#[derive(Debug, thiserror::Error)]
pub enum FetchError {
    #[error(transparent)]
    Refused(#[from] Refusal),
    #[error("{}", cause_of(.0))]
    Failed(#[from] reqwest::Error),
    #[error("it answered {0}")]
    Status(StatusCode),
    #[error("it redirects without end, or to nowhere")]
    BadRedirect,
}

pub struct Fetched {
    /// After any redirects.
    pub url: Url,
    /// In lower case, with its parameters.
    pub content_type: String,
    pub bytes: Vec<u8>,
    /// Whether there was more than was asked for.
    pub is_cut: bool,
}

struct Resolver(Arc<Guard>);

impl Resolve for Resolver {
    fn resolve(&self, name: Name) -> Resolving {
        let guard = self.0.clone();
        Box::pin(async move { Ok(Box::new(guard.resolve(name.as_str(), 0).await?.into_iter()) as Addrs) })
    }
}

impl Client {
    pub fn new(guard: Guard) -> reqwest::Result<Self> {
        let guard = Arc::new(guard);
        let http = reqwest::Client::builder()
            .dns_resolver(Resolver(guard.clone()))
            .no_proxy()
            .redirect(redirect::Policy::none())
            .connect_timeout(CONNECT_TIMEOUT)
            .user_agent(concat!("Stoa/", env!("CARGO_PKG_VERSION")))
            .build()?;
        Ok(Self { guard, http })
    }

    pub fn check(&self, url: &Url, allowed_hosts: Option<&[String]>) -> Result<(), Refusal> {
        self.guard.check(url, allowed_hosts).map(drop)
    }

    /// A client for this address alone. It follows no redirect, so credentials go nowhere else.
    pub fn toward(&self, url: &Url) -> Result<&reqwest::Client, Refusal> {
        self.check(url, None).map(|()| &self.http)
    }

    /// Reads a page, checking each address on the way.
    pub async fn get(
        &self,
        url: Url,
        allowed_hosts: Option<&[String]>,
        max_bytes: usize,
    ) -> Result<Fetched, FetchError> {
        read(self.follow(url, allowed_hosts).await?, max_bytes).await
    }

    /// The first answer that is no redirect, whatever its status.
    pub async fn follow(
        &self,
        mut url: Url,
        allowed_hosts: Option<&[String]>,
    ) -> Result<Response, FetchError> {
        for _ in 0..=MAX_REDIRECTS {
            self.check(&url, allowed_hosts)?;
            let response = self.http.get(url.clone()).send().await?;
            match response.headers().get(LOCATION).filter(|_| response.status().is_redirection()) {
                Some(next) => {
                    url = url
                        .join(&String::from_utf8_lossy(next.as_bytes()))
                        .map_err(|_| FetchError::BadRedirect)?
                }
                None => return Ok(response),
            }
        }
        Err(FetchError::BadRedirect)
    }

    /// Sends one request, which `build` makes for `url`.
    pub async fn send(
        &self,
        url: Url,
        build: impl FnOnce(&reqwest::Client, Url) -> RequestBuilder,
        max_bytes: usize,
    ) -> Result<Fetched, FetchError> {
        read(build(self.toward(&url)?, url).send().await?, max_bytes).await
    }
}

async fn read(response: Response, max_bytes: usize) -> Result<Fetched, FetchError> {
    if !response.status().is_success() {
        return Err(FetchError::Status(response.status()));
    }
    read_body(response, max_bytes).await
}

pub async fn read_body(mut response: Response, max_bytes: usize) -> Result<Fetched, FetchError> {
    let mut bytes = Vec::new();
    while bytes.len() <= max_bytes
        && let Some(chunk) = response.chunk().await?
    {
        bytes.extend_from_slice(&chunk);
    }
    let is_cut = bytes.len() > max_bytes;
    bytes.truncate(max_bytes);
    let content_type = response.headers().get(CONTENT_TYPE).and_then(|value| value.to_str().ok());
    Ok(Fetched {
        url: response.url().clone(),
        content_type: content_type.unwrap_or_default().to_lowercase(),
        bytes,
        is_cut,
    })
}

/// The innermost error, which says what happened. Those around it only say where.
pub fn cause_of(error: &(dyn std::error::Error + 'static)) -> String {
    std::iter::successors(Some(error), |error| error.source())
        .last()
        .unwrap_or(error)
        .to_string()
        .split(" (os error ")
        .take(1)
        .collect()
}
