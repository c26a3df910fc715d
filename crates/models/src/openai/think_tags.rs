//! Reasoning that a server without a reasoning parser leaves in the text, between tags.

use std::mem;

use crate::draft::Draft;

const OPEN: &str = "<think>";
const CLOSE: &str = "</think>";
/// How much white space may precede the opening tag.
const MAX_LEAD_BYTES: usize = 64;

#[derive(Default, Clone, Copy, PartialEq)]
enum Place {
    /// The only place where an opening tag counts.
    #[default]
    Start,
    Thinking,
    /// In the white space between the closing tag and the answer.
    Gap,
    Answer,
}

#[derive(Default)]
pub(super) struct ThinkTags {
    place: Place,
    /// What may yet turn out to be the start of a tag.
    held: String,
    was_opened: bool,
}

impl ThinkTags {
    pub fn push(&mut self, piece: &str, draft: &mut Draft<'_>) {
        if self.held.is_empty() {
            let undecided = self.consume(piece, draft);
            self.held.push_str(undecided);
        } else {
            let joined = mem::take(&mut self.held) + piece;
            self.held = self.consume(&joined, draft).to_owned();
        }
    }

    /// Passes on what is certain, and returns the rest.
    fn consume<'a>(&mut self, mut text: &'a str, draft: &mut Draft<'_>) -> &'a str {
        while !text.is_empty() {
            match self.place {
                Place::Start => {
                    let start = text.trim_start();
                    if text.len() - start.len() > MAX_LEAD_BYTES {
                        self.place = Place::Answer;
                    } else if let Some(rest) = start.strip_prefix(OPEN) {
                        (self.place, self.was_opened, text) = (Place::Thinking, true, rest);
                    } else if OPEN.starts_with(start) {
                        break;
                    } else {
                        self.place = Place::Answer;
                    }
                }
                Place::Thinking => {
                    let Some((thought, rest)) = text.split_once(CLOSE) else {
                        let tag_start = text.rfind('<').filter(|at| CLOSE.starts_with(&text[*at..]));
                        let (thought, undecided) = text.split_at(tag_start.unwrap_or(text.len()));
                        draft.think(thought);
                        return undecided;
                    };
                    draft.think(thought);
                    (self.place, text) = (Place::Gap, rest);
                }
                Place::Gap => {
                    text = text.trim_start();
                    if !text.is_empty() {
                        self.place = Place::Answer;
                    }
                }
                Place::Answer => draft.say(mem::take(&mut text)),
            }
        }
        text
    }

    /// To be called once the draft has its calls.
    pub fn finish(self, draft: &mut Draft<'_>) {
        match self.place {
            Place::Thinking => draft.think(&self.held),
            _ => draft.say(&self.held),
        }
        if !self.was_opened
            && draft.reasoning.is_empty()
            && let Some((thought, answer)) = split_at_lone_close(&draft.text)
            && !(answer.is_empty() && draft.calls.is_empty())
        {
            (draft.reasoning, draft.text) = (thought.to_owned(), answer.to_owned());
        }
    }
}

/// Some chat templates write the opening tag into the prompt. An answer may also just mention the
/// closing one, so it counts only between sentences and outside code.
fn split_at_lone_close(text: &str) -> Option<(&str, &str)> {
    let (before, after) = text.split_once(CLOSE)?;
    let ends_a_thought = before.is_empty() || before.ends_with(['\n', '.', '!', '?', '。']);
    let starts_an_answer =
        after.chars().next().is_none_or(|next| matches!(next, '\n' | '\r') || next.is_alphanumeric());
    let is_in_code = before.matches('`').count() % 2 == 1;
    (ends_a_thought && starts_an_answer && !is_in_code && !before.contains(OPEN))
        .then(|| (before.trim(), after.trim_start()))
}
