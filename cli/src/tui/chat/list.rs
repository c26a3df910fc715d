//! The list of chats. Typing turns it into a search of all that was said.

use crossterm::event::{KeyCode, KeyEvent};
use ratatui::prelude::*;
use serde::Deserialize;
use stoa_core::sessions::Session;
use uuid::Uuid;

use crate::client::http::segment;
use crate::client::sessions::UNTITLED;
use crate::tui::app::{control, typed};
use crate::tui::picker::Picker;
use crate::tui::server::Server;
use crate::tui::text::{ACCENT, fit, spread};

#[derive(Default)]
pub struct ChatList {
    pub query: String,
    rows: Picker<Row>,
}

#[derive(Clone, Deserialize)]
struct Row {
    session_id: Uuid,
    message_id: Option<Uuid>,
    title: Option<String>,
    snippet: Option<String>,
    #[serde(skip)]
    mark: Span<'static>,
}

impl From<Session> for Row {
    fn from(session: Session) -> Self {
        let mark = match () {
            () if session.needs_answer => "!".yellow().bold(),
            () if session.busy => "…".fg(ACCENT),
            () if session.unread => "●".fg(ACCENT),
            () => Span::default(),
        };
        Self { session_id: session.id, message_id: None, title: session.title, snippet: None, mark }
    }
}

impl ChatList {
    pub fn selected(&self) -> Option<Uuid> {
        self.rows.selected().map(|row| row.session_id)
    }

    pub fn press(&mut self, key: KeyEvent) -> bool {
        match (key.code, typed(key)) {
            (_, Some(character)) => self.query.push(character),
            (KeyCode::Backspace, _) => drop(self.query.pop()),
            _ if control(key) == Some('u') => self.query.clear(),
            _ => return self.rows.press(key),
        }
        self.rows = Picker::default();
        true
    }

    pub fn draw(
        &mut self,
        server: &mut Server,
        frame: &mut Frame,
        area: Rect,
        open: Option<Uuid>,
        has_focus: bool,
    ) {
        let (rows, if_empty) = match self.query.trim() {
            "" => {
                let sessions = server.items::<Session>("sessions?limit=200");
                (sessions.map(|all| all.into_iter().map(Row::from).collect()), "No chats yet.")
            }
            query => {
                (server.items(&format!("search?q={}&limit=50", segment(query))), "No chat has those words.")
            }
        };
        self.rows.fill(rows, |row| (row.session_id, row.message_id));
        let [top, rest] = Layout::vertical([Constraint::Length(2), Constraint::Fill(1)]).areas(area);
        let search = match has_focus {
            true => Line::from(vec!["  Search: ".dim(), self.query.as_str().into(), " ".reversed()]),
            false => Line::from("  Esc to choose or search").dim(),
        };
        frame.render_widget(fit(search, top.width.into()), top);
        self.rows.draw(frame, rest, (has_focus, if_empty), |row, width, _| {
            let title = Span::from(row.title.as_deref().unwrap_or(UNTITLED));
            let title = if open == Some(row.session_id) { title.fg(ACCENT).bold() } else { title };
            let snippet = row.snippet.as_ref().map(|it| fit(format!("  {it}").dim(), width));
            [spread(title, row.mark.clone(), width.saturating_sub(1))].into_iter().chain(snippet).collect()
        });
    }
}
