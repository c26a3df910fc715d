//! The commands that talk to a running Stoa. They know nothing that the API does not tell them.

mod achievements;
mod audit;
mod http;
mod imports;
mod login;
pub mod output;
mod plans;
mod plugins;
mod progress;
mod registry;
mod run;
mod schedules;
mod sessions;
mod skills;
mod tasks;
mod transcript;
mod uploads;

use std::process::ExitCode;

use anyhow::Result;
use clap::Subcommand;

#[derive(Subcommand)]
pub enum Command {
    /// Sign in, and remember it for the other commands
    Login(login::Arguments),
    /// Sign out
    Logout,
    /// Ask the agent for something, and watch it work
    Run(run::Arguments),
    /// Look at sessions
    #[command(subcommand)]
    Session(sessions::Command),
    /// Hand work to agents, and review it
    #[command(subcommand)]
    Task(tasks::Command),
    /// Have the agent work at set times
    Schedule(Box<schedules::Arguments>),
    /// Move in from Hermes: chats, memory, skills, profiles, jobs and settings
    Import(imports::Arguments),
    /// Find contradictions, duplicates and stale references in a folder's instructions. It needs no server
    Audit(audit::Arguments),
    /// Find, install, update, import and export skills
    #[command(subcommand, alias = "skills")]
    Skill(skills::Command),
    /// Install and manage the team's plugins. For admins
    #[command(subcommand, visible_alias = "curator", alias = "plugins")]
    Plugin(plugins::Command),
    /// Your badges
    Achievements(achievements::Arguments),
}

pub async fn run(command: Command) -> Result<ExitCode> {
    match command {
        Command::Run(arguments) => return run::run(arguments).await,
        Command::Import(arguments) => imports::run(arguments).await?,
        Command::Achievements(arguments) => achievements::run(arguments).await?,
        Command::Audit(arguments) => return audit::run(arguments),
        Command::Skill(command) => return skills::run(command).await,
        Command::Plugin(command) => return plugins::run(command).await,
        Command::Login(arguments) => login::login(arguments).await?,
        Command::Logout => login::logout().await?,
        Command::Session(command) => sessions::run(command).await?,
        Command::Schedule(arguments) => schedules::run(*arguments).await?,
        Command::Task(command) => tasks::run(command).await?,
    }
    Ok(ExitCode::SUCCESS)
}
