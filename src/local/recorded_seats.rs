//! Seats for playing a stored match again: those that repeat their recorded replies, and the local
//! bot's, whose replies are compared with the recorded ones.

use std::collections::VecDeque;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::task::{Context, Poll};
use std::time::Instant;

use crate::games::Fault;
use crate::runner::{Abort, Entry, EntryKind, Input, Notice, Pace, ProcessSeat, Seat};

/// The shared count of replies is set to this once the bot departs from the record. From then on
/// the count cannot say when a recorded fault is due.
const DEPARTED: usize = usize::MAX;

/// One seat's part in a journal.
#[derive(Default)]
pub struct SeatRecording<'a> {
    replies: VecDeque<RecordedReply<'a>>,
    fault: Option<RecordedFault<'a>>,
}

struct RecordedReply<'a> {
    text: &'a str,
    charged_ms: u64,
}

struct RecordedFault<'a> {
    fault: Fault,
    detail: &'a str,
    /// How many replies, of all the seats together, came before it.
    replies_before: usize,
}

pub struct RecordedSeat<'a> {
    recording: SeatRecording<'a>,
    /// How many replies all the seats have given so far.
    reply_count: &'a AtomicUsize,
    /// Whether it has been asked for more replies than the journal has.
    has_run_out: bool,
}

/// The local bot's seat. It notes where the bot first departs from the seat's recording.
pub struct ComparedSeat<'a> {
    pub process: ProcessSeat,
    recording: SeatRecording<'a>,
    reply_count: &'a AtomicUsize,
    pace: Pace,
    pub matching_replies: usize,
    /// What the bot has read since its last reply that matched the record.
    pub prompt: String,
    pub departure: Option<Departure<'a>>,
}

pub struct Departure<'a> {
    pub reply: String,
    /// `None` if the record has no more replies of this seat.
    pub recorded: Option<&'a str>,
}

impl<'a> SeatRecording<'a> {
    /// One for each seat.
    pub fn all(journal: &'a str, seats: usize) -> Vec<Self> {
        let mut recordings: Vec<_> = std::iter::repeat_with(Self::default).take(seats).collect();
        let mut replies_before = 0;
        for entry in Entry::read_all(journal).flatten() {
            let Some(recording) = recordings.get_mut(entry.seat) else {
                continue;
            };
            let charged_ms = entry.charged_ms;
            match entry.kind {
                EntryKind::Reply(text) => {
                    recording
                        .replies
                        .push_back(RecordedReply { text, charged_ms });
                    replies_before += 1;
                }
                EntryKind::Forfeit(fault, detail) => {
                    recording.fault = Some(RecordedFault {
                        fault,
                        detail,
                        replies_before,
                    })
                }
                _ => {}
            }
        }
        recordings
    }
}

/// Leaves [`DEPARTED`] as it is.
fn count_reply(count: &AtomicUsize) {
    count.store(count.load(Relaxed).saturating_add(1), Relaxed);
}

impl<'a> RecordedSeat<'a> {
    pub fn new(recording: SeatRecording<'a>, reply_count: &'a AtomicUsize) -> Self {
        Self {
            recording,
            reply_count,
            has_run_out: false,
        }
    }
}

impl Seat for RecordedSeat<'_> {
    fn send(&mut self, _lines: &str, _prompted: bool) {}

    fn poll(&mut self, cx: &mut Context<'_>, asked: bool, _now: Instant) -> Poll<Input> {
        if asked && let Some(reply) = self.recording.replies.pop_front() {
            count_reply(self.reply_count);
            return Poll::Ready(Input::RecordedReply {
                reply: reply.text.into(),
                charged_ms: reply.charged_ms,
            });
        }
        let so_far = self.reply_count.load(Relaxed);
        match &self.recording.fault {
            // If the seat is not asked, its fault comes after as many replies as in the record.
            Some(recorded) if asked || so_far == recorded.replies_before => {
                Poll::Ready(Input::RecordedFault(recorded.fault, recorded.detail.into()))
            }
            // Another seat's fault in the same round may have ended the match, so the other seats
            // are polled once more before this one gives up.
            None if asked && !self.has_run_out => {
                self.has_run_out = true;
                cx.waker().wake_by_ref();
                Poll::Pending
            }
            None if asked => Poll::Ready(Input::Aborted(Abort::Abandoned)),
            _ => Poll::Pending,
        }
    }

    /// The pace is a person's, because the recording may hold a rejected reply and a second try.
    fn pace(&self) -> Pace {
        Pace::ByHand
    }
}

impl<'a> ComparedSeat<'a> {
    pub fn new(
        process: ProcessSeat,
        recording: SeatRecording<'a>,
        reply_count: &'a AtomicUsize,
        pace: Pace,
    ) -> Self {
        Self {
            process,
            recording,
            reply_count,
            pace,
            matching_replies: 0,
            prompt: String::new(),
            departure: None,
        }
    }

    /// The reply that the record has next.
    pub fn awaited_reply(&self) -> Option<&'a str> {
        self.recording.replies.front().map(|reply| reply.text)
    }
}

impl Seat for ComparedSeat<'_> {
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

    /// Until the bot departs from the record, it is charged the recorded times, so that it reads
    /// the same clocks.
    fn replied(&mut self, reply: &str, measured_ms: u64) -> u64 {
        if self.departure.is_some() {
            return measured_ms;
        }
        let replies = &mut self.recording.replies;
        if let Some(recorded) = replies.pop_front_if(|recorded| recorded.text == reply) {
            count_reply(self.reply_count);
            self.matching_replies += 1;
            self.prompt.clear();
            return recorded.charged_ms;
        }
        self.departure = Some(Departure {
            reply: reply.into(),
            recorded: self.awaited_reply(),
        });
        self.reply_count.store(DEPARTED, Relaxed);
        measured_ms
    }

    fn pace(&self) -> Pace {
        self.pace
    }
}
