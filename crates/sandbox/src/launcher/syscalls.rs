//! The system calls that a command may not make, as seccomp filters.

use std::collections::BTreeMap;
use std::io;
use std::os::fd::OwnedFd;
use std::sync::atomic::{AtomicBool, Ordering};

use libc::*;
use seccompiler::{
    BackendError, BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition, SeccompFilter,
    SeccompRule, sock_filter,
};

use super::{attributes, sys};

/// From this ABI on, Landlock stops the truncation of files outside.
const ABI_WITH_TRUNCATE: u32 = 3;
const SOCKET_TYPE_MASK: u64 = 0xf;
const IOPRIO_WHO_PROCESS: u64 = 1;
const X32_SYSCALL_BIT: u32 = 0x4000_0000;

/// Each reaches the network, another process, the kernel's own surface, or something shared by uid.
const FORBIDDEN: &[c_long] = &[
    SYS_listen, SYS_ptrace, SYS_process_vm_readv, SYS_process_vm_writev, SYS_pidfd_getfd, SYS_kcmp,
    SYS_migrate_pages, SYS_move_pages, SYS_unshare, SYS_setns, SYS_bpf, SYS_perf_event_open, SYS_userfaultfd,
    SYS_syslog, SYS_keyctl, SYS_add_key, SYS_request_key, SYS_shmget, SYS_shmat, SYS_shmctl, SYS_semget,
    SYS_semop, SYS_semtimedop, SYS_semctl, SYS_msgget, SYS_msgsnd, SYS_msgrcv, SYS_msgctl, SYS_mq_open,
    SYS_mq_unlink, SYS_fanotify_init,
];

/// Reported as not implemented, which makes programs fall back to something that can be checked.
const ABSENT: &[c_long] = &[
    // Their arguments are out of a filter's sight.
    SYS_clone3, SYS_io_uring_setup, SYS_io_uring_enter, SYS_io_uring_register,
    // Landlock does not stop a watch on a folder outside, which would report the names in it.
    SYS_inotify_add_watch,
];

type Rules = BTreeMap<i64, Vec<SeccompRule>>;

/// Filters the launcher, and so every command that it will start, by the rules that are the same for all. The kernel
/// compiles each filter that it is given, which for these takes as long as a short command.
pub fn filter_launcher(landlock_abi: u32) -> io::Result<()> {
    static IS_DONE: AtomicBool = AtomicBool::new(false);
    if !IS_DONE.load(Ordering::Relaxed) {
        for filter in common_filters(landlock_abi).map_err(io::Error::other)? {
            seccompiler::apply_filter(&filter).map_err(io::Error::other)?;
        }
        IS_DONE.store(true, Ordering::Relaxed);
    }
    Ok(())
}

fn common_filters(landlock_abi: u32) -> Result<[BpfProgram; 2], BackendError> {
    let mut forbidden = always(FORBIDDEN.iter().copied());
    forbidden.extend(forbidden_uses()?);
    forbidden.extend(all_but_plain_tcp()?);
    let mut absent = always(ABSENT.iter().copied());
    if landlock_abi < ABI_WITH_TRUNCATE {
        forbidden.extend(truncations()?);
        absent.insert(SYS_openat2, Vec::new());
    }
    Ok([
        refuse_x32(compile(forbidden, SeccompAction::Errno(EPERM as u32))?),
        compile(absent, SeccompAction::Errno(ENOSYS as u32))?,
    ])
}

/// What one command gets on top of the launcher's.
pub struct Filters {
    no_sockets: Option<BpfProgram>,
    referred: BpfProgram,
}

impl Filters {
    /// With `allows_tcp` a command keeps the one kind of socket whose connections Landlock checks.
    pub fn new(allows_tcp: bool) -> Result<Self, BackendError> {
        let no_sockets = || compile(always([SYS_socket].into_iter()), SeccompAction::Errno(EPERM as u32));
        // seccompiler has no action that refers a call to a listener, so another stands in for it.
        let mut referred = compile(always(attributes::referred_calls()), SeccompAction::Log)?;
        for instruction in
            referred.iter_mut().filter(|it| it.code == BPF_RET as u16 && it.k == SECCOMP_RET_LOG)
        {
            instruction.k = SECCOMP_RET_USER_NOTIF;
        }
        Ok(Self { no_sockets: (!allows_tcp).then(no_sockets).transpose()?, referred })
    }

    /// Filters this process and all that it starts. Returns the listener for referred calls.
    pub fn apply(&self) -> io::Result<OwnedFd> {
        if let Some(filter) = &self.no_sockets {
            seccompiler::apply_filter(filter).map_err(io::Error::other)?;
        }
        sys::apply_filter_with_listener(&self.referred)
    }
}

