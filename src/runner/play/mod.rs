//! Plays one match: carries lines between a table and its seats, and keeps the clocks.
//!
//! The whole match is one future that polls its seats itself, so a move crosses no channel and no
//! shared lock.

use std::future::{pending, poll_fn};
use std::pin::pin;
use std::task::{Context, Poll, ready};
use std::time::{Duration, Instant};

use matchline_protocol::VerbPhrase;

use super::chair::Chair;
use super::{
    Abort, Entry, EntryKind, Input, Journal, Notice, Pace, RefereeError, RefereeProcess, Seat,
};
use crate::games::{Fault, Gatherer, Mistake, Outcome, Rejection, Table, TimeControl, Verdict};
use crate::uptime::{Alarm, Uptime};

/// Seats that never wait, such as house bots, must still leave the thread to other matches.
const PASSES_PER_POLL: usize = 32;
/// Between a deadline and its verdict, so that the runtime asks the operating system for input once
/// more.
const LAST_LOOK: Duration = Duration::from_millis(1);
/// Between looks at a seat whose verdict waits.
const NEXT_LOOK: Duration = Duration::from_millis(10);
/// Bounds a match's record. The longest battle, with every number a full double, needs less.
const MOST_BYTES_A_SEAT: usize = 8 << 20;
/// Bounds the steps of a referee's program in one match.
const MOST_STEP_BYTES: usize = 64 << 20;
/// An abandoned match goes on for this many replies, in which most reach their real end.
const REPLIES_WHEN_ABANDONED: usize = 1000;
/// A person's replies to one prompt. Each costs a step and restarts the clock, so they cannot be
/// endless.
const MOST_TRIES: usize = 20;

pub struct Played {
    pub outcome: Outcome,
    /// Why it was cut short, unless it ended by its rules or by a fault of its referee.
    pub abort: Option<Abort>,
    /// How long each seat took over its replies.
    pub used: Vec<Duration>,
    /// For the organiser: what the referee's program did wrong, if that ended the match.
    pub diagnosis: Option<String>,
}

pub struct Runner<'a> {
    table: &'a mut Table,
    journal: &'a Journal,
    uptime: &'a Uptime,
    chairs: Vec<Chair<'a>>,
    alarm: Alarm,
    referee: Option<Box<RefereeProcess>>,
    referee_error: Option<RefereeError>,
    step_bytes: usize,
    /// The referee's program may not start yet, and the seats have been told so.
    is_queued: bool,
    aborted: Option<Abort>,
    /// How many more replies are taken while every player has left. Absent if the match is to be
    /// played out.
    abandoned_replies_left: Option<usize>,
}

impl<'a> Runner<'a> {
    pub fn new(
        table: &'a mut Table,
        control: TimeControl,
        seats: Vec<&'a mut dyn Seat>,
        journal: &'a Journal,
        uptime: &'a Uptime,
    ) -> Self {
        let chairs = seats
            .into_iter()
            .map(|seat| Chair::new(seat, control))
            .collect();
        Self {
            table,
            journal,
            uptime,
            chairs,
            alarm: Alarm::new(),
            referee: None,
            referee_error: None,
            step_bytes: 0,
            is_queued: false,
            aborted: None,
            abandoned_replies_left: None,
        }
    }

    /// Says where the table's steps come from. Rules that have them at once have no process.
    pub fn with_referee(self, referee: Option<RefereeProcess>) -> Self {
        Self {
            referee: referee.map(Box::new),
            ..self
        }
    }

    /// For a match whose result counts for nothing.
    pub fn stop_when_abandoned(&mut self) {
        self.abandoned_replies_left = Some(REPLIES_WHEN_ABANDONED);
    }

    pub async fn play(&mut self) -> Played {
        self.play_unless(pending()).await
    }

    /// Plays to the end, or until `abort` is ready.
    pub async fn play_unless(&mut self, abort: impl Future<Output = Abort>) -> Played {
        let mut abort = pin!(abort);
        let playing = poll_fn(|cx| {
            if let Poll::Ready(abort) = abort.as_mut().poll(cx) {
                self.aborted = Some(abort);
            }
            self.poll(cx)
        });
        // Under the runtime's own rationing, one busy seat could use up the other seats' reads and
        // writes.
        let outcome = tokio::task::unconstrained(playing).await;
        // A result stands, even if an abort came in the same poll.
        let abort = self.aborted.filter(|_| self.table.outcome().is_none());
        let used = self.chairs.iter().map(|chair| chair.clock.used()).collect();
        let diagnosis = match self.referee.take().zip(self.referee_error.take()) {
            Some((referee, error)) => Some(Box::pin(referee.diagnose(error)).await),
            None => None,
        };
        Played {
            outcome,
            abort,
            used,
            diagnosis,
        }
    }

