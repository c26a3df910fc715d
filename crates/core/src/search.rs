//! Turning text into the words that are indexed, and a query into those that are looked up.
//!
//! Case, width and accents do not count. Scripts that put no spaces between words are indexed as
//! overlapping pairs of characters, so any part of a sentence can be found without a dictionary.

use std::collections::BTreeSet;
use std::ops::Range;

use serde::{Deserialize, Serialize};
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;
use utoipa::ToSchema;

pub const INDEXED_BYTES: usize = 100_000;
const MAX_WORD_BYTES: usize = 64;
/// A shorter word would be the beginning of too many others.
const MIN_PREFIX_CHARS: usize = 3;
const CHARS_BEFORE_HIT: usize = 40;
const SNIPPET_CHARS: usize = 200;

/// What the index holds for a text. They have only letters, digits and marks.
pub fn index_words(text: &str) -> BTreeSet<String> {
    let mut found = BTreeSet::new();
    for word in words(indexed_part(text)) {
        if word.is_unspaced {
            found.extend(pairs(&word.folded).map(str::to_owned));
        } else {
            found.insert(word.folded);
        }
    }
    found
}

/// A word to look up.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Term<'a> {
    pub word: &'a str,
    pub is_prefix: bool,
}

/// A piece of a snippet.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct SnippetPart {
    pub text: String,
    pub is_match: bool,
}

/// Words that must all occur, in any order.
pub struct Query(Vec<Word>);

impl Query {
    pub fn parse(typed: &str) -> Self {
        Self(words(typed).collect())
    }

    pub fn terms(&self) -> BTreeSet<Term<'_>> {
        let mut terms = BTreeSet::new();
        for word in &self.0 {
            match word.folded.chars().count() {
                chars @ 2.. if word.is_unspaced => {
                    terms.extend(
                        pairs(&word.folded).take(chars - 1).map(|word| Term { word, is_prefix: false }),
                    );
                }
                _ => terms.extend([Term { word: &word.folded, is_prefix: word.matches_beginnings() }]),
            }
        }
        terms
    }

    /// The text around its first match, on one line. `None` if it lacks a word, as it may although the
    /// index has all of that word's pairs.
    pub fn snippet(&self, text: &str) -> Option<Vec<SnippetPart>> {
        let text = indexed_part(text);
        let (mut is_found, mut hits) = (vec![false; self.0.len()], Vec::new());
        for word in words(text) {
            for (wanted, is_found) in self.0.iter().zip(&mut is_found) {
                let before = hits.len();
                hits.extend(word.find(wanted, text));
                *is_found |= hits.len() > before;
            }
        }
        hits.sort_unstable_by_key(|hit| hit.start);
        let first = hits.first().filter(|_| !is_found.contains(&false))?.start;
        let start = text[..first].char_indices().nth_back(CHARS_BEFORE_HIT).map_or(0, |(at, _)| at);
        let start =
            text[start..first].find(' ').filter(|_| start > 0).map_or(start, |space| start + space + 1);
        let end = text[start..].char_indices().nth(SNIPPET_CHARS).map_or(text.len(), |(at, _)| start + at);

        let (mut parts, mut at) = (Vec::new(), start);
        add_part(&mut parts, if start > 0 { "…" } else { "" }, false);
        for hit in hits.into_iter().take_while(|hit| hit.start < end) {
            let hit = hit.start.max(at)..hit.end.clamp(at, end);
            add_part(&mut parts, &text[at..hit.start], false);
            add_part(&mut parts, &text[hit.clone()], true);
            at = hit.end;
        }
        add_part(&mut parts, text[at..end].trim_end(), false);
        add_part(&mut parts, if end < text.len() { "…" } else { "" }, false);
        Some(parts)
    }
}

fn add_part(parts: &mut Vec<SnippetPart>, raw: &str, is_match: bool) {
    let mut chars: Vec<char> = raw.chars().map(|c| if c.is_whitespace() { ' ' } else { c }).collect();
    chars.dedup_by(|a, b| (*a, *b) == (' ', ' '));
    match parts.last_mut() {
        _ if chars.is_empty() => {}
        Some(last) if last.is_match == is_match => last.text.extend(chars),
        _ => parts.push(SnippetPart { text: chars.into_iter().collect(), is_match }),
    }
}

struct Word {
    range: Range<usize>,
    folded: String,
    /// It is a whole run of a script such as Chinese or Thai.
    is_unspaced: bool,
}

impl Word {
    fn matches_beginnings(&self) -> bool {
        self.is_unspaced || self.folded.chars().count() >= MIN_PREFIX_CHARS
    }

    /// Where `wanted` is in this word, as ranges of the text.
    fn find(&self, wanted: &Word, text: &str) -> Vec<Range<usize>> {
        let original = &text[self.range.clone()];
        if !self.is_unspaced || !wanted.is_unspaced {
            let begins = wanted.matches_beginnings() && self.folded.starts_with(&wanted.folded);
            return (begins || self.folded == wanted.folded)
                .then(|| self.range.clone())
                .into_iter()
                .collect();
        }
        let found = self.folded.match_indices(&wanted.folded);
        if original == self.folded {
            found.map(|(at, word)| self.range.start + at..self.range.start + at + word.len()).collect()
        } else {
            found.take(1).map(|_| self.range.clone()).collect()
        }
    }
}

fn indexed_part(text: &str) -> &str {
    &text[..text.floor_char_boundary(INDEXED_BYTES)]
}

