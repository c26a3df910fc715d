//! `stoa import` and `stoa session import`. They read here, and send what they find a batch at a time.

mod report;
mod sending;

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use clap::Args;
use serde_json::json;
use stoa_core::imports::{Import, ImportStatus};
use stoa_core::text::shorten;
use stoa_import::Options;
use uuid::Uuid;

use super::http::Api;
use super::output;

const POLL: Duration = Duration::from_millis(200);

#[derive(Args)]
pub struct Source {
    /// Hermes' home or its state.db, a zipped home, an export, or Minions' database [default: ~/.hermes]
    path: Option<PathBuf>,
    /// Only conversations of these kinds
    #[arg(long, value_delimiter = ',', value_parser = ["chat", "cron", "subagent", "all"], ignore_case = true)]
    kind: Vec<String>,
    /// A project's name or id. Without it all that comes is private
    #[arg(long)]
    project: Option<String>,
    /// Say what would come, and change nothing
    #[arg(long)]
    dry_run: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

#[derive(Args)]
pub struct Arguments {
    #[command(flatten)]
    source: Source,
    /// Bring the keys of models and MCP servers too
    #[arg(long)]
    with_secrets: bool,
    /// List your imports instead
    #[arg(long, conflicts_with_all = ["path", "undo", "dry_run"])]
    list: bool,
    /// Remove what that import made, apart from what has been used or changed since
    #[arg(long, value_name = "ID", conflicts_with_all = ["path", "dry_run"])]
    undo: Option<Uuid>,
}

pub async fn run(Arguments { source, with_secrets, list, undo }: Arguments) -> Result<()> {
    match undo {
        Some(id) => take_back(id, source.json).await,
        None if list => report::list(source.json).await,
        None => import(source, Options { with_secrets, ..Options::default() }).await,
    }
}

pub async fn conversations(source: Source) -> Result<()> {
    import(source, Options { only_conversations: true, ..Options::default() }).await
}

async fn import(source: Source, options: Options) -> Result<()> {
    let path = source
        .path
        .or_else(|| Some(dirs::home_dir()?.join(".hermes")))
        .context("give the path of Hermes' home")?;
    let path = path.canonicalize().with_context(|| format!("cannot read {}", path.display()))?;
    let kinds = source.kind.iter().map(|kind| kind.to_lowercase().parse().ok()).collect::<Option<Vec<_>>>();
    let options = Options {
        kinds: kinds.filter(|kinds| !kinds.is_empty()),
        timezone: iana_time_zone::get_timezone().ok(),
        scratch: std::env::temp_dir(),
        ..options
    };
    let api = Api::signed_in()?;
    let new = json!({
        "name": shorten(&path.file_name().unwrap_or(path.as_os_str()).to_string_lossy(), 200),
        "project_id": api.id_of("projects", source.project).await?,
        "dry_run": source.dry_run,
        "kinds": options.kinds,
        "with_secrets": options.with_secrets,
    });
    let import = sending::send(&api, new, path, options).await?;
    report::print(&api, &import, source.json).await?;
    match import.error {
        Some(error) => bail!("{error}"),
        None => Ok(()),
    }
}

async fn take_back(id: Uuid, json: bool) -> Result<()> {
    let api = Api::signed_in()?;
    let mut import: Import = api.post(&format!("imports/{id}/undo"), json!({})).await?;
    while import.status != ImportStatus::Undone {
        tokio::time::sleep(POLL).await;
        import = api.get(&format!("imports/{id}")).await?;
    }
    let kept = api.list(&format!("imports/{id}/items?kept=true"), usize::MAX).await?.items;
    if json {
        return output::json(&json!({"id": id, "status": import.status, "kept": kept}));
    }
    if import.counts.iter().any(|counts| counts.updated > 0) {
        output::note("What this import only updated stays as it is.");
    }
    output::line(if kept.is_empty() {
        "Undone."
    } else {
        "Undone. These have been used or changed since, and were kept:"
    })?;
    kept.into_iter()
        .try_for_each(|item| output::line(format!("  {}", report::describe(&serde_json::from_value(item)?))))
}
