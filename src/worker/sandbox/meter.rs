//! Adds up what a sandbox's processes use, from outside, through the sandbox's own `/proc`.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use rustix::thread::{CpuSet, sched_setaffinity};
use tokio::sync::oneshot;

use super::paths::{SHARED_MEMORY, WORK};
use crate::hosting::{Cap, Caps};

/// What a file costs the kernel besides its pages.
const INODE_BYTES: u64 = 1024;
/// A bot can take some tens of MiB more than its cap between two looks.
const LOOK_EVERY: Duration = Duration::from_millis(20);

pub struct Meter {
    caps: Caps,
    processes: PathBuf,
    /// Held open, so that they can be measured after the bot has died of a full disk.
    disks: [File; 2],
}

impl Meter {
    /// `first_process` is the id, outside, of the sandbox's first process.
    pub fn new(first_process: i32, caps: Caps) -> io::Result<Self> {
        let inside = |path: &str| PathBuf::from(format!("/proc/{first_process}/root{path}"));
        Ok(Self {
            caps,
            processes: inside("/proc"),
            disks: [
                File::open(inside(WORK))?,
                File::open(inside(SHARED_MEMORY))?,
            ],
        })
    }

    /// Ready when the bot passes a cap. A bot can make a look slow, so the looks are taken on the
    /// bot's own core.
    pub async fn watch(self: Arc<Self>, core: usize) -> anyhow::Result<Cap> {
        let (_is_wanted, until_dropped) = mpsc::channel::<()>();
        let (alarm, passed) = oneshot::channel();
        std::thread::Builder::new()
            .name("meter".into())
            .spawn(move || {
                let mut cores = CpuSet::new();
                cores.set(core);
                // The sandbox has just taken this core, so it is allowed.
                let _ = sched_setaffinity(None, &cores);
                while until_dropped.recv_timeout(LOOK_EVERY) == Err(RecvTimeoutError::Timeout) {
                    if let Some(cap) = self.passed_cap() {
                        let _ = alarm.send(cap);
                        return;
                    }
                }
            })?;
        Ok(passed.await?)
    }

    fn passed_cap(&self) -> Option<Cap> {
        if self.has_passed_disk_cap() {
            return Some(Cap::Disk);
        }
        let mut threads = 0;
        let mut resident_bytes = 0;
        let mut living = Vec::new();
        for process in numbered_entries(&self.processes) {
            let tasks = numbered_entries(&process.join("task"));
            threads += tasks.len() as u64;
            // A process whose first thread has ended shows its memory only through the others.
            for task in tasks {
                if let Some(bytes) = sum_of(
                    &task.join("status"),
                    &["RssAnon", "RssShmem", "VmSwap", "VmPTE"],
                ) {
                    resident_bytes += bytes;
                    living.push((task, bytes));
                    break;
                }
            }
        }
        // The first process is not the bot's.
        if threads > self.caps.processes + 1 {
            return Some(Cap::Processes);
        }
        // Pages that processes share have been counted for each. Sharing them out is slow, so it is
        // done only now.
        let shared_out = |(task, bytes): &(PathBuf, u64)| {
            let proportional = sum_of(
                &task.join("smaps_rollup"),
                &["Pss_Anon", "Pss_Shmem", "SwapPss"],
            );
            let page_tables = sum_of(&task.join("status"), &["VmPTE"]);
            page_tables.map_or(0, |page_tables| {
                proportional.map_or(*bytes, |pages| pages + page_tables)
            })
        };
        let most = self.caps.memory_bytes;
        (resident_bytes > most && living.iter().map(shared_out).sum::<u64>() > most)
            .then_some(Cap::Memory)
    }

    pub fn has_passed_disk_cap(&self) -> bool {
        let used = |disk: rustix::fs::StatVfs| {
            (disk.f_blocks - disk.f_bfree) * disk.f_frsize
                + (disk.f_files - disk.f_ffree) * INODE_BYTES
        };
        self.disks
            .iter()
            .filter_map(|disk| rustix::fs::fstatvfs(disk).ok())
            .map(used)
            .sum::<u64>()
            > self.caps.disk_bytes
    }
}

/// How many processes the kernel has killed for want of memory, since it started.
pub fn kills_for_memory() -> Option<u64> {
    fs::read_to_string("/proc/vmstat")
        .ok()?
        .lines()
        .find_map(|line| line.strip_prefix("oom_kill ")?.parse().ok())
}

fn numbered_entries(folder: &Path) -> Vec<PathBuf> {
    let is_numbered =
        |entry: &fs::DirEntry| entry.file_name().as_encoded_bytes()[0].is_ascii_digit();
    folder
        .read_dir()
        .into_iter()
        .flatten()
        .flatten()
        .filter(is_numbered)
        .map(|entry| entry.path())
        .collect()
}

/// The bytes in some of a file's `Key: N kB` lines. `None` if it has none of them.
fn sum_of(file: &Path, keys: &[&str]) -> Option<u64> {
    // A process chooses its own name, which need not be UTF-8.
    let bytes = fs::read(file).ok()?;
    let value = |line: &str| {
        let (_, amount) = line.split_once(':').filter(|(key, _)| keys.contains(key))?;
        amount.trim().strip_suffix(" kB")?.parse::<u64>().ok()
    };
    String::from_utf8_lossy(&bytes)
        .lines()
        .filter_map(value)
        .reduce(|sum, more| sum + more)
        .map(|kb| kb << 10)
}
