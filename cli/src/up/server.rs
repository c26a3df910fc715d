//! Keeping one of the private servers alive for exactly as long as `stoa up` is.

use std::fs::File;
use std::net::{Ipv4Addr, TcpListener};
use std::os::fd::AsRawFd;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use rustix::io::{FdFlags, fcntl_setfd};
use rustix::process::{Pid, Signal, getpid, getppid, kill_process, set_parent_process_death_signal};
use tokio::process::{Child, Command};
use tokio::task::JoinHandle;
use tokio_util::sync::CancellationToken;

/// Below the range from which the system gives ports to outgoing connections.
const PORTS: std::ops::Range<u16> = 20_000..32_000;
const TRIES: usize = 3;
const POLL: Duration = Duration::from_millis(20);
/// Recovery after a crash can take a while.
const PATIENCE: Duration = Duration::from_secs(300);
const PAUSE_BEFORE_RESTART: Duration = Duration::from_secs(1);

pub trait Server: Send + Sync + 'static {
    const NAME: &'static str;
    /// The signal on which it saves its work and exits.
    const STOP: Signal;

    fn home(&self) -> &Home;
    fn last_port(&self) -> Option<u16>;
    fn command(&self, port: u16) -> Command;
    fn url(&self, port: u16) -> String;
    fn answers(url: &str) -> impl Future<Output = stoa_store::Result<()>> + Send;
}

/// A server's folder. Its processes inherit the open folder, and with it a lock on it.
pub struct Home {
    pub path: PathBuf,
    folder: File,
}

impl Home {
    /// Waits for the processes of a `stoa up` that was killed: they have been told to stop.
    pub async fn open(path: PathBuf) -> Result<Self> {
        let folder = stoa_store::volume::create_private(&path).and_then(|()| File::open(&path));
        let folder = folder.with_context(|| format!("STOA_DATA_DIR: cannot open {}", path.display()))?;
        let start = Instant::now();
        while folder.try_lock().is_err() {
            if start.elapsed() > PATIENCE {
                bail!("an earlier server is still running in {}", path.display());
            }
            tokio::time::sleep(POLL).await;
        }
        Ok(Self { path, folder })
    }

    /// A way into the folder for a child of another user, whom the folders above it may keep out.
    pub fn inherited_path(&self) -> PathBuf {
        format!("/proc/self/fd/{}", self.folder.as_raw_fd()).into()
    }

    /// Starts a program that writes to the folder's log, and gets `stop` if this process dies.
    #[expect(unsafe_code, reason = "a child can only be tied to its parent between fork and exec")]
    pub fn spawn(&self, mut command: Command, stop: Signal) -> Result<Child> {
        let log = File::options().create(true).append(true).open(self.path.join("log"))?;
        command
            .env_clear()
            .current_dir("/")
            .stdin(std::process::Stdio::null())
            .stdout(log.try_clone()?)
            .stderr(log);
        // Ctrl-C must reach Stoa alone, which still needs its stores while it stops.
        command.process_group(0);
        let (folder, parent) = (self.folder.as_raw_fd(), getpid());
        // SAFETY: the closure makes only system calls, and the folder stays open until `spawn` returns.
        unsafe {
            command.pre_exec(move || {
                fcntl_setfd(std::os::fd::BorrowedFd::borrow_raw(folder), FdFlags::empty())?;
                set_parent_process_death_signal(Some(stop))?;
                if getppid() == Some(parent) { Ok(()) } else { Err(std::io::ErrorKind::Interrupted.into()) }
            });
        }
        command.spawn().with_context(|| format!("cannot start {}", command.as_std().get_program().display()))
    }

    pub fn end_of_log(&self) -> String {
        let log =
            String::from_utf8_lossy(&std::fs::read(self.path.join("log")).unwrap_or_default()).into_owned();
        let lines: Vec<&str> = log.lines().collect();
        lines[lines.len().saturating_sub(8)..].join("\n")
    }
}

pub struct Running {
    pub port: u16,
    pub url: String,
    stop: CancellationToken,
    keeper: JoinHandle<()>,
}

impl Running {
    pub async fn stop(self) {
        self.stop.cancel();
        let _ = self.keeper.await;
    }
}

/// On the port that it had last time, if that is free.
pub async fn start<S: Server>(server: S) -> Result<Running> {
    let candidates = server.last_port().into_iter().chain(std::iter::repeat_with(|| fastrand::u16(PORTS)));
    let free =
        candidates.take(PORTS.len()).filter(|port| TcpListener::bind((Ipv4Addr::LOCALHOST, *port)).is_ok());
    // Another program may take a port between the look and the start.
    for port in free.take(TRIES) {
        let (url, mut child) = (server.url(port), server.home().spawn(server.command(port), S::STOP)?);
        let start = Instant::now();
        while child.try_wait()?.is_none() {
            match S::answers(&url).await {
                Ok(()) => {
                    let stop = CancellationToken::new();
                    let keeper = tokio::spawn(keep(server, port, child, stop.clone()));
                    return Ok(Running { port, url, stop, keeper });
                }
                Err(error) if start.elapsed() > PATIENCE => bail!("{} does not answer: {error}", S::NAME),
                Err(_) => tokio::time::sleep(POLL).await,
            }
        }
    }
    bail!("{} did not start. Its log ends:\n{}", S::NAME, server.home().end_of_log())
}

async fn keep<S: Server>(server: S, port: u16, mut child: Child, stop: CancellationToken) {
    while let Some(status) = stop.run_until_cancelled(child.wait()).await {
        tracing::error!(
            ?status,
            log = server.home().end_of_log(),
            "{} has exited, and is restarted",
            S::NAME
        );
        if stop.run_until_cancelled(tokio::time::sleep(PAUSE_BEFORE_RESTART)).await.is_none() {
            return;
        }
        match server.home().spawn(server.command(port), S::STOP) {
            Ok(next) => child = next,
            Err(error) => tracing::error!(%error, "could not restart {}", S::NAME),
        }
    }
    if let Some(pid) = child.id().and_then(|id| Pid::from_raw(id.cast_signed())) {
        let _ = kill_process(pid, S::STOP);
        let _ = child.wait().await;
    }
}

/// The first program of this name on `PATH`.
pub fn find_program(name: &str) -> Option<PathBuf> {
    let path = std::env::var_os("PATH").unwrap_or_default();
    let folders = std::env::split_paths(&path).chain([Path::new("/usr/bin").to_owned()]);
    folders.map(|folder| folder.join(name)).find(|program| program.is_file())
}
