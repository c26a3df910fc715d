//! A run's writes: each is committed first, and announced after.

use std::sync::Arc;

use chrono::SubsecRound;
use stoa_core::events::{ChangeKind, ResetReason, RunEvent};
use stoa_core::messages::{Message, MessageRole};
use stoa_core::runs::Ending;
use stoa_store::messages;
use stoa_store::runs::edits::Edit;
use stoa_store::runs::parking::{self, Parked, Wait};
use stoa_store::runs::steps::{self, Committed, Step};
use stoa_store::runs::{Claim, leases, queued};

use super::{Halt, Run};
use crate::events::RunLog;
use crate::leases::Hold;
use crate::{Worker, telemetry};

impl<'a> Run<'a> {
    pub(super) async fn open(
        worker: &'a Arc<Worker>,
        claim: Claim,
        hold: Arc<Hold>,
    ) -> stoa_store::Result<Self> {
        let history = messages::in_context(&worker.store, claim.session_id, claim.lease.run_id).await?;
        let last = history.last().ok_or(stoa_store::Error::Missing("message"))?;
        let first_event = if claim.lease.attempt == 1 {
            RunEvent::Message { message: Box::new(last.clone()) }
        } else {
            let reason = match (claim.stalls, claim.waited_for) {
                (0, Some(_)) => ResetReason::Resumed,
                (0, None) => ResetReason::Handover,
                _ => ResetReason::Takeover,
            };
            tracing::info!(attempt = claim.lease.attempt, %reason, "going on with a run");
            RunEvent::StepReset { reason, detail: None }
        };
        let log = RunLog::open(worker.outbox.clone(), &claim, last.number, first_event);
        let is_steered = claim.lease.attempt > 1;
        let last_before = history.iter().rfind(|message| message.run_id != Some(claim.lease.run_id));
        let reported_context = last_before.map(|message| message.number).zip(claim.context_tokens);
        let _ = hold.log.set(log.clone());
        if claim.cancel_requested {
            hold.cancelled.cancel();
        }
        Ok(Self {
            span: Arc::new(telemetry::run_began(&claim)),
            worker,
            claim,
            hold,
            log,
            offer: Arc::default(),
            kit: Arc::default(),
            history,
            is_paused: false,
            prompt_is_unsaved: false,
            is_steered,
            reported_context,
        })
    }

    pub(super) async fn append(&mut self, message: Message) -> Result<(), Halt> {
        self.commit(Step { message: Some(message), ..Step::default() }).await.map(drop)
    }

    pub(super) async fn commit(&mut self, step: Step) -> Result<Committed, Halt> {
        self.try_commit(step).await?.map_err(Halt::internal)
    }

    /// The inner error is why the step's edit was refused. Nothing of the step has then been stored.
    pub(super) async fn try_commit(&mut self, mut step: Step) -> Result<stoa_store::Result<Committed>, Halt> {
        if let Some(message) = &mut step.message {
            message.number = self.history.last().map_or(0, |last| last.number) + 1;
            message.run_id = Some(self.claim.lease.run_id);
            // As Postgres will keep it, so that the live message equals the stored one.
            message.created_at = message.created_at.trunc_subsecs(6);
        }
        step.prompt = self.claim.prompt.as_ref().filter(|_| self.prompt_is_unsaved).cloned();
        let (store, claim) = (&self.worker.store, &self.claim);
        let committed = self.write(|| async {
            match steps::commit(store, claim, &step).await {
                Err(error) if error.is_refusal() => Ok(Some(Err(error))),
                written => Ok(written?.map(Ok)),
            }
        });
        let committed = match committed.await? {
            Ok(committed) => committed,
            refused => return Ok(refused),
        };
        match step.edit {
            Some(Edit::Todos(todos)) => self.claim.todos = todos,
            Some(Edit::Memory(_)) => self.claim.has.memories = true,
            Some(Edit::Skill(_)) => self.claim.has.skills = true,
            _ => {}
        }

        (self.prompt_is_unsaved, self.is_steered) = (false, committed.is_steered);
        (self.claim.waited_for, self.claim.has.budgets) = (None, committed.has_budgets);
        if committed.cancel_requested {
            self.hold.cancelled.cancel();
        }
        if let Some(message) = step.message {
            self.log.stored(&message);
            self.history.push(message);
        }
        Ok(Ok(committed))
    }

