//! Subagents. Each is a session and a run, and is read and cancelled as those are.

use axum::extract::State;
use stoa_core::sessions::Session;
use stoa_core::subagents::Subagent;
use stoa_store::subagents;

use crate::App;
use crate::access::Readable;
use crate::extract::{Json, Page, Paging};
use crate::problem::Result;

/// The subagents that a session's runs have started, oldest first.
#[utoipa::path(get, path = "/sessions/{id}/subagents", tag = "sessions", params(("id" = Uuid, Path), Paging),
    responses((status = OK, body = Page<Subagent>)))]
pub async fn list_subagents(
    State(app): State<App>,
    session: Readable<Session>,
    paging: Paging,
) -> Result<Json<Page<Subagent>>> {
    let found = subagents::of_session(&app.store, session.row.id, paging.cursor()?, paging.rows()).await?;
    Ok(paging.page(found, |subagent| subagent.run_id))
}
