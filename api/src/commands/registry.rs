//! The commands. A new one is a function here and a line in [`COMMANDS`].

use futures::FutureExt;
use futures::future::BoxFuture;
use serde::Serialize;
use stoa_core::access::{Action, Scope};
use stoa_core::messages::{Message, MessageRole};
use stoa_store::sessions::{self, NewSession, SessionPatch};
use stoa_store::{messages, models, runs};
use utoipa::ToSchema;
use uuid::Uuid;

use super::choices::{self, Choice};
use super::{Call, CommandOutcome, notice, refusal};
use crate::extract::label;
use crate::messages::NewMessage;
use crate::problem::Result;

type Run = fn(Call) -> BoxFuture<'static, Result<CommandOutcome>>;
type Choices = fn(&Call) -> BoxFuture<'_, Result<Vec<Choice>>>;

#[derive(Clone, Serialize, ToSchema)]
pub struct Command {
    /// Without the slash.
    pub name: &'static str,
    /// What may follow it.
    pub argument: Option<&'static str>,
    pub description: &'static str,
    /// Whether it works only in a chat.
    pub needs_session: bool,
    /// A client shows this, and asks, before it runs the command.
    warning: Option<&'static str>,
    #[serde(skip)]
    pub run: Run,
    #[serde(skip)]
    pub choices: Option<Choices>,
}

const CLEAR_WARNING: &str =
    "This empties the chat for everyone, and cannot be undone. Only its JSON export keeps the messages.";

#[rustfmt::skip]
pub const COMMANDS: &[Command] = &[
    Command::new("help", "List the commands", |_| std::future::ready(Ok(help())).boxed()).anywhere(),
    Command::new("new", "Start a new chat", |call| new(call).boxed()).taking("title").anywhere(),
    Command::new("clear", "Empty this chat, so that the agent starts afresh", |call| clear(call).boxed()).warning(CLEAR_WARNING),
    Command::new("compact", "Summarise this chat, to make room in the model's window", |call| compact(call).boxed()).taking("focus"),
    Command::new("model", "Show or switch the model", |call| model(call).boxed()).choosing(|call| choices::of_models(call).boxed()),
    Command::new("workspace", "Show or switch the workspace", |call| workspace(call).boxed()).choosing(|call| choices::of_workspaces(call).boxed()),
    Command::new("title", "Show or change the title", |call| title(call).boxed()).taking("title"),
    Command::new("retry", "Send the last message again", |call| retry(call).boxed()),
    Command::new("stop", "Stop the agent", |call| stop(call).boxed()),
    Command::new("usage", "Show tokens, cost and context", |call| usage(call).boxed()),
];

