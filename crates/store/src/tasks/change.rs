//! What people do to tasks.

use sqlx::PgConnection;
use stoa_core::access::Scope;
use stoa_core::events::ChangeKind;
use stoa_core::messages::{Message, MessageRole};
use stoa_core::sessions::Session;
use stoa_core::tasks::{Progress, Task, TaskEvent, TaskStatus};
use uuid::Uuid;

use super::progress::{advance, status_of};
use super::{cards, copies};
use crate::notifications::causes;
use crate::runs::{self, Idempotency, NewRun};
use crate::sessions::{self, NewSession};
use crate::{Error, Result, Store, comments, goals};

pub struct NewTask {
    pub session: NewSession,
    pub patch: TaskPatch,
    pub idempotency: Option<Idempotency>,
}

/// `None` leaves a field as it is.
#[derive(Default)]
pub struct TaskPatch {
    pub status: Option<TaskStatus>,
    pub owner_id: Option<Uuid>,
    pub reviewer_id: Option<Option<Uuid>>,
    pub text: Option<String>,
    pub goal_turns: Option<Option<i32>>,
    pub own_copy: Option<bool>,
    /// Nothing is changed if the task has had, or has queued, later work than this run.
    pub seen_run_id: Option<Uuid>,
}

/// One transaction's work on one task, and what is left to do once it has committed.
struct Change<'a> {
    store: &'a Store,
    id: Uuid,
    scope: Scope,
    by: Uuid,
    idempotency: Option<Idempotency>,
    started: Option<(Uuid, Vec<Uuid>)>,
    to_cancel: Vec<Uuid>,
    spent_copy: Option<stoa_core::workspaces::Workspace>,
}

/// The session, the card and its first run commit together.
pub async fn create(store: &Store, new: NewTask) -> Result<Task> {
    let NewTask { session, patch, idempotency } = new;
    let change = Change {
        idempotency: idempotency.clone(),
        ..Change::new(store, session.id, session.scope, session.creator)
    };
    let mut transaction = store.begin().await?;
    sessions::insert(&mut transaction, &session).await?;
    put_on_board(&mut transaction, session.id, Progress::NEW, session.creator).await?;
    match (change.commit(transaction, patch).await, idempotency) {
        (Err(Error::IdempotencyKeyReused), Some(idempotency)) => {
            let earlier = runs::earlier_run(store, session.creator, &idempotency)
                .await?
                .ok_or(Error::IdempotencyKeyReused)?;
            super::get(store, earlier.session_id, session.creator).await?.ok_or(Error::Missing("task"))
        }
        (created, _) => created,
    }
}

/// Puts a chat on the board, where its work so far has earned it a place. One that is there already stays.
pub async fn adopt(store: &Store, session: &Session, by: Uuid, patch: TaskPatch) -> Result<Task> {
    let mut transaction = store.begin().await?;
    // A worker that ends one of these then finds that it has a card to move. The second time is for a
    // run that was accepted before the session's lock was had.
    mark_runs(&mut transaction, session.id, true).await?;
    let is_task = lock(&mut transaction, session.id, session.scope()).await?;
    mark_runs(&mut transaction, session.id, true).await?;
    if !is_task {
        let last_work = sqlx::query_scalar!(
            r#"SELECT status = 'succeeded' AND coalesce(s.goal ->> 'run_id' <> jobs.id::text OR s.goal ->> 'status' = 'done', true)
                      AS "succeeded!"
               FROM jobs JOIN sessions s ON s.id = session_id
               WHERE session_id = $1 AND is_work AND (attempt > 0 OR finished_at IS NULL)
               ORDER BY finished_at DESC NULLS FIRST LIMIT 1"#,
            session.id
        );
        let progress = match last_work.fetch_optional(&mut *transaction).await? {
            None => Progress::NEW,
            Some(true) => Progress { status: TaskStatus::InReview, has_result: true },
            Some(false) => Progress { status: TaskStatus::InProgress, has_result: false },
        };
        put_on_board(&mut transaction, session.id, progress, by).await?;
        comments::record_move(&mut transaction, session.id, progress.status, Some(by)).await?;
    }
    Change::new(store, session.id, session.scope(), by).commit(transaction, patch).await
}

