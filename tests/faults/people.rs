//! People whose clients do as the docs say: they repeat a request under its key, and resume a stream from its last id.

use std::time::Duration;

use fastrand::Rng;
use reqwest::RequestBuilder;
use serde_json::{Value, json};
use stoa_testkit::{Client, Event, EventStream, Method, Script, field};
use tokio::time::{sleep, timeout};

use super::cluster::Cluster;
use super::havoc::Havoc;
use crate::support::*;

pub const TOKENS: usize = 30;
pub const IMPORTED_CHATS: usize = 30;
pub const IMPORTED_TEXTS: [&str; 4] = ["One", "Two", "Three", "Four"];
const PATIENCE_WITH_AN_API: Duration = Duration::from_secs(3);
const PATIENCE_WITH_A_TURN: Duration = Duration::from_secs(240);
/// Two of each person's. A person's imports go one at a time, so more would only measure their queue.
const IMPORTING_LANES: usize = 2 * super::PEOPLE;
const PAUSE: Duration = Duration::from_millis(200);

pub struct Person<'a> {
    cluster: &'a Cluster<'a>,
    /// At the API that nothing is done to.
    pub client: Client,
    pub workspace: String,
}

/// What a person saw of one piece of work. Its mark is in all that it stores.
pub enum Seen {
    Run { run_id: String, events: Vec<Event> },
    Import { mark: String, ended: Value },
}

impl<'a> Person<'a> {
    pub async fn join(cluster: &'a Cluster<'a>, number: usize) -> Self {
        let member = cluster.stack.member(&format!("person{number}")).await;
        let client = member.with_token(&member.new_api_key().await);
        Self { cluster, workspace: Chat::of(&client).await.workspace, client }
    }

    pub async fn work(&self, lane: usize, turns: usize, mut random: Rng, havoc: &Havoc) -> Vec<Seen> {
        let (mut seen, mut chat) = (Vec::new(), String::new());
        for turn in (0..).take_while(|turn| *turn < turns || !havoc.has_dealt_all()) {
            if turn % 10 == 0 {
                chat = field(&self.post("/sessions", None, json!({})).await, "id");
            }
            let mark = format!("m{lane}x{turn}x");
            let kind = random.u8(..if lane < IMPORTING_LANES { 43 } else { 39 });
            let done = timeout(PATIENCE_WITH_A_TURN, self.take_turn(&mark, &chat, kind)).await;
            seen.push(done.unwrap_or_else(|_| panic!("the turn {mark}, of kind {kind}, never ended")));
        }
        seen
    }

    async fn take_turn(&self, mark: &str, chat: &str, kind: u8) -> Seen {
        let effect =
            |part: &str, rest: &str| json!({"command": format!("echo {mark}{part} >> effects; {rest}")});
        let command = |part, rest| Script::new().call("terminal", effect(part, rest));
        let text = |script: Script| format!("{mark}\n{}", script.tokens(TOKENS).delay_ms(10));
        let send = async |script| {
            let path = format!("/sessions/{chat}/messages");
            field(&self.post(&path, Some(mark), json!({"text": text(script)})).await, "run_id")
        };
        let run_id = match kind {
            0..10 => send(Script::new()).await,
            10..22 => send(command("a", "sleep 600 & sleep 0.3").also("terminal", effect("b", "true"))).await,
            22..28 => send(command("a", "rm -rf build")).await,
            28..32 => {
                let goal = |script: Script| json!({"goal": format!("Part\n{}", script.tokens(TOKENS))});
                let tasks = [goal(command("a", "sleep 0.3")), goal(command("b", "rm -rf build"))];
                send(Script::new().call("delegate_task", json!({"tasks": tasks}))).await
            }
            32..35 => {
                let task = json!({"text": text(command("a", "sleep 0.1"))});
                field(&self.post("/tasks", Some(mark), task).await, "run_id")
            }
            35..39 => self.schedule(mark, text(command("a", "sleep 0.1"))).await,
            _ => return Seen::Import { mark: mark.to_owned(), ended: self.import(mark).await },
        };
        let events = tokio::select! {
            events = self.watch(&run_id) => events,
            () = self.approve(chat), if (22..32).contains(&kind) => unreachable!(),
        };
        Seen::Run { run_id, events }
    }

