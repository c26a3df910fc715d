//! Server-sent events.

mod follower;
mod heartbeat;
mod run_feed;
mod tab_feed;

use axum::extract::State;
use axum::http::HeaderMap;
use axum::response::sse::{Event, Sse};
use axum::response::{IntoResponse, Response};
pub use follower::Follower;
use futures::{Stream, StreamExt};
pub use heartbeat::{Heartbeat, beat};
pub use run_feed::RunFeed;
use serde::{Deserialize, Serialize};
use stoa_core::access::Action;
use stoa_core::events::{Change, EventId, RunEvent};
use stoa_core::runs::Run;
use stoa_telemetry::metrics::{Counted, OPEN_STREAMS};
use tab_feed::TabFeed;
use tokio::time::Instant;
use utoipa::{IntoParams, ToSchema};
use uuid::Uuid;

use crate::App;
use crate::access::{Caller, Readable};
use crate::extract::Query;
use crate::problem::Result;

pub enum Item {
    Run(EventId, RunEvent),
    Change(Change),
    Resync,
    Heartbeat,
}

/// The data of a run's event. Its `type` is the event's name.
#[derive(Serialize, ToSchema)]
pub struct RunEventData {
    run_id: Uuid,
    #[serde(flatten)]
    event: RunEvent,
}

/// The data of the events that are about no one run. Its `type` is the event's name.
#[derive(Serialize, ToSchema)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Notice {
    Change(Change),
    /// Changes may have been missed, so fetch again whatever you show. Every connection opens with it.
    Resync,
}

#[derive(Serialize, ToSchema)]
#[serde(untagged)]
pub enum EventData {
    Run(RunEventData),
    Notice(Notice),
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Focus {
    /// The session whose live events to include, from the start of its unfinished run.
    session_id: Option<Uuid>,
}

/// A run's events, from its start or after `Last-Event-ID`. The stream ends after `done`.
#[utoipa::path(get, path = "/runs/{id}/events", tag = "runs",
    params(("id" = Uuid, Path), ("Last-Event-ID" = Option<String>, Header, nullable = false)),
    responses((status = OK, body = RunEventData, content_type = "text/event-stream")))]
pub async fn stream_run(State(app): State<App>, run: Readable<Run>, headers: HeaderMap) -> Response {
    let feed = RunFeed::resume(&app, run.caller, &run.row, last_event_id(&headers)).await;
    resumable(&app, futures::stream::unfold(feed, async |mut feed| Some((feed.next().await?, feed))))
}

/// A tab's one stream: changes to all that you can see, and one session's live events.
#[utoipa::path(get, path = "/events", tag = "runs",
    params(Focus, ("Last-Event-ID" = Option<String>, Header, nullable = false)),
    responses((status = OK, body = EventData, content_type = "text/event-stream")))]
pub async fn stream_changes(
    State(app): State<App>,
    caller: Caller,
    Query(focus): Query<Focus>,
    headers: HeaderMap,
) -> Result<Response> {
    let session = match focus.session_id {
        Some(id) => Some(caller.load(&app.store, id, Action::Read).await?),
        None => None,
    };
    let feed = TabFeed::open(&app, caller, session, last_event_id(&headers)).await?;
    Ok(resumable(&app, futures::stream::unfold(feed, async |mut feed| Some((feed.next().await?, feed)))))
}

fn last_event_id(headers: &HeaderMap) -> Option<&str> {
    headers.get("last-event-id").filter(|id| !id.is_empty()).map(|id| id.to_str().unwrap_or_default())
}

fn resumable(app: &App, items: impl Stream<Item = Item> + Send + 'static) -> Response {
    // Some proxies hold the headers back until the body begins.
    let items = futures::stream::iter([Item::Heartbeat]).chain(items);
    respond(items.take_until(app.stopping.clone().cancelled_owned()).map(|item| match item {
        Item::Run(id, event) => {
            let head = Event::default().id(id.to_string()).event(event.name());
            head.json_data(EventData::Run(RunEventData { run_id: id.run_id, event }))
        }
        Item::Change(change) => {
            Event::default().event("change").json_data(EventData::Notice(Notice::Change(change)))
        }
        Item::Resync => Event::default().event("resync").json_data(EventData::Notice(Notice::Resync)),
        Item::Heartbeat => Ok(Event::default().comment("")),
    }))
}

pub fn respond(events: impl Stream<Item = Result<Event, axum::Error>> + Send + 'static) -> Response {
    let open = Counted::within(&OPEN_STREAMS);
    let events = events.inspect(move |_| _ = &open);
    ([("x-accel-buffering", "no"), ("cache-control", "no-cache, no-transform")], Sse::new(events))
        .into_response()
}

/// Never, if there is no such time.
async fn until(time: Option<Instant>) {
    match time {
        Some(time) => tokio::time::sleep_until(time).await,
        None => std::future::pending().await,
    }
}
