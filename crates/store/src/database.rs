//! The connection to Postgres, and its migrations.

use std::time::Duration;

use sqlx::postgres::{PgConnectOptions, PgPoolOptions};
use sqlx::{ConnectOptions, Connection, PgPool};
use tokio::sync::{Mutex, Semaphore};
use uuid::Uuid;

use crate::keys::Keys;
use crate::turn_pool::TurnPool;
use crate::{Error, Result};

pub(crate) const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
/// A connection that has rested this long is tried before it is used.
pub(crate) const TRUSTED_WHILE_IDLE: Duration = Duration::from_secs(1);
/// See [`Database::in_turn`]. A pool for turns must have more, or one person could take it all.
const AT_A_GATE: u32 = 2;

pub struct Database {
    pub(crate) pool: PgPool,
    /// A few connections cost Postgres less than many, since each plans every statement for itself.
    pub(crate) turn_pool: TurnPool,
    /// For renewing leases alone, so that they do not run out in the queue for a busy pool.
    pub(crate) lease_pool: PgPool,
    gates: [Semaphore; 256],
    /// See [`crate::bulk`].
    pub(crate) bulk_turn: Mutex<()>,
}

impl Database {
    pub async fn connect(url: &str, connections: u32) -> Result<Self> {
        let options = url.parse::<PgConnectOptions>()?.application_name("stoa");
        // `STOA_LOG=sqlx::query=debug` lists every statement, without its values. None is a warning for being slow.
        let options = options.log_slow_statements(log::LevelFilter::Debug, Duration::MAX);
        // A pool retries until it times out, and then cannot say what was wrong.
        let timed_out = sqlx::Error::Io(std::io::ErrorKind::TimedOut.into());
        tokio::time::timeout(CONNECT_TIMEOUT, options.connect())
            .await
            .unwrap_or(Err(timed_out))?
            .close()
            .await?;

        let pool = |size| {
            PgPoolOptions::new()
                .max_connections(size)
                .acquire_timeout(CONNECT_TIMEOUT)
                .test_before_acquire(false)
                .before_acquire(|connection, meta| {
                    Box::pin(async move {
                        Ok(meta.idle_for < TRUSTED_WHILE_IDLE || connection.ping().await.is_ok())
                    })
                })
                .connect_lazy_with(options.clone())
        };
        let (for_turns, lease_pool) =
            (Some(connections / 3).filter(|count| *count > AT_A_GATE).unwrap_or(0), pool(1));
        let shared = pool(connections - for_turns);
        let turn_pool =
            if for_turns == 0 { TurnPool::Shared(shared.clone()) } else { TurnPool::own(pool(for_turns)) };
        Ok(Self {
            pool: shared,
            turn_pool,
            lease_pool,
            bulk_turn: Mutex::new(()),
            gates: std::array::from_fn(|_| Semaphore::new(AT_A_GATE as usize)),
        })
    }

    /// For a statement that admits this person's runs. Those take turns under a lock in Postgres anyway. Waiting
    /// here instead, a burst of them holds two connections, and runs that are under way get past it.
    pub(crate) async fn in_turn<T>(
        &self,
        user_id: Uuid,
        statement: impl Future<Output = Result<T>>,
    ) -> Result<T> {
        // An id ends in its random part.
        let gate = &self.gates[usize::from(user_id.as_bytes()[15])];
        let _place = tokio::time::timeout(CONNECT_TIMEOUT, gate.acquire())
            .await
            .map_err(|_| sqlx::Error::PoolTimedOut)?;
        statement.await
    }

    /// Safe to call from many processes at once: they take turns under an advisory lock.
    pub async fn migrate(&self) -> Result<()> {
        let mut migrator = migrator();
        // During a rolling update the previous release starts on the next one's schema.
        migrator.set_ignore_missing(true);
        // The migrator's own lock is a session's, which a pooler such as PgBouncer does not keep to one client.
        migrator.set_locking(false);
        let mut turn = self.lease_pool.begin().await?;
        sqlx::query!("SELECT FROM pg_advisory_xact_lock(hashtext('stoa'), hashtext('migrations'))")
            .execute(&mut *turn)
            .await?;
        migrator.run(&self.pool).await?;
        Ok(turn.commit().await?)
    }

    pub fn newest_migration() -> i64 {
        migrator().iter().map(|migration| migration.version).max().unwrap_or_default()
    }

    /// Binds a new database to this key, and fails if it is bound to neither it nor the spare one.
    pub async fn check_key(&self, keys: &Keys) -> Result<()> {
        let known = sqlx::query_scalar!(
            "UPDATE team SET secret_key_id = coalesce(secret_key_id, $1) RETURNING secret_key_id",
            keys.id()
        )
        .fetch_one(&self.pool)
        .await?;
        if known.is_some_and(|id| keys.has(&id)) { Ok(()) } else { Err(Error::WrongKey) }
    }

    pub async fn ping(&self) -> Result<()> {
        Ok(self.pool.acquire().await?.ping().await?)
    }

    pub async fn close(&self) {
        tokio::join!(self.pool.close(), self.turn_pool.close(), self.lease_pool.close());
    }
}

fn migrator() -> sqlx::migrate::Migrator {
    sqlx::migrate!("../../migrations")
}
