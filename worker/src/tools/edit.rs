//! What `write_file` and `patch` share: replacing a file's content, and showing people what changed.

use std::io::Write;

use stoa_core::changes::diff_lines;
use stoa_store::volume::{FileError, Folder};

use super::{Concern, Context, Output, ToolError};

/// Larger files are changed without a diff.
pub const MAX_DIFFED_BYTES: usize = 1 << 20;
const MAX_DIFF_BYTES: usize = 200_000;

pub struct Edit<'a> {
    pub path: &'a str,
    /// `None` if it is not known.
    pub before: Option<&'a [u8]>,
    pub after: &'a [u8],
    /// The version of the file that the edit rests on, if it does on any.
    pub based_on: Option<&'a str>,
}

impl Edit<'_> {
    pub fn save(&self, workspace: &Folder, context: &Context, report: String) -> Result<Output, FileError> {
        if self.before.is_some_and(|before| context.kit.mask.read().would_be_overwritten(before, self.after))
        {
            let refusal = "Not saved: [secret] stands for a secret in this file, which would be lost. Use patch around it.";
            return Ok(ToolError::from(refusal).into());
        }
        let mut draft = workspace.draft(self.path)?;
        draft.file.write_all(self.after)?;
        draft.publish_if(|present| match self.based_on {
            // A worker that was frozen since the call began must not overwrite its successor's work.
            _ if !context.hold.is_held() => Err(FileError::Other(std::io::ErrorKind::TimedOut.into())),
            Some(version) if present != Some(version) => Err(FileError::Changed),
            _ => Ok(()),
        })?;
        let path = workspace.relative(self.path)?;
        let diff = self.before.and_then(|before| diff(&path.to_string_lossy(), before, self.after));
        Ok(Output { diff, ..Output::about_file(&path, report) })
    }
}

pub fn diff(name: &str, before: &[u8], after: &[u8]) -> Option<String> {
    if before.len().max(after.len()) > MAX_DIFFED_BYTES {
        return None;
    }
    diff_lines(name, before, after).map(|diff| diff.unified).filter(|diff| diff.len() <= MAX_DIFF_BYTES)
}

impl Concern {
    pub(super) fn of_replacement(path: &str, old: &str, new: &str) -> Self {
        let concern = match diff(path, format!("{old}\n").as_bytes(), format!("{new}\n").as_bytes()) {
            Some(diff) => Self::new(diff, Some("diff")),
            None => Self::new(new.to_owned(), None),
        };
        Self { path: Some(path.to_owned()), ..concern }
    }
}
