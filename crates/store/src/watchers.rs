//! The facts that open event streams depend on, read for all of a process's streams at once.

use stoa_core::access::{Actor, Scope};
use stoa_core::projects::ProjectRole;
use stoa_core::users::Role;
use uuid::Uuid;

use crate::{Result, Store};

/// A stream's reliance on one scope, and on the run that it is following there.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Watch {
    /// The id of the sign-in or of the API key.
    pub credential: Uuid,
    pub scope: Scope,
    pub run_id: Option<Uuid>,
}

pub struct Facts {
    /// `None` once the credential has ended.
    pub actor: Option<Actor>,
    pub membership: Option<ProjectRole>,
    pub run_is_over: bool,
}

/// The facts for each watch, in the same order.
pub async fn check(store: &Store, watches: &[Watch]) -> Result<Vec<Facts>> {
    let credentials: Vec<Uuid> = watches.iter().map(|watch| watch.credential).collect();
    let scope_ids: Vec<Uuid> = watches.iter().map(|watch| watch.scope.id).collect();
    let run_ids: Vec<Option<Uuid>> = watches.iter().map(|watch| watch.run_id).collect();
    let select = sqlx::query!(
        r#"SELECT users.id AS "user_id?", users.role AS "role?: Role",
                  (SELECT role FROM project_members WHERE project_id = watch.scope_id AND user_id = users.id)
                      AS "membership: ProjectRole",
                  watch.run_id IS NOT NULL AND (SELECT finished_at IS NULL FROM jobs WHERE id = watch.run_id) IS NOT TRUE
                      AS "run_is_over!"
           FROM unnest($1::uuid[], $2::uuid[], $3::uuid[]) WITH ORDINALITY watch (credential, scope_id, run_id, place)
           LEFT JOIN users ON users.status = 'active' AND users.id = coalesce(
               (SELECT user_id FROM logins WHERE id = watch.credential AND expires_at > now()),
               (SELECT user_id FROM api_keys WHERE id = watch.credential))
           ORDER BY watch.place"#,
        &credentials,
        &scope_ids,
        &run_ids as _,
    );
    let facts = select.map(|row| Facts {
        actor: row.user_id.zip(row.role).map(|(id, role)| Actor { id, role }),
        membership: row.membership,
        run_is_over: row.run_is_over,
    });
    Ok(facts.fetch_all(store.pool()).await?)
}
