//! What people do to a workspace's files, beyond reading and writing one.

use std::io;
use std::path::{Path, PathBuf};

use cap_std::fs::{Permissions, PermissionsExt};
use stoa_core::workspaces::{FileEntry, FileKind};

use super::{FileError, Folder, draft};

impl Folder {
    /// All that a folder holds, in no order.
    pub fn describe(&self, path: impl AsRef<Path>) -> Result<Vec<FileEntry>, FileError> {
        let (parent, mut entries) = (self.relative(&path)?, Vec::new());
        for entry in self.dir.read_dir(self.locate(path)?)? {
            let entry = entry?;
            let (name, path) =
                (entry.file_name().to_string_lossy().into_owned(), parent.join(entry.file_name()));
            let is_link = entry.file_type()?.is_symlink();
            let target = if is_link { self.dir.metadata(&path) } else { entry.metadata() }.ok();
            let kind = match &target {
                Some(target) if target.is_dir() => FileKind::Folder,
                Some(target) if target.is_file() => FileKind::File,
                _ => FileKind::Other,
            };
            if !name.starts_with(draft::PREFIX) {
                let bytes = target.as_ref().filter(|target| target.is_file()).map(|file| file.len());
                let is_executable =
                    target.as_ref().is_some_and(|it| it.is_file() && it.permissions().mode() & 0o100 != 0);
                // A command can set any time, and not every time has a date.
                let since_1970 = target
                    .and_then(|it| it.modified().ok()?.into_std().duration_since(std::time::UNIX_EPOCH).ok());
                let modified_at = since_1970
                    .and_then(|it| chrono::DateTime::from_timestamp_millis(it.as_millis().try_into().ok()?));
                entries.push(FileEntry {
                    name,
                    path: path.to_string_lossy().into_owned(),
                    kind,
                    is_link,
                    bytes,
                    modified_at,
                    is_executable,
                    sha256: None,
                });
            }
        }
        Ok(entries)
    }

    pub fn create_folder(&self, path: impl AsRef<Path>) -> Result<(), FileError> {
        Ok(self.dir.create_dir_all(self.vacant(path)?)?)
    }

    /// Makes the target's folders, and never replaces anything. A link is moved, and not what it leads to.
    pub fn rename(&self, from: impl AsRef<Path>, to: impl AsRef<Path>) -> Result<(), FileError> {
        let (from, to) = (self.below_root(from)?, self.vacant(to)?);
        self.dir.symlink_metadata(&from)?;
        let inside_itself = FileError::BadPath("a folder cannot be moved into itself");
        if to.starts_with(&from) {
            return Err(inside_itself);
        }
        self.dir.create_dir_all(to.parent().unwrap_or(&to))?;
        match self.dir.rename(&from, &self.dir, &to) {
            Err(error) if error.kind() == io::ErrorKind::InvalidInput => Err(inside_itself),
            renamed => Ok(renamed?),
        }
    }

    /// A folder goes with all that is in it. A link is removed, and not what it leads to.
    pub fn remove(&self, path: impl AsRef<Path>) -> Result<(), FileError> {
        let path = self.below_root(path)?;
        if !self.dir.symlink_metadata(&path)?.is_dir() {
            return Ok(self.dir.remove_file(path)?);
        }
        match self.dir.remove_dir_all(&path) {
            Err(error) if error.kind() == io::ErrorKind::PermissionDenied => {
                self.make_folders_writable(&path)?;
                Ok(self.dir.remove_dir_all(&path)?)
            }
            removed => Ok(removed?),
        }
    }

    pub(super) fn make_folders_writable(&self, path: &Path) -> io::Result<()> {
        let mut unvisited = vec![path.to_owned()];
        while let Some(folder) = unvisited.pop() {
            self.dir.set_permissions(&folder, Permissions::from_mode(0o700))?;
            let inside = self.list(&folder).map_err(io::Error::other)?;
            unvisited.extend(inside.into_iter().filter(|entry| entry.is_folder).map(|entry| entry.path));
        }
        Ok(())
    }

    fn below_root(&self, path: impl AsRef<Path>) -> Result<PathBuf, FileError> {
        if self.relative(&path)?.as_os_str().is_empty() {
            return Err(FileError::BadPath("it is the workspace itself"));
        }
        self.locate(path)
    }

    fn vacant(&self, path: impl AsRef<Path>) -> Result<PathBuf, FileError> {
        let path = self.locate(path)?;
        match self.dir.symlink_metadata(&path).map_err(FileError::from) {
            Ok(_) => Err(FileError::Exists),
            Err(FileError::NotFound) => Ok(path),
            Err(error) => Err(error),
        }
    }
}
