//! What lets a session outlive its connection: pings, the count of lines each way, and the grace
//! for an outage. The caller supplies the time.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::{Duration, Instant};

use matchline_protocol::{Control, Unconfirmed};
use parking_lot::Mutex;

use super::grace_ledger::GraceAccount;
use super::refunds::Refunds;

/// How often the client is pinged, and its silence is checked.
const BEAT: Duration = Duration::from_secs(1);
/// How many beats may pass without a byte before the connection counts as dead.
const QUIET_BEATS: u32 = 4;
/// A busy session is pinged early, so that its answer frees what is kept for it.
const PING_AFTER_BYTES: usize = 32 << 10;
const ROUND_TRIP_SAMPLES: usize = 5;

/// A client's round trip. The roster shares it, to show it in `who`.
pub type RoundTrip = Arc<Mutex<Option<Duration>>>;

pub struct ResumeState {
    pub sent: Unconfirmed,
    pub received: u64,
    pub round_trip: RoundTrip,
    samples: VecDeque<Duration>,
    latest_ping: u64,
    /// When the latest ping left, if its answer is still to be timed.
    pinged_at: Option<Instant>,
    pub next_beat: Instant,
    bytes_since_ping: usize,
    had_input: bool,
    /// Whether the client's present silence has been put down to an outage once already.
    has_assumed_outage: bool,
    quiet_beats: u32,
    grace: Duration,
    pub outage_since: Option<Instant>,
    past_outages: Duration,
    pub refunds: Refunds,
}

impl ResumeState {
    pub fn new(grace: Duration, now: Instant) -> Self {
        Self {
            sent: Unconfirmed::default(),
            received: 0,
            round_trip: RoundTrip::default(),
            samples: VecDeque::new(),
            latest_ping: 0,
            pinged_at: None,
            next_beat: now + BEAT,
            bytes_since_ping: 0,
            had_input: true,
            has_assumed_outage: false,
            quiet_beats: 0,
            grace,
            outage_since: None,
            past_outages: Duration::ZERO,
            refunds: Refunds::new(grace, None),
        }
    }

    pub fn record(&mut self, lines: &str) {
        self.sent.push(lines);
        self.bytes_since_ping += lines.len();
    }

    pub fn count_line(&mut self) {
        self.received += 1;
        self.has_assumed_outage = false;
    }

    pub fn wants_early_ping(&self) -> bool {
        self.bytes_since_ping > PING_AFTER_BYTES
    }

    pub fn ping(&mut self, now: Instant) -> Control {
        self.latest_ping += 1;
        self.pinged_at = Some(now);
        self.bytes_since_ping = 0;
        Control::new("ping")
            .with("id", self.latest_ping)
            .with("got", self.received)
    }

    /// Takes the arguments of a `@pong`, and returns whether it answered the latest ping.
    pub fn pong(&mut self, arguments: &str, now: Instant) -> bool {
        let mut numbers = arguments
            .split_ascii_whitespace()
            .map_while(|number| number.parse().ok());
        let (Some(id), Some(got)) = (numbers.next(), numbers.next()) else {
            return false;
        };
        self.sent.confirm(got);
        let Some(pinged_at) = self.pinged_at.take_if(|_| id == self.latest_ping) else {
            return false;
        };
        self.samples.truncate(ROUND_TRIP_SAMPLES - 1);
        self.samples.push_front(now - pinged_at);
        true
    }

    /// The median time that the latest pongs took.
    pub fn pong_time(&self) -> Option<Duration> {
        let mut sorted = Vec::from(self.samples.clone());
        sorted.sort();
        sorted.get(sorted.len() / 2).copied()
    }

    /// Records that something came from the client, which ends any outage.
    pub fn note_input(&mut self, now: Instant) {
        self.had_input = true;
        self.quiet_beats = 0;
        if let Some(since) = self.outage_since.take() {
            self.past_outages += now.saturating_duration_since(since);
        }
    }

    /// Call it when the next beat is due. Returns whether the connection still counts as alive.
    pub fn beat(&mut self, now: Instant) -> bool {
        self.next_beat = now + BEAT;
        if !std::mem::take(&mut self.had_input) {
            self.quiet_beats += 1;
            // The client was last heard at some time in the beat before the last.
            self.begin_outage(now.checked_sub(2 * BEAT).unwrap_or(now));
        }
        self.quiet_beats < QUIET_BEATS
    }