fn words(text: &str) -> impl Iterator<Item = Word> {
    let mut chars = text.char_indices().peekable();
    let runs = std::iter::from_fn(move || {
        let (start, first) = chars.find(|(_, c)| c.is_alphanumeric())?;
        let is_unspaced = is_of_unspaced_script(first);
        let goes_on = |c: char| is_mark(c) || c.is_alphanumeric() && is_of_unspaced_script(c) == is_unspaced;
        while chars.next_if(|(_, c)| goes_on(*c)).is_some() {}
        let range = start..chars.peek().map_or(text.len(), |(at, _)| *at);
        let mut folded = fold(&text[range.clone()]);
        if !is_unspaced {
            folded.truncate(folded.floor_char_boundary(MAX_WORD_BYTES));
        }
        Some(Word { range, folded, is_unspaced })
    });
    runs.filter(|word| !word.folded.is_empty())
}

/// Each character with the next, and the last alone. So every character begins a pair.
fn pairs(run: &str) -> impl Iterator<Item = &str> {
    run.char_indices().map(|(at, _)| {
        let rest = &run[at..];
        &rest[..rest.char_indices().nth(2).map_or(rest.len(), |(end, _)| end)]
    })
}

/// The form in which two spellings of a word are equal.
pub fn fold(word: &str) -> String {
    if word.is_ascii() {
        return word.to_ascii_lowercase();
    }
    // Latin, Greek and Cyrillic accents, and Hebrew and Arabic vowel points. Elsewhere a mark makes another letter.
    let is_optional = |c: char| matches!(c, '\u{300}'..='\u{36f}' | '\u{591}'..='\u{5c7}' | '\u{64b}'..='\u{65f}' | '\u{fe00}'..='\u{fe0f}');
    let bare: String =
        word.nfkd().filter(|c| (c.is_alphanumeric() || is_mark(*c)) && !is_optional(*c)).collect();
    // The way through capitals joins ß with ss, and the two forms of sigma.
    bare.to_uppercase().chars().flat_map(char::to_lowercase).nfc().collect()
}

fn is_mark(c: char) -> bool {
    !c.is_ascii() && is_combining_mark(c)
}

/// Thai, Lao, Tibetan, Burmese, Khmer, Korean (whose particles cling to their words), Japanese and Chinese.
fn is_of_unspaced_script(c: char) -> bool {
    matches!(c,
        '\u{e00}'..='\u{109f}' | '\u{1100}'..='\u{11ff}' | '\u{1780}'..='\u{17ff}' | '\u{2e80}'..='\u{9fff}'
        | '\u{ac00}'..='\u{d7ff}' | '\u{f900}'..='\u{faff}' | '\u{ff66}'..='\u{ffdc}' | '\u{20000}'..='\u{3ffff}')
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn is_in_index(query: &Query, text: &str) -> bool {
        let index = index_words(text);
        let has = |term: &Term<'_>| {
            index.iter().any(|it| it == term.word || term.is_prefix && it.starts_with(term.word))
        };
        query.terms().iter().all(has)
    }

    /// The snippet with its matches in brackets.
    fn search(typed: &str, text: &str) -> Option<String> {
        let query = Query::parse(typed);
        let parts = query.snippet(text).filter(|_| is_in_index(&query, text))?;
        Some(
            parts
                .iter()
                .map(|part| if part.is_match { format!("[{}]", part.text) } else { part.text.clone() })
                .collect(),
        )
    }

    #[test]
    fn a_word_is_found_however_it_is_written() {
        let cases = [
            ("DEPLOY tax", "Tax\n\n deployment_id", Some("[Tax] [deployment]_id")),
            ("cafe", "au Cafe\u{301}!", Some("au [Cafe\u{301}]!")),
            ("strasse", "Straße", Some("[Straße]")),
            ("ΟΔΟΣ", "οδός", Some("[οδός]")),
            ("api", "ＡＰＩ", Some("[ＡＰＩ]")),
            ("データベース", "このデータベースは速い", Some("この[データベース]は速い")),
            ("ﾃﾞｰﾀ", "データ", Some("[データ]")),
            ("库", "数据库", Some("数据[库]")),
            ("rust 数据", "用Rust写数据库", Some("用[Rust]写[数据]库")),
            ("서울", "서울에서", Some("[서울]에서")),
            ("ภาษา", "ฉันชอบภาษาไทย", Some("ฉันชอบ[ภาษา]ไทย")),
            ("हिन्दी", "यह हिन्दी है", Some("यह [हिन्दी] है")),
            ("كتب", "كَتَبَ", Some("[كَتَبَ]")),
            ("数据库", "数据，据库", None),
            ("tax refund", "tax", None),
            ("go", "going", None),
        ];
        for (typed, text, expected) in cases {
            assert_eq!(search(typed, text).as_deref(), expected, "{typed}");
        }
    }

    #[test]
    fn a_snippet_is_short_and_only_the_start_of_a_text_counts() {
        let filler = "filler ".repeat(10_000);
        let snippet = search("needle", &format!("{filler}needle {filler}late")).unwrap();
        assert!(
            snippet.starts_with("…filler") && snippet.contains("[needle]") && snippet.len() < 220,
            "{snippet}"
        );
        assert_eq!(search("late", &format!("{filler}{filler}late")), None);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn any_text_finds_itself_and_its_words_need_no_escaping(text in "(\\PC|[ a-cé数据ｶﾞ\u{301}ิ'\\\\]){0,40}") {
            prop_assert!(index_words(&text).iter().all(|word| !word.contains(['\'', '\\', ' '])));
            prop_assert!(index_words(&text).is_empty() || search(&text, &text).is_some());
        }
    }
}
