//! A folder or a file, as the routes that install take it.

use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, anyhow, ensure};
use stoa_core::skills::Files;
use stoa_plugins::archive::{self, MAX_ARCHIVE_BYTES};

use super::plans::Operation;

impl Operation {
    /// A folder goes as a zip.
    pub fn with_upload(self, path: &Path) -> Result<Self> {
        let unreadable = || format!("cannot read {}", path.display());
        let path = path.canonicalize().with_context(unreadable)?;
        let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let (name, body) = if path.is_dir() {
            (format!("{name}.zip"), archive::zip(&name, &files_in(&path)?)?)
        } else {
            (name, contents(&path).with_context(unreadable)?)
        };
        ensure!(!body.is_empty(), "{} is empty", path.display());
        Ok(Self { body: body.into(), ..self }.with("name", Some(name)))
    }
}

fn files_in(folder: &Path) -> Result<Files> {
    let mut walk = ignore::WalkBuilder::new(folder);
    walk.standard_filters(false)
        .filter_entry(|entry| !archive::is_litter(&entry.file_name().to_string_lossy()));
    let (mut files, mut total) = (Files::new(), 0);
    for entry in walk.build() {
        let entry = entry?;
        let path = entry.path().strip_prefix(folder)?.to_string_lossy().into_owned();
        ensure!(!entry.path_is_symlink(), "{path} is a link. Put the file itself there.");
        if !entry.path().is_dir() {
            let content = contents(entry.path()).with_context(|| format!("cannot read {path}"))?;
            total += content.len();
            archive::check_size(&path, content.len(), files.len() + 1, total)
                .map_err(|refusal| anyhow!(refusal))?;
            files.insert(path, content);
        }
    }
    Ok(files)
}

fn contents(path: &Path) -> Result<Vec<u8>> {
    ensure!(path.is_file(), "it is not an ordinary file");
    let mut content = Vec::new();
    std::fs::File::open(path)?.take(MAX_ARCHIVE_BYTES + 1).read_to_end(&mut content)?;
    ensure!(
        content.len() as u64 <= MAX_ARCHIVE_BYTES,
        "it is larger than {} MB",
        MAX_ARCHIVE_BYTES / 1_000_000
    );
    Ok(content)
}