    /// Records a call that left no message.
    pub(super) async fn account_for(&mut self, call: Option<steps::ModelCall>) -> Result<(), Halt> {
        if call.is_some() {
            self.commit(Step { call, ..Step::default() }).await?;
        }
        Ok(())
    }

    /// Takes in the messages that were sent to steer this run.
    pub(super) async fn take_steering(&mut self) -> Result<(), Halt> {
        let (store, claim) = (&self.worker.store, &self.claim);
        let last_number = self.history.last().map_or(0, |last| last.number);
        let joined = self.write(|| async {
            queued::join(store, claim).await?;
            messages::after(store, claim.session_id, last_number, i64::MAX).await.map(Some)
        });
        let joined = joined.await?;
        // Any other message is a successor's, and what it has done must not be done again here.
        if joined.iter().any(|message| message.role != MessageRole::User) {
            return Err(Halt::LeaseLost);
        }
        joined.iter().for_each(|message| self.log.stored(message));
        self.history.extend(joined);
        self.is_steered = false;
        Ok(())
    }

    /// Makes a fenced write, which gives `None` without the lease.
    pub(super) async fn write<T, F>(&self, attempt: impl Fn() -> F) -> Result<T, Halt>
    where
        F: Future<Output = stoa_store::Result<Option<T>>>,
    {
        self.read(attempt).await?.ok_or(Halt::LeaseLost)
    }

    pub(super) async fn read<T, F>(&self, attempt: impl Fn() -> F) -> Result<T, Halt>
    where
        F: Future<Output = stoa_store::Result<T>>,
    {
        if !self.hold.is_held() {
            return Err(Halt::LeaseLost);
        }
        let halt = |error: stoa_store::Error| {
            if error.is_transient() { Halt::LeaseLost } else { Halt::internal(error) }
        };
        self.hold.persist(attempt).await.map_err(halt)
    }

    pub(super) async fn park(&mut self, call_id: &str, wait: &Wait) -> Result<(), Halt> {
        if matches!(wait, Wait::Person { .. }) {
            self.pause_tracking().await;
        }
        let (store, claim, reply_id) = (&self.worker.store, &self.claim, self.reply_id());
        let admitted = match self.write(|| parking::park(store, claim, reply_id, call_id, wait)).await {
            Ok(Parked::Yes(admitted)) => admitted,
            Ok(Parked::No) => return self.end(Ending::Cancelled, Step::default()).await,
            Err(Halt::End(ending, step)) => return self.end(ending, *step).await,
            Err(halt) => return Err(halt),
        };
        match wait {
            Wait::Person { .. } => self.log.asks_in(claim.root_session_id),
            Wait::Subagents(_) => {
                store.redis.batch().change(ChangeKind::Subagents, claim.session_id, claim.scope).send().await
            }
        }
        self.log.close(Some(RunEvent::Waiting { reason: wait.reason() }), admitted);
        tracing::info!(reason = %wait.reason(), "run parked");
        Ok(())
    }

    pub(super) async fn end(&mut self, ending: Ending, last_step: Step) -> Result<(), Halt> {
        self.close_open_calls().await?;
        let changes = self.find_changes().await;
        let committed = self.commit(Step { ending: Some(ending.clone()), changes, ..last_step }).await?;

        telemetry::run_ended(&self.span, &ending);
        let (status, usage) = (ending.status(), committed.usage);
        if let Some(failure) = ending.failure() {
            self.log.emit(RunEvent::Error(failure.clone()));
        }
        self.log.close(Some(RunEvent::Done { status, usage }), committed.admitted);
        let error_code = ending.failure().map(|failure| tracing::field::display(failure.code));
        tracing::info!(%status, error_code, usage.input_tokens, usage.output_tokens, "run ended");
        self.tidy_up().await;
        Ok(())
    }

    pub(super) async fn hand_back(&mut self) -> Result<(), Halt> {
        let lease = self.claim.lease;
        self.write(|| async { Ok(leases::hand_back(&self.worker.store, lease).await?.then_some(())) })
            .await?;
        self.log.close(None, vec![lease.run_id]);
        tracing::info!("handed a run back");
        Ok(())
    }
}
