//! Stoa from the outside: the real binary, Postgres and Redis, with only the model scripted.
#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic, clippy::print_stderr)]

mod access;
mod auth;
mod bad_input;
mod cli;
mod files;
mod models;
mod openai;
mod recovery;
mod runs;
mod sandbox;
mod sessions;
mod spec;
mod start;
mod streams;
mod support;
mod tools;
