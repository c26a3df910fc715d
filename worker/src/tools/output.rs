//! What a tool returns, and how much of it the model sees.

use std::path::{Path, PathBuf};

use stoa_core::messages::{MAX_RESULT_BYTES, ToolOutcome};
use stoa_core::usage::BYTES_PER_TOKEN;
use stoa_store::volume::FileError;

const MIN_BUDGET: usize = 2_000;
/// One result may take this fraction of a small window.
const SHARE_OF_WINDOW: usize = 5;

#[derive(Debug)]
pub struct Output {
    pub text: String,
    pub outcome: ToolOutcome,
    pub exit_code: Option<i32>,
    pub diff: Option<String>,
    /// The folder that the call worked in, whose instruction files the model should see.
    pub touched_folder: Option<PathBuf>,
}

impl Output {
    pub fn text(text: impl Into<String>) -> Self {
        Self {
            text: text.into(),
            outcome: ToolOutcome::Succeeded,
            exit_code: None,
            diff: None,
            touched_folder: None,
        }
    }

    pub fn about_file(path: &Path, text: impl Into<String>) -> Self {
        Self { touched_folder: path.parent().map(Path::to_owned), ..Self::text(text) }
    }
}

/// A failure that the model reads, and may correct. It never ends the run.
#[derive(Debug)]
pub struct ToolError(pub String);

impl ToolError {
    /// For `map_err`: says which path the error is about.
    pub fn at(path: &str) -> impl Fn(FileError) -> Self + Copy {
        move |error| Self(format!("{path:?} {error}."))
    }
}

impl From<String> for ToolError {
    fn from(message: String) -> Self {
        Self(message)
    }
}

impl From<std::io::Error> for ToolError {
    fn from(error: std::io::Error) -> Self {
        Self(format!("The system failed: {error}."))
    }
}

impl From<ToolError> for Output {
    fn from(error: ToolError) -> Self {
        Self { outcome: ToolOutcome::Failed, ..Self::text(format!("Error: {}", error.0)) }
    }
}

/// How many bytes of one result the model sees.
pub fn output_budget(context_window: Option<usize>) -> usize {
    context_window.map_or(MAX_RESULT_BYTES, |window| {
        (window * BYTES_PER_TOKEN / SHARE_OF_WINDOW).clamp(MIN_BUDGET, MAX_RESULT_BYTES)
    })
}
