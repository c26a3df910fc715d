//! The commands that bear on the agent itself: its skills, its tools and its goal.

use serde_json::{Map, Value};
use stoa_core::access::{Action, Scope};
use stoa_core::goals::{Goal, GoalStatus};
use stoa_core::messages::MessageRole;
use stoa_core::profiles::DEFAULT_PROFILE;
use stoa_core::runs::Opening;
use stoa_core::skills::Skill;
use stoa_core::tools::Toolset;
use stoa_store::runs::NewRun;
use stoa_store::sessions::{self, SessionPatch};
use stoa_store::{goals, settings, skills};

use super::{Call, CommandOutcome, notice, refusal, started};
use crate::goals::NewGoal;
use crate::problem::Result;
use crate::tools::SessionTool;

/// What can follow a slash besides the fixed commands.
pub struct Repertoire {
    pub skills: Vec<Skill>,
    pub tools: Vec<SessionTool>,
    /// The active ones, for their commands.
    pub plugins: Vec<stoa_core::plugins::Plugin>,
}

impl Repertoire {
    /// Outside a chat, it is what a new private chat would have.
    pub async fn of(call: &Call) -> Result<Self> {
        let plugins = stoa_store::plugins::active(&call.app.store).await?;
        let Some(session) = &call.session else {
            let tools =
                call.app.settings.tools.iter().cloned().map(|tool| SessionTool { tool, offered: true });
            let (store, user_id) = (&call.app.store, call.caller.actor.id);
            let profile_id = settings::personal(store, user_id).await?.profile_id.unwrap_or(DEFAULT_PROFILE);
            let skills = skills::usable(store, Scope::user(user_id), profile_id).await?;
            return Ok(Self::new(skills, tools.collect(), plugins));
        };
        let skills = skills::usable(&call.app.store, session.scope(), session.profile_id).await?;
        Ok(Self::new(skills, crate::tools::of_session(&call.app, session).await?, plugins))
    }

    /// A skill never takes a tool's or a command's name from it.
    fn new(
        mut skills: Vec<Skill>,
        tools: Vec<SessionTool>,
        plugins: Vec<stoa_core::plugins::Plugin>,
    ) -> Self {
        skills.retain(|skill| {
            super::registry::find(&skill.name).is_none()
                && tools.iter().all(|it| it.tool.name != skill.name)
                && plugins.iter().all(|it| !it.manifest.commands.contains_key(&skill.name))
        });
        Self { skills, tools, plugins }
    }

    /// What the run of `/name argument` begins with, if that is a skill or a tool.
    pub fn opening(&self, name: &str, argument: &str) -> Option<Result<Opening>> {
        if let Some(text) =
            self.plugins.iter().find_map(|it| Some(it.prompt(it.manifest.commands.get(name)?, argument)))
        {
            return Some(Ok(Opening::Prompt { text }));
        }
        if self.skills.iter().any(|skill| skill.name == name) {
            return Some(Ok(Opening::Skill { name: name.to_owned(), request: argument.to_owned() }));
        }
        let SessionTool { tool, offered } =
            self.tools.iter().find(|it| it.tool.name.eq_ignore_ascii_case(name))?;
        let arguments = match (serde_json::from_str::<Map<_, _>>(argument), &tool.main_argument) {
            _ if !offered => {
                Err(refusal(format!("This chat's agent does not have {name}. /tools shows what it has.")))
            }
            (Ok(object), _) => Ok(object),
            _ if argument.is_empty() => Ok(Map::new()),
            (Err(error), _) if argument.starts_with("{\"") => {
                Err(refusal(format!("The arguments are not JSON: {error}.")))
            }
            (Err(_), Some(main)) => Ok(Map::from_iter([(main.clone(), argument.into())])),
            (Err(_), None) => Err(refusal(format!("/{name} takes its arguments as a JSON object."))),
        };
        Some(
            arguments.map(|it| Opening::Call {
                name: tool.name.clone(),
                arguments: Value::Object(it).to_string(),
            }),
        )
    }
}

pub async fn compact(call: Call) -> Result<CommandOutcome> {
    let session = call.session(Action::Write).await?;
    if call.after_run_id.is_none()
        && stoa_store::messages::last_request(&call.app.store, session.id).await?.is_none()
    {
        return Err(refusal("There is nothing to summarise."));
    }
    let focus = match call.argument.as_str() {
        "" => String::new(),
        focus => format!(", above all: {}", crate::extract::label("focus", focus)?),
    };
    let request = format!("Summarise this chat{focus}");
    call.start(MessageRole::System, request.clone(), Opening::Compact { request }).await
}

