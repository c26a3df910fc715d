//! `lexicon.yaml`, as it is written.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::Deserialize;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    Not,
    None,
    Avoid,
    Must,
    Always,
    May,
    Required,
    Allowed,
    Banned,
    Skip,
    Needless,
    Ask,
    Unasked,
    Without,
    Unless,
    When,
    Instead,
    Reason,
    Joint,
    But,
    Before,
    After,
    With,
    Preposition,
    Be,
    Agent,
    Every,
    Filler,
    /// The rest are not in the file.
    Comma,
    Colon,
    /// A semicolon or a dash.
    Break,
    Content,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Rivals {
    pub of: String,
    pub about: String,
    /// One of `about` must be there, since these also have other jobs.
    pub needs_about: bool,
    /// Both directives must name what they are for.
    pub needs_subject: bool,
    /// A general choice and a narrower one can both hold.
    pub needs_same_subject: bool,
    pub is_degree: bool,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Lexicon {
    pub roles: BTreeMap<Role, String>,
    pub light_verbs: String,
    pub verbs: String,
    pub whole_acts: String,
    pub vague: String,
    pub synonyms: Vec<String>,
    pub scopes: BTreeMap<String, String>,
    pub subjects: String,
    pub rivals: Vec<Rivals>,
    pub at_most: String,
    pub at_least: String,
    pub beyond: String,
    pub numbers: String,
}

#[allow(clippy::expect_used, reason = "the file is compiled in, and every test reads it")]
pub static LEXICON: LazyLock<Lexicon> =
    LazyLock::new(|| serde_saphyr::from_str(include_str!("../lexicon.yaml")).expect("lexicon.yaml is wrong"));

pub fn entries(list: &str) -> impl Iterator<Item = &str> {
    list.split(',').map(str::trim).filter(|entry| !entry.is_empty())
}
