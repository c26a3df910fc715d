//! What a clause says: that an action on an object is required, allowed or forbidden, and when.

use crate::lexicon::Role::{self, *};
use crate::words::{Concept, Word};

/// Where an object ends.
const ADJUNCT: &[Role] = &[Preposition, With, Before, After, When, Without, Instead, Unasked];
const VERDICT: &[Role] = &[Required, Allowed, Banned, Needless];
const MODAL: &[Role] = &[Not, None, Avoid, Must, Always, May, Skip, Needless, Required, Allowed, Banned];

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Force {
    Required,
    Allowed,
    /// It need not be done.
    Waived,
    Forbidden,
}

impl Force {
    fn opposite(self) -> Self {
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

/// What a clause takes from its sentence, its list and its heading.
#[derive(Clone, Default)]
pub struct Context {
    pub force: Option<Force>,
    pub needs_approval: Option<bool>,
    /// For a list of objects, as under "Never commit:".
    pub verb: Option<Word>,
    pub is_universal: bool,
    pub is_conditional: bool,
    /// The clause is all of a sentence that has its full stop.
    pub is_whole_sentence: bool,
    pub scopes: u8,
    pub subjects: Vec<Concept>,
    pub conditions: Vec<Concept>,
    pub exceptions: Vec<Concept>,
    /// The concept of "test", which is a scope in some places and a thing in others.
    pub test: Concept,
}

/// Its lists of concepts are sorted.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Directive {
    pub force: Force,
    /// Set if it is about asking first.
    pub needs_approval: Option<bool>,
    /// `None` for one that only says that its object is to be there, such as "use".
    pub verb: Option<Concept>,
    /// It has such a verb, as opposed to none at all.
    pub has_light_verb: bool,
    pub object: Vec<Concept>,
    /// The object's last word but for adverbs, which says what it is.
    pub head: Option<Concept>,
    /// What it is done with.
    pub means: Vec<Concept>,
    /// The verb, the object and all that qualifies them.
    pub all: Vec<Concept>,
    /// The object is one name, such as a tool's.
    pub is_name: bool,
    /// It says "always" or "every".
    pub is_universal: bool,
    pub is_conditional: bool,
    /// Whether it says "before" and not "after", if it says either.
    pub is_before: Option<bool>,
    pub scopes: u8,
    /// Its scope is in its own words, and not just in its heading.
    pub names_scope: bool,
    pub subjects: Vec<Concept>,
    pub exceptions: Vec<Concept>,
}

pub fn sorted(concepts: impl IntoIterator<Item = Concept>) -> Vec<Concept> {
    let mut concepts = Vec::from_iter(concepts);
    concepts.sort_unstable();
    concepts.dedup();
    concepts
}

fn is_telling(word: &Word) -> bool {
    word.role == Content && (!word.sense.is_light || word.is_name) && word.sense.scope == 0
}

pub fn concepts(words: &[Word]) -> Vec<Concept> {
    sorted(words.iter().filter(|word| is_telling(word)).map(|word| word.sense.concept))
}

pub fn read(clause: &[Word], context: &Context) -> Vec<Directive> {
    let mut words = Vec::from_iter(clause.iter().filter(|word| word.role != Filler).cloned());
    // The audit cannot tell what "it" is, or what "Not summaries." goes on from.
    let main = clause
        .iter()
        .skip_while(|word| word.role != Content)
        .take_while(|word| !word.is(ADJUNCT) && !word.is(&[Joint, Comma]));
    let points_elsewhere = { main }.any(|word| ["it", "them"].contains(&&*word.text));
    if points_elsewhere || clause.first().is_some_and(|it| &*it.text == "not") {
        return Vec::new();
    }
    if let Some(first) = words
        .iter_mut()
        .find(|word| !word.is(MODAL) && !word.is(&[Agent]))
        .filter(|word| &*word.text == "using")
    {
        first.role = Content;
    }
    let is_universal = context.is_universal || words.iter().any(|word| word.is(&[Always, Every]));
    let begins_with_article = clause.first().is_some_and(|it| {
        ["a", "an", "the", "this", "these", "it", "our", "your", "its"].contains(&&*it.text)
    });
    let Some((force, mut action)) = force_and_action(&words, begins_with_article, context) else {
        return Vec::new();
    };
    words.retain(|word| word.role != Every);
    action.retain(|word| word.role != Every);
    let context = Context { is_universal, ..context.clone() };

    if let Some(needs_approval) = approval(&words, force).or(context.needs_approval) {
        let context = Context { needs_approval: Some(needs_approval), ..context };
        return each_object(&without_asking(&action), Force::Allowed, &context);
    }
    // "Never commit without running the tests" requires the tests.
    if let Some(at) = action.iter().position(|word| word.role == Without) {
        let turned =
            [&action[at + 1..], &[Word { role: Preposition, ..action[at].clone() }], &action[..at]].concat();
        let force = if force == Force::Required { Force::Waived } else { force.opposite() };
        return each_object(&turned, force, &context);
    }
    // "Use pnpm, not npm" gives two.
    let prefers =
        action.first().is_some_and(|verb| verb.text.starts_with("prefer") || verb.text.starts_with("favo"));
    let is_contrast = |at: &usize| {
        let word = &action[*at];
        word.role == Instead
            || word.role == Not && action[at - 1].role != When
            || prefers && &*word.text == "over"
    };
    match (1..action.len()).find(is_contrast).filter(|_| force.is_positive()) {
        Some(at) => {
            let verb = action
                .first()
                .filter(|word| word.is_verb() && !action.get(at + 1).is_some_and(Word::is_verb));
            let rejected = Vec::from_iter(verb.into_iter().chain(&action[at + 1..]).cloned());
            let purpose = action[..at].iter().skip_while(|word| !word.is(&[Preposition, When])).cloned();
            let rejected = if rejected.iter().any(|word| word.is(ADJUNCT)) {
                rejected
            } else {
                rejected.into_iter().chain(purpose).collect()
            };
            let mut rejected = each_object(&rejected, Force::Forbidden, &context);
            rejected.retain(|it| it.all.len() > 1 || it.is_name);
            [each_object(&action[..at], force, &context), rejected].concat()
        }
        Option::None => each_object(&action, force, &context),
    }
}

/// The action comes in the order of an imperative, whatever the clause's own. `None` if it only describes.
fn force_and_action(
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
fn approval(words: &[Word], force: Force) -> Option<bool> {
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
fn without_asking(action: &[Word]) -> Vec<Word> {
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

/// "Never edit or delete tests and fixtures by hand" gives one for each pair.
fn each_object(action: &[Word], force: Force, context: &Context) -> Vec<Directive> {
    let is_of = |word: &Word| word.role == Preposition && &*word.text == "of";
    let (main, adjuncts) = action
        .split_at(action.iter().position(|word| word.is(ADJUNCT) && !is_of(word)).unwrap_or(action.len()));
    let parts = Vec::from_iter(main.split(|word| word.is(&[Joint, Comma])).filter(|part| !part.is_empty()));
    let (mut found, mut verbs): (Vec<Directive>, Vec<&Word>) = (Vec::new(), Vec::new());
    let mut has_object = true;
    for (number, part) in parts.iter().enumerate() {
        let is_plural = part[0].text.ends_with('s') && !part[0].text.ends_with("ss")
            || part[0].text.ends_with("ed") && part.len() > 1 && number > 0;
        let leads =
            part[0].is_verb() && !(is_plural && number > 0) && (number == 0 || part.len() > 1 || !has_object);
        if leads && has_object {
            verbs.clear();
        }
        verbs.extend(part.first().filter(|_| leads));
        let object = &part[usize::from(leads)..];
        has_object = !object.is_empty();
        if has_object || number + 1 == parts.len() {
            let each = verbs.iter().map(|verb| Some(*verb)).chain(verbs.is_empty().then_some(Option::None));
            found.extend(each.filter_map(|verb| directive(force, verb, object, adjuncts, context)));
        }
    }
    if parts.is_empty() {
        found.extend(directive(force, Option::None, &[], adjuncts, context));
    }
    found
}

/// `None` if it says too little to be compared.
fn directive(
    force: Force,
    verb: Option<&Word>,
    object: &[Word],
    adjuncts: &[Word],
    context: &Context,
) -> Option<Directive> {
    const TEST: u8 = 1 << 4;
    let has = |role: Role| adjuncts.iter().any(|word| word.role == role);
    let everything = || verb.into_iter().chain(object).chain(adjuncts);
    // In "test files" and "in tests" it says where, and in "run the tests" what.
    let is_test = |word: &Word| word.sense.concept == context.test;
    let in_tests = object.iter().rev().skip(1).chain(adjuncts).any(is_test);
    let own_scopes =
        everything().fold(if in_tests { TEST } else { 0 }, |scopes, word| scopes | word.sense.scope);
    let means =
        adjuncts.iter().skip_while(|word| word.role != With).skip(1).take_while(|word| !word.is(ADJUNCT));
    let named = Vec::from_iter(object.iter().filter(|word| is_telling(word)));
    let says_enough = match Vec::from_iter(everything().filter(|word| is_telling(word)))[..] {
        [] => false,
        [only] if only.is_name || only.sense.is_whole_act => true,
        [only] if named.is_empty() => context.needs_approval.is_some() && only.is_verb(),
        [only] => !only.sense.is_vague && (verb.is_some() || !only.sense.is_verb),
        _ => true,
    };
    let has_light_verb = verb.is_some_and(|verb| verb.sense.is_light);
    let verb = verb.filter(|verb| !verb.sense.is_light).map(|verb| verb.sense.concept);
    let subjects = sorted(everything().filter(|word| word.sense.is_subject).map(|word| word.sense.concept));
    says_enough.then(|| Directive {
        force,
        has_light_verb,
        needs_approval: context.needs_approval,
        verb,
        object: concepts(object),
        head: object
            .iter()
            .take_while(|word| word.role != Preposition)
            .filter(|word| is_telling(word) && (word.is_verb() || !word.text.ends_with("ly")))
            .last()
            .map(|word| word.sense.concept),
        means: concepts(&Vec::from_iter(means.cloned())),
        all: sorted(
            concepts(object)
                .into_iter()
                .chain(concepts(adjuncts))
                .chain(verb)
                .chain(context.conditions.iter().copied()),
        ),
        is_name: matches!(named[..], [only] if only.is_name),
        is_universal: context.is_universal,
        is_conditional: context.is_conditional
            || !context.conditions.is_empty()
            || adjuncts
                .windows(2)
                .any(|it| it[0].role == When && !it[1].text.ends_with("ing") && it[1].role != Agent),
        is_before: (has(Before) != has(After)).then(|| has(Before)),
        scopes: if own_scopes == 0 { context.scopes } else { own_scopes },
        names_scope: own_scopes != 0,
        subjects: if subjects.is_empty() { sorted(context.subjects.iter().copied()) } else { subjects },
        exceptions: sorted(context.exceptions.iter().copied()),
    })
}
