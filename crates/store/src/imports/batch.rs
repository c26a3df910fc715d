//! Storing some items, each whole or not at all, together with what became of them.

use std::collections::BTreeMap;

use aws_lc_rs::digest::{SHA256, digest};
use sqlx::{Acquire, PgConnection};
use stoa_core::access::{self, Action, Actor, Scope};
use stoa_core::events::ChangeKind;
use stoa_core::imports::{ImportItem, ItemKind, ItemOutcome};
use stoa_core::profiles::DEFAULT_PROFILE;
use stoa_core::projects::ProjectRole;
use stoa_core::text::{shorten, storable};
use stoa_core::users::Role;
use uuid::Uuid;

use super::{agents, change_kind, connections, conversations, work};
use crate::{Error, Result, Store, bulk};

const MAX_LABEL_CHARS: usize = 200;
const MAX_NOTE_CHARS: usize = 1_000;

/// One item on its way in.
pub(super) struct Arrival<'a> {
    pub store: &'a Store,
    /// In a savepoint, which is rolled back if the item is refused or the import is a dry run.
    pub connection: &'a mut PgConnection,
    pub actor: Actor,
    pub scope: Scope,
    pub dry_run: bool,
    kind: ItemKind,
    source_id: &'a str,
    fingerprint: Option<&'a [u8]>,
}

pub(super) struct Done {
    outcome: ItemOutcome,
    id: Option<Uuid>,
    pub made: bool,
    version: Option<i32>,
    notes: Vec<String>,
}

impl Done {
    pub fn new(outcome: ItemOutcome, id: Option<Uuid>) -> Self {
        Self { outcome, id, made: outcome == ItemOutcome::Imported, version: None, notes: Vec::new() }
    }

    pub fn imported(id: Uuid) -> Self {
        Self::new(ItemOutcome::Imported, Some(id))
    }

    pub fn updated(id: Uuid) -> Self {
        Self::new(ItemOutcome::Updated, Some(id))
    }

    pub fn unchanged(id: Uuid) -> Self {
        Self::new(ItemOutcome::Unchanged, Some(id))
    }

    pub fn refused(reason: impl Into<String>) -> Self {
        Self::new(ItemOutcome::Refused, None).noting([reason.into()])
    }

    pub fn attention(note: impl Into<String>) -> Self {
        Self::new(ItemOutcome::Attention, None).noting([note.into()])
    }

    pub fn at(self, version: i32) -> Self {
        Self { version: Some(version), ..self }
    }

    pub fn noting(mut self, notes: impl IntoIterator<Item = String>) -> Self {
        self.notes.extend(notes);
        self
    }

    pub fn id(&self) -> Option<Uuid> {
        self.id
    }
}

/// How a thing that exists stands to the item of the same name.
#[derive(PartialEq)]
pub(super) enum Since {
    /// The item is as it was when it was last imported.
    Unchanged,
    ChangedThere,
    /// It was changed in Stoa too, or never came from this item.
    ChangedHere,
}

impl Arrival<'_> {
    pub async fn since(&mut self, id: Uuid, version: i32) -> Result<Since> {
        let select = sqlx::query!(
            "SELECT version, fingerprint FROM import_items
             WHERE thing_id = $1 AND kind <> 'conversation' AND kind = $2 AND source_id = $3 AND version IS NOT NULL
             ORDER BY number DESC LIMIT 1",
            id,
            self.kind as _,
            self.source_id
        );
        Ok(match select.fetch_optional(&mut *self.connection).await? {
            Some(last) if last.fingerprint.as_deref() == self.fingerprint => Since::Unchanged,
            Some(last) if last.version == Some(version) => Since::ChangedThere,
            _ => Since::ChangedHere,
        })
    }

    /// The things that earlier imports of this item have left.
    pub async fn earlier_things(&mut self) -> Result<Vec<Uuid>> {
        let select = sqlx::query_scalar!(
            r#"SELECT DISTINCT thing_id AS "id!" FROM import_items WHERE source_id = $1 AND kind = $2 AND thing_id IS NOT NULL"#,
            self.source_id,
            self.kind as _
        );
        Ok(select.fetch_all(&mut *self.connection).await?)
    }

    /// The scope's own of this name, or else the built-in one.
    pub async fn profile_id(&mut self, name: &str) -> Result<Uuid> {
        let select = sqlx::query_scalar!(
            "SELECT id FROM profiles WHERE scope_id = $1 AND name = $2",
            self.scope.id,
            name
        );
        Ok(select.fetch_optional(&mut *self.connection).await?.unwrap_or(DEFAULT_PROFILE))
    }

    /// A warning, if the import goes to a project.
    pub fn shared(&self, what: &str) -> Option<String> {
        (self.scope.id != self.actor.id).then(|| format!("Every member of the project can read {what}."))
    }

    async fn store(&mut self, item: ImportItem) -> Result<Done> {
        match item {
            ImportItem::Conversation(it) => conversations::store(self, it).await,
            ImportItem::Task(it) => work::task(self, it).await,
            ImportItem::Schedule(it) => work::schedule(self, it).await,
            ImportItem::Profile(it) => agents::profile(self, it).await,
            ImportItem::Memory(it) => agents::memory(self, it).await,
            ImportItem::Skill(it) => agents::skill(self, it).await,
            ImportItem::Achievement(it) => agents::unlock(self, it).await,
            ImportItem::Model(it) => connections::model(self, it).await,
            ImportItem::McpServer(it) => connections::server(self, it).await,
            ImportItem::Refused(it) => Ok(Done::refused(it.note)),
            ImportItem::Attention(it) => Ok(Done::attention(it.note)),
        }
    }
}

