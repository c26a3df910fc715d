//! A provider on loopback, together with a client that talks to it.

use std::collections::{HashMap, VecDeque};
use std::io;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use axum::body::{Body, Bytes};
use axum::extract::ConnectInfo;
use axum::http::{HeaderMap, Uri};
use axum::response::Response;
use axum::serve::ListenerExt;
use futures::{StreamExt, future, stream};
use parking_lot::Mutex;
use serde_json::Value;
use stoa_core::messages::Message;
use stoa_core::models::{Dialect, Protocol};
use tokio::net::TcpListener;
use uuid::Uuid;

use super::user;
use crate::{Attached, Client, Delta, Endpoint, ModelError, Reply, Request, ToolSpec};

pub const KEY: &str = "sk-mock-0123456789";

#[derive(Clone, Copy, PartialEq)]
pub enum Ending {
    Clean,
    Reset,
    Never,
}

#[derive(Clone)]
pub struct Answer {
    pub status: u16,
    pub headers: Vec<(&'static str, String)>,
    pub pieces: Vec<Vec<u8>>,
    pub ending: Ending,
}

impl Answer {
    pub fn new(status: u16, body: impl Into<Vec<u8>>) -> Self {
        Self { status, headers: Vec::new(), pieces: vec![body.into()], ending: Ending::Clean }
    }

    pub fn ok(body: impl Into<Vec<u8>>) -> Self {
        Self::new(200, body)
    }

    pub fn header(mut self, name: &'static str, value: &str) -> Self {
        self.headers.push((name, value.into()));
        self
    }

    pub fn ending(self, ending: Ending) -> Self {
        Self { ending, ..self }
    }

    fn into_response(self) -> Response {
        let ending = stream::once(async move {
            // Lets the server flush what came before.
            tokio::task::yield_now().await;
            match self.ending {
                Ending::Clean => Ok(Vec::new()),
                Ending::Reset => Err(io::Error::other("reset")),
                Ending::Never => future::pending().await,
            }
        });
        let response = Response::builder().status(self.status);
        let response =
            self.headers.into_iter().fold(response, |response, (name, value)| response.header(name, value));
        response.body(Body::from_stream(stream::iter(self.pieces).map(Ok).chain(ending))).unwrap()
    }
}

#[derive(Clone)]
pub struct Sent {
    pub peer: SocketAddr,
    pub uri: String,
    pub headers: HeaderMap,
    pub body: Value,
}

pub struct Mock {
    pub client: Client,
    pub endpoint: Endpoint,
    pub system: &'static str,
    pub tools: Vec<ToolSpec>,
    pub attachments: HashMap<Uuid, Attached>,
    answers: Arc<Mutex<VecDeque<Answer>>>,
    sent: Arc<Mutex<Vec<Sent>>>,
}

impl Mock {
    pub async fn start(protocol: Protocol) -> Self {
        let answers = Arc::new(Mutex::new(VecDeque::<Answer>::new()));
        let sent = Arc::new(Mutex::new(Vec::new()));
        let (queue, log) = (Arc::clone(&answers), Arc::clone(&sent));
        let handler = async move |ConnectInfo(peer): ConnectInfo<SocketAddr>,
                                  uri: Uri,
                                  headers: HeaderMap,
                                  body: Bytes| {
            let body = serde_json::from_slice(&body).unwrap_or_default();
            log.lock().push(Sent { peer, uri: uri.to_string(), headers, body });
            queue.lock().pop_front().unwrap_or(Answer::new(418, "no answer was queued")).into_response()
        };
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let endpoint = Endpoint {
            protocol,
            base_url: format!("http://{}/v1", listener.local_addr().unwrap()),
            key: Some(KEY.into()),
            dialect: Dialect::default(),
            model: "m1".into(),
            max_output_tokens: None,
            effort: None,
            source: "mock/m1".into(),
        };
        let app = axum::Router::new().fallback(handler).into_make_service_with_connect_info::<SocketAddr>();
        let listener = listener.tap_io(|socket| socket.set_nodelay(true).unwrap());
        tokio::spawn(axum::serve(listener, app).into_future());
        let client = Client::new(Duration::from_secs(60)).unwrap();
        Self { client, endpoint, system: "", tools: Vec::new(), attachments: HashMap::new(), answers, sent }
    }

    pub fn queue(&self, answer: Answer) {
        self.answers.lock().push_back(answer);
    }

    pub fn sent(&self) -> Vec<Sent> {
        self.sent.lock().clone()
    }

    /// Also checks that the deltas add up to the reply.
    pub async fn ask(&self, messages: &[Message]) -> Result<Reply, ModelError> {
        fn sendable<F: Send>(future: F) -> F {
            future
        }
        let request =
            Request { system: self.system, messages, attachments: &self.attachments, tools: &self.tools };
        let (mut text, mut reasoning) = (String::new(), String::new());
        let mut on_delta = |delta: Delta<'_>| match delta {
            Delta::Text(piece) => text.push_str(piece),
            Delta::Thinking(piece) => reasoning.push_str(piece),
        };
        let reply = sendable(self.client.stream(&self.endpoint, &request, &mut on_delta)).await?;
        if reply.text.contains("</think>") || !text.contains("</think>") {
            assert_eq!((&reply.text, &reply.reasoning), (&text, &reasoning));
        }
        Ok(reply)
    }

    pub async fn answer(&self, answer: Answer) -> Result<Reply, ModelError> {
        self.queue(answer);
        self.ask(&[user("Go.")]).await
    }

    /// Plays a body whole and then a byte at a time, which must come to the same.
    pub async fn play(&self, body: impl Into<Vec<u8>>) -> Result<Reply, ModelError> {
        let body = body.into();
        let pieces = body.iter().map(|byte| vec![*byte]).collect();
        let mut bytewise = self.answer(Answer { pieces, ..Answer::ok("") }).await;
        let whole = self.answer(Answer::ok(body)).await;
        if let (Ok(bytewise), Ok(whole)) = (&mut bytewise, &whole) {
            // Ids that had to be made are random.
            for (made, other) in bytewise.tool_calls.iter_mut().zip(&whole.tool_calls) {
                made.id.clone_from(&other.id);
            }
        }
        assert_eq!(bytewise, whole);
        whole
    }

    /// The body that is sent for a history.
    pub async fn request_for(&self, messages: &[Message]) -> Value {
        self.queue(Answer::ok(match self.endpoint.protocol {
            Protocol::Openai => super::chat_text(&["ok"]),
            Protocol::Responses => super::responses::text("ok"),
            Protocol::Anthropic => super::claude_text("ok"),
        }));
        self.ask(messages).await.unwrap();
        self.sent().pop().unwrap().body
    }
}
