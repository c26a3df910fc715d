//! Measures what Stoa adds to a model's own time, through `/v1/chat/completions`. Linux only.

#![allow(clippy::print_stderr, clippy::print_stdout)]

mod audit;
mod driver;
mod measure;
mod moving;
mod report;
mod schedules;
mod team;
mod tree;
mod workloads;

use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use clap::Parser;
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};

use crate::measure::Bench;
use crate::report::{Report, Row};
use crate::workloads::Tools;

const IDLE: &str = "idle";
const BOARD: &str = "board";
const AUDIT: &str = "audit";
const IMPORT: &str = "import";
const SCHEDULES: &str = "schedules";

/// Runs the standard workloads against `stoa up` with a scripted model. Fails unless every turn was whole.
#[derive(Parser)]
struct Args {
    /// The `stoa` binary to measure
    #[arg(long, value_name = "PATH")]
    stoa: PathBuf,
    /// Run only these: a workload (W4-500), a family (W4), `idle`, `board`, `schedules`, `import` or `audit`
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    only: Vec<String>,
    /// How many runs each median is taken from
    #[arg(long, default_value_t = 3, value_parser = clap::value_parser!(u8).range(1..=9))]
    runs: u8,
    /// Where the data goes. /tmp is often in memory, where fsync costs nothing
    #[arg(long, default_value = "/var/tmp")]
    dir: PathBuf,
    /// For `import`: a Hermes database to use, in place of one that is made up
    #[arg(long, value_name = "PATH")]
    history: Option<PathBuf>,
    /// For `import`: how many sessions of 100 messages to make up
    #[arg(long, default_value_t = 2_000, conflicts_with = "history")]
    sessions: usize,
    /// Print JSON instead of Markdown
    #[arg(long)]
    json: bool,
}

#[tokio::main]
async fn main() -> Result<()> {
    let args = Args::parse();
    let names: Vec<_> = workloads::ALL
        .iter()
        .map(|workload| workload.name)
        .chain([IDLE, BOARD, SCHEDULES, IMPORT, AUDIT])
        .collect();
    if let Some(unknown) = args.only.iter().find(|only| !names.iter().any(|name| selects(only, name))) {
        bail!("--only {unknown} matches none of {}", names.join(", "));
    }
    raise_file_limit()?;

    let report = tokio::select! {
        report = run(&args) => report?,
        // Leaving this way drops the stack, which removes its folder.
        _ = tokio::signal::ctrl_c() => bail!("interrupted"),
    };
    if args.json {
        println!("{}", serde_json::to_string_pretty(&report)?);
    } else {
        print!("{report}");
    }
    ensure!(report.all_whole(), "not every turn was whole");
    Ok(())
}

async fn run(args: &Args) -> Result<Report> {
    let wanted = |name| args.only.is_empty() || args.only.iter().any(|only| selects(only, name));
    let bench = Bench { stoa: args.stoa.clone(), dir: args.dir.clone(), runs: args.runs };
    let cores = std::thread::available_parallelism()?.get();
    let mut report = Report {
        cores,
        runs: args.runs,
        workloads: Vec::new(),
        idle: None,
        team: None,
        schedules: None,
        moving: None,
        audits: None,
    };

    for workload in workloads::ALL.into_iter().filter(|workload| wanted(workload.name)) {
        eprintln!("Measuring {}", workload.name);
        let stoa = bench.through_stoa(workload).await?;
        let floor = if workload.tools == Tools::None { Some(bench.floor(workload).await?) } else { None };
        report.workloads.push(Row { name: workload.name, stoa, floor });
    }
    if wanted(IDLE) {
        eprintln!("Measuring {IDLE}");
        report.idle = Some(bench.idle().await);
    }
    if wanted(BOARD) {
        eprintln!("Measuring {BOARD}");
        report.team = Some(team::measure(&bench.stack().start().await).await?);
    }
    if wanted(SCHEDULES) {
        eprintln!("Measuring {SCHEDULES}");
        report.schedules = Some(schedules::measure(&bench.stack().start().await).await?);
    }
    if wanted(IMPORT) {
        eprintln!("Measuring {IMPORT}");
        let stack = bench.stack().no_worker().start().await;
        report.moving = Some(moving::measure(&stack, args.history.as_deref(), args.sessions).await?);
    }
    if wanted(AUDIT) {
        eprintln!("Measuring {AUDIT}");
        report.audits = Some(audit::measure(&args.stoa, &args.dir).await?);
    }
    Ok(report)
}

fn selects(only: &str, name: &str) -> bool {
    let family = name.split_once('-').map_or(name, |(family, _)| family);
    only.eq_ignore_ascii_case(name) || only.eq_ignore_ascii_case(family)
}

/// Each live turn holds two sockets in this process: the driver's and the model's.
fn raise_file_limit() -> Result<()> {
    let maximum = getrlimit(Resource::Nofile).maximum;
    setrlimit(Resource::Nofile, Rlimit { current: maximum, maximum })
        .context("cannot raise the open file limit")
}
