//! Running a command for a tool: what it is given, and what comes of it.

mod process;
pub mod skill_folders;

use std::path::PathBuf;
use std::time::Duration;

pub use process::{Ending, Process};
use secrecy::ExposeSecret;
use stoa_core::events::ToolPhase;
use stoa_core::text::storable;
use stoa_net::Proxy;
use stoa_sandbox::Command;
use stoa_store::volume::{FileError, blocking};

use crate::tools::{Context, Output, ToolError};

const DEFAULT_TIMEOUT_SECONDS: f64 = 180.0;
pub const MAX_TIMEOUT_SECONDS: f64 = 3600.0;
/// Linux's limit on one argument, less its final NUL.
const MAX_COMMAND_BYTES: usize = 128 * 1024 - 1;
const MAX_LIVE_OUTPUT_BYTES: usize = 64 * 1024;
const LIVE_OUTPUT_INTERVAL: Duration = Duration::from_millis(100);

pub fn timeout(seconds: Option<f64>) -> Duration {
    Duration::from_secs_f64(
        seconds.filter(|it| *it > 0.0).unwrap_or(DEFAULT_TIMEOUT_SECONDS).min(MAX_TIMEOUT_SECONDS),
    )
}

/// Returns the command, and its folder from the workspace's root.
pub async fn prepare(
    context: &Context,
    script: String,
    workdir: Option<String>,
) -> Result<(Command, PathBuf), ToolError> {
    if script.contains('\0') {
        return Err("A command cannot contain a NUL character. Write it as \\0 for printf.".into());
    }
    if script.len() > MAX_COMMAND_BYTES {
        return Err(format!(
            "A command can have {MAX_COMMAND_BYTES} bytes. Put it in a file with write_file."
        )
        .into());
    }
    let (volume, folder, run_id) =
        (context.volume().clone(), context.claim.workspace_folder.clone(), context.claim.lease.run_id);
    let (folders, relative) = blocking(move || {
        let (workspace, workdir) = (volume.workspace(&folder)?, workdir.as_deref().unwrap_or("."));
        let relative = workspace.relative(workdir).map_err(ToolError::at(workdir))?;
        if !workspace.is_folder(&relative).map_err(ToolError::at(workdir))? {
            return Err(ToolError::at(workdir)(FileError::BadPath("it is not a folder")));
        }
        Ok((volume.command_folders(&folder, run_id)?, relative))
    })
    .await?;

    let provisions = context.provisions().await?;
    let mut command = Command {
        script,
        workdir: folders.workspace.join(&relative),
        workspace: folders.workspace,
        home: folders.home,
        temp: folders.temp,
        readable: context.attachments().into(),
        variables: provisions
            .secrets
            .iter()
            .map(|(name, value)| (name.clone(), value.expose_secret().into()))
            .collect(),
        timeout: timeout(None),
        ..Command::default()
    };
    if provisions.allowed_hosts.as_ref().is_none_or(|hosts| !hosts.is_empty()) {
        let proxy = context.kit.proxy.get_or_try_init(|| Proxy::start(&context.worker.net)).await?;
        proxy.allow(provisions.allowed_hosts);
        command.proxy_port = Some(proxy.port());
    }
    if context.claim.has.skills {
        let skills = context.worker.skill_folders.unpack(context.store(), &context.skills().await?).await?;
        command.variables.push(("SKILLS".into(), skills.index.clone().into()));
        command.readable.extend(skills.folders.into_iter().chain([skills.index]));
    }
    Ok((command, relative))
}

pub async fn start(context: &Context, command: Command) -> Result<Process, ToolError> {
    let sandbox = context.worker.sandbox.as_ref().map_err(|reason| {
        format!("Commands are off, because this worker has no working sandbox: {reason}. Tell the person.")
    })?;
    Ok(Process::start(sandbox, command, context.hold.clone()).await?)
}

/// Runs a command to its end, and shows the beginning of its output live.
pub async fn run(context: &Context, command: Command) -> Result<Output, ToolError> {
    let has_network = command.proxy_port.is_some();
    let process = start(context, command).await?;
    let mut shown = 0;
    let ending = loop {
        if let Ok(ending) = tokio::time::timeout(LIVE_OUTPUT_INTERVAL, process.ended()).await {
            break ending;
        }
        let (output, taken) = process.peek(|all| {
            let unshown = all[..all.len().min(MAX_LIVE_OUTPUT_BYTES)].get(shown..).unwrap_or_default();
            context.kit.mask.read().piece(unshown, false)
        });
        if taken > 0 {
            shown += taken;
            context.log.tool_progress(&context.call, ToolPhase::Output { output: storable(output) });
        }
    };
    let mut output = report(context, process.peek(|all| String::from_utf8_lossy(all).into_owned()), &ending);
    if !has_network && ending.exit_code != Some(0) {
        output.add_note("This workspace's network is closed");
    }
    Ok(output)
}

pub fn report(context: &Context, text: String, ending: &Ending) -> Output {
    let mut output = Output { outcome: ending.outcome, exit_code: ending.exit_code, ..Output::text(text) };
    for refusal in context.kit.proxy.get().map(Proxy::take_refusals).unwrap_or_default() {
        output.add_note(&format!("A connection was refused: {refusal}"));
    }
    match &ending.note {
        Some(note) => output.add_note(note),
        None if output.text.is_empty() => output.add_note("No output. Exit code 0"),
        None => {}
    }
    output
}
