//! Reading a workspace's state. Only files whose size, times or inode have changed are opened.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::os::unix::ffi::OsStringExt;
use std::path::{Path, PathBuf};

use cap_std::fs::{Metadata, MetadataExt};
use serde::{Deserialize, Serialize};
use stoa_core::changes::{Delta, FileVersion, LINK_MODE, MAX_KEPT_BYTES};

use super::objects::{Objects, hash_of};
use crate::volume::walk::Rules;
use crate::volume::{FileError, Folder, draft};

const MAX_ENTRIES: usize = 200_000;
const MAX_TOTAL_BYTES: u64 = 2_000_000_000;
/// A file that changed this recently could change again without its times doing so.
const CLOCK_TICK_SECONDS: i64 = 2;
const IGNORE_FILES: [&str; 2] = [".gitignore", ".stoaignore"];
const NEVER_TRACKED: [&str; 6] = [".git", ".hg", ".svn", ".jj", "node_modules", "__pycache__"];
/// Tools put these into their caches and environments.
const MARKS_OF_TOOLS: [&str; 2] = ["CACHEDIR.TAG", "pyvenv.cfg"];

#[derive(Default, PartialEq, Serialize, Deserialize)]
pub struct Snapshot {
    /// With the stamp under which the version can be trusted without reading.
    files: BTreeMap<String, (FileVersion, Option<Stamp>)>,
    /// Files and folders that were ignored, or could not be read.
    skipped: BTreeSet<String>,
}

/// The inode, the size, and the time of the last change, which no command can set.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
struct Stamp(u64, u64, i64, i64);

impl Snapshot {
    /// What either has skipped is unknown, and so a change to the ignore rules adds and deletes nothing.
    pub fn changes_to(&self, after: &Self) -> Vec<Delta> {
        let mut deltas = self.differences_to(after);
        deltas.retain(|delta| !self.skips(&delta.path));
        deltas
    }

    /// Like [`Self::changes_to`], but what is no longer skipped counts as added.
    pub fn differences_to(&self, after: &Self) -> Vec<Delta> {
        let paths =
            self.files.keys().chain(after.files.keys().filter(|path| !self.files.contains_key(*path)));
        let changed = paths.filter(|path| self.version(path) != after.version(path) && !after.skips(path));
        let delta = |path: &String| Delta {
            path: path.clone(),
            before: self.version(path).cloned(),
            after: after.version(path).cloned(),
            added: 0,
            removed: 0,
        };
        changed.map(delta).collect()
    }

    pub fn into_hashes(self) -> impl Iterator<Item = String> {
        self.files.into_values().map(|(version, _)| version.hash)
    }

    fn version(&self, path: &str) -> Option<&FileVersion> {
        self.files.get(path).map(|(version, _)| version)
    }

    fn tracks_at_or_under(&self, path: &str) -> bool {
        let inside = format!("{path}/");
        self.files.contains_key(path)
            || self.files.range(inside.clone()..).next().is_some_and(|(it, _)| it.starts_with(&inside))
    }

    fn skips(&self, path: &str) -> bool {
        Path::new(path).ancestors().filter_map(Path::to_str).any(|above| self.skipped.contains(above))
    }
}

pub fn scan(
    folder: &Folder,
    index: &Snapshot,
    earlier: &Snapshot,
    objects: &Objects,
) -> io::Result<Snapshot> {
    let settled_before = chrono::Utc::now().timestamp() - CLOCK_TICK_SECONDS;
    let (mut snapshot, mut new_objects) = (Snapshot::default(), Vec::new());
    for (path, file) in list(folder, earlier, &mut snapshot.skipped)? {
        let stamp = Stamp(file.ino(), file.len(), file.ctime(), file.ctime_nsec());
        let version = match index.files.get(&path).filter(|(_, known)| *known == Some(stamp)) {
            Some((version, _)) => version.clone(),
            None => match read_version(folder, &path, &file) {
                Ok((version, content)) => {
                    if version.is_kept() && objects.keep(&version.hash, &content)? {
                        new_objects.push(version.hash.clone());
                    }
                    version
                }
                Err(FileError::NotFound) => continue,
                Err(_) => {
                    snapshot.skipped.insert(path);
                    continue;
                }
            },
        };
        snapshot.files.insert(path, (version, (file.ctime() < settled_before).then_some(stamp)));
    }
    objects.sync(&new_objects).map(|()| snapshot)
}