pub async fn update(store: &Store, task: &Task, by: Uuid, patch: TaskPatch) -> Result<Task> {
    let mut transaction = store.begin().await?;
    lock(&mut transaction, task.id, task.scope()).await?;
    Change::new(store, task.id, task.scope(), by).commit(transaction, patch).await
}

/// Takes it off the board. Its chat goes on.
pub async fn remove(store: &Store, task: &Task) -> Result<()> {
    let mut transaction = store.begin().await?;
    mark_runs(&mut transaction, task.id, false).await?;
    lock(&mut transaction, task.id, task.scope()).await?;
    let spent_copy = copies::set(store, &mut transaction, task.id, false).await?;
    sqlx::query!(
        "WITH card AS (DELETE FROM tasks WHERE id = $1) UPDATE sessions SET is_task = false WHERE id = $1",
        task.id
    )
    .execute(&mut *transaction)
    .await?;
    transaction.commit().await?;
    copies::discard(store, spent_copy).await;
    let admitted = super::progress::pass_turn(store, Some(task.workspace_id)).await;
    store.redis.batch().enqueue(&admitted).task_changed(task.id, task.scope()).send().await;
    Ok(())
}

/// Returns whether it is a task.
async fn lock(connection: &mut PgConnection, id: Uuid, scope: Scope) -> Result<bool> {
    let lock = sqlx::query_scalar!(
        "SELECT is_task FROM sessions WHERE id = $1 AND scope_id = $2 FOR NO KEY UPDATE",
        id,
        scope.id
    );
    lock.fetch_optional(connection).await?.ok_or(Error::Missing("task"))
}

async fn mark_runs(connection: &mut PgConnection, id: Uuid, take_turns: bool) -> Result<()> {
    sqlx::query!(
        "UPDATE jobs SET turn_in = (SELECT workspace_id FROM sessions WHERE id = $1 AND $2)
         WHERE session_id = $1 AND finished_at IS NULL",
        id,
        take_turns
    )
    .execute(connection)
    .await?;
    Ok(())
}

async fn put_on_board(
    connection: &mut PgConnection,
    id: Uuid,
    progress: Progress,
    owner: Uuid,
) -> Result<()> {
    sqlx::query!(
        "WITH session AS (UPDATE sessions SET is_task = true, archived = false WHERE id = $1)
         INSERT INTO tasks (id, status, has_result, owner_id) VALUES ($1, $2, $3, $4)",
        id,
        progress.status as _,
        progress.has_result,
        owner,
    )
    .execute(connection)
    .await?;
    Ok(())
}

impl<'a> Change<'a> {
    fn new(store: &'a Store, id: Uuid, scope: Scope, by: Uuid) -> Self {
        Self {
            store,
            id,
            scope,
            by,
            idempotency: None,
            started: None,
            to_cancel: Vec::new(),
            spent_copy: None,
        }
    }

    /// Returns the card as this change left it, whatever a quick worker has made of it since.
    async fn commit(mut self, mut transaction: sqlx::PgTransaction<'_>, patch: TaskPatch) -> Result<Task> {
        let Self { store, id, scope, by, .. } = self;
        self.apply(&mut transaction, patch).await?;
        let task = cards(&mut *transaction, &[id], by).await?.pop().ok_or(Error::Missing("task"))?;
        transaction.commit().await?;

        let mut batch = store.redis.batch();
        if let Some((run_id, admitted)) = &self.started {
            runs::await_disk(store, *run_id, false).await?;
            batch.enqueue(admitted).change(ChangeKind::Run, *run_id, scope);
        }
        if self.spent_copy.is_some() {
            batch.change(ChangeKind::Files, task.workspace_id, scope);
        }
        batch.task_changed(id, scope).send().await;
        // The newest first, so that none starts because the one before it has ended.
        for run in runs::with_ids(store, &self.to_cancel).await?.iter().rev() {
            runs::cancel(store, run, by).await?;
        }
        copies::discard(store, self.spent_copy).await;
        Ok(task)
    }

