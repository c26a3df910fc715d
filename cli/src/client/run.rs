//! `stoa run`: send a message, and follow its run to the end through any loss of connection.

use std::process::ExitCode;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use clap::Args;
use futures::StreamExt;
use reqwest::Method;
use serde_json::{Value, json};
use sse_stream::SseByteStream;
use stoa_core::events::RunEvent;
use stoa_core::messages::{Message, MessageRole};
use stoa_core::runs::{Run, RunStatus};
use stoa_core::sessions::Session;
use tokio::signal::unix::{SignalKind, signal};
use uuid::Uuid;

use super::http::{self, Api, Page};
use super::output;
use super::transcript::Transcript;

const PAUSE_BEFORE_RECONNECTING: Duration = Duration::from_millis(500);
const MAX_OUTAGE: Duration = Duration::from_secs(120);
const EXIT_CANCELLED: u8 = 130;

#[derive(Args)]
pub struct Arguments {
    /// What to ask for
    #[arg(required = true)]
    prompt: Vec<String>,
    /// Go on in this session, and not in a new one
    #[arg(long, value_name = "ID")]
    session: Option<Uuid>,
    /// Print nothing until the end, and then the run and its last reply as JSON
    #[arg(long)]
    json: bool,
}

pub async fn run(arguments: Arguments) -> Result<ExitCode> {
    let (mut api, text) = (Api::signed_in()?, arguments.prompt.join(" "));
    if text.trim().is_empty() {
        bail!("the prompt is empty");
    }
    let session_id = match arguments.session {
        Some(id) => id,
        None => api.post::<Session>("sessions", json!({})).await?.id,
    };
    let mut interrupts = signal(SignalKind::interrupt())?;
    let sent: Value = api.post(&format!("sessions/{session_id}/messages"), json!({"text": text})).await?;
    let run_path = format!("runs/{}", sent["run_id"].as_str().context("the answer names no run")?);

    let mut watcher =
        Watcher { transcript: (!arguments.json).then(Transcript::default), last_event_id: None };
    let mut is_cancelling = false;
    loop {
        tokio::select! {
            followed = watcher.follow(&mut api, &run_path) => break followed?,
            _ = interrupts.recv() => {}
        }
        if std::mem::replace(&mut is_cancelling, true) {
            return Ok(EXIT_CANCELLED.into());
        }
        api.post::<Value>(&format!("{run_path}/cancel"), json!({})).await?;
    }

    let mut answer: Value = api.get(&run_path).await?;
    let run: Run = serde_json::from_value(answer.clone())?;
    if arguments.json {
        let newest: Page<Message> = api.get(&format!("sessions/{session_id}/messages")).await?;
        let is_reply =
            |message: &&Message| message.role == MessageRole::Assistant && message.run_id == Some(run.id);
        answer["text"] = newest.items.iter().rfind(is_reply).map_or("", |reply| &reply.text).into();
        output::json(&answer)?;
    } else if arguments.session.is_none() {
        output::note(format!("To go on: stoa run --session {session_id} \"…\""));
    }
    match run.status {
        RunStatus::Succeeded => Ok(ExitCode::SUCCESS),
        RunStatus::Cancelled => {
            output::note("The run was cancelled.");
            Ok(EXIT_CANCELLED.into())
        }
        _ => bail!("{}", run.error.unwrap_or_default()),
    }
}

struct Watcher {
    transcript: Option<Transcript>,
    last_event_id: Option<String>,
}

impl Watcher {
    /// Returns after `done`. It can be dropped and called again without losing an event.
    async fn follow(&mut self, api: &mut Api, run_path: &str) -> Result<()> {
        let mut last_contact = Instant::now();
        loop {
            match self.read_stream(api, run_path).await {
                Ok(true) => return Ok(()),
                Ok(false) => last_contact = Instant::now(),
                Err(error) if !http::is_passing(&error) => return Err(error),
                Err(error) if last_contact.elapsed() > MAX_OUTAGE => {
                    return Err(error.context(format!("lost sight of {run_path}, which goes on")));
                }
                Err(_) => {}
            }
            tokio::time::sleep(PAUSE_BEFORE_RECONNECTING).await;
        }
    }

    /// Whether it got as far as `done`.
    async fn read_stream(&mut self, api: &mut Api, run_path: &str) -> Result<bool> {
        let resume = |request: reqwest::RequestBuilder| match &self.last_event_id {
            Some(id) => request.header("last-event-id", id),
            None => request,
        };
        let response = api.send(Method::GET, &format!("{run_path}/events"), resume).await?;
        let mut frames = SseByteStream::new(response.bytes_stream());
        while let Some(Ok(frame)) = frames.next().await {
            self.last_event_id = frame.id.or(self.last_event_id.take());
            // A later release may send events that this one does not know.
            let Ok(event) = serde_json::from_str(&frame.data.unwrap_or_default()) else { continue };
            if let Some(transcript) = &mut self.transcript {
                transcript.print(&event)?;
            }
            if matches!(event, RunEvent::Done { .. }) {
                return Ok(true);
            }
        }
        Ok(false)
    }
}
