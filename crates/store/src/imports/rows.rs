//! A conversation's messages as rows. They go as arrays, which Postgres reads much faster than JSON.

use aws_lc_rs::digest::{Context, SHA256};
use chrono::{DateTime, Utc};
use sqlx::PgConnection;
use stoa_core::imports::SourceMessage;
use stoa_core::messages::{MessageRole, ToolOutcome, ToolReport};
use uuid::Uuid;

use crate::volume::blocking;
use crate::{Result, search};

pub const FINGERPRINT_BYTES: usize = 8;
const AT_A_TIME: usize = 1_000;

/// Times are left out, since exports round them.
pub fn fingerprints(messages: &[SourceMessage]) -> Vec<u8> {
    let mut all = Vec::with_capacity(messages.len() * FINGERPRINT_BYTES);
    for message in messages {
        let mut hash = Context::new(&SHA256);
        hash.update(&[message.role as u8, message.summary_keeps.is_some().into()]);
        let calls = message.tool_calls.iter().flat_map(|call| [&call.id, &call.name, &call.arguments]);
        let answered = message.result.iter().flat_map(|result| &result.call_id);
        for part in [&message.text].into_iter().chain(&message.reasoning).chain(calls).chain(answered) {
            hash.update(part.as_bytes());
            hash.update(&[0]);
        }
        all.extend(&hash.finish().as_ref()[..FINGERPRINT_BYTES]);
    }
    all
}

#[derive(Default)]
struct Columns {
    ids: Vec<Uuid>,
    roles: Vec<String>,
    texts: Vec<String>,
    reasonings: Vec<Option<String>>,
    calls: Vec<String>,
    answered: Vec<Option<String>>,
    reports: Vec<Option<String>>,
    kept: Vec<Option<i32>>,
    words: Vec<Option<String>>,
    times: Vec<DateTime<Utc>>,
}

impl Columns {
    fn add(mut self, scope_id: Uuid, message: SourceMessage) -> Self {
        let is_said = matches!(message.role, MessageRole::User | MessageRole::Assistant);
        let report = message.result.as_ref().map(|result| ToolReport {
            name: result.name.clone(),
            outcome: if result.failed { ToolOutcome::Failed } else { ToolOutcome::Succeeded },
            exit_code: result.exit_code,
            ..ToolReport::default()
        });
        self.ids.push(Uuid::now_v7());
        self.roles.push(message.role.to_string());
        self.words.push(is_said.then(|| search::message_words(scope_id, &message.text)).flatten());
        self.texts.push(message.text);
        self.reasonings.push(message.reasoning);
        self.calls.push(serde_json::to_string(&message.tool_calls).unwrap_or_default());
        self.answered.push(message.result.and_then(|result| result.call_id));
        self.reports.push(report.and_then(|report| serde_json::to_string(&report).ok()));
        self.kept.push(message.summary_keeps.map(|count| count.min(u16::MAX.into()) as i32));
        self.times.push(message.created_at);
        self
    }
}

/// Stores messages after the `present` that the session has.
pub async fn insert(
    connection: &mut PgConnection,
    (session_id, scope_id, author_id): (Uuid, Uuid, Uuid),
    messages: Vec<SourceMessage>,
    mut present: usize,
) -> Result<()> {
    let mut rest = messages.into_iter();
    loop {
        let some = Vec::from_iter(rest.by_ref().take(AT_A_TIME));
        if some.is_empty() {
            return Ok(());
        }
        let gather =
            move || some.into_iter().fold(Columns::default(), |columns, it| columns.add(scope_id, it));
        let columns = blocking(move || std::io::Result::Ok(gather())).await?;
        sqlx::query!(
            "INSERT INTO messages (id, session_id, number, role, author_id, text, reasoning, tool_calls, tool_call_id, tool,
                                   attachments, summary, kept, words, created_at)
             SELECT id, $1, $2::int + place, role, CASE WHEN role = 'user' AND kept IS NULL THEN $3::uuid END, text, reasoning,
                    calls::jsonb, answered, report::jsonb, '[]', kept IS NOT NULL, coalesce(kept, 0), words::tsvector, at
             FROM unnest($4::uuid[], $5::text[], $6::text[], $7::text[], $8::text[], $9::text[], $10::text[], $11::int[],
                         $12::text[], $13::timestamptz[])
                  WITH ORDINALITY m (id, role, text, reasoning, calls, answered, report, kept, words, at, place)",
            session_id,
            present as i32,
            author_id,
            &columns.ids,
            &columns.roles,
            &columns.texts,
            &columns.reasonings as _,
            &columns.calls,
            &columns.answered as _,
            &columns.reports as _,
            &columns.kept as _,
            &columns.words as _,
            &columns.times,
        )
        .execute(&mut *connection)
        .await?;
        present += columns.ids.len();
    }
}
