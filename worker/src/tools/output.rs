//! What a tool returns, and how much of it the model sees.

use std::path::{Path, PathBuf};

use stoa_core::approvals::Verdict;
use stoa_core::messages::{Attachment, MAX_RESULT_BYTES, ToolOutcome};
use stoa_core::usage::BYTES_PER_TOKEN;
use stoa_store::runs::edits::Edit;
use stoa_store::runs::parking::Wait;
use stoa_store::runs::steps::ModelCall;
use stoa_store::volume::FileError;

const MIN_BUDGET: usize = 2_000;
/// One result may take this fraction of a small window.
const SHARE_OF_WINDOW: usize = 5;

#[derive(Debug, Default)]
pub struct Output {
    pub text: String,
    pub outcome: ToolOutcome,
    pub exit_code: Option<i32>,
    pub diff: Option<String>,
    /// Pictures, for people.
    pub attachments: Vec<Attachment>,
    pub verdict: Option<Verdict>,
    /// The folder that the call worked in, whose instruction files the model should see.
    pub touched_folder: Option<PathBuf>,
    /// These two commit with the result.
    pub edit: Option<Edit>,
    pub call: Option<ModelCall>,
    /// There is no result yet: the run parks for this, and the call is made again afterwards.
    pub wait: Option<Wait>,
    /// It was broken off with nothing done, so whoever goes on with the run can make it again.
    pub is_interrupted: bool,
}

impl Output {
    pub fn text(text: impl Into<String>) -> Self {
        Self { text: text.into(), ..Self::default() }
    }

    pub fn stored(edit: Edit, text: String) -> Self {
        Self { edit: Some(edit), ..Self::text(text) }
    }

    pub fn waiting(wait: Wait) -> Self {
        Self { wait: Some(wait), ..Self::default() }
    }

    pub fn interrupted() -> Self {
        Self { is_interrupted: true, ..Self::default() }
    }

    /// On a line of its own, in brackets that tell it from a command's output.
    pub fn add_note(&mut self, note: &str) {
        let line_break = if self.text.is_empty() || self.text.ends_with('\n') { "" } else { "\n" };
        self.text += &format!("{line_break}[{note}.]");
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
        let hint = if path.starts_with("$SKILLS") {
            " Only commands know $SKILLS. Use skill_view or terminal."
        } else {
            ""
        };
        move |error| Self(format!("{path:?} {error}.{hint}"))
    }
}

impl From<String> for ToolError {
    fn from(message: String) -> Self {
        Self(message)
    }
}

impl From<&str> for ToolError {
    fn from(message: &str) -> Self {
        Self(message.to_owned())
    }
}

impl From<stoa_store::Error> for ToolError {
    fn from(error: stoa_store::Error) -> Self {
        if error.is_refusal() {
            return Self(format!("Nothing was done. {error}"));
        }
        tracing::warn!(%error, "a tool could not use the store");
        Self("Stoa could not reach its store, so nothing was done. Try again.".into())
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

/// As much of a long text as fits, from a byte `offset`, and how to go on.
pub fn page_of(text: &str, offset: usize, max_bytes: usize) -> String {
    let start = text.ceil_char_boundary(offset.min(text.len()));
    match text.floor_char_boundary(start.saturating_add(max_bytes)) {
        end if end < text.len() => {
            format!("{}\n[There is more. Go on with offset {end}.]", &text[start..end])
        }
        _ => text[start..].to_owned(),
    }
}

/// How many bytes of one result the model sees.
pub fn output_budget(context_window: Option<usize>) -> usize {
    context_window.map_or(MAX_RESULT_BYTES, |window| {
        (window * BYTES_PER_TOKEN / SHARE_OF_WINDOW).clamp(MIN_BUDGET, MAX_RESULT_BYTES)
    })
}
