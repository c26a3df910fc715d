//! Searching titles, and all that people and agents have said.

use axum::extract::State;
use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use stoa_core::messages::MessageRole;
use stoa_core::search::{self, SnippetPart};
use stoa_store::search::{Candidate, find};
use utoipa::{IntoParams, ToSchema};
use uuid::Uuid;

use crate::App;
use crate::access::Caller;
use crate::extract::{Json, Page, Paging, Place, Query};
use crate::problem::{Problem, Result};

const MAX_QUERY_CHARS: usize = 200;

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Search {
    /// Words that must all occur. One of three letters or more also finds those that begin with it.
    #[serde(default)]
    #[param(max_length = 200)]
    q: String,
    /// Only in this project.
    project_id: Option<Uuid>,
}

#[derive(Serialize, ToSchema)]
pub struct SearchHit {
    session_id: Uuid,
    /// The session's.
    title: Option<String>,
    project_id: Option<Uuid>,
    /// Null, like `number` and `role`, when it is the title that matches.
    message_id: Option<Uuid>,
    number: Option<i32>,
    role: Option<MessageRole>,
    /// Plain text around the first match.
    snippet: String,
    /// The snippet again, with its matches marked.
    parts: Vec<SnippetPart>,
    /// When the message was written, or the session last updated.
    at: DateTime<Utc>,
}

/// Search the sessions that you can see, archived ones too. Newest first.
///
/// Tool results are not searched, nor a message beyond its first 100 kB. A page may be short although
/// more follow.
#[utoipa::path(get, path = "/search", tag = "sessions", params(Search, Paging), responses((status = OK, body = Page<SearchHit>)))]
pub async fn search_sessions(
    State(app): State<App>,
    caller: Caller,
    Query(asked): Query<Search>,
    paging: Paging,
) -> Result<Json<Page<SearchHit>>> {
    if asked.q.chars().count() > MAX_QUERY_CHARS {
        return Err(Problem::bad_request(
            "invalid_query",
            format!("q may have at most {MAX_QUERY_CHARS} characters."),
        )
        .about("q"));
    }
    let (query, scopes) =
        (search::Query::parse(&asked.q), caller.scopes(&app.store, asked.project_id).await?);
    let before = paging.cursor()?.map(|Place(at, id)| (at, id));
    let found = find(&app.store, &scopes, &query, before, paging.rows()).await?;
    let Json(Page { items, next_cursor }) =
        paging.page(found, |it| Place(it.at, it.message_id.unwrap_or(it.session_id)));
    let items =
        tokio::task::spawn_blocking(move || items.into_iter().filter_map(|it| hit(&query, it)).collect());
    Ok(Json(Page { items: items.await.map_err(Problem::internal)?, next_cursor }))
}

fn hit(query: &search::Query, candidate: Candidate) -> Option<SearchHit> {
    let Candidate { session_id, title, project_id, message_id, number, role, text, at } = candidate;
    let parts = query.snippet(&text)?;
    let snippet = parts.iter().map(|part| part.text.as_str()).collect();
    Some(SearchHit { session_id, title, project_id, message_id, number, role, snippet, parts, at })
}
