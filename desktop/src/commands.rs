//! All that a page can ask of the app. Capabilities admit a command by the caller's origin. One that was granted
//! cannot be taken back when the server changes, so each command also checks what the window is showing.

use serde::Serialize;
use tauri::ipc::CapabilityBuilder;
use tauri::{AppHandle, Manager};

use crate::probe::{self, Found};
use crate::window::{self, Destination};
use crate::{notifications, report, state, tray};

/// Why a command failed, in words for the address screen to show.
#[derive(Serialize)]
pub struct Refusal(String);

impl<E: std::error::Error> From<E> for Refusal {
    fn from(error: E) -> Self {
        Self(error.to_string())
    }
}

fn require(is_allowed: bool) -> Result<(), Refusal> {
    if is_allowed { Ok(()) } else { Err(Refusal("not allowed for this page".into())) }
}

#[tauri::command]
pub fn remembered_server(app: AppHandle) -> Result<Option<String>, Refusal> {
    require(state::course(&app).shows_address_screen())?;
    Ok(state::settings(&app).current.server.clone())
}

#[tauri::command]
pub async fn connect(app: AppHandle, address: String) -> Result<(), Refusal> {
    require(state::course(&app).shows_address_screen())?;
    let Found { server, page } =
        tauri::async_runtime::spawn_blocking(move || probe::find(&address)).await??;
    // Another attempt may have ended first.
    require(state::course(&app).shows_address_screen())?;
    app.add_capability(
        CapabilityBuilder::new("server")
            .local(false)
            .remote(server.origin_pattern())
            .window(window::MAIN)
            .permission("allow-notify")
            .permission("allow-set-count"),
    )?;
    report(state::settings(&app).change(|it| it.server = Some(server.url().to_string())));
    state::course(&app).set_server(Some(server));
    Ok(window::main(&app)?.navigate(page)?)
}

#[tauri::command]
pub fn notify(
    app: AppHandle,
    id: Option<String>,
    title: &str,
    text: &str,
    path: String,
) -> Result<(), Refusal> {
    require(state::course(&app).shows_server())?;
    let sender = state::course(&app).server().cloned();
    notifications::show(&app, title, text, move |app| {
        if state::course(app).server() == sender.as_ref() {
            report(window::open(app, &Destination { id, path }));
        } else {
            report(window::show(app));
        }
    });
    Ok(())
}

#[tauri::command]
pub fn set_count(app: AppHandle, count: u32) -> Result<(), Refusal> {
    require(state::course(&app).shows_server())?;
    Ok(tray::set_count(&app, count)?)
}
