//! The entry point.

use std::sync::Arc;
use std::time::Duration;

use stoa_core::models::Protocol;

use crate::anthropic::{CapabilityCache, Messages};
use crate::openai::ChatCompletions;
use crate::responses::Responses;
use crate::transport::Transport;
use crate::wire::exchange;
use crate::{Delta, Endpoint, ModelError, Reply, Request};

/// Serves every provider. Clones share their connections.
#[derive(Clone)]
pub struct Client {
    pub(crate) transport: Transport,
    pub(crate) capabilities: Arc<CapabilityCache>,
}

impl Client {
    /// `idle_timeout` limits the wait for a response to begin, and each silence within it.
    pub fn new(idle_timeout: Duration) -> Result<Self, reqwest::Error> {
        Ok(Self { transport: Transport::new(idle_timeout)?, capabilities: Arc::default() })
    }

    /// Makes one attempt. Dropping the future aborts the request.
    pub async fn stream(
        &self,
        endpoint: &Endpoint,
        request: &Request<'_>,
        on_delta: &mut (dyn FnMut(Delta<'_>) + Send),
    ) -> Result<Reply, ModelError> {
        let outcome = match endpoint.protocol {
            Protocol::Openai => exchange::<ChatCompletions>(self, endpoint, request, on_delta).await,
            Protocol::Responses => exchange::<Responses>(self, endpoint, request, on_delta).await,
            Protocol::Anthropic => exchange::<Messages>(self, endpoint, request, on_delta).await,
        };
        outcome.map_err(|error| error.presentable(endpoint.trimmed_key()))
    }
}
