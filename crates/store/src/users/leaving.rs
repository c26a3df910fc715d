//! Taking away someone's access. Every request asks Postgres, so it holds at once on every replica.

use sqlx::PgConnection;
use stoa_core::access::Scope;
use stoa_core::events::ChangeKind;
use stoa_core::projects::ProjectRole;
use stoa_core::users::{User, UserStatus};
use uuid::Uuid;

use super::{announce, get, lock_team, require_admin};
use crate::{Error, Result, Store, projects, runs, schedules};

/// Disabling ends their sign-ins, keys, links, streams and runs, and pauses their schedules. Enabling brings none of those back.
pub async fn set_disabled(store: &Store, id: Uuid, is_disabled: bool, by: Uuid) -> Result<User> {
    let mut transaction = store.begin().await?;
    set_status(&mut transaction, id, if is_disabled { UserStatus::Disabled } else { UserStatus::Active })
        .await?;
    transaction.commit().await?;
    if is_disabled {
        store.redis.batch().access_changed().send().await;
        runs::cancel_all_of(store, id, None, by).await?;
    }
    announce(store, id).await;
    get(store, id).await?.ok_or(Error::Missing("user"))
}

/// Deletes all that is their own. What they wrote in projects stays, under their name. A project that they
/// alone own goes to its longest-serving editor or viewer, or is deleted if there is none.
pub async fn remove(store: &Store, id: Uuid, by: Uuid) -> Result<()> {
    set_disabled(store, id, true, by).await?;
    for project in projects::list(store, id, None, i64::MAX).await? {
        let heir = sqlx::query_scalar!(
            "SELECT user_id FROM project_members m JOIN users ON id = user_id WHERE project_id = $1 AND user_id <> $2
             ORDER BY m.role <> 'owner', status <> 'active', m.role <> 'editor', user_id LIMIT 1",
            project.id,
            id
        );
        match heir.fetch_optional(store.pool()).await? {
            Some(heir) => {
                projects::set_member(store, project.id, heir, Some(ProjectRole::Owner), by).await?;
                projects::set_member(store, project.id, id, None, by).await?;
            }
            None => {
                runs::forget_unfinished(store, project.id).await?;
                projects::delete(store, project.id, None).await?;
            }
        }
    }
    runs::forget_unfinished(store, id).await?;

    let mut transaction = store.begin().await?;
    set_status(&mut transaction, id, UserStatus::Removed).await?;
    let contents = projects::empty_scope(&mut transaction, id).await?;
    sqlx::query!(
        "WITH skill AS (DELETE FROM skills WHERE scope_id = $1), memory AS (DELETE FROM memories WHERE scope_id = $1),
              budget AS (DELETE FROM budgets WHERE scope_id = $1), schedule AS (DELETE FROM schedules WHERE scope_id = $1),
              told AS (DELETE FROM notifications WHERE user_id = $1), webhook AS (DELETE FROM webhooks WHERE user_id = $1),
              browser AS (DELETE FROM push_subscriptions WHERE user_id = $1), import AS (DELETE FROM imports WHERE user_id = $1),
              tally AS (DELETE FROM tallies WHERE user_id = $1), record AS (DELETE FROM achievement_records WHERE user_id = $1),
              unlock AS (DELETE FROM imported_unlocks WHERE user_id = $1)
         UPDATE users SET email = id || '@removed.invalid', role = 'member', password_hash = NULL, sso_issuer = NULL,
             sso_subject = NULL, default_profile_id = NULL
         WHERE id = $1",
        id
    )
    .execute(&mut *transaction)
    .await?;
    sqlx::query!("DELETE FROM profiles WHERE scope_id = $1", id).execute(&mut *transaction).await?;
    transaction.commit().await?;
    store.announce(ChangeKind::User, id, Scope::TEAM).await;
    contents.discard(store).await;
    Ok(())
}

async fn set_status(connection: &mut PgConnection, id: Uuid, status: UserStatus) -> Result<()> {
    lock_team(connection).await?;
    let update = sqlx::query!(
        "WITH login AS (DELETE FROM logins WHERE user_id = $1 AND $3), key AS (DELETE FROM api_keys WHERE user_id = $1 AND $3),
              reset AS (DELETE FROM password_resets WHERE user_id = $1 AND $3),
              invitation AS (DELETE FROM invitations WHERE created_by = $1 AND $3)
         UPDATE users SET status = $2 WHERE id = $1 AND status <> 'removed'",
        id,
        status as _,
        status != UserStatus::Active,
    );
    if update.execute(&mut *connection).await?.rows_affected() == 0 {
        return Err(Error::Missing("user"));
    }
    if status != UserStatus::Active {
        schedules::pause_all_of(connection, id, None).await?;
    }
    require_admin(connection).await
}
