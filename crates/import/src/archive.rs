//! Unpacking a zipped home, which may have been made to do harm.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use stoa_core::paths::{inside, is_system_litter};
use tempfile::TempDir;
use zip::ZipArchive;

use crate::{Result, home, refusal};

const MAX_FILES: usize = 50_000;
/// Databases and text shrink by less than this.
const MAX_GROWTH: u64 = 30;
const ALWAYS_ALLOWED_BYTES: u64 = 200_000_000;

/// Writes only what a home's reader looks at, and no links. The folder goes when it is dropped.
pub fn unpack(path: &Path, scratch: &Path) -> Result<TempDir> {
    let failed = |error: &dyn std::error::Error| refusal(path, format!("cannot be unpacked: {error}"));
    let file = File::open(path).map_err(|error| failed(&error))?;
    let allowed =
        (file.metadata().map_err(|error| failed(&error))?.len() * MAX_GROWTH).max(ALWAYS_ALLOWED_BYTES);
    let mut archive = ZipArchive::new(io::BufReader::new(file)).map_err(|error| failed(&error))?;
    let folder = TempDir::with_prefix_in("stoa-import-", scratch).map_err(|error| failed(&error))?;

    let mut entries = Vec::new();
    for index in 0..archive.len() {
        let entry = archive.by_index_raw(index).map_err(|error| failed(&error))?;
        let name = String::from_utf8_lossy(entry.name_raw()).into_owned();
        let plain = inside(&name)
            .map_err(|_| refusal(path, format!("has a path that leads outside it: {name:?}")))?;
        let parts = Vec::from_iter(plain.split('/').map(str::to_owned));
        if entry.is_file() && !name.ends_with('\\') && !parts.iter().any(|part| is_system_litter(part)) {
            entries.push((index, parts));
        }
    }
    let root = root_of(&entries).ok_or_else(|| refusal(path, home::NOT_A_HOME))?.to_vec();
    entries.retain(|(_, parts)| parts.strip_prefix(&root[..]).is_some_and(home::is_read));
    if entries.len() > MAX_FILES {
        return Err(refusal(path, format!("has more than {MAX_FILES} files to import")));
    }
    let mut room = allowed;
    for (index, parts) in entries {
        let target = folder.path().join(PathBuf::from_iter(&parts[root.len()..]));
        let entry = archive.by_index(index).map_err(|error| failed(&error))?;
        let written = fs::create_dir_all(target.parent().unwrap_or(&target))
            .and_then(|()| io::copy(&mut entry.take(room + 1), &mut File::create(&target)?));
        room = room.checked_sub(written.map_err(|error| failed(&error))?).ok_or_else(|| {
            refusal(
                path,
                format!(
                    "unpacks to more than {} MB. Import the folder with `stoa import`",
                    allowed / 1_000_000
                ),
            )
        })?;
    }
    Ok(folder)
}

/// The shallowest folder that is a home, under whatever folders it was wrapped in.
fn root_of(entries: &[(usize, Vec<String>)]) -> Option<&[String]> {
    let roots = entries.iter().filter_map(|(_, parts)| {
        let depth = (0..parts.len()).find(|depth| home::marks_a_home(&parts[*depth..]))?;
        Some(&parts[..depth])
    });
    roots.min_by_key(|root| root.len())
}