/// With its content, if that is to be kept.
pub fn read_version(
    folder: &Folder,
    path: &str,
    file: &Metadata,
) -> Result<(FileVersion, Vec<u8>), FileError> {
    let mode = if file.is_symlink() { LINK_MODE } else { file.mode() & 0o777 };
    let content = match file.len() {
        _ if file.is_symlink() => folder.dir.read_link_contents(path)?.into_os_string().into_vec(),
        ..=MAX_KEPT_BYTES => folder.read(path, MAX_KEPT_BYTES)?,
        bytes => {
            let hash = hash_of(format!("{bytes} {}.{}", file.mtime(), file.mtime_nsec()));
            return Ok((FileVersion { hash, bytes, mode }, Vec::new()));
        }
    };
    Ok((FileVersion { hash: hash_of(&content), bytes: content.len() as u64, mode }, content))
}

/// Every file and link. It fails, before anything is read, if there is too much.
fn list(
    root: &Folder,
    earlier: &Snapshot,
    skipped: &mut BTreeSet<String>,
) -> io::Result<Vec<(String, Metadata)>> {
    let (mut files, mut bytes, mut seen) = (Vec::new(), 0, 0);
    let mut unvisited = vec![(PathBuf::new(), Rules::default(), false)];
    while let Some((folder, mut rules, is_ignored)) = unvisited.pop() {
        let entries = root.dir.read_dir(Path::new(".").join(&folder));
        let entries = entries.and_then(|all| all.take(MAX_ENTRIES + 1).collect::<io::Result<Vec<_>>>());
        let has = |name: &&str| entries.iter().flatten().any(|entry| entry.file_name() == *name);
        let is_a_tools = !folder.as_os_str().is_empty() && MARKS_OF_TOOLS.iter().any(has);
        let is_unreadable = !folder.as_os_str().is_empty() && entries.is_err();
        if is_unreadable || is_a_tools && !earlier.tracks_at_or_under(&folder.to_string_lossy()) {
            skipped.extend(folder.to_str().map(str::to_owned));
            continue;
        }
        IGNORE_FILES.into_iter().filter(has).for_each(|name| rules.add(root, &folder, name));
        for entry in entries? {
            seen += 1;
            // A name that is not UTF-8 could be neither stored nor shown.
            let (Ok(name), Ok(file)) = (entry.file_name().into_string(), entry.metadata()) else { continue };
            let path = folder.join(&name);
            let text = path.to_string_lossy().into_owned();
            let is_named = !IGNORE_FILES.contains(&&*name) && rules.ignore(&path, file.is_dir());
            let is_ignored = is_ignored
                || is_a_tools
                || is_named
                || NEVER_TRACKED.contains(&&*name)
                || name.starts_with(draft::PREFIX);
            if is_ignored && !earlier.tracks_at_or_under(&text) {
                skipped.insert(text);
            } else if file.is_dir() {
                unvisited.push((path, rules.clone(), is_ignored));
            } else if file.is_file() || file.is_symlink() {
                bytes += if file.len() <= MAX_KEPT_BYTES { file.len() } else { 0 };
                files.push((text, file));
            }
        }
        if seen > MAX_ENTRIES || bytes > MAX_TOTAL_BYTES {
            return Err(io::Error::other(format!(
                "the workspace has more than {MAX_ENTRIES} files or {} GB. Name what needs no review in a .stoaignore file",
                MAX_TOTAL_BYTES / 1_000_000_000
            )));
        }
    }
    Ok(files)
}
