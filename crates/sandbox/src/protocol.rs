//! What a worker and its launcher say to each other.
//!
//! The launcher's standard input is a socket. It carries the command's input as a descriptor, one line with
//! an [`Order`], and then a line with each new deadline.
//! Its standard output is the command's output. Its standard error carries one [`Exit`].

use std::ffi::OsString;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use rustix::time::{ClockId, clock_gettime};
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
pub(crate) struct Order {
    pub script: String,
    pub workdir: PathBuf,
    pub environment: Vec<(String, OsString)>,
    /// The first is the workspace.
    pub writable: Vec<PathBuf>,
    /// Beside the system's own programs.
    pub readable: Vec<PathBuf>,
    pub proxy_port: Option<u16>,
    pub confined: bool,
    pub limits: Limits,
    pub timeout: Duration,
    pub deadline: Moment,
}

/// For all of a command's processes together.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct Limits {
    pub processes: u32,
    pub memory_bytes: u64,
    /// What a command must leave free on the volume.
    pub disk_reserve_bytes: u64,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub enum Exit {
    Code(i32),
    Signal(i32),
    TimedOut,
    /// The worker closed its pipe.
    Stopped,
    LeaseEnded,
    TooManyProcesses,
    /// With the limit.
    TooManyThreads(u32),
    TooMuchMemory,
    DiskFull,
    /// It could not be started or supervised, for this reason.
    Failed(String),
}

/// A time on the machine's monotonic clock, which unlike an `Instant` means the same in both processes.
#[derive(Debug, Clone, Copy, PartialEq, PartialOrd, Serialize, Deserialize)]
pub(crate) struct Moment(Duration);

impl Moment {
    pub fn now() -> Self {
        Self(clock_gettime(ClockId::Monotonic).try_into().unwrap_or_default())
    }

    /// A pause between the two readings of the clock makes the result earlier, never later.
    pub fn of(instant: Instant) -> Self {
        Self::now().after(instant.saturating_duration_since(Instant::now()))
    }

    pub fn after(self, duration: Duration) -> Self {
        Self(self.0.saturating_add(duration))
    }
}
