//! Stoa's desktop app: a server's web app in a native window.

#![cfg_attr(not(debug_assertions), windows_subsystem = "windows")]

mod address;
mod commands;
mod downloads;
mod menu;
mod navigation;
mod notifications;
mod probe;
mod settings;
mod state;
mod tray;
mod window;

use tauri::{App, Manager};

use crate::state::Shared;

/// Starts in the tray. The entry that starts the app at login passes it.
const HIDDEN: &str = "--hidden";

fn main() -> anyhow::Result<()> {
    let app = tauri::Builder::default()
        // First, so that a second instance leaves before it has touched anything.
        .plugin(tauri_plugin_single_instance::init(|app, arguments, _| {
            if !arguments.iter().any(|it| it == HIDDEN) {
                report(window::show(app));
            }
        }))
        .plugin(tauri_plugin_autostart::Builder::new().arg(HIDDEN).build())
        .plugin(
            tauri_plugin_window_state::Builder::new()
                .with_state_flags(window::REMEMBERED)
                .with_filter(|label| label == window::MAIN)
                .build(),
        )
        .invoke_handler(tauri::generate_handler![
            commands::connect,
            commands::remembered_server,
            commands::notify,
            commands::set_count,
        ])
        .on_menu_event(|app, event| report(menu::act(app, event.id().as_ref())))
        .setup(|app| Ok(start(app)?))
        .build(tauri::generate_context!())?;

    app.run(|_app, _event| {
        #[cfg(target_os = "macos")]
        if let tauri::RunEvent::Reopen { .. } = _event {
            report(window::show(_app));
        }
    });
    Ok(())
}

fn start(app: &App) -> anyhow::Result<()> {
    let app = app.handle();
    app.manage(Shared::load(app)?);
    window::create(app)?;
    menu::create(app)?;
    tray::create(app)?;
    if !std::env::args_os().any(|it| it == HIDDEN) {
        window::show(app)?;
    }
    Ok(())
}

/// For the handlers of events, which have nobody to return an error to.
fn report<T>(outcome: Result<T, impl Into<anyhow::Error>>) {
    if let Err(error) = outcome {
        eprintln!("stoa-desktop: {:#}", error.into());
    }
}
