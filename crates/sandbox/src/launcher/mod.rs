//! The launcher: a process of one thread that starts a shell and watches over it, and then the next.

mod attributes;
mod files;
mod shell;
#[allow(unsafe_code)]
mod sys;
mod syscalls;
mod tree;

use std::fs::File;
use std::io::{self, BufRead, BufReader, Write};
use std::os::fd::{AsFd, OwnedFd};
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::process::{PidfdFlags, getpid, pidfd_open, set_child_subreaper};
pub(crate) use sys::landlock_abi;

use self::shell::Shell;
use crate::descriptors::receive_fd;
use crate::protocol::{Exit, Moment, Order};

/// From this ABI on, Landlock can hold a command to one TCP port. Below it commands get no socket.
pub(crate) const ABI_WITH_PORTS: u32 = 4;
/// How often the deadlines and the limits are checked.
const TICK: Duration = Duration::from_millis(100);
const THREADS_PER_PROCESS: u32 = 8;

/// The launcher's `main`. It must be called before any thread is started.
pub fn launch() {
    while serve().is_ok() {}
}

/// Sees one command through. Its output ends only once all that it started is gone.
fn serve() -> io::Result<()> {
    let next = || receive_fd(io::stdin());
    let (control, input, output, report) = (next()?, next()?, next()?, next()?);
    let exit = run(control, input, &output).unwrap_or_else(|error| Exit::Failed(error.to_string()));
    tree::kill_all();
    File::from(report).write_all(&serde_json::to_vec(&exit)?)
}

fn run(control: OwnedFd, input: OwnedFd, output: &OwnedFd) -> io::Result<Exit> {
    // Orphans become the launcher's children, so no process escapes by detaching itself.
    set_child_subreaper(Some(getpid()))?;
    sys::block_termination_signals(true)?;

    let mut control = BufReader::new(File::from(control));
    let order: Order = match read_line(&mut control)? {
        Some(order) => order,
        None => return Ok(Exit::Stopped),
    };
    // The worker may have been frozen since it last looked at its clock.
    if Moment::now() >= order.deadline {
        return Ok(Exit::LeaseEnded);
    }
    let free_at_start = free_bytes(&order)?;
    let shell = shell::start(&order, input, output)?;
    watch(&order, &shell, &mut control, free_at_start)
}

fn watch(
    order: &Order,
    shell: &Shell,
    control: &mut BufReader<File>,
    free_at_start: u64,
) -> io::Result<Exit> {
    // Without it, which takes an odd kernel, the shell's end is noticed at the next tick.
    let shell_ended = pidfd_open(shell.pid, PidfdFlags::empty()).ok();
    let time_out = Moment::now().after(order.timeout);
    let mut deadline = order.deadline;
    let mut next_check = Moment::now().after(TICK);
    let tick = Timespec::try_from(TICK).map_err(io::Error::other)?;
    let mut requests = shell.requests.as_ref();

    loop {
        let (has_control, of_requests) = {
            let watched = [Some(control.get_ref().as_fd()), requests.map(AsFd::as_fd)];
            let all = watched.into_iter().chain([shell_ended.as_ref().map(AsFd::as_fd)]).flatten();
            let mut fds: Vec<PollFd> = all.map(|fd| PollFd::from_borrowed_fd(fd, PollFlags::IN)).collect();
            rustix::io::retry_on_intr(|| poll(&mut fds, Some(&tick)))?;
            (!fds[0].revents().is_empty(), requests.map_or(PollFlags::empty(), |_| fds[1].revents()))
        };
        // The listener hangs up a moment before the shell can be reaped, and would be polled in a tight loop.
        requests = requests.filter(|_| !of_requests.contains(PollFlags::HUP));

        if let Some(exit) = tree::reap(shell.pid) {
            return Ok(exit);
        }
        if has_control || !control.buffer().is_empty() {
            match read_line(control)? {
                Some(later) => deadline = later,
                None => return Ok(Exit::Stopped),
            }
            continue;
        }
        if let Some(requests) = requests.filter(|_| of_requests.contains(PollFlags::IN)) {
            attributes::answer(requests.as_fd(), &order.writable);
        }

        let now = Moment::now();
        if now >= deadline {
            return Ok(Exit::LeaseEnded);
        }
        if now >= time_out {
            return Ok(Exit::TimedOut);
        }
        if now >= next_check {
            next_check = now.after(TICK);
            if let Some(exit) = passed_limit(order, free_at_start)? {
                return Ok(exit);
            }
        }
    }
}

fn passed_limit(order: &Order, free_at_start: u64) -> io::Result<Option<Exit>> {
    let limits = order.limits;
    let size = tree::measure(limits.processes);
    if size.processes > limits.processes {
        return Ok(Some(Exit::TooManyProcesses));
    }
    let most_threads = limits.processes.saturating_mul(THREADS_PER_PROCESS);
    if size.threads > most_threads {
        return Ok(Some(Exit::TooManyThreads(most_threads)));
    }
    if size.memory_bytes > limits.memory_bytes {
        return Ok(Some(Exit::TooMuchMemory));
    }
    // On a volume that is nearly full already, a command must still be able to clean up.
    let least_free = limits.disk_reserve_bytes.min(free_at_start / 2);
    Ok((free_bytes(order)? < least_free).then_some(Exit::DiskFull))
}

fn free_bytes(order: &Order) -> io::Result<u64> {
    let volume = rustix::fs::statvfs(order.writable.first().ok_or(io::ErrorKind::InvalidInput)?)?;
    Ok(volume.f_bavail.saturating_mul(volume.f_frsize))
}

/// `None` once the worker has closed its end.
fn read_line<T: serde::de::DeserializeOwned>(control: &mut impl BufRead) -> io::Result<Option<T>> {
    let mut line = String::new();
    control.read_line(&mut line)?;
    Ok(line.strip_suffix('\n').map(serde_json::from_str).transpose()?)
}
