//! Builds a tournament from its events: how each event changes the state.

use std::time::Instant;

use anyhow::{bail, ensure};
use matchline_protocol::Name;

use super::entrant::Entrant;
use super::event::{Event, Mark, Matchup, RULES_VERSION};
use super::fixture::{Fixture, FixtureState};
use super::plan::Plan;
use super::state::{Action, Phase, Tournament};
use crate::catalogue::Catalogue;

impl Tournament {
    pub fn create(plan: Plan, catalogue: &Catalogue, now: Instant) -> anyhow::Result<Self> {
        let rules = plan.rules(catalogue.find(&plan.game)?)?;
        let mut tournament = Self::restore([Event::Created(plan.clone())], now)?;
        tournament.rules = rules;
        let created = Event::Created(plan);
        tournament.actions.push_back(Action::Log(created));
        Ok(tournament)
    }

    /// Rebuilds a tournament from its stored events. Matches that were being played are pending
    /// again. Call [`Self::load_rules`] to carry on.
    pub fn restore(events: impl IntoIterator<Item = Event>, now: Instant) -> anyhow::Result<Self> {
        let mut events = events.into_iter();
        let Some(Event::Created(plan)) = events.next() else {
            bail!("its record does not begin with its creation")
        };
        let mut tournament = Self::empty(plan);
        for event in events {
            tournament.apply(event, now);
        }
        ensure!(
            tournament.rules_version <= RULES_VERSION,
            "it was played under newer rules; use a newer Matchline"
        );
        Ok(tournament)
    }

    /// Applies a new event, and has it stored.
    pub(super) fn record(&mut self, event: Event, now: Instant) {
        self.actions.push_back(Action::Log(event.clone()));
        self.apply(event, now);
    }

    pub(super) fn apply(&mut self, event: Event, now: Instant) {
        self.may_have_unsettled |= !matches!(event, Event::Played { .. });
        match event {
            Event::Created(_) => {}
            Event::Edited(plan) => {
                self.has_deadline_passed &= plan.closing_ms() == self.plan.closing_ms();
                if !plan.hosted {
                    self.extensions.clear();
                }
                self.kept_versions = plan.kept_versions_by_name();
                self.plan = plan;
                self.missed_start = None;
            }
            Event::StartMissed { why } => {
                self.plan.start_at_ms = None;
                self.missed_start = Some(why);
            }
            Event::Entered { name } => {
                self.add_entrant(name, now);
            }
            Event::OpenedToAll => self.is_open_to_all = true,
            Event::Published { is_published } => self.is_published = is_published,
            Event::Erased { name, neutral } => self.forget(&name, &neutral),
            Event::EnteredLate { name, matchups } => {
                let entrant = self.add_entrant(name, now);
                self.entrants[entrant].withdrawn = false;
                self.entrants[entrant].last_seen = now;
                self.seeding.push(entrant);
                self.add_fixtures(matchups);
            }
            Event::Started {
                seeding,
                seed,
                rules_version,
            } => {
                self.starter_count = seeding.len();
                self.seeding = seeding;
                self.seed = seed;
                self.rules_version = rules_version;
                self.missed_start = None;
                if self.plan.round_at_a_time {
                    self.released_round = 1;
                }
                self.resume(now);
            }
            Event::Appeared { entrants } => {
                for entrant in entrants {
                    self.entrants[entrant].has_appeared = true;
                    self.entrants[entrant].is_missing = false;
                }
            }
            Event::Pinned {
                as_of_ms,
                versions,
                late,
            } => {
                self.versions_as_of_ms.get_or_insert(as_of_ms);
                self.versions.extend(versions);
                self.late.extend(late);
            }
            Event::Dealt(deals) => self.deals = Some(deals),
            Event::DeadlinePassed => self.has_deadline_passed = true,
            Event::Extended(extension) => {
                self.versions.remove(&extension.name);
                self.late.remove(&extension.name);
                self.extensions.retain(|other| other.name != extension.name);
                self.extensions.push(extension);
            }
            Event::ExtensionEnded { name } => self.extensions.retain(|other| other.name != name),
            Event::RulesPinned { digest } => self.rules_digest = Some(digest),
            Event::RoundReleased { round } => {
                self.released_round = round;
                self.restart_waits(now);
            }
            Event::Paused => {
                self.unfreeze(now);
                self.phase = Phase::Paused;
            }
            Event::Stalled(stall) => {
                self.phase = Phase::Paused;
                self.stall = Some(stall);
            }
            Event::Resumed => self.resume(now),
            Event::Frozen(result) => self.frozen = Some(Box::new(result)),
            Event::Finished => self.phase = Phase::Finished,
            Event::Cancelled => {
                self.phase = Phase::Cancelled;
                self.stall = None;
                self.awaited_builds.clear();
            }
            Event::Withdrawn { entrant } => self.take_out(entrant),
            Event::Reinstated { entrant } => {
                self.entrants[entrant].withdrawn = false;
                self.entrants[entrant].is_missing = false;
                self.entrants[entrant].last_seen = now;
            }
            Event::Scheduled { matchups } => {
                for matchup in matchups.iter().filter(|matchup| matchup.sits_out) {
                    self.entrants[matchup.players[0]].is_missing = true;
                }
                self.add_fixtures(matchups);
            }
            Event::Played { fixture, id, marks } => self.award(fixture, id, &marks),
            Event::SetAside(set_aside) => {
                if self.fixtures[set_aside.fixture].is_open() {
                    self.set_state(set_aside.fixture, FixtureState::SetAside);
                    self.set_aside.insert(set_aside.fixture, set_aside);
                }
            }
            Event::Decided { fixture, id, marks } => {
                self.set_state(fixture, FixtureState::Pending);
                self.award(fixture, id, &marks);
                self.decided_by_organiser.push(id);
            }
            Event::Forfeited { fixture, absent } => {
                for &player in &self.fixtures[fixture].matchup.players {
                    let entrant = &mut self.entrants[player];
                    entrant.is_missing |= absent.contains(&entrant.name);
                }
                self.decide(fixture, None, |name| {
                    if absent.contains(name) {
                        Mark::Forfeit
                    } else {
                        Mark::Walkover
                    }
                });
            }
            Event::Voided {
                fixture,
                cancelled,
                matches,
            } => {
                self.unfreeze(now);
                self.decided_by_organiser.retain(|id| !matches.contains(id));
                self.voided.extend(matches);
                for dependent in cancelled {
                    let Matchup { round, table, .. } = self.fixtures[dependent].matchup;
                    self.games_at_table
                        .entry((round, table))
                        .and_modify(|games| *games -= 1);
                    self.set_state(dependent, FixtureState::Cancelled);
                }
                self.set_state(fixture, FixtureState::Pending);
                // The players of a finished tournament have left, and would forfeit if it resumed
                // at once.
                if self.phase == Phase::Finished {
                    self.phase = Phase::Paused;
                }
            }
        }
    }

