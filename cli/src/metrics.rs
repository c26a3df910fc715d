//! The operator's port: metrics, probes, and the load that workers scale by. It asks for no sign-in.

use std::sync::Arc;
use std::time::Duration;

use axum::extract::State;
use axum::http::{StatusCode, header};
use axum::response::IntoResponse;
use axum::routing::get;
use axum::{Json, Router};
use serde_json::{Value, json};
use stoa_store::{Store, workers};
use stoa_telemetry::metrics;
use tokio::net::TcpListener;
use tokio_util::sync::CancellationToken;

const PATIENCE: Duration = Duration::from_secs(3);

type Watched = State<(Arc<Store>, CancellationToken)>;

pub async fn serve(
    listener: TcpListener,
    store: Arc<Store>,
    unready: CancellationToken,
) -> std::io::Result<()> {
    tracing::info!(address = %listener.local_addr()?, "metrics ready");
    let router = Router::new()
        .route("/healthz", get(async || "ok\n"))
        .route("/readyz", get(ready))
        .route("/metrics", get(report))
        .route("/load", get(load));
    axum::serve(listener, router.with_state((store, unready))).await
}

async fn answer_of<T>(question: impl Future<Output = stoa_store::Result<T>>) -> Option<T> {
    tokio::time::timeout(PATIENCE, question).await.ok()?.ok()
}

async fn ready(State((store, unready)): Watched) -> (StatusCode, &'static str) {
    match () {
        () if unready.is_cancelled() => (StatusCode::SERVICE_UNAVAILABLE, "stopping\n"),
        () if answer_of(store.check()).await.is_none() => {
            (StatusCode::SERVICE_UNAVAILABLE, "a store does not answer\n")
        }
        () => (StatusCode::OK, "ok\n"),
    }
}

/// While Postgres does not answer, the service's figures stay as they last were.
async fn report(State((store, _)): Watched) -> impl IntoResponse {
    let (queue, redis) = tokio::join!(answer_of(workers::queue(&store)), answer_of(store.redis.ping()));
    for (store, is_up) in [("postgres", queue.is_some()), ("redis", redis.is_some())] {
        metrics::STORE_UP.with_label_values(&[store]).set(is_up.into());
    }
    if let Some(it) = queue {
        for (state, count) in
            [("queued", it.queued), ("held", it.held), ("running", it.running), ("waiting", it.waiting)]
        {
            metrics::RUNS.with_label_values(&[state]).set(count);
        }
        metrics::QUEUE_OLDEST.set(it.oldest_seconds);
        metrics::SCHEDULE_LATENESS.set(it.schedule_lateness_seconds);
        metrics::DELIVERIES_PENDING.set(it.deliveries_pending);
        metrics::WORKERS.set(it.workers);
    }
    ([(header::CONTENT_TYPE, "text/plain; version=0.0.4; charset=utf-8")], metrics::render())
}

async fn load(State((store, _)): Watched) -> Result<Json<Value>, StatusCode> {
    let queue = answer_of(workers::queue(&store)).await.ok_or(StatusCode::SERVICE_UNAVAILABLE)?;
    Ok(Json(json!({"queued": queue.queued, "running": queue.running, "jobs": queue.queued + queue.running})))
}
