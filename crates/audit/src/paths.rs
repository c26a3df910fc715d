//! Paths in prose that lead nowhere.

use stoa_core::audit::{Confidence, Finding, FindingCategory, Severity};

use crate::findings::{Place, finding};
use crate::passages::Passage;
use crate::sources::Tree;

const PLACEHOLDERS: [&str; 7] = ["path", "foo", "your", "yyyy", "xxx", "nnn", "nnnn"];
/// After these a path need not exist yet, or at all.
const HEDGES: [&str; 9] =
    ["e.g", "example", "such as", "like ", "create", "generate", "if ", "save", "write"];

pub fn stale_in(passage: &Passage, place: &Place<'_>, tree: &Tree<'_>) -> Vec<Finding> {
    let folder = place.source.path.rsplit_once('/').map_or("", |(folder, _)| folder);
    let bases = [folder, "", place.source.applies_in.trim_end_matches('/')];
    let words = passage.prose().filter(|prose| prose.contains('/')).flat_map(str::split_whitespace);
    let mut found = Vec::new();
    for written in words.filter_map(as_path) {
        let resolved = Vec::from_iter(bases.iter().filter_map(|base| join(base, written)));
        let has_parent = resolved.iter().any(|path| {
            path.rsplit_once('/').is_some_and(|(parent, _)| parent != folder && tree.has(parent))
        });
        // Without an extension or a closing slash, "read/write" looks the same.
        let is_plain = !written.ends_with('/') && !written.starts_with('.') && extension(written).is_none();
        let is_two_folders = || written.rsplit('/').next().is_some_and(|last| tree.has(last));
        if resolved.is_empty()
            || resolved.iter().any(|path| tree.has(path))
            || is_plain && (!has_parent || is_two_folders())
        {
            continue;
        }
        let moved = likeliest(tree, &resolved[0]);
        let text = passage.text.to_lowercase();
        let is_hedged = HEDGES.iter().any(|hedge| {
            text.split(&written.to_lowercase()).next().is_some_and(|before| before.contains(hedge))
        });
        let rating = match moved {
            Some(moved) if moved.ends_with(&format!("/{}", written.trim_matches(['.', '/']))) => {
                (Severity::Info, Confidence::Low)
            }
            // A path that stands alone is mostly the caption of a file to be written.
            _ if is_hedged || is_plain || !text.contains(' ') => (Severity::Info, Confidence::Low),
            Some(_) => (Severity::Warning, Confidence::High),
            None => (Severity::Warning, Confidence::Medium),
        };
        let fix =
            moved.map_or("Correct the path, or remove it.".into(), |moved| format!("It may be {moved} now."));
        found.push(finding(
            FindingCategory::StaleReference,
            rating,
            format!("{written} does not exist."),
            fix,
            &[place],
        ));
    }
    found
}

fn extension(path: &str) -> Option<&str> {
    let extension = path.rsplit('/').next()?.rsplit_once('.')?.1;
    Some(extension).filter(|it| {
        it.len() <= 8
            && (it.starts_with(|c: char| c.is_ascii_lowercase()) || ["R", "Rmd"].contains(it))
            && it.chars().all(|c| c.is_ascii_alphanumeric())
    })
}

fn as_path(word: &str) -> Option<&str> {
    let word = word
        .trim_start_matches(['(', '"', '\'', '“', '‘', '@'])
        .trim_end_matches(['.', ',', ';', ':', '!', '?', ')', '"', '\'', '”', '’']);
    let word = word.trim_end_matches("'s").split('#').next()?;
    let path = word
        .split_once(':')
        .filter(|(_, line)| line.starts_with(|c: char| c.is_ascii_digit()))
        .map_or(word, |(path, _)| path);
    let folders = Vec::from_iter(path.rsplit_once('/')?.0.split('/'));
    let is_file_or_host =
        |name: &&str| extension(name).is_some_and(|it| !name.starts_with('.') && it.len() > 1);
    let lower = path.to_lowercase();
    let is_path = path.chars().all(|c| c.is_alphanumeric() || "._-/".contains(c))
        && folders.iter().all(|name| !name.is_empty() && !is_file_or_host(name))
        && !folders[0].starts_with(|c: char| c.is_ascii_digit() || c == '-')
        && !(folders[0].starts_with(char::is_uppercase) && lower.ends_with(".js"))
        && path.trim_matches(['.', '/']).len() > 1
        && !path.contains("...")
        && !lower.split(['/', '.', '_', '-']).any(|part| PLACEHOLDERS.contains(&part));
    is_path.then_some(path)
}

/// `None` if it leads out of the root, where nothing can be checked.
fn join(base: &str, path: &str) -> Option<String> {
    let mut parts = Vec::new();
    for part in base.split('/').chain(path.split('/')) {
        match part {
            "" | "." => {}
            ".." => _ = parts.pop()?,
            name => parts.push(name),
        }
    }
    Some(parts.join("/"))
}

/// The namesake that has most of the path in common.
fn likeliest<'a>(tree: &Tree<'a>, path: &str) -> Option<&'a str> {
    const MAX_LOOKED_AT: usize = 200;
    let (folder, name) = path.rsplit_once('/').unwrap_or(("", path));
    let is_likely = |other: &&str| {
        other.rsplit('/').next() == Some(name) || other.rsplit_once('/').is_some_and(|(it, _)| it == folder)
    };
    let common = |other: &&str| other.split('/').filter(|part| path.split('/').any(|it| it == *part)).count();
    tree.namesakes(path)
        .iter()
        .take(MAX_LOOKED_AT)
        .copied()
        .filter(is_likely)
        .min_by_key(|other| (std::cmp::Reverse(common(other)), other.len()))
}
