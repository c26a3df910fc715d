use std::io::Write;
use std::path::Path;

use serde::Deserialize;
use serde_json::{Value, json};
use stoa_core::tools::Toolset;
use stoa_store::volume::{FileError, Folder, blocking};
use uuid::Uuid;

use super::{Concern, Context, Effect, Output, Tool, ToolError};
use crate::commands;

const BACKEND: &str = include_str!("stoa_plots.py");
const TIMEOUT_SECONDS: f64 = 300.0;
const MAX_PLOTS: usize = 20;
const MAX_PLOT_BYTES: u64 = 20_000_000;
/// The workspace is on the path, as it is for a script that lies in it.
const SCRIPT: &str = r#"python=python3
for venv in .venv "$HOME/.venv"; do [ -x "$venv/bin/python" ] && python=$venv/bin/python && break; done
PYTHONPATH=$PWD MPLBACKEND=module://stoa_plots exec "$python" "${PLOTS%/*}/cell.py""#;

pub struct ExecuteCode;

#[derive(Deserialize)]
pub struct Arguments {
    code: String,
}

impl Tool for ExecuteCode {
    const NAME: &'static str = "execute_code";
    const TOOLSET: Toolset = Toolset::Code;
    const DESCRIPTION: &'static str = "Run a Python script in the workspace, under terminal's limits. Print what you need to see. \
        Matplotlib figures, and pictures saved in the folder $PLOTS, are shown in the chat. It uses .venv or ~/.venv if there is \
        one: install packages there.";
    const EFFECT: Effect = Effect::Outside;
    type Arguments = Arguments;

    fn parameters() -> Value {
        json!({ "type": "object", "properties": { "code": { "type": "string" } }, "required": ["code"] })
    }

    fn concern(arguments: Arguments) -> Option<Concern> {
        Some(Concern::new(arguments.code, Some("python")))
    }

    async fn run(&self, context: Context, Arguments { code }: Arguments) -> Result<Output, ToolError> {
        let (mut command, _) = commands::prepare(&context, SCRIPT.into(), None).await?;
        // Other commands of the run can write in here too, so it is only ever reached through a `Folder`.
        let (temp, cell) = (command.temp.clone(), format!("cell-{}", Uuid::now_v7().simple()));
        let (plots, code_path) = (format!("{cell}/plots"), format!("{}/{cell}/", temp.display()));
        command.variables.push(("PLOTS".into(), temp.join(&plots).into()));
        command.timeout = commands::timeout(Some(TIMEOUT_SECONDS));
        let folder = blocking(move || lay_out(Folder::open(temp)?, &cell, &code))
            .await
            .map_err(ToolError::at("$TMPDIR"))?;

        let mut output = commands::run(&context, command).await?;
        output.text = output.text.replace(&code_path, "");
        let pictures =
            blocking(move || Ok::<_, FileError>(collect(&folder, &plots))).await.unwrap_or_default();
        if pictures.len() > MAX_PLOTS {
            output.add_note(&format!("Only the first {MAX_PLOTS} pictures are shown"));
        }
        for (stem, bytes) in pictures.into_iter().take(MAX_PLOTS) {
            output.attachments.extend(context.save_picture(&stem, bytes).await?);
        }
        Ok(output)
    }
}

fn lay_out(temp: Folder, cell: &str, code: &str) -> Result<Folder, FileError> {
    for (name, content) in [("cell.py", code), ("stoa_plots.py", BACKEND)] {
        let mut draft = temp.draft(Path::new(cell).join(name))?;
        draft.file.write_all(content.as_bytes())?;
        draft.publish()?;
    }
    temp.create_folder(Path::new(cell).join("plots")).map(|()| temp)
}

fn collect(temp: &Folder, plots: &str) -> Vec<(String, Vec<u8>)> {
    let read = |path: &Path| {
        Some((path.file_stem()?.to_string_lossy().into_owned(), temp.read(path, MAX_PLOT_BYTES).ok()?))
    };
    temp.list(plots)
        .unwrap_or_default()
        .iter()
        .filter_map(|entry| read(&entry.path))
        .take(MAX_PLOTS + 1)
        .collect()
}
