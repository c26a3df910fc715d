//! The folders under `skills/` that have a `SKILL.md`. Those above one are its category.

use std::collections::BTreeMap;
use std::path::Path;

use base64::Engine;
use base64::engine::general_purpose::STANDARD as BASE64;
use stoa_core::imports::{ImportItem, ItemKind, SourceSkill};
use stoa_core::skills::{Document, MAIN_FILE, MAX_FILE_BYTES, MAX_FILES, MAX_SKILL_BYTES};
use stoa_core::text::{decode, storable};
use walkdir::{DirEntry, WalkDir};

use super::Home;
use crate::{Output, Result, name_of};

pub const SKIPPED: [&str; 13] = [
    ".git", ".github", ".hub", ".archive", "node_modules", ".venv", "venv", "site-packages", "__pycache__",
    ".pytest_cache", ".mypy_cache", ".ruff_cache", ".DS_Store",
];
/// These belong to their skill, whatever is in them.
const PARTS: [&str; 4] = ["references", "templates", "assets", "scripts"];

/// Returns their names.
pub fn read(home: &Home<'_>, out: &mut Output<'_>) -> Result<Vec<String>> {
    let (top, mut names) = (home.folder.join("skills"), Vec::new());
    if !top.canonicalize().is_ok_and(|real| real.starts_with(home.root)) {
        return if home.has("skills") {
            home.refuse("skills", "is a link that leads out of the home", out)
        } else {
            Ok(())
        }
        .map(|()| names);
    }
    let is_searched = |entry: &DirEntry| !is_skipped(entry) && !is_part(entry.path());
    let walk = WalkDir::new(&top).min_depth(1).sort_by_file_name().into_iter().filter_entry(is_searched);
    for folder in walk.flatten().map(DirEntry::into_path).filter(|path| path.is_dir()) {
        let (source_id, name) = (home.label(&folder), name_of(&folder));
        if !folder.canonicalize().is_ok_and(|real| real.starts_with(home.root)) {
            out.refuse(ItemKind::Skill, &source_id, &name, "It is a link that leads out of the home.")?;
        } else if is_skill(&folder) {
            let above = folder.parent().and_then(|parent| parent.strip_prefix(&top).ok());
            let category = above.map(|it| it.to_string_lossy().into_owned()).filter(|it| !it.is_empty());
            match contents(home, &folder, out.options.with_secrets) {
                Ok((content, files)) => {
                    names.extend(Document::parse(&content, Some(&name)).map(|document| document.name));
                    out.push(ImportItem::Skill(SourceSkill { source_id, category, content, files }))?;
                }
                Err(reason) => out.refuse(ItemKind::Skill, &source_id, &name, reason)?,
            }
        }
    }
    Ok(names)
}

fn is_skipped(entry: &DirEntry) -> bool {
    SKIPPED.iter().any(|name| entry.file_name() == *name)
}

fn is_skill(folder: &Path) -> bool {
    folder.join(MAIN_FILE).symlink_metadata().is_ok()
}

fn is_part(folder: &Path) -> bool {
    PARTS.iter().any(|name| folder.ends_with(name)) && folder.parent().is_some_and(is_skill)
}

/// Its `SKILL.md`, and its other files apart from those of skills inside it, and from keys that were not asked for.
fn contents(
    home: &Home<'_>,
    folder: &Path,
    with_secrets: bool,
) -> Result<(String, BTreeMap<String, String>), String> {
    let (mut main, mut files, mut bytes) = (String::new(), BTreeMap::new(), 0);
    let inside = |entry: &DirEntry| entry.path().strip_prefix(folder).unwrap_or(entry.path()).to_owned();
    let is_own = |entry: &DirEntry| {
        !is_skipped(entry)
            && (!is_skill(entry.path()) || PARTS.iter().any(|part| inside(entry).starts_with(part)))
    };
    for entry in WalkDir::new(folder).min_depth(1).into_iter().filter_entry(is_own) {
        let entry =
            entry.map_err(|error| format!("It cannot be read: {}.", std::io::Error::from(error).kind()))?;
        // A link may lead to the home's own keys.
        let holds_keys = |real: &Path| {
            name_of(real) == ".env" || !real.components().any(|part| part.as_os_str() == "skills")
        };
        if entry.path().is_dir()
            || !with_secrets
                && home
                    .locate(entry.path())
                    .is_ok_and(|real| holds_keys(real.strip_prefix(home.root).unwrap_or(&real)))
        {
            continue;
        }
        let path = inside(&entry).to_string_lossy().into_owned();
        let content = home
            .bytes(entry.path(), MAX_FILE_BYTES)
            .map_err(|complaint| format!("Its {path} {complaint}."))?;
        bytes += content.len() as i64;
        if bytes > MAX_SKILL_BYTES || files.len() as i64 >= MAX_FILES {
            return Err(format!("It has more than {MAX_FILES} files or {} MB.", MAX_SKILL_BYTES / 1_000_000));
        } else if path == MAIN_FILE {
            main = storable(decode(&content).into_owned());
        } else {
            files.insert(path, BASE64.encode(content));
        }
    }
    Ok((main, files))
}