    /// Returns the ping for a beat while the server is not reading. The client's silence is then
    /// not counted, and its pong is not timed.
    pub fn beat_without_reading(&mut self, now: Instant) -> Control {
        self.next_beat = now + BEAT;
        let ping = self.ping(now);
        self.pinged_at = None;
        ping
    }

    pub fn begin_outage(&mut self, when: Instant) {
        self.outage_since = Some(self.outage_since.map_or(when, |since| since.min(when)));
    }

    /// Assumes an outage until the client is heard, but only once for each line that it owes.
    /// Returns whether it did.
    pub fn assume_outage(&mut self, now: Instant) -> bool {
        if self.has_assumed_outage {
            return false;
        }
        self.has_assumed_outage = true;
        self.begin_outage(now);
        true
    }

    pub fn is_excusing(&self, now: Instant) -> bool {
        self.refunds.is_refunding(self.outage_since.is_some(), now)
    }

    pub fn is_grace_over(&self, now: Instant) -> bool {
        self.outage(now) >= self.grace
    }

    /// Call it when a match begins, since each match has its own grace.
    pub fn renew_grace(&mut self, account: Option<GraceAccount>) {
        self.refunds = Refunds::new(self.grace, account);
        self.past_outages = Duration::ZERO;
        self.has_assumed_outage = false;
    }

    /// How much time in this match the clock should overlook.
    pub fn excused(&mut self, now: Instant) -> Duration {
        self.refunds
            .settle(self.past_outages + self.outage(now), now)
    }

    fn outage(&self, now: Instant) -> Duration {
        self.outage_since
            .map_or(Duration::ZERO, |since| now.saturating_duration_since(since))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::net::refunds::PromptInTransit;
    use crate::net::socket::Delivery;

    fn prompted(now: Instant) -> ResumeState {
        let mut resume_state = ResumeState::new(15 * BEAT, now);
        resume_state.refunds.prompt = Some(PromptInTransit::new(Delivery::Arrived, 0));
        resume_state.excused(now);
        resume_state
    }

    #[test]
    fn silence_is_noticed_in_seconds_and_excused_up_to_the_grace() {
        let start = Instant::now();
        let mut resume_state = prompted(start);
        assert_eq!(
            [1, 2, 3, 4, 5].map(|beat| resume_state.beat(start + beat * BEAT)),
            [true, true, true, true, false]
        );
        resume_state.note_input(start + 10 * BEAT);
        assert_eq!(resume_state.excused(start + 60 * BEAT), 10 * BEAT);
        resume_state.begin_outage(start + 60 * BEAT);
        assert_eq!(resume_state.excused(start + 74 * BEAT), 15 * BEAT);
        assert!(!resume_state.is_grace_over(start + 74 * BEAT));
        assert!(resume_state.is_grace_over(start + 75 * BEAT));
    }

    #[test]
    fn a_client_that_answers_the_ping_was_only_slow() {
        let now = Instant::now();
        let mut resume_state = prompted(now);
        assert!(resume_state.assume_outage(now));
        assert!(resume_state.is_excusing(now));

        resume_state.note_input(now);
        assert!(!resume_state.assume_outage(now));
        assert!(!resume_state.is_excusing(now));
        resume_state.count_line();
        assert!(resume_state.assume_outage(now));
        resume_state.excused(now + 15 * BEAT);
        assert!(!resume_state.is_excusing(now + 15 * BEAT));
    }

    #[test]
    fn the_round_trip_is_the_median_of_pings_that_were_really_sent() {
        let now = Instant::now();
        let mut resume_state = ResumeState::new(BEAT, now);
        for (id, ms) in [(1, 30), (2, 900), (3, 20)] {
            resume_state.ping(now);
            let answers = [id + 1, id, id]
                .map(|id| resume_state.pong(&format!("{id} 0"), now + Duration::from_millis(ms)));
            assert_eq!(answers, [false, true, false]);
        }
        assert_eq!(resume_state.pong_time(), Some(Duration::from_millis(30)));
    }
}
