//! The dialogs in which a person decides: an approval, a question, and a task's review.

use anyhow::Result;
use ratatui::prelude::*;
use reqwest::Method;
use serde::Deserialize;
use serde_json::{Value, json};
use stoa_core::approvals::{Approval, ApprovalKind, Decision};
use stoa_core::changes::RanCommand;
use stoa_core::tasks::{Task, TaskStatus};
use uuid::Uuid;

use super::app::App;
use super::dialog::Dialog;
use super::text::{self, Rows, behind, prose};
use super::{board, chat, markdown};
use crate::client::approvals::{chosen, headline};
use crate::client::tasks::{ChangedFile, news};

pub fn request(approval: &Approval, width: usize) -> Rows {
    let mut rows = prose(headline(approval).yellow().bold(), width);
    rows.extend(behind("│ ".yellow(), approval.request.subject.trim_end(), width));
    let choices = approval.request.choices.iter().zip(1..);
    rows.extend(choices.flat_map(|(choice, number)| prose(format!("  {number}. {choice}"), width)));
    rows
}

pub fn fetch_and_ask(app: &mut App, approval_id: Uuid) {
    app.server.fetch(format!("approvals/{approval_id}"), ask);
}

pub fn ask(app: &mut App, approval: Approval) {
    let (path, shown) = (format!("approvals/{}", approval.id), approval.clone());
    let title = approval.session_title.clone().unwrap_or("The agent is waiting".into());
    if approval.request.kind == ApprovalKind::Question {
        let body = move |typed: &str| json!({"note": chosen(&approval, typed.trim())});
        return Note::new(title, move |width| request(&shown, width), path, body, "Answered.").open(app, "");
    }
    let allow = |decision: Decision| {
        let path = path.clone();
        move |app: &mut App| {
            app.server.act(Method::POST, path.clone(), json!({"decision": decision}), "Allowed.")
        }
    };
    let dialog = Dialog::new(title, move |width| request(&shown, width))
        .choice('y', "allow once", allow(Decision::Once))
        .choice('c', "for this chat", allow(Decision::Session))
        .choice('a', "always in this workspace", allow(Decision::Always));
    let body = |note: &str| json!({"decision": Decision::Deny, "note": Some(note.trim()).filter(|it| !it.is_empty())});
    let denial = Note::new(
        "Deny".into(),
        |width| prose("A note for the agent, if you like.", width),
        path,
        body,
        "Denied.",
    );
    app.dialog = Some(dialog.choice('n', "deny", move |app| denial.clone().open(app, "")));
}

/// Words to type and send. If they are refused, they come back to be changed.
#[derive(Clone)]
struct Note {
    title: String,
    rows: std::rc::Rc<dyn Fn(usize) -> Rows>,
    path: String,
    body: std::rc::Rc<dyn Fn(&str) -> Value>,
    done: &'static str,
}

impl Note {
    fn new(
        title: String,
        rows: impl Fn(usize) -> Rows + 'static,
        path: String,
        body: impl Fn(&str) -> Value + 'static,
        done: &'static str,
    ) -> Self {
        Self { title, rows: std::rc::Rc::new(rows), path, body: std::rc::Rc::new(body), done }
    }

    fn open(self, app: &mut App, begun: &str) {
        let rows = self.rows.clone();
        let dialog = Dialog::new(self.title.clone(), move |width| rows(width));
        app.dialog = Some(dialog.asking(begun, move |app, typed| {
            let (note, body) = (self.clone(), (self.body)(&typed));
            app.server.try_call(Method::POST, self.path.clone(), body, move |app, sent: Result<Value>| {
                match sent {
                    Ok(_) => app.say(note.done),
                    Err(error) => {
                        note.open(app, &typed);
                        app.complain(&error);
                    }
                }
            });
        }));
    }
}

#[derive(Deserialize)]
struct Changes {
    items: Vec<ChangedFile>,
    commands: Vec<RanCommand>,
    untracked: Option<String>,
    next_cursor: Option<String>,
}

/// The task is read before its changes, so that accepting never covers work that was not shown.
pub fn review(app: &mut App, id: Uuid) {
    app.server.fetch(format!("tasks/{id}"), move |app, task: Task| {
        let path = format!("sessions/{id}/changes?this_round=true&limit=200");
        app.server.fetch(path, move |app, changes: Changes| app.dialog = Some(review_dialog(task, changes)));
    });
}

fn review_dialog(task: Task, changes: Changes) -> Dialog {
    let (id, shown) = (task.id, task.clone());
    let mut dialog = Dialog::new(task.title.clone(), move |width| report(&shown, &changes, width));
    if task.status == TaskStatus::InReview {
        let (accepted, path) = (task.clone(), format!("tasks/{id}/request-changes"));
        let asked = |width| prose("What should the agent change?", width);
        let note =
            Note::new(task.title.clone(), asked, path, |note| json!({"note": note}), "Changes requested.");
        dialog = dialog
            .choice('a', "accept", move |app| board::move_to(app, &accepted, TaskStatus::Done))
            .choice('r', "request changes", move |app| note.clone().open(app, ""));
    }
    dialog.choice('m', "move", move |app| board::offer_moves(app, &task)).choice(
        'o',
        "open the chat",
        move |app| chat::open(app, Some(id)),
    )
}

fn report(task: &Task, changes: &Changes, width: usize) -> Rows {
    let cost = task.cost.map(|cost| format!(" · {}", stoa_core::spending::dollars(cost))).unwrap_or_default();
    let mut rows =
        prose(format!("{} · round {}{cost}", board::heading(task.status), task.round).dim(), width);
    let words = task.text.clone().or(task.result.clone().filter(|_| task.state.is_none()));
    rows.extend(markdown::render(&words.unwrap_or_else(|| news(task)), width));
    rows.push(Line::default());
    for it in &changes.commands {
        let ending = match (it.exit_code, it.outcome) {
            (Some(0), _) => "exit 0".green(),
            (Some(code), _) => format!("exit {code}").red(),
            (None, outcome) => outcome.map_or("running".into(), |it| it.to_string()).yellow(),
        };
        rows.extend(prose(vec![format!("$ {}  ", it.command).into(), ending], width));
    }
    for file in &changes.items {
        let (added, removed) = (format!(" +{}", file.added).green(), format!(" -{}", file.removed).red());
        let since = if file.is_edited_since { "  edited since" } else { "" }.yellow();
        rows.extend(prose(
            vec![file.path.as_str().bold(), format!("  {}", file.kind).dim(), added, removed, since],
            width,
        ));
        rows.extend(text::diff(file.diff.as_deref().unwrap_or_default(), width));
    }
    let more =
        changes.next_cursor.as_ref().map(|_| format!("There are more files: stoa task show {}", task.id));
    let untracked = changes.untracked.as_ref().map(|why| format!("Some changes were not recorded: {why}"));
    rows.extend([more, untracked].into_iter().flatten().flat_map(|warning| prose(warning.yellow(), width)));
    rows
}
