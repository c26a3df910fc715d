//! `stoa session`.

use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::{Args, Subcommand};
use reqwest::Method;
use serde::Deserialize;
use serde_json::{Value, json};
use stoa_core::messages::Message;
use stoa_core::runs::{Run, RunStatus};
use stoa_core::sessions::Session;
use stoa_core::text::shorten;
use uuid::Uuid;

use super::http::Api;
use super::output::{self, Json};
use super::transcript::describe;
use super::{imports, watching};

const TITLE_CHARS: usize = 60;
pub const UNTITLED: &str = "(untitled)";

#[derive(Args)]
pub struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(Args)]
struct One {
    /// The session's id
    id: Uuid,
    #[command(flatten)]
    json: Json,
}

#[derive(Subcommand)]
enum Command {
    /// List sessions, the most recently updated first
    List {
        /// Which to list
        #[arg(long, default_value = "chat", value_parser = ["chat", "cron", "subagent", "api", "all"])]
        kind: String,
        /// Whether to list the archived ones
        #[arg(long, default_value = "false", default_missing_value = "true", num_args = 0..=1,
            value_parser = ["true", "false", "all"])]
        archived: String,
        /// A project's name or id
        #[arg(long)]
        project: Option<String>,
        /// The most to list
        #[arg(long, default_value = "50")]
        limit: std::num::NonZeroUsize,
        #[command(flatten)]
        json: Json,
    },
    /// Print a session's messages, uncut
    Show(One),
    /// Follow a session's unfinished run, or print its last. Ctrl-C leaves it running
    Watch(One),
    /// Cancel a session's unfinished runs
    Stop(One),
    /// Give a session another title
    Rename {
        #[command(flatten)]
        one: One,
        /// The new title
        #[arg(required = true)]
        title: Vec<String>,
    },
    /// Keep a session at the top of your list
    Pin(One),
    /// Let a session take its ordinary place again
    Unpin(One),
    /// Take a session out of the list
    Archive(One),
    /// Bring a session back into the list
    Unarchive(One),
    /// Copy a session, to go on in two ways
    Fork(One),
    /// Delete a session for good
    #[command(alias = "remove")]
    Delete(One),
    /// Bring in conversations from Hermes, hermes-webui or Minions. `stoa import` brings the rest too
    Import(imports::Source),
}

#[derive(Deserialize)]
struct Export {
    title: Option<String>,
    messages: Vec<Message>,
}

pub async fn run(Arguments { command }: Arguments) -> Result<ExitCode> {
    let api = &Api::signed_in()?;
    let change = async |One { id, json }: One, method: Method, rest: &str, body: Value, done: &str| {
        let changed: Value = api.call(method, &format!("sessions/{id}{rest}"), body).await?;
        json.or_line(&if changed.is_null() { json!({"id": id}) } else { changed }, done)
    };
    match command {
        Command::List { kind, archived, project, limit, json } => {
            let project = api.id_of("projects", project).await?.unwrap_or_default();
            let path = format!("sessions?kind={kind}&archived={archived}&project_id={project}");
            let found = api.list(&path, limit.get()).await?;
            if json.json {
                output::json(&found)
            } else {
                print_table(serde_json::from_value(found.items.into())?)
            }
        }
        Command::Import(source) => imports::conversations(source).await,
        Command::Show(One { id, json }) => {
            let export: Value = api.get(&format!("sessions/{id}/export?format=json")).await?;
            if json.json {
                output::json(&export)
            } else {
                let runs = api.list(&format!("sessions/{id}/runs?"), usize::MAX).await?;
                print_messages(serde_json::from_value(export)?, serde_json::from_value(runs.items.into())?)
            }
        }
        Command::Watch(One { id, json }) => {
            let run = match unfinished(api, id).await?.pop() {
                Some(run) => run,
                None => {
                    let all = runs(api, &format!("sessions/{id}/runs?")).await?;
                    all.into_iter().max_by_key(|run| run.id).context("this session has had no run")?
                }
            };
            return watching::watch(api, (id, run.id), json.json, None).await;
        }
        Command::Stop(One { id, json }) => {
            let mut cancelled = Vec::<Value>::new();
            for run in unfinished(api, id).await? {
                cancelled.push(api.post(&format!("runs/{}/cancel", run.id), json!({})).await?);
            }
            let done = if cancelled.is_empty() { "Nothing was running." } else { "Stopped." };
            json.or_line(&json!({"items": cancelled}), done)
        }
        Command::Rename { one, title } => {
            change(one, Method::PATCH, "", json!({"title": title.join(" ")}), "Renamed.").await
        }
        Command::Pin(one) => change(one, Method::PUT, "/pin", Value::Null, "Pinned.").await,
        Command::Unpin(one) => change(one, Method::DELETE, "/pin", Value::Null, "Unpinned.").await,
        Command::Archive(one) => change(one, Method::PATCH, "", json!({"archived": true}), "Archived.").await,
        Command::Unarchive(one) => {
            change(one, Method::PATCH, "", json!({"archived": false}), "It is back in the list.").await
        }
        Command::Delete(one) => change(one, Method::DELETE, "", Value::Null, "Deleted.").await,
        Command::Fork(One { id, json }) => {
            let fork: Value = api.post(&format!("sessions/{id}/fork"), json!({})).await?;
            json.or_line(&fork, output::field(&fork, "id"))
        }
    }
    .map(|()| ExitCode::SUCCESS)
}

