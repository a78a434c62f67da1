//! Game lines that a client sent before they were asked for.

use std::collections::VecDeque;

/// A full inbox may average this many bytes a line, which is more than a line of any game needs.
const BYTES_PER_LINE: usize = 128;

#[derive(Default)]
pub struct Inbox {
    lines: VecDeque<String>,
    bytes: usize,
}

impl Inbox {
    /// Says whether there was room.
    #[must_use]
    pub fn push(&mut self, line: String, most_lines: usize) -> bool {
        let has_room = self.lines.len() < most_lines && self.bytes < most_lines.saturating_mul(BYTES_PER_LINE);
        if has_room {
            self.bytes += line.len();
            self.lines.push_back(line);
        }
        has_room
    }

    pub fn first(&self) -> Option<&str> {
        self.lines.front().map(String::as_str)
    }

    pub fn pop(&mut self) -> Option<String> {
        self.lines.pop_front().inspect(|line| self.bytes -= line.len())
    }
}
