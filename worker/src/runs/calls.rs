//! The one gate that every tool call passes, and that gives each exactly one result.

use std::time::Instant;

use stoa_core::events::ToolPhase;
use stoa_core::messages::{
    Message, MessageRole, ToolCall, ToolOutcome, ToolReport, cut_for_model, open_calls,
};
use stoa_core::text::storable;
use stoa_store::runs::steps;
use stoa_store::volume::blocking;

use super::{Halt, Run};
use crate::prompt::instructions;
use crate::tools::{Context, Effect, Output, output_budget};

const MAX_CALLS_AT_ONCE: usize = 8;
const UNKNOWN_OUTCOME: &str = "Outcome unknown: the worker was lost after this call had started. It was not run again. \
    It may have done none, some or all of its work, so check before you repeat it.";

impl Run<'_> {
    /// Runs the first of these calls, or the first several side by side if they only read.
    pub(super) async fn run_next_calls(&mut self, calls: &[ToolCall]) -> Result<(), Halt> {
        let only_reads = |call: &&ToolCall| self.worker.toolbox.effect_of(&call.name) == Effect::None;
        let reads = calls.iter().take(MAX_CALLS_AT_ONCE).take_while(only_reads).count();
        let calls = &calls[..reads.max(1)];
        if reads == 0 {
            let (store, lease) = (&self.worker.store, self.claim.lease);
            if self.write(|| steps::mark_started(store, lease, &calls[0].id)).await? {
                self.hold.cancelled.cancel();
                return Ok(());
            }
            self.claim.started_call = Some(calls[0].id.clone());
        }
        if !self.hold.is_held() {
            return Err(Halt::LeaseLost);
        }

        let results = futures::future::join_all(calls.iter().map(|call| self.run_call(call))).await;
        if reads == 0 {
            self.log.files_changed(self.claim.workspace_id);
        }
        for (call, (output, duration_ms)) in calls.iter().zip(results) {
            let result = self.result_of(call, output, Some(duration_ms)).await;
            self.append(result).await?;
        }
        Ok(())
    }

    async fn run_call(&self, call: &ToolCall) -> (Output, u64) {
        self.log.tool_progress(call, ToolPhase::Started);
        let context = Context {
            call: call.clone(),
            volume: self.worker.store.volume.clone(),
            workspace_folder: self.claim.workspace_folder.clone(),
            attachments: self.worker.store.volume.attachments(self.claim.session_id),
            hold: self.hold.clone(),
            log: self.log.clone(),
            output_budget: output_budget(self.context_window()),
        };
        let started = Instant::now();
        let output = self.worker.toolbox.run(context).await;
        let duration_ms = started.elapsed().as_millis() as u64;
        tracing::debug!(tool = call.name, outcome = %output.outcome, duration_ms, "ran a tool");
        (output, duration_ms)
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
            self.answer(&call, ToolOutcome::Cancelled, "Not run: the run ended first.").await?;
        }
        Ok(())
    }

    async fn answer(&mut self, call: &ToolCall, outcome: ToolOutcome, text: &str) -> Result<(), Halt> {
        let result = self.result_of(call, Output { outcome, ..Output::text(text) }, None).await;
        self.append(result).await
    }

    async fn result_of(&self, call: &ToolCall, output: Output, duration_ms: Option<u64>) -> Message {
        let Output { text, outcome, exit_code, diff, touched_folder } = output;
        let mut message = Message::new(MessageRole::Tool, storable(text));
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
                    message.text = format!("{}\n\n{file}", message.text);
                }
            }
        }
        let report = ToolReport {
            name: call.name.clone(),
            outcome,
            duration_ms,
            exit_code,
            diff: diff.map(storable),
            output_bytes,
        };
        Message { tool_call_id: Some(call.id.clone()), tool: Some(report), ..message }
    }
}
