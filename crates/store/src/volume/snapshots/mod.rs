//! Knowing what changed in a workspace, with no help from git and nothing written inside it.
//!
//! ```text
//! objects/ab/cdef…     a file's content, by its SHA-256; shared with the workspace's copies
//! index, index-<copy>  the last scan, which spares the next from reading what has not been touched
//! runs/<run>           the scan before a run's first change, until that run ends
//! ```

mod copies;
mod objects;
mod restore;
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
use self::scan::Snapshot;
use super::{Folder, Volume, create_private};

pub struct Snapshots {
    volume: Volume,
    folder: WorkspaceFolder,
    root: PathBuf,
    objects: Objects,
}

/// What a run changed, or why that is not known.
pub type RunChanges = Result<Vec<Delta>, String>;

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
    /// Scans, unless that has been done for this run: by an earlier worker, or by another of its subagents.
    pub fn begin_run(&self, run_id: Uuid) -> io::Result<()> {
        let path = self.of_run(run_id);
        if path.exists() {
            return Ok(());
        }
        let scanned = self.scan().map_err(|error| error.to_string());
        let written = write_beside(&path, &scanned)?;
        written.as_file().sync_data()?;
        match written.persist_noclobber(&path) {
            Err(failure) if failure.error.kind() != io::ErrorKind::AlreadyExists => Err(failure.error),
            _ => Ok(()),
        }
    }

    /// `None` if the run never began to change anything.
    pub fn changes_of_run(&self, run_id: Uuid) -> Option<RunChanges> {
        let before = match read::<Result<Snapshot, String>>(&self.of_run(run_id)) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return None,
            read => read.unwrap_or_else(|error| Err(error.to_string())),
        };
        Some(before.and_then(|before| {
            let after = self.scan().map_err(|error| error.to_string())?;
            Ok(before.changes_to(&after).into_iter().map(|delta| self.counted(delta)).collect())
        }))
    }

    pub fn end_run(&self, run_id: Uuid) {
        let _ = fs::remove_file(self.of_run(run_id));
    }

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
        for path in names(self.root.join("runs")) {
            if unfinished_runs.iter().all(|id| path != self.of_run(*id)) && objects::is_old(&path) {
                fs::remove_file(path)?;
            } else {
                kept.extend(read::<Result<Snapshot, String>>(&path).into_iter().flatten());
            }
        }
        let bases = names(self.copies()).map(|copy| copy.join(copies::BASE));
        kept.extend(names(self.root.clone()).chain(bases).filter_map(|path| read(&path).ok()));
        referenced.extend(kept.into_iter().flat_map(Snapshot::into_hashes));
        self.objects.remove_all_but(&referenced)
    }

    fn files(&self) -> io::Result<Folder> {
        self.volume.workspace(&self.folder)
    }

    fn scan(&self) -> io::Result<Snapshot> {
        let path = self.index();
        let index = read(&path).unwrap_or_default();
        let snapshot = scan::scan(&self.files()?, &index, &self.objects)?;
        if snapshot != index {
            write_beside(&path, &snapshot)?.persist(&path)?;
        }
        Ok(snapshot)
    }

    fn index(&self) -> PathBuf {
        self.root.join(self.folder.copy.as_ref().map_or("index".to_owned(), |copy| format!("index-{copy}")))
    }

    fn of_run(&self, run_id: Uuid) -> PathBuf {
        self.root.join("runs").join(run_id.simple().to_string())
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
