//! Real Stoa processes, a scripted model and a client, for the black-box tests and the benchmark.
//!
//! Nothing here returns an error: what goes wrong panics, and says what was expected.

#![allow(clippy::expect_used, clippy::panic, clippy::print_stderr, clippy::unwrap_used)]

mod answer;
mod client;
mod events;
pub mod hermes;
mod link;
mod mangling;
mod model;
mod process;
pub mod promises;
mod site;
mod stack;
mod template;
mod tmux;
mod wait;

pub use answer::Answer;
pub use client::{Client, field, http_client};
pub use events::{Event, EventStream, text_of};
pub use hermes::Hermes;
pub use link::{Condition, Link};
pub use mangling::{mangled, number_in};
pub use model::{Recorded, Script, ScriptedModel, token_text};
pub use process::{Process, command};
pub use reqwest::Method;
pub use site::{Site, Visit};
pub use stack::{ADMIN_EMAIL, ADMIN_PASSWORD, Stack, StackBuilder};
pub use tmux::Tmux;
pub use wait::{DEADLINE, eventually, within};
