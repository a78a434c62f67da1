//! All that the seats did in a match, in order. With the rules and the seed, it gives the match
//! again.
//!
//! Each entry is a line: the seat, the ms charged, and then `>REPLY` or `!FAULT DETAIL`. Where a
//! program referees, a reply is a JSON array of lines, and each of its steps is an entry too, as `0
//! 0 =STEP`. `SEAT MS ~` says that so many ms of outage were not charged to the seat. Stored
//! matches hold this text.

use parking_lot::{Mutex, MutexGuard};

use crate::games::Fault;

/// A game of Pentago fits.
const FIRST_BYTES: usize = 512;

/// Behind a lock, so that spectators can read along. Only they ever contend for the lock.
pub struct Journal(Mutex<String>);

impl Default for Journal {
    fn default() -> Self {
        Self(String::with_capacity(FIRST_BYTES).into())
    }
}

#[derive(Debug, PartialEq)]
pub struct Entry<'a> {
    pub seat: usize,
    pub charged_ms: u64,
    pub kind: EntryKind<'a>,
}

#[derive(Debug, PartialEq)]
pub enum EntryKind<'a> {
    Reply(&'a str),
    Forfeit(Fault, &'a str),
    Step(&'a str),
    /// The entry's ms were lost to an outage, and not charged.
    Outage,
}

impl Journal {
    pub fn append(&self, entry: &Entry<'_>) {
        let mut text = self.0.lock();
        let mut digits = itoa::Buffer::new();
        text.extend([digits.format(entry.seat), " "]);
        text.push_str(digits.format(entry.charged_ms));
        match entry.kind {
            EntryKind::Reply(line) => text.extend([" >", line, "\n"]),
            EntryKind::Step(line) => text.extend([" =", line, "\n"]),
            EntryKind::Outage => text.push_str(" ~\n"),
            EntryKind::Forfeit(fault, detail) => {
                text.extend([" !", fault.word(), " ", detail, "\n"])
            }
        }
    }

    /// Whole entries from a byte offset on, up to the first that ends past `bytes`.
    pub fn piece(&self, from: usize, bytes: usize) -> String {
        let mut piece = String::new();
        for entry in self.0.lock()[from..].split_inclusive('\n') {
            piece.push_str(entry);
            if piece.len() > bytes {
                break;
            }
        }
        piece
    }

    pub fn text(&self) -> MutexGuard<'_, String> {
        self.0.lock()
    }
}

impl<'a> Entry<'a> {
    /// `None` stands for a damaged entry.
    pub fn read_all(text: &'a str) -> impl Iterator<Item = Option<Self>> {
        text.split_terminator('\n').map(|line| {
            let (seat, rest) = line.split_once(' ')?;
            let (charged_ms, rest) = rest.split_once(' ')?;
            let forfeit = || {
                let (word, detail) = rest.strip_prefix('!')?.split_once(' ')?;
                Some(EntryKind::Forfeit(
                    Fault::ALL.into_iter().find(|fault| fault.word() == word)?,
                    detail,
                ))
            };
            let kind = rest
                .strip_prefix('>')
                .map(EntryKind::Reply)
                .or_else(|| rest.strip_prefix('=').map(EntryKind::Step))
                .or_else(|| (rest == "~").then_some(EntryKind::Outage))
                .or_else(forfeit)?;
            Some(Self {
                seat: seat.parse().ok()?,
                charged_ms: charged_ms.parse().ok()?,
                kind,
            })
        })
    }
}
