//! The stream that wakes workers.
//!
//! Entries are never acknowledged. Postgres knows which runs are unclaimed, so one that a dying worker
//! took with it is queued again by the sweep, and one that is queued twice fails its second claim.

use std::time::Duration;

use redis::aio::MultiplexedConnection;
use redis::streams::StreamReadReply;
use redis::{AsyncConnectionConfig, Client, Pipeline, RedisResult};
use uuid::Uuid;

use super::{CONNECT_TIMEOUT, RESPONSE_TIMEOUT, Redis};
use crate::Result;

const STREAM: &str = "stoa:queue:runs";
const GROUP: &str = "workers";
const BLOCK: Duration = Duration::from_secs(5);

/// Drops what has been handed out, and returns the age in milliseconds of the oldest entry left.
const TRIM: &str = r"
local groups = redis.pcall('XINFO', 'GROUPS', KEYS[1])
local fields = groups[1] or {}
for i = 1, #fields, 2 do
    if fields[i] == 'last-delivered-id' then
        local delivered = #redis.call('XRANGE', KEYS[1], '-', fields[i + 1])
        redis.call('XTRIM', KEYS[1], 'MAXLEN', redis.call('XLEN', KEYS[1]) - delivered)
    end
end
local oldest = redis.call('XRANGE', KEYS[1], '-', '+', 'COUNT', 1)[1]
if not oldest then return 0 end
local now = redis.call('TIME')
return math.max(0, now[1] * 1000 + math.floor(now[2] / 1000) - tonumber(string.match(oldest[1], '%d+')))
";

pub(super) fn add(pipeline: &mut Pipeline, run_id: Uuid) {
    pipeline.cmd("XADD").arg((STREAM, "*", "id", run_id.to_string())).ignore();
}

impl Redis {
    pub fn queue_reader(&self) -> QueueReader {
        QueueReader { client: self.client.clone(), connection: None }
    }

    /// Returns how long the oldest entry that no worker has read has been waiting.
    pub(crate) async fn trim_queue(&self) -> Result<Duration> {
        let (milliseconds,) = self.run(redis::pipe().cmd("EVAL").arg((TRIM, 1, STREAM))).await?;
        Ok(Duration::from_millis(milliseconds))
    }
}

/// A worker's own connection, which a blocking read keeps busy.
pub struct QueueReader {
    client: Client,
    connection: Option<MultiplexedConnection>,
}

impl QueueReader {
    /// Waits a few seconds for up to `count` runs, which no other worker is then given.
    pub async fn read(&mut self, count: usize) -> Result<Vec<Uuid>> {
        // Put back only after a good read, so that any failure also makes the group again.
        let mut connection = match self.connection.take() {
            Some(connection) => connection,
            None => self.connect().await?,
        };
        let mut read = redis::cmd("XREADGROUP");
        // With nothing pending a consumer has no state, so all workers can share one name.
        read.arg(("GROUP", GROUP, "any", "COUNT", count, "BLOCK", BLOCK.as_millis() as u64));
        read.arg(("NOACK", "STREAMS", STREAM, ">"));
        let reply: Option<StreamReadReply> = read.query_async(&mut connection).await?;
        self.connection = Some(connection);

        let entries = reply.into_iter().flat_map(|reply| reply.keys).flat_map(|stream| stream.ids);
        Ok(entries.filter_map(|entry| entry.get::<String>("id")?.parse().ok()).collect())
    }

    async fn connect(&self) -> RedisResult<MultiplexedConnection> {
        let config = AsyncConnectionConfig::new()
            .set_connection_timeout(Some(CONNECT_TIMEOUT))
            .set_response_timeout(Some(BLOCK + RESPONSE_TIMEOUT));
        let mut connection = self.client.get_multiplexed_async_connection_with_config(&config).await?;
        match redis::cmd("XGROUP")
            .arg(("CREATE", STREAM, GROUP, 0, "MKSTREAM"))
            .exec_async(&mut connection)
            .await
        {
            Err(error) if error.code() != Some("BUSYGROUP") => Err(error),
            _ => Ok(connection),
        }
    }
}
