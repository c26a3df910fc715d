//! Cutting a response body into events.
//!
//! `sse-stream` does not serve here: it ends the stream at invalid UTF-8, has no size limit and
//! allocates for each event.

use std::borrow::Cow;

use stoa_core::text::storable;

use crate::ModelError;
use crate::draft::MAX_REPLY_BYTES;

const BYTE_ORDER_MARK: [u8; 3] = [0xEF, 0xBB, 0xBF];

pub(crate) struct Event<'a> {
    /// Empty if the server gave none.
    pub name: &'a str,
    /// Trimmed, and never empty.
    pub data: &'a str,
    /// Whether this is the entire body, from a server that did not stream.
    pub is_whole_body: bool,
}

/// Told by the first byte, since servers mislabel both kinds.
#[derive(Default, PartialEq)]
enum Format {
    #[default]
    Unknown,
    Events,
    Document,
}

#[derive(Default)]
pub(crate) struct Framer {
    format: Format,
    /// The start of a line whose end is in a later read.
    line: Vec<u8>,
    /// Whether the last line ended in CR, so that an LF next belongs to it.
    after_cr: bool,
    pending: PendingEvent,
}

impl Framer {
    pub fn push(
        &mut self,
        mut bytes: &[u8],
        on_event: &mut impl FnMut(Event<'_>) -> Result<(), ModelError>,
    ) -> Result<(), ModelError> {
        if self.format == Format::Unknown {
            let is_content = |byte: &u8| !byte.is_ascii_whitespace() && !BYTE_ORDER_MARK.contains(byte);
            let Some(start) = bytes.iter().position(is_content) else { return Ok(()) };
            bytes = &bytes[start..];
            self.format = match bytes[0] {
                b'{' | b'[' => Format::Document,
                b'<' => {
                    return Err(ModelError::transient(
                        "HTTP 200: a web page came instead of a model's reply",
                    ));
                }
                _ => Format::Events,
            };
        }
        if self.format == Format::Document {
            return append(&mut self.pending.data, bytes);
        }
        while let Some(end) = memchr::memchr2(b'\n', b'\r', bytes) {
            let completes_crlf = self.after_cr && end == 0 && self.line.is_empty() && bytes[end] == b'\n';
            self.after_cr = bytes[end] == b'\r';
            if !self.line.is_empty() {
                append(&mut self.line, &bytes[..end])?;
                self.pending.add_line(&self.line)?;
                self.line.clear();
            } else if end > 0 {
                self.pending.add_line(&bytes[..end])?;
            } else if !completes_crlf {
                self.pending.dispatch(false, on_event)?;
            }
            bytes = &bytes[end + 1..];
        }
        append(&mut self.line, bytes)
    }

    /// Delivers a last event that lacks its blank line. If it was cut, its JSON will not parse.
    pub fn finish(
        &mut self,
        on_event: &mut impl FnMut(Event<'_>) -> Result<(), ModelError>,
    ) -> Result<(), ModelError> {
        self.pending.add_line(&self.line)?;
        self.pending.dispatch(self.format == Format::Document, on_event)
    }
}

#[derive(Default)]
struct PendingEvent {
    name: Vec<u8>,
    data: Vec<u8>,
}

impl PendingEvent {
    fn add_line(&mut self, line: &[u8]) -> Result<(), ModelError> {
        if let Some(data) = line.strip_prefix(b"data:") {
            append(&mut self.data, data.strip_prefix(b" ").unwrap_or(data))?;
            self.data.push(b'\n');
        } else if let Some(name) = line.strip_prefix(b"event:") {
            name.trim_ascii().clone_into(&mut self.name);
        } else if let Some(error) = line.strip_prefix(b"error:") {
            // Older llama.cpp builds have a field of their own for errors.
            self.name = b"error".into();
            append(&mut self.data, error)?;
        }
        Ok(())
    }

    fn dispatch(
        &mut self,
        is_whole_body: bool,
        on_event: &mut impl FnMut(Event<'_>) -> Result<(), ModelError>,
    ) -> Result<(), ModelError> {
        let data = self.data.trim_ascii();
        if !data.is_empty() {
            on_event(Event { name: &decode(&self.name), data: &decode(data), is_whole_body })?;
        }
        self.name.clear();
        self.data.clear();
        Ok(())
    }
}

fn decode(bytes: &[u8]) -> Cow<'_, str> {
    match str::from_utf8(bytes) {
        Ok(text) if !text.contains('\0') => text.into(),
        _ => storable(String::from_utf8_lossy(bytes).into_owned()).into(),
    }
}

fn append(buffer: &mut Vec<u8>, bytes: &[u8]) -> Result<(), ModelError> {
    if buffer.len() + bytes.len() > MAX_REPLY_BYTES {
        return Err(ModelError::too_large());
    }
    buffer.extend_from_slice(bytes);
    Ok(())
}
