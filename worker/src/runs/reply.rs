//! Asking the model for a run's next reply.

use std::collections::HashMap;

use stoa_core::events::{ResetReason, RunEvent};
use stoa_core::messages::{Attachment, Message, MessageRole};
use stoa_core::runs::{Ending, Failure, FailureCode};
use stoa_models::{Attached, ErrorKind, ModelError, Reply, Request, Stop, parse_arguments};
use stoa_store::runs::steps::{ModelCall, Step};
use stoa_store::volume::blocking;
use uuid::Uuid;

use super::{Halt, Run};
use crate::model_calls::{self, Attempt};
use crate::prompt;
use crate::tools::output_budget;

const MAX_BROKEN_REPLIES_IN_A_ROW: usize = 3;

impl Run<'_> {
    pub(super) async fn ask_model(&mut self) -> Result<(), Halt> {
        self.check_progress()?;
        self.prepare_prompt().await?;
        let attachments = self.load_attachments().await?;

        let mut retries = 0;
        loop {
            let (attempt, call) = self.call_model(&attachments).await?;
            let error = match attempt {
                Attempt::Replied(reply) => return self.take_reply(reply, call).await,
                Attempt::Interrupted(interruption) => return self.break_off(interruption.into(), call).await,
                Attempt::Failed(error) => error,
            };
            let wait = error.backoff(retries).filter(|_| retries < self.worker.settings.model_retries);
            let Some(wait) = wait else { return self.break_off(failure_of(error), call).await };

            tracing::warn!(error = error.message, ?wait, "the model failed, and will be asked again");
            if call.is_some() {
                self.commit(Step { call, ..Step::default() }).await?;
            }
            self.log.emit(RunEvent::StepReset { reason: ResetReason::Retry, detail: Some(error.message) });
            tokio::select! {
                () = tokio::time::sleep(wait) => retries += 1,
                () = self.worker.shutdown.begun.cancelled() => return Err(Halt::HandBack),
                interruption = self.hold.interrupted() => return Err(interruption.into()),
            }
        }
    }

    async fn call_model(
        &self,
        attachments: &HashMap<Uuid, Attached>,
    ) -> Result<(Attempt, Option<ModelCall>), Halt> {
        let model = self.claim.model.as_ref().ok_or_else(|| {
            Halt::fail(
                FailureCode::NoModel,
                "No model is set up. An admin can add one, or set STOA_MODEL_URL and STOA_MODEL.",
            )
        })?;
        let system = self.claim.prompt.as_deref().unwrap_or_default();
        let request =
            Request { system, messages: &self.history, attachments, tools: &self.worker.toolbox.specs };
        let on_delta = |delta: stoa_models::Delta<'_>| self.log.delta(delta);
        let called = model_calls::call(
            self.worker,
            model,
            self.claim.scope,
            &request,
            on_delta,
            self.hold.interrupted(),
        );
        called.await.map_err(|failure| Halt::end(Ending::Failed(failure)))
    }

    async fn take_reply(&mut self, reply: Reply, call: Option<ModelCall>) -> Result<(), Halt> {
        if matches!(reply.stop, Stop::Refused) {
            let refusal = Halt::fail(
                FailureCode::ModelRefused,
                "The model, or its provider's filter, declined to answer.",
            );
            return self.break_off(refusal, call).await;
        }
        let is_final = reply.tool_calls.is_empty() && !matches!(reply.stop, Stop::Paused);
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
    async fn break_off(&mut self, halt: Halt, call: Option<ModelCall>) -> Result<(), Halt> {
        let step = Step { call, ..Step::default() };
        match halt {
            Halt::End(ending, _) => {
                let said = Some(self.log.unfinished())
                    .filter(|said| !said.text.is_empty() || !said.reasoning.is_empty());
                let message = said
                    .map(|said| Message { incomplete: true, ..assistant_message(said.text, said.reasoning) });
                Err(Halt::End(ending, Box::new(Step { message, ..step })))
            }
            Halt::HandBack => self.commit(step).await.and(Err(Halt::HandBack)),
            Halt::LeaseLost => Err(Halt::LeaseLost),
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
            let prompt = blocking(move || Ok(prompt::system(&volume.workspace(&folder)?, window))).await;
            let is_gone = |error: std::io::Error| {
                Halt::fail(
                    FailureCode::Internal,
                    format!("The workspace's folder cannot be opened: {error}."),
                )
            };
            self.claim.prompt = Some(prompt.map_err(is_gone)?);
            self.prompt_is_unsaved = true;
        }
        Ok(())
    }

    async fn load_attachments(&self) -> Result<HashMap<Uuid, Attached>, Halt> {
        let all: Vec<_> = self.history.iter().flat_map(|message| message.attachments.clone()).collect();
        if all.is_empty() {
            return Ok(HashMap::new());
        }
        let (volume, session_id) = (self.worker.store.volume.clone(), self.claim.session_id);
        let budget = output_budget(self.context_window());
        let load = move |it: &Attachment| {
            (it.id, prompt::attachments::load(&volume.attachment(session_id, it), it, budget))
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

fn failure_of(error: ModelError) -> Halt {
    let code = match error.kind {
        ErrorKind::Transient => FailureCode::ModelUnavailable,
        ErrorKind::Final => FailureCode::ModelRefused,
        ErrorKind::Overflow => FailureCode::ContextOverflow,
    };
    Halt::end(Ending::Failed(Failure::new(code, error.message)))
}
