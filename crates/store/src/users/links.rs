//! Links that work once: invitations, and password resets. Only their hashes are kept.

use sqlx::PgConnection;
use stoa_core::events::ChangeKind;
use stoa_core::projects::ProjectRole;
use stoa_core::users::{Invitation, Role, User};
use uuid::Uuid;

use super::{NewUser, announce, insert};
use crate::keys::{random_token, sha256};
use crate::notifications::mail::{self, Letter};
use crate::{Error, Result, Store};

pub const INVITATION_DAYS: i64 = 7;
pub const RESET_HOURS: i64 = 24;

macro_rules! select_invitations {
    ($rest:literal $(, $argument:expr)*) => {
        sqlx::query_as!(
            Invitation,
            r#"SELECT id, email, role AS "role: _", project_id, project_role AS "project_role: _", created_by, expires_at
               FROM invitations WHERE expires_at > now() "# + $rest
            $(, $argument)*
        )
    };
}

/// A new link, which is known this once.
pub struct Issued {
    pub token: String,
    pub path: String,
    /// Whether a letter with it is on its way.
    pub is_mailed: bool,
}

pub async fn invite(store: &Store, new: &Invitation) -> Result<Issued> {
    let (token, mut transaction) = (random_token()?, store.begin().await?);
    let insert = sqlx::query_scalar!(
        r#"INSERT INTO invitations SELECT $1, $2, $3, $4, $5, $6, $7, $8 WHERE NOT EXISTS (SELECT FROM users WHERE email = $3)
           RETURNING (SELECT name FROM users WHERE id = created_by) AS "inviter!""#,
        new.id,
        sha256(&token),
        new.email,
        new.role as _,
        new.project_id,
        new.project_role as _,
        new.created_by,
        new.expires_at,
    );
    let inviter = insert.fetch_optional(&mut *transaction).await?.ok_or(Error::EmailTaken)?;
    let (path, mut is_mailed) = (format!("invite/{token}"), false);
    if let Some(address) = &new.email {
        let text = format!(
            "{inviter} has invited you to their team's Stoa, where people give work to agents.\n\n\
             Join with this link. It works once, within {INVITATION_DAYS} days."
        );
        let (subject, letter) =
            (format!("{inviter} invited you to Stoa"), Letter { text, path: path.clone() });
        is_mailed = mail::post(store, &mut transaction, (new.id, address), &subject, letter).await?;
    }
    transaction.commit().await?;
    Ok(Issued { token, path, is_mailed })
}

/// Those that can still be used, oldest first.
pub async fn invitations(store: &Store, after: Option<Uuid>, limit: i64) -> Result<Vec<Invitation>> {
    Ok(select_invitations!("AND id > $1 ORDER BY id LIMIT $2", after.unwrap_or_default(), limit)
        .fetch_all(store.pool())
        .await?)
}

pub async fn invitation(store: &Store, token: &str) -> Result<Invitation> {
    select_invitations!("AND hash = $1", sha256(token))
        .fetch_optional(store.pool())
        .await?
        .ok_or(Error::WrongLink)
}

pub(super) async fn invitation_for(connection: &mut PgConnection, email: &str) -> Result<Option<Invitation>> {
    Ok(select_invitations!("AND email = $1 ORDER BY id DESC LIMIT 1", email)
        .fetch_optional(connection)
        .await?)
}

/// Returns its address, if it had one.
pub async fn revoke_invitation(store: &Store, id: Uuid) -> Result<Option<String>> {
    let delete = sqlx::query_scalar!("DELETE FROM invitations WHERE id = $1 RETURNING email", id);
    delete.fetch_optional(store.pool()).await?.ok_or(Error::Missing("invitation"))
}

pub async fn accept_invitation(store: &Store, invitation: &Invitation, new: &NewUser) -> Result<User> {
    let mut transaction = store.begin().await?;
    let user = insert(&mut transaction, new).await?;
    use_up(&mut transaction, invitation, user.id).await?;
    transaction.commit().await?;
    announce(store, user.id).await;
    if let Some(id) = invitation.project_id {
        store.announce(ChangeKind::Project, id, stoa_core::access::Scope::project(id)).await;
    }
    Ok(user)
}

/// It holds only while whoever made it could make it again.
pub(super) async fn use_up(
    connection: &mut PgConnection,
    invitation: &Invitation,
    user_id: Uuid,
) -> Result<()> {
    let used = sqlx::query!(
        "WITH used AS (
             DELETE FROM invitations WHERE id = $1 AND EXISTS (SELECT FROM users WHERE id = created_by AND role = $3) RETURNING *
         ), joined AS (
             INSERT INTO project_members (project_id, user_id, role)
             SELECT used.project_id, $2, project_role FROM used JOIN project_members inviter
                 ON inviter.project_id = used.project_id AND inviter.user_id = created_by AND inviter.role = $4
         )
         SELECT id FROM used",
        invitation.id,
        user_id,
        Role::Admin as _,
        ProjectRole::Owner as _,
    );
    used.fetch_optional(connection).await?.map(drop).ok_or(Error::WrongLink)
}

/// The link takes the place of any earlier one. The old password works until it is used.
pub async fn issue_reset(store: &Store, user_id: Uuid, by_mail: bool) -> Result<Issued> {
    let (token, mut transaction) = (random_token()?, store.begin().await?);
    let insert = sqlx::query_scalar!(
        r#"INSERT INTO password_resets SELECT id, $2, now() + make_interval(hours => $3) FROM users WHERE id = $1 AND status = 'active'
           ON CONFLICT (user_id) DO UPDATE SET hash = excluded.hash, expires_at = excluded.expires_at
           RETURNING (SELECT email FROM users WHERE id = $1) AS "email!""#,
        user_id,
        sha256(&token),
        RESET_HOURS as i32,
    );
    let address = insert.fetch_optional(&mut *transaction).await?.ok_or(Error::Missing("active user"))?;
    let (path, subject) = (format!("reset/{token}"), "Choose a new password for Stoa");
    let text = format!(
        "Someone has asked for a new password for {address}. If you do not want one, ignore this mail: your password still works.\n\n\
         Choose it with this link. It works once, within {RESET_HOURS} hours."
    );
    let letter = Letter { text, path: path.clone() };
    let is_mailed =
        by_mail && mail::post(store, &mut transaction, (user_id, &address), subject, letter).await?;
    transaction.commit().await?;
    Ok(Issued { token, path, is_mailed })
}

pub async fn reset_is_for(store: &Store, token: &str) -> Result<User> {
    let select = sqlx::query_scalar!(
        "SELECT user_id FROM password_resets WHERE hash = $1 AND expires_at > now()",
        sha256(token)
    );
    super::get(store, select.fetch_optional(store.pool()).await?.ok_or(Error::WrongLink)?)
        .await?
        .ok_or(Error::WrongLink)
}

/// Ends every sign-in of theirs.
pub async fn reset_password(store: &Store, token: &str, password_hash: &str) -> Result<Uuid> {
    let update = sqlx::query_scalar!(
        "WITH used AS (DELETE FROM password_resets WHERE hash = $1 AND expires_at > now() RETURNING user_id),
              ended AS (DELETE FROM logins WHERE user_id = (SELECT user_id FROM used))
         UPDATE users SET password_hash = $2 FROM used WHERE id = user_id RETURNING id",
        sha256(token),
        password_hash,
    );
    let id = update.fetch_optional(store.pool()).await?.ok_or(Error::WrongLink)?;
    store.redis.batch().access_changed().send().await;
    Ok(id)
}
