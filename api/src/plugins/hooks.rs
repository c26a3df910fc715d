//! Asking a plugin's hooks, which a worker runs in its sandbox.

use serde_json::{Value, json};
use stoa_core::plans::Plan;
use stoa_core::plugins::{Hook, HookTrial};
use stoa_core::text::{shorten, storable};
use stoa_plugins::plugin_plans::Whole;
use stoa_store::redis::trials::{self, NO_WORKER};

use crate::App;

const MAX_WARNINGS: usize = 50;
const MAX_WARNING_CHARS: usize = 500;

/// Adds the warnings of the version that would be there afterwards, or else of the one that would go.
pub async fn preview(app: &App, operation: &str, old: Option<&Whole>, new: Option<&Whole>, plan: &mut Plan) {
    let Some(subject) = new.or(old).filter(|it| it.is_readable()) else { return };
    let (name, version) = (subject.plugin.name(), |it: &Whole| it.plugin.manifest.version.clone());
    let mut shown = plan.clone();
    shown.file_ops.iter_mut().for_each(|file| file.diff = None);
    let input = json!({"operation": operation, "old_version": old.map(version), "new_version": new.map(version), "plan": shown});
    match ask(app, subject, Hook::DryRunPreview, input).await.and_then(|output| warnings_in(&output)) {
        Ok(warnings) => {
            plan.warnings.extend(warnings.iter().map(|warning| format!("{name} says: {warning}")))
        }
        Err(failure) => plan.preview_error = Some(format!("The hook dry_run_preview of {name} {failure}.")),
    }
}

/// Runs each hook on a sample, and gives the first failure. The error is that they could not be run at all.
pub async fn check(app: &App, whole: &Whole) -> Result<Option<String>, String> {
    let version = &whole.plugin.manifest.version;
    let samples = [
        (
            Hook::PreLlmCall,
            json!({"session_id": uuid::Uuid::nil(), "user_message": "Hello", "is_first_turn": true, "model": null}),
        ),
        (
            Hook::DryRunPreview,
            json!({"operation": "rescan", "old_version": version, "new_version": version, "plan": Plan::default()}),
        ),
    ];
    for (hook, input) in samples.into_iter().filter(|_| whole.is_readable() && whole.plugin.is_active) {
        match ask(app, whole, hook, input).await {
            Err(failure) if failure == NO_WORKER => {
                return Err(format!("The hooks of {} {failure}.", whole.plugin.name()));
            }
            Err(failure) => return Ok(Some(format!("Its hook {hook} {failure}."))),
            Ok(_) => {}
        }
    }
    Ok(None)
}

/// A hook that the plugin does not have says nothing.
async fn ask(app: &App, whole: &Whole, hook: Hook, input: Value) -> Result<String, String> {
    match HookTrial::of(&whole.plugin, hook, input) {
        Some(trial) => trials::run(&app.store.redis, &app.hub, &trial, &whole.files).await.map_err(storable),
        None => Ok(String::new()),
    }
}

/// `{"warnings": […]}`, or one on each line.
fn warnings_in(output: &str) -> Result<Vec<String>, String> {
    let lines = match serde_json::from_str(output) {
        Ok(Value::Object(mut answer)) => {
            let warnings = answer.remove("warnings").unwrap_or(json!([]));
            serde_json::from_value(warnings).map_err(|_| "gave warnings that are not a list of strings")?
        }
        _ => Vec::from_iter(output.lines().map(str::to_owned)),
    };
    let warnings = lines.iter().map(|line| line.trim()).filter(|line| !line.is_empty());
    Ok(warnings.take(MAX_WARNINGS).map(|line| shorten(line, MAX_WARNING_CHARS).into_owned()).collect())
}
