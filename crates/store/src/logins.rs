//! Sign-ins, and their families of rotating refresh tokens.

use std::time::Duration;

use stoa_core::access::Actor;
use uuid::Uuid;

use crate::keys::{random_token, sha256};
use crate::{Result, Store};

/// A sign-in ends when it has not been refreshed for this long.
pub const LIFETIME: Duration = Duration::from_secs(30 * 24 * 3600);
/// For this long a used token still works, because two tabs may refresh at once.
const REUSE_GRACE: Duration = Duration::from_secs(30);

pub struct Login {
    pub id: Uuid,
    pub user_id: Uuid,
    pub refresh_token: String,
}

pub enum Refreshed {
    Rotated(Login),
    /// The token had been used before, so someone may have stolen it. Its family has been ended.
    Reused {
        user_id: Uuid,
    },
    Unknown,
}

pub async fn create(store: &Store, user_id: Uuid) -> Result<Login> {
    let login = Login { id: Uuid::now_v7(), user_id, refresh_token: random_token()? };
    sqlx::query!(
        "WITH login AS (
             INSERT INTO logins (id, user_id, expires_at) VALUES ($1, $2, now() + make_interval(secs => $3))
         )
         INSERT INTO refresh_tokens (hash, login_id) VALUES ($4, $1)",
        login.id,
        user_id,
        LIFETIME.as_secs_f64(),
        sha256(&login.refresh_token),
    )
    .execute(store.pool())
    .await?;
    Ok(login)
}

pub async fn refresh(store: &Store, token: &str) -> Result<Refreshed> {
    let hash = sha256(token);
    let mut transaction = store.begin().await?;
    let found = sqlx::query!(
        r#"UPDATE logins SET expires_at = now() + make_interval(secs => $2)
           FROM refresh_tokens token
           WHERE token.hash = $1 AND logins.id = token.login_id AND logins.expires_at > now()
           RETURNING logins.id, logins.user_id,
                     coalesce(token.used_at < now() - make_interval(secs => $3), false) AS "reused!""#,
        hash,
        LIFETIME.as_secs_f64(),
        REUSE_GRACE.as_secs_f64(),
    )
    .fetch_optional(&mut *transaction)
    .await?;
    let Some(login) = found else { return Ok(Refreshed::Unknown) };
    if login.reused {
        transaction.rollback().await?;
        end(store, login.id).await?;
        return Ok(Refreshed::Reused { user_id: login.user_id });
    }

    // The successor is derived, not drawn, so two tabs get the same one and a family never forks.
    let refresh_token = store.keys.derive("refresh token", token);
    sqlx::query!(
        "WITH used AS (UPDATE refresh_tokens SET used_at = now() WHERE hash = $1 AND used_at IS NULL)
         INSERT INTO refresh_tokens (hash, login_id) VALUES ($2, $3) ON CONFLICT DO NOTHING",
        hash,
        sha256(&refresh_token),
        login.id,
    )
    .execute(&mut *transaction)
    .await?;
    transaction.commit().await?;
    Ok(Refreshed::Rotated(Login { id: login.id, user_id: login.user_id, refresh_token }))
}

/// Who signed in, unless the sign-in has ended.
pub async fn actor(store: &Store, id: Uuid) -> Result<Option<Actor>> {
    let select = sqlx::query_as!(
        Actor,
        r#"SELECT users.id, users.role AS "role: _" FROM logins JOIN users ON users.id = logins.user_id
           WHERE logins.id = $1 AND logins.expires_at > now() AND users.status = 'active'"#,
        id
    );
    Ok(select.fetch_optional(store.pool()).await?)
}

/// Signs out: the family's access tokens, refresh tokens and open streams all end.
pub async fn end(store: &Store, id: Uuid) -> Result<()> {
    sqlx::query!("DELETE FROM logins WHERE id = $1", id).execute(store.pool()).await?;
    store.redis.batch().access_changed().send().await;
    Ok(())
}

pub async fn forget_expired(store: &Store) -> Result<()> {
    sqlx::query!("DELETE FROM logins WHERE expires_at < now()").execute(store.pool()).await?;
    sqlx::query!(
        "DELETE FROM refresh_tokens WHERE used_at < now() - make_interval(secs => $1)",
        LIFETIME.as_secs_f64()
    )
    .execute(store.pool())
    .await?;
    Ok(())
}
