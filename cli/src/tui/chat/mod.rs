//! The Chat tab: the list, the open conversation and the composer.

pub mod composer;
mod conversation;
mod list;
mod rows;
mod sending;

use std::collections::HashMap;

use anyhow::Result;
use crossterm::event::{KeyCode, KeyEvent};
use ratatui::prelude::*;
use ratatui::widgets::{Block, Borders};
use reqwest::Method;
use serde::Deserialize;
use serde_json::{Value, json};
use stoa_core::approvals::Approval;
use stoa_core::commands::looks_like_one;
use stoa_core::events::RunEvent;
use stoa_core::runs::Run;
use stoa_core::sessions::Session;
use stoa_core::spending::dollars;
use uuid::Uuid;

use self::composer::Composer;
use self::conversation::Conversation;
use super::app::{App, Tab, control};
use super::picker::Picker;
use super::text::{ACCENT, Rows, fit, prose, spread};
use super::{asking, markdown};
use crate::client::http::segment;
use crate::client::sessions::UNTITLED;

const LIST_WIDTH: u16 = 32;
/// On a narrower screen the list and the conversation take turns.
const WIDTH_FOR_BOTH: u16 = 100;
const SUGGESTION_ROWS: usize = 6;
const MAX_COMPLETED_BYTES: usize = 200;

#[derive(Default)]
pub struct Chat {
    session_id: Option<Uuid>,
    conversation: Conversation,
    composer: Composer,
    /// What was left unsent in the other chats.
    drafts: HashMap<Option<Uuid>, String>,
    list: list::ChatList,
    suggestions: Picker<Suggestion>,
    /// What the last command answered.
    notice: Option<String>,
    waiting: Option<Approval>,
    is_in_list: bool,
    is_unfolded: bool,
    is_busy: bool,
    is_sending: bool,
    is_marked_read: bool,
}

#[derive(Clone, Deserialize)]
struct Suggestion {
    text: String,
    label: String,
    description: String,
}

impl Chat {
    pub fn session_id(&self) -> Option<Uuid> {
        self.session_id
    }

    pub fn forget_live(&mut self) {
        self.conversation.live = Default::default();
    }

    pub fn paste(&mut self, text: &str) {
        if self.is_in_list { self.list.query.push_str(text.trim()) } else { self.composer.paste(text) }
    }

    fn show(&mut self, session_id: Option<Uuid>) {
        (self.session_id, self.conversation) = (session_id, Conversation::default());
        (self.notice, self.waiting, self.is_busy, self.is_marked_read) = (None, None, false, false);
    }
}

/// Without an id, a new chat.
pub fn open(app: &mut App, session_id: Option<Uuid>) {
    if app.chat.session_id != session_id {
        let chat = &mut app.chat;
        chat.drafts.insert(chat.session_id, chat.composer.take());
        chat.composer.paste(&chat.drafts.remove(&session_id).unwrap_or_default());
        chat.show(session_id);
        // It may have gone on unwatched.
        app.server.outdate("sessions/");
        app.server.apply_changes();
    }
    (app.tab, app.chat.is_in_list) = (Tab::Chat, false);
}

pub fn hear(app: &mut App, event: RunEvent) {
    let is_step = !matches!(
        event,
        RunEvent::TextDelta { .. } | RunEvent::ThinkingDelta { .. } | RunEvent::ToolProgress(_)
    );
    if let (Some(id), true) = (app.chat.session_id, is_step) {
        app.server.outdate(&format!("sessions/{id}/runs"));
        app.chat.is_marked_read = false;
    }
    app.chat.conversation.hear(event);
}

pub fn press(app: &mut App, key: KeyEvent) -> bool {
    let chat = &mut app.chat;
    let suggested = chat.suggestions.selected().map(|it| it.text.clone());
    let has_text = !chat.composer.text().trim().is_empty();
    match (key.code, control(key)) {
        (_, Some('n')) => open(app, None),
        (KeyCode::Esc, _) => chat.is_in_list = !chat.is_in_list,
        (KeyCode::Enter, _) if chat.is_in_list => {
            chat.list.selected().into_iter().for_each(|id| open(app, Some(id)))
        }
        _ if chat.is_in_list => return chat.list.press(key),
        (_, Some('o')) => chat.is_unfolded = !chat.is_unfolded,
        (_, Some('c')) if chat.is_busy => {
            let stop = json!({"text": "/stop", "session_id": chat.session_id});
            app.server.act(Method::POST, "commands".into(), stop, "Stopping.");
        }
        (_, Some('c')) => return !chat.composer.take().is_empty(),
        (KeyCode::PageUp, _) => turn_back(app),
        (KeyCode::PageDown, _) => chat.conversation.turn_pages(1),
        (KeyCode::Up | KeyCode::Down, _) if suggested.is_some() => return chat.suggestions.press(key),
        (KeyCode::Tab, _) if suggested.is_some() => {
            chat.composer.take();
            chat.composer.paste(&suggested.unwrap_or_default());
        }
        // The suggestions may still be on their way, and the next tab would take what is typed for orders.
        (KeyCode::Tab, _) if looks_like_one(&chat.composer.text()) => {}
        (_, Some('s')) if has_text => sending::send(app, true),
        _ if Composer::sends(key) && has_text => sending::send(app, false),
        _ if Composer::sends(key) => chat.waiting.clone().into_iter().for_each(|it| asking::ask(app, it)),
        _ => return chat.composer.press(key),
    }
    true
}

