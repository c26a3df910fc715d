//! The shared volume. Everything here blocks, so call it through [`blocking`].
//!
//! ```text
//! workspaces/<folder>/files                     the workspace, unless that is a registered folder
//! workspaces/<folder>/home                      HOME of its commands
//! workspaces/<folder>/tmp/<run>                 TMPDIR of one run's commands
//! workspaces/<folder>/copies/<copy>/files       a task's own copy
//! workspaces/<folder>/snapshots                 earlier versions of its files
//! sessions/<session>/attachments/<id>/<name>    an attachment, which that session's commands may read
//! sessions/<session>/outputs/<message>          the whole of a long tool result
//! mcp/<server>/<scope>                          HOME of a stdio MCP server, when it works for that scope
//! imports/<import>                              uploaded files, until they have been read
//! ```
//!
//! Commands can write inside the first four and a server's home, and cannot replace them, so paths down to them are trusted.

mod draft;
mod folder;
mod import_files;
mod manage;
mod session_files;
mod snapshots;
mod walk;

use std::fs::DirBuilder;
use std::io::{self, Write};
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};

pub use draft::{Draft, version_of};
pub use folder::{Entry, FileError, Folder};
pub use snapshots::{RunChanges, Snapshots, why_untracked};
use stoa_core::workspaces::WorkspaceFolder;
use uuid::Uuid;
pub use walk::Walk;

const GIT_IDENTITY: &[u8] = b"[user]\n\tname = Stoa agent\n\temail = agent@stoa.invalid\n";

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

    pub fn workspace(&self, folder: &WorkspaceFolder) -> io::Result<Folder> {
        Folder::open(self.files(folder)?)
    }

    fn files(&self, folder: &WorkspaceFolder) -> io::Result<PathBuf> {
        let copy =
            folder.copy.as_ref().map(|name| self.beside_workspace(folder, "copies").join(name).join("files"));
        if let Some(copy) = copy.filter(|copy| copy.is_dir()) {
            return Ok(copy);
        }
        if let Some(registered) = &folder.registered {
            return Ok(registered.into());
        }
        let path = self.beside_workspace(folder, "files");
        create_private(&path).map(|()| path)
    }

    pub fn command_folders(&self, folder: &WorkspaceFolder, run_id: Uuid) -> io::Result<CommandFolders> {
        let folders = CommandFolders {
            workspace: self.files(folder)?,
            home: self.beside_workspace(folder, "home"),
            temp: self.temp(folder, run_id),
        };
        if !folders.home.is_dir() {
            create_private(&folders.home)?;
            // Git commits nothing without a name. Another worker may have got here first.
            let _ = std::fs::File::create_new(folders.home.join(".gitconfig"))
                .and_then(|mut file| file.write_all(GIT_IDENTITY));
        }
        create_private(&folders.temp)?;
        Ok(folders)
    }

    pub fn remove_temp(&self, folder: &WorkspaceFolder, run_id: Uuid) -> io::Result<()> {
        remove_tree(&self.temp(folder, run_id))
    }

    fn temp(&self, folder: &WorkspaceFolder, run_id: Uuid) -> PathBuf {
        self.beside_workspace(folder, "tmp").join(run_id.simple().to_string())
    }

    fn beside_workspace(&self, folder: &WorkspaceFolder, name: &str) -> PathBuf {
        self.root.join("workspaces").join(&folder.name).join(name)
    }

    /// Each scope has its own, so that a server of the team's carries nothing from one to another.
    pub fn server_home(&self, server_id: Uuid, scope_id: Uuid) -> io::Result<PathBuf> {
        let home = self.root.join("mcp").join(server_id.to_string()).join(scope_id.to_string());
        create_private(&home).map(|()| home)
    }

    pub async fn discard_server(&self, server_id: Uuid) {
        discard([self.root.join("mcp").join(server_id.to_string())]).await;
    }

    /// Returns those of these paths, which are relative to the root, that are now gone.
    pub(crate) async fn remove_folders(&self, paths: Vec<String>) -> Vec<String> {
        let mut gone = Vec::new();
        for path in paths {
            if discard([self.root.join(&path)]).await {
                gone.push(path);
            }
        }
        gone
    }

    /// Removes the files of sessions and workspaces whose rows are gone. A registered folder is left alone.
    pub async fn discard(&self, sessions: Vec<Uuid>, workspace_folders: Vec<String>) {
        let sessions = sessions.into_iter().map(|id| self.session_folder(id));
        let workspaces = workspace_folders.into_iter().map(|name| self.root.join("workspaces").join(name));
        discard(sessions.chain(workspaces)).await;
    }
}

/// Returns whether all are gone.
async fn discard(paths: impl IntoIterator<Item = PathBuf>) -> bool {
    let mut are_gone = true;
    for path in paths {
        if let Err(error) = blocking(move || remove_tree(&path)).await {
            tracing::warn!(%error, "could not remove the files of something that was deleted");
            are_gone = false;
        }
    }
    are_gone
}

/// Some tools, Go for one, leave folders read-only, and nothing in such a folder can be removed.
fn remove_tree(path: &Path) -> io::Result<()> {
    match std::fs::remove_dir_all(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
        Err(error) if error.kind() == io::ErrorKind::PermissionDenied => {
            Folder::open(path.to_owned())?.make_folders_writable(Path::new("."))?;
            std::fs::remove_dir_all(path)
        }
        result => result,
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
