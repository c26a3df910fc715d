//! The tasks of all your projects, in four columns.

use crossterm::event::{KeyCode, KeyEvent};
use ratatui::prelude::*;
use reqwest::Method;
use serde_json::json;
use stoa_core::spending::dollars;
use stoa_core::tasks::{Task, TaskState, TaskStatus};

use super::app::{App, typed};
use super::dialog::Dialog;
use super::picker::Picker;
use super::text::{ACCENT, Rows, fit, prose};
use super::{asking, chat};
use crate::client::http::Page;
use crate::client::tasks::news;

const TITLE_ROWS: usize = 2;

#[derive(Default)]
pub struct Board {
    columns: [Picker<Task>; 4],
    at: usize,
}

pub fn heading(status: TaskStatus) -> &'static str {
    ["Backlog", "In progress", "Review", "Done"][status as usize]
}

pub fn press(app: &mut App, key: KeyEvent) -> bool {
    let board = &mut app.board;
    match (key.code, typed(key), board.columns[board.at].selected().cloned()) {
        (KeyCode::Left, ..) | (_, Some('h'), _) => board.at = board.at.saturating_sub(1),
        (KeyCode::Right, ..) | (_, Some('l'), _) => board.at = (board.at + 1).min(board.columns.len() - 1),
        (KeyCode::Enter, _, Some(Task { asks: Some(asks), .. })) => {
            asking::fetch_and_ask(app, asks.approval_id)
        }
        (KeyCode::Enter, _, Some(task)) => asking::review(app, task.id),
        (_, Some('m'), Some(task)) => offer_moves(app, &task),
        (_, Some('o'), Some(task)) => chat::open(app, Some(task.id)),
        _ => return board.columns[board.at].press(key),
    }
    true
}

pub fn offer_moves(app: &mut App, task: &Task) {
    let stops = if task.status == TaskStatus::InProgress { " Moving it stops the agent." } else { "" };
    let words = format!("It is in {}.{stops} Where to?", heading(task.status));
    let mut dialog = Dialog::new(task.title.clone(), move |width| prose(words.as_str(), width));
    for (key, status) in "bprd".chars().zip(TaskStatus::ALL).filter(|(_, status)| *status != task.status) {
        let task = task.clone();
        dialog = dialog.choice(key, heading(status), move |app| move_to(app, &task, status));
    }
    app.dialog = Some(dialog);
}

pub fn move_to(app: &mut App, task: &Task, status: TaskStatus) {
    let patch = json!({"status": status, "seen_run_id": task.run_id.filter(|_| status == TaskStatus::Done)});
    let done = if status == TaskStatus::Done { "Done." } else { "Moved." };
    app.server.act(Method::PATCH, format!("tasks/{}", task.id), patch, done);
}

pub fn draw(app: &mut App, frame: &mut Frame, area: Rect) -> &'static str {
    let areas: [Rect; 4] = Layout::horizontal([Constraint::Fill(1); 4]).areas(area);
    for (status, area) in TaskStatus::ALL.into_iter().zip(areas) {
        let page = app.server.get::<Page<Task>>(&format!("tasks?status={status}&limit=200"));
        let (has_focus, column) = (app.board.at == status as usize, &mut app.board.columns[status as usize]);
        let more = if page.as_ref().is_some_and(|it| it.next_cursor.is_some()) { "+" } else { "" };
        column.fill(page.map(|it| it.items.clone()), |task| task.id);
        let [top, rest] = Layout::vertical([Constraint::Length(2), Constraint::Fill(1)]).areas(area);
        let name = format!("{} {}{more}", heading(status), column.items().len()).bold();
        let name = if has_focus { name.fg(ACCENT).underlined() } else { name };
        frame.render_widget(Line::from(vec!["  ".into(), name]), top);
        column.draw(frame, rest, (has_focus, "None"), |task, width, _| card(task, width));
    }
    "← → column · Enter review · m move · o open the chat · Tab next tab"
}

fn card(task: &Task, width: usize) -> Rows {
    let mut rows = prose(task.title.as_str().bold(), width);
    if rows.len() > TITLE_ROWS {
        let rest = String::from_iter(rows.drain(TITLE_ROWS - 1..).map(|row| format!("{row} ")));
        rows.push(fit(rest.bold(), width));
    }
    let news = match task.state {
        Some(TaskState::NeedsAnswer) => news(task).yellow(),
        Some(TaskState::Failed) => news(task).red(),
        _ => news(task).into(),
    };
    let changes =
        (task.changes.files > 0).then(|| format!("+{} -{} ", task.changes.added, task.changes.removed));
    let figures = String::from_iter(changes.into_iter().chain(task.cost.map(dollars))).dim();
    rows.extend([news, figures].into_iter().filter(|it| it.width() > 0).map(|it| fit(it, width)));
    rows.push(Line::default());
    rows
}
