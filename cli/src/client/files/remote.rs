//! A workspace's side of a transfer.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::Result;
use reqwest::{Method, Response, StatusCode};
use stoa_core::workspaces::{FileEntry, FileKind};
use uuid::Uuid;

use super::ignores::{IGNORE_FILES, Rules};
use super::local::is_repository;
use crate::client::http::{Api, Refusal, segment};

pub struct Remote<'a> {
    pub api: &'a Api,
    pub id: Uuid,
}

pub fn join(folder: &str, name: &str) -> String {
    match folder.trim_matches('/') {
        "" | "." => name.to_owned(),
        folder => format!("{folder}/{name}"),
    }
}

impl Remote<'_> {
    pub fn route(&self, part: &str, path: &str) -> String {
        format!("workspaces/{}/{part}?path={}", self.id, segment(path))
    }

    pub async fn open(&self, path: &str) -> Result<Response> {
        self.api.send(Method::GET, &self.route("content", path), |request| request).await
    }

    /// With their hashes.
    async fn entries(&self, folder: &str) -> Result<Vec<FileEntry>> {
        let found =
            self.api.list(&format!("{}&hashes=true", self.route("files", folder)), usize::MAX).await?;
        Ok(serde_json::from_value(found.items.into())?)
    }

    /// By name. A folder that is not there has none.
    pub async fn present_in(&self, folder: &str) -> Result<BTreeMap<String, FileEntry>> {
        match self.entries(folder).await {
            Ok(entries) => Ok(entries.into_iter().map(|entry| (entry.name.clone(), entry)).collect()),
            Err(error) => match error.downcast_ref::<Refusal>().map(|refusal| refusal.status) {
                // If it is a file, each upload into it will be refused by name.
                Some(StatusCode::NOT_FOUND | StatusCode::BAD_REQUEST | StatusCode::CONFLICT) => {
                    Ok(BTreeMap::new())
                }
                _ => Err(error),
            },
        }
    }

    /// All but the folders under `root`, by their paths from there.
    pub async fn walk(&self, root: &str, ignores: bool) -> Result<BTreeMap<String, FileEntry>> {
        let (mut found, mut folders, mut rules) = (BTreeMap::new(), vec![String::new()], Rules::default());
        let whole = |relative: &str| join(root, relative).trim_end_matches('/').to_owned();
        for above in Path::new(&whole("")).ancestors().skip(1).filter(|_| ignores) {
            let above = above.to_string_lossy();
            self.read_rules(&above, &self.entries(&above).await?, &mut rules).await?;
        }
        while let Some(folder) = folders.pop() {
            let entries = self.entries(&whole(&folder)).await?;
            if ignores {
                self.read_rules(&whole(&folder), &entries, &mut rules).await?;
            }
            for entry in entries {
                let path = join(&folder, &entry.name);
                let is_folder = entry.kind == FileKind::Folder && !entry.is_link;
                if is_repository(&entry.name) || rules.name(&Path::new("/").join(whole(&path)), is_folder) {
                    continue;
                } else if is_folder {
                    folders.push(path);
                } else {
                    found.insert(path, entry);
                }
            }
        }
        Ok(found)
    }

    async fn read_rules(&self, folder: &str, entries: &[FileEntry], rules: &mut Rules) -> Result<()> {
        let has = |name: &&str| entries.iter().any(|it| it.name == *name && it.kind == FileKind::File);
        for name in IGNORE_FILES.into_iter().filter(has) {
            rules.add(&Path::new("/").join(folder), &self.open(&join(folder, name)).await?.bytes().await?);
        }
        Ok(())
    }
}
