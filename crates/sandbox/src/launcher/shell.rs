//! Starting the shell inside its confinement.

use std::io;
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::process::Command;

use landlock::{RulesetCreated, RulesetStatus};
use rustix::process::{self, Pid, Resource, Rlimit, Signal};
use rustix::thread::{self, CapabilitySet, CapabilitySets};

use super::syscalls::{Filters, filter_launcher};
use super::{ABI_WITH_PORTS, files, sys};
use crate::descriptors::{receive_fd, send_fd};
use crate::protocol::Order;

/// Below the worker, which must be able to renew its leases while commands use every core.
const NICENESS: i32 = 10;
const OPEN_FILES: u64 = 16_384;

pub struct Shell {
    pub pid: Pid,
    /// Where the kernel asks about the calls that [`super::attributes`] answers.
    pub requests: Option<OwnedFd>,
}

pub fn start(order: &Order, input: OwnedFd, output: &OwnedFd) -> io::Result<Shell> {
    let (ours, theirs) = UnixStream::pair()?;
    let mut confinement = None;
    if order.confined {
        // The launcher acts on the command's behalf, so it must have no more power than the command.
        drop_capabilities()?;
        let abi = sys::landlock_abi();
        filter_launcher(abi)?;
        let proxy_port = order.proxy_port.filter(|_| abi >= ABI_WITH_PORTS);
        let ruleset =
            files::ruleset(&order.writable, &order.readable, proxy_port).map_err(io::Error::other)?;
        confinement = Some((ruleset, Filters::new(proxy_port.is_some()).map_err(io::Error::other)?));
    }

    let mut command = Command::new("/bin/bash");
    command
        .arg0("bash")
        .args(["--noprofile", "--norc", "-c", "--", &order.script])
        .current_dir(&order.workdir);
    command.env_clear().envs(order.environment.iter().cloned());
    command.stdin(input).stdout(output.try_clone()?).stderr(output.try_clone()?);
    sys::before_exec(&mut command, move || {
        restrain()?;
        confinement.take().map_or(Ok(()), |(ruleset, filters)| confine(ruleset, &filters, &theirs))
    });

    let pid = Pid::from_child(&command.spawn()?);
    // It holds the socket's other end, so the wait for a listener that was never sent would not end.
    drop(command);
    Ok(Shell { pid, requests: order.confined.then(|| receive_fd(&ours)).transpose()? })
}

fn drop_capabilities() -> io::Result<()> {
    // With this set, not even root gets its capabilities back by running a program.
    thread::set_no_new_privs(true)?;
    let none = CapabilitySet::empty();
    Ok(thread::set_capabilities(
        None,
        CapabilitySets { effective: none, permitted: none, inheritable: none },
    )?)
}

/// What holds for every command, confined or not.
fn restrain() -> io::Result<()> {
    // A session of its own has no terminal to read from or type into.
    process::setsid()?;
    process::set_parent_process_death_signal(Some(Signal::KILL))?;
    sys::block_termination_signals(false)?;
    sys::close_inherited_files_on_exec();

    let lower = |resource, limit: u64| {
        let limit = Some(process::getrlimit(resource).maximum.map_or(limit, |maximum| maximum.min(limit)));
        process::setrlimit(resource, Rlimit { current: limit, maximum: limit })
    };
    lower(Resource::Core, 0)?;
    lower(Resource::Nofile, OPEN_FILES)?;
    // Both only give way to others, and may be refused where that has been done already.
    let _ = process::setpriority_process(None, NICENESS);
    let _ = std::fs::write("/proc/self/oom_score_adj", "1000");
    Ok(())
}

fn confine(ruleset: RulesetCreated, filters: &Filters, launcher: &UnixStream) -> io::Result<()> {
    // The ruleset is best effort, and on a kernel without Landlock would quietly do nothing.
    if ruleset.restrict_self().map_err(io::Error::other)?.ruleset == RulesetStatus::NotEnforced {
        return Err(rustix::io::Errno::NOTSUP.into());
    }
    send_fd(launcher, &filters.apply()?)
}
