//! The files that were uploaded to an import, which are removed once they have been read.

use std::io;
use std::path::PathBuf;

use stoa_core::workspaces::safe_file_name;
use uuid::Uuid;

use super::{Draft, FileError, Folder, Volume, create_private, discard, draft, remove_tree};

impl Volume {
    fn import_folder(&self, id: Uuid) -> PathBuf {
        self.root.join("imports").join(id.to_string())
    }

    pub fn draft_import_file(&self, id: Uuid, name: &str) -> Result<Draft, FileError> {
        let folder = self.import_folder(id).join("files");
        create_private(&folder)?;
        Folder::open(folder)?.draft(safe_file_name(name))
    }

    /// Its files by name, and an empty folder to work in.
    pub fn import_files(&self, id: Uuid) -> io::Result<(Vec<PathBuf>, PathBuf)> {
        let [folder, scratch] = ["files", "scratch"].map(|name| self.import_folder(id).join(name));
        remove_tree(&scratch)?;
        [&folder, &scratch].into_iter().try_for_each(|path| create_private(path))?;
        let mut entries = std::fs::read_dir(folder)?.collect::<io::Result<Vec<_>>>()?;
        entries.retain(|entry| !entry.file_name().to_string_lossy().starts_with(draft::PREFIX));
        entries.sort_by_key(std::fs::DirEntry::file_name);
        Ok((entries.iter().map(std::fs::DirEntry::path).collect(), scratch))
    }

    /// Returns whether they are gone.
    pub(crate) async fn discard_import(&self, id: Uuid) -> bool {
        discard([self.import_folder(id)]).await
    }
}
