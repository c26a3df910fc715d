//! Keeping secrets out of what tools return.
//!
//! It guards against accidents, such as `env` or a verbose client. A command that means to can still
//! rewrite a secret into a form that is not known here.

use std::collections::BTreeSet;

use aho_corasick::{AhoCorasick, MatchKind};
use base64::Engine;
use base64::prelude::BASE64_STANDARD_NO_PAD;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use secrecy::{ExposeSecret, SecretString};
use stoa_core::network::MIN_SECRET_CHARS;

const STAND_IN: &[u8] = b"[secret]";
/// A shorter piece of a secret, or of its encoding, could be ordinary text.
const MIN_PIECE_BYTES: usize = 12;
const MAX_CUT_SECRET_BYTES: usize = 256;
const URL_ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~');

#[derive(Default)]
pub struct Mask {
    forms: BTreeSet<String>,
    finder: Option<AhoCorasick>,
}

impl Mask {
    pub fn add<'a>(&mut self, secrets: impl IntoIterator<Item = &'a SecretString>) {
        let known = self.forms.len();
        let secrets = secrets.into_iter().map(ExposeSecret::expose_secret);
        self.forms
            .extend(secrets.filter(|secret| secret.chars().count() >= MIN_SECRET_CHARS).flat_map(forms_of));
        if self.forms.len() > known {
            self.finder =
                AhoCorasick::builder().match_kind(MatchKind::LeftmostLongest).build(&self.forms).ok();
        }
    }

    /// Whether a model that was shown `before` is about to write the stand-in over a secret in it.
    pub fn would_be_overwritten(&self, before: &[u8], after: &[u8]) -> bool {
        let stand_ins = |text| memchr::memmem::find_iter(text, STAND_IN).count();
        self.finder.as_ref().is_some_and(|finder| finder.is_match(before))
            && stand_ins(after) > stand_ins(before)
    }

    pub fn text(&self, text: String) -> String {
        match &self.finder {
            Some(finder) if finder.is_match(&text) => self.piece(text.as_bytes(), true).0,
            _ => text,
        }
    }

    /// As much of a stream's next bytes as can be shown, and how many that took. Unless they are its last,
    /// what may be the start of a secret or of a character is left for the next time.
    pub fn piece(&self, bytes: &[u8], is_last: bool) -> (String, usize) {
        let (mut masked, mut at) = (Vec::with_capacity(bytes.len()), 0);
        for found in self.finder.iter().flat_map(|finder| finder.find_iter(bytes)) {
            masked.extend_from_slice(&bytes[at..found.start()]);
            masked.extend_from_slice(STAND_IN);
            at = found.end();
        }
        let rest = &bytes[at..];
        let kept = if is_last { rest } else { whole_characters(&rest[..rest.len() - self.unfinished(rest)]) };
        masked.extend_from_slice(kept);
        (String::from_utf8_lossy(&masked).into_owned(), at + kept.len())
    }

    /// The length of the longest end of `bytes` with which a secret begins.
    fn unfinished(&self, bytes: &[u8]) -> usize {
        let overlap = |form: &String| {
            (1..=form.len().min(bytes.len()))
                .rev()
                .find(|length| bytes.ends_with(&form.as_bytes()[..*length]))
        };
        self.forms.iter().filter_map(overlap).max().unwrap_or(0)
    }
}

fn whole_characters(bytes: &[u8]) -> &[u8] {
    &bytes[..bytes.len() - bytes.utf8_chunks().last().map_or(0, |chunk| chunk.invalid().len())]
}

fn forms_of(secret: &str) -> Vec<String> {
    let in_json = serde_json::Value::from(secret).to_string();
    let whole =
        [secret, &in_json[1..in_json.len() - 1], &utf8_percent_encode(secret, URL_ESCAPED).to_string()]
            .map(str::to_owned);
    // Inside a Basic credential a secret may begin at any of the three places in a group of base64.
    let in_base64 = (0..3).map(|skipped| {
        let rest = &secret.as_bytes()[skipped..];
        BASE64_STANDARD_NO_PAD.encode(&rest[..rest.len() / 3 * 3])
    });
    // A key's lines, and the token in "Bearer token".
    let words = secret.split_whitespace().map(str::to_owned);
    // What is left where a tool has cut a long line.
    let cuts = secret
        .char_indices()
        .skip(1)
        .filter(|_| secret.len() <= MAX_CUT_SECRET_BYTES)
        .map(|(at, _)| secret.split_at(at));
    let remains = cuts.flat_map(|(start, end)| [format!("{start}…"), format!("…{end}")]);
    whole
        .into_iter()
        .chain(remains.filter(|piece| piece.len() >= MIN_PIECE_BYTES))
        .chain(in_base64.chain(words).filter(|piece| piece.len() >= MIN_PIECE_BYTES))
        .collect()
}

#[cfg(test)]
mod tests {
    use base64::prelude::BASE64_STANDARD;

    use super::*;

    const SECRET: &str = "tok/en \"é\" 0123456789abcdef";

    fn mask() -> Mask {
        let mut mask = Mask::default();
        mask.add([&SECRET.into()]);
        mask
    }

    #[test]
    fn a_secret_is_masked_wherever_a_stream_is_cut() {
        let (mask, stream) = (mask(), format!("é {SECRET}{SECRET} tok/e."));
        for cut in 0..stream.len() {
            let (first, taken) = mask.piece(&stream.as_bytes()[..cut], false);
            let (second, _) = mask.piece(&stream.as_bytes()[taken..], true);
            assert_eq!(first + &second, "é [secret][secret] tok/e.", "cut at {cut}");
        }
    }

    #[test]
    fn its_usual_encodings_are_masked_too() {
        assert_eq!(mask().text(serde_json::json!([SECRET]).to_string()), r#"["[secret]"]"#);
        assert_eq!(mask().text("?t=tok%2Fen%20%22%C3%A9%22%200123456789abcdef".into()), "?t=[secret]");
        for user in ["", "a:", "ab:", "abc:"] {
            let masked = mask().text(BASE64_STANDARD.encode(format!("{user}{SECRET}")));
            assert!(masked.contains("[secret]") && masked.len() <= 22, "{masked}");
        }
    }
}
