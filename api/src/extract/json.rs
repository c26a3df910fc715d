//! JSON bodies.

use std::time::Duration;

use axum::body::{Body, BodyDataStream};
use axum::extract::{FromRequest, Request};
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::{IntoResponse, Response};
use bytes::Bytes;
use futures::StreamExt;
use serde::Serialize;
use serde::de::DeserializeOwned;
use stoa_core::text::{Nul, mend_json};

use crate::problem::{Problem, Result};

const USUAL_MAX_BYTES: u64 = 20_000_000;
/// Parsing more than this would hold up the streams that share its thread.
const PARSED_IN_PLACE_BYTES: usize = 256 * 1024;
/// An object or a list's item can take a hundred times its text in memory, so their number has a limit too.
const BYTES_PER_PART: u64 = 50;
const MAX_SILENCE: Duration = Duration::from_secs(60);

/// Every string in a body that was read this way can be stored. No body at all counts as `{}`.
pub struct Json<T, const MAX_BYTES: u64 = USUAL_MAX_BYTES>(pub T);

impl<T: DeserializeOwned + Send + 'static, const MAX_BYTES: u64, S: Sync> FromRequest<S>
    for Json<T, MAX_BYTES>
{
    type Rejection = Problem;

    async fn from_request(request: Request, _: &S) -> Result<Self> {
        let (parts, body) = request.into_parts();
        let bytes = whole_body(&parts.headers, body, "A JSON body", MAX_BYTES).await?;
        if bytes.len() <= PARSED_IN_PLACE_BYTES {
            return parse(&bytes).map(Self);
        }
        let parse_large =
            move || check_parts(&bytes, MAX_BYTES / BYTES_PER_PART).and_then(|()| parse(&bytes));
        tokio::task::spawn_blocking(parse_large).await.map_err(Problem::internal)?.map(Self)
    }
}

impl<T: Serialize> IntoResponse for Json<T> {
    fn into_response(self) -> Response {
        axum::Json(self.0).into_response()
    }
}

/// `what` is what a refusal speaks of.
pub async fn whole_body(headers: &HeaderMap, body: Body, what: &str, max_bytes: u64) -> Result<Vec<u8>> {
    if declared_length(headers) > max_bytes {
        return Err(Problem::too_large(what, max_bytes));
    }
    let (mut body, mut bytes) = (body.into_data_stream(), Vec::new());
    while let Some(chunk) = next_chunk(&mut body).await? {
        bytes.extend_from_slice(&chunk);
        if bytes.len() as u64 > max_bytes {
            return Err(Problem::too_large(what, max_bytes));
        }
    }
    Ok(bytes)
}

/// Zero if the request does not say.
pub fn declared_length(headers: &HeaderMap) -> u64 {
    headers.get(header::CONTENT_LENGTH).and_then(|length| length.to_str().ok()?.parse().ok()).unwrap_or(0)
}

pub async fn next_chunk(body: &mut BodyDataStream) -> Result<Option<Bytes>> {
    match tokio::time::timeout(MAX_SILENCE, body.next()).await {
        Ok(chunk) => {
            chunk.transpose().map_err(|_| Problem::bad_request("incomplete_body", "The body broke off."))
        }
        Err(_) => {
            Err(Problem::new(StatusCode::REQUEST_TIMEOUT, "incomplete_body", "The body stopped arriving."))
        }
    }
}

fn check_parts(json: &[u8], most: u64) -> Result<()> {
    let (mut bytes, mut parts, mut is_in_string) = (json.iter(), 0_u64, false);
    while let Some(byte) = bytes.next() {
        match (byte, is_in_string) {
            (b'"', _) => is_in_string = !is_in_string,
            (b'\\', true) => _ = bytes.next(),
            // Each opening and each comma is followed by an item, unless a colon shows that to be a field.
            (b'[' | b',', false) => parts += 1,
            (b'{', false) => parts += 2,
            (b':', false) => parts = parts.saturating_sub(1),
            _ => {}
        }
        if parts > most {
            let detail = format!("A JSON body may have at most {most} objects and items of lists.");
            return Err(Problem::new(StatusCode::PAYLOAD_TOO_LARGE, "too_large", detail));
        }
    }
    Ok(())
}

fn parse<T: DeserializeOwned>(bytes: &[u8]) -> Result<T> {
    let not_json =
        |error| Problem::bad_request("invalid_json", format!("The body is not UTF-8 JSON: {error}."));
    let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes).trim_ascii_end();
    let json = mend_json(if bytes.is_empty() { b"{}" } else { bytes }, Nul::Picture);
    // serde would fill a struct from an array, by position.
    if json.trim_ascii_start().starts_with(b"[") {
        return Err(Problem::bad_request("invalid_json", "The body must be a JSON object."));
    }
    let mut deserializer = serde_json::Deserializer::from_slice(&json);
    let value = serde_path_to_error::deserialize(&mut deserializer).map_err(|error| {
        let (path, is_root) = (error.path().to_string(), error.path().iter().next().is_none());
        match error.into_inner() {
            error if !error.is_data() => not_json(error),
            error if is_root => Problem::new(
                StatusCode::UNPROCESSABLE_ENTITY,
                "invalid_field",
                format!("The body is wrong: {error}."),
            ),
            error => Problem::invalid(&path, format!("is wrong: {error}")),
        }
    })?;
    deserializer.end().map_err(not_json)?;
    Ok(value)
}
