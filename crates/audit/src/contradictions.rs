//! Directives that cannot both be followed.

use std::collections::BTreeMap;
use std::hash::Hash;

use foldhash::HashMap;
use stoa_core::audit::{Confidence, Finding, FindingCategory, Severity};

use crate::Statement;
use crate::directives::Directive;
use crate::findings::finding;
use crate::force::Force;
use crate::index::Index;
use crate::lexicon::LEXICON;
use crate::values::{Choice, Setting};
use crate::words::Concept;

/// Of a directive that is repeated, only so many places are paired. The duplicate's finding has them all.
const MAX_PLACES: usize = 5;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Clash {
    /// They are opposed, in scopes that may never meet.
    Scopes,
    /// One holds only under a condition, or they agree only in most of their words.
    Loose,
    Degrees,
    Amounts,
    Tools,
    Values,
    Approval,
    Polarity,
}

/// Also returns whether every candidate was looked at.
pub fn among(statements: &[Statement<'_>]) -> (Vec<Finding>, bool) {
    let mut clashes = BTreeMap::new();
    let mut record = |first: &[usize], second: &[usize], clash: Clash| {
        for (a, b) in first.iter().flat_map(|a| second.iter().map(move |b| (*a.min(b), *a.max(b)))) {
            let (one, other) = (&statements[a].place, &statements[b].place);
            // Within a file, a rule under a condition is that file's own exception.
            let is_meant = clash == Clash::Loose && one.source.path == other.source.path;
            if one.source.meets(other.source)
                && !is_meant
                && (one.line != other.line || one.source.path != other.source.path)
            {
                let known = clashes.entry((a, b)).or_insert(clash);
                *known = clash.max(*known);
            }
        }
    };

    let (directives, mut index) = (distinct(statements, |it| &it.directives), Index::default());
    let side = |it: &Directive| {
        it.needs_approval.map_or(u64::from(it.force.is_positive()), |needs| 2 + u64::from(needs))
    };
    directives.iter().enumerate().for_each(|(number, (it, _))| index.add(side(it), &it.all, number));
    for (one, places) in &directives {
        let opposed: &[u64] = [&[1, 2][..], &[0], &[3, 0], &[2]][side(one) as usize];
        let candidates = |side: &u64| {
            let are_of_approval = one.needs_approval.is_some() && *side >= 2;
            index.having(*side, &one.all, if are_of_approval { slack(&one.all) } else { 0 })
        };
        for (other, other_places) in opposed.iter().flat_map(candidates).map(|it| &directives[it]) {
            of_directives(one, other).into_iter().for_each(|clash| record(places, other_places, clash));
        }
    }

    let (choices, mut by_subject) = (distinct(statements, |it| &it.choices), Index::default());
    let shelf = |it: &Choice| match it.setting {
        Setting::Rivals(line) => line as u64,
        Setting::Amount(unit) => (1 << 32) + u64::from(unit),
        Setting::Tool => 2 << 32,
    };
    choices.iter().enumerate().for_each(|(number, (it, _))| by_subject.add(shelf(it), &it.subject, number));
    for (one, places) in &choices {
        let may_lack = match one.setting {
            Setting::Rivals(line) if LEXICON.rivals[line].needs_same_subject => 0,
            Setting::Tool => 0,
            _ => slack(&one.subject),
        };
        for (other, other_places) in
            by_subject.having(shelf(one), &one.subject, may_lack).into_iter().map(|it| &choices[it])
        {
            of_choices(one, other).into_iter().for_each(|clash| record(places, other_places, clash));
        }
    }
    let findings = clashes.into_iter().map(|((a, b), clash)| describe(&statements[a], &statements[b], clash));
    (findings.collect(), !index.has_left_some_out.get() && !by_subject.has_left_some_out.get())
}

/// Each once, with the statements that have it.
fn distinct<'a, T: Eq + Hash>(
    statements: &'a [Statement<'_>],
    of: impl Fn(&'a Statement<'_>) -> &'a Vec<T>,
) -> Vec<(&'a T, Vec<usize>)> {
    let (mut numbers, mut found) = (HashMap::default(), Vec::<(&T, Vec<usize>)>::new());
    for (place, item) in
        statements.iter().enumerate().flat_map(|(place, it)| of(it).iter().map(move |item| (place, item)))
    {
        let number = *numbers.entry(item).or_insert(found.len());
        found.extend((number == found.len()).then(|| (item, Vec::new())));
        if found[number].1.len() < MAX_PLACES {
            found[number].1.push(place);
        }
    }
    found
}

