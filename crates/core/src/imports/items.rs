//! The things that a reader finds, in Stoa's terms. They come from clients, so the store checks each.

use std::collections::BTreeMap;

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::ItemKind;
use crate::mcp::{McpTransport, ToolFilter};
use crate::memory::MemoryTarget;
use crate::messages::{MessageRole, ToolCall};
use crate::models::Protocol;
use crate::named_enum;
use crate::sessions::SessionKind;
use crate::tasks::TaskStatus;
use crate::tools::Toolset;
use crate::usage::Usage;

/// An object with one key. Send what an item names, such as its profile, before it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum ImportItem {
    Conversation(SourceConversation),
    Task(SourceTask),
    Profile(SourceProfile),
    Memory(SourceMemory),
    Skill(SourceSkill),
    Schedule(SourceSchedule),
    Model(SourceModel),
    McpServer(SourceServer),
    Achievement(SourceUnlock),
    /// Something that could not be read.
    Refused(SourceRemark),
    /// Something that Stoa has no place for.
    Attention(SourceRemark),
}

named_enum! {
    /// Where a conversation was read. A later one here knows more, and is never replaced by an earlier one.
    #[derive(PartialOrd, Ord)]
    pub enum Reading { Board, Export, Database }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct SourceConversation {
    pub source_id: String,
    /// The ids of its later sessions.
    #[serde(default)]
    pub continuations: Vec<String>,
    pub reading: Reading,
    pub kind: SessionKind,
    pub title: Option<String>,
    pub profile: String,
    /// The names of all that took part.
    pub models: Vec<String>,
    pub archived: bool,
    pub pinned: bool,
    pub usage: Usage,
    pub started_at: DateTime<Utc>,
    pub messages: Vec<SourceMessage>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct SourceMessage {
    pub role: MessageRole,
    pub text: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reasoning: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub tool_calls: Vec<ToolCall>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub result: Option<SourceResult>,
    /// Makes it a summary, and says how many of the messages just before it the model still saw.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub summary_keeps: Option<u32>,
    pub created_at: DateTime<Utc>,
}

impl SourceMessage {
    pub fn plain(role: MessageRole, text: String, created_at: DateTime<Utc>) -> Self {
        Self {
            role,
            text,
            reasoning: None,
            tool_calls: Vec::new(),
            result: None,
            summary_keeps: None,
            created_at,
        }
    }

    /// What counts toward its conversation's limit.
    pub fn size(&self) -> usize {
        let calls = self.tool_calls.iter().map(|call| call.id.len() + call.name.len() + call.arguments.len());
        let result = self.result.iter().map(|it| it.name.len() + it.call_id.as_ref().map_or(0, String::len));
        self.text.len() + self.reasoning.as_ref().map_or(0, String::len) + calls.chain(result).sum::<usize>()
    }
}

/// What a `tool` message answers.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct SourceResult {
    pub call_id: Option<String>,
    pub name: String,
    pub failed: bool,
    pub exit_code: Option<i32>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct SourceTask {
    /// Its conversation's.
    pub source_id: String,
    pub title: String,
    pub description: String,
    pub status: TaskStatus,
    pub created_at: DateTime<Utc>,
    pub updated_at: DateTime<Utc>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(default)]
pub struct SourceProfile {
    pub name: String,
    pub description: String,
    pub persona: String,
    /// A model's name.
    pub model: Option<String>,
    pub toolsets: Option<Vec<Toolset>>,
    pub skills: Option<Vec<String>>,
    /// It becomes the default of a person who has chosen none, and so does its time zone.
    pub is_active: bool,
    pub timezone: Option<String>,
    /// Nothing but its name is known, so one that exists stays as it is.
    pub is_only_named: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct SourceMemory {
    pub profile: String,
    pub target: MemoryTarget,
    pub text: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct SourceSkill {
    /// Its folder in the home.
    pub source_id: String,
    pub category: Option<String>,
    /// Its `SKILL.md`.
    pub content: String,
    /// The others, in base64, by path.
    pub files: BTreeMap<String, String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct SourceSchedule {
    pub source_id: String,
    pub name: String,
    pub prompt: String,
    /// As a person would type it, or a time in RFC 3339, which may have passed.
    pub schedule: String,
    pub timezone: Option<String>,
    pub profile: String,
    pub model: Option<String>,
    pub skills: Vec<String>,
    pub toolsets: Option<Vec<Toolset>>,
    pub repeat: Option<i32>,
    pub runs: i32,
    /// What needs attention.
    pub notes: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct SourceModel {
    pub provider: String,
    pub protocol: Protocol,
    pub base_url: String,
    pub key: Option<String>,
    /// It has a key that was not to be taken.
    pub lacks_key: bool,
    pub name: String,
    pub context_window: Option<i32>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct SourceServer {
    pub name: String,
    pub transport: McpTransport,
    /// Null for one that was not taken. The server is then switched off.
    pub credentials: BTreeMap<String, Option<String>>,
    pub filter: ToolFilter,
    pub enabled: bool,
    pub timeout_seconds: Option<i32>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct SourceUnlock {
    pub id: String,
    pub tier: Option<String>,
    pub unlocked_at: DateTime<Utc>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct SourceRemark {
    pub kind: ItemKind,
    pub source_id: String,
    pub name: String,
    pub note: String,
}

impl ImportItem {
    /// Its kind, what sets it apart from others of that kind, and its name for people.
    pub fn identity(&self) -> (ItemKind, String, &str) {
        match self {
            Self::Conversation(it) => {
                (ItemKind::Conversation, it.source_id.clone(), it.title.as_deref().unwrap_or(&it.source_id))
            }
            Self::Task(it) => (ItemKind::Task, it.source_id.clone(), &it.title),
            Self::Profile(it) => (ItemKind::Profile, it.name.clone(), &it.name),
            Self::Memory(it) => {
                (ItemKind::Memory, format!("{}/{}/{}", it.profile, it.target, it.text), &it.text)
            }
            Self::Skill(it) => (ItemKind::Skill, it.source_id.clone(), it.folder()),
            Self::Schedule(it) => (ItemKind::Schedule, it.source_id.clone(), &it.name),
            Self::Model(it) => (ItemKind::Model, format!("{}/{}", it.provider, it.name), &it.name),
            Self::McpServer(it) => (ItemKind::McpServer, it.name.clone(), &it.name),
            Self::Achievement(it) => (ItemKind::Achievement, it.id.clone(), &it.id),
            Self::Refused(it) | Self::Attention(it) => (it.kind, it.source_id.clone(), &it.name),
        }
    }

    /// Roughly its bytes, for making batches.
    pub fn size(&self) -> usize {
        const OVERHEAD: usize = 200;
        OVERHEAD
            + match self {
                Self::Conversation(it) => it.messages.iter().map(|message| message.size() + OVERHEAD).sum(),
                Self::Skill(it) => it.content.len() + it.files.values().map(String::len).sum::<usize>(),
                Self::Task(it) => it.description.len(),
                _ => 0,
            }
    }
}

impl SourceSkill {
    pub fn folder(&self) -> &str {
        self.source_id.rsplit('/').next().unwrap_or_default()
    }
}
