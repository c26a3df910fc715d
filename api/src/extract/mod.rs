//! Reading a request. Whatever is wrong with it becomes a problem that names the cause.

mod address;
mod fields;
mod idempotency;
mod json;
mod page;

pub use address::ClientAddress;
use axum::extract::{FromRequestParts, RawPathParams};
use axum::http::request::Parts;
pub use fields::{distinct, label, present, prose, short_name};
pub use idempotency::IdempotencyKey;
pub use json::{Json, declared_length, next_chunk, whole_body};
pub use page::{Page, Paging, Place};
use serde::de::DeserializeOwned;
use uuid::Uuid;

use crate::problem::{Problem, Result};

/// A parameter with no value counts as left out.
pub struct Query<T>(pub T);

impl<T: DeserializeOwned, S: Sync> FromRequestParts<S> for Query<T> {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self> {
        let pairs = parts.uri.query().unwrap_or_default().split('&');
        let filled: Vec<&str> =
            pairs.filter(|pair| pair.split_once('=').is_some_and(|(_, value)| !value.is_empty())).collect();
        let uri = format!("/?{}", filled.join("&")).parse().map_err(Problem::internal)?;
        match axum::extract::Query::try_from_uri(&uri) {
            Ok(query) => Ok(Self(query.0)),
            Err(rejection) => Err(Problem::bad_request("invalid_query", rejection.body_text())),
        }
    }
}

/// The path's id at this place. What is not an id names nothing.
pub struct PathId<const PLACE: usize = 0>(pub Uuid);

impl<const PLACE: usize, S: Send + Sync> FromRequestParts<S> for PathId<PLACE> {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self> {
        let params = RawPathParams::from_request_parts(parts, state).await.ok();
        let id = params.and_then(|params| params.iter().nth(PLACE)?.1.parse().ok());
        id.map(Self).ok_or(Problem::not_found("id"))
    }
}
