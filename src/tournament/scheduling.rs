//! Moves a tournament on, as matches end and time passes.

use std::time::Instant;

use super::event::{Event, Matchup, Stall};
use super::fixture::FixtureState;
use super::knockout::Bracket;
use super::plan::Format;
use super::state::{Phase, Tournament};
use super::swiss_tables::{self, TableSize};
use super::{gauntlet, round_robin, swiss, tables};

/// After this many failed matches of one fixture, the tournament pauses.
const MOST_TRIES: u32 = 3;
/// Cluster schedulers stop workers routinely, so lost workers pause a tournament only when one
/// fixture seems to be what brings them down.
const MOST_TRIES_WITH_WORKERS: u32 = 20;

impl Tournament {
    /// `result` is the event that was stored with the match. Without one, the fixture is played
    /// again.
    pub fn match_ended(&mut self, fixture: usize, result: Option<Event>, now: Instant) {
        let players = self.fixtures[fixture].matchup.players.clone();
        if self.fixtures[fixture].state == FixtureState::Playing {
            self.fixtures[fixture].state = FixtureState::Pending;
        }
        match result {
            Some(event) => self.apply(event, now),
            // One of its players may have been withdrawn during the match.
            None => self.may_have_unsettled = true,
        }
        self.free_players(fixture, &players, now);
        self.extend_schedule(now);
        for entrant in players {
            self.start_next_fixture(entrant, now);
        }
    }

    /// Reports a match that was aborted by a fault that may come again, which `why` describes. The
    /// fixture is played again, but only a few times before the tournament pauses. A match that was
    /// called off, or aborted by a shutdown, does not count as a try: report it with
    /// [`Self::match_ended`].
    pub fn match_failed(&mut self, fixture: usize, why: String, now: Instant) {
        self.count_failure(fixture, why, MOST_TRIES, now);
    }

    /// As [`Self::match_failed`], but allows more tries.
    pub fn match_lost_its_worker(&mut self, fixture: usize, why: String, now: Instant) {
        self.count_failure(fixture, why, MOST_TRIES_WITH_WORKERS, now);
    }

    fn count_failure(&mut self, fixture: usize, why: String, most_tries: u32, now: Instant) {
        let failures = self.failures.entry(fixture).or_default();
        *failures += 1;
        let tries = *failures;
        if tries >= most_tries && self.phase == Phase::Running {
            let stall = Stall {
                fixture,
                players: self.names_of(self.players(fixture)),
                tries,
                why,
            };
            self.record(Event::Stalled(stall), now);
        }
        self.match_ended(fixture, None, now);
    }

    /// Whether time passing can change anything.
    pub fn needs_ticks(&self) -> bool {
        self.is_under_way()
            || (self.is_open() && self.plan.start_at_ms.is_some())
            || self.watches_deadlines()
    }

    /// Schedules, starts and forfeits whatever is due. Call it a few times a second.
    pub fn tick(&mut self, now: Instant) {
        // A forfeit or a bye may lead to new fixtures that can be settled at once, too.
        while self.is_under_way() {
            self.pin_rules(now);
            self.extend_schedule(now);
            self.release_round_of_byes(now);
            let decided = self.decided;
            if self.plan.hosted {
                self.settle_hosted(now);
            } else {
                self.settle_absences(now);
                for entrant in Vec::from_iter(self.with_open_fixtures.iter().copied()) {
                    self.start_next_fixture(entrant, now);
                }
            }
            if self.decided == decided {
                break;
            }
        }
    }

    fn extend_schedule(&mut self, now: Instant) {
        while self.is_under_way() {
            let matchups = self.next_matchups(now);
            if !matchups.is_empty() {
                if self.plan.format.is_swiss() {
                    self.restart_wait_of_paired_absentees(&matchups, now);
                }
                self.record(Event::Scheduled { matchups }, now);
            } else if !self.open_by_round.is_empty()
                || !self.set_aside.is_empty()
                || !self.extensions.is_empty()
            {
                break;
            } else {
                self.record(Event::Finished, now);
                self.dismiss_everyone();
            }
        }
    }

    /// A held round that has only byes is released without the organiser.
    fn release_round_of_byes(&mut self, now: Instant) {
        let Some(round) = self.held_round() else {
            return;
        };
        let has_only_byes = self
            .open_fixtures
            .iter()
            .map(|&fixture| &self.fixtures[fixture].matchup)
            .filter(|matchup| matchup.round == round)
            .all(|matchup| self.is_bye(matchup));
        if has_only_byes {
            self.record(Event::RoundReleased { round }, now);
        }
    }

    /// An absentee who is paired after all has the whole wait to come back in.
    fn restart_wait_of_paired_absentees(&mut self, matchups: &[Matchup], now: Instant) {
        let paired = matchups.iter().filter(|matchup| !matchup.sits_out);
        for &player in paired.flat_map(|matchup| &matchup.players) {
            if self.is_left_out(player, now) {
                self.entrants[player].last_seen = now;
            }
        }
    }

    /// The absent are paired only if the round cannot be made without them.
    fn next_swiss_round(&self, now: Instant) -> Vec<Matchup> {
        let among_the_present = self.swiss_round_without(|entrant| self.is_left_out(entrant, now));
        if !among_the_present.is_empty() {
            return among_the_present;
        }
        self.swiss_round_without(|entrant| self.entrants[entrant].withdrawn)
    }

    fn swiss_round_without(&self, is_gone: impl Fn(usize) -> bool) -> Vec<Matchup> {
        let view = self.view();
        let rounds = self.plan.rounds_for(self.starter_count);
        let Some(rules) = self.rules.first().filter(|_| self.plan.format.has_tables()) else {
            return swiss::next_round(view, rounds, is_gone);
        };
        let size = TableSize {
            usual: rules.seats,
            least: if rules.game.source.has_house() {
                2
            } else {
                *rules.game.seats.start()
            },
        };
        let points: Vec<_> = self.tally(view).iter().map(|row| row.points).collect();
        swiss_tables::next_round(view, rounds, size, &points, self.seed, is_gone)
    }

    fn next_knockout_games(&mut self) -> Vec<Matchup> {
        let mut bracket = self
            .bracket
            .take()
            .unwrap_or_else(|| Bracket::of(self.view()));
        let matchups = bracket.next_games(self.view());
        self.bracket = Some(bracket);
        matchups
    }

    /// The new matchups that the format can schedule now.
    pub(super) fn next_matchups(&mut self, now: Instant) -> Vec<Matchup> {
        let view = self.view();
        match self.plan.format {
            Format::RoundRobin if self.fixtures.is_empty() => round_robin::schedule(view),
            Format::Tables if self.fixtures.is_empty() => {
                tables::schedule(view, self.seats(), self.seed)
            }
            Format::Gauntlet if self.fixtures.is_empty() => {
                gauntlet::schedule(view, &self.baselines())
            }
            Format::Swiss | Format::SwissTables if self.open_by_round.is_empty() => {
                self.next_swiss_round(now)
            }
            Format::Knockout => self.next_knockout_games(),
            _ => Vec::new(),
        }
    }
}
