//! One chat's messages and its unfinished reply, from pages and from events, and how far it is scrolled.

use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;

use ratatui::prelude::*;
use stoa_core::events::{RunEvent, ToolPhase};
use stoa_core::messages::{Message, MessageRole, ToolCall};

use super::rows;
use crate::client::http::Page;
use crate::tui::text::Rows;

#[derive(Default)]
pub struct Conversation {
    /// By number.
    messages: BTreeMap<i32, Message>,
    newest_page: Option<Rc<Page<Message>>>,
    /// Leads to the messages before these. It is taken while they are being fetched.
    pub older: Option<String>,
    pub live: Live,
    /// Each message's rows, at this width and this folding.
    drawn: HashMap<i32, Rows>,
    drawn_as: (usize, bool),
    /// How many rows down the screen begins. Without it the screen follows the end.
    top: Option<usize>,
    first_number: i32,
    last_top: usize,
    height: usize,
}

#[derive(Default)]
pub struct Live {
    pub text: String,
    pub reasoning: String,
    /// Of running commands, by call.
    pub output: HashMap<String, String>,
    pub retrying: Option<String>,
}

impl Conversation {
    /// The page is right about all that it spans. Events may be ahead of it, and older pages before it.
    pub fn take_newest(&mut self, page: Rc<Page<Message>>) {
        if self.newest_page.as_ref().is_some_and(|known| Rc::ptr_eq(known, &page)) {
            return;
        }
        let [first, last] = [page.items.first(), page.items.last()].map(|end| end.map(|it| it.number));
        let ahead = last.map(|last| self.messages.split_off(&(last + 1))).unwrap_or_default();
        let is_joined = page.next_cursor.is_some() && first.is_some_and(|it| self.messages.contains_key(&it));
        self.messages.retain(|number, _| is_joined && Some(*number) < first);
        if self.messages.is_empty() {
            self.older.clone_from(&page.next_cursor);
        }
        self.messages.extend(page.items.iter().map(|it| (it.number, it.clone())).chain(ahead));
        self.newest_page = Some(page);
    }

    pub fn take_older(&mut self, page: Page<Message>) {
        self.older = page.next_cursor;
        self.messages.extend(page.items.into_iter().map(|it| (it.number, it)));
        self.drawn.clear();
    }

    pub fn hear(&mut self, event: RunEvent) {
        match event {
            RunEvent::TextDelta { text } => self.live.text.push_str(&text),
            RunEvent::ThinkingDelta { text } => self.live.reasoning.push_str(&text),
            RunEvent::ToolProgress(progress) => {
                if let ToolPhase::Output { output } = progress.phase {
                    self.live.output.entry(progress.tool_call_id).or_default().push_str(&output);
                }
            }
            RunEvent::Message { message } => {
                if message.role == MessageRole::Assistant {
                    self.live = Live::default();
                }
                self.messages.insert(message.number, *message);
            }
            RunEvent::Snapshot { messages, partial, partial_reasoning, .. } => {
                self.messages.extend(messages.into_iter().map(|it| (it.number, it)));
                self.live = Live { text: partial, reasoning: partial_reasoning, ..Live::default() };
            }
            RunEvent::StepReset { detail, .. } => self.live = Live { retrying: detail, ..Live::default() },
            RunEvent::Done { .. } => self.live = Live::default(),
            RunEvent::Waiting { .. } | RunEvent::Error(_) => {}
        }
    }

    pub fn turn_pages(&mut self, pages: isize) {
        let by = pages.saturating_mul(self.height.saturating_sub(2).max(1) as isize);
        self.top = Some(self.top.unwrap_or(self.last_top).saturating_add_signed(by));
    }

    pub fn follow(&mut self) {
        self.top = None;
    }

    pub fn is_at_start(&self) -> bool {
        self.top == Some(0)
    }

    /// The calls of the last reply that have no result yet.
    pub fn open_calls(&self) -> Vec<&ToolCall> {
        let mut answered = Vec::new();
        for message in self.messages.values().rev() {
            if message.role != MessageRole::Tool {
                return message.tool_calls.iter().filter(|call| !answered.contains(&&call.id)).collect();
            }
            answered.extend(&message.tool_call_id);
        }
        Vec::new()
    }

    pub fn draw(&mut self, frame: &mut Frame, area: Rect, is_unfolded: bool, ending: Rows) {
        let width = usize::from(area.width);
        if std::mem::replace(&mut self.drawn_as, (width, is_unfolded)) != (width, is_unfolded) {
            self.drawn.clear();
        }
        for (number, message) in &self.messages {
            self.drawn.entry(*number).or_insert_with(|| {
                let reply = self.messages.range(..number).rev().find(|(_, it)| it.role != MessageRole::Tool);
                let calls = reply.iter().flat_map(|(_, reply)| &reply.tool_calls);
                let call = calls.into_iter().find(|call| message.tool_call_id.as_ref() == Some(&call.id));
                rows::message(message, call, width, is_unfolded)
            });
        }
        let rows_of = |number| self.drawn.get(number).into_iter().flatten();
        // What is being read stays where it is when older messages arrive above it.
        let above = self.messages.range(..self.first_number).flat_map(|(number, _)| rows_of(number)).count();
        self.first_number = self.messages.keys().next().copied().unwrap_or(0);
        let all = self.messages.keys().flat_map(rows_of).chain(&ending);
        self.height = area.height.into();
        self.last_top = all.clone().count().saturating_sub(self.height);
        self.top = self.top.map(|top| top + above).filter(|top| *top < self.last_top);
        let shown = all.skip(self.top.unwrap_or(self.last_top)).take(self.height);
        frame.render_widget(Text::from_iter(shown.cloned()), area);
        if let (Some(top), Some(bottom)) = (self.top, area.rows().next_back()) {
            let more = format!(" ↓ {} more ", self.last_top - top).reversed();
            frame.render_widget(Line::from(more).right_aligned(), bottom);
        }
    }
}
