//! What one person's backlog, import and scan do to another's wait for a first token.

use std::fmt;
use std::process::Stdio;
use std::time::Duration;

use anyhow::{Result, ensure};
use futures::{StreamExt, stream};
use rustix::process::{Pid, setpriority_process};
use serde::Serialize;
use serde_json::json;
use stoa_testkit::{Script, Stack, field};

use crate::driver::Driver;
use crate::moving;
use crate::report::percentile;
use crate::workloads::{W1, Workload};

const QUEUED: usize = 1_000;
const SESSIONS: usize = 4_000;
const SAMPLES: usize = 60;
const PAUSE: Duration = Duration::from_millis(100);

/// Medians.
#[derive(Serialize)]
pub struct Fairness {
    alone_ms: f64,
    beside_ms: f64,
}

pub async fn measure(stack: &Stack) -> Result<Fairness> {
    stack.model.stop_recording();
    let (busy, other) = (stack.member("busy").await, stack.member("other").await);
    let folder = tempfile::tempdir_in(stack.data_dir())?;
    let history = moving::make_up(folder.path(), SESSIONS);
    let driver = Driver::new(&format!("{}/v1", stack.url()), &other.new_api_key().await);
    first_token(&driver).await?;
    let alone_ms = first_token(&driver).await?;

    let slow = Script::new().tokens(100).delay_ms(50);
    let send = async |_| busy.send(&field(&busy.new_session().await, "id"), &slow).await;
    let runs: Vec<String> = stream::iter(0..QUEUED).map(send).buffered(8).collect().await;
    let mut command = stack.command();
    command.env("STOA_URL", busy.url()).env("STOA_TOKEN", busy.token()).stdout(Stdio::null());
    let mut import = command.args(["session", "import"]).arg(history).spawn()?;
    // The command would be on the person's own machine.
    setpriority_process(import.id().and_then(|id| Pid::from_raw(id.cast_signed())), 19)?;
    busy.post("/achievements/rescan", json!({})).await.expect(202);
    let beside_ms = first_token(&driver).await?;

    ensure!(import.try_wait()?.is_none(), "the import ended too soon");
    let last = busy.get(&format!("/runs/{}", runs[QUEUED - 1])).await.expect(200);
    ensure!(last["status"] == "queued", "the backlog ended too soon");
    Ok(Fairness { alone_ms, beside_ms })
}

async fn first_token(driver: &Driver) -> Result<f64> {
    let mut times = Vec::new();
    for _ in 0..SAMPLES {
        tokio::time::sleep(PAUSE).await;
        for timing in driver.run(Workload { turns: 1, ..W1 }).await {
            times.push(timing?.first_token.as_secs_f64() * 1e3);
        }
    }
    Ok(percentile(times.into_iter(), 50))
}

impl fmt::Display for Fairness {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { alone_ms, beside_ms } = self;
        writeln!(
            f,
            "\nA first token takes {alone_ms:.1} ms alone, and {beside_ms:.1} ms beside another person's {QUEUED} queued runs, import and scan."
        )
    }
}
