//! One `stoa` child process and its log.

use std::collections::BTreeMap;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::{Child, ExitStatus, Stdio};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use rustix::process::{Pid, Signal, kill_process};
use serde_json::Value;

use crate::wait::{DEADLINE, POLL, eventually};

/// The binary with only `PATH` and `HOME` set, so that a developer's own settings never reach a test.
pub fn command(binary: impl AsRef<Path>) -> tokio::process::Command {
    let mut command = tokio::process::Command::new(binary.as_ref());
    let kept = ["PATH", "HOME"].into_iter().filter_map(|name| Some((name, std::env::var_os(name)?)));
    command.env_clear().envs(kept).stdin(Stdio::null()).kill_on_drop(true);
    command
}

/// A handle on a child. The process lives until it is ended or its [`Stack`](crate::Stack) is dropped.
#[derive(Clone)]
pub struct Process {
    name: String,
    log: PathBuf,
    child: Arc<Mutex<Child>>,
    url: Arc<OnceLock<String>>,
}

impl Process {
    pub(crate) fn spawn(binary: &Path, args: &[&str], env: &BTreeMap<String, String>, log: PathBuf) -> Self {
        // A file, unlike a pipe, never blocks the child while the test is busy.
        let output = File::create(&log).expect("cannot create a log file");
        let child = command(binary)
            .into_std()
            .args(args)
            .envs(env)
            .stdout(output.try_clone().expect("cannot share the log file"))
            .stderr(output)
            .spawn()
            .unwrap_or_else(|error| panic!("cannot start {}: {error}", binary.display()));
        let name = format!("`stoa {}` (pid {})", args.join(" "), child.id());
        Self { name, log, child: Arc::new(Mutex::new(child)), url: Arc::default() }
    }

    pub fn pid(&self) -> u32 {
        self.child.lock().id()
    }

    /// An API's address, as `http://127.0.0.1:PORT`.
    pub fn url(&self) -> String {
        let from_its_log = || {
            let ready = self.record("api ready").unwrap_or_else(|| panic!("{} serves no API", self.name));
            format!("http://{}", ready["address"].as_str().expect("`api ready` names no address"))
        };
        self.url.get_or_init(from_its_log).clone()
    }

    /// The address of its STOA_METRICS_LISTEN.
    pub async fn metrics_url(&self) -> String {
        let ready = self.wait_for("metrics ready", || self.record("metrics ready")).await;
        format!("http://{}", ready["address"].as_str().expect("`metrics ready` names no address"))
    }

    /// Sends SIGKILL, and returns once the process is gone.
    pub fn kill(&self) {
        let mut child = self.child.lock();
        // Both fail only when it is gone already.
        let _ = child.kill();
        let _ = child.wait();
    }

    /// Returns once every thread has stopped, which on a busy machine is well after the signal was sent.
    pub async fn pause(&self) {
        self.signal(Signal::STOP);
        let has_stopped = |thread: std::fs::DirEntry| {
            let stat = std::fs::read_to_string(thread.path().join("stat")).unwrap_or_default();
            stat.rsplit_once(") ").is_none_or(|(_, rest)| rest.starts_with('T'))
        };
        eventually(&format!("{} to stop", self.name), || async {
            std::fs::read_dir(format!("/proc/{}/task", self.pid()))
                .ok()?
                .flatten()
                .all(has_stopped)
                .then_some(())
        })
        .await;
    }

    pub fn resume(&self) {
        self.signal(Signal::CONT);
    }

    /// Sends SIGTERM without waiting.
    pub fn ask_to_stop(&self) {
        self.signal(Signal::TERM);
    }

    /// Sends SIGTERM and waits for the exit.
    pub async fn terminate(&self) -> ExitStatus {
        self.ask_to_stop();
        self.wait_for_exit().await
    }

    pub async fn wait_for_exit(&self) -> ExitStatus {
        eventually(&format!("{} to exit", self.name), || async { self.exit_status() }).await
    }

    /// `None` while it runs.
    pub fn exit_status(&self) -> Option<ExitStatus> {
        self.child.lock().try_wait().expect("cannot check on a child")
    }

    /// All that it has written to stdout and stderr.
    pub fn logs(&self) -> String {
        String::from_utf8_lossy(&std::fs::read(&self.log).unwrap_or_default()).into_owned()
    }

    /// The first line that contains `fragment`.
    pub async fn wait_for_log(&self, fragment: &str) -> String {
        self.wait_for(fragment, || {
            let logs = self.logs();
            let mut whole_lines = logs.split_inclusive('\n').filter_map(|line| line.strip_suffix('\n'));
            whole_lines.find(|line| line.contains(fragment)).map(str::to_owned)
        })
        .await
    }

    pub(crate) async fn wait_for_record(&self, message: &str) {
        self.wait_for(message, || self.record(message)).await;
    }

    /// Stops a `stoa up`, which must get the chance to stop its own Postgres and Redis.
    pub(crate) fn shut_down(&self) {
        self.resume();
        // The second signal cuts the grace period short. Sent together, the two would arrive as one.
        for patience in [Duration::from_millis(100), DEADLINE] {
            self.ask_to_stop();
            let start = Instant::now();
            while self.exit_status().is_none() && start.elapsed() < patience {
                std::thread::sleep(POLL);
            }
        }
        self.kill();
    }

    pub(crate) fn print_logs(&self) {
        const SHOWN: usize = 200;
        let logs = self.logs();
        let lines: Vec<_> = logs.lines().collect();
        let tail = &lines[lines.len().saturating_sub(SHOWN)..];
        eprintln!("---- {}: last {} of {} lines\n{}", self.name, tail.len(), lines.len(), tail.join("\n"));
    }

    fn record(&self, message: &str) -> Option<Value> {
        let logs = self.logs();
        let mut records = logs.lines().filter_map(|line| serde_json::from_str::<Value>(line).ok());
        records.find(|record| record["message"] == message)
    }

    async fn wait_for<T>(&self, what: &str, find: impl Fn() -> Option<T>) -> T {
        eventually(&format!("{} to log {what:?}", self.name), || async {
            // Read in this order, a line written just before the exit still counts.
            match (self.exit_status(), find()) {
                (Some(status), None) => panic!("{} ended ({status}) without logging {what:?}", self.name),
                (_, found) => found,
            }
        })
        .await
    }

    fn signal(&self, signal: Signal) {
        let mut child = self.child.lock();
        // Once the child is reaped, its pid may be someone else's.
        if matches!(child.try_wait(), Ok(None)) {
            kill_process(Pid::from_child(&child), signal).expect("cannot signal a child");
        }
    }
}
