//! The files of `hermes sessions export`, which have a session on each line, and hermes-webui's, which have one.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::path::Path;

use encoding_rs_io::DecodeReaderBytesBuilder;
use serde::Deserialize;
use serde::de::{Deserializer, IgnoredAny, MapAccess, Visitor};
use serde_json::value::RawValue;
use serde_json::{Map, Value};
use stoa_core::imports::{ItemKind, MAX_SESSIONS, Reading};
use stoa_core::text::{Nul, mend_json};

use crate::cells::{Cells, parse};
use crate::chains::{self, History, Session};
use crate::database::too_many_sessions;
use crate::rows::Rows;
use crate::{Output, Result, name_of, refusal};

const MAX_RECORD_BYTES: u64 = 100_000_000;
/// A session's own columns come before its messages.
const FIRST_BYTES: u64 = 1_000_000;
const UNKNOWN: &str = "is not Hermes'. Give its state.db, its home (zipped or not), a file from \
                       `hermes sessions export` or hermes-webui, or Minions' database";

/// One session's JSON, by where it is in the file.
struct Record {
    start: u64,
    bytes: u64,
    newest_message_at: Option<f64>,
}

struct Export {
    file: BufReader<File>,
    records: Vec<Record>,
    is_from_webui: bool,
}

pub fn read(path: &Path, out: &mut Output<'_>) -> Result<()> {
    read_unless(path, None, |_| false, out)
}

/// Leaves out a session of hermes-webui's whose id `is_known`.
pub fn read_unless(
    path: &Path,
    profile: Option<&str>,
    is_known: impl Fn(&str) -> bool,
    out: &mut Output<'_>,
) -> Result<()> {
    let failed = |error: io::Error| refusal(path, format!("cannot be read: {error}"));
    let (file, start) = in_utf8(path, &out.options.scratch).map_err(failed)?;
    let bytes = file.metadata().map_err(failed)?.len() - start;
    let mut export = Export { file: BufReader::new(file), records: Vec::new(), is_from_webui: false };
    let first = columns(&export.bytes(start, bytes.min(FIRST_BYTES)).map_err(failed)?);
    let sessions = if first.get("session_id").is_some() {
        export.is_from_webui = true;
        export.records.push(Record { start, bytes, newest_message_at: None });
        let whole = columns(&export.bytes(start, bytes.min(MAX_RECORD_BYTES)).map_err(failed)?);
        Vec::from_iter(Session::of(&whole).map(Session::alone).filter(|session| !is_known(&session.id)))
    } else if first.get("id").is_some() && first.get("source").is_some() {
        export.list(path, start, out)?
    } else {
        return Err(refusal(path, UNKNOWN));
    };
    chains::read(&sessions, &mut export, profile, out)
}

/// The file, and where its text starts. Windows' shells save what is redirected as UTF-16.
fn in_utf8(path: &Path, scratch: &Path) -> io::Result<(File, u64)> {
    let (mut file, mut mark) = (File::open(path)?, Vec::new());
    (&mut file).take(3).read_to_end(&mut mark)?;
    if !matches!(mark[..], [0xff, 0xfe, ..] | [0xfe, 0xff, ..]) {
        return Ok((file, if mark == "\u{feff}".as_bytes() { 3 } else { 0 }));
    }
    let mut copy = tempfile::tempfile_in(scratch)?;
    io::copy(&mut DecodeReaderBytesBuilder::new().strip_bom(true).build(File::open(path)?), &mut copy)?;
    Ok((copy, 0))
}

