//! A list with a selection, which stays on its item while the list changes around it.

use crossterm::event::{KeyCode, KeyEvent};
use ratatui::prelude::*;
use ratatui::widgets::{List, ListState};

use super::app::typed;
use super::text::{ACCENT, Rows, fit, prose};

const MARK: &str = "▶ ";
const PAGE: isize = 8;

pub struct Picker<T> {
    /// None until they have been fetched.
    items: Option<Vec<T>>,
    at: usize,
    state: ListState,
}

impl<T> Default for Picker<T> {
    fn default() -> Self {
        Self { items: None, at: 0, state: ListState::default() }
    }
}

/// How far a key moves in a list or a text.
pub fn distance(key: KeyEvent, page: isize) -> Option<isize> {
    match (key.code, typed(key)) {
        (KeyCode::Up, _) | (_, Some('k')) => Some(-1),
        (KeyCode::Down, _) | (_, Some('j')) => Some(1),
        (KeyCode::PageUp, _) => Some(-page),
        (KeyCode::PageDown, _) => Some(page),
        (KeyCode::Home, _) => Some(isize::MIN),
        (KeyCode::End, _) => Some(isize::MAX),
        _ => None,
    }
}

impl<T> Picker<T> {
    pub fn fill<K: PartialEq>(&mut self, items: Option<Vec<T>>, id: impl Fn(&T) -> K) {
        let was = self.selected().map(&id);
        self.items = items;
        let kept = self.items().iter().position(|item| Some(id(item)) == was);
        self.at = kept.unwrap_or(self.at.min(self.items().len().saturating_sub(1)));
    }

    pub fn items(&self) -> &[T] {
        self.items.as_deref().unwrap_or_default()
    }

    pub fn selected(&self) -> Option<&T> {
        self.items().get(self.at)
    }

    pub fn press(&mut self, key: KeyEvent) -> bool {
        let Some(by) = distance(key, PAGE) else { return false };
        self.at = self.at.saturating_add_signed(by).min(self.items().len().saturating_sub(1));
        true
    }

    /// `rows` is given an item, its width, and whether it is the selected one.
    pub fn draw(
        &mut self,
        frame: &mut Frame,
        area: Rect,
        look: (bool, &str),
        rows: impl Fn(&T, usize, bool) -> Rows,
    ) {
        self.draw_in_groups(frame, area, look, |_| None, rows);
    }

    /// Each group's name stands above its first item.
    pub fn draw_in_groups(
        &mut self,
        frame: &mut Frame,
        area: Rect,
        (has_focus, if_empty): (bool, &str),
        group: impl Fn(&T) -> Option<&str>,
        rows: impl Fn(&T, usize, bool) -> Rows,
    ) {
        let width = usize::from(area.width).saturating_sub(MARK.chars().count());
        let items = match &self.items {
            Some(items) if !items.is_empty() => items,
            found => {
                let words = if found.is_some() { if_empty } else { "Loading…" };
                return frame
                    .render_widget(Text::from(prose(words.dim(), width)), area.inner(Margin::new(2, 0)));
            }
        };
        let items = items.iter().enumerate().map(|(at, item)| {
            let mut rows = rows(item, width, at == self.at);
            for (number, row) in rows.iter_mut().enumerate() {
                let is_marked = has_focus && at == self.at && number == 0;
                row.spans.insert(0, if is_marked { MARK.fg(ACCENT) } else { "  ".into() });
            }
            let name = group(item).filter(|name| at == 0 || group(&items[at - 1]) != Some(name));
            let heading = name.map(|name| fit(name.to_uppercase().bold(), width));
            // The list would draw nothing of an item that is taller than it.
            Text::from_iter(heading.into_iter().chain(rows).take(area.height.into()))
        });
        self.state.select(Some(self.at));
        frame.render_stateful_widget(List::new(items), area, &mut self.state);
    }
}
