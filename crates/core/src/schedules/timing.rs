//! When a schedule fires. Nothing here reads a clock: the time is always given.

use chrono::{DateTime, NaiveDateTime, TimeDelta, TimeZone, Timelike, Utc};
use chrono_tz::{GapInfo, Tz};
use serde::{Deserialize, Serialize};

use super::cron;

/// Missed times are counted one by one, up to this many.
const MAX_COUNTED: usize = 100_000;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Timing {
    Instant {
        at: DateTime<Utc>,
    },
    /// Once, on the clock of the schedule's zone.
    Local {
        at: NaiveDateTime,
    },
    /// Elapsed time, which no change of the clocks moves.
    Interval {
        since: DateTime<Utc>,
        seconds: i64,
    },
    /// Whenever one of them matches. Each has six fields, seconds first.
    Cron {
        patterns: Vec<String>,
    },
    /// One that a later release has stored.
    #[serde(other)]
    Unknown,
}

/// What a schedule whose time has come is to do.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Due {
    /// The latest of its times that have passed.
    pub at: DateTime<Utc>,
    /// How many passed before that one.
    pub missed: i32,
    pub next: Option<DateTime<Utc>>,
}

impl Timing {
    /// Strictly later than `after`, and than each other.
    pub fn times_after(&self, after: DateTime<Utc>, zone: Tz) -> impl Iterator<Item = DateTime<Utc>> {
        let crons = match self {
            Self::Cron { patterns } => patterns.iter().filter_map(|it| cron::compile(it).ok()).collect(),
            _ => Vec::new(),
        };
        let next = move |after: &DateTime<Utc>| match *self {
            Self::Instant { at } => Some(at).filter(|at| at > after),
            Self::Local { at } => instant_of(at, zone).filter(|at| at > after),
            Self::Interval { since, seconds } => {
                let periods = (*after - since).num_seconds().max(0).checked_div(seconds)? + 1;
                since.checked_add_signed(TimeDelta::try_seconds(periods * seconds)?)
            }
            Self::Unknown => None,
            Self::Cron { .. } => crons.iter().filter_map(|cron| next_match(cron, *after, zone)).min(),
        };
        let mut last = after;
        std::iter::from_fn(move || next(&last).inspect(|time| last = *time))
    }

    pub fn next_after(&self, after: DateTime<Utc>, zone: Tz) -> Option<DateTime<Utc>> {
        self.times_after(after, zone).next()
    }

    /// `first` is the time that it was to fire at, and is not later than `now`.
    pub fn due(&self, first: DateTime<Utc>, now: DateTime<Utc>, zone: Tz) -> Due {
        let passed = self.times_after(first, zone).take_while(|time| *time <= now).take(MAX_COUNTED);
        let (at, missed) = passed.zip(1..).last().unwrap_or((first, 0));
        // Past those that are counted, it is so frequent that the latest is not far back.
        let recent =
            [60, 86_400].into_iter().filter(|_| missed as usize == MAX_COUNTED).find_map(|seconds| {
                self.times_after(now - TimeDelta::seconds(seconds), zone)
                    .take_while(|time| *time <= now)
                    .last()
            });
        Due { at: recent.unwrap_or(at), missed, next: self.next_after(now, zone) }
    }

    pub fn describe(&self, zone: Tz) -> String {
        match self {
            Self::Instant { at } => format!("Once, on {}", on_the_clock(*at, zone)),
            Self::Local { at } => {
                instant_of(*at, zone).map(|at| Self::Instant { at }.describe(zone)).unwrap_or_default()
            }
            Self::Interval { seconds, .. } => format!("Every {}", span(*seconds)),
            Self::Unknown => "At times that this release cannot read".into(),
            Self::Cron { patterns } => cron::describe(patterns),
        }
    }
}

/// As in "Friday 5 March 2027 at 17:00".
pub fn on_the_clock(time: DateTime<Utc>, zone: Tz) -> String {
    let time = time.with_timezone(&zone);
    format!("{} at {}", time.format("%A %-d %B %Y"), cron::time_of_day(time.time()))
}

/// The search is on the wall clock, so each of its times comes once, however the clocks change.
fn next_match(cron: &croner::Cron, after: DateTime<Utc>, zone: Tz) -> Option<DateTime<Utc>> {
    let mut local = after.with_timezone(&zone).naive_local().with_nanosecond(0)?;
    loop {
        local = cron.find_next_occurrence(&local, false).ok()?;
        if let Some(time) = instant_of(local, zone).filter(|time| *time > after) {
            return Some(time);
        }
    }
}

/// A time that comes twice is its first, and one that is skipped is the first instant after the gap.
fn instant_of(local: NaiveDateTime, zone: Tz) -> Option<DateTime<Utc>> {
    let found = zone.from_local_datetime(&local).earliest().or_else(|| GapInfo::new(&local, &zone)?.end);
    found.map(|time| time.to_utc())
}

fn span(mut seconds: i64) -> String {
    let mut parts = Vec::new();
    for (unit, length) in [("day", 86_400), ("hour", 3_600), ("minute", 60), ("second", 1)] {
        match seconds / length {
            0 => {}
            1 if seconds == length && parts.is_empty() && unit == "day" => return "24 hours".into(),
            1 if seconds == length && parts.is_empty() => return unit.into(),
            1 => parts.push(format!("1 {unit}")),
            count => parts.push(format!("{count} {unit}s")),
        }
        seconds %= length;
    }
    cron::listed(&parts)
}
