//! The menu bar, and what its items and the tray's do.

use tauri::menu::{AboutMetadata, CheckMenuItem, Menu, MenuItem, Submenu, SubmenuBuilder};
use tauri::{AppHandle, Manager, Wry};
use tauri_plugin_autostart::ManagerExt;

use crate::window::{self, Destination};
use crate::{notifications, report, state};

// An item whose id begins with a slash opens that route of the web app.
pub const HOME: &str = "/";
pub const SHOW: &str = "show";
pub const QUIT: &str = "quit";
const CHANGE_SERVER: &str = "change-server";
const START_AT_LOGIN: &str = "start-at-login";
const CLOSE: &str = "close";
const RELOAD: &str = "reload";
const ZOOM_IN: &str = "zoom-in";
const ZOOM_OUT: &str = "zoom-out";
const ACTUAL_SIZE: &str = "actual-size";
const FULL_SCREEN: &str = "full-screen";
const BACK: &str = "back";
const FORWARD: &str = "forward";
const IN_BROWSER: &str = "in-browser";

const IS_MAC: bool = cfg!(target_os = "macos");

struct StartAtLogin(CheckMenuItem<Wry>);

pub fn create(app: &AppHandle) -> tauri::Result<()> {
    if IS_MAC {
        let menus =
            [&mac_app(app)?, &mac_file(app)?, &mac_edit(app)?, &view(app)?, &go(app)?, &mac_window(app)?];
        app.set_menu(bar(app, &menus)?)?;
    } else {
        let help =
            SubmenuBuilder::new(app, "&Help").about_with_text("&About Stoa", Some(about(app))).build()?;
        window::main(app)?.set_menu(bar(app, &[&file(app)?, &view(app)?, &go(app)?, &help])?)?;
    }
    Ok(())
}

pub fn act(app: &AppHandle, id: &str) -> anyhow::Result<()> {
    let main = window::main(app)?;
    match id {
        SHOW => window::show(app)?,
        QUIT => app.exit(0),
        CHANGE_SERVER => window::show_address_screen(app, true)?,
        START_AT_LOGIN => toggle_start_at_login(app)?,
        CLOSE => main.close()?,
        RELOAD => {
            std::thread::spawn(move || report(window::reload(main.app_handle())));
        }
        ZOOM_IN => window::zoom(app, |steps| steps.saturating_add(1))?,
        ZOOM_OUT => window::zoom(app, |steps| steps.saturating_sub(1))?,
        ACTUAL_SIZE => window::zoom(app, |_| 0)?,
        FULL_SCREEN => main.set_fullscreen(!main.is_fullscreen()?)?,
        BACK => main.eval("history.back()")?,
        FORWARD => main.eval("history.forward()")?,
        IN_BROWSER if state::course(app).shows_server() => window::open_in_browser(&main.url()?)?,
        _ => {
            if let Some(route) = id.strip_prefix('/') {
                window::open(app, &Destination { id: None, path: route.into() })?;
            }
        }
    }
    Ok(())
}

fn toggle_start_at_login(app: &AppHandle) -> anyhow::Result<()> {
    let entry = app.autolaunch();
    let outcome = if entry.is_enabled()? { entry.disable() } else { entry.enable() };
    if let Err(error) = outcome {
        notifications::show(app, "Start at Login was not changed", &error.to_string(), |_| {});
    }
    Ok(app.state::<StartAtLogin>().0.set_checked(entry.is_enabled()?)?)
}

fn bar(app: &AppHandle, menus: &[&Submenu<Wry>]) -> tauri::Result<Menu<Wry>> {
    let bar = Menu::new(app)?;
    menus.iter().try_for_each(|menu| bar.append(*menu))?;
    Ok(bar)
}

fn item(app: &AppHandle, id: &str, text: &str, keys: &str) -> tauri::Result<MenuItem<Wry>> {
    MenuItem::with_id(app, id, text, true, Some(keys))
}

