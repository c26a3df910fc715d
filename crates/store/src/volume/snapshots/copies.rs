//! A task's own copy of a workspace: making it, and removing it.
//!
//! Its folder exists from the task's first run until a week after it is accepted, since what is not tracked
//! is not merged. Without one, the original stands in.

use std::fs::{self, File};
use std::io::{self, Read};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use cap_std::fs::MetadataExt;
use stoa_core::workspaces::WorkspaceFolder;

use super::scan::{Snapshot, scan};
use super::{Snapshots, read, write_beside};
use crate::volume::{Folder, create_private, remove_tree};

/// The scan of what the copy and its original last had in common.
pub const BASE: &str = "base";
/// Marks a copy that has been merged, and in which no run has begun since.
pub const MERGED: &str = "merged";
const KEPT_AFTER_MERGE: Duration = Duration::from_secs(7 * 24 * 3600);
const RETIRED: &str = "retired-";

impl Snapshots {
    /// Copies everything, ignored files too, since a build needs them. It appears whole or not at all.
    /// One that has been merged is brought up to date instead.
    pub fn make_copy(&self, is_stopped: impl Fn() -> bool) -> io::Result<()> {
        let Some(copy) = self.copy() else { return Ok(()) };
        if copy.join(MERGED).exists() {
            return self.update_copy().map(drop).map_err(io::Error::other);
        } else if copy.exists() {
            return Ok(());
        }
        // It refuses a workspace that could never be merged, before all of that is copied.
        self.original().scan(&Snapshot::default())?;
        create_private(&self.copies())?;
        let draft = tempfile::tempdir_in(self.copies())?;
        let files = draft.path().join("files");
        copy_tree(&self.volume.workspace(&self.folder.original())?, &files, is_stopped)?;
        let base = scan(&Folder::open(files)?, &Snapshot::default(), &Snapshot::default(), &self.objects)?;
        write_beside(&draft.path().join(BASE), &base)?.persist(draft.path().join(BASE))?;
        rustix::fs::syncfs(File::open(draft.path())?)?;
        fs::rename(draft.path(), &copy).or_else(|error| if copy.exists() { Ok(()) } else { Err(error) })
    }

    /// Whether the task's work is in its copy, and not in the original.
    pub fn has_copy(&self) -> bool {
        self.copy().is_some_and(|copy| copy.exists() && !copy.join(MERGED).exists())
    }

    /// Of the folder that holds the work now, which after a merge is the original.
    pub fn holding_the_work(self) -> Self {
        if self.has_copy() { self } else { self.original() }
    }

    pub(super) fn original(&self) -> Self {
        self.volume.snapshots(&self.folder.original())
    }

    pub fn has_unmerged_changes(&self) -> io::Result<bool> {
        self.base()?.map_or(Ok(false), |base| Ok(!base.differences_to(&self.scan(&base)?).is_empty()))
    }

    /// Takes it out of use in one step. Half of a copy would be taken for one in which the rest has been deleted.
    pub fn retire_copy(&self) -> io::Result<()> {
        let Some(copy) = self.copy().filter(|copy| copy.exists()) else { return Ok(()) };
        let _ = fs::remove_file(self.index());
        fs::rename(copy, self.copies().join(format!("{RETIRED}{}", uuid::Uuid::now_v7().simple())))
    }

    pub(super) fn remove_spent_copies(&self) -> io::Result<()> {
        for copy in self.copies().read_dir().into_iter().flatten().flatten() {
            let merged_at = fs::metadata(copy.path().join(MERGED)).and_then(|it| it.modified());
            if merged_at.is_ok_and(|at| at.elapsed().is_ok_and(|age| age > KEPT_AFTER_MERGE)) {
                let copy = copy.file_name().into_string().ok();
                self.volume.snapshots(&WorkspaceFolder { copy, ..self.folder.clone() }).retire_copy()?;
            }
        }
        self.remove_retired_copies()
    }

    /// And the drafts of workers that died while copying.
    pub fn remove_retired_copies(&self) -> io::Result<()> {
        let is_spent = |name: &str, path: &Path| {
            name.starts_with(RETIRED) || name.starts_with('.') && super::objects::is_old(path)
        };
        let all = self.copies().read_dir().into_iter().flatten().flatten();
        all.filter(|it| is_spent(&it.file_name().to_string_lossy(), &it.path()))
            .try_for_each(|it| remove_tree(&it.path()))
    }

    pub(super) fn base(&self) -> io::Result<Option<Snapshot>> {
        self.copy().filter(|copy| copy.exists()).map(|copy| read(&copy.join(BASE))).transpose()
    }

    pub(super) fn copies(&self) -> PathBuf {
        self.volume.beside_workspace(&self.folder, "copies")
    }

    pub(super) fn copy(&self) -> Option<PathBuf> {
        self.folder.copy.as_ref().map(|name| self.copies().join(name))
    }
}

/// Links stay links, and files keep their times, so that nothing looks out of date to a build.
fn copy_tree(from: &Folder, to: &Path, is_stopped: impl Fn() -> bool) -> io::Result<()> {
    let mut unvisited = vec![PathBuf::from(".")];
    while let Some(folder) = unvisited.pop() {
        create_private(&to.join(&folder).components().collect::<PathBuf>())?;
        for entry in from.dir.read_dir(&folder)? {
            if is_stopped() {
                return Err(io::ErrorKind::Interrupted.into());
            }
            let entry = entry?;
            // Another task may be at work in there.
            let (path, Ok(metadata)) = (folder.join(entry.file_name()), entry.metadata()) else { continue };
            if metadata.is_dir() {
                unvisited.push(path);
            } else if metadata.is_symlink() {
                std::os::unix::fs::symlink(from.dir.read_link_contents(&path)?, to.join(&path))?;
            } else if let Ok(source) = from.open_file(&path) {
                let mut file = File::create_new(to.join(&path))?;
                io::copy(&mut source.take(metadata.len()), &mut file)?;
                file.set_permissions(fs::Permissions::from_mode(metadata.mode() & 0o777))?;
                file.set_modified(metadata.modified()?.into_std())?;
            }
        }
    }
    Ok(())
}
