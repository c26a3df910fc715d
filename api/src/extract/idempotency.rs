//! The header that makes it safe to send a request again.

use axum::extract::FromRequestParts;
use axum::http::request::Parts;
use serde::Serialize;
use stoa_store::keys::sha256;
use stoa_store::runs::Idempotency;
use utoipa::IntoParams;

use crate::problem::{Problem, Result};

const MAX_KEY_BYTES: usize = 255;

#[derive(IntoParams)]
#[into_params(parameter_in = Header)]
pub struct IdempotencyKey {
    /// A request that is sent again with the same key starts nothing new, and gets the first one's run.
    #[param(rename = "Idempotency-Key", max_length = 255, nullable = false)]
    key: Option<String>,
}

impl<S: Sync> FromRequestParts<S> for IdempotencyKey {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self> {
        let Some(header) = parts.headers.get("idempotency-key") else { return Ok(Self { key: None }) };
        match header.to_str() {
            Ok(key) if (1..=MAX_KEY_BYTES).contains(&key.len()) => Ok(Self { key: Some(key.to_owned()) }),
            _ => {
                let detail = format!("Idempotency-Key must have 1 to {MAX_KEY_BYTES} ASCII characters.");
                Err(Problem::bad_request("invalid_header", detail))
            }
        }
    }
}

impl IdempotencyKey {
    /// `request` is all that must be the same when the key comes again.
    pub fn for_request(self, request: impl Serialize) -> Result<Option<Idempotency>> {
        self.key.is_some().then(|| self.remember(request)).transpose()
    }

    /// Like [`Self::for_request`], also when there is no key.
    pub fn remember(self, request: impl Serialize) -> Result<Idempotency> {
        Ok(Idempotency {
            key: self.key,
            request_hash: sha256(serde_json::to_vec(&request).map_err(Problem::internal)?),
        })
    }
}