    async fn watch(&self, run_id: &str) -> Vec<Event> {
        let mut events: Vec<Event> = Vec::new();
        while events.last().is_none_or(|last| last.name != "done") {
            let mut request = self.request(Method::GET, &format!("/runs/{run_id}/events"));
            if let Some(id) = events.iter().rev().find_map(|event| event.id.as_ref()) {
                request = request.header("last-event-id", id);
            }
            match timeout(PATIENCE_WITH_AN_API, request.send()).await {
                Ok(Ok(response)) if !response.status().is_server_error() => {
                    let mut stream = EventStream::reading(response).await;
                    // Longer than a heartbeat, which must make up for a lost `done`.
                    while let Ok(Some(event)) = timeout(PATIENCE_WITH_AN_API * 10, stream.next()).await {
                        events.push(event);
                    }
                }
                _ => sleep(PAUSE).await,
            }
        }
        events
    }

    async fn approve(&self, chat: &str) {
        loop {
            sleep(PAUSE).await;
            for approval in
                self.get(&format!("/approvals?session_id={chat}")).await["items"].as_array().unwrap()
            {
                let path = format!("/approvals/{}", field(approval, "id"));
                self.insist(|| self.request(Method::POST, &path).json(&json!({"decision": "once"})), &[409])
                    .await;
            }
        }
    }

    /// Gives the run of its one firing.
    async fn schedule(&self, mark: &str, prompt: String) -> String {
        let new = json!({"name": mark, "prompt": prompt, "schedule": "in 1 second"});
        let path =
            format!("/schedules/{}/runs", field(&self.post("/schedules", Some(mark), new).await, "id"));
        loop {
            sleep(PAUSE).await;
            if let Some(firing) = self.get(&path).await["items"].get(0) {
                return field(firing, "run_id");
            }
        }
    }

    async fn import(&self, mark: &str) -> Value {
        let (mut hermes, _folder) = moving::hermes();
        for id in (0..IMPORTED_CHATS).map(|number| format!("{mark}{number}")) {
            hermes.session(&id, json!({})).talk(&id, &IMPORTED_TEXTS);
        }
        let file = std::fs::read(hermes.close()).unwrap();
        loop {
            // A file that keeps losing its workers is given up on, and its person told to try again.
            let ended = self.upload(mark, &file).await;
            if !ended["error"].to_string().contains("workers in a row") {
                return ended;
            }
        }
    }

    async fn upload(&self, mark: &str, file: &[u8]) -> Value {
        let route =
            format!("/imports/{}", field(&self.post("/imports", None, json!({"name": mark})).await, "id"));
        let upload =
            || self.request(Method::PUT, &format!("{route}/files?name=state.db")).body(file.to_vec());
        self.insist(upload, &[]).await;
        self.insist(|| self.request(Method::POST, &format!("{route}/start")).json(&json!({})), &[409]).await;
        loop {
            sleep(PAUSE).await;
            if let Some(ended) = Some(self.get(&route).await).filter(|it| !it["finished_at"].is_null()) {
                return ended;
            }
        }
    }

    async fn get(&self, path: &str) -> Value {
        self.insist(|| self.request(Method::GET, path), &[]).await
    }

    async fn post(&self, path: &str, key: Option<&str>, body: Value) -> Value {
        let plain = || self.request(Method::POST, path).json(&body);
        self.insist(|| key.into_iter().fold(plain(), |it, key| it.header("idempotency-key", key)), &[]).await
    }

    /// Any API will do.
    fn request(&self, method: Method, path: &str) -> RequestBuilder {
        let api = fastrand::choice(&self.cluster.apis).unwrap().process();
        self.client.via(&api).request(method, &format!("/api/v1{path}"))
    }

    /// Asks until it has an answer other than 503. `done_before` are what a repeat of the request is refused with.
    async fn insist(&self, request: impl Fn() -> RequestBuilder, done_before: &[u16]) -> Value {
        loop {
            if let Ok(response) = request().timeout(PATIENCE_WITH_AN_API).send().await
                && let (status, url) = (response.status(), response.url().clone())
                && status != 503
                && let Ok(body) = response.text().await
            {
                assert!(
                    status.is_success() || done_before.contains(&status.as_u16()),
                    "{url}: {status} {body}"
                );
                return body.parse().unwrap_or_default();
            }
            sleep(PAUSE).await;
        }
    }
}
