//! Printing a run as it goes: the agent's words on standard output, its steps on standard error.

use std::collections::HashSet;

use anyhow::Result;
use serde_json::Value;
use stoa_core::events::{ResetReason, RunEvent};
use stoa_core::messages::{Message, MessageRole, ToolCall, ToolOutcome};
use stoa_core::text::shorten;
use uuid::Uuid;

use super::output;

const STEP_CHARS: usize = 120;

#[derive(Default)]
pub struct Transcript {
    /// The unfinished reply.
    reply: String,
    /// What has been printed of it. It is ahead of `reply` while that is being asked for again.
    printed: String,
    messages: HashSet<Uuid>,
}

impl Transcript {
    pub fn print(&mut self, event: &RunEvent) -> Result<()> {
        match event {
            RunEvent::TextDelta { text } => self.reply.push_str(text),
            RunEvent::Message { message } => self.print_message(message)?,
            RunEvent::Snapshot { messages, partial, .. } => {
                messages.iter().try_for_each(|message| self.print_message(message))?;
                self.reply.clone_from(partial);
            }
            RunEvent::StepReset { reason, detail } => {
                self.reply.clear();
                if let (ResetReason::Retry, Some(detail), "") = (reason, detail, self.printed.as_str()) {
                    output::note(format!("[trying again: {detail}]"));
                }
            }
            RunEvent::Done { .. } => return self.end_line(),
            _ => {}
        }
        // Printed words cannot be taken back, but a second try that repeats them need not print them again.
        if self.printed.starts_with(&self.reply) { Ok(()) } else { self.print_reply() }
    }

    fn print_reply(&mut self) -> Result<()> {
        if !self.reply.starts_with(&self.printed) {
            self.end_line()?;
            output::note("[that reply was cut off, and was asked for again]");
        }
        let more = &self.reply[self.printed.len()..];
        self.printed.push_str(more);
        output::text(more)
    }

    fn end_line(&mut self) -> Result<()> {
        let printed = std::mem::take(&mut self.printed);
        if printed.is_empty() || printed.ends_with('\n') { Ok(()) } else { output::text("\n") }
    }

    fn print_message(&mut self, message: &Message) -> Result<()> {
        if !self.messages.insert(message.id) {
            return Ok(());
        }
        if message.role == MessageRole::Assistant {
            self.reply.clone_from(&message.text);
            self.print_reply()?;
            self.reply.clear();
            self.end_line()?;
            message.tool_calls.iter().for_each(|call| output::note(format!("→ {}", describe(call))));
        }
        if let Some(tool) = message.tool.as_ref().filter(|tool| tool.outcome != ToolOutcome::Succeeded) {
            let last_line = message.text.lines().next_back().unwrap_or_default();
            output::note(format!("  {} {}: {}", tool.name, tool.outcome, shorten(last_line, STEP_CHARS)));
        }
        Ok(())
    }
}

/// A call in one line: its tool, and the argument that says most.
pub fn describe(call: &ToolCall) -> String {
    let arguments: Value = serde_json::from_str(&call.arguments).unwrap_or_default();
    let subject = ["command", "pattern", "path", "query", "question", "goal", "name"]
        .iter()
        .find_map(|name| arguments[name].as_str());
    let words: Vec<&str> = subject.unwrap_or(&call.arguments).split_whitespace().collect();
    format!("{} {}", call.name, shorten(&words.join(" "), STEP_CHARS))
}
