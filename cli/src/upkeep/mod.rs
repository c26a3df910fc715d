//! The commands for whoever runs the server. They need its settings, and no sign-in.

mod archive;
mod backup;
mod doctor;
mod reset_password;

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use clap::Subcommand;
use stoa_store::Store;

use crate::settings::{self, Common, Stores};
use crate::{serve, up};

#[derive(Subcommand)]
pub enum Command {
    /// On the server: check the stores, the volume, the sandbox and the models
    Doctor {
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// On the server: write the database and the volume to one file, or with - to standard output
    Backup {
        /// The file to write
        file: PathBuf,
    },
    /// On the server: fill an empty database and volume from a backup, or with - from standard input
    Restore {
        /// The backup
        file: PathBuf,
    },
    /// On the server: encrypt with STOA_SECRET_KEY all that STOA_SPARE_SECRET_KEY still guards
    RotateKey,
    /// On the server: print a link with which someone can choose a new password within a day
    ResetPassword {
        /// Their address
        email: String,
    },
}

pub async fn run(command: Command) -> Result<ExitCode> {
    match command {
        Command::Doctor { json } => return doctor::examine(json).await,
        Command::Backup { file } => backup::back_up(file).await?,
        Command::Restore { file } => backup::restore(file).await?,
        Command::RotateKey => rotate_key().await?,
        Command::ResetPassword { email } => reset_password::print_link(&email).await?,
    }
    Ok(ExitCode::SUCCESS)
}

/// Those that the variables name, or else those of the `stoa up` in the data folder.
fn stores() -> Result<Stores> {
    if settings::database_url()?.is_some() { Stores::read() } else { up::running_stores() }
}

async fn open_store() -> Result<Store> {
    serve::open_store(stores()?, &Common { first_model: None, ..Common::read()? }).await
}

async fn rotate_key() -> Result<()> {
    let count = stoa_store::upkeep::rotate_key(&open_store().await?).await?;
    let said = format!(
        "Encrypted {count} secrets anew. The database now needs only STOA_SECRET_KEY; earlier backups need the old key."
    );
    Ok(writeln!(std::io::stdout(), "{said}")?)
}
