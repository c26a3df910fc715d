//! The one gate that every tool call passes, and that gives each exactly one result.

use std::time::Instant;

use stoa_core::events::ToolPhase;
use stoa_core::messages::{
    Message, MessageRole, ToolCall, ToolOutcome, ToolReport, cut_for_model, open_calls,
};
use stoa_core::runs::WaitReason;
use stoa_core::text::storable;
use stoa_store::runs::steps::{self, Step};
use stoa_store::volume::blocking;

use super::approvals::Leave;
use super::{Halt, Run};
use crate::prompt::instructions;
use crate::telemetry;
use crate::tools::{Context, Effect, Output, STARTED_IN_BACKGROUND, ToolError, output_budget};

const MAX_CALLS_AT_ONCE: usize = 8;
const UNKNOWN_OUTCOME: &str = "Outcome unknown: the worker was lost after this call had started. It was not run again. \
    It may have done none, some or all of its work, so check before you repeat it.";

impl Run<'_> {
    /// Runs the first of these calls, or the first several side by side if they only read.
    pub(super) async fn run_next_calls(&mut self, calls: &[ToolCall]) -> Result<(), Halt> {
        let only_reads = |call: &&ToolCall| self.offer.effect_of(&call.name) == Effect::None;
        let reads = calls.iter().take(MAX_CALLS_AT_ONCE).take_while(only_reads).count();
        if reads == 0 {
            return self.run_alone(&calls[0]).await;
        }
        let results = futures::future::join_all(calls[..reads].iter().map(|call| self.run_call(call))).await;
        for (call, (output, duration_ms)) in calls.iter().zip(results) {
            self.record(call, output, Some(duration_ms)).await?;
        }
        Ok(())
    }

    async fn run_alone(&mut self, call: &ToolCall) -> Result<(), Halt> {
        let verdict = match self.seek_leave(call).await? {
            Leave::Given(verdict) => verdict,
            Leave::Withheld(output) => return self.record(call, *output, None).await,
        };
        let is_outside = self.offer.effect_of(&call.name) == Effect::Outside;
        if is_outside {
            self.prepare_for_changes().await;
            let (store, lease) = (&self.worker.store, self.claim.lease);
            if self.write(|| steps::mark_started(store, lease, &call.id)).await? {
                self.hold.cancelled.cancel();
                return Ok(());
            }
            self.claim.started_call = Some(call.id.clone());
        }
        if !self.hold.is_held() {
            return Err(Halt::LeaseLost);
        }

        let (mut output, duration_ms) = self.run_call(call).await;
        if is_outside {
            self.log.files_changed(self.claim.copy_id.unwrap_or(self.claim.workspace_id));
        }
        if let Some(note) = verdict.as_ref().and_then(|verdict| verdict.note.as_ref()) {
            output.add_note(&format!("The person allowed this, and says: {note}"));
        }
        output.verdict = output.verdict.or(verdict);
        self.record(call, output, Some(duration_ms)).await
    }

    async fn run_call(&self, call: &ToolCall) -> (Output, u64) {
        self.log.tool_progress(call, ToolPhase::Started);
        let context = Context {
            call: call.clone(),
            reply_id: self.reply_id(),
            claim: self.claim.clone(),
            worker: self.worker.clone(),
            hold: self.hold.clone(),
            log: self.log.clone(),
            kit: self.kit.clone(),
            output_budget: output_budget(self.context_window()),
        };
        let (started, span) = (Instant::now(), telemetry::tool_began(call, self.offer.has(&call.name)));
        let output = span.around(async { self.offer.find(&call.name)?.call(context).await });
        let output = output.await.unwrap_or_else(Output::from);
        telemetry::tool_ended(span, &output);
        let duration_ms = started.elapsed().as_millis() as u64;
        tracing::debug!(tool = call.name, outcome = %output.outcome, duration_ms, "ran a tool");
        (output, duration_ms)
    }

    /// Commits a call's result together with its edit, unless it has none yet.
    async fn record(
        &mut self,
        call: &ToolCall,
        mut output: Output,
        duration_ms: Option<u64>,
    ) -> Result<(), Halt> {
        if let Some(wait) = output.wait.take() {
            return Err(Halt::Park(call.id.clone(), Box::new(wait)));
        }
        if output.is_interrupted {
            return self.account_for(output.call).await;
        }
        let started_one = |it: &Message| it.tool.is_some() && it.text.starts_with(STARTED_IN_BACKGROUND);
        if self.claim.waited_for.is_some() && self.own_messages().any(started_one) {
            output.add_note("Any background process that was still running was ended before this, when the run began to wait");
        }
        let step = Step { edit: output.edit.take(), call: output.call.take(), ..Step::default() };
        let message = self.result_of(call, output, duration_ms).await;
        if let Err(refusal) = self.try_commit(Step { message: Some(message), ..step }).await? {
            let message = self.result_of(call, ToolError::from(refusal).into(), duration_ms).await;
            self.append(message).await?;
        }
        Ok(())
    }

    /// Answers the call that an earlier worker started and never finished, if there is one.
    pub(super) async fn report_unknown_outcome(&mut self) -> Result<(), Halt> {
        let started = self.claim.started_call.take();
        match open_calls(&self.history).iter().find(|call| Some(&call.id) == started.as_ref()) {
            Some(call) => self.answer(call, ToolOutcome::Unknown, UNKNOWN_OUTCOME).await,
            None => Ok(()),
        }
    }

    /// A run may end only when every call has its result, or the session's next request would be refused.
    pub(super) async fn close_open_calls(&mut self) -> Result<(), Halt> {
        self.report_unknown_outcome().await?;
        for call in open_calls(&self.history) {
            let text = match self.claim.waited_for {
                Some(WaitReason::Subagents) => {
                    "The run ended while its subagents were at work. Check what they did."
                }
                _ => "Not run: the run ended first.",
            };
            self.answer(&call, ToolOutcome::Cancelled, text).await?;
        }
        Ok(())
    }

    async fn answer(&mut self, call: &ToolCall, outcome: ToolOutcome, text: &str) -> Result<(), Halt> {
        self.record(call, Output { outcome, ..Output::text(text) }, None).await
    }

    async fn result_of(&self, call: &ToolCall, output: Output, duration_ms: Option<u64>) -> Message {
        let Output { text, outcome, exit_code, diff, attachments, verdict, touched_folder, .. } = output;
        let presentable = |text| storable(self.kit.mask.read().text(text));
        let mut message = Message { attachments, ..Message::new(MessageRole::Tool, presentable(text)) };
        let mut output_bytes = None;
        if let Some(cut) = cut_for_model(&message.text, output_budget(self.context_window())) {
            let whole = std::mem::replace(&mut message.text, cut);
            let (volume, session_id, id) =
                (self.worker.store.volume.clone(), self.claim.session_id, message.id);
            let saved = blocking(move || volume.save_output(session_id, id, &whole).map(|()| whole.len()));
            match saved.await {
                Ok(bytes) => output_bytes = Some(bytes as u64),
                Err(error) => tracing::warn!(%error, "could not keep the whole of a long result"),
            }
        }
        if let Some(folder) = touched_folder.filter(|folder| !folder.as_os_str().is_empty()) {
            let (volume, workspace) = (self.worker.store.volume.clone(), self.claim.workspace_folder.clone());
            let found = blocking(move || {
                volume.workspace(&workspace).map(|it| instructions::on_the_way_to(&it, &folder))
            });
            for file in found.await.unwrap_or_default() {
                // The history remembers what has been said, so this holds across workers and runs.
                if !self
                    .history
                    .iter()
                    .any(|earlier| earlier.tool.is_some() && earlier.text.contains(&file.heading()))
                {
                    message.text = format!("{}\n\n{}", message.text, presentable(file.to_string()));
                }
            }
        }
        let report = ToolReport {
            name: call.name.clone(),
            outcome,
            duration_ms,
            exit_code,
            diff: diff.map(presentable),
            output_bytes,
            verdict,
        };
        Message { tool_call_id: Some(call.id.clone()), tool: Some(report), ..message }
    }
}
