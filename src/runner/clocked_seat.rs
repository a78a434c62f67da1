//! A seat with its clock, and the rest of what the runner keeps about it.

use std::collections::VecDeque;
use std::task::{Context, Poll, ready};
use std::time::Instant;

use super::clock::Clock;
use super::{Input, Notice, Pace, Seat};
use crate::games::{Gatherer, TimeControl};

/// A poll gathers at most this many lines, so that an endless reply cannot keep the runner from
/// checking the clock.
const LINES_PER_POLL: usize = 4096;

pub struct ClockedSeat<'a> {
    pub inner: &'a mut dyn Seat,
    pub clock: Clock,
    /// When the seat is polled again, now that its deadline has passed.
    pub next_poll: Option<Instant>,
    pub reply_bytes: usize,
    /// Collects the lines of a reply that is not a plain line.
    pub gatherer: Option<Gatherer>,
    /// These take the lines of the replies that came too late to count, the oldest first.
    pub late_replies: VecDeque<Gatherer>,
    /// Whether it resigned while a step was awaited. The resignation waits for that step, which may
    /// end the match.
    pub has_resigned_early: bool,
    /// How many of its replies to the latest prompt a referee's program has rejected.
    pub rejections: usize,
}

impl<'a> ClockedSeat<'a> {
    pub fn new(seat: &'a mut dyn Seat, control: TimeControl) -> Self {
        let clock = Clock::new(control, seat.pace());
        Self {
            inner: seat,
            clock,
            next_poll: None,
            reply_bytes: 0,
            gatherer: None,
            late_replies: VecDeque::new(),
            has_resigned_early: false,
            rejections: 0,
        }
    }

    pub fn is_person(&self) -> bool {
        self.inner.pace() == Pace::ByHand
    }

    pub fn notify(&mut self, notice: Notice<'_>) {
        self.inner.notify(notice);
    }

    pub fn start_clock(&mut self, now: Instant) {
        self.clock.start(now);
        self.next_poll = None;
    }

    /// As [`Seat::poll`], but a line is a whole reply. It also takes excused time off the clock.
    pub fn poll(&mut self, cx: &mut Context<'_>, asked: bool, now: Instant) -> Poll<Input> {
        let input = self.poll_whole_reply(cx, asked, now);
        self.clock.excuse(self.inner.excused(now), now);
        input
    }

    /// Whether its deadline may still turn out not to have passed.
    pub fn may_yet_be_excused(&mut self, now: Instant) -> bool {
        self.clock
            .deadline()
            .is_some_and(|deadline| now < deadline + self.inner.excuse_delay())
    }

    fn poll_whole_reply(&mut self, cx: &mut Context<'_>, asked: bool, now: Instant) -> Poll<Input> {
        let Some(gatherer) = self.gatherer.as_mut().filter(|_| asked) else {
            return self.inner.poll(cx, asked, now);
        };
        for _ in 0..LINES_PER_POLL {
            let line = match ready!(self.inner.poll(cx, asked, now)) {
                Input::Line(line) => line,
                other => return Poll::Ready(other),
            };
            let late_reply = self.late_replies.front_mut();
            match late_reply.unwrap_or(gatherer).add(line) {
                Ok(None) => {}
                Ok(Some(_)) if self.late_replies.pop_front().is_some() => {}
                Ok(Some(reply)) => return Poll::Ready(Input::Line(reply)),
                Err(why) => return Poll::Ready(Input::Garbled(why)),
            }
        }
        cx.waker().wake_by_ref();
        Poll::Pending
    }

    /// When its clock next needs attention, if it is running.
    pub fn due(&self) -> Option<Instant> {
        let alarm = self.clock.alarm()?;
        Some(self.next_poll.map_or(alarm, |poll| poll.max(alarm)))
    }
}
