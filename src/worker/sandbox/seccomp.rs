//! The system calls that a bot may not make.

use libc::{c_int, c_long};
use seccompiler::{BpfProgram, SeccompAction, SeccompFilter};

/// With this, a bot could leave its slot's core. It does nothing and succeeds, because runtimes
/// that pin their threads stop at an error.
const IGNORED: &[c_long] = &[libc::SYS_sched_setaffinity];
/// These hold memory that belongs to no process and no folder, so that the meter would miss it.
/// They fail as on a kernel that lacks them, for which programs have other ways.
const MISSING: &[c_long] = &[
    libc::SYS_memfd_create,
    libc::SYS_memfd_secret,
    libc::SYS_shmget,
    libc::SYS_msgget,
    libc::SYS_semget,
    libc::SYS_mq_open,
    libc::SYS_io_uring_setup,
];
/// No bot needs these, and they open much of the kernel.
const REFUSED: &[c_long] = &[
    libc::SYS_bpf,
    libc::SYS_perf_event_open,
    libc::SYS_userfaultfd,
    libc::SYS_ptrace,
    libc::SYS_process_vm_writev,
    libc::SYS_keyctl,
    libc::SYS_add_key,
    libc::SYS_request_key,
    libc::SYS_syslog,
    libc::SYS_mount,
    libc::SYS_unshare,
    libc::SYS_setns,
];
/// On x86-64, a kernel may offer each call a second time, with this added to its number.
const X32: c_long = 0x4000_0000;

/// Applies the filters to this process and all that it starts. A call through another
/// architecture's table kills the caller.
pub fn apply() -> anyhow::Result<()> {
    answer_with(0, IGNORED)?;
    answer_with(libc::ENOSYS, MISSING)?;
    answer_with(libc::EPERM, REFUSED)
}

/// Makes the calls return this error number without being carried out.
fn answer_with(error_number: c_int, calls: &[c_long]) -> anyhow::Result<()> {
    let rules = calls
        .iter()
        .flat_map(|&call| [(call, Vec::new()), (call | X32, Vec::new())])
        .collect();
    let answer = SeccompAction::Errno(error_number as u32);
    let architecture = std::env::consts::ARCH.try_into()?;
    let filter = SeccompFilter::new(rules, SeccompAction::Allow, answer, architecture)?;
    let program = BpfProgram::try_from(filter)?;
    Ok(seccompiler::apply_filter_all_threads(&program)?)
}
