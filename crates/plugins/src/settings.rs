//! What becomes of a plugin's settings.

use serde_json::Value;
use stoa_core::plans::{ConfigOp, Plan};
use stoa_core::plugins::{Manifest, Plugin, Settings};

const MASK: &str = "••••••••";

/// Null takes a setting back to its default.
pub fn change(manifest: &Manifest, settings: &mut Settings, changes: Settings) -> Result<(), String> {
    for (name, value) in changes {
        let Some(setting) = manifest.settings.get(&name) else {
            let known = Vec::from_iter(manifest.settings.keys().map(String::as_str)).join(", ");
            let known = if known.is_empty() { "none" } else { &known };
            return Err(format!("{} has no setting {name:?}. It has: {known}.", manifest.name));
        };
        if value.is_null() {
            settings.remove(&name);
        } else {
            settings.insert(name.clone(), setting.check(&value).map_err(|it| format!("{name} {it}."))?);
        }
    }
    Ok(())
}

/// Those that another version can use. A secret is dropped rather than shown.
pub fn carried_over(old: &Plugin, new: &Manifest) -> Settings {
    let was_secret = |name: &String| old.manifest.settings.get(name).is_some_and(|it| it.secret);
    let kept = old.settings.iter().filter_map(|(name, value)| {
        let setting = new.settings.get(name).filter(|it| it.secret || !was_secret(name))?;
        Some((name.clone(), setting.check(value).ok()?))
    });
    kept.collect()
}

pub fn missing(plugin: &Plugin) -> Vec<&str> {
    let values = plugin.values(true);
    let lacking =
        plugin.manifest.settings.iter().filter(|(name, it)| it.required && !values.contains_key(*name));
    lacking.map(|(name, _)| name.as_str()).collect()
}

pub fn list_changes(plan: &mut Plan, name: &str, old: Option<&Plugin>, new: Option<&Plugin>) {
    let values = |plugin: Option<&Plugin>| plugin.map(|it| it.values(true)).unwrap_or_default();
    let (before, after) = (values(old), values(new));
    let keys = before.keys().chain(after.keys().filter(|key| !before.contains_key(*key)));
    for key in keys.filter(|key| before.get(*key) != after.get(*key)) {
        let shown = |plugin: Option<&Plugin>, values: &Settings| match (plugin, values.get(key)) {
            (Some(plugin), Some(_)) if plugin.manifest.settings[key].secret => MASK.into(),
            (_, value) => value.cloned().unwrap_or(Value::Null),
        };
        let op = ConfigOp { key: format!("{name}.{key}"), old: shown(old, &before), new: shown(new, &after) };
        plan.has_breaking_changes |= op.new.is_null();
        plan.config_ops.push(op);
    }
}
