//! A backup's format: one gzipped tar, which ordinary tools can read too.
//!
//! ```text
//! manifest.json    first, so that a wrong key is refused at once
//! database.dump    in pg_dump's custom format
//! volume/…         workspaces, sessions and mcp
//! end              last, so that a file that was cut short is known
//! ```

use std::ffi::OsStr;
use std::fs::File;
use std::io::{self, Read, Write};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use flate2::Compression;
use flate2::read::GzDecoder;
use flate2::write::GzEncoder;
use rustix::fs::{AtFlags, Dir, FileType, Mode, OFlags, openat, readlinkat, statat};
use serde::{Deserialize, Serialize};
use tar::{Builder, EntryType, Header};

use crate::client::output;

pub const FORMAT: u32 = 1;
pub const DUMP: &str = "database.dump";
pub const VOLUME: &str = "volume";
pub const FOLDERS: [&str; 3] = ["workspaces", "sessions", "mcp"];
const MANIFEST: &str = "manifest.json";
const END: &str = "end";
/// Each level holds a file descriptor, and the system opens no longer path.
const MAX_DEPTH: usize = 200;
const MAX_PATH_BYTES: usize = 3_500;

#[derive(Serialize, Deserialize)]
pub struct Manifest {
    pub format: u32,
    pub release: String,
    pub schema: i64,
    /// Names the key, which is not in the backup.
    pub key_id: String,
    pub made_at: chrono::DateTime<chrono::Utc>,
}

pub struct Progress {
    pub files: u64,
    pub bytes: u64,
    pub left_out: u64,
    said_at: Instant,
}

impl Progress {
    fn new() -> Self {
        Self { files: 0, bytes: 0, left_out: 0, said_at: Instant::now() }
    }

    fn count(&mut self, bytes: u64) {
        (self.files, self.bytes) = (self.files + 1, self.bytes + bytes);
        if self.said_at.elapsed() > Duration::from_secs(2) {
            self.said_at = Instant::now();
            output::note(format!("  {self}"));
        }
    }
}

impl std::fmt::Display for Progress {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} files, {:.1} MB", self.files, self.bytes as f64 / 1e6)
    }
}

pub fn write(to: impl Write, manifest: &Manifest, dump: File, volume: &Path) -> Result<Progress> {
    let mut packer =
        Packer { tar: Builder::new(GzEncoder::new(to, Compression::fast())), progress: Progress::new() };
    packer.text(MANIFEST, &serde_json::to_vec_pretty(manifest)?)?;
    packer.file(Path::new(DUMP), dump)?;
    let root = File::open(volume)?;
    for folder in FOLDERS {
        packer.entry(&root, folder.as_ref(), &Path::new(VOLUME).join(folder))?;
    }
    packer.text(END, b"")?;
    packer.tar.into_inner()?.finish()?.flush()?;
    Ok(packer.progress)
}

struct Packer<W: Write> {
    tar: Builder<W>,
    progress: Progress,
}

enum Opened {
    Folder(File, Vec<Vec<u8>>),
    File(File),
    Link(Vec<u8>),
    Special,
}

impl<W: Write> Packer<W> {
    fn text(&mut self, name: &str, bytes: &[u8]) -> io::Result<()> {
        self.tar.append_data(&mut header(EntryType::Regular, 0o600, bytes.len() as u64), name, bytes)
    }

    /// It may grow or shrink meanwhile, and must still fill exactly what its header says.
    fn file(&mut self, path: &Path, file: File) -> io::Result<()> {
        let about = file.metadata()?;
        let mut header = header(EntryType::Regular, about.mode() & 0o777, about.len());
        header.set_mtime(about.mtime().try_into().unwrap_or(0));
        self.tar.append_data(&mut header, path, file.chain(io::repeat(0)).take(about.len()))?;
        self.progress.count(about.len());
        Ok(())
    }

