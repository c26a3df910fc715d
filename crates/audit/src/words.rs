//! A sentence as words, each with its role and with a concept that its inflections and synonyms share.

use std::borrow::Cow;
use std::rc::Rc;

use foldhash::HashMap;
use rust_stemmers::{Algorithm, Stemmer};

use crate::lexicon::{LEXICON, Role, entries};
use crate::passages::CODE;

pub type Concept = u32;

const SPELLED_OUT: [(&str, &str); 15] = [
    ("’", "'"),
    ("%", " percent"),
    ("—", " ; "),
    ("–", " ; "),
    (" - ", " ; "),
    (" -- ", " ; "),
    ("N'T", "n't"),
    ("It's", "it's"),
    ("can't", "cannot"),
    ("won't", "will not"),
    ("n't", " not"),
    ("'re", " are"),
    ("it's", "it is"),
    ("there's", "there is"),
    ("'ll", ""),
];
/// The stemmer would make other words of these.
const NOT_INFLECTED: [&str; 4] = ["plotly", "production", "staging", "following"];
const IRREGULAR: [(&str, &str); 14] = [
    ("written", "write"),
    ("sent", "send"),
    ("kept", "keep"),
    ("built", "build"),
    ("made", "make"),
    ("given", "give"),
    ("shown", "show"),
    ("left", "leave"),
    ("taken", "take"),
    ("paid", "pay"),
    ("caught", "catch"),
    ("thrown", "throw"),
    ("rewritten", "rewrite"),
    ("overwritten", "overwrite"),
];

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Bound {
    AtMost,
    AtLeast,
    /// A ceiling when it is forbidden.
    Beyond,
}

/// What the lexicon says of a word or a phrase.
#[derive(Debug, Clone, Default)]
pub struct Sense {
    pub concept: Concept,
    pub is_verb: bool,
    pub is_light: bool,
    pub is_whole_act: bool,
    pub is_vague: bool,
    /// A bit for its scope.
    pub scope: u8,
    pub is_subject: bool,
    /// Each line of rivals that it is in, with its place there.
    pub rivals: Vec<(usize, usize)>,
    pub bound: Option<Bound>,
    pub number: Option<f64>,
}

#[derive(Debug, Clone)]
pub struct Word {
    /// In lower case. For a phrase, its first word.
    pub text: Rc<str>,
    pub role: Role,
    pub sense: Rc<Sense>,
    /// It is code, or has a capital in mid-sentence.
    pub is_name: bool,
}

impl Word {
    pub fn is(&self, roles: &[Role]) -> bool {
        roles.contains(&self.role)
    }

    pub fn is_verb(&self) -> bool {
        self.role == Role::Content && self.sense.is_verb && !self.is_name
    }
}

#[derive(Clone)]
struct Spelling {
    text: Rc<str>,
    id: u32,
    stem: u32,
}

pub struct Vocabulary {
    stemmer: Stemmer,
    spellings: HashMap<Rc<str>, Spelling>,
    stems: HashMap<String, u32>,
    /// By spellings' ids.
    roles: HashMap<Vec<u32>, Role>,
    /// By stems.
    senses: HashMap<Vec<u32>, Rc<Sense>>,
    /// The most words in a phrase that begins with a stem.
    longest: HashMap<u32, usize>,
    /// For each line of rivals, the concepts that only name its job.
    pub about: Vec<Vec<Concept>>,
}

impl Vocabulary {
    pub fn new() -> Self {
        let mut it = Self {
            stemmer: Stemmer::create(Algorithm::English),
            spellings: HashMap::default(),
            stems: HashMap::default(),
            roles: HashMap::default(),
            senses: HashMap::default(),
            longest: HashMap::default(),
            about: Vec::new(),
        };
        for (role, phrase) in
            LEXICON.roles.iter().flat_map(|(role, list)| entries(list).map(|phrase| (*role, phrase)))
        {
            let key = it.phrase(phrase).iter().map(|word| word.id).collect();
            it.roles.insert(key, role);
        }
        it.learn(&LEXICON.verbs, |sense| sense.is_verb = true);
        it.learn(&LEXICON.light_verbs, |sense| (sense.is_verb, sense.is_light) = (true, true));
        for list in LEXICON.synonyms.iter().chain(LEXICON.scopes.values()) {
            let first = it.sense_of(entries(list).next().unwrap_or_default()).clone();
            it.learn(list, |sense| {
                (sense.concept, sense.is_verb) = (first.concept, sense.is_verb || first.is_verb)
            });
        }
        it.learn(&LEXICON.whole_acts, |sense| (sense.is_whole_act, sense.is_verb) = (true, true));
        it.learn(&LEXICON.vague, |sense| sense.is_vague = true);
        LEXICON
            .scopes
            .values()
            .enumerate()
            .for_each(|(bit, list)| it.learn(list, |sense| sense.scope = 1 << bit));
        it.learn(&LEXICON.subjects, |sense| sense.is_subject = true);
        for (line, rivals) in LEXICON.rivals.iter().enumerate() {
            rivals
                .of
                .split('|')
                .enumerate()
                .for_each(|(place, list)| it.learn(list, |sense| sense.rivals.push((line, place))));
            let about = entries(&rivals.about).map(|phrase| it.sense_of(phrase).concept).collect();
            it.about.push(about);
        }
        for (list, bound) in [
            (&LEXICON.at_most, Bound::AtMost),
            (&LEXICON.at_least, Bound::AtLeast),
            (&LEXICON.beyond, Bound::Beyond),
        ] {
            it.learn(list, |sense| sense.bound = Some(bound));
        }
        entries(&LEXICON.numbers)
            .zip(0..)
            .for_each(|(word, value)| it.sense_of(word).number = Some(value.into()));
        it
    }

