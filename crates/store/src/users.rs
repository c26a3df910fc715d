//! People.

use sqlx::PgConnection;
use stoa_core::access::Scope;
use stoa_core::events::ChangeKind;
use stoa_core::users::{Role, User};
use uuid::Uuid;

use crate::{Error, Result, Store, workspaces};

pub struct NewUser {
    pub email: String,
    pub name: String,
    pub role: Role,
    pub password_hash: String,
}

macro_rules! select_users {
    ($rest:literal $(, $argument:expr)*) => {
        sqlx::query_as!(User, r#"SELECT id, email, name, role AS "role: _", created_at FROM users "# + $rest $(, $argument)*)
    };
}

pub async fn create(store: &Store, new: &NewUser) -> Result<User> {
    let mut transaction = store.pool().begin().await?;
    let user = insert(&mut transaction, new).await?;
    transaction.commit().await?;
    announce(store, user.id).await;
    Ok(user)
}

/// Creates the user only if there is none yet, however many processes try at once.
pub async fn create_first(store: &Store, new: &NewUser) -> Result<Option<User>> {
    let mut transaction = store.pool().begin().await?;
    sqlx::query!("SELECT only_row FROM team FOR UPDATE").fetch_one(&mut *transaction).await?;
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
    let insert = sqlx::query_as!(
        User,
        r#"INSERT INTO users (id, email, name, role, password_hash) VALUES ($1, $2, $3, $4, $5)
           RETURNING id, email, name, role AS "role: _", created_at"#,
        id,
        new.email,
        new.name,
        new.role as _,
        new.password_hash,
    );
    Ok(insert.fetch_one(connection).await?)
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
pub async fn list(store: &Store, after: Option<Uuid>, limit: i64) -> Result<Vec<User>> {
    let select = select_users!("WHERE id > $1 ORDER BY id LIMIT $2", after.unwrap_or_default(), limit);
    Ok(select.fetch_all(store.pool()).await?)
}

/// The id and the password hash of whoever has this address.
pub async fn password_hash(store: &Store, email: &str) -> Result<Option<(Uuid, String)>> {
    let select = sqlx::query!("SELECT id, password_hash FROM users WHERE email = $1", email);
    Ok(select.fetch_optional(store.pool()).await?.map(|row| (row.id, row.password_hash)))
}

/// `None` leaves a field as it is.
pub async fn update(store: &Store, id: Uuid, name: Option<&str>, role: Option<Role>) -> Result<User> {
    let mut transaction = store.pool().begin().await?;
    // Two admins who demote each other take turns here, so that one of them remains.
    sqlx::query!("SELECT only_row FROM team FOR UPDATE").fetch_one(&mut *transaction).await?;
    sqlx::query!(
        "UPDATE users SET name = coalesce($2, name), role = coalesce($3, role) WHERE id = $1",
        id,
        name,
        role as _
    )
    .execute(&mut *transaction)
    .await?;
    select_users!("WHERE role = 'admin' LIMIT 1")
        .fetch_optional(&mut *transaction)
        .await?
        .ok_or(Error::LastAdmin)?;
    transaction.commit().await?;
    announce(store, id).await;
    get(store, id).await?.ok_or(Error::Missing("user"))
}

/// Ends every sign-in of theirs but the one that is kept.
pub async fn set_password(store: &Store, id: Uuid, password_hash: &str, kept_login: Uuid) -> Result<()> {
    sqlx::query!(
        "WITH ended AS (DELETE FROM logins WHERE user_id = $1 AND id <> $3)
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
