//! A running command. A task collects its output, and keeps its launcher's deadline in step with the lease.

use std::io;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use stoa_core::messages::ToolOutcome;
use stoa_sandbox::{Command, Exit, Limits, Running, Sandbox};
use tokio::io::AsyncWriteExt;
use tokio::net::unix::pipe;
use tokio::sync::watch;
use tokio_util::sync::{CancellationToken, DropGuard};

use crate::leases::{Hold, Interruption};

const MAX_OUTPUT_BYTES: usize = 32 << 20;
/// A background process is not killed for its output, but only about this much of the newest is kept.
const KEPT_IN_BACKGROUND_BYTES: usize = 1 << 20;
const PATIENCE_WITH_INPUT: Duration = Duration::from_secs(10);

/// Dropping it kills the command.
pub struct Process {
    output: Arc<Mutex<Collected>>,
    input: tokio::sync::Mutex<Option<pipe::Sender>>,
    ending: watch::Receiver<Option<Ending>>,
    stop: CancellationToken,
    _killer: DropGuard,
}

#[derive(Default)]
struct Collected {
    bytes: Vec<u8>,
    /// How many of them have been reported.
    read: usize,
}

#[derive(Clone)]
pub struct Ending {
    pub outcome: ToolOutcome,
    pub exit_code: Option<i32>,
    /// For the model, unless it simply succeeded.
    pub note: Option<String>,
}

/// Why the worker had a command killed.
enum Stopped {
    Interrupted(Interruption),
    TooMuchOutput,
    Asked,
}

impl Process {
    /// One that takes input is a background process.
    pub async fn start(sandbox: &Sandbox, command: Command, hold: Arc<Hold>) -> io::Result<Self> {
        let (timeout, limits, is_background) = (command.timeout, sandbox.limits, command.takes_input);
        let deadline = *hold.deadline().borrow();
        let mut running = sandbox.start(command, deadline).await?;
        let (stop, (ended, ending)) = (CancellationToken::new(), watch::channel(None));
        let process = Self {
            output: Arc::default(),
            input: running.input.take().into(),
            ending,
            _killer: stop.clone().drop_guard(),
            stop: stop.clone(),
        };
        let output = process.output.clone();
        tokio::spawn(async move {
            let stopped = follow(&mut running, &hold, &stop, &output, is_background).await;
            ended.send_replace(Some(describe(&running.wait().await, stopped, timeout, limits)));
        });
        Ok(process)
    }

    pub fn ending(&self) -> Option<Ending> {
        self.ending.borrow().clone()
    }

    /// When this returns, all of its output has been collected and every process that it started is gone.
    pub async fn ended(&self) -> Ending {
        let ending =
            self.ending.clone().wait_for(Option::is_some).await.ok().and_then(|ending| ending.clone());
        ending.unwrap_or(Ending {
            outcome: ToolOutcome::Unknown,
            exit_code: None,
            note: Some("It was lost sight of".into()),
        })
    }

    pub async fn kill(&self) -> Ending {
        self.stop.cancel();
        self.ended().await
    }

    pub fn peek<T>(&self, look: impl FnOnce(&[u8]) -> T) -> T {
        look(&self.output.lock().bytes)
    }

    /// Shows `take` what has not been read yet. It says how much of that it has now.
    pub fn read(&self, take: impl FnOnce(&[u8]) -> (String, usize)) -> String {
        let mut output = self.output.lock();
        let (text, taken) = take(&output.bytes[output.read..]);
        output.read += taken;
        text
    }

    /// Nothing at all ends its input.
    pub async fn write(&self, data: &[u8]) -> io::Result<()> {
        let mut input = self.input.lock().await;
        let pipe = input.as_mut().ok_or(io::ErrorKind::BrokenPipe)?;
        tokio::time::timeout(PATIENCE_WITH_INPUT, pipe.write_all(data)).await??;
        input.take_if(|_| data.is_empty());
        Ok(())
    }
}

async fn follow(
    running: &mut Running,
    hold: &Hold,
    stop: &CancellationToken,
    output: &Mutex<Collected>,
    is_background: bool,
) -> Option<Stopped> {
    let mut deadline = hold.deadline();
    deadline.mark_changed();
    let mut interrupted = std::pin::pin!(hold.interrupted());
    let (mut chunk, mut stopped) = (Vec::new(), None);
    loop {
        tokio::select! {
            read = running.read(&mut chunk) => {
                if read.unwrap_or(0) == 0 {
                    return stopped;
                }
                let mut output = output.lock();
                output.bytes.append(&mut chunk);
                if is_background && output.bytes.len() > 2 * KEPT_IN_BACKGROUND_BYTES {
                    output.bytes.drain(..KEPT_IN_BACKGROUND_BYTES);
                    output.read = output.read.saturating_sub(KEPT_IN_BACKGROUND_BYTES);
                } else if output.bytes.len() > MAX_OUTPUT_BYTES {
                    output.bytes.truncate(MAX_OUTPUT_BYTES);
                    stopped.get_or_insert(Stopped::TooMuchOutput);
                }
            }
            Ok(()) = deadline.changed() => {
                let deadline = *deadline.borrow_and_update();
                running.extend(deadline).await;
            }
            interruption = &mut interrupted, if stopped.is_none() => stopped = Some(Stopped::Interrupted(interruption)),
            () = stop.cancelled(), if stopped.is_none() => stopped = Some(Stopped::Asked),
        }
        if stopped.is_some() {
            running.stop();
        }
    }
}

fn describe(exit: &Exit, stopped: Option<Stopped>, timeout: Duration, limits: Limits) -> Ending {
    let killed = |why: String| (ToolOutcome::Failed, Some(format!("Killed: {why}")));
    let (outcome, note) = match (exit, stopped) {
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
        (Exit::TooManyThreads(most), _) => killed(format!("it passed the limit of {most} threads")),
        (Exit::TooMuchMemory, _) => {
            killed(format!("it passed the limit of {} MB of memory", limits.memory_bytes / 1_000_000))
        }
        (Exit::DiskFull, _) => killed("the disk was nearly full".into()),
        (Exit::Failed(reason), _) => (ToolOutcome::Failed, Some(format!("The command failed: {reason}"))),
        (Exit::Stopped, Some(Stopped::Interrupted(Interruption::Cancelled))) => {
            (ToolOutcome::Cancelled, Some("Killed: the run was cancelled".into()))
        }
        (Exit::Stopped, Some(Stopped::Asked)) => (ToolOutcome::Cancelled, Some("Killed, as asked".into())),
        (Exit::Stopped | Exit::LeaseEnded, _) => {
            let note = "Killed before its end, because its worker was stopping. Check what it did before you repeat it";
            (ToolOutcome::Unknown, Some(note.into()))
        }
    };
    Ending { outcome, note, exit_code: if let Exit::Code(code) = exit { Some(*code) } else { None } }
}