    fn poll(&mut self, cx: &mut Context<'_>) -> Poll<Outcome> {
        for _ in 0..PASSES_PER_POLL {
            let now = self.uptime.now();
            self.deliver(now);
            if let Some(outcome) = self.table.outcome() {
                return Poll::Ready(outcome.clone());
            }
            if let Some(abort) = self.aborted {
                return Poll::Ready(self.aborted_outcome(abort));
            }
            if let Some(error) = &self.referee_error {
                return Poll::Ready(error.outcome(self.chairs.len()));
            }
            if !self.consult_referee(cx, now) && !self.listen(cx, now) {
                self.tell_who_is_awaited(cx, now);
                ready!(self.poll_deadlines(cx, now));
            }
        }
        cx.waker().wake_by_ref();
        Poll::Pending
    }

    /// House bots go unmentioned, since they never take long.
    fn tell_who_is_awaited(&mut self, cx: &mut Context<'_>, now: Instant) {
        for index in 0..self.chairs.len() {
            if self.table.is_asked(index)
                || self.table.is_out(index)
                || self.chairs[index].seat.pace() != Pace::ByHand
            {
                continue;
            }
            let is_awaited = |&other: &usize| {
                self.table.is_asked(other) && self.chairs[other].seat.pace() != Pace::Untimed
            };
            let awaited: Vec<_> = (0..self.chairs.len()).filter(is_awaited).collect();
            if !awaited.is_empty() {
                let has_person = awaited
                    .iter()
                    .any(|&other| self.chairs[other].seat.pace() == Pace::ByHand);
                self.chairs[index]
                    .seat
                    .waits_for(&awaited, has_person, cx, now);
            }
        }
    }

    fn aborted_outcome(&self, abort: Abort) -> Outcome {
        let mut outcome = abort.outcome(self.chairs.len());
        if abort == Abort::Abandoned {
            // Leaving is no way out of a loss.
            for (seat, placing) in outcome.placings.iter_mut().enumerate() {
                if let Some((fault, detail)) = self.table.fault(seat) {
                    placing.result = Verdict::Loss;
                    placing.fault = Some(*fault);
                    placing.detail = Some(detail.clone());
                }
            }
        }
        outcome
    }

    fn deliver(&mut self, now: Instant) {
        self.table.deliver(|index, mail| {
            let chair = &mut self.chairs[index];
            chair.seat.send(mail.lines, mail.prompted);
            if mail.prompted {
                chair.start_clock(now);
                chair.rejections = 0;
                if let Some(shape) = mail.shape {
                    chair.gatherer = Some(Gatherer::new(shape.clone()));
                    chair.seat.notify(Notice::Asked(shape));
                }
            }
            if !mail.hints.is_empty() {
                chair.seat.notify(Notice::Hints(mail.hints));
            }
            if let Some(reason) = mail.eliminated {
                chair.seat.notify(Notice::Out(reason));
            }
        });
    }

    /// Carries a request to the referee's program, and its step back. Says whether anything
    /// happened.
    fn consult_referee(&mut self, cx: &mut Context<'_>, now: Instant) -> bool {
        let Some(referee) = &mut self.referee else {
            return false;
        };
        if let Some(request) = self.table.take_request() {
            referee.request(&request);
        }
        let step = referee.poll_step(cx, now);
        let was_queued = std::mem::replace(&mut self.is_queued, referee.lacks_permit());
        if self.is_queued && !was_queued {
            let text = "the server runs all the referees that it may; this match waits for one, \
                        with no clock running";
            for chair in &mut self.chairs {
                chair.seat.notify(Notice::Warning {
                    kind: "waiting",
                    text,
                });
            }
        }
        let Poll::Ready(step) = step else {
            return false;
        };
        match step.and_then(|step| self.take_step(step)) {
            Ok(rejections) => {
                for rejection in rejections {
                    self.reject(rejection, now);
                }
            }
            Err(error) => self.referee_error = Some(error),
        }
        true
    }

