//! `stoa search`.

use anyhow::Result;
use clap::Args;
use serde_json::Value;

use super::http::{Api, segment};
use super::lists::Listing;
use super::output::field;

#[derive(Args)]
pub struct Search {
    /// The words to look for
    #[arg(required = true)]
    words: Vec<String>,
    /// A project's name or id
    #[arg(long)]
    project: Option<String>,
    #[command(flatten)]
    listing: Listing,
}

pub async fn search(Search { words, project, listing }: Search) -> Result<()> {
    let api = Api::signed_in()?;
    let project = api.id_of("projects", project).await?.unwrap_or_default();
    let path = format!("search?q={}&project_id={project}", segment(&words.join(" ")));
    let cells = |it: &Value| ["session_id", "title", "snippet"].map(|name| field(it, name));
    listing
        .print(&api, &path, ["SESSION", "TITLE", "TEXT"], cells, "No chat has those words.")
        .await
        .map(drop)
}
