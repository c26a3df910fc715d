//! Writing a file so that it is either whole or untouched.

use std::ffi::OsString;
use std::fs::File;
use std::io;
use std::os::fd::AsRawFd;
use std::os::unix::fs::PermissionsExt;
use std::time::Duration;

use cap_std::fs::{Dir, Metadata, MetadataExt, OpenOptions, Permissions};
use rustix::fs::{AtFlags, CWD, Mode, OFlags};
use stoa_core::workspaces::mode_with;
use uuid::Uuid;

use super::FileError;

pub(super) const PREFIX: &str = ".stoa-draft-";
/// Another writer holds the lock for an instant. A command could hold it for ever, so it is given up on.
const LOCK_TRIES: u32 = 1000;
const LOCK_PAUSE: Duration = Duration::from_millis(1);

/// Changes whenever the file does, whoever writes it and however.
pub fn version_of(file: &File) -> io::Result<String> {
    Ok(version(&Metadata::from_file(file)?))
}

fn version(file: &Metadata) -> String {
    format!("{:x}-{:x}-{:x}.{:x}", file.ino(), file.len(), file.mtime(), file.mtime_nsec())
}

/// A file's new content, which takes its place when it is published and otherwise vanishes.
pub struct Draft {
    pub file: File,
    dir: Dir,
    /// It has none at first, so that a killed process leaves nothing, unless the volume (NFS) cannot do that.
    temporary_name: Option<String>,
    name: OsString,
    replaces: bool,
}

impl Draft {
    /// `permissions` are those of the file that it will replace, if there is one.
    pub(super) fn begin(dir: Dir, name: OsString, permissions: Option<Permissions>) -> io::Result<Self> {
        let unnamed = rustix::fs::openat(
            &dir,
            ".",
            OFlags::TMPFILE | OFlags::WRONLY | OFlags::CLOEXEC,
            Mode::from(0o666),
        );
        let (file, temporary_name) = match unnamed {
            Ok(file) => (File::from(file), None),
            Err(_) => {
                let name = temporary_name();
                (
                    dir.open_with(&name, OpenOptions::new().write(true).create_new(true))?.into_std(),
                    Some(name),
                )
            }
        };
        let draft = Self { file, dir, temporary_name, name, replaces: permissions.is_some() };
        if let Some(permissions) = permissions {
            draft.file.set_permissions(permissions.into_std(&draft.file)?)?;
        }
        Ok(draft)
    }

    pub fn replaces_a_file(&self) -> bool {
        self.replaces
    }

    pub fn set_executable(&self, is_executable: bool) -> io::Result<()> {
        let mode = mode_with(self.file.metadata()?.permissions().mode(), is_executable);
        self.file.set_permissions(PermissionsExt::from_mode(mode))
    }

    pub fn publish(self) -> Result<(), FileError> {
        self.publish_if(|_| Ok(())).map(drop)
    }

    /// Publishes only if `accepts` the file's present version, or its absence. Returns the new version.
    pub fn publish_if(
        mut self,
        accepts: impl FnOnce(Option<&str>) -> Result<(), FileError>,
    ) -> Result<String, FileError> {
        self.file.sync_all()?;
        // Two who write at once take turns, so that the second sees the first one's version.
        let folder = self.dir.open(".")?.into_std();
        for _ in 0..LOCK_TRIES {
            match folder.try_lock() {
                Err(std::fs::TryLockError::WouldBlock) => std::thread::sleep(LOCK_PAUSE),
                _ => break,
            }
        }
        accepts(self.dir.metadata(&self.name).ok().map(|present| version(&present)).as_deref())?;

        let is_unnamed = self.temporary_name.is_none();
        let temporary_name = self.temporary_name.get_or_insert_with(temporary_name).as_str();
        if is_unnamed {
            let open_file = format!("/proc/self/fd/{}", self.file.as_raw_fd());
            rustix::fs::linkat(CWD, open_file, &self.dir, temporary_name, AtFlags::SYMLINK_FOLLOW)
                .map_err(io::Error::from)?;
        }
        let new_version = version_of(&self.file)?;
        self.dir.rename(temporary_name, &self.dir, &self.name)?;
        self.temporary_name = None;
        // A process that was forked meanwhile shares the lock, and would keep it past the folder's closing.
        let _ = folder.unlock();
        Ok(new_version)
    }
}

fn temporary_name() -> String {
    format!("{PREFIX}{}", Uuid::now_v7().simple())
}

impl Drop for Draft {
    fn drop(&mut self) {
        if let Some(temporary_name) = &self.temporary_name {
            let _ = self.dir.remove_file(temporary_name);
        }
    }
}
