//! The arguments of `stoa achievements`, which `/achievements` takes too.

use std::path::PathBuf;

use clap::{Parser, Subcommand};

use crate::AchievementFilter;
use crate::export::ExportOptions;

#[derive(Debug, Subcommand)]
pub enum Command {
    /// List badges
    List(AchievementFilter),
    /// Show one badge's ladder, and the chats that did most for it
    Show {
        /// Its id or its name
        #[arg(required = true)]
        id: Vec<String>,
    },
    /// Count the whole history again
    Rescan,
    /// Write the badges out, for sharing
    Export {
        #[command(flatten)]
        options: ExportOptions,
        /// A file to write, in place of the standard output
        #[arg(long, short)]
        output: Option<PathBuf>,
    },
}

#[derive(Parser)]
#[command(
    name = "/achievements",
    no_binary_name = true,
    about = "Your badges. Without a command, a summary and the top five"
)]
struct Line {
    #[command(subcommand)]
    command: Option<Command>,
}

/// Reads what follows the slash command's name. The error is the usage, as plain text.
pub fn parse(line: &str) -> Result<Option<Command>, String> {
    // Phones curl quotes, and join two hyphens into a dash.
    let line = line.replace(['“', '”'], "\"").replace(['‘', '’'], "'").replace('—', "--");
    let words = shlex::split(&line).ok_or("A quote is not closed.")?;
    Line::try_parse_from(words).map(|line| line.command).map_err(|error| error.to_string().trim().to_owned())
}