    async fn apply(&mut self, connection: &mut PgConnection, patch: TaskPatch) -> Result<()> {
        let update = sqlx::query!(
            r#"WITH old AS (SELECT coalesce(reviewer_id, owner_id) AS reviewer_id FROM tasks WHERE id = $1)
               UPDATE tasks SET owner_id = coalesce($2, owner_id), reviewer_id = CASE WHEN $3 THEN $4 ELSE reviewer_id END,
                   brief = coalesce($5, brief), goal_turns = CASE WHEN $6 THEN $7 ELSE goal_turns END
               WHERE id = $1
               RETURNING brief, EXISTS (SELECT FROM jobs WHERE session_id = $1 AND is_work) AS "has_started!",
                         coalesce(reviewer_id, owner_id) <> (SELECT reviewer_id FROM old) AS "has_new_reviewer!""#,
            self.id,
            patch.owner_id,
            patch.reviewer_id.is_some(),
            patch.reviewer_id.flatten(),
            patch.text,
            patch.goal_turns.is_some(),
            patch.goal_turns.flatten(),
        );
        let task = update.fetch_optional(&mut *connection).await?.ok_or(Error::Missing("task"))?;
        if task.has_started && (patch.text.is_some() || patch.goal_turns.is_some()) {
            return Err(Error::TaskStarted);
        }
        let later = sqlx::query!(
            "SELECT id FROM jobs WHERE session_id = $1 AND is_work AND (attempt > 0 OR finished_at IS NULL)
               AND position > (SELECT position FROM jobs WHERE id = $2 AND session_id = $1) LIMIT 1",
            self.id,
            patch.seen_run_id,
        );
        later.fetch_optional(&mut *connection).await?.map_or(Ok(()), |_| Err(Error::Changed))?;
        if let Some(own_copy) = patch.own_copy {
            self.spent_copy = copies::set(self.store, connection, self.id, own_copy).await?;
        }
        let old = status_of(connection, self.id).await?;
        if task.has_new_reviewer
            && old == TaskStatus::InReview
            && patch.status.is_none_or(|status| status == old)
        {
            causes::settled(connection, self.id).await?;
            causes::review_wanted(connection, self.id, Some(self.by)).await?;
        }
        match (patch.status.filter(|status| *status != old), task.brief) {
            (None, _) => Ok(()),
            (Some(TaskStatus::InProgress), Some(brief)) => self.start(connection, brief).await,
            (Some(status), _) => self.move_to(connection, status, old).await,
        }
    }

    async fn start(&mut self, connection: &mut PgConnection, text: String) -> Result<()> {
        let mut run = NewRun::of(self.by, self.id, self.scope, Message::new(MessageRole::User, text));
        run.idempotency = self.idempotency.take();
        self.started = Some((run.id, runs::insert(self.store, connection, &run).await?));
        Ok(())
    }

    async fn move_to(
        &mut self,
        connection: &mut PgConnection,
        status: TaskStatus,
        old: TaskStatus,
    ) -> Result<()> {
        advance(connection, self.id, TaskEvent::Moved(status), Some(self.by)).await?;
        if status == TaskStatus::Done {
            self.spent_copy =
                copies::merge(self.store, connection, self.id).await?.or(self.spent_copy.take());
        }
        if old == TaskStatus::InProgress {
            goals::pause(connection, self.id, "Its task was moved.").await?;
            let unfinished = sqlx::query_scalar!(
                "SELECT id FROM jobs WHERE session_id = $1 AND finished_at IS NULL",
                self.id
            );
            self.to_cancel = unfinished.fetch_all(connection).await?;
        }
        Ok(())
    }
}
