//! A task's own copy of a workspace: making it, and merging one into the other.
//!
//! Its folder exists from the task's first run until it is accepted. Without one, the original stands in.

use std::fs::{self, File};
use std::io::{self, Read};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use cap_std::fs::MetadataExt;
use stoa_core::changes::{Delta, FileVersion, MAX_DIFFED_BYTES, merge_lines};

use super::restore::{Put, Source, refuse};
use super::scan::{Snapshot, scan};
use super::{Snapshots, read, write_beside};
use crate::volume::{Folder, create_private, remove_tree};
use crate::{Error, Result};

/// The scan of what the copy and its original last had in common.
pub const BASE: &str = "base";
const RETIRED: &str = "retired-";

#[derive(Clone, Copy, PartialEq)]
enum Direction {
    IntoOriginal,
    IntoCopy,
}

impl Snapshots {
    /// Copies everything, ignored files too, since a build needs them. It appears whole or not at all.
    pub fn make_copy(&self, is_stopped: impl Fn() -> bool) -> io::Result<()> {
        let Some(copy) = self.copy().filter(|copy| !copy.exists()) else { return Ok(()) };
        create_private(&self.copies())?;
        let draft = tempfile::tempdir_in(self.copies())?;
        let files = draft.path().join("files");
        copy_tree(&self.volume.workspace(&self.folder.original())?, &files, is_stopped)?;
        let base = scan(&Folder::open(files)?, &Snapshot::default(), &self.objects)?;
        write_beside(&draft.path().join(BASE), &base)?.persist(draft.path().join(BASE))?;
        rustix::fs::syncfs(File::open(draft.path())?)?;
        fs::rename(draft.path(), &copy).or_else(|error| if copy.exists() { Ok(()) } else { Err(error) })
    }

    pub fn has_copy(&self) -> bool {
        self.copy().is_some_and(|copy| copy.exists())
    }

    pub fn has_unmerged_changes(&self) -> io::Result<bool> {
        self.base()?.map_or(Ok(false), |base| Ok(!base.changes_to(&self.scan()?).is_empty()))
    }

    /// Takes it out of use in one step. Half of a copy would be taken for one in which the rest has been deleted.
    pub fn retire_copy(&self) -> io::Result<()> {
        let Some(copy) = self.copy().filter(|copy| copy.exists()) else { return Ok(()) };
        let _ = fs::remove_file(self.index());
        fs::rename(copy, self.copies().join(format!("{RETIRED}{}", uuid::Uuid::now_v7().simple())))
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

    /// Writes nothing if there is a conflict. What has been merged already is no conflict, so it can be repeated.
    pub fn merge_copy(&self) -> Result<()> {
        let Some(base) = self.base()? else { return Ok(()) };
        let original = self.volume.workspace(&self.folder.original())?;
        let (plan, conflicts) =
            self.plan(base.changes_to(&self.scan()?), &original, Direction::IntoOriginal)?;
        refuse(conflicts, Error::Conflicts)?;
        self.carry_out(plan, &original, &self.files()?)
    }

    /// Brings in what has changed in the original, and returns the conflicts. Those in text get markers,
    /// and in the others the copy's version stays.
    pub fn update_copy(&self) -> Result<Vec<String>> {
        let Some((base, copy)) = self.base()?.zip(self.copy()) else { return Ok(Vec::new()) };
        let (original, files) = (self.volume.snapshots(&self.folder.original()), self.files()?);
        let new_base = original.scan()?;
        let (plan, conflicts) = self.plan(base.changes_to(&new_base), &files, Direction::IntoCopy)?;
        self.carry_out(plan, &files, &original.files()?)?;
        let written = write_beside(&copy.join(BASE), &new_base)?;
        written.as_file().sync_data()?;
        written.persist(copy.join(BASE)).map_err(io::Error::from)?;
        Ok(conflicts)
    }

    fn plan(
        &self,
        deltas: Vec<Delta>,
        target: &Folder,
        direction: Direction,
    ) -> Result<(Vec<Put>, Vec<String>)> {
        let (mut plan, mut conflicts) = (Vec::new(), Vec::new());
        for delta in deltas {
            let (path, found) = (delta.path.clone(), target.version_at(&delta.path));
            match found {
                Ok(found) if found == delta.after => {}
                Ok(found) if found == delta.before => {
                    let source = |it: &FileVersion| {
                        if it.is_kept() { Source::Object(it.hash.clone()) } else { Source::Counterpart }
                    };
                    plan.push(Put { path, found, content: delta.after.map(|it| (source(&it), it.mode)) });
                }
                Ok(Some(found))
                    if let Some((text, mode, is_conflicted)) =
                        self.merged(&delta, &found, target, direction) =>
                {
                    conflicts.extend(is_conflicted.then(|| path.clone()));
                    plan.push(Put { path, found: Some(found), content: Some((Source::Merged(text), mode)) });
                }
                _ => conflicts.push(path),
            }
        }
        let obstacles = target.obstacles_to(&plan);
        plan.retain(|put| !obstacles.contains(&put.path));
        conflicts.extend(obstacles);
        Ok((plan, conflicts))
    }

    /// The text, its mode, and whether it has a conflict. `None` unless both sides have text.
    fn merged(
        &self,
        delta: &Delta,
        found: &FileVersion,
        target: &Folder,
        direction: Direction,
    ) -> Option<(String, u32, bool)> {
        let after = delta.after.as_ref()?;
        let is_plain = |it: &FileVersion| !it.is_link() && it.bytes <= MAX_DIFFED_BYTES;
        if !delta.before.iter().chain([after, found]).all(is_plain) {
            return None;
        }
        let base = delta.before.as_ref().map_or(Ok(Vec::new()), |it| self.objects.read(&it.hash)).ok()?;
        let (brought, present) =
            (self.objects.read(&after.hash).ok()?, target.read(&delta.path, MAX_DIFFED_BYTES).ok()?);
        let merged = match direction {
            Direction::IntoOriginal => merge_lines(&base, &brought, &present),
            Direction::IntoCopy => merge_lines(&base, &present, &brought),
        }?;
        let keeps_mode = delta.before.as_ref().is_some_and(|before| before.mode == after.mode);
        Some((merged.text, if keeps_mode { found.mode } else { after.mode }, merged.is_conflicted))
    }

    fn base(&self) -> io::Result<Option<Snapshot>> {
        self.copy().filter(|copy| copy.exists()).map(|copy| read(&copy.join(BASE))).transpose()
    }

    pub(super) fn copies(&self) -> PathBuf {
        self.volume.beside_workspace(&self.folder, "copies")
    }

    fn copy(&self) -> Option<PathBuf> {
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
