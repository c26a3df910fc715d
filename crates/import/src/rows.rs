//! The rows of one conversation that a person sees, within its budget.

use std::collections::HashMap;

use chrono::{DateTime, Utc};
use serde::Deserialize;
use serde_json::Value;
use stoa_core::imports::{MAX_ROWS, MAX_TEXT_BYTES, SourceMessage, SourceResult};
use stoa_core::messages::{MessageRole, ToolCall};

use crate::cells::{Cells, parse, time};
use crate::content;

pub const COLUMNS: &[&str] = &[
    "id", "session_id", "role", "content", "tool_call_id", "tool_calls", "tool_name", "timestamp",
    "reasoning", "reasoning_content", "active", "compacted", "_compressed_summary", "display_kind",
    "display_metadata",
];

const OPENINGS: [&str; 2] =
    ["[CONTEXT COMPACTION — REFERENCE ONLY] Earlier turns were compacted", "[CONTEXT SUMMARY]:"];
const END: &str = "--- END OF CONTEXT SUMMARY — respond to the message below, not the summary above ---";
const PRIOR: &str = "[PRIOR CONTEXT — for reference only; not a new message]";
const BELOW: &str = "[END OF PRIOR CONTEXT — COMPACTION SUMMARY BELOW]";

pub struct Row {
    pub message: SourceMessage,
    /// As it was stored, which a copy may share with its original.
    pub timestamp: Option<f64>,
}

/// A row, or a summary with the words that its row carried.
pub enum Entry {
    Plain(Row),
    Summary { summary: Row, words: Option<Row>, words_come_first: bool },
}

pub struct Rows {
    entries: Vec<Entry>,
    count: usize,
    bytes: usize,
    last_time: DateTime<Utc>,
    names_of_calls: HashMap<String, String>,
}

impl Rows {
    pub fn beginning_at(start: DateTime<Utc>) -> Self {
        Self { entries: Vec::new(), count: 0, bytes: 0, last_time: start, names_of_calls: HashMap::new() }
    }

    /// Counts rows that are about to be added. Those that are empty or hidden count too.
    pub fn reserve(&mut self, rows: usize) -> Result<(), String> {
        self.count += rows;
        if self.count > MAX_ROWS { Err(format!("It has more than {MAX_ROWS} rows.")) } else { Ok(()) }
    }

    pub fn add(&mut self, cells: &impl Cells) -> Result<(), String> {
        let role = match cells.raw("role").as_deref() {
            Some("user") => MessageRole::User,
            Some("assistant") => MessageRole::Assistant,
            Some("tool" | "function") => MessageRole::Tool,
            Some("session_meta") => return Ok(()),
            _ => MessageRole::System,
        };
        if cells.number("active") == Some(0.0) && !cells.flag("compacted") || is_for_the_model(cells) {
            return Ok(());
        }
        let timestamp = cells.number("timestamp");
        self.last_time = timestamp.and_then(time).unwrap_or(self.last_time);
        let mut message = SourceMessage::plain(role, content::text_of(cells), self.last_time);
        message.reasoning = cells.text("reasoning").or_else(|| cells.text("reasoning_content"));
        if role == MessageRole::Assistant {
            message.tool_calls = calls_in(&cells.json("tool_calls"));
            self.names_of_calls
                .extend(message.tool_calls.iter().map(|call| (call.id.clone(), call.name.clone())));
        } else if role == MessageRole::Tool {
            message.result = Some(self.result(cells, &message.text));
        }
        self.bytes += message.size();
        if self.bytes > MAX_TEXT_BYTES {
            return Err(format!("It has more than {} MB of text.", MAX_TEXT_BYTES / 1_000_000));
        }

        let opens = |text: &str| OPENINGS.iter().any(|opening| text.trim_start().starts_with(opening));
        let looks_like_summary = matches!(role, MessageRole::User | MessageRole::Assistant)
            && (opens(&message.text) || message.text.split_once(BELOW).is_some_and(|(_, rest)| opens(rest)));
        // Rows from before the flag's column was added have it as 0.
        if cells.flag("_compressed_summary") || looks_like_summary {
            self.entries.push(split_summary(message, timestamp));
        } else if cells.raw("display_kind").as_deref() != Some("hidden") {
            self.entries.push(Entry::Plain(Row { message, timestamp }));
        }
        Ok(())
    }

    pub fn finish(self) -> Vec<Entry> {
        self.entries
    }

    /// No column marks a failure, but most results are JSON that does.
    fn result(&self, cells: &impl Cells, text: &str) -> SourceResult {
        #[derive(Default, Deserialize)]
        #[serde(default)]
        struct Envelope {
            error: Value,
            success: Value,
            exit_code: Value,
        }
        let envelope: Envelope =
            Some(text).filter(|it| it.starts_with('{')).and_then(parse).unwrap_or_default();
        let exit_code = envelope.exit_code.as_i64().and_then(|code| code.try_into().ok());
        let has_error = !envelope.error.is_null() && envelope.error != "" && envelope.error != false;
        let call_id = cells.text("tool_call_id");
        let name = cells.text("tool_name").or_else(|| self.names_of_calls.get(call_id.as_ref()?).cloned());
        SourceResult {
            name: name.or_else(|| cells.text("name")).unwrap_or_else(|| "tool".into()),
            failed: has_error || envelope.success == false || exit_code.is_some_and(|code| code != 0),
            call_id,
            exit_code,
        }
    }
}

fn is_for_the_model(cells: &impl Cells) -> bool {
    match cells.json("display_metadata") {
        Value::String(inner) => parse::<Value>(&inner).is_some_and(|it| it.flag("model_only")),
        metadata => metadata.flag("model_only"),
    }
}

fn calls_in(list: &Value) -> Vec<ToolCall> {
    let call = |entry: &Value| {
        let function = if entry["function"].is_object() { &entry["function"] } else { entry };
        ToolCall {
            id: entry.text("call_id").or_else(|| entry.text("id")).unwrap_or_default(),
            name: function.text("name").unwrap_or_default(),
            arguments: function.text("arguments").unwrap_or_default(),
        }
    };
    list.as_array().into_iter().flatten().filter(|entry| entry.is_object()).map(call).collect()
}

/// Hermes merges a summary into the next row when their roles would otherwise repeat.
fn split_summary(row: SourceMessage, timestamp: Option<f64>) -> Entry {
    let text = row.text.as_str();
    let is_merged_before = !OPENINGS.iter().any(|opening| text.trim_start().starts_with(opening));
    let (before, rest) = text.split_once(BELOW).filter(|_| is_merged_before).unwrap_or(("", text));
    let before = before.trim().trim_start_matches(PRIOR).trim();
    let (summary, after) = rest.split_at(rest.find(END).map_or(rest.len(), |at| at + END.len()));
    let words =
        [before, after.trim()].into_iter().filter(|it| !it.is_empty()).collect::<Vec<_>>().join("\n\n");

    // Results must follow their calls, with no summary between.
    let words_come_first = !before.is_empty() && row.tool_calls.is_empty();
    let summary = SourceMessage {
        summary_keeps: Some(0),
        ..SourceMessage::plain(row.role, summary.trim().to_owned(), row.created_at)
    };
    let has_words = !words.is_empty() || !row.tool_calls.is_empty();
    Entry::Summary {
        summary: Row { message: summary, timestamp },
        words: has_words.then_some(Row { message: SourceMessage { text: words, ..row }, timestamp }),
        words_come_first,
    }
}
