//! All that client commands print goes through here, so that nobody's text can steer a terminal.

use std::io::{Write, stderr, stdout};

use anyhow::Result;
use serde::Serialize;
use stoa_core::text::printable;

pub fn text(text: &str) -> Result<()> {
    stdout().write_all(printable(text).as_bytes())?;
    Ok(stdout().flush()?)
}

pub fn line(line: impl AsRef<str>) -> Result<()> {
    text(&format!("{}\n", line.as_ref()))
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
