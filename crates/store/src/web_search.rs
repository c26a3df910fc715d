//! The team's search engine.

use secrecy::SecretString;
use stoa_core::access::Scope;
use stoa_core::events::ChangeKind;
use stoa_core::network::{SearchEngine, WebSearchSettings};

use crate::{Result, Store};

/// With the engine's key.
pub async fn get(store: &Store) -> Result<(WebSearchSettings, Option<SecretString>)> {
    let select = sqlx::query!(
        r#"SELECT search_engine AS "engine: SearchEngine", search_url, sealed_search_key FROM team"#
    );
    let row = select.fetch_one(store.pool()).await?;
    let key = row.sealed_search_key.map(|sealed| store.keys.open(Scope::TEAM.id, &sealed)).transpose()?;
    Ok((WebSearchSettings { engine: row.engine, url: row.search_url, has_key: key.is_some() }, key))
}

pub async fn set(store: &Store, settings: &WebSearchSettings, key: Option<&SecretString>) -> Result<()> {
    sqlx::query!(
        "UPDATE team SET search_engine = $1, search_url = $2, sealed_search_key = $3",
        settings.engine as _,
        settings.url,
        key.map(|key| store.keys.seal(Scope::TEAM.id, key)).transpose()?,
    )
    .execute(store.pool())
    .await?;
    store.announce(ChangeKind::Settings, Scope::TEAM.id, Scope::TEAM).await;
    Ok(())
}
