//! Skills and their files.

pub mod installs;

use sqlx::PgConnection;
use sqlx::types::Json;
use stoa_core::access::{Scope, ScopeKind};
use stoa_core::events::ChangeKind;
use stoa_core::skills::{Document, MAIN_FILE, MAX_FILES, MAX_SKILL_BYTES, Skill, SkillFile, SkillOrigin};
use uuid::Uuid;

use crate::{Author, Error, Result, Store, ids_of};

macro_rules! select_skills {
    ($rest:literal $(, $argument:expr)*) => {
        sqlx::query!(
            r#"SELECT s.id, scope_id, scopes.kind AS "scope_kind: ScopeKind", name, description, category, version, author_id,
                      session_id IS NOT NULL AS "by_agent!", origin AS "origin: Json<SkillOrigin>", created_at, updated_at
               FROM skills s JOIN scopes ON scopes.id = scope_id "# + $rest
            $(, $argument)*
        )
        .map(|row| Skill {
            id: row.id,
            scope: Scope { kind: row.scope_kind, id: row.scope_id },
            name: row.name,
            description: row.description,
            category: row.category,
            version: row.version,
            author_id: row.author_id,
            by_agent: row.by_agent,
            origin: row.origin.map(|origin| origin.0),
            created_at: row.created_at,
            updated_at: row.updated_at,
        })
    };
}

pub async fn get(store: &Store, id: Uuid) -> Result<Option<Skill>> {
    Ok(select_skills!("WHERE s.id = $1", id).fetch_optional(store.pool()).await?)
}

/// Oldest first.
pub async fn list(store: &Store, scopes: &[Scope], after: Option<Uuid>, limit: i64) -> Result<Vec<Skill>> {
    let select = select_skills!(
        "WHERE scope_id = ANY ($1) AND s.id > $2 ORDER BY s.id LIMIT $3",
        &ids_of(scopes),
        after.unwrap_or_default(),
        limit
    );
    Ok(select.fetch_all(store.pool()).await?)
}

/// What a profile can use in a scope, by name. The scope's own hide the team's.
pub async fn usable(store: &Store, scope: Scope, profile_id: Uuid) -> Result<Vec<Skill>> {
    usable_in(&mut *store.pool().acquire().await?, scope, profile_id).await
}

pub(crate) async fn usable_in(
    connection: &mut PgConnection,
    scope: Scope,
    profile_id: Uuid,
) -> Result<Vec<Skill>> {
    let select = select_skills!(
        "WHERE scope_id = ANY ($1) AND coalesce(name = ANY ((SELECT skills FROM profiles WHERE id = $2)::text[]), true)
         ORDER BY name, scope_id DESC",
        &[scope.id, Scope::TEAM.id],
        profile_id
    );
    let mut skills = select.fetch_all(connection).await?;
    skills.dedup_by(|later, earlier| later.name == earlier.name);
    Ok(skills)
}

/// By path.
pub async fn files(store: &Store, id: Uuid) -> Result<Vec<SkillFile>> {
    let select = sqlx::query_as!(
        SkillFile,
        r#"SELECT path, length(content) AS "bytes!" FROM skill_files WHERE skill_id = $1 ORDER BY path"#,
        id
    );
    Ok(select.fetch_all(store.pool()).await?)
}

pub async fn read(store: &Store, id: Uuid, path: &str) -> Result<Option<Vec<u8>>> {
    let select =
        sqlx::query_scalar!("SELECT content FROM skill_files WHERE skill_id = $1 AND path = $2", id, path);
    Ok(select.fetch_optional(store.pool()).await?)
}

/// The text of its `SKILL.md`.
pub async fn instructions(store: &Store, id: Uuid) -> Result<String> {
    let bytes = read(store, id, MAIN_FILE).await?.ok_or(Error::Missing("skill"))?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

/// A hash of all the files of each of these skills that has more than a `SKILL.md`.
pub async fn content_hashes(store: &Store, ids: &[Uuid]) -> Result<Vec<(Uuid, String)>> {
    let select = sqlx::query!(
        r#"SELECT skill_id, encode(sha256(string_agg(sha256(convert_to(path, 'UTF8')) || sha256, '' ORDER BY path)), 'hex') AS "hash!"
           FROM skill_files WHERE skill_id = ANY ($1) GROUP BY skill_id HAVING count(*) > 1 ORDER BY skill_id"#,
        ids
    );
    Ok(select.map(|row| (row.skill_id, row.hash)).fetch_all(store.pool()).await?)
}

/// Every file, if they still have this hash.
pub async fn contents(store: &Store, id: Uuid, hash: &str) -> Result<Vec<(String, Vec<u8>)>> {
    let select = sqlx::query!(
        "SELECT path, content FROM skill_files WHERE skill_id = $1 AND $2 = (
             SELECT encode(sha256(string_agg(sha256(convert_to(path, 'UTF8')) || sha256, '' ORDER BY path)), 'hex')
             FROM skill_files WHERE skill_id = $1)",
        id,
        hash
    );
    let files = select.map(|row| (row.path, row.content)).fetch_all(store.pool()).await?;
    if files.is_empty() { Err(Error::Changed) } else { Ok(files) }
}

