//! What a git command does.

use super::Risk::{self, *};
use super::arguments::Arguments;

pub fn risks_of(subcommand: &[String]) -> Vec<Risk> {
    let Some((name, rest)) = subcommand.split_first() else { return Vec::new() };
    let it = Arguments(rest);
    let (is_forced, first) =
        (it.has_flag('f', &['o', 'e', 'b', 'B', 'c']) || it.has("--force"), rest.first().map(String::as_str));
    let discards = match name.as_str() {
        "push" | "clean" if it.has_flag('n', &['o', 'e']) => false,
        "subtree" | "lfs" if rest.iter().any(|word| word == "push") => return vec![Push],
        "worktree" => first == Some("remove") && is_forced,
        "push" => {
            let deletes = it.has_flag('d', &['o'])
                || ["--delete", "--mirror", "--prune"].iter().any(|option| it.has(option));
            let overwrites =
                rest.iter().any(|word| word.starts_with(['+', ':']) || word.starts_with("--force"));
            return if is_forced || deletes || overwrites { vec![Push, ForcePush] } else { vec![Push] };
        }
        "clean" => return vec![RecursiveDelete],
        "rm" if it.has_letter('r') && !it.has("--cached") => return vec![RecursiveDelete],
        "reset" => it.has_long("--hard"),
        "checkout" => is_forced || names_files(&it),
        "switch" => is_forced || it.has("--discard-changes"),
        "restore" => {
            !(it.has("--staged") || it.has_letter('S')) || it.has("--worktree") || it.has_letter('W')
        }
        "branch" => it.has_letter('D') || is_forced && (it.has_letter('d') || it.has("--delete")),
        "stash" => matches!(first, Some("drop" | "clear")),
        "reflog" => matches!(first, Some("expire" | "delete")),
        "filter-branch" | "filter-repo" => true,
        _ => false,
    };
    if discards { vec![DiscardChanges] } else { Vec::new() }
}

/// Whether `git checkout` is given files, and not only a branch. One word is judged by its looks.
fn names_files(it: &Arguments<'_>) -> bool {
    let is_like_a_file = |word: &str| {
        let extension = word.rsplit_once('.').map(|(_, end)| end).filter(|end| *end != "x");
        word == "."
            || word.ends_with(['/', '*'])
            || extension.is_some_and(|end| end.chars().all(|c| c.is_ascii_alphabetic()))
    };
    let makes_branch = it.has("-b") || it.has("-B") || it.has("--orphan");
    match it.0.iter().filter(|word| !word.starts_with('-') || *word == "--").collect::<Vec<_>>().as_slice() {
        _ if makes_branch => false,
        [] => false,
        [only] => is_like_a_file(only),
        [.., last] => *last != "--",
    }
}
