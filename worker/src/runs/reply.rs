//! Asking the model for a run's next reply.

use std::collections::HashMap;

use stoa_core::context;
use stoa_core::events::{ResetReason, RunEvent};
use stoa_core::messages::{Attachment, Message, MessageRole};
use stoa_core::runs::{Ending, Failure, FailureCode};
use stoa_models::{Attached, ErrorKind, ModelError, Reply, Request, Stop, parse_arguments};
use stoa_store::models;
use stoa_store::runs::steps::{ModelCall, Step};
use stoa_store::volume::blocking;
use uuid::Uuid;

use super::{Halt, Run, summaries};
use crate::model_calls::{self, Attempt};
use crate::prompt::{self, Knowledge, instructions};
use crate::tools::output_budget;

const MAX_BROKEN_REPLIES_IN_A_ROW: usize = 3;
const RETRIES_BEFORE_FALLING_BACK: u32 = 1;

pub(super) enum Purpose<'a> {
    /// The run's next reply, which people watch as it comes.
    Reply(&'a HashMap<Uuid, Attached>),
    Summary(&'a Message),
}

impl Run<'_> {
    pub(super) async fn ask_model(&mut self) -> Result<(), Halt> {
        self.check_progress()?;
        self.prepare_prompt().await?;
        self.make_room().await?;

        let mut may_recover = true;
        loop {
            self.prepare_prompt().await?;
            let attachments = self.load_attachments().await?;
            let (answer, mut call) = self.call_with_retries(&Purpose::Reply(&attachments)).await?;
            let failure = match answer {
                Ok(reply) => return self.take_reply(reply, call).await,
                Err(failure) => failure,
            };
            if failure.code == FailureCode::ContextOverflow && std::mem::take(&mut may_recover) {
                self.account_for(call.take()).await?;
                if self.recover_from_overflow().await? {
                    continue;
                }
            }
            let is_the_models =
                !matches!(failure.code, FailureCode::ContextOverflow | FailureCode::BudgetReached);
            if is_the_models && self.fall_back(&failure).await? {
                self.account_for(call).await?;
                continue;
            }
            return Err(self.break_off(Halt::end(Ending::Failed(failure)), call).await);
        }
    }

    /// Goes on with the profile's next model, for the rest of this attempt. Returns whether it has one.
    async fn fall_back(&mut self, failure: &Failure) -> Result<bool, Halt> {
        while !self.claim.profile.fallback_model_ids.is_empty() {
            let id = self.claim.profile.fallback_model_ids.remove(0);
            let next = self.read(|| models::callable(&self.worker.store, id)).await?;
            if let Some(next) =
                next.filter(|next| self.claim.model.as_ref().is_none_or(|failed| failed.id != next.id))
            {
                tracing::warn!(
                    error = failure.message,
                    model = next.name,
                    "the model failed, and another takes over"
                );
                let detail = Some(format!("{} Going on with {}.", failure.message, next.name));
                self.log.emit(RunEvent::StepReset { reason: ResetReason::Retry, detail });
                (self.claim.model, self.reported_context) = (Some(next), None);
                return self.make_room().await.map(|()| true);
            }
        }
        Ok(false)
    }

    /// Returns the last try's ledger row with its answer, for the caller to commit.
    pub(super) async fn call_with_retries(
        &mut self,
        purpose: &Purpose<'_>,
    ) -> Result<(Result<Reply, Failure>, Option<ModelCall>), Halt> {
        let (mut retries, mut most) = (0, self.worker.settings.model_retries);
        if matches!(purpose, Purpose::Reply(_)) && !self.claim.profile.fallback_model_ids.is_empty() {
            most = most.min(RETRIES_BEFORE_FALLING_BACK);
        }
        loop {
            let (error, call) = match self.call_model(purpose).await {
                Ok((Attempt::Replied(reply), call)) => return Ok((Ok(reply), call)),
                Ok((Attempt::Interrupted(why), call)) => return Err(self.break_off(why.into(), call).await),
                Ok((Attempt::Failed(error), call)) => (error, call),
                Err(failure) => return Ok((Err(failure), None)),
            };
            let wait = error.backoff(retries).filter(|_| retries < most);
            let Some(wait) = wait else { return Ok((Err(failure_of(error)), call)) };

            tracing::warn!(error = error.message, ?wait, "the model failed, and will be asked again");
            self.account_for(call).await?;
            self.log.emit(RunEvent::StepReset { reason: ResetReason::Retry, detail: Some(error.message) });
            tokio::select! {
                () = tokio::time::sleep(wait) => retries += 1,
                () = self.worker.shutdown.begun.cancelled() => return Err(Halt::HandBack),
                interruption = self.hold.interrupted() => return Err(interruption.into()),
            }
        }
    }

    async fn call_model(&self, purpose: &Purpose<'_>) -> Result<(Attempt, Option<ModelCall>), Failure> {
        let model = self
            .claim
            .model
            .as_ref()
            .ok_or_else(|| Failure::new(FailureCode::NoModel, model_calls::NO_MODEL))?;
        let (visible, is_reply) = (context::visible(&self.history), matches!(purpose, Purpose::Reply(_)));
        let request = match purpose {
            Purpose::Reply(attachments) => {
                let system = self.claim.prompt.as_deref().unwrap_or_default();
                Request { system, messages: &visible, attachments, tools: &self.offer.specs }
            }
            Purpose::Summary(shown) => Request {
                system: summaries::INSTRUCTIONS,
                messages: std::slice::from_ref(shown),
                attachments: &HashMap::new(),
                tools: &[],
            },
        };
        let on_delta = |delta: stoa_models::Delta<'_>| {
            if is_reply {
                self.log.delta(delta);
            }
        };
        let (tool_bytes, interrupted) =
            (if is_reply { self.offer.bytes } else { 0 }, self.hold.interrupted());
        let (attempt, call) =
            model_calls::call(self.worker, model, &self.claim, &request, tool_bytes, on_delta, interrupted)
                .await?;
        Ok((attempt, call.map(|call| ModelCall { is_side: !is_reply, ..call })))
    }

    async fn take_reply(&mut self, reply: Reply, call: Option<ModelCall>) -> Result<(), Halt> {
        if matches!(reply.stop, Stop::Refused) {
            let refusal = Halt::fail(
                FailureCode::ModelRefused,
                "The model, or its provider's filter, declined to answer.",
            );
            return Err(self.break_off(refusal, call).await);
        }
        let number = self.history.last().map_or(0, |last| last.number) + 1;
        self.reported_context = reply.usage.map(|usage| (number, usage.input_tokens + usage.output_tokens));
        self.is_paused = matches!(reply.stop, Stop::Paused);
        // A turn toward a goal is judged first.
        let is_final = reply.tool_calls.is_empty() && !self.is_paused && !self.claim.carries_goal;
        let message = Message {
            tool_calls: reply.tool_calls,
            native: reply.native,
            incomplete: matches!(reply.stop, Stop::Length),
            ..assistant_message(reply.text, reply.reasoning)
        };
        let step = Step { message: Some(message), call, ..Step::default() };
        if is_final {
            Err(Halt::End(Ending::Succeeded, Box::new(step)))
        } else {
            self.commit(step).await.map(drop)
        }
    }

    /// Stops in mid-reply. If the run ends here its words so far are kept; otherwise they are asked for again.
    pub(super) async fn break_off(&mut self, halt: Halt, call: Option<ModelCall>) -> Halt {
        let step = Step { call, ..Step::default() };
        match halt {
            Halt::End(ending, _) => {
                let said = Some(self.log.unfinished())
                    .filter(|said| !said.text.is_empty() || !said.reasoning.is_empty());
                let message = said
                    .map(|said| Message { incomplete: true, ..assistant_message(said.text, said.reasoning) });
                Halt::End(ending, Box::new(Step { message, ..step }))
            }
            Halt::HandBack => self.commit(step).await.err().unwrap_or(Halt::HandBack),
            halt @ (Halt::Park(..) | Halt::LeaseLost) => halt,
        }
    }

    fn check_progress(&self) -> Result<(), Halt> {
        let is_broken =
            |reply: &&Message| reply.tool_calls.iter().any(|call| parse_arguments(&call.arguments).is_err());
        if self.replies().take_while(is_broken).count() < MAX_BROKEN_REPLIES_IN_A_ROW {
            return Ok(());
        }
        let message = "The model kept sending tool calls that were cut off or not valid JSON. Its output limit may be too low.";
        Err(Halt::fail(FailureCode::BrokenToolCalls, message))
    }

    async fn prepare_prompt(&mut self) -> Result<(), Halt> {
        if self.claim.prompt.is_none() {
            let (volume, folder) = (self.worker.store.volume.clone(), self.claim.workspace_folder.clone());
            let window = self.context_window();
            let files =
                blocking(move || Ok(instructions::at_root(&volume.workspace(&folder)?, window))).await;
            let is_gone = |error: std::io::Error| {
                Halt::fail(
                    FailureCode::Internal,
                    format!("The workspace's folder cannot be opened: {error}."),
                )
            };
            let files = files.map_err(is_gone)?;
            let known = self.read(|| Knowledge::load(&self.worker.store, &self.claim)).await?;
            let can_delegate =
                self.offer.has("delegate_task") && self.claim.depth < self.worker.settings.subagent_depth;
            let prompt = prompt::system(&self.claim, can_delegate, &known, &files, window);
            self.claim.prompt = Some(self.kit.mask.read().text(prompt));
            self.prompt_is_unsaved = true;
        }
        Ok(())
    }

    async fn load_attachments(&self) -> Result<HashMap<Uuid, Attached>, Halt> {
        let of_message = |message: &Message| -> Vec<_> {
            message.attachments.iter().map(|it| (it.clone(), message.role == MessageRole::Tool)).collect()
        };
        let all: Vec<_> = context::word_for_word(&self.history).flat_map(of_message).collect();
        if all.is_empty() {
            return Ok(HashMap::new());
        }
        let (volume, session_id) = (self.worker.store.volume.clone(), self.claim.session_id);
        let budget = output_budget(self.context_window());
        let load = move |(it, is_tools): &(Attachment, bool)| {
            let path = volume.attachment(session_id, it);
            (
                it.id,
                if *is_tools {
                    prompt::attachments::mention(&path)
                } else {
                    prompt::attachments::load(&path, it, budget)
                },
            )
        };
        blocking(move || std::io::Result::Ok(all.iter().map(load).collect())).await.map_err(Halt::internal)
    }

    pub(super) fn context_window(&self) -> Option<usize> {
        self.claim.model.as_ref()?.context_window?.try_into().ok()
    }
}

fn assistant_message(text: String, reasoning: String) -> Message {
    Message {
        reasoning: Some(reasoning).filter(|it| !it.is_empty()),
        ..Message::new(MessageRole::Assistant, text)
    }
}

fn failure_of(error: ModelError) -> Failure {
    let code = match error.kind {
        ErrorKind::Transient => FailureCode::ModelUnavailable,
        ErrorKind::Final => FailureCode::ModelRefused,
        ErrorKind::Overflow => FailureCode::ContextOverflow,
    };
    Failure::new(code, error.message)
}
