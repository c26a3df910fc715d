//! The launcher's descendants: counting, reaping and killing them.

use std::fs;
use std::path::PathBuf;
use std::time::Duration;

use rustix::process::{Pid, Signal, WaitOptions, getpid, kill_process, kill_process_group, wait};

use crate::protocol::Exit;

#[derive(Default)]
pub struct Size {
    pub processes: u32,
    pub threads: u32,
    pub memory_bytes: u64,
}

/// Stops counting once there are more than `enough` processes.
pub fn measure(enough: u32) -> Size {
    let mut size = Size::default();
    let mut unvisited = children(getpid());
    while size.processes <= enough
        && let Some(pid) = unvisited.pop()
    {
        unvisited.extend(children(pid));
        // Once a process's first thread has ended, only the others tell of its memory.
        let mut statuses = threads(pid).filter_map(|thread| fs::read(thread.join("status")).ok());
        let status =
            statuses.find(|it| String::from_utf8_lossy(it).contains("\nRssAnon:")).unwrap_or_default();
        let status = String::from_utf8_lossy(&status);
        let field = |name: &str| -> u64 {
            let value = status.lines().find_map(|line| line.strip_prefix(name)?.split_whitespace().next());
            value.and_then(|value| value.parse().ok()).unwrap_or(0)
        };
        size.processes += 1;
        size.threads += field("Threads:") as u32;
        // Pages of files can be dropped and read again, so they do not count.
        size.memory_bytes += (field("RssAnon:") + field("RssShmem:")) * 1024;
    }
    size
}

/// Collects the children that have ended, and returns how the shell did if it is among them.
pub fn reap(shell: Pid) -> Option<Exit> {
    while let Ok(Some((pid, status))) = wait(WaitOptions::NOHANG) {
        if pid == shell {
            return status.exit_status().map(Exit::Code).or(status.terminating_signal().map(Exit::Signal));
        }
    }
    None
}

/// Returns when no descendant is left. One that is missed becomes a child, and is found in the next round.
pub fn kill_all() {
    loop {
        match wait(WaitOptions::NOHANG) {
            Ok(Some(_)) => continue,
            Ok(None) => {}
            Err(_) => return,
        }
        let mut unvisited = children(getpid());
        while let Some(pid) = unvisited.pop() {
            unvisited.extend(children(pid));
            // A signal to a group also reaches those that are being forked, so it outruns a fork bomb.
            let _ = kill_process_group(pid, Signal::KILL);
            let _ = kill_process(pid, Signal::KILL);
        }
        std::thread::sleep(Duration::from_millis(1));
    }
}

fn children(parent: Pid) -> Vec<Pid> {
    let lists: String =
        threads(parent).filter_map(|thread| fs::read_to_string(thread.join("children")).ok()).collect();
    lists.split_whitespace().filter_map(|pid| Pid::from_raw(pid.parse().ok()?)).collect()
}

fn threads(process: Pid) -> impl Iterator<Item = PathBuf> {
    fs::read_dir(format!("/proc/{process}/task")).into_iter().flatten().flatten().map(|thread| thread.path())
}
