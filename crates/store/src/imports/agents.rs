//! Profiles, memories, skills and badges that arrive. What has been changed in Stoa is never overwritten.

use std::collections::BTreeMap;

use base64::Engine;
use base64::engine::general_purpose::STANDARD as BASE64;
use chrono::Datelike;
use sqlx::types::Json;
use stoa_core::access::ScopeKind;
use stoa_core::imports::{ItemOutcome, SourceMemory, SourceProfile, SourceSkill, SourceUnlock};
use stoa_core::memory::{MAX_CHARS, MemoryTarget, tidy};
use stoa_core::names::{label, slug};
use stoa_core::profiles::{DEFAULT_NAME, MAX_DESCRIPTION_CHARS, MAX_PERSONA_CHARS, MAX_SKILLS};
use stoa_core::schedules::timezone;
use stoa_core::skills::{Document, MAIN_FILE, MAX_FILE_BYTES, check_path};
use stoa_core::text::{prose, shorten};
use uuid::Uuid;

use super::batch::{Arrival, Done, Since, checked};
use super::connections::working_model;
use crate::skills::{Change, Edit};
use crate::{Author, Error, Result, memory};

pub(super) fn clash(thing: &str) -> Done {
    Done::refused(format!(
        "Another {thing} has this name here, or it has been changed in both places. Rename one, and import again."
    ))
}

pub(super) async fn profile(arrival: &mut Arrival<'_>, new: SourceProfile) -> Result<Done> {
    let name = Some(checked("name", slug(&new.name))?)
        .filter(|name| name != DEFAULT_NAME)
        .ok_or(Error::NameTaken)?;
    let select = sqlx::query!(
        "SELECT id, version FROM profiles WHERE scope_id = $1 AND name = $2 FOR NO KEY UPDATE",
        arrival.scope.id,
        name
    );
    let old = select.fetch_optional(&mut *arrival.connection).await?;
    if let Some(old) = &old {
        match arrival.since(old.id, old.version).await? {
            _ if new.is_only_named => return Ok(Done::unchanged(old.id)),
            Since::Unchanged => return Ok(Done::unchanged(old.id)),
            Since::ChangedHere => return Ok(clash("profile")),
            Since::ChangedThere => {}
        }
    }
    let mut notes = Vec::new();
    let model_id = working_model(arrival, new.model.as_deref(), &mut notes).await?;
    let skills = new
        .skills
        .map(|names| Vec::from_iter(names.iter().take(MAX_SKILLS).filter_map(|name| slug(name).ok())));
    notes.extend(skills.as_ref().map(|_| {
        "It had skills switched off, so it lists those that it may use. Add new ones there.".into()
    }));
    let is_chosen = new.is_active && arrival.scope.kind == ScopeKind::User;
    let zone = new.timezone.and_then(|name| timezone(&name).ok()).map(|zone| zone.name());
    if is_chosen && old.is_none() {
        notes.push("New chats now use it, unless you had chosen a default profile.".into());
        notes.extend(zone.map(|zone| format!("Your time zone is now {zone}, unless you had one.")));
    }
    let save = sqlx::query!(
        "WITH saved AS (
             INSERT INTO profiles AS old (id, scope_id, name, description, persona, model_id, toolsets, skills)
             VALUES ($1, $2, $3, $4, $5, $6, $7, $8)
             ON CONFLICT (id) DO UPDATE SET description = $4, persona = $5, model_id = $6, toolsets = $7, skills = $8, version = old.version + 1
             RETURNING id, version
         ), chosen AS (
             UPDATE users SET default_profile_id = coalesce(default_profile_id, $1), timezone = coalesce(timezone, $10) WHERE id = $2 AND $9
         )
         SELECT id, version FROM saved",
        old.as_ref().map_or_else(Uuid::now_v7, |old| old.id),
        arrival.scope.id,
        name,
        &*shorten(new.description.trim(), MAX_DESCRIPTION_CHARS),
        checked("persona", prose(&new.persona, MAX_PERSONA_CHARS))?,
        model_id,
        new.toolsets.map(Json) as _,
        skills.as_deref(),
        is_chosen,
        zone,
    );
    let saved = save.fetch_one(&mut *arrival.connection).await?;
    Ok(if old.is_some() { Done::updated(saved.id) } else { Done::imported(saved.id) }
        .at(saved.version)
        .noting(notes))
}

