//! Copying a folder to or from a workspace. One file's trouble is named, and stops no other.

use std::collections::BTreeMap;
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use futures::{Stream, StreamExt, stream};
use reqwest::Method;
use serde::Serialize;
use stoa_core::workspaces::FileKind;

use super::ignores::LocalRules;
use super::remote::{Remote, join};
use super::{Transfer, local};
use crate::client::http::Unreachable;
use crate::client::output;
use crate::client::progress::Bar;

const AT_ONCE: usize = 6;

enum Outcome {
    Created,
    Replaced,
    Unchanged,
    /// A link, or something else that is not an ordinary file.
    Skipped,
}

#[derive(Default, Serialize)]
struct Report {
    dry_run: bool,
    created: Vec<String>,
    replaced: Vec<String>,
    unchanged: usize,
    skipped: Vec<String>,
    failed: Vec<Failure>,
}

#[derive(Serialize)]
struct Failure {
    path: String,
    reason: String,
}

impl Transfer {
    pub async fn push(&self, remote: &Remote<'_>) -> Result<ExitCode> {
        let root =
            self.local.canonicalize().with_context(|| format!("cannot read {}", self.local.display()))?;
        ensure!(root.is_dir(), "{} is not a folder", self.local.display());
        let (mut report, mut files, mut present) = (Report::default(), Vec::new(), BTreeMap::new());
        let target = |relative: &str| join(self.remote.as_deref().unwrap_or_default(), relative);
        let split = |path: &str| {
            path.rsplit_once('/').map_or((String::new(), path.to_owned()), |(a, b)| (a.into(), b.into()))
        };
        if root.join(".git").exists() {
            output::note(".git is left out, so the agent gets the files without their history");
        }
        for found in local::walk(&root, !self.no_ignore) {
            match found {
                Ok(file) => files.push(file),
                Err(error) => report.failed.push(Failure { path: ".".into(), reason: format!("{error:#}") }),
            }
        }
        for (folder, _) in files.iter().map(|(relative, _)| split(&target(relative))) {
            if !present.contains_key(&folder) {
                present.insert(folder.clone(), remote.present_in(&folder).await?);
            }
        }
        let push = async |relative: &str, path: &std::path::Path| {
            let (folder, name) = split(&target(relative));
            let there = present.get(&folder).and_then(|entries| entries.get(&name));
            if !path.symlink_metadata()?.is_file() {
                return Ok(Outcome::Skipped);
            } else if there.map_or(Ok(false), |entry| local::is_same(path, entry))? {
                return Ok(Outcome::Unchanged);
            }
            let is_older = there.is_some_and(|entry| local::modified_at(path) < entry.modified_at);
            ensure!(
                self.force || !is_older,
                "it is newer in the workspace. Pull it, or replace it with --force"
            );
            if !self.dry_run {
                let mark =
                    local::is_executable(path).map(|it| format!("&executable={it}")).unwrap_or_default();
                remote
                    .api
                    .upload(Method::PUT, &(remote.route("content", &target(relative)) + &mark), path)
                    .await?;
            }
            Ok(if there.is_some() { Outcome::Replaced } else { Outcome::Created })
        };
        let each = stream::iter(&files)
            .map(|(relative, path)| async { (relative.clone(), push(relative, path).await) });
        self.finish(report, files.len(), each.buffered(AT_ONCE)).await
    }

    pub async fn pull(&self, remote: &Remote<'_>) -> Result<ExitCode> {
        ensure!(!self.local.exists() || self.local.is_dir(), "{} is not a folder", self.local.display());
        let root = self.remote.as_deref().unwrap_or_default();
        let mut files = remote.walk(root, !self.no_ignore).await?;
        let here = self.local.canonicalize().or_else(|_| std::path::absolute(&self.local))?;
        let mut rules = LocalRules::of(&here);
        files.retain(|relative, _| self.no_ignore || !rules.cover(&here.join(relative), false));
        let pull = async |relative: &str, entry: &stoa_core::workspaces::FileEntry| {
            if entry.is_link || entry.kind != FileKind::File {
                return Ok(Outcome::Skipped);
            }
            let path = local::place(&self.local, relative)?;
            let outcome = if path.exists() { Outcome::Replaced } else { Outcome::Created };
            if local::is_same(&path, entry)? {
                return Ok(Outcome::Unchanged);
            }
            let is_older = entry.modified_at < local::modified_at(&path);
            ensure!(self.force || !is_older, "it is newer here. Push it, or replace it with --force");
            if !self.dry_run {
                local::save(&path, remote.open(&join(root, relative)).await?, entry.is_executable).await?;
            }
            Ok(outcome)
        };
        let each = stream::iter(&files)
            .map(|(relative, entry)| async { (relative.clone(), pull(relative, entry).await) });
        self.finish(Report::default(), files.len(), each.buffered(AT_ONCE)).await
    }

    async fn finish(
        &self,
        mut report: Report,
        total: usize,
        outcomes: impl Stream<Item = (String, Result<Outcome>)>,
    ) -> Result<ExitCode> {
        let (bar, mut outcomes) = (Bar::new("Copying"), std::pin::pin!(outcomes.enumerate()));
        while let Some((done, (path, outcome))) = outcomes.next().await {
            bar.show(done as u64 + 1, total as u64);
            match outcome {
                Ok(Outcome::Created) => report.created.push(path),
                Ok(Outcome::Replaced) => report.replaced.push(path),
                Ok(Outcome::Unchanged) => report.unchanged += 1,
                Ok(Outcome::Skipped) => report.skipped.push(path),
                Err(error) if error.is::<Unreachable>() => {
                    return Err(error.context("the copying broke off. Running it again copies the rest"));
                }
                Err(error) => report.failed.push(Failure { path, reason: format!("{error:#}") }),
            }
        }
        drop(bar);
        report.dry_run = self.dry_run;
        if self.json.json { output::json(&report) } else { print(&report) }?;
        Ok(if report.failed.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
    }
}

fn print(Report { dry_run, created, replaced, unchanged, skipped, failed }: &Report) -> Result<()> {
    for (word, paths) in [("new     ", created), ("replaced", replaced)] {
        paths.iter().try_for_each(|path| output::line(format!("{word}  {}", path.replace('\n', "␊"))))?;
    }
    skipped.iter().for_each(|path| output::note(format!("{path} was left out: it is not an ordinary file")));
    failed.iter().for_each(|Failure { path, reason }| output::note(format!("error: {path}: {reason}")));
    let verb = if *dry_run { "would be copied" } else { "copied" };
    output::line(format!("{} {verb}, {unchanged} unchanged.", created.len() + replaced.len()))
}