fn turn_back(app: &mut App) {
    let (conversation, session_id) = (&mut app.chat.conversation, app.chat.session_id);
    conversation.turn_pages(-1);
    let is_at_start = conversation.is_at_start();
    let (Some(id), Some(cursor)) = (session_id, conversation.older.take_if(|_| is_at_start)) else { return };
    let path = format!("sessions/{id}/messages?limit=100&cursor={}", segment(&cursor));
    app.server.try_call(Method::GET, path, Value::Null, move |app, page| match page {
        _ if app.chat.session_id != session_id => {}
        Ok(page) => app.chat.conversation.take_older(page),
        Err(error) => {
            app.chat.conversation.older = Some(cursor);
            app.complain(&error);
        }
    });
}

pub fn draw(app: &mut App, frame: &mut Frame, mut area: Rect) -> &'static str {
    let (chat, has_both) = (&mut app.chat, area.width >= WIDTH_FOR_BOTH);
    if has_both {
        let [side, rest] =
            Layout::horizontal([Constraint::Length(LIST_WIDTH), Constraint::Fill(1)]).areas(area);
        let block = Block::new().borders(Borders::RIGHT).border_style(Style::new().dim());
        chat.list.draw(&mut app.server, frame, block.inner(side), chat.session_id, chat.is_in_list);
        frame.render_widget(block, side);
        area = rest;
    }
    if chat.is_in_list && !has_both {
        chat.list.draw(&mut app.server, frame, area, chat.session_id, true);
    } else {
        draw_open_chat(app, frame, area);
    }
    match &app.chat {
        chat if chat.is_in_list => "Type to search · Enter open · Ctrl+N new chat · Esc back",
        chat if chat.suggestions.selected().is_some() => "Tab complete · ↑ ↓ choose · Enter run",
        chat if chat.waiting.is_some() && chat.composer.is_empty() => {
            "Enter answer · Ctrl+C stop · Esc chats"
        }
        chat if chat.is_busy => "Enter queue · Ctrl+S steer · Ctrl+C stop · Ctrl+O unfold · Esc chats",
        _ => "Enter send · Alt+Enter new line · Ctrl+O unfold · Esc chats · Tab next tab",
    }
}

fn draw_open_chat(app: &mut App, frame: &mut Frame, area: Rect) {
    let (typed, session) = (app.chat.composer.text(), app.chat.session_id.map(|id| id.to_string()));
    let is_command = looks_like_one(&typed) && !typed.contains('\n') && typed.len() <= MAX_COMPLETED_BYTES;
    let path =
        format!("commands/suggestions?text={}&session_id={}", segment(&typed), session.unwrap_or_default());
    let suggestions = is_command.then(|| app.server.items::<Suggestion>(&path)).flatten();
    app.chat.suggestions.fill(suggestions, |it| it.text.clone());

    let suggested = app.chat.suggestions.items().len().min(SUGGESTION_ROWS) as u16;
    let [heading, suggestions, composer] =
        [1, suggested, app.chat.composer.height(area.width)].map(Constraint::Length);
    let [heading, messages, suggestions, composer] =
        Layout::vertical([heading, Constraint::Fill(1), suggestions, composer]).areas(area);
    let [heading, messages] = [heading, messages].map(|it| it.inner(Margin::new(1, 0)));

    let width = messages.width.into();
    let (title, mut ending) = match app.chat.session_id {
        Some(id) => catch_up(app, id, width).unwrap_or(("Loading…".dim().into(), Vec::new())),
        None => (
            "New chat".bold().into(),
            rows::spaced(prose("Ask for anything. / lists the commands.".dim(), width)),
        ),
    };
    let chat = &mut app.chat;
    ending.extend(chat.notice.iter().flat_map(|notice| rows::spaced(markdown::render(notice, width))));
    frame.render_widget(title, heading);
    chat.conversation.draw(frame, messages, chat.is_unfolded, ending);
    chat.suggestions.draw(frame, suggestions, (true, ""), |it, width, _| {
        vec![fit(vec![format!("{:18} ", it.label).fg(ACCENT), it.description.as_str().dim()], width)]
    });
    chat.composer.draw(frame, composer, "Message");
}

/// Takes in what the server has said. Returns the heading, and the rows that follow the messages.
fn catch_up(app: &mut App, id: Uuid, width: usize) -> Option<(Line<'static>, Rows)> {
    let (chat, server) = (&mut app.chat, &mut app.server);
    if let Some(page) = server.get(&format!("sessions/{id}/messages?limit=100")) {
        chat.conversation.take_newest(page);
    }
    let runs = server.items::<Run>(&format!("sessions/{id}/runs?limit=20")).unwrap_or_default();
    let approvals = server.items::<Approval>(&format!("approvals?session_id={id}"));
    let session = server.get::<Session>(&format!("sessions/{id}"))?;
    chat.waiting = approvals.into_iter().flatten().next();
    chat.is_busy = runs.iter().any(|run| !run.status.is_finished());
    if session.unread && !std::mem::replace(&mut chat.is_marked_read, true) {
        server.try_call(Method::PUT, format!("sessions/{id}/read"), Value::Null, |_, _: Result<Value>| {});
    }

    let mut ending = rows::progress(&chat.conversation, &session, &runs, width, chat.is_unfolded);
    if let Some(approval) = &chat.waiting {
        ending.extend(rows::spaced(asking::request(approval, width)));
        ending.push("Press Enter to answer.".yellow().into());
    }
    let figures = [runs.iter().find_map(|run| run.model.clone()), session.usage.cost.map(dollars)];
    let figures = Vec::from_iter(figures.into_iter().flatten()).join(" · ");
    let title = session.title.as_deref().unwrap_or(UNTITLED).bold();
    Some((spread(title, figures.dim(), width), ending))
}
