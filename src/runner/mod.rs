//! Plays one match: carries lines between a table and its seats, and keeps the clocks.
//!
//! The whole match is one future that polls its seats itself, so a move crosses no channel and no shared lock.

mod clock;
mod house;
mod journal;
mod record;
mod seat;

use std::future::poll_fn;
use std::pin::{Pin, pin};
use std::task::{Context, Poll, ready};
use std::time::{Duration, Instant};

use tokio::time::Sleep;

use crate::games::{Fault, Mistake, Outcome, Table, TimeControl};
use clock::Clock;
pub use house::{HouseSeat, Occupant};
pub use journal::{Deed, Entry, Journal};
pub use record::{Record, Unplayable, VenueKind, play_back};
pub use seat::{Input, Notice, Pace, Seat};

/// Seats that never wait, such as house bots, must still leave the thread to other matches.
const PASSES_PER_POLL: usize = 32;
/// Between a deadline and its verdict, so that the runtime asks the operating system for input once more.
const LAST_LOOK: Duration = Duration::from_millis(1);
/// Between looks at a seat whose verdict waits.
const NEXT_LOOK: Duration = Duration::from_millis(10);

/// Bounds a match's record. The longest battle, with every number a full double, needs less.
const MOST_BYTES_A_SEAT: usize = 8 << 20;

pub struct Played {
    pub outcome: Outcome,
    /// How long each seat took over its replies.
    pub used: Vec<Duration>,
}

pub async fn play(table: &mut Table, control: TimeControl, seats: Vec<&mut dyn Seat>, journal: &Journal) -> Played {
    let chairs =
        seats.into_iter().map(|seat| Chair { clock: Clock::new(control, seat.pace()), seat, overdue: false, bytes: 0 });
    let timer = pin!(tokio::time::sleep(Duration::MAX));
    let mut runner = Runner { table, journal, chairs: chairs.collect(), timer, aborted: false };
    // Under the runtime's own rationing, one busy seat could use up the other seats' reads and writes.
    let outcome = tokio::task::unconstrained(poll_fn(|cx| runner.poll(cx))).await;
    Played { outcome, used: runner.chairs.iter().map(|chair| chair.clock.used()).collect() }
}

struct Runner<'a, 's> {
    table: &'a mut Table,
    journal: &'a Journal,
    chairs: Vec<Chair<'s>>,
    /// Never later than the first deadline. It is moved only when it has to be, which is seldom.
    timer: Pin<&'a mut Sleep>,
    aborted: bool,
}

struct Chair<'s> {
    seat: &'s mut dyn Seat,
    clock: Clock,
    /// Its deadline has passed, and it is getting its last look.
    overdue: bool,
    /// In all its replies.
    bytes: usize,
}

impl Runner<'_, '_> {
    fn poll(&mut self, cx: &mut Context<'_>) -> Poll<Outcome> {
        for _ in 0..PASSES_PER_POLL {
            let now = Instant::now();
            self.deliver(now);
            if let Some(outcome) = self.table.outcome() {
                return Poll::Ready(outcome.clone());
            }
            if self.aborted {
                return Poll::Ready(Outcome::aborted("shutdown", "the server is stopping", self.chairs.len()));
            }
            if !self.listen(cx, now) {
                ready!(self.poll_deadlines(cx, now));
            }
        }
        cx.waker().wake_by_ref();
        Poll::Pending
    }

    fn deliver(&mut self, now: Instant) {
        self.table.deliver(|index, mail| {
            let chair = &mut self.chairs[index];
            chair.seat.send(mail.lines, mail.prompted);
            if mail.prompted {
                chair.clock.start(now);
                chair.overdue = false;
            }
            if let Some(reason) = mail.eliminated {
                chair.seat.notify(Notice::Out(reason));
            }
        });
    }

