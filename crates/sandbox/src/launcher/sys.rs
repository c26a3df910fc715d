//! The system calls that have no safe wrapper. All of the crate's `unsafe` is here.

use std::os::fd::{AsRawFd, BorrowedFd, FromRawFd, OwnedFd};
use std::os::unix::process::CommandExt;
use std::process::Command;
use std::{io, mem, ptr};

use libc::{c_long, seccomp_notif, seccomp_notif_resp};
use rustix::io::Errno;

const LANDLOCK_CREATE_RULESET_VERSION: u32 = 1;

fn checked(result: impl Into<c_long>) -> io::Result<c_long> {
    let result = result.into();
    if result < 0 { Err(io::Error::last_os_error()) } else { Ok(result) }
}

/// 0 without Landlock.
pub fn landlock_abi() -> u32 {
    // SAFETY: with this flag the call reads no memory and only returns a number.
    let abi = unsafe {
        libc::syscall(
            libc::SYS_landlock_create_ruleset,
            ptr::null::<u8>(),
            0usize,
            LANDLOCK_CREATE_RULESET_VERSION,
        )
    };
    abi.try_into().unwrap_or(0)
}

/// Has `prepare` run in the child, between `fork` and `exec`.
pub fn before_exec(command: &mut Command, prepare: impl FnMut() -> io::Result<()> + Send + Sync + 'static) {
    // SAFETY: the launcher has one thread, so no lock is held at the fork and the child may do anything.
    unsafe { command.pre_exec(prepare) };
}

/// The launcher must outlive a polite signal to everything, to kill what that signal did not.
pub fn block_termination_signals(block: bool) -> io::Result<()> {
    // SAFETY: the set is initialised before it is used, and outlives the calls.
    let result = unsafe {
        let mut signals = mem::zeroed();
        libc::sigemptyset(&mut signals);
        for signal in [libc::SIGHUP, libc::SIGINT, libc::SIGQUIT, libc::SIGTERM] {
            libc::sigaddset(&mut signals, signal);
        }
        libc::sigprocmask(if block { libc::SIG_BLOCK } else { libc::SIG_UNBLOCK }, &signals, ptr::null_mut())
    };
    checked(result).map(drop)
}

/// Stoa opens everything close-on-exec. This covers what its own parent left open.
pub fn close_inherited_files_on_exec() {
    // SAFETY: it only sets a flag on descriptors, and touches no memory.
    unsafe { libc::syscall(libc::SYS_close_range, 3u32, u32::MAX, libc::CLOSE_RANGE_CLOEXEC) };
}

pub fn apply_filter_with_listener(program: &[seccompiler::sock_filter]) -> io::Result<OwnedFd> {
    let program = libc::sock_fprog { len: program.len() as u16, filter: program.as_ptr().cast_mut().cast() };
    let flags = libc::SECCOMP_FILTER_FLAG_NEW_LISTENER;
    // SAFETY: both `sock_filter` types have the kernel's layout, and the kernel only copies the program.
    let fd =
        checked(unsafe { libc::syscall(libc::SYS_seccomp, libc::SECCOMP_SET_MODE_FILTER, flags, &program) })?;
    // SAFETY: the call has just returned this descriptor, and nothing else owns it.
    Ok(unsafe { OwnedFd::from_raw_fd(fd as i32) })
}

pub fn receive_request(listener: BorrowedFd<'_>) -> io::Result<seccomp_notif> {
    // SAFETY: the struct is all integers, and the kernel requires it to be zeroed.
    let mut request: seccomp_notif = unsafe { mem::zeroed() };
    // SAFETY: this request writes one `seccomp_notif`.
    checked(unsafe { libc::ioctl(listener.as_raw_fd(), libc::SECCOMP_IOCTL_NOTIF_RECV, &mut request) })?;
    Ok(request)
}

pub fn check_request_is_waiting(listener: BorrowedFd<'_>, id: u64) -> Result<(), Errno> {
    // SAFETY: this request reads one `u64`.
    let result = unsafe { libc::ioctl(listener.as_raw_fd(), libc::SECCOMP_IOCTL_NOTIF_ID_VALID, &id) };
    checked(result).map(drop).map_err(|_| Errno::SRCH)
}

/// Does nothing if the caller has gone.
pub fn respond(listener: BorrowedFd<'_>, id: u64, result: Result<(), Errno>) {
    let error = result.err().map_or(0, |errno| -errno.raw_os_error());
    let response = seccomp_notif_resp { id, val: 0, error, flags: 0 };
    // SAFETY: this request reads one `seccomp_notif_resp`.
    unsafe { libc::ioctl(listener.as_raw_fd(), libc::SECCOMP_IOCTL_NOTIF_SEND, &response) };
}
