//! Runs.

use axum::extract::State;
use serde::Deserialize;
use stoa_core::runs::Run;
use stoa_core::sessions::Session;
use stoa_store::runs::{self, Accepted, NewRun};
use stoa_telemetry::traces;
use tracing::Instrument;
use utoipa::{IntoParams, ToSchema};

use crate::App;
use crate::access::{Readable, Writable};
use crate::extract::{Json, Page, Paging, Query};
use crate::problem::{Problem, Result};

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct RunFilter {
    /// With `true`, only the run that is under way and those that wait behind it.
    #[serde(default)]
    unfinished: bool,
}

/// What is left out stays as it is.
#[derive(Deserialize, ToSchema)]
pub struct RunPatch {
    text: Option<String>,
    /// Whether its message joins the run that is under way.
    steers: Option<bool>,
}

/// A session's runs, newest first.
#[utoipa::path(get, path = "/sessions/{id}/runs", tag = "runs", params(("id" = Uuid, Path), RunFilter, Paging),
    responses((status = OK, body = Page<Run>)))]
pub async fn list_runs(
    State(app): State<App>,
    session: Readable<Session>,
    Query(filter): Query<RunFilter>,
    paging: Paging,
) -> Result<Json<Page<Run>>> {
    Ok(paging.page(
        runs::list(&app.store, session.row.id, filter.unfinished, paging.cursor()?, paging.rows()).await?,
        |run| run.id,
    ))
}

/// A run.
#[utoipa::path(get, path = "/runs/{id}", tag = "runs", params(("id" = Uuid, Path)),
    responses((status = OK, body = Run)))]
pub async fn get_run(run: Readable<Run>) -> Json<Run> {
    Json(run.row)
}

/// Change a message of yours that is still waiting for its turn.
#[utoipa::path(patch, path = "/runs/{id}", tag = "runs", params(("id" = Uuid, Path)), request_body = RunPatch,
    responses((status = OK, body = Run)))]
pub async fn update_run(
    State(app): State<App>,
    run: Writable<Run>,
    Json(patch): Json<RunPatch>,
) -> Result<Json<Run>> {
    if run.row.user_id != run.caller.actor.id {
        return Err(Problem::forbidden("Only its sender may change a message."));
    }
    if patch.text.as_ref().is_some_and(|text| text.trim().is_empty()) && run.row.queued_attachments.is_empty()
    {
        return Err(Problem::invalid("text", "must not be empty"));
    }
    runs::queued::update(&app.store, &run.row, patch.text.as_deref(), patch.steers).await?;
    runs::get(&app.store, run.row.id).await?.map(Json).ok_or(Problem::not_found("run"))
}

/// Cancel a run, and its subagents.
///
/// One that has started ends a moment later, when its worker has stopped the model and the command. What
/// it had said is kept. Cancelling a finished run changes nothing.
#[utoipa::path(post, path = "/runs/{id}/cancel", tag = "runs", params(("id" = Uuid, Path)),
    responses((status = OK, body = Run)))]
pub async fn cancel_run(State(app): State<App>, run: Writable<Run>) -> Result<Json<Run>> {
    runs::cancel(&app.store, &run.row, run.caller.actor.id).await?;
    runs::get(&app.store, run.row.id).await?.map(Json).ok_or(Problem::not_found("run"))
}

pub async fn accept(app: &App, run: NewRun) -> Result<Accepted> {
    let store = app.store.clone();
    let accepting = async move {
        let accepted = runs::accept(&store, run).await?;
        tracing::info!(run_id = %accepted.run_id, session_id = %accepted.session_id, "run accepted");
        Ok(accepted)
    };
    // The OpenAI routes end when their client hangs up, which must not keep a worker from being woken.
    tokio::spawn(traces::carried(accepting).in_current_span()).await.map_err(Problem::internal)?
}
