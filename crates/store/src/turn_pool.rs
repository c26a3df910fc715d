//! The connections for the short statements of every turn, so that those never queue behind a search or an import.
//!
//! sqlx's pool pings each connection that comes back, which doubles a lone statement's round trips. It also hands
//! them out in rotation, so that each plans every statement for itself. This one reuses whichever was used last.

use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use sqlx::{Connection, PgConnection, PgPool};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use crate::Result;
use crate::database::{CONNECT_TIMEOUT, TRUSTED_WHILE_IDLE};

/// A firewall may have forgotten an older one, and a ping would then wait in vain.
const KEPT_WHILE_IDLE: Duration = Duration::from_secs(600);

pub(crate) enum TurnPool {
    /// A process with few connections has none to set aside.
    Shared(PgPool),
    Own(Own),
}

pub(crate) struct Own {
    /// Only opens connections, which it tries again while Postgres restarts.
    opener: PgPool,
    places: Arc<Semaphore>,
    /// With the time of their last use, the latest last.
    resting: Mutex<Vec<(PgConnection, Instant)>>,
}

/// Postgres goes on with a statement whose caller has hung up, even if the connection is closed. Its place stays taken
/// until it ends, or impatient clients could use up all of the server's connections.
struct Loan(Option<(OwnedSemaphorePermit, PgConnection)>);

impl Drop for Loan {
    fn drop(&mut self) {
        if let Some((place, mut connection)) = self.0.take() {
            tokio::spawn(async move {
                let _ = connection.ping().await;
                drop((connection, place));
            });
        }
    }
}

impl TurnPool {
    pub(crate) fn own(opener: PgPool) -> Self {
        let places = Arc::new(Semaphore::new(opener.options().get_max_connections() as usize));
        Self::Own(Own { opener, places, resting: Mutex::default() })
    }

    /// `statement` must leave no transaction open.
    pub(crate) async fn run<T>(
        &self,
        statement: impl AsyncFnOnce(&mut PgConnection) -> Result<T>,
    ) -> Result<T> {
        let own = match self {
            Self::Shared(pool) => return statement(&mut *pool.acquire().await?).await,
            Self::Own(own) => own,
        };
        let taken = tokio::time::timeout(CONNECT_TIMEOUT, own.take()).await;
        let mut loan = Loan(None);
        let (_, connection) = loan.0.insert(taken.unwrap_or(Err(sqlx::Error::PoolTimedOut))?);
        let outcome = statement(connection).await;
        // A violated constraint has a variant of its own, and says nothing against the connection.
        if let Some((_place, connection)) = loan.0.take()
            && !matches!(outcome, Err(crate::Error::Database(_)))
        {
            own.resting.lock().push((connection, Instant::now()));
        }
        outcome
    }

    pub(crate) async fn close(&self) {
        if let Self::Own(own) = self {
            own.places.close();
            let resting = std::mem::take(&mut *own.resting.lock());
            futures::future::join_all(resting.into_iter().map(|(connection, _)| connection.close())).await;
        }
    }
}

impl Own {
    async fn take(&self) -> sqlx::Result<(OwnedSemaphorePermit, PgConnection)> {
        let place = self.places.clone().acquire_owned().await.map_err(|_| sqlx::Error::PoolClosed)?;
        while let Some((mut connection, used)) = self.last_used() {
            if used.elapsed() < TRUSTED_WHILE_IDLE || connection.ping().await.is_ok() {
                return Ok((place, connection));
            }
        }
        Ok((place, self.opener.acquire().await?.detach()))
    }

    fn last_used(&self) -> Option<(PgConnection, Instant)> {
        let mut resting = self.resting.lock();
        resting.retain(|(_, used)| used.elapsed() < KEPT_WHILE_IDLE);
        resting.pop()
    }
}
