//! The spec, and a viewer for it that is served from the binary.

use std::sync::{Arc, LazyLock};

use axum::extract::Path;
use axum::extract::rejection::PathRejection;
use axum::http::header::CONTENT_TYPE;
use axum::response::{IntoResponse, Redirect};
use utoipa_swagger_ui::Config;

use crate::problem::{Problem, Result};

pub async fn spec() -> impl IntoResponse {
    static SPEC: LazyLock<String> = LazyLock::new(|| crate::spec().to_string());
    ([(CONTENT_TYPE, "application/json")], SPEC.as_str())
}

/// The viewer's own links are relative, and need the slash.
pub async fn enter() -> Redirect {
    Redirect::permanent("docs/")
}

pub async fn file(name: Result<Path<String>, PathRejection>) -> Result<impl IntoResponse> {
    let name = name.map_or_else(|_| String::new(), |Path(name)| name);
    let config = Config::new(["../openapi.json"]).validator_url("none").use_base_layout();
    let file = utoipa_swagger_ui::serve(&name, Arc::new(config)).map_err(Problem::internal)?;
    let file = file.ok_or(Problem::not_found("file"))?;
    Ok(([(CONTENT_TYPE, file.content_type)], file.bytes))
}
