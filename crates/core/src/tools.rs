//! What the API and the worker must agree on about tools: their sets, and who is offered which.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::named_enum;

named_enum! {
    #[derive(PartialOrd, Ord)]
    pub enum Toolset { File, Terminal, Code, Memory, Planning, Skills, Delegation, Web, Vision, Cron, Mcp, Northstar }
}

impl Toolset {
    pub const ALL: [Self; 12] = [
        Self::File,
        Self::Terminal,
        Self::Code,
        Self::Memory,
        Self::Planning,
        Self::Skills,
        Self::Delegation,
        Self::Web,
        Self::Vision,
        Self::Cron,
        Self::Mcp,
        Self::Northstar,
    ];

    pub fn description(self) -> &'static str {
        match self {
            Self::File => "Read, search and edit the workspace's files",
            Self::Terminal => "Run commands in the sandbox",
            Self::Code => "Run Python, and show its plots",
            Self::Memory => "Keep notes, and search earlier chats",
            Self::Planning => "Keep a checklist, and ask questions",
            Self::Skills => "Use and write skills",
            Self::Delegation => "Hand work to subagents",
            Self::Web => "Search and read the web",
            Self::Vision => "Look at pictures",
            Self::Cron => "Set up and manage schedules",
            Self::Mcp => "Use the tools of MCP servers",
            Self::Northstar => "Audit its own instructions",
        }
    }
}

/// What a tool needs beyond its toolset being on.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Need {
    Nothing,
    SearchEngine,
    /// The bundled plugin of that name is enabled.
    Northstar,
    /// A subagent has nobody to ask, and too little context to keep notes.
    TopSession,
    /// A run that a schedule started must not start more.
    Person,
}

#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct ToolInfo {
    pub name: String,
    pub toolset: Toolset,
    pub description: String,
    /// The argument that plain text after `/name` fills. Without one, the command takes a JSON object.
    pub main_argument: Option<String>,
    #[serde(skip)]
    pub need: Need,
}

/// All that decides which tools a session's agent has.
#[derive(Debug, Clone)]
pub struct Standing {
    /// The session's own, or else its profile's. `None` means all.
    pub toolsets: Option<Vec<Toolset>>,
    pub has_search_engine: bool,
    pub has_northstar: bool,
    pub is_subagent: bool,
    pub is_firing: bool,
}

impl Standing {
    pub fn has(&self, toolset: Toolset) -> bool {
        self.toolsets.as_ref().is_none_or(|toolsets| toolsets.contains(&toolset))
    }

    pub fn offers(&self, tool: &ToolInfo) -> bool {
        self.has(tool.toolset) && self.meets(tool.need)
    }

    pub fn meets(&self, need: Need) -> bool {
        match need {
            Need::Nothing => true,
            Need::SearchEngine => self.has_search_engine,
            Need::Northstar => self.has_northstar,
            Need::TopSession => !self.is_subagent,
            Need::Person => !self.is_subagent && !self.is_firing,
        }
    }
}

named_enum! {
    pub enum TodoStatus { Pending, InProgress, Completed, Cancelled }
}

/// One line of the agent's checklist.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Todo {
    pub id: String,
    pub content: String,
    pub status: TodoStatus,
}

pub fn checklist(todos: &[Todo]) -> String {
    todos.iter().map(|it| format!("{}. [{}] {}", it.id, it.status, it.content)).collect::<Vec<_>>().join("\n")
}
