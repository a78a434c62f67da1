//! When to dial a server that has gone away, and when to give up. It counts steps and reads no
//! clock, so that the adapter's own freeze counts as one step.

use std::time::Duration;

/// A new try may begin this often, while earlier ones go on. So one begins soon after the network
/// is back, and yet a slow one can finish.
pub const STEP: Duration = Duration::from_millis(400);
/// A server that accepts a connection and is then silent for this long is taken to be frozen.
const FROZEN_AFTER: Duration = Duration::from_secs(4);
pub const LONGEST_OUTAGE: Duration = Duration::from_secs(600);

pub struct Outage {
    grace: Duration,
    length: Duration,
    /// For how long no connection was open, since the server was last found frozen.
    unreachable: Duration,
    /// For how long a connection has been open without a greeting.
    silent: Duration,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum NextStep {
    Dial,
    Wait,
    ReportFrozen,
    GiveUpUnreachable,
    GiveUpSilent,
}

impl Outage {
    pub fn new(grace: Duration) -> Self {
        Self {
            grace,
            length: Duration::ZERO,
            unreachable: Duration::ZERO,
            silent: Duration::ZERO,
        }
    }

    /// Counts time in which the server greeted, but left a `@resume` unanswered.
    pub fn waited(&mut self, time: Duration) {
        self.length += time;
    }

    /// Call this once every [`STEP`]. `is_connected` says whether a connection is open and waiting
    /// for its greeting.
    pub fn step(&mut self, is_connected: bool) -> NextStep {
        self.length += STEP;
        if self.length > LONGEST_OUTAGE.max(self.grace) {
            return if is_connected {
                NextStep::GiveUpSilent
            } else {
                NextStep::GiveUpUnreachable
            };
        }
        if !is_connected {
            if self.unreachable > self.grace {
                return NextStep::GiveUpUnreachable;
            }
            self.silent = Duration::ZERO;
            self.unreachable += STEP;
            return NextStep::Dial;
        }
        self.silent += STEP;
        if self.silent == FROZEN_AFTER {
            self.unreachable = Duration::ZERO;
            return NextStep::ReportFrozen;
        }
        // The open connection may be dead, so others are tried. Each one stays in a frozen server's
        // queue, so the pauses double.
        let steps = self.silent.as_millis() / STEP.as_millis();
        if steps > 1 && steps.is_power_of_two() {
            NextStep::Dial
        } else {
            NextStep::Wait
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const GRACE: Duration = Duration::from_secs(2);

    fn steps(outage: &mut Outage, is_connected: bool, count: usize) -> Vec<NextStep> {
        (0..count).map(|_| outage.step(is_connected)).collect()
    }

    #[test]
    fn an_unreachable_server_gets_its_grace() {
        let mut outage = Outage::new(GRACE);
        assert_eq!(steps(&mut outage, false, 6), [NextStep::Dial; 6]);
        assert_eq!(outage.step(false), NextStep::GiveUpUnreachable);
    }

    #[test]
    fn a_frozen_server_gets_ten_minutes_and_few_connections() {
        let mut outage = Outage::new(GRACE);
        let taken = steps(&mut outage, true, 1500);
        let count = |wanted| taken.iter().filter(|&&step| step == wanted).count();
        assert_eq!(
            [NextStep::Dial, NextStep::ReportFrozen, NextStep::Wait].map(count),
            [10, 1, 1489]
        );
        assert_eq!(outage.step(true), NextStep::GiveUpSilent);
    }

    #[test]
    fn the_grace_begins_again_after_a_freeze() {
        let mut outage = Outage::new(GRACE);
        steps(&mut outage, false, 5);
        steps(&mut outage, true, 100);
        assert_eq!(steps(&mut outage, false, 6), [NextStep::Dial; 6]);
    }
}
