//! Requests to the API, with the credentials of STOA_TOKEN or of `stoa login`.

use std::cell::RefCell;
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use reqwest::{Method, RequestBuilder, Response, StatusCode};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use url::Url;

use super::login::Login;
use crate::{address, env};

const MAX_PAGE: usize = 200;
const TRIES_TO_START: u32 = 5;
const PAUSE_BETWEEN_TRIES: Duration = Duration::from_millis(500);
const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
/// Streams have a heartbeat several times in this span.
const MAX_SILENCE: Duration = Duration::from_secs(45);

pub struct Api {
    http: reqwest::Client,
    pub url: Url,
    credentials: Credentials,
    /// Requests that are refused together must not each spend the same refresh token.
    refreshing: tokio::sync::Mutex<()>,
}

enum Credentials {
    None,
    Token(String),
    Login(RefCell<Login>),
}

/// The API's own answer that a request has failed.
#[derive(Debug, thiserror::Error)]
#[error("{detail}")]
pub struct Refusal {
    pub status: StatusCode,
    detail: String,
}

impl Refusal {
    /// For what the command has looked for in a list.
    pub fn not_found(detail: impl Into<String>) -> Self {
        Self { status: StatusCode::NOT_FOUND, detail: detail.into() }
    }
}

#[derive(Debug, thiserror::Error)]
#[error("cannot reach {0}")]
pub struct Unreachable(Url);

#[derive(Serialize, Deserialize)]
pub struct Page<T> {
    pub items: Vec<T>,
    pub next_cursor: Option<String>,
}

impl Api {
    pub fn anonymous(url: Option<Url>) -> Result<Self> {
        let url = match url.or(env::read("STOA_URL", address::base_url)?) {
            Some(url) => url,
            None => match Login::load()? {
                Some(login) => login.url,
                None => format!("http://{}/", address::DEFAULT_LISTEN).parse()?,
            },
        };
        let http =
            reqwest::Client::builder().no_proxy().connect_timeout(CONNECT_TIMEOUT).read_timeout(MAX_SILENCE);
        Ok(Self { http: http.build()?, url, credentials: Credentials::None, refreshing: Default::default() })
    }

    pub fn signed_in() -> Result<Self> {
        let api = Self::anonymous(None)?;
        if let Some(token) = env::text("STOA_TOKEN")? {
            return Ok(Self { credentials: Credentials::Token(token), ..api });
        }
        // A sign-in is sent only to the server that it came from.
        let login = Login::load()?.filter(|login| login.url == api.url);
        let login = login.ok_or_else(|| signed_out(&api.url))?;
        Ok(api.with_login(login))
    }

    pub fn with_login(self, login: Login) -> Self {
        Self { credentials: Credentials::Login(login.into()), ..self }
    }

    pub async fn get<T: DeserializeOwned>(&self, path: &str) -> Result<T> {
        read(self.send(Method::GET, path, |request| request).await?).await
    }

    pub async fn post<T: DeserializeOwned>(&self, path: &str, body: Value) -> Result<T> {
        self.call(Method::POST, path, body).await
    }

    pub async fn delete(&self, path: &str) -> Result<()> {
        self.send(Method::DELETE, path, |request| request).await.map(drop)
    }

    /// Null stands for no body, both ways.
    pub async fn call<T: DeserializeOwned>(&self, method: Method, path: &str, body: Value) -> Result<T> {
        let finish = |request: RequestBuilder| if body.is_null() { request } else { request.json(&body) };
        read(self.send(method, path, finish).await?).await
    }

    /// For what starts work. It is tried again after a lost connection, and still starts it once.
    pub async fn start<T: DeserializeOwned>(&self, path: &str, body: Value) -> Result<T> {
        let (key, mut tries) = (uuid::Uuid::now_v7().to_string(), 1..TRIES_TO_START);
        loop {
            match self
                .send(Method::POST, path, |request| request.header("idempotency-key", &key).json(&body))
                .await
            {
                Err(error) if is_passing(&error) && tries.next().is_some() => {
                    tokio::time::sleep(PAUSE_BETWEEN_TRIES).await
                }
                sent => return read(sent?).await,
            }
        }
    }

    /// The file is streamed, with its length, so that one that is too large is refused at once.
    pub async fn upload(&self, method: Method, path: &str, file: &Path) -> Result<Response> {
        self.send_made(|| {
            let file = std::fs::File::open(file)?;
            let request = self.request(method.clone(), path).header("content-length", file.metadata()?.len());
            Ok(request.body(tokio::fs::File::from_std(file)))
        })
        .await
    }

