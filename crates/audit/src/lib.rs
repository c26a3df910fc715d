//! The audit of an agent's instructions. It is deterministic, and uses no model.
//!
//! Markdown becomes passages, a passage becomes what it says, and those are compared through an index.
//! All that is known of English is in `lexicon.yaml`.

mod clauses;
mod contradictions;
mod directives;
mod duplicates;
mod findings;
mod force;
mod index;
mod lexicon;
mod missing;
pub mod output;
mod passages;
mod paths;
pub mod sources;
#[cfg(test)]
mod tests;
mod values;
mod words;

use std::collections::BTreeMap;

use stoa_core::audit::{AuditReport, AuditScope, Skipped, SourceRead};

use self::directives::Directive;
use self::findings::Place;
pub use self::missing::Repertoire;
use self::sources::{Source, Tree};
use self::values::Choice;
use self::words::Vocabulary;

/// Past this, the gravest are kept.
const MAX_FINDINGS: usize = 5_000;

pub struct Subject<'a> {
    pub scope: AuditScope,
    pub sources: Vec<Source>,
    pub tree: &'a Tree<'a>,
    /// What the profile has. Without one, nothing is found to be missing.
    pub repertoire: Option<Repertoire>,
    /// Files that could not be read.
    pub skipped: Vec<Skipped>,
}

/// One sentence that tells the agent something.
struct Statement<'a> {
    place: Place<'a>,
    directives: Vec<Directive>,
    choices: Vec<Choice>,
    /// Its words' concepts in order, and the marks of what shapes it.
    wording: Vec<words::Concept>,
}

pub fn audit(Subject { scope, mut sources, tree, repertoire, mut skipped }: Subject<'_>) -> AuditReport {
    sources.sort_by(|a, b| a.path.cmp(&b.path));
    let (mut vocabulary, mut statements, mut findings) = (Vocabulary::new(), Vec::new(), Vec::new());
    let mut surroundings = clauses::Surroundings::default();
    for source in &sources {
        for passage in passages::of(&source.text) {
            let place = Place { source, line: passage.line, text: passage.shown() };
            findings.extend(paths::stale_in(&passage, &place, tree));
            findings.extend(repertoire.iter().flat_map(|it| it.missing_in(&passage, &place)));
            statements.extend(clauses::read(&passage, &mut vocabulary, &mut surroundings, place));
        }
    }
    let (contradictions, is_whole) = contradictions::among(&statements);
    findings.extend(contradictions.into_iter().chain(duplicates::among(&statements)));
    findings::put_in_order(&mut findings);

    let mut skip = |subject: &str, reason: String| skipped.push(Skipped { subject: subject.into(), reason });
    if repertoire.is_none() {
        skip(
            "missing_tool, missing_skill, missing_model",
            "They need a profile, which only a server has.".into(),
        );
    }
    if !is_whole {
        skip(
            "contradiction",
            "Some directives are so common that they were compared with only a part of their like.".into(),
        );
    }
    let mut counts = BTreeMap::new();
    findings.iter().for_each(|finding| *counts.entry(finding.category.to_string()).or_default() += 1);
    if findings.len() > MAX_FINDINGS {
        skip("findings", format!("Only the gravest {MAX_FINDINGS} of {} are listed.", findings.len()));
        findings.truncate(MAX_FINDINGS);
    }
    let read = |source: &Source| SourceRead {
        path: source.path.clone(),
        kind: source.kind,
        lines: source.text.lines().count(),
    };
    AuditReport { scope, findings, counts, sources: sources.iter().map(read).collect(), skipped }
}
