//! Writing a file so that it is either whole or untouched.

use std::ffi::OsString;
use std::fs::File;
use std::io;

use cap_std::fs::{Dir, Metadata, MetadataExt, OpenOptions, Permissions};
use uuid::Uuid;

use super::FileError;

pub(super) const PREFIX: &str = ".stoa-draft-";
/// Another save holds the lock for an instant. A command could hold it for ever, so it is not waited for.
const LOCK_PATIENCE: std::time::Duration = std::time::Duration::from_millis(200);

/// Changes whenever the file does, whoever writes it and however.
pub fn version_of(file: &File) -> io::Result<String> {
    Ok(version(&Metadata::from_file(file)?))
}

fn version(file: &Metadata) -> String {
    format!("{:x}-{:x}-{:x}.{:x}", file.ino(), file.len(), file.mtime(), file.mtime_nsec())
}

/// A file's new content, which takes its place on [`Draft::publish`] and is otherwise removed.
pub struct Draft {
    pub file: File,
    dir: Dir,
    temporary_name: Option<String>,
    name: OsString,
    replaces: bool,
}

impl Draft {
    /// `permissions` are those of the file that it will replace, if there is one.
    pub(super) fn begin(dir: Dir, name: OsString, permissions: Option<Permissions>) -> io::Result<Self> {
        let temporary_name = format!("{PREFIX}{}.part", Uuid::now_v7().simple());
        let file = dir.open_with(&temporary_name, OpenOptions::new().write(true).create_new(true))?;
        let replaces = permissions.is_some();
        let permitted = permissions.map_or(Ok(()), |permissions| file.set_permissions(permissions));
        let draft = Self { file: file.into_std(), dir, temporary_name: Some(temporary_name), name, replaces };
        permitted.map(|()| draft)
    }

    pub fn replaces_a_file(&self) -> bool {
        self.replaces
    }

    pub fn publish(self) -> io::Result<()> {
        self.file.sync_all()?;
        self.take_place()
    }

    /// Publishes only if `accepts` the file's present version, or its absence. Returns the new version.
    pub fn publish_if(
        self,
        accepts: impl FnOnce(Option<&str>) -> Result<(), FileError>,
    ) -> Result<String, FileError> {
        self.file.sync_all()?;
        // Two people who save at once take turns, so that the second sees the first one's version.
        let folder = self.dir.open(".")?.into_std();
        let _ = folder.try_lock().or_else(|_| {
            std::thread::sleep(LOCK_PATIENCE);
            folder.try_lock()
        });
        accepts(self.dir.metadata(&self.name).ok().map(|present| version(&present)).as_deref())?;
        let new_version = version_of(&self.file)?;
        self.take_place()?;
        Ok(new_version)
    }

    fn take_place(mut self) -> io::Result<()> {
        if let Some(temporary_name) = &self.temporary_name {
            self.dir.rename(temporary_name, &self.dir, &self.name)?;
        }
        self.temporary_name = None;
        Ok(())
    }
}

impl Drop for Draft {
    fn drop(&mut self) {
        if let Some(temporary_name) = &self.temporary_name {
            let _ = self.dir.remove_file(temporary_name);
        }
    }
}
