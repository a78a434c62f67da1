//! Waiting for events.

use std::time::{Duration, Instant};

/// How long a test waits for any event. It only keeps a broken test from hanging.
pub const WAIT_LIMIT: Duration = Duration::from_secs(60);

/// Waits for something that announces itself on no stream, such as a process being gone.
#[track_caller]
pub fn eventually(what: &str, mut has_happened: impl FnMut() -> bool) {
    let start = Instant::now();
    while !has_happened() {
        assert!(
            start.elapsed() < WAIT_LIMIT,
            "it never happened that {what}"
        );
        std::thread::sleep(Duration::from_millis(10));
    }
}