fn forbidden_uses() -> Result<Rules, BackendError> {
    let is_another_process = || when(0, SeccompCmpOp::Ne, 0);
    let is_not_oneself = |process| Ok([when(0, SeccompCmpOp::Ne, process)?, when(1, SeccompCmpOp::Ne, 0)?]);
    // Unlike a stream, one of a pair of datagram sockets can send to any path.
    let is_type = |kind| when(1, SeccompCmpOp::MaskedEq(SOCKET_TYPE_MASK), kind as u64);
    let new_user = CLONE_NEWUSER as u64;
    let mut rules = Rules::from([
        (
            SYS_socketpair,
            vec![when(0, SeccompCmpOp::Ne, AF_UNIX as u64)?, is_type(SOCK_DGRAM)?, is_type(SOCK_RAW)?],
        ),
        (SYS_clone, vec![when(0, SeccompCmpOp::MaskedEq(new_user), new_user)?]),
        (SYS_setpriority, is_not_oneself(u64::from(PRIO_PROCESS))?.into()),
        (SYS_ioprio_set, is_not_oneself(IOPRIO_WHO_PROCESS)?.into()),
    ]);
    for call in
        [SYS_prlimit64, SYS_sched_setaffinity, SYS_sched_setattr, SYS_sched_setparam, SYS_sched_setscheduler]
    {
        rules.insert(call, vec![is_another_process()?]);
    }
    Ok(rules)
}

/// Landlock does not see MPTCP or SCTP, nor the connection that a send with `MSG_FASTOPEN` makes.
fn all_but_plain_tcp() -> Result<Rules, BackendError> {
    let is_not = |argument, value: c_int| {
        SeccompCondition::new(argument, SeccompCmpArgLen::Dword, SeccompCmpOp::Ne, value as u64)
    };
    let other_types = (0..=SOCKET_TYPE_MASK).filter(|kind| *kind != SOCK_STREAM as u64);
    let mut sockets: Vec<_> = other_types
        .map(|kind| when(1, SeccompCmpOp::MaskedEq(SOCKET_TYPE_MASK), kind))
        .collect::<Result<_, _>>()?;
    sockets.push(SeccompRule::new(vec![is_not(0, AF_INET)?, is_not(0, AF_INET6)?])?);
    sockets.push(SeccompRule::new(vec![is_not(2, 0)?, is_not(2, IPPROTO_TCP)?])?);
    let opens_fast = |flags| when(flags, SeccompCmpOp::MaskedEq(MSG_FASTOPEN as u64), MSG_FASTOPEN as u64);
    Ok(Rules::from([
        (SYS_socket, sockets),
        (SYS_sendto, vec![opens_fast(3)?]),
        (SYS_sendmsg, vec![opens_fast(2)?]),
        (SYS_sendmmsg, vec![opens_fast(3)?]),
    ]))
}

/// The ways to empty a file without opening it for writing.
fn truncations() -> Result<Rules, BackendError> {
    let without_writing = |flags: u8| -> Result<Vec<SeccompRule>, BackendError> {
        let mode_is =
            |mode| when(flags, SeccompCmpOp::MaskedEq((O_ACCMODE | O_TRUNC) as u64), (mode | O_TRUNC) as u64);
        Ok(vec![mode_is(O_RDONLY)?, mode_is(O_ACCMODE)?])
    };
    Ok(Rules::from([
        (SYS_truncate, Vec::new()),
        (SYS_openat, without_writing(2)?),
        #[cfg(target_arch = "x86_64")]
        (SYS_open, without_writing(1)?),
    ]))
}

fn when(argument: u8, comparison: SeccompCmpOp, value: u64) -> Result<SeccompRule, BackendError> {
    SeccompRule::new(vec![SeccompCondition::new(argument, SeccompCmpArgLen::Dword, comparison, value)?])
}

fn always(calls: impl Iterator<Item = c_long>) -> Rules {
    calls.map(|call| (call, Vec::new())).collect()
}

fn compile(rules: Rules, action: SeccompAction) -> Result<BpfProgram, BackendError> {
    SeccompFilter::new(rules, SeccompAction::Allow, action, std::env::consts::ARCH.try_into()?)?.try_into()
}

/// On x86-64 every call has a second number, with one more bit set, which no list above names.
fn refuse_x32(program: BpfProgram) -> BpfProgram {
    let instruction = |code: u32, jf, k| sock_filter { code: code as u16, jt: 0, jf, k };
    let guard = [
        instruction(BPF_LD | BPF_W | BPF_ABS, 0, 0),
        instruction(BPF_JMP | BPF_JGE | BPF_K, 1, X32_SYSCALL_BIT),
        instruction(BPF_RET | BPF_K, 0, SECCOMP_RET_ERRNO | ENOSYS as u32),
    ];
    guard.into_iter().chain(program).collect()
}
