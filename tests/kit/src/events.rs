//! Reading server-sent events.

use std::time::Duration;

use futures::StreamExt;
use futures::stream::BoxStream;
use reqwest::{RequestBuilder, Response};
use serde_json::Value;
use sse_stream::{Sse, SseByteStream};

use crate::client::field;
use crate::wait::{DEADLINE, within};

#[derive(Debug, Clone, PartialEq)]
pub struct Event {
    pub id: Option<String>,
    /// `message` when the event has no name.
    pub name: String,
    /// Data that is not JSON, such as `[DONE]`, becomes a string.
    pub data: Value,
}

/// The `text_delta` events joined. Resets and snapshots are not applied.
pub fn text_of(events: &[Event]) -> String {
    events.iter().filter(|event| event.name == "text_delta").map(|event| field(&event.data, "text")).collect()
}

/// Dropping it closes the connection.
pub struct EventStream {
    frames: BoxStream<'static, Result<Sse, sse_stream::Error>>,
}

impl EventStream {
    /// Sends a request, and asserts that an event stream answers it.
    pub async fn of(request: RequestBuilder) -> Self {
        Self::reading(within("an event stream to open", request.send()).await.expect("no answer")).await
    }

    pub async fn reading(response: Response) -> Self {
        let kind = response.headers().get("content-type").map(|kind| kind.as_bytes()).unwrap_or_default();
        if response.status() != 200 || !kind.starts_with(b"text/event-stream") {
            let head = format!("{} answered {}", response.url().path(), response.status());
            let body = within("a refusal's body", response.text()).await.unwrap_or_default();
            panic!("expected an event stream, but {head}: {body}");
        }
        Self { frames: SseByteStream::new(response.bytes_stream()).boxed() }
    }

    /// `None` once the stream has ended or broken. Heartbeats are passed over.
    pub async fn next(&mut self) -> Option<Event> {
        self.next_within(DEADLINE).await
    }

    pub async fn next_within(&mut self, patience: Duration) -> Option<Event> {
        tokio::time::timeout(patience, self.read()).await.expect("timed out waiting for the next event")
    }

    /// The events up to and including the first with this name.
    pub async fn until(&mut self, name: &str) -> Vec<Event> {
        let events = self.collect(Some(name)).await;
        let arrived = events.last().is_some_and(|event| event.name == name);
        assert!(arrived, "the stream ended without {name:?}, after {events:?}");
        events
    }

    /// The events up to the stream's end.
    pub async fn rest(&mut self) -> Vec<Event> {
        self.collect(None).await
    }

    async fn collect(&mut self, last: Option<&str>) -> Vec<Event> {
        let mut events = Vec::new();
        let reading = async {
            while let Some(event) = self.read().await {
                let is_last = last == Some(&event.name);
                events.push(event);
                if is_last {
                    break;
                }
            }
        };
        if tokio::time::timeout(DEADLINE, reading).await.is_err() {
            panic!("timed out waiting for {}, after {events:?}", last.unwrap_or("the stream's end"));
        }
        events
    }

    async fn read(&mut self) -> Option<Event> {
        loop {
            let Sse { id, event, data, .. } = self.frames.next().await?.ok()?;
            if let Some(data) = data {
                let data = serde_json::from_str(&data).unwrap_or(Value::String(data));
                return Some(Event { id, name: event.unwrap_or_else(|| "message".to_owned()), data });
            }
        }
    }
}
