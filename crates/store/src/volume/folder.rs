//! A workspace's files. Neither `..` nor a symbolic link leads out, and nothing blocks on a pipe.

use std::fs::File;
use std::io::{self, ErrorKind, Read};
use std::path::{Component, Path, PathBuf};

use cap_std::fs::{Dir, OpenOptions, OpenOptionsExt};
use rustix::fs::OFlags;

use super::Draft;

/// Worded to follow the path, for people and models alike.
#[derive(Debug, thiserror::Error)]
pub enum FileError {
    #[error("does not exist")]
    NotFound,
    #[error("exists already")]
    Exists,
    #[error("has been changed since you opened it")]
    Changed,
    #[error("is outside the workspace")]
    Outside,
    #[error("is a folder")]
    IsFolder,
    #[error("is not a regular file")]
    NotRegular,
    #[error("is not a usable path: {0}")]
    BadPath(&'static str),
    #[error("may not be accessed: its permissions forbid it")]
    Forbidden,
    #[error("is larger than {0} bytes")]
    TooLarge(u64),
    #[error("cannot be written: the disk is full")]
    DiskFull,
    #[error("cannot be accessed: {0}")]
    Other(io::Error),
}

impl From<io::Error> for FileError {
    fn from(error: io::Error) -> Self {
        match (error.kind(), rustix::io::Errno::from_io_error(&error)) {
            (ErrorKind::NotFound, _) => Self::NotFound,
            // cap-std's own refusal, as opposed to the system's.
            (ErrorKind::PermissionDenied, None) => Self::Outside,
            (ErrorKind::PermissionDenied | ErrorKind::ReadOnlyFilesystem, _) => Self::Forbidden,
            (ErrorKind::IsADirectory, _) => Self::IsFolder,
            (ErrorKind::NotADirectory | ErrorKind::AlreadyExists, _) => {
                Self::BadPath("a part of it is not a folder")
            }
            (ErrorKind::InvalidFilename, _) => Self::BadPath("it is too long"),
            (ErrorKind::StorageFull | ErrorKind::QuotaExceeded, _) => Self::DiskFull,
            (_, Some(rustix::io::Errno::LOOP)) => Self::BadPath("its links form a loop"),
            (_, Some(rustix::io::Errno::NXIO)) => Self::NotRegular,
            _ => Self::Other(error),
        }
    }
}

pub struct Folder {
    pub(super) dir: Dir,
    path: PathBuf,
}

/// A regular file or a folder. Links and special files are not listed.
pub struct Entry {
    pub path: PathBuf,
    pub is_folder: bool,
}

impl Folder {
    pub fn open(path: PathBuf) -> io::Result<Self> {
        Ok(Self { dir: Dir::open_ambient_dir(&path, cap_std::ambient_authority())?, path })
    }

    /// A path from the workspace's root. An absolute one, as `pwd` gives, must lie beneath that root.
    pub fn relative(&self, path: impl AsRef<Path>) -> Result<PathBuf, FileError> {
        let path = path.as_ref();
        if path.as_os_str().as_encoded_bytes().contains(&0) {
            return Err(FileError::BadPath("it has a NUL character"));
        }
        let mut relative = PathBuf::new();
        for component in path.strip_prefix(&self.path).unwrap_or(path).components() {
            match component {
                Component::Normal(name) => relative.push(name),
                Component::CurDir => {}
                Component::ParentDir if relative.pop() => {}
                _ => return Err(FileError::Outside),
            }
        }
        Ok(relative)
    }

    /// As the system takes it, which has no empty path.
    pub(super) fn locate(&self, path: impl AsRef<Path>) -> Result<PathBuf, FileError> {
        Ok(Path::new(".").join(self.relative(path)?))
    }

    pub fn open_file(&self, path: impl AsRef<Path>) -> Result<File, FileError> {
        let mut options = OpenOptions::new();
        options.read(true).custom_flags((OFlags::NONBLOCK | OFlags::NOCTTY).bits().cast_signed());
        let file = self.dir.open_with(self.locate(path)?, &options)?.into_std();
        match file.metadata()?.file_type() {
            kind if kind.is_file() => Ok(file),
            kind if kind.is_dir() => Err(FileError::IsFolder),
            _ => Err(FileError::NotRegular),
        }
    }

    pub fn read(&self, path: impl AsRef<Path>, max_bytes: u64) -> Result<Vec<u8>, FileError> {
        Ok(self.read_with_version(path, max_bytes)?.0)
    }

    pub fn read_with_version(
        &self,
        path: impl AsRef<Path>,
        max_bytes: u64,
    ) -> Result<(Vec<u8>, String), FileError> {
        let file = self.open_file(path)?;
        let (version, size) = (super::version_of(&file)?, file.metadata()?.len());
        if size > max_bytes {
            return Err(FileError::TooLarge(max_bytes));
        }
        let mut bytes = Vec::with_capacity(size as usize);
        file.take(max_bytes).read_to_end(&mut bytes)?;
        Ok((bytes, version))
    }

    /// Begins to write a file, making its folders. Writing to a link writes to its target, if it has one.
    pub fn draft(&self, path: impl AsRef<Path>) -> Result<Draft, FileError> {
        let path = self.locate(path)?;
        let (path, permissions) = match self.dir.metadata(&path).map_err(FileError::from) {
            Ok(existing) if existing.is_file() && existing.permissions().readonly() => {
                return Err(FileError::Forbidden);
            }
            Ok(existing) if existing.is_file() => {
                (self.dir.canonicalize(&path)?, Some(existing.permissions()))
            }
            Ok(existing) if existing.is_dir() => return Err(FileError::IsFolder),
            Ok(_) => return Err(FileError::NotRegular),
            Err(FileError::NotFound) => (path, None),
            Err(error) => return Err(error),
        };
        let parent = self.locate(path.parent().unwrap_or(&path))?;
        self.dir.create_dir_all(&parent)?;
        let name = path.file_name().ok_or(FileError::IsFolder)?;
        Ok(Draft::begin(self.dir.open_dir(parent)?, name.to_owned(), permissions)?)
    }

    /// What a folder holds, by name.
    pub fn list(&self, path: impl AsRef<Path>) -> Result<Vec<Entry>, FileError> {
        let parent = self.relative(&path)?;
        let mut entries = Vec::new();
        for entry in self.dir.read_dir(self.locate(path)?)? {
            let entry = entry?;
            let kind = entry.file_type()?;
            if kind.is_dir() || kind.is_file() {
                entries.push(Entry { path: parent.join(entry.file_name()), is_folder: kind.is_dir() });
            }
        }
        entries.sort_unstable_by(|a, b| a.path.cmp(&b.path));
        Ok(entries)
    }

    pub fn is_folder(&self, path: impl AsRef<Path>) -> Result<bool, FileError> {
        Ok(self.dir.metadata(self.locate(path)?)?.is_dir())
    }
}
