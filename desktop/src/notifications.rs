//! The system's notifications. Tauri's own plugin does not tell a desktop app that one was pressed.

use std::sync::atomic::{AtomicUsize, Ordering};

use notify_rust::{Notification, NotificationResponse};
use tauri::AppHandle;

use crate::report;

const MAX_TITLE_CHARS: usize = 120;
const MAX_TEXT_CHARS: usize = 400;
/// A thread waits on each until it is pressed or dismissed. Beyond this many, new ones are only shown.
const MAX_AWAITED: usize = 100;

static AWAITED: AtomicUsize = AtomicUsize::new(0);

pub fn show(app: &AppHandle, title: &str, text: &str, on_press: impl FnOnce(&AppHandle) + Send + 'static) {
    let (app, title, text) =
        (app.clone(), shortened(title, MAX_TITLE_CHARS), shortened(text, MAX_TEXT_CHARS));
    std::thread::spawn(move || {
        let is_awaited = AWAITED.fetch_add(1, Ordering::Relaxed) < MAX_AWAITED;
        let on_response = |response: &NotificationResponse| {
            if response.is_default_action() {
                on_press(&app);
            }
        };
        let shown = compose(&app, &title, &text).show();
        report(shown.and_then(|it| if is_awaited { it.wait_for_response(on_response) } else { Ok(()) }));
        AWAITED.fetch_sub(1, Ordering::Relaxed);
    });
}

#[cfg(target_os = "linux")]
fn compose(_: &AppHandle, title: &str, text: &str) -> Notification {
    let reads_markup = notify_rust::get_capabilities().is_ok_and(|it| it.contains(&"body-markup".into()));
    let escaped = text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
    Notification::new()
        .appname("Stoa")
        .icon(env!("CARGO_PKG_NAME"))
        .hint(notify_rust::Hint::DesktopEntry("Stoa".into()))
        .summary(title)
        .body(if reads_markup { &escaped } else { text })
        .action("default", "Open")
        .finalize()
}

#[cfg(target_os = "macos")]
fn compose(app: &AppHandle, title: &str, text: &str) -> Notification {
    // It fails from the second call on, when the name is already set.
    let _ = notify_rust::set_application(&app.config().identifier);
    Notification::new().summary(title).body(text).finalize()
}

#[cfg(windows)]
fn compose(app: &AppHandle, title: &str, text: &str) -> Notification {
    Notification::new().app_id(&app.config().identifier).summary(title).body(text).finalize()
}

/// Also without control characters: D-Bus refuses a NUL, and Windows' XML most of the others.
fn shortened(text: &str, max_chars: usize) -> String {
    let mut characters = text.trim().chars().filter(|&it| it == '\n' || it == '\t' || !it.is_control());
    let kept: String = characters.by_ref().take(max_chars).collect();
    if characters.next().is_some() { kept + "…" } else { kept }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_is_cut_between_characters_and_loses_its_controls() {
        assert_eq!(shortened("ééé", 3), "ééé");
        assert_eq!(shortened("éééé", 3), "ééé…");
        assert_eq!(shortened(" a\0\u{1b}\nb ", 3), "a\nb");
    }
}
