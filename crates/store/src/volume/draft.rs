//! Writing a file so that it is either whole or untouched.

use std::ffi::OsString;
use std::fs::File;
use std::io;

use cap_std::fs::{Dir, OpenOptions, Permissions};
use uuid::Uuid;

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
        let temporary_name = format!(".stoa-{}.part", Uuid::now_v7().simple());
        let file = dir.open_with(&temporary_name, OpenOptions::new().write(true).create_new(true))?;
        let replaces = permissions.is_some();
        let permitted = permissions.map_or(Ok(()), |permissions| file.set_permissions(permissions));
        let draft = Self { file: file.into_std(), dir, temporary_name: Some(temporary_name), name, replaces };
        permitted.map(|()| draft)
    }

    pub fn replaces_a_file(&self) -> bool {
        self.replaces
    }

    pub fn publish(mut self) -> io::Result<()> {
        self.file.sync_all()?;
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
