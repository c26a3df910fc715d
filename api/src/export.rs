//! A whole session as one document, streamed so that its size does not matter.

use axum::body::Body;
use axum::extract::State;
use axum::http::header;
use axum::response::IntoResponse;
use futures::{Stream, TryStreamExt};
use serde::{Deserialize, Serialize};
use stoa_core::messages::Message;
use stoa_core::sessions::Session;
use stoa_store::messages;
use utoipa::{IntoParams, ToSchema};
use uuid::Uuid;

use crate::App;
use crate::access::Readable;
use crate::extract::Query;

const MESSAGES_AT_A_TIME: i64 = 100;

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum ExportFormat {
    Json,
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
    messages: Vec<Message>,
}

/// A session with all its messages, uncut.
#[utoipa::path(get, path = "/sessions/{id}/export", tag = "sessions", params(("id" = Uuid, Path), ExportOptions),
    responses((status = OK, body = Export)))]
pub async fn export_session(
    State(app): State<App>,
    session: Readable<Session>,
    Query(options): Query<ExportOptions>,
) -> impl IntoResponse {
    let ExportFormat::Json = options.format.unwrap_or(ExportFormat::Json);
    let disposition = format!("attachment; filename=\"stoa-{}.json\"", session.row.id);
    let headers =
        [(header::CONTENT_TYPE, "application/json".to_owned()), (header::CONTENT_DISPOSITION, disposition)];
    let body = as_json(app, session.row).inspect_err(|error| tracing::error!(%error, "an export broke off"));
    (headers, Body::from_stream(body))
}

fn as_json(app: App, session: Session) -> impl Stream<Item = anyhow::Result<String>> {
    async_stream::try_stream! {
        let messages = whole_messages(app, session.id);
        let without_messages = serde_json::to_string(&Export { session, messages: Vec::new() })?;
        yield without_messages.trim_end_matches("]}").to_owned();
        let mut separator = "\n";
        for await message in messages {
            let json = serde_json::to_string(&message?)?;
            yield format!("{separator}{json}");
            separator = ",\n";
        }
        yield "\n]}\n".to_owned();
    }
}

fn whole_messages(app: App, session_id: Uuid) -> impl Stream<Item = anyhow::Result<Message>> {
    async_stream::try_stream! {
        let mut after = 0;
        loop {
            let page = messages::after(&app.store, session_id, after, MESSAGES_AT_A_TIME).await?;
            let Some(last) = page.last() else { break };
            after = last.number;
            for mut message in page {
                if message.was_cut() {
                    message.text = tokio::fs::read_to_string(app.store.volume.session_file(session_id, message.id)).await?;
                }
                yield message;
            }
        }
    }
}
