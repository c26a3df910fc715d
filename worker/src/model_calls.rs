//! The one way to a model. Every call, side calls too, is checked and accounted for here.

use std::time::Instant;

use stoa_core::messages::Message;
use stoa_core::runs::{Failure, FailureCode};
use stoa_core::usage::{Usage, estimate_tokens};
use stoa_models::{Delta, Endpoint, ModelError, Reply, Request};
use stoa_store::models::CallableModel;
use stoa_store::runs::Claim;
use stoa_store::runs::steps::ModelCall;
use stoa_store::spending;
use uuid::Uuid;

use crate::leases::Interruption;
use crate::{Worker, telemetry};

pub const NO_MODEL: &str = "No model is set up. An admin can add one in the settings.";

/// How one call went.
pub enum Attempt {
    Replied(Reply),
    Failed(ModelError),
    Interrupted(Interruption),
}

/// One try of a call that is no part of the conversation. Returns the reply's text, or why there is none.
pub async fn aside(
    worker: &Worker,
    claim: &Claim,
    request: &Request<'_>,
    interrupted: impl Future<Output = Interruption>,
) -> (Result<String, String>, Option<ModelCall>) {
    let Some(model) = &claim.model else { return (Err(NO_MODEL.into()), None) };
    // The chat's effort would be wasted on this.
    let model = CallableModel { effort: None, ..model.clone() };
    match call(worker, &model, claim, request, 0, |_| {}, interrupted).await {
        Ok((Attempt::Replied(reply), call)) => (Ok(reply.text), call),
        Ok((Attempt::Failed(error), call)) => (Err(error.message), call),
        Ok((Attempt::Interrupted(_), call)) => (Err("It was interrupted.".into()), call),
        Err(failure) => (Err(failure.message), None),
    }
}

/// Returns the ledger's row too, for the caller to commit, unless the provider refused the call outright.
pub async fn call(
    worker: &Worker,
    model: &CallableModel,
    claim: &Claim,
    request: &Request<'_>,
    tool_bytes: usize,
    mut on_delta: impl FnMut(Delta<'_>) + Send,
    interrupted: impl Future<Output = Interruption>,
) -> Result<(Attempt, Option<ModelCall>), Failure> {
    let input_bytes = request.system.len()
        + tool_bytes
        + request.messages.iter().map(Message::size).sum::<usize>()
        + request.attachments.values().map(|attached| attached.text.len()).sum::<usize>();
    check_window(model, input_bytes)?;
    check_budgets(worker, claim).await?;

    let (endpoint, mut output_bytes) = (endpoint_of(model)?, 0);
    let (span, began, mut first_token) = (telemetry::call_began(model, claim, request), Instant::now(), None);
    let mut count_and_pass_on = |delta: Delta<'_>| {
        let (Delta::Text(more) | Delta::Thinking(more)) = delta;
        first_token.get_or_insert_with(|| began.elapsed());
        output_bytes += more.len();
        on_delta(delta);
    };
    let attempt = tokio::select! {
        biased;
        interruption = interrupted => Attempt::Interrupted(interruption),
        result = worker.models.stream(&endpoint, request, &mut count_and_pass_on) => {
            result.map_or_else(Attempt::Failed, Attempt::Replied)
        }
    };

    let estimate = |more_output_bytes: usize| Usage::estimate(input_bytes, output_bytes + more_output_bytes);
    let usage = match &attempt {
        Attempt::Replied(reply) => reply
            .usage
            .or_else(|| Some(estimate(reply.tool_calls.iter().map(|call| call.arguments.len()).sum()))),
        Attempt::Failed(error) => error.usage.or((output_bytes > 0).then(|| estimate(0))),
        Attempt::Interrupted(_) => Some(estimate(0)),
    };
    telemetry::call_ended(span, &model.name, &attempt, usage, first_token);
    let call = usage.map(|usage| ModelCall {
        id: Uuid::now_v7(),
        scope_id: claim.scope.id,
        model_id: model.id,
        model: model.name.clone(),
        is_side: true,
        usage: Usage { cost: usage.cost.or(model.prices.map(|prices| prices.cost(&usage))), ..usage },
    });
    Ok((attempt, call))
}

/// If Postgres cannot say, the call goes ahead: its reply cannot be stored until Postgres is back, so no second follows.
async fn check_budgets(worker: &Worker, claim: &Claim) -> Result<(), Failure> {
    if !claim.has.budgets {
        return Ok(());
    }
    let reached = spending::reached_budget(&worker.store, claim.actor.id, claim.scope).await;
    let reached = reached
        .inspect_err(|error| tracing::warn!(%error, "could not check the budgets"))
        .unwrap_or_default();
    reached.map_or(Ok(()), |budget| Err(Failure::new(FailureCode::BudgetReached, budget.describe())))
}

/// Some servers, Ollama for one, would silently drop the start of a prompt that is too long.
fn check_window(model: &CallableModel, input_bytes: usize) -> Result<(), Failure> {
    let tokens = estimate_tokens(input_bytes);
    match model.context_window {
        Some(window) if tokens > i64::from(window) => {
            let message = format!(
                "This request has about {tokens} tokens, and {} takes {window}. Shorten your message, or choose a model with a larger window.",
                model.name
            );
            Err(Failure::new(FailureCode::ContextOverflow, message))
        }
        _ => Ok(()),
    }
}

fn endpoint_of(model: &CallableModel) -> Result<Endpoint, Failure> {
    let unreadable = |_| {
        Failure::new(
            FailureCode::Internal,
            "The provider's key cannot be read. An admin must enter it again.",
        )
    };
    Ok(Endpoint {
        protocol: model.protocol,
        base_url: model.base_url.clone(),
        key: model.key.as_ref().map_err(unreadable)?.clone(),
        dialect: model.dialect,
        model: model.name.clone(),
        max_output_tokens: model.max_output_tokens,
        effort: model.effort,
        source: format!("{} {}", model.base_url, model.name),
    })
}