pub async fn tools(call: Call) -> Result<CommandOutcome> {
    let typed = call.argument.to_lowercase().replace(',', " ");
    let mut words = typed.split_whitespace();
    let Some(switch) = words.next() else { return list_tools(&call).await };
    let all = Toolset::ALL.map(|toolset| toolset.to_string()).join(", ");
    let misuse = || refusal(format!("Write /tools on or /tools off, and then toolsets: {all}."));
    let named: Vec<Toolset> = words.map(str::parse).collect::<Result<_, _>>().map_err(|_| misuse())?;
    let turns_on = match switch {
        _ if named.is_empty() => return Err(misuse()),
        "on" | "enable" => true,
        "off" | "disable" => false,
        _ => return Err(misuse()),
    };
    let session = call.session(Action::Write).await?;
    let standing = sessions::standing(&call.app.store, session).await?;
    let is_on = |toolset: &Toolset| if named.contains(toolset) { turns_on } else { standing.has(*toolset) };
    let toolsets = Some(Some(Toolset::ALL.into_iter().filter(is_on).collect()));
    sessions::update(
        &call.app.store,
        session,
        call.caller.actor.id,
        &SessionPatch { toolsets, ..SessionPatch::default() },
    )
    .await?;
    let named: Vec<String> = named.iter().map(ToString::to_string).collect();
    Ok(notice(format!("Now {} in this chat: {}.", if turns_on { "on" } else { "off" }, named.join(", "))))
}

async fn list_tools(call: &Call) -> Result<CommandOutcome> {
    let session = call.session(Action::Read).await?;
    let (standing, all) = (sessions::standing(&call.app.store, session).await?, Repertoire::of(call).await?);
    let line = |toolset: Toolset| {
        let offered = all.tools.iter().filter(|it| it.offered && it.tool.toolset == toolset);
        match offered.map(|it| it.tool.name.as_str()).collect::<Vec<_>>().join(", ") {
            _ if !standing.has(toolset) => format!("{toolset}: off"),
            names if names.is_empty() => format!("{toolset}: none"),
            names => format!("{toolset}: {names}"),
        }
    };
    let mut lines = Toolset::ALL.map(line).to_vec();
    let skills: Vec<String> = all.skills.iter().map(|skill| format!("/{}", skill.name)).collect();
    lines.extend((!skills.is_empty()).then(|| format!("Its skills: {}", skills.join(", "))));
    Ok(notice(lines.join("\n")))
}

pub async fn goal(mut call: Call) -> Result<CommandOutcome> {
    let (word, idempotency) = (call.argument.to_lowercase(), call.idempotency.take());
    // Nobody means one of these as a goal.
    let word = match word.as_str() {
        "stop" => "pause".to_owned(),
        "cancel" | "off" | "done" | "end" | "reset" => "clear".to_owned(),
        "continue" => "resume".to_owned(),
        _ => word,
    };
    let only_reads = matches!(word.as_str(), "" | "status" | "show");
    let session = call.session(if only_reads { Action::Read } else { Action::Write }).await?;
    let (store, user_id) = (&call.app.store, call.caller.actor.id);
    if !only_reads && !matches!(word.as_str(), "pause" | "resume" | "clear") {
        let new = NewGoal { text: call.argument.clone(), max_turns: None };
        let turn = NewRun {
            idempotency,
            after_run_id: call.after_run_id,
            ..crate::goals::first_turn(call.caller, session, new)?
        };
        return crate::goals::start(&call.app, session, turn).await.map(started);
    }
    match (&session.goal, word.as_str()) {
        _ if call.after_run_id.is_some() => {
            Err(refusal(format!("/goal {word} cannot wait for the command before it.")))
        }
        (None, _) => Ok(notice("This chat has no goal. Write /goal and what is to be reached.")),
        (Some(_), "pause") => goals::stop(store, session, user_id, false)
            .await
            .map(|()| notice("The goal is paused."))
            .map_err(Into::into),
        (Some(_), "clear") => goals::stop(store, session, user_id, true)
            .await
            .map(|()| notice("The goal is cleared."))
            .map_err(Into::into),
        (Some(_), "resume") => Ok(started(goals::resume(store, session, user_id).await?)),
        (Some(goal), _) => Ok(notice(describe(goal))),
    }
}

fn describe(goal: &Goal) -> String {
    let Goal { text, turns_used, max_turns, .. } = goal;
    let status = match goal.status {
        GoalStatus::Active => format!("Working on turn {} of {max_turns}.", turns_used + 1),
        GoalStatus::Paused => format!("Paused. {}", goal.paused_reason.as_deref().unwrap_or_default()),
        GoalStatus::Done => format!("Done in turn {turns_used}."),
    };
    let verdict =
        goal.last_reason.as_ref().map(|reason| format!("\nThe judge said: {reason}")).unwrap_or_default();
    format!("Goal: {text}\n{status}{verdict}")
}
