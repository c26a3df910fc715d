//! APIs and workers that reach the stores and the model through links that can break.

use futures::future::join_all;
use parking_lot::Mutex;
use serde_json::json;
use stoa_testkit::{Link, Process, ScriptedModel, Stack, field};

use crate::support::*;

const APIS: usize = 2;
const WORKERS: usize = 3;

pub struct Cluster<'a> {
    pub stack: &'a Stack,
    pub model: Link,
    pub apis: Vec<Node>,
    pub workers: Vec<Node>,
}

/// A machine, on which one process after another runs.
pub struct Node {
    pub postgres: Link,
    pub redis: Link,
    is_api: bool,
    /// The last is the current one.
    pub processes: Mutex<Vec<Process>>,
}

impl<'a> Cluster<'a> {
    pub async fn start(stack: &'a Stack) -> Self {
        stack.model.stop_recording();
        let (model, admin) = (Link::to(&stack.model.url()).await, stack.admin().await);
        let provider = format!("/providers/{}", field(&items(&admin, "/providers").await[0], "id"));
        admin.patch(&provider, json!({"base_url": model.url, "key": ScriptedModel::KEY})).await.expect(200);
        price_calls_at_a_dime(&admin).await;
        let nodes = |count, is_api| join_all((0..count).map(move |_| Node::start(stack, is_api)));
        let (apis, workers) = tokio::join!(nodes(APIS, true), nodes(WORKERS, false));
        Self { stack, model, apis, workers }
    }
}

impl Node {
    async fn start(stack: &Stack, is_api: bool) -> Self {
        let link = async |name| Link::to(&stack.setting(name)).await;
        let (postgres, redis) = (link("STOA_DATABASE_URL").await, link("STOA_REDIS_URL").await);
        let node = Self { postgres, redis, is_api, processes: Mutex::default() };
        node.start_process(stack).await;
        node
    }

    pub async fn start_process(&self, stack: &Stack) {
        let settings = [
            ("STOA_DATABASE_URL", self.postgres.url.as_str()),
            ("STOA_REDIS_URL", &self.redis.url),
            ("STOA_SHUTDOWN_GRACE_SECONDS", "1"),
        ];
        let process =
            if self.is_api { stack.api_with(&settings).await } else { stack.worker_with(&settings).await };
        self.processes.lock().push(process);
    }

    pub fn process(&self) -> Process {
        self.processes.lock().last().unwrap().clone()
    }
}
