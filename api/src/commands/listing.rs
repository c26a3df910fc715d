//! What can be typed after a slash.

use axum::extract::State;
use serde::{Deserialize, Serialize};
use stoa_core::commands::split;
use stoa_core::text::shorten;
use utoipa::{IntoParams, ToSchema};
use uuid::Uuid;

use super::agent::Repertoire;
use super::registry::{self, COMMANDS};
use super::{Call, CommandLine, choices};
use crate::App;
use crate::access::Caller;
use crate::extract::{Json, Page, Query};
use crate::problem::Result;

const DESCRIPTION_CHARS: usize = 120;

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct InSession {
    /// Without it, the skills and tools are those of a new private chat.
    session_id: Option<Uuid>,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum CommandKind {
    Command,
    Skill,
    Tool,
}

#[derive(Serialize, ToSchema)]
#[schema(as = Command)]
pub struct Listed {
    /// Without the slash.
    name: String,
    kind: CommandKind,
    /// What may follow it.
    argument: Option<String>,
    description: String,
    /// Whether it works only in a chat.
    needs_session: bool,
    /// A client shows this, and asks, before it runs the command.
    warning: Option<&'static str>,
}

#[derive(Serialize, ToSchema)]
pub struct Suggestion {
    /// The whole line that choosing it gives.
    text: String,
    label: String,
    description: String,
}

/// The slash commands, then the skills, then the tools. A skill with the name of one of the others is left out.
#[utoipa::path(get, path = "/commands", tag = "commands", params(InSession), responses((status = OK, body = Page<Listed>)))]
pub async fn list_commands(
    State(app): State<App>,
    caller: Caller,
    Query(InSession { session_id }): Query<InSession>,
) -> Result<Json<Page<Listed>>> {
    Ok(Json(Page { items: all(&Call::of(&app, caller, session_id, "").await?).await?, next_cursor: None }))
}

/// What a half-typed command may become: the commands that begin so, or what fits its argument.
#[utoipa::path(get, path = "/commands/suggestions", tag = "commands", params(CommandLine),
    responses((status = OK, body = Page<Suggestion>)))]
pub async fn suggest_commands(
    State(app): State<App>,
    caller: Caller,
    Query(line): Query<CommandLine>,
) -> Result<Json<Page<Suggestion>>> {
    let is_chain = split(&line.text).is_some();
    let last_link = line.text.rsplit_once("&&").map(|(_, last)| last.trim_start()).filter(|_| is_chain);
    let last = last_link.unwrap_or(line.text.trim_start());
    let before = line.text[..line.text.len() - last.len()].trim_start();
    let call = Call::of(&app, caller, line.session_id, last).await?;
    let mut items = Vec::new();
    match split(last) {
        None => {}
        Some((name, _)) if !last.contains(char::is_whitespace) => {
            // Outside a chat a client starts one for a skill or a goal. Tools would only crowd the list.
            let is_of_use = |it: &Listed| match it.kind {
                CommandKind::Command => call.session.is_some() || !it.needs_session || it.name == "goal",
                CommandKind::Skill => true,
                CommandKind::Tool => call.session.is_some() && !name.is_empty(),
            };
            let fitting =
                all(&call).await?.into_iter().filter(|it| it.name.to_lowercase().starts_with(&name));
            items.extend(fitting.filter(is_of_use).map(|it| Suggestion {
                text: format!("{before}/{}{}", it.name, if it.argument.is_some() { " " } else { "" }),
                label: format!("/{}", it.name),
                description: it.description,
            }));
        }
        Some((name, _)) => {
            if let Some(choices) =
                registry::find(&name).and_then(|it| it.choices).filter(|_| call.session.is_some())
            {
                let fitting = choices::fitting(choices(&call).await?, &call.argument);
                items.extend(fitting.into_iter().map(|(_, choice)| Suggestion {
                    text: format!("{before}/{name} {}", choice.unique_name),
                    label: choice.name,
                    description: choice.description,
                }));
            }
        }
    }
    Ok(Json(Page { items, next_cursor: None }))
}

async fn all(call: &Call) -> Result<Vec<Listed>> {
    let fixed = COMMANDS.iter().map(|it| Listed {
        name: it.name.to_owned(),
        kind: CommandKind::Command,
        argument: it.argument.map(str::to_owned),
        description: it.description.to_owned(),
        needs_session: it.needs_session,
        warning: it.warning,
    });
    let listed = |kind, name, argument, description: &str| {
        let first_sentence = description.split_inclusive(". ").next().unwrap_or_default().trim();
        let description = shorten(first_sentence, DESCRIPTION_CHARS).into_owned();
        Listed { name, kind, argument: Some(argument), description, needs_session: true, warning: None }
    };
    let Repertoire { skills, tools, plugins } = Repertoire::of(call).await?;
    let commands = plugins.into_iter().flat_map(|plugin| plugin.manifest.commands);
    let commands =
        commands.map(|(name, it)| listed(CommandKind::Skill, name, "request".to_owned(), &it.description));
    let skills = skills
        .into_iter()
        .map(|it| listed(CommandKind::Skill, it.name, "request".to_owned(), &it.description));
    let tools = tools.into_iter().filter(|it| it.offered).map(|it| it.tool).map(|it| {
        listed(CommandKind::Tool, it.name, it.main_argument.unwrap_or("JSON".to_owned()), &it.description)
    });
    Ok(fixed.chain(commands).chain(skills).chain(tools).collect())
}
