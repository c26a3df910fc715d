//! Taking over the terminal, and giving it back however the program ends.

use std::io::{Result, stdout};

use crossterm::event::{DisableBracketedPaste, EnableBracketedPaste};
use crossterm::style::Colored;
use ratatui::style::Color;
use ratatui::{DefaultTerminal, Frame};

pub struct Screen(DefaultTerminal);

impl Screen {
    /// Ratatui's panic hook leaves the screen before the message is printed, and unwinding does the rest.
    pub fn take() -> Result<Self> {
        let screen = Self(ratatui::try_init()?);
        // Windows' old console has no such mode.
        let _ = crossterm::execute!(stdout(), EnableBracketedPaste);
        Ok(screen)
    }

    pub fn draw(&mut self, draw: impl FnOnce(&mut Frame)) -> Result<()> {
        let drawn = self.0.draw(|frame| {
            draw(frame);
            // Crossterm honours NO_COLOR by sending a reset for each colour, which would end bold and reverse too.
            if Colored::ansi_color_disabled_memoized() {
                let area = frame.area();
                frame.buffer_mut().set_style(area, (Color::Reset, Color::Reset));
            }
        });
        drawn.map(drop)
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        let _ = crossterm::execute!(stdout(), DisableBracketedPaste);
        // Leaving twice would move the cursor back over the panic's message.
        if !std::thread::panicking() {
            let _ = ratatui::try_restore();
        }
    }
}

pub fn asked_to_end() -> Result<impl Future<Output = ()>> {
    #[cfg(unix)]
    let mut signal = tokio::signal::unix::signal(tokio::signal::unix::SignalKind::terminate())?;
    #[cfg(windows)]
    let mut signal = tokio::signal::windows::ctrl_close()?;
    Ok(async move { signal.recv().await.unwrap_or_default() })
}

#[cfg(all(test, unix))]
mod tests {
    use stoa_testkit::Tmux;

    use super::*;

    /// It runs itself in tmux, with the variable that makes it the one to panic.
    #[tokio::test]
    async fn a_panic_gives_the_terminal_back_and_can_be_read() {
        if std::env::var_os("STOA_TEST_PANICS").is_some() {
            let mut screen = Screen::take().unwrap();
            screen.draw(|frame| frame.render_widget("on the whole screen", frame.area())).unwrap();
            panic!("the reason");
        }
        let (this, name) = (std::env::current_exe().unwrap(), "a_panic_gives_the_terminal_back");
        let script = format!("'{}' --nocapture {name}; stty -a; echo ended; cat", this.display());
        let variables = [("STOA_TEST_PANICS", "1"), ("RUST_BACKTRACE", "0")];
        let tmux = Tmux::start((120, 60), &script, variables).await;
        let shown = tmux.wait_for("ended").await;
        assert!(shown.contains("the reason") && !shown.contains("on the whole screen"), "{shown}");
        assert!(shown.contains(" icanon") && shown.contains(" echo "), "{shown}");
        assert_eq!(tmux.tell("#{alternate_on} #{cursor_flag}").await, "0 1");
        tmux.paste("pasted").await;
        assert!(!tmux.wait_for("pasted").await.contains("200~"));
    }
}
