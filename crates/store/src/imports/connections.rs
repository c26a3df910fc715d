//! Models and MCP servers that arrive, with their keys or without.

use secrecy::SecretString;
use sqlx::types::Json;
use stoa_core::imports::{SourceModel, SourceServer};
use stoa_core::mcp::{DEFAULT_TIMEOUT_SECONDS, MAX_TIMEOUT_SECONDS};
use stoa_core::models::{Dialect, check_base_url, check_key};
use stoa_core::names::{label, slug};
use stoa_core::users::Role;
use uuid::Uuid;

use super::agents::clash;
use super::batch::{Arrival, Done, Since, checked};
use crate::{Error, Result};

/// The team's model of this name, unless an import brought it without a key. Chats would otherwise fail on it.
pub(super) async fn working_model(
    arrival: &mut Arrival<'_>,
    name: Option<&str>,
    notes: &mut Vec<String>,
) -> Result<Option<Uuid>> {
    let Some(name) = name else { return Ok(None) };
    let select = sqlx::query_scalar!(
        "SELECT m.id FROM models m JOIN providers p ON p.id = provider_id
         WHERE m.name = $1 AND (sealed_key IS NOT NULL OR NOT EXISTS (
             SELECT FROM import_items WHERE thing_id = m.id AND kind <> 'conversation' AND made))
         ORDER BY m.id LIMIT 1",
        name
    );
    let id = select.fetch_optional(&mut *arrival.connection).await?;
    if id.is_none() && !arrival.dry_run {
        notes.push(format!("It used the model {name}, and has the default one until you choose another."));
    }
    Ok(id)
}

/// A provider is known by its address. One that the team has keeps its key.
pub(super) async fn model(arrival: &mut Arrival<'_>, new: SourceModel) -> Result<Done> {
    let (name, base_url) =
        (checked("name", label(&new.name))?, checked("address", check_base_url(&new.base_url))?);
    if arrival.actor.role != Role::Admin {
        let select = sqlx::query_scalar!("SELECT id FROM models WHERE name = $1 LIMIT 1", name);
        let id = select.fetch_optional(&mut *arrival.connection).await?;
        return Ok(id.map_or_else(|| Done::attention("Only an admin can add a model."), Done::unchanged));
    }
    let key = checked("key", check_key(new.key.as_deref().unwrap_or_default()))?.map(SecretString::from);
    let select = sqlx::query!(
        r#"SELECT p.id, sealed_key IS NOT NULL AS "has_key!", (SELECT id FROM models WHERE provider_id = p.id AND name = $3) AS model_id
           FROM providers p WHERE base_url = $1 AND protocol = $2 ORDER BY p.id LIMIT 1"#,
        base_url,
        new.protocol as _,
        name
    );
    let old = select.fetch_optional(&mut *arrival.connection).await?;
    let (provider_id, had_key) = old.as_ref().map_or((Uuid::now_v7(), false), |old| (old.id, old.has_key));
    let (present, gains_key) = (old.as_ref().and_then(|old| old.model_id), !had_key && key.is_some());
    let id = present.unwrap_or_else(Uuid::now_v7);
    sqlx::query!(
        "WITH provider AS (
             INSERT INTO providers AS old (id, name, protocol, base_url, dialect, sealed_key)
             VALUES ($1, $2::text || CASE WHEN EXISTS (SELECT FROM providers WHERE name = $2) THEN ' ' || right($1::uuid::text, 4) ELSE '' END, $3, $4, $5, $6)
             ON CONFLICT (id) DO UPDATE SET sealed_key = $6 WHERE old.sealed_key IS NULL AND NOT old.follows_settings
         ), chosen AS (UPDATE team SET default_model_id = $7 WHERE default_model_id IS NULL AND NOT $10)
         INSERT INTO models (id, provider_id, name, context_window) VALUES ($7, $1, $8, $9) ON CONFLICT (id) DO NOTHING",
        provider_id,
        checked("provider", label(&new.provider))?,
        new.protocol as _,
        base_url,
        Json(Dialect::default()) as _,
        key.map(|key| arrival.store.keys.seal(provider_id, &key)).transpose()?,
        id,
        name,
        new.context_window.filter(|tokens| *tokens > 0),
        new.lacks_key,
    )
    .execute(&mut *arrival.connection)
    .await?;
    let done = match present {
        None => Done::imported(id).at(old.is_none().into()),
        Some(_) if gains_key => Done::updated(id),
        Some(_) => Done::unchanged(id),
    };
    let note = "Its key did not come along. Import with secrets, or enter it in Settings → Models.";
    Ok(done.noting((new.lacks_key && !had_key).then(|| note.into())))
}

pub(super) async fn server(arrival: &mut Arrival<'_>, new: SourceServer) -> Result<Done> {
    let invalid = |(field, complaint)| Error::Invalid(field, complaint);
    let (name, transport) = (checked("name", slug(&new.name))?, new.transport.checked().map_err(invalid)?);
    let given =
        new.credentials.iter().filter_map(|(name, value)| Some((name.as_str(), value.as_deref()?.trim())));
    let given = std::collections::BTreeMap::from_iter(given);
    let lacking =
        Vec::from_iter(new.credentials.keys().filter(|name| !given.contains_key(name.as_str())).cloned());
    transport.check_credentials(given.iter().map(|(name, value)| (*name, *value))).map_err(invalid)?;

    let select = sqlx::query!(
        "SELECT id, version FROM mcp_servers WHERE scope_id = $1 AND name = $2 FOR NO KEY UPDATE",
        arrival.scope.id,
        name
    );
    let old = select.fetch_optional(&mut *arrival.connection).await?;
    if let Some(old) = &old {
        match arrival.since(old.id, old.version).await? {
            // An import without secrets takes none away.
            since if since == Since::Unchanged || since == Since::ChangedThere && !lacking.is_empty() => {
                return Ok(Done::unchanged(old.id));
            }
            Since::ChangedThere => {}
            _ => return Ok(clash("MCP server")),
        }
    }
    let (id, is_on) =
        (old.as_ref().map_or_else(Uuid::now_v7, |old| old.id), new.enabled && lacking.is_empty());
    let save = sqlx::query_scalar!(
        "INSERT INTO mcp_servers AS old (id, scope_id, name, transport, credential_names, sealed_credentials, filter, enabled,
                                         timeout_seconds, check_due, error)
         VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, CASE WHEN $8 THEN now() END, CASE WHEN NOT $8 THEN 'it has not been tested yet' END)
         ON CONFLICT (id) DO UPDATE SET transport = $4, credential_names = $5, sealed_credentials = $6, filter = $7, enabled = $8,
             timeout_seconds = $9, check_due = excluded.check_due, error = excluded.error, tools = '[]', version = old.version + 1
         RETURNING version",
        id,
        arrival.scope.id,
        name,
        Json(&transport) as _,
        &Vec::from_iter(given.keys().map(ToString::to_string)),
        arrival.store.keys.seal(id, &serde_json::json!(given).to_string().into())?,
        Json(new.filter.checked().map_err(invalid)?) as _,
        is_on,
        new.timeout_seconds.unwrap_or(DEFAULT_TIMEOUT_SECONDS).clamp(1, MAX_TIMEOUT_SECONDS),
    );
    let version = save.fetch_one(&mut *arrival.connection).await?;
    let note = format!(
        "It is switched off, because {} did not come along. Import with secrets, or enter it.",
        lacking.join(", ")
    );
    Ok(if old.is_some() { Done::updated(id) } else { Done::imported(id) }
        .at(version)
        .noting((!lacking.is_empty()).then_some(note))
        .noting(arrival.shared("its address or its command line")))
}