/// One that has been edited or removed since it first came is still known by its first text.
pub(super) async fn memory(arrival: &mut Arrival<'_>, new: SourceMemory) -> Result<Done> {
    let (text, profile_id) = (tidy(&new.text), arrival.profile_id(&new.profile).await?);
    let select = sqlx::query!(
        r#"SELECT min(m.id::text) FILTER (WHERE text = $4)::uuid AS same,
                  coalesce(sum(length(text)) FILTER (WHERE v.version = m.version AND NOT removed), 0) AS "chars!"
           FROM memories m JOIN memory_versions v ON memory_id = m.id WHERE scope_id = $1 AND profile_id = $2 AND target = $3"#,
        arrival.scope.id,
        profile_id,
        new.target as _,
        text
    );
    let held = select.fetch_one(&mut *arrival.connection).await?;
    if let Some(id) = held.same {
        return Ok(Done::unchanged(id));
    } else if text.is_empty() || held.chars as usize + text.chars().count() > MAX_CHARS {
        return Ok(Done::refused(format!(
            "It is empty, or would take this memory past {MAX_CHARS} characters."
        )));
    }
    let change = memory::Change::add(arrival.scope, profile_id, new.target, text);
    change.apply(arrival.connection, Author { user_id: arrival.actor.id, session_id: None }).await?;
    Ok(Done::imported(change.id)
        .at(1)
        .noting(arrival.shared("this fact about you").filter(|_| new.target == MemoryTarget::User)))
}

pub(super) async fn skill(arrival: &mut Arrival<'_>, new: SourceSkill) -> Result<Done> {
    let document = checked(MAIN_FILE, Document::parse(&new.content, Some(new.folder())))?;
    let category = new.category.as_deref().and_then(|category| label(category).ok());
    let mut files = BTreeMap::new();
    for (path, content) in &new.files {
        let content = BASE64.decode(content).ok().filter(|bytes| bytes.len() <= MAX_FILE_BYTES);
        let content = checked(
            "files",
            content.ok_or(format!("must be base64, of {} MB at most", MAX_FILE_BYTES / 1_000_000)),
        )?;
        files.insert(checked("files' paths", check_path(path))?, content);
    }
    files.insert(MAIN_FILE.into(), document.text.clone().into());

    let select = sqlx::query!(
        "SELECT id, version FROM skills WHERE scope_id = $1 AND name = $2 FOR NO KEY UPDATE",
        arrival.scope.id,
        document.name
    );
    let (mut change, done) = match select.fetch_optional(&mut *arrival.connection).await? {
        None => {
            let change = Change::create(arrival.scope, document, category);
            let done = Done::imported(change.id);
            (change, done)
        }
        Some(old) => {
            let present = sqlx::query!("SELECT path, content FROM skill_files WHERE skill_id = $1", old.id);
            let present = BTreeMap::from_iter(
                present.map(|row| (row.path, row.content)).fetch_all(&mut *arrival.connection).await?,
            );
            match arrival.since(old.id, old.version).await? {
                since if since == Since::Unchanged || present == files => return Ok(Done::unchanged(old.id)),
                Since::ChangedThere => {}
                _ => return Ok(clash("skill")),
            }
            sqlx::query!("DELETE FROM skill_files WHERE skill_id = $1", old.id)
                .execute(&mut *arrival.connection)
                .await?;
            let edit = Edit::Update { document: Some(document), category: Some(category) };
            (Change { id: old.id, scope: arrival.scope, version: None, edit }, Done::updated(old.id))
        }
    };
    let author = Author { user_id: arrival.actor.id, session_id: None };
    change.apply(arrival.connection, author).await?;
    for (path, content) in files.into_iter().filter(|(path, _)| path != MAIN_FILE) {
        change.edit = Edit::File { path, content: Some(content) };
        change.apply(arrival.connection, author).await?;
    }
    let version = sqlx::query_scalar!("SELECT version FROM skills WHERE id = $1", change.id);
    Ok(done.at(version.fetch_one(&mut *arrival.connection).await?))
}

/// A badge is the person's own, wherever the rest goes.
pub(super) async fn unlock(arrival: &mut Arrival<'_>, new: SourceUnlock) -> Result<Done> {
    if !(1..=9999).contains(&new.unlocked_at.year()) {
        return Err(Error::Invalid("time", "must be in the years 1 to 9999".into()));
    }
    let insert = sqlx::query!(
        "WITH added AS (
             INSERT INTO imported_unlocks AS old VALUES ($1, $2, $3, least($4, now()))
             ON CONFLICT (user_id, badge) DO UPDATE SET tier = $3, unlocked_at = $4 WHERE $4 < old.unlocked_at RETURNING user_id
         )
         INSERT INTO uncounted SELECT user_id FROM added",
        arrival.actor.id,
        checked("id", label(&new.id))?,
        new.tier.and_then(|tier| label(&tier).ok()),
        new.unlocked_at
    );
    let is_new = insert.execute(&mut *arrival.connection).await?.rows_affected() > 0;
    Ok(Done::new(if is_new { ItemOutcome::Imported } else { ItemOutcome::Unchanged }, None))
}
