//! The client commands and the TUI.

mod files;
mod login;
mod managing;
mod running;
mod tui;

use std::process::{Output, Stdio};

use serde_json::Value;
use stoa_testkit::{ADMIN_EMAIL, ADMIN_PASSWORD, Stack, Tmux, within};
use tokio::io::AsyncWriteExt;
use tokio::process::{Child, Command};

use crate::support::*;

struct Done {
    code: Option<i32>,
    out: String,
    err: String,
}

impl Done {
    /// What it printed, having succeeded.
    #[track_caller]
    fn text(self) -> String {
        assert_eq!(self.code, Some(0), "{}{}", self.out, self.err);
        self.out
    }

    #[track_caller]
    fn json(self) -> Value {
        self.text().parse().unwrap()
    }
}

fn start(command: &mut Command, arguments: &[&str]) -> Child {
    command.args(arguments).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
}

async fn finish(child: Child) -> Done {
    let Output { status, stdout, stderr } = within("the command", child.wait_with_output()).await.unwrap();
    Done {
        code: status.code(),
        out: String::from_utf8(stdout).unwrap(),
        err: String::from_utf8(stderr).unwrap(),
    }
}

async fn stoa(stack: &Stack, arguments: &[&str]) -> Done {
    finish(start(&mut stack.command(), arguments)).await
}

async fn pipe(stack: &Stack, input: impl AsRef<[u8]>, arguments: &[&str]) -> Done {
    let mut child = start(stack.command().stdin(Stdio::piped()), arguments);
    // A command that refuses its input need not read it all.
    let _ = child.stdin.take().unwrap().write_all(input.as_ref()).await;
    finish(child).await
}

async fn log_in(stack: &Stack, password: &str) -> Done {
    pipe(stack, format!("{password}\r\n"), &["login", "--url", &stack.url(), "--email", ADMIN_EMAIL]).await
}

async fn signed_in() -> Stack {
    let stack = stack().start().await;
    log_in(&stack, ADMIN_PASSWORD).await.text();
    stack
}

/// A shell line on a terminal of 80×24, which stays open after it. `$STOA` is the binary.
async fn on_a_terminal(stack: &Stack, line: &str, prompt: &str) -> Tmux {
    let home = stack.home();
    let variables = [("HOME", home.to_str().unwrap()), ("STOA", STOA), ("PROMPT", prompt)];
    Tmux::start((80, 24), &format!("{line}; echo \"ended with $?\"; cat"), variables).await
}
