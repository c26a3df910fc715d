//! `stoa memory`.

use anyhow::Result;
use clap::{Args, Subcommand};
use reqwest::Method;
use serde_json::{Value, json};
use uuid::Uuid;

use super::http::Api;
use super::lists::Listing;
use super::output::{Json, field};

#[derive(Args)]
pub struct Whose {
    /// A project's name or id. Without it the memory is your own
    #[arg(long)]
    project: Option<String>,
    /// A profile's name or id
    #[arg(long)]
    profile: Option<String>,
}

#[derive(Subcommand)]
pub enum Command {
    /// List what the agent remembers
    List {
        #[command(flatten)]
        whose: Whose,
        #[command(flatten)]
        listing: Listing,
    },
    /// Have it remember something
    Add {
        /// What to remember
        #[arg(required = true)]
        text: Vec<String>,
        /// It is a fact about you, and not a note about the work
        #[arg(long)]
        about_me: bool,
        #[command(flatten)]
        whose: Whose,
        #[command(flatten)]
        json: Json,
    },
    /// Reword a memory
    Edit {
        /// Its id
        id: Uuid,
        /// Its new text
        #[arg(required = true)]
        text: Vec<String>,
        #[command(flatten)]
        json: Json,
    },
    /// Have it forget something. The web app can bring it back
    #[command(alias = "delete")]
    Remove {
        /// Its id
        id: Uuid,
        #[command(flatten)]
        json: Json,
    },
}

pub async fn run(command: Command) -> Result<()> {
    let api = &Api::signed_in()?;
    let ids = async |Whose { project, profile }| {
        anyhow::Ok([api.id_of("projects", project).await?, api.id_of("profiles", profile).await?])
    };
    match command {
        Command::List { whose, listing } => {
            let [scope, profile] = ids(whose).await?.map(Option::unwrap_or_default);
            let path = format!("memories?scope_id={scope}&profile_id={profile}");
            let cells = |it: &Value| ["id", "target", "text"].map(|name| field(it, name));
            listing
                .print(api, &path, ["ID", "KIND", "TEXT"], cells, "It remembers nothing yet.")
                .await
                .map(drop)
        }
        Command::Add { text, about_me, whose, json } => {
            let ([scope, profile], target) = (ids(whose).await?, if about_me { "user" } else { "memory" });
            let new =
                json!({"text": text.join(" "), "target": target, "scope_id": scope, "profile_id": profile});
            let made: Value = api.post("memories", new).await?;
            json.or_line(&made, field(&made, "id"))
        }
        Command::Edit { id, text, json } => {
            let patch = json!({"text": text.join(" ")});
            json.or_line(
                &api.call::<Value>(Method::PATCH, &format!("memories/{id}"), patch).await?,
                "Changed.",
            )
        }
        Command::Remove { id, json } => {
            api.delete(&format!("memories/{id}")).await?;
            json.or_line(&json!({"id": id}), "Removed.")
        }
    }
}
