//! Asking the model. Every call goes through [`Run::call_model`], which accounts for it.

use std::collections::HashMap;

use stoa_core::events::{ResetReason, RunEvent};
use stoa_core::messages::{Message, MessageRole};
use stoa_core::runs::{Ending, Failure, FailureCode};
use stoa_core::usage::{Usage, estimate_tokens};
use stoa_models::{Endpoint, ErrorKind, Image, ModelError, Reply, Request, Stop, parse_arguments};
use stoa_store::runs::leases::ClaimedModel;
use stoa_store::runs::steps::{ModelCall, Step};
use stoa_store::volume::blocking;
use uuid::Uuid;

use super::{Halt, Run};
use crate::leases::Interruption;
use crate::prompt;

const MAX_BROKEN_REPLIES_IN_A_ROW: usize = 3;

/// How one call to the model went.
enum Attempt {
    Replied(Reply),
    Failed(ModelError),
    Interrupted(Interruption),
}

impl Run<'_> {
    pub(super) async fn ask_model(&mut self) -> Result<(), Halt> {
        self.check_progress()?;
        self.prepare_prompt().await?;
        let images = self.load_images().await?;

        let mut retries = 0;
        loop {
            let (attempt, call) = self.call_model(&images).await?;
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

    /// Makes one call, and returns with it the ledger's row, unless the provider refused it outright.
    async fn call_model(&self, images: &HashMap<Uuid, Image>) -> Result<(Attempt, Option<ModelCall>), Halt> {
        let model = self.claim.model.as_ref().ok_or_else(|| {
            Halt::fail(
                FailureCode::NoModel,
                "No model is set up. An admin can add one, or set STOA_MODEL_URL and STOA_MODEL.",
            )
        })?;
        let system = self.claim.prompt.as_deref().unwrap_or_default();
        let input_bytes = system.len()
            + self.worker.toolbox.spec_bytes
            + self.history.iter().map(size_of_message).sum::<usize>();
        check_window(model, input_bytes)?;

        let endpoint = endpoint_of(model)?;
        let request = Request { system, messages: &self.history, images, tools: &self.worker.toolbox.specs };
        let mut on_delta = |delta: stoa_models::Delta<'_>| self.log.delta(delta);
        let attempt = tokio::select! {
            biased;
            interruption = self.hold.interrupted() => Attempt::Interrupted(interruption),
            result = self.worker.models.stream(&endpoint, &request, &mut on_delta) => {
                result.map_or_else(Attempt::Failed, Attempt::Replied)
            }
        };

        let estimate = |more_output_bytes: usize| {
            let streamed = self.log.unfinished();
            Usage::estimate(input_bytes, streamed.text.len() + streamed.reasoning.len() + more_output_bytes)
        };
        let usage = match &attempt {
            Attempt::Replied(reply) => reply
                .usage
                .or_else(|| Some(estimate(reply.tool_calls.iter().map(|call| call.arguments.len()).sum()))),
            Attempt::Failed(error) => {
                error.usage.or(Some(estimate(0)).filter(|usage| usage.output_tokens > 0))
            }
            Attempt::Interrupted(_) => Some(estimate(0)),
        };
        let call = usage.map(|usage| ModelCall {
            id: Uuid::now_v7(),
            scope_id: self.claim.scope.id,
            model_id: model.id,
            model: model.name.clone(),
            usage: Usage { cost: usage.cost.or(model.prices.map(|prices| prices.cost(&usage))), ..usage },
        });
        Ok((attempt, call))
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
            self.claim.prompt = Some(prompt.map_err(|error: std::io::Error| Halt::internal(error))?);
            self.prompt_is_unsaved = true;
        }
        Ok(())
    }

    async fn load_images(&self) -> Result<HashMap<Uuid, Image>, Halt> {
        let mut images = HashMap::new();
        for attachment in self.history.iter().flat_map(|message| &message.attachments) {
            let path = self.worker.store.volume.session_file(self.claim.session_id, attachment.id);
            let bytes = tokio::fs::read(path).await.map_err(Halt::internal)?;
            images.insert(attachment.id, Image { media_type: attachment.media_type.clone(), bytes });
        }
        Ok(images)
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

fn size_of_message(message: &Message) -> usize {
    message.text.len() + message.tool_calls.iter().map(|call| call.arguments.len()).sum::<usize>()
}

/// Some servers, Ollama for one, would silently drop the start of a prompt that is too long.
fn check_window(model: &ClaimedModel, input_bytes: usize) -> Result<(), Halt> {
    let tokens = estimate_tokens(input_bytes);
    match model.context_window {
        Some(window) if tokens > i64::from(window) => Err(Halt::fail(
            FailureCode::ContextOverflow,
            format!(
                "This chat has about {tokens} tokens, and {} takes {window}. Start a new chat.",
                model.name
            ),
        )),
        _ => Ok(()),
    }
}

fn endpoint_of(model: &ClaimedModel) -> Result<Endpoint, Halt> {
    Ok(Endpoint {
        protocol: model.protocol,
        base_url: model.base_url.clone(),
        key: model.key.as_ref().map_err(Halt::internal)?.clone(),
        dialect: model.dialect,
        model: model.name.clone(),
        max_output_tokens: model.max_output_tokens,
        effort: model.effort,
        source: format!("{} {}", model.base_url, model.name),
    })
}

fn failure_of(error: ModelError) -> Halt {
    let code = match error.kind {
        ErrorKind::Transient => FailureCode::ModelUnavailable,
        ErrorKind::Final => FailureCode::ModelRefused,
        ErrorKind::Overflow => FailureCode::ContextOverflow,
    };
    Halt::end(Ending::Failed(Failure::new(code, error.message)))
}
