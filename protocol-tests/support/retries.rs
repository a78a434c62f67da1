//! Tests that a freeze can spoil, which a busy or virtual machine has now and then.

use std::cell::Cell;
use std::io::Write;
use std::panic::{RefUnwindSafe, catch_unwind, resume_unwind};

/// What a server says when a freeze has aborted an engine's match.
const FREEZE_TEXT: &str = "the server stalled while the game's own clock ran on";
const MOST_TRIES: usize = 4;

thread_local! {
    static HAS_FROZEN: Cell<bool> = const { Cell::new(false) };
}

/// Says whether what this thread's test has read tells of a match that a freeze aborted.
pub(crate) fn note_freeze(text: &str) -> bool {
    let tells_of_one = text.contains(FREEZE_TEXT);
    HAS_FROZEN.set(HAS_FROZEN.get() || tells_of_one);
    tells_of_one
}

/// An engine's clock cannot be stopped, so even a short freeze may rightly abort its match. This
/// begins a test again if it fails after such an abort. Any other failure stands, as does the last.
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
        let _ = writeln!(std::io::stderr(), "AGAIN: {name}, since {FREEZE_TEXT}");
    }
    test();
}
