//! MCP servers, and which of their tools the agent is offered.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use uuid::Uuid;

use crate::access::Scope;
use crate::named_enum;
use crate::tools::{Need, ToolInfo, Toolset};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum McpTransport {
    /// Streamable HTTP. Its credentials are headers.
    Http { url: String },
    /// A shell line, run in a sandbox with no workspace. Its credentials are variables.
    Stdio { command: String },
}

/// Tools' own names, in which `*` stands for any text.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct ToolFilter {
    /// If there are any, only these are offered.
    #[serde(default)]
    pub include: Vec<String>,
    #[serde(default)]
    pub exclude: Vec<String>,
}

named_enum! {
    pub enum McpStatus { Checking, Ready, Failed }
}

#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct McpServer {
    pub id: Uuid,
    pub scope: Scope,
    /// Its tools are called `mcp_<name>_<tool>`. One of a chat's own scope hides the team's of the same name.
    pub name: String,
    pub transport: McpTransport,
    /// Their values are never shown.
    pub credential_names: Vec<String>,
    pub filter: ToolFilter,
    pub enabled: bool,
    /// For one call.
    pub timeout_seconds: i32,
    pub status: McpStatus,
    /// Why the last check failed.
    pub error: Option<String>,
    /// All that the last check found, whatever the filter says.
    pub tools: Vec<McpTool>,
    pub checked_at: Option<DateTime<Utc>>,
    pub created_at: DateTime<Utc>,
    #[serde(skip)]
    pub version: i32,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct McpTool {
    pub name: String,
    pub description: String,
    /// A JSON Schema.
    #[schema(value_type = Object)]
    pub parameters: serde_json::Value,
    /// Whether its server says that it destroys, in which case it needs approval.
    pub destructive: bool,
}

impl McpServer {
    pub fn offered(&self) -> impl Iterator<Item = (ToolInfo, &McpTool)> {
        let ToolFilter { include, exclude } = &self.filter;
        let tools = self.tools.iter().filter(move |tool| {
            let is_named = |pattern: &String| matches(pattern, &tool.name);
            (include.is_empty() || include.iter().any(is_named)) && !exclude.iter().any(is_named)
        });
        tools.map(|tool| {
            let name = format!("mcp_{}_{}", self.name, tool.name);
            let only_required = match tool.parameters["required"].as_array().map(Vec::as_slice) {
                Some([only]) => only.as_str().map(str::to_owned),
                _ => None,
            };
            let info = ToolInfo {
                name: name.replace(|c: char| !c.is_ascii_alphanumeric(), "_"),
                toolset: Toolset::Mcp,
                description: tool.description.clone(),
                main_argument: only_required,
                need: Need::Nothing,
            };
            (info, tool)
        })
    }
}

fn matches(pattern: &str, name: &str) -> bool {
    let Some((start, rest)) = pattern.split_once('*') else { return pattern == name };
    let (middle, end) = rest.rsplit_once('*').unwrap_or(("", rest));
    let between = name.strip_prefix(start).and_then(|name| name.strip_suffix(end));
    between.is_some_and(|between| {
        middle.split('*').try_fold(between, |it, part| Some(it.split_once(part)?.1)).is_some()
    })
}

#[cfg(test)]
mod tests {
    use super::matches;

    #[test]
    fn a_star_stands_for_any_text() {
        assert!(
            ["get_file", "get_*", "*file", "*", "g*_*e", "get_file*"]
                .iter()
                .all(|it| matches(it, "get_file"))
        );
        assert!(!["get", "get_*s", "*x*", "get_f*_file"].iter().any(|it| matches(it, "get_file")));
    }
}
