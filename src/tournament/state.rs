//! What a tournament knows, and how each event changes that.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, VecDeque};
use std::sync::Arc;
use std::time::Instant;

use anyhow::{Context, bail, ensure};
use matchline_protocol::Name;
use serde::{Deserialize, Serialize};

use super::entrant::Entrant;
use super::event::{Event, FrozenResult, Mark, Matchup, RULES_VERSION, Stall};
use super::fixture::{Field, Fixture, FixtureState};
use super::knockout::Bracket;
use super::plan::{Format, Plan};
use crate::catalogue::Catalogue;
use crate::games::Rules;
use crate::lobby::{Dismissal, Pairing, TicketId};

pub struct Tournament {
    pub plan: Plan,
    /// Absent in a tournament that is only read.
    pub(super) rules: Option<Arc<Rules>>,
    /// Why the server has no rules for it.
    pub(super) unplayable: Option<String>,
    pub(super) rules_version: u32,
    /// Present if it ended under earlier rules, and has not been reopened.
    pub(super) frozen: Option<Box<FrozenResult>>,
    pub(super) phase: Phase,
    pub(super) entrants: Vec<Entrant>,
    pub(super) by_name: HashMap<Name, usize>,
    /// The entrants who are connected and not playing.
    pub(super) waiting: HashSet<usize>,
    /// The entrants who have a fixture to be decided. A tick passes over the rest.
    pub(super) engaged: BTreeSet<usize>,
    /// Those who are ranked, the top seed first and late entrants last.
    pub(super) seeding: Vec<usize>,
    /// How many of them were there at the start.
    pub(super) starters: usize,
    pub(super) seed: u64,
    pub(super) fixtures: Vec<Fixture>,
    /// For each fixture, how many were scheduled before it in the same round at the same table.
    pub(super) games_before: Vec<u32>,
    games_at_table: HashMap<(u32, u32), u32>,
    pub(super) open_fixtures: BTreeSet<usize>,
    /// In a knockout, from the first time that it is asked for games.
    pub(super) bracket: Option<Bracket>,
    /// In a hosted tournament, the version that plays for each name.
    pub(super) versions: HashMap<Name, u32>,
    /// The Unix time at which the first of those were the latest.
    pub versions_as_of_ms: Option<i64>,
    pub(super) decided: usize,
    /// The matches that were struck out.
    pub(super) voided: Vec<u64>,
    /// How many fixtures are still to be decided, for each round that has any.
    pub(super) open_by_round: BTreeMap<u32, usize>,
    /// The highest round that has a fixture.
    pub(super) last_round: u32,
    /// The highest round that may be played.
    pub(super) released_round: u32,
    /// How often each fixture's match has failed since the tournament was last started. It is not
    /// stored.
    pub(super) failures: HashMap<usize, u32>,
    /// Why the tournament is paused, unless the organiser paused it.
    pub(super) stall: Option<Stall>,
    /// Why it did not start at its set time.
    pub(super) missed_start: Option<String>,
    pub(super) actions: VecDeque<Action>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Phase {
    Open,
    Running,
    Paused,
    Finished,
    Cancelled,
}

/// What a tournament asks its server to do.
pub enum Action {
    /// To be stored, in this order.
    Log(Event),
    /// Report back with [`Tournament::match_ended`] or [`Tournament::match_failed`].
    Play(Pairing),
    Dismiss {
        ticket: TicketId,
        reason: Dismissal,
    },
}

impl Tournament {
    pub fn create(plan: Plan, catalogue: &Catalogue, now: Instant) -> anyhow::Result<Self> {
        let rules = plan.rules(catalogue)?;
        let mut tournament = Self::restore([Event::Created(plan.clone())], now)?;
        tournament.rules = Some(rules);
        tournament
            .actions
            .push_back(Action::Log(Event::Created(plan)));
        Ok(tournament)
    }

    /// Lets a restored tournament go on. One whose game is gone or has changed can still be read,
    /// and says why it waits.
    pub fn take_up(&mut self, catalogue: &Catalogue) {
        match self.plan.rules(catalogue) {
            Ok(rules)
                if self
                    .fixtures
                    .iter()
                    .all(|fixture| fixture.matchup.players.len() <= rules.seats) =>
            {
                self.rules = Some(rules);
            }
            Ok(_) => self.unplayable = Some("its game has fewer seats than its tables".into()),
            Err(why) => self.unplayable = Some(why.to_string()),
        }
    }

    /// Matches that were being played are pending again. Call [`Self::take_up`] to carry on.
    pub fn restore(events: impl IntoIterator<Item = Event>, now: Instant) -> anyhow::Result<Self> {
        let mut events = events.into_iter();
        let Some(Event::Created(plan)) = events.next() else {
            bail!("its record does not begin with its creation")
        };
        let mut tournament = Self {
            rules: None,
            unplayable: None,
            plan,
            rules_version: RULES_VERSION,
            frozen: None,
            phase: Phase::Open,
            entrants: Vec::new(),
            by_name: HashMap::new(),
            waiting: HashSet::new(),
            engaged: BTreeSet::new(),
            seeding: Vec::new(),
            starters: 0,
            seed: 0,
            fixtures: Vec::new(),
            games_before: Vec::new(),
            games_at_table: HashMap::new(),
            open_fixtures: BTreeSet::new(),
            bracket: None,
            versions: HashMap::new(),
            versions_as_of_ms: None,
            decided: 0,
            voided: Vec::new(),
            open_by_round: BTreeMap::new(),
            last_round: 0,
            released_round: u32::MAX,
            failures: HashMap::new(),
            stall: None,
            missed_start: None,
            actions: VecDeque::new(),
        };
        for event in events {
            tournament.apply(event, now);
        }
        ensure!(
            tournament.rules_version <= RULES_VERSION,
            "it was played under newer rules; use a newer Matchline"
        );
        Ok(tournament)
    }

