//! `stoa inbox` and `stoa notifications`.

use anyhow::Result;
use clap::{Args, Subcommand};
use reqwest::Method;
use serde_json::{Value, json};
use stoa_core::approvals::Approval;
use uuid::Uuid;

use super::approvals::headline;
use super::http::Api;
use super::lists::Listing;
use super::output::{self, Json, field, minute};

#[derive(Args)]
pub struct Inbox {
    #[command(subcommand)]
    command: Option<InboxCommand>,
    #[command(flatten)]
    listing: Listing,
}

#[derive(Subcommand)]
enum InboxCommand {
    /// Print the whole of a request for approval, or of a question
    Show {
        /// Its id
        id: Uuid,
        #[command(flatten)]
        json: Json,
    },
    /// Take a failure, a mention or a notice out of the inbox
    Dismiss {
        /// Its id
        id: Uuid,
        #[command(flatten)]
        json: Json,
    },
}

#[derive(Args)]
pub struct Notifications {
    /// Also those that you have read
    #[arg(long)]
    all: bool,
    /// Mark those that are listed as read
    #[arg(long)]
    mark_read: bool,
    #[command(flatten)]
    listing: Listing,
}

pub async fn inbox(Inbox { command, listing }: Inbox) -> Result<()> {
    let api = Api::signed_in()?;
    match command {
        None => {
            let cells = |it: &Value| ["id", "kind", "title", "text"].map(|name| field(it, name));
            listing
                .print(&api, "inbox?", ["ID", "KIND", "CHAT", "ABOUT"], cells, "Nothing needs you.")
                .await
                .map(drop)
        }
        Some(InboxCommand::Show { id, json }) => {
            let found: Value = api.get(&format!("approvals/{id}")).await?;
            let approval: Approval = serde_json::from_value(found.clone())?;
            let choices = String::from_iter(approval.request.choices.iter().map(|it| format!("\n- {it}")));
            json.or_line(&found, format!("{}\n{}{choices}", headline(&approval), approval.request.subject))
        }
        Some(InboxCommand::Dismiss { id, json }) => {
            api.delete(&format!("inbox/{id}")).await?;
            json.or_line(&json!({"id": id}), "Dismissed.")
        }
    }
}

pub async fn notifications(Notifications { all, mark_read, listing }: Notifications) -> Result<()> {
    let (api, path) = (Api::signed_in()?, if all { "notifications?" } else { "notifications?unread=true" });
    let cells = |it: &Value| {
        [minute(it, "created_at"), field(it, "title"), field(it, "text"), field(it, "session_id")]
    };
    let heading = ["WHEN (UTC)", "TITLE", "TEXT", "SESSION"];
    let listed = listing.print(&api, path, heading, cells, "Nothing is new.").await?;
    if mark_read && !listed.is_empty() {
        let ids = Vec::from_iter(listed.iter().map(|it| &it["id"]));
        api.call::<Value>(Method::POST, "notifications/read", json!({"ids": ids})).await?;
        output::note("Marked as read.");
    }
    Ok(())
}
