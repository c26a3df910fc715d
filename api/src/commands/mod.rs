//! Slash commands. They run on the server, so that every client has the same ones.

mod achievements;
mod agent;
mod chat;
mod choices;
pub mod listing;
mod registry;

use axum::extract::State;
use serde::{Deserialize, Serialize};
use stoa_core::access::Action;
use stoa_core::commands::{chain, split};
use stoa_core::messages::{Message, MessageRole};
use stoa_core::runs::{Opening, SessionChange};
use stoa_core::sessions::Session;
use stoa_store::runs::{Idempotency, NewRun};
use stoa_store::sessions;
use utoipa::{IntoParams, ToSchema};
use uuid::Uuid;

use self::agent::Repertoire;
pub use self::registry::fixed_names;
use self::registry::{Command, Timing};
use crate::access::Caller;
use crate::extract::{IdempotencyKey, Json};
use crate::messages::NewMessage;
use crate::problem::{Problem, Result};
use crate::sessions::refuse_subagent;
use crate::{App, messages};

const MAX_CHAINED: usize = 20;

#[derive(Serialize, Deserialize, IntoParams, ToSchema)]
#[into_params(parameter_in = Query)]
pub struct CommandLine {
    /// As it was typed, such as `/model sonnet` or `/terminal make && /review`.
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
    /// The run that it started, or the last of them.
    run_id: Option<Uuid>,
    /// Messages have left the conversation, so fetch them again.
    history_changed: bool,
}

/// One use of a command.
pub struct Call {
    app: App,
    caller: Caller,
    session: Option<Session>,
    /// All of it, from the slash on.
    typed: String,
    argument: String,
    /// In a chain: the run that must succeed first.
    after_run_id: Option<Uuid>,
    idempotency: Option<Idempotency>,
}

/// Run a slash command, a skill or a tool. A line that is none of them goes to the session's agent as a message.
///
/// `/a && /b` runs them in order, and stops at a failure. What follows a run is queued behind it, and is
/// skipped unless that succeeds.
#[utoipa::path(post, path = "/commands", tag = "commands", params(IdempotencyKey), request_body = CommandLine,
    responses((status = OK, body = CommandOutcome)))]
pub async fn run_command(
    State(app): State<App>,
    caller: Caller,
    key: IdempotencyKey,
    Json(line): Json<CommandLine>,
) -> Result<Json<CommandOutcome>> {
    let idempotency = key.for_request(&line)?;
    let call = Call::of(&app, caller, line.session_id, &line.text).await?;
    let repertoire = Repertoire::of(&call).await?;
    let is_known = |name: &str| registry::find(name).is_some() || repertoire.opening(name, "").is_some();
    if !split(&line.text).is_some_and(|(name, _)| is_known(&name)) {
        let message = NewMessage { text: line.text, ..NewMessage::default() };
        return Call { idempotency, ..call }.send(message).await.map(Json);
    }
    let links = chain(&line.text, is_known);
    check_order(&links)?;

    let mut all = CommandOutcome::default();
    for (place, link) in links.iter().enumerate() {
        let call = Call {
            after_run_id: all.run_id,
            idempotency: idempotency.as_ref().map(|it| it.part(place)),
            ..Call::of(&app, caller, all.open_session_id.or(line.session_id), link).await?
        };
        let outcome = call.run().await.map_err(|mut problem| {
            if place > 0 {
                problem.detail +=
                    " The commands before this one were carried out, and those after it were not.";
            }
            problem
        })?;
        all = CommandOutcome {
            notice: all
                .notice
                .into_iter()
                .chain(outcome.notice)
                .reduce(|before, next| format!("{before}\n{next}")),
            open_session_id: outcome.open_session_id.or(all.open_session_id),
            run_id: outcome.run_id.or(all.run_id),
            history_changed: all.history_changed || outcome.history_changed,
        };
    }
    Ok(Json(all))
}

/// What a run of this line would begin with, if it names a skill or a tool.
pub async fn opening_of(
    app: &App,
    caller: Caller,
    session: &Session,
    typed: &str,
) -> Result<Option<Opening>> {
    let Some((name, argument)) = split(typed) else { return Ok(None) };
    Repertoire::of(&Call::of(app, caller, Some(session.id), typed).await?)
        .await?
        .opening(&name, argument)
        .transpose()
}

