//! MCP servers, and which of their tools the agent is offered.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use uuid::Uuid;

use crate::access::Scope;
use crate::models::check_base_url;
use crate::named_enum;
use crate::names::label;
use crate::network::{MAX_SECRET_BYTES, check_variable_name};
use crate::text::prose;
use crate::tools::{Need, ToolInfo, Toolset};

pub const DEFAULT_TIMEOUT_SECONDS: i32 = 300;
pub const MAX_TIMEOUT_SECONDS: i32 = 3600;
const MAX_COMMAND_CHARS: usize = 10_000;
const MAX_CREDENTIALS: usize = 50;
const MAX_PATTERNS: usize = 500;

/// A field, and the words that follow its name.
pub type Complaint = (&'static str, String);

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
    /// The plugin that it belongs to, through which alone it is changed.
    pub plugin: Option<String>,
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

impl McpTransport {
    pub fn checked(self) -> Result<Self, Complaint> {
        match self {
            Self::Http { url } => {
                let url = check_base_url(&url).and(prose(&url, MAX_COMMAND_CHARS));
                Ok(Self::Http { url: url.map_err(|complaint| ("url", complaint))? })
            }
            Self::Stdio { command } => {
                match prose(&command, MAX_COMMAND_CHARS).map_err(|it| ("command", it))? {
                    command if command.is_empty() => Err(("command", "must not be empty".into())),
                    command => Ok(Self::Stdio { command }),
                }
            }
        }
    }

    pub fn check_credentials<'a>(
        &self,
        credentials: impl Iterator<Item = (&'a str, &'a str)>,
    ) -> Result<(), Complaint> {
        for (count, (name, value)) in credentials.enumerate() {
            if count >= MAX_CREDENTIALS || value.len() > MAX_SECRET_BYTES {
                return Err((
                    "credentials",
                    format!("may be {MAX_CREDENTIALS} at most, of up to {MAX_SECRET_BYTES} bytes each"),
                ));
            }
            let checked = match self {
                Self::Stdio { .. } => check_variable_name(name),
                Self::Http { .. } if name.parse::<http::HeaderName>().is_err() => {
                    Err("must be a header's name, such as Authorization".into())
                }
                Self::Http { .. } => value
                    .parse::<http::HeaderValue>()
                    .map(drop)
                    .map_err(|_| "must have one line as its value".into()),
            };
            checked.map_err(|complaint| ("credentials", format!("have “{name}”, which {complaint}")))?;
        }
        Ok(())
    }
}

impl ToolFilter {
    pub fn checked(&self) -> Result<Self, Complaint> {
        let patterns = |typed: &[String]| {
            if typed.len() > MAX_PATTERNS {
                return Err(format!("may have at most {MAX_PATTERNS} names in a list"));
            }
            let names = typed.iter().filter(|it| !it.trim().is_empty()).map(|it| label(it));
            names.collect::<Result<std::collections::BTreeSet<_>, _>>().map(Vec::from_iter)
        };
        let both = || Ok(Self { include: patterns(&self.include)?, exclude: patterns(&self.exclude)? });
        both().map_err(|complaint| ("filter", complaint))
    }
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
