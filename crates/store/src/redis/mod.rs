//! What Redis holds. All of it may vanish at any moment.
//!
//! | Key or channel | Holds |
//! |---|---|
//! | `stoa:queue:runs` | A stream of admitted runs' ids, read by one consumer group |
//! | `stoa:log:<run>` | A capped, expiring stream of a run's events, whose entry ids are their positions |
//! | `stoa:limit:<name>` | An expiring counter |
//! | `stoa:trial:<id>` | For a few seconds, a hook that a worker is to run, with its files |
//! | [`Channel`]s | The same events live, changes, and requests to workers |

mod batch;
pub mod devices;
mod hub;
pub mod limits;
mod log;
mod queue;
mod signal;
pub mod trials;

use std::time::Duration;

pub use batch::Batch;
pub use hub::{Hub, Listener};
pub use queue::QueueReader;
use redis::aio::{ConnectionManager, ConnectionManagerConfig};
use redis::{Client, FromRedisValue, Pipeline};
pub use signal::{Channel, Signal};

use crate::Result;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(3);
const RESPONSE_TIMEOUT: Duration = Duration::from_secs(5);

#[derive(Clone)]
pub struct Redis {
    client: Client,
    commands: ConnectionManager,
}

impl Redis {
    pub async fn connect(url: &str) -> Result<Self> {
        let client = Client::open(url)?;
        // No patient retries: a request must not wait for Redis, since the sweep makes up for it.
        let config = ConnectionManagerConfig::new()
            .set_number_of_retries(0)
            .set_connection_timeout(Some(CONNECT_TIMEOUT))
            .set_response_timeout(Some(RESPONSE_TIMEOUT));
        let commands = ConnectionManager::new_with_config(client.clone(), config).await?;
        let redis = Self { client, commands };
        redis.ping().await?;
        Ok(redis)
    }

    pub async fn ping(&self) -> Result<()> {
        self.run(redis::pipe().cmd("PING").ignore()).await
    }

    /// `None` if it will not say.
    pub async fn major_version(&self) -> Option<u32> {
        let (info,): (redis::InfoDict,) = self.run(redis::pipe().cmd("INFO").arg("server")).await.ok()?;
        info.get::<String>("redis_version")?.split('.').next()?.parse().ok()
    }

    pub fn batch(&self) -> Batch<'_> {
        Batch::new(self)
    }

    async fn run<T: FromRedisValue>(&self, pipeline: &Pipeline) -> Result<T> {
        let mut connection = self.commands.clone();
        match pipeline.query_async(&mut connection).await {
            // The first command after Redis has restarted finds the old connection, and replaces it.
            Err(error) if error.is_io_error() && !error.is_timeout() => {
                Ok(pipeline.query_async(&mut connection).await?)
            }
            result => Ok(result?),
        }
    }
}
