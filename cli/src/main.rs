//! The one binary: the server's processes, and the commands that talk to it.

mod address;
mod client;
#[cfg_attr(not(feature = "server"), allow(dead_code))]
mod env;
#[cfg(feature = "server")]
mod logging;
#[cfg(feature = "server")]
mod metrics;
mod private_file;
#[cfg(all(test, feature = "server"))]
mod reference;
#[cfg(feature = "server")]
mod serve;
#[cfg(feature = "server")]
mod server;
#[cfg(feature = "server")]
mod settings;
mod tui;
#[cfg(feature = "server")]
mod up;
#[cfg(feature = "server")]
mod upkeep;

use std::io::Write;
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};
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
    /// Chat, answer, review and look around, on the whole screen
    Tui(tui::Arguments),
    #[command(flatten)]
    Client(client::Command),
    /// Print the script with which a shell completes these commands
    Completions {
        /// The shell to print it for
        shell: clap_complete::Shell,
    },
    #[cfg(feature = "server")]
    #[command(flatten)]
    Server(server::Command),
}

fn main() -> ExitCode {
    // The launcher must be alone in its process, so this comes before any thread is started.
    #[cfg(feature = "server")]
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
        client::exit::code_of(&error)
    })
}

fn run(command: Command) -> anyhow::Result<ExitCode> {
    // This fails only if there is a provider already.
    let _ = rustls::crypto::aws_lc_rs::default_provider().install_default();
    let runtime = tokio::runtime::Runtime::new()?;
    let done = runtime.block_on(async {
        match command {
            Command::Tui(arguments) => tui::run(arguments).await.map(|()| ExitCode::SUCCESS),
            Command::Client(command) => client::run(command).await,
            Command::Completions { shell } => {
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut Arguments::command(), "stoa", &mut script);
                Ok(std::io::stdout().write_all(&script).map(|()| ExitCode::SUCCESS)?)
            }
            #[cfg(feature = "server")]
            Command::Server(command) => server::run(command).await,
        }
    });
    #[cfg(feature = "server")]
    stoa_telemetry::traces::finish();
    // A thread that is stuck on a dead volume must not keep the process alive.
    runtime.shutdown_background();
    done
}
