//! Game lines that a client sent before they were asked for.

use std::collections::VecDeque;

use matchline_protocol::VerbPhrase;

use crate::net::{Origin, Pass};
use crate::server::services::{INPUT_BLOCK_BYTES, Services};

/// A full inbox may average this many bytes a line, which is more than a line of any game needs.
const BYTES_PER_LINE: usize = 128;

/// An inbox lasts from a `play` to the end of that match.
#[derive(Default)]
pub struct Inbox {
    lines: VecDeque<String>,
    bytes: usize,
    pub keeps_blank_lines: bool,
    /// The size of all that the client has sent for its match. The server holds those lines, here
    /// or in the journal, until the match ends.
    bytes_held: usize,
    /// The blocks that those bytes take from the share of the client's address. The first is free.
    blocks: Vec<Pass>,
}

/// A limit that a client has passed.
pub struct Violation {
    pub code: &'static str,
    pub description: VerbPhrase,
}

impl Violation {
    pub fn new(code: &'static str, description: impl Into<VerbPhrase>) -> Self {
        Self {
            code,
            description: description.into(),
        }
    }
}

impl Inbox {
    pub fn new(keeps_blank_lines: bool) -> Self {
        Self {
            keeps_blank_lines,
            ..Self::default()
        }
    }

    pub fn keep(
        &mut self,
        line: String,
        services: &Services,
        origin: Origin,
    ) -> Result<(), Violation> {
        if line.is_empty() && !self.keeps_blank_lines {
            return Ok(());
        }
        let limits = &services.config.limits;
        self.bytes_held += line.len() + 1;
        while self.blocks.len() < self.bytes_held / INPUT_BLOCK_BYTES {
            let Ok(block) = services.input_gate.admit(origin) else {
                let most = limits.input_megabytes_per_address;
                let description =
                    format!("took its address past {most} MiB of game lines in unfinished matches");
                return Err(Violation::new("flood", description));
            };
            self.blocks.push(block);
        }
        let most = limits.lines_ahead;
        if self.lines.len() >= most || self.bytes >= most.saturating_mul(BYTES_PER_LINE) {
            let description = format!(
                "sent more than {most} lines, or their size in bytes, before they were asked for"
            );
            return Err(Violation::new("too-far-ahead", description));
        }
        self.bytes += line.len();
        self.lines.push_back(line);
        Ok(())
    }

    pub fn first(&self) -> Option<&str> {
        self.lines.front().map(String::as_str)
    }

    pub fn get(&self, index: usize) -> Option<&str> {
        self.lines.get(index).map(String::as_str)
    }

    pub fn pop(&mut self) -> Option<String> {
        let line = self.lines.pop_front()?;
        self.bytes -= line.len();
        Some(line)
    }

    pub fn remove(&mut self, index: usize) -> Option<String> {
        let line = self.lines.remove(index)?;
        self.bytes -= line.len();
        Some(line)
    }

    pub fn clear(&mut self) {
        self.lines = VecDeque::new();
        self.bytes = 0;
    }
}
