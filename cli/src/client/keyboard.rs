//! Asking the person at the terminal, even while standard input is a pipe.

use std::io::{IsTerminal, Write, stderr};
use std::time::Duration;

use anyhow::{Result, bail};
use crossterm::event::{self, EventStream, KeyCode};
use futures::StreamExt;

pub fn is_there() -> bool {
    stderr().is_terminal()
}

/// It can be given up on, as when someone else has answered.
pub async fn line(prompt: &str) -> Result<String> {
    // What was typed before the question is no answer to it.
    while event::poll(Duration::from_millis(10))? {
        event::read()?;
    }
    write!(stderr(), "{prompt}")?;
    let (mut events, mut line) = (EventStream::new(), String::new());
    while let Some(event) = events.next().await {
        let typed = match event?.as_key_press_event().map(|key| key.code) {
            Some(KeyCode::Enter) => '\n',
            Some(KeyCode::Char(typed)) => typed,
            Some(KeyCode::Backspace) if line.pop().is_some() => '\x08',
            _ => continue,
        };
        // Elsewhere the terminal itself echoes and edits the line.
        if cfg!(windows) {
            write!(stderr(), "{typed}")?;
        }
        match typed {
            '\n' => return Ok(line.trim().to_owned()),
            '\x08' => {}
            _ => line.push(typed),
        }
    }
    bail!("the terminal has closed")
}
