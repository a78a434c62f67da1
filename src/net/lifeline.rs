//! What lets a session outlive its connection: pings, the count of lines each way, and the grace for an outage.
//! The caller supplies the time.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::{Duration, Instant};

use matchline_protocol::{Control, Unconfirmed};
use parking_lot::Mutex;

pub const BEAT: Duration = Duration::from_secs(1);
/// How many beats may pass without a byte before the connection counts as dead.
const QUIET_BEATS: u32 = 4;
/// A busy session is pinged early, so that its answer frees what is kept for it.
const PING_AFTER_BYTES: usize = 32 << 10;
const SAMPLES: usize = 5;

/// The median of a client's latest round trips, for anyone to read.
pub type RoundTrip = Arc<Mutex<Option<Duration>>>;

pub struct Lifeline {
    pub sent: Unconfirmed,
    pub received: u64,
    pub round_trip: RoundTrip,
    samples: VecDeque<Duration>,
    /// The latest ping's id, and when it left if it is still unanswered.
    ping: (u64, Option<Instant>),
    bytes_since_ping: usize,
    has_heard: bool,
    /// Its present silence has been put down to an outage once already.
    has_doubted: bool,
    quiet_beats: u32,
    grace: Duration,
    outage_since: Option<Instant>,
    past_outages: Duration,
}

impl Lifeline {
    pub fn new(grace: Duration) -> Self {
        Self {
            sent: Unconfirmed::default(),
            received: 0,
            round_trip: RoundTrip::default(),
            samples: VecDeque::new(),
            ping: (0, None),
            bytes_since_ping: 0,
            has_heard: true,
            has_doubted: false,
            quiet_beats: 0,
            grace,
            outage_since: None,
            past_outages: Duration::ZERO,
        }
    }

    pub fn record(&mut self, lines: &str) {
        self.sent.push(lines);
        self.bytes_since_ping += lines.len();
    }

    pub fn count_line(&mut self) {
        (self.received, self.has_doubted) = (self.received + 1, false);
    }

    pub fn wants_early_ping(&self) -> bool {
        self.bytes_since_ping > PING_AFTER_BYTES
    }

    pub fn ping(&mut self, now: Instant) -> Control {
        (self.ping, self.bytes_since_ping) = ((self.ping.0 + 1, Some(now)), 0);
        Control::new("ping").with("id", self.ping.0).with("got", self.received)
    }

    /// Takes the arguments of a `@pong`, and says whether it answered the latest ping.
    pub fn pong(&mut self, arguments: &str, now: Instant) -> bool {
        let mut numbers = arguments.split_ascii_whitespace().map_while(|number| number.parse().ok());
        let Some((id, got)) = numbers.next().zip(numbers.next()) else { return false };
        self.sent.confirm(got);
        let Some(left) = self.ping.1.take_if(|_| id == self.ping.0) else { return false };
        self.samples.truncate(SAMPLES - 1);
        self.samples.push_front(now - left);
        let mut sorted = Vec::from(self.samples.clone());
        sorted.sort();
        *self.round_trip.lock() = Some(sorted[sorted.len() / 2]);
        true
    }

    /// The client is there. The time is asked for only if that ends an outage.
    pub fn heard(&mut self, now: impl FnOnce() -> Instant) {
        (self.has_heard, self.quiet_beats) = (true, 0);
        if let Some(since) = self.outage_since.take() {
            self.past_outages += now().saturating_duration_since(since);
        }
    }

    /// Call it once a beat. It says whether the connection is still believed in.
    pub fn beat(&mut self, now: Instant) -> bool {
        if !std::mem::take(&mut self.has_heard) {
            self.quiet_beats += 1;
            // The client was last heard at some time in the beat before the last.
            self.broke(now.checked_sub(2 * BEAT).unwrap_or(now));
        }
        self.quiet_beats < QUIET_BEATS
    }

    pub fn broke(&mut self, when: Instant) {
        self.outage_since = Some(self.outage_since.map_or(when, |since| since.min(when)));
    }

    /// Assumes an outage until the client is heard, but only once for each line that it owes.
    pub fn begin_doubt(&mut self, now: Instant) -> bool {
        let is_first = !std::mem::replace(&mut self.has_doubted, true);
        if is_first {
            self.broke(now);
        }
        is_first
    }

    pub fn is_excusing(&self, now: Instant) -> bool {
        self.outage_since.is_some() && self.excused(now) < self.grace
    }

    pub fn is_past_saving(&self, now: Instant) -> bool {
        self.outage(now) >= self.grace
    }

    /// Each match has its own grace.
    pub fn renew_grace(&mut self) {
        (self.past_outages, self.has_doubted) = (Duration::ZERO, false);
    }

    /// How much time in this match the clock should overlook.
    pub fn excused(&self, now: Instant) -> Duration {
        (self.past_outages + self.outage(now)).min(self.grace)
    }

    fn outage(&self, now: Instant) -> Duration {
        self.outage_since.map_or(Duration::ZERO, |since| now.saturating_duration_since(since))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn silence_is_noticed_in_seconds_and_excused_up_to_the_grace() {
        let (mut lifeline, start) = (Lifeline::new(15 * BEAT), Instant::now());
        assert_eq!([1, 2, 3, 4, 5].map(|beat| lifeline.beat(start + beat * BEAT)), [true, true, true, true, false]);
        lifeline.heard(|| start + 10 * BEAT);
        assert_eq!(lifeline.excused(start + 60 * BEAT), 10 * BEAT);
        lifeline.broke(start + 60 * BEAT);
        assert_eq!(
            (lifeline.excused(start + 74 * BEAT), lifeline.is_past_saving(start + 74 * BEAT)),
            (15 * BEAT, false)
        );
        assert!(lifeline.is_past_saving(start + 75 * BEAT));
    }

    #[test]
    fn a_client_that_answers_the_ping_was_only_slow() {
        let (mut lifeline, now) = (Lifeline::new(15 * BEAT), Instant::now());
        assert!(lifeline.begin_doubt(now) && lifeline.is_excusing(now) && !lifeline.is_excusing(now + 15 * BEAT));
        lifeline.heard(|| now);
        assert!(!lifeline.begin_doubt(now) && !lifeline.is_excusing(now));
        lifeline.count_line();
        assert!(lifeline.begin_doubt(now));
    }

    #[test]
    fn the_round_trip_is_the_median_of_pings_that_were_really_sent() {
        let (mut lifeline, now) = (Lifeline::new(BEAT), Instant::now());
        for (id, ms) in [(1, 30), (2, 900), (3, 20)] {
            lifeline.ping(now);
            let answers = [id + 1, id, id].map(|id| lifeline.pong(&format!("{id} 0"), now + Duration::from_millis(ms)));
            assert_eq!(answers, [false, true, false]);
        }
        assert_eq!(*lifeline.round_trip.lock(), Some(Duration::from_millis(30)));
    }
}
