//! Which files hold instructions, and where those apply.

use std::collections::HashMap;

use stoa_core::audit::{AuditScope, Skipped, SourceKind};
use stoa_core::text::{decode, is_binary, storable};

pub const MAX_FILE_BYTES: u64 = 1_000_000;
const NOT_READ: [&str; 14] = [
    ".archive", ".archived", "_archive", "archive", "archived", ".backup", "deprecated", ".git", ".hub",
    "node_modules", ".venv", "venv", "site-packages", "__pycache__",
];

pub struct Source {
    /// From the root, with slashes.
    pub path: String,
    pub kind: SourceKind,
    /// The profile, memory or skill, on a server.
    pub id: Option<String>,
    pub text: String,
    /// The folder to whose agent or files it applies, ending in a slash unless it is the root.
    pub applies_in: String,
}

impl Source {
    pub fn new(path: String, kind: SourceKind, text: &str) -> Self {
        let folders = Vec::from_iter(path.split('/').rev().skip(1)).into_iter().rev();
        let above =
            folders.take_while(|name| !name.starts_with('.') && !["skills", "memories"].contains(name));
        let applies_in = above.map(|name| format!("{name}/")).collect();
        Self {
            path,
            kind,
            id: None,
            text: storable(text.replace("\r\n", "\n").replace('\r', "\n")),
            applies_in,
        }
    }

    /// `bytes` may be one more than a file may have, or why it cannot be read.
    pub fn read(path: String, kind: SourceKind, bytes: Result<Vec<u8>, String>) -> Result<Self, Skipped> {
        let reason = match &bytes {
            Ok(bytes) if bytes.len() as u64 > MAX_FILE_BYTES => {
                format!("is larger than {MAX_FILE_BYTES} bytes")
            }
            Ok(bytes) => match decode(bytes) {
                text if is_binary(&text) => "is not text".into(),
                text => return Ok(Self::new(path, kind, &text)),
            },
            Err(complaint) => complaint.clone(),
        };
        Err(Skipped { subject: path, reason: format!("It {reason}.") })
    }

    /// Whether one agent can be under both. Sibling folders' rules, and two Hermes profiles', never meet.
    pub(crate) fn meets(&self, other: &Self) -> bool {
        let (a, b) = (&self.applies_in, &other.applies_in);
        (a.starts_with(b) || b.starts_with(a)) && a.starts_with("profiles/") == b.starts_with("profiles/")
    }
}

pub fn is_left_out(folder_name: &str) -> bool {
    NOT_READ.iter().any(|name| name.eq_ignore_ascii_case(folder_name))
}

/// What the file at this path is, if an audit of this scope reads it.
pub fn kind_of(path: &str, scope: AuditScope) -> Option<SourceKind> {
    let lower = path.to_lowercase();
    let (folder, name) = lower.rsplit_once('/').unwrap_or(("", &lower));
    let is_under = |rules: &str| format!("/{folder}/").contains(rules);
    let kind = match name {
        _ if folder.split('/').any(is_left_out) => return None,
        "soul.md" => SourceKind::Persona,
        "memory.md" | "user.md" if folder.ends_with("memories") => SourceKind::Memory,
        "skill.md" => SourceKind::Skill,
        // A page about agents is often called agents.md, so below the root the capitals count.
        "agents.md" | "claude.md" | "hermes.md" | "gemini.md"
            if folder.is_empty() || !path.ends_with(name) =>
        {
            SourceKind::File
        }
        "claude.local.md" | ".hermes.md" | ".cursorrules" | "copilot-instructions.md" => SourceKind::File,
        _ if is_under("/.cursor/rules/") && (name.ends_with(".mdc") || name.ends_with(".md")) => {
            SourceKind::File
        }
        _ if is_under("/.github/instructions/") && name.ends_with(".instructions.md") => SourceKind::File,
        _ => return None,
    };
    Some(kind).filter(|kind| scope.covers(*kind))
}

/// The files that paths may name.
pub struct Tree<'a> {
    exists: &'a dyn Fn(&str) -> bool,
    by_name: HashMap<&'a str, Vec<&'a str>>,
}

impl<'a> Tree<'a> {
    /// `exists` decides, since `files` may leave out those that are ignored. They serve to say where one has gone.
    pub fn new(files: &'a [String], exists: &'a dyn Fn(&str) -> bool) -> Self {
        let mut by_name: HashMap<_, Vec<_>> = HashMap::new();
        for file in files {
            let folders = file.match_indices('/').map(|(at, _)| &file[..at]);
            for path in folders.chain([file.as_str()]) {
                let known = by_name.entry(stem(path)).or_default();
                if known.last() != Some(&path) {
                    known.push(path);
                }
            }
        }
        Self { exists, by_name }
    }

    pub(crate) fn has(&self, path: &str) -> bool {
        (self.exists)(path)
    }

    /// Those that have the same name, but perhaps for its extension.
    pub(crate) fn namesakes(&self, path: &str) -> &[&'a str] {
        self.by_name.get(stem(path)).map_or(&[], Vec::as_slice)
    }
}

fn stem(path: &str) -> &str {
    let name = path.rsplit('/').next().unwrap_or(path);
    name.rsplit_once('.').map(|(stem, _)| stem).filter(|stem| !stem.is_empty()).unwrap_or(name)
}
