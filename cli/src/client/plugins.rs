//! `stoa plugin`.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::Subcommand;
use reqwest::Method;
use serde_json::{Map, Value, json};
use stoa_core::plugins::{is_bundled, plain};

use super::http::{Api, Page, Refusal, segment};
use super::plans::{Operation, Planning};
use super::{input, output};

#[derive(Subcommand)]
pub enum Command {
    /// List the plugins, and say what is wrong with any
    List {
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// Show what a plugin adds, and its settings
    Show {
        /// The plugin's name
        name: String,
        #[command(flatten)]
        json: output::Json,
    },
    /// Install a plugin
    Install {
        /// A folder or a zip, or the name of a bundled plugin
        source: PathBuf,
        #[command(flatten)]
        planning: Planning,
    },
    /// Put another version in a plugin's place
    Update {
        /// The plugin's name
        name: String,
        /// A folder or a zip. For achievements: a catalogue, or nothing to go back to the release's
        source: Option<PathBuf>,
        #[command(flatten)]
        planning: Planning,
    },
    /// Switch a plugin on
    Enable(Named),
    /// Switch a plugin off. Its files, settings and data stay
    Disable(Named),
    /// Remove a plugin, with its settings and its data
    #[command(alias = "uninstall")]
    Remove(Named),
    /// Change a plugin's settings
    Set {
        #[command(flatten)]
        plugin: Named,
        /// NAME=VALUE sets one and NAME= resets it. For NAME alone the value is asked for, or read from a pipe
        #[arg(required = true)]
        settings: Vec<String>,
    },
    /// Check every installed plugin again
    Rescan(Planning),
}

#[derive(clap::Args)]
pub struct Named {
    /// The plugin's name
    name: String,
    #[command(flatten)]
    planning: Planning,
}

pub async fn run(command: Command) -> Result<ExitCode> {
    let about =
        |method, name: &str, rest: &str| Operation::new(method, format!("plugins/{}{rest}", segment(name)));
    let (planning, operation) = match command {
        Command::List { json } => return list(json).await.map(|()| ExitCode::SUCCESS),
        Command::Show { name, json } => return show(&name, json).await.map(|()| ExitCode::SUCCESS),
        Command::Install { source, planning } => {
            let install = Operation::new(Method::POST, "plugins");
            match source.to_str().filter(|name| is_bundled(name)) {
                Some(name) => (planning, Ok(install.with("bundled", Some(name.into())))),
                None => (planning, install.with_upload(&source)),
            }
        }
        Command::Update { name, source, planning } => {
            let update = about(Method::PUT, &name, "");
            match source {
                Some(source) => (planning, update.with_upload(&source)),
                None => {
                    let update = Some(update).filter(|_| is_bundled(&name));
                    (planning, update.context("give the plugin's name, and then its folder or zip"))
                }
            }
        }
        Command::Enable(Named { name, planning }) => (planning, Ok(about(Method::POST, &name, "/enable"))),
        Command::Disable(Named { name, planning }) => (planning, Ok(about(Method::POST, &name, "/disable"))),
        Command::Remove(Named { name, planning }) => (planning, Ok(about(Method::DELETE, &name, ""))),
        Command::Set { plugin: Named { name, planning }, settings } => {
            let values = settings.iter().map(|typed| setting(typed)).collect::<Result<Map<_, _>>>();
            let patch =
                |values| about(Method::PATCH, &name, "/settings").with_json(json!({"values": values}));
            (planning, values.map(patch))
        }
        Command::Rescan(planning) => (planning, Ok(Operation::new(Method::POST, "plugins/rescan"))),
    };
    planning.carry_out(async |_| operation).await
}

fn setting(typed: &str) -> Result<(String, Value)> {
    let (name, value) = match typed.split_once('=') {
        Some((name, value)) => (name, value.to_owned()),
        None => {
            let answer = input::secret(&format!("{typed}: "))?;
            (typed, answer.with_context(|| format!("the input has no line for {typed}"))?)
        }
    };
    Ok((name.trim().into(), Some(value).filter(|value| !value.is_empty()).into()))
}

async fn list(json: bool) -> Result<()> {
    let Page { items, .. }: Page<Value> = Api::signed_in()?.get("plugins").await?;
    if json {
        return output::json(&json!({"items": items, "next_cursor": null}));
    }
    let row = |plugin: &Value| {
        let [name, version, status, description] =
            ["name", "version", "status", "description"].map(|it| plain(&plugin[it]));
        let kind = if plugin["is_bundled"] == true { " (bundled)" } else { "" };
        [name + kind, version, status.replace('_', " "), output::cell(&description)]
    };
    output::table(["NAME", "VERSION", "STATUS", "DESCRIPTION"], items.iter().map(row))?;
    let mut broken = items.iter().filter_map(|it| Some((plain(&it["name"]), it["error"].as_str()?)));
    broken.try_for_each(|(name, error)| output::line(format!("\n{name}: {error}")))
}

async fn show(name: &str, json: output::Json) -> Result<()> {
    let Page { items, .. }: Page<Value> = Api::signed_in()?.get("plugins").await?;
    let plugin = items.iter().find(|it| plain(&it["name"]).eq_ignore_ascii_case(name.trim()));
    let plugin = plugin.ok_or_else(|| Refusal::not_found(format!("there is no plugin called {name:?}")))?;
    let all = |key: &str| plugin[key].as_array().into_iter().flatten();
    let [name, version, status] = ["name", "version", "status"].map(|it| plain(&plugin[it]));
    let mut lines = vec![format!("{name} {version}, {}", status.replace('_', " "))];
    lines.extend(["description", "error"].map(|it| output::field(plugin, it)));
    lines.extend(all("notes").map(plain));
    let parts =
        [("Skill", "skills"), ("Command", "commands"), ("MCP server", "mcp_servers"), ("Hook", "hooks")];
    lines.extend(
        parts.iter().flat_map(|(kind, key)| all(key).map(move |it| format!("{kind}: {}", plain(it)))),
    );
    lines.extend(all("settings").map(|setting| {
        let value = match (setting["is_set"] == true, &setting["value"], &setting["default"]) {
            (true, Value::Null, _) => "(a secret)".into(),
            (true, value, _) => value.to_string(),
            (false, _, Value::Null) => "(not set)".into(),
            (false, _, default) => format!("{default} (the default)"),
        };
        format!("Setting: {} = {value}", plain(&setting["name"]))
    }));
    lines.retain(|line| !line.is_empty());
    json.or_line(plugin, lines.join("\n"))
}
