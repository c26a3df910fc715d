//! The values that a clause picks: one of several rivals, a limit, or a named tool for a job.

use crate::directives::{Context, Directive, concepts, sorted};
use crate::force::Force;
use crate::lexicon::{LEXICON, Role};
use crate::words::{Bound, Concept, Vocabulary, Word};

/// The most words in a statement such as "Package manager: pnpm", which has no verb to tell it by.
const MAX_BARE_WORDS: usize = 6;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Setting {
    /// A line of the lexicon's rivals.
    Rivals(usize),
    /// A number of this unit, or a version of this thing.
    Amount(Concept),
    /// Any named thing, for the job that `subject` says.
    Tool,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Choice {
    pub setting: Setting,
    /// A place among the rivals, a number's bits or a concept. Several are alternatives.
    pub values: Vec<u64>,
    pub is_at_least: Option<bool>,
    /// What it is the setting of. Nothing means of everything.
    pub subject: Vec<Concept>,
    /// All that its clause says.
    pub words: Vec<Concept>,
    pub scopes: u8,
    pub subjects: Vec<Concept>,
    pub exceptions: Vec<Concept>,
}

pub fn choices(
    clause: &[Word],
    directives: &[Directive],
    context: &Context,
    vocabulary: &Vocabulary,
) -> Vec<Choice> {
    let first = directives.first();
    let is_negative = first.is_some_and(|it| !it.force.is_positive())
        && !clause.iter().any(|word| word.role == Role::Without);
    let states = clause
        .iter()
        .any(|word| word.is(&[Role::Be, Role::Colon]) || word.sense.is_light || word.sense.bound.is_some());
    // "Indent with tabs" is a directive, and "Be brief" has too few words for one.
    let is_order = clause.first().is_some_and(|it| it.is_verb() || ["be", "always"].contains(&&*it.text))
        && !clause.iter().any(|it| it.is(&[Role::Not, Role::Ask, Role::Colon]));
    let is_bare = first.is_none()
        && !is_order
        && states
        && !clause.iter().any(|it| it.is(&[Role::Not, Role::Avoid, Role::Banned]))
        && clause.iter().filter(|word| word.role == Role::Content).count() <= MAX_BARE_WORDS;
    if first.map_or(!is_bare && !is_order || context.force == Some(Force::Forbidden), |it| {
        it.needs_approval.is_some()
    }) {
        return Vec::new();
    }
    let end = clause.iter().skip(1).position(|word| {
        word.is(&[Role::Instead, Role::Not, Role::Without])
            || &*word.text == "over" && clause[0].sense.is_light
    });
    let clause = &clause[..end.filter(|_| !is_negative).map_or(clause.len(), |at| at + 1)];
    let own_subjects = sorted(
        clause
            .iter()
            .filter(|it| it.sense.is_subject && it.sense.rivals.is_empty())
            .map(|it| it.sense.concept),
    );
    let blank = Choice {
        setting: Setting::Tool,
        values: Vec::new(),
        is_at_least: None,
        subject: Vec::new(),
        words: concepts(clause),
        scopes: Some(clause.iter().fold(0, |scopes, word| scopes | word.sense.scope))
            .filter(|it| *it != 0)
            .unwrap_or(context.scopes),
        subjects: if own_subjects.is_empty() {
            sorted(context.subjects.iter().copied())
        } else {
            own_subjects
        },
        exceptions: sorted(context.exceptions.iter().copied()),
    };
    let subject_without = |is_left_out: &dyn Fn(&Word) -> bool| {
        let kept = clause.iter().filter(|word| {
            !is_left_out(word)
                && !word.sense.is_subject
                && word.sense.number.is_none()
                && word.sense.bound.is_none()
        });
        sorted(concepts(&Vec::from_iter(kept.cloned())).into_iter().chain(context.conditions.iter().copied()))
    };
    let mut found = Vec::from_iter(amount(clause, is_negative).map(|(unit, number, is_at_least)| Choice {
        setting: Setting::Amount(unit),
        values: vec![number.to_bits()],
        is_at_least,
        subject: subject_without(&|word| word.sense.concept == unit),
        ..blank.clone()
    }));
    if is_negative || first.is_some_and(|it| it.force == Force::Allowed) {
        return found;
    }

    let lines = sorted(clause.iter().flat_map(|word| &word.sense.rivals).map(|(line, _)| *line as Concept));
    for line in lines.iter().map(|line| *line as usize) {
        let (rivals, about) = (&LEXICON.rivals[line], &vocabulary.about[line]);
        let place = |word: &Word| {
            word.sense.rivals.iter().find(|(other, _)| *other == line).map(|(_, place)| *place as u64)
        };
        let subject = subject_without(&|word| place(word).is_some() || about.contains(&word.sense.concept));
        let has_job = clause.iter().any(|word| about.first() == Some(&word.sense.concept));
        if (has_job || !rivals.needs_about)
            && !(rivals.needs_subject && subject.is_empty())
            && !(is_bare
                && (rivals.is_degree || !clause.iter().any(|word| about.contains(&word.sense.concept))))
        {
            found.push(Choice {
                setting: Setting::Rivals(line),
                values: clause.iter().filter_map(place).collect(),
                subject,
                ..blank.clone()
            });
        }
    }
    if let ([only], true) = (directives, found.is_empty()) {
        let names = Vec::from_iter(
            clause.iter().filter(|word| word.is_name && word.role == Role::Content && !word.sense.is_subject),
        );
        if let [name] = names[..]
            && (only.is_name && only.verb.is_none() || only.means == [name.sense.concept])
            && !only.is_conditional
        {
            let subject = subject_without(&|word| word.sense.concept == name.sense.concept);
            found.extend((!subject.is_empty()).then(|| Choice {
                values: vec![name.sense.concept.into()],
                subject,
                ..blank
            }));
        }
    }
    found
}

/// The unit, the number, and whether it is a floor or a ceiling. A clause with two numbers is left alone.
fn amount(clause: &[Word], is_negative: bool) -> Option<(Concept, f64, Option<bool>)> {
    let is_number = |at: &usize| clause[*at].sense.number.is_some() && clause[*at].role == Role::Content;
    let [at] = Vec::from_iter((0..clause.len()).filter(is_number))[..] else { return None };
    let is_unit = |word: &&Word| word.role == Role::Content && word.sense.bound.is_none();
    let version_of = at
        .checked_sub(1)
        .map(|at| &clause[at])
        .filter(|word| is_unit(word) && (word.is_name || word.sense.is_subject));
    let unit = version_of
        .or(clause.get(at + 1).filter(is_unit))
        .or_else(|| clause[..at].iter().rev().find(is_unit))?;
    let is_at_least = match (clause.iter().rev().find_map(|word| word.sense.bound), is_negative) {
        (Some(Bound::Beyond), true) | (Some(Bound::AtMost), false) => Some(false),
        (Some(Bound::Beyond | Bound::AtLeast), false) | (Some(Bound::AtMost), true) => Some(true),
        (None, false) => None,
        (None | Some(Bound::AtLeast), true) => return None,
    };
    Some((unit.sense.concept, clause[at].sense.number?, is_at_least))
}
