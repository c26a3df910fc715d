//! Whole skills: reading them for a plan, and applying that.

use sqlx::PgConnection;
use sqlx::types::Json;
use stoa_core::access::Scope;
use stoa_core::events::ChangeKind;
use stoa_core::skills::{Hashes, Installed, Package, Skill, SkillOrigin, SkillWrite};
use uuid::Uuid;

use crate::{Error, Result, Store};

/// A skill that has changed since it was read gives a plan that is refused, since that names its version.
pub async fn whole(store: &Store, skill: Skill) -> Result<Installed> {
    let files = sqlx::query!("SELECT path, content FROM skill_files WHERE skill_id = $1", skill.id);
    let files = files.map(|row| (row.path, row.content)).fetch_all(store.pool()).await?;
    let hashes = sqlx::query_scalar!(
        r#"SELECT installed_hashes AS "it: Json<Hashes>" FROM skills WHERE id = $1"#,
        skill.id
    );
    let hashes = hashes.fetch_optional(store.pool()).await?.flatten().map(|it| it.0);
    Ok(Installed { skill, files: files.into_iter().collect(), hashes })
}

/// Those of these skills that are no longer as they were installed.
pub async fn edited(store: &Store, ids: &[Uuid]) -> Result<Vec<Uuid>> {
    let select = sqlx::query_scalar!(
        "SELECT id FROM skills WHERE id = ANY ($1)
           AND installed_hashes <> (SELECT jsonb_object_agg(path, encode(sha256, 'hex')) FROM skill_files WHERE skill_id = id)",
        ids
    );
    Ok(select.fetch_all(store.pool()).await?)
}

/// All of them or none.
pub async fn apply(store: &Store, scope: Scope, writes: &[SkillWrite], user_id: Uuid) -> Result<()> {
    let mut transaction = store.begin().await?;
    for SkillWrite { id, version, wanted } in writes {
        if let Some(version) = version {
            let lock = sqlx::query!(
                "SELECT id FROM skills WHERE id = $1 AND version = $2 AND scope_id = $3 FOR UPDATE",
                id,
                version,
                scope.id
            );
            lock.fetch_optional(&mut *transaction).await?.ok_or(Error::StalePlan)?;
        }
        match wanted {
            Some((package, origin)) => {
                let row = Row { id: *id, scope, plugin_id: None, user_id, origin };
                put(&mut transaction, row, package).await.map_err(Error::into_stale_plan)?;
            }
            None => {
                sqlx::query!("DELETE FROM skills WHERE id = $1", id).execute(&mut *transaction).await?;
            }
        }
    }
    transaction.commit().await?;
    let mut batch = store.redis.batch();
    writes
        .iter()
        .fold(&mut batch, |batch, write| batch.change(ChangeKind::Skill, write.id, scope))
        .send()
        .await;
    Ok(())
}

pub(crate) struct Row<'a> {
    pub id: Uuid,
    pub scope: Scope,
    pub plugin_id: Option<Uuid>,
    pub user_id: Uuid,
    pub origin: &'a SkillOrigin,
}

/// Creates or replaces a skill. One that is there keeps its category.
pub(crate) async fn put(connection: &mut PgConnection, row: Row<'_>, package: &Package) -> Result<()> {
    let (paths, contents): (Vec<&str>, Vec<&[u8]>) =
        package.files.iter().map(|(path, content)| (path.as_str(), content.as_slice())).unzip();
    sqlx::query!(
        "WITH file AS (SELECT * FROM unnest($9::text[], $10::bytea[]) it (path, content)),
         skill AS (
             INSERT INTO skills AS old (id, scope_id, plugin_id, author_id, origin, name, description, category, installed_hashes)
             SELECT $1, $2, $3, $4, $5, $6, $7, $8, jsonb_object_agg(path, encode(sha256(content), 'hex')) FROM file
             ON CONFLICT (id) DO UPDATE SET version = old.version + 1, updated_at = now(), author_id = $4, session_id = NULL,
                 origin = $5, name = $6, description = $7, installed_hashes = excluded.installed_hashes
         ), gone AS (DELETE FROM skill_files WHERE skill_id = $1 AND path <> ALL ($9))
         INSERT INTO skill_files AS old (skill_id, path, content) SELECT $1, path, content FROM file
         ON CONFLICT (skill_id, path) DO UPDATE SET content = excluded.content WHERE old.sha256 <> sha256(excluded.content)",
        row.id,
        row.scope.id,
        row.plugin_id,
        row.user_id,
        Json(row.origin) as _,
        package.name,
        package.description,
        package.category,
        &paths as _,
        &contents as _,
    )
    .execute(connection)
    .await?;
    Ok(())
}
