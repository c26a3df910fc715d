//! OpenAI's protocol, for tools that know no other. Each call is an ordinary run in a new session.

mod answer;
mod reply;
mod request;

use axum::body::Body;
use axum::extract::State;
use axum::http::{HeaderMap, HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};
use serde::Serialize;
use serde_json::json;
use stoa_core::access::{Action, Scope};
use stoa_core::messages::Attachment;
use stoa_core::profiles::{DEFAULT_PROFILE, Profile};
use stoa_core::sessions::SessionKind;
use stoa_store::profiles;
use stoa_store::redis::Channel;
use stoa_store::runs::{self, Accepted, Idempotency, NewRun, Target};
use stoa_store::volume::blocking;
use utoipa::ToSchema;
use uuid::Uuid;

use self::answer::{Completion, CompletionChunk};
use self::request::{CompletionRequest, Conversation};
use crate::App;
use crate::access::Caller;
use crate::events::{Follower, RunFeed};
use crate::extract::{IdempotencyKey, Json};
use crate::problem::{Problem, Result};

/// The name of the built-in profile, which no other can have.
const DEFAULT_MODEL: &str = stoa_core::profiles::DEFAULT_NAME;

#[derive(Serialize, ToSchema)]
pub struct OpenAiModels {
    object: &'static str,
    data: Vec<OpenAiModel>,
}

#[derive(Serialize, ToSchema)]
pub struct OpenAiModel {
    id: String,
    object: &'static str,
    created: i64,
    owned_by: &'static str,
}

/// The profiles that can be named as `model`: your own and the team's.
#[utoipa::path(get, path = "/models", tag = "openai", responses((status = OK, body = OpenAiModels)))]
pub async fn list_openai_models(State(app): State<App>, caller: Caller) -> Result<Json<OpenAiModels>> {
    let model = |profile: Profile| OpenAiModel {
        id: profile.name,
        object: "model",
        created: profile.created_at.timestamp(),
        owned_by: "stoa",
    };
    Ok(Json(OpenAiModels {
        object: "list",
        data: named_profiles(&app, caller).await?.into_iter().map(model).collect(),
    }))
}

/// One's own hide the team's of the same name.
async fn named_profiles(app: &App, caller: Caller) -> Result<Vec<Profile>> {
    let mut all =
        profiles::list(&app.store, &[Scope::user(caller.actor.id), Scope::TEAM], None, i64::MAX).await?;
    all.sort_by_key(|it| (!it.is_default, it.name.clone(), it.scope == Scope::TEAM));
    all.dedup_by(|later, earlier| later.name == earlier.name);
    Ok(all)
}

async fn profile_named(app: &App, caller: Caller, name: &str) -> Result<Uuid> {
    if name == DEFAULT_MODEL {
        return Ok(DEFAULT_PROFILE);
    }
    let found = named_profiles(app, caller).await?.into_iter().find(|profile| profile.name == name);
    found.map(|profile| profile.id).ok_or_else(|| {
        let detail = format!("There is no profile of this name. The default one is \"{DEFAULT_MODEL}\".");
        Problem::new(StatusCode::NOT_FOUND, "model_not_found", detail).about("model")
    })
}

/// Run the agent on a conversation, in a new session of kind `api`.
///
/// The run goes on if you disconnect. The `X-Stoa-Run-Id` and `X-Stoa-Session-Id` headers name it.
#[utoipa::path(post, path = "/chat/completions", tag = "openai", params(IdempotencyKey),
    request_body = CompletionRequest,
    responses((status = OK, content((Completion = "application/json"), (CompletionChunk = "text/event-stream")))))]
