//! Changes in Postgres that commit with a step, and so happen exactly once.

use sqlx::PgConnection;
use sqlx::types::Json;
use stoa_core::events::ChangeKind;
use stoa_core::goals::Judgement;
use stoa_core::runs::SessionChange;
use stoa_core::tools::Todo;
use uuid::Uuid;

use super::Claim;
use super::steps::Step;
use crate::sessions::{self, SessionPatch};
use crate::{Author, Result, Store, goals, memory, schedules, skills};

#[derive(Debug)]
pub enum Edit {
    Todos(Vec<Todo>),
    Memory(memory::Change),
    Skill(skills::Change),
    Schedule(Box<schedules::Change>),
    Session(SessionChange),
    /// The run was a turn toward the session's goal. `None` if the judge gave no verdict.
    GoalTurn(Option<Judgement>),
}

impl Edit {
    /// Returns the runs that were admitted.
    pub(super) async fn apply(
        &self,
        store: &Store,
        connection: &mut PgConnection,
        claim: &Claim,
        step: &Step,
    ) -> Result<Vec<Uuid>> {
        let author = Author { user_id: claim.actor.id, session_id: Some(claim.session_id) };
        match self {
            Self::Todos(todos) => {
                sqlx::query!(
                    "UPDATE sessions SET todos = $2 WHERE id = $1",
                    claim.session_id,
                    Json(todos) as _
                )
                .execute(connection)
                .await?;
            }
            Self::Memory(change) => change.apply(connection, author).await?,
            Self::Skill(change) => change.apply(connection, author).await?,
            Self::Schedule(change) => change.apply(connection, claim.actor.id).await?,
            Self::Session(change) => {
                sessions::apply(connection, claim.session_id, &SessionPatch::from(change.clone())).await?
            }
            Self::GoalTurn(judgement) => {
                let last_call = step.call.as_ref().map(|call| call.usage).unwrap_or_default();
                return goals::end_turn(store, connection, claim, judgement.as_ref(), last_call).await;
            }
        }
        Ok(Vec::new())
    }

    /// What watchers are to fetch again.
    pub(super) fn subject(&self, claim: &Claim) -> (ChangeKind, Uuid) {
        match self {
            Self::Memory(change) => (ChangeKind::Memory, change.id),
            Self::Skill(change) => (ChangeKind::Skill, change.id),
            Self::Schedule(change) => (ChangeKind::Schedule, change.id),
            Self::Todos(_) | Self::Session(_) | Self::GoalTurn(_) => (ChangeKind::Session, claim.session_id),
        }
    }
}
