//! Messages. They are appended by [`crate::runs`], and afterwards only ever marked.

use serde::Serialize;
use sqlx::types::Json;
use stoa_core::messages::{Attachment, Message, MessageRole, Origin, ToolCall, ToolReport};
use uuid::Uuid;

use crate::{Result, Store, search};

macro_rules! select_messages {
    ($rest:literal $(, $argument:expr)*) => {
        sqlx::query!(
            r#"SELECT id, number AS "number!", run_id, role AS "role: MessageRole", author_id, origin AS "origin: Origin",
                      text, reasoning, tool_calls AS "tool_calls: Json<Vec<ToolCall>>", tool_call_id, tool AS "tool: Json<ToolReport>",
                      attachments AS "attachments: Json<Vec<Attachment>>", native, summary, kept, incomplete, replaced,
                      created_at
               FROM messages "# + $rest
            $(, $argument)*
        )
        .map(|row| Message {
            id: row.id,
            number: row.number,
            run_id: row.run_id,
            role: row.role,
            author_id: row.author_id,
            origin: row.origin,
            text: row.text,
            reasoning: row.reasoning,
            tool_calls: row.tool_calls.0,
            tool_call_id: row.tool_call_id,
            tool: row.tool.map(|tool| tool.0),
            attachments: row.attachments.0,
            native: row.native,
            summary: row.summary,
            kept: row.kept,
            incomplete: row.incomplete,
            replaced: row.replaced,
            created_at: row.created_at,
        })
    };
}

/// Messages as one parameter, which `jsonb_populate_recordset(NULL::messages, …)` turns into rows.
pub(crate) fn as_rows<'a>(
    scope_id: Uuid,
    messages: impl IntoIterator<Item = &'a Message>,
) -> Json<Vec<Row<'a>>> {
    let row = |message: &'a Message| {
        let is_said = matches!(message.role, MessageRole::User | MessageRole::Assistant)
            && message.origin.is_none()
            && !message.replaced;
        let words = is_said.then(|| search::message_words(scope_id, &message.text)).flatten();
        Row { message, native: message.native.as_deref(), words }
    };
    Json(messages.into_iter().map(row).collect())
}

#[derive(Serialize)]
pub(crate) struct Row<'a> {
    #[serde(flatten)]
    message: &'a Message,
    native: Option<&'a str>,
    words: Option<String>,
}

/// The messages after this number, oldest first.
pub async fn after(store: &Store, session_id: Uuid, number: i32, limit: i64) -> Result<Vec<Message>> {
    let select = select_messages!(
        "WHERE session_id = $1 AND number > $2 AND NOT replaced ORDER BY number LIMIT $3",
        session_id,
        number,
        limit
    );
    Ok(select.fetch_all(store.pool()).await?)
}

/// What a run works from, oldest first: its own messages, and the earlier ones that no summary stands for.
pub async fn in_context(store: &Store, session_id: Uuid, run_id: Uuid) -> Result<Vec<Message>> {
    let select = select_messages!(
        "WHERE session_id = $1 AND NOT replaced AND number >= least(
             (SELECT first.number FROM jobs JOIN messages first ON first.id = message_id WHERE jobs.id = $2),
             coalesce((
                 SELECT (SELECT number FROM messages WHERE session_id = $1 AND number <= last.number AND NOT replaced
                         ORDER BY number DESC OFFSET greatest(last.kept, 0) LIMIT 1)
                 FROM messages last WHERE session_id = $1 AND summary AND NOT replaced ORDER BY number DESC LIMIT 1), 0))
         ORDER BY number",
        session_id,
        run_id
    );
    store.turn_pool().run(async |connection| Ok(select.fetch_all(connection).await?)).await
}

/// Like [`after`], with the replaced ones too.
pub async fn all_after(store: &Store, session_id: Uuid, number: i32, limit: i64) -> Result<Vec<Message>> {
    let select = select_messages!(
        "WHERE session_id = $1 AND number > $2 ORDER BY number LIMIT $3",
        session_id,
        number,
        limit
    );
    Ok(select.fetch_all(store.pool()).await?)
}

/// The last thing that a person said.
pub async fn last_request(store: &Store, session_id: Uuid) -> Result<Option<Message>> {
    let select = select_messages!(
        "WHERE session_id = $1 AND number IS NOT NULL AND role = 'user' AND origin IS NULL AND NOT replaced
         ORDER BY number DESC LIMIT 1",
        session_id
    );
    Ok(select.fetch_optional(store.pool()).await?)
}

/// Takes the messages from this number on out of the conversation, and returns the last one's number.
/// The session must be locked and idle.
pub(crate) async fn replace_from(
    connection: &mut sqlx::PgConnection,
    session_id: Uuid,
    number: i32,
) -> Result<Option<i32>> {
    let update = sqlx::query_scalar!(
        "WITH session AS (
             UPDATE sessions SET context_tokens = NULL, todos = CASE WHEN $2 > 0 AND NOT EXISTS (
                 SELECT FROM messages WHERE session_id = $1 AND number >= $2 AND NOT replaced AND tool ->> 'name' = 'todo') THEN todos END
             WHERE id = $1
         ), marked AS (
             UPDATE messages SET replaced = true, words = NULL WHERE session_id = $1 AND number >= $2 AND NOT replaced
             RETURNING number
         )
         SELECT max(number) FROM marked",
        session_id,
        number
    );
    Ok(update.fetch_one(connection).await?)
}

/// The messages before this number, newest first.
pub async fn before(store: &Store, session_id: Uuid, number: i32, limit: i64) -> Result<Vec<Message>> {
    let select = select_messages!(
        "WHERE session_id = $1 AND number < $2 AND NOT replaced ORDER BY number DESC LIMIT $3",
        session_id,
        number,
        limit
    );
    Ok(select.fetch_all(store.pool()).await?)
}

pub async fn get(store: &Store, session_id: Uuid, id: Uuid) -> Result<Option<Message>> {
    let select = select_messages!("WHERE session_id = $1 AND id = $2 AND number IS NOT NULL", session_id, id);
    Ok(select.fetch_optional(store.pool()).await?)
}

/// A run's messages up to and including this number, oldest first.
pub async fn of_run(store: &Store, session_id: Uuid, run_id: Uuid, through: i32) -> Result<Vec<Message>> {
    let select = select_messages!(
        "WHERE session_id = $1 AND run_id = $2 AND number <= $3
           AND number >= (SELECT first.number FROM jobs JOIN messages first ON first.id = message_id WHERE jobs.id = $2)
         ORDER BY number",
        session_id,
        run_id,
        through
    );
    Ok(select.fetch_all(store.pool()).await?)
}
