//! Each rule of the formats, on files that the tests write.

mod bounds;
mod conversations;
mod files;
mod homes;

use std::path::Path;

use stoa_core::imports::{ImportItem, SourceConversation, SourceRemark};
use stoa_testkit::Hermes;
use tempfile::TempDir;

use crate::{Options, Result};

const OPEN: &str = "[CONTEXT COMPACTION — REFERENCE ONLY] Earlier turns were compacted";
const END: &str = "--- END OF CONTEXT SUMMARY — respond to the message below, not the summary above ---";

fn hermes() -> (Hermes, TempDir) {
    let folder = TempDir::new().unwrap();
    (Hermes::create(folder.path()), folder)
}

fn try_read(path: &Path, options: Options) -> Result<Vec<ImportItem>> {
    let (mut items, options) = (Vec::new(), Options { scratch: std::env::temp_dir(), ..options });
    let read = crate::read_all(&[path], &options, |batch| {
        items.extend(batch.items);
        true
    });
    read.map(|()| items)
}

fn read(path: &Path) -> Vec<ImportItem> {
    try_read(path, Options::default()).unwrap()
}

fn refusal(path: &Path) -> String {
    try_read(path, Options::default()).unwrap_err().to_string()
}

macro_rules! only {
    ($items:expr, $variant:ident) => {
        Vec::from_iter($items.iter().filter_map(|item| match item {
            stoa_core::imports::ImportItem::$variant(it) => Some(it.clone()),
            _ => None,
        }))
    };
}
use only;

fn conversations(path: &Path) -> Vec<SourceConversation> {
    only!(read(path), Conversation)
}

/// Each message in short: its text, `call`, or `summary`.
fn outline(conversation: &SourceConversation) -> String {
    let short = conversation.messages.iter().map(|message| match () {
        () if message.summary_keeps.is_some() => "summary",
        () if message.text.is_empty() && !message.tool_calls.is_empty() => "call",
        () => &message.text,
    });
    Vec::from_iter(short).join(" ")
}

fn notes(remarks: &[SourceRemark]) -> String {
    remarks.iter().map(|it| format!("{}: {}\n", it.source_id, it.note)).collect()
}

fn summary(words: &str) -> String {
    format!("{OPEN} {words}\n{END}")
}
