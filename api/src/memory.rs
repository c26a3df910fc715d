//! What the agent remembers.

use axum::extract::State;
use axum::http::StatusCode;
use serde::Deserialize;
use stoa_core::access::{Action, Scope};
use stoa_core::activity::Deed;
use stoa_core::memory::{MAX_CHARS, Memory, MemoryTarget, MemoryVersion, tidy};
use stoa_core::profiles::{DEFAULT_PROFILE, Profile};
use stoa_store::Error;
use stoa_store::memory::{self, Change, Filter};
use utoipa::{IntoParams, ToSchema};
use uuid::Uuid;

use crate::App;
use crate::access::{Caller, Readable, ScopeFilter, Writable};
use crate::extract::{Json, Page, Paging, Query};
use crate::problem::{Problem, Result};

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct MemoryFilter {
    /// Only this profile's.
    profile_id: Option<Uuid>,
    /// With `true`, those that have been removed, in place of the others.
    #[serde(default)]
    removed: bool,
}

#[derive(Deserialize, ToSchema)]
pub struct NewMemory {
    /// A project's id, or the nil id for the team. Without it the memory is your own.
    scope_id: Option<Uuid>,
    /// One of that scope's or the team's. Without it, the built-in one.
    profile_id: Option<Uuid>,
    target: MemoryTarget,
    text: String,
}

#[derive(Deserialize, ToSchema)]
pub struct MemoryPatch {
    /// It also brings a removed memory back.
    text: String,
    /// The version that you read. If it is no longer current, nothing is changed.
    version: Option<i32>,
}

#[derive(Deserialize, ToSchema)]
pub struct MemoryUndo {
    /// The version to undo. If it is no longer current, nothing is changed.
    version: Option<i32>,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct MemoryRemoval {
    /// With `true` its history goes too, and it cannot be brought back.
    #[serde(default)]
    forever: bool,
}

/// Your memories, your projects' and the team's, oldest first.
#[utoipa::path(get, path = "/memories", tag = "memory", params(ScopeFilter, MemoryFilter, Paging),
    responses((status = OK, body = Page<Memory>)))]
pub async fn list_memories(
    State(app): State<App>,
    caller: Caller,
    Query(scope): Query<ScopeFilter>,
    Query(MemoryFilter { profile_id, removed }): Query<MemoryFilter>,
    paging: Paging,
) -> Result<Json<Page<Memory>>> {
    let filter = Filter { scopes: &scope.scopes(&app.store, caller).await?, profile_id, removed };
    Ok(paging.page(memory::list(&app.store, &filter, paging.cursor()?, paging.rows()).await?, |it| it.id))
}

/// Add a memory. Chats that begin afterwards have it.
#[utoipa::path(post, path = "/memories", tag = "memory", request_body = NewMemory, responses((status = CREATED, body = Memory)))]
pub async fn create_memory(
    State(app): State<App>,
    caller: Caller,
    Json(new): Json<NewMemory>,
) -> Result<(StatusCode, Json<Memory>)> {
    let scope = caller.writable_scope(&app.store, new.scope_id).await?;
    let profile: Profile =
        caller.load(&app.store, new.profile_id.unwrap_or(DEFAULT_PROFILE), Action::Read).await?;
    if ![scope, Scope::TEAM].contains(&profile.scope) {
        return Err(Problem::invalid("profile_id", "must be one of the same owner's, or the team's"));
    }
    Ok((
        StatusCode::CREATED,
        save(&app, caller, Change::add(scope, profile.id, new.target, tidy(&new.text))).await?,
    ))
}

/// Change a memory.
#[utoipa::path(patch, path = "/memories/{id}", tag = "memory", params(("id" = Uuid, Path)), request_body = MemoryPatch,
    responses((status = OK, body = Memory)))]
pub async fn update_memory(
    State(app): State<App>,
    memory: Writable<Memory>,
    Json(patch): Json<MemoryPatch>,
) -> Result<Json<Memory>> {
    check_version(&memory.row, patch.version)?;
    save(&app, memory.caller, Change::replace(&memory.row, tidy(&patch.text))).await
}

/// Remove a memory.
#[utoipa::path(delete, path = "/memories/{id}", tag = "memory", params(("id" = Uuid, Path), MemoryRemoval), responses((status = NO_CONTENT)))]
pub async fn delete_memory(
    State(app): State<App>,
    memory: Writable<Memory>,
    Query(MemoryRemoval { forever }): Query<MemoryRemoval>,
) -> Result<StatusCode> {
    if forever {
        memory::erase(&app.store, &memory.row).await?;
        memory.record(&app.store, Deed::Deleted, memory.row.id, "Deleted a memory for good").await?;
    } else if !memory.row.current.removed {
        memory::save(&app.store, &Change::remove(&memory.row), memory.caller.actor.id).await?;
    }
    Ok(StatusCode::NO_CONTENT)
}

/// A memory's versions, newest first.
#[utoipa::path(get, path = "/memories/{id}/history", tag = "memory", params(("id" = Uuid, Path), Paging),
    responses((status = OK, body = Page<MemoryVersion>)))]
pub async fn list_memory_versions(
    State(app): State<App>,
    memory: Readable<Memory>,
    paging: Paging,
) -> Result<Json<Page<MemoryVersion>>> {
    let before = paging.cursor()?.unwrap_or(i32::MAX);
    Ok(paging.page(memory::history(&app.store, memory.row.id, before, paging.rows()).await?, |it| it.version))
}

/// Undo a memory's last change, by adding a version that equals the one before. Undoing its first removes it.
#[utoipa::path(post, path = "/memories/{id}/undo", tag = "memory", params(("id" = Uuid, Path)), request_body = MemoryUndo,
    responses((status = OK, body = Memory)))]
pub async fn undo_memory(
    State(app): State<App>,
    memory: Writable<Memory>,
    Json(undo): Json<MemoryUndo>,
) -> Result<Json<Memory>> {
    let old = &memory.row;
    check_version(old, undo.version)?;
    let change = match memory::history(&app.store, old.id, old.current.version, 1).await?.pop() {
        Some(before) => Change { removed: before.removed, ..Change::replace(old, before.text) },
        None => Change::remove(old),
    };
    save(&app, memory.caller, change).await
}

fn check_version(memory: &Memory, version: Option<i32>) -> Result<()> {
    if version.is_none_or(|version| version == memory.current.version) {
        Ok(())
    } else {
        Err(Error::Changed.into())
    }
}

async fn save(app: &App, caller: Caller, change: Change) -> Result<Json<Memory>> {
    if change.text.is_empty() {
        return Err(Problem::invalid("text", "must not be empty"));
    }
    let all = memory::of_profile(&app.store, &[change.scope], change.profile_id).await?;
    let others = all.iter().filter(|it| it.target == change.target && it.id != change.id);
    let room = MAX_CHARS.saturating_sub(others.map(|it| it.current.text.chars().count()).sum());
    if !change.removed && change.text.chars().count() > room {
        let complaint = format!("does not fit: {room} of this list's {MAX_CHARS} characters are free");
        return Err(Problem::invalid("text", complaint));
    }
    Ok(Json(memory::save(&app.store, &change, caller.actor.id).await?))
}