impl Export {
    fn bytes(&mut self, start: u64, count: u64) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::with_capacity(count as usize);
        self.file.seek(SeekFrom::Start(start))?;
        (&mut self.file).take(count).read_to_end(&mut bytes).map(|_| bytes)
    }

    /// A line that is too long or breaks off still says whose continuation it is, so its whole chain is refused.
    fn list(&mut self, path: &Path, mut start: u64, out: &mut Output<'_>) -> Result<Vec<Session>> {
        let failed = |error: io::Error| refusal(path, format!("cannot be read: {error}"));
        self.file.seek(SeekFrom::Start(start)).map_err(failed)?;
        let (mut sessions, mut line, mut unreadable) = (Vec::new(), Vec::new(), Vec::new());
        for number in 1.. {
            line.clear();
            let mut bytes =
                (&mut self.file).take(FIRST_BYTES).read_until(b'\n', &mut line).map_err(failed)?;
            if bytes == 0 {
                break;
            } else if !line.ends_with(b"\n") {
                bytes += self.file.skip_until(b'\n').map_err(failed)?;
            }
            let cells = columns(&line);
            if let Some(session) = Session::of(&cells) {
                sessions.push(session);
                self.records.push(Record {
                    start,
                    bytes: bytes as u64,
                    newest_message_at: cells.number("last_active"),
                });
            } else if !line.trim_ascii().is_empty() {
                unreadable.push(number);
            }
            if sessions.len() + unreadable.len() > MAX_SESSIONS {
                return Err(refusal(path, too_many_sessions()));
            }
            start += bytes as u64;
        }
        if sessions.is_empty() {
            return Err(refusal(path, "has been reformatted. An export must have each session on one line"));
        }
        for number in unreadable {
            let name = format!("{}, line {number}", name_of(path));
            out.refuse(ItemKind::Conversation, &name, &name, "It is not a session.")?;
        }
        Ok(sessions)
    }

    fn add_rows(&mut self, place: usize, rows: &mut Rows) -> Result<(), String> {
        #[derive(Deserialize)]
        struct Messages<'a> {
            #[serde(borrow)]
            messages: Vec<&'a RawValue>,
        }
        let Record { start, bytes, .. } = self.records[place];
        if bytes > MAX_RECORD_BYTES {
            return Err(format!("One of its sessions has more than {} MB.", MAX_RECORD_BYTES / 1_000_000));
        }
        let json = self.bytes(start, bytes).map_err(|error| format!("It cannot be read: {error}."))?;
        let json = String::from_utf8_lossy(&json);
        let Messages { messages } = serde_json::from_str(&json)
            .map_err(|error| format!("Its JSON is broken or cut short: {error}."))?;
        rows.reserve(messages.len())?;
        let mut cells = messages.into_iter().map(|message| parse(message.get()).filter(Value::is_object));
        cells.try_for_each(|cells| rows.add(&cells.ok_or("One of its messages is not an object.")?))
    }
}

impl History for Export {
    const READING: Reading = Reading::Export;

    fn read(&mut self, chain: &[(usize, &Session)], rows: &mut Rows) -> Result<Result<(), String>> {
        Ok(chain.iter().try_for_each(|(place, _)| self.add_rows(*place, rows)))
    }

    fn has_exact_times(&self) -> bool {
        !self.is_from_webui
    }

    fn newest_message_at(&mut self, place: usize, _: &Session) -> Option<f64> {
        self.records[place].newest_message_at
    }
}

/// A session's own columns, as far as its JSON can be read.
fn columns(json: &[u8]) -> Value {
    struct Collect<'a>(&'a mut Map<String, Value>);

    impl<'de> Visitor<'de> for Collect<'_> {
        type Value = ();

        fn expecting(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
            formatter.write_str("a session")
        }

        fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<(), A::Error> {
            const OTHERS: [&str; 5] =
                ["session_id", "created_at", "estimated_cost", "profile", "last_active"];
            while let Some(name) = entries.next_key::<String>()? {
                if chains::COLUMNS.contains(&&*name) || OTHERS.contains(&&*name) {
                    self.0.insert(name, entries.next_value()?);
                } else {
                    entries.next_value::<IgnoredAny>()?;
                }
            }
            Ok(())
        }
    }

    let mut found = Map::new();
    let _ = serde_json::Deserializer::from_slice(&mend_json(json, Nul::Picture))
        .deserialize_map(Collect(&mut found));
    found.into()
}
