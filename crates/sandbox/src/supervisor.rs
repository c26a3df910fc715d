//! The worker's side: starting a launcher and listening to it.

use std::ffi::OsString;
use std::io;
use std::os::fd::OwnedFd;
use std::path::PathBuf;
use std::process::Stdio;
use std::time::{Duration, Instant};

use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::UnixStream;
use tokio::net::unix::pipe;
use tokio::process::{Child, ChildStdout};

use crate::LAUNCHER_ARGUMENT;
use crate::descriptors::send_fd;
use crate::protocol::{Exit, Limits, Moment, Order};

const SYSTEM_PATH: &str = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin";

#[derive(Debug, Clone)]
pub struct Sandbox {
    /// Without confinement commands are still supervised, and still get an environment of their own.
    pub confined: bool,
    /// Folders that commands may read and run programs from, beside the system's.
    pub readable: Vec<PathBuf>,
    pub limits: Limits,
}

#[derive(Default)]
pub struct Command {
    pub script: String,
    pub workdir: PathBuf,
    pub workspace: PathBuf,
    pub home: PathBuf,
    pub temp: PathBuf,
    /// More folders that it may read.
    pub readable: Vec<PathBuf>,
    pub variables: Vec<(String, OsString)>,
    /// Where its proxy listens on the loopback address. Without one it has no network.
    pub proxy_port: Option<u16>,
    /// Otherwise its input ends at once.
    pub takes_input: bool,
    pub timeout: Duration,
}

/// A running command. Dropping it closes the launcher's pipe, which kills the command.
pub struct Running {
    launcher: Child,
    control: Option<UnixStream>,
    /// For the caller to take, as is the output if it would rather read that itself.
    pub input: Option<pipe::Sender>,
    pub output: Option<ChildStdout>,
}

impl Sandbox {
    /// Starts a command that is killed at `deadline`, unless that is extended.
    pub async fn start(&self, command: Command, deadline: Instant) -> io::Result<Running> {
        let order = Order {
            environment: self.environment(&command),
            script: command.script,
            workdir: command.workdir,
            writable: vec![command.workspace, command.home, command.temp],
            readable: self.readable.iter().cloned().chain(command.readable).collect(),
            proxy_port: command.proxy_port,
            confined: self.confined,
            limits: self.limits,
            timeout: command.timeout,
            deadline: Moment::of(deadline),
        };
        let (control, launchers_end) = std::os::unix::net::UnixStream::pair()?;
        let (commands_input, input) = io::pipe()?;
        send_fd(&control, &commands_input.into())?;
        control.set_nonblocking(true)?;
        let input = command.takes_input.then(|| pipe::Sender::from_owned_fd(input.into())).transpose()?;
        // This path still leads to the running binary after an upgrade has replaced the file.
        let mut launcher = tokio::process::Command::new("/proc/self/exe")
            .arg0("stoa")
            .arg(LAUNCHER_ARGUMENT)
            .env_clear()
            // Whatever signals the worker's group must leave the launcher alive to clean up.
            .process_group(0)
            .stdin(OwnedFd::from(launchers_end))
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()?;
        let mut running = Running {
            control: Some(UnixStream::from_std(control)?),
            input,
            output: launcher.stdout.take(),
            launcher,
        };
        running.tell(&order).await?;
        Ok(running)
    }

    fn environment(&self, command: &Command) -> Vec<(String, OsString)> {
        let mut path = command.home.join(".local/bin").into_os_string();
        for folder in &self.readable {
            path.push(":");
            path.push(folder.join("bin"));
        }
        path.push(":");
        path.push(SYSTEM_PATH);
        let variables = [
            ("PATH", path),
            ("HOME", command.home.clone().into()),
            ("TMPDIR", command.temp.clone().into()),
            ("LANG", "C.UTF-8".into()),
            // Nobody is there to page, or to answer a prompt.
            ("TERM", "dumb".into()),
            ("PAGER", "cat".into()),
            ("GIT_TERMINAL_PROMPT", "0".into()),
            ("PYTHONUNBUFFERED", "1".into()),
        ];
        let proxy = command.proxy_port.into_iter().flat_map(|port| {
            let names = ["http_proxy", "https_proxy", "HTTP_PROXY", "HTTPS_PROXY"];
            let addresses = names.map(|name| (name, format!("http://127.0.0.1:{port}").into()));
            addresses.into_iter().chain([("NODE_USE_ENV_PROXY", "1".into())])
        });
        let own = variables.into_iter().chain(proxy).map(|(name, value)| (name.to_owned(), value));
        own.chain(command.variables.iter().cloned()).collect()
    }
}

impl Running {
    /// Appends more of the command's output. Returns 0 at its end. Cancel safe.
    pub async fn read(&mut self, output: &mut Vec<u8>) -> io::Result<usize> {
        let Some(pipe) = &mut self.output else { return Ok(0) };
        output.reserve(8 * 1024);
        tokio::select! {
            biased;
            read = pipe.read_buf(output) => return read,
            _ = self.launcher.wait() => {}
        }
        // Had the launcher been killed, a survivor might keep the pipe open for ever.
        tokio::time::timeout(Duration::from_secs(1), pipe.read_buf(output)).await.unwrap_or(Ok(0))
    }

    pub async fn extend(&mut self, deadline: Instant) {
        // A launcher that has gone needs no more time.
        let _ = self.tell(&Moment::of(deadline)).await;
    }

    /// Has the command killed. Its output then comes to an end.
    pub fn stop(&mut self) {
        self.control = None;
    }

    /// How it ended. When this returns, every process that it started is gone.
    pub async fn wait(mut self) -> Exit {
        let mut report = Vec::new();
        if let Some(mut pipe) = self.launcher.stderr.take() {
            let _ = pipe.read_to_end(&mut report).await;
        }
        let _ = self.launcher.wait().await;
        serde_json::from_slice(&report).unwrap_or_else(|_| Exit::Failed("its launcher was killed".into()))
    }

    async fn tell(&mut self, message: &impl serde::Serialize) -> io::Result<()> {
        let mut line = serde_json::to_vec(message)?;
        line.push(b'\n');
        match &mut self.control {
            Some(control) => control.write_all(&line).await,
            None => Ok(()),
        }
    }
}
