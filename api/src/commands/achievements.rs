//! `/achievements`, which takes the arguments of `stoa achievements`.

use chrono::Utc;
use stoa_achievements::command::{Command, parse};
use stoa_achievements::export;
use stoa_achievements::text::{self, Style};

use super::{Call, CommandOutcome, notice, refusal};
use crate::problem::Result;

pub async fn run(call: Call) -> Result<CommandOutcome> {
    let command = parse(&call.argument).map_err(refusal)?;
    let (shelf, _) = crate::achievements::shelf(&call.app, call.caller).await?;
    Ok(notice(match command {
        None => text::overview(&shelf.summary(), shelf.badges, Style::Plain),
        Some(Command::List(filter)) => {
            text::list(&shelf.list(&filter).map_err(|it| refusal(format!("--category {it}.")))?, Style::Plain)
        }
        Some(Command::Show { id }) => text::detail(
            shelf.find(&id.join(" ")).ok_or_else(|| refusal("There is no such badge."))?,
            Style::Plain,
        ),
        Some(Command::Rescan) => {
            stoa_store::achievements::rescan(&call.app.store, call.caller.actor.id).await?;
            "Your history is being counted again. The Achievements page shows how far that has got.".into()
        }
        Some(Command::Export { options, output: None }) => export::write(&shelf, &options, Utc::now()),
        Some(Command::Export { .. }) => {
            return Err(refusal("A chat cannot write your files. Download it from the Achievements page."));
        }
    }))
}
