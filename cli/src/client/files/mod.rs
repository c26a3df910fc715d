//! `stoa files`.

mod ignores;
mod local;
mod remote;
mod transfer;

use std::io::{IsTerminal, Write, stdout};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, ensure};
use clap::{Args, Subcommand};
use serde_json::{Value, json};
use stoa_core::sessions::Session;
use stoa_core::text::{decode, is_binary};
use stoa_core::workspaces::Workspace;
use uuid::Uuid;

use self::remote::Remote;
use super::http::{Api, Refusal};
use super::lists::Listing;
use super::output::{self, Json, field, minute};

#[derive(Args)]
pub struct Arguments {
    #[command(subcommand)]
    command: Command,
    /// A workspace's name or id. Without any of these three, it is your own default
    #[arg(long, short, global = true)]
    workspace: Option<String>,
    /// A project's name or id, for its default workspace
    #[arg(long, global = true, conflicts_with = "workspace")]
    project: Option<String>,
    /// A session's id, for its workspace
    #[arg(long, short, global = true, value_name = "ID", conflicts_with_all = ["workspace", "project"])]
    session: Option<Uuid>,
}

#[derive(Args)]
struct Transfer {
    /// The folder on this machine
    #[arg(default_value = ".")]
    local: PathBuf,
    /// The folder in the workspace. Without it, the root
    #[arg(long, value_name = "FOLDER")]
    remote: Option<String>,
    /// Copy what .gitignore and .ignore files leave out too
    #[arg(long)]
    no_ignore: bool,
    /// Replace a file even if it is newer than the one that is copied
    #[arg(long)]
    force: bool,
    /// List what would be copied, and copy nothing
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    json: Json,
}

#[derive(Subcommand)]
enum Command {
    /// List a folder of the workspace
    #[command(alias = "ls")]
    List {
        /// The folder. Without it, the root
        path: Option<String>,
        #[command(flatten)]
        listing: Listing,
    },
    /// Print a text file of the workspace
    #[command(alias = "cat")]
    Show {
        /// From the workspace's root
        path: String,
        #[command(flatten)]
        json: Json,
    },
    /// Copy a local folder's new and changed files into the workspace. Nothing is deleted
    Push(Transfer),
    /// Copy the workspace's new and changed files into a local folder. Nothing is deleted
    Pull(Transfer),
    /// Delete a file of the workspace, or a folder with all that is in it
    #[command(aliases = ["rm", "delete"])]
    Remove {
        /// From the workspace's root
        path: String,
        #[command(flatten)]
        json: Json,
    },
}

pub async fn run(Arguments { command, workspace, project, session }: Arguments) -> Result<ExitCode> {
    let api = &Api::signed_in()?;
    let id = match (api.id_of("workspaces", workspace).await?, session) {
        (Some(id), _) => id.parse()?,
        (_, Some(id)) => api.get::<Session>(&format!("sessions/{id}")).await?.workspace_id,
        _ => {
            let project = api.id_of("projects", project).await?.map(|id| id.parse()).transpose()?;
            let all: Vec<Workspace> =
                serde_json::from_value(api.list("workspaces?", usize::MAX).await?.items.into())?;
            all.iter()
                .find(|it| it.is_default && it.project_id == project)
                .ok_or_else(|| Refusal::not_found("there is no such workspace"))?
                .id
        }
    };
    let remote = Remote { api, id };
    match command {
        Command::Push(transfer) => return transfer.push(&remote).await,
        Command::Pull(transfer) => return transfer.pull(&remote).await,
        Command::List { path, listing } => {
            let cells = |it: &Value| {
                let mark = if it["kind"] == "folder" { "/" } else { "" };
                [minute(it, "modified_at"), field(it, "bytes"), field(it, "name") + mark]
            };
            let route = remote.route("files", &path.unwrap_or_default());
            listing.print(api, &route, ["CHANGED (UTC)", "BYTES", "NAME"], cells, "It is empty.").await?;
        }
        Command::Show { path, json } => {
            let bytes = remote.open(&path).await?.bytes().await?;
            let text = decode(&bytes);
            ensure!(!is_binary(&text), "{path} is not text. `stoa files pull` copies it as it is");
            if json.json {
                output::json(&json!({"path": path, "text": text}))?;
            } else {
                output::text(&text)?;
                if stdout().is_terminal() && !text.ends_with('\n') {
                    writeln!(stdout())?;
                }
            }
        }
        Command::Remove { path, json } => {
            api.delete(&remote.route("content", &path)).await?;
            json.or_line(&json!({"path": path}), "Deleted.")?;
        }
    }
    Ok(ExitCode::SUCCESS)
}
