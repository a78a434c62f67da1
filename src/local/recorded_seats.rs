//! Seats for playing a stored match again: those that repeat their journal, and one that is
//! compared with its own.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::task::{Context, Poll};
use std::time::Instant;

use crate::games::Fault;
use crate::runner::{Abort, Entry, EntryKind, Input, Notice, Pace, ProcessSeat, Seat};

/// The count of replies after the bot has departed from the record, when they can no longer place a
/// fault.
const DEPARTED: usize = usize::MAX;

/// One seat's part in a journal.
#[derive(Default)]
pub struct Script<'a> {
    /// Each with the ms that it was charged.
    replies: VecDeque<(&'a str, u64)>,
    fault: Option<RecordedFault<'a>>,
}

struct RecordedFault<'a> {
    fault: Fault,
    detail: &'a str,
    /// Of all the seats.
    replies_before: usize,
}

pub struct RecordedSeat<'a> {
    pub script: Script<'a>,
    /// Of all the seats.
    pub replies: &'a AtomicUsize,
    /// It was asked for more than the journal has.
    pub has_run_out: bool,
}

/// A local bot, in the place of one whose script it should follow.
pub struct Understudy<'a> {
    pub process: ProcessSeat,
    script: Script<'a>,
    replies: &'a AtomicUsize,
    pace: Pace,
    /// How many of its replies were the recorded ones.
    pub agreed: usize,
    /// What it has read since its last such reply.
    pub prompt: String,
    pub departure: Option<Departure<'a>>,
}

pub struct Departure<'a> {
    pub reply: String,
    /// `None` if the record has no more replies of this seat.
    pub recorded: Option<&'a str>,
}

impl<'a> Script<'a> {
    /// One for each seat.
    pub fn all(journal: &'a str, seats: usize) -> Vec<Self> {
        let mut scripts: Vec<_> = std::iter::repeat_with(Self::default).take(seats).collect();
        let mut replies_before = 0;
        for Entry {
            seat,
            charged_ms,
            kind,
        } in Entry::read_all(journal)
            .flatten()
            .filter(|entry| entry.seat < seats)
        {
            match kind {
                EntryKind::Reply(reply) => {
                    scripts[seat].replies.push_back((reply, charged_ms));
                    replies_before += 1;
                }
                EntryKind::Forfeit(fault, detail) => {
                    scripts[seat].fault = Some(RecordedFault {
                        fault,
                        detail,
                        replies_before,
                    })
                }
                EntryKind::Step(_) | EntryKind::Outage => {}
            }
        }
        scripts
    }
}

fn count_reply(replies: &AtomicUsize) {
    replies.store(replies.load(Relaxed).saturating_add(1), Relaxed);
}

impl Seat for RecordedSeat<'_> {
    fn send(&mut self, _lines: &str, _prompted: bool) {}

    fn poll(&mut self, cx: &mut Context<'_>, asked: bool, _now: Instant) -> Poll<Input> {
        if asked && let Some((reply, charged_ms)) = self.script.replies.pop_front() {
            count_reply(self.replies);
            return Poll::Ready(Input::RecordedReply {
                reply: reply.into(),
                charged_ms,
            });
        }
        let so_far = self.replies.load(Relaxed);
        match &self.script.fault {
            // A seat that was not asked has its fault after the same replies as it had.
            Some(recorded) if asked || so_far == recorded.replies_before => {
                Poll::Ready(Input::RecordedFault(recorded.fault, recorded.detail.into()))
            }
            // Another seat's fault in the same round may have ended the match, so that gets the
            // first look.
            None if asked && !self.has_run_out => {
                self.has_run_out = true;
                cx.waker().wake_by_ref();
                Poll::Pending
            }
            None if asked => Poll::Ready(Input::Aborted(Abort::Abandoned)),
            _ => Poll::Pending,
        }
    }

    /// A person may have been rejected and have tried again, and the script says what came of that.
    fn pace(&self) -> Pace {
        Pace::ByHand
    }
}

impl<'a> Understudy<'a> {
    pub fn new(
        process: ProcessSeat,
        script: Script<'a>,
        replies: &'a AtomicUsize,
        pace: Pace,
    ) -> Self {
        Self {
            process,
            script,
            replies,
            pace,
            agreed: 0,
            prompt: String::new(),
            departure: None,
        }
    }

    /// The reply that the record has next.
    pub fn awaited_reply(&self) -> Option<&'a str> {
        self.script.replies.front().map(|&(reply, _)| reply)
    }
}

impl Seat for Understudy<'_> {
    fn send(&mut self, lines: &str, prompted: bool) {
        if self.departure.is_none() {
            self.prompt += lines;
        }
        self.process.send(lines, prompted);
    }

    fn poll(&mut self, cx: &mut Context<'_>, asked: bool, now: Instant) -> Poll<Input> {
        self.process.poll(cx, asked, now)
    }

    fn notify(&mut self, notice: Notice<'_>) {
        self.process.notify(notice);
    }

    /// Up to its departure it is charged as in the record, so that it reads the same banks.
    fn replied(&mut self, reply: &str, measured_ms: u64) -> u64 {
        if self.departure.is_some() {
            return measured_ms;
        }
        if let Some((_, charged_ms)) = self
            .script
            .replies
            .pop_front_if(|(recorded, _)| *recorded == reply)
        {
            count_reply(self.replies);
            self.agreed += 1;
            self.prompt.clear();
            return charged_ms;
        }
        self.departure = Some(Departure {
            reply: reply.into(),
            recorded: self.awaited_reply(),
        });
        self.replies.store(DEPARTED, Relaxed);
        measured_ms
    }

    fn pace(&self) -> Pace {
        self.pace
    }
}
