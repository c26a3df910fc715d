//! Serving people's files, so that a browser never takes one for a page of Stoa's own.

use std::fs::File;

use axum::body::Body;
use axum::http::{HeaderValue, header};
use axum::response::{IntoResponse, Response};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde::Deserialize;
use stoa_core::workspaces::safe_file_name;
use tokio::io::AsyncReadExt;
use tokio_util::io::ReaderStream;
use utoipa::{IntoParams, ToSchema};

use crate::problem::{Problem, Result};

const CHUNK_BYTES: usize = 128 * 1024;
/// No script, no request, and an origin of its own.
const INERT: &str =
    "sandbox; default-src 'none'; style-src 'unsafe-inline'; img-src data:; frame-ancestors 'self'";

/// Any bytes.
#[derive(ToSchema)]
#[schema(value_type = String, format = Binary)]
pub struct Binary(#[expect(dead_code, reason = "it stands for a body in the spec")] Vec<u8>);

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Delivery {
    /// With `true`, a browser saves it and does not show it.
    #[serde(default)]
    download: bool,
}

impl Delivery {
    pub fn apply(&self, name: &str, response: Response) -> Response {
        if self.download { saved_as(name, response) } else { response }
    }
}

pub fn saved_as(name: &str, mut response: Response) -> Response {
    let name = safe_file_name(name);
    let plain = name.replace(|c: char| !c.is_ascii_alphanumeric() && !" .-".contains(c), "_");
    let value = format!(
        "attachment; filename=\"{plain}\"; filename*=UTF-8''{}",
        utf8_percent_encode(&name, NON_ALPHANUMERIC)
    );
    response
        .headers_mut()
        .extend(HeaderValue::try_from(value).map(|value| (header::CONTENT_DISPOSITION, value)));
    response
}

/// Never a script's or a style sheet's, which a page could be tricked into loading as its own.
pub fn media_type_of(name: &str) -> &'static str {
    match mime_guess::from_path(name).first_raw() {
        Some(known) if known == "text/css" || known.contains("script") => "text/plain",
        known => known.unwrap_or("application/octet-stream"),
    }
}

pub async fn serve(file: File, media_type: &str) -> Result<Response> {
    let file = tokio::fs::File::from_std(file);
    let length = file.metadata().await.map_err(Problem::internal)?.len();
    // A command may still be appending to it.
    let mut response =
        inert(Body::from_stream(ReaderStream::with_capacity(file.take(length), CHUNK_BYTES)), media_type);
    response.headers_mut().insert(header::CONTENT_LENGTH, length.into());
    Ok(response)
}

pub fn inert(body: Body, media_type: &str) -> Response {
    let charset = if media_type.starts_with("text/") { "; charset=utf-8" } else { "" };
    let headers = [
        (header::CONTENT_TYPE, format!("{media_type}{charset}")),
        (header::CONTENT_SECURITY_POLICY, INERT.to_owned()),
        (header::X_FRAME_OPTIONS, "SAMEORIGIN".to_owned()),
    ];
    (headers, body).into_response()
}
