//! The application on a screen in memory, with its requests answered from a table.

use std::collections::HashMap;

use anyhow::anyhow;
use chrono_tz::Tz;
use crossterm::event::{Event, KeyCode, KeyEvent, KeyModifiers};
use ratatui::Terminal;
use ratatui::backend::TestBackend;
use ratatui::buffer::Cell;
use reqwest::Method;
use serde_json::Value;
use unicode_width::UnicodeWidthStr;

use super::team;
use crate::tui::app::App;

pub struct Stage {
    pub app: App,
    /// By path for a GET, and otherwise by method and path. What is not here is refused.
    pub answers: HashMap<String, Value>,
    /// The requests that change something, with their bodies.
    pub sent: Vec<(String, Value)>,
    terminal: Terminal<TestBackend>,
}

impl Stage {
    pub fn new() -> Self {
        let terminal = Terminal::new(TestBackend::new(80, 24)).unwrap();
        Self { app: App::new(Tz::UTC), answers: team::answers(), sent: Vec::new(), terminal }
    }

    pub fn resize(&mut self, width: u16, height: u16) -> &mut Self {
        self.terminal.backend_mut().resize(width, height);
        self
    }

    pub fn handle(&mut self, event: Event) -> &mut Self {
        self.settle();
        self.app.handle(event);
        self.settle();
        self
    }

    pub fn press(&mut self, keys: &[KeyCode]) -> &mut Self {
        keys.iter().for_each(|key| _ = self.handle(Event::Key((*key).into())));
        self
    }

    pub fn type_in(&mut self, text: &str) -> &mut Self {
        self.press(&Vec::from_iter(text.chars().map(KeyCode::Char)))
    }

    pub fn control(&mut self, letter: char) -> &mut Self {
        self.handle(Event::Key(KeyEvent::new(KeyCode::Char(letter), KeyModifiers::CONTROL)))
    }

    /// As a terminal shows it: a wide character covers the cell after it.
    pub fn screen(&mut self) -> String {
        self.settle();
        let buffer = self.terminal.backend().buffer();
        let row = |mut cells: &[Cell]| {
            let mut row = String::new();
            while let Some(cell) = cells.first() {
                row += cell.symbol();
                cells = cells.get(cell.symbol().width().max(1)..).unwrap_or_default();
            }
            row.trim_end().to_owned() + "\n"
        };
        buffer.content.chunks(buffer.area.width.max(1).into()).map(row).collect()
    }

    /// The first cell of the first place where this text stands.
    pub fn cell(&mut self, text: &str) -> Cell {
        self.settle();
        let mut places = self.terminal.backend().buffer().content.windows(text.chars().count());
        places.find(|cells| String::from_iter(cells.iter().map(Cell::symbol)) == text).unwrap()[0].clone()
    }

    fn settle(&mut self) {
        loop {
            self.terminal.draw(|frame| self.app.draw(frame)).unwrap();
            let calls = self.app.server.take_calls();
            if calls.is_empty() {
                return;
            }
            for call in calls {
                let mut key = call.path.clone();
                if call.method != Method::GET {
                    key = format!("{} {key}", call.method);
                    self.sent.push((key.clone(), call.body.clone()));
                }
                let answer = self.answers.get(&key).cloned().ok_or_else(|| anyhow!("Refused: {key}"));
                self.app.answer(call, answer);
            }
        }
    }
}
