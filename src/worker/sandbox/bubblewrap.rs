//! Builds the command line of `bwrap`, which decides all that a bot can see.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::Stdio;

use anyhow::Context;
use command_fds::{CommandFdExt, FdMapping};
use matchline_bot_process::{MATCH_FILE_VARIABLE, SEED_VARIABLE};
use tokio::process::Command;

use super::paths::{INIT_ARGUMENT, MATCH_FILE, SHARED_MEMORY, TEMPORARY, WORK};
use crate::hosting::SandboxSettings;

/// Programs and libraries, and those parts of `/etc` and `/var` that they need in order to start.
const SYSTEM: [&str; 11] = [
    "/usr",
    "/bin",
    "/sbin",
    "/lib",
    "/lib32",
    "/lib64",
    "/etc/alternatives",
    "/etc/ld.so.cache",
    "/etc/ld.so.conf",
    "/etc/ld.so.conf.d",
    "/var/lib/ghc",
];
/// Entries of `/etc` whose names begin with one of these are visible too.
const TOOLCHAINS: [&str; 2] = ["java", "python3"];
/// The file systems are this much larger than the cap, so that the meter sees a bot pass it.
const DISK_MARGIN: u64 = 1 << 20;
/// The user that a root worker runs sandboxes as. Root would be exempt from the limit on processes,
/// and would own the system's files.
const NOBODY: u32 = 65534;
const PROGRAM_FD: i32 = 3;

/// The parts of the command line that are the same for all the sandboxes of one worker.
pub struct Bubblewrap {
    /// This program. It is handed over open, because its path may be out of the sandbox's reach, or
    /// replaced.
    program: File,
    system: Vec<PathBuf>,
    expose: Vec<PathBuf>,
}

impl Bubblewrap {
    pub fn new(expose: &[PathBuf]) -> anyhow::Result<Self> {
        let mut system: Vec<PathBuf> = SYSTEM.iter().map(Into::into).collect();
        for entry in Path::new("/etc").read_dir()?.flatten() {
            let name = entry.file_name();
            let name = name.to_string_lossy();
            if TOOLCHAINS.iter().any(|prefix| name.starts_with(prefix)) {
                system.push(entry.path());
            }
        }
        system.retain(|path| path.exists());
        for path in expose {
            anyhow::ensure!(
                path.is_absolute() && path.exists(),
                "cannot expose {}; give the whole path of something that exists",
                path.display()
            );
        }
        Ok(Self {
            program: File::open("/proc/self/exe")
                .context("cannot open this program through /proc")?,
            system,
            expose: expose.to_vec(),
        })
    }

    /// `arguments` are for the sandbox's first process.
    pub(super) fn command(
        &self,
        settings: &SandboxSettings,
        arguments: &[String],
    ) -> anyhow::Result<Command> {
        let mut command = Command::new("bwrap");
        command
            .env_clear()
            .env("PATH", "/usr/local/bin:/usr/bin:/bin");
        command.args(["--unshare-all", "--unshare-user", "--disable-userns"]);
        command.args(["--cap-drop", "ALL"]);
        command.args(["--new-session", "--die-with-parent", "--as-pid-1"]);
        command.args(["--hostname", "sandbox"]);
        command.args(["--proc", "/proc", "--dev", "/dev"]);
        let size = (settings.caps.disk_bytes + DISK_MARGIN).to_string();
        for path in [WORK, SHARED_MEMORY] {
            command.args(["--size", &size, "--tmpfs", path]);
        }
        // Something that is exposed may lie in /tmp, which then has to be a real folder.
        let exposed: Vec<_> = self
            .expose
            .iter()
            .chain(&settings.expose)
            .filter(|path| path.exists())
            .collect();
        if !exposed.iter().any(|path| path.starts_with("/tmp")) {
            command.args(["--symlink", TEMPORARY, "/tmp"]);
        }
        let hidden = settings
            .hide
            .as_ref()
            .and_then(|path| path.canonicalize().ok());
        for path in self.system.iter().chain(exposed.iter().copied()) {
            self.mount_read_only(&mut command, path, hidden.as_deref());
        }
        // Through /proc, a bot could make the kernel less ready to kill it than its neighbours.
        for path in ["/proc", "/dev", "/"] {
            command.args(["--remount-ro", path]);
        }
        for (name, value) in environment(settings, &exposed) {
            command.args(["--setenv", name, &value]);
        }
        command
            .args(["--", &format!("/proc/self/fd/{PROGRAM_FD}"), INIT_ARGUMENT])
            .args(arguments);

        let program = FdMapping {
            parent_fd: self.program.try_clone()?.into(),
            child_fd: PROGRAM_FD,
        };
        command.as_std_mut().fd_mappings(vec![program])?;
        if rustix::process::geteuid().is_root() {
            command.uid(NOBODY).gid(NOBODY);
        }
        // In a process group of its own, the sandbox does not get the Ctrl-C that asks the worker
        // to finish its work.
        command.process_group(0).current_dir("/").kill_on_drop(true);
        command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        Ok(command)
    }

    /// Makes `path` visible in the sandbox. If `hidden` lies inside it, an empty folder covers
    /// that.
    fn mount_read_only(&self, command: &mut Command, path: &Path, hidden: Option<&Path>) {
        if let Ok(target) = path.read_link()
            && self.system.iter().any(|system| system == path)
        {
            command.arg("--symlink").args([&target, path]);
            return;
        }
        command.arg("--ro-bind").args([path, path]);
        let real = path.canonicalize().unwrap_or_else(|_| path.into());
        if let Some(inside) = hidden.and_then(|hidden| hidden.strip_prefix(&real).ok()) {
            let hidden = path.join(inside);
            command.arg("--tmpfs").arg(&hidden);
            command.arg("--remount-ro").arg(&hidden);
        }
    }
}

fn environment(settings: &SandboxSettings, exposed: &[&PathBuf]) -> [(&'static str, String); 9] {
    let toolchains: String = exposed
        .iter()
        .map(|path| format!("{}/bin:", path.display()))
        .collect();
    let megabytes = settings.caps.memory_bytes >> 20;
    let search_path = toolchains + "/usr/local/bin:/usr/bin:/bin:/usr/games";
    let java_options = format!("-XX:MaxRAM={megabytes}m -XX:MaxRAMPercentage=70 -XX:-UsePerfData");
    [
        ("PATH", search_path),
        ("HOME", TEMPORARY.into()),
        ("TMPDIR", TEMPORARY.into()),
        (MATCH_FILE_VARIABLE, MATCH_FILE.into()),
        (SEED_VARIABLE, settings.bot_seed.to_string()),
        ("LANG", "C.UTF-8".into()),
        // Left alone, these runtimes would let their garbage grow with the machine's memory.
        ("JAVA_TOOL_OPTIONS", java_options),
        ("GOMEMLIMIT", format!("{}MiB", megabytes * 3 / 4)),
        // With a fixed hash seed, a Python bot that iterates over a set can repeat a match.
        ("PYTHONHASHSEED", "0".into()),
    ]
}
