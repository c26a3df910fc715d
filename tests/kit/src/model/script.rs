//! What a test wants the model to do, carried in the user's message.

use std::fmt;

use serde::{Deserialize, Serialize};
use serde_json::Value;

const MARK: &str = "@script ";

/// Steps of tool calls, then a final reply. Displayed, it is one line to put in a message.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Script {
    pub(super) steps: Vec<Step>,
    pub(super) forever: bool,
    pub(super) ending: Ending,
    pub(super) reasoning: Option<String>,
    pub(super) delay_ms: u64,
    pub(super) hold_after: Option<usize>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(super) struct Step {
    pub preface: String,
    pub calls: Vec<Call>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Call {
    pub name: String,
    pub arguments: String,
    pub expected: Vec<String>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(super) enum Ending {
    #[default]
    Plain,
    Say(String),
    Tokens(usize),
    EchoResult,
}

impl Script {
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a step that calls one tool.
    pub fn call(self, name: &str, arguments: Value) -> Self {
        self.call_raw(name, &arguments.to_string())
    }

    /// Like [`call`](Self::call), with arguments that need not be JSON.
    pub fn call_raw(mut self, name: &str, arguments: &str) -> Self {
        self.steps.push(Step::default());
        self.add_call(name, arguments.to_owned())
    }

    /// Adds a parallel call to the last step.
    pub fn also(self, name: &str, arguments: Value) -> Self {
        self.add_call(name, arguments.to_string())
    }

    /// Text that the last step says before its calls.
    pub fn preface(mut self, text: &str) -> Self {
        text.clone_into(&mut self.last_step().preface);
        self
    }

    /// Unless the last call's result contains `text`, the model ends with `step N failed: …`.
    pub fn expect(mut self, text: &str) -> Self {
        self.last_step().calls.last_mut().expect("every step has a call").expected.push(text.to_owned());
        self
    }

    /// Repeats the last step without end.
    pub fn forever(self) -> Self {
        Self { forever: true, ..self }
    }

    /// Ends with this text, a word to a chunk.
    pub fn say(self, text: &str) -> Self {
        Self { ending: Ending::Say(text.to_owned()), ..self }
    }

    /// Ends with [`token_text`], a token to a chunk.
    pub fn tokens(self, count: usize) -> Self {
        Self { ending: Ending::Tokens(count), ..self }
    }

    /// Ends with the last step's results, joined by newlines, in one chunk.
    pub fn echo_result(self) -> Self {
        Self { ending: Ending::EchoResult, ..self }
    }

    /// Opens every reply with this reasoning.
    pub fn reasoning(self, text: &str) -> Self {
        Self { reasoning: Some(text.to_owned()), ..self }
    }

    /// Waits before each chunk of text.
    pub fn delay_ms(self, delay_ms: u64) -> Self {
        Self { delay_ms, ..self }
    }

    /// Stalls the final reply after this many chunks of text, until the test releases the model.
    pub fn hold_after(self, chunks: usize) -> Self {
        Self { hold_after: Some(chunks), ..self }
    }

    /// The message's last script. One that was damaged on the way says so, instead of passing for plain text.
    pub(super) fn find_in(message: &str) -> Option<Self> {
        let json = message.lines().rev().find_map(|line| line.strip_prefix(MARK))?;
        let damaged = |error| Self::new().say(&format!("damaged script: {error}"));
        Some(serde_json::from_str(json).unwrap_or_else(damaged))
    }

    fn add_call(mut self, name: &str, arguments: String) -> Self {
        self.last_step().calls.push(Call { name: name.to_owned(), arguments, expected: Vec::new() });
        self
    }

    fn last_step(&mut self) -> &mut Step {
        self.steps.last_mut().expect("the script has no call yet")
    }
}

impl fmt::Display for Script {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{MARK}{}", serde_json::to_string(self).map_err(|_| fmt::Error)?)
    }
}

/// `t0 t1 t2 …`: all different, so that a lost, repeated or misplaced token shows.
pub fn token_text(count: usize) -> String {
    token_chunks(count).concat()
}

pub(super) fn token_chunks(count: usize) -> Vec<String> {
    (0..count).map(|number| format!("{}t{number}", if number == 0 { "" } else { " " })).collect()
}
