//! Shells, signals and file modes, which differ between operating systems.

use std::fs::{DirBuilder, OpenOptions};
use std::io;
use std::path::Path;

use process_wrap::tokio::{ChildWrapper, CommandWrap};
use tokio::process::Command;

pub use system::{ReloadSignal, StopSignals};
pub(crate) use system::{is_executable, shell, unix_shell};

/// Whether the system starts a script with the program that its `#!` line names.
pub(crate) const STARTS_SCRIPTS: bool = cfg!(unix);

/// `ENOEXEC` or `ERROR_BAD_EXE_FORMAT`, for which `io::ErrorKind` has no name.
pub(crate) const NOT_A_PROGRAM: i32 = if cfg!(unix) { 8 } else { 193 };
/// `EMFILE` or `ERROR_TOO_MANY_OPEN_FILES`, for which `io::ErrorKind` has no name.
pub(crate) const TOO_MANY_OPEN_FILES: i32 = if cfg!(unix) { 24 } else { 4 };

/// An exit status as a shell gives it, which is above 128 for a signal.
pub(crate) fn shell_status(status: std::process::ExitStatus) -> Option<i32> {
    #[cfg(unix)]
    if let Some(signal) = std::os::unix::process::ExitStatusExt::signal(&status) {
        return Some(128 + signal);
    }
    status.code()
}

/// Options that create a file for its owner alone. On Windows it inherits the rights of its folder.
pub fn private_file() -> OpenOptions {
    #[cfg_attr(not(unix), allow(unused_mut))]
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options
}

/// Creates a folder, and any above it, for its owner alone.
pub fn create_private_dir(path: &Path) -> io::Result<()> {
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(path)
}

/// A process and all that it starts. Dropping it kills them.
pub(crate) struct ProcessTree {
    pub root: Box<dyn ChildWrapper>,
    #[cfg(target_os = "linux")]
    _awaited: crate::orphans::Awaited,
}

impl ProcessTree {
    pub fn spawn(command: Command) -> io::Result<Self> {
        let mut command = CommandWrap::from(command);
        system::group_with_children(&mut command);
        #[cfg(target_os = "linux")]
        let (root, _awaited) = crate::orphans::spawn_awaited(|| command.spawn())?;
        #[cfg(not(target_os = "linux"))]
        let root = command.spawn()?;
        Ok(Self {
            root,
            #[cfg(target_os = "linux")]
            _awaited,
        })
    }

    pub async fn wait(&mut self) -> io::Result<std::process::ExitStatus> {
        // The wrapper for a process group would also wait for the orphans that the first process of
        // a container inherits.
        if cfg!(unix) {
            self.root.inner_mut().wait().await
        } else {
            self.root.wait().await
        }
    }
}

impl Drop for ProcessTree {
    fn drop(&mut self) {
        #[cfg(target_os = "linux")]
        if let Some(id) = self.root.id() {
            kill_descendants(id);
        }
        let _ = self.root.start_kill();
    }
}

/// Also kills descendants that left the process group, as `timeout` and `setsid` do.
#[cfg(target_os = "linux")]
pub fn kill_descendants(root: u32) {
    use rustix::process::{Pid, Signal, kill_process};

    for id in crate::procfs::children(root) {
        let Some(child) = Pid::from_raw(id.cast_signed()) else {
            continue;
        };
        // A stopped process can neither start another child nor orphan one.
        let _ = kill_process(child, Signal::STOP);
        kill_descendants(id);
        let _ = kill_process(child, Signal::KILL);
    }
}

#[cfg(unix)]
mod system {
    use std::io::{self, IsTerminal};

    use tokio::signal::unix::{Signal, SignalKind, signal};

    const SH: &str = "/bin/sh";

    pub fn shell(line: &str) -> super::Command {
        let mut command = super::Command::new(SH);
        command.args(["-c", line]);
        command
    }

    pub fn unix_shell() -> Option<std::path::PathBuf> {
        Some(SH.into())
    }

    pub fn is_executable(path: &std::path::Path) -> bool {
        use std::os::unix::fs::PermissionsExt;
        path.metadata()
            .is_ok_and(|metadata| metadata.permissions().mode() & 0o111 != 0)
    }