async fn runs(api: &Api, path: &str) -> Result<Vec<Run>> {
    Ok(serde_json::from_value(api.list(path, usize::MAX).await?.items.into())?)
}

/// The newest first, so that cancelling them in turn starts none.
async fn unfinished(api: &Api, id: Uuid) -> Result<Vec<Run>> {
    let mut runs = runs(api, &format!("sessions/{id}/runs?unfinished=true")).await?;
    runs.sort_by_key(|run| std::cmp::Reverse(run.id));
    Ok(runs)
}

fn print_table(sessions: Vec<Session>) -> Result<()> {
    if sessions.is_empty() {
        output::note("No sessions. `stoa run \"…\"` starts one.");
        return Ok(());
    }
    let cells = |session: Session| {
        [
            session.id.to_string(),
            session.updated_at.format("%Y-%m-%d %H:%M").to_string(),
            session.kind.to_string(),
            session.message_count.to_string(),
            shorten(session.title.as_deref().unwrap_or(UNTITLED), TITLE_CHARS).into_owned(),
        ]
    };
    output::table(["ID", "UPDATED (UTC)", "KIND", "MESSAGES", "TITLE"], sessions.into_iter().map(cells))
}

fn print_messages(export: Export, runs: Vec<Run>) -> Result<()> {
    output::line(export.title.as_deref().unwrap_or(UNTITLED))?;
    let mut messages = export.messages.into_iter().filter(|message| !message.replaced).peekable();
    while let Some(message) = messages.next() {
        let speaker =
            message.tool.map_or(message.role.to_string(), |tool| format!("{} {}", tool.name, tool.outcome));
        output::line(format!("\n── {speaker}, {} UTC", message.created_at.format("%Y-%m-%d %H:%M:%S")))?;
        if !message.text.is_empty() {
            output::line(message.text.trim_end())?;
        }
        message.tool_calls.iter().try_for_each(|call| output::line(format!("→ {}", describe(call))))?;
        let is_last_of_run = messages.peek().is_none_or(|next| next.run_id != message.run_id);
        let run = runs.iter().find(|run| is_last_of_run && Some(run.id) == message.run_id);
        if let Some(run) = run.filter(|run| run.status != RunStatus::Succeeded) {
            output::line(format!(
                "\n── {}{}",
                run.status,
                run.error.as_ref().map(|it| format!(": {it}")).unwrap_or_default()
            ))?;
        }
    }
    Ok(())
}
