//! One Pub/Sub connection for a whole process, however many listen.
//!
//! Delivery never waits for a listener. One that falls behind, or that listened while the connection
//! was down, gets [`Signal::Missed`] and catches up by its own means.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use futures::StreamExt;
use parking_lot::Mutex;
use redis::aio::{PubSubSink, PubSubStream};
use redis::{Client, RedisError, RedisResult};
use tokio::sync::{mpsc, oneshot};
use tokio::time::timeout;

use super::{CONNECT_TIMEOUT, Channel, RESPONSE_TIMEOUT, Redis, Signal};

const LISTENER_BACKLOG: usize = 256;
const RECONNECT_DELAY: Duration = Duration::from_millis(250);
const PING_INTERVAL: Duration = Duration::from_secs(15);

#[derive(Clone)]
pub struct Hub {
    inboxes: Inboxes,
    requests: mpsc::UnboundedSender<Request>,
}

type Inboxes = Arc<Mutex<HashMap<String, Vec<Arc<Inbox>>>>>;

struct Inbox {
    sender: mpsc::Sender<Arc<Signal>>,
    overflowed: AtomicBool,
}

/// Asks for the subscriptions to these channels to match whether anyone listens to them.
struct Request {
    channels: Vec<String>,
    /// Dropped when that has been done, or cannot be.
    _done: Option<oneshot::Sender<()>>,
}

impl Hub {
    pub fn start(redis: &Redis) -> Self {
        let (requests, receiver) = mpsc::unbounded_channel();
        let inboxes = Inboxes::default();
        tokio::spawn(stay_connected(redis.client.clone(), inboxes.clone(), receiver));
        Self { inboxes, requests }
    }

    /// Whatever is published after this returns arrives, or is owned up to as missed.
    pub async fn listen(&self, channels: impl IntoIterator<Item = Channel>) -> Listener {
        let channels: Vec<String> = channels.into_iter().map(|channel| channel.to_string()).collect();
        let (sender, receiver) = mpsc::channel(LISTENER_BACKLOG);
        let inbox = Arc::new(Inbox { sender, overflowed: AtomicBool::new(false) });
        for channel in &channels {
            self.inboxes.lock().entry(channel.clone()).or_default().push(inbox.clone());
        }
        let listener = Listener { hub: self.clone(), channels: channels.clone(), inbox, receiver };

        let (done, subscribed) = oneshot::channel();
        let _ = self.requests.send(Request { channels, _done: Some(done) });
        let _ = subscribed.await;
        listener
    }
}

pub struct Listener {
    hub: Hub,
    channels: Vec<String>,
    inbox: Arc<Inbox>,
    receiver: mpsc::Receiver<Arc<Signal>>,
}

impl Listener {
    /// Cancel safe.
    pub async fn next(&mut self) -> Arc<Signal> {
        if self.receiver.is_empty() && self.inbox.overflowed.swap(false, Ordering::AcqRel) {
            return Arc::new(Signal::Missed);
        }
        // The listener holds a sender itself, so the channel never closes.
        self.receiver.recv().await.unwrap_or_else(|| Arc::new(Signal::Missed))
    }
}

impl Drop for Listener {
    fn drop(&mut self) {
        let mut inboxes = self.hub.inboxes.lock();
        for channel in &self.channels {
            if let Some(listening) = inboxes.get_mut(channel) {
                listening.retain(|inbox| !Arc::ptr_eq(inbox, &self.inbox));
                if listening.is_empty() {
                    inboxes.remove(channel);
                }
            }
        }
        let _ = self.hub.requests.send(Request { channels: std::mem::take(&mut self.channels), _done: None });
    }
}

impl Inbox {
    fn deliver(&self, signal: &Arc<Signal>) {
        if self.sender.try_send(signal.clone()).is_err() {
            self.overflowed.store(true, Ordering::Release);
        }
    }
}

async fn stay_connected(client: Client, inboxes: Inboxes, mut requests: mpsc::UnboundedReceiver<Request>) {
    let mut after_outage = false;
    while !requests.is_closed() {
        if let Ok(Ok(connection)) = timeout(CONNECT_TIMEOUT, client.get_async_pubsub()).await {
            let (sink, stream) = connection.split();
            tokio::select! {
                () = deliver(stream, &inboxes) => tracing::warn!("Redis closed the Pub/Sub connection"),
                Err(error) = subscribe(sink, &inboxes, &mut requests, after_outage) => {
                    tracing::warn!(%error, "lost the Pub/Sub connection");
                }
            }
        }
        after_outage = true;
        // Nobody waits for a Redis that is down: the next connection subscribes to everything.
        let _ = timeout(RECONNECT_DELAY, async { while requests.recv().await.is_some() {} }).await;
    }
}

async fn deliver(mut stream: PubSubStream, inboxes: &Inboxes) {
    while let Some(message) = stream.next().await {
        let signal = Arc::new(serde_json::from_slice(message.get_payload_bytes()).unwrap_or(Signal::Missed));
        if let Some(listening) = inboxes.lock().get(message.get_channel_name()) {
            listening.iter().for_each(|inbox| inbox.deliver(&signal));
        }
    }
}

async fn subscribe(
    mut sink: PubSubSink,
    inboxes: &Inboxes,
    requests: &mut mpsc::UnboundedReceiver<Request>,
    after_outage: bool,
) -> RedisResult<()> {
    let mut subscribed = HashSet::new();
    let wanted: Vec<String> = inboxes.lock().keys().cloned().collect();
    reconcile(&sink, inboxes, &mut subscribed, wanted.iter()).await?;
    if after_outage {
        let missed = Arc::new(Signal::Missed);
        let mut told = HashSet::new();
        let inboxes = inboxes.lock();
        inboxes
            .values()
            .flatten()
            .filter(|inbox| told.insert(Arc::as_ptr(inbox)))
            .for_each(|inbox| inbox.deliver(&missed));
    }

    let mut batch = Vec::new();
    loop {
        match timeout(PING_INTERVAL, requests.recv_many(&mut batch, 1024)).await {
            Ok(0) => return Ok(()),
            Ok(_) => {
                let channels: Vec<&String> = batch.iter().flat_map(|request| &request.channels).collect();
                reconcile(&sink, inboxes, &mut subscribed, channels.into_iter()).await?;
            }
            Err(_) => answered(sink.ping::<redis::Value>()).await.map(drop)?,
        }
        batch.clear();
    }
}

async fn reconcile(
    sink: &PubSubSink,
    inboxes: &Inboxes,
    subscribed: &mut HashSet<String>,
    channels: impl Iterator<Item = &String>,
) -> RedisResult<()> {
    let mut commands = Vec::new();
    for channel in channels {
        let wanted = inboxes.lock().contains_key(channel);
        let changed = if wanted { subscribed.insert(channel.clone()) } else { subscribed.remove(channel) };
        if changed {
            // A command for each channel: Redis confirms each, and the client expects one answer a command.
            let mut sink = sink.clone();
            commands.push(async move {
                if wanted { sink.subscribe(channel).await } else { sink.unsubscribe(channel).await }
            });
        }
    }
    answered(futures::future::try_join_all(commands)).await.map(drop)
}

async fn answered<T>(command: impl Future<Output = RedisResult<T>>) -> RedisResult<T> {
    timeout(RESPONSE_TIMEOUT, command)
        .await
        .map_err(|elapsed| RedisError::from(std::io::Error::from(elapsed)))?
}
