//! Finding every list's keywords in one pass over a text. `catalogue.yaml` explains how they are written.

use std::collections::BTreeMap;

use aho_corasick::{AhoCorasick, AhoCorasickKind};

const MAX_SPELLINGS: usize = 500;

#[derive(Clone, Copy, PartialEq)]
enum Edge {
    Any,
    NoLetter,
    NoWordCharacter,
    /// Part of a file's name must touch it.
    Joined,
}

/// One spelling of one part of a keyword.
struct Term {
    keyword: usize,
    part: usize,
    before: Edge,
    /// What must follow after white space.
    second_word: Option<String>,
    after: Edge,
}

/// Its parts come in order on one line. Most have one.
struct Keyword {
    list: usize,
    parts: usize,
}

pub struct Keywords {
    automaton: AhoCorasick,
    /// For each of the automaton's patterns.
    terms: Vec<Vec<Term>>,
    keywords: Vec<Keyword>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Hit {
    start: usize,
    keyword: usize,
    end: usize,
    part: usize,
}

impl Keywords {
    pub fn new<'a>(lists: impl Iterator<Item = &'a Vec<String>>) -> Result<Self, String> {
        let (mut terms, mut keywords) = (BTreeMap::<String, Vec<Term>>::new(), Vec::new());
        for (list, written) in lists.enumerate().flat_map(|(list, all)| all.iter().map(move |it| (list, it)))
        {
            for (part, written) in written.split(" ... ").enumerate() {
                let choices = written.split('{').skip(1).map(|group| group.split(',').count().max(2));
                if choices.fold(1, usize::saturating_mul) > MAX_SPELLINGS {
                    return Err(format!("{written:?} has more than {MAX_SPELLINGS} spellings"));
                }
                for spelling in expand(written) {
                    let (first_word, term) = Term::parse(&spelling, keywords.len(), part);
                    if first_word.is_empty() {
                        return Err(format!("{written:?} can be empty"));
                    }
                    terms.entry(first_word).or_default().push(term);
                }
            }
            keywords.push(Keyword { list, parts: written.split(" ... ").count() });
        }
        let mut builder = AhoCorasick::builder();
        builder.ascii_case_insensitive(true).kind(Some(AhoCorasickKind::DFA)).prefilter(false);
        let automaton = builder.build(terms.keys()).map_err(|error| error.to_string())?;
        Ok(Self { automaton, terms: terms.into_values().collect(), keywords })
    }

    /// Calls `found` with the list of each match.
    pub fn find(&self, text: &str, mut found: impl FnMut(usize)) {
        let (mut whole, mut parts) = (Vec::new(), Vec::new());
        for first_word in self.automaton.find_overlapping_iter(text) {
            for term in &self.terms[first_word.pattern()] {
                if let Some(end) = term.end_in(text, first_word.start(), first_word.end()) {
                    let hit = Hit { start: first_word.start(), keyword: term.keyword, end, part: term.part };
                    if self.keywords[term.keyword].parts == 1 { &mut whole } else { &mut parts }.push(hit);
                }
            }
        }
        self.join(text, parts, &mut whole);
        whole.sort_unstable();
        let mut free_from = BTreeMap::new();
        for hit in whole {
            let list = self.keywords[hit.keyword].list;
            let free_from = free_from.entry(list).or_insert(0);
            if hit.start >= *free_from {
                *free_from = hit.end;
                found(list);
            }
        }
    }

    /// A keyword of several parts matches once on a line, from its first part to the last of its last.
    fn join(&self, text: &str, mut parts: Vec<Hit>, whole: &mut Vec<Hit>) {
        parts.sort_unstable_by_key(|hit| (hit.keyword, hit.start));
        let are_neighbours = |a: &Hit, b: &Hit| {
            a.keyword == b.keyword && memchr::memchr(b'\n', &text.as_bytes()[a.start..b.start]).is_none()
        };
        for line in parts.chunk_by(are_neighbours) {
            let (last_part, mut so_far) = (self.keywords[line[0].keyword].parts - 1, None::<Hit>);
            for hit in line {
                so_far = match so_far {
                    None => Some(*hit).filter(|hit| hit.part == 0),
                    Some(it) if hit.start >= it.end && hit.part == last_part.min(it.part + 1) => {
                        Some(Hit { start: it.start, ..*hit })
                    }
                    unchanged => unchanged,
                };
            }
            whole.extend(so_far.filter(|hit| hit.part == last_part));
        }
    }
}

impl Term {
    fn parse(spelling: &str, keyword: usize, part: usize) -> (String, Self) {
        let words = spelling.trim_start_matches(['<', '*']).trim_end_matches('>');
        let edge = |mark: Option<char>, own: Option<char>| match mark {
            Some('<' | '>') => Edge::NoWordCharacter,
            Some('*') => Edge::Joined,
            _ if own.is_some_and(char::is_alphabetic) => Edge::NoLetter,
            _ => Edge::Any,
        };
        let before = edge(spelling.chars().next(), words.chars().next());
        let after = edge(spelling.chars().next_back(), words.chars().next_back());
        let (first, second) =
            words.split_once(" _ ").map_or((words, None), |(first, second)| (first, Some(second)));
        (first.to_lowercase(), Self { keyword, part, before, second_word: second.map(str::to_owned), after })
    }

    fn end_in(&self, text: &str, start: usize, mut end: usize) -> Option<usize> {
        if !self.before.allows(text[..start].chars().next_back()) {
            return None;
        }
        if let Some(word) = &self.second_word {
            let rest = Some(text[end..].trim_start()).filter(|rest| rest.len() < text.len() - end)?;
            rest.get(..word.len()).filter(|it| it.eq_ignore_ascii_case(word))?;
            end = text.len() - rest.len() + word.len();
        }
        if self.after == Edge::NoLetter && text[end..].starts_with(['s', 'S']) {
            end += 1;
        }
        self.after.allows(text[end..].chars().next()).then_some(end)
    }
}

impl Edge {
    fn allows(self, neighbour: Option<char>) -> bool {
        match self {
            Self::Any => true,
            Self::NoLetter => !neighbour.is_some_and(char::is_alphabetic),
            Self::NoWordCharacter => !neighbour.is_some_and(|c| c.is_alphanumeric() || c == '_'),
            Self::Joined => neighbour.is_some_and(|c| c.is_ascii_alphanumeric() || "_-.".contains(c)),
        }
    }
}

fn expand(written: &str) -> Vec<String> {
    let Some((before, (choices, after))) =
        written.split_once('{').and_then(|(it, rest)| Some((it, rest.split_once('}')?)))
    else {
        return vec![written.to_owned()];
    };
    choices.split(',').flat_map(|choice| expand(&format!("{before}{choice}{after}"))).collect()
}
