//! Game lines that a client sent before they were asked for.

use std::collections::VecDeque;

use crate::net::Pass;

/// A full inbox may average this many bytes a line, which is more than a line of any game needs.
const BYTES_PER_LINE: usize = 128;
/// What is held for an address is counted in blocks, and each client's first is free.
pub const BLOCKS_IN_A_MEGABYTE: usize = 4;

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

/// How much a client has sent for its match. The server holds all of it, in the inbox or the journal, until the end.
#[derive(Default)]
pub struct Holding {
    bytes: usize,
    blocks: Vec<Pass>,
}

impl Holding {
    /// Says whether there was room.
    pub fn add(&mut self, line_bytes: usize, mut claim_block: impl FnMut() -> Option<Pass>) -> bool {
        self.bytes += line_bytes + 1;
        while self.blocks.len() < (self.bytes * BLOCKS_IN_A_MEGABYTE) >> 20 {
            let Some(block) = claim_block() else { return false };
            self.blocks.push(block);
        }
        true
    }
}