    pub fn poll_action(&mut self) -> Option<Action> {
        self.actions.pop_front()
    }

    pub fn rules(&self) -> anyhow::Result<&Arc<Rules>> {
        self.rules.as_ref().with_context(|| {
            format!(
                "{} cannot go on: {}",
                self.plan.name,
                self.unplayable
                    .as_deref()
                    .unwrap_or("it is only being read")
            )
        })
    }

    pub(super) fn seats(&self) -> usize {
        self.rules.as_ref().map_or(0, |rules| rules.seats)
    }

    /// Whether matches may start and forfeits fall due.
    pub(super) fn is_under_way(&self) -> bool {
        self.phase == Phase::Running && self.rules.is_some()
    }

    pub(super) fn field(&self) -> Field<'_> {
        Field {
            plan: &self.plan,

            entrants: self.entrants.len(),
            seeding: &self.seeding,
            fixtures: &self.fixtures,
            last_round: self.last_round,
        }
    }

    pub(super) fn is_over(&self) -> bool {
        matches!(self.phase, Phase::Finished | Phase::Cancelled)
    }

    pub(super) fn is_baseline(&self, entrant: usize) -> bool {
        self.plan.baselines.contains(&self.entrants[entrant].name)
    }

    /// Those who are ranked, or would be if it started now.
    pub(super) fn contestants(&self) -> Vec<usize> {
        if !self.seeding.is_empty() {
            return self.seeding.clone();
        }
        (0..self.entrants.len())
            .filter(|&entrant| !self.is_baseline(entrant))
            .collect()
    }

    pub(super) fn is_released(&self, fixture: usize) -> bool {
        self.fixtures[fixture].matchup.round <= self.released_round
    }

    /// The round that waits for the organiser's word, now that all before it is decided.
    pub(super) fn held_round(&self) -> Option<u32> {
        self.open_by_round
            .keys()
            .next()
            .copied()
            .filter(|&round| round > self.released_round)
    }

    /// Starts the wait afresh, after a time in which nobody could be expected to be there.
    pub fn excuse_everyone(&mut self, now: Instant) {
        for entrant in &mut self.entrants {
            entrant.last_seen = now;
        }
    }

    /// Applies a new event, and has it stored.
    pub(super) fn record(&mut self, event: Event, now: Instant) {
        self.actions.push_back(Action::Log(event.clone()));
        self.apply(event, now);
    }

    pub(super) fn apply(&mut self, event: Event, now: Instant) {
        match event {
            Event::Created(_) => {}
            Event::Edited(plan) => {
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
                self.starters = seeding.len();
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
            Event::Pinned { as_of_ms, versions } => {
                self.versions_as_of_ms.get_or_insert(as_of_ms);
                self.versions.extend(versions);
            }
            Event::RoundReleased { round } => {
                self.released_round = round;
                self.excuse_everyone(now);
            }
            Event::Paused => self.phase = Phase::Paused,
            Event::Stalled(stall) => {
                self.phase = Phase::Paused;
                self.stall = Some(stall);
            }
            Event::Resumed => self.resume(now),
            Event::Frozen(result) => self.frozen = Some(Box::new(result)),
            Event::Unfrozen => {
                for event in self.frozen.take().map_or(Vec::new(), |it| it.on_reopening) {
                    self.apply(event, now);
                }
            }
            Event::Finished => self.phase = Phase::Finished,
            Event::Cancelled => {
                self.phase = Phase::Cancelled;
                self.stall = None;
            }
            Event::Withdrawn { entrant } => self.entrants[entrant].withdrawn = true,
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
            Event::Played { fixture, id, marks } => self.decide(fixture, Some(id), |name| {
                marks
                    .iter()
                    .find(|(player, _)| player == name)
                    .map_or(Mark::Forfeit, |(_, mark)| mark.clone())
            }),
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
                self.voided.extend(matches);
                for dependent in cancelled {
                    self.set_state(dependent, FixtureState::Cancelled);
                }
                self.set_state(fixture, FixtureState::Pending);
                // The players of a finished tournament have left, and would forfeit if it ran on at
                // once.
                if self.phase == Phase::Finished {
                    self.phase = Phase::Paused;
                }
            }
        }
    }

    fn resume(&mut self, now: Instant) {
        self.phase = Phase::Running;
        self.failures.clear();
        self.stall = None;
        self.excuse_everyone(now);
    }

    /// Returns its number, which a name that is known already keeps.
    fn add_entrant(&mut self, name: Name, now: Instant) -> usize {
        *self.by_name.entry(name.clone()).or_insert_with(|| {
            self.entrants.push(Entrant::new(name, now));
            self.entrants.len() - 1
        })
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
            // It begins in a state that is counted nowhere, so that `set_state` does all the
            // counting.
            self.fixtures.push(Fixture {
                matchup,
                state: FixtureState::Cancelled,
            });
            self.set_state(self.fixtures.len() - 1, state);
        }
    }

    pub(super) fn is_bye(&self, matchup: &Matchup) -> bool {
        matchup.players.len() == 1 && self.plan.format != Format::Tables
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
                self.engaged.remove(&entrant);
            } else {
                self.engaged.insert(entrant);
            }
        }
    }
}
