//! A run's writes: each is committed first, and announced after.

use std::sync::Arc;
use std::time::Duration;

use chrono::SubsecRound;
use stoa_core::events::{ResetReason, RunEvent};
use stoa_core::messages::{Message, MessageRole};
use stoa_core::runs::Ending;
use stoa_store::messages;
use stoa_store::runs::leases::{self, Claim};
use stoa_store::runs::queued;
use stoa_store::runs::steps::{self, Committed, Step};

use super::{Halt, Run};
use crate::Worker;
use crate::events::RunLog;
use crate::leases::Hold;

const PAUSE_BEFORE_WRITING_AGAIN: Duration = Duration::from_millis(200);

impl<'a> Run<'a> {
    pub(super) async fn open(worker: &'a Worker, claim: Claim, hold: Arc<Hold>) -> stoa_store::Result<Self> {
        let history = messages::in_context(&worker.store, claim.session_id, claim.lease.run_id).await?;
        let last = history.last().ok_or(stoa_store::Error::Missing("message"))?;
        let first_event = if claim.lease.attempt == 1 {
            RunEvent::Message { message: Box::new(last.clone()) }
        } else {
            let reason = if claim.stalls > 0 { ResetReason::Takeover } else { ResetReason::Handover };
            tracing::info!(attempt = claim.lease.attempt, %reason, "going on with another worker's run");
            RunEvent::StepReset { reason, detail: None }
        };
        let log = RunLog::open(
            worker.outbox.clone(),
            claim.lease,
            claim.session_id,
            claim.scope,
            last.number,
            first_event,
        );
        let is_steered = claim.lease.attempt > 1;
        let last_before = history.iter().rfind(|message| message.run_id != Some(claim.lease.run_id));
        let reported_context = last_before.map(|message| message.number).zip(claim.context_tokens);
        let _ = hold.log.set(log.clone());
        if claim.cancel_requested {
            hold.cancelled.cancel();
        }
        Ok(Self { worker, claim, hold, log, history, prompt_is_unsaved: false, is_steered, reported_context })
    }

    pub(super) async fn append(&mut self, message: Message) -> Result<(), Halt> {
        self.commit(Step { message: Some(message), ..Step::default() }).await.map(drop)
    }

    pub(super) async fn commit(&mut self, mut step: Step) -> Result<Committed, Halt> {
        if let Some(message) = &mut step.message {
            message.number = self.history.last().map_or(0, |last| last.number) + 1;
            message.run_id = Some(self.claim.lease.run_id);
            // As Postgres will keep it, so that the live message equals the stored one.
            message.created_at = message.created_at.trunc_subsecs(6);
        }
        step.prompt = self.claim.prompt.as_ref().filter(|_| self.prompt_is_unsaved).cloned();
        let (store, claim) = (&self.worker.store, &self.claim);
        let committed = self.write(|| steps::commit(store, claim.lease, claim.scope.id, &step)).await?;

        (self.prompt_is_unsaved, self.is_steered) = (false, committed.is_steered);
        if committed.cancel_requested {
            self.hold.cancelled.cancel();
        }
        if let Some(message) = step.message {
            self.log.stored(&message);
            self.history.push(message);
        }
        Ok(committed)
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

    /// Makes a fenced write, riding out a restart of Postgres for as long as the lease lasts.
    pub(super) async fn write<T, F>(&self, attempt: impl Fn() -> F) -> Result<T, Halt>
    where
        F: Future<Output = stoa_store::Result<Option<T>>>,
    {
        while self.hold.is_held() {
            match attempt().await {
                Ok(written) => return written.ok_or(Halt::LeaseLost),
                Err(error) if error.is_transient() => {
                    tracing::warn!(%error, "could not commit, and will try again")
                }
                Err(error) => return Err(Halt::internal(error)),
            }
            tokio::time::sleep(PAUSE_BEFORE_WRITING_AGAIN).await;
        }
        Err(Halt::LeaseLost)
    }

    pub(super) async fn end(&mut self, ending: Ending, last_step: Step) -> Result<(), Halt> {
        self.close_open_calls().await?;
        let committed = self.commit(Step { ending: Some(ending.clone()), ..last_step }).await?;

        let (status, usage) = (ending.status(), committed.usage);
        if let Some(failure) = ending.failure() {
            self.log.emit(RunEvent::Error(failure.clone()));
        }
        self.log.close(Some(RunEvent::Done { status, usage }), committed.admitted);
        let error_code = ending.failure().map(|failure| tracing::field::display(failure.code));
        tracing::info!(%status, error_code, usage.input_tokens, usage.output_tokens, "run ended");
        self.remove_temp_folder().await;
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

    async fn remove_temp_folder(&self) {
        if self.replies().all(|reply| reply.tool_calls.is_empty()) {
            return;
        }
        let (volume, folder) = (self.worker.store.volume.clone(), self.claim.workspace_folder.clone());
        let run_id = self.claim.lease.run_id;
        if let Err(error) = stoa_store::volume::blocking(move || volume.remove_temp(&folder, run_id)).await {
            tracing::warn!(%error, "could not remove a run's temporary folder");
        }
    }
}
