//! The agent's tools. A tool is one file here and one line in [`Toolbox::new`].

mod edit;
mod output;
mod patch;
mod read_file;
mod search_files;
mod terminal;
mod walk;
mod write_file;

use std::path::PathBuf;
use std::sync::Arc;

use futures::FutureExt;
use futures::future::BoxFuture;
pub use output::{Output, ToolError, output_budget};
use serde::de::DeserializeOwned;
use serde_json::Value;
use stoa_core::messages::ToolCall;
use stoa_core::workspaces::WorkspaceFolder;
use stoa_models::{ToolSpec, parse_arguments};
use stoa_sandbox::Sandbox;
use stoa_store::volume::{Folder, Volume, blocking};

use crate::events::RunLog;
use crate::leases::Hold;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Effect {
    /// It only reads, so it may run beside others and be repeated after a takeover.
    None,
    /// It changes something outside Postgres, so it runs alone and at most once.
    Outside,
}

trait Tool: Send + Sync + 'static {
    const NAME: &'static str;
    const DESCRIPTION: &'static str;
    const EFFECT: Effect;
    /// Unknown arguments are ignored; wrong ones are an error that the model reads.
    type Arguments: DeserializeOwned + Send;

    fn parameters() -> Value;

    fn run(
        &self,
        context: Context,
        arguments: Self::Arguments,
    ) -> impl Future<Output = Result<Output, ToolError>> + Send;
}

/// One call, and what it may use.
pub struct Context {
    pub call: ToolCall,
    pub volume: Volume,
    pub workspace_folder: WorkspaceFolder,
    /// The session's attachments, which may be read.
    pub attachments: PathBuf,
    pub hold: Arc<Hold>,
    pub log: Arc<RunLog>,
    /// How many bytes of its result the model will see.
    pub output_budget: usize,
}

impl Context {
    async fn in_workspace(
        self,
        work: impl FnOnce(&Folder, &Self) -> Result<Output, ToolError> + Send + 'static,
    ) -> Result<Output, ToolError> {
        blocking(move || work(&self.volume.workspace(&self.workspace_folder)?, &self)).await
    }
}

/// A [`Tool`] with its argument type hidden, so that tools fit in one list.
trait AnyTool: Send + Sync {
    fn spec(&self) -> ToolSpec;
    fn name(&self) -> &'static str;
    fn effect(&self) -> Effect;
    fn call(&self, context: Context) -> BoxFuture<'_, Result<Output, ToolError>>;
}

impl<T: Tool> AnyTool for T {
    fn spec(&self) -> ToolSpec {
        ToolSpec { name: T::NAME.into(), description: T::DESCRIPTION.into(), parameters: T::parameters() }
    }

    fn name(&self) -> &'static str {
        T::NAME
    }

    fn effect(&self) -> Effect {
        T::EFFECT
    }

    fn call(&self, context: Context) -> BoxFuture<'_, Result<Output, ToolError>> {
        async move {
            let mut object = parse_arguments(&context.call.arguments).map_err(|error| {
                format!("The arguments were cut off or are not a JSON object ({error}). Nothing was run. Send the call again, whole.")
            })?;
            unquote(&mut object, T::parameters);
            let arguments = serde_path_to_error::deserialize(Value::Object(object))
                .map_err(|error| format!("Wrong arguments, so nothing was run: {error}"))?;
            self.run(context, arguments).await
        }
        .boxed()
    }
}

/// Small models often put quotes around numbers and booleans.
fn unquote(arguments: &mut serde_json::Map<String, Value>, schema: fn() -> Value) {
    for (name, value) in arguments {
        let bare = value.as_str().filter(|text| text.len() < 20).and_then(|text| text.parse::<Value>().ok());
        if let Some(bare @ (Value::Number(_) | Value::Bool(_))) = bare
            && matches!(schema()["properties"][name]["type"].as_str(), Some("integer" | "boolean"))
        {
            *value = bare;
        }
    }
}

pub struct Toolbox {
    tools: Vec<Box<dyn AnyTool>>,
    /// Always in the same order, so that providers' caches hit.
    pub specs: Vec<ToolSpec>,
    pub spec_bytes: usize,
}

impl Toolbox {
    /// Without a sandbox `terminal` is still offered, and answers with the reason.
    pub fn new(sandbox: Result<Sandbox, String>) -> Self {
        let tools: Vec<Box<dyn AnyTool>> = vec![
            Box::new(read_file::ReadFile),
            Box::new(write_file::WriteFile),
            Box::new(patch::Patch),
            Box::new(search_files::SearchFiles),
            Box::new(terminal::Terminal { sandbox }),
        ];
        let specs: Vec<ToolSpec> = tools.iter().map(|tool| tool.spec()).collect();
        let spec_bytes =
            specs.iter().map(|spec| spec.description.len() + spec.parameters.to_string().len()).sum();
        Self { tools, specs, spec_bytes }
    }

    pub fn effect_of(&self, name: &str) -> Effect {
        self.find(name).map_or(Effect::None, AnyTool::effect)
    }

    pub async fn run(&self, context: Context) -> Output {
        let result = match self.find(&context.call.name) {
            Some(tool) => tool.call(context).await,
            None => {
                let names: Vec<&str> = self.tools.iter().map(|tool| tool.name()).collect();
                Err(format!(
                    "There is no tool named {:?}. There are: {}.",
                    context.call.name,
                    names.join(", ")
                )
                .into())
            }
        };
        result.unwrap_or_else(Output::from)
    }

    fn find(&self, name: &str) -> Option<&dyn AnyTool> {
        self.tools.iter().map(AsRef::as_ref).find(|tool| tool.name() == name)
    }
}
