use encoding_rs::{Encoding, UTF_8};
use memchr::memmem;
use serde::Deserialize;
use serde_json::{Value, json};
use stoa_core::tools::Toolset;
use stoa_store::volume::FileError;

use super::edit::Edit;
use super::read_file::MAX_FILE_BYTES;
use super::{Concern, Context, Effect, Output, Tool, ToolError};

const MAX_TRIES: usize = 20;

pub struct Patch;

#[derive(Deserialize)]
pub struct Arguments {
    path: String,
    old_string: String,
    new_string: String,
    replace_all: Option<bool>,
    /// Parsed so that Hermes' other mode is refused by name.
    #[serde(rename = "mode")]
    _mode: Option<Mode>,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Mode {
    Replace,
}

impl Tool for Patch {
    const NAME: &'static str = "patch";
    const TOOLSET: Toolset = Toolset::File;
    const DESCRIPTION: &'static str = "Replace exact text in a file. old_string must occur once, unless replace_all is set. Leave out read_file's line numbers.";
    const EFFECT: Effect = Effect::Outside;
    type Arguments = Arguments;

    fn parameters() -> Value {
        json!({
            "type": "object",
            "properties": {
                "path": { "type": "string" },
                "old_string": { "type": "string" },
                "new_string": { "type": "string" },
                "replace_all": { "type": "boolean" },
            },
            "required": ["path", "old_string", "new_string"],
        })
    }

    fn concern(arguments: Arguments) -> Option<Concern> {
        Some(Concern::of_replacement(&arguments.path, &arguments.old_string, &arguments.new_string))
    }

    async fn run(&self, context: Context, arguments: Arguments) -> Result<Output, ToolError> {
        context
            .in_workspace(move |workspace, context| {
                let path = &arguments.path;
                // Another chat in the same workspace may be editing the same file.
                for _ in 0..MAX_TRIES {
                    let (before, version) =
                        workspace.read_with_version(path, MAX_FILE_BYTES).map_err(ToolError::at(path))?;
                    let (after, count) = replace(
                        &before,
                        &arguments.old_string,
                        &arguments.new_string,
                        arguments.replace_all == Some(true),
                    )?;
                    let report =
                        format!("Patched {path}: {count} replacement{}.", if count == 1 { "" } else { "s" });
                    let edit = Edit { path, before: Some(&before), after: &after, based_on: Some(&version) };
                    match edit.save(workspace, context, report) {
                        Err(FileError::Changed) => {}
                        saved => return saved.map_err(ToolError::at(path)),
                    }
                }
                Err(format!("{path:?} keeps being changed by something else, so it was not patched.").into())
            })
            .await
    }
}

/// Works on bytes, so that whatever it does not replace stays as it was, in any encoding.
pub(super) fn replace(
    content: &[u8],
    old: &str,
    new: &str,
    replaces_all: bool,
) -> Result<(Vec<u8>, usize), String> {
    if old.is_empty() {
        return Err("old_string is empty. To create a file, use write_file.".into());
    }
    if old == new {
        return Err("old_string and new_string are the same.".into());
    }
    if Encoding::for_bom(content).is_some_and(|(encoding, _)| encoding != UTF_8) {
        return Err("This file is in UTF-16, which patch cannot edit. Convert it with iconv first.".into());
    }

    // read_file shows no carriage returns, so the model cannot know to send them.
    let with_crlf = |text: &str| text.replace("\r\n", "\n").replace('\n', "\r\n");
    let has = |text: &str| memmem::find(content, text.as_bytes()).is_some();
    let (old, new) = if has("\r\n") && has(&with_crlf(old)) {
        (with_crlf(old), with_crlf(new))
    } else {
        (old.to_owned(), new.to_owned())
    };

    let count = memmem::find_iter(content, &old).count();
    if count == 0 {
        return Err(format!("old_string is not in the file.{}", near_miss(content, &old)));
    }
    if count > 1 && !replaces_all {
        return Err(format!(
            "old_string occurs {count} times. Add lines around it to pick one, or set replace_all."
        ));
    }
    if count.saturating_mul(new.len()) as u64 > MAX_FILE_BYTES {
        return Err(format!("The file would be larger than {MAX_FILE_BYTES} bytes."));
    }
    let mut patched = Vec::with_capacity(content.len());
    let mut copied_to = 0;
    for at in memmem::find_iter(content, &old) {
        patched.extend_from_slice(&content[copied_to..at]);
        patched.extend_from_slice(new.as_bytes());
        copied_to = at + old.len();
    }
    patched.extend_from_slice(&content[copied_to..]);
    Ok((patched, count))
}

/// Tells the model where to look again.
fn near_miss(content: &[u8], old: &str) -> String {
    let Ok(text) = std::str::from_utf8(content) else {
        return " The file is not UTF-8, so only its ASCII parts can be matched.".into();
    };
    if text.replace("\r\n", "\n").contains(old) {
        return " These lines mix CRLF and LF ends, so patch them one at a time.".into();
    }
    let first_line = old.lines().map(str::trim).find(|line| !line.is_empty());
    match first_line.and_then(|wanted| text.lines().position(|line| line.contains(wanted))) {
        Some(index) => format!(
            " Its first line is at line {}: read from there, and match the spacing exactly.",
            index + 1
        ),
        None => " Read the file again.".into(),
    }
}
