//! All that client commands print goes through here, so that nobody's text can steer a terminal.

use std::io::{Write, stderr, stdout};

use anyhow::Result;
use comfy_table::{Table, presets};
use serde::Serialize;
use serde_json::Value;
use stoa_core::text::{printable, shorten};

const CELL_CHARS: usize = 80;

#[derive(Clone, Copy, clap::Args)]
pub struct Json {
    /// Print JSON
    #[arg(long)]
    pub json: bool,
}

impl Json {
    pub fn or_line(self, value: &impl Serialize, words: impl AsRef<str>) -> Result<()> {
        if self.json { json(value) } else { line(words) }
    }
}

/// As text. Null is nothing.
pub fn field(object: &Value, name: &str) -> String {
    match &object[name] {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        other => other.to_string(),
    }
}

/// A time, to the minute.
pub fn minute(object: &Value, name: &str) -> String {
    let time = field(object, name).parse::<chrono::DateTime<chrono::Utc>>();
    time.map(|it| it.format("%Y-%m-%d %H:%M").to_string()).unwrap_or_default()
}

pub fn text(text: &str) -> Result<()> {
    stdout().write_all(printable(text).as_bytes())?;
    Ok(stdout().flush()?)
}

pub fn line(line: impl AsRef<str>) -> Result<()> {
    text(&format!("{}\n", line.as_ref()))
}

pub fn table<const N: usize>(heading: [&str; N], rows: impl Iterator<Item = [String; N]>) -> Result<()> {
    let mut table = Table::new();
    table
        .load_style(presets::NOTHING)
        .set_header(heading)
        .add_rows(rows.map(|row| row.map(|cell| printable(&cell))));
    if table.is_empty() {
        note("There are none.");
        return Ok(());
    }
    for column in table.column_iter_mut() {
        column.set_padding((0, 2));
    }
    line(table.trim_fmt())
}

/// The start of a text, on one line.
pub fn cell(text: &str) -> String {
    shorten(&Vec::from_iter(text.split_whitespace()).join(" "), CELL_CHARS).into_owned()
}

/// For the person, and not part of the result.
pub fn note(note: impl AsRef<str>) {
    let _ = writeln!(stderr(), "{}", printable(note.as_ref()));
}

pub fn json(value: &impl Serialize) -> Result<()> {
    let mut escaped = String::new();
    // JSON escapes the first block of control characters, and leaves the second as it is.
    for c in serde_json::to_string_pretty(value)?.chars() {
        match c {
            '\x7f'..='\u{9f}' => escaped.push_str(&format!("\\u{:04x}", u32::from(c))),
            _ => escaped.push(c),
        }
    }
    line(escaped)
}
