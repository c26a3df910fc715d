//! Streaming clients for model providers.
//!
//! [`Client::stream`] makes one attempt at one reply. A protocol is a module that implements
//! `wire::Wire`: it words the request and interprets events. Repairing the history, framing the
//! body, time-outs, size limits and classifying errors are shared.

mod anthropic;
mod client;
mod discovery;
mod draft;
mod error;
mod failure;
mod framing;
mod history;
mod json;
mod names;
mod native;
mod openai;
mod reply;
mod request;
mod responses;
#[cfg(test)]
mod tests;
mod transport;
mod wire;

pub use client::Client;
pub use error::{ErrorKind, ModelError};
pub use json::parse_arguments;
pub use reply::{Delta, Reply, Stop};
pub use request::{Attached, Endpoint, Image, Request, ToolSpec};
