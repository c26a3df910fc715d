//! What happens to every request and every answer.

use std::time::{Duration, Instant};

use axum::body::{Body, BodyDataStream, HttpBody};
use axum::extract::{MatchedPath, Request};
use axum::http::{Extensions, HeaderMap, HeaderName, HeaderValue, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use futures::StreamExt;
use stoa_telemetry::metrics;
use stoa_telemetry::traces::{self, Span, SpanKind};
use tower_http::compression::predicate::SizeAbove;
use tower_http::compression::{CompressionLayer, CompressionLevel, Predicate};
use tracing::Instrument;
use uuid::Uuid;

use crate::problem::Problem;

const REQUEST_ID: HeaderName = HeaderName::from_static("x-request-id");
const MAX_REQUEST_ID_BYTES: usize = 128;
/// A body up to this size fits in the socket's buffers, so its sender never waits for it to be read.
const SMALL_BODY_BYTES: u64 = 16 * 1024;
const LINGER: Duration = Duration::from_secs(5);

pub const CLASSES: [&str; 4] = ["2xx", "3xx", "4xx", "5xx"];
const PROBES: [&str; 2] = ["/healthz", "/readyz"];

const SECURITY_HEADERS: [(HeaderName, &str); 6] = [
    (
        header::CONTENT_SECURITY_POLICY,
        "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data: blob:; object-src 'none'; \
         base-uri 'self'; form-action 'self'; frame-ancestors 'none'",
    ),
    (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    (header::X_FRAME_OPTIONS, "DENY"),
    (header::REFERRER_POLICY, "same-origin"),
    (HeaderName::from_static("cross-origin-opener-policy"), "same-origin"),
    (header::CACHE_CONTROL, "no-store"),
];

/// Gives the request an id, which is on each of its log lines and on its answer.
pub async fn observe(request: Request, next: Next) -> Response {
    let given = request.headers().get(REQUEST_ID).and_then(|id| id.to_str().ok());
    let given = given.filter(|id| (1..=MAX_REQUEST_ID_BYTES).contains(&id.len()));
    let request_id = given.map_or_else(|| Uuid::now_v7().to_string(), str::to_owned);
    let (method, uri, start) = (request.method().clone(), request.uri().clone(), Instant::now());

    let span = tracing::info_span!("request", request_id);
    let trace = trace_of(&request, &request_id);
    let mut response = trace.around(next.run(request)).instrument(span.clone()).await;

    // The query is left out: it may hold a token, a search or a file's name.
    let (path, status) = (without_token(uri.path()), response.status().as_u16());
    trace.number("http.response.status_code", status);
    if status >= 500 {
        trace.fail(status);
    }
    if !PROBES.contains(&path) {
        metrics::HTTP_REQUESTS.with_label_values(&[CLASSES[usize::from(status / 100).clamp(2, 5) - 2]]).inc();
    }
    if status != 200 || !PROBES.contains(&path) {
        let code = response.extensions().get::<Problem>().map(|problem| problem.code);
        let ms = start.elapsed().as_millis() as u64;
        span.in_scope(|| tracing::info!(%method, path, status, code, ms, "answered"));
    }
    if let Ok(id) = HeaderValue::try_from(request_id) {
        response.headers_mut().insert(REQUEST_ID, id);
    }
    response
}

/// Only for the API's routes. It names the route and not the path, which may hold a name or a token.
fn trace_of(request: &Request, request_id: &str) -> Span {
    let route = request.extensions().get::<MatchedPath>().map(MatchedPath::as_str);
    let Some(route) = route.filter(|route| !PROBES.contains(route)) else { return Span::none() };
    let parent = request.headers().get("traceparent").and_then(|parent| parent.to_str().ok());
    let span = Span::continuing(parent, SpanKind::Server, || format!("{} {route}", request.method()));
    span.text("http.request.method", request.method())
        .text("http.route", route)
        .text("stoa.request.id", request_id);
    span
}

/// The pages of invitations and password resets have theirs in the path.
fn without_token(path: &str) -> &str {
    ["/invite/", "/reset/"].into_iter().find(|page| path.starts_with(page)).unwrap_or(path)
}

/// A client that hangs up must not part a change from its entry in the activity log, or from its announcement.
pub async fn finish_changes(request: Request, next: Next) -> Response {
    if request.method().is_safe() || !request.uri().path().starts_with("/api/") {
        return next.run(request).await;
    }
    let finished = tokio::spawn(traces::carried(next.run(request)).in_current_span()).await;
    finished.unwrap_or_else(|error| Problem::internal(error).into_response())
}

/// A route that needs another value for one of these sets it itself.
pub fn add_security_headers(mut response: Response) -> Response {
    for (name, value) in SECURITY_HEADERS {
        response.headers_mut().entry(name).or_insert(HeaderValue::from_static(value));
    }
    response
}

/// Never a stream, which must not be held back, nor a file, whose length a download shows.
pub fn compress_json() -> CompressionLayer<impl Predicate> {
    let is_plain_json = |_, _, headers: &HeaderMap, _: &Extensions| {
        headers.get(header::CONTENT_TYPE).is_some_and(|kind| kind == "application/json")
            && !headers.contains_key(header::ETAG)
    };
    CompressionLayer::new()
        .quality(CompressionLevel::Fastest)
        .compress_when(SizeAbove::new(1400).and(is_plain_json))
}

/// Some proxies pass the sub-path on and some remove it, so both are served.
pub fn strip_base_path(base: &str, mut request: Request) -> Request {
    let rest = request.uri().path_and_query().and_then(|target| target.as_str().strip_prefix(base));
    let uri = match rest.filter(|_| !base.is_empty()) {
        Some(rest) if rest.starts_with('/') => rest.parse().ok(),
        Some(rest) if rest.is_empty() || rest.starts_with('?') => format!("/{rest}").parse().ok(),
        _ => None,
    };
    if let Some(uri) = uri {
        *request.uri_mut() = uri;
    }
    request
}

/// Reads on for a moment when a large body is refused. A client that is still sending would otherwise
/// find its connection reset, and never see the refusal.
pub fn linger(request: Request) -> Request {
    let is_small = request.body().size_hint().upper().is_some_and(|size| size <= SMALL_BODY_BYTES);
    if is_small || request.headers().contains_key(header::EXPECT) {
        return request;
    }
    request.map(|body| {
        let mut unread = Unread(Some(body.into_data_stream()));
        Body::from_stream(futures::stream::poll_fn(move |context| match unread.stream() {
            Some(stream) => stream.poll_next_unpin(context),
            None => None.into(),
        }))
    })
}

struct Unread(Option<BodyDataStream>);

impl Unread {
    fn stream(&mut self) -> Option<&mut BodyDataStream> {
        self.0.as_mut()
    }
}

impl Drop for Unread {
    fn drop(&mut self) {
        if let Some(mut stream) = self.0.take().filter(|stream| !stream.is_end_stream()) {
            tokio::spawn(tokio::time::timeout(LINGER, async move {
                while let Some(Ok(_)) = stream.next().await {}
            }));
        }
    }
}
