//! Telling one run's changes from what others did meanwhile. Its folder lasts until it ends.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use stoa_core::changes::{Delta, FileVersion};
use uuid::Uuid;

use super::scan::{Snapshot, read_version};
use super::{Snapshots, read, write_beside};

/// The scan before its first change, or the first since it last waited for a person.
pub(super) const BEFORE: &str = "before";
/// What it had changed before it waited.
pub(super) const EARLIER: &str = "earlier";
/// A line for each path that a person has written since `before`, with what they left there.
const EDITS: &str = "edits";

/// What a run changed, oldest first, or why that is not known.
pub type RunChanges = Result<Vec<Delta>, String>;

pub fn why_untracked(error: io::Error) -> String {
    match error.kind() {
        io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded => "the disk is full".to_owned(),
        _ => error.to_string(),
    }
}

impl Snapshots {
    /// Scans, unless that has been done for this run: by an earlier worker, or by another of its subagents.
    pub fn begin_run(&self, run_id: Uuid) -> io::Result<()> {
        let path = self.of_run(run_id).join(BEFORE);
        if path.exists() {
            return Ok(());
        }
        let _ = fs::remove_file(path.with_file_name(EDITS));
        let written = write_beside(&path, &self.scan(&Snapshot::default()).map_err(why_untracked))?;
        written.as_file().sync_data()?;
        match written.persist_noclobber(&path) {
            Err(failure) if failure.error.kind() != io::ErrorKind::AlreadyExists => Err(failure.error),
            _ => Ok(()),
        }
    }

    /// For a run that is about to wait for a person. What happens until its next change is not its doing.
    pub fn pause_run(&self, run_id: Uuid) -> io::Result<()> {
        let folder = self.of_run(run_id);
        if folder.join(BEFORE).exists() {
            let written = write_beside(&folder.join(EARLIER), &self.changes_of_run(run_id))?;
            written.as_file().sync_data()?;
            written.persist(folder.join(EARLIER))?;
            fs::remove_file(folder.join(BEFORE))?;
        }
        Ok(())
    }

    pub fn changes_of_run(&self, run_id: Uuid) -> RunChanges {
        let folder = self.of_run(run_id);
        let mut changes = read_if_there::<RunChanges>(&folder.join(EARLIER))?.unwrap_or(Ok(Vec::new()))?;
        let Some(before) = read_if_there::<Result<Snapshot, String>>(&folder.join(BEFORE))?.transpose()?
        else {
            return Ok(changes);
        };
        let mut latest = before.changes_to(&self.scan(&before).map_err(why_untracked)?);
        let edits = fs::read_to_string(folder.join(EDITS)).unwrap_or_default();
        for (path, version) in
            edits.lines().filter_map(|line| serde_json::from_str::<(String, Option<FileVersion>)>(line).ok())
        {
            latest.retain(|delta| delta.path == path || !Path::new(&delta.path).starts_with(&path));
            latest
                .iter_mut()
                .filter(|delta| delta.path == path)
                .for_each(|delta| delta.before.clone_from(&version));
        }
        let latest: Vec<Delta> =
            latest.into_iter().filter(|it| it.before != it.after).map(|it| self.counted(it)).collect();
        // A worker may have died halfway through a pause.
        if !changes.ends_with(&latest) {
            changes.extend(latest);
        }
        Ok(changes)
    }

    /// After a person has written, moved or deleted this file or folder, so that no run under way is blamed.
    pub fn note_edit(&self, typed: &str) -> io::Result<()> {
        let runs: Vec<PathBuf> =
            self.runs().read_dir().into_iter().flatten().flatten().map(|it| it.path()).collect();
        if runs.is_empty() {
            return Ok(());
        }
        let files = self.files()?;
        let path = files.relative(typed).map_err(io::Error::other)?.to_string_lossy().into_owned();
        let file = files.dir.symlink_metadata(&path).ok().filter(|it| !it.is_dir());
        let read = file.and_then(|file| read_version(&files, &path, &file).ok());
        if let Some((version, content)) = read.as_ref().filter(|(version, _)| version.is_kept()) {
            self.objects.keep(&version.hash, content)?;
        }
        let line = format!("{}\n", serde_json::json!((path, read.map(|(version, _)| version))));
        // A run may have ended meanwhile.
        let logs = runs
            .iter()
            .filter_map(|run| File::options().append(true).create(true).open(run.join(EDITS)).ok());
        logs.into_iter().try_for_each(|mut log| log.write_all(line.as_bytes()))
    }

    pub fn end_run(&self, run_id: Uuid) {
        let _ = fs::remove_dir_all(self.of_run(run_id));
    }

    fn runs(&self) -> PathBuf {
        self.root.join("runs").join(self.folder.copy.as_deref().unwrap_or("original"))
    }

    fn of_run(&self, run_id: Uuid) -> PathBuf {
        self.runs().join(run_id.to_string())
    }
}

fn read_if_there<T: serde::de::DeserializeOwned>(path: &Path) -> Result<Option<T>, String> {
    match read(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        read => read.map(Some).map_err(why_untracked),
    }
}
