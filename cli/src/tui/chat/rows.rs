//! How messages, steps and a run in progress look.

use ratatui::prelude::*;
use stoa_core::messages::{Message, MessageRole, ToolCall, ToolOutcome};
use stoa_core::runs::{Run, RunStatus, WaitReason};
use stoa_core::sessions::Session;
use stoa_core::tools::TodoStatus;

use super::conversation::Conversation;
use crate::client::transcript::describe;
use crate::tui::markdown;
use crate::tui::text::{self, ACCENT, Rows, behind, fit, prose, spread};

const RESULT_ROWS: usize = 200;
const LIVE_OUTPUT_LINES: usize = 4;

/// `call` is the one that a tool's result answers.
pub fn message(message: &Message, call: Option<&ToolCall>, width: usize, is_unfolded: bool) -> Rows {
    let rows = match message.role {
        MessageRole::Tool => return step(message, call, width, is_unfolded),
        _ if message.summary || message.origin.is_some() => {
            let about = message.origin.map_or("Summary of what came before".into(), |it| format!("{it:?}"));
            folded(&about, &message.text, width, is_unfolded)
        }
        MessageRole::System => prose(message.text.as_str().dim().italic(), width),
        MessageRole::User => {
            let attached = message.attachments.iter().map(|it| format!("\n[{}]", it.name));
            behind(
                "▌ ".fg(ACCENT),
                (message.text.clone() + &String::from_iter(attached)).trim().bold(),
                width,
            )
        }
        MessageRole::Assistant => {
            let mut rows =
                reply(&message.text, message.reasoning.as_deref().unwrap_or_default(), width, is_unfolded);
            rows.extend(message.incomplete.then(|| "[cut off]".yellow().into()));
            rows
        }
    };
    spaced(rows)
}

pub fn spaced(mut rows: Rows) -> Rows {
    if !rows.is_empty() {
        rows.insert(0, Line::default());
    }
    rows
}

fn reply(text: &str, reasoning: &str, width: usize, is_unfolded: bool) -> Rows {
    let mut rows = folded("Thought", reasoning, width, is_unfolded);
    rows.extend(markdown::render(text, width));
    rows
}

fn folded(about: &str, text: &str, width: usize, is_unfolded: bool) -> Rows {
    match text.trim() {
        "" => Vec::new(),
        text if is_unfolded => {
            [vec![format!("▾ {about}").dim().into()], behind("  ".into(), text.dim(), width)].concat()
        }
        text => {
            vec![fit(Line::from(format!("▸ {about}: {}", text.lines().next().unwrap_or(""))).dim(), width)]
        }
    }
}

fn step(result: &Message, call: Option<&ToolCall>, width: usize, is_unfolded: bool) -> Rows {
    let report = result.tool.as_ref();
    let what = call.map(describe).or(report.map(|it| it.name.clone())).unwrap_or_default();
    let diff = report.and_then(|it| it.diff.as_deref());
    let ending = match (report.map(|it| (it.outcome, it.exit_code)), diff) {
        (Some((_, Some(code))), _) if code != 0 => Line::from(format!("exit {code}").red()),
        (Some((outcome, _)), _) if outcome != ToolOutcome::Succeeded => outcome.to_string().red().into(),
        (_, Some(diff)) => {
            let hunks = || diff.lines().skip_while(|line| !line.starts_with("@@"));
            let count = |sign| format!(" {sign}{}", hunks().filter(|line| line.starts_with(sign)).count());
            vec![count('+').green(), count('-').red()].into()
        }
        _ => "✓".green().into(),
    };
    let title = format!("{} {what}", if is_unfolded { '▾' } else { '▸' }).dim();
    let mut rows = vec![spread(title, ending, width)];
    if is_unfolded {
        let output = || behind("  │ ".dim(), result.text.trim_end(), width);
        let inside = diff.map_or_else(output, |diff| text::diff(diff, width));
        let left_out = inside.len().saturating_sub(RESULT_ROWS);
        rows.extend(inside.into_iter().take(RESULT_ROWS));
        rows.extend((left_out > 0).then(|| format!("  … and {left_out} more lines").dim().into()));
    }
    rows
}

/// What follows the stored messages. `runs` are the newest, and the newest first.
pub fn progress(
    conversation: &Conversation,
    session: &Session,
    runs: &[Run],
    width: usize,
    is_unfolded: bool,
) -> Rows {
    let live = &conversation.live;
    let mut rows = spaced(reply(&live.text, &live.reasoning, width, is_unfolded));
    let is_silent = rows.is_empty();
    let mut unfinished = runs.iter().rev().filter(|run| !run.status.is_finished()).peekable();
    let Some(&current) = unfinished.peek() else {
        let ending = runs.first().and_then(|last| match last.status {
            RunStatus::Failed => Some(format!("{} /retry tries again.", last.error.as_deref()?).red()),
            RunStatus::Cancelled => Some("Stopped.".yellow()),
            _ => None,
        });
        rows.extend(ending.into_iter().flat_map(|ending| spaced(prose(ending, width))));
        return rows;
    };
    for call in conversation.open_calls() {
        rows.push(spread(format!("▸ {}", describe(call)), "…".fg(ACCENT), width));
        let output =
            live.output.get(&call.id).into_iter().flat_map(|it| it.lines().rev().take(LIVE_OUTPUT_LINES));
        rows.extend(Vec::from_iter(output).iter().rev().map(|line| fit(format!("  │ {line}").dim(), width)));
    }
    let todos = session.todos.iter().map(|todo| match todo.status {
        TodoStatus::Completed => format!("[x] {}", todo.content).dim(),
        TodoStatus::Cancelled => format!("[-] {}", todo.content).dim(),
        TodoStatus::InProgress => format!("[>] {}", todo.content).fg(ACCENT),
        TodoStatus::Pending => format!("[ ] {}", todo.content).into(),
    });
    let state = match (current.status, current.waits_for, &live.retrying) {
        (RunStatus::Queued, ..) => Some("Waiting for a worker…".to_owned()),
        (_, Some(WaitReason::Subagents), _) => Some("Waiting for subagents…".into()),
        (_, Some(_), _) => None,
        (.., Some(why)) if is_silent => Some(format!("Trying again: {why}")),
        _ => is_silent.then(|| "Working…".into()),
    };
    let queued =
        unfinished.filter_map(|run| run.queued_text.as_ref()).map(|text| format!("Queued: {text}").dim());
    let notes = todos.chain(state.map(|state| state.fg(ACCENT))).chain(queued);
    rows.extend(spaced(notes.map(|note| fit(note, width)).collect()));
    rows
}
