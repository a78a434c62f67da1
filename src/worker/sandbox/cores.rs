//! Gives each slot a core that no other slot on this machine has, as long as there are enough.

use std::os::linux::net::SocketAddrExt;
use std::os::unix::net::{SocketAddr, UnixDatagram};

use rustix::thread::{CpuSet, sched_getaffinity};

pub struct Core {
    pub number: usize,
    /// A socket named after the core. Only one process can hold that name, and it is free again
    /// when the process dies. `None` for a shared core.
    _claim: Option<UnixDatagram>,
}

/// A core for each slot. By default there are as many slots as cores. The first core, which the
/// system favours, is used last.
pub fn claim_cores(slots: Option<usize>) -> std::io::Result<Vec<Core>> {
    let allowed = sched_getaffinity(None)?;
    let numbers: Vec<_> = (0..CpuSet::MAX_CPU)
        .rev()
        .filter(|&number| allowed.is_set(number))
        .collect();
    let quota = std::thread::available_parallelism()?.get();
    let slots = slots.unwrap_or(quota);
    if quota < numbers.len() {
        tracing::warn!(
            "this process may use {quota} cores' worth of time on {} cores, so it shares them \
             with others, and a bot may lose on time because of that. Give it whole cores of its \
             own",
            numbers.len()
        );
    }
    let claim = |&number: &usize| {
        let name = SocketAddr::from_abstract_name(format!("matchline-core-{number}")).ok()?;
        Some(Core {
            number,
            _claim: Some(UnixDatagram::bind_addr(&name).ok()?),
        })
    };
    let mut cores: Vec<_> = numbers.iter().filter_map(claim).take(slots).collect();
    if cores.len() < slots {
        tracing::warn!(
            "there are {slots} slots, and {} cores that no other slot has. Bots will share cores, \
             and one may lose on time because of another",
            cores.len()
        );
    }
    let shared = numbers.iter().cycle().take(slots - cores.len());
    cores.extend(shared.map(|&number| Core {
        number,
        _claim: None,
    }));
    Ok(cores)
}
