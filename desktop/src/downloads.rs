//! Downloads go to the downloads folder, and a notification says how each ended.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

use tauri::webview::DownloadEvent;
use tauri::{AppHandle, Manager};
use url::Url;

use crate::{notifications, report, state};

/// Where those under way are going. macOS does not say that at the end, and Linux reports an end to every window.
pub type Downloads = HashMap<Url, PathBuf>;

/// Returns whether the download may go on.
pub fn handle(app: &AppHandle, event: DownloadEvent<'_>) -> bool {
    match event {
        DownloadEvent::Requested { url, destination } => match place(app, destination) {
            Ok(path) => {
                destination.clone_from(&path);
                state::downloads(app).insert(url, path);
            }
            Err(error) => {
                notifications::show(app, "The download failed", &error.to_string(), |_| {});
                return false;
            }
        },
        DownloadEvent::Finished { url, success, .. } => {
            if let Some(path) = state::downloads(app).remove(&url) {
                announce(app, path, success);
            }
        }
        _ => {}
    }
    true
}

/// The web view would use the working directory on a system that names no downloads folder.
fn place(app: &AppHandle, suggested: &Path) -> anyhow::Result<PathBuf> {
    let folder =
        app.path().download_dir().or_else(|_| app.path().home_dir().map(|it| it.join("Downloads")))?;
    fs::create_dir_all(&folder)?;
    let name = suggested.file_name().map_or("download".into(), |it| it.to_string_lossy());
    Ok(folder.join(free_name(&name, |it| folder.join(it).symlink_metadata().is_ok())))
}

fn free_name(name: &str, is_taken: impl Fn(&str) -> bool) -> String {
    // Not hidden, and not one of the files that programs read by themselves.
    let name = name.trim_start_matches('.');
    let (stem, extension) = name.split_at(name.find('.').unwrap_or(name.len()));
    let mut candidate = name.to_owned();
    let mut number = 0;
    while is_taken(&candidate) {
        number += 1;
        candidate = format!("{stem} ({number}){extension}");
    }
    candidate
}

fn announce(app: &AppHandle, path: PathBuf, has_succeeded: bool) {
    let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
    if has_succeeded {
        notifications::show(app, "Downloaded", &name, |_| {
            report(tauri_plugin_opener::reveal_item_in_dir(path))
        });
    } else {
        notifications::show(app, "The download failed", &name, |_| {});
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_download_replaces_no_file_and_is_not_hidden() {
        let is_taken = |name: &str| ["a.tar.gz", "a (1).tar.gz", "Makefile"].contains(&name);
        let names = ["b.txt", "a.tar.gz", "Makefile", ".bashrc"].map(|it| free_name(it, is_taken));
        assert_eq!(names, ["b.txt", "a (2).tar.gz", "Makefile (1)", "bashrc"]);
    }
}
