//! Projects and their members.

use stoa_core::access::{Scope, ScopeKind};
use stoa_core::events::ChangeKind;
use stoa_core::projects::{Member, Project, ProjectColor, ProjectRole};
use uuid::Uuid;

use crate::{Error, Result, Store, runs, schedules, search, sessions, workspaces};

macro_rules! select_projects {
    ($rest:literal $(, $argument:expr)*) => {
        sqlx::query_as!(
            Project,
            r#"SELECT id, name, color AS "color: _", role AS "role: _", created_at
               FROM projects JOIN project_members ON project_id = id "# + $rest
            $(, $argument)*
        )
    };
}

pub async fn create(store: &Store, owner: Uuid, name: String, color: ProjectColor) -> Result<Project> {
    let id = Uuid::now_v7();
    let mut transaction = store.begin().await?;
    workspaces::create_scope(&mut transaction, Scope::project(id)).await?;
    let created_at = sqlx::query_scalar!(
        "WITH owner AS (INSERT INTO project_members (project_id, user_id, role) VALUES ($1, $4, 'owner'))
         INSERT INTO projects (id, name, color) VALUES ($1, $2, $3) RETURNING created_at",
        id,
        name,
        color as _,
        owner,
    )
    .fetch_one(&mut *transaction)
    .await?;
    transaction.commit().await?;
    store.redis.batch().change(ChangeKind::Project, id, Scope::user(owner)).send().await;
    Ok(Project { id, name, color, role: ProjectRole::Owner, created_at })
}

/// The project as this user sees it, if they are a member.
pub async fn get(store: &Store, id: Uuid, user_id: Uuid) -> Result<Option<Project>> {
    Ok(select_projects!("WHERE id = $1 AND user_id = $2", id, user_id).fetch_optional(store.pool()).await?)
}

/// Oldest first.
pub async fn list(store: &Store, user_id: Uuid, after: Option<Uuid>, limit: i64) -> Result<Vec<Project>> {
    let select = select_projects!(
        "WHERE user_id = $1 AND id > $2 ORDER BY id LIMIT $3",
        user_id,
        after.unwrap_or_default(),
        limit
    );
    Ok(select.fetch_all(store.pool()).await?)
}

/// The user's role in a scope. Only projects have members.
pub async fn membership(store: &Store, scope: Scope, user_id: Uuid) -> Result<Option<ProjectRole>> {
    if scope.kind != ScopeKind::Project {
        return Ok(None);
    }
    Ok(get(store, scope.id, user_id).await?.map(|project| project.role))
}

/// Every scope that the user can read.
pub async fn visible_scopes(store: &Store, user_id: Uuid) -> Result<Vec<Scope>> {
    let projects = list(store, user_id, None, i64::MAX).await?;
    let shared = projects.iter().map(|project| Scope::project(project.id));
    Ok([Scope::user(user_id), Scope::TEAM].into_iter().chain(shared).collect())
}

pub async fn members(store: &Store, id: Uuid, after: Option<Uuid>, limit: i64) -> Result<Vec<Member>> {
    let select = sqlx::query_as!(
        Member,
        r#"SELECT user_id, name, email, status AS "status: _", member.role AS "role: _"
           FROM project_members member JOIN users ON users.id = user_id
           WHERE project_id = $1 AND user_id > $2 ORDER BY user_id LIMIT $3"#,
        id,
        after.unwrap_or_default(),
        limit
    );
    Ok(select.fetch_all(store.pool()).await?)
}

/// Gives the user this role, or with `None` removes them. If they can then no longer write, their runs here
/// are cancelled, their schedules pause and their tasks go to an owner.
pub async fn set_member(
    store: &Store,
    id: Uuid,
    user_id: Uuid,
    role: Option<ProjectRole>,
    by: Uuid,
) -> Result<()> {
    let mut transaction = store.begin().await?;
    // Two owners who demote each other take turns here, so that one of them remains.
    sqlx::query!("SELECT id FROM projects WHERE id = $1 FOR NO KEY UPDATE", id)
        .fetch_optional(&mut *transaction)
        .await?;
    let change = match role {
        Some(role) => sqlx::query!(
            "INSERT INTO project_members (project_id, user_id, role) VALUES ($1, $2, $3)
             ON CONFLICT (project_id, user_id) DO UPDATE SET role = $3",
            id,
            user_id,
            role as _
        ),
        None => {
            sqlx::query!("DELETE FROM project_members WHERE project_id = $1 AND user_id = $2", id, user_id)
        }
    };
    if change.execute(&mut *transaction).await?.rows_affected() == 0 {
        return Err(Error::Missing("member"));
    }
    let owner = sqlx::query_scalar!(
        "SELECT user_id FROM project_members WHERE project_id = $1 AND role = 'owner' ORDER BY user_id <> $2, user_id LIMIT 1",
        id,
        by
    );
    let owner = owner.fetch_optional(&mut *transaction).await?.ok_or(Error::LastOwner)?;
    let may_write = role.is_some_and(|role| role != ProjectRole::Viewer);
    if !may_write {
        sqlx::query!(
            "UPDATE tasks t SET owner_id = coalesce(nullif(owner_id, $2), $3), reviewer_id = nullif(reviewer_id, $2)
             FROM sessions s WHERE s.id = t.id AND scope_id = $1 AND $2 IN (owner_id, reviewer_id) AND status <> 'done'",
            id,
            user_id,
            owner
        )
        .execute(&mut *transaction)
        .await?;
        schedules::pause_all_of(&mut transaction, user_id, Some(id)).await?;
    }
    transaction.commit().await?;

    let mut batch = store.redis.batch();
    batch.change(ChangeKind::Project, id, Scope::user(user_id)).change(
        ChangeKind::Project,
        id,
        Scope::project(id),
    );
    batch.access_changed().send().await;
    if may_write { Ok(()) } else { runs::cancel_all_of(store, user_id, Some(id), by).await }
}