    fn take_step(&mut self, step: String) -> Result<Vec<Rejection>, RefereeError> {
        self.step_bytes += step.len();
        if self.step_bytes > MOST_STEP_BYTES {
            let particulars = Some("send fewer or smaller frames".into());
            return Err(RefereeError {
                offence: "wrote more than 64 MiB in one match".into(),
                particulars,
                step: None,
            });
        }
        match self.table.step(&step) {
            Ok(rejections) => {
                self.journal.append(&Entry {
                    seat: 0,
                    charged_ms: 0,
                    kind: EntryKind::Step(&step),
                });
                Ok(rejections)
            }
            Err(why) => Err(RefereeError::invalid_step(step, why)),
        }
    }

    fn reject(&mut self, Rejection { seat, why, detail }: Rejection, now: Instant) {
        let chair = &mut self.chairs[seat];
        chair.rejections += 1;
        if chair.seat.pace() != Pace::ByHand {
            self.forfeit(seat, Fault::IllegalMove, detail, now);
        } else if chair.rejections < MOST_TRIES {
            chair.seat.notify(Notice::TryAgain(&why));
            chair.start_clock(now);
        } else {
            self.forfeit(
                seat,
                Fault::IllegalMove,
                format!("used up {MOST_TRIES} tries, and last {detail}").into(),
                now,
            );
        }
    }

    /// Polls every seat, and says whether anything happened.
    fn listen(&mut self, cx: &mut Context<'_>, now: Instant) -> bool {
        let mut happened = false;
        let mut first_ended = None;
        for index in 0..self.chairs.len() {
            let chair = &mut self.chairs[index];
            let awaits_step = self.table.awaits_step() && !self.is_queued;
            let input = if !awaits_step && std::mem::take(&mut chair.has_resigned_early) {
                Poll::Ready(Input::Resigned)
            } else {
                chair.poll(cx, self.table.is_asked(index), now)
            };
            chair.clock.excuse(chair.seat.excused(now), now);
            match input {
                Poll::Pending => chair.clock.saw_no_reply(now),
                // The awaited step may end the match, and then it is too late to leave.
                Poll::Ready(Input::Ended(_) | Input::RecordedFault(..)) if awaits_step => {}
                Poll::Ready(Input::RecordedFault(..)) if self.table.is_out(index) => {}
                Poll::Ready(Input::Resigned) if awaits_step => chair.has_resigned_early = true,
                // A seat that has answered may never be needed again, so it is not gone before the
                // round is.
                Poll::Ready(Input::Ended(_))
                    if self.table.is_out(index) || self.table.has_answered(index) => {}
                Poll::Ready(Input::Ended(why)) => first_ended = first_ended.or(Some((index, why))),
                Poll::Ready(input) => {
                    self.take(index, input, now);
                    happened = true;
                }
            }
            if self.table.has_mail() {
                return true;
            }
        }
        // Lines that are already here may end the match, and they come first.
        if !happened && let Some((index, why)) = first_ended {
            self.take(index, Input::Ended(why), now);
            return true;
        }
        happened
    }

    fn take(&mut self, index: usize, input: Input, now: Instant) {
        match input {
            Input::Line(line) => self.reply(index, &line, now),
            Input::Ended(why) => self.forfeit(index, Fault::Disconnect, why, now),
            Input::Garbled(why) if self.chairs[index].seat.pace() == Pace::ByHand => {
                self.chairs[index]
                    .seat
                    .notify(Notice::TryAgain(&format!("you {why}")));
            }
            Input::Garbled(why) => self.forfeit(index, Fault::BadReply, why, now),
            Input::Resigned => self.forfeit(index, Fault::Resign, "resigned".into(), now),
            Input::RecordedReply { reply, charged_ms } => {
                self.chairs[index].clock.stop(now);
                self.enter_reply(index, &reply, charged_ms);
            }
            Input::RecordedFault(fault, detail) => self.forfeit(index, fault, detail, now),
            Input::OutOfTime => self.time_out(index, now),
            Input::Aborted(abort) => self.aborted = Some(abort),
        }
    }

