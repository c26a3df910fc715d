//! A session's messages: reading them, and sending one.

use std::fs::File;
use std::str::FromStr;

use axum::extract::State;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use serde::{Deserialize, Serialize};
use stoa_core::messages::{Message, MessageRole};
use stoa_core::runs::{FailureCode, Opening, Run};
use stoa_core::sessions::Session;
use stoa_store::runs::{Idempotency, NewRun, Target};
use stoa_store::volume::blocking;
use stoa_store::{messages, runs};
use utoipa::{IntoParams, ToSchema};
use uuid::Uuid;

use crate::access::{Caller, Readable, Writable};
use crate::extract::{IdempotencyKey, Json, Paging, PathId, Query};
use crate::problem::{Problem, Result};
use crate::{App, attachments, downloads};

const MAX_ATTACHMENTS: usize = 20;

#[derive(Default, Serialize, Deserialize, ToSchema)]
pub struct NewMessage {
    /// It may be empty only beside an attachment.
    pub text: String,
    /// Up to 20 of this session's attachments.
    #[serde(default)]
    pub attachment_ids: Vec<Uuid>,
    /// Join the run that is under way at its next step, and do not wait for its end.
    #[serde(default)]
    pub steers: bool,
    /// To retry, or to edit and send again: the user message whose place this takes. All that follows
    /// it leaves the conversation too. The session must have no unfinished run.
    pub replaces: Option<Uuid>,
    /// With `replaces`: the number of the last message that you have seen. If there are later ones, nothing is replaced.
    pub last_seen: Option<i32>,
}

#[derive(Serialize, ToSchema)]
pub struct Sent {
    pub run_id: Uuid,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Around {
    /// Without a cursor: the page that has the message of this number in its middle.
    around: Option<i32>,
}

#[derive(Serialize, ToSchema)]
pub struct MessagePage {
    /// Oldest first.
    items: Vec<Message>,
    /// Leads to older messages. Null if there are none.
    next_cursor: Option<String>,
    /// Leads to newer messages. Null if there are none.
    newer_cursor: Option<String>,
    /// The runs that these messages belong to.
    runs: Vec<Run>,
}

enum Cursor {
    Before(i32),
    After(i32),
}

impl FromStr for Cursor {
    type Err = std::num::ParseIntError;

    fn from_str(cursor: &str) -> Result<Self, Self::Err> {
        cursor
            .strip_prefix("after")
            .map_or_else(|| cursor.parse().map(Self::Before), |it| it.parse().map(Self::After))
    }
}

/// A page of a session's messages, oldest first: the newest page, unless you ask for another.
#[utoipa::path(get, path = "/sessions/{id}/messages", tag = "sessions", params(("id" = Uuid, Path), Paging, Around),
    responses((status = OK, body = MessagePage)))]
pub async fn list_messages(
    State(app): State<App>,
    session: Readable<Session>,
    paging: Paging,
    Query(Around { around }): Query<Around>,
) -> Result<Json<MessagePage>> {
    let (store, id, limit) = (&app.store, session.row.id, paging.limit());
    // The page is cut from both sides of one number, which belongs to the older side.
    let (last_older, wanted_older) = match (paging.cursor()?, around) {
        (Some(Cursor::Before(number)), _) => (number.saturating_sub(1), limit),
        (Some(Cursor::After(number)), _) => (number, 0),
        (None, Some(number)) => (number, limit.div_ceil(2)),
        (None, None) => (i32::MAX, limit),
    };
    let mut older =
        messages::before(store, id, last_older.saturating_add(1), wanted_older as i64 + 1).await?;
    let has_older = older.len() > wanted_older;
    older.truncate(wanted_older);
    let wanted_newer = limit - wanted_older;
    let mut newer = match last_older {
        i32::MAX => Vec::new(),
        _ => messages::after(store, id, last_older, wanted_newer as i64 + 1).await?,
    };
    let has_newer = newer.len() > wanted_newer;
    newer.truncate(wanted_newer);

    let items: Vec<Message> = older.into_iter().rev().chain(newer).collect();
    let mut run_ids: Vec<Uuid> = items.iter().filter_map(|message| message.run_id).collect();
    run_ids.dedup();
    Ok(Json(MessagePage {
        next_cursor: items.first().filter(|_| has_older).map(|first| first.number.to_string()),
        newer_cursor: items.last().filter(|_| has_newer).map(|last| format!("after{}", last.number)),
        runs: runs::with_ids(store, &run_ids).await?,
        items,
    }))
}

