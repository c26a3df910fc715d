//! Walking a workspace as `git` sees it.
//!
//! The `ignore` crate's own walker opens paths itself, so a command could swap a folder for a link to
//! lead it outside. This one reads everything through the workspace's handle.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use ignore::gitignore::{Gitignore, GitignoreBuilder};
use stoa_core::text::decode;
use stoa_store::volume::{Entry, Folder};

const MAX_IGNORE_FILE_BYTES: u64 = 1 << 20;

/// The ignore files that apply to a folder, outermost first.
type Rules = Vec<Rc<Gitignore>>;

/// The files at or under `start`, by name, without `.git` and what ignore files name.
pub struct Walk<'a> {
    workspace: &'a Folder,
    unvisited: Vec<(Entry, Rules)>,
}

impl<'a> Walk<'a> {
    pub fn new(workspace: &'a Folder, start: Entry) -> Self {
        let mut above: Rules =
            start.path.ancestors().skip(1).filter_map(|folder| rules_in(workspace, folder)).collect();
        above.reverse();
        Self { workspace, unvisited: vec![(start, above)] }
    }
}

impl Iterator for Walk<'_> {
    type Item = PathBuf;

    fn next(&mut self) -> Option<PathBuf> {
        loop {
            let (entry, mut rules) = self.unvisited.pop()?;
            if !entry.is_folder {
                return Some(entry.path);
            }
            rules.extend(rules_in(self.workspace, &entry.path));
            let children = self.workspace.list(&entry.path).unwrap_or_default().into_iter().rev();
            self.unvisited.extend(
                children.filter(|child| !is_ignored(child, &rules)).map(|child| (child, rules.clone())),
            );
        }
    }
}

fn is_ignored(entry: &Entry, rules: &Rules) -> bool {
    let nearest =
        rules.iter().rev().map(|rules| rules.matched(&entry.path, entry.is_folder)).find(|it| !it.is_none());
    entry.path.ends_with(".git") || nearest.is_some_and(|verdict| verdict.is_ignore())
}

fn rules_in(workspace: &Folder, folder: &Path) -> Option<Rc<Gitignore>> {
    let bytes = workspace.read(folder.join(".gitignore"), MAX_IGNORE_FILE_BYTES).ok()?;
    let mut builder = GitignoreBuilder::new(folder);
    for line in decode(&bytes).lines() {
        // Git passes over a line that it cannot parse, too.
        let _ = builder.add_line(None, line);
    }
    builder.build().ok().map(Rc::new)
}
