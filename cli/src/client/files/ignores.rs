//! What ignore files say, on this machine and in a workspace alike.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use ignore::gitignore::{Gitignore, GitignoreBuilder};
use stoa_core::text::decode;

/// The later has the last word.
pub const IGNORE_FILES: [&str; 2] = [".gitignore", ".ignore"];

/// By the folder that they are in.
#[derive(Default)]
pub struct Rules(HashMap<PathBuf, Vec<Gitignore>>);

impl Rules {
    pub fn add(&mut self, folder: &Path, file: &[u8]) {
        let mut builder = GitignoreBuilder::new(folder);
        // Git, too, passes over a line that is no pattern.
        decode(file).split(['\r', '\n']).for_each(|line| _ = builder.add_line(None, line));
        self.0.entry(folder.into()).or_default().extend(builder.build());
    }

    /// The nearest file that speaks of it decides.
    pub fn name(&self, path: &Path, is_folder: bool) -> bool {
        let above = path.ancestors().skip(1).filter_map(|folder| self.0.get(folder));
        let mut verdicts = above.flat_map(|files| files.iter().rev()).map(|it| it.matched(path, is_folder));
        verdicts.find(|it| !it.is_none()).is_some_and(|it| it.is_ignore())
    }
}

/// The rules for a folder of this machine, read as they are needed.
pub struct LocalRules {
    root: PathBuf,
    top: PathBuf,
    rules: Rules,
}

impl LocalRules {
    pub fn of(root: &Path) -> Self {
        // Outside a repository, an ignore file in the home folder is not about this one.
        let top = root.ancestors().find(|folder| folder.join(".git").exists()).unwrap_or(root);
        Self { root: root.into(), top: top.into(), rules: Rules::default() }
    }

    /// Whether they name this, or a folder between it and the root.
    pub fn cover(&mut self, path: &Path, is_folder: bool) -> bool {
        for folder in path.ancestors().skip(1).take_while(|it| it.starts_with(&self.top)) {
            if !self.rules.0.contains_key(folder) {
                for name in IGNORE_FILES {
                    self.rules.add(folder, &std::fs::read(folder.join(name)).unwrap_or_default());
                }
            }
        }
        let mut inside = path.ancestors().take_while(|it| *it != self.root);
        inside.any(|it| self.rules.name(it, is_folder || it != path))
    }
}
