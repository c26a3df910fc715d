//! Work that nobody watches token by token gives way to runs. Postgres has no priorities, so it does that by resting.

use std::time::{Duration, Instant};

use crate::{Result, Store};

const RESTS_PER_WORK: u32 = 3;
const LONGEST_REST: Duration = Duration::from_secs(2);

/// Does one batch. While any run is at work, a process does one at a time, and rests after each.
pub async fn giving_way<T>(store: &Store, batch: impl Future<Output = Result<T>>) -> Result<T> {
    let select = sqlx::query_scalar!(
        r#"SELECT EXISTS (SELECT FROM jobs WHERE finished_at IS NULL AND admitted) AS "it!""#
    );
    if !select.fetch_one(store.pool()).await? {
        return batch.await;
    }
    let (_turn, start) = (store.database.bulk_turn.lock().await, Instant::now());
    let done = batch.await?;
    tokio::time::sleep((start.elapsed() * RESTS_PER_WORK).min(LONGEST_REST)).await;
    Ok(done)
}
