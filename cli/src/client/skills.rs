//! `stoa skill`.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result, bail};
use clap::{Args, Subcommand};
use reqwest::Method;
use serde_json::{Value, json};
use stoa_core::plugins::plain;
use uuid::Uuid;

use super::http::{Api, Refusal};
use super::plans::{Operation, Planning};
use super::{output, registry};

#[derive(Subcommand)]
pub enum Command {
    /// List the skills that you can see
    List(Listing),
    /// Print a skill's SKILL.md
    Show {
        #[command(flatten)]
        skill: Named,
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    #[command(flatten)]
    Registry(registry::Command),
    /// Install a skill from the registry
    Install {
        #[command(flatten)]
        release: registry::Release,
        #[command(flatten)]
        place: Place,
        #[command(flatten)]
        planning: Planning,
    },
    /// List the skills for which the registry has another version
    #[command(alias = "outdated")]
    Updates(Listing),
    /// Update a skill from the registry. A dry run shows the differences
    Update {
        #[command(flatten)]
        skill: Named,
        /// The latest unless given
        #[arg(long)]
        version: Option<String>,
        #[command(flatten)]
        planning: Planning,
    },
    /// Import the skills in a folder or a zip, or one SKILL.md
    Import {
        /// The folder, the zip or the file
        path: PathBuf,
        #[command(flatten)]
        place: Place,
        #[command(flatten)]
        planning: Planning,
    },
    /// Save a skill as a zip
    Export {
        #[command(flatten)]
        skill: Named,
        /// Where to save it. NAME.zip unless given, if that does not exist
        #[arg(long, short)]
        output: Option<PathBuf>,
        #[command(flatten)]
        json: output::Json,
    },
    /// Delete a skill with its files
    #[command(aliases = ["uninstall", "delete"])]
    Remove {
        #[command(flatten)]
        skill: Named,
        #[command(flatten)]
        planning: Planning,
    },
}

#[derive(Args)]
pub struct Place {
    /// A project's name or id
    #[arg(long)]
    project: Option<String>,
    /// The whole team's
    #[arg(long, conflicts_with = "project")]
    team: bool,
}

#[derive(Args)]
pub struct Named {
    /// Its name or id. It is your own, unless --project or --team is given
    name: String,
    #[command(flatten)]
    place: Place,
}

#[derive(Args)]
pub struct Listing {
    #[command(flatten)]
    place: Place,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub async fn run(command: Command) -> Result<ExitCode> {
    match command {
        Command::Install { mut release, place, planning } => {
            let may_ask = planning.may_ask();
            let prepare = async |api: &Api| {
                if may_ask {
                    release.show(api).await?;
                }
                let mut wanted = json!(release);
                wanted["scope_id"] = place.scope_id(api).await?.into();
                Ok(Operation::new(Method::POST, "skills/install").with_json(wanted).foreign())
            };
            return planning.carry_out(prepare).await;
        }
        Command::Update { skill, version, planning } => {
            let prepare = async |api: &Api| {
                Ok(Operation::new(Method::POST, skill.route(api).await? + "/update")
                    .with_json(json!({"version": version}))
                    .foreign())
            };
            return planning.carry_out(prepare).await;
        }
        Command::Import { path, place, planning } => {
            let prepare = async |api: &Api| {
                Operation::new(Method::POST, "skills/import")
                    .with("scope_id", place.scope_id(api).await?)
                    .with_upload(&path)
            };
            return planning.carry_out(prepare).await;
        }
        Command::Remove { skill, planning } => {
            return planning
                .carry_out(async |api| Ok(Operation::new(Method::DELETE, skill.route(api).await?)))
                .await;
        }
        Command::List(listing) => {
            let row = |skill: &Value| {
                let origin = &skill["origin"];
                let source = origin["version"].as_str().map_or_else(
                    || origin["kind"].as_str().unwrap_or_default().to_owned(),
                    |version| format!("{}/{} {version}", plain(&origin["owner"]), plain(&origin["slug"])),
                );
                [plain(&skill["name"]), plain(&skill["scope"]["kind"]), source, plain(&skill["description"])]
            };
            listing.print("skills", ["NAME", "OWNER", "FROM", "DESCRIPTION"], row).await?;
        }
        Command::Updates(listing) => {
            let row = |update: &Value| {
                let (skill, edits) =
                    (&update["skill"], (update["has_local_edits"] == true).then_some("edited here"));
                let latest = update["latest_version"].as_str().unwrap_or("?").to_owned();
                let note = update["error"].as_str().or(edits).unwrap_or_default().to_owned();
                [
                    plain(&skill["name"]),
                    plain(&skill["scope"]["kind"]),
                    plain(&skill["origin"]["version"]),
                    latest,
                    note,
                ]
            };
            listing.print("skills/updates", ["NAME", "OWNER", "INSTALLED", "LATEST", "NOTE"], row).await?;
        }
        Command::Show { skill, json } => {
            let api = &Api::signed_in()?;
            let route = skill.route(api).await?;
            let skill: Value = api.get(&route).await?;
            if json { output::json(&skill) } else { output::line(plain(&skill["content"]).trim_end()) }?;
        }
        Command::Export { skill, output, json } => export(skill, output, json).await?,
        Command::Registry(command) => registry::run(&Api::signed_in()?, command).await?,
    }
    Ok(ExitCode::SUCCESS)
}

async fn export(skill: Named, path: Option<PathBuf>, json: output::Json) -> Result<()> {
    let api = &Api::signed_in()?;
    let route = skill.route(api).await? + "/archive";
    let zip = api.send(Method::GET, &route, |request| request).await?.bytes().await?;
    let (may_replace, path) = (path.is_some(), path.unwrap_or_else(|| format!("{}.zip", skill.name).into()));
    if path.exists() && !may_replace {
        bail!("{} exists. Name it with --output to replace it", path.display());
    }
    std::fs::write(&path, zip).with_context(|| format!("cannot write {}", path.display()))?;
    json.or_line(&json!({"path": path}), path.display().to_string())
}

impl Place {
    async fn scope_id(&self, api: &Api) -> Result<Option<String>> {
        if self.team {
            Ok(Some(Uuid::nil().to_string()))
        } else {
            api.id_of("projects", self.project.clone()).await
        }
    }

