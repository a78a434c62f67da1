//! A seat, with what the runner keeps about it.

use std::task::{Context, Poll, ready};
use std::time::Instant;

use super::clock::Clock;
use super::{Input, Seat};
use crate::games::{Gatherer, TimeControl};

/// So that a reply without end cannot keep the clock from being read.
const LINES_PER_POLL: usize = 4096;

pub struct Chair<'a> {
    pub seat: &'a mut dyn Seat,
    pub clock: Clock,
    /// When it is looked at again, now that its deadline has passed.
    pub next_look: Option<Instant>,
    pub reply_bytes: usize,
    /// For a reply that is not a plain line.
    pub gatherer: Option<Gatherer>,
    /// It resigned while the referee had the turn, whose step may yet end the match.
    pub has_resigned_early: bool,
    /// How many of its replies to the latest prompt a referee's program has rejected.
    pub rejections: usize,
}

impl<'a> Chair<'a> {
    pub fn new(seat: &'a mut dyn Seat, control: TimeControl) -> Self {
        let clock = Clock::new(control, seat.pace());
        Self {
            seat,
            clock,
            next_look: None,
            reply_bytes: 0,
            gatherer: None,
            has_resigned_early: false,
            rejections: 0,
        }
    }

    pub fn start_clock(&mut self, now: Instant) {
        self.clock.start(now);
        self.next_look = None;
    }

    /// As [`Seat::poll`], but a line is a whole reply.
    pub fn poll(&mut self, cx: &mut Context<'_>, asked: bool, now: Instant) -> Poll<Input> {
        let Some(gatherer) = self.gatherer.as_mut().filter(|_| asked) else {
            return self.seat.poll(cx, asked, now);
        };
        for _ in 0..LINES_PER_POLL {
            let line = match ready!(self.seat.poll(cx, asked, now)) {
                Input::Line(line) => line,
                other => return Poll::Ready(other),
            };
            match gatherer.add(line) {
                Ok(None) => {}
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
        Some(self.next_look.map_or(alarm, |look| look.max(alarm)))
    }
}
