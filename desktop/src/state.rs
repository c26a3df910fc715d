//! What the app's parts share. No lock is held across a call to a window, which may wait for the main thread.

use std::sync::{Mutex, MutexGuard, PoisonError};

use tauri::{AppHandle, Manager};

use crate::downloads::Downloads;
use crate::navigation::Course;
use crate::settings::SettingsFile;

pub struct Shared {
    course: Mutex<Course>,
    downloads: Mutex<Downloads>,
    settings: Mutex<SettingsFile>,
}

impl Shared {
    pub fn load(app: &AppHandle) -> anyhow::Result<Self> {
        let settings = SettingsFile::read(app.path().app_config_dir()?.join("settings.json"));
        Ok(Self { course: Mutex::default(), downloads: Mutex::default(), settings: Mutex::new(settings) })
    }
}

pub fn course(app: &AppHandle) -> MutexGuard<'_, Course> {
    lock(&app.state::<Shared>().inner().course)
}

pub fn downloads(app: &AppHandle) -> MutexGuard<'_, Downloads> {
    lock(&app.state::<Shared>().inner().downloads)
}

pub fn settings(app: &AppHandle) -> MutexGuard<'_, SettingsFile> {
    lock(&app.state::<Shared>().inner().settings)
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
