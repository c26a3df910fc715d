//! The commands that run where the server does. They need Linux.

use std::process::ExitCode;

use anyhow::Result;
use clap::Subcommand;

use crate::{serve, up, upkeep};

#[derive(Subcommand)]
pub enum Command {
    /// Start everything on this machine: Postgres, Redis, the API and a worker
    Up {
        /// Leave the runs to workers that are started apart
        #[arg(long)]
        no_worker: bool,
    },
    /// Serve the HTTP API
    Api,
    /// Work on runs
    Worker,
    /// Bring the database's schema up to date, and exit
    Migrate,
    #[command(flatten)]
    Upkeep(upkeep::Command),
}

pub async fn run(command: Command) -> Result<ExitCode> {
    match command {
        Command::Up { no_worker } => up::up(!no_worker).await?,
        Command::Api => serve::api().await?,
        Command::Worker => serve::worker().await?,
        Command::Migrate => serve::migrate().await?,
        Command::Upkeep(command) => return upkeep::run(command).await,
    }
    Ok(ExitCode::SUCCESS)
}
