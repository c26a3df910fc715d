//! Sending what was typed: a message, or a command for the server. What is refused goes back to the composer.

use anyhow::Result;
use reqwest::Method;
use serde::Deserialize;
use serde_json::{Value, json};
use stoa_core::commands::{chain, looks_like_one, split};
use stoa_core::sessions::Session;
use uuid::Uuid;

use crate::client::http::{Page, is_passing};
use crate::client::run::Outcome;
use crate::tui::app::App;
use crate::tui::dialog::Dialog;
use crate::tui::text::prose;

#[derive(Deserialize)]
struct Command {
    name: String,
    warning: Option<String>,
}

pub fn send(app: &mut App, steers: bool) {
    if app.chat.is_sending {
        return;
    }
    let (text, session_id) = (app.chat.composer.take(), app.chat.session_id);
    app.chat.is_sending = true;
    match session_id {
        Some(id) if looks_like_one(&text) => {
            app.server.try_call(
                Method::GET,
                "commands".into(),
                Value::Null,
                move |app, listed| match listed {
                    Ok(Page { items, .. }) => confirm(app, id, text, items),
                    Err(error) => give_back(app, &text, &error),
                },
            );
        }
        Some(id) => post(app, (id, false), text, steers),
        None => {
            app.server.try_call(Method::POST, "sessions".into(), json!({}), move |app, made| match made {
                Ok(Session { id, .. }) => post(app, (id, true), text, false),
                Err(error) => give_back(app, &text, &error),
            })
        }
    }
}

fn confirm(app: &mut App, id: Uuid, text: String, commands: Vec<Command>) {
    let names = Vec::from_iter(chain(&text, |_| true).into_iter().filter_map(|link| Some(split(link)?.0)));
    let mut typed = commands.into_iter().filter(|command| names.contains(&command.name));
    let Some((name, warning)) = typed.find_map(|command| Some((command.name, command.warning?))) else {
        return post(app, (id, false), text, false);
    };
    app.chat.is_sending = false;
    let dialog = Dialog::new(format!("Run /{name}?"), move |width| prose(warning.as_str(), width));
    app.dialog = Some(dialog.choice('y', "run it", move |app| post(app, (id, false), text.clone(), false)));
}

/// A chat that was made for this is kept only if a run starts there.
fn post(app: &mut App, (id, is_new): (Uuid, bool), text: String, steers: bool) {
    let (path, body) = match looks_like_one(&text) {
        true => ("commands".into(), json!({"text": text, "session_id": id})),
        false => (format!("sessions/{id}/messages"), json!({"text": text, "steers": steers})),
    };
    let sent_from = app.chat.session_id;
    app.server.try_call(Method::POST, path, body, move |app, sent: Result<Outcome>| {
        let has_started = sent.as_ref().map_or_else(is_passing, |outcome| outcome.run_id.is_some());
        if is_new && !has_started && !is_setting(&text) {
            app.server.try_call(
                Method::DELETE,
                format!("sessions/{id}"),
                Value::Null,
                |_, _: Result<Value>| {},
            );
        }
        let outcome = match sent {
            Ok(outcome) => outcome,
            Err(error) => return give_back(app, &text, &error),
        };
        app.chat.is_sending = false;
        if app.chat.session_id != sent_from {
            return;
        }
        let shown = outcome.open_session_id.or((!is_new || has_started || is_setting(&text)).then_some(id));
        if shown != sent_from || outcome.history_changed {
            app.chat.show(shown);
        }
        app.chat.notice = outcome.notice;
        app.chat.conversation.follow();
    });
}

/// `/model small`, typed before the first message, is meant for the chat to come.
fn is_setting(text: &str) -> bool {
    let settings = ["model", "profile", "workspace", "tools", "title"];
    split(text).is_some_and(|(name, argument)| settings.contains(&name.as_str()) && !argument.is_empty())
}

fn give_back(app: &mut App, text: &str, error: &anyhow::Error) {
    let since = app.chat.composer.take();
    app.chat.composer.paste(&if since.is_empty() { text.to_owned() } else { format!("{text}\n{since}") });
    app.chat.is_sending = false;
    app.complain(error);
}
