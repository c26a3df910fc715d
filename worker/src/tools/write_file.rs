use serde::Deserialize;
use serde_json::{Value, json};
use stoa_core::tools::Toolset;
use stoa_store::volume::FileError;

use super::edit::{Edit, MAX_DIFFED_BYTES};
use super::{Concern, Context, Effect, Output, Tool, ToolError};

pub struct WriteFile;

#[derive(Deserialize)]
pub struct Arguments {
    path: String,
    content: String,
}

impl Tool for WriteFile {
    const NAME: &'static str = "write_file";
    const TOOLSET: Toolset = Toolset::File;
    const DESCRIPTION: &'static str =
        "Create a file, with its folders, or replace all of one. To change a part, use patch.";
    const EFFECT: Effect = Effect::Outside;
    type Arguments = Arguments;

    fn parameters() -> Value {
        json!({
            "type": "object",
            "properties": { "path": { "type": "string" }, "content": { "type": "string" } },
            "required": ["path", "content"],
        })
    }

    fn concern(Arguments { path, content }: Arguments) -> Option<Concern> {
        Some(Concern { path: Some(path), ..Concern::new(content, None) })
    }

    async fn run(
        &self,
        context: Context,
        Arguments { path, content }: Arguments,
    ) -> Result<Output, ToolError> {
        // It would make a folder of that name, and the natural way to remove that is `rm -r ~`.
        if std::path::Path::new(&path).starts_with("~") {
            return Err(ToolError(
                "~ is not a part of the workspace. Use terminal to write in $HOME.".into(),
            ));
        }
        context
            .in_workspace(move |workspace, context| {
                let (before, verb) = match workspace.read(&path, MAX_DIFFED_BYTES as u64) {
                    Err(FileError::NotFound) => (Some(Vec::new()), "Created"),
                    before => (before.ok(), "Replaced"),
                };
                let edit = Edit {
                    path: &path,
                    before: before.as_deref(),
                    after: content.as_bytes(),
                    based_on: None,
                };
                let report = format!("{verb} {path} ({} bytes).", content.len());
                edit.save(workspace, context, report).map_err(ToolError::at(&path))
            })
            .await
    }
}
