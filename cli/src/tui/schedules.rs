//! The schedules, above the history of the selected one.

use chrono::{DateTime, Utc};
use crossterm::event::{KeyCode, KeyEvent};
use ratatui::prelude::*;
use ratatui::widgets::{Block, Borders};
use reqwest::Method;
use serde_json::json;
use stoa_core::runs::RunStatus;
use stoa_core::schedules::{Firing, Schedule, ScheduleStatus, timezone};
use stoa_core::spending::dollars;

use super::app::{App, typed};
use super::chat;
use super::picker::Picker;
use super::text::{Rows, fit, spread};

#[derive(Default)]
pub struct Schedules {
    list: Picker<Schedule>,
    history: Picker<Firing>,
    is_in_history: bool,
}

pub fn press(app: &mut App, key: KeyEvent) -> bool {
    let it = &mut app.schedules;
    let Some(&Schedule { id, status, .. }) = it.list.selected() else { return false };
    let mut act =
        |action, done| app.server.act(Method::POST, format!("schedules/{id}/{action}"), json!({}), done);
    match (key.code, typed(key), it.history.selected().map(|firing| firing.session_id)) {
        (_, Some('p'), _) if status == ScheduleStatus::Active => act("pause", "Paused."),
        (_, Some('p'), _) => act("resume", "Resumed."),
        (_, Some('r'), _) => act("run", "Started."),
        (KeyCode::Enter, _, Some(chat)) if it.is_in_history => chat::open(app, Some(chat)),
        (KeyCode::Enter, _, Some(_)) => it.is_in_history = true,
        (KeyCode::Esc, ..) => it.is_in_history = false,
        _ if it.is_in_history => return it.history.press(key),
        _ => return it.list.press(key),
    }
    true
}

pub fn draw(app: &mut App, frame: &mut Frame, area: Rect) -> &'static str {
    let it = &mut app.schedules;
    it.list.fill(app.server.items("schedules?limit=200"), |schedule| schedule.id);
    let height = (it.list.items().len() * 2).clamp(2, usize::from(area.height / 2).max(2)) as u16;
    let [top, bottom] = Layout::vertical([Constraint::Length(height), Constraint::Fill(1)]).areas(area);
    let if_empty = "No schedules. Ask the agent for one, or use `stoa schedule add`.";
    it.list.draw(frame, top, (!it.is_in_history, if_empty), |schedule, width, _| summary(schedule, width));
    let Some(schedule) = it.list.selected() else { return "Tab next tab" };

    let title = fit(format!(" History of {} ", schedule.name).bold(), area.width.into());
    let block = Block::new().borders(Borders::TOP).border_style(Style::new().dim()).title(title);
    it.history.fill(app.server.items(&format!("schedules/{}/runs?limit=100", schedule.id)), |it| it.run_id);
    it.history.draw(
        frame,
        block.inner(bottom),
        (it.is_in_history, "It has not fired yet."),
        |firing, width, _| {
            let result = firing.error.as_deref().unwrap_or(&firing.output);
            let left = vec![clock(firing.due_at, schedule).into(), status(firing.status), result.into()];
            vec![spread(left, firing.usage.cost.map(dollars).unwrap_or_default().dim(), width)]
        },
    );
    frame.render_widget(block, bottom);
    match (it.is_in_history, schedule.status) {
        (true, _) => "Enter open the chat · Esc back · Tab next tab",
        (_, ScheduleStatus::Active) => "Enter history · p pause · r run now · Tab next tab",
        _ => "Enter history · p resume · r run now · Tab next tab",
    }
}

fn clock(time: DateTime<Utc>, schedule: &Schedule) -> String {
    time.with_timezone(&timezone(&schedule.timezone).unwrap_or_default()).format("%a %b %e %H:%M").to_string()
}

fn status(status: RunStatus) -> Span<'static> {
    format!("  {:11}", status.to_string()).fg(match status {
        RunStatus::Succeeded => Color::Green,
        RunStatus::Failed => Color::Red,
        _ => Color::Yellow,
    })
}

fn summary(schedule: &Schedule, width: usize) -> Rows {
    let state = match schedule.next_run_at {
        Some(next) => Span::from(format!("next {}", clock(next, schedule))),
        None => schedule.status.to_string().yellow(),
    };
    let why = schedule.paused_reason.map(|reason| format!(". {}", reason.describe())).unwrap_or_default();
    let meaning = format!("{} ({}){why}", schedule.meaning, schedule.timezone).dim();
    vec![spread(schedule.name.as_str().bold(), state, width), fit(meaning, width)]
}
