//! Following a run to its end, through any loss of connection.

use std::cell::Cell;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use futures::StreamExt;
use reqwest::Method;
use serde_json::{Value, json};
use sse_stream::SseByteStream;
use stoa_core::events::RunEvent;
use stoa_core::messages::{Message, MessageRole};
use stoa_core::runs::{Run, RunStatus};
use uuid::Uuid;

use super::http::{self, Api, Page};
use super::transcript::Transcript;
use super::{approvals, exit, output};

const PAUSE_BEFORE_RECONNECTING: Duration = Duration::from_millis(500);
const MAX_OUTAGE: Duration = Duration::from_secs(120);

#[cfg(unix)]
pub type Interrupts = tokio::signal::unix::Signal;
#[cfg(windows)]
pub type Interrupts = tokio::signal::windows::CtrlC;

/// From now on Ctrl-C is kept for whoever asks, and does not end the process.
pub fn interrupts() -> std::io::Result<Interrupts> {
    #[cfg(unix)]
    return tokio::signal::unix::signal(tokio::signal::unix::SignalKind::interrupt());
    #[cfg(windows)]
    return tokio::signal::windows::ctrl_c();
}

/// With `interrupts`, the first cancels the run, and the second stops waiting for that.
pub async fn watch(
    api: &Api,
    (session_id, run_id): (Uuid, Uuid),
    as_json: bool,
    mut interrupts: Option<Interrupts>,
) -> Result<ExitCode> {
    let (path, is_parked) = (format!("runs/{run_id}"), Cell::new(false));
    let transcript = (!as_json).then(Transcript::default);
    let watcher = Watcher { api, path: &path, is_parked: &is_parked, transcript, last_event_id: None };
    let interrupted = async {
        let Some(interrupts) = &mut interrupts else { return std::future::pending().await };
        interrupts.recv().await;
        api.post::<Value>(&format!("{path}/cancel"), json!({})).await?;
        interrupts.recv().await;
        anyhow::Ok(())
    };
    tokio::select! {
        followed = watcher.follow() => followed?,
        interrupted = interrupted => return interrupted.map(|()| exit::CANCELLED.into()),
        never = approvals::attend(api, session_id, || is_parked.get()) => match never {},
    }

    let mut answer: Value = api.get(&path).await?;
    let run: Run = serde_json::from_value(answer.clone())?;
    if as_json {
        let newest: Page<Message> = api.get(&format!("sessions/{session_id}/messages")).await?;
        let is_reply = |it: &&Message| it.role == MessageRole::Assistant && it.run_id == Some(run.id);
        answer["text"] = newest.items.iter().rfind(is_reply).map_or("", |reply| &reply.text).into();
        output::json(&answer)?;
    }
    match run.status {
        RunStatus::Succeeded => Ok(ExitCode::SUCCESS),
        RunStatus::Cancelled => {
            output::note("The run was cancelled.");
            Ok(exit::CANCELLED.into())
        }
        _ => bail!("{}", run.error.unwrap_or_default()),
    }
}

struct Watcher<'a> {
    api: &'a Api,
    path: &'a str,
    is_parked: &'a Cell<bool>,
    transcript: Option<Transcript>,
    last_event_id: Option<String>,
}

impl Watcher<'_> {
    /// Returns after `done`.
    async fn follow(mut self) -> Result<()> {
        let mut last_contact = Instant::now();
        loop {
            match self.read_stream().await {
                Ok(true) => return Ok(()),
                Ok(false) => last_contact = Instant::now(),
                Err(error) if !http::is_passing(&error) => return Err(error),
                Err(error) if last_contact.elapsed() > MAX_OUTAGE => {
                    return Err(
                        error.context("lost sight of the run, which goes on. Try `stoa session watch`")
                    );
                }
                Err(_) => {}
            }
            tokio::time::sleep(PAUSE_BEFORE_RECONNECTING).await;
        }
    }

    /// Whether it got as far as `done`.
    async fn read_stream(&mut self) -> Result<bool> {
        let resume = |request: reqwest::RequestBuilder| match &self.last_event_id {
            Some(id) => request.header("last-event-id", id),
            None => request,
        };
        let response = self.api.send(Method::GET, &format!("{}/events", self.path), resume).await?;
        let mut frames = SseByteStream::new(response.bytes_stream());
        while let Some(Ok(frame)) = frames.next().await {
            self.last_event_id = frame.id.or(self.last_event_id.take());
            // A later release may send events that this one does not know.
            let Ok(event) = serde_json::from_str(&frame.data.unwrap_or_default()) else { continue };
            if let Some(transcript) = &mut self.transcript {
                transcript.print(&event)?;
            }
            self.is_parked.set(matches!(
                event,
                RunEvent::Waiting { .. } | RunEvent::Snapshot { status: RunStatus::Waiting, .. }
            ));
            if matches!(event, RunEvent::Done { .. }) {
                return Ok(true);
            }
        }
        Ok(false)
    }
}
