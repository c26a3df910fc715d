//! A workspace's side of a transfer.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::Result;
use ignore::gitignore::{Gitignore, GitignoreBuilder};
use reqwest::{Method, Response, StatusCode};
use stoa_core::text::decode;
use stoa_core::workspaces::{FileEntry, FileKind};
use uuid::Uuid;

use super::local::{IGNORE_FILES, is_repository};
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
        let (mut found, mut folders) = (BTreeMap::new(), vec![(String::new(), Vec::<Gitignore>::new())]);
        while let Some((folder, mut rules)) = folders.pop() {
            let entries = self.entries(join(root, &folder).trim_end_matches('/')).await?;
            let has = |name: &&str| {
                ignores && entries.iter().any(|it| it.name == *name && it.kind == FileKind::File)
            };
            for name in IGNORE_FILES.into_iter().filter(has) {
                let text = self.open(&join(root, &join(&folder, name))).await?.bytes().await?;
                rules.push(rules_of(&Path::new("/").join(&folder), &text)?);
            }
            for entry in entries {
                let path = join(&folder, &entry.name);
                let is_folder = entry.kind == FileKind::Folder && !entry.is_link;
                let mut verdicts =
                    rules.iter().rev().map(|it| it.matched(Path::new("/").join(&path), is_folder));
                if is_repository(&entry.name)
                    || verdicts.find(|it| !it.is_none()).is_some_and(|it| it.is_ignore())
                {
                    continue;
                } else if is_folder {
                    folders.push((path, rules.clone()));
                } else {
                    found.insert(path, entry);
                }
            }
        }
        Ok(found)
    }
}

fn rules_of(folder: &Path, file: &[u8]) -> Result<Gitignore> {
    let mut builder = GitignoreBuilder::new(folder);
    // Git, too, passes over a line that is no pattern.
    decode(file).lines().for_each(|line| _ = builder.add_line(None, line));
    Ok(builder.build()?)
}
