//! Stoa's HTTP API, as one person sees it.

use reqwest::{Method, RequestBuilder};
use serde_json::{Value, json};

use crate::answer::Answer;
use crate::events::EventStream;
use crate::process::Process;
use crate::wait::eventually;

/// An HTTP client for loopback: it uses no proxy, follows no redirect and loads no certificates.
pub fn http_client() -> reqwest::Client {
    let builder = reqwest::Client::builder().no_proxy().redirect(reqwest::redirect::Policy::none());
    builder.tls_certs_only([]).build().expect("cannot build an HTTP client")
}

/// The public fields are empty until it has signed in.
#[derive(Clone)]
pub struct Client {
    pub id: String,
    pub email: String,
    pub password: String,
    http: reqwest::Client,
    url: String,
    token: Option<String>,
}

impl Client {
    pub(crate) fn new(http: reqwest::Client, url: String) -> Self {
        Self { id: String::new(), email: String::new(), password: String::new(), http, url, token: None }
    }

    pub async fn sign_in(&self, email: &str, password: &str) -> Self {
        let login = self.post("/auth/login", json!({"email": email, "password": password})).await.expect(200);
        Self {
            id: login["user"]["id"].as_str().unwrap_or_default().to_owned(),
            email: email.to_owned(),
            password: password.to_owned(),
            ..self.with_token(&field(&login, "access_token"))
        }
    }

    /// The same person, talking to another API process.
    pub fn via(&self, api: &Process) -> Self {
        Self { url: api.url(), ..self.clone() }
    }

    pub fn with_token(&self, token: &str) -> Self {
        Self { token: Some(token.to_owned()), ..self.clone() }
    }

    pub fn token(&self) -> &str {
        self.token.as_deref().expect("this client is not signed in")
    }

    pub fn url(&self) -> &str {
        &self.url
    }

    /// A request with the bearer token. Unlike everywhere else, `path` starts at the root, not at `/api/v1`.
    pub fn request(&self, method: Method, path: &str) -> RequestBuilder {
        let request = self.http.request(method, format!("{}{path}", self.url));
        match &self.token {
            Some(token) => request.bearer_auth(token),
            None => request,
        }
    }

    pub async fn get(&self, path: &str) -> Answer {
        Answer::of(self.api(Method::GET, path)).await
    }

    pub async fn post(&self, path: &str, body: Value) -> Answer {
        Answer::of(self.api(Method::POST, path).json(&body)).await
    }

    pub async fn put(&self, path: &str, body: Value) -> Answer {
        Answer::of(self.api(Method::PUT, path).json(&body)).await
    }

    pub async fn patch(&self, path: &str, body: Value) -> Answer {
        Answer::of(self.api(Method::PATCH, path).json(&body)).await
    }

    pub async fn delete(&self, path: &str) -> Answer {
        Answer::of(self.api(Method::DELETE, path)).await
    }

    pub async fn events(&self, path: &str, last_event_id: Option<&str>) -> EventStream {
        let request = self.api(Method::GET, path);
        EventStream::of(match last_event_id {
            Some(id) => request.header("last-event-id", id),
            None => request,
        })
        .await
    }

    /// A run's events from its start.
    pub async fn run_events(&self, run_id: &str) -> EventStream {
        self.events(&format!("/runs/{run_id}/events"), None).await
    }

    pub async fn new_api_key(&self) -> String {
        field(&self.post("/api-keys", json!({"name": "test"})).await.expect(201), "key")
    }

    pub async fn new_session(&self) -> Value {
        self.post("/sessions", json!({})).await.expect(201)
    }

    /// Sends text or a [`Script`](crate::Script), and gives the run's id.
    pub async fn send(&self, session_id: &str, text: impl ToString) -> String {
        let path = format!("/sessions/{session_id}/messages");
        field(&self.post(&path, json!({"text": text.to_string()})).await.expect(202), "run_id")
    }

    /// The run, once it has finished in any way.
    pub async fn wait_for_run(&self, run_id: &str) -> Value {
        eventually(&format!("run {run_id} to finish"), || async {
            let run = self.get(&format!("/runs/{run_id}")).await.expect(200);
            matches!(run["status"].as_str(), Some("succeeded" | "failed" | "cancelled")).then_some(run)
        })
        .await
    }

    /// Sends a message, asserts that its run succeeds, and gives the text of the session's last message.
    pub async fn ask(&self, session_id: &str, text: impl ToString) -> String {
        let run = self.wait_for_run(&self.send(session_id, text).await).await;
        assert!(run["status"] == "succeeded", "the run did not succeed: {run}");
        field(self.messages(session_id).await.last().expect("the session has no messages"), "text")
    }

    /// The newest 200 messages, oldest first.
    pub async fn messages(&self, session_id: &str) -> Vec<Value> {
        let page = self.get(&format!("/sessions/{session_id}/messages?limit=200")).await.expect(200);
        page["items"].as_array().unwrap_or_else(|| panic!("no items in {page}")).clone()
    }

    /// A file's text, or `None` for a 404.
    pub async fn read_file(&self, workspace_id: &str, path: &str) -> Option<String> {
        let answer = Answer::of(self.content(Method::GET, workspace_id, path)).await;
        assert!(matches!(answer.status, 200 | 404), "cannot read {path}: {answer:?}");
        (answer.status == 200).then(|| answer.text())
    }

    pub async fn write_file(&self, workspace_id: &str, path: &str, content: impl Into<Vec<u8>>) {
        let answer = Answer::of(self.content(Method::PUT, workspace_id, path).body(content.into())).await;
        assert!((200..300).contains(&answer.status), "cannot write {path}: {answer:?}");
    }

    fn api(&self, method: Method, path: &str) -> RequestBuilder {
        self.request(method, &format!("/api/v1{path}"))
    }

    fn content(&self, method: Method, workspace_id: &str, path: &str) -> RequestBuilder {
        self.api(method, &format!("/workspaces/{workspace_id}/content")).query(&[("path", path)])
    }
}

/// A field that must be a string, such as an id.
#[track_caller]
pub fn field(object: &Value, name: &str) -> String {
    match object[name].as_str() {
        Some(text) => text.to_owned(),
        None => panic!("no string {name:?} in {object}"),
    }
}
