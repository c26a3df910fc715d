//! Logs go to standard error: as JSON lines, or as text when a person is watching.

use std::io::{IsTerminal, stderr};

use anyhow::Result;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::layer::SubscriberExt;
use tracing_subscriber::util::SubscriberInitExt;

use crate::settings::env;

pub fn start() -> Result<()> {
    let levels: Targets = match env::read("STOA_LOG", parse_levels)? {
        Some(levels) => levels,
        None => "warn,stoa=info".parse()?,
    };
    let as_text = env::choice("STOA_LOG_FORMAT", &[("text", true), ("json", false)])?;
    let (registry, lines) =
        (tracing_subscriber::registry().with(levels), tracing_subscriber::fmt::layer().with_writer(stderr));
    if as_text.unwrap_or(stderr().is_terminal()) {
        registry.with(lines.with_target(false).with_ansi(stderr().is_terminal())).try_init()?;
    } else {
        registry.with(lines.json().flatten_event(true).with_span_list(false)).try_init()?;
    }
    Ok(())
}

/// A bare word would be taken for a module's name, and a mistyped level would silence every other.
fn parse_levels(typed: &str) -> Result<Targets, &'static str> {
    let is_sound =
        |part: &str| part.contains('=') || part.parse::<tracing::level_filters::LevelFilter>().is_ok();
    let levels = typed.parse().ok().filter(|_| typed.split(',').all(is_sound));
    levels.ok_or("must be a level (error, warn, info, debug, trace) or a list such as warn,stoa=debug")
}