fn about(app: &AppHandle) -> AboutMetadata<'_> {
    AboutMetadata {
        name: Some("Stoa".into()),
        version: Some(app.package_info().version.to_string()),
        icon: app.default_window_icon().cloned(),
        ..AboutMetadata::default()
    }
}

type Builder<'a> = SubmenuBuilder<'a, Wry, AppHandle>;

fn with_settings<'a>(app: &AppHandle, menu: Builder<'a>) -> tauri::Result<Builder<'a>> {
    let is_on = app.autolaunch().is_enabled().unwrap_or(false);
    let at_login = CheckMenuItem::with_id(app, START_AT_LOGIN, "Start at &Login", true, is_on, None::<&str>)?;
    app.manage(StartAtLogin(at_login.clone()));
    Ok(menu
        .separator()
        .item(&item(app, "/settings", "&Settings", "CmdOrCtrl+,")?)
        .text(CHANGE_SERVER, "Change Ser&ver…")
        .item(&at_login)
        .separator())
}

fn file_start(app: &AppHandle) -> tauri::Result<Builder<'_>> {
    Ok(SubmenuBuilder::new(app, "&File")
        .item(&item(app, HOME, "&New Chat", "CmdOrCtrl+N")?)
        .text(IN_BROWSER, "Open in &Browser"))
}

fn file(app: &AppHandle) -> tauri::Result<Submenu<Wry>> {
    with_settings(app, file_start(app)?)?
        .item(&item(app, CLOSE, "&Close Window", "Ctrl+W")?)
        .item(&item(app, QUIT, "&Quit", "Ctrl+Q")?)
        .build()
}

fn view(app: &AppHandle) -> tauri::Result<Submenu<Wry>> {
    SubmenuBuilder::new(app, "&View")
        .item(&item(app, RELOAD, "&Reload", "CmdOrCtrl+R")?)
        .separator()
        .item(&item(app, ZOOM_IN, "Zoom &In", "CmdOrCtrl+=")?)
        .item(&item(app, ZOOM_OUT, "Zoom &Out", "CmdOrCtrl+-")?)
        .item(&item(app, ACTUAL_SIZE, "&Actual Size", "CmdOrCtrl+0")?)
        .separator()
        .item(&item(app, FULL_SCREEN, "&Full Screen", if IS_MAC { "Ctrl+Cmd+F" } else { "F11" })?)
        .build()
}

fn go(app: &AppHandle) -> tauri::Result<Submenu<Wry>> {
    SubmenuBuilder::new(app, "&Go")
        .item(&item(app, BACK, "&Back", if IS_MAC { "Cmd+[" } else { "Alt+Left" })?)
        .item(&item(app, FORWARD, "&Forward", if IS_MAC { "Cmd+]" } else { "Alt+Right" })?)
        .separator()
        .item(&item(app, HOME, "&Inbox", "CmdOrCtrl+1")?)
        .item(&item(app, "/chats", "&Chats", "CmdOrCtrl+2")?)
        .item(&item(app, "/board", "B&oard", "CmdOrCtrl+3")?)
        .item(&item(app, "/schedules", "&Schedules", "CmdOrCtrl+4")?)
        .item(&item(app, "/notifications", "&Notifications", "CmdOrCtrl+5")?)
        .build()
}

fn mac_app(app: &AppHandle) -> tauri::Result<Submenu<Wry>> {
    let menu = with_settings(app, SubmenuBuilder::new(app, "Stoa").about(Some(about(app))))?;
    menu.services().separator().hide().hide_others().show_all().separator().quit().build()
}

fn mac_file(app: &AppHandle) -> tauri::Result<Submenu<Wry>> {
    file_start(app)?.separator().close_window().build()
}

/// On macOS the editing keys work only through these items. Elsewhere the web view has them.
fn mac_edit(app: &AppHandle) -> tauri::Result<Submenu<Wry>> {
    SubmenuBuilder::new(app, "Edit").undo().redo().separator().cut().copy().paste().select_all().build()
}

fn mac_window(app: &AppHandle) -> tauri::Result<Submenu<Wry>> {
    SubmenuBuilder::new(app, "Window").minimize().maximize().build()
}