/// Turns a complaint about one of an item's fields into its refusal.
pub(super) fn checked<T>(field: &'static str, checked: Result<T, impl Into<String>>) -> Result<T> {
    checked.map_err(|complaint| Error::Invalid(field, complaint.into()))
}

/// `attempt` is a worker's, or 0 for an import that is open. `progress` is how many are done, and of how many.
pub async fn add(
    store: &Store,
    id: Uuid,
    attempt: i32,
    items: Vec<ImportItem>,
    progress: (i32, i32),
) -> Result<()> {
    bulk::giving_way(store, store_all(store, id, attempt, items, progress)).await
}

async fn store_all(
    store: &Store,
    id: Uuid,
    attempt: i32,
    items: Vec<ImportItem>,
    progress: (i32, i32),
) -> Result<()> {
    let mut transaction = store.begin().await?;
    let select = sqlx::query!(
        r#"SELECT user_id, nullif(scope_id, user_id) AS project_id, dry_run, role AS "role: Role", u.status = 'active' AS "is_active!",
                  (SELECT role FROM project_members WHERE project_id = scope_id AND user_id = u.id) AS "membership: ProjectRole"
           FROM imports i JOIN users u ON u.id = user_id WHERE i.id = $1 AND attempt = $2 AND i.status IN ('open', 'running')
           FOR KEY SHARE OF i"#,
        id,
        attempt
    );
    let import = select.fetch_optional(&mut *transaction).await?.ok_or(Error::ImportClosed)?;
    let (actor, scope) =
        (Actor { id: import.user_id, role: import.role }, Scope::of(import.user_id, import.project_id));
    if !import.is_active || access::check(actor, scope, import.membership, Action::Write).is_err() {
        return Err(Error::Missing("project"));
    }

    let mut touched = BTreeMap::new();
    for item in items {
        let (kind, source_id, name) = item.identity();
        let (source_id, name) = (short_id(source_id), storable(shorten(name, MAX_LABEL_CHARS).into_owned()));
        let fingerprint = (kind != ItemKind::Conversation).then(|| fingerprint(&item));
        let mut savepoint = transaction.begin().await?;
        let mut arrival = Arrival {
            store,
            connection: &mut savepoint,
            actor,
            scope,
            dry_run: import.dry_run,
            kind,
            source_id: &source_id,
            fingerprint: fingerprint.as_deref(),
        };
        let mut done = match arrival.store(item).await {
            Ok(done) => done,
            Err(error) if error.is_transient() => return Err(error),
            Err(error @ Error::Invalid(..)) => Done::refused(format!("Its {error}")),
            Err(error) if error.is_refusal() => Done::refused(error.to_string()),
            Err(error) => {
                tracing::error!(%error, import_id = %id, %kind, "could not store an item");
                Done::refused("Stoa could not store it. The server's log has the reason.")
            }
        };
        if import.dry_run || done.outcome == ItemOutcome::Refused {
            savepoint.rollback().await?;
            (done.id, done.made) = (None, false);
        } else {
            savepoint.commit().await?;
        }
        touched.extend(done.id.filter(|_| done.outcome != ItemOutcome::Unchanged).map(|id| (kind, id)));
        let note = Some(done.notes.join(" ")).filter(|note| !note.is_empty());
        sqlx::query!(
            "INSERT INTO import_items AS old (import_id, kind, source_id, name, outcome, note, thing_id, made, version, fingerprint)
             VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10)
             ON CONFLICT (source_id, kind, import_id, (outcome = 'refused')) DO UPDATE
             SET outcome = $5, note = $6, thing_id = $7, made = $8, version = $9, fingerprint = $10
             WHERE old.outcome = 'unchanged' AND $5 = 'updated'",
            id,
            kind as _,
            source_id,
            name,
            done.outcome as _,
            note.map(|note| storable(shorten(&note, MAX_NOTE_CHARS).into_owned())),
            done.id,
            done.made,
            done.version,
            fingerprint,
        )
        .execute(&mut *transaction)
        .await?;
    }
    sqlx::query!(
        "UPDATE imports SET stalls = CASE WHEN $2 > done THEN 1 ELSE stalls END, done = greatest(done, $2), total = greatest(total, $3),
             updated_at = now()
         WHERE id = $1",
        id,
        progress.0,
        progress.1
    )
    .execute(&mut *transaction)
    .await?;
    transaction.commit().await?;

    let mut news = store.redis.batch();
    for (kind, thing_id) in touched.iter().filter_map(|(kind, id)| Some((change_kind(*kind)?, *id))) {
        news.change(kind, thing_id, if kind == ChangeKind::Model { Scope::TEAM } else { scope });
    }
    if touched.contains_key(&ItemKind::McpServer) {
        news.want_checks();
    }
    news.change(ChangeKind::Import, id, Scope::user(actor.id)).send().await;
    Ok(())
}

/// Keys are left out, since this is stored in the open.
fn fingerprint(item: &ImportItem) -> Vec<u8> {
    let mut json = serde_json::json!(item);
    if let Some(credentials) = json.pointer_mut("/mcp_server/credentials").and_then(|it| it.as_object_mut()) {
        credentials.values_mut().for_each(|value| *value = value.is_null().into());
    }
    json.pointer_mut("/model/key").map(serde_json::Value::take);
    digest(&SHA256, json.to_string().as_bytes()).as_ref().to_vec()
}

/// An index takes no long keys.
fn short_id(id: String) -> String {
    if id.chars().count() <= MAX_LABEL_CHARS {
        return storable(id);
    }
    let hash = hex::encode(&digest(&SHA256, id.as_bytes()).as_ref()[..16]);
    storable(format!("{}{hash}", shorten(&id, MAX_LABEL_CHARS / 2)))
}
