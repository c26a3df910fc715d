//! Stoa from the outside: the real binary, Postgres and Redis, with only the model scripted.
#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic, clippy::print_stderr)]

mod access;
mod attachments;
mod auth;
mod bad_input;
mod cli;
mod commands;
mod exports;
mod files;
mod models;
mod openai;
mod projects;
mod recovery;
mod runs;
mod sandbox;
mod search;
mod sessions;
mod settings;
mod spec;
mod start;
mod steering;
mod streams;
mod summaries;
mod support;
mod tools;
mod web;
mod workspaces;
