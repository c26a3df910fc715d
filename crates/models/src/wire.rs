//! What a protocol has to supply, and the exchange that is the same for all of them.

use std::time::Duration;

use serde::Deserialize;

use crate::draft::{Draft, MAX_REPLY_BYTES};
use crate::framing::{Event, Framer};
use crate::transport::Body;
use crate::{Client, Delta, Endpoint, ModelError, Reply, Request, failure};

/// Only usage follows the stop reason, so a server that then says nothing is not given minutes.
const WAIT_AFTER_STOP: Duration = Duration::from_secs(5);

/// A wire protocol. A value of the type is the state of one reply being read.
pub(crate) trait Wire: Sized {
    /// Sends the request and waits until the provider has accepted it.
    async fn open(
        client: &Client,
        endpoint: &Endpoint,
        request: &Request<'_>,
    ) -> Result<(Self, Body), ModelError>;

    /// Takes in an event whose data looks like a JSON object.
    fn read(&mut self, event: &Event<'_>, draft: &mut Draft<'_>) -> Result<(), ModelError>;

    /// Hands over what it has held back, once the reply is known to be whole.
    fn finish(self, draft: &mut Draft<'_>);
}

pub(crate) async fn exchange<W: Wire>(
    client: &Client,
    endpoint: &Endpoint,
    request: &Request<'_>,
    on_delta: &mut (dyn FnMut(Delta<'_>) + Send),
) -> Result<Reply, ModelError> {
    let (mut wire, body) = W::open(client, endpoint, request).await?;
    let mut draft = Draft::new(on_delta);
    if let Err(error) = read_body(&mut wire, body, &mut draft).await {
        return Err(ModelError { usage: draft.counts.usage(), ..error });
    }
    wire.finish(&mut draft);
    draft.into_reply(&endpoint.source, request)
}

async fn read_body(wire: &mut impl Wire, mut body: Body, draft: &mut Draft<'_>) -> Result<(), ModelError> {
    let mut framer = Framer::default();
    let ending = loop {
        match body.next().await {
            Ok(Some(bytes)) => framer.push(bytes.as_ref(), &mut |event| read_event(wire, &event, draft))?,
            Ok(None) => {
                break ModelError::transient("the provider's response ended before the reply was complete");
            }
            Err(error) => break error,
        }
        if draft.is_closed {
            body.release().await;
            return Ok(());
        }
        if draft.stop.is_some() {
            body.limit_silence(WAIT_AFTER_STOP);
        }
    };
    framer.finish(&mut |event| read_event(wire, &event, draft))?;
    if draft.is_closed || draft.stop.is_some() { Ok(()) } else { Err(ending) }
}

fn read_event(wire: &mut impl Wire, event: &Event<'_>, draft: &mut Draft<'_>) -> Result<(), ModelError> {
    let is_wrapped_error = || event.data.starts_with('[') && event.data.contains("\"error\"");
    match event.data {
        _ if draft.is_closed => {}
        data if event.name == "error" || is_wrapped_error() => return Err(failure::of_event(data)),
        "[DONE]" => draft.is_closed = true,
        data if data.starts_with('{') => wire.read(event, draft)?,
        // Some gateways send a word as their keep-alive.
        _ => {}
    }
    draft.is_closed |= event.is_whole_body;
    if draft.size() > MAX_REPLY_BYTES { Err(ModelError::too_large()) } else { Ok(()) }
}

/// An unreadable event fails the attempt: skipping it could leave a hole in a file being written.
pub(crate) fn parse<'a, T: Deserialize<'a>>(json: &'a str) -> Result<T, ModelError> {
    serde_json::from_str(json).map_err(|error| {
        ModelError::transient(format!("the provider's response was cut or malformed: {error}"))
    })
}
