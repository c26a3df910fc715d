use std::sync::Arc;

use serde::Deserialize;
use serde_json::{Value, json};
use stoa_core::tools::Toolset;

use super::{Concern, Context, Effect, Output, Tool, ToolError};
use crate::commands::{self, MAX_TIMEOUT_SECONDS};
use crate::kit::Background;

pub const STARTED_IN_BACKGROUND: &str = "Started in the background";
const MAX_RUNNING_IN_BACKGROUND: usize = 8;

pub struct Terminal;

#[derive(Deserialize)]
pub struct Arguments {
    command: String,
    timeout: Option<f64>,
    workdir: Option<String>,
    background: Option<bool>,
}

impl Tool for Terminal {
    const NAME: &'static str = "terminal";
    const TOOLSET: Toolset = Toolset::Terminal;
    const DESCRIPTION: &'static str = "Run a bash command in the workspace. Each call is a new shell with no input. It can \
        write only there, in $HOME and in $TMPDIR (not /tmp). It reaches the web through $https_proxy (git, pip, npm and curl \
        work; ssh does not), and cannot listen on a port. There is no /proc (no ps), sudo or tty.";
    const EFFECT: Effect = Effect::Outside;
    type Arguments = Arguments;

    fn parameters() -> Value {
        json!({
            "type": "object",
            "properties": {
                "command": { "type": "string" },
                "timeout": { "type": "integer", "description": "Seconds: 180 unless set, 3600 at most" },
                "workdir": { "type": "string", "description": "The folder to start in" },
                "background": { "type": "boolean", "description": "Return at once, and follow it with process. It ends with your turn" },
            },
            "required": ["command"],
        })
    }

    fn concern(arguments: Arguments) -> Option<Concern> {
        Some(Concern { path: arguments.workdir, ..Concern::of_script(arguments.command) })
    }

    async fn run(&self, context: Context, arguments: Arguments) -> Result<Output, ToolError> {
        let (mut command, workdir) =
            commands::prepare(&context, arguments.command.clone(), arguments.workdir).await?;
        if arguments.background != Some(true) {
            command.timeout = commands::timeout(arguments.timeout);
            return Ok(Output { touched_folder: Some(workdir), ..commands::run(&context, command).await? });
        }

        let running = context.kit.background.lock().iter().filter(|it| it.process.ending().is_none()).count();
        if running >= MAX_RUNNING_IN_BACKGROUND {
            return Err(format!("{running} processes are running already. Wait for one, or kill it.").into());
        }
        (command.takes_input, command.timeout) =
            (true, commands::timeout(arguments.timeout.or(Some(MAX_TIMEOUT_SECONDS))));
        let process = commands::start(&context, command).await?;
        let mut background = context.kit.background.lock();
        // A later attempt must not give an earlier one's handle to another process.
        let handle = match context.claim.lease.attempt {
            1 => format!("proc_{}", background.len() + 1),
            attempt => format!("proc_{attempt}_{}", background.len() + 1),
        };
        let text = format!("{STARTED_IN_BACKGROUND}, with the session_id {handle}.");
        background.push(Arc::new(Background { handle, command: arguments.command, process }));
        Ok(Output { touched_folder: Some(workdir), ..Output::text(text) })
    }
}
