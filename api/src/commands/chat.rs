//! The commands that show or change the chat itself.

use stoa_core::access::{Action, Scope};
use stoa_core::activity::Deed;
use stoa_core::goals::GoalStatus;
use stoa_core::runs::SessionChange;
use stoa_store::sessions::{self, NewSession, SessionPatch};
use stoa_store::{goals, messages, models, runs};

use super::choices::{self, Choice};
use super::{Call, CommandOutcome, notice, refusal};
use crate::extract::label;
use crate::messages::NewMessage;
use crate::problem::Result;

/// Beside the chat that it was typed in: the same project, workspace and profile.
pub async fn new(call: Call) -> Result<CommandOutcome> {
    let mut new = NewSession::empty(call.caller.actor.id, Scope::user(call.caller.actor.id));
    if call.session.is_some() {
        let beside = call.session(Action::Write).await?;
        (new.scope, new.workspace_id) = (beside.scope(), Some(beside.workspace_id));
        new.profile_id = Some(beside.profile_id);
    }
    new.title = (!call.argument.is_empty()).then(|| label("title", &call.argument)).transpose()?;
    Ok(CommandOutcome {
        open_session_id: Some(sessions::create(&call.app.store, &new).await?.id),
        ..CommandOutcome::default()
    })
}

pub async fn clear(call: Call) -> Result<CommandOutcome> {
    let session = call.session(Action::Write).await?;
    sessions::clear(&call.app.store, session.id, call.caller.actor.id).await?;
    call.caller
        .did(Deed::Deleted, "Cleared a chat")
        .about(session.id)
        .within(session.scope())
        .record(&call.app.store)
        .await?;
    Ok(CommandOutcome { history_changed: true, ..CommandOutcome::default() })
}

pub async fn model(call: Call) -> Result<CommandOutcome> {
    match choose(&call, "model", choices::of_models(&call).await?).await? {
        (Some(id), done) => {
            call.change(SessionChange { model_id: Some(id), ..SessionChange::default() }, done).await
        }
        (None, shown) => Ok(notice(shown)),
    }
}

pub async fn profile(call: Call) -> Result<CommandOutcome> {
    match choose(&call, "profile", choices::of_profiles(&call).await?).await? {
        (Some(id), done) => {
            call.change(SessionChange { profile_id: Some(id), ..SessionChange::default() }, done).await
        }
        (None, shown) => Ok(notice(shown)),
    }
}

pub async fn workspace(call: Call) -> Result<CommandOutcome> {
    let (workspace_id, said) = choose(&call, "workspace", choices::of_workspaces(&call).await?).await?;
    if workspace_id.is_some() {
        let patch = SessionPatch { workspace_id, ..SessionPatch::default() };
        sessions::update(&call.app.store, call.session(Action::Write).await?, call.caller.actor.id, &patch)
            .await?;
    }
    Ok(notice(said))
}

/// What the argument names, if there is one, and what to tell the person.
async fn choose(call: &Call, kind: &str, all: Vec<Choice>) -> Result<(Option<uuid::Uuid>, String)> {
    if call.argument.is_empty() {
        call.session(Action::Read).await?;
        let current =
            all.iter().find(|choice| choice.is_current).map_or("not set", |choice| &choice.unique_name);
        return Ok((None, format!("The {kind} is {current}. There are: {}.", choices::names(all.iter()))));
    }
    call.session(Action::Write).await?;
    let choice = choices::pick(all, &call.argument, kind)?;
    Ok((Some(choice.id), format!("The {kind} is now {}.", choice.unique_name)))
}

pub async fn title(call: Call) -> Result<CommandOutcome> {
    if call.argument.is_empty() {
        let title = call.session(Action::Read).await?.title.as_ref();
        return Ok(notice(
            title
                .map_or("This chat has no title yet.".to_owned(), |title| format!("The title is “{title}”.")),
        ));
    }
    let title = label("title", &call.argument)?;
    let done = format!("The title is now “{title}”.");
    call.change(SessionChange { title: Some(title), ..SessionChange::default() }, done).await
}

pub async fn retry(call: Call) -> Result<CommandOutcome> {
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

pub async fn stop(call: Call) -> Result<CommandOutcome> {
    let session = call.session(Action::Write).await?;
    // First, or a turn that is just ending would start the next.
    let has_goal = session.goal.as_ref().is_some_and(|goal| goal.status == GoalStatus::Active);
    if has_goal {
        goals::stop(&call.app.store, session, call.caller.actor.id, false).await?;
    }
    let Some(run) = runs::current(&call.app.store, session.id).await? else {
        return Ok(if has_goal { CommandOutcome::default() } else { notice("Nothing is running.") });
    };
    runs::cancel(&call.app.store, &run, call.caller.actor.id).await?;
    Ok(CommandOutcome::default())
}

pub async fn usage(call: Call) -> Result<CommandOutcome> {
    let session = call.session(Action::Read).await?;
    let (usage, about) = (session.usage, if session.usage.estimated { "about " } else { "" });
    let mut lines = vec![
        format!(
            "Tokens: {about}{} in ({} from the cache), {} out",
            usage.input_tokens, usage.cache_read_tokens, usage.output_tokens
        ),
        usage.cost.map_or("Cost: unknown".to_owned(), |cost| format!("Cost: {about}${cost:.4}")),
    ];
    let chosen = choices::chosen_model(&call).await?;
    let all = models::list(&call.app.store, None, i64::MAX).await?;
    let model = all.iter().find(|model| chosen.map_or(model.is_default, |id| id == model.id));
    lines.extend(session.context_tokens.map(|used| match model.and_then(|model| model.context_window) {
        Some(window) => {
            format!("Context: {used} of {window} tokens ({}%)", used.saturating_mul(100) / i64::from(window))
        }
        None => format!("Context: {used} tokens"),
    }));
    Ok(notice(lines.join("\n")))
}