impl Command {
    const fn new(name: &'static str, description: &'static str, run: Run) -> Self {
        Self { name, argument: None, description, needs_session: true, warning: None, run, choices: None }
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
    notice(COMMANDS.iter().map(line).collect::<Vec<_>>().join("\n"))
}

/// Beside the chat that it was typed in: the same project and workspace.
async fn new(call: Call) -> Result<CommandOutcome> {
    let mut new = NewSession::empty(call.caller.actor.id, Scope::user(call.caller.actor.id));
    if call.session.is_some() {
        let beside = call.session(Action::Write).await?;
        (new.scope, new.workspace_id) = (beside.scope(), Some(beside.workspace_id));
    }
    new.title = (!call.argument.is_empty()).then(|| label("title", &call.argument)).transpose()?;
    Ok(CommandOutcome {
        open_session_id: Some(sessions::create(&call.app.store, &new).await?.id),
        ..CommandOutcome::default()
    })
}

async fn clear(call: Call) -> Result<CommandOutcome> {
    sessions::clear(&call.app.store, call.session(Action::Write).await?.id, call.caller.actor.id).await?;
    Ok(CommandOutcome { history_changed: true, ..CommandOutcome::default() })
}

async fn compact(mut call: Call) -> Result<CommandOutcome> {
    let idempotency = call.idempotency.take();
    let session = call.session(Action::Write).await?;
    messages::last_request(&call.app.store, session.id)
        .await?
        .ok_or_else(|| refusal("There is nothing to summarise."))?;
    let focus = if call.argument.is_empty() {
        String::new()
    } else {
        format!(", above all: {}", label("focus", &call.argument)?)
    };
    let message = Message::new(MessageRole::System, format!("Summarise this chat{focus}"));
    let (user_id, target) = (call.caller.actor.id, runs::Target::Existing { steers: false });
    let run = runs::NewRun {
        user_id,
        session_id: session.id,
        scope: session.scope(),
        target,
        message,
        idempotency,
    };
    Ok(CommandOutcome {
        run_id: Some(crate::runs::accept(&call.app, run).await?.run_id),
        ..CommandOutcome::default()
    })
}

async fn model(call: Call) -> Result<CommandOutcome> {
    let all = choices::of_models(&call).await?;
    switch(&call, "model", all, |id| SessionPatch { model_id: Some(Some(id)), ..SessionPatch::default() })
        .await
}

async fn workspace(call: Call) -> Result<CommandOutcome> {
    let all = choices::of_workspaces(&call).await?;
    switch(&call, "workspace", all, |id| SessionPatch { workspace_id: Some(id), ..SessionPatch::default() })
        .await
}

async fn switch(
    call: &Call,
    kind: &str,
    all: Vec<Choice>,
    patch: fn(Uuid) -> SessionPatch,
) -> Result<CommandOutcome> {
    if call.argument.is_empty() {
        call.session(Action::Read).await?;
        let current =
            all.iter().find(|choice| choice.is_current).map_or("not set", |choice| &choice.unique_name);
        return Ok(notice(format!("The {kind} is {current}. There are: {}.", choices::names(all.iter()))));
    }
    let (session, choice) = (call.session(Action::Write).await?, choices::pick(all, &call.argument, kind)?);
    sessions::update(&call.app.store, session, call.caller.actor.id, &patch(choice.id)).await?;
    Ok(notice(format!("The {kind} is now {}.", choice.unique_name)))
}

async fn title(call: Call) -> Result<CommandOutcome> {
    if call.argument.is_empty() {
        let title = call.session(Action::Read).await?.title.as_ref();
        return Ok(notice(
            title
                .map_or("This chat has no title yet.".to_owned(), |title| format!("The title is “{title}”.")),
        ));
    }
    let title = label("title", &call.argument)?;
    let patch = SessionPatch { title: Some(title.clone()), ..SessionPatch::default() };
    sessions::update(&call.app.store, call.session(Action::Write).await?, call.caller.actor.id, &patch)
        .await?;
    Ok(notice(format!("The title is now “{title}”.")))
}

async fn retry(call: Call) -> Result<CommandOutcome> {
    let last = messages::last_request(&call.app.store, call.session(Action::Write).await?.id).await?;
    let last = last.ok_or_else(|| refusal("There is nothing to send again."))?;
    let attachment_ids = last.attachments.iter().map(|attachment| attachment.id).collect();
    let sent = call
        .send(NewMessage {
            text: last.text,
            attachment_ids,
            replaces: Some(last.id),
            ..NewMessage::default()
        })
        .await?;
    Ok(CommandOutcome { history_changed: true, ..sent })
}

async fn stop(call: Call) -> Result<CommandOutcome> {
    let Some(run) = runs::current(&call.app.store, call.session(Action::Write).await?.id).await? else {
        return Ok(notice("Nothing is running."));
    };
    runs::cancel(&call.app.store, &run, call.caller.actor.id).await?;
    Ok(CommandOutcome::default())
}

async fn usage(call: Call) -> Result<CommandOutcome> {
    let session = call.session(Action::Read).await?;
    let (usage, about) = (session.usage, if session.usage.estimated { "about " } else { "" });
    let mut lines = vec![
        format!(
            "Tokens: {about}{} in ({} from the cache), {} out",
            usage.input_tokens, usage.cache_read_tokens, usage.output_tokens
        ),
        usage.cost.map_or("Cost: unknown".to_owned(), |cost| format!("Cost: {about}${cost:.4}")),
    ];
    let all = models::list(&call.app.store, None, i64::MAX).await?;
    let model = all.iter().find(|model| session.model_id.map_or(model.is_default, |id| id == model.id));
    lines.extend(session.context_tokens.map(|used| match model.and_then(|model| model.context_window) {
        Some(window) => {
            format!("Context: {used} of {window} tokens ({}%)", used.saturating_mul(100) / i64::from(window))
        }
        None => format!("Context: {used} tokens"),
    }));
    Ok(notice(lines.join("\n")))
}
