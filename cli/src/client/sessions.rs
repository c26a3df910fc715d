//! `stoa session`.

use anyhow::Result;
use clap::Subcommand;
use serde::Deserialize;
use serde_json::{Value, json};
use stoa_core::messages::Message;
use stoa_core::runs::{Run, RunStatus};
use stoa_core::sessions::Session;
use stoa_core::text::shorten;
use uuid::Uuid;

use super::http::Api;
use super::transcript::describe;
use super::{imports, output};

const TITLE_CHARS: usize = 60;
const UNTITLED: &str = "(untitled)";

#[derive(Subcommand)]
pub enum Command {
    /// List sessions, the most recently updated first
    List {
        #[arg(long, default_value = "chat", value_parser = ["chat", "cron", "subagent", "api", "all"])]
        kind: String,
        #[arg(long, default_value = "false", default_missing_value = "true", num_args = 0..=1,
            value_parser = ["true", "false", "all"])]
        archived: String,
        /// The most to list
        #[arg(long, default_value = "50")]
        limit: std::num::NonZeroUsize,
        #[arg(long)]
        json: bool,
    },
    /// Print a session's messages, uncut
    Show {
        id: Uuid,
        #[arg(long)]
        json: bool,
    },
    /// Bring in conversations from Hermes, hermes-webui or Minions. `stoa import` brings the rest too
    Import(imports::Source),
}

#[derive(Deserialize)]
struct Export {
    title: Option<String>,
    messages: Vec<Message>,
}

pub async fn run(command: Command) -> Result<()> {
    let mut api = Api::signed_in()?;
    match command {
        Command::List { kind, archived, limit, json } => {
            let found = api.list(&format!("sessions?kind={kind}&archived={archived}"), limit.get()).await?;
            if json {
                output::json(&json!({"items": found.items, "next_cursor": found.next_cursor}))
            } else {
                print_table(serde_json::from_value(found.items.into())?)
            }
        }
        Command::Import(source) => imports::conversations(source).await,
        Command::Show { id, json } => {
            let export: Value = api.get(&format!("sessions/{id}/export?format=json")).await?;
            if json {
                return output::json(&export);
            }
            let runs = api.list(&format!("sessions/{id}/runs?"), usize::MAX).await?;
            print_messages(serde_json::from_value(export)?, serde_json::from_value(runs.items.into())?)
        }
    }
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
