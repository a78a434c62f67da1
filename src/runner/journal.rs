//! All that the seats did in a match, in order. With the rules and the seed, it gives the match
//! again.
//!
//! Each entry is a line: the seat, the ms charged, and then `>REPLY` or `!FAULT DETAIL`. Where a
//! program referees, a reply is a JSON array of lines, and each of its steps is an entry too,
//! written as `0 0 =STEP`. `SEAT MS ~` records time that was not charged to the seat, such as
//! an outage. Stored matches hold this text.
//!
//! What an engine says cannot be worked out again. So its matches also have `<LINES` for what a seat
//! was told, `-WHY` where a seat's lines stop, and `#FILE` for the engine's own replay.

use std::sync::atomic::{AtomicUsize, Ordering};

use parking_lot::{Mutex, MutexGuard};

use crate::games::Fault;

/// Enough for a whole game of Pentago, whose journal then never has to grow.
const INITIAL_CAPACITY: usize = 512;

pub struct Journal {
    /// Behind a lock, so that spectators can read along. Only they ever contend for it.
    text: Mutex<String>,
    /// How much of the text spectators may see.
    published_bytes: AtomicUsize,
}

impl Default for Journal {
    fn default() -> Self {
        Self {
            text: String::with_capacity(INITIAL_CAPACITY).into(),
            published_bytes: AtomicUsize::new(0),
        }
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
    /// The entry's ms were lost to an outage or to others' use of a core, and not charged.
    Outage,
    /// A JSON array of lines.
    Told(&'a str),
    Closed(&'a str),
    /// As [`super::replay_file`] encodes it.
    File(&'a str),
}

impl Journal {
    pub fn add(&self, seat: usize, charged_ms: u64, kind: EntryKind<'_>) {
        let mut text = self.text.lock();
        let mut digits = itoa::Buffer::new();
        text.push_str(digits.format(seat));
        text.push(' ');
        text.push_str(digits.format(charged_ms));
        text.push(' ');
        let (mark, rest) = match kind {
            EntryKind::Told(lines) => ('<', lines),
            EntryKind::Closed(why) => ('-', why),
            EntryKind::File(encoded) => ('#', encoded),
            EntryKind::Reply(line) => ('>', line),
            EntryKind::Step(line) => ('=', line),
            EntryKind::Outage => ('~', ""),
            EntryKind::Forfeit(fault, detail) => ('!', &*format!("{} {detail}", fault.word())),
        };
        text.push(mark);
        text.push_str(rest);
        text.push('\n');
    }

    /// Lets spectators see all the entries so far.
    pub fn publish(&self) {
        self.published_bytes
            .store(self.text.lock().len(), Ordering::Relaxed);
    }

    pub fn published_bytes(&self) -> usize {
        self.published_bytes.load(Ordering::Relaxed)
    }

    /// Published entries from a byte offset on, up to the first that ends past `bytes`.
    pub fn piece(&self, from: usize, bytes: usize) -> String {
        let mut piece = String::new();
        for entry in self.text.lock()[from..self.published_bytes()].split_inclusive('\n') {
            piece.push_str(entry);
            if piece.len() > bytes {
                break;
            }
        }
        piece
    }

    pub fn text(&self) -> MutexGuard<'_, String> {
        self.text.lock()
    }
}

impl<'a> Entry<'a> {
    /// `None` stands for a damaged entry.
    pub fn read_all(text: &'a str) -> impl DoubleEndedIterator<Item = Option<Self>> {
        text.split_terminator('\n').map(Self::parse)
    }

    fn parse(line: &'a str) -> Option<Self> {
        let (seat, rest) = line.split_once(' ')?;
        let (charged_ms, rest) = rest.split_once(' ')?;
        let kind = match rest.split_at_checked(1)? {
            (">", reply) => EntryKind::Reply(reply),
            ("=", step) => EntryKind::Step(step),
            ("<", lines) => EntryKind::Told(lines),
            ("-", why) => EntryKind::Closed(why),
            ("#", encoded) => EntryKind::File(encoded),
            ("~", "") => EntryKind::Outage,
            ("!", forfeit) => {
                let (word, detail) = forfeit.split_once(' ')?;
                let fault = Fault::ALL.into_iter().find(|fault| fault.word() == word)?;
                EntryKind::Forfeit(fault, detail)
            }
            _ => return None,
        };
        Some(Self {
            seat: seat.parse().ok()?,
            charged_ms: charged_ms.parse().ok()?,
            kind,
        })
    }
}
