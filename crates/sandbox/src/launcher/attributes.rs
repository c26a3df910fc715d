//! Changing a file's mode or owner, which Landlock does not restrict.
//!
//! Left open, `chmod` would let a command lock everyone out of the volume or, under root, out of the
//! system. Forbidding it would break `git` and `chmod +x`. So the kernel refers these calls to the
//! launcher, which opens the file itself, checks where it is, and changes that very file. Nothing that
//! the command does in between can redirect it.

use std::ffi::{CStr, OsStr};
use std::fs::File;
use std::os::fd::{AsRawFd, BorrowedFd};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use libc::*;
use rustix::fs::{FileType, Mode, OFlags};
use rustix::io::Errno;

use super::sys;

/// The same on every architecture, and newer than some of libc's tables.
const SYS_SETXATTRAT: c_long = 463;
const SYS_REMOVEXATTRAT: c_long = 466;

#[rustfmt::skip]
const MODE_CALLS: &[c_long] = &[SYS_fchmod, SYS_fchmodat, SYS_fchmodat2, #[cfg(target_arch = "x86_64")] SYS_chmod];

/// With one user there is no other owner to give a file to. They succeed and do nothing, as `tar` and
/// `cp -a` expect under root; really run, they would clear a program's set-user-id bit.
#[rustfmt::skip]
const OWNER_CALLS: &[c_long] = &[
    SYS_fchown, SYS_fchownat, #[cfg(target_arch = "x86_64")] SYS_chown, #[cfg(target_arch = "x86_64")] SYS_lchown,
];

/// An access list is another way to set a mode. Programs cope with a file system that has none.
const EXTENDED_ATTRIBUTE_CALLS: &[c_long] = &[
    SYS_setxattr, SYS_lsetxattr, SYS_fsetxattr, SYS_SETXATTRAT, SYS_removexattr, SYS_lremovexattr,
    SYS_fremovexattr, SYS_REMOVEXATTRAT,
];

pub fn referred_calls() -> impl Iterator<Item = c_long> {
    [MODE_CALLS, OWNER_CALLS, EXTENDED_ATTRIBUTE_CALLS].into_iter().flatten().copied()
}

/// Answers the call that is waiting on `listener`.
pub fn answer(listener: BorrowedFd<'_>, writable: &[PathBuf]) {
    // The caller may have been killed since it asked.
    let Ok(request) = sys::receive_request(listener) else { return };
    let result = match c_long::from(request.data.nr) {
        call if MODE_CALLS.contains(&call) => change_mode(listener, &request, writable),
        call if OWNER_CALLS.contains(&call) => Ok(()),
        _ => Err(Errno::NOTSUP),
    };
    sys::respond(listener, request.id, result);
}

fn change_mode(listener: BorrowedFd<'_>, request: &seccomp_notif, writable: &[PathBuf]) -> Result<(), Errno> {
    let caller = Caller(PathBuf::from(format!("/proc/{}", request.pid)));
    let [first, second, third, fourth, ..] = request.data.args;
    #[allow(non_upper_case_globals)]
    let (path, mode, flags) = match c_long::from(request.data.nr) {
        SYS_fchmod => (caller.descriptor(first as c_int), second, 0),
        SYS_fchmodat => (caller.path(first as c_int, second, 0)?, third, 0),
        SYS_fchmodat2 => (caller.path(first as c_int, second, fourth as c_int)?, third, fourth as c_int),
        _ => (caller.path(AT_FDCWD, first, 0)?, second, 0),
    };
    let follow = if flags & AT_SYMLINK_NOFOLLOW == 0 { OFlags::empty() } else { OFlags::NOFOLLOW };
    let file = rustix::fs::open(&path, OFlags::PATH | OFlags::CLOEXEC | follow, Mode::empty())?;
    // Otherwise its process id might by now be another's.
    sys::check_request_is_waiting(listener, request.id)?;

    let handle = format!("/proc/self/fd/{}", file.as_raw_fd());
    let location = std::fs::read_link(&handle).map_err(|_| Errno::PERM)?;
    let root = writable.iter().find(|root| location.starts_with(root)).ok_or(Errno::PERM)?;
    if FileType::from_raw_mode(rustix::fs::fstat(&file)?.st_mode) == FileType::Symlink {
        return Err(Errno::NOTSUP);
    }
    let mode = Mode::from_bits_truncate(mode as u32) & !(Mode::SUID | Mode::SGID);
    // The workspace itself stays usable.
    rustix::fs::chmod(&handle, if location == *root { mode | Mode::RWXU } else { mode })
}

/// The calling process's folder in `/proc`, through which its paths can be followed.
struct Caller(PathBuf);

impl Caller {
    fn descriptor(&self, fd: c_int) -> PathBuf {
        if fd == AT_FDCWD { self.0.join("cwd") } else { self.0.join(format!("fd/{fd}")) }
    }

    fn path(&self, base: c_int, address: u64, flags: c_int) -> Result<PathBuf, Errno> {
        let mut bytes = [0; PATH_MAX as usize];
        let memory = File::open(self.0.join("mem")).map_err(|_| Errno::PERM)?;
        let length = memory.read_at(&mut bytes, address).map_err(|_| Errno::FAULT)?;
        let name = CStr::from_bytes_until_nul(&bytes[..length]).map_err(|_| Errno::NAMETOOLONG)?;
        if name.is_empty() {
            return if flags & AT_EMPTY_PATH == 0 { Err(Errno::NOENT) } else { Ok(self.descriptor(base)) };
        }
        let path = Path::new(OsStr::from_bytes(name.to_bytes()));
        // glibc goes through this path to change a file without following a link.
        Ok(path
            .strip_prefix("/proc/self")
            .map_or_else(|_| self.descriptor(base).join(path), |own| self.0.join(own)))
    }
}
