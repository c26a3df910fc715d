//! Cutting a sentence into the clauses that each give one directive, and handing them their context.

use std::rc::Rc;

use crate::directives::{self, Context};
use crate::findings::Place;
use crate::force::Force;
use crate::lexicon::Role::{self, *};
use crate::passages::Passage;
use crate::words::{Concept, Vocabulary, Word};
use crate::{Statement, values};

/// A longer sentence is an essay, and comparing it would only make noise.
const MAX_WORDS: usize = 60;
const OPENING: &[Role] = &[When, Unless, Before, After, Preposition, With, Without];
const MODAL: &[Role] = &[Not, Must, Always, Avoid, May, Needless];
/// Lists under these hold what is wrong, in any form of words.
const EXAMPLES: [&str; 12] = [
    "bad", "wrong", "anti", "red", "mistake", "mistakes", "example", "examples", "rationalizations",
    "excuses", "signs", "symptoms",
];

/// The last passage's heading and lead-in, with their context. Most passages have the same as the one before.
#[derive(Default)]
pub struct Surroundings(Option<(HeadingAndLead, Option<Context>)>);

type HeadingAndLead = [Option<Rc<str>>; 2];

impl Surroundings {
    fn context(&mut self, passage: &Passage, vocabulary: &mut Vocabulary) -> Option<Context> {
        let texts = [passage.heading.clone(), passage.lead_in.clone()];
        self.0.take_if(|(known, _)| *known != texts);
        let (_, context) = self.0.get_or_insert_with(|| (texts, context_of(passage, vocabulary)));
        Some(Context { is_conditional: passage.follows_a_condition, ..context.clone()? })
    }
}

pub fn read<'a>(
    passage: &Passage,
    vocabulary: &mut Vocabulary,
    surroundings: &mut Surroundings,
    place: Place<'a>,
) -> Option<Statement<'a>> {
    let text = passage.text.as_str();
    if text.starts_with(['"', '“', '\''])
        || text.ends_with(['?', ':'])
        || passage.is_in_table && !text.ends_with('.')
    {
        return Option::None;
    }
    let words = Some(vocabulary.read(text)).filter(|words| words.len() <= MAX_WORDS)?;
    let mut context = surroundings.context(passage, vocabulary)?;
    if text.starts_with(['❌', '🚫', '✗', '⛔']) {
        context.force = Some(Force::Forbidden);
    }
    let clauses = split(&words, &mut context.exceptions);
    let (mut directives, mut choices) = (Vec::new(), Vec::new());
    for (number, (clause, is_joined)) in clauses.iter().enumerate() {
        // What "and" joins to a description describes too.
        if *is_joined && directives.is_empty() {
            continue;
        }
        let force = context.force.filter(|_| number == 0 && !text.contains(": "));
        let found = directives::read(
            clause,
            &Context {
                force,
                is_whole_sentence: clauses.len() == 1 && text.ends_with('.'),
                ..context.clone()
            },
        );
        choices.extend(values::choices(clause, &found, &context, vocabulary));
        directives.extend(found);
    }
    if choices.is_empty()
        && clauses.len() == 2
        && directives.iter().all(|it| it.verb.is_none() && it.force.is_positive())
        && words.iter().any(|word| word.role == Colon)
    {
        choices = values::choices(&words, &[], &context, vocabulary);
    }
    let forbids = directives.first().is_some_and(|first| first.force == Force::Forbidden);
    let telling = words
        .iter()
        .filter(|word| word.is(&[Content, Ask, Without, Before, After, Unless]) && !word.sense.is_light);
    let marks = telling.map(|word| {
        if word.role == Content { word.sense.concept } else { Concept::MAX - word.role as Concept }
    });
    let wording = marks.chain(forbids.then_some(Concept::MAX)).collect();
    (!directives.is_empty() || !choices.is_empty()).then_some(Statement {
        place,
        directives,
        choices,
        wording,
    })
}