    /// A frozen tournament that is reopened follows the present rules from then on.
    pub(super) fn unfreeze(&mut self, now: Instant) {
        if let Some(frozen) = self.frozen.take() {
            for event in frozen.on_reopening {
                self.apply(event, now);
            }
        }
    }

    /// The entrant's fixtures that were set aside are open again, so that it forfeits them.
    fn take_out(&mut self, entrant: usize) {
        self.entrants[entrant].withdrawn = true;
        let name = &self.entrants[entrant].name;
        self.extensions.retain(|extension| extension.name != *name);
        let mut fixtures: Vec<_> = self.set_aside.keys().copied().collect();
        fixtures.retain(|&fixture| self.players(fixture).contains(&entrant));
        for fixture in fixtures {
            self.set_state(fixture, FixtureState::Pending);
        }
    }

    fn resume(&mut self, now: Instant) {
        self.phase = Phase::Running;
        self.failures.clear();
        self.stall = None;
        self.restart_waits(now);
    }

    /// Returns the entrant's number. A name that has entered before keeps its number.
    fn add_entrant(&mut self, name: Name, now: Instant) -> usize {
        if let Some(&entrant) = self.by_name.get(&name) {
            return entrant;
        }
        let entrant = self.entrants.len();
        self.by_name.insert(name.clone(), entrant);
        self.entrants.push(Entrant::new(name, now));
        entrant
    }

    fn add_fixtures(&mut self, matchups: Vec<Matchup>) {
        for matchup in matchups {
            let state = if matchup.sits_out {
                FixtureState::Decided {
                    match_id: None,
                    marks: vec![Mark::Forfeit],
                }
            } else {
                FixtureState::Pending
            };
            self.last_round = self.last_round.max(matchup.round);
            let games = self
                .games_at_table
                .entry((matchup.round, matchup.table))
                .or_default();
            self.games_before.push(*games);
            *games += 1;
            // The fixture begins in a state that is counted nowhere, so that `set_state` does all
            // the counting.
            self.fixtures.push(Fixture {
                matchup,
                state: FixtureState::Cancelled,
            });
            self.set_state(self.fixtures.len() - 1, state);
        }
    }

    /// A player of the fixture who has no mark has forfeited.
    fn award(&mut self, fixture: usize, id: u64, marks: &[(Name, Mark)]) {
        self.decide(fixture, Some(id), |name| {
            marks
                .iter()
                .find(|(player, _)| player == name)
                .map_or(Mark::Forfeit, |(_, mark)| mark.clone())
        });
    }

    /// A fixture that is not open keeps its state, so nothing can count twice.
    fn decide(&mut self, fixture: usize, match_id: Option<u64>, mark: impl Fn(&Name) -> Mark) {
        if !self.fixtures[fixture].is_open() {
            return;
        }
        let players = self.fixtures[fixture].matchup.players.iter();
        let marks = players
            .map(|&player| mark(&self.entrants[player].name))
            .collect();
        self.set_state(fixture, FixtureState::Decided { match_id, marks });
    }

    fn set_state(&mut self, index: usize, state: FixtureState) {
        self.set_aside.remove(&index);
        let fixture = &mut self.fixtures[index];
        let open_in_round = self.open_by_round.entry(fixture.matchup.round).or_default();
        *open_in_round -= usize::from(fixture.is_open());
        self.decided -= usize::from(fixture.is_decided());
        fixture.state = state;
        *open_in_round += usize::from(fixture.is_open());
        self.decided += usize::from(fixture.is_decided());
        if *open_in_round == 0 {
            self.open_by_round.remove(&fixture.matchup.round);
        }
        if fixture.is_open() {
            self.open_fixtures.insert(index);
        } else {
            self.open_fixtures.remove(&index);
        }
        if let Some(bracket) = &mut self.bracket {
            bracket.note_change(index, fixture);
        }
        for &entrant in &fixture.matchup.players {
            let open = &mut self.entrants[entrant].open;
            if fixture.is_open() {
                open.insert(index);
            } else {
                open.remove(&index);
            }
            if open.is_empty() {
                self.with_open_fixtures.remove(&entrant);
            } else {
                self.with_open_fixtures.insert(entrant);
            }
        }
    }
}
