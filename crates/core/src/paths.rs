//! The paths in archives, as any system writes them.

use unicode_normalization::UnicodeNormalization;

/// Whether macOS or Windows left a file or a folder of this name.
pub fn is_system_litter(name: &str) -> bool {
    name.starts_with("._") || ["__MACOSX", ".DS_Store", "Thumbs.db", "desktop.ini"].contains(&name)
}

/// The path with plain slashes and composed accents, if it stays inside.
pub fn inside(name: &str) -> Result<String, String> {
    let parts = Vec::from_iter(name.split(['/', '\\']).filter(|part| !matches!(*part, "" | ".")));
    let has_drive = parts.first().is_some_and(|first| first.len() == 2 && first.ends_with(':'));
    if name.starts_with(['/', '\\']) || has_drive || parts.contains(&"..") {
        return Err(format!("It has a path that leads outside it: {name:?}."));
    }
    Ok(parts.join("/").nfc().collect())
}
