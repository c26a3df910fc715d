//! The CPU time and memory of `stoa up` and its descendants, read from `/proc`.

use std::fs;

use serde::Serialize;

/// An amount, by who used it. Agents' commands count as Stoa's.
#[derive(Debug, Clone, Copy, Default, Serialize)]
pub struct Split {
    pub total: f64,
    pub stoa: f64,
    pub postgres: f64,
    pub redis: f64,
}

impl Split {
    pub fn from_fn(amount: impl Fn(fn(&Self) -> f64) -> f64) -> Self {
        Self {
            total: amount(|split| split.total),
            stoa: amount(|split| split.stoa),
            postgres: amount(|split| split.postgres),
            redis: amount(|split| split.redis),
        }
    }

    /// The growth since `before`, divided by `count`.
    pub fn since(&self, before: &Self, count: f64) -> Self {
        Self::from_fn(|part| (part(self) - part(before)) / count)
    }
}

/// All the CPU time used so far, in milliseconds.
pub fn cpu_ms(root: u32) -> Split {
    let tick_ms = 1000.0 / rustix::param::clock_ticks_per_second() as f64;
    measure(root, |process| own_ms(process.pid) + process.reaped_ticks as f64 * tick_ms)
}

/// Proportional set size, in MiB: a shared page counts once over the processes that share it.
pub fn memory_mib(root: u32) -> Split {
    measure(root, |process| {
        // Only root may read the PSS of a process that is not dumpable. Its RSS is an upper bound.
        let kib = |file, label| {
            let text = fs::read_to_string(format!("/proc/{}/{file}", process.pid)).ok()?;
            first_number(text.lines().find_map(|line| line.strip_prefix(label))?)
        };
        kib("smaps_rollup", "Pss:").or_else(|| kib("status", "VmRSS:")).unwrap_or_default() / 1024.0
    })
}

#[derive(Debug, PartialEq)]
struct Stat {
    pid: u32,
    name: String,
    parent: u32,
    reaped_ticks: u64,
}

impl Stat {
    fn parse(line: &str) -> Option<Self> {
        // The name may hold spaces and brackets of its own.
        let (pid, rest) = line.split_once(" (")?;
        let (name, rest) = rest.rsplit_once(") ")?;
        let fields: Vec<_> = rest.split(' ').collect();
        // Numbered as in proc_pid_stat(5).
        let field = |number: usize| fields.get(number - 3)?.parse::<u64>().ok();
        Some(Self {
            pid: pid.parse().ok()?,
            name: name.to_owned(),
            parent: field(4)?.try_into().ok()?,
            reaped_ticks: field(16)? + field(17)?,
        })
    }
}

fn measure(root: u32, amount: impl Fn(&Stat) -> f64) -> Split {
    let all: Vec<_> = files_under("/proc", "stat").filter_map(|line| Stat::parse(&line)).collect();
    let mut pending: Vec<_> = all.iter().filter(|process| process.pid == root).collect();
    let mut split = Split::default();
    while let Some(process) = pending.pop() {
        pending.extend(all.iter().filter(|child| child.parent == process.pid));
        let amount = amount(process);
        split.total += amount;
        match process.name.as_str() {
            "postgres" => split.postgres += amount,
            "redis-server" | "valkey-server" => split.redis += amount,
            _ => split.stoa += amount,
        }
    }
    split
}

/// By the process's own CPU clock: the ticks in `/proc` are rounded down to 10 ms. Zero if it has gone.
#[expect(unsafe_code, reason = "no safe wrapper reads another process's clock")]
fn own_ms(pid: u32) -> f64 {
    let (mut clock, mut time) = (0, libc::timespec::default());
    // SAFETY: each call writes only to the variable that it is given.
    unsafe {
        if libc::clock_getcpuclockid(pid.cast_signed(), &raw mut clock) == 0 {
            libc::clock_gettime(clock, &raw mut time);
        }
    }
    time.tv_sec as f64 * 1e3 + time.tv_nsec as f64 / 1e6
}

/// The text of `DIR/NUMBER/FILE` for each number that is still there when it is read.
fn files_under(dir: &str, file: &'static str) -> impl Iterator<Item = String> + use<> {
    let entries = fs::read_dir(dir).into_iter().flatten().flatten();
    let numbered =
        entries.filter(|entry| entry.file_name().as_encoded_bytes().iter().all(u8::is_ascii_digit));
    numbered.filter_map(move |entry| fs::read_to_string(entry.path().join(file)).ok())
}

fn first_number(text: &str) -> Option<f64> {
    text.split_whitespace().next()?.parse().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stat_line_is_read_past_an_awkward_name() {
        let stat = Stat::parse("7 (a) (b) S 3 7 7 0 -1 64 90 91 92 93 1 2 10 20 20 0 1");
        let name = "a) (b".to_owned();
        assert_eq!(stat, Some(Stat { pid: 7, name, parent: 3, reaped_ticks: 30 }));
    }

    #[test]
    fn a_live_process_uses_cpu_and_memory() {
        assert!(cpu_ms(std::process::id()).stoa > 0.0);
        assert!(memory_mib(std::process::id()).stoa > 0.0);
    }
}