    /// Polls every seat, and says whether anything happened.
    fn listen(&mut self, cx: &mut Context<'_>, now: Instant) -> bool {
        let (mut happened, mut ended) = (false, None);
        for index in 0..self.chairs.len() {
            let Chair { seat, clock, .. } = &mut self.chairs[index];
            let input = seat.poll(cx, self.table.is_asked(index));
            clock.excuse(seat.excused(now), now);
            match input {
                Poll::Pending => clock.saw_no_reply(now),
                // A seat that has answered may never be needed again, so it is not gone before the round is.
                Poll::Ready(Input::Ended(_)) if self.table.is_out(index) || self.table.has_answered(index) => {}
                Poll::Ready(Input::Ended(why)) => ended = ended.or(Some((index, why))),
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
        let Some((index, why)) = ended.filter(|_| !happened) else { return happened };
        self.take(index, Input::Ended(why), now);
        true
    }

    fn take(&mut self, index: usize, input: Input, now: Instant) {
        match input {
            Input::Line(line) => self.reply(index, &line, now),
            Input::Ended(why) => self.forfeit(index, Fault::Disconnect, &why, now),
            Input::Resigned => self.forfeit(index, Fault::Resign, "resigned", now),
            Input::Aborted => self.aborted = true,
        }
    }

    fn reply(&mut self, index: usize, line: &str, now: Instant) {
        let Chair { seat, clock, bytes, .. } = &mut self.chairs[index];
        *bytes += line.len();
        if *bytes > MOST_BYTES_A_SEAT {
            return self.forfeit(index, Fault::BadReply, "sent more than 8 MiB of replies in one match", now);
        }
        if seat.pace() == Pace::ByHand
            && let Err(mistake) = self.table.vet(index, line)
        {
            return seat.notify(Notice::TryAgain(mistake.why()));
        }
        let Some(charged_ms) = clock.answered(now) else { return self.time_out(index, now) };
        self.journal.append(&Entry { seat: index, charged_ms, deed: Deed::Reply(line) });
        if let Err(Mistake::Slip { kind, why }) = self.table.reply(index, line, charged_ms) {
            seat.notify(Notice::Warning { kind, text: &why });
        }
    }

    fn time_out(&mut self, index: usize, now: Instant) {
        let detail =
            format!("ran out of time: no reply within {} ms", self.chairs[index].clock.allowance().as_millis());
        self.forfeit(index, Fault::Timeout, &detail, now);
    }

    fn forfeit(&mut self, index: usize, fault: Fault, detail: &str, now: Instant) {
        if !self.table.is_out(index) {
            let charged_ms = self.chairs[index].clock.stop(now);
            self.journal.append(&Entry { seat: index, charged_ms, deed: Deed::Forfeit(fault, detail) });
            self.table.forfeit(index, fault, detail, charged_ms);
        }
    }

    /// Ready when a deadline needed attention.
    fn poll_deadlines(&mut self, cx: &mut Context<'_>, now: Instant) -> Poll<()> {
        let deadlines = self.chairs.iter().enumerate().filter_map(|(index, chair)| Some((chair.clock.alarm()?, index)));
        let Some((deadline, index)) = deadlines.min() else { return Poll::Pending };
        let chair = &mut self.chairs[index];
        if deadline < self.timer.deadline().into_std() && !chair.overdue {
            self.timer.as_mut().reset(deadline.into());
        }
        ready!(self.timer.as_mut().poll(cx));
        if now < deadline {
            chair.overdue = false;
            self.timer.as_mut().reset(deadline.into());
        } else if chair.clock.take_reminder() {
            chair
                .seat
                .notify(Notice::Warning { kind: "overdue", text: "your first reply is overdue: is stdout flushed?" });
        } else if !std::mem::replace(&mut chair.overdue, true) {
            self.timer.as_mut().reset((Instant::now() + LAST_LOOK).into());
        } else {
            chair.seat.insist();
            if let Poll::Ready(input) = chair.seat.poll(cx, true) {
                self.take(index, input, now);
            } else if chair.seat.may_be_cut_off(now) {
                self.timer.as_mut().reset((now + NEXT_LOOK).into());
            } else {
                self.time_out(index, now);
            }
        }
        Poll::Ready(())
    }
}
