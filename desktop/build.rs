use tauri_build::{AppManifest, Attributes};

/// A command that is named here is denied to every page until a capability allows it.
const COMMANDS: &[&str] = &["connect", "remembered_server", "notify", "set_count"];

fn main() -> Result<(), Box<dyn std::error::Error>> {
    Ok(tauri_build::try_build(Attributes::new().app_manifest(AppManifest::new().commands(COMMANDS)))?)
}
