//! The window, which shows the address screen and then the server's pages.

use serde::Serialize;
use tauri::webview::{NewWindowResponse, PageLoadEvent, PermissionResponse};
use tauri::{AppHandle, Manager, WebviewUrl, WebviewWindow, WebviewWindowBuilder, WindowEvent, Wry};
use tauri_plugin_window_state::{AppHandleExt, StateFlags};
use url::Url;

use crate::address::host_of;
use crate::navigation::{self, BUNDLED, Opening, Verdict};
use crate::{downloads, probe, report, state, tray};

pub const MAIN: &str = "main";
pub const REMEMBERED: StateFlags = StateFlags::SIZE.union(StateFlags::POSITION).union(StateFlags::MAXIMIZED);
const VIEWER: &str = "viewer";
const ZOOM_STEP: f64 = 1.1;
const MAX_ZOOM_STEPS: i8 = 7;

/// A route of the web app, and the notification that leads there, if one does.
#[derive(Serialize)]
pub struct Destination {
    pub id: Option<String>,
    pub path: String,
}

pub fn main(app: &AppHandle) -> tauri::Result<WebviewWindow> {
    app.get_webview_window(MAIN).ok_or(tauri::Error::WindowNotFound)
}

pub fn create(app: &AppHandle) -> anyhow::Result<()> {
    let handle = app.clone();
    let window = builder(app, MAIN, WebviewUrl::App("index.html".into()))
        .inner_size(1200.0, 800.0)
        .visible(false)
        .initialization_script(include_str!("bridge.js"))
        // Left on, it keeps dropped files and the board's cards from the page.
        .disable_drag_drop_handler()
        .background_throttling(tauri::utils::config::BackgroundThrottlingPolicy::Disabled)
        .on_navigation(move |url| {
            let verdict = state::course(&handle).judge(url);
            follow(verdict, url)
        })
        .on_page_load(|window, load| {
            if load.event() == PageLoadEvent::Started {
                state::course(window.app_handle()).arrive(load.url().clone());
                report(tray::set_count(window.app_handle(), 0));
                report(set_title(&window, ""));
            }
        })
        .on_document_title_changed(|window, title| report(set_title(&window, &title)))
        .build()?;
    zoom(app, |steps| steps)?;

    // Hidden and not closed: the page is what hears of notifications.
    window.clone().on_window_event(move |event| {
        if let WindowEvent::CloseRequested { api, .. } = event {
            api.prevent_close();
            // Logging out ends the app without the exit at which this is otherwise saved.
            report(window.app_handle().save_window_state(REMEMBERED));
            report(window.hide());
        }
    });
    Ok(())
}

fn builder<'a>(app: &'a AppHandle, label: &str, url: WebviewUrl) -> WebviewWindowBuilder<'a, Wry, AppHandle> {
    let handle = app.clone();
    WebviewWindowBuilder::new(app, label, url)
        .title("Stoa")
        .min_inner_size(380.0, 480.0)
        .center()
        .prevent_overflow()
        .on_permission_request(|_, _| PermissionResponse::Deny)
        .on_download(|webview, event| downloads::handle(webview.app_handle(), event))
        .on_new_window(move |url, _| {
            let app = handle.clone();
            // On Windows, making a window inside a web view's handler deadlocks.
            std::thread::spawn(move || report(open_link(&app, url)));
            NewWindowResponse::Deny
        })
}

/// Whether the window itself should load it.
fn follow(verdict: Verdict, url: &Url) -> bool {
    if verdict == Verdict::Browser {
        report(open_in_browser(url));
    }
    verdict == Verdict::Load
}

pub fn open_in_browser(url: &Url) -> anyhow::Result<()> {
    Ok(tauri_plugin_opener::open_url(url, None::<&str>)?)
}

fn open_link(app: &AppHandle, url: Url) -> anyhow::Result<()> {
    let opening = state::course(app).judge_opening(&url);
    match opening {
        Opening::Page(path) => open(app, &Destination { id: None, path }),
        Opening::Viewer => open_viewer(app, url),
        Opening::Browser => open_in_browser(&url),
        Opening::Refuse => Ok(()),
    }
}

/// A second window that shares the sign-in. No capability names it.
fn open_viewer(app: &AppHandle, url: Url) -> anyhow::Result<()> {
    if let Some(viewer) = app.get_webview_window(VIEWER) {
        viewer.navigate(url)?;
        return Ok(viewer.set_focus()?);
    }
    let handle = app.clone();
    builder(app, VIEWER, WebviewUrl::External(url))
        .inner_size(960.0, 720.0)
        .on_navigation(move |url| {
            let server = state::course(&handle).server().cloned();
            server.is_some_and(|server| follow(navigation::judge_within(&server, url), url))
        })
        .build()?;
    Ok(())
}

/// There is no address bar, so the title says which other site is asking for a password.
fn set_title(window: &WebviewWindow, title: &str) -> tauri::Result<()> {
    let outside = state::course(window.app_handle()).outside_page().cloned();
    match outside {
        Some(page) => window.set_title(&format!("Signing in at {}", host_of(&page))),
        None => window.set_title(if title.is_empty() { "Stoa" } else { title }),
    }
}

pub fn show(app: &AppHandle) -> tauri::Result<()> {
    let window = main(app)?;
    window.show()?;
    window.unminimize()?;
    window.set_focus()
}

/// Brings up the window at a route. A signed-in page goes there by itself; any other is replaced.
pub fn open(app: &AppHandle, destination: &Destination) -> anyhow::Result<()> {
    show(app)?;
    let Some(url) = state::course(app).server().map(|it| it.page(&destination.path)) else { return Ok(()) };
    if !state::course(app).shows_server() {
        return Ok(main(app)?.navigate(url)?);
    }
    let (detail, url) = (serde_json::to_string(destination)?, serde_json::to_string(&url)?);
    let event = format!("new CustomEvent('stoa:open', {{ cancelable: true, detail: {detail} }})");
    Ok(main(app)?.eval(format!("if (dispatchEvent({event})) location.assign({url})"))?)
}

/// Without `to_change`, the screen connects again to the remembered server as soon as it can.
pub fn show_address_screen(app: &AppHandle, to_change: bool) -> anyhow::Result<()> {
    if let Some(viewer) = app.get_webview_window(VIEWER) {
        viewer.close()?;
    }
    state::course(app).set_server(None);
    let page = if to_change { "index.html?change" } else { "index.html" };
    main(app)?.navigate(Url::parse(BUNDLED)?.join(page)?)?;
    Ok(show(app)?)
}

/// Asks the server first, since the web view's own error page is a dead end. Blocks.
pub fn reload(app: &AppHandle) -> anyhow::Result<()> {
    let server = state::course(app).server().cloned();
    match server {
        Some(server) if probe::find(server.url().as_str()).is_err() => show_address_screen(app, false),
        _ => Ok(main(app)?.reload()?),
    }
}

pub fn zoom(app: &AppHandle, change: impl FnOnce(i8) -> i8) -> anyhow::Result<()> {
    let before = state::settings(app).current.zoom;
    let steps = change(before).clamp(-MAX_ZOOM_STEPS, MAX_ZOOM_STEPS);
    main(app)?.set_zoom(ZOOM_STEP.powi(steps.into()))?;
    if steps == before { Ok(()) } else { state::settings(app).change(|it| it.zoom = steps) }
}
