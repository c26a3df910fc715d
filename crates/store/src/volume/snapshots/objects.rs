//! Files' contents, each kept once under its hash.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use tempfile::NamedTempFile;

use crate::keys::sha256;
use crate::volume::create_private;

/// Nothing younger is removed, since a scan that is under way may be about to name it.
const GRACE: Duration = Duration::from_secs(24 * 3600);
/// Past this many new objects, one sync of the whole volume is quicker than one for each.
const MAX_SINGLE_SYNCS: usize = 16;

pub struct Objects {
    root: PathBuf,
}

pub fn hash_of(content: impl AsRef<[u8]>) -> String {
    let digits =
        |byte: u8| [byte >> 4, byte & 15].map(|half| char::from(b"0123456789abcdef"[usize::from(half)]));
    sha256(content).into_iter().flat_map(digits).collect()
}

pub fn is_old(path: &Path) -> bool {
    fs::metadata(path).and_then(|it| it.modified()).is_ok_and(|at| at.elapsed().is_ok_and(|age| age > GRACE))
}

impl Objects {
    pub fn at(root: PathBuf) -> Self {
        Self { root }
    }

    /// Returns whether it is new, and so must be given to [`Self::sync`].
    pub fn keep(&self, hash: &str, content: &[u8]) -> io::Result<bool> {
        let path = self.path(hash);
        // One that a crash has cut short is written again.
        if let Ok(file) = File::open(&path)
            && file.metadata()?.len() == content.len() as u64
        {
            return file.set_modified(SystemTime::now()).map(|()| false);
        }
        let folder = path.parent().unwrap_or(&self.root);
        create_private(folder)?;
        let mut file = NamedTempFile::new_in(folder)?;
        file.write_all(content)?;
        file.persist(path)?;
        Ok(true)
    }

    pub fn sync(&self, hashes: &[String]) -> io::Result<()> {
        if hashes.len() > MAX_SINGLE_SYNCS {
            return Ok(rustix::fs::syncfs(File::open(&self.root)?)?);
        }
        hashes.iter().try_for_each(|hash| File::open(self.path(hash))?.sync_data())
    }

    pub fn read(&self, hash: &str) -> io::Result<Vec<u8>> {
        let content = fs::read(self.path(hash))?;
        if hash_of(&content) == hash {
            Ok(content)
        } else {
            Err(io::Error::other("a kept version is damaged"))
        }
    }

    pub fn remove_all_but(&self, wanted: &HashSet<String>) -> io::Result<()> {
        for folder in self.root.read_dir().into_iter().flatten().flatten() {
            for object in folder.path().read_dir()?.flatten() {
                let hash = format!("{}{}", folder.file_name().display(), object.file_name().display());
                if !wanted.contains(&hash) && is_old(&object.path()) {
                    fs::remove_file(object.path())?;
                }
            }
        }
        Ok(())
    }

    fn path(&self, hash: &str) -> PathBuf {
        let (folder, name) = hash.split_at_checked(2).unwrap_or(("", hash));
        self.root.join(folder).join(name)
    }
}
