//! The figures, and their Markdown form.

use std::fmt;
use std::time::Duration;

use anyhow::Result;
use serde::Serialize;
use serde_json::{Map, Value, json};

use crate::chart;
use crate::driver::Timing;
use crate::tree::Split;

#[derive(Default, Serialize)]
pub struct Report {
    pub cores: usize,
    pub runs: u8,
    pub workloads: Vec<Row>,
    /// The other measurements by name, and as Markdown.
    #[serde(flatten)]
    pub others: Map<String, Value>,
    #[serde(skip)]
    pub others_in_words: String,
}

#[derive(Serialize)]
pub struct Row {
    pub name: &'static str,
    pub stoa: Figures,
    /// The driver straight at the scripted model. Workloads with tools have none.
    pub floor: Option<Figures>,
    pub hermes: Option<Figures>,
}

#[derive(Serialize)]
pub struct Idle {
    pub cpu_ms_per_s: Split,
    pub pss_mib: Split,
    pub hermes_pss_mib: Option<f64>,
}

/// Times and rates cover whole turns only.
#[derive(Serialize)]
pub struct Figures {
    pub turns: usize,
    pub whole: usize,
    pub first_failure: Option<String>,
    pub first_token_ms: Percentiles,
    pub total_ms: Percentiles,
    pub turns_per_s: f64,
    #[serde(flatten)]
    pub cost: Option<Cost>,
}

#[derive(Serialize)]
pub struct Cost {
    pub cpu_ms_per_turn: Split,
    pub peak_pss_mib: Split,
}

#[derive(Serialize)]
pub struct Percentiles {
    pub p50: f64,
    pub p99: f64,
}

impl Report {
    pub fn add(&mut self, name: &str, measured: impl Serialize + fmt::Display) {
        self.others_in_words += &measured.to_string();
        self.others.insert(name.into(), json!(measured));
    }

    /// Hermes' failures are among its figures, and are no fault of the run.
    pub fn all_whole(&self) -> bool {
        self.workloads
            .iter()
            .flat_map(|row| row.floor.iter().chain([&row.stoa]))
            .all(|it| it.whole == it.turns)
    }

    fn lines(&self) -> impl Iterator<Item = (String, &Figures)> {
        self.workloads.iter().flat_map(|row| {
            let all = [
                ("", Some(&row.stoa)),
                (", Hermes", row.hermes.as_ref()),
                (", model alone", row.floor.as_ref()),
            ];
            all.into_iter().filter_map(|(whose, figures)| Some((format!("{}{whose}", row.name), figures?)))
        })
    }
}

impl Figures {
    pub fn of(outcomes: &[Result<Timing>], elapsed: Duration) -> Self {
        let whole: Vec<_> = outcomes.iter().flatten().collect();
        let percentiles = |time: fn(&Timing) -> Duration| {
            let times = || whole.iter().map(|timing| time(timing).as_secs_f64() * 1000.0);
            Percentiles { p50: percentile(times(), 50), p99: percentile(times(), 99) }
        };
        Self {
            turns: outcomes.len(),
            whole: whole.len(),
            first_failure: outcomes.iter().find_map(|outcome| Some(format!("{:#}", outcome.as_ref().err()?))),
            first_token_ms: percentiles(|timing| timing.first_token),
            total_ms: percentiles(|timing| timing.total),
            turns_per_s: whole.len() as f64 / elapsed.as_secs_f64(),
            cost: None,
        }
    }

