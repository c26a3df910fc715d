//! Measures what Stoa adds to a model's own time, through `/v1/chat/completions`. Linux only.

#![allow(clippy::print_stderr, clippy::print_stdout)]

mod audit;
mod browser;
mod chart;
mod cluster;
mod driver;
mod fairness;
mod growth;
mod measure;
mod moving;
mod peer;
mod report;
mod schedules;
mod seeding;
mod soak;
mod streams;
mod team;
mod tree;
mod words;
mod workloads;

use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use clap::Parser;
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};

use crate::measure::Bench;
use crate::report::{Report, Row};
use crate::workloads::Tools;

const OTHERS: [&str; 11] = [
    "idle", "board", "schedules", "import", "audit", "growth", "streams", "fairness", "cluster", "browser",
    "soak",
];

/// Runs the standard workloads against `stoa up` with a scripted model. Fails unless every turn was whole.
#[derive(Parser)]
struct Args {
    /// The `stoa` binary to measure
    #[arg(long, value_name = "PATH")]
    stoa: PathBuf,
    /// Run only these: a workload (W4-500), a family (W4), idle, board, schedules, import, audit, growth, streams,
    /// fairness, cluster, browser or soak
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
    /// A Python environment with Hermes Agent, to be measured beside Stoa
    #[arg(long, value_name = "VENV")]
    hermes: Option<PathBuf>,
    /// Draw the comparison with Hermes into this SVG file
    #[arg(long, value_name = "PATH", requires = "hermes")]
    chart: Option<PathBuf>,
    /// Print JSON instead of Markdown
    #[arg(long)]
    json: bool,
}

#[tokio::main]
async fn main() -> Result<()> {
    let args = Args::parse();
    let names: Vec<_> = workloads::ALL.iter().map(|workload| workload.name).chain(OTHERS).collect();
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
    if let Some(path) = &args.chart {
        std::fs::write(path, chart::svg(&report)?)?;
    }
    ensure!(report.all_whole(), "not every turn was whole");
    Ok(())
}

async fn run(args: &Args) -> Result<Report> {
    let wanted = |name: &&str| args.only.is_empty() || args.only.iter().any(|only| selects(only, name));
    let bench = Bench { stoa: args.stoa.clone(), dir: args.dir.clone(), runs: args.runs };
    let cores = std::thread::available_parallelism()?.get();
    let mut report = Report { cores, runs: args.runs, ..Report::default() };

    for workload in workloads::ALL.into_iter().filter(|workload| wanted(&workload.name)) {
        eprintln!("Measuring {}", workload.name);
        let stoa = bench.through_stoa(workload).await?;
        let floor = if workload.tools == Tools::None { Some(bench.floor(workload).await?) } else { None };
        let hermes = match args.hermes.as_deref().filter(|_| workload.is_compared) {
            Some(venv) => Some(bench.through_hermes(workload, venv).await?),
            None => None,
        };
        report.workloads.push(Row { name: workload.name, stoa, floor, hermes });
    }
    for name in OTHERS.into_iter().filter(wanted) {
        eprintln!("Measuring {name}");
        let whole = async || bench.stack().start().await;
        let without_worker = async || bench.stack().no_worker().start().await;
        match name {
            "idle" => report.add(name, bench.idle(args.hermes.as_deref()).await?),
            "board" => report.add(name, team::measure(&whole().await).await?),
            "schedules" => report.add(name, schedules::measure(&whole().await).await?),
            "import" => {
                let (stack, history) = (without_worker().await, args.history.as_deref());
                report
                    .add(name, moving::measure(&stack, history, args.sessions, args.hermes.as_deref()).await?)
            }
            "audit" => report.add(name, audit::measure(&args.stoa, &args.dir).await?),
            "growth" => report.add(name, growth::measure(&whole().await).await?),
            "streams" => report.add(name, streams::measure(&without_worker().await).await?),
            "fairness" => report.add(name, fairness::measure(&whole().await).await?),
            "cluster" => report.add(name, cluster::measure(&bench).await?),
            "browser" => report.add(name, browser::measure(&args.stoa).await?),
            _ => report.add(name, soak::measure(&whole().await).await?),
        }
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
