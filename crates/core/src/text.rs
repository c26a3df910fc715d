//! Making other people's text safe to store and to show.

use std::borrow::Cow;

/// Postgres cannot store NUL, so its picture stands in for it.
const NUL_PICTURE: &str = "\u{2400}";

pub fn storable(text: String) -> String {
    if text.contains('\0') { text.replace('\0', NUL_PICTURE) } else { text }
}

/// Reads bytes as UTF-8, or as what their byte order mark says.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

/// Whether decoded bytes were no text at all. A log with a stray NUL, or a file in an old encoding, still is.
pub fn is_binary(decoded: &str) -> bool {
    decoded.contains('\0') && decoded.contains(char::REPLACEMENT_CHARACTER)
}

/// Keeps at most `max_chars` characters, the last being an ellipsis if any were dropped.
pub fn shorten(text: &str, max_chars: usize) -> Cow<'_, str> {
    let mut starts = text.char_indices().map(|(at, _)| at).skip(max_chars.saturating_sub(1));
    match (starts.next(), starts.next()) {
        (Some(cut), Some(_)) => format!("{}…", text[..cut].trim_end()).into(),
        _ => text.into(),
    }
}

/// Text of any number of lines, or none.
pub fn prose(typed: &str, max_chars: usize) -> Result<String, String> {
    match typed.trim_start_matches('\u{feff}').trim().replace("\r\n", "\n") {
        text if text.chars().count() > max_chars => Err(format!("may have at most {max_chars} characters")),
        text => Ok(text),
    }
}

/// Replaces what a terminal would obey, rather than print, with visible stand-ins.
pub fn printable(text: &str) -> String {
    let stand_in = |c: char| match c {
        '\n' | '\t' => Some(c),
        '\r' => None,
        '\0'..='\x1f' => char::from_u32(0x2400 + u32::from(c)),
        '\x7f'..='\u{9f}' => Some(char::REPLACEMENT_CHARACTER),
        _ => Some(c),
    };
    text.chars().filter_map(stand_in).collect()
}

/// What [`mend_json`] does with `\u0000`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Nul {
    Keep,
    /// Turn it into U+2400, so that every string in the document is storable.
    Picture,
}

/// Rewrites the escapes that JSON allows and Rust's strings do not: a lone surrogate becomes U+FFFD.
///
/// Browsers and models produce them by cutting an emoji in half. Lengths are unchanged, so the
/// parser's error positions still fit the original.
pub fn mend_json(json: &[u8], nul: Nul) -> Cow<'_, [u8]> {
    let mut mended = Cow::Borrowed(json);
    let mut at = 0;
    while let Some(offset) = json.get(at..).and_then(|rest| memchr::memchr(b'\\', rest)) {
        at += offset;
        let (replacement, length) = match escaped_unit(json, at) {
            None => (None, 2),
            Some(0xD800..=0xDBFF) if matches!(escaped_unit(json, at + 6), Some(0xDC00..=0xDFFF)) => {
                (None, 12)
            }
            Some(0xD800..=0xDFFF) => (Some(br"\ufffd"), 6),
            Some(0) if nul == Nul::Picture => (Some(br"\u2400"), 6),
            Some(_) => (None, 6),
        };
        if let Some(replacement) = replacement {
            mended.to_mut()[at..at + length].copy_from_slice(replacement);
        }
        at += length;
    }
    mended
}

/// The UTF-16 unit of the `\uXXXX` escape that starts at `at`, if one does.
fn escaped_unit(json: &[u8], at: usize) -> Option<u32> {
    let digits = json.get(at..at + 6)?.strip_prefix(br"\u")?;
    digits.iter().try_fold(0, |unit, digit| Some(unit * 16 + char::from(*digit).to_digit(16)?))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn parse(json: &str, nul: Nul) -> String {
        serde_json::from_slice(&mend_json(json.as_bytes(), nul)).unwrap()
    }

    #[test]
    fn an_escaped_backslash_does_not_start_an_escape() {
        assert_eq!(parse(r#""\\u0000 \\ud800 \u0000""#, Nul::Picture), "\\u0000 \\ud800 ␀");
    }

    #[test]
    fn shortening_counts_characters() {
        assert_eq!(shorten("日本語です", 5), "日本語です");
        assert_eq!(shorten("日本語ですね", 5), "日本語で…");
    }

    #[test]
    fn escape_sequences_become_visible() {
        assert_eq!(printable("a\x1b[2Jb\r\n\u{9b}c\x07"), "a␛[2Jb\n\u{fffd}c␇");
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn any_utf16_parses_as_its_lossy_decoding(
            units in prop::collection::vec(prop_oneof![0..3u16, 0xD7FE..0xE002u16, any::<u16>()], 0..12),
        ) {
            let escapes: String = units.iter().map(|unit| format!("\\u{unit:04X}")).collect();
            let json = format!("\"{escapes}\"");
            let expected = String::from_utf16_lossy(&units);
            prop_assert_eq!(parse(&json, Nul::Picture), storable(expected.clone()));
            prop_assert_eq!(parse(&json, Nul::Keep), expected);
        }
    }
}
