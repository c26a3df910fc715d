//! The keys, with the open tab's first.

use ratatui::prelude::*;

use super::app::Tab;
use super::dialog::Dialog;
use super::text::{ACCENT, prose};

type Keys = &'static [(&'static str, &'static str)];

const EVERYWHERE: Keys = &[
    ("Tab, Shift+Tab", "The next tab, and the one before"),
    ("↑ ↓ PgUp PgDn", "Move, or scroll"),
    ("F1", "This help. Outside Chat also ?"),
    ("Ctrl+Q", "Leave. Runs go on. Outside Chat also q"),
];

fn keys_of(tab: Tab) -> Keys {
    match tab {
        Tab::Chat => &[
            ("Enter", "Send. With nothing typed, answer what the agent asks"),
            ("Alt+Enter, Ctrl+J", "A new line"),
            ("Ctrl+S", "Steer: the agent reads it at its next step"),
            ("/", "Commands. ↑ ↓ choose, and Tab completes"),
            ("Esc", "The list of chats, and back. Type there to search"),
            ("Ctrl+N", "A new chat"),
            ("Ctrl+O", "Unfold or fold reasoning, output and diffs"),
            ("Ctrl+C", "Stop the agent. Otherwise empty the composer, or leave"),
        ],
        Tab::Inbox => &[("Enter", "Answer, or review"), ("o", "Open its chat"), ("d", "Dismiss")],
        Tab::Board => &[
            ("← →", "Another column"),
            ("Enter", "Review the task, or answer it"),
            ("m", "Move it"),
            ("o", "Open its chat"),
        ],
        Tab::Schedules => &[
            ("Enter", "Go into the history, and there open a run's chat"),
            ("Esc", "Back to the schedules"),
            ("p", "Pause, or resume"),
            ("r", "Run now"),
        ],
        Tab::Achievements => {
            &[("Enter, Space", "Expand, or collapse"), ("1 to 9", "Open a chat of the evidence")]
        }
    }
}

pub fn dialog(tab: Tab) -> Dialog {
    Dialog::new("Keys", move |width| {
        let section = |(name, keys): (String, Keys)| {
            let row = move |(key, what): &(&str, &'static str)| {
                prose(vec![format!("{key:19}").fg(ACCENT), Span::from(*what)], width)
            };
            [Line::from(name.bold())].into_iter().chain(keys.iter().flat_map(row)).chain([Line::default()])
        };
        [(format!("{tab:?}"), keys_of(tab)), ("Everywhere".into(), EVERYWHERE)]
            .into_iter()
            .flat_map(section)
            .collect()
    })
}
