//! Plugins as admins see them.

use axum::extract::State;
use chrono::{DateTime, Utc};
use serde::Serialize;
use serde_json::Value;
use stoa_core::access::Scope;
use stoa_core::mcp::McpServer;
use stoa_core::plugins::{BUNDLED, Hook, Manifest, Plugin, PluginStatus, Setting, is_bundled};
use stoa_store::{mcp, plugins};
use utoipa::ToSchema;

use crate::App;
use crate::access::Admin;
use crate::extract::{Json, Page};
use crate::problem::Result;

#[derive(Serialize, ToSchema)]
#[schema(as = Plugin)]
pub struct Shown {
    name: String,
    version: String,
    description: String,
    author: Option<String>,
    is_bundled: bool,
    status: PluginStatus,
    /// Why it is broken. Its other parts go on working.
    error: Option<String>,
    /// What its files have that Stoa does not use.
    notes: Vec<String>,
    skills: Vec<String>,
    mcp_servers: Vec<String>,
    /// Without their slashes.
    commands: Vec<String>,
    hooks: Vec<Hook>,
    settings: Vec<PluginSetting>,
    updated_at: Option<DateTime<Utc>>,
}

#[derive(Serialize, ToSchema)]
pub struct PluginSetting {
    name: String,
    #[serde(flatten)]
    schema: Setting,
    /// Whether an admin has given it a value.
    is_set: bool,
    /// That value, unless it is a secret.
    value: Value,
}

/// The installed plugins, and the bundled ones that are not, by name. For admins.
#[utoipa::path(get, path = "/plugins", tag = "plugins", responses((status = OK, body = Page<Shown>)))]
pub async fn list_plugins(State(app): State<App>, _: Admin) -> Result<Json<Page<Shown>>> {
    let (installed, servers) =
        (plugins::list(&app.store).await?, mcp::list(&app.store, &[Scope::TEAM], None, i64::MAX).await?);
    let removed = BUNDLED.iter().filter(|(name, _)| installed.iter().all(|it| it.name() != *name));
    let mut items = Vec::from_iter(removed.map(|(name, _)| Shown::of(Manifest::bundled(name))));
    items.extend(installed.into_iter().map(|plugin| Shown::of_installed(plugin, &servers)));
    items.sort_by(|a, b| a.name.cmp(&b.name));
    Ok(Json(Page { items, next_cursor: None }))
}

impl Shown {
    fn of(manifest: Manifest) -> Self {
        let unset = |(name, schema)| PluginSetting { name, schema, is_set: false, value: Value::Null };
        Self {
            is_bundled: is_bundled(&manifest.name),
            name: manifest.name,
            version: manifest.version,
            description: manifest.description,
            author: manifest.author,
            status: PluginStatus::NotInstalled,
            error: None,
            notes: manifest.notes,
            skills: manifest.skills,
            mcp_servers: manifest.mcp_servers.into_keys().collect(),
            commands: manifest.commands.into_keys().collect(),
            hooks: manifest.hooks.into_keys().collect(),
            settings: manifest.settings.into_iter().map(unset).collect(),
            updated_at: None,
        }
    }

    fn of_installed(mut plugin: Plugin, servers: &[McpServer]) -> Self {
        let mut own = servers.iter().filter(|server| server.plugin.as_deref() == Some(plugin.name()));
        let failure =
            own.find_map(|it| Some(format!("Its MCP server {} failed: {}.", it.name, it.error.as_ref()?)));
        plugin.error = plugin.error.or(failure);
        let (status, updated_at) = (plugin.status(), Some(plugin.updated_at));
        let mut shown = Self { status, updated_at, error: plugin.error, ..Self::of(plugin.manifest) };
        for setting in &mut shown.settings {
            let given = plugin.settings.remove(&setting.name);
            setting.is_set = given.is_some();
            setting.value = given.filter(|_| !setting.schema.secret).unwrap_or_default();
        }
        shown
    }
}
