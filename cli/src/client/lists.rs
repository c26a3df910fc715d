//! Printing a list, and the commands that do no more: what can be chosen, who you are and what was spent.

use std::num::NonZeroUsize;

use anyhow::Result;
use chrono::NaiveDate;
use clap::{Args, Subcommand};
use serde_json::Value;
use stoa_core::spending::dollars;

use super::http::Api;
use super::output::{self, Json, field};

#[derive(Args)]
pub struct Listing {
    /// The most to list
    #[arg(long, default_value = "50")]
    limit: NonZeroUsize,
    #[command(flatten)]
    json: Json,
}

impl Listing {
    /// `path` ends in a query. Returns what was listed.
    pub async fn print<const N: usize>(
        &self,
        api: &Api,
        path: &str,
        heading: [&str; N],
        cells: impl Fn(&Value) -> [String; N],
        if_empty: &str,
    ) -> Result<Vec<Value>> {
        let found = api.list(path, self.limit.get()).await?;
        if self.json.json {
            output::json(&found)?;
        } else if found.items.is_empty() {
            output::note(if_empty);
        } else {
            output::table(heading, found.items.iter().map(|it| cells(it).map(|text| output::cell(&text))))?;
            if found.next_cursor.is_some() {
                output::note("There are more. Raise --limit to see them.");
            }
        }
        Ok(found.items)
    }
}

#[derive(Subcommand)]
pub enum Command {
    /// Say who is signed in, and where
    Whoami(Json),
    /// List the models
    Models(Listing),
    /// List the profiles
    Profiles(Listing),
    /// List your projects
    Projects(Listing),
    /// List your workspaces, and your projects'
    Workspaces(Listing),
    /// Show the tokens used and what they cost
    Usage {
        /// The first day, as 2026-12-01
        #[arg(long, value_name = "DATE")]
        from: Option<NaiveDate>,
        /// The last day
        #[arg(long, value_name = "DATE")]
        to: Option<NaiveDate>,
        /// What to sum by
        #[arg(long, default_value = "model", value_parser = ["model", "day", "user", "project"])]
        by: String,
        #[command(flatten)]
        json: Json,
    },
}

pub async fn run(command: Command) -> Result<()> {
    let api = &Api::signed_in()?;
    let named = async |listing: Listing, list: &str, (heading, name): (&str, &str)| {
        let cells = |it: &Value| {
            let mark = if it["is_default"] == true { " (default)" } else { "" };
            [field(it, "id"), field(it, "name") + mark, field(it, name)]
        };
        let (path, none) = (format!("{list}?"), format!("There are no {list}."));
        listing.print(api, &path, ["ID", "NAME", heading], cells, &none).await.map(drop)
    };
    match command {
        Command::Whoami(json) => {
            let me: Value = api.get("me").await?;
            let [name, email, role] = ["name", "email", "role"].map(|name| field(&me, name));
            json.or_line(&me, format!("{name} <{email}>, {role} at {}", api.url))
        }
        Command::Models(listing) => named(listing, "models", ("PROVIDER", "provider_name")).await,
        Command::Profiles(listing) => named(listing, "profiles", ("DESCRIPTION", "description")).await,
        Command::Projects(listing) => named(listing, "projects", ("YOUR ROLE", "role")).await,
        Command::Workspaces(listing) => named(listing, "workspaces", ("PROJECT", "project_id")).await,
        Command::Usage { from, to, by, json } => {
            let [from, to] = [from, to].map(|day| day.map(|it| it.to_string()).unwrap_or_default());
            let report: Value = api.get(&format!("usage?from={from}&to={to}")).await?;
            if json.json {
                return output::json(&report);
            }
            let row = |name: String, it: &Value| {
                let cost = it["cost"].as_f64().map_or("unknown".into(), dollars);
                [
                    output::cell(&name),
                    field(it, "calls"),
                    field(it, "input_tokens"),
                    field(it, "output_tokens"),
                    cost,
                ]
            };
            let groups = report[format!("by_{by}")].as_array().into_iter().flatten();
            let rows =
                groups.map(|it| row(field(it, "name"), it)).chain([row("Total".into(), &report["total"])]);
            output::note(format!("From {} to {}", field(&report, "from"), field(&report, "to")));
            output::table([&by.to_uppercase(), "CALLS", "TOKENS IN", "TOKENS OUT", "COST"], rows)
        }
    }
}
