//! This machine's side of a transfer.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result, ensure};
use chrono::{DateTime, Utc};
use parking_lot::Mutex;
use stoa_core::workspaces::FileEntry;

use super::ignores::LocalRules;

/// Its hooks and its settings would run on this machine. macOS and Windows have further spellings for it.
pub fn is_repository(name: &str) -> bool {
    let name = String::from_iter(name.chars().filter(char::is_ascii)).to_lowercase();
    [".git", "git~1"].contains(&name.split(':').next().unwrap_or_default().trim_end_matches(['.', ' ']))
}

/// All but the folders under `root`, by their paths from there, or what kept one from being read.
pub fn walk(root: &Path, ignores: bool) -> impl Iterator<Item = Result<(String, PathBuf)>> {
    let mut walk = ignore::WalkBuilder::new(root);
    // The walker reads git's own lists. It would pass over an ignore file in UTF-16 without a word.
    walk.standard_filters(false).git_global(ignores).git_exclude(ignores).parents(ignores).require_git(false);
    let is_folder = |entry: &ignore::DirEntry| entry.file_type().is_some_and(|kind| kind.is_dir());
    let rules = Mutex::new(LocalRules::of(root));
    walk.sort_by_file_name(Ord::cmp).filter_entry(move |entry| {
        let is_ignored = ignores && rules.lock().cover(entry.path(), is_folder(entry));
        !is_ignored && !is_repository(&entry.file_name().to_string_lossy())
    });
    walk.build().filter(move |entry| !entry.as_ref().is_ok_and(is_folder)).map(move |entry| {
        let path = entry?.into_path();
        let names: Option<Vec<&str>> = path.strip_prefix(root)?.iter().map(|name| name.to_str()).collect();
        let relative =
            names.with_context(|| format!("the name of {} is not Unicode", path.display()))?.join("/");
        Ok((relative, path))
    })
}

/// `None` where files have no such mark.
pub fn is_executable(path: &Path) -> Option<bool> {
    #[cfg(unix)]
    return path.metadata().ok().map(|it| std::os::unix::fs::MetadataExt::mode(&it) & 0o100 != 0);
    #[cfg(not(unix))]
    return path.metadata().ok().and(None);
}

pub fn modified_at(path: &Path) -> Option<DateTime<Utc>> {
    path.metadata().and_then(|it| it.modified()).ok().map(DateTime::from)
}

pub fn is_same(path: &Path, entry: &FileEntry) -> Result<bool> {
    let is_alike = path.metadata().is_ok_and(|it| it.is_file() && Some(it.len()) == entry.bytes)
        && is_executable(path).is_none_or(|it| it == entry.is_executable);
    Ok(is_alike && Some(stoa_core::workspaces::sha256_of(File::open(path)?)?) == entry.sha256)
}

/// Where a workspace's file goes. The name is someone else's, so it must not lead out of `root`.
pub fn place(root: &Path, relative: &str) -> Result<PathBuf> {
    let mut path = root.to_owned();
    for name in relative.split('/') {
        let is_plain = Path::new(name).components().eq([Component::Normal(name.as_ref())]);
        ensure!(is_plain, "its name cannot be used here");
        path.push(name);
        ensure!(!path.is_symlink(), "{} is a link here", path.display());
    }
    ensure!(!path.exists() || path.is_file(), "something other than a file has its name here");
    Ok(path)
}

/// The file is replaced whole or not at all.
pub async fn save(path: &Path, mut content: reqwest::Response, executable: bool) -> Result<()> {
    let folder = path.parent().context("it has no folder")?;
    fs::create_dir_all(folder)?;
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
    let mut draft = builder.prefix(".stoa-").tempfile_in(folder)?;
    while let Some(chunk) = content.chunk().await? {
        draft.write_all(&chunk)?;
    }
    let permissions = path.metadata().or_else(|_| draft.as_file().metadata())?.permissions();
    #[cfg(unix)]
    let permissions = {
        use std::os::unix::fs::PermissionsExt;
        PermissionsExt::from_mode(stoa_core::workspaces::mode_with(permissions.mode(), executable))
    };
    #[cfg(not(unix))]
    let _ = executable;
    draft.as_file().set_permissions(permissions)?;
    Ok(draft.persist(path).map(drop)?)
}
