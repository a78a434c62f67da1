//! Everything that differs between operating systems.

use std::fs::{DirBuilder, OpenOptions};
use std::io;
use std::path::Path;

use process_wrap::tokio::{ChildWrapper, CommandWrap};
use tokio::process::Command;

pub use system::{ReloadSignal, StopSignals};
pub(crate) use system::{is_executable, shell, unix_shell};

/// Whether the system starts a script with the program that its `#!` line names.
pub(crate) const STARTS_SCRIPTS: bool = cfg!(unix);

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
pub(crate) struct Family(pub Box<dyn ChildWrapper>);

impl Family {
    pub fn spawn(command: Command) -> io::Result<Self> {
        CommandWrap::from(command).wrap(system::container()).spawn().map(Self)
    }
}

impl Drop for Family {
    fn drop(&mut self) {
        #[cfg(target_os = "linux")]
        self.0.id().into_iter().for_each(kill_descendants);
        let _ = self.0.start_kill();
    }
}

/// Reaches those that left the process group, as `timeout` and `setsid` do.
#[cfg(target_os = "linux")]
fn kill_descendants(root: u32) {
    use rustix::process::{Pid, Signal, kill_process};

    let threads = std::fs::read_dir(format!("/proc/{root}/task")).into_iter().flatten().flatten();
    for children in threads.filter_map(|thread| std::fs::read_to_string(thread.path().join("children")).ok()) {
        for child in children.split_whitespace().filter_map(|id| Pid::from_raw(id.parse().ok()?)) {
            // Stopped, it can neither start another child nor orphan one.
            let _ = kill_process(child, Signal::STOP);
            kill_descendants(child.as_raw_pid().unsigned_abs());
            let _ = kill_process(child, Signal::KILL);
        }
    }
}

#[cfg(unix)]
mod system {
    use std::io;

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
        path.metadata().is_ok_and(|metadata| metadata.permissions().mode() & 0o111 != 0)
    }

    pub fn container() -> process_wrap::tokio::ProcessGroup {
        process_wrap::tokio::ProcessGroup::leader()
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

    /// Ctrl-C and SIGTERM. From its creation on, they no longer end the process.
    pub struct StopSignals(Vec<Signal>);

    impl StopSignals {
        pub fn new() -> io::Result<Self> {
            Ok(Self(vec![signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?]))
        }

        /// Also the closing of the terminal, and Ctrl-\\.
        pub fn with_hangup(mut self) -> io::Result<Self> {
            self.0.extend([signal(SignalKind::hangup())?, signal(SignalKind::quit())?]);
            Ok(self)
        }

        pub async fn next(&mut self) {
            futures::future::select_all(self.0.iter_mut().map(|signal| Box::pin(signal.recv()))).await;
        }
    }
}

#[cfg(windows)]
mod system {
    use std::io;

    use tokio::signal::windows::{CtrlBreak, CtrlC, CtrlClose, ctrl_break, ctrl_c, ctrl_close};

    pub fn shell(line: &str) -> super::Command {
        let mut command = super::Command::new("cmd");
        // `cmd` strips the first and the last quote, so those must not be the line's own.
        command.args(["/S", "/C"]).raw_arg(format!("\"{line}\""));
        command
    }

    pub fn unix_shell() -> Option<std::path::PathBuf> {
        std::env::split_paths(&std::env::var_os("PATH")?).map(|folder| folder.join("sh.exe")).find(|sh| sh.is_file())
    }

    pub fn is_executable(_path: &std::path::Path) -> bool {
        true
    }

    pub fn container() -> process_wrap::tokio::JobObject {
        process_wrap::tokio::JobObject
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

    /// Ctrl-C, Ctrl-Break and the closing of the console. From its creation on, the keys no longer end the process.
    pub struct StopSignals(CtrlC, CtrlBreak, CtrlClose);

    impl StopSignals {
        pub fn new() -> io::Result<Self> {
            Ok(Self(ctrl_c()?, ctrl_break()?, ctrl_close()?))
        }

        pub fn with_hangup(self) -> io::Result<Self> {
            Ok(self)
        }

        pub async fn next(&mut self) {
            tokio::select! {
                _ = self.0.recv() => {}
                _ = self.1.recv() => {}
                _ = self.2.recv() => {}
            }
        }
    }
}
