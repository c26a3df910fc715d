//! Files that hold secrets.

use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result};

/// Only its owner can read the file, and a crash leaves either the old one or the new.
/// On Windows the folders of a person's profile are private already.
pub fn write(path: &Path, content: impl AsRef<[u8]>) -> Result<()> {
    let write = || {
        let (folder, mut folders) = (path.parent().unwrap_or(path), std::fs::DirBuilder::new());
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut folders, 0o700);
        folders.recursive(true).create(folder)?;
        let mut draft = tempfile::NamedTempFile::new_in(folder)?;
        draft.write_all(content.as_ref())?;
        draft.as_file().sync_all()?;
        draft.persist(path)?;
        if cfg!(unix) { std::fs::File::open(folder)?.sync_all() } else { Ok(()) }
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}
