//! What `write_file` and `patch` share: replacing a file's content, and showing people what changed.

use std::io::Write;
use std::time::Duration;

use similar::TextDiff;
use stoa_core::text::decode;
use stoa_store::volume::{FileError, Folder};

use super::Output;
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
    /// The version of the file that the edit rests on, if it does on any.
    pub based_on: Option<&'a str>,
}

impl Edit<'_> {
    pub fn save(&self, workspace: &Folder, hold: &Hold, report: String) -> Result<Output, FileError> {
        let mut draft = workspace.draft(self.path)?;
        draft.file.write_all(self.after)?;
        draft.publish_if(|present| match self.based_on {
            // A worker that was frozen since the call began must not overwrite its successor's work.
            _ if !hold.is_held() => Err(FileError::Other(std::io::ErrorKind::TimedOut.into())),
            Some(version) if present != Some(version) => Err(FileError::Changed),
            _ => Ok(()),
        })?;
        let path = workspace.relative(self.path)?;
        Ok(Output { diff: self.diff(&path.to_string_lossy()), ..Output::about_file(&path, report) })
    }

    fn diff(&self, name: &str) -> Option<String> {
        let before = self.before.filter(|before| before.len().max(self.after.len()) <= MAX_DIFFED_BYTES)?;
        let (before, after) = (decode(before), decode(self.after));
        let diff = TextDiff::configure().timeout(DIFF_TIME).diff_lines(&*before, &*after);
        Some(diff.unified_diff().header(name, name).to_string()).filter(|diff| diff.len() <= MAX_DIFF_BYTES)
    }
}
