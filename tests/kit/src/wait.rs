//! Waiting with a deadline, so that a broken test fails instead of hanging.

use std::time::Duration;

/// Long enough that only a fault reaches it, however busy the machine is.
pub const DEADLINE: Duration = Duration::from_secs(60);

pub(crate) const POLL: Duration = Duration::from_millis(20);

/// Awaits `future`, and panics at the deadline.
pub async fn within<T>(what: &str, future: impl Future<Output = T>) -> T {
    tokio::time::timeout(DEADLINE, future).await.unwrap_or_else(|_| panic!("timed out waiting for {what}"))
}

/// Polls `check` until it gives a value, and panics at the deadline.
pub async fn eventually<T, F>(what: &str, mut check: impl FnMut() -> F) -> T
where
    F: Future<Output = Option<T>>,
{
    within(what, async {
        loop {
            if let Some(value) = check().await {
                return value;
            }
            tokio::time::sleep(POLL).await;
        }
    })
    .await
}
