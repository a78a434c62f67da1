//! Takes the seats' replies and faults, and enters them at the table and in the journal.

use std::task::{Context, Poll};
use std::time::Instant;

use matchline_protocol::VerbPhrase;

use super::Runner;
use crate::games::{Fault, LATE_REPLY, Mistake};
use crate::runner::{Abort, EntryKind, Input, Notice};

/// Bounds a match's record. The longest battle, with every number a full double, needs less.
pub(super) const MOST_BYTES_A_SEAT: usize = 8 << 20;
pub(super) const TOO_MANY_BYTES: &str = "sent more than 8 MiB of replies in one match";

impl Runner<'_> {
    /// Polls every seat, and says whether anything happened.
    pub(super) fn poll_seats(&mut self, cx: &mut Context<'_>, now: Instant) -> bool {
        let mut happened = false;
        let mut first_ended = None;
        for index in 0..self.seats.len() {
            let seat = &mut self.seats[index];
            let awaits_step = self.table.awaits_step() && !self.referee_is_queued;
            let input = if !awaits_step && std::mem::take(&mut seat.has_resigned_early) {
                Poll::Ready(Input::Resigned)
            } else {
                seat.poll(cx, self.table.is_asked(index), now)
            };
            match input {
                Poll::Pending => seat.clock.saw_no_reply(now),
                // The awaited step may end the match, and then it is too late to leave.
                Poll::Ready(Input::Ended(_) | Input::RecordedFault(..)) if awaits_step => {}
                Poll::Ready(Input::RecordedFault(..)) if self.table.is_out(index) => {}
                Poll::Ready(Input::Resigned) if awaits_step => seat.has_resigned_early = true,
                // A seat that has answered may never be needed again, so its disconnection does not
                // count until the round is over.
                Poll::Ready(Input::Ended(_))
                    if self.table.is_out(index) || self.table.has_answered(index) => {}
                Poll::Ready(Input::Ended(why)) => first_ended = first_ended.or(Some((index, why))),
                Poll::Ready(input) => {
                    self.take_input(index, input, now);
                    happened = true;
                }
            }
            if self.table.has_mail() {
                return true;
            }
        }
        // Lines that are already here may end the match, and they come first.
        if !happened && let Some((index, why)) = first_ended {
            self.take_input(index, Input::Ended(why), now);
            return true;
        }
        happened
    }

    pub(super) fn take_input(&mut self, index: usize, input: Input, now: Instant) {
        match input {
            Input::Line(line) => self.reply(index, &line, now),
            Input::Ended(why) => self.forfeit(index, Fault::Disconnect, why, now),
            Input::Garbled(why) if self.seats[index].is_person() => {
                self.seats[index].notify(Notice::TryAgain(&format!("you {why}")));
            }
            Input::Garbled(why) => self.forfeit(index, Fault::BadReply, why, now),
            Input::Resigned => self.forfeit(index, Fault::Resign, "resigned".into(), now),
            Input::RecordedReply { reply, charged_ms } => {
                self.seats[index].clock.stop(now);
                self.record_reply(index, &reply, charged_ms);
            }
            Input::RecordedFault(fault, detail) => self.forfeit(index, fault, detail, now),
            Input::OutOfTime => self.time_out(index, now),
            Input::Aborted(abort) => self.aborted = Some(abort),
        }
    }

    fn reply(&mut self, index: usize, line: &str, now: Instant) {
        let seat = &mut self.seats[index];
        seat.reply_bytes += line.len();
        if seat.reply_bytes > MOST_BYTES_A_SEAT {
            self.forfeit(index, Fault::BadReply, TOO_MANY_BYTES.into(), now);
            return;
        }
        if seat.is_person()
            && let Err(mistake) = self.table.check_reply(index, line)
        {
            seat.notify(Notice::TryAgain(mistake.why()));
            return;
        }
        let Some(measured_ms) = seat.clock.answered(now) else {
            // The reply is whole, so none of it is left to drop.
            seat.gatherer = None;
            self.time_out(index, now);
            return;
        };
        let charged_ms = seat.inner.replied(line, measured_ms);
        self.record_reply(index, line, charged_ms);
    }

    fn record_reply(&mut self, index: usize, line: &str, charged_ms: u64) {
        self.publish_journal();
        self.record_outage(index);
        self.journal.add(index, charged_ms, EntryKind::Reply(line));
        if let Err(Mistake::Slip { kind, why }) = self.table.reply(index, line, charged_ms) {
            self.seats[index].notify(Notice::Warning { kind, text: &why });
        }
        self.count_reply_if_abandoned();
    }

    pub(super) fn count_reply_if_abandoned(&mut self) {
        if self.is_abandoned()
            && let Some(left) = &mut self.abandoned_replies_left
        {
            *left = left.saturating_sub(1);
            if *left == 0 {
                self.aborted = Some(Abort::Abandoned);
            }
        }
    }

    fn record_outage(&mut self, index: usize) {
        let ms = self.seats[index].clock.take_excused_ms();
        if ms > 0 {
            self.journal.add(index, ms, EntryKind::Outage);
        }
    }

    fn is_abandoned(&self) -> bool {
        let is_gone =
            |index: usize| self.seats[index].inner.has_left() || self.table.fault(index).is_some();
        self.abandoned_replies_left.is_some() && (0..self.seats.len()).all(is_gone)
    }

    pub(super) fn time_out(&mut self, index: usize, now: Instant) {
        let seat = &mut self.seats[index];
        let allowed_ms = seat.clock.allowance().as_millis();
        if seat.clock.has_harmless_deadline() {
            seat.late_replies.extend(seat.gatherer.take());
            let charged_ms = seat
                .inner
                .replied(LATE_REPLY, seat.clock.give_up_waiting(now));
            let text =
                &format!("a reply took over {allowed_ms} ms, and the game went on without it");
            seat.notify(Notice::Warning { kind: "late", text });
            self.record_reply(index, LATE_REPLY, charged_ms);
            return;
        }
        let detail = format!("ran out of time: no reply within {allowed_ms} ms");
        self.forfeit(index, Fault::Timeout, detail.into(), now);
    }

    /// Whether a stall of this server may be why the seat has gone or is silent.
    pub(super) fn may_be_lost_to_stall(&self, index: usize, now: Instant) -> bool {
        let stall = self.uptime.latest_long_stall();
        stall.is_some_and(|stall| self.seats[index].inner.may_be_lost_to(stall, now))
    }

    pub(super) fn forfeit(&mut self, index: usize, fault: Fault, detail: VerbPhrase, now: Instant) {
        if self.table.is_out(index) {
            return;
        }
        if matches!(fault, Fault::Disconnect | Fault::Timeout)
            && self.may_be_lost_to_stall(index, now)
        {
            self.aborted = Some(Abort::Stall);
            return;
        }
        let charged_ms = self.seats[index].clock.stop(now);
        self.record_outage(index);
        self.journal
            .add(index, charged_ms, EntryKind::Forfeit(fault, &detail));
        self.table.forfeit(index, fault, &detail, charged_ms);
        if self.referee_is_queued && self.is_abandoned() {
            self.aborted = Some(Abort::Abandoned);
        }
    }
}
