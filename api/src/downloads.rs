//! Serving people's files, so that a browser never takes one for a page of Stoa's own.

use std::fs::File;

use axum::body::Body;
use axum::http::header;
use axum::response::{IntoResponse, Response};
use tokio::io::AsyncReadExt;
use tokio_util::io::ReaderStream;
use utoipa::ToSchema;

use crate::problem::{Problem, Result};

const CHUNK_BYTES: usize = 128 * 1024;
/// No script, no request, and an origin of its own.
const INERT: &str =
    "sandbox; default-src 'none'; style-src 'unsafe-inline'; img-src data:; frame-ancestors 'self'";

/// Any bytes.
#[derive(ToSchema)]
#[schema(value_type = String, format = Binary)]
pub struct Binary(#[expect(dead_code, reason = "it stands for a body in the spec")] Vec<u8>);

pub async fn serve(file: File, media_type: &str) -> Result<Response> {
    let file = tokio::fs::File::from_std(file);
    let length = file.metadata().await.map_err(Problem::internal)?.len();
    let charset = if media_type.starts_with("text/") { "; charset=utf-8" } else { "" };
    let headers = [
        (header::CONTENT_TYPE, format!("{media_type}{charset}")),
        (header::CONTENT_LENGTH, length.to_string()),
        (header::CONTENT_SECURITY_POLICY, INERT.to_owned()),
        (header::X_FRAME_OPTIONS, "SAMEORIGIN".to_owned()),
    ];
    // A command may still be appending to it.
    Ok((headers, Body::from_stream(ReaderStream::with_capacity(file.take(length), CHUNK_BYTES)))
        .into_response())
}
