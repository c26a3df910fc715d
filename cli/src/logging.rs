//! Logs go to standard error: as JSON lines, or as text when a person is watching.

use std::io::{IsTerminal, stderr};

use anyhow::{Context, Result};
use tracing_subscriber::filter::Targets;
use tracing_subscriber::layer::SubscriberExt;
use tracing_subscriber::util::SubscriberInitExt;

use crate::settings::env;

pub fn start() -> Result<()> {
    let levels: Targets = match env::read("STOA_LOG", parse_levels)? {
        Some(levels) => levels,
        // A line for each request would bury what a person at a terminal is waiting for.
        None if stderr().is_terminal() => "warn,stoa=info,stoa_api::middleware=warn".parse()?,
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

/// Only if an address is set: the SDK would otherwise try one of its own.
pub fn start_traces(service: &'static str) -> Result<()> {
    let is_set = |name| env::text(name).map(|value| value.is_some());
    let is_wanted = is_set("OTEL_EXPORTER_OTLP_ENDPOINT")? || is_set("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT")?;
    if !is_wanted || env::choice("OTEL_SDK_DISABLED", &env::BOOLEANS)? == Some(true) {
        return Ok(());
    }
    env::choice("OTEL_EXPORTER_OTLP_PROTOCOL", &[("http/protobuf", ())])?;
    let with_content =
        env::choice("OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT", &env::BOOLEANS)? == Some(true);
    if with_content {
        tracing::warn!("traces hold everyone's prompts, replies and tool calls");
    }
    let service = (!is_set("OTEL_SERVICE_NAME")?).then_some(service);
    stoa_telemetry::traces::export(service, with_content).context("OTEL_EXPORTER_OTLP_ENDPOINT")
}

/// A bare word would be taken for a module's name, and a mistyped level would silence every other.
fn parse_levels(typed: &str) -> Result<Targets, &'static str> {
    let is_sound =
        |part: &str| part.contains('=') || part.parse::<tracing::level_filters::LevelFilter>().is_ok();
    let levels = typed.parse().ok().filter(|_| typed.split(',').all(is_sound));
    levels.ok_or("must be a level (error, warn, info, debug, trace) or a list such as warn,stoa=debug")
}
