//! The text in a message. In JSON, the names of fields are no part of it.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::bytes::{Regex, RegexBuilder};
use serde_json::Value;
use stoa_core::messages::{MessageRole, Said};
use stoa_core::text::{Nul, mend_json};

/// Calls `take` with each piece of text. What an envelope says of the outcome comes as the word for it.
pub fn pieces(message: &Said, mut take: impl FnMut(&str)) {
    match Some(&message.text).filter(|_| message.role == MessageRole::Tool).and_then(|text| object(text)) {
        Some(result) => {
            strings(&result, &mut take);
            let has_error = !result["error"].is_null() && result["error"] != "" && result["error"] != false;
            if has_error {
                take("error");
            } else if result["success"] == true || result["exit_code"] == 0 {
                take("success");
            }
        }
        None => take(&message.text),
    }
    for call in &message.tool_calls {
        let arguments = object(&call.arguments).unwrap_or_else(|| call.arguments.as_str().into());
        strings(&arguments, &mut take);
        if arguments["background"] == true {
            take("background=true");
        }
    }
}

fn object(text: &str) -> Option<Value> {
    let json = Some(text).filter(|text| text.trim_ascii_start().starts_with('{'))?;
    serde_json::from_str(json).ok().or_else(|| match mend_json(json.as_bytes(), Nul::Keep) {
        Cow::Owned(mended) => serde_json::from_slice(&mended).ok(),
        Cow::Borrowed(_) => None,
    })
}

fn strings(value: &Value, take: &mut impl FnMut(&str)) {
    match value {
        Value::String(text) => take(text),
        Value::Array(items) => items.iter().for_each(|item| strings(item, take)),
        Value::Object(fields) => fields.values().for_each(|field| strings(field, take)),
        _ => {}
    }
}

/// A hash of each path in it. Tallies outlive their chats, and so keep no names.
pub fn paths(text: &str) -> impl Iterator<Item = u64> {
    #[allow(clippy::expect_used, reason = "the pattern is a constant")]
    static PATH: LazyLock<Regex> = LazyLock::new(|| {
        let pattern = r"(?:/home/|~|\./|/mnt/)[\w\x80-\xff./-]+\.(?:py|js|ts|tsx|jsx|css|html|md|json|yaml|yml|svg|sql|sh)";
        RegexBuilder::new(pattern).unicode(false).build().expect("the pattern is wrong")
    });
    // FNV-1a, which unlike the standard hasher is the same in every release.
    let hash = |hash: u64, byte: &u8| (hash ^ u64::from(*byte)).wrapping_mul(0x100_0000_01b3);
    PATH.find_iter(text.as_bytes()).map(move |path| path.as_bytes().iter().fold(0xcbf2_9ce4_8422_2325, hash))
}
