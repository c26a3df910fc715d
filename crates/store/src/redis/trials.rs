//! Having some worker run a hook for an API process, which has no sandbox.
//!
//! It goes through Redis alone, since a dry run writes nothing to Postgres or the volume. If it is lost, its asker
//! says that no preview could be made.

use std::time::Duration;

use stoa_core::plugins::HookTrial;
use stoa_core::skills::Files;
use uuid::Uuid;

use super::{Channel, Hub, Redis, Signal};
use crate::Result;

/// For a worker to take it up, unpack it and answer.
const SPARE_TIME: Duration = Duration::from_secs(15);
/// No file has this path.
const ORDER: &str = "/";
pub const NO_WORKER: &str = "could not be run, because no worker answered";

fn key(id: Uuid) -> String {
    format!("stoa:trial:{id}")
}

/// The hook's output, or words that follow its name.
pub async fn run(redis: &Redis, hub: &Hub, trial: &HookTrial, files: &Files) -> Result<String, String> {
    let (id, patience) = (Uuid::now_v7(), Duration::from_secs(trial.seconds) + SPARE_TIME);
    let mut answers = hub.listen([Channel::Trial(id)]).await;
    let mut offer = redis::pipe();
    offer.atomic().cmd("HSET").arg(key(id)).arg(ORDER).arg(serde_json::json!(trial).to_string());
    files.iter().fold(&mut offer, |offer, (path, content)| offer.arg(path).arg(content.as_slice())).ignore();
    offer.cmd("EXPIRE").arg(key(id)).arg(SPARE_TIME.as_secs()).ignore();
    offer
        .cmd("PUBLISH")
        .arg(Channel::Workers.to_string())
        .arg(serde_json::json!(Signal::TrialWanted(id)).to_string());
    if !matches!(redis.run::<(u32,)>(&offer).await, Ok((1..,))) {
        return Err(NO_WORKER.into());
    }
    let answer = async {
        loop {
            if let Signal::Tried(outcome) = &*answers.next().await {
                return outcome.clone();
            }
        }
    };
    tokio::time::timeout(patience, answer).await.unwrap_or_else(|_| Err(NO_WORKER.into()))
}

/// `None` for all but the first worker that asks.
pub async fn take(redis: &Redis, id: Uuid) -> Result<Option<(HookTrial, Files)>> {
    let mut take = redis::pipe();
    take.atomic().cmd("HGETALL").arg(key(id)).cmd("UNLINK").arg(key(id)).ignore();
    let (mut files,): (Files,) = redis.run(&take).await?;
    Ok(files.remove(ORDER).and_then(|order| serde_json::from_slice(&order).ok()).map(|trial| (trial, files)))
}

pub async fn answer(redis: &Redis, id: Uuid, outcome: Result<String, String>) {
    redis.batch().publish(Channel::Trial(id), &Signal::Tried(outcome)).send().await;
}
