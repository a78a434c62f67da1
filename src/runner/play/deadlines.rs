//! Acts on the seats' clocks: reminds a seat that is overdue, and times out one that is too late.

use std::task::{Context, Poll, ready};
use std::time::{Duration, Instant};

use super::Runner;
use crate::runner::Notice;

/// The pause between a deadline and the timeout, so that the runtime asks the operating system for
/// input once more.
const LAST_POLL_DELAY: Duration = Duration::from_millis(1);
/// The pause between polls of a seat whose timeout is put off, because time may be excused.
const REPOLL_INTERVAL: Duration = Duration::from_millis(10);

impl Runner<'_> {
    /// Ready once the earliest deadline has passed and has been dealt with.
    pub(super) fn poll_deadlines(&mut self, cx: &mut Context<'_>, now: Instant) -> Poll<()> {
        let due_times = self
            .seats
            .iter()
            .enumerate()
            .filter_map(|(index, seat)| Some((seat.due()?, index)));
        let Some((due, index)) = due_times.min() else {
            return Poll::Pending;
        };
        ready!(self.alarm.poll(cx, due, now));
        let seat = &mut self.seats[index];
        if seat.clock.take_reminder() {
            let text = "your first reply is overdue: is stdout flushed?";
            seat.notify(Notice::Warning {
                kind: "overdue",
                text,
            });
            return Poll::Ready(());
        }
        if seat.next_poll != Some(due) {
            seat.next_poll = Some(now + LAST_POLL_DELAY);
            return self.alarm.poll(cx, now + LAST_POLL_DELAY, now);
        }
        seat.inner.force_next_read();
        if let Poll::Ready(input) = seat.poll(cx, true, now) {
            self.take_input(index, input, now);
        } else if seat.inner.may_be_cut_off(now) {
            seat.next_poll = Some(now + REPOLL_INTERVAL);
        } else if seat.may_yet_be_excused(now) {
            seat.clock.saw_overdue(now);
            seat.next_poll = Some(now + REPOLL_INTERVAL);
        } else {
            self.time_out(index, now);
        }
        Poll::Ready(())
    }
}