    /// The median of each figure. Turns are added up instead, so that one bad run cannot hide.
    pub fn median(runs: &[Self]) -> Self {
        let percentiles = |of: fn(&Self) -> &Percentiles| Percentiles {
            p50: percentile(runs.iter().map(|run| of(run).p50), 50),
            p99: percentile(runs.iter().map(|run| of(run).p99), 50),
        };
        let costs: Option<Vec<_>> = runs.iter().map(|run| run.cost.as_ref()).collect();
        let cost = costs.map(|costs| {
            let split = |of: fn(&Cost) -> &Split| {
                Split::from_fn(|part| percentile(costs.iter().map(|cost| part(of(cost))), 50))
            };
            Cost {
                cpu_ms_per_turn: split(|cost| &cost.cpu_ms_per_turn),
                peak_pss_mib: split(|cost| &cost.peak_pss_mib),
            }
        });
        Self {
            turns: runs.iter().map(|run| run.turns).sum(),
            whole: runs.iter().map(|run| run.whole).sum(),
            first_failure: runs.iter().find_map(|run| run.first_failure.clone()),
            first_token_ms: percentiles(|run| &run.first_token_ms),
            total_ms: percentiles(|run| &run.total_ms),
            turns_per_s: percentile(runs.iter().map(|run| run.turns_per_s), 50),
            cost,
        }
    }
}

/// By nearest rank; NaN if there are no values.
pub fn percentile(values: impl Iterator<Item = f64>, percent: usize) -> f64 {
    let mut values: Vec<_> = values.collect();
    values.sort_by(f64::total_cmp);
    let rank = (values.len() * percent).div_ceil(100);
    values.get(rank.saturating_sub(1)).copied().unwrap_or(f64::NAN)
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(
            f,
            "Cores: {}. Runs for each median: {}. In brackets: Stoa / Postgres / Redis.",
            self.cores, self.runs
        )?;
        if !self.workloads.is_empty() {
            write!(f, "\n| Workload | Whole turns | First token p50 / p99, ms | Total p50 / p99, ms ")?;
            writeln!(f, "| Turns/s | CPU per turn, ms | Peak PSS, MiB |\n|---|--:|--:|--:|--:|--:|--:|")?;
        }
        for (name, Figures { turns, whole, first_token_ms, total_ms, turns_per_s, cost, .. }) in self.lines()
        {
            if *whole == 0 {
                writeln!(f, "| {name} | 0 of {turns} | | | | | |")?;
                continue;
            }
            write!(f, "| {name} | {whole} of {turns} | {first_token_ms} | {total_ms} | {turns_per_s:.1} ")?;
            match cost {
                Some(cost) => writeln!(f, "| {:.2} | {:.0} |", cost.cpu_ms_per_turn, cost.peak_pss_mib)?,
                None => writeln!(f, "| | |")?,
            }
        }
        for (label, ratio, aim) in chart::ratios(self) {
            writeln!(f, "- {label}: {ratio:.1} times better than Hermes. The aim is {aim}.")?;
        }
        f.write_str(&self.others_in_words)?;
        for (name, figures) in self.lines() {
            if let Some(failure) = &figures.first_failure {
                writeln!(f, "\nThe first failure in {name}: {failure}")?;
            }
        }
        Ok(())
    }
}

impl fmt::Display for Idle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let hermes = self.hermes_pss_mib.map(|mib| format!(" Hermes: {mib:.0} MiB.")).unwrap_or_default();
        writeln!(f, "\nIdle: {:.2} ms of CPU a second, {:.0} MiB.{hermes}", self.cpu_ms_per_s, self.pss_mib)
    }
}

impl fmt::Display for Percentiles {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:.1} / {:.1}", self.p50, self.p99)
    }
}

impl fmt::Display for Split {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { total, stoa, postgres, redis } = self;
        let digits = f.precision().unwrap_or(1);
        write!(f, "{total:.digits$} ({stoa:.digits$} / {postgres:.digits$} / {redis:.digits$})")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_failure_in_one_run_survives_the_median() {
        let took = |ms| Ok(Timing { first_token: Duration::ZERO, total: Duration::from_millis(ms) });
        let runs =
            [[took(3000), took(9000)], [took(1000), Err(anyhow::anyhow!("lost"))], [took(4000), took(2000)]];
        let stoa = Figures::median(&runs.map(|run| Figures::of(&run, Duration::from_secs(1))));
        assert_eq!((stoa.whole, stoa.total_ms.p50, stoa.total_ms.p99), (5, 2000.0, 4000.0));

        let workloads = vec![Row { name: "W1", stoa, floor: None, hermes: None }];
        assert!(!Report { workloads, ..Report::default() }.all_whole());
    }
}
