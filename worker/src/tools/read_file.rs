use std::fmt::Write;

use serde::Deserialize;
use serde_json::{Value, json};
use stoa_core::text::{decode, is_binary};
use stoa_core::tools::Toolset;

use super::{Context, Effect, Output, Tool, ToolError};

pub const MAX_FILE_BYTES: u64 = 64 << 20;
const DEFAULT_LINES: usize = 2_000;
/// Kept free for the note that says how to read on.
const NOTE_BYTES: usize = 100;

pub struct ReadFile;

#[derive(Deserialize)]
pub struct Arguments {
    path: String,
    offset: Option<usize>,
    limit: Option<usize>,
}

impl Tool for ReadFile {
    const NAME: &'static str = "read_file";
    const TOOLSET: Toolset = Toolset::File;
    const DESCRIPTION: &'static str = "Read a text file. Each line comes as NUMBER|TEXT.";
    const EFFECT: Effect = Effect::None;
    type Arguments = Arguments;

    fn parameters() -> Value {
        json!({
            "type": "object",
            "properties": {
                "path": { "type": "string" },
                "offset": { "type": "integer", "description": "The first line to read, from 1" },
                "limit": { "type": "integer", "description": "How many lines" },
            },
            "required": ["path"],
        })
    }

    async fn run(
        &self,
        context: Context,
        Arguments { path, offset, limit }: Arguments,
    ) -> Result<Output, ToolError> {
        context
            .in_workspace(move |workspace, context| {
                let bytes = context.read(&path, MAX_FILE_BYTES)?;
                let text = decode(&bytes);
                if is_binary(&text) {
                    return Err(
                        format!("{path:?} is a binary file of {} bytes, not text.", bytes.len()).into()
                    );
                }
                let limit = limit.filter(|limit| *limit > 0).unwrap_or(DEFAULT_LINES);
                let mut page = page(&text, offset.unwrap_or(1).max(1), limit, context.output_budget)?;
                if page.contains(char::REPLACEMENT_CHARACTER) && std::str::from_utf8(&bytes).is_err() {
                    page += "\n[This file is not UTF-8, so some characters show as \u{fffd}. iconv can convert it.]";
                }
                Ok(Output::about_file(&workspace.relative(&path).unwrap_or_default(), page))
            })
            .await
    }
}

/// Whole lines, as many as were asked for and fit.
fn page(text: &str, first: usize, limit: usize, budget: usize) -> Result<String, ToolError> {
    let total = text.lines().count();
    if total == 0 {
        return Ok("[The file is empty.]".into());
    }
    if first > total {
        return Err(format!("The offset is {first}, but the file has {total} lines.").into());
    }
    let mut page = String::new();
    let mut last = first;
    for (line, number) in text.lines().zip(1..).skip(first - 1).take(limit) {
        if number > first && page.len() + line.len() + NOTE_BYTES > budget {
            break;
        }
        let _ = writeln!(page, "{number}|{line}");
        last = number;
    }
    if last < total {
        let _ = write!(page, "[Lines {first} to {last} of {total}. Read on with offset {}.]", last + 1);
    }
    Ok(page)
}
