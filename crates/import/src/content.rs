//! A message's text, from the ways in which Hermes stores it.

use serde_json::Value;

use crate::cells::{Cells, parse};

const STRUCTURED: &str = "\0json:";
const TEXTS: [&str; 3] = ["text", "input_text", "output_text"];
const PICTURES: [&str; 3] = ["image_url", "input_image", "image"];

pub fn text_of(cells: &impl Cells) -> String {
    let stored = cells.raw("content").unwrap_or_default();
    let marked =
        stored.strip_prefix(STRUCTURED).or(Some(&*stored).filter(|_| cells.is_structured("content")));
    let text = match marked {
        Some(json) => parse(json).and_then(|value| of_structure(&value)).unwrap_or_else(|| json.to_owned()),
        None => of_old_parts(&stored).unwrap_or_else(|| stored.into_owned()),
    };
    stoa_core::text::storable(text)
}

fn of_structure(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.clone()),
        Value::Object(object) if object.contains_key("_multimodal") => {
            value.text("text_summary").or_else(|| of_parts(&value["content"], |_| true))
        }
        _ => of_parts(value, |_| true),
    }
}

/// Nothing marks these as parts, so a tool's own list of typed objects must not pass for them.
fn of_old_parts(stored: &str) -> Option<String> {
    let list = parse(Some(stored).filter(|it| it.trim_start().starts_with('['))?)?;
    of_parts(&list, |part| {
        let kind = part["type"].as_str().unwrap_or_default();
        PICTURES.contains(&kind) || TEXTS.contains(&kind) && part["text"].is_string()
    })
}

fn of_parts(list: &Value, is_known: impl Fn(&Value) -> bool) -> Option<String> {
    let parts = list.as_array().filter(|parts| !parts.is_empty())?;
    let mut lines = Vec::new();
    for part in parts {
        let kind = part["type"].as_str().filter(|_| is_known(part))?;
        if PICTURES.contains(&kind) {
            lines.push("[image]");
        } else if TEXTS.contains(&kind) {
            lines.extend(part["text"].as_str());
        }
    }
    Some(lines.join("\n"))
}
