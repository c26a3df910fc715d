//! Confines and supervises a command.
//!
//! A worker does not run a command itself. It starts the launcher, which is the same binary under the
//! argument [`LAUNCHER_ARGUMENT`]. The launcher confines a shell, stays outside that confinement, and
//! kills all that descends from it when the shell exits, the worker's pipe closes, the lease ends or a
//! limit is passed. So no command outlives its run, even if the worker is killed or frozen.

mod descriptors;
mod launcher;
mod launchers;
mod protocol;
mod self_test;
mod supervisor;

pub use launcher::launch;
pub use launchers::Launchers;
pub use protocol::{Exit, Limits};
pub use self_test::Findings;
pub use supervisor::{Command, Running, Sandbox};

pub const LAUNCHER_ARGUMENT: &str = "launch-command";
