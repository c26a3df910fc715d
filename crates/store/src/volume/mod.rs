//! The shared volume. Everything here blocks, so call it through [`blocking`].
//!
//! ```text
//! workspaces/<folder>/files        the workspace
//! workspaces/<folder>/home         HOME of its commands
//! workspaces/<folder>/tmp/<run>    TMPDIR of one run's commands
//! sessions/<session>/<id>          an attachment, or the whole of a long tool result
//! ```
//!
//! Commands can write inside the first three and cannot replace them, so paths down to them are trusted.

mod draft;
mod folder;

use std::fs::{DirBuilder, File};
use std::io::{self, Write};
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};

pub use draft::Draft;
pub use folder::{Entry, FileError, Folder};
use uuid::Uuid;

#[derive(Clone)]
pub struct Volume {
    root: PathBuf,
}

/// The folders that a run's commands may write.
pub struct CommandFolders {
    pub workspace: PathBuf,
    pub home: PathBuf,
    pub temp: PathBuf,
}

impl Volume {
    pub fn open(root: &Path) -> io::Result<Self> {
        create_private(&root.join("workspaces"))?;
        create_private(&root.join("sessions"))?;
        rustix::fs::access(root.join("workspaces"), rustix::fs::Access::WRITE_OK)?;
        Ok(Self { root: root.canonicalize()? })
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    pub fn workspace(&self, folder: &str) -> io::Result<Folder> {
        let path = self.beside_workspace(folder, "files");
        create_private(&path)?;
        Folder::open(path)
    }

    pub fn command_folders(&self, folder: &str, run_id: Uuid) -> io::Result<CommandFolders> {
        let folders = CommandFolders {
            workspace: self.beside_workspace(folder, "files"),
            home: self.beside_workspace(folder, "home"),
            temp: self.temp(folder, run_id),
        };
        [&folders.workspace, &folders.home, &folders.temp]
            .into_iter()
            .try_for_each(|path| create_private(path))?;
        Ok(folders)
    }

    pub fn remove_temp(&self, folder: &str, run_id: Uuid) -> io::Result<()> {
        match std::fs::remove_dir_all(self.temp(folder, run_id)) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
            result => result,
        }
    }

    fn temp(&self, folder: &str, run_id: Uuid) -> PathBuf {
        self.beside_workspace(folder, "tmp").join(run_id.simple().to_string())
    }

    fn beside_workspace(&self, folder: &str, name: &str) -> PathBuf {
        self.root.join("workspaces").join(folder).join(name)
    }

    /// Where a session keeps the file with this id: an attachment's, or a tool message's.
    pub fn session_file(&self, session_id: Uuid, id: Uuid) -> PathBuf {
        self.session_folder(session_id).join(id.to_string())
    }

    /// On disk when it returns, so that the row which names it can be committed.
    pub fn save_session_file(&self, session_id: Uuid, id: Uuid, bytes: &[u8]) -> io::Result<()> {
        create_private(&self.session_folder(session_id))?;
        let mut file = File::create(self.session_file(session_id, id))?;
        file.write_all(bytes)?;
        file.sync_all()
    }

    pub fn remove_session_files(&self, session_id: Uuid) -> io::Result<()> {
        std::fs::remove_dir_all(self.session_folder(session_id))
    }

    fn session_folder(&self, session_id: Uuid) -> PathBuf {
        self.root.join("sessions").join(session_id.to_string())
    }
}

/// Does file work on a thread that may block.
pub async fn blocking<T, E>(work: impl FnOnce() -> Result<T, E> + Send + 'static) -> Result<T, E>
where
    T: Send + 'static,
    E: From<io::Error> + Send + 'static,
{
    tokio::task::spawn_blocking(work).await.map_err(io::Error::from)?
}

pub fn create_private(path: &Path) -> io::Result<()> {
    if path.is_dir() { Ok(()) } else { DirBuilder::new().recursive(true).mode(0o700).create(path) }
}
