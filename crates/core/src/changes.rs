//! What runs did to a workspace's files, and how versions of a file are compared and merged.

use std::collections::HashMap;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use similar::{ChangeTag, TextDiff, TextMerge};
use utoipa::ToSchema;
use uuid::Uuid;

use crate::named_enum;
use crate::text::decode;

/// A larger file is noticed by its size and time, and its content is not kept.
pub const MAX_KEPT_BYTES: u64 = 10_000_000;
pub const MAX_DIFFED_BYTES: u64 = 1 << 20;
pub const LINK_MODE: u32 = 0o120_000;
const DIFF_TIME: Duration = Duration::from_millis(200);

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct FileVersion {
    /// Names its content. A link's content is its target.
    pub hash: String,
    pub bytes: u64,
    pub mode: u32,
}

impl FileVersion {
    pub fn is_kept(&self) -> bool {
        self.bytes <= MAX_KEPT_BYTES
    }

    pub fn is_link(&self) -> bool {
        self.mode == LINK_MODE
    }
}

/// `None` is a file that does not exist.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Delta {
    pub path: String,
    pub before: Option<FileVersion>,
    pub after: Option<FileVersion>,
    pub added: i32,
    pub removed: i32,
}

named_enum! {
    pub enum FileChangeKind { Added, Modified, Deleted }
}

impl Delta {
    pub fn kind(&self) -> FileChangeKind {
        match (&self.before, &self.after) {
            (None, _) => FileChangeKind::Added,
            (_, None) => FileChangeKind::Deleted,
            _ => FileChangeKind::Modified,
        }
    }
}

/// What several runs did to a file with nobody else's edit in between. With more than one run, its lines
/// are still to be counted.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Stretch {
    pub delta: Delta,
    pub run_ids: Vec<Uuid>,
}

/// Takes changes oldest first, and gives them by path. Where someone else has edited a file between two
/// runs it comes twice, so that their edit is never shown as the agent's.
pub fn combine(changes: Vec<(Uuid, Delta)>) -> Vec<Stretch> {
    let (mut stretches, mut latest) = (Vec::<Stretch>::new(), HashMap::<String, usize>::new());
    for (run_id, delta) in changes {
        match latest
            .get(&delta.path)
            .map(|at| &mut stretches[*at])
            .filter(|it| it.delta.after == delta.before)
        {
            Some(stretch) => {
                stretch.delta.after = delta.after;
                stretch.run_ids.push(run_id);
            }
            None => {
                latest.insert(delta.path.clone(), stretches.len());
                stretches.push(Stretch { delta, run_ids: vec![run_id] });
            }
        }
    }
    stretches.retain(|it| it.delta.before != it.delta.after);
    stretches.sort_by(|a, b| a.delta.path.cmp(&b.delta.path));
    stretches
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct ChangeTotals {
    pub files: i64,
    /// Lines.
    pub added: i64,
    pub removed: i64,
}

pub struct LineDiff {
    pub unified: String,
    pub added: i32,
    pub removed: i32,
}

/// `None` if either is not text.
pub fn diff_lines(name: &str, before: &[u8], after: &[u8]) -> Option<LineDiff> {
    let (before, after) = (decode(before), decode(after));
    if before.contains('\0') || after.contains('\0') {
        return None;
    }
    let diff = TextDiff::configure().timeout(DIFF_TIME).diff_lines(&*before, &*after);
    let count = |tag| diff.iter_all_changes().filter(|change| change.tag() == tag).count() as i32;
    // A line break in a name would pass for a line of the diff.
    let name = name.replace(char::is_control, " ");
    Some(LineDiff {
        unified: diff.unified_diff().header(&name, &name).to_string(),
        added: count(ChangeTag::Insert),
        removed: count(ChangeTag::Delete),
    })
}

pub struct Merged {
    /// With markers around any conflicts.
    pub text: String,
    pub is_conflicted: bool,
}

/// Those that [`merge_lines`] has marked, and nobody has settled.
pub fn count_conflicts(text: &[u8]) -> usize {
    memchr::memmem::find_iter(text, b"<<<<<<< this task").count()
}

/// `None` unless all three are UTF-8 text.
pub fn merge_lines(base: &[u8], ours: &[u8], theirs: &[u8]) -> Option<Merged> {
    let [base, ours, theirs] =
        [base, ours, theirs].map(|bytes| str::from_utf8(bytes).ok().filter(|text| !text.contains('\0')));
    let mut merge = TextMerge::from_lines(base?, ours?, theirs?);
    merge.labels("before", "this task", "the workspace");
    Some(Merged { text: merge.to_string(), is_conflicted: merge.is_conflicted() })
}

/// A command that a session or one of its subagents ran.
#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct RanCommand {
    pub session_id: Uuid,
    /// The number of its result, or of the reply that has the call if there is no result yet.
    pub number: i32,
    /// `terminal` or `execute_code`.
    pub tool: String,
    pub command: String,
    pub outcome: Option<crate::messages::ToolOutcome>,
    pub exit_code: Option<i32>,
}

#[cfg(test)]
mod tests {
    use super::*;

    fn change(path: &str, before: Option<&str>, after: Option<&str>) -> (Uuid, Delta) {
        let version = |hash: &str| FileVersion { hash: hash.into(), bytes: 1, mode: 0o644 };
        (
            Uuid::nil(),
            Delta {
                path: path.into(),
                before: before.map(version),
                after: after.map(version),
                added: 0,
                removed: 0,
            },
        )
    }

    #[test]
    fn turns_combine_unless_someone_else_came_between() {
        let combined = combine(vec![
            change("shared", Some("a"), Some("b")),
            change("scratch", None, Some("a")),
            change("own", Some("a"), Some("b")),
            change("shared", Some("theirs"), Some("c")),
            change("scratch", Some("a"), None),
            change("own", Some("b"), Some("c")),
        ]);

        let expected = [
            change("own", Some("a"), Some("c")),
            change("shared", Some("a"), Some("b")),
            change("shared", Some("theirs"), Some("c")),
        ];
        assert_eq!(
            combined.into_iter().map(|it| it.delta).collect::<Vec<_>>(),
            expected.map(|(_, delta)| delta)
        );
    }
}
