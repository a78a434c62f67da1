//! The files that make a sandbox look like a machine with one user, one core, and as much memory as
//! its cap. Runtimes size their pools and their heaps by them.

use std::fs;

use anyhow::Context;

use super::paths::TEMPORARY;
use crate::hosting::Caps;

pub const BOT_USER: u32 = 1000;
pub const BOT_USER_NAME: &str = "bot";
pub const HOST_NAME: &str = "sandbox";

/// What the real machine says of its processors.
pub struct SmallMachine {
    cpuinfo: String,
    stat: String,
}

impl SmallMachine {
    pub fn measure() -> anyhow::Result<Self> {
        let read = |path| fs::read_to_string(path).with_context(|| format!("cannot read {path}"));
        Ok(Self {
            cpuinfo: read("/proc/cpuinfo")?,
            stat: read("/proc/stat")?,
        })
    }

    /// The path and the text of each file.
    pub fn files(&self, core: usize, caps: &Caps) -> [(&'static str, String); 11] {
        let user = format!("{BOT_USER_NAME}:x:{BOT_USER}");
        // The core keeps its real number, which a program can also learn from the kernel, and may
        // use as an index into all the possible ones.
        let possible = format!("0-{core}\n");
        [
            (
                "/etc/passwd",
                format!(
                    "root:x:0:0::/root:/bin/sh\n{user}:{BOT_USER}::{TEMPORARY}:/bin/sh\n\
                     nobody:x:65534:65534::/:/bin/false\n"
                ),
            ),
            (
                "/etc/group",
                format!("root:x:0:\n{user}:\nnogroup:x:65534:\n"),
            ),
            ("/etc/hostname", format!("{HOST_NAME}\n")),
            (
                "/etc/hosts",
                format!("127.0.0.1 localhost {HOST_NAME}\n::1 localhost\n"),
            ),
            (
                "/etc/nsswitch.conf",
                "passwd: files\ngroup: files\nhosts: files\n".into(),
            ),
            ("/sys/devices/system/cpu/online", format!("{core}\n")),
            ("/sys/devices/system/cpu/possible", possible.clone()),
            ("/sys/devices/system/cpu/present", possible),
            ("/proc/cpuinfo", self.cpuinfo_of(core)),
            ("/proc/stat", self.stat_of(core)),
            ("/proc/meminfo", meminfo(caps.memory_bytes)),
        ]
    }

    fn cpuinfo_of(&self, core: usize) -> String {
        let is_of_another = |block: &str| {
            let first_line = block.lines().next().unwrap_or_default();
            let number = first_line.strip_prefix("processor").and_then(|rest| {
                let digits = rest.trim_start_matches([' ', '\t', ':']);
                digits.parse::<usize>().ok()
            });
            number.is_some_and(|number| number != core)
        };
        let blocks = self.cpuinfo.split_inclusive("\n\n");
        blocks.filter(|block| !is_of_another(block)).collect()
    }

    fn stat_of(&self, core: usize) -> String {
        let is_of_another = |line: &str| {
            let label = line.split(' ').next().unwrap_or_default();
            let number = label.strip_prefix("cpu").map(str::parse::<usize>);
            matches!(number, Some(Ok(number)) if number != core)
        };
        let lines = self.stat.split_inclusive('\n');
        lines.filter(|line| !is_of_another(line)).collect()
    }
}

fn meminfo(memory_bytes: u64) -> String {
    let whole = ["MemTotal", "MemFree", "MemAvailable"].map(|key| (key, memory_bytes >> 10));
    let unused = "Buffers Cached Active Inactive SwapTotal SwapFree Shmem Slab SReclaimable";
    let figures = whole
        .into_iter()
        .chain(unused.split(' ').map(|key| (key, 0)));
    figures
        .map(|(key, kilobytes)| format!("{key}: {kilobytes} kB\n"))
        .collect()
}
