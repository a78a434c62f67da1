//! Reaps the orphans that this process inherits when it is the first process of a container.

use std::io;
use std::sync::{Mutex, Once, PoisonError};
use std::time::Duration;

use process_wrap::tokio::ChildWrapper;
use rustix::process::{Pid, WaitOptions, waitpid};

use crate::procfs;

const INIT_PROCESS_ID: u32 = 1;
const REAP_EVERY: Duration = Duration::from_millis(200);

/// The children whose exit status someone waits for, and which the reaper must leave alone.
static AWAITED: Mutex<Vec<u32>> = Mutex::new(Vec::new());
static REAPER: Once = Once::new();

/// While this guard lives, the reaper leaves the child with this id alone.
pub(crate) struct Awaited(Option<u32>);

pub(crate) fn spawn_awaited(
    spawn: impl FnOnce() -> io::Result<Box<dyn ChildWrapper>>,
) -> io::Result<(Box<dyn ChildWrapper>, Awaited)> {
    if std::process::id() != INIT_PROCESS_ID {
        return Ok((spawn()?, Awaited(None)));
    }
    REAPER.call_once(|| {
        std::thread::spawn(reap_for_ever);
    });
    // The lock is taken before the child starts, since the child may exit at once.
    let mut awaited = AWAITED.lock().unwrap_or_else(PoisonError::into_inner);
    let child = spawn()?;
    let id = child.id();
    awaited.extend(id);
    Ok((child, Awaited(id)))
}

impl Drop for Awaited {
    fn drop(&mut self) {
        if let Some(own) = self.0 {
            AWAITED
                .lock()
                .unwrap_or_else(PoisonError::into_inner)
                .retain(|&id| id != own);
        }
    }
}

fn reap_for_ever() {
    loop {
        std::thread::sleep(REAP_EVERY);
        let awaited = AWAITED.lock().unwrap_or_else(PoisonError::into_inner);
        for child in procfs::children(INIT_PROCESS_ID) {
            if !awaited.contains(&child)
                && let Some(orphan) = Pid::from_raw(child.cast_signed())
            {
                let _ = waitpid(Some(orphan), WaitOptions::NOHANG);
            }
        }
    }
}
