//! Answers that are typed on a terminal, or piped in a line each.

use std::io::{IsTerminal, Result, Write, stderr, stdin};

/// `None` if the input has ended.
pub fn line(prompt: &str) -> Result<Option<String>> {
    if stdin().is_terminal() {
        write!(stderr(), "{prompt}")?;
    }
    let answer = stdin().lines().next().transpose()?;
    Ok(answer.map(|it| it.trim_start_matches('\u{feff}').trim_end_matches('\r').to_owned()))
}

/// A terminal does not show it.
pub fn secret(prompt: &str) -> Result<Option<String>> {
    if stdin().is_terminal() { rpassword::prompt_password(prompt).map(Some) } else { line(prompt) }
}