fn shared(a: &[Concept], b: &[Concept]) -> usize {
    a.iter().filter(|concept| b.contains(concept)).count()
}

fn is_within(part: &[Concept], whole: &[Concept]) -> bool {
    shared(part, whole) == part.len()
}

/// They have more in common than not.
fn are_close(a: &[Concept], b: &[Concept]) -> bool {
    let common = shared(a, b);
    common >= 2 && common >= a.len() + b.len() - 2 * common
}

/// The most of its concepts that a set which is close to it can lack.
fn slack(set: &[Concept]) -> usize {
    (set.len() / 2).min(set.len().saturating_sub(2))
}

fn are_apart(a: &[Concept], b: &[Concept]) -> bool {
    !a.is_empty() && !b.is_empty() && shared(a, b) == 0
}

fn scopes_differ(a: u8, b: u8) -> bool {
    a != 0 && b != 0 && a & b == 0
}

fn of_directives(one: &Directive, other: &Directive) -> Option<Clash> {
    let (yes, no) = if one.needs_approval == Some(true) || !one.force.is_positive() {
        (other, one)
    } else {
        (one, other)
    };
    let is_excepted = |a: &Directive, b: &Directive| {
        !a.exceptions.is_empty()
            && (a.exceptions.iter().any(|it| b.all.contains(it) && !a.all.contains(it))
                || b.is_conditional
                || b.names_scope && a.scopes != b.scopes)
    };
    let differ_in_time = yes.is_before.zip(no.is_before).is_some_and(|(a, b)| a != b);
    if is_excepted(yes, no)
        || is_excepted(no, yes)
        || are_apart(&yes.subjects, &no.subjects)
        || differ_in_time
    {
        return None;
    }
    if no.force == Force::Waived && (yes.force != Force::Required || yes.all.len() > no.all.len() + 1) {
        return None;
    }
    let in_two_scopes = scopes_differ(yes.scopes, no.scopes);
    let clash = if in_two_scopes
        && yes.all.len().abs_diff(no.all.len()) <= 1
        && (is_within(&yes.all, &no.all) || is_within(&no.all, &yes.all))
        && yes.verb == no.verb
        && yes.head == no.head
    {
        Clash::Scopes
    } else if no.needs_approval.is_some() {
        let verbs_agree = yes.verb == no.verb
            || [yes, no].iter().any(|it| it.verb.is_none() && !it.has_light_verb)
            || yes.all == no.all;
        let overlap = is_within(&yes.all, &no.all)
            || is_within(&no.all, &yes.all)
            || are_close(&yes.all, &no.all) && yes.object == no.object;
        Some(Clash::Approval).filter(|_| verbs_agree && overlap)?
    } else {
        of_polarity(yes, no)?
    };
    Some(if in_two_scopes { Clash::Scopes } else { clash })
}

fn of_polarity(yes: &Directive, no: &Directive) -> Option<Clash> {
    if yes.all == no.all {
        let is_narrowed = no.names_scope && yes.scopes == 0 && !yes.is_universal;
        return Some(if is_narrowed || yes.is_conditional != no.is_conditional {
            Clash::Loose
        } else {
            Clash::Polarity
        });
    }
    let is_same_act =
        yes.verb == no.verb && yes.head == no.head && (yes.head.is_some() || yes.verb.is_some());
    let is_used = no.verb.is_none()
        && no.head.is_some()
        && (is_within(&no.object, &yes.means) || yes.verb == no.head && no.object.len() == 1);
    let is_banned_outright = no.verb.is_some() && no.verb == yes.verb && no.all.len() == 1;
    if is_within(&no.all, &yes.all)
        && (is_same_act || is_used || is_banned_outright)
        && !(no.names_scope && yes.scopes == 0)
    {
        Some(if yes.is_conditional || no.is_conditional { Clash::Loose } else { Clash::Polarity })
    } else if is_same_act && is_within(&yes.all, &no.all) && yes.object == no.object {
        Some(if no.is_conditional { Clash::Loose } else { Clash::Polarity }).filter(|_| yes.is_universal)
    } else {
        None
    }
}

