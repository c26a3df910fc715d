//! The commands. A new one is a function and a line in [`COMMANDS`].

use futures::FutureExt;
use futures::future::BoxFuture;

use super::choices::{self, Choice};
use super::{Call, CommandOutcome, achievements, agent, chat, notice};
use crate::problem::Result;

type Run = fn(Call) -> BoxFuture<'static, Result<CommandOutcome>>;
type Choices = fn(&Call) -> BoxFuture<'_, Result<Vec<Choice>>>;

/// The fields that clients see are explained in [`super::listing`].
pub struct Command {
    pub name: &'static str,
    pub argument: Option<&'static str>,
    pub description: &'static str,
    pub needs_session: bool,
    pub warning: Option<&'static str>,
    pub timing: Timing,
    pub run: Run,
    pub choices: Option<Choices>,
}

/// Where a command may stand in a chain.
#[derive(Clone, Copy)]
pub enum Timing {
    AtOnce,
    /// At once, or after the run before it.
    InTurn,
    Run,
    /// A run that needs an idle session.
    FirstRun,
    /// What it starts has no single end to wait for.
    Last,
}

const CLEAR_WARNING: &str =
    "This empties the chat for everyone, and cannot be undone. Only its JSON export keeps the messages.";

#[rustfmt::skip]
pub const COMMANDS: &[Command] = &[
    Command::new("help", "List the commands", |_| std::future::ready(Ok(help())).boxed()).anywhere(),
    Command::new("new", "Start a new chat", |call| chat::new(call).boxed()).taking("title").anywhere(),
    Command::new("clear", "Empty this chat, so that the agent starts afresh", |call| chat::clear(call).boxed()).warning(CLEAR_WARNING),
    Command::new("compact", "Summarise this chat, to make room in the model's window", |call| agent::compact(call).boxed()).taking("focus").timed(Timing::Run),
    Command::new("goal", "Keep the agent going until a goal is reached", |call| agent::goal(call).boxed()).taking("goal, status, pause, resume or clear").timed(Timing::Last),
    Command::new("profile", "Show or switch the profile", |call| chat::profile(call).boxed()).choosing(|call| choices::of_profiles(call).boxed()).timed(Timing::InTurn),
    Command::new("model", "Show or switch the model", |call| chat::model(call).boxed()).choosing(|call| choices::of_models(call).boxed()).timed(Timing::InTurn),
    Command::new("tools", "Show the agent's tools, or switch toolsets for this chat", |call| agent::tools(call).boxed()).taking("on or off, and toolsets"),
    Command::new("workspace", "Show or switch the workspace", |call| chat::workspace(call).boxed()).choosing(|call| choices::of_workspaces(call).boxed()),
    Command::new("title", "Show or change the title", |call| chat::title(call).boxed()).taking("title").timed(Timing::InTurn),
    Command::new("retry", "Send the last message again", |call| chat::retry(call).boxed()).timed(Timing::FirstRun),
    Command::new("stop", "Stop the agent", |call| chat::stop(call).boxed()),
    Command::new("usage", "Show tokens, cost and context", |call| chat::usage(call).boxed()),
    Command::new("achievements", "Show your badges", |call| achievements::run(call).boxed()).taking("list, show, rescan or export").anywhere(),
];

const ALIASES: [(&str, &str); 2] = [("ach", "achievements"), ("badges", "achievements")];

pub fn fixed_names() -> impl Iterator<Item = &'static str> {
    COMMANDS.iter().map(|command| command.name).chain(ALIASES.iter().map(|(alias, _)| *alias))
}

pub fn find(name: &str) -> Option<&'static Command> {
    let name = ALIASES.iter().find(|(alias, _)| *alias == name).map_or(name, |(_, name)| name);
    COMMANDS.iter().find(|command| command.name == name)
}

impl Command {
    const fn new(name: &'static str, description: &'static str, run: Run) -> Self {
        Self {
            name,
            argument: None,
            description,
            needs_session: true,
            warning: None,
            timing: Timing::AtOnce,
            run,
            choices: None,
        }
    }

    const fn timed(self, timing: Timing) -> Self {
        Self { timing, ..self }
    }

    const fn anywhere(self) -> Self {
        Self { needs_session: false, ..self }
    }

    const fn warning(self, warning: &'static str) -> Self {
        Self { warning: Some(warning), ..self }
    }

    const fn taking(self, argument: &'static str) -> Self {
        Self { argument: Some(argument), ..self }
    }

    const fn choosing(self, choices: Choices) -> Self {
        Self { choices: Some(choices), ..self.taking("name") }
    }
}

fn help() -> CommandOutcome {
    let line = |it: &Command| {
        format!(
            "/{}{}: {}",
            it.name,
            it.argument.map(|it| format!(" [{it}]")).unwrap_or_default(),
            it.description
        )
    };
    let more = "A skill's or a tool's name is a command too, and /a && /b runs them in order.".to_owned();
    notice(COMMANDS.iter().map(line).chain([more]).collect::<Vec<_>>().join("\n"))
}
