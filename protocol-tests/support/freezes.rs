//! Freezes that a test brings about.

use std::time::Duration;

use crate::Running;

/// Stops a process for so many ms, and for as long as `meanwhile` takes.
pub fn freeze(process: &Running, ms: u64, meanwhile: impl FnOnce()) {
    process.signal("STOP");
    meanwhile();
    // This waits for nothing. It is the freeze itself.
    std::thread::sleep(Duration::from_millis(ms));
    process.signal("CONT");
}