    fn reply(&mut self, index: usize, line: &str, now: Instant) {
        let Chair {
            seat,
            clock,
            reply_bytes,
            ..
        } = &mut self.chairs[index];
        *reply_bytes += line.len();
        if *reply_bytes > MOST_BYTES_A_SEAT {
            self.forfeit(
                index,
                Fault::BadReply,
                "sent more than 8 MiB of replies in one match".into(),
                now,
            );
            return;
        }
        if seat.pace() == Pace::ByHand
            && let Err(mistake) = self.table.vet(index, line)
        {
            seat.notify(Notice::TryAgain(mistake.why()));
            return;
        }
        let Some(charged_ms) = clock.answered(now) else {
            self.time_out(index, now);
            return;
        };
        let charged_ms = seat.replied(line, charged_ms);
        self.enter_reply(index, line, charged_ms);
    }

    fn enter_reply(&mut self, index: usize, line: &str, charged_ms: u64) {
        self.note_outage(index);
        self.journal.append(&Entry {
            seat: index,
            charged_ms,
            kind: EntryKind::Reply(line),
        });
        if let Err(Mistake::Slip { kind, why }) = self.table.reply(index, line, charged_ms) {
            self.chairs[index]
                .seat
                .notify(Notice::Warning { kind, text: &why });
        }
        if self.is_abandoned()
            && let Some(left) = &mut self.abandoned_replies_left
        {
            *left = left.saturating_sub(1);
            if *left == 0 {
                self.aborted = Some(Abort::Abandoned);
            }
        }
    }

    fn note_outage(&mut self, index: usize) {
        let ms = self.chairs[index].clock.take_excused_ms();
        if ms > 0 {
            self.journal.append(&Entry {
                seat: index,
                charged_ms: ms,
                kind: EntryKind::Outage,
            });
        }
    }

    fn is_abandoned(&self) -> bool {
        self.abandoned_replies_left.is_some()
            && (0..)
                .zip(&self.chairs)
                .all(|(index, chair)| chair.seat.has_left() || self.table.fault(index).is_some())
    }

    fn time_out(&mut self, index: usize, now: Instant) {
        let allowance = self.chairs[index].clock.allowance();
        let detail = format!(
            "ran out of time: no reply within {} ms",
            allowance.as_millis()
        );
        self.forfeit(index, Fault::Timeout, detail.into(), now);
    }

    fn forfeit(&mut self, index: usize, fault: Fault, detail: VerbPhrase, now: Instant) {
        if self.table.is_out(index) {
            return;
        }
        if matches!(fault, Fault::Disconnect | Fault::Timeout)
            && let Some(stall) = self.uptime.latest_long_stall()
            && self.chairs[index].seat.may_be_lost_to(stall, now)
        {
            self.aborted = Some(Abort::Stall);
            return;
        }
        let charged_ms = self.chairs[index].clock.stop(now);
        self.note_outage(index);
        self.journal.append(&Entry {
            seat: index,
            charged_ms,
            kind: EntryKind::Forfeit(fault, &detail),
        });
        self.table.forfeit(index, fault, &detail, charged_ms);
        if self.is_queued && self.is_abandoned() {
            self.aborted = Some(Abort::Abandoned);
        }
    }

    /// Ready when a deadline has had something done about it.
    fn poll_deadlines(&mut self, cx: &mut Context<'_>, now: Instant) -> Poll<()> {
        let due_times = self
            .chairs
            .iter()
            .enumerate()
            .filter_map(|(index, chair)| Some((chair.due()?, index)));
        let Some((due, index)) = due_times.min() else {
            return Poll::Pending;
        };
        ready!(self.alarm.poll(cx, due, now));
        let chair = &mut self.chairs[index];
        if chair.clock.take_reminder() {
            let text = "your first reply is overdue: is stdout flushed?";
            chair.seat.notify(Notice::Warning {
                kind: "overdue",
                text,
            });
            return Poll::Ready(());
        }
        if chair.next_look != Some(due) {
            chair.next_look = Some(now + LAST_LOOK);
            return self.alarm.poll(cx, now + LAST_LOOK, now);
        }
        chair.seat.insist();
        if let Poll::Ready(input) = chair.poll(cx, true, now) {
            self.take(index, input, now);
        } else if chair.seat.may_be_cut_off(now) {
            chair.next_look = Some(now + NEXT_LOOK);
        } else {
            self.time_out(index, now);
        }
        Poll::Ready(())
    }
}
