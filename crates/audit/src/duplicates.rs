//! Directives that several files repeat, in the same words or with one more.

use std::collections::BTreeMap;

use foldhash::HashMap;
use stoa_core::audit::{Confidence, Finding, FindingCategory, Severity};

use crate::Statement;
use crate::directives::sorted;
use crate::findings::finding;
use crate::words::Concept;

/// "Run it." is not worth sharing.
const MIN_CONCEPTS: usize = 2;
const MIN_WORDS: usize = 4;
/// In a shorter one, a further word changes the meaning.
const MIN_FOR_NEAR: usize = 4;

pub fn among(statements: &[Statement<'_>]) -> Vec<Finding> {
    let is_long_enough = |it: &&Statement<'_>| {
        it.wording.len() >= MIN_CONCEPTS && it.place.text.split(' ').count() >= MIN_WORDS
    };
    let worded = Vec::from_iter(
        statements.iter().filter(is_long_enough).map(|it| (sorted(it.wording.iter().copied()), it)),
    );
    let mut firsts: HashMap<&[Concept], usize> = HashMap::default();
    worded.iter().enumerate().for_each(|(number, (wording, _))| _ = firsts.entry(wording).or_insert(number));

    let mut groups: BTreeMap<usize, Vec<&Statement<'_>>> = BTreeMap::new();
    for (wording, statement) in &worded {
        let is_of_the_same_force = |number: &&usize| {
            let force = |it: &Statement<'_>| {
                it.directives.first().map(|first| {
                    (
                        first.force.is_positive(),
                        first.needs_approval,
                        first.scopes * u8::from(first.names_scope),
                    )
                })
            };
            force(worded[**number].1) == force(statement)
        };
        let shorter = (0..wording.len())
            .filter(|_| wording.len() > MIN_FOR_NEAR)
            .map(|at| [&wording[..at], &wording[at + 1..]].concat());
        let near = shorter.filter_map(|it| firsts.get(&it[..])).find(is_of_the_same_force);
        if let Some(first) = near.or(firsts.get(&wording[..]).filter(is_of_the_same_force)) {
            groups.entry(*first).or_default().push(statement);
        }
    }
    groups.into_values().filter_map(describe).collect()
}

fn describe(mut group: Vec<&Statement<'_>>) -> Option<Finding> {
    group.dedup_by_key(|it| (&it.place.source.path, it.place.line));
    let mut files = Vec::from_iter(group.iter().map(|it| &it.place.source.path));
    files.dedup();
    let confidence = if group.iter().all(|it| it.wording == group[0].wording) {
        Confidence::High
    } else {
        Confidence::Medium
    };
    let places = Vec::from_iter(group.iter().map(|it| &it.place));
    let (message, fix) = (
        format!("The same directive is in {} files.", files.len()),
        "Keep it in one, so that the copies cannot drift apart.",
    );
    (files.len() > 1).then(|| {
        finding(FindingCategory::Duplicate, (Severity::Info, confidence), message, fix.into(), &places)
    })
}