pub async fn create_chat_completion(
    State(app): State<App>,
    caller: Caller,
    key: IdempotencyKey,
    headers: HeaderMap,
    Json(request): Json<CompletionRequest>,
) -> Result<Response> {
    let (model, profile_id) = (request.model.clone(), profile_named(&app, caller, &request.model).await?);
    let (streams, with_usage) = (request.streams(), request.wants_usage_chunk());
    // OpenAI's clients send a request again when its connection breaks before the answer begins, with no
    // key but with this count. A streamed answer begins at once.
    let tries_before = headers.get("x-stainless-retry-count").filter(|_| !streams);
    let idempotency = match tries_before {
        Some(_) => Some(key.remember((&model, &request.messages))?),
        None => key.for_request((&model, &request.messages))?,
    };
    let is_remembered = idempotency.as_ref().is_some_and(|it| it.key.is_none());
    let earlier = match &idempotency {
        Some(it) if is_remembered && tries_before.is_some_and(|count| count != "0") => {
            runs::unanswered(&app.store, caller.actor.id, &it.request_hash).await?
        }
        _ => None,
    };
    let (feed, accepted) = match earlier {
        Some(accepted) => (rejoin(&app, caller, &accepted).await?, accepted),
        None => start(&app, caller, profile_id, request.into_conversation()?, idempotency).await?,
    };

    let mut response = if streams {
        answer::streamed(&app, feed, accepted.run_id, model, with_usage)
    } else {
        answer::whole(&app, feed, accepted.run_id, model).await.into_response()
    };
    if is_remembered && !app.grace_over.is_cancelled() {
        runs::mark_answered(&app.store, accepted.run_id).await?;
    }
    for (name, id) in [("x-stoa-run-id", accepted.run_id), ("x-stoa-session-id", accepted.session_id)] {
        response.headers_mut().insert(name, id.to_string().try_into().map_err(Problem::internal)?);
    }
    // OpenAI's clients repeat a failed request by themselves, which would do the run's work again.
    response.headers_mut().insert("x-should-retry", HeaderValue::from_static("false"));
    Ok(response)
}

async fn start(
    app: &App,
    caller: Caller,
    profile_id: Uuid,
    conversation: Conversation,
    idempotency: Option<Idempotency>,
) -> Result<(RunFeed, Accepted)> {
    let Conversation { history, message, images } = conversation;
    let (session_id, scope) = (Uuid::now_v7(), Scope::user(caller.actor.id));
    save_images(app, session_id, images).await?;
    // Listening from before the run exists spares reading its log.
    let listener = app.hub.listen([Channel::Session(session_id)]).await;
    let target = Target::New { kind: SessionKind::Api, profile_id, history };
    let run = NewRun { target, idempotency, ..NewRun::of(caller.actor.id, session_id, scope, message) };
    let accepted = crate::runs::accept(app, run).await?;
    if accepted.repeated {
        app.store.volume.discard(vec![session_id], Vec::new()).await;
        return Ok((rejoin(app, caller, &accepted).await?, accepted));
    }
    Ok((RunFeed::new(app, caller, scope, listener, Follower::new(accepted.run_id, session_id)), accepted))
}

/// Its session may have been moved since.
async fn rejoin(app: &App, caller: Caller, accepted: &Accepted) -> Result<RunFeed> {
    Ok(RunFeed::resume(app, caller, &caller.load(&app.store, accepted.run_id, Action::Read).await?, None)
        .await)
}

async fn save_images(app: &App, session_id: Uuid, images: Vec<(Attachment, Vec<u8>)>) -> Result<()> {
    for (attachment, bytes) in images {
        let volume = app.store.volume.clone();
        let saved = blocking(move || volume.save_attachment(session_id, &attachment, &bytes)).await;
        saved.map_err(|error| Problem::file("image", error.into()))?;
    }
    Ok(())
}

/// A problem from these routes has OpenAI's `error` member too, which is where its clients look.
pub async fn add_openai_error(mut response: Response) -> Response {
    if let Some(problem) = response.extensions().get::<Problem>() {
        let mut document = json!(problem);
        document["error"] = answer::error_of(problem);
        response.headers_mut().remove(header::CONTENT_LENGTH);
        *response.body_mut() = Body::from(document.to_string());
    }
    response
}
