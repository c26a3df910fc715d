//! The worker's side: giving a launcher a command, and listening to it.

use std::ffi::OsString;
use std::io;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::UnixStream;
use tokio::net::unix::pipe;

use crate::launchers::{Launcher, Launchers};
use crate::protocol::{Exit, Limits, Moment, Order};

const SYSTEM_PATH: &str = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin";

#[derive(Debug, Clone)]
pub struct Sandbox {
    /// Without confinement commands are still supervised, and still get an environment of their own.
    pub confined: bool,
    /// Folders that commands may read and run programs from, beside the system's.
    pub readable: Vec<PathBuf>,
    pub limits: Limits,
    pub launchers: Launchers,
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
    launcher: Launcher,
    launchers: Launchers,
    report: pipe::Receiver,
    control: Option<UnixStream>,
    /// For the caller to take, as is the output if it would rather read that itself.
    pub input: Option<pipe::Sender>,
    pub output: Option<pipe::Receiver>,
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
        let ((commands_input, input), (output, commands_output)) = (io::pipe()?, io::pipe()?);
        let (report, launchers_report) = io::pipe()?;
        let files =
            [launchers_end.into(), commands_input.into(), commands_output.into(), launchers_report.into()];
        control.set_nonblocking(true)?;
        let mut running = Running {
            control: Some(UnixStream::from_std(control)?),
            input: command.takes_input.then(|| pipe::Sender::from_owned_fd(input.into())).transpose()?,
            output: Some(pipe::Receiver::from_owned_fd(output.into())?),
            report: pipe::Receiver::from_owned_fd(report.into())?,
            launcher: self.launchers.engage(files)?,
            launchers: self.launchers.clone(),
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
            _ = self.launcher.process.wait() => {}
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
        let _ = self.report.read_to_end(&mut report).await;
        let Ok(exit) = serde_json::from_slice(&report) else {
            return Exit::Failed("its launcher was killed".into());
        };
        self.launchers.take_back(self.launcher);
        exit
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