    pub fn concept(&mut self, phrase: &str) -> Concept {
        self.sense_of(phrase).concept
    }

    fn learn(&mut self, list: &str, teach: impl Fn(&mut Sense)) {
        entries(list).for_each(|phrase| teach(self.sense_of(phrase)));
    }

    fn sense_of(&mut self, phrase: &str) -> &mut Sense {
        let (key, concept) =
            (self.phrase(phrase).iter().map(|word| word.stem).collect(), self.senses.len() as Concept);
        Rc::make_mut(self.senses.entry(key).or_insert_with(|| Rc::new(Sense { concept, ..Sense::default() })))
    }

    fn phrase(&mut self, phrase: &str) -> Vec<Spelling> {
        let words = Vec::from_iter(phrase.split(' ').map(|word| self.spelling(word)));
        let longest = self.longest.entry(words[0].stem).or_default();
        *longest = words.len().max(*longest);
        words
    }

    fn spelling(&mut self, text: &str) -> Spelling {
        if let Some(known) = self.spellings.get(text) {
            return known.clone();
        }
        let regular = IRREGULAR.iter().find(|(form, _)| *form == text).map_or(text, |(_, plain)| plain);
        let next = self.stems.len() as u32;
        let stem = *self
            .stems
            .entry(if NOT_INFLECTED.contains(&text) {
                text.into()
            } else {
                self.stemmer.stem(regular).into_owned()
            })
            .or_insert(next);
        let spelling = Spelling { text: text.into(), id: self.spellings.len() as u32, stem };
        self.spellings.insert(spelling.text.clone(), spelling.clone());
        spelling
    }

    pub fn read(&mut self, sentence: &str) -> Vec<Word> {
        let (mut spellings, mut kinds) = (Vec::new(), Vec::new());
        each_token(sentence, |token, is_code| {
            let has_capital = token.contains(char::is_uppercase) && token.contains(char::is_lowercase);
            let follows_a_word =
                spellings.last().is_some_and(|last: &Spelling| last.text.contains(char::is_alphanumeric));
            kinds.push((is_code, is_code || has_capital && follows_a_word));
            let is_lower = token.bytes().all(|byte| byte.is_ascii_lowercase());
            spellings.push(if is_lower {
                self.spelling(token)
            } else {
                self.spelling(&token.to_lowercase())
            });
        });
        let (ids, stems): (Vec<_>, Vec<_>) = spellings.iter().map(|it| (it.id, it.stem)).unzip();
        let (mut words, mut at) = (Vec::new(), 0);
        while let Some(Spelling { text, stem, .. }) = spellings.get(at) {
            let ((is_code, is_name), longest) =
                (kinds[at], self.longest.get(stem).copied().unwrap_or(1).min(stems.len() - at));
            let role_of = |length: usize| self.roles.get(&ids[at..at + length]).copied().filter(|_| !is_code);
            let is_known = |length: &usize| {
                role_of(*length).is_some() || self.senses.contains_key(&stems[at..at + length])
            };
            let length = (2..=longest).rev().find(is_known).unwrap_or(1);
            let role = match &**text {
                "," => Role::Comma,
                ":" => Role::Colon,
                ";" => Role::Break,
                _ => role_of(length).unwrap_or(Role::Content),
            };
            let sense = self.senses.get(&stems[at..at + length]).cloned().unwrap_or_else(|| {
                let number = text
                    .replace(',', "")
                    .parse()
                    .ok()
                    .filter(|_| text.starts_with(|c: char| c.is_ascii_digit()));
                let sense =
                    Rc::new(Sense { concept: self.senses.len() as Concept, number, ..Sense::default() });
                self.senses.insert(stems[at..at + length].into(), sense.clone());
                sense
            });
            words.push(Word { text: text.clone(), role, sense, is_name });
            at += length;
        }
        words
    }
}

/// Words, and the marks `,`, `:` and `;`. What is in brackets is an aside and is left out, unless it is an exception.
fn each_token(sentence: &str, mut take: impl FnMut(&str, bool)) {
    let mut text = Cow::from(sentence);
    if sentence.contains(['’', '\'', '%', '—', '–', '-']) {
        for (short, long) in SPELLED_OUT {
            if text.contains(short) {
                text = text.replace(short, long).into();
            }
        }
    }
    let (mut start, mut is_code, mut is_aside) = (None, false, false);
    for (at, c) in text.char_indices().chain([(text.len(), ' ')]) {
        let next = text.get(at + c.len_utf8()..).and_then(|rest| rest.chars().next()).unwrap_or(' ');
        let joins = match c {
            '.' | '/' => next.is_alphanumeric(),
            ',' => {
                start.is_some_and(|start| text[start..at].ends_with(|c: char| c.is_ascii_digit()))
                    && next.is_ascii_digit()
            }
            '-' => {
                start.is_none_or(|start| text[start..].starts_with('-'))
                    && (next == '-' || next.is_alphabetic())
            }
            _ => c.is_alphanumeric() || c == '_',
        };
        if joins {
            start.get_or_insert(at);
            continue;
        }
        if let Some(start) = start.take().filter(|_| !is_aside) {
            take(&text[start..at], is_code);
        }
        match c {
            _ if CODE.contains(&c) => is_code = c == CODE[0],
            _ if is_code => {}
            '(' => {
                is_aside = !["except", "unless", "not ", "never ", "other than"]
                    .iter()
                    .any(|it| text[at + 1..].starts_with(it))
            }
            ')' => is_aside = false,
            ',' | ':' | ';' if !is_aside => take(&text[at..=at], false),
            _ => {}
        }
    }
}
