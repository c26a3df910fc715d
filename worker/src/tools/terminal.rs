use std::time::Duration;

use serde::Deserialize;
use serde_json::{Value, json};
use stoa_core::events::ToolPhase;
use stoa_core::messages::ToolOutcome;
use stoa_core::text::storable;
use stoa_sandbox::{Command, Exit, Limits, Running, Sandbox};
use stoa_store::volume::{FileError, blocking};

use super::{Context, Effect, Output, Tool, ToolError};
use crate::leases::Interruption;

const DEFAULT_TIMEOUT_SECONDS: f64 = 180.0;
const MAX_TIMEOUT_SECONDS: f64 = 3600.0;
/// Linux's limit on one argument, less its final NUL.
const MAX_COMMAND_BYTES: usize = 128 * 1024 - 1;
const MAX_OUTPUT_BYTES: usize = 32 << 20;
const MAX_LIVE_OUTPUT_BYTES: usize = 64 * 1024;
const LIVE_OUTPUT_INTERVAL: Duration = Duration::from_millis(100);

pub struct Terminal {
    /// Or why there is none.
    pub sandbox: Result<Sandbox, String>,
}

#[derive(Deserialize)]
pub struct Arguments {
    command: String,
    timeout: Option<f64>,
    workdir: Option<String>,
    /// Read so that it is refused, and does not pass for obeyed.
    background: Option<bool>,
}

/// Why the worker had a command killed.
enum Stopped {
    Interrupted(Interruption),
    TooMuchOutput,
}

impl Tool for Terminal {
    const NAME: &'static str = "terminal";
    const DESCRIPTION: &'static str = "Run a bash command in the workspace. It has no network and no input, and can write \
        only there, in $HOME and in $TMPDIR (not /tmp). It has no /proc (no ps or pkill), /dev/shm or terminal. \
        Each call is a new shell, and its background processes end with it.";
    const EFFECT: Effect = Effect::Outside;
    type Arguments = Arguments;

    fn parameters() -> Value {
        json!({
            "type": "object",
            "properties": {
                "command": { "type": "string" },
                "timeout": { "type": "integer", "description": "Seconds: 180 unless set, 3600 at most" },
                "workdir": { "type": "string", "description": "The folder to start in" },
            },
            "required": ["command"],
        })
    }

    async fn run(&self, context: Context, arguments: Arguments) -> Result<Output, ToolError> {
        let sandbox = self.sandbox.as_ref().map_err(|reason| {
            format!(
                "Commands are off, because this worker has no working sandbox: {reason}. Tell the person."
            )
        })?;
        let (command, workdir) = prepare(&context, arguments).await?;
        let timeout = command.timeout;

        let deadline = *context.hold.deadline().borrow();
        let mut running = sandbox.start(command, deadline).await?;
        let (bytes, stopped) = follow(&mut running, &context).await?;
        let exit = running.wait().await;

        let (outcome, note) = describe(&exit, stopped, timeout, sandbox.limits);
        let mut text = String::from_utf8_lossy(&bytes).into_owned();
        if let Some(note) = note.or(text.is_empty().then(|| "No output. Exit code 0".into())) {
            let line_break = if text.is_empty() || text.ends_with('\n') { "" } else { "\n" };
            text += &format!("{line_break}[{note}.]");
        }
        let exit_code = if let Exit::Code(code) = exit { Some(code) } else { None };
        Ok(Output { outcome, exit_code, touched_folder: Some(workdir), ..Output::text(text) })
    }
}

/// Returns the command, and its folder from the workspace's root.
async fn prepare(
    context: &Context,
    arguments: Arguments,
) -> Result<(Command, std::path::PathBuf), ToolError> {
    let Arguments { command: script, timeout, workdir, background } = arguments;
    if background == Some(true) {
        return Err(ToolError(
            "Nothing runs on after a call. Start it with & and use it within the same command.".into(),
        ));
    }
    if script.contains('\0') {
        return Err(ToolError(
            "A command cannot contain a NUL character. Write it as \\0 for printf.".into(),
        ));
    }
    if script.len() > MAX_COMMAND_BYTES {
        return Err(format!(
            "A command can have {MAX_COMMAND_BYTES} bytes. Put it in a file with write_file."
        )
        .into());
    }
    let seconds =
        timeout.filter(|seconds| *seconds > 0.0).unwrap_or(DEFAULT_TIMEOUT_SECONDS).min(MAX_TIMEOUT_SECONDS);

    let (volume, folder, run_id) =
        (context.volume.clone(), context.workspace_folder.clone(), context.log.lease.run_id);
    let attachments = Some(context.attachments.clone());
    blocking(move || {
        let (workspace, workdir) = (volume.workspace(&folder)?, workdir.as_deref().unwrap_or("."));
        let relative = workspace.relative(workdir).map_err(ToolError::at(workdir))?;
        if !workspace.is_folder(&relative).map_err(ToolError::at(workdir))? {
            return Err(ToolError::at(workdir)(FileError::BadPath("it is not a folder")));
        }
        let folders = volume.command_folders(&folder, run_id)?;
        let command = Command {
            script,
            workdir: folders.workspace.join(&relative),
            workspace: folders.workspace,
            home: folders.home,
            temp: folders.temp,
            attachments,
            timeout: Duration::from_secs_f64(seconds),
        };
        Ok((command, relative))
    })
    .await
}