/// `None` in a list of examples.
fn context_of(passage: &Passage, vocabulary: &mut Vocabulary) -> Option<Context> {
    let mut context = Context { test: vocabulary.concept("test"), ..Context::default() };
    let heading = passage.heading.as_deref().map(|text| vocabulary.read(text)).unwrap_or_default();
    let lead_in = passage.lead_in.as_deref().map(|text| vocabulary.read(text)).unwrap_or_default();
    for word in heading.iter().chain(&lead_in) {
        context.scopes |= word.sense.scope;
        context.subjects.extend(word.sense.is_subject.then_some(word.sense.concept));
    }
    let has = |roles: &[Role]| lead_in.iter().any(|word| word.is(roles));
    let content = lead_in.iter().filter(|word| word.role == Content).count();
    // "Do and don't" says nothing of any one item, and "Never commit to main:" is a directive of its own.
    let is_mixed = has(&[Joint]) && has(&[Not]) && content < 2;
    let is_negative = !is_mixed
        && (has(&[Not, Avoid, Banned])
            || lead_in.iter().any(|word| ["donts", "prohibitions"].contains(&&*word.text)));
    // The items under "Always before:" are occasions.
    let lists_occasions =
        lead_in.iter().rfind(|word| word.role != Colon).is_some_and(|word| word.is(&[Before, After, When]));
    if (lists_occasions || is_negative && has(&[When, Skip])) && !has(&[Ask]) {
        return Option::None;
    } else if has(&[Ask, Unasked]) && content <= 3 {
        context.needs_approval =
            Some(!has(&[Unasked]) && is_negative == has(&[Without, Needless, None, Skip]));
        context.force = Some(Force::Allowed);
    } else if is_negative && content <= 3 {
        context.force = Some(Force::Forbidden);
        context.verb = lead_in
            .iter()
            .rfind(|word| word.role != Filler && word.role != Colon)
            .filter(|word| word.is_verb() || word.is(&[Avoid, Banned]))
            .cloned();
    } else if lead_in.iter().any(|word| EXAMPLES.contains(&&*word.text)) || is_negative {
        return Option::None;
    } else if has(&[Always, Must, Required, Allowed, May]) && content <= 2 {
        context.force = Some(if has(&[Allowed, May]) { Force::Allowed } else { Force::Required });
        context.is_universal = has(&[Always]);
    }
    if lead_in
        .first()
        .is_some_and(|word| word.is(&[When, Before, After]) || word.role == Preposition && has(&[Colon]))
        && context.force.is_none()
    {
        context.conditions = directives::concepts(&lead_in);
    }
    Some(context)
}

/// Each with whether "and" or a comma joins it to the last.
fn split(words: &[Word], exceptions: &mut Vec<Concept>) -> Vec<(Vec<Word>, bool)> {
    let mut clauses = Vec::new();
    let (mut start, mut is_reason) = (0, false);
    for at in 0..=words.len() {
        let (before, after) = (&words[start..at], words.get(at + 1..).unwrap_or_default());
        let role = words.get(at).map_or(Break, |word| word.role);
        let ends = match role {
            Break | But | Reason => true,
            // "Never: force-push" is one clause.
            Colon => !before.iter().all(|word| word.is(MODAL) || word.is(&[Filler, Banned, Required, Agent])),
            // In "Do not deploy, write code or merge", the "not" holds for all.
            Comma
                if before.iter().take(2).any(|it| it.role == Not)
                    && after.iter().any(|it| &*it.text == "or") =>
            {
                false
            }
            Joint | Comma => !is_only_an_opening(before) && begins_a_clause(after, role),
            _ => false,
        };
        if ends {
            // What follows "so" may be the directive, and what follows "because" never is.
            if !is_reason {
                let is_joined = start > 0
                    && words[start - 1].role == Joint
                    && !before.first().is_some_and(|it| it.is(&[Must, Always, Not, Filler]));
                clauses.extend(rearrange(before, exceptions).map(|clause| (clause, is_joined)));
            }
            (start, is_reason) = ((at + 1).min(words.len()), role == Reason && &*words[at].text != "so");
            if at == words.len() {
                break;
            }
        }
    }
    clauses
}

fn is_only_an_opening(words: &[Word]) -> bool {
    words.first().is_some_and(|first| first.is(OPENING)) && !words.iter().any(|word| word.role == Comma)
}

fn begins_a_clause(words: &[Word], after: Role) -> bool {
    match words {
        [first, second, ..] if first.role == Filler && &*first.text == "do" => second.role == Not,
        [first, second, ..] if first.role == Not => {
            second.is_verb() && second.sense.rivals.is_empty() && &*first.text != "not"
        }
        [first, ..] if first.is(&[Must, Always, Avoid, Skip]) => words.len() > 1,
        [first, second, ..] if first.role == Agent => second.is(MODAL),
        [first, ..] => {
            after == Comma
                && first.is_verb()
                && first.sense.is_light
                && !first.text.ends_with(['g', 's', 'd'])
                && words.len() > 1
        }
        [] => false,
    }
}

/// Moves an opening such as "Before merging," to the end, and takes the exception out.
fn rearrange(words: &[Word], exceptions: &mut Vec<Concept>) -> Option<Vec<Word>> {
    let mut words = words.to_vec();
    while words.first().is_some_and(|first| first.is(&[Joint, Comma])) {
        words.remove(0);
    }
    if let Some(comma) = words.iter().position(|word| word.role == Comma).filter(|_| words[0].is(OPENING)) {
        words.rotate_left(comma + 1);
    }
    if let Some(start) = words.iter().position(|word| word.role == Unless) {
        // "Never deploy unless it is approved" is about asking first.
        if words[start..].iter().any(|word| word.role == Ask && !word.text.starts_with("ask")) && start > 0 {
            words[start].role = Without;
        } else {
            let exception = words.split_off(start);
            exceptions.extend(
                exception.iter().filter(|word| word.is(&[Content, Ask])).map(|word| word.sense.concept),
            );
        }
    }
    // So is "Go on, no need to ask".
    if let Some(at) = (1..words.len())
        .find(|at| words[*at].role == Needless && words.get(at + 1).is_some_and(|it| it.role == Ask))
    {
        words[at].role = Without;
    }
    words.retain(|word| word.role != Colon);
    Some(words).filter(|words| !words.is_empty())
}
