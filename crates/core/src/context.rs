//! What a model sees of a long conversation: its last summary, and the messages that this leaves out.
//!
//! A summary is appended like any message. It stands for all before it, except the `kept` messages just
//! before it. Nothing that is stored is changed.

use std::borrow::Cow;

use crate::messages::{Message, MessageRole, cut_for_model};

const INTRODUCTION: &str =
    "[This summary stands for the conversation so far. What it calls done is done: do not do it again.]";
const RESULT_EXCERPT_BYTES: usize = 2_000;

pub fn visible(history: &[Message]) -> Cow<'_, [Message]> {
    let summary = history.iter().rposition(|message| message.summary);
    if summary.is_none() && !history.iter().any(Message::is_note) {
        return history.into();
    }
    let opening = summary.map(|at| Message {
        summary: true,
        ..Message::new(MessageRole::User, format!("{INTRODUCTION}\n\n{}", history[at].text))
    });
    opening.into_iter().chain(word_for_word(history).cloned()).collect()
}

/// All that is [`visible`] but the summary.
pub fn word_for_word(history: &[Message]) -> impl Iterator<Item = &Message> {
    history[first_kept(history)..].iter().filter(|it| !it.summary && !it.is_note())
}

/// The size of what is [`visible`].
pub fn visible_bytes(history: &[Message]) -> usize {
    let summary =
        history.iter().rfind(|message| message.summary).map(|it| INTRODUCTION.len() + 2 + it.text.len());
    word_for_word(history).map(Message::size).chain(summary).sum()
}

/// Where the part of the history that is seen word for word begins.
fn first_kept(history: &[Message]) -> usize {
    let summary = history.iter().rposition(|message| message.summary);
    summary.map_or(0, |at| at.saturating_sub(history[at].kept.try_into().unwrap_or(0)))
}

/// How a history is split for its next summary.
pub struct Split<'a> {
    pub earlier_summary: Option<&'a str>,
    /// What the new summary takes in besides that one.
    pub covered: Vec<&'a Message>,
    /// How many of the last messages stay as they are.
    pub kept: usize,
    /// The latest request, if it is among the covered. The summary repeats it word for word.
    pub request: Option<&'a Message>,
}

/// Keeps the newest messages that fit in `kept_bytes`, never parting a call from its results. A request
/// that has had no reply yet is kept whatever its size.
pub fn split(history: &[Message], kept_bytes: usize) -> Split<'_> {
    let (start, mut cut, mut bytes) = (first_kept(history), history.len(), 0);
    for (at, message) in history.iter().enumerate().skip(start).rev().filter(|(_, message)| !message.summary)
    {
        let is_unanswered = bytes == 0 && message.role == MessageRole::User;
        bytes += message.size().max(1);
        if bytes > kept_bytes && !is_unanswered {
            break;
        }
        if message.role != MessageRole::Tool {
            cut = at;
        }
    }
    let is_request = |message: &Message| message.role == MessageRole::User && !message.summary;
    Split {
        earlier_summary: history.iter().rfind(|message| message.summary).map(|message| message.text.as_str()),
        covered: history[start..cut].iter().filter(|it| !it.summary && !it.is_note()).collect(),
        kept: history.len() - cut,
        request: history.iter().rposition(is_request).filter(|at| *at < cut).map(|at| &history[at]),
    }
}

/// The messages as plain text, in pieces of about `max_bytes` at most. A long one loses its middle.
pub fn excerpts(messages: &[&Message], max_bytes: usize) -> Vec<String> {
    let mut pieces: Vec<String> = Vec::new();
    for message in messages {
        let calls = message.tool_calls.iter().map(|call| {
            format!("\nCalled {} {}", call.name, shortened(&call.arguments, RESULT_EXCERPT_BYTES))
        });
        let files = message.attachments.iter().map(|attachment| format!("\nAttached {}", attachment.name));
        let whole: String = std::iter::once(message.text.clone()).chain(calls).chain(files).collect();
        let room = if message.role == MessageRole::Tool {
            RESULT_EXCERPT_BYTES.min(max_bytes / 2)
        } else {
            max_bytes / 2
        };
        // Indented, so that nothing inside a message can pass for the start of another.
        let entry = format!("{}: {}\n", message.role, shortened(&whole.replace('\n', "\n "), room));
        match pieces.last_mut() {
            Some(piece) if piece.len() + entry.len() <= max_bytes => piece.push_str(&entry),
            _ => pieces.push(entry),
        }
    }
    pieces
}

pub fn shortened(text: &str, max_bytes: usize) -> Cow<'_, str> {
    cut_for_model(text, max_bytes).map_or(text.into(), Cow::Owned)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        /// Each step is a request (0 results), or a reply with its results, and is perhaps followed by a summary.
        #[test]
        fn each_message_is_seen_or_summarised_exactly_once_and_with_its_results(
            steps in prop::collection::vec((0..4_usize, 1..300_usize, prop::option::of(0..600_usize)), 1..30),
        ) {
            let (mut history, mut all, mut covered) = (Vec::new(), Vec::new(), Vec::new());
            for (results, bytes, kept_bytes) in steps {
                let first = if results == 0 { MessageRole::User } else { MessageRole::Assistant };
                for role in std::iter::once(first).chain(vec![MessageRole::Tool; results]) {
                    history.push(Message::new(role, "x".repeat(bytes)));
                    all.extend(history.last().map(|message| message.id));
                }
                if let Some(kept_bytes) = kept_bytes {
                    let split = split(&history, kept_bytes);
                    covered.extend(split.covered.iter().map(|message| message.id));
                    prop_assert!(results > 0 || split.kept > 0);
                    history.push(Message { summary: true, kept: split.kept as i32, ..Message::new(MessageRole::System, "s".into()) });
                }

                let seen: Vec<Message> = visible(&history).iter().filter(|message| !message.summary).cloned().collect();
                prop_assert!(seen.first().is_none_or(|first| first.role != MessageRole::Tool));
                prop_assert_eq!(&covered.iter().copied().chain(seen.iter().map(|it| it.id)).collect::<Vec<_>>(), &all);
            }
        }
    }
}
