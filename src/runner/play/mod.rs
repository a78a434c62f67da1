//! Plays one match: carries lines between a table and its seats, and keeps the clocks.
//!
//! The whole match is one future that polls its seats itself, so the runner adds no channel to a
//! move.

mod deadlines;
mod inputs;
mod relay;
mod steps;

use std::future::{pending, poll_fn};
use std::pin::pin;
use std::task::{Context, Poll, ready};
use std::time::{Duration, Instant};

use matchline_protocol::VerbPhrase;

use super::clocked_seat::ClockedSeat;
use super::engine::EngineProcess;
use super::last_acts::last_acts;
use super::referee_process::RefereeProcess;
use super::{Abort, GameProcess, Journal, Notice, Pace, RefereeError, Seat};
use crate::games::{Gatherer, Outcome, Table, TimeControl, Verdict};
use crate::uptime::{Alarm, Uptime};

/// The runner yields after this many passes, so that seats that never wait, such as house bots,
/// still leave the thread to other matches.
const PASSES_PER_POLL: usize = 32;
/// An abandoned match goes on for this many replies, in which most reach their real end.
const REPLIES_WHEN_ABANDONED: usize = 1000;

pub struct Played {
    pub outcome: Outcome,
    /// Why it was cut short, unless it ended by its rules or by a fault of its referee.
    pub abort: Option<Abort>,
    /// Whether it ended by its rules, with no fault and no reply still to come. Only then may its
    /// programs play another.
    pub has_clean_end: bool,
    /// How long each seat took over its replies.
    pub used: Vec<Duration>,
    /// For the organiser: how the game's program failed, if that ended the match.
    pub diagnosis: Option<String>,
    /// If the match was aborted for that failure, the seats that may have caused it, and how.
    pub last_acts: Vec<(usize, VerbPhrase)>,
    /// If an engine's match was cut short while it waited for just one seat: which, and how long.
    pub last_wait: Option<(usize, Duration)>,
    /// For the organiser: what is wrong with the game, though the match has its result.
    pub warning: Option<String>,
    /// The extension of the replay file that the journal holds, if it holds one.
    pub replay_extension: Option<String>,
    /// The last lines that the game's program printed, unless those were steps.
    pub last_output: Vec<String>,
}

impl Played {
    pub fn new(outcome: Outcome, abort: Option<Abort>, used: Vec<Duration>) -> Self {
        Self {
            outcome,
            abort,
            has_clean_end: false,
            used,
            diagnosis: None,
            last_acts: Vec::new(),
            last_wait: None,
            warning: None,
            replay_extension: None,
            last_output: Vec::new(),
        }
    }

    /// Whether it was aborted because this process stood still while the game's own clock ran on.
    pub fn was_frozen(&self) -> bool {
        self.abort == Some(Abort::Freeze)
    }

    /// The diagnosis, unless a seat has lost for that failure.
    pub fn failure_of_the_game(&self) -> Option<&str> {
        let diagnosis = self.diagnosis.as_deref();
        diagnosis.filter(|_| self.outcome.is_aborted())
    }
}

