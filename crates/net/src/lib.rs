//! The way out for agents: an HTTP client for the worker's own requests, and a proxy for commands.
//!
//! Both connect only to addresses that the [`Guard`] has just approved, so a name cannot pass as one
//! address and then be used as another.

mod addresses;
mod client;
mod guard;
mod proxy;

pub use client::{Client, FetchError, Fetched, cause_of, read_body};
pub use guard::{Guard, Refusal};
pub use proxy::Proxy;
