//! Sessions: conversations, called chats on screen.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;
use utoipa::ToSchema;
use uuid::Uuid;

use crate::access::Scope;
use crate::goals::Goal;
use crate::models::Effort;
use crate::named_enum;
use crate::text::shorten;
use crate::tools::{Todo, Toolset};
use crate::usage::Usage;

const FIRST_LINE_TITLE_CHARS: usize = 80;

named_enum! {
    pub enum SessionKind { Chat, Cron, Subagent, Api }
}

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct Session {
    pub id: Uuid,
    pub kind: SessionKind,
    /// Null until it is named or gets its first message.
    pub title: Option<String>,
    /// The project that owns it, or null if it is private.
    pub project_id: Option<Uuid>,
    pub workspace_id: Uuid,
    /// For a subagent: the session that started it.
    pub parent_id: Option<Uuid>,
    /// For a firing: its schedule.
    pub schedule_id: Option<Uuid>,
    pub profile_id: Uuid,
    /// Null means the profile's.
    pub toolsets: Option<Vec<Toolset>>,
    /// The agent's checklist.
    pub todos: Vec<Todo>,
    pub goal: Option<Goal>,
    /// Null means the profile's model, or else the team's default.
    pub model_id: Option<Uuid>,
    /// Null means the profile's, the model's own, or else the team's.
    pub effort: Option<Effort>,
    /// Its id in the tool that it was imported from.
    pub source_id: Option<String>,
    /// A new message takes it out of the archive.
    pub archived: bool,
    /// Set if it is on the board.
    pub task_status: Option<crate::tasks::TaskStatus>,
    /// Whether anything has happened in it since you last marked it as read.
    pub unread: bool,
    /// Whether you have pinned it.
    pub pinned: bool,
    /// The `#tags` in its title, in lower case and without the sign.
    pub tags: Vec<String>,
    /// Whether it has an unfinished run.
    pub busy: bool,
    /// Whether an approval or a question is waiting in it.
    pub needs_answer: bool,
    /// Its newest run, if that has failed.
    pub failed_run_id: Option<Uuid>,
    /// Replaced ones included.
    pub message_count: i32,
    /// How much of the model's window its last finished run had filled.
    pub context_tokens: Option<i64>,
    /// The total of its finished runs.
    pub usage: Usage,
    pub created_at: DateTime<Utc>,
    /// When a message or a comment was last sent, or a run last ended.
    pub updated_at: DateTime<Utc>,
    #[serde(skip)]
    pub scope_id: Uuid,
}

impl Session {
    pub fn scope(&self) -> Scope {
        Scope::of(self.scope_id, self.project_id)
    }
}

/// The title that a session takes from its first message.
pub fn title_from(message: &str) -> Option<String> {
    let line = message.lines().map(str::trim).find(|line| !line.is_empty())?;
    Some(shorten(line, FIRST_LINE_TITLE_CHARS).into_owned())
}

/// The `#tags` of a title. One starts with a letter, so that `#42` stays a number.
pub fn tags_in(title: &str) -> Vec<String> {
    let mut tags = Vec::new();
    for word in title.split_whitespace().filter_map(|word| word.strip_prefix('#')) {
        let is_inside = |c: char| c.is_alphanumeric() || is_combining_mark(c) || matches!(c, '-' | '_');
        let tag = word.split(|c| !is_inside(c)).next().unwrap_or_default().trim_end_matches(['-', '_']);
        let tag = normalise_tag(tag);
        if tag.starts_with(char::is_alphabetic) && !tags.contains(&tag) {
            tags.push(tag);
        }
    }
    tags
}

pub fn normalise_tag(typed: &str) -> String {
    typed.trim().trim_start_matches('#').to_lowercase().nfc().collect()
}

/// The title that a model's answer makes, keeping the tags of the one that it replaces.
pub fn generated_title(answer: &str, old_title: &str) -> Option<String> {
    let line = answer.lines().map(str::trim).find(|line| !line.is_empty())?;
    let is_wrapping = |c: char| c.is_whitespace() || "\"'“”‘’«»「」*_`#.。".contains(c);
    let line = line.trim_matches(is_wrapping);
    let line = line.strip_prefix("Title:").unwrap_or(line).trim_matches(is_wrapping);
    let mut title = title_from(line)?;
    let has = tags_in(&title);
    title.extend(tags_in(old_title).iter().filter(|tag| !has.contains(tag)).map(|tag| format!(" #{tag}")));
    Some(title)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tags_are_words_that_follow_a_sign() {
        assert_eq!(tags_in("#Tax fix #42 in C# #q4-plan, #tax #税金 ##x"), ["tax", "q4-plan", "税金"]);
    }

    #[test]
    fn a_generated_title_is_unwrapped_and_keeps_the_tags() {
        let title = generated_title("\n**Title:** “Fix the tax bug.”\nBecause…", "please fix it #billing");
        assert_eq!(title.as_deref(), Some("Fix the tax bug #billing"));
        assert_eq!(generated_title("\"\"", "old"), None);
    }
}
