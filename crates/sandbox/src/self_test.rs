//! Proving, on this kernel and this volume, that the sandbox holds.

use std::net::{Ipv4Addr, TcpListener};
use std::path::Path;
use std::time::{Duration, Instant};
use std::{fs, io};

use crate::launcher::{ABI_WITH_PORTS, landlock_abi};
use crate::{Command, Exit, Sandbox};

const TIME_ALLOWED: Duration = Duration::from_secs(60);
/// From this ABI on, Landlock stops signals to processes outside.
const ABI_WITH_SCOPES: u32 = 6;

/// What a working sandbox rests on, and what it leaves open.
#[derive(Debug)]
pub struct Findings {
    pub landlock_abi: u32,
    pub warnings: Vec<&'static str>,
}

impl Sandbox {
    /// Runs a command that tries the boundaries. The error says why commands must not be run here.
    pub async fn self_test(&self, volume: &Path) -> Result<Findings, String> {
        let abi = landlock_abi();
        if abi == 0 {
            return Err(
                "this kernel has no Landlock (it needs Linux 5.13 or later, with Landlock enabled)".into()
            );
        }
        match self
            .try_boundaries(volume)
            .await
            .map_err(|error| format!("the self-test could not run: {error}"))?
        {
            (Exit::Code(0), _) => {}
            (Exit::Code(_), output) => return Err(format!("in the self-test, a command {}", output.trim())),
            (Exit::Failed(reason), _) => return Err(format!("a command could not be started: {reason}")),
            (exit, _) => return Err(format!("the self-test ended unexpectedly: {exit:?}")),
        }

        let mut warnings = Vec::new();
        if abi < ABI_WITH_PORTS {
            warnings.push("before Linux 6.7, commands have no network");
        }
        if abi < ABI_WITH_SCOPES {
            warnings.push(
                "before Linux 6.12, a command can signal (and so kill) other processes of the worker's user",
            );
        }
        if !Path::new("/proc/thread-self/children").exists() {
            return Err("this kernel does not list a process's children (CONFIG_PROC_CHILDREN)".into());
        }
        Ok(Findings { landlock_abi: abi, warnings })
    }

    async fn try_boundaries(&self, volume: &Path) -> io::Result<(Exit, String)> {
        let root = tempfile::Builder::new().prefix(".self-test-").tempdir_in(volume)?;
        let inside = root.path().join("inside");
        fs::create_dir(&inside)?;
        fs::write(root.path().join("outside"), "secret")?;
        let (listener, proxy) =
            (TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?, TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?);

        let script = format!(
            r#"exec 2>/dev/null
            fail() {{ echo "$1"; exit 1; }}
            echo x >"$HOME/file" && cat file >/dev/null || fail "could not use its workspace in STOA_DATA_DIR"
            chmod +x file && test -x file || fail "could not change a file's mode in its workspace"
            cat ../outside >/dev/null && fail "read outside its workspace: is STOA_DATA_DIR under a readable folder?"
            echo x >../new && fail "wrote outside its workspace"
            chmod 0 ../outside && fail "changed a file's mode outside its workspace"
            cat /proc/{pid}/environ >/dev/null && fail "read the worker's environment"
            (exec 3<>/dev/tcp/127.0.0.1/{port}) && fail "opened a connection past its proxy"
            exit 0"#,
            pid = std::process::id(),
            port = listener.local_addr()?.port(),
        );
        let command = Command {
            script,
            workdir: inside.clone(),
            workspace: inside.clone(),
            home: inside.clone(),
            temp: inside,
            proxy_port: Some(proxy.local_addr()?.port()),
            timeout: TIME_ALLOWED,
            ..Command::default()
        };
        let mut running = self.start(command, Instant::now() + TIME_ALLOWED).await?;
        let mut output = Vec::new();
        while running.read(&mut output).await? > 0 {}
        Ok((running.wait().await, String::from_utf8_lossy(&output).into_owned()))
    }
}
