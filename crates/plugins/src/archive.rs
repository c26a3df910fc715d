//! Zip files, which may have been made to do harm. They are read into memory, so a refusal leaves nothing behind.

use std::io::{Cursor, Read, Write};

use stoa_core::paths::{inside, is_system_litter};
use stoa_core::skills::{Files, MAX_FILE_BYTES};
use zip::write::SimpleFileOptions;
use zip::{ZipArchive, ZipWriter};

pub const MAX_ARCHIVE_BYTES: u64 = 60_000_000;
const MAX_UNPACKED_BYTES: usize = 100_000_000;
const MAX_ARCHIVE_FILES: usize = 5_000;
const LITTER: [&str; 7] = [".git", "node_modules", ".env", ".venv", "venv", "__pycache__", ".pytest_cache"];

/// Whether a file or a folder of this name was left by a system or a tool, or is its author's own secrets.
pub fn is_litter(name: &str) -> bool {
    is_system_litter(name) || LITTER.contains(&name)
}

/// An upload is a zip, or one Markdown or YAML file if `name` says so.
pub fn read_upload(name: &str, bytes: Vec<u8>) -> Result<Files, String> {
    if [".md", ".yaml", ".yml"].iter().any(|ending| name.to_lowercase().ends_with(ending)) {
        return Ok(Files::from([(inside(name)?, bytes)]));
    }
    unzip(&bytes, |path| (!path.split('/').any(is_litter)).then(|| path.to_owned()))
}

/// `keep` says under which path an entry is wanted, if it is.
pub fn unzip(bytes: &[u8], keep: impl Fn(&str) -> Option<String>) -> Result<Files, String> {
    let broken = |error: &dyn std::error::Error| format!("It cannot be read as a zip file: {error}.");
    let mut archive = ZipArchive::new(Cursor::new(bytes)).map_err(
        |_| "It cannot be read as a zip file. It is damaged, or of another kind, such as .tar.gz.",
    )?;
    let (mut files, mut total) = (Files::new(), 0);
    for index in 0..archive.len() {
        let entry = archive.by_index_raw(index).map_err(|error| broken(&error))?;
        let name = entry.name().map_err(|error| broken(&error))?.into_owned();
        let (path, is_link) = (inside(&name)?, entry.is_symlink());
        drop(entry);
        let Some(path) = keep(&path).filter(|_| !name.ends_with(['/', '\\'])) else { continue };
        if is_link {
            return Err(format!("{path} is a link. Put the file itself there."));
        }
        let mut content = Vec::new();
        let entry = archive.by_index(index).map_err(|error| broken(&error))?;
        total += entry.take(MAX_FILE_BYTES as u64 + 1).read_to_end(&mut content).map_err(|it| broken(&it))?;
        check_size(&path, content.len(), files.len() + 1, total)?;
        if files.insert(path.clone(), content).is_some() {
            return Err(format!("It has {path} twice."));
        }
    }
    Ok(files)
}

/// `files` and `total_bytes` are the counts so far, with this file.
pub fn check_size(path: &str, bytes: usize, files: usize, total_bytes: usize) -> Result<(), String> {
    if bytes > MAX_FILE_BYTES {
        Err(format!("{path} is larger than {} MB.", MAX_FILE_BYTES / 1_000_000))
    } else if files > MAX_ARCHIVE_FILES || total_bytes > MAX_UNPACKED_BYTES {
        Err(format!("It has more than {MAX_ARCHIVE_FILES} files or {} MB.", MAX_UNPACKED_BYTES / 1_000_000))
    } else {
        Ok(())
    }
}

/// Scripts are marked as programs, since Stoa keeps no modes.
pub fn zip(folder: &str, files: &Files) -> std::io::Result<Vec<u8>> {
    let mut writer = ZipWriter::new(Cursor::new(Vec::new()));
    for (path, content) in files {
        let mode = if content.starts_with(b"#!") { 0o755 } else { 0o644 };
        writer.start_file(format!("{folder}/{path}"), SimpleFileOptions::default().unix_permissions(mode))?;
        writer.write_all(content)?;
    }
    Ok(writer.finish()?.into_inner())
}
