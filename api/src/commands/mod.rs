//! Slash commands. They run on the server, so that every client has the same ones.

mod choices;
mod registry;

use axum::extract::State;
use serde::{Deserialize, Serialize};
use stoa_core::access::Action;
use stoa_core::commands::split;
use stoa_core::sessions::Session;
use stoa_store::runs::Idempotency;
use utoipa::{IntoParams, ToSchema};
use uuid::Uuid;

use self::registry::{COMMANDS, Command};
use crate::access::Caller;
use crate::extract::{IdempotencyKey, Json, Page, Query};
use crate::messages::NewMessage;
use crate::problem::{Problem, Result};
use crate::{App, messages};

#[derive(Serialize, Deserialize, IntoParams, ToSchema)]
#[into_params(parameter_in = Query)]
pub struct CommandLine {
    /// As it was typed, such as `/model sonnet`.
    text: String,
    /// The chat that it was typed in.
    session_id: Option<Uuid>,
}

#[derive(Default, Serialize, ToSchema)]
pub struct CommandOutcome {
    /// Plain text, for the person who typed it alone. It is not stored.
    notice: Option<String>,
    /// A session to go to.
    open_session_id: Option<Uuid>,
    /// The run that it started.
    run_id: Option<Uuid>,
    /// Messages have left the conversation, so fetch them again.
    history_changed: bool,
}

#[derive(Serialize, ToSchema)]
pub struct Suggestion {
    /// The whole line that choosing it gives.
    text: String,
    label: String,
    description: String,
}

/// One use of a command.
pub struct Call {
    app: App,
    caller: Caller,
    session: Option<Session>,
    argument: String,
    idempotency: Option<Idempotency>,
}

/// The slash commands.
#[utoipa::path(get, path = "/commands", tag = "commands", responses((status = OK, body = Page<Command>)))]
pub async fn list_commands(_: Caller) -> Json<Page<Command>> {
    Json(Page { items: COMMANDS.to_vec(), next_cursor: None })
}

/// What a half-typed command may become: the commands that begin so, or what fits its argument.
#[utoipa::path(get, path = "/commands/suggestions", tag = "commands", params(CommandLine),
    responses((status = OK, body = Page<Suggestion>)))]
pub async fn suggest_commands(
    State(app): State<App>,
    caller: Caller,
    Query(line): Query<CommandLine>,
) -> Result<Json<Page<Suggestion>>> {
    let (name, call) = Call::of(app, caller, &line).await?;
    let mut items = Vec::new();
    let usable = COMMANDS.iter().filter(|command| call.session.is_some() || !command.needs_session);
    for command in usable.filter(|command| name.as_ref().is_some_and(|name| command.name.starts_with(name))) {
        let label = format!("/{}", command.name);
        if !line.text.trim_start().contains(char::is_whitespace) {
            let text = if command.argument.is_some() { format!("{label} ") } else { label.clone() };
            items.push(Suggestion { text, label, description: command.description.to_owned() });
        } else if let Some(choices) = command.choices.filter(|_| name.as_deref() == Some(command.name)) {
            items.extend(choices::fitting(choices(&call).await?, &call.argument).into_iter().map(
                |(_, choice)| Suggestion {
                    text: format!("{label} {}", choice.unique_name),
                    label: choice.name,
                    description: choice.description,
                },
            ));
        }
    }
    Ok(Json(Page { items, next_cursor: None }))
}

/// Run a slash command. A line that is not one goes to the session's agent as a message.
#[utoipa::path(post, path = "/commands", tag = "commands", params(IdempotencyKey), request_body = CommandLine,
    responses((status = OK, body = CommandOutcome)))]
pub async fn run_command(
    State(app): State<App>,
    caller: Caller,
    key: IdempotencyKey,
    Json(line): Json<CommandLine>,
) -> Result<Json<CommandOutcome>> {
    let (name, call) = Call::of(app, caller, &line).await?;
    let call = Call { idempotency: key.for_request(&line)?, ..call };
    let outcome = match COMMANDS.iter().find(|command| Some(command.name) == name.as_deref()) {
        Some(command) if command.argument.is_none() && !call.argument.is_empty() => {
            return Err(refusal(format!("/{} takes nothing after it.", command.name)));
        }
        Some(command) => (command.run)(call).await?,
        None => call.send(NewMessage { text: line.text, ..NewMessage::default() }).await?,
    };
    Ok(Json(outcome))
}

impl Call {
    /// With the command's name, if the line has one.
    async fn of(app: App, caller: Caller, line: &CommandLine) -> Result<(Option<String>, Self)> {
        let session = match line.session_id {
            Some(id) => Some(caller.load(&app.store, id, Action::Read).await?),
            None => None,
        };
        let (name, argument) = split(&line.text).unzip();
        Ok((
            name,
            Self {
                app,
                caller,
                session,
                argument: argument.unwrap_or_default().to_owned(),
                idempotency: None,
            },
        ))
    }

    /// The chat that the command was typed in, if the caller may do this to it.
    async fn session(&self, action: Action) -> Result<&Session> {
        let session = self.session.as_ref().ok_or_else(|| refusal("This works only in a chat."))?;
        self.caller.check(&self.app.store, session.scope(), action, "session").await.map(|()| session)
    }

    async fn send(mut self, message: NewMessage) -> Result<CommandOutcome> {
        let idempotency = self.idempotency.take();
        let run_id =
            messages::send(&self.app, self.caller, self.session(Action::Write).await?, message, idempotency)
                .await?;
        Ok(CommandOutcome { run_id: Some(run_id), ..CommandOutcome::default() })
    }
}

fn notice(text: impl Into<String>) -> CommandOutcome {
    CommandOutcome { notice: Some(text.into()), ..CommandOutcome::default() }
}

fn refusal(detail: impl std::fmt::Display) -> Problem {
    Problem::new(axum::http::StatusCode::UNPROCESSABLE_ENTITY, "invalid_command", detail)
}
