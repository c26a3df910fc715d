//! The commands of `stoa skill` that look into the registry.

use std::num::NonZeroUsize;

use anyhow::Result;
use clap::Subcommand;
use reqwest::Method;
use serde_json::{Value, json};
use stoa_core::plugins::plain;

use super::http::{Api, read, segment};
use super::output;

#[derive(Subcommand)]
pub enum Command {
    /// Search the registry, or with no words browse it
    #[command(alias = "browse")]
    Search {
        /// What to look for
        words: Vec<String>,
        /// The order in which to browse
        #[arg(long, default_value = "recommended", value_parser = ["recommended", "trending", "downloads", "stars", "updated", "name"])]
        sort: String,
        /// The most to list
        #[arg(long, default_value = "25")]
        limit: NonZeroUsize,
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// Read a skill in the registry, with the verdict of its scan
    Inspect {
        #[command(flatten)]
        release: Release,
        /// Another of its files than SKILL.md
        #[arg(long)]
        path: Option<String>,
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// Show the registry's address, or as an admin set it
    Registry {
        /// Such as https://clawhub.ai, or "none"
        url: Option<String>,
        #[command(flatten)]
        json: output::Json,
    },
}

#[derive(clap::Args, serde::Serialize)]
pub struct Release {
    /// Its slug, or OWNER/SLUG
    slug: String,
    /// Needed where several have a skill of this slug
    #[arg(long)]
    owner: Option<String>,
    /// The latest unless given
    #[arg(long)]
    version: Option<String>,
}

impl Release {
    async fn listing(&self, api: &Api, path: Option<String>) -> Result<Value> {
        let route = format!("registry/skills/{}", segment(&self.slug));
        let query = [("owner", &self.owner), ("version", &self.version), ("path", &path)];
        read(api.send(Method::GET, &route, |it| it.query(&query)).await?).await
    }

    /// Shows its text and its verdict, and from then on means the version that was shown.
    pub async fn show(&mut self, api: &Api) -> Result<()> {
        let listing = self.listing(api, None).await?;
        output::note(describe(&listing) + "\n");
        self.version = listing["version"].as_str().map(str::to_owned);
        Ok(())
    }
}

pub async fn run(api: &Api, command: Command) -> Result<()> {
    match command {
        Command::Search { words, sort, limit, json } => {
            let route = format!("registry/skills?sort={sort}&q={}", segment(&words.join(" ")));
            let page = api.list(&route, limit.get()).await?;
            if json {
                return output::json(&json!({"items": page.items, "next_cursor": page.next_cursor}));
            }
            let row = |skill: &Value| {
                let text = |name: &str| output::cell(skill[name].as_str().unwrap_or_default());
                let owner = skill["owner"].as_str().map(|owner| format!("{owner}/")).unwrap_or_default();
                [output::cell(&(owner + &text("slug"))), text("version"), text("summary")]
            };
            output::table(["SLUG", "VERSION", "SUMMARY"], page.items.iter().map(row))
        }
        Command::Inspect { release, path, json } => {
            let listing = release.listing(api, path).await?;
            if json { output::json(&listing) } else { output::line(describe(&listing)) }
        }
        Command::Registry { url, json } => {
            let settings: Value = match url {
                Some(url) => {
                    let patch = json!({"skill_registry_url": Some(url).filter(|url| url != "none")});
                    read(api.send(Method::PATCH, "team/settings", |it| it.json(&patch)).await?).await?
                }
                None => api.get("team/settings").await?,
            };
            let url = &settings["skill_registry_url"];
            json.or_line(&json!({"url": url}), url.as_str().unwrap_or("No registry is set."))
        }
    }
}

fn describe(listing: &Value) -> String {
    let [owner, slug, version, verdict, url] =
        ["owner", "slug", "version", "verdict", "url"].map(|name| plain(&listing[name]).replace('\n', " "));
    let files = Vec::from_iter(
        listing["files"].as_array().into_iter().flatten().map(|it| output::cell(&plain(&it["path"]))),
    );
    let content =
        listing["content"].as_str().unwrap_or("The file is not text, or the registry keeps it back.");
    format!(
        "{owner}/{slug} {version}\nScan: {verdict}\nPage: {url}\nFiles: {}\n\n{}",
        files.join(", "),
        content.trim_end()
    )
}