    /// Up to `limit` items of a list, whose `path` ends in a query.
    pub async fn list(&self, path: &str, limit: usize) -> Result<Page<Value>> {
        let mut found = Page { items: Vec::new(), next_cursor: Some(String::new()) };
        while let Some(cursor) = found.next_cursor.as_ref().filter(|_| found.items.len() < limit) {
            let wanted = MAX_PAGE.min(limit - found.items.len());
            let page: Page<Value> =
                self.get(&format!("{path}&limit={wanted}&cursor={}", segment(cursor))).await?;
            found.items.extend(page.items);
            found.next_cursor = page.next_cursor;
        }
        Ok(found)
    }

    /// The one in that list that has this name, address or id.
    pub async fn id_of(&self, list: &str, typed: Option<String>) -> Result<Option<String>> {
        let Some(typed) = typed.as_deref().map(str::trim) else { return Ok(None) };
        let wanted = typed.to_lowercase();
        if wanted.parse::<uuid::Uuid>().is_ok() {
            return Ok(Some(wanted));
        }
        let all = self.list(&format!("{list}?"), usize::MAX).await?.items;
        let is_it = |item: &&Value| {
            ["id", "name", "email"]
                .iter()
                .any(|key| item[key].as_str().is_some_and(|it| it.to_lowercase() == wanted))
        };
        match all.iter().filter(is_it).collect::<Vec<_>>().as_slice() {
            [only] => Ok(Some(only["id"].as_str().context("it has no id")?.to_owned())),
            [] => {
                bail!(Refusal::not_found(format!("none of the {list} that you can see is called {typed:?}")))
            }
            several => bail!(
                "several {list} are called {typed:?}. Give one of these ids: {}",
                json!(several.iter().map(|it| &it["id"]).collect::<Vec<_>>())
            ),
        }
    }

    /// `path` is under `/api/v1/`. Anything but success is an error.
    pub async fn send(
        &self,
        method: Method,
        path: &str,
        finish: impl Fn(RequestBuilder) -> RequestBuilder,
    ) -> Result<Response> {
        self.send_made(|| Ok(finish(self.request(method.clone(), path)))).await
    }

    async fn send_made(&self, make: impl Fn() -> Result<RequestBuilder>) -> Result<Response> {
        let mut response = self.send_once(make()?).await?;
        if response.status() == StatusCode::UNAUTHORIZED && self.refresh().await? {
            response = self.send_once(make()?).await?;
        }
        accepted(response).await
    }

    fn request(&self, method: Method, path: &str) -> RequestBuilder {
        let request = self.http.request(method, format!("{}api/v1/{path}", self.url));
        match &self.credentials {
            Credentials::None => request,
            Credentials::Token(token) => request.bearer_auth(token),
            Credentials::Login(login) => request.bearer_auth(&login.borrow().tokens.access_token),
        }
    }

    async fn send_once(&self, request: RequestBuilder) -> Result<Response> {
        request
            .send()
            .await
            .map_err(reqwest::Error::without_url)
            .with_context(|| Unreachable(self.url.clone()))
    }

    /// False if there is nothing to refresh.
    async fn refresh(&self) -> Result<bool> {
        let Credentials::Login(held) = &self.credentials else { return Ok(false) };
        let _turn = self.refreshing.lock().await;
        // Another command may have used this one's token meanwhile, and using it again would sign both out.
        let login =
            Login::load()?.filter(|login| login.url == self.url).ok_or_else(|| signed_out(&self.url))?;
        let body = json!({"refresh_token": login.tokens.refresh_token});
        let response = self.send_once(self.request(Method::POST, "auth/refresh").json(&body)).await?;
        let response =
            accepted(response).await.context("cannot renew the sign-in; `stoa login` makes a new one")?;
        let login = Login { tokens: read(response).await?, ..login };
        login.save()?;
        held.replace(login);
        Ok(true)
    }
}

fn signed_out(url: &Url) -> Refusal {
    let detail = format!("not signed in to {url}. Run `stoa login`, or set STOA_TOKEN");
    Refusal { status: StatusCode::UNAUTHORIZED, detail }
}

/// Any text as one part of a path or a query.
pub fn segment(text: &str) -> String {
    percent_encoding::utf8_percent_encode(text, percent_encoding::NON_ALPHANUMERIC).to_string()
}

async fn accepted(response: Response) -> Result<Response> {
    let status = response.status();
    if status.is_success() {
        return Ok(response);
    }
    let problem: Value = response.json().await.unwrap_or_default();
    let detail = problem["detail"].as_str().map_or(format!("the server answered {status}"), str::to_owned);
    Err(Refusal { status, detail }.into())
}

pub async fn read<T: DeserializeOwned>(response: Response) -> Result<T> {
    let body = response.bytes().await?;
    serde_json::from_slice(if body.is_empty() { b"null" } else { &body })
        .context("the answer is not one of Stoa's")
}

/// Whether the same request may work in a moment.
pub fn is_passing(error: &anyhow::Error) -> bool {
    match error.downcast_ref::<Refusal>() {
        Some(refusal) => refusal.status.is_server_error(),
        None => error.downcast_ref::<reqwest::Error>().is_some_and(|error| !error.is_builder()),
    }
}
