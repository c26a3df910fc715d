//! Walking a workspace as `git` sees it.
//!
//! The `ignore` crate's own walker opens paths itself, so a command could swap a folder for a link to
//! lead it outside. This one reads everything through the workspace's handle.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use ignore::gitignore::{Gitignore, GitignoreBuilder};
use stoa_core::text::decode;

use super::{Entry, Folder};

const MAX_IGNORE_FILE_BYTES: u64 = 1 << 20;

/// The ignore files that apply to a folder, outermost first.
#[derive(Clone, Default)]
pub(super) struct Rules(Vec<Rc<Gitignore>>);

/// The files at or under `start`, by name, without `.git` and what ignore files name.
pub struct Walk<'a> {
    workspace: &'a Folder,
    unvisited: Vec<(Entry, Rules)>,
}

impl<'a> Walk<'a> {
    pub fn new(workspace: &'a Folder, start: Entry) -> Self {
        let (mut above, folders) = (Rules::default(), start.path.ancestors().skip(1).collect::<Vec<_>>());
        folders.into_iter().rev().for_each(|folder| above.add(workspace, folder, ".gitignore"));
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
            rules.add(self.workspace, &entry.path, ".gitignore");
            let children = self.workspace.list(&entry.path).unwrap_or_default().into_iter().rev();
            self.unvisited.extend(
                children
                    .filter(|child| {
                        !child.path.ends_with(".git") && !rules.ignore(&child.path, child.is_folder)
                    })
                    .map(|child| (child, rules.clone())),
            );
        }
    }
}

impl Rules {
    pub fn ignore(&self, path: &Path, is_folder: bool) -> bool {
        let nearest =
            self.0.iter().rev().map(|rules| rules.matched(path, is_folder)).find(|it| !it.is_none());
        nearest.is_some_and(|verdict| verdict.is_ignore())
    }

    /// Adds the folder's ignore file of this name, if it has one.
    pub fn add(&mut self, workspace: &Folder, folder: &Path, name: &str) {
        let Ok(bytes) = workspace.read(folder.join(name), MAX_IGNORE_FILE_BYTES) else { return };
        let mut builder = GitignoreBuilder::new(folder);
        for line in decode(&bytes).lines() {
            // Git passes over a line that it cannot parse, too.
            let _ = builder.add_line(None, line);
        }
        self.0.extend(builder.build().ok().map(Rc::new));
    }
}
