//! Installed plugins. No process keeps them, so a change holds everywhere from its commit on.

mod writes;

use secrecy::ExposeSecret;
use sqlx::types::Json;
use stoa_core::access::Scope;
use stoa_core::plugins::{ACHIEVEMENTS, CATALOGUE_FILE, Manifest, Plugin};
use stoa_core::skills::Files;
use uuid::Uuid;
pub use writes::apply;

use crate::{Error, Result, Store};

/// By name. One whose manifest cannot be read has an `error`, and nothing else.
pub async fn list(store: &Store) -> Result<Vec<Plugin>> {
    let select = sqlx::query!(
        "SELECT id, name, revision, manifest, digest, enabled, is_active, sealed_settings, error, updated_at FROM plugins ORDER BY name"
    );
    let mut plugins = Vec::new();
    for row in select.fetch_all(store.pool()).await? {
        let settings = row.sealed_settings.map(|sealed| store.keys.open(row.id, &sealed)).transpose()?;
        let manifest = row.manifest.map_or_else(|| Ok(Manifest::bundled(&row.name)), serde_json::from_value);
        plugins.push(Plugin {
            id: row.id,
            revision: row.revision,
            digest: row.digest,
            enabled: row.enabled,
            is_active: row.is_active,
            settings: settings
                .and_then(|it| serde_json::from_str(it.expose_secret()).ok())
                .unwrap_or_default(),
            error: row.error.or(manifest.as_ref().err().map(|_| "This release cannot read it.".into())),
            manifest: Manifest { name: row.name, ..manifest.unwrap_or_default() },
            updated_at: row.updated_at,
        });
    }
    Ok(plugins)
}

pub async fn active(store: &Store) -> Result<Vec<Plugin>> {
    Ok(list(store).await?.into_iter().filter(|plugin| plugin.is_active).collect())
}

/// Those of this very digest.
pub async fn files(store: &Store, plugin: &Plugin) -> Result<Files> {
    let select = sqlx::query!(
        "SELECT path, content FROM plugin_files JOIN plugins ON id = plugin_id WHERE id = $1 AND digest = $2",
        plugin.id,
        plugin.digest
    );
    Ok(select.map(|row| (row.path, row.content)).fetch_all(store.pool()).await?.into_iter().collect())
}

/// Fails unless this bundled plugin is installed and enabled.
pub async fn require(store: &Store, name: &'static str) -> Result<()> {
    let select = sqlx::query!("SELECT id FROM plugins WHERE name = $1 AND is_active", name);
    select.fetch_optional(store.pool()).await?.map(drop).ok_or(Error::PluginOff(name))
}

/// The catalogue that has taken the place of the release's, if one has. Fails if achievements are off.
pub async fn catalogue(store: &Store) -> Result<Option<Vec<u8>>> {
    let select = sqlx::query_scalar!(
        "SELECT (SELECT content FROM plugin_files WHERE plugin_id = id AND path = $2) FROM plugins WHERE name = $1 AND is_active",
        ACHIEVEMENTS,
        CATALOGUE_FILE
    );
    select.fetch_optional(store.pool()).await?.ok_or(Error::PluginOff(ACHIEVEMENTS))
}

/// For admins to see, so it must quote nothing from a chat. The first one stands until the plugin is checked again.
pub async fn report_failure(store: &Store, plugin: &Plugin, error: &str) -> Result<()> {
    let update = sqlx::query!(
        "UPDATE plugins SET error = $3, revision = revision + 1 WHERE id = $1 AND revision = $2 AND error IS NULL",
        plugin.id,
        plugin.revision,
        error
    );
    if update.execute(store.pool()).await?.rows_affected() > 0 {
        store.announce(stoa_core::events::ChangeKind::Plugin, plugin.id, Scope::TEAM).await;
    }
    Ok(())
}

/// The names of the team's skills, and of its MCP servers, that are not this plugin's.
pub async fn names_beside(store: &Store, plugin_id: Uuid) -> Result<(Vec<String>, Vec<String>)> {
    let select = sqlx::query!(
        r#"SELECT ARRAY (SELECT name FROM skills WHERE scope_id = $1 AND plugin_id IS DISTINCT FROM $2) AS "skills!",
                  ARRAY (SELECT name FROM mcp_servers WHERE scope_id = $1 AND plugin_id IS DISTINCT FROM $2) AS "servers!""#,
        Scope::TEAM.id,
        plugin_id
    );
    Ok(select.map(|row| (row.skills, row.servers)).fetch_one(store.pool()).await?)
}

/// Everyone's record of achievements, with nobody's name.
pub async fn achievement_records<T>(store: &Store) -> Result<Vec<T>>
where
    T: serde::de::DeserializeOwned + Send + Unpin + 'static,
{
    let select = sqlx::query_scalar!(
        r#"SELECT record::json AS "it!: Json<T>" FROM achievement_records WHERE record IS NOT NULL"#
    );
    Ok(select.fetch_all(store.pool()).await?.into_iter().map(|record| record.0).collect())
}

/// How many audits and dismissed findings are kept.
pub async fn audit_counts(store: &Store) -> Result<(i64, i64)> {
    let select = sqlx::query!(
        r#"SELECT (SELECT count(*) FROM audits) AS "audits!", (SELECT count(*) FROM dismissed_findings) AS "dismissals!""#
    );
    Ok(select.map(|row| (row.audits, row.dismissals)).fetch_one(store.pool()).await?)
}