/// Refuses, before anything is done, a chain that could not be kept in order.
fn check_order(links: &[&str]) -> Result<()> {
    if links.len() > MAX_CHAINED {
        return Err(refusal(format!("A chain may have at most {MAX_CHAINED} commands.")));
    }
    let mut is_after_run = false;
    for (place, (name, _)) in links.iter().filter_map(|link| split(link)).enumerate() {
        match registry::find(&name).map_or(Timing::Run, |command| command.timing) {
            Timing::AtOnce | Timing::FirstRun if is_after_run => {
                return Err(refusal(format!(
                    "/{name} acts at once, so it cannot follow a command that starts a run."
                )));
            }
            Timing::Last if place + 1 < links.len() => {
                return Err(refusal(format!("/{name} must come last.")));
            }
            Timing::Run | Timing::FirstRun => is_after_run = true,
            Timing::AtOnce | Timing::InTurn | Timing::Last => {}
        }
    }
    Ok(())
}

impl Call {
    async fn of(app: &App, caller: Caller, session_id: Option<Uuid>, typed: &str) -> Result<Self> {
        let session = match session_id {
            Some(id) => Some(caller.load(&app.store, id, Action::Read).await?),
            None => None,
        };
        Ok(Self {
            app: app.clone(),
            caller,
            session,
            typed: typed.trim().to_owned(),
            argument: split(typed).map_or("", |(_, argument)| argument).to_owned(),
            after_run_id: None,
            idempotency: None,
        })
    }

    async fn run(self) -> Result<CommandOutcome> {
        let name = split(&self.typed).unzip().0.unwrap_or_default();
        match registry::find(&name) {
            Some(Command { argument: None, .. }) if !self.argument.is_empty() => {
                Err(refusal(format!("/{name} takes nothing after it.")))
            }
            Some(command) => (command.run)(self).await,
            None => {
                let opening = Repertoire::of(&self).await?.opening(&name, &self.argument);
                let (opening, typed) = (
                    opening.ok_or_else(|| refusal(format!("This chat has no /{name}.")))??,
                    self.typed.clone(),
                );
                self.start(MessageRole::User, typed, opening).await
            }
        }
    }

    /// The chat that the command was typed in, if the caller may do this to it.
    async fn session(&self, action: Action) -> Result<&Session> {
        let session = self.session.as_ref().ok_or_else(|| refusal("This works only in a chat."))?;
        self.caller.check(&self.app.store, session.scope(), action, "session").await?;
        if action == Action::Read { Ok(session) } else { refuse_subagent(session).map(|()| session) }
    }

    async fn send(mut self, message: NewMessage) -> Result<CommandOutcome> {
        let idempotency = self.idempotency.take();
        let session = self.session(Action::Write).await?;
        messages::send(&self.app, self.caller, session, message, idempotency).await.map(started)
    }

    /// Starts a run. With the role `system` its message is a note, which the model never sees.
    async fn start(mut self, role: MessageRole, text: String, opening: Opening) -> Result<CommandOutcome> {
        let idempotency = self.idempotency.take();
        let session = self.session(Action::Write).await?;
        let run = NewRun {
            opening: Some(opening),
            after_run_id: self.after_run_id,
            idempotency,
            ..NewRun::of(self.caller.actor.id, session.id, session.scope(), Message::new(role, text))
        };
        Ok(started(crate::runs::accept(&self.app, run).await?.run_id))
    }

    /// Changes the session: now, or in its turn if it follows a run.
    async fn change(self, change: SessionChange, done: String) -> Result<CommandOutcome> {
        if self.after_run_id.is_some() {
            let typed = self.typed.clone();
            return self.start(MessageRole::System, typed, Opening::Change(change)).await;
        }
        sessions::update(
            &self.app.store,
            self.session(Action::Write).await?,
            self.caller.actor.id,
            &change.into(),
        )
        .await?;
        Ok(notice(done))
    }
}

fn notice(text: impl Into<String>) -> CommandOutcome {
    CommandOutcome { notice: Some(text.into()), ..CommandOutcome::default() }
}

fn started(run_id: Uuid) -> CommandOutcome {
    CommandOutcome { run_id: Some(run_id), ..CommandOutcome::default() }
}

fn refusal(detail: impl std::fmt::Display) -> Problem {
    Problem::new(axum::http::StatusCode::UNPROCESSABLE_ENTITY, "invalid_command", detail)
}
