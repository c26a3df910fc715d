//! The web app, from inside the binary.

use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::LazyLock;

use axum::extract::State;
use axum::http::{HeaderMap, HeaderValue, Method, StatusCode, Uri, header};
use axum::response::{IntoResponse, Response};

use crate::App;
use crate::problem::{Problem, Result};

const FILES: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/web.rs"));
const PAGE: &str = "index.html";
/// Artifacts run in this page. It has no origin, and its own policy refuses every request.
const FRAME: &str = "frame.html";

/// Answers whatever no route has: a file of the app's, or its page for any address of a screen.
pub async fn serve(State(app): State<App>, method: Method, uri: Uri, headers: HeaderMap) -> Result<Response> {
    let name = uri.path().trim_start_matches('/');
    let first = name.split('/').next().unwrap_or_default();
    if !matches!(method, Method::GET | Method::HEAD) || matches!(first, "api" | "v1") {
        return Err(Problem::not_found("route"));
    }
    match (first, load(name).filter(|_| name != PAGE)) {
        (_, Some(bytes)) => Ok(file(name, bytes, &headers)),
        ("assets", None) => Err(Problem::not_found("file")),
        (_, None) => page(app.settings.base_path()),
    }
}

fn page(base_path: &str) -> Result<Response> {
    let missing =
        || Problem::new(StatusCode::NOT_FOUND, "not_found", "This binary was built without the web app.");
    let base = format!("<base href=\"{}/\">", base_path.replace('&', "&amp;"));
    let html =
        String::from_utf8_lossy(&load(PAGE).ok_or_else(missing)?).replacen("<base href=\"/\">", &base, 1);
    Ok(([(header::CACHE_CONTROL, "no-cache")], axum::response::Html(html)).into_response())
}

fn file(name: &str, bytes: Cow<'static, [u8]>, asked: &HeaderMap) -> Response {
    let accepted =
        asked.get(header::ACCEPT_ENCODING).and_then(|value| value.to_str().ok()).unwrap_or_default();
    let takes_gzip = accepted.split(',').any(|coding| coding.trim() == "gzip");
    let mut response = match load(&format!("{name}.gz")).filter(|_| takes_gzip) {
        Some(packed) => ([(header::CONTENT_ENCODING, "gzip")], packed).into_response(),
        None => bytes.into_response(),
    };
    let mut set = |name, value| response.headers_mut().insert(name, HeaderValue::from_static(value));
    set(header::CONTENT_TYPE, mime_guess::from_path(name).first_raw().unwrap_or("application/octet-stream"));
    set(header::VARY, "accept-encoding");
    // An asset's name has a hash of its content.
    set(
        header::CACHE_CONTROL,
        if name.starts_with("assets/") { "public, max-age=31536000, immutable" } else { "no-cache" },
    );
    if name == FRAME {
        set(header::CONTENT_SECURITY_POLICY, "sandbox allow-scripts; frame-ancestors 'self'");
        set(header::X_FRAME_OPTIONS, "SAMEORIGIN");
    }
    response
}

fn load(name: &str) -> Option<Cow<'static, [u8]>> {
    // So that work on the app needs no Rust build. A release has no such way in.
    #[cfg(debug_assertions)]
    if let Some(folder) = std::env::var_os("STOA_TEST_WEB_DIR") {
        let folder = stoa_store::volume::Folder::open(folder.into()).ok()?;
        return folder.read(name, u64::MAX).ok().map(Cow::Owned);
    }
    static BY_NAME: LazyLock<HashMap<&str, &[u8]>> = LazyLock::new(|| FILES.iter().copied().collect());
    BY_NAME.get(name).copied().map(Cow::Borrowed)
}
