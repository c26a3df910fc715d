//! A run that no worker has claimed yet. Its message can still be edited, or join the run before it.

use stoa_core::access::{self, Action, Actor};
use stoa_core::events::{ChangeKind, LogBody, LogEntry, Position, RunEvent};
use stoa_core::projects::ProjectRole;
use stoa_core::runs::{Run, RunStatus};
use stoa_core::usage::Usage;
use stoa_core::users::Role;
use uuid::Uuid;

use super::Claim;
use crate::{Error, Result, Store, search};

/// `None` leaves a field as it is.
pub async fn update(store: &Store, run: &Run, text: Option<&str>, steers: Option<bool>) -> Result<()> {
    let update = sqlx::query!(
        "WITH job AS (
             UPDATE jobs SET steers = coalesce($2, steers) WHERE id = $1 AND attempt = 0 AND finished_at IS NULL
               AND opening IS NULL AND after_run_id IS NULL
               AND NOT EXISTS (SELECT FROM sessions WHERE id = session_id AND (parent_id IS NOT NULL OR goal ->> 'run_id' = $1::text))
             RETURNING message_id
         ), message AS (
             UPDATE messages SET text = $3, words = $4::text::tsvector FROM job WHERE id = message_id AND $3::text IS NOT NULL
         )
         SELECT message_id FROM job",
        run.id,
        steers,
        text,
        text.and_then(|text| search::message_words(run.scope_id, text)),
    );
    update.fetch_optional(store.pool()).await?.ok_or(Error::AlreadyStarted)?;
    store.redis.batch().change(ChangeKind::Run, run.id, run.scope()).send().await;
    Ok(())
}

/// Appends the session's steering messages to the claimed run, and ends their own runs. One whose sender
/// has lost the right to send is left to fail in its turn. Does nothing without the lease.
pub async fn join(store: &Store, claim: &Claim) -> Result<()> {
    let waiting = sqlx::query!(
        r#"SELECT jobs.id, user_id, users.role AS "role: Role",
                  (SELECT role FROM project_members WHERE project_id = $2 AND user_id = users.id) AS "membership: ProjectRole"
           FROM jobs JOIN users ON users.id = user_id AND users.status = 'active'
           WHERE session_id = $1 AND finished_at IS NULL AND steers AND attempt = 0 ORDER BY position"#,
        claim.session_id,
        claim.scope.id,
    );
    for run in waiting.fetch_all(store.pool()).await? {
        if access::check(
            Actor { id: run.user_id, role: run.role },
            claim.scope,
            run.membership,
            Action::Write,
        )
        .is_err()
        {
            continue;
        }
        let join = sqlx::query!(
            "WITH host AS (
                 UPDATE jobs SET stalls = 0 WHERE id = $1 AND attempt = $2 AND status = 'running' AND NOT cancel_requested
                 RETURNING id, session_id
             ), guest AS (
                 UPDATE jobs SET status = 'succeeded', finished_at = now(), joined_run_id = host.id
                 FROM host WHERE jobs.id = $3 AND attempt = 0 AND finished_at IS NULL AND steers
                 RETURNING message_id, host.session_id
             )
             UPDATE messages SET run_id = $1, number = (SELECT max(number) + 1 FROM messages WHERE session_id = guest.session_id)
             FROM guest WHERE id = guest.message_id",
            claim.lease.run_id,
            claim.lease.attempt,
            run.id,
        );
        if join.execute(store.pool()).await?.rows_affected() > 0 {
            let mut batch = store.redis.batch();
            batch.append(claim.session_id, end_unclaimed(run.id, RunStatus::Succeeded));
            batch.run_changed(run.id, claim.session_id, claim.scope).send().await;
        }
    }
    Ok(())
}

/// The only entry in the log of a run that ends before it is claimed.
pub(super) fn end_unclaimed(run_id: Uuid, status: RunStatus) -> LogEntry {
    let body = LogBody::Event(RunEvent::Done { status, usage: Usage::default() });
    LogEntry { run_id, position: Position { attempt: 0, number: 1 }, stored: 0, body }
}