/// `None` leaves a field as it is.
pub async fn update(store: &Store, id: Uuid, name: Option<&str>, color: Option<ProjectColor>) -> Result<()> {
    sqlx::query!(
        "UPDATE projects SET name = coalesce($2, name), color = coalesce($3, color) WHERE id = $1",
        id,
        name,
        color as _
    )
    .execute(store.pool())
    .await?;
    store.redis.batch().change(ChangeKind::Project, id, Scope::project(id)).send().await;
    Ok(())
}

/// Its sessions and workspaces become the heir's own or, without one, are deleted with it.
pub async fn delete(store: &Store, id: Uuid, heir: Option<Uuid>) -> Result<()> {
    let mut transaction = store.begin().await?;
    // Nothing new can join the scope while its row is locked.
    sqlx::query!("SELECT id FROM scopes WHERE id = $1 FOR UPDATE", id)
        .fetch_optional(&mut *transaction)
        .await?;
    let session_ids = sqlx::query_scalar!("SELECT id FROM sessions WHERE scope_id = $1", id)
        .fetch_all(&mut *transaction)
        .await?;
    sessions::lock_idle(&mut transaction, &session_ids).await?;
    if let Some(heir) = heir {
        search::change_scope(&mut transaction, &session_ids, id, heir).await?;
        sqlx::query!(
            "WITH moved AS (UPDATE sessions SET scope_id = $2, prompt = NULL WHERE scope_id = $1 RETURNING id),
                  cards AS (UPDATE tasks SET owner_id = $2, reviewer_id = NULL WHERE id IN (SELECT id FROM moved))
             UPDATE workspaces SET scope_id = $2, is_default = false,
                 name = CASE WHEN is_default THEN (SELECT name FROM projects WHERE id = $1) ELSE name END
             WHERE scope_id = $1",
            id,
            heir
        )
        .execute(&mut *transaction)
        .await?;
        bequeath_agents(&mut transaction, id, heir).await?;
    }
    let contents = empty_scope(&mut transaction, id).await?;
    sqlx::query!("DELETE FROM scopes WHERE id = $1", id).execute(&mut *transaction).await?;
    transaction.commit().await?;

    store.redis.batch().change(ChangeKind::Project, id, Scope::project(id)).access_changed().send().await;
    contents.discard(store).await;
    Ok(())
}

/// What has files to be removed, once its rows are gone for good.
pub(crate) struct Contents {
    servers: Vec<Uuid>,
    sessions: Vec<Uuid>,
    folders: Vec<String>,
}

pub(crate) async fn empty_scope(connection: &mut sqlx::PgConnection, id: Uuid) -> Result<Contents> {
    let servers = sqlx::query_scalar!("DELETE FROM mcp_servers WHERE scope_id = $1 RETURNING id", id);
    let sessions = sqlx::query_scalar!("DELETE FROM sessions WHERE scope_id = $1 RETURNING id", id);
    let folders = sqlx::query_scalar!("DELETE FROM workspaces WHERE scope_id = $1 RETURNING folder", id);
    Ok(Contents {
        servers: servers.fetch_all(&mut *connection).await?,
        sessions: sessions.fetch_all(&mut *connection).await?,
        folders: folders.fetch_all(connection).await?,
    })
}

impl Contents {
    pub async fn discard(self, store: &Store) {
        store.volume.discard(self.sessions, self.folders).await;
        for server_id in self.servers {
            store.volume.discard_server(server_id).await;
        }
    }
}

/// Moves a project's profiles, skills, memories and MCP servers. A name that the heir has too gets a suffix.
/// Its schedules go along, paused unless they were the heir's already.
async fn bequeath_agents(connection: &mut sqlx::PgConnection, id: Uuid, heir: Uuid) -> Result<()> {
    sqlx::query!(
        "WITH profile AS (
             UPDATE profiles old SET scope_id = $2,
                 name = coalesce((SELECT left(name, 55) || $3 FROM profiles WHERE scope_id = $2 AND name = old.name), name)
             WHERE scope_id = $1
         ), skill AS (
             UPDATE skills old SET scope_id = $2,
                 name = coalesce((SELECT left(name, 55) || $3 FROM skills WHERE scope_id = $2 AND name = old.name), name)
             WHERE scope_id = $1
         ), server AS (
             UPDATE mcp_servers old SET scope_id = $2,
                 name = coalesce((SELECT left(name, 55) || $3 FROM mcp_servers WHERE scope_id = $2 AND name = old.name), name)
             WHERE scope_id = $1
         ), schedule AS (
             UPDATE schedules SET scope_id = $2, owner_id = $2, idempotency_key = NULL,
                 status = CASE WHEN owner_id <> $2 AND status = 'active' THEN 'paused' ELSE status END,
                 next_run_at = CASE WHEN owner_id = $2 THEN next_run_at END
             WHERE scope_id = $1
         )
         UPDATE memories SET scope_id = $2 WHERE scope_id = $1",
        id,
        heir,
        format!("-{:08x}", id.as_u128() as u32),
    )
    .execute(connection)
    .await?;
    Ok(())
}
