//! A seat that records the lines with which a match begins.

use std::task::{Context, Poll};
use std::time::Instant;

use crate::runner::{Abort, Input, Seat};

/// Collects all lines up to the first prompt, and then aborts the match.
#[derive(Default)]
pub struct FirstPrompt {
    pub lines: String,
    pub was_asked: bool,
}

impl Seat for FirstPrompt {
    fn send(&mut self, lines: &str, prompted: bool) {
        self.lines += lines;
        self.was_asked |= prompted;
    }

    fn poll(&mut self, _cx: &mut Context<'_>, asked: bool, _now: Instant) -> Poll<Input> {
        if asked {
            Poll::Ready(Input::Aborted(Abort::Shutdown))
        } else {
            Poll::Pending
        }
    }
}
