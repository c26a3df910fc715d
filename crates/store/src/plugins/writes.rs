//! Applying a plan for plugins, in one transaction.

use std::collections::BTreeMap;

use serde_json::json;
use sqlx::PgConnection;
use sqlx::types::Json;
use stoa_core::access::Scope;
use stoa_core::events::ChangeKind;
use stoa_core::mcp::DEFAULT_TIMEOUT_SECONDS;
use stoa_core::plugins::{ACHIEVEMENTS, NORTHSTAR, Plugin, PluginWrite, ServerTemplate, WantedPlugin};
use stoa_core::skills::{Files, Package, SkillOrigin, SkillOriginKind};
use uuid::Uuid;

use crate::skills::installs::{self, Row};
use crate::{Error, Result, Store};

pub async fn apply(store: &Store, writes: &[PluginWrite], user_id: Uuid) -> Result<()> {
    let mut transaction = store.begin().await?;
    for write in writes {
        apply_one(store, &mut transaction, write, user_id).await.map_err(Error::into_stale_plan)?;
    }
    transaction.commit().await?;
    let mut batch = store.redis.batch();
    for write in writes {
        for kind in [ChangeKind::Plugin, ChangeKind::Skill, ChangeKind::McpServer] {
            batch.change(kind, write.id, Scope::TEAM);
        }
    }
    batch.want_checks().send().await;
    Ok(())
}

async fn apply_one(
    store: &Store,
    connection: &mut PgConnection,
    write: &PluginWrite,
    user_id: Uuid,
) -> Result<()> {
    if let Some(revision) = write.revision {
        let lock = sqlx::query!(
            "SELECT id FROM plugins WHERE id = $1 AND revision = $2 FOR UPDATE",
            write.id,
            revision
        );
        lock.fetch_optional(&mut *connection).await?.ok_or(Error::StalePlan)?;
    }
    let Some(WantedPlugin { plugin, files, skills, servers }) = &write.wanted else {
        return remove(connection, write).await;
    };
    let settings = (!plugin.settings.is_empty()).then(|| json!(plugin.settings).to_string().into());
    sqlx::query!(
        "INSERT INTO plugins AS old (id, name, manifest, digest, enabled, is_active, sealed_settings, error)
         VALUES ($1, $2, $3, $4, $5, $6, $7, $8)
         ON CONFLICT (id) DO UPDATE SET revision = old.revision + 1, updated_at = now(), manifest = $3, digest = $4,
             enabled = $5, is_active = $6, sealed_settings = $7, error = $8",
        plugin.id,
        plugin.name(),
        plugin.digest.as_ref().map(|_| Json(&plugin.manifest)) as _,
        plugin.digest,
        plugin.enabled,
        plugin.is_active,
        settings.map(|settings| store.keys.seal(plugin.id, &settings)).transpose()?,
        plugin.error,
    )
    .execute(&mut *connection)
    .await?;
    if let Some(files) = files {
        set_files(connection, plugin.id, files).await?;
    }
    if let Some(skills) = skills {
        set_skills(connection, plugin, skills, user_id).await?;
    }
    if let Some(servers) = servers {
        set_servers(store, connection, plugin.id, servers).await?;
    }
    if plugin.name() == ACHIEVEMENTS && plugin.is_active {
        crate::achievements::ask_for_rescan(connection, None).await?;
    }
    Ok(())
}

/// Its files, skills and servers go with its row.
async fn remove(connection: &mut PgConnection, write: &PluginWrite) -> Result<()> {
    sqlx::query!(
        "WITH tallies AS (DELETE FROM tallies WHERE $2), records AS (DELETE FROM achievement_records WHERE $2),
              unlocks AS (DELETE FROM imported_unlocks WHERE $2), uncounted AS (DELETE FROM uncounted WHERE $2),
              audits AS (DELETE FROM audits WHERE $3), dismissals AS (DELETE FROM dismissed_findings WHERE $3)
         DELETE FROM plugins WHERE id = $1",
        write.id,
        write.name == ACHIEVEMENTS,
        write.name == NORTHSTAR
    )
    .execute(connection)
    .await?;
    Ok(())
}

async fn set_files(connection: &mut PgConnection, id: Uuid, files: &Files) -> Result<()> {
    let (paths, contents): (Vec<&str>, Vec<&[u8]>) =
        files.iter().map(|(path, content)| (path.as_str(), content.as_slice())).unzip();
    sqlx::query!(
        "WITH gone AS (DELETE FROM plugin_files WHERE plugin_id = $1 AND path <> ALL ($2))
         INSERT INTO plugin_files SELECT $1, * FROM unnest($2::text[], $3::bytea[])
         ON CONFLICT (plugin_id, path) DO UPDATE SET content = excluded.content",
        id,
        &paths as _,
        &contents as _
    )
    .execute(connection)
    .await?;
    Ok(())
}

async fn set_skills(
    connection: &mut PgConnection,
    plugin: &Plugin,
    skills: &[Package],
    user_id: Uuid,
) -> Result<()> {
    let kept = sqlx::query!(
        "WITH gone AS (DELETE FROM skills WHERE plugin_id = $1 AND name <> ALL ($2)) SELECT name, id FROM skills WHERE plugin_id = $1",
        plugin.id,
        &Vec::from_iter(skills.iter().map(|skill| skill.name.clone()))
    );
    let ids = BTreeMap::from_iter(kept.map(|row| (row.name, row.id)).fetch_all(&mut *connection).await?);
    let origin = &SkillOrigin::new(SkillOriginKind::Plugin, plugin.name());
    for skill in skills {
        let id = ids.get(&skill.name).copied().unwrap_or_else(Uuid::now_v7);
        let row = Row { id, scope: Scope::TEAM, plugin_id: Some(plugin.id), user_id, origin };
        installs::put(connection, row, skill).await?;
    }
    Ok(())
}

/// Each is checked anew, and offers the tools that it had until then.
async fn set_servers(
    store: &Store,
    connection: &mut PgConnection,
    plugin_id: Uuid,
    servers: &BTreeMap<String, ServerTemplate>,
) -> Result<()> {
    let kept = sqlx::query!(
        "WITH gone AS (DELETE FROM mcp_servers WHERE plugin_id = $1 AND name <> ALL ($2))
         SELECT name, id FROM mcp_servers WHERE plugin_id = $1",
        plugin_id,
        &Vec::from_iter(servers.keys().cloned())
    );
    let ids = BTreeMap::from_iter(kept.map(|row| (row.name, row.id)).fetch_all(&mut *connection).await?);
    for (name, ServerTemplate { transport, credentials }) in servers {
        let id = ids.get(name).copied().unwrap_or_else(Uuid::now_v7);
        sqlx::query!(
            "INSERT INTO mcp_servers AS old (id, scope_id, plugin_id, name, transport, credential_names, sealed_credentials,
                                             timeout_seconds, filter, enabled, check_due)
             VALUES ($1, $2, $3, $4, $5, $6, $7, $8, '{}', true, now())
             ON CONFLICT (id) DO UPDATE SET version = old.version + 1, transport = $5, credential_names = $6,
                 sealed_credentials = $7, error = NULL, check_due = now()",
            id,
            Scope::TEAM.id,
            plugin_id,
            name,
            Json(transport) as _,
            &Vec::from_iter(credentials.keys().cloned()),
            store.keys.seal(id, &json!(credentials).to_string().into())?,
            DEFAULT_TIMEOUT_SECONDS,
        )
        .execute(&mut *connection)
        .await?;
    }
    Ok(())
}
