//! What Linux's `/proc` says about processes. On other systems, every answer is empty.

use std::fs;
use std::path::PathBuf;
use std::time::Duration;

/// How much a process and its descendants have wanted a core.
#[derive(Default)]
pub(crate) struct CoreDemand {
    /// Whether a thread is running, or ready to.
    pub is_busy: bool,
    /// The longest that any one thread has spent ready to run but without a core, in its whole
    /// life.
    pub longest_wait: Duration,
}

fn threads(process: u32) -> Vec<PathBuf> {
    let Ok(entries) = fs::read_dir(format!("/proc/{process}/task")) else {
        return Vec::new();
    };
    entries.flatten().map(|entry| entry.path()).collect()
}

pub(crate) fn children(process: u32) -> Vec<u32> {
    let mut children = Vec::new();
    for thread in threads(process) {
        let list = fs::read_to_string(thread.join("children")).unwrap_or_default();
        children.extend(
            list.split_whitespace()
                .filter_map(|id| id.parse::<u32>().ok()),
        );
    }
    children
}

pub(crate) fn core_demand(root: u32) -> CoreDemand {
    let mut demand = CoreDemand::default();
    let mut unvisited = vec![root];
    while let Some(process) = unvisited.pop() {
        for thread in threads(process) {
            let status = fs::read_to_string(thread.join("status")).unwrap_or_default();
            demand.is_busy |= status.contains("\nState:\tR");
            let statistics = fs::read_to_string(thread.join("schedstat")).unwrap_or_default();
            if let Some(Ok(nanoseconds)) = statistics.split_whitespace().nth(1).map(str::parse) {
                demand.longest_wait = demand.longest_wait.max(Duration::from_nanos(nanoseconds));
            }
        }
        unvisited.extend(children(process));
    }
    demand
}

/// Whether this process ignores the signal with that number.
#[cfg(unix)]
pub(crate) fn ignores_signal(number: i32) -> Option<bool> {
    let status = fs::read_to_string("/proc/self/status").ok()?;
    let mask = status
        .lines()
        .find_map(|line| line.strip_prefix("SigIgn:"))?;
    let mask = u128::from_str_radix(mask.trim(), 16).ok()?;
    Some(mask & (1 << (number - 1)) != 0)
}
