//! What `write_file` and `patch` share: replacing a file's content, and showing people what changed.

use std::io::Write;
use std::time::Duration;

use similar::TextDiff;
use stoa_core::text::decode;
use stoa_store::volume::{FileError, Folder};

use super::{Output, ToolError};
use crate::leases::Hold;

/// Larger files are changed without a diff.
pub const MAX_DIFFED_BYTES: usize = 1 << 20;
const MAX_DIFF_BYTES: usize = 200_000;
const DIFF_TIME: Duration = Duration::from_millis(200);

pub struct Edit<'a> {
    pub path: &'a str,
    /// `None` if it is not known.
    pub before: Option<&'a [u8]>,
    pub after: &'a [u8],
}

impl Edit<'_> {
    pub fn save(&self, workspace: &Folder, hold: &Hold, report: String) -> Result<Output, ToolError> {
        let write = || -> Result<_, FileError> {
            let mut draft = workspace.draft(self.path)?;
            draft.file.write_all(self.after)?;
            // A worker that was frozen since the call began must not overwrite its successor's work.
            if !hold.is_held() {
                return Err(FileError::Other(std::io::ErrorKind::TimedOut.into()));
            }
            draft.publish()?;
            workspace.relative(self.path)
        };
        let path = write().map_err(ToolError::at(self.path))?;
        Ok(Output { diff: self.diff(&path.to_string_lossy()), ..Output::about_file(&path, report) })
    }

    fn diff(&self, name: &str) -> Option<String> {
        let before = self.before.filter(|before| before.len().max(self.after.len()) <= MAX_DIFFED_BYTES)?;
        let (before, after) = (decode(before), decode(self.after));
        let diff = TextDiff::configure().timeout(DIFF_TIME).diff_lines(&*before, &*after);
        Some(diff.unified_diff().header(name, name).to_string()).filter(|diff| diff.len() <= MAX_DIFF_BYTES)
    }
}
