//! Where a person types: several lines, with the usual editing keys.

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};
use ratatui::prelude::*;
use ratatui::widgets::Block;
use ratatui_textarea::{TextArea, WrapMode};
use stoa_core::text::printable;

use crate::tui::app::{control, typed};
use crate::tui::text::prose;

const MAX_ROWS: usize = 8;

pub struct Composer(TextArea<'static>);

impl Default for Composer {
    fn default() -> Self {
        let mut area = TextArea::default();
        area.set_wrap_mode(WrapMode::WordOrGlyph);
        area.set_cursor_line_style(Style::new());
        area.set_placeholder_style(Style::new().dim());
        area.set_block(Block::bordered().border_style(Style::new().dim()));
        Self(area)
    }
}

impl Composer {
    pub fn sends(key: KeyEvent) -> bool {
        key.code == KeyCode::Enter && key.modifiers == KeyModifiers::NONE
    }

    pub fn text(&self) -> String {
        self.0.lines().join("\n")
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn take(&mut self) -> String {
        std::mem::take(self).text()
    }

    /// Terminals paste a line's end as a carriage return.
    pub fn paste(&mut self, text: &str) {
        self.0.insert_str(printable(&text.replace("\r\n", "\n").replace('\r', "\n")));
    }

    /// False for the keys that are the application's.
    pub fn press(&mut self, key: KeyEvent) -> bool {
        match (key.code, typed(key)) {
            (KeyCode::Tab | KeyCode::BackTab | KeyCode::F(_), _) => return false,
            (_, Some(character)) => self.0.insert_char(character),
            _ if key.code == KeyCode::Enter || control(key) == Some('j') => self.0.insert_newline(),
            _ if control(key) == Some('u') => drop(self.0.delete_line_by_head()),
            _ if control(key) == Some('z') => drop(self.0.undo()),
            _ => drop(self.0.input(key)),
        }
        true
    }

    pub fn height(&self, width: u16) -> u16 {
        let rows =
            self.0.lines().iter().flat_map(|line| prose(line.as_str(), width.saturating_sub(3).into()));
        rows.take(MAX_ROWS).count() as u16 + 2
    }

    pub fn draw(&mut self, frame: &mut Frame, area: Rect, placeholder: &str) {
        self.0.set_placeholder_text(placeholder);
        frame.render_widget(&self.0, area);
    }
}
