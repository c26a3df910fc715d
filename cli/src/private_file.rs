//! Files that hold secrets.

use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result};
use stoa_store::volume::create_private;

/// Only its owner can read the file, and a crash leaves either the old one or the new.
pub fn write(path: &Path, content: impl AsRef<[u8]>) -> Result<()> {
    let write = || {
        let folder = path.parent().unwrap_or(path);
        create_private(folder)?;
        let mut draft = tempfile::NamedTempFile::new_in(folder)?;
        draft.write_all(content.as_ref())?;
        draft.as_file().sync_all()?;
        draft.persist(path)?;
        std::fs::File::open(folder)?.sync_all()
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}