/// Send a message. Its run starts once the session's earlier runs have ended.
///
/// The text goes to the agent as it is. Slash commands have a route of their own.
#[utoipa::path(post, path = "/sessions/{id}/messages", tag = "sessions", params(("id" = Uuid, Path), IdempotencyKey),
    request_body = NewMessage, responses((status = ACCEPTED, body = Sent)))]
pub async fn send_message(
    State(app): State<App>,
    session: Writable<Session>,
    key: IdempotencyKey,
    Json(new): Json<NewMessage>,
) -> Result<(StatusCode, Json<Sent>)> {
    let idempotency = key.for_request((session.row.id, &new))?;
    Ok((
        StatusCode::ACCEPTED,
        Json(Sent { run_id: send(&app, session.caller, &session.row, new, idempotency).await? }),
    ))
}

/// For a session that the caller may write to. Returns the run's id.
pub async fn send(
    app: &App,
    caller: Caller,
    session: &Session,
    new: NewMessage,
    idempotency: Option<Idempotency>,
) -> Result<Uuid> {
    crate::sessions::refuse_subagent(session)?;
    if new.text.trim().is_empty() && new.attachment_ids.is_empty() {
        return Err(Problem::invalid("text", "must not be empty"));
    }
    if new.attachment_ids.len() > MAX_ATTACHMENTS {
        return Err(Problem::invalid("attachment_ids", format!("may name at most {MAX_ATTACHMENTS} files")));
    }
    let mut message = Message::new(MessageRole::User, new.text);
    for id in new.attachment_ids {
        message.attachments.push(attachments::open(app, session.id, id).await?.0);
    }
    let mut opening = None;
    let target = match new.replaces {
        None => Target::Existing { steers: new.steers },
        Some(id) => match load(app, session, id).await? {
            old if old.role == MessageRole::User => {
                // Words that are only sent again are still their author's.
                if (&old.text, &old.attachments) == (&message.text, &message.attachments) {
                    (message.author_id, message.origin) = (old.author_id, old.origin);
                }
                opening = opening_again(app, caller, session, &old, &message.text).await?;
                let goal_turns =
                    session.goal.as_ref().filter(|goal| goal.text == old.text).map(|goal| goal.max_turns);
                Target::Replacing { from: old.number, last_seen: new.last_seen, goal_turns }
            }
            _ => return Err(Problem::invalid("replaces", "must name a user's message")),
        },
    };
    let run = NewRun {
        target,
        opening,
        idempotency,
        ..NewRun::of(caller.actor.id, session.id, session.scope(), message)
    };
    Ok(crate::runs::accept(app, run).await?.run_id)
}

/// A command that is sent again, edited or not, is still a command.
async fn opening_again(
    app: &App,
    caller: Caller,
    session: &Session,
    old: &Message,
    text: &str,
) -> Result<Option<Opening>> {
    let Some(run_id) = old.run_id.filter(|_| old.text.starts_with('/')) else { return Ok(None) };
    if runs::get(&app.store, run_id).await?.is_some_and(|run| run.error_code == Some(FailureCode::Skipped)) {
        return Err(Problem::invalid(
            "replaces",
            "names a command that was skipped, because the one before it failed. Type the chain again",
        ));
    }
    match runs::opening_of(&app.store, run_id).await? {
        Some(_) if text != old.text => crate::commands::opening_of(app, caller, session, text).await,
        same => Ok(same),
    }
}

/// The whole text of a message, where a tool's result was cut for the model.
#[utoipa::path(get, path = "/sessions/{id}/messages/{message_id}/output", tag = "sessions",
    params(("id" = Uuid, Path), ("message_id" = Uuid, Path)), responses((status = OK, body = String)))]
pub async fn read_output(
    State(app): State<App>,
    session: Readable<Session>,
    PathId(message_id): PathId<1>,
) -> Result<Response> {
    let message = load(&app, &session.row, message_id).await?;
    if !message.was_cut() {
        return Ok(message.text.into_response());
    }
    let path = app.store.volume.output(session.row.id, message.id);
    let file = blocking(|| File::open(path)).await.map_err(|error| Problem::file("output", error.into()))?;
    downloads::serve(file, "text/plain").await
}

pub async fn load(app: &App, session: &Session, id: Uuid) -> Result<Message> {
    messages::get(&app.store, session.id, id).await?.ok_or(Problem::not_found("message"))
}