    fn entry(&mut self, parent: &File, name: &OsStr, path: &Path) -> io::Result<()> {
        let parts: Vec<&OsStr> = path.iter().collect();
        if matches!(parts[..], [_, kind, _, name] if kind == "workspaces" && name == "tmp") {
            return Ok(());
        }
        let is_too_deep = parts.len() > MAX_DEPTH || path.as_os_str().len() > MAX_PATH_BYTES;
        match if is_too_deep { Err(rustix::io::Errno::NAMETOOLONG) } else { open(parent, name) } {
            Ok(Opened::File(file)) => self.file(path, file)?,
            Ok(Opened::Link(target)) => {
                self.tar.append_link(
                    &mut header(EntryType::Symlink, 0o777, 0),
                    path,
                    OsStr::from_bytes(&target),
                )?;
            }
            Ok(Opened::Folder(folder, names)) => {
                // Writable, or nothing could be restored into it.
                let mode = folder.metadata()?.mode() & 0o777 | 0o700;
                self.tar.append_data(&mut header(EntryType::Directory, mode, 0), path, io::empty())?;
                for name in names.iter().map(|name| OsStr::from_bytes(name)) {
                    self.entry(&folder, name, &path.join(name))?;
                }
            }
            Ok(Opened::Special) | Err(rustix::io::Errno::NOENT) => {}
            Err(error) => {
                output::note(format!("  Left out {}: {error}", path.display()));
                self.progress.left_out += 1;
            }
        }
        Ok(())
    }
}

/// It follows no link, even one that a command puts there this moment, or others' files would be restored as its own.
fn open(parent: &File, name: &OsStr) -> rustix::io::Result<Opened> {
    let open = |more| {
        let flags = OFlags::RDONLY | OFlags::NOFOLLOW | OFlags::NONBLOCK | OFlags::CLOEXEC | more;
        openat(parent, name, flags, Mode::empty()).map(File::from)
    };
    Ok(match FileType::from_raw_mode(statat(parent, name, AtFlags::SYMLINK_NOFOLLOW)?.st_mode) {
        FileType::Symlink => Opened::Link(readlinkat(parent, name, Vec::new())?.into_bytes()),
        FileType::Directory => {
            let folder = open(OFlags::DIRECTORY)?;
            let names = Dir::read_from(&folder)?.map(|entry| Ok(entry?.file_name().to_bytes().to_vec()));
            let mut names: Vec<Vec<u8>> = names.collect::<rustix::io::Result<_>>()?;
            names.retain(|name| name != b"." && name != b"..");
            Opened::Folder(folder, names)
        }
        FileType::RegularFile => match open(OFlags::empty())? {
            file if file.metadata().is_ok_and(|about| about.is_file()) => Opened::File(file),
            _ => Opened::Special,
        },
        _ => Opened::Special,
    })
}

fn header(kind: EntryType, mode: u32, size: u64) -> Header {
    let mut header = Header::new_gnu();
    header.set_entry_type(kind);
    header.set_mode(mode);
    header.set_size(size);
    header.set_uid(0);
    header.set_gid(0);
    header.set_mtime(chrono::Utc::now().timestamp().unsigned_abs());
    header
}

/// Unpacks all of it into a folder, if `accept` has nothing against its manifest.
pub fn unpack(
    from: impl Read,
    into: &Path,
    accept: impl FnOnce(&Manifest) -> Result<()>,
) -> Result<Progress> {
    let (mut tar, mut progress, mut is_whole) =
        (tar::Archive::new(GzDecoder::new(from)), Progress::new(), false);
    let mut entries = tar.entries()?;
    let manifest =
        entries.next().and_then(Result::ok).filter(|entry| *entry.path_bytes() == *MANIFEST.as_bytes());
    let Some(manifest) = manifest.and_then(|entry| serde_json::from_reader(entry).ok()) else {
        bail!("this is not a file that `stoa backup` made");
    };
    accept(&manifest)?;
    let cut_short = "the backup is damaged or cut short, or the volume is full";
    for entry in entries {
        let mut entry = entry.context(cut_short)?;
        is_whole = *entry.path_bytes() == *END.as_bytes();
        entry.unpack_in(into).context(cut_short)?;
        if !is_whole && entry.header().entry_type().is_file() {
            progress.count(entry.size());
        }
    }
    ensure!(is_whole, cut_short);
    // The checksum comes last.
    io::copy(&mut tar.into_inner(), &mut io::sink()).context(cut_short)?;
    Ok(progress)
}
