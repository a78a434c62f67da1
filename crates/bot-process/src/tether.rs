//! Makes sure that a process group does not outlive this process, even if this one is killed
//! outright.

use std::io;
use std::process::Stdio;

use tokio::process::{Child, Command};

/// A shell that waits for the end of a pipe which only this process holds, and then kills the
/// group.
pub struct Tether {
    _watchdog: Option<Child>,
}

impl Tether {
    /// On Windows the job object does this work.
    pub fn to_group(leader: u32) -> io::Result<Self> {
        if cfg!(windows) {
            return Ok(Self { _watchdog: None });
        }
        let mut watchdog = Command::new("/bin/sh");
        watchdog.args([
            "-c",
            r#"read -r _; kill -s KILL -- "-$0""#,
            &leader.to_string(),
        ]);
        watchdog
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .kill_on_drop(true);
        // In a group of its own, it survives a signal to this process's.
        #[cfg(unix)]
        watchdog.process_group(0);
        Ok(Self {
            _watchdog: Some(watchdog.spawn()?),
        })
    }
}
