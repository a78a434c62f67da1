//! What a relay knows of one seat's conversation with an engine. The caller supplies the time.

use std::time::{Duration, Instant};

use matchline_protocol::{VerbPhrase, quote};

use super::freezes::{Doubt, FreezeGauge, LONG_FREEZE, SHORT_FREEZE};
use crate::runner::Abort;

#[derive(Default)]
pub struct RelayedSeat {
    pub has_stub: bool,
    /// Since when lines no longer pass, because the seat has left or the engine has stopped its stub.
    pub closed_at: Option<Instant>,
    /// Whether it has been told the game's goodbye.
    pub may_leave: bool,
    pub answers_since_a_departure: usize,
    /// How the player left, unless the engine was done with it first.
    pub departure: Option<VerbPhrase>,
    /// Whether it has yet to hear that the match goes on without it.
    pub is_owed_notice: bool,
    /// When it was last told something or spoke.
    last_activity: Option<Instant>,
    /// Whether it has been told something since it last spoke.
    is_awaited: bool,
    last_line: Option<String>,
    /// The time from each thing that it was told to the last line of its answer.
    pub used: Duration,
    pub worker_freezes: FreezeGauge,
    pub doubt: Doubt,
}

impl RelayedSeat {
    pub fn is_closed(&self) -> bool {
        self.closed_at.is_some()
    }

    /// An engine's end stops all the stubs that are left.
    pub fn was_in_to_the_end(&self) -> bool {
        !self.is_closed() || self.is_owed_notice
    }

    pub fn was_told(&mut self, now: Instant) {
        self.last_activity = Some(now);
        self.is_awaited = true;
    }

    /// Returns how many ms the seat took over these lines.
    pub fn spoke(&mut self, last_line: &str, now: Instant) -> u64 {
        let before = self.used.as_millis();
        self.used += now - self.last_activity.replace(now).unwrap_or(now);
        self.last_line = Some(quote(last_line));
        let is_answer = std::mem::take(&mut self.is_awaited);
        self.answers_since_a_departure += usize::from(is_answer);
        self.doubt.hear(is_answer, now);
        (self.used.as_millis() - before) as u64
    }

    /// Returns `abort` if the match must end at once.
    pub fn suffer_freeze(&mut self, length: Duration, abort: Abort, now: Instant) -> Option<Abort> {
        // A worker's freeze shows late, when the engine may have dropped the seat for it.
        let was_closed_before = self.closed_at.is_some_and(|closed| now - closed > length);
        if was_closed_before || length < SHORT_FREEZE {
            return None;
        }
        // Its stub may have started during the freeze, so a seat with none yet is held up too.
        self.doubt.cast(abort, length, now);
        (length >= LONG_FREEZE).then_some(abort)
    }

    /// Whether the engine has dropped it, and it is listened to only to settle a doubt.
    pub fn is_overheard(&self) -> bool {
        self.is_closed() && self.doubt.rests_on_silence()
    }

    /// What it did that may have crashed the engine.
    pub fn act_before_crash(&self) -> Option<VerbPhrase> {
        let line = self.last_line.as_ref().filter(|_| !self.is_awaited);
        let sent = line.map(|line| format!("sent {line}").into());
        self.departure.clone().or(sent)
    }

    /// What it did that may have kept the engine waiting.
    pub fn act_before_limit(&self) -> Option<VerbPhrase> {
        (self.is_awaited && self.was_in_to_the_end()).then(|| "had not answered".into())
    }
}

/// The one seat that the engine waits for, and how long nothing else has happened.
pub fn last_wait(seats: &[RelayedSeat], now: Instant) -> Option<(usize, Duration)> {
    let owes_a_line = |seat: &RelayedSeat| seat.is_awaited && !seat.is_closed() && !seat.may_leave;
    let mut awaited = (0..seats.len()).filter(|&seat| owes_a_line(&seats[seat]));
    let only = awaited.next().filter(|_| awaited.next().is_none())?;
    let last_activity = seats.iter().filter_map(|seat| seat.last_activity).max()?;
    Some((only, now - last_activity))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ms(count: u64) -> Duration {
        Duration::from_millis(count)
    }

    #[test]
    fn a_short_freeze_casts_doubt_until_the_engine_is_seen_to_keep_the_seat() {
        let now = Instant::now();
        let mut seat = RelayedSeat::default();
        assert_eq!(seat.suffer_freeze(ms(49), Abort::Freeze, now), None);
        assert_eq!(seat.doubt.abort(), None);
        assert_eq!(seat.suffer_freeze(ms(499), Abort::Freeze, now), None);
        let doubts = [(); 2].map(|()| {
            seat.was_told(now);
            seat.spoke("a", now);
            seat.spoke("b", now);
            seat.doubt.abort()
        });
        assert_eq!(doubts, [Some(Abort::Freeze), None]);
        let abort = seat.suffer_freeze(ms(500), Abort::Worker, now);
        assert_eq!(abort, Some(Abort::Worker));
    }

    #[test]
    fn a_wait_is_one_seats_only_while_the_others_owe_nothing_and_do_nothing() {
        let start = Instant::now();
        let mut seats = [RelayedSeat::default(), RelayedSeat::default()];
        seats[1].was_told(start);
        seats[0].was_told(start);
        assert_eq!(last_wait(&seats, start + ms(900)), None);
        seats[0].spoke("a", start + ms(700));
        assert_eq!(last_wait(&seats, start + ms(900)), Some((1, ms(200))));
        seats[1].may_leave = true;
        assert_eq!(last_wait(&seats, start + ms(900)), None);
    }

    #[test]
    fn a_freeze_counts_for_a_seat_that_was_dropped_during_it_but_not_before() {
        let now = Instant::now();
        let doubts = [150, 250].map(|ms_since_closing| {
            let mut seat = RelayedSeat {
                closed_at: Some(now),
                departure: Some("obeyed a goodbye".into()),
                ..RelayedSeat::default()
            };
            seat.suffer_freeze(ms(200), Abort::Worker, now + ms(ms_since_closing));
            seat.doubt.abort()
        });
        assert_eq!(doubts, [Some(Abort::Worker), None]);
    }
}
