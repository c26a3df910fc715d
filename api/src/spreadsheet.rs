//! CSV that a spreadsheet opens as the text that it is.

use axum::body::Body;
use axum::response::Response;

use crate::downloads;
use crate::problem::{Problem, Result};

/// Without it Excel takes UTF-8 for the system's old encoding.
pub const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

pub fn rows<Row: IntoIterator<Item: AsRef<str>>>(rows: impl IntoIterator<Item = Row>) -> Result<Vec<u8>> {
    // Every text is quoted, so that a spreadsheet that splits at semicolons finds no cell inside one.
    let mut builder = csv::WriterBuilder::new();
    let mut writer = builder
        .quote_style(csv::QuoteStyle::NonNumeric)
        .terminator(csv::Terminator::CRLF)
        .from_writer(Vec::new());
    for row in rows {
        writer.write_record(row.into_iter().map(|cell| defused(cell.as_ref()))).map_err(Problem::internal)?;
    }
    writer.into_inner().map_err(Problem::internal)
}

pub fn download(name: &str, body: impl Into<Body>) -> Response {
    downloads::saved_as(name, downloads::inert(body.into(), "text/csv"))
}

/// What would be taken for a formula gets an apostrophe, also where a cell may be cut in two.
fn defused(cell: &str) -> String {
    let begins_formula = |part: &str| {
        part.trim_start_matches(|c: char| c.is_whitespace() || c == '"')
            .starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠'])
    };
    let parts = cell.split_inclusive([';', '\t', '\r', '\n']);
    parts.map(|part| if begins_formula(part) { format!("'{part}") } else { part.to_owned() }).collect()
}
