//! Rate limits that all API processes share.

use std::time::Duration;

use super::Redis;
use crate::Result;

/// Counts one attempt against every key, unless one of them is full. Returns the milliseconds to wait.
const TAKE: &str = r"
local wait = 0
for i, key in ipairs(KEYS) do
    if tonumber(redis.call('GET', key) or 0) >= tonumber(ARGV[i + 1]) then
        wait = math.max(wait, redis.call('PTTL', key), 1)
    end
end
if wait > 0 then return wait end
for _, key in ipairs(KEYS) do
    if redis.call('INCR', key) == 1 then redis.call('PEXPIRE', key, ARGV[1]) end
end
return 0
";

const GIVE_BACK: &str = r"
for _, key in ipairs(KEYS) do
    if redis.call('DECR', key) <= 0 then redis.call('DEL', key) end
end
";

pub struct Limit {
    key: String,
    attempts: u32,
}

impl Limit {
    pub fn new(name: &str, attempts: u32) -> Self {
        Self { key: format!("stoa:limit:{name}"), attempts }
    }
}

/// Counts an attempt before it is made, so that many at once cannot all slip under the limit.
/// Returns how long to wait if there is no room.
pub async fn take(redis: &Redis, limits: &[Limit], window: Duration) -> Result<Option<Duration>> {
    let attempts: Vec<u32> = limits.iter().map(|limit| limit.attempts).collect();
    let mut pipeline = eval(TAKE, limits);
    let (wait,): (u64,) = redis.run(pipeline.arg(window.as_millis() as u64).arg(attempts)).await?;
    Ok((wait > 0).then(|| Duration::from_millis(wait)))
}

/// Takes back an attempt that turned out well.
pub async fn give_back(redis: &Redis, limits: &[Limit]) -> Result<()> {
    redis.run(eval(GIVE_BACK, limits).ignore()).await
}

fn eval(script: &str, limits: &[Limit]) -> redis::Pipeline {
    let keys: Vec<&str> = limits.iter().map(|limit| limit.key.as_str()).collect();
    let mut pipeline = redis::pipe();
    pipeline.cmd("EVAL").arg(script).arg(keys.len()).arg(keys);
    pipeline
}
