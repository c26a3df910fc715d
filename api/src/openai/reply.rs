//! The text of a run as one reply: all that the agent says, with a blank line between its steps.

use stoa_core::events::{ResetReason, RunEvent};
use stoa_core::messages::{Message, MessageRole};

const BETWEEN_STEPS: &str = "\n\n";

#[derive(Default)]
pub struct Reply {
    pub text: String,
    /// How much of `text` is in stored messages.
    stored_bytes: usize,
    /// The last stored reply was cut short.
    pub is_incomplete: bool,
    attempt: i32,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Effect {
    /// What the text was is still its beginning.
    Continued,
    /// A reply was stored with less than was streamed, as when a late `</think>` shows some to be reasoning.
    Revised,
    /// There was text, and it has been taken back or its worker was lost.
    Broken,
}

impl Reply {
    pub fn apply(&mut self, attempt: i32, event: &RunEvent) -> Effect {
        let is_new_attempt = std::mem::replace(&mut self.attempt, attempt) != attempt;
        let had_text = !self.text.is_empty();
        let is_broken = match event {
            RunEvent::TextDelta { text } => {
                self.extend(text);
                false
            }
            RunEvent::Message { message } => {
                let dropped = self.text.split_off(self.stored_bytes);
                let before = self.stored_bytes;
                self.store(message);
                return if self.text[before..].starts_with(&dropped) {
                    Effect::Continued
                } else {
                    Effect::Revised
                };
            }
            RunEvent::StepReset { reason, .. } => {
                !self.text.split_off(self.stored_bytes).is_empty() || *reason == ResetReason::Takeover
            }
            RunEvent::Snapshot { messages, partial, .. } => {
                let before = std::mem::replace(self, Self { attempt, ..Self::default() }).text;
                messages.iter().for_each(|message| self.store(message));
                self.extend(partial);
                is_new_attempt || !self.text.starts_with(&before)
            }
            _ => false,
        };
        if is_broken && had_text { Effect::Broken } else { Effect::Continued }
    }

    fn extend(&mut self, more: &str) {
        if !more.is_empty() && self.stored_bytes > 0 && self.text.len() == self.stored_bytes {
            self.text.push_str(BETWEEN_STEPS);
        }
        self.text.push_str(more);
    }

    fn store(&mut self, message: &Message) {
        if message.role == MessageRole::Assistant {
            self.extend(&message.text);
            (self.stored_bytes, self.is_incomplete) = (self.text.len(), message.incomplete);
        }
    }
}

#[cfg(test)]
mod tests {
    use stoa_core::runs::RunStatus;

    use super::*;

    fn said(text: &str) -> Message {
        Message::new(MessageRole::Assistant, text.into())
    }

    fn delta(text: &str) -> RunEvent {
        RunEvent::TextDelta { text: text.into() }
    }

    fn reset(reason: ResetReason) -> RunEvent {
        RunEvent::StepReset { reason, detail: None }
    }

    fn snapshot(stored: &str, partial: &str) -> RunEvent {
        let (messages, partial) = (vec![said(stored)], partial.into());
        RunEvent::Snapshot { status: RunStatus::Running, messages, partial, partial_reasoning: String::new() }
    }

    #[test]
    fn a_reply_breaks_only_when_what_was_said_no_longer_holds() {
        let stored = || RunEvent::Message { message: Box::new(said("Looking.")) };
        let cases = [
            (
                vec![delta("Look"), delta("ing."), stored()],
                1,
                delta("Done"),
                "Looking.\n\nDone",
                Effect::Continued,
            ),
            (vec![delta("Hm.</think>Looking.")], 1, stored(), "Looking.", Effect::Revised),
            (vec![], 2, reset(ResetReason::Takeover), "", Effect::Continued),
            (vec![stored()], 2, reset(ResetReason::Takeover), "Looking.", Effect::Broken),
            (vec![stored()], 2, reset(ResetReason::Handover), "Looking.", Effect::Continued),
            (vec![stored(), delta("Do")], 1, reset(ResetReason::Retry), "Looking.", Effect::Broken),
            (vec![delta("Look")], 1, snapshot("Looking.", "Do"), "Looking.\n\nDo", Effect::Continued),
            (vec![delta("Look")], 2, snapshot("Looking.", ""), "Looking.", Effect::Broken),
            (vec![delta("Other")], 1, snapshot("Looking.", ""), "Looking.", Effect::Broken),
        ];
        for (earlier, attempt, last, text, effect) in cases {
            let mut reply = Reply::default();
            for event in &earlier {
                assert_eq!(reply.apply(1, event), Effect::Continued);
            }
            assert_eq!(
                (reply.apply(attempt, &last), reply.text.as_str()),
                (effect, text),
                "{earlier:?} {last:?}"
            );
        }
    }
}
