//! A model server on loopback that does what the user's message tells it to.

mod anthropic;
mod chat;
mod reply;
mod script;
#[cfg(test)]
mod tests;

use std::collections::VecDeque;
use std::convert::Infallible;
use std::net::{Ipv4Addr, SocketAddr};
use std::sync::Arc;
use std::time::Instant;

use axum::body::Body;
use axum::extract::{DefaultBodyLimit, State};
use axum::http::{HeaderMap, Uri};
use axum::response::{IntoResponse, Response};
use axum::routing::post;
use axum::serve::ListenerExt;
use axum::{Json, Router};
use parking_lot::Mutex;
use serde_json::Value;
use tokio::net::TcpSocket;
use tokio::sync::watch;
use tokio::task::JoinHandle;

use self::reply::{Reply, reply_to};
pub use self::script::{Script, token_text};
use crate::wait::within;

const CHAT_PATH: &str = "/v1/chat/completions";
const MESSAGES_PATH: &str = "/v1/messages";

/// A request that the model received.
#[derive(Debug, Clone)]
pub struct Recorded {
    pub headers: HeaderMap,
    pub body: Value,
    pub at: Instant,
}

pub struct ScriptedModel {
    address: SocketAddr,
    shared: Arc<Shared>,
    server: JoinHandle<()>,
}

#[derive(Default)]
struct Shared {
    /// `None` when recording is off.
    requests: Mutex<Option<Vec<Recorded>>>,
    canned: Mutex<VecDeque<Response>>,
    released: watch::Sender<bool>,
    held: watch::Sender<usize>,
    open: watch::Sender<usize>,
}

/// A reply on the wire. Delays and holds fall between the frames of its text.
struct Frames {
    opening: String,
    /// Encodes a chunk when it is due: doing all in advance would add to the first token's time.
    text: Box<dyn Fn(&str) -> String + Send>,
    closing: String,
}

impl ScriptedModel {
    pub const NAME: &str = "scripted";
    pub const KEY: &str = "sk-scripted-model-key";
    /// The answer to a message with no script, and the end of a script that sets no other.
    pub const PLAIN_REPLY: &str = "Hello from the scripted model.";
    /// The signature of every Anthropic thinking block.
    pub const SIGNATURE: &str = "scripted-signature";
    /// The usage that every reply reports.
    pub const INPUT_TOKENS: u64 = 100;
    pub const OUTPUT_TOKENS: u64 = 20;

    pub async fn start() -> Self {
        let socket = TcpSocket::new_v4().expect("cannot open a socket");
        socket.bind((Ipv4Addr::LOCALHOST, 0).into()).expect("cannot bind to loopback");
        // The benchmark connects a thousand times at once, and a dropped SYN would cost it a second.
        let listener = socket.listen(4096).expect("cannot listen");
        let address = listener.local_addr().expect("the listener has no address");
        let listener = listener.tap_io(|connection| drop(connection.set_nodelay(true)));

        let shared = Arc::new(Shared { requests: Mutex::new(Some(Vec::new())), ..Shared::default() });
        let router = Router::new()
            .route(CHAT_PATH, post(answer))
            .route(MESSAGES_PATH, post(answer))
            // Scripts are not played in this protocol: its answers must be queued.
            .route("/v1/responses", post(answer))
            .route("/v1/models", axum::routing::get(list_models))
            .layer(DefaultBodyLimit::disable())
            .with_state(shared.clone());
        let server = tokio::spawn(async { axum::serve(listener, router).await.expect("the model stopped") });
        Self { address, shared, server }
    }

    /// The base address for Anthropic's protocol.
    pub fn origin(&self) -> String {
        format!("http://{}", self.address)
    }

    /// The base address for OpenAI's protocol.
    pub fn url(&self) -> String {
        format!("{}/v1", self.origin())
    }

    /// Every request so far, oldest first.
    pub fn requests(&self) -> Vec<Recorded> {
        self.shared.requests.lock().clone().expect("recording is off")
    }

    pub fn stop_recording(&self) {
        *self.shared.requests.lock() = None;
    }

    /// Queues an answer for one request. Scripts apply only while the queue is empty.
    pub fn enqueue_raw(&self, status: u16, headers: &[(&str, &str)], body: impl Into<Vec<u8>>) {
        let start = Response::builder().status(status);
        let response = headers.iter().fold(start, |response, &(name, value)| response.header(name, value));
        let response = response.body(Body::from(body.into())).expect("a bad status or header");
        self.shared.canned.lock().push_back(response);
    }

    /// Lets held replies go on. Later ones do not stall.
    pub fn release(&self) {
        self.shared.released.send_replace(true);
    }

    /// Waits until `count` replies have reached their hold, counting those that have gone since.
    pub async fn wait_for_held(&self, count: usize) {
        let mut held = self.shared.held.subscribe();
        let _ = within(&format!("{count} held replies"), held.wait_for(|held| *held >= count)).await;
    }

    /// Waits until exactly `count` replies are under way.
    pub async fn wait_for_open_streams(&self, count: usize) {
        let mut open = self.shared.open.subscribe();
        let _ = within(&format!("{count} open model streams"), open.wait_for(|open| *open == count)).await;
    }
}

impl Drop for ScriptedModel {
    fn drop(&mut self) {
        self.server.abort();
    }
}

async fn answer(
    State(shared): State<Arc<Shared>>,
    uri: Uri,
    headers: HeaderMap,
    Json(body): Json<Value>,
) -> Response {
    let is_chat = uri.path() == CHAT_PATH;
    let history = if is_chat { chat::history(&body) } else { anthropic::history(&body) };
    if let Some(requests) = shared.requests.lock().as_mut() {
        requests.push(Recorded { headers, body, at: Instant::now() });
    }
    if let Some(response) = shared.canned.lock().pop_front() {
        return response;
    }
    let reply = reply_to(&history);
    let frames = if is_chat { chat::frames(&reply) } else { anthropic::frames(&reply) };
    ([("content-type", "text/event-stream")], stream(OpenStream::new(shared), reply, frames)).into_response()
}

/// Only ever with a queued answer.
async fn list_models(State(shared): State<Arc<Shared>>, headers: HeaderMap) -> Response {
    if let Some(requests) = shared.requests.lock().as_mut() {
        requests.push(Recorded { headers, body: Value::Null, at: Instant::now() });
    }
    shared.canned.lock().pop_front().unwrap_or_else(|| axum::http::StatusCode::NOT_FOUND.into_response())
}

fn stream(open: OpenStream, reply: Reply, frames: Frames) -> Body {
    Body::from_stream(async_stream::stream! {
        yield Ok::<_, Infallible>(frames.opening);
        for (sent, chunk) in reply.chunks.iter().map(Some).chain([None]).enumerate() {
            if reply.hold_after == Some(sent) {
                open.hold().await;
            }
            let Some(chunk) = chunk else { break };
            if !reply.delay.is_zero() {
                tokio::time::sleep(reply.delay).await;
            }
            yield Ok((frames.text)(chunk));
        }
        yield Ok(frames.closing);
    })
}

/// Counts a reply as open until it ends or its reader hangs up.
struct OpenStream(Arc<Shared>);

impl OpenStream {
    fn new(shared: Arc<Shared>) -> Self {
        shared.open.send_modify(|open| *open += 1);
        Self(shared)
    }

    async fn hold(&self) {
        self.0.held.send_modify(|held| *held += 1);
        let _ = self.0.released.subscribe().wait_for(|released| *released).await;
    }
}

impl Drop for OpenStream {
    fn drop(&mut self) {
        self.0.open.send_modify(|open| *open -= 1);
    }
}
