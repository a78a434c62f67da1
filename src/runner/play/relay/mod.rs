//! Plays a match whose game has an engine: carries lines between the engine and the seats as they
//! come, and judges only what the engine cannot.

mod freezes;
mod seat;
mod verdict;

use std::future::poll_fn;
use std::pin::Pin;
use std::task::{Context, Poll, ready};
use std::time::{Duration, Instant};

use matchline_protocol::VerbPhrase;

use super::inputs::{MOST_BYTES_A_SEAT, TOO_MANY_BYTES};
use super::{PASSES_PER_POLL, Played, Runner};
use crate::games::{EngineReferee, Fault, Outcome, check_line};
use crate::runner::engine::{EngineProcess, FailureKind, FinalReport, FromKeeper, LINE_OVERHEAD};
use crate::runner::{Abort, EntryKind, Input, Notice};
use freezes::FreezeGauge;
use seat::{RelayedSeat, last_wait};

/// How often a quiet match looks for freezes.
const WATCH_INTERVAL: Duration = Duration::from_millis(100);
/// How many of one seat's lines are taken before the others get a turn.
const LINES_PER_PASS: usize = 256;
/// How often a result that waits for news of freezes looks for it.
const BEAT_POLL_INTERVAL: Duration = Duration::from_millis(5);

struct Relay<'r, 'a> {
    runner: &'r mut Runner<'a>,
    engine: Box<EngineProcess>,
    seats: Vec<RelayedSeat>,
    server_freezes: FreezeGauge,
    next_watch: Option<Instant>,
    /// What the keeper said at the end.
    report: FinalReport,
    /// When that came, until it is judged.
    unjudged_since: Option<Instant>,
    /// Set if the engine has failed, and no seat is to blame.
    failed_outcome: Option<Outcome>,
}

impl Runner<'_> {
    pub(super) async fn relay(
        &mut self,
        engine: Box<EngineProcess>,
        abort: Pin<&mut impl Future<Output = Abort>>,
    ) -> Played {
        Relay::new(self, engine).play(abort).await
    }
}

impl<'r, 'a> Relay<'r, 'a> {
    fn new(runner: &'r mut Runner<'a>, engine: Box<EngineProcess>) -> Self {
        let mut seats = Vec::new();
        for seat in &mut runner.seats {
            seat.notify(Notice::Hints(
                "The game's own engine times you, as it would a bot.",
            ));
            seats.push(RelayedSeat::default());
        }
        Self {
            runner,
            engine,
            seats,
            server_freezes: FreezeGauge::default(),
            next_watch: None,
            report: FinalReport::default(),
            unjudged_since: None,
            failed_outcome: None,
        }
    }

    async fn play(mut self, mut abort: Pin<&mut impl Future<Output = Abort>>) -> Played {
        let playing = poll_fn(|cx| {
            if let Poll::Ready(abort) = abort.as_mut().poll(cx) {
                self.runner.aborted = Some(abort);
            }
            self.poll(cx)
        });
        let outcome = tokio::task::unconstrained(playing).await;
        let wait = last_wait(&self.seats, self.runner.uptime.now());
        self.engine.stop().await;
        let abort = self
            .runner
            .aborted
            .filter(|_| self.runner.table.outcome().is_none());
        let used = self.seats.iter().map(|seat| seat.used).collect();
        let mut played = Played::new(outcome, abort, used);
        played.last_wait = abort.and(wait);
        played.last_output = self.report.last_lines;
        match self.report.replay {
            Some(Ok(replay)) => {
                self.runner
                    .journal
                    .add(0, 0, EntryKind::File(&replay.encoded));
                played.replay_extension = Some(replay.extension);
            }
            Some(Err(why)) => played.warning = Some(format!("no replay is kept: {why}")),
            None => {}
        }
        if let Some(failure) = self.report.failure.filter(|_| abort.is_none()) {
            let act = match failure.kind {
                FailureKind::Overtime => RelayedSeat::act_before_limit,
                _ => RelayedSeat::act_before_crash,
            };
            if self.failed_outcome.is_some() {
                let acts = self.seats.iter().map(act).enumerate();
                played.last_acts = acts.filter_map(|(seat, act)| Some((seat, act?))).collect();
            }
            played.diagnosis = Some(format!("{}{}", failure.offence, self.report.account));
        }
        self.runner.journal.publish();
        played
    }

