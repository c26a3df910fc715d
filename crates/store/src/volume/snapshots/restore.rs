//! Putting versions of files in place: all of them, or none if someone has edited one since.

use std::collections::HashSet;
use std::ffi::OsStr;
use std::io::{self, Read, Write};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use cap_std::fs::{Permissions, PermissionsExt};
use stoa_core::changes::{Delta, FileVersion, MAX_DIFFED_BYTES};

use super::Snapshots;
use super::scan::read_version;
use crate::volume::{Draft, FileError, Folder};
use crate::{Error, Result};

/// One file's place in a plan.
pub(super) struct Put {
    pub path: String,
    /// What was there when the plan was made.
    pub found: Option<FileVersion>,
    /// `None` deletes it.
    pub content: Option<(Source, u32)>,
}

pub(super) enum Source {
    Object(String),
    Merged(String),
    /// The file of the same path in the other folder, which is too large to have been kept.
    Counterpart,
}

impl Snapshots {
    /// `deltas` are in the order of their paths. A file that is already as it was is left alone, so an undo that was cut off can be repeated.
    pub fn undo(&self, deltas: &[Delta]) -> Result<()> {
        let (folder, mut plan, mut edited) = (self.files()?, Vec::new(), Vec::new());
        let not_kept =
            deltas.iter().filter(|it| it.before.iter().chain(&it.after).any(|version| !version.is_kept()));
        refuse(not_kept.map(|it| it.path.clone()).collect(), Error::NotKept)?;
        for of_file in deltas.chunk_by(|a, b| a.path == b.path) {
            let (Delta { path, before, after, .. }, is_split) = (&of_file[0], of_file.len() > 1);
            match folder.version_at(path) {
                Ok(found) if found == *before && !is_split => {}
                Ok(found) if found == *after && !is_split => {
                    let content = before.as_ref().map(|it| (Source::Object(it.hash.clone()), it.mode));
                    plan.push(Put { path: path.clone(), found, content });
                }
                _ => edited.push(path.clone()),
            }
        }
        edited.extend(folder.obstacles_to(&plan));
        refuse(edited, Error::EditedSince)?;
        self.carry_out(plan, &folder, &folder)
    }

    /// Whether the file is no longer as the change left it. One too large to compare is judged by its size.
    pub fn is_edited_since(&self, Delta { path, after, .. }: &Delta) -> bool {
        self.files().is_ok_and(|folder| match folder.dir.symlink_metadata(path) {
            Ok(file) if file.is_file() && file.len() > MAX_DIFFED_BYTES => {
                after.as_ref().is_none_or(|it| it.bytes != file.len())
            }
            _ => folder.version_at(path).is_ok_and(|found| found != *after),
        })
    }

    pub(super) fn carry_out(&self, mut plan: Vec<Put>, folder: &Folder, other: &Folder) -> Result<()> {
        // Deletions come first, since a file may take the place of a folder.
        plan.sort_by_key(|put| put.content.is_some());
        for Put { path, found, content } in plan {
            if folder.version_at(&path).ok() != Some(found) {
                return Err(Error::EditedSince(vec![path]));
            }
            let done = match content {
                None => folder.remove_with_empty_folders(&path),
                Some((Source::Object(hash), mode)) => folder.put(&path, &self.objects.read(&hash)?[..], mode),
                Some((Source::Merged(text), mode)) => folder.put(&path, text.as_bytes(), mode),
                Some((Source::Counterpart, mode)) => folder.put_copy(&path, other, mode),
            };
            done.map_err(|error| Error::File(path, error))?;
        }
        Ok(())
    }
}

pub(super) fn refuse(mut paths: Vec<String>, error: fn(Vec<String>) -> Error) -> Result<()> {
    paths.sort_unstable();
    paths.dedup();
    if paths.is_empty() { Ok(()) } else { Err(error(paths)) }
}

