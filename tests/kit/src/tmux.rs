//! A real terminal: a tmux server of the test's own, with one window.

use std::ffi::OsStr;
use std::time::Instant;

use tempfile::TempDir;

use crate::process::command;
use crate::wait::{DEADLINE, POLL};

pub struct Tmux {
    dir: TempDir,
}

impl Tmux {
    /// Runs a shell script in a window of this many columns and rows.
    pub async fn start(
        (width, height): (u16, u16),
        script: &str,
        variables: impl IntoIterator<Item = (&str, impl AsRef<OsStr>)>,
    ) -> Self {
        let tmux = Self { dir: tempfile::tempdir().expect("cannot make a folder") };
        let (width, height) = (width.to_string(), height.to_string());
        let mut start = tmux.command(&["new-session", "-d", "-x", &width, "-y", &height, "sh", "-c", script]);
        let status =
            start.envs(variables).status().await.expect("cannot start tmux. scripts/test installs it");
        assert!(status.success(), "tmux did not start");
        tmux
    }

    /// Presses keys by tmux's names for them, such as `Enter`, `C-q` or `y`.
    pub async fn press(&self, keys: &[&str]) {
        self.ask(&[&["send-keys"], keys].concat()).await;
    }

    pub async fn type_in(&self, text: &str) {
        self.ask(&["send-keys", "-l", "--", text]).await;
    }

    pub async fn paste(&self, text: &str) {
        self.ask(&["set-buffer", "--", text]).await;
        self.ask(&["paste-buffer", "-p"]).await;
    }

    pub async fn resize(&self, (width, height): (u16, u16)) {
        self.ask(&["resize-window", "-x", &width.to_string(), "-y", &height.to_string()]).await;
    }

    /// The value of one of tmux's formats.
    pub async fn tell(&self, format: &str) -> String {
        self.ask(&["display-message", "-p", format]).await.trim_end().to_owned()
    }

    /// The screen, with the escape sequences of its colours and styles.
    pub async fn styled_screen(&self) -> String {
        self.ask(&["capture-pane", "-p", "-e"]).await
    }

    /// The screen, once it has this text.
    pub async fn wait_for(&self, text: &str) -> String {
        self.wait_until(text, |screen| screen.contains(text)).await
    }

    pub async fn wait_until(&self, what: &str, is_there: impl Fn(&str) -> bool) -> String {
        let start = Instant::now();
        loop {
            let screen = self.ask(&["capture-pane", "-p", "-J"]).await;
            if is_there(&screen) {
                return screen;
            }
            assert!(start.elapsed() < DEADLINE, "timed out waiting for {what:?} on this screen:\n{screen}");
            tokio::time::sleep(POLL * 3).await;
        }
    }

    async fn ask(&self, arguments: &[&str]) -> String {
        let output = self.command(arguments).output().await.expect("cannot run tmux");
        assert!(output.status.success(), "tmux {arguments:?}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8_lossy(&output.stdout).into_owned()
    }

    fn command(&self, arguments: &[&str]) -> tokio::process::Command {
        let mut tmux = command("tmux");
        tmux.env("LANG", "C.UTF-8").args(["-u", "-f", "/dev/null", "-S"]).arg(self.dir.path().join("socket"));
        tmux.args(arguments);
        tmux
    }
}

impl Drop for Tmux {
    fn drop(&mut self) {
        let _ = self.command(&["kill-server"]).into_std().output();
    }
}
