//! Makes sure that a process group does not outlive this process, even if this one is killed
//! outright.

use std::io;
use std::process::Stdio;

use tokio::process::{Child, Command};

/// A shell that waits for the end of a pipe which only this process holds, and then kills the
/// group.
pub struct Watchdog {
    _shell: Option<Child>,
}

impl Watchdog {
    /// Does nothing on Windows, where the job object kills the group.
    pub fn for_group(leader: u32) -> io::Result<Self> {
        if cfg!(windows) {
            return Ok(Self { _shell: None });
        }
        let mut shell = Command::new("/bin/sh");
        let script = r#"read -r _; kill -s KILL -- "-$0""#;
        shell.args(["-c", script, &leader.to_string()]);
        shell
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .kill_on_drop(true);
        // In a group of its own, the shell survives a signal to this process's group.
        #[cfg(unix)]
        shell.process_group(0);
        Ok(Self {
            _shell: Some(shell.spawn()?),
        })
    }
}