    pub fn group_with_children(command: &mut super::CommandWrap) {
        command.wrap(process_wrap::tokio::ProcessGroup::leader());
    }

    /// SIGHUP.
    pub struct ReloadSignal(Signal);

    impl ReloadSignal {
        pub fn new() -> io::Result<Self> {
            signal(SignalKind::hangup()).map(Self)
        }

        pub async fn next(&mut self) {
            self.0.recv().await;
        }
    }

    /// Ctrl-C and SIGTERM. Once this is created, they no longer end the process.
    pub struct StopSignals(Vec<Signal>);

    impl StopSignals {
        pub fn new() -> io::Result<Self> {
            Ok(Self(vec![
                signal(SignalKind::interrupt())?,
                signal(SignalKind::terminate())?,
            ]))
        }

        /// Also Ctrl-\\, and the closing of the terminal, unless the process was started by
        /// `nohup`.
        pub fn with_hangup(mut self) -> io::Result<Self> {
            // If the signal's disposition cannot be read, `nohup` is assumed when no output goes to
            // a terminal.
            let has_terminal = io::stdout().is_terminal() || io::stderr().is_terminal();
            let is_ignored = crate::procfs::ignores_signal(SignalKind::hangup().as_raw_value())
                .unwrap_or(!has_terminal);
            if !is_ignored {
                self.0.push(signal(SignalKind::hangup())?);
            }
            self.0.push(signal(SignalKind::quit())?);
            Ok(self)
        }

        pub async fn next(&mut self) {
            let arrivals = self.0.iter_mut().map(|signal| Box::pin(signal.recv()));
            futures::future::select_all(arrivals).await;
        }
    }
}

#[cfg(windows)]
mod system {
    use std::io;

    use tokio::signal::windows::{CtrlBreak, CtrlC, CtrlClose, ctrl_break, ctrl_c, ctrl_close};

    pub fn shell(line: &str) -> super::Command {
        let line = crate::python::portable_line(line);
        let mut command = super::Command::new("cmd");
        // `cmd` strips the first and the last quote, so those must not be the line's own.
        // `/D` keeps the registry's AutoRun commands from printing into the bot's output.
        command
            .args(["/D", "/S", "/C"])
            .raw_arg(format!("\"{line}\""));
        command
    }

    pub fn unix_shell() -> Option<std::path::PathBuf> {
        std::env::split_paths(&std::env::var_os("PATH")?)
            .map(|folder| folder.join("sh.exe"))
            .find(|sh| sh.is_file())
    }

    pub fn is_executable(_path: &std::path::Path) -> bool {
        true
    }

    /// `KillOnDrop` makes the system end the job when its handle closes, and so also when this
    /// process is killed.
    pub fn group_with_children(command: &mut super::CommandWrap) {
        command
            .wrap(process_wrap::tokio::KillOnDrop)
            .wrap(process_wrap::tokio::JobObject);
    }

    /// Windows has no such signal.
    pub struct ReloadSignal(());

    impl ReloadSignal {
        pub fn new() -> io::Result<Self> {
            Ok(Self(()))
        }

        pub async fn next(&mut self) {
            std::future::pending().await
        }
    }

    /// Ctrl-C, Ctrl-Break and the closing of the console. Once this is created, the keys no longer
    /// end the process.
    pub struct StopSignals {
        ctrl_c: CtrlC,
        ctrl_break: CtrlBreak,
        ctrl_close: CtrlClose,
    }

    impl StopSignals {
        pub fn new() -> io::Result<Self> {
            Ok(Self {
                ctrl_c: ctrl_c()?,
                ctrl_break: ctrl_break()?,
                ctrl_close: ctrl_close()?,
            })
        }

        pub fn with_hangup(self) -> io::Result<Self> {
            Ok(self)
        }

        pub async fn next(&mut self) {
            tokio::select! {
                _ = self.ctrl_c.recv() => {}
                _ = self.ctrl_break.recv() => {}
                _ = self.ctrl_close.recv() => {}
            }
        }
    }
}