impl Folder {
    /// A folder is no file, and so is `None`. So is what lies beyond a link, which has a path of its own.
    pub(super) fn version_at(&self, path: &str) -> Result<Option<FileVersion>, FileError> {
        match self.dir.symlink_metadata(path) {
            _ if self.first_non_folder_above(Path::new(path)).is_some() => Ok(None),
            Ok(file) if file.is_dir() => Ok(None),
            Ok(file) => Ok(Some(read_version(self, path, &file)?.0)),
            Err(error) if matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) => {
                Ok(None)
            }
            Err(error) => Err(error.into()),
        }
    }

    /// The paths to be written where a folder stays, or beneath a file that does.
    pub(super) fn obstacles_to(&self, plan: &[Put]) -> Vec<String> {
        let deleted: HashSet<&Path> =
            plan.iter().filter(|it| it.content.is_none()).map(|it| Path::new(&it.path)).collect();
        let is_blocked = |path: &Path| match self.first_non_folder_above(path) {
            Some(above) => !deleted.contains(above),
            None => {
                self.dir.symlink_metadata(path).is_ok_and(|it| it.is_dir()) && !self.goes_with(path, &deleted)
            }
        };
        let written = plan.iter().filter(|it| it.content.is_some()).map(|it| it.path.clone());
        written.filter(|path| is_blocked(Path::new(path))).collect()
    }

    fn first_non_folder_above<'a>(&self, path: &'a Path) -> Option<&'a Path> {
        let above: Vec<&Path> = path.ancestors().skip(1).collect();
        above.into_iter().rev().find(|above| self.dir.symlink_metadata(above).is_ok_and(|it| !it.is_dir()))
    }

    /// Whether deleting these files takes the whole folder along.
    fn goes_with(&self, folder: &Path, deleted: &HashSet<&Path>) -> bool {
        let inside: Vec<PathBuf> = self
            .dir
            .read_dir(folder)
            .into_iter()
            .flatten()
            .flatten()
            .map(|it| folder.join(it.file_name()))
            .collect();
        let goes = |path: &PathBuf| {
            deleted.contains(&**path)
                || deleted.iter().any(|it| it.starts_with(path)) && self.goes_with(path, deleted)
        };
        !inside.is_empty() && inside.iter().all(goes)
    }

    fn remove_with_empty_folders(&self, path: &str) -> Result<(), FileError> {
        self.dir.remove_file(path)?;
        let _ = Path::new(path).ancestors().skip(1).try_for_each(|above| self.dir.remove_dir(above));
        Ok(())
    }

    fn put(&self, path: &str, content: &[u8], mode: u32) -> Result<(), FileError> {
        if mode == stoa_core::changes::LINK_MODE {
            self.dir.create_dir_all(Path::new(".").join(path).parent().unwrap_or(Path::new(".")))?;
            let _ = self.dir.remove_file(path);
            return Ok(self.dir.symlink_contents(OsStr::from_bytes(content), path)?);
        }
        let mut draft = self.replacement(path, mode)?;
        draft.file.write_all(content)?;
        draft.publish()
    }

    /// With its time, which is all that a large file is known by.
    fn put_copy(&self, path: &str, other: &Folder, mode: u32) -> Result<(), FileError> {
        let (source, mut draft) = (other.open_file(path)?, self.replacement(path, mode)?);
        let metadata = source.metadata()?;
        io::copy(&mut source.take(metadata.len()), &mut draft.file)?;
        draft.file.set_modified(metadata.modified()?)?;
        draft.publish()
    }

    /// Unlike [`Self::draft`], it replaces a link and not what that leads to.
    fn replacement(&self, path: &str, mode: u32) -> Result<Draft, FileError> {
        let path = self.locate(path)?;
        let (parent, name) = path.parent().zip(path.file_name()).ok_or(FileError::IsFolder)?;
        self.dir.create_dir_all(parent)?;
        Ok(Draft::begin(self.dir.open_dir(parent)?, name.to_owned(), Some(Permissions::from_mode(mode)))?)
    }
}
