//! The launcher processes of one worker. Starting one costs more than a short command, so each serves many in turn.

use std::io;
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::process::Stdio;
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use tokio::process::Child;

use crate::LAUNCHER_ARGUMENT;
use crate::descriptors::send_fd;

const MOST_IDLE: usize = 16;
const LONGEST_REST: Duration = Duration::from_secs(30);

/// Once it is dropped, the process exits as soon as it has no command.
#[derive(Debug)]
pub(crate) struct Launcher {
    pub process: Child,
    door: UnixStream,
}

/// Those that have no command, each with the time since when.
#[derive(Debug, Clone, Default)]
pub struct Launchers(Arc<Mutex<Vec<(Launcher, Instant)>>>);

impl Launchers {
    /// Gives a launcher one command's files: its control socket, input, output and report.
    pub(crate) fn engage(&self, files: [OwnedFd; 4]) -> io::Result<Launcher> {
        let hand_over = |launcher: Launcher| {
            files.iter().try_for_each(|file| send_fd(&launcher.door, file)).map(|()| launcher)
        };
        let mut idle = std::iter::from_fn(|| self.0.lock().pop());
        // One that has been killed meanwhile is passed over.
        idle.find_map(|(launcher, _)| hand_over(launcher).ok()).map_or_else(|| hand_over(spawn()?), Ok)
    }

    /// Only for one that has reported, and so has no descendant left.
    pub(crate) fn take_back(&self, launcher: Launcher) {
        let (mut idle, all) = (self.0.lock(), self.clone());
        if idle.len() < MOST_IDLE {
            idle.push((launcher, Instant::now()));
            tokio::spawn(async move {
                tokio::time::sleep(LONGEST_REST).await;
                all.0.lock().retain(|(_, since)| since.elapsed() < LONGEST_REST);
            });
        }
    }
}

fn spawn() -> io::Result<Launcher> {
    let (door, other_side) = UnixStream::pair()?;
    // This path still leads to the running binary after an upgrade has replaced the file.
    let process = tokio::process::Command::new("/proc/self/exe")
        .arg0("stoa")
        .arg(LAUNCHER_ARGUMENT)
        .env_clear()
        // Whatever signals the worker's group must leave the launcher alive to clean up.
        .process_group(0)
        .stdin(OwnedFd::from(other_side))
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()?;
    Ok(Launcher { process, door })
}
