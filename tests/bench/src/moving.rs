//! Importing a large history from Hermes, and counting it toward achievements.

use std::fmt;
use std::path::Path;
use std::process::Stdio;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use futures::future::OptionFuture;
use serde::Serialize;
use serde_json::{Value, json};
use stoa_testkit::{Client, Hermes, Stack};

use crate::words::Words;
use crate::{peer, tree};

const MESSAGES: usize = 100;
/// It holds them all in memory.
const MOST_FOR_HERMES: u64 = 5_000;
const READS: usize = 21;
const POLL: Duration = Duration::from_millis(50);
const PATIENCE: Duration = Duration::from_secs(1_800);

#[derive(Serialize)]
pub struct Moving {
    conversations: u64,
    import_s: f64,
    command_peak_mib: f64,
    second_import_s: f64,
    hermes_export_s: Option<f64>,
    /// Of Stoa, Postgres and Redis.
    scan_cpu_s: f64,
    read_ms: f64,
}

/// The stack has no worker, so that the import and the first scan are measured apart.
pub async fn measure(
    stack: &Stack,
    given: Option<&Path>,
    sessions: usize,
    hermes: Option<&Path>,
) -> Result<Moving> {
    let folder = tempfile::tempdir_in(stack.data_dir())?;
    let database = given.map_or_else(|| make_up(folder.path(), sessions), Path::to_owned);
    let person = stack.admin().await;
    let person = person.with_token(&person.new_api_key().await);
    let (import_s, command_peak_mib, report) = import(stack, &person, &database).await?;
    let conversations =
        report["imported"].as_u64().filter(|_| report["refused"] == 0).context("some were refused")?;
    ensure!(person.get("/search?q=the").await.expect(200)["items"][0].is_object(), "nothing can be found");
    let (second_import_s, _, report) = import(stack, &person, &database).await?;
    ensure!(report["unchanged"] == conversations, "a second import gave {report}");

    // Autovacuum would otherwise be counted as part of the scan.
    sqlx::query("VACUUM ANALYZE").execute(&stack.database().await).await?;
    let (before, worker) = (tree::cpu_ms(stack.up().pid()), stack.worker().await);
    let counted = async {
        while person.get("/achievements/scan-status").await.expect(200)["is_stale"] == true {
            tokio::time::sleep(POLL * 10).await;
        }
    };
    tokio::time::timeout(PATIENCE, counted).await?;
    let of_worker = tree::cpu_ms(worker.pid()).total;
    let scan_cpu_s = (tree::cpu_ms(stack.up().pid()).since(&before, 1.0).total + of_worker) / 1e3;

    let mut reads = Vec::new();
    for _ in 0..READS {
        let start = Instant::now();
        let answer = person.get("/achievements").await;
        reads.push(start.elapsed().as_secs_f64() * 1e3);
        ensure!(answer.expect(200)["unlocked_count"] != 0, "nothing was unlocked");
    }
    reads.sort_by(f64::total_cmp);
    let venv = hermes.filter(|_| conversations <= MOST_FOR_HERMES);
    let export = venv.map(|venv| peer::export(venv, &database, folder.path(), conversations));
    Ok(Moving {
        hermes_export_s: OptionFuture::from(export).await.transpose()?,
        conversations,
        import_s,
        command_peak_mib,
        second_import_s,
        scan_cpu_s,
        read_ms: reads[READS / 2],
    })
}

/// Its seconds, its peak of resident memory, and its report.
async fn import(stack: &Stack, person: &Client, database: &Path) -> Result<(f64, f64, Value)> {
    let (mut command, start) = (stack.command(), Instant::now());
    command
        .env("STOA_URL", person.url())
        .env("STOA_TOKEN", person.token())
        .stdout(Stdio::piped())
        .kill_on_drop(true);
    let mut child = command.args(["session", "import", "--json"]).arg(database).spawn()?;
    let (status, mut peak_kib) = (format!("/proc/{}/status", child.id().context("it has ended")?), 0.0);
    while tokio::time::timeout(POLL, child.wait()).await.is_err() {
        ensure!(start.elapsed() < PATIENCE, "the import did not end");
        let text = std::fs::read_to_string(&status).unwrap_or_default();
        let peak = text
            .lines()
            .find_map(|line| line.strip_prefix("VmHWM:")?.trim_end_matches("kB").trim().parse().ok());
        peak_kib = peak.unwrap_or(peak_kib);
    }
    let seconds = start.elapsed().as_secs_f64();
    Ok((seconds, peak_kib / 1024.0, serde_json::from_slice(&child.wait_with_output().await?.stdout)?))
}

/// Turns of a request, a call, its result and a reply.
pub fn make_up(folder: &Path, sessions: usize) -> std::path::PathBuf {
    const COMMON: [&str; 8] = ["the", "to", "error", "test", "git status", "model", "cache", "./src/main.py"];
    let mut words = Words::beginning_with(&COMMON);
    let mut prose = |count| words.prose(count);
    let mut hermes = Hermes::create(folder);
    hermes.sql("BEGIN");
    for id in (0..sessions).map(|number| number.to_string()) {
        // Hermes adds other columns that it misses, but cannot open a database without that of the parent.
        hermes.session(&id, json!({"title": prose(3), "model": "scripted", "parent_session_id": null}));
        for call in (0..MESSAGES / 4).map(|number| number.to_string()) {
            hermes.talk(&id, &[&prose(30)]).call(&id, &call, "terminal", json!({"command": prose(5)}));
            hermes.result(&id, &call, &json!({"output": prose(400), "exit_code": 0}).to_string()).row(
                &id,
                "assistant",
                &prose(120),
                json!({}),
            );
        }
    }
    hermes.sql("COMMIT");
    hermes.close()
}

impl fmt::Display for Moving {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { conversations, import_s, command_peak_mib, second_import_s, scan_cpu_s, read_ms, .. } =
            self;
        writeln!(f, "\nOf {conversations} conversations from Hermes:")?;
        writeln!(
            f,
            "- the import takes {import_s:.1} s with the command in {command_peak_mib:.0} MiB, and a second one {second_import_s:.1} s"
        )?;
        if let Some(seconds) = self.hermes_export_s {
            writeln!(f, "- Hermes takes {seconds:.1} s to export them")?;
        }
        writeln!(
            f,
            "- the first scan for achievements takes {scan_cpu_s:.1} s of CPU, and a read {read_ms:.1} ms"
        )
    }
}
