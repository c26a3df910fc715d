//! `stoa achievements`.

use std::io::{IsTerminal, Write, stdout};
use std::time::Duration;

use anyhow::{Context, Result, bail};
use reqwest::Method;
use serde_json::{Value, json};
use stoa_achievements::command::Command;
use stoa_achievements::text::{self, Style};
use stoa_achievements::{AchievementSummary, Achievements};

use super::http::{Api, read, segment};
use super::output;
use super::progress::Bar;

const POLL: Duration = Duration::from_millis(200);
/// How long a read waits for the newest messages to be counted.
const POLLS_FOR_A_READ: usize = 50;

#[derive(clap::Args)]
pub struct Arguments {
    /// Without one, a summary and the top five
    #[command(subcommand)]
    command: Option<Command>,
    /// Print JSON
    #[arg(long, global = true)]
    json: bool,
}

pub async fn run(Arguments { command, json }: Arguments) -> Result<()> {
    let api = Api::signed_in()?;
    if matches!(command, Some(Command::Rescan)) {
        api.post::<Value>("achievements/rescan", json!({})).await?;
        wait_for_counts(&api, usize::MAX).await?;
    } else {
        wait_for_counts(&api, POLLS_FOR_A_READ).await?;
    }
    let style = match (stdout().is_terminal(), std::env::var_os("NO_COLOR").is_some_and(|it| !it.is_empty()))
    {
        (false, _) => Style::Plain,
        (true, true) => Style::Bars,
        (true, false) => Style::Colour,
    };
    let (answer, text): (Value, String) = match command {
        None | Some(Command::Rescan) => {
            let summary: AchievementSummary = api.get("achievements/summary").await?;
            let all: Achievements = api.get("achievements").await?;
            (json!(summary), text::overview(&summary, all.achievements, style))
        }
        Some(Command::List(filter)) => {
            let found: Achievements =
                read(api.send(Method::GET, "achievements", |it| it.query(&filter)).await?).await?;
            (json!(found), text::list(&found, style))
        }
        Some(Command::Show { id }) => {
            let badge = api.get(&format!("achievements/{}", segment(&id.join(" ")))).await?;
            (json!(badge), text::detail(&badge, style))
        }
        Some(Command::Export { mut options, output }) => {
            let extension = output.as_ref().and_then(|path| path.extension()?.to_str());
            options.format = options.format.or_else(|| clap::ValueEnum::from_str(extension?, true).ok());
            let export =
                api.send(Method::GET, "achievements/export", |it| it.query(&options)).await?.text().await?;
            return match output {
                Some(path) => {
                    std::fs::write(&path, export).with_context(|| format!("cannot write {}", path.display()))
                }
                None => output::text(&export),
            };
        }
    };
    // The text's only escape sequences are its own colours.
    if json { output::json(&answer) } else { Ok(writeln!(stdout(), "{text}")?) }
}

async fn wait_for_counts(api: &Api, polls: usize) -> Result<()> {
    let bar = Bar::new("Counting");
    for _ in 0..polls {
        let status: Value = api.get("achievements/scan-status").await?;
        match (status["state"].as_str(), status["last_error"].as_str()) {
            (Some("running"), _) => {
                bar.show(status["done"].as_u64().unwrap_or(0), status["total"].as_u64().unwrap_or(0))
            }
            (_, Some(error)) if polls == usize::MAX => bail!("{error}"),
            (_, None) if status["is_stale"] == true && polls < usize::MAX => {}
            _ => return Ok(()),
        }
        tokio::time::sleep(POLL).await;
    }
    drop(bar);
    output::note("Your newest messages have not been counted yet.");
    Ok(())
}
