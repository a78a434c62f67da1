//! Adds up what a sandbox's processes use, from outside, through the sandbox's own `/proc`.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use rustix::thread::{CpuSet, sched_setaffinity};
use tokio::sync::oneshot;

use super::paths::WRITABLE;
use crate::hosting::{Cap, Caps};

/// What a file costs the kernel besides its pages.
const INODE_BYTES: u64 = 1024;
/// A bot can take some tens of MiB more than its cap between two measurements.
const MEASURE_EVERY: Duration = Duration::from_millis(20);

pub struct Meter {
    caps: Caps,
    processes: PathBuf,
    /// The file systems are held open, so that they can be measured after the bot has died of a
    /// full disk.
    disks: Vec<File>,
}

impl Meter {
    /// `first_process` is the id, outside, of the sandbox's first process.
    pub fn new(first_process: i32, caps: Caps) -> io::Result<Self> {
        let inside = |path: &str| PathBuf::from(format!("/proc/{first_process}/root{path}"));
        Ok(Self {
            caps,
            processes: inside("/proc"),
            disks: WRITABLE
                .iter()
                .map(|path| File::open(inside(path)))
                .collect::<io::Result<_>>()?,
        })
    }

    /// Returns when the bot passes a cap. A bot can make measuring slow, so it is done on the bot's
    /// own core.
    pub async fn watch(self: Arc<Self>, core: usize) -> anyhow::Result<Cap> {
        let (_keep_alive, until_dropped) = mpsc::channel::<()>();
        let (cap_sender, passed_cap) = oneshot::channel();
        std::thread::Builder::new()
            .name("meter".into())
            .spawn(move || {
                let mut cores = CpuSet::new();
                cores.set(core);
                // The sandbox was just allowed this core, so this does not fail.
                let _ = sched_setaffinity(None, &cores);
                while until_dropped.recv_timeout(MEASURE_EVERY) == Err(RecvTimeoutError::Timeout) {
                    if let Some(cap) = self.passed_cap() {
                        let _ = cap_sender.send(cap);
                        return;
                    }
                }
            })?;
        Ok(passed_cap.await?)
    }

    fn passed_cap(&self) -> Option<Cap> {
        if self.has_passed_disk_cap() {
            return Some(Cap::Disk);
        }
        let mut threads = 0;
        let mut memories = Vec::new();
        for process in numbered_entries(&self.processes) {
            let tasks = numbered_entries(&process.join("task"));
            threads += tasks.len() as u64;
            // A process whose first thread has ended shows its memory only through the others.
            memories.extend(tasks.into_iter().find_map(ProcessMemory::read));
        }
        // The two threads of the first process are not the bot's.
        if threads > self.caps.processes + 2 {
            return Some(Cap::Processes);
        }
        let most = self.caps.memory_bytes;
        let resident_bytes: u64 = memories.iter().map(|memory| memory.resident_bytes).sum();
        if resident_bytes <= most {
            return None;
        }
        // The exact figure is slow to get, so it is read only when the quick one is over the cap.
        let exact_bytes: u64 = memories.iter().map(ProcessMemory::proportional_bytes).sum();
        (exact_bytes > most).then_some(Cap::Memory)
    }

    pub fn has_passed_disk_cap(&self) -> bool {
        let mut used_bytes = 0;
        for disk in &self.disks {
            if let Ok(usage) = rustix::fs::fstatvfs(disk) {
                used_bytes += (usage.f_blocks - usage.f_bfree) * usage.f_frsize;
                used_bytes += (usage.f_files - usage.f_ffree) * INODE_BYTES;
            }
        }
        used_bytes > self.caps.disk_bytes
    }
}

/// One process's memory, as one of its threads shows it.
struct ProcessMemory {
    /// The thread's folder in `/proc`.
    task: PathBuf,
    /// Pages that it shares with other processes count in full.
    resident_bytes: u64,
}

impl ProcessMemory {
    /// `None` if the thread has ended.
    fn read(task: PathBuf) -> Option<Self> {
        let keys = ["RssAnon", "RssShmem", "VmSwap", "VmPTE"];
        let resident_bytes = sum_of_fields(&task.join("status"), &keys)?;
        Some(Self {
            task,
            resident_bytes,
        })
    }

    /// Shared pages are divided among the processes that have them.
    fn proportional_bytes(&self) -> u64 {
        let keys = ["Pss_Anon", "Pss_Shmem", "SwapPss"];
        let pages = sum_of_fields(&self.task.join("smaps_rollup"), &keys);
        let page_tables = sum_of_fields(&self.task.join("status"), &["VmPTE"]);
        match (pages, page_tables) {
            (Some(pages), Some(page_tables)) => pages + page_tables,
            (None, Some(_)) => self.resident_bytes,
            // The thread has ended since it was first read.
            (_, None) => 0,
        }
    }
}

pub fn numbered_entries(folder: &Path) -> Vec<PathBuf> {
    let is_numbered =
        |entry: &fs::DirEntry| entry.file_name().as_encoded_bytes()[0].is_ascii_digit();
    let Ok(entries) = folder.read_dir() else {
        return Vec::new();
    };
    entries
        .flatten()
        .filter(is_numbered)
        .map(|entry| entry.path())
        .collect()
}

/// The bytes in some of a file's `Key: N kB` lines. `None` if it has none of them.
fn sum_of_fields(file: &Path, keys: &[&str]) -> Option<u64> {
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
