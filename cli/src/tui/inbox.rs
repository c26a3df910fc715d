//! What needs you.

use crossterm::event::{KeyCode, KeyEvent};
use ratatui::prelude::*;
use reqwest::Method;
use serde::Deserialize;
use serde_json::Value;
use stoa_core::inbox::{InboxItem, InboxKind};

use super::app::{App, typed};
use super::picker::Picker;
use super::server::Server;
use super::text::{fit, spread};
use super::{asking, chat};

const PATH: &str = "inbox?limit=200";

pub type Inbox = Picker<InboxItem>;

#[derive(Deserialize)]
struct Waiting {
    items: Vec<InboxItem>,
    total: usize,
}

pub fn count(server: &mut Server) -> usize {
    server.get::<Waiting>(PATH).map_or(0, |it| it.total)
}

pub fn press(app: &mut App, key: KeyEvent) -> bool {
    let Some(InboxItem { id, kind, session_id, .. }) = app.inbox.selected().cloned() else { return false };
    match (key.code, typed(key), kind) {
        (KeyCode::Enter, _, InboxKind::Approval | InboxKind::Question) => asking::fetch_and_ask(app, id),
        (KeyCode::Enter, _, InboxKind::Review) => asking::review(app, id),
        (KeyCode::Enter, ..) | (_, Some('o'), _) if session_id.is_some() => chat::open(app, session_id),
        (_, Some('d'), _) if kind.can_be_dismissed() => {
            app.server.act(Method::DELETE, format!("inbox/{id}"), Value::Null, "Dismissed.");
        }
        _ => return app.inbox.press(key),
    }
    true
}

pub fn draw(app: &mut App, frame: &mut Frame, area: Rect) -> &'static str {
    app.inbox.fill(app.server.get::<Waiting>(PATH).map(|it| it.items.clone()), |it| (it.id, it.kind));
    app.inbox.draw(frame, area, (true, "Nothing needs you."), |item, width, _| {
        let kind = format!("{:10}", format!("{:?}", item.kind)).fg(match item.kind {
            InboxKind::Approval | InboxKind::Question => Color::Yellow,
            InboxKind::Review => Color::Green,
            InboxKind::Failure | InboxKind::Budget => Color::Red,
            InboxKind::Stopped | InboxKind::Mention => Color::Reset,
        });
        let title = Line::from(vec![kind, item.title.as_deref().unwrap_or_default().bold()]);
        let when = item.at.with_timezone(&app.zone).format("%b %-d %H:%M ").to_string();
        let text = format!("{:10}{}", "", item.text);
        vec![spread(title, when.dim(), width), fit(text, width), Line::default()]
    });
    match app.inbox.selected().map(|it| it.kind) {
        Some(InboxKind::Approval | InboxKind::Question) => "Enter answer · o open the chat · Tab next tab",
        Some(InboxKind::Review) => "Enter review · o open the chat · Tab next tab",
        Some(_) => "Enter open the chat · d dismiss · Tab next tab",
        None => "Tab next tab",
    }
}
