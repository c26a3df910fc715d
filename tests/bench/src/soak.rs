//! Memory under a quarter of an hour of steady load.

use std::fmt;
use std::time::{Duration, Instant};

use anyhow::Result;
use serde::Serialize;
use stoa_testkit::Stack;

use crate::driver::Driver;
use crate::report::percentile;
use crate::tree::{self, Split};
use crate::workloads::{Tools, W1, Workload};

const MINUTES: [u64; 2] = [5, 15];
const ROUND: Workload = Workload { concurrency: 8, turns: 8, tokens: 50, delay_ms: 20, ..W1 };

/// The medians of those minutes.
#[derive(Serialize)]
pub struct Soak {
    turns: usize,
    pss_mib: [Split; 2],
}

pub async fn measure(stack: &Stack) -> Result<Soak> {
    stack.model.stop_recording();
    let driver = Driver::new(&format!("{}/v1", stack.url()), &stack.admin().await.new_api_key().await);
    let (start, mut turns, mut samples) = (Instant::now(), 0, Vec::new());
    for tools in [Tools::None, Tools::Files, Tools::None, Tools::Terminal].into_iter().cycle() {
        if start.elapsed() > Duration::from_secs(MINUTES[1] * 60) {
            break;
        }
        turns += driver.run(Workload { tools, ..ROUND }).await.into_iter().collect::<Result<Vec<_>>>()?.len();
        samples.push((start.elapsed().as_secs() / 60 + 1, tree::memory_mib(stack.up().pid())));
    }
    let in_minute = |minute| {
        let those = || samples.iter().filter(|(at, _)| *at == minute);
        Split::from_fn(|part| percentile(those().map(|(_, sample)| part(sample)), 50))
    };
    Ok(Soak { turns, pss_mib: MINUTES.map(in_minute) })
}

impl fmt::Display for Soak {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (Self { turns, pss_mib: [early, late] }, [first, last]) = (self, MINUTES);
        writeln!(
            f,
            "\nOver {turns} turns, memory is {early} MiB in minute {first}, and {late} MiB in minute {last}."
        )
    }
}