pub struct Runner<'a> {
    table: &'a mut Table,
    journal: &'a Journal,
    uptime: &'a Uptime,
    seats: Vec<ClockedSeat<'a>>,
    alarm: Alarm,
    referee: Option<Box<RefereeProcess>>,
    engine: Option<Box<EngineProcess>>,
    referee_error: Option<RefereeError>,
    step_bytes: usize,
    /// Whether the referee's program is waiting for a permit to start. The seats have been told so.
    referee_is_queued: bool,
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
        let seats = seats
            .into_iter()
            .map(|seat| ClockedSeat::new(seat, control))
            .collect();
        Self {
            table,
            journal,
            uptime,
            seats,
            alarm: Alarm::new(),
            referee: None,
            engine: None,
            referee_error: None,
            step_bytes: 0,
            referee_is_queued: false,
            aborted: None,
            abandoned_replies_left: None,
        }
    }

    /// Sets the process that knows the rules. A built-in game has none.
    pub fn with_process(mut self, process: Option<GameProcess>) -> Self {
        match process {
            Some(GameProcess::Referee(referee)) => self.referee = Some(referee),
            Some(GameProcess::Engine(engine)) => self.engine = Some(engine),
            None => {}
        }
        self
    }

    /// Lets the match be aborted once every player has left. Use it for a match whose result counts
    /// for nothing.
    pub fn stop_when_abandoned(&mut self) {
        self.abandoned_replies_left = Some(REPLIES_WHEN_ABANDONED);
    }

    pub async fn play(&mut self) -> Played {
        self.play_unless(pending()).await
    }

    /// Plays to the end, or until `abort` is ready.
    pub async fn play_unless(&mut self, abort: impl Future<Output = Abort>) -> Played {
        let mut abort = pin!(abort);
        if let Some(engine) = self.engine.take() {
            return Box::pin(self.relay(engine, abort)).await;
        }
        let playing = poll_fn(|cx| {
            if let Poll::Ready(abort) = abort.as_mut().poll(cx) {
                self.aborted = Some(abort);
            }
            self.poll(cx)
        });
        // Tokio's cooperative budget is turned off, or one busy seat could use up the other seats'
        // reads and writes.
        let outcome = tokio::task::unconstrained(playing).await;
        self.journal.publish();
        // A result stands, even if an abort came in the same poll.
        let abort = self.aborted.filter(|_| self.table.outcome().is_none());
        let used = self.seats.iter().map(|seat| seat.clock.used()).collect();
        let mut played = Played::new(outcome, abort, used);
        let Some(referee) = self.referee.take() else {
            return played;
        };
        played.warning = referee.warning();
        played.has_clean_end = self.has_clean_end();
        if let Some(error) = self.referee_error.take() {
            played.diagnosis = Some(Box::pin(referee.diagnose(error)).await);
            played.last_acts = last_acts(&self.journal.text());
        } else if played.has_clean_end {
            referee.release();
        }
        played
    }

    fn has_clean_end(&self) -> bool {
        self.table.outcome().is_some()
            && (0..self.seats.len()).all(|seat| self.table.fault(seat).is_none())
            && self.seats.iter().all(|seat| seat.late_replies.is_empty())
    }

    fn poll(&mut self, cx: &mut Context<'_>) -> Poll<Outcome> {
        for _ in 0..PASSES_PER_POLL {
            let now = self.uptime.now();
            self.deliver(now);
            if let Some(outcome) = self.outcome() {
                return Poll::Ready(outcome);
            }
            if !self.consult_referee(cx, now) && !self.poll_seats(cx, now) {
                self.publish_journal();
                self.tell_who_is_awaited(cx, now);
                ready!(self.poll_deadlines(cx, now));
            }
        }
        cx.waker().wake_by_ref();
        Poll::Pending
    }

    /// `None` while the match goes on.
    #[inline]
    fn outcome(&self) -> Option<Outcome> {
        if let Some(outcome) = self.table.outcome() {
            return Some(outcome.clone());
        }
        if let Some(abort) = self.aborted {
            return Some(self.aborted_outcome(abort));
        }
        let error = self.referee_error.as_ref()?;
        Some(error.outcome(self.seats.len()))
    }

    /// Lets spectators see the match so far, unless a player may not have been told that much.
    fn publish_journal(&self) {
        if !self.seats.iter().any(|seat| seat.inner.may_lack_prompt()) {
            self.journal.publish();
        }
    }

    /// Tells each person who owes no reply which seats the match is waiting for. House bots are
    /// left out, since they never take long.
    fn tell_who_is_awaited(&mut self, cx: &mut Context<'_>, now: Instant) {
        for index in 0..self.seats.len() {
            if self.table.is_asked(index)
                || self.table.is_out(index)
                || !self.seats[index].is_person()
            {
                continue;
            }
            let is_awaited = |&other: &usize| {
                self.table.is_asked(other) && self.seats[other].inner.pace() != Pace::Untimed
            };
            let awaited: Vec<_> = (0..self.seats.len()).filter(is_awaited).collect();
            if !awaited.is_empty() {
                let has_person = awaited.iter().any(|&other| self.seats[other].is_person());
                let person = &mut self.seats[index];
                person.inner.waits_for(&awaited, has_person, cx, now);
            }
        }
    }

    fn aborted_outcome(&self, abort: Abort) -> Outcome {
        let mut outcome = abort.outcome(self.seats.len());
        if abort == Abort::Abandoned {
            // A player who left has still lost, so that leaving cannot avoid a loss.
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
            let seat = &mut self.seats[index];
            seat.inner.send(mail.lines, mail.prompted);
            if mail.prompted {
                if let Some(shape) = mail.shape {
                    seat.clock.expect(shape);
                    seat.gatherer = Some(Gatherer::new(shape.clone()));
                    seat.notify(Notice::Asked(shape));
                }
                seat.start_clock(now);
                seat.rejections = 0;
            }
            if !mail.hints.is_empty() {
                seat.notify(Notice::Hints(mail.hints));
            }
            if mail.prompted && seat.is_person() {
                seat.notify(Notice::OwnTurn {
                    allowance: seat.clock.allowance(),
                    choices: mail.choices,
                });
            }
            if let Some(reason) = mail.eliminated {
                seat.notify(Notice::Out(reason));
            }
        });
    }
}
