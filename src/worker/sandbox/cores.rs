//! Gives each slot a core that no other slot on this machine has, as long as there are enough.

use std::os::linux::net::SocketAddrExt;
use std::os::unix::net::{SocketAddr, UnixDatagram};

use hashlink::LinkedHashMap;
use rustix::thread::{CpuSet, sched_getaffinity};

pub struct Core {
    pub number: usize,
    /// A socket named after each processor that the slot keeps to itself. Only one process can
    /// hold such a name, and it is free again when the process dies.
    _claims: Vec<UnixDatagram>,
}

/// A core for each slot. By default there are as many slots as physical cores.
pub fn claim_cores(slots: Option<usize>) -> std::io::Result<Vec<Core>> {
    let physical_cores = allowed_physical_cores()?;
    let processors: usize = physical_cores.iter().map(Vec::len).sum();
    let quota = std::thread::available_parallelism()?.get();
    if quota < processors {
        tracing::warn!(
            "this process may use {quota} cores' worth of time on {processors} cores, so it shares \
             them with others, and a bot may lose on time because of that. Give it whole cores of \
             its own"
        );
    }
    let slots = slots.unwrap_or(quota.min(physical_cores.len()));
    Ok(claim_among(&physical_cores, slots, "matchline-core"))
}

/// The processors that this process may use, by physical core. The first core, which the system
/// favours, comes last.
fn allowed_physical_cores() -> std::io::Result<Vec<Vec<usize>>> {
    let allowed = sched_getaffinity(None)?;
    let mut by_siblings = LinkedHashMap::<String, Vec<usize>>::new();
    for number in (0..CpuSet::MAX_CPU).filter(|&number| allowed.is_set(number)) {
        let path = format!("/sys/devices/system/cpu/cpu{number}/topology/thread_siblings_list");
        let siblings = std::fs::read_to_string(path).unwrap_or_else(|_| number.to_string());
        by_siblings
            .entry(siblings)
            .or_insert_with(Vec::new)
            .push(number);
    }
    Ok(by_siblings
        .into_iter()
        .rev()
        .map(|(_, processors)| processors)
        .collect())
}

/// Gives each slot a whole physical core, or failing that a hyper-thread, or failing that a share.
fn claim_among(physical_cores: &[Vec<usize>], slots: usize, prefix: &str) -> Vec<Core> {
    let claim = |processors: &[usize]| {
        let bind = |number| {
            let name = SocketAddr::from_abstract_name(format!("{prefix}-{number}")).ok()?;
            UnixDatagram::bind_addr(&name).ok()
        };
        Some(Core {
            number: processors[0],
            _claims: processors.iter().map(bind).collect::<Option<_>>()?,
        })
    };
    let whole: Vec<_> = physical_cores
        .iter()
        .filter_map(|processors| claim(processors))
        .take(slots)
        .collect();
    if whole.len() == slots {
        return whole;
    }
    tracing::warn!(
        "there are {slots} slots, and {} physical cores that no other slot has. Bots will share \
         cores, and one may slow another down",
        whole.len()
    );
    drop(whole);

    let mut ranked: Vec<_> = physical_cores
        .iter()
        .flat_map(|processors| processors.iter().copied().enumerate())
        .collect();
    ranked.sort_by_key(|&(place_in_core, _)| place_in_core);
    let numbers = ranked.into_iter().map(|(_, number)| number);
    let mut cores: Vec<_> = numbers
        .clone()
        .filter_map(|number| claim(&[number]))
        .take(slots)
        .collect();
    let shared = numbers.cycle().take(slots - cores.len());
    cores.extend(shared.map(|number| Core {
        number,
        _claims: Vec::new(),
    }));
    cores
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn slots_share_a_physical_core_only_when_there_are_too_few() {
        let prefix = format!("matchline-test-{}", std::process::id());
        let machine = [vec![4, 5], vec![2, 3], vec![0, 1]];
        let numbers = |cores: &[Core]| cores.iter().map(|core| core.number).collect::<Vec<_>>();
        // Each case has names of its own, since another test's child may hold a socket for a moment.
        let claim = |case: &str, slots| claim_among(&machine, slots, &format!("{prefix}-{case}"));

        let first_worker = claim("two workers", 2);
        assert_eq!(numbers(&first_worker), [4, 2]);
        assert_eq!(numbers(&claim("two workers", 1)), [0]);
        assert_eq!(
            numbers(&claim("crowded", 7))
                .iter()
                .collect::<std::collections::BTreeSet<_>>()
                .len(),
            6
        );
    }
}
