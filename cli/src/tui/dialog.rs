//! A page over the screens: something to read, and either keys to choose from or an answer to type.

use std::rc::Rc;

use crossterm::event::{KeyCode, KeyEvent};
use ratatui::prelude::*;
use ratatui::widgets::{Block, Padding};

use super::app::{App, control, typed};
use super::chat::composer::Composer;
use super::picker::distance;
use super::text::{ACCENT, Rows, fit};

type Act = Rc<dyn Fn(&mut App)>;
type Reply = Rc<dyn Fn(&mut App, String)>;

pub struct Dialog {
    title: String,
    body: Box<dyn Fn(usize) -> Rows>,
    choices: Vec<(char, &'static str, Act)>,
    reply: Option<(Composer, Reply)>,
    /// The body, at the width that it was last drawn in.
    drawn: (usize, Rows),
    top: usize,
    height: usize,
}

impl Dialog {
    pub fn new(title: impl Into<String>, body: impl Fn(usize) -> Rows + 'static) -> Self {
        let (title, body) = (title.into(), Box::new(body));
        Self { title, body, choices: Vec::new(), reply: None, drawn: (0, Vec::new()), top: 0, height: 0 }
    }

    pub fn choice(mut self, key: char, label: &'static str, act: impl Fn(&mut App) + 'static) -> Self {
        self.choices.push((key, label, Rc::new(act)));
        self
    }

    pub fn asking(mut self, begun: &str, reply: impl Fn(&mut App, String) + 'static) -> Self {
        let mut composer = Composer::default();
        composer.paste(begun);
        self.reply = Some((composer, Rc::new(reply)));
        self
    }

    pub fn paste(&mut self, text: &str) {
        self.reply.iter_mut().for_each(|(composer, _)| composer.paste(text));
    }

    /// Returns the hints.
    pub fn draw(&mut self, frame: &mut Frame, area: Rect) -> String {
        let composer = self.reply.as_mut().map(|(composer, _)| composer);
        let below = composer.as_ref().map_or(0, |it| it.height(area.width));
        let [area, below] = Layout::vertical([Constraint::Fill(1), Constraint::Length(below)]).areas(area);
        composer.into_iter().for_each(|composer| composer.draw(frame, below, ""));

        let title = fit(format!(" {} ", self.title).bold(), area.width.saturating_sub(2).into());
        let mut block = Block::bordered().border_style(ACCENT).title(title).padding(Padding::horizontal(1));
        let inside = block.inner(area);
        if self.drawn.0 != usize::from(inside.width) {
            self.drawn = (inside.width.into(), (self.body)(inside.width.into()));
        }
        let rows = &self.drawn.1;
        self.height = inside.height.into();
        self.top = self.top.min(rows.len().saturating_sub(self.height));
        // Nobody should allow a command without knowing that it goes on below.
        if let unseen @ 1.. = rows.len().saturating_sub(self.top + self.height) {
            block =
                block.title_bottom(Line::from(format!(" ↓ {unseen} more ")).yellow().bold().right_aligned());
        }
        frame.render_widget(block, area);
        frame.render_widget(Text::from_iter(rows.iter().skip(self.top).take(self.height).cloned()), inside);

        let choices = self.choices.iter().map(|(key, label, _)| format!("{key} {label} · "));
        let send = if self.reply.is_some() { "Enter send · " } else { "" };
        format!("{}{send}Esc back", String::from_iter(choices))
    }
}

pub fn press(app: &mut App, key: KeyEvent) {
    let Some(mut dialog) = app.dialog.take() else { return };
    let is_paging = matches!(key.code, KeyCode::PageUp | KeyCode::PageDown);
    match &mut dialog.reply {
        _ if key.code == KeyCode::Esc || control(key) == Some('c') => return,
        Some((composer, reply)) if Composer::sends(key) => return reply(app, composer.text()),
        Some((composer, _)) if !is_paging => drop(composer.press(key)),
        _ => match dialog.choices.iter().find(|(letter, ..)| typed(key) == Some(*letter)) {
            Some((.., act)) => return act(app),
            None if typed(key) == Some('q') => return,
            None => {
                let by = distance(key, dialog.height.saturating_sub(1) as isize);
                dialog.top = dialog.top.saturating_add_signed(by.unwrap_or(0));
            }
        },
    }
    app.dialog = Some(dialog);
}
