//! Knowing what changed in a workspace, with no help from git and nothing written inside it.
//!
//! ```text
//! objects/ab/cdef…     a file's content, by its SHA-256; shared with the workspace's copies
//! index, index-<copy>  the last scan, which spares the next from reading what has not been touched
//! runs/<copy>/<run>    what is needed to tell a run's changes, until it ends
//! ```

mod copies;
mod merge;
mod objects;
mod restore;
mod runs;
mod scan;

use std::collections::HashSet;
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use stoa_core::changes::{Delta, FileVersion, LineDiff, MAX_DIFFED_BYTES, diff_lines};
use stoa_core::workspaces::WorkspaceFolder;
use tempfile::NamedTempFile;
use uuid::Uuid;

use self::objects::Objects;
pub use self::runs::{RunChanges, why_untracked};
use self::scan::Snapshot;
use super::{Folder, Volume, create_private};

pub struct Snapshots {
    volume: Volume,
    folder: WorkspaceFolder,
    root: PathBuf,
    objects: Objects,
}

impl Volume {
    pub fn snapshots(&self, folder: &WorkspaceFolder) -> Snapshots {
        let root = self.beside_workspace(folder, "snapshots");
        Snapshots {
            volume: self.clone(),
            folder: folder.clone(),
            objects: Objects::at(root.join("objects")),
            root,
        }
    }
}

impl Snapshots {
    /// `None` for a file that is not text, or is too large.
    pub fn diff(&self, delta: &Delta) -> Option<LineDiff> {
        let content = |version: &Option<FileVersion>| match version {
            Some(version) if version.bytes > MAX_DIFFED_BYTES => None,
            Some(version) => self.objects.read(&version.hash).ok(),
            None => Some(Vec::new()),
        };
        diff_lines(&delta.path, &content(&delta.before)?, &content(&delta.after)?)
    }

    pub fn counted(&self, delta: Delta) -> Delta {
        let (added, removed) = self.diff(&delta).map_or((0, 0), |diff| (diff.added, diff.removed));
        Delta { added, removed, ..delta }
    }

    /// Removes the old objects that neither `referenced` nor a kept scan names, and the scans of runs that are gone.
    pub fn clean(&self, mut referenced: HashSet<String>, unfinished_runs: &[Uuid]) -> io::Result<()> {
        let names =
            |folder: PathBuf| folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
        let mut kept: Vec<Snapshot> = Vec::new();
        for run in names(self.root.join("runs")).flat_map(names) {
            if unfinished_runs.iter().all(|id| !run.ends_with(id.to_string())) && objects::is_old(&run) {
                fs::remove_dir_all(run)?;
                continue;
            }
            kept.extend(read::<Result<Snapshot, String>>(&run.join(runs::BEFORE)).into_iter().flatten());
            let earlier = read::<RunChanges>(&run.join(runs::EARLIER)).into_iter().flatten().flatten();
            referenced
                .extend(earlier.flat_map(|delta| [delta.before, delta.after]).flatten().map(|it| it.hash));
        }
        self.remove_spent_copies()?;
        let bases = names(self.copies()).map(|copy| copy.join(copies::BASE));
        kept.extend(names(self.root.clone()).chain(bases).filter_map(|path| read(&path).ok()));
        referenced.extend(kept.into_iter().flat_map(Snapshot::into_hashes));
        self.objects.remove_all_but(&referenced)
    }

    fn files(&self) -> io::Result<Folder> {
        self.volume.workspace(&self.folder)
    }

    /// What `earlier` tracks stays tracked, so that no run hides an edit behind a new ignore rule.
    fn scan(&self, earlier: &Snapshot) -> io::Result<Snapshot> {
        let path = self.index();
        let index = read(&path).unwrap_or_default();
        let snapshot = scan::scan(&self.files()?, &index, earlier, &self.objects)?;
        if snapshot != index {
            write_beside(&path, &snapshot)?.persist(&path)?;
        }
        Ok(snapshot)
    }

    fn index(&self) -> PathBuf {
        self.root.join(self.folder.copy.as_ref().map_or("index".to_owned(), |copy| format!("index-{copy}")))
    }
}

fn read<T: serde::de::DeserializeOwned>(path: &Path) -> io::Result<T> {
    Ok(serde_json::from_slice(&fs::read(path)?)?)
}

fn write_beside(path: &Path, value: &impl serde::Serialize) -> io::Result<NamedTempFile> {
    let folder = path.parent().unwrap_or(path);
    create_private(folder)?;
    let mut file = NamedTempFile::new_in(folder)?;
    file.write_all(&serde_json::to_vec(value)?).map(|()| file)
}
