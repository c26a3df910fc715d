//! Messages, and the rule that every tool call gets exactly one result.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use uuid::Uuid;

use crate::approvals::Verdict;
use crate::named_enum;

named_enum! {
    pub enum MessageRole { System, User, Assistant, Tool }
}

named_enum! {
    /// Why Stoa wrote a `user` message: to go on toward a goal, to hand over a skill, to brief a subagent, or to
    /// tell the agent that its `author_id` has changed its files from outside, by an undo or by updating its copy.
    pub enum Origin { Goal, Skill, Delegation, Files, Plugin }
}

named_enum! {
    /// How a tool call ended.
    #[derive(Default)]
    pub enum ToolOutcome {
        #[default]
        Succeeded,
        /// It needed approval, and did not get it.
        Denied,
        Failed,
        /// Stopped, or never started, because its run ended.
        Cancelled,
        /// Its worker was lost after it had started. It was not repeated.
        Unknown,
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct ToolCall {
    pub id: String,
    pub name: String,
    /// The model's own string, which may not be valid JSON.
    pub arguments: String,
}

/// A file sent with a message.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Attachment {
    pub id: Uuid,
    pub name: String,
    pub media_type: String,
    pub bytes: u64,
}

/// What people are shown about a tool's result, beside its text. The model never sees it.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct ToolReport {
    pub name: String,
    pub outcome: ToolOutcome,
    pub duration_ms: Option<u64>,
    /// A command's exit status.
    pub exit_code: Option<i32>,
    /// What an edit changed, as a unified diff.
    pub diff: Option<String>,
    /// Set when `text` was cut for the model: the size of the whole, which the message's `output` route serves.
    pub output_bytes: Option<u64>,
    /// The answer of the person who was asked about the call.
    pub verdict: Option<Verdict>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Message {
    pub id: Uuid,
    /// Its place in the session, from 1.
    pub number: i32,
    pub run_id: Option<Uuid>,
    pub role: MessageRole,
    /// The person who sent it.
    pub author_id: Option<Uuid>,
    /// Set for a `user` message that no person wrote.
    pub origin: Option<Origin>,
    pub text: String,
    pub reasoning: Option<String>,
    pub tool_calls: Vec<ToolCall>,
    /// The call that a `tool` message answers.
    pub tool_call_id: Option<String>,
    pub tool: Option<ToolReport>,
    pub attachments: Vec<Attachment>,
    /// Whether it stands for earlier messages in what the model sees.
    pub summary: bool,
    /// For a summary: how many of the messages just before it the model still sees as they are.
    pub kept: i32,
    /// Whether it is a reply that was cut short by a cancellation or a failure.
    pub incomplete: bool,
    /// Whether a retry, an edit or `/clear` has taken it out of the conversation. Only exports have those.
    pub replaced: bool,
    pub created_at: DateTime<Utc>,
    /// The provider's own blocks for this reply, which are replayed to that provider alone.
    #[serde(skip)]
    pub native: Option<String>,
}

impl Message {
    /// A message that has no place in a session yet.
    pub fn new(role: MessageRole, text: String) -> Self {
        Self {
            id: Uuid::now_v7(),
            number: 0,
            run_id: None,
            role,
            author_id: None,
            origin: None,
            text,
            reasoning: None,
            tool_calls: Vec::new(),
            tool_call_id: None,
            tool: None,
            attachments: Vec::new(),
            summary: false,
            kept: 0,
            incomplete: false,
            replaced: false,
            created_at: Utc::now(),
            native: None,
        }
    }

    pub fn automatic(origin: Origin, text: String) -> Self {
        Self { origin: Some(origin), ..Self::new(MessageRole::User, text) }
    }

    /// What it adds to a request, in bytes.
    pub fn size(&self) -> usize {
        self.text.len() + self.tool_calls.iter().map(|call| call.arguments.len()).sum::<usize>()
    }

    /// Whether it is a line that a person's command left, such as `/clear` or `/compact`. The model is not shown it.
    pub fn is_note(&self) -> bool {
        self.role == MessageRole::System && self.author_id.is_some()
    }

    /// Whether `text` is only a part of a tool's result, whose whole is kept beside the session.
    pub fn was_cut(&self) -> bool {
        self.tool.as_ref().is_some_and(|tool| tool.output_bytes.is_some())
    }
}

/// The part of a message that achievements are counted from.
#[derive(Debug, Clone)]
pub struct Said {
    pub role: MessageRole,
    pub text: String,
    pub tool_calls: Vec<ToolCall>,
    /// For a result.
    pub tool_name: Option<String>,
    pub at: DateTime<Utc>,
}

/// The media type of a picture that models accept. Names and labels are often wrong, and a provider
/// refuses a picture that is not what it is said to be.
pub fn image_type(bytes: &[u8]) -> Option<&'static str> {
    match bytes {
        [0x89, b'P', b'N', b'G', ..] => Some("image/png"),
        [0xff, 0xd8, 0xff, ..] => Some("image/jpeg"),
        [b'G', b'I', b'F', b'8', ..] => Some("image/gif"),
        [b'R', b'I', b'F', b'F', _, _, _, _, b'W', b'E', b'B', b'P', ..] => Some("image/webp"),
        _ => None,
    }
}

/// The calls of the last reply that have no result yet, in the model's order.
pub fn open_calls(history: &[Message]) -> Vec<ToolCall> {
    let Some(reply) = history.iter().rposition(|message| message.role != MessageRole::Tool) else {
        return Vec::new();
    };
    let is_answered = |call: &ToolCall| {
        history[reply + 1..].iter().any(|result| result.tool_call_id.as_ref() == Some(&call.id))
    };
    history[reply].tool_calls.iter().filter(|call| !is_answered(call)).cloned().collect()
}

/// The most that a model sees of one tool result.
pub const MAX_RESULT_BYTES: usize = 50_000;

/// Keeps the start and, since errors come last, rather more of the end. `None` if it fits as it is.
pub fn cut_for_model(text: &str, budget: usize) -> Option<String> {
    if text.len() <= budget {
        return None;
    }
    let head = &text[..text.floor_char_boundary(budget * 2 / 5)];
    let tail = &text[text.ceil_char_boundary(text.len() - budget * 3 / 5)..];
    let left_out = text.len() - head.len() - tail.len();
    Some(format!(
        "{head}\n\n[{left_out} bytes are left out here. To see them, ask for less at a time, or cut them out with a command.]\n\n{tail}"
    ))
}
