//! A plan in the making, with the writes that carry it out.

use aws_lc_rs::digest::{SHA256, digest};
use serde_json::json;
use stoa_core::changes::diff_lines;
use stoa_core::plans::{FileAction, FileOp, Plan};
use stoa_core::skills::Files;

const MAX_DIFFED_BYTES: usize = 200_000;
const DIFFED_BYTES_IN_A_PLAN: usize = 2_000_000;

pub struct Draft<W> {
    pub plan: Plan,
    pub writes: Vec<W>,
    /// What else the plan rests on. It may hold secrets.
    pub basis: Vec<String>,
    diffed_bytes: usize,
}

pub fn sha256_hex(bytes: impl AsRef<[u8]>) -> String {
    hex::encode(digest(&SHA256, bytes.as_ref()))
}

impl<W> Draft<W> {
    pub fn new(summary: impl Into<String>) -> Self {
        let plan = Plan { summary: summary.into(), ..Plan::default() };
        Self { plan, writes: Vec::new(), basis: Vec::new(), diffed_bytes: 0 }
    }

    /// Equal for two drafts only if they would do the same to the same things. Warnings may vary, as a hook's do.
    pub fn essence(&self) -> String {
        let Plan { summary, file_ops, config_ops, state_ops, has_breaking_changes, .. } = &self.plan;
        let files = Vec::from_iter(file_ops.iter().map(|it| (it.op, &it.path, &it.sha256)));
        json!([summary, files, config_ops, state_ops, has_breaking_changes, self.basis]).to_string()
    }

    /// Lists what turns `old` into `new`. Returns whether they differ.
    pub(crate) fn replace_files(&mut self, folder: &str, old: &Files, new: &Files) -> bool {
        for (path, content) in new {
            match old.get(path) {
                None => self.list(FileAction::Create, folder, path, &[], content),
                Some(before) if before != content => {
                    self.list(FileAction::Overwrite, folder, path, before, content);
                }
                Some(_) => {}
            }
        }
        for (path, before) in old.iter().filter(|(path, _)| !new.contains_key(*path)) {
            self.list(FileAction::Delete, folder, path, before, &[]);
            self.plan.has_breaking_changes = true;
        }
        old != new
    }

    fn list(&mut self, op: FileAction, folder: &str, path: &str, before: &[u8], after: &[u8]) {
        let (path, size) = (format!("{folder}/{path}"), before.len() + after.len());
        let is_diffed = size <= MAX_DIFFED_BYTES && self.diffed_bytes + size <= DIFFED_BYTES_IN_A_PLAN;
        self.diffed_bytes += if is_diffed { size } else { 0 };
        let diff = is_diffed.then(|| diff_lines(&path, before, after)).flatten().map(|diff| diff.unified);
        let content = if op == FileAction::Delete { before } else { after };
        self.plan.file_ops.push(FileOp { op, path, bytes: content.len(), sha256: sha256_hex(content), diff });
    }
}
