//! What the end of an engine comes to: its result, a loss for the seats that had left, or an abort.

use std::time::{Duration, Instant};

use matchline_protocol::printable;

use super::Relay;
use super::seat::RelayedSeat;
use crate::games::{EngineReferee, EngineResult, Fault, Outcome, Verdict};
use crate::runner::engine::{EngineFailure, FailureKind};

/// A worker that is silent for longer is due to be heard, and may turn out to be frozen.
const USUAL_SILENCE: Duration = Duration::from_millis(50);
/// By then, a freeze that began before the engine's end has shown.
const LONGEST_WAIT_FOR_WORKERS: Duration = Duration::from_millis(250);
/// If each of the others has answered this often since a seat left, the engine has got over that.
const ANSWERS_TO_RECOVER: usize = 3;

impl Relay<'_, '_> {
    pub(super) fn conclude_once_freezes_are_known(&mut self, since: Instant, now: Instant) {
        self.watch_for_freezes(now);
        let mut holders = self.runner.seats.iter();
        let is_unsure = now - since < LONGEST_WAIT_FOR_WORKERS
            && holders.any(|holder| holder.inner.freezes(now).silence > USUAL_SILENCE);
        let is_listening = self.seats.iter().any(RelayedSeat::is_overheard);
        if self.runner.aborted.is_none() && !is_unsure && !is_listening {
            self.unjudged_since = None;
            self.conclude(now);
        }
    }

    fn conclude(&mut self, now: Instant) {
        let line = self.report.result_line.clone();
        let result = EngineResult::parse(&line, self.seats.len());
        match (self.report.failure.clone(), result) {
            (Some(failure), _) => self.blame(&failure, now),
            (None, Ok(result)) => self.accept(result, line, now),
            (None, Err(why)) => {
                let failure = EngineFailure {
                    kind: self.report.kind_if_no_result,
                    offence: "the engine gave no result".into(),
                };
                let account = &mut self.report.account;
                *account = format!(": {}{account}", printable(&why));
                self.blame(&failure, now);
                self.report.failure = Some(failure);
            }
        }
    }

    fn accept(&mut self, result: EngineResult, line: String, now: Instant) {
        let errors = result.errors.clone();
        let at_fault = Vec::from_iter((0..self.seats.len()).map(|seat| errors.contains(&seat)));
        let placings = result.outcome(&at_fault, &self.engine.players).placings;
        let is_beaten = |&seat: &usize| {
            placings[seat].result == Verdict::Loss && !self.runner.table.is_out(seat)
        };
        let mut losers = (0..self.seats.len()).filter(is_beaten);
        self.runner.aborted = losers.find_map(|seat| self.seats[seat].doubt.abort());
        if self.runner.aborted.is_some() {
            return;
        }
        for seat in errors {
            let (fault, detail) = match self.seats[seat].departure.clone() {
                Some(why) => (Fault::Disconnect, why),
                None => (
                    Fault::BadReply,
                    "timed out or broke the rules, as the engine judged".into(),
                ),
            };
            self.runner.forfeit(seat, fault, detail, now);
        }
        if self.runner.aborted.is_none() {
            self.finish(line);
        }
    }

    /// The seats that had left lose, if the engine may have failed for want of them.
    fn blame(&mut self, failure: &EngineFailure, now: Instant) {
        let has_left = |seat: &RelayedSeat| seat.has_stub && seat.departure.is_some();
        let (gone, stayed): (Vec<_>, Vec<_>) =
            (0..self.seats.len()).partition(|&seat| has_left(&self.seats[seat]));
        // Otherwise a losing seat could bring the engine down, and so share first place.
        let playing = self.seats.iter().filter(|seat| seat.was_in_to_the_end());
        let answers = Vec::from_iter(playing.map(|seat| seat.answers_since_a_departure));
        let has_recovered = answers.len() > 1 && answers.iter().all(|&it| it >= ANSWERS_TO_RECOVER);
        let may_be_cause = match failure.kind {
            FailureKind::Crash | FailureKind::Overtime => true,
            // If all have left, they have probably been told that the match is over.
            FailureKind::Silence => !stayed.is_empty(),
            FailureKind::Other => false,
        };
        if gone.is_empty() || has_recovered || !may_be_cause {
            // Some engines give up when a reply is late.
            if matches!(failure.kind, FailureKind::Crash | FailureKind::Silence)
                && let Some(abort) = self.seats.iter().find_map(|seat| seat.doubt.abort())
            {
                self.runner.aborted = Some(abort);
                return;
            }
            let outcome = Outcome::aborted("referee-error", &failure.offence, self.seats.len());
            self.failed_outcome = Some(outcome);
            return;
        }
        for seat in gone {
            if let Some(why) = self.seats[seat].departure.clone() {
                self.runner.aborted = self.runner.aborted.or(self.seats[seat].doubt.abort());
                self.runner.forfeit(seat, Fault::Disconnect, why, now);
            }
        }
        if self.runner.aborted.is_none() {
            self.finish(EngineReferee::NO_RESULT.into());
        }
    }
}
