//! The identity provider's settings, and the accounts that its people get.

use secrecy::SecretString;
use sqlx::types::Json;
use stoa_core::access::Scope;
use stoa_core::events::ChangeKind;
use stoa_core::sso::{Identity, SsoRefusal, SsoSettings};
use stoa_core::users::{Role, UserStatus};
use uuid::Uuid;

use super::{NewUser, announce, insert, links, lock_team};
use crate::{Result, Store};

/// What the client's secret is sealed for, since the team's row has no id.
const SECRET_ROW: Uuid = Uuid::from_u128(2);

pub struct Sso {
    pub settings: SsoSettings,
    pub client_secret: Option<SecretString>,
}

pub struct Admitted {
    pub user_id: Uuid,
    pub is_new: bool,
    /// The role that their groups have just changed theirs to.
    pub new_role: Option<Role>,
}

pub async fn get(store: &Store) -> Result<Option<Sso>> {
    let select = sqlx::query!(r#"SELECT sso AS "sso: Json<SsoSettings>", sealed_sso_secret FROM team"#);
    let row = select.fetch_one(store.pool()).await?;
    let client_secret =
        row.sealed_sso_secret.map(|sealed| store.keys.open(SECRET_ROW, &sealed)).transpose()?;
    Ok(row.sso.map(|settings| Sso { settings: settings.0, client_secret }))
}

pub async fn set(store: &Store, sso: Option<&Sso>) -> Result<()> {
    let secret = sso.and_then(|sso| sso.client_secret.as_ref());
    sqlx::query!(
        "WITH resets AS (DELETE FROM password_resets WHERE $3) UPDATE team SET sso = $1, sealed_sso_secret = $2",
        sso.map(|sso| Json(&sso.settings)) as _,
        secret.map(|secret| store.keys.seal(SECRET_ROW, secret)).transpose()?,
        sso.is_some_and(|sso| sso.settings.passwords_off),
    )
    .execute(store.pool())
    .await?;
    store.announce(ChangeKind::Settings, Scope::TEAM.id, Scope::TEAM).await;
    Ok(())
}

pub async fn is_linked(store: &Store, user_id: Uuid, issuer: &str) -> Result<bool> {
    let select = sqlx::query!("SELECT id FROM users WHERE id = $1 AND sso_issuer = $2", user_id, issuer);
    Ok(select.fetch_optional(store.pool()).await?.is_some())
}

/// Finds, links or creates their account. An address leads to an existing one only if it is verified,
/// and the account's own is vouched for or they are `signed_in` to it.
pub async fn sign_in(
    store: &Store,
    identity: &Identity,
    signed_in: Option<Uuid>,
) -> Result<Result<Admitted, SsoRefusal>> {
    let mut transaction = store.begin().await?;
    lock_team(&mut transaction).await?;
    let select = sqlx::query!(
        r#"SELECT id, role AS "role: Role", status AS "status: UserStatus", coalesce(sso_issuer = $1, false) AS "is_linked!",
                  coalesce(sso_issuer = $1 AND sso_subject = $2, false) AS "is_theirs!", is_vouched_for
           FROM users WHERE sso_issuer = $1 AND sso_subject = $2 OR email = $3 ORDER BY 5 DESC LIMIT 1"#,
        identity.issuer,
        identity.subject,
        identity.email,
    );
    let (user_id, old_role) = match select.fetch_optional(&mut *transaction).await? {
        Some(user) if !user.is_theirs && !identity.is_verified => return Ok(Err(SsoRefusal::Unverified)),
        Some(user)
            if !user.is_theirs && (user.is_linked || !user.is_vouched_for && signed_in != Some(user.id)) =>
        {
            return Ok(Err(SsoRefusal::OtherIdentity));
        }
        Some(user) if user.status != UserStatus::Active => return Ok(Err(SsoRefusal::Disabled)),
        Some(user) => (user.id, Some(user.role)),
        None => {
            let invitation = links::invitation_for(&mut transaction, &identity.email)
                .await?
                .filter(|_| identity.is_verified);
            let new = NewUser {
                email: identity.email.clone(),
                name: identity.name.clone(),
                role: Role::Member,
                password_hash: None,
                is_vouched_for: identity.is_verified,
            };
            let id = insert(&mut transaction, &new).await?.id;
            if let Some(invitation) = invitation
                && links::use_up(&mut transaction, &invitation, id).await.is_ok()
            {
                sqlx::query!("UPDATE users SET role = $2 WHERE id = $1", id, invitation.role as _)
                    .execute(&mut *transaction)
                    .await?;
            }
            (id, None)
        }
    };
    // The last admin stays one, whatever their groups say.
    let role = sqlx::query_scalar!(
        r#"UPDATE users SET sso_issuer = $2, sso_subject = $3, role = coalesce((
               SELECT $4::text WHERE $4 = 'admin' OR EXISTS (SELECT FROM users WHERE id <> $1 AND role = 'admin' AND status = 'active')), role)
           WHERE id = $1 RETURNING role AS "role: Role""#,
        user_id,
        identity.issuer,
        identity.subject,
        identity.role as _,
    );
    let role = role.fetch_one(&mut *transaction).await?;
    transaction.commit().await?;
    announce(store, user_id).await;
    Ok(Ok(Admitted {
        user_id,
        is_new: old_role.is_none(),
        new_role: Some(role).filter(|it| *it != old_role.unwrap_or_default()),
    }))
}
