//! Approvals and questions, and the grants that answers leave.

use axum::extract::State;
use axum::http::StatusCode;
use chrono::Utc;
use serde::Deserialize;
use stoa_core::access::Action;
use stoa_core::activity::Deed;
use stoa_core::approvals::{Approval, ApprovalKind, Decision, Grant, Verdict};
use stoa_core::sessions::Session;
use stoa_core::workspaces::Workspace;
use stoa_store::{approvals, grants};
use utoipa::{IntoParams, ToSchema};
use uuid::Uuid;

use crate::App;
use crate::access::{Caller, Readable, Writable};
use crate::extract::{Json, Page, Paging, PathId, Query, prose};
use crate::problem::{Problem, Result};

const MAX_NOTE_CHARS: usize = 20_000;

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct ApprovalFilter {
    /// Only this session's, and its subagents'.
    session_id: Option<Uuid>,
    /// With `session_id` and `true`: those that no longer wait too.
    #[serde(default)]
    all: bool,
}

#[derive(Deserialize, ToSchema)]
pub struct ApprovalAnswer {
    /// A question needs none, unless you decline it with `deny`.
    decision: Option<Decision>,
    /// For the agent: a note on your decision, or the answer to its question.
    #[serde(alias = "answer")]
    note: Option<String>,
}

/// The approvals and questions that wait in your sessions and your projects', oldest first.
#[utoipa::path(get, path = "/approvals", tag = "approvals", params(ApprovalFilter, Paging), responses((status = OK, body = Page<Approval>)))]
pub async fn list_approvals(
    State(app): State<App>,
    caller: Caller,
    Query(filter): Query<ApprovalFilter>,
    paging: Paging,
) -> Result<Json<Page<Approval>>> {
    let (store, after, rows) = (&app.store, paging.cursor()?, paging.rows());
    let found = match filter.session_id {
        Some(id) => {
            let session: Session = caller.load(store, id, Action::Read).await?;
            approvals::of_session(store, session.id, !filter.all, after, rows).await?
        }
        None => approvals::waiting(store, &caller.scopes(store, None).await?, after, rows).await?,
    };
    Ok(paging.page(found, |approval| approval.id))
}

/// An approval or a question.
#[utoipa::path(get, path = "/approvals/{id}", tag = "approvals", params(("id" = Uuid, Path)), responses((status = OK, body = Approval)))]
pub async fn get_approval(approval: Readable<Approval>) -> Json<Approval> {
    Json(approval.row)
}

/// Answer, so that the run goes on. The first answer wins, and any other gets 409.
#[utoipa::path(post, path = "/approvals/{id}", tag = "approvals", params(("id" = Uuid, Path)), request_body = ApprovalAnswer,
    responses((status = OK, body = Approval)))]
pub async fn answer_approval(
    State(app): State<App>,
    approval: Writable<Approval>,
    Json(answer): Json<ApprovalAnswer>,
) -> Result<Json<Approval>> {
    let note = prose("note", answer.note.as_deref().unwrap_or_default(), MAX_NOTE_CHARS)?;
    let decision = match (approval.row.request.kind, answer.decision) {
        (_, Some(Decision::Deny)) => Decision::Deny,
        (ApprovalKind::Question, _) if note.is_empty() => {
            return Err(Problem::invalid("note", "must have your answer"));
        }
        (ApprovalKind::Question, _) => Decision::Once,
        (ApprovalKind::Approval, decision) => {
            decision.ok_or_else(|| Problem::invalid("decision", "must be once, session, always or deny"))?
        }
    };
    let note = Some(note).filter(|note| !note.is_empty());
    let verdict = Verdict { decision, note, user_id: approval.caller.actor.id, at: Utc::now() };
    let (id, request) = (approval.row.id, &approval.row.request);
    approvals::answer(&app.store, &approval.row, &verdict).await?;
    if request.kind == ApprovalKind::Approval {
        let verb = match decision {
            Decision::Once => "Allowed once",
            Decision::Session => "Allowed for a chat",
            Decision::Always => "Allowed for a workspace",
            Decision::Deny => "Denied",
        };
        let rules: Vec<&str> = request.rules.iter().map(|rule| rule.description.as_str()).collect();
        approval
            .record(&app.store, Deed::ApprovalAnswered, id, format!("{verb}: {}", rules.join("; ")))
            .await?;
    }
    approvals::get(&app.store, id).await?.map(Json).ok_or(Problem::not_found("approval"))
}

/// What runs unasked in a workspace or in one of its chats, newest first.
#[utoipa::path(get, path = "/workspaces/{id}/grants", tag = "approvals", params(("id" = Uuid, Path), Paging),
    responses((status = OK, body = Page<Grant>)))]
pub async fn list_grants(
    State(app): State<App>,
    workspace: Readable<Workspace>,
    paging: Paging,
) -> Result<Json<Page<Grant>>> {
    Ok(paging
        .page(grants::list(&app.store, workspace.row.id, paging.cursor()?, paging.rows()).await?, |it| it.id))
}

/// Revoke a grant, so that such calls are asked about again.
#[utoipa::path(delete, path = "/workspaces/{id}/grants/{grant_id}", tag = "approvals",
    params(("id" = Uuid, Path), ("grant_id" = Uuid, Path)), responses((status = NO_CONTENT)))]
pub async fn revoke_grant(
    State(app): State<App>,
    workspace: Writable<Workspace>,
    PathId(id): PathId<1>,
) -> Result<StatusCode> {
    grants::revoke(&app.store, &workspace.row, id).await?;
    workspace
        .record(
            &app.store,
            Deed::GrantRevoked,
            id,
            format!("Revoked a grant in the workspace {}", workspace.row.name),
        )
        .await?;
    Ok(StatusCode::NO_CONTENT)
}
