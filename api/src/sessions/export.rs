//! A whole session as one document, streamed so that its size does not matter.

use axum::body::Body;
use axum::extract::State;
use axum::http::header;
use axum::response::{IntoResponse, Response};
use base64::Engine;
use base64::engine::general_purpose::STANDARD as BASE64;
use futures::{Stream, StreamExt, TryStreamExt};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use stoa_core::messages::Message;
use stoa_core::sessions::Session;
use stoa_core::transcript;
use stoa_store::messages;
use utoipa::{IntoParams, ToSchema};
use uuid::Uuid;

use crate::access::Readable;
use crate::extract::Query;
use crate::{App, downloads};

const MESSAGES_AT_A_TIME: i64 = 100;
/// With more, an export could not be imported again.
const ATTACHMENT_BYTES: u64 = 50_000_000;

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum ExportFormat {
    Json,
    #[serde(alias = "md")]
    Markdown,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct ExportOptions {
    /// `json` unless given.
    format: Option<ExportFormat>,
}

#[derive(Serialize, ToSchema)]
pub struct Export {
    #[serde(flatten)]
    session: Session,
    /// Replaced ones too. Up to 50 MB of attachments have their bytes as `data`, in base64.
    messages: Vec<Message>,
}

/// A session with all its messages, uncut.
#[utoipa::path(get, path = "/sessions/{id}/export", tag = "sessions", params(("id" = Uuid, Path), ExportOptions),
    responses((status = OK, content((Export = "application/json"), (String = "text/markdown")))))]
pub async fn export_session(
    State(app): State<App>,
    session: Readable<Session>,
    Query(options): Query<ExportOptions>,
) -> Response {
    let name = session.row.title.as_deref().unwrap_or("Chat").replace(['/', '\\'], "-");
    let (media_type, extension, pieces) = match options.format.unwrap_or(ExportFormat::Json) {
        ExportFormat::Json => ("application/json", "json", as_json(app, session.row).boxed()),
        ExportFormat::Markdown => {
            ("text/markdown; charset=utf-8", "md", as_markdown(app, &session.row).boxed())
        }
    };
    let body = Body::from_stream(pieces.inspect_err(|error| tracing::error!(%error, "an export broke off")));
    downloads::saved_as(
        &format!("{name}.{extension}"),
        ([(header::CONTENT_TYPE, media_type)], body).into_response(),
    )
}

fn as_markdown(app: App, session: &Session) -> impl Stream<Item = anyhow::Result<String>> + use<> {
    let messages = whole_messages(app, session.id).map_ok(|message| transcript::message(&message));
    futures::stream::iter([Ok(transcript::heading(session))]).chain(messages)
}

fn as_json(app: App, session: Session) -> impl Stream<Item = anyhow::Result<String>> {
    async_stream::try_stream! {
        let session_id = session.id;
        let without_messages = serde_json::to_string(&Export { session, messages: Vec::new() })?;
        yield without_messages.trim_end_matches("]}").to_owned();
        let (mut separator, mut room) = ("\n", ATTACHMENT_BYTES);
        for await message in whole_messages(app.clone(), session_id) {
            let json = with_data(&app, session_id, message?, &mut room).await;
            yield format!("{separator}{json}");
            separator = ",\n";
        }
        yield "\n]}\n".to_owned();
    }
}

async fn with_data(app: &App, session_id: Uuid, message: Message, room: &mut u64) -> Value {
    let mut json = json!(message);
    for (at, attachment) in message.attachments.iter().enumerate() {
        if attachment.bytes <= *room
            && let Ok(bytes) = tokio::fs::read(app.store.volume.attachment(session_id, attachment)).await
        {
            *room -= attachment.bytes;
            json["attachments"][at]["data"] = BASE64.encode(bytes).into();
        }
    }
    json
}

fn whole_messages(app: App, session_id: Uuid) -> impl Stream<Item = anyhow::Result<Message>> {
    async_stream::try_stream! {
        let mut after = 0;
        loop {
            let page = messages::all_after(&app.store, session_id, after, MESSAGES_AT_A_TIME).await?;
            let Some(last) = page.last() else { break };
            after = last.number;
            for mut message in page {
                if message.was_cut() {
                    message.text = tokio::fs::read_to_string(app.store.volume.output(session_id, message.id)).await?;
                }
                yield message;
            }
        }
    }
}
