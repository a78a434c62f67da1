//! Builds the command line of `bwrap`, which decides all that a bot can see.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, Seek, Write};
use std::os::fd::OwnedFd;
use std::path::{Path, PathBuf};
use std::process::Stdio;

use anyhow::Context;
use command_fds::{CommandFdExt, FdMapping};
use rustix::fs::{MemfdFlags, memfd_create};
use tokio::process::Command;

use super::environment::{SYSTEM_PATH, bot_environment};
use super::paths::{INIT_ARGUMENT, WRITABLE};
use super::small_machine::{BOT_USER, HOST_NAME, SmallMachine};
use super::system_paths::system_paths;
use crate::hosting::SandboxSettings;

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
    machine: SmallMachine,
}

impl Bubblewrap {
    pub fn new() -> anyhow::Result<Self> {
        Ok(Self {
            program: File::open("/proc/self/exe")
                .context("cannot open this program through /proc")?,
            system: system_paths()?,
            machine: SmallMachine::measure()?,
        })
    }

    /// `arguments` are for the sandbox's first process.
    pub(super) fn command(
        &self,
        settings: &SandboxSettings,
        core: usize,
        arguments: &[String],
    ) -> anyhow::Result<Command> {
        let mut command = Command::new("bwrap");
        command.env_clear().env("PATH", search_path_for_bwrap());
        command.args(["--unshare-all", "--unshare-user", "--disable-userns"]);
        let user = BOT_USER.to_string();
        command.args(["--uid", &user, "--gid", &user, "--cap-drop", "ALL"]);
        command.args(["--new-session", "--die-with-parent", "--as-pid-1"]);
        command.args(["--hostname", HOST_NAME]);
        command.args(["--proc", "/proc", "--dev", "/dev"]);
        let size = (settings.caps.disk_bytes + DISK_MARGIN).to_string();
        for path in WRITABLE {
            command.args(["--size", &size, "--tmpfs", path]);
        }
        command.args(["--symlink", "/tmp", "/var/tmp"]);

        let mut descriptors = vec![FdMapping {
            parent_fd: self.program.try_clone()?.into(),
            child_fd: PROGRAM_FD,
        }];
        let files = self.machine.files(core, &settings.caps);
        for ((path, text), child_fd) in files.into_iter().zip(PROGRAM_FD + 1..) {
            let option = if path.starts_with("/proc/") {
                "--ro-bind-data"
            } else {
                "--file"
            };
            command.args([option, &child_fd.to_string(), path]);
            descriptors.push(FdMapping {
                parent_fd: file_in_memory(&text)?,
                child_fd,
            });
        }
        command.as_std_mut().fd_mappings(descriptors)?;

        let mut exposed = settings.expose.clone();
        exposed.retain(|path| path.exists());
        let hidden = settings
            .hide
            .as_ref()
            .and_then(|path| path.canonicalize().ok());
        for path in self.system.iter().chain(&exposed) {
            self.mount_read_only(&mut command, path, hidden.as_deref());
        }
        // Through /proc, a bot could make the kernel less ready to kill it than its neighbours.
        for path in ["/proc", "/dev", "/"] {
            command.args(["--remount-ro", path]);
        }
        for (name, value) in bot_environment(settings, &exposed) {
            command.arg("--setenv").args([name, value]);
        }
        command
            .args(["--", &format!("/proc/self/fd/{PROGRAM_FD}"), INIT_ARGUMENT])
            .args(arguments);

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
        // Where /usr is merged, /bin and /lib are links into it.
        if let Ok(target) = path.read_link()
            && path.parent() == Some(Path::new("/"))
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

fn search_path_for_bwrap() -> OsString {
    match std::env::var_os("PATH") {
        Some(own) => [own, SYSTEM_PATH.into()].join(":".as_ref()),
        None => SYSTEM_PATH.into(),
    }
}

fn file_in_memory(text: &str) -> io::Result<OwnedFd> {
    let mut file = File::from(memfd_create("sandbox", MemfdFlags::CLOEXEC)?);
    file.write_all(text.as_bytes())?;
    file.rewind()?;
    Ok(file.into())
}