    fn poll(&mut self, cx: &mut Context<'_>) -> Poll<Outcome> {
        for _ in 0..PASSES_PER_POLL {
            let now = self.runner.uptime.now();
            let has_heard_engine = self.runner.aborted.is_none()
                && self.unjudged_since.is_none()
                && self.hear_engine(cx, now);
            if let Some(since) = self.unjudged_since {
                self.conclude_once_freezes_are_known(since, now);
            }
            let mut has_heard_seat = false;
            for seat in 0..self.seats.len() {
                has_heard_seat |= self.hear_seat(seat, cx, now);
            }
            if let Some(outcome) = self.outcome() {
                return Poll::Ready(outcome);
            }
            if !has_heard_engine && !has_heard_seat {
                let interval = if self.unjudged_since.is_some() {
                    BEAT_POLL_INTERVAL
                } else {
                    WATCH_INTERVAL
                };
                ready!(self.runner.alarm.poll(cx, now + interval, now));
            }
        }
        cx.waker().wake_by_ref();
        Poll::Pending
    }

    fn outcome(&self) -> Option<Outcome> {
        self.runner.outcome().or(self.failed_outcome.clone())
    }

    /// Takes the keeper's next message, and says whether there was one.
    fn hear_engine(&mut self, cx: &mut Context<'_>, now: Instant) -> bool {
        let message = self.engine.poll_message(cx, now);
        let is_queued = self.engine.lacks_permit();
        self.runner.note_queue(is_queued);
        let is_decisive = matches!(message, Poll::Ready(FromKeeper::Stopped(_)));
        // The watch begins before the keeper is heard from, since a freeze holds up its news too.
        if !is_queued && (is_decisive || self.next_watch.is_none_or(|due| now >= due)) {
            self.watch_for_freezes(now);
        }
        let Poll::Ready(message) = message else {
            return false;
        };
        match message {
            FromKeeper::Launching => {
                // A house bot's process starts with the first thing that it is sent.
                for seat in &mut self.runner.seats {
                    seat.inner.send("", false);
                }
            }
            FromKeeper::Started(seat) => self.seats[seat].has_stub = true,
            FromKeeper::Told(seat, lines) => self.tell(seat, &lines, now),
            FromKeeper::Stopped(seat) => {
                if self.close(seat, "the engine was done with it", now) {
                    self.seats[seat].is_owed_notice = true;
                }
            }
            FromKeeper::Ended(report) => {
                self.report = *report;
                self.unjudged_since = Some(now);
            }
        }
        true
    }

    fn watch_for_freezes(&mut self, now: Instant) {
        self.next_watch = Some(now + WATCH_INTERVAL / 10);
        let of_server = self.server_freezes.read(self.runner.uptime.stalled());
        for (seat, holder) in self.seats.iter_mut().zip(&self.runner.seats) {
            let of_worker = seat.worker_freezes.read(holder.inner.freezes(now).total);
            let abort = seat.suffer_freeze(of_server, Abort::Freeze, now);
            let abort = abort.or(seat.suffer_freeze(of_worker, Abort::Worker, now));
            self.runner.aborted = self.runner.aborted.or(abort);
        }
    }

    fn tell(&mut self, seat: usize, lines: &[String], now: Instant) {
        if self.seats[seat].is_closed() {
            return;
        }
        self.seats[seat].was_told(now);
        let goodbye = self.engine.goodbye;
        self.seats[seat].may_leave |= lines.iter().any(|line| Some(line.trim()) == goodbye);
        let told = EntryKind::Told(&json_of(lines));
        self.runner.journal.add(seat, 0, told);
        let text = lines.join("\n") + "\n";
        self.runner.seats[seat].inner.send(&text, false);
    }

