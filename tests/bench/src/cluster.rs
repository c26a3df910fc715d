//! How several workers share the load, and what a turn asks of the stores.

use std::fmt;

use anyhow::{Context, Result};
use redis::aio::MultiplexedConnection;
use serde::Serialize;
use stoa_testkit::Process;

use crate::driver::Driver;
use crate::measure::Bench;
use crate::workloads::{W1, Workload};

const LOAD: Workload = Workload { concurrency: 32, turns: 640, tokens: 20, delay_ms: 10, ..W1 };

#[derive(Serialize)]
pub struct Cluster(Vec<Shared>);

/// The counts include what the processes do besides.
#[derive(Serialize)]
struct Shared {
    turns_of_each_worker: Vec<usize>,
    statements_per_turn: f64,
    redis_commands_per_turn: f64,
}

pub async fn measure(bench: &Bench) -> Result<Cluster> {
    let mut all = Vec::new();
    for count in [1, 2, 4] {
        let stack =
            bench.stack().no_worker().env("STOA_LOG", "warn,stoa=info,sqlx::query=debug").start().await;
        stack.model.stop_recording();
        let workers = futures::future::join_all((0..count).map(|_| stack.worker())).await;
        let driver = Driver::new(&format!("{}/v1", stack.url()), &stack.admin().await.new_api_key().await);
        let logged = |process: &Process, text| process.logs().matches(text).count();
        let statements =
            || workers.iter().chain([stack.up()]).map(|it| logged(it, "sqlx::query")).sum::<usize>();
        let mut redis = stack.redis().await;
        let before = (statements(), commands(&mut redis).await?);
        driver.run(LOAD).await.into_iter().collect::<Result<Vec<_>>>()?;
        all.push(Shared {
            redis_commands_per_turn: (commands(&mut redis).await? - before.1) / LOAD.turns as f64,
            statements_per_turn: (statements() - before.0) as f64 / LOAD.turns as f64,
            turns_of_each_worker: workers.iter().map(|worker| logged(worker, "run ended")).collect(),
        });
    }
    Ok(Cluster(all))
}

async fn commands(redis: &mut MultiplexedConnection) -> Result<f64> {
    let info: redis::InfoDict = redis::cmd("INFO").arg("stats").query_async(redis).await?;
    info.get("total_commands_processed").context("Redis does not count its commands")
}

impl fmt::Display for Cluster {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "\n| Turns of each worker | Statements a turn | Redis commands a turn |\n|---|--:|--:|")?;
        for Shared { turns_of_each_worker, statements_per_turn, redis_commands_per_turn } in &self.0 {
            writeln!(
                f,
                "| {turns_of_each_worker:?} | {statements_per_turn:.1} | {redis_commands_per_turn:.1} |"
            )?;
        }
        Ok(())
    }
}
