//! Reads other tools' data, and hands it over one item at a time. The command and the worker both use it.
//!
//! It changes nothing that it reads, follows no link out of a home, and holds one conversation at a time.
//! Everything here blocks.

mod archive;
mod cells;
mod chains;
mod content;
mod database;
mod exports;
mod home;
mod minions;
mod rows;
mod sqlite;
#[cfg(test)]
mod tests;
mod transcript;

use std::collections::HashSet;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use stoa_core::imports::{
    ImportItem, ItemKind, ROOT_PROFILE, SourceConversation, SourceProfile, SourceRemark,
};
use stoa_core::sessions::SessionKind;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// Why the whole source is refused.
    #[error("{0}")]
    Refused(String),
    #[error("the import was stopped")]
    Stopped,
}

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Clone, Default)]
pub struct Options {
    /// Leaves out all of a home but its conversations.
    pub only_conversations: bool,
    pub kinds: Option<Vec<SessionKind>>,
    pub with_secrets: bool,
    /// For a home that names none.
    pub timezone: Option<String>,
    /// Where an archive is unpacked.
    pub scratch: PathBuf,
}

/// How many conversations have been dealt with, and how many there are in what has been opened so far.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Progress {
    pub done: usize,
    pub total: usize,
}

#[derive(Default)]
pub struct Batch {
    pub items: Vec<ImportItem>,
    pub progress: Progress,
    bytes: usize,
}

const LONE_LOG: &str =
    "is a database's log. It must come with its database, and have that one's name with -wal added";
const BATCH_BYTES: usize = 2_000_000;
const BATCH_ITEMS: usize = 200;

/// Reads databases, exports, homes and zipped homes. `deliver` stops it by returning false.
///
/// A batch that has anything but conversations must be stored before the next, and after the last.
pub fn read_all(paths: &[&Path], options: &Options, mut deliver: impl FnMut(Batch) -> bool) -> Result<()> {
    let mut out =
        Output { options, batch: Batch::default(), profiles: HashSet::new(), deliver: &mut deliver };
    let is_beside_its_database = |path: &Path| {
        let database = path.to_str().and_then(|it| it.strip_suffix("-wal").or(it.strip_suffix("-shm")));
        database.is_some_and(|database| paths.contains(&Path::new(database)))
    };
    let sources = Vec::from_iter(paths.iter().filter(|path| !is_beside_its_database(path)));
    if let Some(log) = sources.iter().find(|path| name_of(path).ends_with("-wal")) {
        return Err(refusal(log, LONE_LOG));
    }
    let read = sources.iter().try_for_each(|path| {
        if path.is_dir() { home::read(path, &mut out) } else { read_file(path, &mut out) }
    });
    // What was read before a failure is whole.
    out.flush().and(read)
}

fn read_file(path: &Path, out: &mut Output<'_>) -> Result<()> {
    let mut start = Vec::new();
    let opened = File::open(path).and_then(|file| file.take(16).read_to_end(&mut start));
    opened.map_err(|error| refusal(path, format!("cannot be read: {error}")))?;
    match start.as_slice() {
        b"SQLite format 3\0" => read_database(path, profile_folder(path).as_deref(), out).map(drop),
        [b'P', b'K', 3, 4, ..] => home::read(archive::unpack(path, &out.options.scratch)?.path(), out),
        [0x37, 0x7f, 0x06, ..] => Err(refusal(path, LONE_LOG)),
        _ => exports::read(path, out),
    }
}

/// Returns the ids of Hermes' sessions in it.
fn read_database(path: &Path, profile: Option<&str>, out: &mut Output<'_>) -> Result<HashSet<String>> {
    let database = sqlite::Database::open(path)?;
    if minions::is_board(&database)? {
        minions::read(&database, out).map(|()| HashSet::new())
    } else {
        database::read(&database, profile, out)
    }
}

/// The name in `profiles/<name>/state.db`.
fn profile_folder(database: &Path) -> Option<String> {
    let folder = std::path::absolute(database).ok()?.parent()?.to_owned();
    folder.parent()?.ends_with("profiles").then(|| name_of(&folder))
}

fn name_of(path: &Path) -> String {
    path.file_name().unwrap_or(path.as_os_str()).to_string_lossy().into_owned()
}

/// It names the file and not its path, which on a worker is the server's.
fn refusal(path: &Path, complaint: impl std::fmt::Display) -> Error {
    Error::Refused(format!("{} {complaint}.", name_of(path)))
}

/// What Stoa calls one of Hermes' profiles.
fn profile_name(theirs: Option<&str>) -> String {
    match theirs.map(stoa_core::names::slug) {
        Some(Ok(name)) if name == "stoa" => format!("{ROOT_PROFILE}-stoa"),
        Some(Ok(name)) if name != "default" => name,
        _ => ROOT_PROFILE.into(),
    }
}

struct Output<'a> {
    options: &'a Options,
    batch: Batch,
    /// Those that have been handed over.
    profiles: HashSet<String>,
    deliver: &'a mut dyn FnMut(Batch) -> bool,
}

impl Output<'_> {
    fn push(&mut self, item: ImportItem) -> Result<()> {
        let bytes = item.size();
        // So a large item travels alone, and can be refused alone.
        if self.batch.bytes + bytes > BATCH_BYTES || self.batch.items.len() >= BATCH_ITEMS {
            self.flush()?;
        }
        self.batch.bytes += bytes;
        self.batch.items.push(item);
        if bytes > BATCH_BYTES { self.flush() } else { Ok(()) }
    }

    fn flush(&mut self) -> Result<()> {
        let next = Batch { progress: self.batch.progress, ..Batch::default() };
        if (self.deliver)(std::mem::replace(&mut self.batch, next)) { Ok(()) } else { Err(Error::Stopped) }
    }

    fn wants(&self, kind: SessionKind) -> bool {
        self.options.kinds.as_ref().is_none_or(|kinds| kinds.contains(&kind))
    }

    fn profile(&mut self, profile: SourceProfile) -> Result<()> {
        if self.profiles.insert(profile.name.clone()) {
            self.push(ImportItem::Profile(profile))
        } else {
            Ok(())
        }
    }

    /// One with no messages is left out.
    fn conversation(&mut self, conversation: SourceConversation) -> Result<()> {
        if conversation.messages.is_empty() {
            return Ok(());
        }
        if conversation.profile != ROOT_PROFILE {
            let name = conversation.profile.clone();
            self.profile(SourceProfile { name, is_only_named: true, ..SourceProfile::default() })?;
        }
        self.push(ImportItem::Conversation(conversation))
    }

    fn refuse(&mut self, kind: ItemKind, source_id: &str, name: &str, note: impl Into<String>) -> Result<()> {
        self.push(ImportItem::Refused(remark(kind, source_id, name, note.into())))
    }

    fn point_out(&mut self, kind: ItemKind, name: &str, note: impl Into<String>) -> Result<()> {
        self.push(ImportItem::Attention(remark(kind, name, name, note.into())))
    }
}

fn remark(kind: ItemKind, source_id: &str, name: &str, note: String) -> SourceRemark {
    SourceRemark { kind, source_id: source_id.into(), name: name.into(), note }
}
