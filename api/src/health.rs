//! Probes.

use axum::extract::State;

use crate::App;
use crate::problem::{Problem, Result};

const PATIENCE: std::time::Duration = std::time::Duration::from_secs(3);

/// Whether the process is alive.
#[utoipa::path(get, path = "/healthz", tag = "health", security(()), responses((status = OK, body = String)))]
pub async fn check_alive() -> &'static str {
    "ok\n"
}

/// Whether the process can serve: Postgres and Redis answer, and it is not stopping.
#[utoipa::path(get, path = "/readyz", tag = "health", security(()), responses((status = OK, body = String)))]
pub async fn check_ready(State(app): State<App>) -> Result<&'static str> {
    if app.unready.is_cancelled() {
        return Err(Problem::unavailable("This process is stopping."));
    }
    tokio::time::timeout(PATIENCE, app.store.check())
        .await
        .map_err(|_| Problem::unavailable("A store does not answer."))??;
    Ok("ok\n")
}