    /// Without a place, those of every scope.
    async fn list(&self, api: &Api, route: &str) -> Result<Vec<Value>> {
        let filter = self.scope_id(api).await?.map(|id| format!("scope_id={id}")).unwrap_or_default();
        Ok(api.list(&format!("{route}?{filter}"), usize::MAX).await?.items)
    }
}

impl Named {
    /// A name alone never reaches a shared skill, so that nobody deletes the team's by mistake.
    async fn route(&self, api: &Api) -> Result<String> {
        if let Ok(id) = self.name.parse::<Uuid>() {
            return Ok(format!("skills/{id}"));
        }
        let mut namesakes = self.place.list(api, "skills").await?;
        namesakes.retain(|skill| plain(&skill["name"]).eq_ignore_ascii_case(self.name.trim()));
        let is_placed = self.place.team || self.place.project.is_some();
        match namesakes.iter().find(|skill| is_placed || skill["scope"]["kind"] == "user") {
            Some(skill) => Ok(format!("skills/{}", plain(&skill["id"]))),
            None if namesakes.is_empty() => {
                bail!(Refusal::not_found(format!("there is no skill called {:?}", self.name)))
            }
            None => bail!("{} is not your own. Say whose it is with --project or --team", self.name),
        }
    }
}

impl Listing {
    async fn print<const N: usize>(
        self,
        route: &str,
        heading: [&str; N],
        row: impl Fn(&Value) -> [String; N],
    ) -> Result<()> {
        let items = self.place.list(&Api::signed_in()?, route).await?;
        if self.json {
            return output::json(&json!({"items": items, "next_cursor": null}));
        }
        output::table(heading, items.iter().map(|item| row(item).map(|cell| output::cell(&cell))))
    }
}
