//! How firmly a clause speaks: whether it requires, allows or forbids, and whether one must ask first.

use crate::directives::{Context, concepts};
use crate::lexicon::Role::{self, *};
use crate::words::Word;

const VERDICT: &[Role] = &[Required, Allowed, Banned, Needless];

pub const MODAL: &[Role] = &[Not, None, Avoid, Must, Always, May, Skip, Needless, Required, Allowed, Banned];

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Force {
    Required,
    Allowed,
    /// It need not be done.
    Waived,
    Forbidden,
}

impl Force {
    pub fn opposite(self) -> Self {
        match self {
            Self::Required => Self::Forbidden,
            Self::Allowed => Self::Waived,
            Self::Waived => Self::Allowed,
            Self::Forbidden => Self::Required,
        }
    }

    pub fn is_positive(self) -> bool {
        matches!(self, Self::Required | Self::Allowed)
    }
}

/// The action comes in the order of an imperative, whatever the clause's own. `None` if it only describes.
pub fn force_and_action(
    words: &[Word],
    begins_with_article: bool,
    context: &Context,
) -> Option<(Force, Vec<Word>)> {
    let end_of_opening =
        words.iter().position(|word| !word.is(MODAL) && !word.is(&[Agent, Be])).unwrap_or(words.len());
    let (opening, rest) = words.split_at(end_of_opening);
    let main = &rest[..rest
        .iter()
        .position(|word| word.role == When || ["that", "who"].contains(&&*word.text))
        .unwrap_or(rest.len())];
    let has_modal = opening.iter().any(|word| word.is(MODAL));
    let is_finite = |at: &usize| {
        let (word, next) = (&main[*at], main.get(at + 1));
        word.is(&[Must, May, Needless])
            || word.role == Be && !["be", "being", "get"].contains(&&*word.text)
            || word.is(&[Not, Always])
                && next.is_some_and(|it| {
                    it.role == Be || it.is_verb() && it.sense.is_light && it.sense.rivals.is_empty()
                })
                && (*at == 0 || !main[at - 1].is(&[Comma, Joint]))
            || word.is(VERDICT)
                && next.is_none()
                && (!main[0].is_verb() || opening.iter().any(|it| it.role == None))
            || word.sense.is_light
                && word.text.starts_with(['n', 'r'])
                && *at > 0
                && main[*at..].iter().take(4).any(|it| it.role == Ask)
                && !word.text.starts_with("ru")
    };
    let is_led = opening
        .iter()
        .any(|word| word.is(&[Not, Avoid, Must, Always, May, Needless, Skip, Allowed, Banned, Required]));
    if let Some(at) = (1..main.len()).find(is_finite).filter(|_| !is_led) {
        let (subject, predicate) = rest.split_at(at);
        return of_a_subject(opening, subject, predicate);
    }
    let first = rest.first()?;
    let is_inflected = first.text.ends_with("ed") && !first.text.ends_with("eed")
        || first.text.ends_with("ing") && first.text.len() > 5
        || first.text.ends_with('s') && !first.text.ends_with("ss");
    // No list of verbs is complete, and a sentence that has no other verb begins with one.
    let is_unknown_verb = context.is_whole_sentence
        && opening.is_empty()
        && first.role == Content
        && !first.is_name
        && rest.len() > 2
        && first.text.chars().all(char::is_alphabetic)
        && !rest.iter().any(|word| word.is(&[Be, May, Not]));
    let is_past = opening.iter().any(|word| word.role == Skip && word.text.ends_with("ed"));
    let is_imperative =
        (first.is_verb() || first.role == Ask || is_unknown_verb) && !is_inflected && !begins_with_article;
    let is_about_us = opening.iter().any(|word| word.role == Agent);
    let is_be = opening.first().is_some_and(|word| ["be", "stay", "remain", "get"].contains(&&*word.text));
    let is_bare_no = opening.first().is_some_and(|word| word.role == None);
    let force = match context.force {
        _ if is_past => return Option::None,
        _ if is_about_us && !has_modal && !(is_imperative && &*opening[0].text == "we") => {
            return Option::None;
        }
        _ if begins_with_article && !is_about_us && !has_modal && context.force.is_none() => {
            return Option::None;
        }
        Some(force)
            if !has_modal
                && (first.is_verb()
                    || is_imperative
                    || context.verb.is_some()
                    || context.needs_approval.is_some()) =>
        {
            force
        }
        Some(_) if !has_modal => return Option::None,
        Some(Force::Forbidden) if !opening.iter().any(|word| word.is(&[Not, None, Avoid])) => {
            force_of(opening).opposite()
        }
        _ if has_modal && !(is_bare_no && rest.len() > 6) || is_imperative || is_be => force_of(opening),
        _ => return Option::None,
    };
    Some((
        force,
        context.verb.iter().filter(|verb| !has_modal && verb.is_verb()).chain(rest).cloned().collect(),
    ))
}