fn of_choices(one: &Choice, other: &Choice) -> Option<Clash> {
    let is_excepted =
        |a: &Choice, b: &Choice| a.exceptions.iter().any(|it| b.words.contains(it) && !a.words.contains(it));
    if one.values.iter().any(|value| other.values.contains(value))
        || are_apart(&one.subjects, &other.subjects)
        || is_excepted(one, other)
        || is_excepted(other, one)
    {
        return None;
    }
    let (a, b) = (&one.subject, &other.subject);
    let (fewer, more) = if a.len() <= b.len() { (a, b) } else { (b, a) };
    let is_same_thing = is_within(fewer, more) && more.len() - fewer.len() <= 1;
    let clash = match one.setting {
        Setting::Rivals(line) if LEXICON.rivals[line].needs_same_subject && a != b => None,
        Setting::Tool => Some(Clash::Tools).filter(|_| a == b),
        Setting::Rivals(line) if LEXICON.rivals[line].is_degree => {
            Some(Clash::Degrees).filter(|_| is_same_thing || are_close(a, b))
        }
        Setting::Rivals(_) => Some(Clash::Values).filter(|_| is_same_thing || are_close(a, b)),
        Setting::Amount(_) => {
            let (x, y) = (f64::from_bits(one.values[0]), f64::from_bits(other.values[0]));
            let can_both_hold = match (one.is_at_least, other.is_at_least) {
                (Some(true), Some(false) | None) => x <= y,
                (Some(false) | None, Some(true)) => y <= x,
                _ => false,
            };
            Some(Clash::Amounts).filter(|_| {
                !can_both_hold && (a == b || is_same_thing && !fewer.is_empty() || are_close(a, b))
            })
        }
    }?;
    Some(if scopes_differ(one.scopes, other.scopes) { Clash::Scopes } else { clash })
}

fn describe(one: &Statement<'_>, other: &Statement<'_>, clash: Clash) -> Finding {
    let keep_one = "Keep one, or say when each holds.";
    let (severity, confidence, message, fix) = match clash {
        Clash::Polarity => {
            (Severity::Error, Confidence::High, "One requires or allows what the other forbids.", keep_one)
        }
        Clash::Approval => (
            Severity::Error,
            Confidence::High,
            "One says to ask first, and the other not to.",
            "Decide whether this needs approval, and say so once.",
        ),
        Clash::Values => (
            Severity::Error,
            Confidence::High,
            "They choose rivals for the same thing.",
            "Choose one, or say what each is for.",
        ),
        Clash::Tools => (
            Severity::Warning,
            Confidence::Medium,
            "They name different things for the same job.",
            "Choose one, or say what each is for.",
        ),
        Clash::Amounts => (
            Severity::Warning,
            Confidence::Medium,
            "They give different numbers for the same thing.",
            "Settle on one number.",
        ),
        Clash::Degrees => (Severity::Warning, Confidence::Medium, "They ask for opposite manners.", keep_one),
        Clash::Loose => (
            Severity::Warning,
            Confidence::Medium,
            "One makes an exception that the other does not allow for.",
            "Add the exception to the general rule.",
        ),
        Clash::Scopes => (
            Severity::Warning,
            Confidence::Low,
            "They are opposed, though for different scopes.",
            "If both are meant, put them side by side.",
        ),
    };
    finding(
        FindingCategory::Contradiction,
        (severity, confidence),
        message.into(),
        fix.into(),
        &[&one.place, &other.place],
    )
}
