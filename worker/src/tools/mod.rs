//! The agent's tools. A tool is one file here and one line in [`built_in`].

mod clarify;
mod context;
mod cronjob;
mod delegate_task;
mod edit;
mod execute_code;
mod memory;
mod northstar_audit;
mod northstar_status;
mod output;
mod patch;
mod process;
mod read_file;
mod search_files;
mod session_search;
mod skill_manage;
pub mod skill_view;
mod skills_list;
mod terminal;
mod todo;
mod vision_analyze;
mod web_extract;
mod web_search;
mod write_file;

use std::sync::Arc;

pub use context::Context;
use futures::FutureExt;
use futures::future::BoxFuture;
pub use output::{Output, ToolError, output_budget};
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};
use stoa_core::approvals::Rule;
use stoa_core::messages::ToolCall;
use stoa_core::tools::{Need, ToolInfo, Toolset};
use stoa_models::{ToolSpec, parse_arguments};
pub use terminal::STARTED_IN_BACKGROUND;

/// Always in the same order, so that providers' caches hit.
pub fn built_in() -> Vec<Entry> {
    vec![
        entry(read_file::ReadFile),
        entry(write_file::WriteFile),
        entry(patch::Patch),
        entry(search_files::SearchFiles),
        entry(terminal::Terminal),
        entry(process::ProcessTool),
        entry(execute_code::ExecuteCode),
        entry(memory::MemoryTool),
        entry(session_search::SessionSearch),
        entry(todo::TodoTool),
        entry(clarify::Clarify),
        entry(skills_list::SkillsList),
        entry(skill_view::SkillView),
        entry(skill_manage::SkillManage),
        entry(delegate_task::DelegateTask),
        entry(web_search::WebSearch),
        entry(web_extract::WebExtract),
        entry(vision_analyze::VisionAnalyze),
        entry(cronjob::Cronjob),
        entry(northstar_audit::NorthstarAudit),
        entry(northstar_status::NorthstarStatus),
    ]
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Effect {
    /// It only reads, so it may run beside others and be repeated after a takeover.
    None,
    /// Its effect is in Postgres, and commits with its result or its wait. It runs alone, and may be repeated.
    Stored,
    /// It changes something outside Postgres, so it runs alone and at most once.
    Outside,
}

/// What a person is shown of a call that may need their approval.
pub struct Concern {
    pub subject: String,
    pub language: Option<&'static str>,
    pub path: Option<String>,
    /// How it destroys or publishes. Without any, it is asked about only by a profile that always asks.
    pub rules: Vec<Rule>,
}

impl Concern {
    pub fn new(subject: String, language: Option<&'static str>) -> Self {
        Self { subject, language, path: None, rules: Vec::new() }
    }

    fn of_script(script: String) -> Self {
        Self {
            rules: crate::risks::of_script(&script).into_iter().map(Rule::from).collect(),
            ..Self::new(script, Some("bash"))
        }
    }
}

trait Tool: Send + Sync + 'static {
    const NAME: &'static str;
    const TOOLSET: Toolset;
    const NEED: Need = Need::Nothing;
    const DESCRIPTION: &'static str;
    const EFFECT: Effect;
    /// Unknown arguments are ignored; wrong ones are an error that the model reads.
    type Arguments: DeserializeOwned + Send;

    /// If no other is required, the first is what plain text fills in a slash command.
    fn parameters() -> Value;

    fn concern(_: Self::Arguments) -> Option<Concern> {
        None
    }

    fn run(
        &self,
        context: Context,
        arguments: Self::Arguments,
    ) -> impl Future<Output = Result<Output, ToolError>> + Send;
}

/// A [`Tool`] with its argument type hidden, or an MCP server's.
pub trait AnyTool: Send + Sync {
    fn effect(&self) -> Effect;
    /// `None` for a call that never needs approval, as one with wrong arguments does not.
    fn concern(&self, call: &ToolCall) -> Option<Concern>;
    fn call(&self, context: Context) -> BoxFuture<'_, Result<Output, ToolError>>;
}

impl<T: Tool> AnyTool for T {
    fn effect(&self) -> Effect {
        T::EFFECT
    }

    fn concern(&self, call: &ToolCall) -> Option<Concern> {
        T::concern(typed_arguments::<T>(call).ok()?)
    }

    fn call(&self, context: Context) -> BoxFuture<'_, Result<Output, ToolError>> {
        async move {
            let arguments = typed_arguments::<T>(&context.call)?;
            self.run(context, arguments).await
        }
        .boxed()
    }
}

#[derive(Clone)]
pub struct Entry {
    pub info: ToolInfo,
    pub spec: ToolSpec,
    /// What it adds to a request.
    pub bytes: usize,
    pub tool: Arc<dyn AnyTool>,
}

impl Entry {
    pub fn new(info: ToolInfo, spec: ToolSpec, tool: Arc<dyn AnyTool>) -> Self {
        Self { bytes: spec.description.len() + spec.parameters.to_string().len(), info, spec, tool }
    }
}

fn entry<T: Tool>(tool: T) -> Entry {
    let parameters = T::parameters();
    let first = parameters["properties"].as_object().and_then(|all| all.keys().next());
    let suffices =
        |first: &&String| parameters["required"].as_array().into_iter().flatten().all(|name| name == *first);
    let info = ToolInfo {
        name: T::NAME.into(),
        toolset: T::TOOLSET,
        description: T::DESCRIPTION.into(),
        main_argument: first.filter(suffices).cloned(),
        need: T::NEED,
    };
    Entry::new(
        info,
        ToolSpec { name: T::NAME.into(), description: T::DESCRIPTION.into(), parameters },
        Arc::new(tool),
    )
}

fn typed_arguments<T: Tool>(call: &ToolCall) -> Result<T::Arguments, ToolError> {
    serde_path_to_error::deserialize(Value::Object(arguments_of(call, T::parameters)?))
        .map_err(|error| format!("Wrong arguments, so nothing was run: {error}").into())
}

/// Small models, and people at a slash command, often give text where a number, a boolean or a list is wanted.
pub fn arguments_of(
    call: &ToolCall,
    schema: impl FnOnce() -> Value,
) -> Result<Map<String, Value>, ToolError> {
    let mut arguments = parse_arguments(&call.arguments).map_err(|error| {
        format!("The arguments were cut off or are not a JSON object ({error}). Nothing was run. Send the call again, whole.")
    })?;
    let schema = schema();
    let takes_text =
        |name: &str| schema["properties"][name]["type"].as_str().is_none_or(|wanted| wanted == "string");
    arguments.retain(|name, value| value != "" || takes_text(name));
    for (name, value) in &mut arguments {
        let (Some(text), Some(wanted)) = (value.as_str(), schema["properties"][name]["type"].as_str()) else {
            continue;
        };
        match (
            wanted,
            (wanted != "string")
                .then(|| text.parse::<Value>().or_else(|_| text.to_lowercase().parse()).ok())
                .flatten(),
        ) {
            ("integer" | "number", Some(bare @ Value::Number(_)))
            | ("boolean", Some(bare @ Value::Bool(_)))
            | ("array", Some(bare @ Value::Array(_))) => *value = bare,
            ("array", _) => *value = Value::Array(vec![value.take()]),
            _ => {}
        }
    }
    Ok(arguments)
}
