//! What operators see of runs, model calls and tools. Spans follow OpenTelemetry's conventions for generative AI.

use std::time::Duration;

use serde_json::{Value, json};
use stoa_core::messages::{Message, MessageRole, ToolCall, ToolOutcome};
use stoa_core::models::Protocol;
use stoa_core::runs::Ending;
use stoa_core::usage::Usage;
use stoa_core::workers::{SandboxReport, SandboxState};
use stoa_models::{ErrorKind, Request, Stop};
use stoa_store::models::CallableModel;
use stoa_store::runs::Claim;
use stoa_telemetry::metrics;
use stoa_telemetry::traces::{Span, SpanKind};

use crate::model_calls::Attempt;
use crate::tools::Output;

const OPERATION: &str = "gen_ai.operation.name";

pub fn begin(sandbox: &SandboxReport) {
    metrics::begin(&metrics::RUNS_ENDED, &["succeeded", "failed", "cancelled"]);
    metrics::TAKEOVERS.reset();
    metrics::SANDBOX_UP.set((sandbox.state == SandboxState::On).into());
}

/// One attempt at a run.
pub fn run_began(claim: &Claim) -> Span {
    metrics::TAKEOVERS.inc_by((claim.stalls > 0).into());
    let span = Span::continuing(claim.trace_parent.as_deref(), SpanKind::Consumer, || "invoke_agent".into());
    span.text(OPERATION, "invoke_agent")
        .text("gen_ai.agent.id", claim.profile.id)
        .text("gen_ai.conversation.id", claim.session_id)
        .text("stoa.run.id", claim.lease.run_id)
        .number("stoa.run.attempt", claim.lease.attempt);
    span
}

pub fn run_ended(span: &Span, ending: &Ending) {
    metrics::RUNS_ENDED.with_label_values(&[ending.status().to_string()]).inc();
    span.text("stoa.run.status", ending.status());
    ending.failure().into_iter().for_each(|failure| span.fail(failure.code));
}

pub fn call_began(model: &CallableModel, claim: &Claim, request: &Request<'_>) -> Span {
    let span = Span::begin(SpanKind::Client, || format!("chat {}", model.name));
    span.text(OPERATION, "chat")
        .text(
            "gen_ai.provider.name",
            if model.protocol == Protocol::Anthropic { "anthropic" } else { "openai" },
        )
        .text("gen_ai.request.model", &model.name)
        .text("gen_ai.conversation.id", claim.session_id)
        .content("gen_ai.system_instructions", || {
            json!([{"type": "text", "content": request.system}]).to_string()
        })
        .content("gen_ai.input.messages", || Value::from_iter(request.messages.iter().map(said)).to_string());
    span
}

pub fn call_ended(
    span: Span,
    model: &str,
    attempt: &Attempt,
    usage: Option<Usage>,
    first_token: Option<Duration>,
) {
    if let Some(waited) = first_token {
        metrics::FIRST_TOKEN.with_label_values(&[model]).observe(waited.as_secs_f64());
    }
    for (kind, key, count) in usage.iter().flat_map(|usage| {
        [
            ("input", "gen_ai.usage.input_tokens", usage.input_tokens),
            ("output", "gen_ai.usage.output_tokens", usage.output_tokens),
            ("cache_read", "gen_ai.usage.cache_read.input_tokens", usage.cache_read_tokens),
            ("cache_write", "gen_ai.usage.cache_creation.input_tokens", usage.cache_write_tokens),
        ]
    }) {
        metrics::TOKENS.with_label_values(&[model, kind]).inc_by(count.try_into().unwrap_or(0));
        span.number(key, count);
    }
    match attempt {
        Attempt::Replied(reply) => {
            let reason = match reply.stop {
                Stop::Length => "length",
                Stop::Refused => "content_filter",
                _ if reply.tool_calls.is_empty() => "stop",
                _ => "tool_call",
            };
            let parts = || parts(&reply.text, &reply.tool_calls);
            span.texts("gen_ai.response.finish_reasons", &[reason]).content("gen_ai.output.messages", || {
                json!([{"role": "assistant", "parts": parts(), "finish_reason": reason}]).to_string()
            });
        }
        Attempt::Failed(error) => span.fail(match error.kind {
            ErrorKind::Transient => "model_unavailable",
            ErrorKind::Final => "model_refused",
            ErrorKind::Overflow => "context_overflow",
        }),
        Attempt::Interrupted(_) => {}
    }
}

/// A name that no tool has is the model's own text.
pub fn tool_began(call: &ToolCall, is_known: bool) -> Span {
    let name = if is_known { &call.name } else { "unknown" };
    let span = Span::begin(SpanKind::Internal, || format!("execute_tool {name}"));
    span.text(OPERATION, "execute_tool")
        .text("gen_ai.tool.name", name)
        .text("gen_ai.tool.call.id", &call.id)
        .content("gen_ai.tool.call.arguments", || call.arguments.clone());
    span
}

/// Its result is left to the next call's input, where secrets have been masked.
pub fn tool_ended(span: Span, output: &Output) {
    if output.outcome != ToolOutcome::Succeeded {
        span.fail(output.outcome);
    }
}

fn said(message: &Message) -> Value {
    let parts = match message.role {
        MessageRole::Tool => {
            json!([{"type": "tool_call_response", "id": message.tool_call_id, "response": message.text}])
        }
        _ => parts(&message.text, &message.tool_calls),
    };
    json!({"role": message.role, "parts": parts})
}

fn parts(text: &str, calls: &[ToolCall]) -> Value {
    let calls = calls
        .iter()
        .map(|it| json!({"type": "tool_call", "id": it.id, "name": it.name, "arguments": it.arguments}));
    (!text.is_empty()).then(|| json!({"type": "text", "content": text})).into_iter().chain(calls).collect()
}
