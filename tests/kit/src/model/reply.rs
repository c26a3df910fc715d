//! Choosing a reply. It depends on the request alone, so a worker that takes a run over gets the same one.

use std::time::Duration;

use serde_json::Value;

use super::ScriptedModel;
use super::script::{Ending, Script, Step, token_chunks};

/// What matters of a request's messages, in either protocol.
pub(super) enum Entry {
    User(String),
    /// The ids of one reply's calls.
    Calls(Vec<String>),
    Result {
        call_id: String,
        text: String,
    },
}

#[derive(Default)]
pub(super) struct Reply {
    pub reasoning: Option<String>,
    pub chunks: Vec<String>,
    pub calls: Vec<ToolCall>,
    pub delay: Duration,
    pub hold_after: Option<usize>,
}

pub(super) struct ToolCall {
    pub id: String,
    pub name: String,
    pub arguments: String,
}

impl ToolCall {
    /// The arguments in two fragments, which a client has to join.
    pub fn fragments(&self) -> [&str; 2] {
        self.arguments.split_at(self.arguments.floor_char_boundary(self.arguments.len() / 2)).into()
    }
}

/// Follows the script in the latest user message.
pub(super) fn reply_to(history: &[Entry]) -> Reply {
    let mut turns = history.rsplitn(2, |entry| matches!(entry, Entry::User(_)));
    let turn = turns.next().unwrap_or_default();
    let script = match turns.next().map(|earlier| &history[earlier.len()]) {
        Some(Entry::User(message)) => Script::find_in(message).unwrap_or_default(),
        _ => Script::new(),
    };
    let step = |index: usize| script.steps.get(index).or(script.steps.last().filter(|_| script.forever));
    let taken = turn.iter().filter(|entry| matches!(entry, Entry::Calls(_))).count();
    let results = last_results(turn);

    // Earlier steps were checked by earlier requests.
    if let Some(fault) = taken.checked_sub(1).and_then(step).and_then(|step| fault_in(step, &results)) {
        return Reply { chunks: vec![format!("step {taken} failed: {fault}")], ..Reply::default() };
    }

    let delay = Duration::from_millis(script.delay_ms);
    let reply = Reply { reasoning: script.reasoning.clone(), delay, ..Reply::default() };
    if let Some(step) = step(taken) {
        let calls = step.calls.iter().enumerate().map(|(index, call)| ToolCall {
            // A history only grows, so these are unique in their session.
            id: format!("call_{}_{index}", history.len()),
            name: call.name.clone(),
            arguments: call.arguments.clone(),
        });
        return Reply { chunks: words(&step.preface), calls: calls.collect(), ..reply };
    }
    let chunks = match &script.ending {
        Ending::Plain => words(ScriptedModel::PLAIN_REPLY),
        Ending::Say(text) => words(text),
        Ending::Tokens(count) => token_chunks(*count),
        Ending::EchoResult => vec![results.into_iter().flatten().collect::<Vec<_>>().join("\n")],
    };
    Reply { hold_after: script.hold_after.map(|count| count.min(chunks.len())), chunks, ..reply }
}

/// The result of each call in the turn's last step.
fn last_results(turn: &[Entry]) -> Vec<Option<&str>> {
    let result_of = |id: &String| {
        turn.iter().rev().find_map(|entry| match entry {
            Entry::Result { call_id, text } if call_id == id => Some(text.as_str()),
            _ => None,
        })
    };
    let results = turn.iter().rev().find_map(|entry| match entry {
        Entry::Calls(ids) => Some(ids.iter().map(result_of).collect()),
        _ => None,
    });
    results.unwrap_or_default()
}

fn fault_in(step: &Step, results: &[Option<&str>]) -> Option<String> {
    step.calls.iter().enumerate().find_map(|(index, call)| {
        let Some(result) = results.get(index).copied().flatten() else {
            return Some(format!("{} has no result", call.name));
        };
        let missing = call.expected.iter().find(|text| !result.contains(*text))?;
        Some(format!("expected {missing:?} from {}, but got: {result}", call.name))
    })
}

fn words(text: &str) -> Vec<String> {
    text.split_inclusive(' ').map(str::to_owned).collect()
}

/// In both protocols content is a string or a list of parts.
pub(super) fn content_text(content: &Value) -> String {
    match content.as_str() {
        Some(text) => text.to_owned(),
        None => items(content).filter_map(|part| part["text"].as_str()).collect::<Vec<_>>().join("\n"),
    }
}

pub(super) fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    /// The text said after one step of calls `a` and `b`, given these results.
    fn said_after(results: &[(&str, &str)]) -> String {
        let script = Script::new().call("one", json!({})).expect("1").also("two", json!({})).expect("2");
        let mut history =
            vec![Entry::User(script.say("done").to_string()), Entry::Calls(vec!["a".into(), "b".into()])];
        history.extend(
            results.iter().map(|&(id, text)| Entry::Result { call_id: id.into(), text: text.into() }),
        );
        reply_to(&history).chunks.concat()
    }

    #[test]
    fn each_call_is_checked_against_its_own_result() {
        assert_eq!(said_after(&[("b", "2"), ("a", "1")]), "done");
        assert!(said_after(&[("a", "2"), ("b", "1")]).starts_with("step 1 failed: expected \"1\""));
        assert_eq!(said_after(&[("a", "1 2")]), "step 1 failed: two has no result");
    }

    #[test]
    fn only_the_latest_message_and_its_steps_count() {
        let script = Script::new().call("one", json!({})).to_string();
        let mut history = vec![Entry::User(script.clone())];
        let first = reply_to(&history).calls.remove(0).id;
        history.extend([Entry::Calls(vec![first.clone()]), Entry::User("plain".into())]);
        assert_eq!(reply_to(&history).chunks.concat(), ScriptedModel::PLAIN_REPLY);
        history.push(Entry::User(script));
        assert_ne!(reply_to(&history).calls[0].id, first);
    }
}