    /// Passes on the lines that a seat has sent, and says whether anything happened.
    fn hear_seat(&mut self, seat: usize, cx: &mut Context<'_>, now: Instant) -> bool {
        if self.seats[seat].is_overheard() {
            self.overhear(seat, cx, now);
        }
        let is_open = !self.seats[seat].is_closed()
            && self.unjudged_since.is_none()
            && self.outcome().is_none();
        let is_heard = is_open && self.seats[seat].has_stub;
        let holder = &mut self.runner.seats[seat];
        let mut lines = Vec::new();
        let mut other_input = None;
        while lines.len() < LINES_PER_PASS && other_input.is_none() {
            other_input = match holder.inner.poll(cx, is_heard, now) {
                Poll::Pending => break,
                Poll::Ready(Input::Line(line)) => {
                    holder.reply_bytes += line.len() + LINE_OVERHEAD;
                    if holder.reply_bytes > MOST_BYTES_A_SEAT {
                        Some(Input::Garbled(TOO_MANY_BYTES.into()))
                    } else {
                        let checked = check_line(&line, self.engine.line_bytes);
                        checked.map(|()| lines.push(line)).err().map(Input::Garbled)
                    }
                }
                Poll::Ready(input) => Some(input),
            };
        }
        if !is_open {
            return false;
        }
        self.pass_on(seat, &lines, now);
        match other_input {
            Some(Input::Ended(why)) if self.runner.referee_is_queued => {
                self.put_out(seat, Fault::Disconnect, why, now)
            }
            Some(Input::Ended(why)) => self.let_go(seat, why, now),
            Some(Input::Resigned) => self.put_out(seat, Fault::Resign, "resigned".into(), now),
            Some(Input::Garbled(why)) => self.put_out(seat, Fault::BadReply, why, now),
            Some(Input::Aborted(abort)) => self.runner.aborted = Some(abort),
            _ => return !lines.is_empty(),
        }
        true
    }

    /// Finds out whether a seat that the engine has dropped would have answered in time, but for
    /// freezes.
    fn overhear(&mut self, index: usize, cx: &mut Context<'_>, now: Instant) {
        let seat = &mut self.seats[index];
        let holder = &mut self.runner.seats[index];
        if holder.inner.poll(cx, true, now).is_ready() {
            seat.doubt.hear(false, now);
        } else if let Some(closed_at) = seat.closed_at {
            let lost = self.server_freezes.lost + seat.worker_freezes.lost;
            seat.doubt.wait(now - closed_at, lost);
        }
    }

    fn pass_on(&mut self, seat: usize, lines: &[String], now: Instant) {
        let Some(last) = lines.last() else { return };
        self.engine.say(seat, lines.join("\n") + "\n");
        let taken_ms = self.seats[seat].spoke(last, now);
        let reply = EntryKind::Reply(&json_of(lines));
        self.runner.journal.add(seat, taken_ms, reply);
        self.runner.count_reply_if_abandoned();
        // An engine also stops its bots at the end. Only now is it clear that the match goes on.
        for (other, holder) in self.seats.iter_mut().zip(&mut self.runner.seats) {
            // The notice may end a bot, whose silence would then prove nothing.
            if !other.is_overheard() && std::mem::take(&mut other.is_owed_notice) {
                other.doubt.stop_listening();
                holder.notify(Notice::Out("stopped"));
            }
        }
    }

    /// Says whether the seat was open until now.
    fn close(&mut self, seat: usize, why: &str, now: Instant) -> bool {
        let was_open = !self.seats[seat].is_closed();
        if was_open {
            self.seats[seat].closed_at = Some(now);
            self.runner.journal.add(seat, 0, EntryKind::Closed(why));
            self.engine.end_stub(seat);
        }
        was_open
    }

    /// Leaving is no fault yet, since many bots exit as soon as the engine has said goodbye.
    fn let_go(&mut self, seat: usize, why: VerbPhrase, now: Instant) {
        if self.runner.may_be_lost_to_stall(seat, now) {
            self.runner.aborted = Some(Abort::Stall);
        }
        self.close(seat, &format!("it {why}"), now);
        if !self.seats[seat].may_leave {
            self.note_departure(seat, why);
        }
    }

    fn note_departure(&mut self, seat: usize, why: VerbPhrase) {
        self.seats[seat].departure = Some(why);
        for seat in &mut self.seats {
            seat.answers_since_a_departure = 0;
        }
    }

    fn put_out(&mut self, seat: usize, fault: Fault, detail: VerbPhrase, now: Instant) {
        self.runner.forfeit(seat, fault, detail.clone(), now);
        self.note_departure(seat, detail);
        self.seats[seat].closed_at = Some(now);
        self.engine.end_stub(seat);
        let table = &self.runner.table;
        if (0..table.seats()).filter(|&it| !table.is_out(it)).count() > 1 {
            self.runner.seats[seat].notify(Notice::Out(fault.word()));
        } else if self.runner.aborted.is_none() {
            self.finish(EngineReferee::NO_RESULT.into());
        }
    }

    fn finish(&mut self, step: String) {
        self.runner.referee_error = self.runner.take_step(step).err();
    }
}

fn json_of(lines: &[String]) -> String {
    serde_json::to_string(lines).expect("lines are plain data")
}