/// Collects the output, shows its beginning live, and keeps the launcher's deadline in step with the lease.
async fn follow(running: &mut Running, context: &Context) -> Result<(Vec<u8>, Option<Stopped>), ToolError> {
    let mut deadline = context.hold.deadline();
    deadline.mark_changed();
    let mut interrupted = std::pin::pin!(context.hold.interrupted());
    let mut live =
        tokio::time::interval_at(tokio::time::Instant::now() + LIVE_OUTPUT_INTERVAL, LIVE_OUTPUT_INTERVAL);
    live.set_missed_tick_behavior(tokio::time::MissedTickBehavior::Delay);
    let (mut output, mut shown, mut stopped) = (Vec::new(), 0, None);
    loop {
        let showable = output.len().min(MAX_LIVE_OUTPUT_BYTES);
        tokio::select! {
            read = running.read(&mut output) => {
                if read? == 0 {
                    return Ok((output, stopped));
                }
                if output.len() > MAX_OUTPUT_BYTES {
                    output.truncate(MAX_OUTPUT_BYTES);
                    stopped.get_or_insert(Stopped::TooMuchOutput);
                    running.stop();
                }
            }
            _ = live.tick(), if shown < showable => {
                let unshown = whole_characters(&output[shown..showable]);
                if !unshown.is_empty() {
                    shown += unshown.len();
                    let output = storable(String::from_utf8_lossy(unshown).into_owned());
                    context.log.tool_progress(&context.call, ToolPhase::Output { output });
                }
            }
            Ok(()) = deadline.changed() => {
                let deadline = *deadline.borrow_and_update();
                running.extend(deadline).await;
            }
            interruption = &mut interrupted, if stopped.is_none() => {
                stopped = Some(Stopped::Interrupted(interruption));
                running.stop();
            }
        }
    }
}

/// Leaves off a character whose last bytes have not arrived.
fn whole_characters(bytes: &[u8]) -> &[u8] {
    &bytes[..bytes.len() - bytes.utf8_chunks().last().map_or(0, |chunk| chunk.invalid().len())]
}

fn describe(
    exit: &Exit,
    stopped: Option<Stopped>,
    timeout: Duration,
    limits: Limits,
) -> (ToolOutcome, Option<String>) {
    let killed = |why: String| (ToolOutcome::Failed, Some(format!("Killed: {why}")));
    match (exit, stopped) {
        (_, Some(Stopped::TooMuchOutput)) => {
            killed(format!("it wrote more than {} MiB of output", MAX_OUTPUT_BYTES >> 20))
        }
        (Exit::Code(0), _) => (ToolOutcome::Succeeded, None),
        (Exit::Code(code), _) => (ToolOutcome::Failed, Some(format!("Exit code {code}"))),
        (Exit::Signal(signal), _) => killed(format!("it got signal {signal}")),
        (Exit::TimedOut, _) => killed(format!("it timed out after {} s", timeout.as_secs_f64())),
        (Exit::TooManyProcesses, _) => {
            killed(format!("it passed the limit of {} processes", limits.processes))
        }
        (Exit::TooMuchMemory, _) => {
            killed(format!("it passed the limit of {} MB of memory", limits.memory_bytes / 1_000_000))
        }
        (Exit::DiskFull, _) => killed("the disk was nearly full".into()),
        (Exit::Failed(reason), _) => (ToolOutcome::Failed, Some(format!("The command failed: {reason}"))),
        (Exit::Stopped, Some(Stopped::Interrupted(Interruption::Cancelled))) => {
            (ToolOutcome::Cancelled, Some("Killed: the run was cancelled".into()))
        }
        (Exit::Stopped | Exit::LeaseEnded, _) => {
            let note = "Killed before its end, because its worker was stopping. Check what it did before you repeat it";
            (ToolOutcome::Unknown, Some(note.into()))
        }
    }
}
