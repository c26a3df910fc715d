//! What a clause says: that an action on an object is required, allowed or forbidden, and when.

use crate::force::{Force, MODAL, approval, force_and_action, without_asking};
use crate::lexicon::Role::{self, *};
use crate::words::{Concept, Word};

/// Where an object ends.
const ADJUNCT: &[Role] = &[Preposition, With, Before, After, When, Without, Instead, Unasked];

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
