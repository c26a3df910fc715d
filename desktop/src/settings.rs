//! What is remembered between starts, beside the window's place and the web view's own storage.

use std::fs;
use std::path::PathBuf;

use anyhow::Context;
use serde::{Deserialize, Serialize};

#[derive(Default, Deserialize, Serialize)]
#[serde(default)]
pub struct Settings {
    pub server: Option<String>,
    /// How many steps larger than the actual size.
    pub zoom: i8,
}

pub struct SettingsFile {
    path: PathBuf,
    pub current: Settings,
}

impl SettingsFile {
    /// A file that is missing or damaged only means that the app asks again.
    pub fn read(path: PathBuf) -> Self {
        let current = fs::read(&path).ok().and_then(|it| serde_json::from_slice(&it).ok());
        Self { path, current: current.unwrap_or_default() }
    }

    pub fn change(&mut self, change: impl FnOnce(&mut Settings)) -> anyhow::Result<()> {
        change(&mut self.current);
        self.write().with_context(|| format!("could not write {}", self.path.display()))
    }

    fn write(&self) -> std::io::Result<()> {
        if let Some(folder) = self.path.parent() {
            fs::create_dir_all(folder)?;
        }
        let draft = self.path.with_extension("draft");
        fs::write(&draft, serde_json::to_vec_pretty(&self.current)?)?;
        fs::rename(draft, &self.path)
    }
}
