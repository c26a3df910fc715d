//! A conversation as a Markdown document. What people and agents say is Markdown already; all else is quoted.

use std::fmt::Write;

use crate::messages::{Message, MessageRole};
use crate::sessions::Session;

pub fn heading(session: &Session) -> String {
    format!("# {}\n", escaped(session.title.as_deref().unwrap_or("Chat")))
}

/// Empty for a message that was replaced.
pub fn message(message: &Message) -> String {
    let speaker = match message.role {
        _ if message.replaced => return String::new(),
        MessageRole::Tool => return format!("\nResult:\n{}", fenced("text", &message.text)),
        MessageRole::User => "User",
        MessageRole::Assistant => "Agent",
        MessageRole::System => "System",
    };
    let mut section = format!("\n## {speaker}, {} UTC\n", message.created_at.format("%Y-%m-%d %H:%M"));
    if let Some(reasoning) = &message.reasoning {
        section.push('\n');
        section.extend(reasoning.trim().lines().map(|line| format!("> {line}\n")));
    }
    if !message.text.trim().is_empty() {
        let _ = write!(section, "\n{}\n", message.text.trim_end());
    }
    for attachment in &message.attachments {
        let _ = write!(section, "\nAttached: {}\n", escaped(&attachment.name));
    }
    for call in &message.tool_calls {
        let _ = write!(section, "\nCalled {}:\n{}", escaped(&call.name), fenced("json", &call.arguments));
    }
    section
}

/// The fence is longer than any run of backticks inside.
fn fenced(language: &str, text: &str) -> String {
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest.max(2) + 1);
    format!("\n{fence}{language}\n{}\n{fence}\n", text.trim_end_matches('\n'))
}

fn escaped(text: &str) -> String {
    let mut escaped = String::new();
    for c in text.chars() {
        escaped.extend("\\`*_[]<>&~$".contains(c).then_some('\\'));
        escaped.push(if c.is_control() { ' ' } else { c });
    }
    escaped
}
