use serde::Deserialize;
use serde_json::{Value, json};
use stoa_core::messages::ToolOutcome;
use stoa_core::text::shorten;
use stoa_core::tools::Toolset;

use super::{Concern, Context, Effect, Output, Tool, ToolError};
use crate::commands;
use crate::kit::Background;

const LISTED_COMMAND_CHARS: usize = 200;

pub struct ProcessTool;

#[derive(Deserialize)]
pub struct Arguments {
    action: Action,
    session_id: Option<String>,
    data: Option<String>,
    timeout: Option<f64>,
}

#[derive(Deserialize, Clone, Copy, PartialEq)]
#[serde(rename_all = "snake_case")]
enum Action {
    List,
    Poll,
    Log,
    Wait,
    Kill,
    Write,
    /// As Hermes has it: write, and then a line break.
    Submit,
}

impl Tool for ProcessTool {
    const NAME: &'static str = "process";
    const TOOLSET: Toolset = Toolset::Terminal;
    const DESCRIPTION: &'static str = "Follow background commands. poll and wait give new output, and log all of it. \
        write sends data to its input as it is, and empty data ends that.";
    const EFFECT: Effect = Effect::Outside;
    type Arguments = Arguments;

    fn parameters() -> Value {
        json!({
            "type": "object",
            "properties": {
                "action": { "type": "string", "enum": ["list", "poll", "log", "wait", "kill", "write"] },
                "session_id": { "type": "string" },
                "data": { "type": "string" },
                "timeout": { "type": "integer", "description": "Seconds to wait" },
            },
            "required": ["action"],
        })
    }

    /// The process may be a shell. Asking ends it, so only plainly risky input is asked about.
    fn concern(arguments: Arguments) -> Option<Concern> {
        let mut concern = Concern::of_script(
            arguments.data.filter(|_| matches!(arguments.action, Action::Write | Action::Submit))?,
        );
        concern.rules.retain(|rule| *rule != crate::risks::Risk::Unreadable.into());
        Some(concern).filter(|concern| !concern.rules.is_empty())
    }

    async fn run(&self, context: Context, arguments: Arguments) -> Result<Output, ToolError> {
        let all = context.kit.background.lock().clone();
        if arguments.action == Action::List {
            let lines: Vec<String> = all.iter().map(|it| describe(it)).collect();
            return Ok(Output::text(if lines.is_empty() {
                "There are none.".into()
            } else {
                lines.join("\n")
            }));
        }
        let handle = arguments.session_id.ok_or("session_id is needed for this action.")?;
        let process = &all.iter().find(|it| it.handle == handle.trim()).ok_or_else(|| {
            format!("There is no process {handle:?}. All are ended when a turn ends, waits for a person or for subagents, or moves to another worker.")
        })?.process;

        match arguments.action {
            Action::Write | Action::Submit => {
                let line = (arguments.action == Action::Submit)
                    .then(|| format!("{}\n", arguments.data.as_deref().unwrap_or_default()));
                let data = line.or(arguments.data).ok_or("data is needed for write.")?;
                process
                    .write(data.as_bytes())
                    .await
                    .map_err(|error| format!("It does not take the input: {error}."))?;
                return Ok(Output::text(if data.is_empty() { "Its input is ended." } else { "Written." }));
            }
            Action::Wait => {
                drop(tokio::time::timeout(commands::timeout(arguments.timeout), process.ended()).await)
            }
            Action::Kill => drop(process.kill().await),
            Action::List | Action::Poll | Action::Log => {}
        }
        // Read before the output, which is whole once there is an ending.
        let ending = process.ending();
        let masked = |bytes: &[u8]| context.kit.mask.read().piece(bytes, ending.is_some());
        let text =
            if arguments.action == Action::Log { process.peek(masked).0 } else { process.read(masked) };
        let Some(mut ending) = ending else {
            let mut output = Output::text(text);
            output.add_note("Still running");
            return Ok(output);
        };
        ending.note.get_or_insert("Exit code 0".into());
        if arguments.action == Action::Kill {
            ending.outcome = ToolOutcome::Succeeded;
        }
        Ok(commands::report(&context, text, &ending))
    }
}

fn describe(it: &Background) -> String {
    let state = it
        .process
        .ending()
        .map_or("Running".to_owned(), |ending| ending.note.unwrap_or("Exit code 0".into()));
    format!("{} [{state}] {}", it.handle, shorten(&it.command.replace('\n', " "), LISTED_COMMAND_CHARS))
}
