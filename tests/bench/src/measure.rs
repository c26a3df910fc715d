//! Running workloads against real stacks, and against the bare model for the floor.

use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use futures::future::OptionFuture;
use stoa_testkit::{ScriptedModel, Stack, StackBuilder};

use crate::driver::Driver;
use crate::peer::Peer;
use crate::report::{Cost, Figures, Idle};
use crate::tree::{self, Split};
use crate::workloads::Workload;

const SAMPLE_INTERVAL: Duration = Duration::from_millis(500);
/// What a turn leaves to be done after its answer is part of its cost.
const SETTLING: Duration = Duration::from_millis(100);
const IDLE_SETTLING: Duration = Duration::from_secs(3);
const IDLE_PERIOD: Duration = Duration::from_secs(15);

pub struct Bench {
    pub stoa: PathBuf,
    pub dir: PathBuf,
    pub runs: u8,
}

impl Bench {
    /// With the API and the worker as two processes.
    pub async fn idle(&self, hermes: Option<&Path>) -> Result<Idle> {
        let stack = self.stack().no_worker().start().await;
        let roots = [stack.up().pid(), stack.worker().await.pid()];
        let of_both = |measure: fn(u32) -> Split| {
            let [api, worker] = roots.map(measure);
            Split::from_fn(|part| part(&api) + part(&worker))
        };
        let peer = OptionFuture::from(hermes.map(|venv| Peer::start(venv, &self.dir))).await.transpose()?;
        tokio::time::sleep(IDLE_SETTLING).await;
        let before = of_both(tree::cpu_ms);
        tokio::time::sleep(IDLE_PERIOD).await;
        Ok(Idle {
            cpu_ms_per_s: of_both(tree::cpu_ms).since(&before, IDLE_PERIOD.as_secs_f64()),
            pss_mib: of_both(tree::memory_mib),
            hermes_pss_mib: peer.map(|peer| tree::memory_mib(peer.pid).total),
        })
    }

    /// A fan-in is run once, since it takes Hermes the whole time limit.
    pub async fn through_hermes(&self, workload: Workload, venv: &Path) -> Result<Figures> {
        let (peer, mut runs) = (Peer::start(venv, &self.dir).await?, Vec::new());
        for _ in 0..if workload.fan_in { 1 } else { self.runs } {
            let driver = peer.driver();
            warm_up(&driver, workload).await?;
            runs.push(costed(&driver, workload, peer.pid).await?);
        }
        Ok(Figures::median(&runs))
    }

    pub async fn through_stoa(&self, workload: Workload) -> Result<Figures> {
        let (stacks, runs_each) = if workload.fan_in { (self.runs, 1) } else { (1, self.runs) };
        let mut runs = Vec::new();
        for _ in 0..stacks {
            let mut builder = self.stack();
            if workload.fan_in {
                builder = builder.env("STOA_RUNS_PER_USER", workload.concurrency);
            }
            let stack = builder.start().await;
            stack.model.stop_recording();
            let key = stack.admin().await.new_api_key().await;
            for _ in 0..runs_each {
                let driver = Driver::new(&format!("{}/v1", stack.url()), &key);
                warm_up(&driver, workload).await?;
                runs.push(costed(&driver, workload, stack.up().pid()).await?);
            }
        }
        Ok(Figures::median(&runs))
    }

    pub async fn floor(&self, workload: Workload) -> Result<Figures> {
        let model = ScriptedModel::start().await;
        model.stop_recording();
        let mut runs = Vec::new();
        for _ in 0..self.runs {
            let driver = Driver::new(&model.url(), ScriptedModel::KEY);
            warm_up(&driver, workload).await?;
            runs.push(timed(&driver, workload).await);
        }
        Ok(Figures::median(&runs))
    }

    pub fn stack(&self) -> StackBuilder {
        Stack::builder(&self.stoa).parent_dir(&self.dir)
    }
}

async fn warm_up(driver: &Driver, workload: Workload) -> Result<()> {
    for outcome in driver.run(Workload { concurrency: 1, turns: workload.warmup, ..workload }).await {
        outcome.with_context(|| format!("a warm-up turn of {} failed", workload.name))?;
    }
    Ok(())
}

async fn timed(driver: &Driver, workload: Workload) -> Figures {
    let start = Instant::now();
    let outcomes = driver.run(workload).await;
    Figures::of(&outcomes, start.elapsed())
}

async fn costed(driver: &Driver, workload: Workload, root: u32) -> Result<Figures> {
    tokio::time::sleep(SETTLING).await;
    let (running, stopped) = mpsc::channel();
    let peak = tokio::task::spawn_blocking(move || peak_memory(root, &stopped));
    let before = tree::cpu_ms(root);
    let figures = timed(driver, workload).await;
    drop(running);
    tokio::time::sleep(SETTLING).await;
    let cpu_ms_per_turn = tree::cpu_ms(root).since(&before, figures.whole as f64);
    Ok(Figures { cost: Some(Cost { cpu_ms_per_turn, peak_pss_mib: peak.await? }), ..figures })
}

/// The sample with the highest total, until the channel closes.
fn peak_memory(root: u32, stopped: &mpsc::Receiver<()>) -> Split {
    let mut peak = Split::default();
    loop {
        let is_last = stopped.recv_timeout(SAMPLE_INTERVAL) != Err(RecvTimeoutError::Timeout);
        let sample = tree::memory_mib(root);
        if sample.total > peak.total {
            peak = sample;
        }
        if is_last {
            return peak;
        }
    }
}
