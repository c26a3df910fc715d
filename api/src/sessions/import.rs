//! Reading a JSON export back in, as a new chat.

use axum::extract::State;
use axum::http::StatusCode;
use base64::Engine;
use base64::engine::general_purpose::STANDARD as BASE64;
use chrono::{DateTime, Datelike, Utc};
use serde::Deserialize;
use stoa_core::access::{Action, Scope};
use stoa_core::messages::{
    Attachment, MAX_RESULT_BYTES, Message, MessageRole, Origin, ToolCall, ToolReport, cut_for_model,
};
use stoa_core::sessions::{Session, title_from};
use stoa_core::workspaces::safe_file_name;
use stoa_store::sessions::{self, NewSession};
use stoa_store::volume::{Volume, blocking};
use utoipa::{IntoParams, ToSchema};
use uuid::Uuid;

use crate::access::Caller;
use crate::extract::{Json, Query, label};
use crate::problem::{Problem, Result};
use crate::{App, attachments};

const MAX_BYTES: u64 = 100_000_000;

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Destination {
    /// Without it the chat is private.
    project_id: Option<Uuid>,
}

/// The parts of an export that are read. Ids, usage and other people's names belong to where it came from.
#[derive(Deserialize, ToSchema)]
pub struct SessionImport {
    title: Option<String>,
    messages: Vec<ImportedMessage>,
}

#[derive(Deserialize, ToSchema)]
struct ImportedMessage {
    role: MessageRole,
    /// Kept if it is you.
    author_id: Option<Uuid>,
    origin: Option<Origin>,
    text: String,
    reasoning: Option<String>,
    tool_calls: Option<Vec<ToolCall>>,
    tool_call_id: Option<String>,
    #[schema(value_type = Option<Object>)]
    tool: Option<ToolReport>,
    attachments: Option<Vec<ImportedAttachment>>,
    summary: Option<bool>,
    kept: Option<u16>,
    incomplete: Option<bool>,
    replaced: Option<bool>,
    created_at: Option<DateTime<Utc>>,
}

#[derive(Deserialize, ToSchema)]
struct ImportedAttachment {
    name: String,
    /// In base64. Without it only the name is kept.
    data: Option<String>,
}

/// Make a chat from a JSON export, of up to 100 MB.
#[utoipa::path(post, path = "/sessions/import", tag = "sessions", params(Destination), request_body = SessionImport,
    responses((status = CREATED, body = Session)))]
pub async fn import_session(
    State(app): State<App>,
    caller: Caller,
    Query(destination): Query<Destination>,
    Json(import): Json<SessionImport, MAX_BYTES>,
) -> Result<(StatusCode, Json<Session>)> {
    let scope = Scope::of(caller.actor.id, destination.project_id);
    caller.check(&app.store, scope, Action::Write, "project").await?;
    let title = import.title.filter(|title| !title.trim().is_empty());
    let title = title.or_else(|| title_from(&import.messages.first()?.text));
    let mut new = NewSession {
        title: title.map(|it| label("title", &it)).transpose()?,
        ..NewSession::empty(caller.actor.id, scope)
    };

    let (volume, session_id) = (app.store.volume.clone(), new.id);
    let created = async {
        let convert = move |(message, number): (ImportedMessage, i32)| {
            message.convert(&volume, session_id, caller.actor.id, number)
        };
        new.messages =
            blocking(|| import.messages.into_iter().zip(1..).map(convert).collect::<Result<_>>()).await?;
        Ok(sessions::create(&app.store, &new).await?)
    };
    let created: Result<Session> = created.await;
    // After an outage the session may exist although no answer came.
    if created.as_ref().is_err_and(|problem| problem.status != StatusCode::SERVICE_UNAVAILABLE) {
        app.store.volume.discard(vec![session_id], Vec::new()).await;
    }
    Ok((StatusCode::CREATED, Json(created?)))
}

impl ImportedMessage {
    fn convert(self, volume: &Volume, session_id: Uuid, importer: Uuid, number: i32) -> Result<Message> {
        let field = |name| format!("messages[{}].{name}", number - 1);
        if self.created_at.is_some_and(|time| !(1..=9999).contains(&time.year())) {
            return Err(Problem::invalid(&field("created_at"), "must be in the years 1 to 9999"));
        }
        let blank = Message::new(self.role, self.text);
        let mut message = Message {
            number,
            // A command's note is known by having an author.
            author_id: self
                .author_id
                .filter(|id| *id == importer || self.role == MessageRole::System)
                .map(|_| importer),
            origin: self.origin,
            reasoning: self.reasoning,
            tool_calls: self.tool_calls.unwrap_or_default(),
            tool_call_id: self.tool_call_id,
            tool: self.tool.map(|tool| ToolReport {
                output_bytes: None,
                // A file must not be able to say that someone else allowed something.
                verdict: tool.verdict.clone().filter(|verdict| verdict.user_id == importer),
                ..tool
            }),
            summary: self.summary.unwrap_or_default(),
            kept: self.kept.unwrap_or_default().into(),
            incomplete: self.incomplete.unwrap_or_default(),
            replaced: self.replaced.unwrap_or_default(),
            created_at: self.created_at.unwrap_or(blank.created_at),
            ..blank
        };
        if let Some(cut) =
            cut_for_model(&message.text, MAX_RESULT_BYTES).filter(|_| message.role == MessageRole::Tool)
        {
            let whole = std::mem::replace(&mut message.text, cut);
            volume.save_output(session_id, message.id, &whole)?;
            message.tool.get_or_insert_default().output_bytes = Some(whole.len() as u64);
        }
        for ImportedAttachment { name, data } in self.attachments.into_iter().flatten() {
            let bytes = data.map(|data| BASE64.decode(data)).transpose();
            let bytes = bytes
                .map_err(|_| Problem::invalid(&field("attachments"), "must have their data in base64"))?;
            let content = bytes.as_deref().unwrap_or_default();
            let attachment = Attachment {
                id: Uuid::now_v7(),
                name: safe_file_name(&name),
                media_type: attachments::media_type(&name, content),
                bytes: content.len() as u64,
            };
            if bytes.is_some() {
                volume.save_attachment(session_id, &attachment, content)?;
            }
            message.attachments.push(attachment);
        }
        Ok(message)
    }
}
