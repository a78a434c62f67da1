//! Settles the fixtures of entrants who are withdrawn or stay away.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use super::entrant::Entrant;
use super::event::Event;
use super::fixture::FixtureState;
use super::plan::Format;
use super::state::Tournament;

impl Tournament {
    /// Whether the entrant is withdrawn, or has been away for the whole wait. A baseline is waited
    /// for without end, since its absence would hand everyone points.
    pub(super) fn is_gone(&self, entrant: usize, now: Instant) -> bool {
        if self.plan.hosted {
            return !self.can_be_hosted(entrant) && !self.is_awaited(entrant);
        }
        let Entrant {
            withdrawn,
            last_seen,
            ..
        } = self.entrants[entrant];
        let is_overdue = !self.entrants[entrant].is_connected()
            && now.saturating_duration_since(last_seen) >= Duration::from_millis(self.plan.wait_ms);
        withdrawn || (is_overdue && !self.is_baseline(entrant))
    }

    /// Whether a Swiss pairs its next round without the entrant. One that has forfeited or sat out
    /// stays out until it connects, even if its wait has restarted.
    pub(super) fn is_left_out(&self, entrant: usize, now: Instant) -> bool {
        self.entrants[entrant].is_missing || self.is_gone(entrant, now)
    }

    /// A withdrawal is final, and its walkovers are due at once, in held rounds too. A forfeit for
    /// absence waits until the others in the fixture have nothing else to play, so that an absentee
    /// who returns has lost as little as possible.
    pub(super) fn settle_absences(&mut self, now: Instant) {
        // If nobody at all is connected, the network is more likely at fault than the players.
        let anyone_connected = self.entrants.iter().any(Entrant::is_connected);
        if !anyone_connected || self.held_round().is_some() {
            self.restart_waits(now);
        }
        let mut affected = BTreeSet::new();
        for &entrant in &self.with_open_fixtures {
            if self.is_gone(entrant, now) {
                affected.extend(self.entrants[entrant].open.iter().copied());
            }
        }
        if affected.is_empty() {
            return;
        }
        let is_gone: Vec<_> = (0..self.entrants.len())
            .map(|entrant| self.is_gone(entrant, now))
            .collect();
        let is_playable = |&fixture: &usize| {
            self.is_released(fixture)
                && self.players(fixture).iter().all(|&player| !is_gone[player])
        };
        let is_busy: Vec<_> = self
            .entrants
            .iter()
            .map(|entrant| entrant.open.iter().any(is_playable))
            .collect();
        let anyone_busy = is_busy.contains(&true);
        for fixture in affected {
            if self.fixtures[fixture].state != FixtureState::Pending {
                continue;
            }
            if let Some(withdrawn) = self.conceded_by(fixture) {
                self.forfeit(fixture, &withdrawn, now);
                continue;
            }
            if !self.is_released(fixture) {
                continue;
            }
            let (absent, rest): (Vec<usize>, Vec<usize>) = self
                .players(fixture)
                .iter()
                .partition(|&&player| is_gone[player]);
            let is_due = if rest.is_empty() {
                !anyone_busy
            } else {
                rest.iter()
                    .all(|&player| self.entrants[player].is_free() && !is_busy[player])
            };
            if !is_due || !anyone_connected {
                continue;
            }
            if rest.is_empty()
                || self.is_between_two()
                || self.rules_for(fixture, rest.len()).is_none()
            {
                self.forfeit(fixture, &absent, now);
            } else {
                self.start_match(fixture, &rest);
            }
        }
    }

    /// The withdrawn players of a fixture, if their withdrawal decides it. An opponent who has
    /// never appeared gets no walkover, so the fixture waits until that opponent appears, or is
    /// gone too.
    fn conceded_by(&self, fixture: usize) -> Option<Vec<usize>> {
        let (withdrawn, rest): (Vec<usize>, Vec<usize>) = self
            .players(fixture)
            .iter()
            .partition(|&&player| self.entrants[player].withdrawn);
        let may_win =
            |&player: &usize| self.entrants[player].has_appeared || self.is_baseline(player);
        let is_decided = rest.is_empty() || (self.is_between_two() && rest.iter().all(may_win));
        (is_decided && !withdrawn.is_empty()).then_some(withdrawn)
    }

    /// Whether one player's absence leaves nothing to play.
    pub(super) fn is_between_two(&self) -> bool {
        self.seats() == 2 || self.plan.format == Format::Gauntlet
    }

    pub(super) fn forfeit(&mut self, fixture: usize, absent: &[usize], now: Instant) {
        let absent = self.names_of(absent);
        self.record(Event::Forfeited { fixture, absent }, now);
    }
}
