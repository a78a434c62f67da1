//! Tests of games with an engine, on a machine that may stand still.
//!
//! An engine's clock cannot be stopped, so a server rightly aborts a match when it has not run for
//! 50 ms. No test can prevent that on a busy or virtual machine.

use std::cell::Cell;
use std::io::Write;
use std::panic::{RefUnwindSafe, catch_unwind, resume_unwind};

/// What a server logs of such a match.
const FREEZE_IN_LOG: &str = "the server stalled while the game's own clock ran on";
const MOST_TRIES: usize = 4;

thread_local! {
    static HAS_FROZEN: Cell<bool> = const { Cell::new(false) };
}

/// Takes the log of a process that this thread's test is done with.
pub(crate) fn note_freezes(log: &str) {
    HAS_FROZEN.set(HAS_FROZEN.get() || log.contains(FREEZE_IN_LOG));
}

/// Begins a failed test again if a freeze has aborted one of its matches, as a tournament would.
/// Any other failure stands, and so does the last try's.
pub fn again_if_frozen(test: impl Fn() + RefUnwindSafe) {
    for _ in 1..MOST_TRIES {
        HAS_FROZEN.set(false);
        let Err(failure) = catch_unwind(&test) else {
            return;
        };
        if !HAS_FROZEN.get() {
            resume_unwind(failure);
        }
        // Unlike `eprintln!`, this shows even if the test then passes.
        let thread = std::thread::current();
        let name = thread.name().unwrap_or_default();
        writeln!(std::io::stderr(), "AGAIN: {name}, since {FREEZE_IN_LOG}").unwrap();
    }
    test();
}
