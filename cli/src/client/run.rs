//! `stoa run`: send a message or a slash command.

use std::io::{IsTerminal, Read, stdin};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use clap::Args;
use reqwest::Method;
use serde::Deserialize;
use serde_json::{Value, json};
use stoa_core::commands::looks_like_one;
use stoa_core::models::Effort;
use stoa_core::sessions::Session;
use stoa_core::text::{decode, is_binary};
use uuid::Uuid;

use super::http::{Api, Page, Refusal, segment};
use super::output::{self, Json};
use super::watching;

const MAX_PIPED_BYTES: u64 = 10_000_000;
const PATIENCE_WITH_A_PIPE: Duration = Duration::from_secs(5);

#[derive(Args)]
pub struct Arguments {
    /// What to ask for, or a slash command. What is piped in is added to it
    prompt: Vec<String>,
    /// Go on in this session, and not in a new one
    #[arg(long, short, value_name = "ID", group = "old")]
    session: Option<Uuid>,
    /// Go on in the chat that was last updated
    #[arg(long = "continue", short, group = "old")]
    continues: bool,
    /// For a new session: a project's name or id. Without it the session is private
    #[arg(long, conflicts_with = "old")]
    project: Option<String>,
    /// A workspace's name or id
    #[arg(long)]
    workspace: Option<String>,
    /// A profile's name or id
    #[arg(long)]
    profile: Option<String>,
    /// A model's name or id
    #[arg(long, short)]
    model: Option<String>,
    /// How hard the model thinks, from none to max
    #[arg(long)]
    effort: Option<Effort>,
    /// A file or a picture to send along. It may be given several times
    #[arg(long, short, value_name = "FILE")]
    attach: Vec<PathBuf>,
    /// Print the run's and the session's ids, and leave it running
    #[arg(long, short)]
    detach: bool,
    #[command(flatten)]
    json: Json,
}

/// Of a message or of a slash command.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Outcome {
    pub run_id: Option<Uuid>,
    pub open_session_id: Option<Uuid>,
    pub notice: Option<String>,
    pub history_changed: bool,
}

pub async fn run(arguments: Arguments) -> Result<ExitCode> {
    let (api, typed, json) = (Api::signed_in()?, arguments.prompt.join(" "), arguments.json);
    for path in &arguments.attach {
        ensure!(path.is_file(), "cannot attach {}: it is not a file", path.display());
    }
    let piped = piped().await?;
    let parts = [typed.as_str(), piped.trim_end()].into_iter().filter(|part| !part.trim().is_empty());
    let text = Vec::from_iter(parts).join("\n\n");
    ensure!(!text.is_empty() || !arguments.attach.is_empty(), "the prompt is empty");
    // What comes through a pipe is data, and never a command.
    let is_command = looks_like_one(&typed);
    ensure!(!is_command || arguments.attach.is_empty(), "a slash command takes no attachments");

    let (mut session_id, is_new) = open(&api, &arguments).await?;
    let mut attachment_ids = Vec::new();
    let attached = async {
        for path in &arguments.attach {
            attachment_ids.push(attach(&api, session_id, path).await?);
        }
        anyhow::Ok(watching::interrupts()?)
    };
    let sent = match attached.await {
        Ok(interrupts) => {
            let (path, body) = if is_command {
                ("commands".into(), json!({"text": text, "session_id": session_id}))
            } else {
                (
                    format!("sessions/{session_id}/messages"),
                    json!({"text": text, "attachment_ids": attachment_ids}),
                )
            };
            api.start::<Outcome>(&path, body).await.map(|outcome| (outcome, interrupts))
        }
        Err(error) => Err(error),
    };
    let was_in_vain = match &sent {
        Ok((outcome, _)) => outcome.run_id.is_none(),
        Err(error) => !super::http::is_passing(error),
    };
    if is_new && was_in_vain {
        let _ = api.delete(&format!("sessions/{session_id}")).await;
    }
    let (Outcome { run_id, open_session_id, notice, .. }, interrupts) = sent?;
    session_id = open_session_id.unwrap_or(session_id);
    let Some(run_id) = run_id.filter(|_| !arguments.detach) else {
        let ids = run_id.map(|id| format!("Run {id} goes on. To see it: stoa session watch {session_id}"));
        let kept = Some(session_id).filter(|_| !(is_new && was_in_vain) || open_session_id.is_some());
        let answer = json!({"run_id": run_id, "session_id": kept, "notice": notice});
        return json.or_line(&answer, ids.or(notice).unwrap_or("Done.".into())).map(|()| ExitCode::SUCCESS);
    };
    notice.into_iter().for_each(output::note);
    let ended = watching::watch(&api, (session_id, run_id), json.json, Some(interrupts)).await;
    if is_new && !json.json {
        output::note(format!("To go on: stoa run --session {session_id} \"…\""));
    }
    ended
}