#[derive(Debug)]
pub struct Change {
    pub id: Uuid,
    pub scope: Scope,
    /// The version that it was based on, if that matters.
    pub version: Option<i32>,
    pub edit: Edit,
}

#[derive(Debug)]
pub enum Edit {
    Create {
        document: Document,
        category: Option<String>,
    },
    /// `None` leaves that as it is.
    Update {
        document: Option<Document>,
        category: Option<Option<String>>,
    },
    /// Any but `SKILL.md`. No content removes it.
    File {
        path: String,
        content: Option<Vec<u8>>,
    },
    Delete,
}

impl Change {
    pub fn of(skill: &Skill, version: Option<i32>, edit: Edit) -> Self {
        Self { id: skill.id, scope: skill.scope, version, edit }
    }

    pub fn create(scope: Scope, document: Document, category: Option<String>) -> Self {
        Self { id: Uuid::now_v7(), scope, version: None, edit: Edit::Create { document, category } }
    }

    /// Needs a transaction.
    pub(crate) async fn apply(&self, connection: &mut PgConnection, author: Author) -> Result<()> {
        let (document, category) = match &self.edit {
            Edit::Create { document, category } => {
                let insert = sqlx::query!(
                    "INSERT INTO skills (id, scope_id, name, description, version) VALUES ($1, $2, $3, '', 0)",
                    self.id,
                    self.scope.id,
                    document.name
                );
                insert.execute(&mut *connection).await?;
                (Some(document), Some(category.as_deref()))
            }
            Edit::Update { document, category } => {
                (document.as_ref(), category.as_ref().map(Option::as_deref))
            }
            Edit::File { .. } | Edit::Delete => (None, None),
        };
        let update = sqlx::query!(
            "UPDATE skills SET version = version + 1, updated_at = now(), author_id = $3, session_id = $4,
                 name = coalesce($5, name), description = coalesce($6, description),
                 category = CASE WHEN $7 THEN $8 ELSE category END
             WHERE id = $1 AND coalesce(version = $2, true)",
            self.id,
            self.version,
            author.user_id,
            author.session_id,
            document.map(|it| &it.name),
            document.map(|it| &it.description),
            category.is_some(),
            category.flatten(),
        );
        if update.execute(&mut *connection).await?.rows_affected() == 0 {
            return Err(Error::Changed);
        }
        match (&self.edit, document) {
            (_, Some(document)) => self.write(connection, MAIN_FILE, document.text.as_bytes()).await,
            (Edit::File { path, content: Some(content) }, _) => self.write(connection, path, content).await,
            (Edit::File { path, content: None }, _) => {
                let delete =
                    sqlx::query!("DELETE FROM skill_files WHERE skill_id = $1 AND path = $2", self.id, path);
                if delete.execute(connection).await?.rows_affected() == 0 {
                    Err(Error::Missing("file"))
                } else {
                    Ok(())
                }
            }
            (Edit::Delete, _) => {
                sqlx::query!("DELETE FROM skills WHERE id = $1", self.id).execute(connection).await?;
                Ok(())
            }
            (Edit::Create { .. } | Edit::Update { .. }, None) => Ok(()),
        }
    }

    async fn write(&self, connection: &mut PgConnection, path: &str, content: &[u8]) -> Result<()> {
        let others = sqlx::query!(
            r#"WITH written AS (
                   INSERT INTO skill_files (skill_id, path, content) VALUES ($1, $2, $3)
                   ON CONFLICT (skill_id, path) DO UPDATE SET content = $3
               )
               SELECT count(*) AS "files!", coalesce(sum(length(content)), 0) AS "bytes!",
                      coalesce(bool_or(starts_with(path, $2 || '/') OR starts_with($2, path || '/')), false) AS "clash!"
               FROM skill_files WHERE skill_id = $1 AND path <> $2"#,
            self.id,
            path,
            content
        );
        match others.fetch_one(connection).await? {
            others if others.clash => Err(Error::PathTaken),
            others if others.files >= MAX_FILES || others.bytes + content.len() as i64 > MAX_SKILL_BYTES => {
                Err(Error::SkillTooLarge)
            }
            _ => Ok(()),
        }
    }
}

pub async fn save(store: &Store, change: &Change, user_id: Uuid) -> Result<()> {
    let mut transaction = store.begin().await?;
    change.apply(&mut transaction, Author { user_id, session_id: None }).await?;
    transaction.commit().await?;
    store.announce(ChangeKind::Skill, change.id, change.scope).await;
    Ok(())
}