/// For "The lockfile must not be committed", "Tabs are forbidden" and "Titles must name a ticket".
fn of_a_subject(opening: &[Word], subject: &[Word], predicate: &[Word]) -> Option<(Force, Vec<Word>)> {
    let (modals, rest) = predicate.split_at(
        predicate.iter().position(|word| !word.is(MODAL) && word.role != Be).unwrap_or(predicate.len()),
    );
    let has = |roles: &[Role]| modals.iter().any(|word| word.is(roles));
    let is_passive = has(&[Be]) && rest.first().is_some_and(Word::is_verb);
    let asks = rest.iter().chain(subject).any(|word| word.role == Ask);
    let can_only = modals.iter().any(|word| word.role == May && &*word.text == "can") && !asks;
    if !(has(VERDICT)
        || has(&[Must])
        || has(&[May]) && !can_only
        || is_passive && (has(&[Always]) || modals.iter().any(|it| &*it.text == "never"))
        || asks && !has(&[Be]))
    {
        return Option::None;
    }
    let force = force_of(&[opening, modals].concat());
    let force = if force == Force::Forbidden && has(&[Required]) { Force::Waived } else { force };
    let as_adjunct = Word { role: Preposition, ..subject[0].clone() };
    Some((
        force,
        match rest.split_first() {
            Some((verb, rest)) if is_passive => [std::slice::from_ref(verb), subject, rest].concat(),
            Some((verb, _)) if verb.is_verb() && !asks => [rest, &[as_adjunct], subject].concat(),
            _ => [subject, rest].concat(),
        },
    ))
}

fn force_of(modals: &[Word]) -> Force {
    let has = |roles: &[Role]| modals.iter().any(|word| word.is(roles));
    let is_negative =
        modals.iter().filter(|word| word.is(&[Not, None, Avoid, Skip, Banned])).count() % 2 == 1;
    match (is_negative, has(&[May, Allowed])) {
        _ if has(&[Needless]) => {
            if is_negative {
                Force::Required
            } else {
                Force::Waived
            }
        }
        (true, true) if has(&[Skip]) => Force::Waived,
        (true, _) => Force::Forbidden,
        (false, true) if !has(&[Skip]) => Force::Allowed,
        (false, _) => Force::Required,
    }
}

/// Whether one must ask first, if the clause is about that.
pub fn approval(words: &[Word], force: Force) -> Option<bool> {
    if words.iter().any(|word| word.role == Unasked) {
        return Some(!force.is_positive());
    }
    let at = words.iter().position(|word| word.role == Ask)?;
    let is_bare_verb = ["ask", "confirm", "approve", "consult"].contains(&&*words[at].text);
    let is_of_an_act = words[at + 1..].iter().any(|word| word.is(&[Before, When, Ask, Agent]))
        || words[at + 1..].iter().all(|word| word.role != Content);
    // "Ask clarifying questions", "Confirm the address" and "When asked" are about something else.
    if is_bare_verb && !is_of_an_act
        || &*words[at].text == "asked" && !words[..at].iter().any(|word| word.role == Without)
    {
        return Option::None;
    }
    let is_withheld =
        words[..at].iter().skip_while(|word| word.is(MODAL) || word.is(&[Agent, Be])).any(|word| {
            word.is(&[Without, None, Skip, Before]) && word.role != Before
                || word.role == Before && !force.is_positive()
        });
    Some(force.is_positive() != is_withheld)
}

/// Leaves the action that is to be asked about, and not who is asked.
pub fn without_asking(action: &[Word]) -> Vec<Word> {
    let Some(at) = action.iter().position(|word| word.is(&[Ask, Unasked])) else { return action.to_vec() };
    let (before, after) = (&action[..at], &action[at + 1..]);
    let own_end = before.iter().rposition(|word| {
        word.is(&[Without, After, When, Before, With, None]) || word.is_verb() && word.sense.is_light
    });
    let own = &before[..own_end.unwrap_or(before.len())];
    let start = after
        .iter()
        .position(|word| word.is(&[Before, When]))
        .or_else(|| after.iter().rposition(|word| ["to", "for"].contains(&&*word.text)));
    let mut words = match start {
        Some(start) if concepts(own).is_empty() || after[start].role == Before => after[start + 1..].to_vec(),
        _ => own.to_vec(),
    };
    words.retain(|word| !word.is(&[Agent, Ask, Be]) && !word.is(MODAL));
    words
}
