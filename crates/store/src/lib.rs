//! Everything that Stoa keeps: every SQL statement, the Redis structures, and the shared volume.
//!
//! Postgres is the only truth. Redis holds wake-ups, live events and rate limits, and may be lost at
//! any moment.

/// Gathers a row's usage columns, which have the same names wherever they are selected.
macro_rules! usage_of {
    ($row:ident) => {
        stoa_core::usage::Usage {
            input_tokens: $row.input_tokens,
            output_tokens: $row.output_tokens,
            cache_read_tokens: $row.cache_read_tokens,
            cache_write_tokens: $row.cache_write_tokens,
            cost: $row.cost,
            estimated: $row.estimated,
        }
    };
}

pub mod achievements;
pub mod activity;
pub mod api_keys;
pub mod approvals;
pub mod audits;
pub mod bulk;
pub mod changes;
pub mod comments;
pub mod database;
mod error;
pub mod goals;
pub mod grants;
pub mod imports;
pub mod inbox;
pub mod keys;
pub mod logins;
pub mod mcp;
pub mod memory;
pub mod messages;
pub mod models;
pub mod network;
pub mod notifications;
pub mod plugins;
pub mod profiles;
pub mod projects;
pub mod providers;
pub mod redis;
pub mod runs;
pub mod schedules;
pub mod search;
pub mod sessions;
pub mod settings;
pub mod skills;
pub mod spending;
pub mod subagents;
pub mod tasks;
mod turn_pool;
pub mod upkeep;
pub mod users;
pub mod volume;
pub mod watchers;
pub mod web_search;
pub mod workers;
pub mod workspaces;

pub use error::{Error, Result};
use stoa_core::access::Scope;
use stoa_core::events::ChangeKind;
use uuid::Uuid;

use crate::database::Database;
use crate::keys::Keys;
use crate::redis::Redis;
use crate::turn_pool::TurnPool;
use crate::volume::Volume;

pub struct Store {
    pub database: Database,
    pub redis: Redis,
    pub volume: Volume,
    pub keys: Keys,
    /// How many of one person's runs are admitted at once.
    pub runs_per_user: i32,
}

impl Store {
    fn pool(&self) -> &sqlx::PgPool {
        &self.database.pool
    }

    fn turn_pool(&self) -> &TurnPool {
        &self.database.turn_pool
    }

    /// A process that freezes or is cut off in a transaction would keep its locks, and with them a run or all of a
    /// person's. So Postgres is told to give up on it. A pooler would not pass these on as a connection's settings.
    async fn begin(&self) -> Result<sqlx::PgTransaction<'static>> {
        let begin = "BEGIN; SET LOCAL idle_in_transaction_session_timeout = '15s'; SET LOCAL tcp_user_timeout = '15s'";
        Ok(self.pool().begin_with(begin).await?)
    }

    async fn announce(&self, kind: ChangeKind, id: Uuid, scope: Scope) {
        self.redis.batch().change(kind, id, scope).send().await;
    }

    /// Fails unless both Postgres and Redis answer.
    pub async fn check(&self) -> Result<()> {
        self.database.ping().await?;
        self.redis.ping().await
    }
}

/// For a transaction that is about to wait for work on files, or on a whole history. See [`Store::begin`].
async fn allow_slow_work(connection: &mut sqlx::PgConnection) -> Result<()> {
    sqlx::query("SET LOCAL idle_in_transaction_session_timeout = '10min'").execute(connection).await?;
    Ok(())
}

/// Who makes a change: a person, or the agent for them in a session.
#[derive(Clone, Copy)]
struct Author {
    user_id: Uuid,
    session_id: Option<Uuid>,
}

fn ids_of(scopes: &[Scope]) -> Vec<Uuid> {
    scopes.iter().map(|scope| scope.id).collect()
}
