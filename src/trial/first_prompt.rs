//! A seat that only learns how a match begins.

use std::task::{Context, Poll};
use std::time::Instant;

use crate::runner::{Abort, Input, Seat};

/// It ends the match when it is first asked.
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
