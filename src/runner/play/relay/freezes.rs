//! Whether a freeze, which an engine's clock does not notice, may be why a seat lost. The caller
//! supplies the time.

use std::time::{Duration, Instant};

use crate::runner::Abort;

/// An engine's clock cannot be stopped, so a freeze this long aborts the match.
pub const LONG_FREEZE: Duration = Duration::from_millis(500);
/// A freeze this long aborts the match only if a seat that it may have held up then loses.
pub const SHORT_FREEZE: Duration = Duration::from_millis(50);
/// The first of these may be the one that a freeze made late. The second shows that the engine kept
/// the seat.
const ANSWERS_AFTER_FREEZE: u8 = 2;
/// A line that came this long before a freeze had reached the engine.
const DELIVERY_TIME: Duration = Duration::from_millis(100);
/// A seat's silence is waited out for no longer. The doubt then stands.
const LONGEST_WAIT: Duration = Duration::from_secs(30);
/// Two readings of a clock that has not stalled differ by less.
const CLOCK_NOISE: Duration = Duration::from_millis(1);

/// Finds the length of each freeze, from a total that is read several times a second.
#[derive(Default)]
pub struct FreezeGauge {
    total: Option<Duration>,
    present_freeze: Duration,
    /// The length of all the freezes since the first reading.
    pub lost: Duration,
}

impl FreezeGauge {
    /// The length so far of a freeze that has gone on since the last reading.
    pub fn read(&mut self, total: Duration) -> Duration {
        let growth = total.saturating_sub(self.total.replace(total).unwrap_or(total));
        if growth < CLOCK_NOISE {
            self.present_freeze = Duration::ZERO;
        } else {
            self.present_freeze += growth;
            self.lost += growth;
        }
        self.present_freeze
    }
}

/// The doubt that freezes cast on one seat's loss. It ends when the engine is seen to keep the
/// seat, or when the seat stays silent for longer than the freezes can have cost it.
#[derive(Default)]
pub struct Doubt {
    abort: Option<Abort>,
    answers_since: u8,
    last_heard: Option<Instant>,
    /// Whether the seat has sent nothing since before those freezes.
    is_silent: bool,
    /// Whether its silence proves nothing, since its bot may have been ended.
    is_dismissed: bool,
}

impl Doubt {
    pub fn abort(&self) -> Option<Abort> {
        self.abort
    }

    pub fn cast(&mut self, abort: Abort, freeze: Duration, now: Instant) {
        let is_delivered = |heard| now - heard > freeze + DELIVERY_TIME;
        let was_silent = self.is_silent || (self.abort.is_none() && !self.is_dismissed);
        self.is_silent = was_silent && self.last_heard.is_none_or(is_delivered);
        self.abort = Some(abort);
        self.answers_since = 0;
    }

    /// `is_answer` if these are the seat's first lines since it was told something.
    pub fn hear(&mut self, is_answer: bool, now: Instant) {
        self.last_heard = Some(now);
        self.is_silent = false;
        self.answers_since = self.answers_since.saturating_add(is_answer.into());
        if self.answers_since >= ANSWERS_AFTER_FREEZE {
            self.abort = None;
        }
    }

    /// A worker's freeze shows late, so a doubt may yet be cast after this.
    pub fn stop_listening(&mut self) {
        self.is_dismissed = true;
    }

    /// Whether only waiting can tell if the seat would have been late without the freezes.
    pub fn rests_on_silence(&self) -> bool {
        self.is_silent
    }

    /// `silence` is the time since the engine dropped the seat. `lost` leaves out the start of each
    /// freeze, so twice as long is waited.
    pub fn wait(&mut self, silence: Duration, lost: Duration) {
        if self.is_silent && silence > 2 * lost {
            self.abort = None;
        }
        self.is_silent &= self.abort.is_some() && silence < LONGEST_WAIT;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ms(count: u64) -> Duration {
        Duration::from_millis(count)
    }

    #[test]
    fn separate_freezes_do_not_add_up_to_a_long_one() {
        let mut gauge = FreezeGauge::default();
        let lengths = [900, 1000, 1100, 1100, 1130].map(|total| gauge.read(ms(total)));
        assert_eq!(lengths, [0, 100, 200, 0, 30].map(ms));
        assert_eq!(gauge.lost, ms(230));
    }

    #[test]
    fn a_seat_that_stays_silent_for_longer_than_it_lost_was_late_anyway() {
        let mut doubt = Doubt::default();
        doubt.cast(Abort::Freeze, ms(200), Instant::now());
        let aborts = [400, 401].map(|silence| {
            doubt.wait(ms(silence), ms(200));
            doubt.abort()
        });
        assert_eq!(aborts, [Some(Abort::Freeze), None]);
    }

    #[test]
    fn the_silence_of_a_seat_that_is_no_longer_listened_to_proves_nothing() {
        let mut doubt = Doubt::default();
        doubt.stop_listening();
        doubt.cast(Abort::Worker, ms(200), Instant::now());
        doubt.wait(ms(9000), ms(200));
        assert_eq!(doubt.abort(), Some(Abort::Worker));
    }

    #[test]
    fn the_wait_ends_even_if_freezes_outgrow_it() {
        let mut doubt = Doubt::default();
        doubt.cast(Abort::Freeze, ms(200), Instant::now());
        doubt.wait(LONGEST_WAIT, LONGEST_WAIT);
        assert!(!doubt.rests_on_silence());
        assert_eq!(doubt.abort(), Some(Abort::Freeze));
    }

    #[test]
    fn no_silence_ends_the_doubt_once_a_line_may_have_been_held_up() {
        let start = Instant::now();
        let doubt_after = |heard_ms: u64| {
            let (heard, first_freeze) = (start + ms(heard_ms), start + ms(1000));
            let mut doubt = Doubt::default();
            if heard < first_freeze {
                doubt.hear(true, heard);
            }
            doubt.cast(Abort::Freeze, ms(200), first_freeze);
            if heard >= first_freeze {
                doubt.hear(true, heard);
            }
            doubt.cast(Abort::Freeze, ms(200), start + ms(9000));
            doubt.wait(ms(9000), ms(400));
            doubt.abort()
        };
        let frozen = Some(Abort::Freeze);
        assert_eq!([699, 700, 1100].map(doubt_after), [None, frozen, frozen]);
    }
}
