//! The server's stream of events, opened again whenever it ends.

use std::time::Duration;

use futures::channel::mpsc::{UnboundedSender, unbounded};
use futures::stream::LocalBoxStream;
use futures::{FutureExt, StreamExt};
use reqwest::{Method, StatusCode};
use sse_stream::SseByteStream;
use stoa_core::events::{Change, RunEvent};
use uuid::Uuid;

use crate::client::http::{self, Api, Refusal};

const FIRST_PAUSE: Duration = Duration::from_millis(250);
const LONGEST_PAUSE: Duration = Duration::from_secs(4);

pub enum News {
    /// The open chat's unfinished run follows, from its start.
    Connected,
    Offline(String),
    /// The open chat has been deleted, or is no longer the person's to see.
    ChatGone,
    /// Anything may have changed.
    Resync,
    Change(Change),
    Run(RunEvent),
}

pub fn listen(api: &Api, session_id: Option<Uuid>) -> LocalBoxStream<'_, News> {
    let (sender, receiver) = unbounded();
    futures::stream::select(receiver, keep_open(api, session_id, sender).into_stream()).boxed_local()
}

async fn keep_open(api: &Api, session_id: Option<Uuid>, sender: UnboundedSender<News>) -> News {
    let tell = |news| sender.unbounded_send(news).unwrap_or_default();
    let path = session_id.map_or("events".into(), |id| format!("events?session_id={id}"));
    let mut pause = FIRST_PAUSE;
    loop {
        match api.send(Method::GET, &path, |request| request).await {
            Ok(response) => {
                tell(News::Connected);
                let mut frames = SseByteStream::new(response.bytes_stream());
                while let Some(Ok(frame)) = frames.next().await {
                    pause = FIRST_PAUSE;
                    let data = frame.data.unwrap_or_default();
                    // A later release may send events that this one does not know.
                    let news = match frame.event.as_deref() {
                        Some("resync") => Ok(News::Resync),
                        Some("change") => serde_json::from_str(&data).map(News::Change),
                        _ => serde_json::from_str(&data).map(News::Run),
                    };
                    news.into_iter().for_each(tell);
                }
            }
            Err(error) if http::is_passing(&error) => tell(News::Offline("Reconnecting…".into())),
            Err(error) => match error.downcast_ref::<Refusal>() {
                Some(it) if it.status == StatusCode::NOT_FOUND && session_id.is_some() => {
                    return News::ChatGone;
                }
                _ => tell(News::Offline(format!("{error:#}"))),
            },
        }
        tokio::time::sleep(pause).await;
        pause = LONGEST_PAUSE.min(pause * 2);
    }
}
