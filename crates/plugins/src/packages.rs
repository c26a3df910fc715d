//! Finding the skills among some files, however they are wrapped.

use stoa_core::names::label;
use stoa_core::skills::{
    Document, Files, MAIN_FILE, MAX_FILES, MAX_SKILL_BYTES, Package, check_path, described,
};
use stoa_core::text::decode;

/// These belong to their skill, whatever is in them.
const PARTS: [&str; 6] = ["references/", "templates/", "assets/", "scripts/", "examples/", "tests/"];

#[derive(Default)]
pub struct Found {
    pub packages: Vec<Package>,
    /// Why each of the others is left out.
    pub skipped: Vec<String>,
}

/// `default_name` is for a skill at the top, which has no folder to be named after.
pub fn find(files: &Files, default_name: &str) -> Found {
    let mut roots: Vec<&str> = Vec::new();
    let mut candidates = Vec::from_iter(files.keys().filter_map(|path| folder_of(path, MAIN_FILE)));
    candidates.sort_unstable();
    candidates.dedup();
    for root in candidates {
        let is_in_a_part = |outer: &&str| {
            root.strip_prefix(*outer).is_some_and(|rest| PARTS.iter().any(|part| rest.starts_with(part)))
        };
        if !roots.iter().any(is_in_a_part) {
            roots.push(root);
        }
    }

    let mut contents = vec![Files::new(); roots.len()];
    for (path, content) in files {
        // The roots are sorted, so the last that fits is the innermost.
        if let Some(place) = roots.iter().rposition(|root| path.starts_with(root)) {
            contents[place].insert(path[roots[place].len()..].into(), content.clone());
        }
    }
    let mut found = Found::default();
    for (root, own) in roots.into_iter().zip(contents) {
        let folders = Vec::from_iter(root.split_terminator('/'));
        let name = folders.last().copied().unwrap_or(default_name);
        let place = if root.is_empty() { "The skill at the top" } else { root };
        match package(own, name) {
            Ok(package) if found.packages.iter().any(|earlier| earlier.name == package.name) => {
                found.skipped.push(format!("{place} is left out: another is called {} too.", package.name));
            }
            Ok(package) => found.packages.push(Package { category: category(&folders), ..package }),
            Err(reason) => found.skipped.push(format!("{place} is left out. {reason}")),
        }
    }
    found
}

/// The folder of a file of this name in any case. It ends in a slash, unless it is the top.
pub(crate) fn folder_of<'a>(path: &'a str, name: &str) -> Option<&'a str> {
    let (folder, own_name) = path.split_at(path.rfind('/').map_or(0, |at| at + 1));
    own_name.eq_ignore_ascii_case(name).then_some(folder)
}

/// Hermes keeps a skill in `skills/<category>/<name>`.
fn category(folders: &[&str]) -> Option<String> {
    let above = folders.split_last()?.1;
    label(&above[above.iter().rposition(|name| *name == "skills")? + 1..].join("/")).ok()
}

/// A registry lets the main file have other names and no description. Returns whether `summary` had to serve as that.
pub fn of_registry(mut files: Files, slug: &str, summary: &str) -> Result<(Package, bool), String> {
    let main = ["skill.md", "skills.md"]
        .iter()
        .find_map(|name| files.keys().find(|path| path.eq_ignore_ascii_case(name)).cloned());
    let mut content = main.and_then(|path| files.remove(&path)).ok_or("It has no SKILL.md.")?;
    let is_lacking = Document::read(&content, Some(slug)).is_err();
    if is_lacking {
        content = described(&decode(&content), if summary.trim().is_empty() { slug } else { summary }).into();
    }
    files.insert(MAIN_FILE.into(), content);
    Ok((package(files, slug)?, is_lacking))
}

fn package(given: Files, default_name: &str) -> Result<Package, String> {
    let mut files = checked(given)?;
    let main = files.get(MAIN_FILE).ok_or("It has no SKILL.md.")?;
    let Document { name, description, text } =
        Document::read(main, Some(default_name)).map_err(|complaint| format!("Its SKILL.md {complaint}."))?;
    files.insert(MAIN_FILE.into(), text.into_bytes());
    Ok(Package { name, description, category: None, files })
}

/// Files that can be stored as one skill or plugin, and written to a disk.
pub(crate) fn checked(given: Files) -> Result<Files, String> {
    if given.len() as i64 > MAX_FILES || given.values().map(Vec::len).sum::<usize>() as i64 > MAX_SKILL_BYTES
    {
        return Err(format!("It has more than {MAX_FILES} files or {} MB.", MAX_SKILL_BYTES / 1_000_000));
    }
    let mut files = Files::new();
    for (path, content) in given {
        let path = check_path(&path).map_err(|complaint| format!("The path {path:?} {complaint}."))?;
        if files.insert(path.clone(), content).is_some() {
            return Err(format!("It has {path} twice."));
        }
    }
    let mut folders = files.keys().flat_map(|path| path.match_indices('/').map(|(at, _)| &path[..at]));
    match folders.find(|folder| files.contains_key(*folder)).map(str::to_owned) {
        Some(clash) => Err(format!("{clash} is both a file and a folder.")),
        None => Ok(files),
    }
}
