//! The commands that talk to a running Stoa. They know nothing that the API does not tell them.

mod achievements;
pub mod approvals;
mod audit;
pub mod exit;
mod files;
pub mod http;
mod imports;
mod inbox;
mod input;
mod keyboard;
mod lists;
mod login;
mod memory;
pub mod output;
mod plans;
mod plugins;
mod progress;
mod registry;
pub mod run;
mod schedules;
mod search;
pub mod sessions;
mod skills;
pub mod tasks;
pub mod transcript;
mod uploads;
mod watching;

use std::process::ExitCode;

use anyhow::Result;
use clap::Subcommand;
use stoa_core::approvals::Decision;

#[derive(Subcommand)]
pub enum Command {
    /// Sign in, and remember it for the other commands
    Login(login::Arguments),
    /// Sign out
    Logout(output::Json),
    /// Ask the agent for something, and watch it work
    Run(run::Arguments),
    /// List, read, follow and tidy sessions
    #[command(alias = "sessions")]
    Session(sessions::Arguments),
    /// Search your chats, and your projects'
    Search(search::Search),
    /// List what needs you
    Inbox(inbox::Inbox),
    /// Allow what the agent has asked to do
    Approve(approvals::Approve),
    /// Refuse what the agent has asked to do, or decline its question
    Deny(approvals::Reply),
    /// Answer the agent's question
    Answer(approvals::Reply),
    /// List your unread notifications
    Notifications(inbox::Notifications),
    /// Look at a workspace's files, and copy folders to and from it
    #[command(alias = "file")]
    Files(files::Arguments),
    /// See and change what the agent remembers
    #[command(subcommand)]
    Memory(memory::Command),
    /// Hand work to agents, and review it
    #[command(subcommand, alias = "tasks")]
    Task(tasks::Command),
    /// Have the agent work at set times
    #[command(alias = "schedules")]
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
    #[command(flatten)]
    Lists(lists::Command),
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
        Command::Logout(json) => login::logout(json).await?,
        Command::Session(arguments) => return sessions::run(arguments).await,
        Command::Files(arguments) => return files::run(arguments).await,
        Command::Search(arguments) => search::search(arguments).await?,
        Command::Inbox(arguments) => inbox::inbox(arguments).await?,
        Command::Notifications(arguments) => inbox::notifications(arguments).await?,
        Command::Approve(arguments) => approvals::approve(arguments).await?,
        Command::Deny(arguments) => approvals::reply(arguments, Some(Decision::Deny)).await?,
        Command::Answer(arguments) => approvals::reply(arguments, None).await?,
        Command::Memory(command) => memory::run(command).await?,
        Command::Lists(command) => lists::run(command).await?,
        Command::Schedule(arguments) => schedules::run(*arguments).await?,
        Command::Task(command) => tasks::run(command).await?,
    }
    Ok(ExitCode::SUCCESS)
}
