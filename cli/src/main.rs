//! The one binary: the server's processes, and the commands that talk to it.

mod client;
mod logging;
mod metrics;
mod private_file;
mod serve;
mod settings;
mod up;
mod upkeep;

use std::io::Write;
use std::process::ExitCode;

use clap::{Parser, Subcommand};
use stoa_core::text::printable;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// A self-hosted agent service for teams. Servers take their settings from STOA_* variables.
#[derive(Parser)]
#[command(name = "stoa", version)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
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
    #[command(flatten)]
    Client(client::Command),
}

fn main() -> ExitCode {
    // The launcher must be alone in its process, so this comes before any thread is started.
    if std::env::args_os().nth(1).is_some_and(|first| first == stoa_sandbox::LAUNCHER_ARGUMENT) {
        stoa_sandbox::launch();
        return ExitCode::SUCCESS;
    }
    run(Arguments::parse().command).unwrap_or_else(|error| {
        let is_closed_pipe = error
            .downcast_ref::<std::io::Error>()
            .is_some_and(|it| it.kind() == std::io::ErrorKind::BrokenPipe);
        if !is_closed_pipe {
            let _ = writeln!(std::io::stderr(), "error: {}", printable(&format!("{error:#}")));
        }
        ExitCode::FAILURE
    })
}

fn run(command: Command) -> anyhow::Result<ExitCode> {
    // This fails only if there is a provider already.
    let _ = rustls::crypto::aws_lc_rs::default_provider().install_default();
    let runtime = tokio::runtime::Runtime::new()?;
    let done = runtime.block_on(async {
        match command {
            Command::Client(command) => return client::run(command).await,
            Command::Up { no_worker } => up::up(!no_worker).await?,
            Command::Api => serve::api().await?,
            Command::Worker => serve::worker().await?,
            Command::Migrate => serve::migrate().await?,
            Command::Upkeep(command) => return upkeep::run(command).await,
        }
        Ok(ExitCode::SUCCESS)
    });
    stoa_telemetry::traces::finish();
    // A thread that is stuck on a dead volume must not keep the process alive.
    runtime.shutdown_background();
    done
}