async fn piped() -> Result<String> {
    if stdin().is_terminal() {
        return Ok(String::new());
    }
    let mut reading = tokio::task::spawn_blocking(|| {
        let mut bytes = Vec::new();
        stdin().take(MAX_PIPED_BYTES + 1).read_to_end(&mut bytes).map(|_| bytes)
    });
    let read = match tokio::time::timeout(PATIENCE_WITH_A_PIPE, &mut reading).await {
        Ok(read) => read,
        Err(_) => {
            output::note("[waiting for the end of standard input. If there is none, add < /dev/null]");
            reading.await
        }
    };
    let bytes = read?.context("cannot read standard input")?;
    let megabytes = MAX_PIPED_BYTES / 1_000_000;
    ensure!(
        bytes.len() as u64 <= MAX_PIPED_BYTES,
        "over {megabytes} MB were piped in. Send a file with --attach"
    );
    let text = decode(&bytes).replace("\r\n", "\n");
    ensure!(!is_binary(&text), "what was piped in is not text. Send a file with --attach");
    if text.contains(char::REPLACEMENT_CHARACTER) {
        output::note("[not all of the piped text is UTF-8, so some characters have become \u{fffd}]");
    }
    Ok(text)
}

/// The session, with the choices made, and whether it is new.
async fn open(api: &Api, arguments: &Arguments) -> Result<(Uuid, bool)> {
    let Arguments { project, workspace, profile, model, effort, .. } = arguments;
    let mut old = arguments.session;
    if arguments.continues {
        let newest: Page<Session> = api.get("sessions?limit=1").await?;
        old =
            Some(newest.items.first().ok_or_else(|| Refusal::not_found("there is no chat to go on in"))?.id);
    }
    let mut choices = serde_json::Map::new();
    for (field, id) in [
        ("project_id", api.id_of("projects", project.clone()).await?),
        ("workspace_id", api.id_of("workspaces", workspace.clone()).await?),
        ("profile_id", api.id_of("profiles", profile.clone()).await?),
        ("model_id", api.id_of("models", model.clone()).await?),
        ("effort", effort.map(|it| it.to_string())),
    ] {
        choices.extend(id.map(|id| (field.to_owned(), id.into())));
    }
    let Some(id) = old else {
        return Ok((api.post::<Session>("sessions", choices.into()).await?.id, true));
    };
    if !choices.is_empty() {
        api.call::<Value>(Method::PATCH, &format!("sessions/{id}"), choices.into()).await?;
    }
    Ok((id, false))
}

async fn attach(api: &Api, session_id: Uuid, path: &Path) -> Result<Value> {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let route = format!("sessions/{session_id}/attachments?name={}", segment(&name));
    let response = api.upload(Method::POST, &route, path).await;
    let response = response.with_context(|| format!("cannot attach {}", path.display()))?;
    Ok(super::http::read::<Value>(response).await?["id"].take())
}
