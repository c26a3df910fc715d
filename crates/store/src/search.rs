//! The search index.
//!
//! A message's words are stored with a mark of their scope in front. So a search reads only the entries
//! of the scopes that it covers, however common its words are elsewhere. The mark is short and not
//! unique, and so is never what grants access. Titles are few, and are read without an index.

use chrono::{DateTime, Utc};
use sqlx::PgConnection;
use stoa_core::access::Scope;
use stoa_core::messages::MessageRole;
use stoa_core::search::{INDEXED_BYTES, Query, index_words};
use uuid::Uuid;

use crate::{Result, Store};

const NEWEST_TRIED_FIRST: i64 = 1_000;

/// The end of an id is its random part.
fn mark(scope_id: Uuid) -> String {
    format!("{:08x}", scope_id.as_u128() as u32)
}

fn tsvector(mark: &str, text: &str) -> String {
    index_words(text).iter().flat_map(|word| ["'", mark, word, "' "]).collect()
}

fn tsquery(mark: &str, query: &Query) -> String {
    let terms = query
        .terms()
        .into_iter()
        .map(|term| format!("'{mark}{}'{}", term.word, if term.is_prefix { ":*" } else { "" }));
    format!("({})", terms.collect::<Vec<_>>().join(" & "))
}

pub(crate) fn message_words(scope_id: Uuid, text: &str) -> Option<String> {
    Some(tsvector(&mark(scope_id), text)).filter(|words| !words.is_empty())
}

pub(crate) fn title_words(title: &str) -> String {
    tsvector("", title)
}

pub(crate) async fn change_scope(
    connection: &mut PgConnection,
    session_ids: &[Uuid],
    from: Uuid,
    to: Uuid,
) -> Result<()> {
    sqlx::query!(
        "UPDATE messages SET words = replace(words::text, '''' || $2, '''' || $3)::tsvector
         WHERE session_id = ANY ($1) AND words IS NOT NULL",
        session_ids,
        mark(from),
        mark(to),
    )
    .execute(connection)
    .await?;
    Ok(())
}

/// A message, or without `message_id` a title, that has all of a query's terms.
pub struct Candidate {
    pub session_id: Uuid,
    pub title: Option<String>,
    pub project_id: Option<Uuid>,
    pub message_id: Option<Uuid>,
    pub number: Option<i32>,
    pub role: Option<MessageRole>,
    pub text: String,
    pub at: DateTime<Utc>,
}

/// Newest first. The index of words has no order, so it gives every match, and each must be read for its time. A
/// common word fills its page from the newest messages instead, all of which have been read back to `horizon`.
pub async fn find(
    store: &Store,
    scopes: &[Scope],
    query: &Query,
    before: Option<(DateTime<Utc>, Uuid)>,
    limit: i64,
) -> Result<Vec<Candidate>> {
    if query.terms().is_empty() {
        return Ok(Vec::new());
    }
    let scope_ids = crate::ids_of(scopes);
    let in_any_scope: Vec<String> = scope_ids.iter().map(|id| tsquery(&mark(*id), query)).collect();
    let select = sqlx::query_as!(
        Candidate,
        r#"WITH newest AS MATERIALIZED (
               SELECT mark, m.* FROM (SELECT DISTINCT unnest($8::text[])) marks (mark), LATERAL (
                   SELECT session_id, id, created_at AS at, words @@ (SELECT $1::text::tsquery) AS is_hit FROM messages
                   WHERE left((tsvector_to_array(words))[1], 8) = mark AND words IS NOT NULL AND number IS NOT NULL
                     AND created_at <= coalesce($4::timestamptz, 'infinity')
                   ORDER BY created_at DESC LIMIT $9) m
           ), horizon AS (
               SELECT max(oldest) AS at FROM (SELECT min(at) AS oldest FROM newest GROUP BY mark HAVING count(*) = $9) cut
           ), recent AS (
               SELECT session_id, id, at FROM newest
               WHERE is_hit AND at > coalesce((SELECT at FROM horizon), '-infinity') AND (at, id) < (coalesce($4, 'infinity'), $5)
           ), hit AS (
               SELECT * FROM (
                   SELECT * FROM recent
                   UNION ALL
                   SELECT * FROM (
                       SELECT session_id, id, created_at FROM messages
                       WHERE words @@ $1::text::tsquery AND words IS NOT NULL AND number IS NOT NULL OFFSET 0) every_match
                   WHERE created_at <= (SELECT at FROM horizon) AND (SELECT at IS NOT NULL AND (SELECT count(*) FROM recent) < $6 FROM horizon)
                   UNION ALL
                   SELECT id, id, updated_at FROM sessions WHERE scope_id = ANY ($3) AND title_words @@ $2::text::tsquery
               ) every
               WHERE (at, id) < (coalesce($4::timestamptz, 'infinity'), $5)
               ORDER BY at DESC, id DESC LIMIT $6
           )
           SELECT s.id AS "session_id!", s.title, (SELECT id FROM projects WHERE id = s.scope_id) AS project_id,
                  m.id AS "message_id?", m.number, m.role AS "role?: _",
                  coalesce(left(m.text, $7), s.title, '') AS "text!", hit.at AS "at!"
           FROM hit JOIN sessions s ON s.id = hit.session_id AND s.scope_id = ANY ($3)
           LEFT JOIN messages m ON m.id = hit.id
           ORDER BY hit.at DESC, hit.id DESC"#,
        in_any_scope.join(" | "),
        tsquery("", query),
        &scope_ids,
        before.map(|(at, _)| at),
        before.map_or(Uuid::max(), |(_, id)| id),
        limit,
        INDEXED_BYTES as i32,
        &Vec::from_iter(scope_ids.iter().copied().map(mark)),
        NEWEST_TRIED_FIRST / scope_ids.len().max(1) as i64 + 1,
    );
    Ok(select.fetch_all(store.pool()).await?)
}
