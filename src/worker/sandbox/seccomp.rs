//! The system calls that a bot may not make.

use seccompiler::{BpfProgram, SeccompAction, SeccompFilter};

const REFUSED: [libc::c_long; 20] = [
    // With this, a bot could leave its slot's core.
    libc::SYS_sched_setaffinity,
    // These hold memory that belongs to no process and no folder, so that the meter would miss it.
    libc::SYS_memfd_create,
    libc::SYS_memfd_secret,
    libc::SYS_shmget,
    libc::SYS_msgget,
    libc::SYS_semget,
    libc::SYS_mq_open,
    // No bot needs these, and they open much of the kernel.
    libc::SYS_io_uring_setup,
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
const X32: libc::c_long = 0x4000_0000;

/// Applies the filter to this process and all that it starts. A call through another architecture's
/// table kills the caller.
pub fn apply() -> anyhow::Result<()> {
    let rules = REFUSED
        .iter()
        .flat_map(|&call| [(call, Vec::new()), (call | X32, Vec::new())])
        .collect();
    let refusal = SeccompAction::Errno(libc::EPERM as u32);
    let architecture = std::env::consts::ARCH.try_into()?;
    let filter = SeccompFilter::new(rules, SeccompAction::Allow, refusal, architecture)?;
    let program = BpfProgram::try_from(filter)?;
    Ok(seccompiler::apply_filter_all_threads(&program)?)
}
