//! A run's events as a completion, streamed or whole.

use axum::http::StatusCode;
use axum::response::Response;
use axum::response::sse::Event;
use serde::Serialize;
use serde_json::{Value, json};
use stoa_core::events::RunEvent;
use stoa_core::runs::{Failure, FailureCode, RunStatus};
use stoa_core::usage::Usage;
use utoipa::ToSchema;
use uuid::Uuid;

use super::reply::{Effect, Reply};
use crate::App;
use crate::events::{self, Item, RunFeed};
use crate::extract::Json;
use crate::problem::{Problem, Result};

#[derive(Clone, Serialize, ToSchema)]
struct CompletionHead {
    /// `chatcmpl-` and the run's id.
    id: String,
    object: &'static str,
    created: i64,
    model: String,
}

#[derive(Serialize, ToSchema)]
pub struct Completion {
    #[serde(flatten)]
    head: CompletionHead,
    choices: Vec<CompletionChoice>,
    usage: CompletionUsage,
}

#[derive(Serialize, ToSchema)]
struct CompletionChoice {
    index: u32,
    message: CompletionMessage,
    finish_reason: &'static str,
}

#[derive(Serialize, ToSchema)]
struct CompletionMessage {
    role: &'static str,
    content: String,
}

#[derive(Serialize, ToSchema)]
pub struct CompletionChunk {
    #[serde(flatten)]
    head: CompletionHead,
    choices: Vec<ChunkChoice>,
    usage: Option<CompletionUsage>,
}

#[derive(Serialize, ToSchema)]
struct ChunkChoice {
    index: u32,
    /// `role` first, then `content` or `reasoning_content`.
    #[schema(value_type = HashMap<String, String>)]
    delta: Value,
    finish_reason: Option<&'static str>,
}

#[derive(Serialize, ToSchema)]
struct CompletionUsage {
    prompt_tokens: i64,
    completion_tokens: i64,
    total_tokens: i64,
}

/// A run on its way to being a completion.
struct Progress {
    feed: RunFeed,
    run_id: Uuid,
    reply: Reply,
    failure: Option<Failure>,
}

enum Step {
    Said(Effect),
    Thought(String),
    Heartbeat,
    Finished { reason: &'static str, usage: CompletionUsage },
}

pub async fn whole(app: &App, feed: RunFeed, run_id: Uuid, model: String) -> Result<Json<Completion>> {
    let mut progress = Progress::new(feed, run_id);
    loop {
        if let Step::Finished { reason, usage } = progress.next(app).await? {
            let message = CompletionMessage { role: "assistant", content: progress.reply.text };
            let choices = vec![CompletionChoice { index: 0, message, finish_reason: reason }];
            return Ok(Json(Completion { head: head(run_id, model, "chat.completion"), choices, usage }));
        }
    }
}

pub fn streamed(app: &App, feed: RunFeed, run_id: Uuid, model: String, with_usage: bool) -> Response {
    let (app, head, mut progress) =
        (app.clone(), head(run_id, model, "chat.completion.chunk"), Progress::new(feed, run_id));
    let chunk = move |choices, usage| {
        Event::default().json_data(CompletionChunk { head: head.clone(), choices, usage })
    };
    let choice = |delta, finish_reason| vec![ChunkChoice { index: 0, delta, finish_reason }];

    events::respond(async_stream::stream! {
        yield chunk(choice(json!({"role": "assistant", "content": ""}), None), None);
        let mut sent = 0;
        let problem = loop {
            match progress.next(&app).await {
                Ok(Step::Said(Effect::Continued)) if progress.reply.text.len() > sent => {
                    yield chunk(choice(json!({"content": progress.reply.text[sent..]}), None), None);
                    sent = progress.reply.text.len();
                }
                Ok(Step::Said(Effect::Continued | Effect::Revised)) => sent = progress.reply.text.len(),
                Ok(Step::Said(Effect::Broken)) => break Some(progress.cut_off("The reply was interrupted")),
                Ok(Step::Thought(text)) => yield chunk(choice(json!({"reasoning_content": text}), None), None),
                Ok(Step::Heartbeat) => yield Ok(Event::default().comment("")),
                Ok(Step::Finished { reason, usage }) => {
                    yield chunk(choice(json!({}), Some(reason)), None);
                    if with_usage {
                        yield chunk(Vec::new(), Some(usage));
                    }
                    break None;
                }
                Err(problem) => break Some(problem),
            }
        };
        if let Some(problem) = problem {
            let mut error = error_of(&problem);
            error["run_id"] = json!(run_id);
            yield Event::default().json_data(json!({"error": error}));
        }
        yield Ok(Event::default().data("[DONE]"));
    })
}

pub fn error_of(problem: &Problem) -> Value {
    let kind = if problem.status < 500 { "invalid_request_error" } else { "server_error" };
    json!({"message": problem.detail, "type": kind, "code": problem.code, "param": problem.field})
}

fn head(run_id: Uuid, model: String, object: &'static str) -> CompletionHead {
    CompletionHead {
        id: format!("chatcmpl-{run_id}"),
        object,
        created: chrono::Utc::now().timestamp(),
        model,
    }
}

impl Progress {
    fn new(feed: RunFeed, run_id: Uuid) -> Self {
        Self { feed, run_id, reply: Reply::default(), failure: None }
    }

    async fn next(&mut self, app: &App) -> Result<Step> {
        let item = app.grace_over.run_until_cancelled(self.feed.next()).await;
        let item = item.ok_or_else(|| self.cut_off("This API process is stopping"))?;
        let Item::Run(id, event) = item.ok_or_else(|| self.cut_off("Your access has ended"))? else {
            return Ok(Step::Heartbeat);
        };
        match event {
            RunEvent::ThinkingDelta { text } => Ok(Step::Thought(text)),
            RunEvent::Error(failure) => {
                self.failure = Some(failure);
                Ok(Step::Said(Effect::Continued))
            }
            RunEvent::Done { status: RunStatus::Succeeded, usage } => {
                let reason = if self.reply.is_incomplete { "length" } else { "stop" };
                Ok(Step::Finished { reason, usage: usage.into() })
            }
            RunEvent::Done { .. } => Err(self.not_succeeded()),
            event => Ok(Step::Said(self.reply.apply(id.position.attempt, &event))),
        }
    }

    fn cut_off(&self, why: &str) -> Problem {
        let run_id = self.run_id;
        let detail = format!("{why}, but run {run_id} goes on: follow it at /api/v1/runs/{run_id}/events.");
        Problem::new(StatusCode::SERVICE_UNAVAILABLE, "run_interrupted", detail)
    }

    fn not_succeeded(&self) -> Problem {
        let run_id = self.run_id;
        let Some(Failure { code, message }) = &self.failure else {
            return Problem::new(
                StatusCode::CONFLICT,
                "run_cancelled",
                format!("Run {run_id} was cancelled."),
            );
        };
        let detail = format!("Run {run_id} failed: {message}");
        match code {
            FailureCode::ContextOverflow => Problem::bad_request("context_length_exceeded", detail),
            _ => Problem::new(StatusCode::BAD_GATEWAY, "run_failed", detail),
        }
    }
}

impl From<Usage> for CompletionUsage {
    fn from(usage: Usage) -> Self {
        let (prompt_tokens, completion_tokens) = (usage.input_tokens, usage.output_tokens);
        Self { prompt_tokens, completion_tokens, total_tokens: prompt_tokens + completion_tokens }
    }
}
