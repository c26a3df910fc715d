//! A long chat in a slow browser, which `web/bench` drives.

use std::fmt;
use std::path::Path;

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

#[derive(Deserialize, Serialize)]
pub struct Browser {
    from_list_ms: f64,
    from_address_ms: f64,
    long_tasks_ms: Vec<f64>,
}

pub async fn measure(stoa: &Path) -> Result<Browser> {
    let figures = tempfile::NamedTempFile::new()?;
    let output = tokio::process::Command::new("npm")
        .args(["run", "bench"])
        .current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../../web"))
        .env("STOA_TEST_BINARY", stoa.canonicalize()?)
        .env("STOA_BENCH_OUTPUT", figures.path())
        .output()
        .await?;
    ensure!(output.status.success(), "{}", String::from_utf8_lossy(&[output.stdout, output.stderr].concat()));
    Ok(serde_json::from_reader(figures)?)
}

impl fmt::Display for Browser {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { from_list_ms, from_address_ms, long_tasks_ms } = self;
        writeln!(f, "\nWith the CPU slowed fourfold, a chat of 2,000 messages:")?;
        writeln!(
            f,
            "- opens in {from_list_ms:.0} ms from the list, and {from_address_ms:.0} ms from its address"
        )?;
        writeln!(f, "- streams a reply with these tasks over 50 ms: {long_tasks_ms:.0?}")
    }
}
