//! The frame around the screens: the tabs, the bottom line, and who gets a key.

use anyhow::Result;
use chrono_tz::Tz;
use crossterm::event::{Event, KeyCode, KeyEvent, KeyEventKind, KeyModifiers};
use ratatui::prelude::*;
use reqwest::Method;
use serde_json::Value;

use super::dialog::{self, Dialog};
use super::news::News;
use super::server::{Call, Server};
use super::text::{ACCENT, fit};
use super::{achievements, board, chat, help, inbox, schedules};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Tab {
    #[default]
    Chat,
    Inbox,
    Board,
    Schedules,
    Achievements,
}

const TABS: [Tab; 5] = [Tab::Chat, Tab::Inbox, Tab::Board, Tab::Schedules, Tab::Achievements];

#[derive(Default)]
pub struct App {
    pub server: Server,
    pub zone: Tz,
    pub tab: Tab,
    pub dialog: Option<Dialog>,
    pub is_leaving: bool,
    pub chat: chat::Chat,
    pub inbox: inbox::Inbox,
    pub board: board::Board,
    pub schedules: schedules::Schedules,
    pub achievements: achievements::Achievements,
    /// It stands in for the hints until the next key.
    said: Option<Span<'static>>,
    offline: Option<String>,
}

/// The letter of Ctrl and a letter.
pub fn control(key: KeyEvent) -> Option<char> {
    key.code.as_char().filter(|_| key.modifiers == KeyModifiers::CONTROL)
}

/// The character that a key types.
pub fn typed(key: KeyEvent) -> Option<char> {
    // Windows reports AltGr as Ctrl and Alt together.
    let is_plain = key.modifiers.contains(KeyModifiers::CONTROL) == key.modifiers.contains(KeyModifiers::ALT);
    key.code.as_char().filter(|_| is_plain)
}

impl App {
    pub fn new(zone: Tz) -> Self {
        Self { zone, ..Self::default() }
    }

    pub fn say(&mut self, words: &str) {
        self.said = Some(words.to_owned().green());
    }

    pub fn complain(&mut self, error: &anyhow::Error) {
        self.said = Some(error.to_string().red());
    }

    pub fn answer(&mut self, call: Call, answer: Result<Value>) {
        if call.method != Method::GET {
            self.server.outdate("");
            self.server.apply_changes();
        }
        (call.then)(self, answer);
    }

    pub fn hear(&mut self, news: News) {
        match news {
            News::Connected => {
                if self.offline.take().is_some() {
                    self.said = None;
                }
                self.chat.forget_live();
            }
            News::Offline(why) => self.offline = Some(why),
            News::ChatGone => {
                let tab = self.tab;
                chat::open(self, None);
                self.tab = tab;
                self.say("That chat is gone.");
            }
            News::Resync => self.server.outdate(""),
            News::Change(change) => self.server.note(change),
            News::Run(event) => chat::hear(self, event),
        }
    }

    pub fn handle(&mut self, event: Event) {
        match (event, &mut self.dialog) {
            (Event::Key(key), _) if key.kind != KeyEventKind::Release => self.press(key),
            (Event::Paste(text), Some(dialog)) => dialog.paste(&text),
            (Event::Paste(text), None) if self.tab == Tab::Chat => self.chat.paste(&text),
            _ => {}
        }
    }

    fn press(&mut self, key: KeyEvent) {
        self.said = None;
        if control(key) == Some('q') {
            self.is_leaving = true;
            return;
        }
        if self.dialog.is_some() {
            return dialog::press(self, key);
        }
        let is_taken = match self.tab {
            Tab::Chat => chat::press(self, key),
            Tab::Inbox => inbox::press(self, key),
            Tab::Board => board::press(self, key),
            Tab::Schedules => schedules::press(self, key),
            Tab::Achievements => achievements::press(self, key),
        };
        let step = |by| TABS[(self.tab as usize + by) % TABS.len()];
        match key.code {
            _ if is_taken => {}
            KeyCode::Tab => self.tab = step(1),
            KeyCode::BackTab => self.tab = step(TABS.len() - 1),
            KeyCode::F(1) | KeyCode::Char('?') => self.dialog = Some(help::dialog(self.tab)),
            _ => self.is_leaving = typed(key) == Some('q') || control(key) == Some('c'),
        }
    }

    pub fn draw(&mut self, frame: &mut Frame) {
        let parts = [Constraint::Length(2), Constraint::Fill(1), Constraint::Length(1)];
        let [top, middle, bottom] = Layout::vertical(parts).areas(frame.area());
        self.draw_tabs(frame, top);
        let hints: String = match (&mut self.dialog, self.tab) {
            (Some(dialog), _) => dialog.draw(frame, middle),
            (_, Tab::Chat) => chat::draw(self, frame, middle).into(),
            (_, Tab::Inbox) => inbox::draw(self, frame, middle).into(),
            (_, Tab::Board) => board::draw(self, frame, middle).into(),
            (_, Tab::Schedules) => schedules::draw(self, frame, middle).into(),
            (_, Tab::Achievements) => achievements::draw(self, frame, middle).into(),
        };
        let offline = self.offline.clone().map(|why| why.yellow());
        let line = offline.or(self.said.clone()).unwrap_or(hints.dim());
        // A long refusal covers a little of the screen, rather than lose its end.
        let rows = super::text::prose(line, bottom.width.into());
        let height = frame.area().height.min(rows.len().min(3) as u16);
        let area = Rect { y: bottom.bottom().saturating_sub(height), height, ..bottom };
        frame.render_widget(ratatui::widgets::Clear, area);
        frame.render_widget(Text::from(rows), area);
    }

    fn draw_tabs(&mut self, frame: &mut Frame, area: Rect) {
        let waiting = inbox::count(&mut self.server);
        let name = |tab: Tab| {
            let count =
                if tab == Tab::Inbox && waiting > 0 { format!(" ({waiting})") } else { String::new() };
            let name = Span::from(format!(" {tab:?}{count} "));
            if tab == self.tab { name.fg(ACCENT).reversed().bold() } else { name }
        };
        let tabs = fit(Line::from_iter(TABS.map(name)), area.width.into());
        frame.render_widget(Line::from("F1 help ").dim().right_aligned(), area);
        frame.render_widget(Text::from_iter([tabs, "─".repeat(area.width.into()).dim().into()]), area);
    }
}
