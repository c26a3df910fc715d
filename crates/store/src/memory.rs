//! Memories. A change adds a version, so that every one can be undone.

use sqlx::PgConnection;
use stoa_core::access::{Scope, ScopeKind};
use stoa_core::events::ChangeKind;
use stoa_core::memory::{Memory, MemoryTarget, MemoryVersion};
use uuid::Uuid;

use crate::{Author, Error, Result, Store, ids_of};

/// Reads the versions `v` that the rest of the statement joins to the memories `m`.
macro_rules! select_memories {
    ($rest:literal $(, $argument:expr)*) => {
        sqlx::query!(
            r#"SELECT m.id, m.scope_id, scopes.kind AS "scope_kind: ScopeKind", m.profile_id, m.target AS "target: MemoryTarget",
                      v.version, v.text, v.removed, v.author_id, v.session_id IS NOT NULL AS "by_agent!", v.created_at,
                      s.id AS "session_id?", s.title AS session_title
               FROM memories m JOIN scopes ON scopes.id = m.scope_id JOIN memory_versions v ON v.memory_id = m.id
               LEFT JOIN sessions s ON s.id = v.session_id AND s.scope_id = m.scope_id "# + $rest
            $(, $argument)*
        )
        .map(|row| Memory {
            id: row.id,
            scope: Scope { kind: row.scope_kind, id: row.scope_id },
            profile_id: row.profile_id,
            target: row.target,
            current: MemoryVersion {
                version: row.version,
                text: row.text,
                removed: row.removed,
                author_id: row.author_id,
                by_agent: row.by_agent,
                session_id: row.session_id,
                session_title: row.session_title,
                updated_at: row.created_at,
            },
        })
    };
}

/// A memory's next version. The first creates it.
#[derive(Debug)]
pub struct Change {
    pub id: Uuid,
    pub scope: Scope,
    pub profile_id: Uuid,
    pub target: MemoryTarget,
    pub version: i32,
    pub text: String,
    pub removed: bool,
}

impl Change {
    pub fn add(scope: Scope, profile_id: Uuid, target: MemoryTarget, text: String) -> Self {
        Self { id: Uuid::now_v7(), scope, profile_id, target, version: 1, text, removed: false }
    }

    pub fn replace(old: &Memory, text: String) -> Self {
        Self {
            id: old.id,
            version: old.current.version + 1,
            ..Self::add(old.scope, old.profile_id, old.target, text)
        }
    }

    pub fn remove(old: &Memory) -> Self {
        Self { removed: true, ..Self::replace(old, old.current.text.clone()) }
    }

    /// Fails if another has made this version meanwhile.
    pub(crate) async fn apply(&self, connection: &mut PgConnection, author: Author) -> Result<()> {
        let insert = sqlx::query!(
            "WITH added AS (
                 INSERT INTO memories (id, scope_id, profile_id, target, version) SELECT $1, $2, $3, $4, 1 WHERE $5 = 1
                 RETURNING id
             ), changed AS (
                 UPDATE memories SET version = $5 WHERE id = $1 AND version = $5 - 1 RETURNING id
             )
             INSERT INTO memory_versions (memory_id, version, text, removed, author_id, session_id)
             SELECT id, $5, $6, $7, $8, $9 FROM (SELECT id FROM added UNION ALL SELECT id FROM changed) memory",
            self.id,
            self.scope.id,
            self.profile_id,
            self.target as _,
            self.version,
            self.text,
            self.removed,
            author.user_id,
            author.session_id,
        );
        if insert.execute(connection).await?.rows_affected() == 0 { Err(Error::Changed) } else { Ok(()) }
    }
}

pub async fn get(store: &Store, id: Uuid) -> Result<Option<Memory>> {
    Ok(select_memories!("WHERE m.id = $1 AND v.version = m.version", id).fetch_optional(store.pool()).await?)
}

pub struct Filter<'a> {
    pub scopes: &'a [Scope],
    pub profile_id: Option<Uuid>,
    pub removed: bool,
}

/// Oldest first.
pub async fn list(
    store: &Store,
    filter: &Filter<'_>,
    after: Option<Uuid>,
    limit: i64,
) -> Result<Vec<Memory>> {
    let select = select_memories!(
        "WHERE m.scope_id = ANY ($1) AND coalesce(m.profile_id = $2, true) AND v.version = m.version AND v.removed = $3
           AND m.id > $4
         ORDER BY m.id LIMIT $5",
        &ids_of(filter.scopes),
        filter.profile_id,
        filter.removed,
        after.unwrap_or_default(),
        limit
    );
    Ok(select.fetch_all(store.pool()).await?)
}

/// What a profile remembers in these scopes, oldest first.
pub async fn of_profile(store: &Store, scopes: &[Scope], profile_id: Uuid) -> Result<Vec<Memory>> {
    list(store, &Filter { scopes, profile_id: Some(profile_id), removed: false }, None, i64::MAX).await
}

/// The versions before this one, newest first.
pub async fn history(store: &Store, id: Uuid, before: i32, limit: i64) -> Result<Vec<MemoryVersion>> {
    let select = select_memories!(
        "WHERE m.id = $1 AND v.version < $2 ORDER BY v.version DESC LIMIT $3",
        id,
        before,
        limit
    );
    Ok(select.fetch_all(store.pool()).await?.into_iter().map(|memory| memory.current).collect())
}

pub async fn save(store: &Store, change: &Change, user_id: Uuid) -> Result<Memory> {
    change.apply(&mut *store.pool().acquire().await?, Author { user_id, session_id: None }).await?;
    store.announce(ChangeKind::Memory, change.id, change.scope).await;
    get(store, change.id).await?.ok_or(Error::Missing("memory"))
}

/// With all of its history.
pub async fn erase(store: &Store, memory: &Memory) -> Result<()> {
    sqlx::query!(
        "WITH erased AS (DELETE FROM memories WHERE id = $1),
              quoted AS (DELETE FROM audits WHERE profile_id = $2 AND strpos(report, $1::text) > 0)
         UPDATE sessions SET prompt = NULL WHERE profile_id = $2 AND $3::uuid IN (scope_id, $4::uuid) AND prompt IS NOT NULL",
        memory.id,
        memory.profile_id,
        memory.scope.id,
        Scope::TEAM.id,
    ).execute(store.pool()).await?;
    store.announce(ChangeKind::Memory, memory.id, memory.scope).await;
    Ok(())
}
