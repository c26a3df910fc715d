//! People.

mod leaving;
pub mod links;
pub mod sso;

pub use leaving::{remove, set_disabled};
use sqlx::PgConnection;
use stoa_core::access::Scope;
use stoa_core::events::ChangeKind;
use stoa_core::users::{Role, User, UserStatus};
use uuid::Uuid;

use crate::{Error, Result, Store, workspaces};

pub struct NewUser {
    pub email: String,
    pub name: String,
    pub role: Role,
    /// False if nobody but they themselves say that the address is theirs.
    pub is_vouched_for: bool,
    pub password_hash: Option<String>,
}

macro_rules! select_users {
    ($rest:literal $(, $argument:expr)*) => {
        sqlx::query_as!(
            User,
            r#"SELECT id, CASE WHEN status = 'removed' THEN '' ELSE email END AS "email!", name, role AS "role: _",
                      status AS "status: _", password_hash IS NOT NULL AS "has_password!", sso_subject IS NOT NULL AS "has_sso!", created_at
               FROM users "# + $rest
            $(, $argument)*
        )
    };
}

pub async fn create(store: &Store, new: &NewUser) -> Result<User> {
    let mut transaction = store.begin().await?;
    let user = insert(&mut transaction, new).await?;
    transaction.commit().await?;
    announce(store, user.id).await;
    Ok(user)
}

/// Creates the user only if there is none yet, however many processes try at once.
pub async fn create_first(store: &Store, new: &NewUser) -> Result<Option<User>> {
    let mut transaction = store.begin().await?;
    lock_team(&mut transaction).await?;
    if exist_in(&mut transaction).await? {
        return Ok(None);
    }
    let user = insert(&mut transaction, new).await?;
    transaction.commit().await?;
    Ok(Some(user))
}

async fn insert(connection: &mut PgConnection, new: &NewUser) -> Result<User> {
    let id = Uuid::now_v7();
    workspaces::create_scope(connection, Scope::user(id)).await?;
    sqlx::query!(
        "INSERT INTO users (id, email, name, role, password_hash, is_vouched_for) VALUES ($1, $2, $3, $4, $5, $6)",
        id,
        new.email,
        new.name,
        new.role as _,
        new.password_hash,
        new.is_vouched_for,
    )
    .execute(&mut *connection)
    .await?;
    Ok(select_users!("WHERE id = $1", id).fetch_one(connection).await?)
}

/// Two admins who demote each other take turns here, so that one of them remains.
async fn lock_team(connection: &mut PgConnection) -> Result<()> {
    sqlx::query!("SELECT only_row FROM team FOR UPDATE").fetch_one(connection).await?;
    Ok(())
}

async fn require_admin(connection: &mut PgConnection) -> Result<()> {
    let admin = select_users!("WHERE role = 'admin' AND status = 'active' LIMIT 1");
    admin.fetch_optional(connection).await?.map(drop).ok_or(Error::LastAdmin)
}

pub async fn exist(store: &Store) -> Result<bool> {
    exist_in(&mut *store.pool().acquire().await?).await
}

async fn exist_in(connection: &mut PgConnection) -> Result<bool> {
    Ok(sqlx::query_scalar!(r#"SELECT EXISTS (SELECT FROM users) AS "exist!""#).fetch_one(connection).await?)
}

pub async fn get(store: &Store, id: Uuid) -> Result<Option<User>> {
    Ok(select_users!("WHERE id = $1", id).fetch_optional(store.pool()).await?)
}

/// Oldest first.
pub async fn list(store: &Store, with_removed: bool, after: Option<Uuid>, limit: i64) -> Result<Vec<User>> {
    let select = select_users!(
        "WHERE id > $1 AND (status <> 'removed' OR $3) ORDER BY id LIMIT $2",
        after.unwrap_or_default(),
        limit,
        with_removed
    );
    Ok(select.fetch_all(store.pool()).await?)
}

/// Whoever has this address, and their password's hash.
pub async fn by_email(store: &Store, email: &str) -> Result<Option<(Uuid, UserStatus, Option<String>)>> {
    let select = sqlx::query!(
        r#"SELECT id, status AS "status: UserStatus", password_hash FROM users WHERE email = $1"#,
        email
    );
    Ok(select.fetch_optional(store.pool()).await?.map(|row| (row.id, row.status, row.password_hash)))
}

/// `None` leaves a field as it is.
pub async fn update(store: &Store, id: Uuid, name: Option<&str>, role: Option<Role>) -> Result<User> {
    let mut transaction = store.begin().await?;
    lock_team(&mut transaction).await?;
    sqlx::query!(
        "UPDATE users SET name = coalesce($2, name), role = coalesce($3, role) WHERE id = $1 AND status <> 'removed'",
        id,
        name,
        role as _
    )
    .execute(&mut *transaction)
    .await?;
    require_admin(&mut transaction).await?;
    transaction.commit().await?;
    announce(store, id).await;
    get(store, id).await?.ok_or(Error::Missing("user"))
}

/// Ends every sign-in of theirs but the one that is kept.
pub async fn set_password(store: &Store, id: Uuid, password_hash: &str, kept_login: Uuid) -> Result<()> {
    sqlx::query!(
        "WITH ended AS (DELETE FROM logins WHERE user_id = $1 AND id <> $3), reset AS (DELETE FROM password_resets WHERE user_id = $1)
         UPDATE users SET password_hash = $2 WHERE id = $1",
        id,
        password_hash,
        kept_login
    )
    .execute(store.pool())
    .await?;
    store.redis.batch().access_changed().send().await;
    Ok(())
}

async fn announce(store: &Store, id: Uuid) {
    store.redis.batch().change(ChangeKind::User, id, Scope::TEAM).send().await;
}
