//! The workers and the queue, for admins.

use axum::extract::State;
use serde::Serialize;
use stoa_core::workers::{Queue, Worker};
use stoa_store::workers;
use utoipa::ToSchema;

use crate::App;
use crate::access::Admin;
use crate::extract::Json;
use crate::problem::Result;

#[derive(Serialize, ToSchema)]
pub struct Workforce {
    /// Oldest first.
    workers: Vec<Worker>,
    queue: Queue,
}

/// The workers with their sandboxes, and how much work waits. For admins.
#[utoipa::path(get, path = "/team/workers", tag = "settings", responses((status = OK, body = Workforce)))]
pub async fn list_workers(State(app): State<App>, _: Admin) -> Result<Json<Workforce>> {
    Ok(Json(Workforce {
        workers: workers::list(&app.store.database).await?,
        queue: workers::queue(&app.store).await?,
    }))
}
