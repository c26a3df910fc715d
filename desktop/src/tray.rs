//! The tray icon, and the count of what needs you, there and on the dock or taskbar.

use tauri::image::Image;
use tauri::menu::{MenuBuilder, MenuItem};
use tauri::tray::{MouseButton, MouseButtonState, TrayIcon, TrayIconBuilder, TrayIconEvent};
use tauri::{AppHandle, Manager, Wry, include_image};

use crate::{menu, report, window};

const ICON: Image<'_> = include_image!("icons/64x64.png");
/// For one to nine, and for more. Most trays show no text, so the count is part of the picture.
static BADGES: [Image<'_>; 10] = [
    include_image!("icons/count/1.png"),
    include_image!("icons/count/2.png"),
    include_image!("icons/count/3.png"),
    include_image!("icons/count/4.png"),
    include_image!("icons/count/5.png"),
    include_image!("icons/count/6.png"),
    include_image!("icons/count/7.png"),
    include_image!("icons/count/8.png"),
    include_image!("icons/count/9.png"),
    include_image!("icons/count/more.png"),
];

struct Tray {
    icon: TrayIcon,
    status: MenuItem<Wry>,
}

pub fn create(app: &AppHandle) -> tauri::Result<()> {
    let status = MenuItem::with_id(app, menu::HOME, status_text(0), true, None::<&str>)?;
    let items = MenuBuilder::new(app).text(menu::SHOW, "Open Stoa").item(&status).separator();
    let icon = TrayIconBuilder::with_id("stoa")
        .icon(ICON)
        .menu(&items.text(menu::QUIT, "Quit").build()?)
        .show_menu_on_left_click(!cfg!(windows))
        .on_tray_icon_event(|tray, event| {
            if let TrayIconEvent::Click {
                button: MouseButton::Left, button_state: MouseButtonState::Up, ..
            } = event
                && cfg!(windows)
            {
                report(window::show(tray.app_handle()));
            }
        })
        .build(app)?;
    app.manage(Tray { icon, status });
    Ok(())
}

pub fn set_count(app: &AppHandle, count: u32) -> tauri::Result<()> {
    let Some(tray) = app.try_state::<Tray>() else { return Ok(()) };
    let badge = badge_for(count);
    tray.status.set_text(status_text(count))?;
    tray.icon.set_tooltip(Some(format!("Stoa\n{}", status_text(count))))?;
    tray.icon.set_icon(Some(badge.map_or(ICON, with_badge)))?;
    #[cfg(windows)]
    window::main(app)?.set_overlay_icon(badge.cloned())?;
    #[cfg(not(windows))]
    window::main(app)?.set_badge_count(badge.map(|_| count.into()))?;
    Ok(())
}

/// Zero is also what a page that is signed out shows, so it claims nothing.
fn status_text(count: u32) -> String {
    match count {
        0 => "Inbox".into(),
        1 => "1 thing needs you".into(),
        _ => format!("{count} things need you"),
    }
}

fn badge_for(count: u32) -> Option<&'static Image<'static>> {
    BADGES.iter().take(count as usize).next_back()
}

/// The icon with a badge over its lower right corner.
fn with_badge(badge: &Image<'_>) -> Image<'static> {
    let mut pixels = ICON.rgba().to_vec();
    let rows = pixels.as_chunks_mut::<4>().0.rchunks_mut(ICON.width() as usize);
    for (row, badge_row) in rows.zip(badge.rgba().as_chunks::<4>().0.rchunks(badge.width() as usize)) {
        for (below, above) in row.iter_mut().rev().zip(badge_row.iter().rev()) {
            if above[3] >= 128 {
                *below = [above[0], above[1], above[2], above[3].max(below[3])];
            }
        }
    }
    Image::new_owned(pixels, ICON.width(), ICON.height())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_count_up_to_nine_has_an_icon_of_its_own() {
        let icon = |count| badge_for(count).map_or(ICON, with_badge).rgba().to_vec();
        assert_eq!(icon(0), ICON.rgba());
        assert_eq!((0..=10).map(icon).collect::<std::collections::HashSet<_>>().len(), 11);
        assert_eq!(icon(u32::MAX), icon(10));
    }
}
