//! Skills as folders on this worker's disk, which commands may read and run but not change.
//!
//! Each is unpacked once under the hash of its content. A command finds its own through `$SKILLS`, a
//! folder of links by name, so a path that the model has learnt holds on any worker and after any edit.

use std::fs::{self, OpenOptions};
use std::io::{self, Write};
use std::os::unix::fs::{OpenOptionsExt, symlink};
use std::path::{Path, PathBuf};

use stoa_core::plugins::Plugin;
use stoa_core::skills::Skill;
use stoa_store::keys::sha256;
use stoa_store::volume::blocking;
use stoa_store::{Error, Result, Store, plugins, skills};
use tempfile::TempDir;
use tokio::sync::OnceCell;

#[derive(Default)]
pub struct SkillFolders {
    root: OnceCell<TempDir>,
}

pub struct Unpacked {
    pub index: PathBuf,
    pub folders: Vec<PathBuf>,
}

impl SkillFolders {
    async fn root(&self) -> io::Result<&Path> {
        Ok(self.root.get_or_try_init(|| async { TempDir::with_prefix("stoa-skills-") }).await?.path())
    }

    pub async fn unpack_plugin(&self, store: &Store, plugin: &Plugin) -> Result<PathBuf> {
        let folder = self.root().await?.join(plugin.digest.as_ref().ok_or(Error::Missing("file"))?);
        if !folder.is_dir() {
            let files = Some(plugins::files(store, plugin).await?)
                .filter(|it| !it.is_empty())
                .ok_or(Error::Changed)?;
            let (folder, fill) = (folder.clone(), move |draft: &Path| {
                files.iter().try_for_each(|(path, it)| write(draft, path, it))
            });
            blocking(move || publish(&folder, fill)).await?;
        }
        Ok(folder)
    }

    /// A skill that is only a `SKILL.md` gets no folder.
    pub async fn unpack(&self, store: &Store, skills: &[Skill]) -> Result<Unpacked> {
        let root = self.root().await?;
        let mut links = Vec::new();
        for (id, hash) in
            skills::content_hashes(store, &skills.iter().map(|it| it.id).collect::<Vec<_>>()).await?
        {
            let folder = root.join(&hash);
            if !folder.is_dir() {
                let (files, folder) = (skills::contents(store, id, &hash).await?, folder.clone());
                blocking(move || {
                    publish(&folder, |draft| {
                        files.iter().try_for_each(|(path, content)| write(draft, path, content))
                    })
                })
                .await?;
            }
            links.extend(skills.iter().find(|it| it.id == id).map(|skill| (skill.name.clone(), folder)));
        }
        let hash = hex::encode(sha256(format!("{links:?}")));
        let unpacked =
            Unpacked { index: root.join(hash), folders: links.iter().map(|it| it.1.clone()).collect() };
        if !unpacked.index.is_dir() {
            let index = unpacked.index.clone();
            let link_all =
                move |draft: &Path| links.iter().try_for_each(|(name, to)| symlink(to, draft.join(name)));
            blocking(move || publish(&index, link_all)).await?;
        }
        Ok(unpacked)
    }
}

/// The folder appears whole or not at all. Another run may get there first.
fn publish(folder: &Path, fill: impl FnOnce(&Path) -> io::Result<()>) -> io::Result<()> {
    let root = folder.parent().unwrap_or(folder);
    // A machine may clear its temporary folder under a worker that has run for weeks.
    stoa_store::volume::create_private(root)?;
    let draft = TempDir::new_in(root)?;
    fill(draft.path())?;
    fs::rename(draft.path(), folder).or_else(|error| if folder.is_dir() { Ok(()) } else { Err(error) })
}

pub fn write(folder: &Path, path: &str, content: &[u8]) -> io::Result<()> {
    let path = folder.join(path);
    fs::create_dir_all(path.parent().unwrap_or(folder))?;
    // Saved on Windows, a script would name an interpreter that ends in a carriage return.
    let script = str::from_utf8(content)
        .ok()
        .map(|text| text.trim_start_matches('\u{feff}'))
        .filter(|text| text.starts_with("#!"));
    let script = script.map(|text| text.replace("\r\n", "\n"));
    OpenOptions::new()
        .write(true)
        .create_new(true)
        .mode(0o500)
        .open(path)?
        .write_all(script.as_ref().map_or(content, String::as_bytes))
}
