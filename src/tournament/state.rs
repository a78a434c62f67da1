//! The state of a tournament, and simple questions about it.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, VecDeque};
use std::sync::Arc;
use std::time::Instant;

use matchline_protocol::Name;
use serde::{Deserialize, Serialize};

use super::entrant::Entrant;
use super::event::{
    Deals, Event, Extension, FrozenResult, Matchup, RULES_VERSION, SetAside, Stall,
};
use super::fixture::{Fixture, TournamentView};
use super::knockout::Bracket;
use super::plan::{Format, Plan};
use crate::games::Rules;
use crate::lobby::{Dismissal, Pairing, TicketId};

#[derive(Clone)]
pub struct Tournament {
    pub plan: Plan,
    /// One for each value of a varied setting, or else just one. None in a tournament that is only
    /// read.
    pub(super) rules: Vec<Arc<Rules>>,
    /// Why the server has no rules for it.
    pub(super) unplayable: Option<String>,
    /// The digest of the game's folder that it keeps to, once it has begun.
    pub(super) rules_digest: Option<String>,
    pub(super) rules_version: u32,
    /// Present if it ended under earlier rules, and has not been reopened.
    pub(super) frozen: Option<Box<FrozenResult>>,
    pub(super) phase: Phase,
    /// Whether the organiser has let anyone see its results, which matters only for a gauntlet.
    pub(super) is_published: bool,
    /// Whether it is hosted, and it or its original began by entering every bot.
    pub is_open_to_all: bool,
    pub(super) entrants: Vec<Entrant>,
    pub(super) by_name: HashMap<Name, usize>,
    /// The entrants who are connected and not playing.
    pub(super) waiting: HashSet<usize>,
    /// The entrants who have a fixture still to be decided. A tick looks only at these.
    pub(super) with_open_fixtures: BTreeSet<usize>,
    /// The entrants who are ranked, the top seed first and late entrants last.
    pub(super) seeding: Vec<usize>,
    /// How many entrants were in `seeding` at the start.
    pub(super) starter_count: usize,
    pub(super) seed: u64,
    pub(super) fixtures: Vec<Fixture>,
    /// For each fixture, how many of the same round and table come before it and are not cancelled.
    pub(super) games_before: Vec<u32>,
    pub(super) games_at_table: HashMap<(u32, u32), u32>,
    pub(super) open_fixtures: BTreeSet<usize>,
    /// Present in a knockout, once its first games have been asked for.
    pub(super) bracket: Option<Bracket>,
    /// In a hosted tournament, the version that plays for each name.
    pub(super) versions: HashMap<Name, u32>,
    /// The plan's `kept_versions`, by name.
    pub(super) kept_versions: HashMap<Name, Option<u32>>,
    /// Whether a hosted tournament may have got a bye or a forfeit since it last looked for them.
    /// A result brings none, so most ticks need not go through the field.
    pub(super) may_have_unsettled: bool,
    /// The Unix time as of which the first `versions` were pinned.
    pub(super) versions_as_of_ms: Option<i64>,
    /// Present in a hosted tournament that has started.
    pub(super) deals: Option<Deals>,
    /// The players whose versions were handed in after the deals were disclosed.
    pub(super) late: HashSet<Name>,
    pub(super) has_deadline_passed: bool,
    /// The extensions whose holders have not yet got a version.
    pub(super) extensions: Vec<Extension>,
    /// By fixture.
    pub(super) set_aside: BTreeMap<usize, SetAside>,
    /// The aborted matches whose fixtures the organiser has decided.
    pub(super) decided_by_organiser: Vec<u64>,
    pub(super) decided: usize,
    /// The numbers of the matches that were voided.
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
    /// The players whose builds its start, or the end of an extension, waits for. It is not stored.
    pub awaited_builds: Vec<Name>,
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

impl Phase {
    pub fn is_over(self) -> bool {
        matches!(self, Self::Finished | Self::Cancelled)
    }
}

/// What a tournament asks its server to do.
#[derive(Clone)]
pub enum Action {
    /// Store the event. Events must be stored in the order of these actions.
    Log(Event),
    /// Play the match, and report back with [`Tournament::match_ended`] or
    /// [`Tournament::match_failed`].
    Play(Pairing),
    Dismiss {
        ticket: TicketId,
        reason: Dismissal,
    },
}

impl Tournament {
    /// A tournament to which no event has been applied.
    pub(super) fn empty(plan: Plan) -> Self {
        Self {
            rules: Vec::new(),
            unplayable: None,
            kept_versions: plan.kept_versions_by_name(),
            may_have_unsettled: true,
            plan,
            rules_version: RULES_VERSION,
            frozen: None,
            phase: Phase::Open,
            is_published: false,
            is_open_to_all: false,
            entrants: Vec::new(),
            by_name: HashMap::new(),
            waiting: HashSet::new(),
            with_open_fixtures: BTreeSet::new(),
            seeding: Vec::new(),
            starter_count: 0,
            seed: 0,
            fixtures: Vec::new(),
            games_before: Vec::new(),
            games_at_table: HashMap::new(),
            open_fixtures: BTreeSet::new(),
            bracket: None,
            versions: HashMap::new(),
            versions_as_of_ms: None,
            deals: None,
            late: HashSet::new(),
            has_deadline_passed: false,
            extensions: Vec::new(),
            set_aside: BTreeMap::new(),
            decided_by_organiser: Vec::new(),
            rules_digest: None,
            decided: 0,
            voided: Vec::new(),
            open_by_round: BTreeMap::new(),
            last_round: 0,
            released_round: u32::MAX,
            failures: HashMap::new(),
            stall: None,
            missed_start: None,
            awaited_builds: Vec::new(),
            actions: VecDeque::new(),
        }
    }

    pub fn poll_action(&mut self) -> Option<Action> {
        self.actions.pop_front()
    }

    pub fn seats(&self) -> usize {
        self.rules.first().map_or(0, |rules| rules.seats)
    }

    /// Whether matches may start and forfeits fall due.
    pub(super) fn is_under_way(&self) -> bool {
        self.phase == Phase::Running && !self.rules.is_empty()
    }

    pub(super) fn view(&self) -> TournamentView<'_> {
        TournamentView {
            plan: &self.plan,
            entrants: self.entrants.len(),
            seeding: &self.seeding,
            fixtures: &self.fixtures,
            last_round: self.last_round,
        }
    }

    pub(super) fn is_over(&self) -> bool {
        self.phase.is_over()
    }

    pub(super) fn is_baseline(&self, entrant: usize) -> bool {
        self.plan.baselines.contains(&self.entrants[entrant].name)
    }

    /// The entrants who are ranked, or would be if the tournament started now.
    pub(super) fn contestants(&self) -> Vec<usize> {
        if !self.seeding.is_empty() {
            return self.seeding.clone();
        }
        (0..self.entrants.len())
            .filter(|&entrant| !self.is_baseline(entrant))
            .collect()
    }

    pub(super) fn names_of(&self, entrants: &[usize]) -> Vec<Name> {
        let name = |&entrant: &usize| self.entrants[entrant].name.clone();
        entrants.iter().map(name).collect()
    }

    /// Each player's score from 0 to 1. Empty unless the fixture is decided.
    pub(super) fn scores_in(&self, fixture: &Fixture) -> Vec<(Name, f64)> {
        let marks = fixture.marks();
        marks
            .map(|(player, mark)| (self.entrants[player].name.clone(), mark.score()))
            .collect()
    }

    pub(super) fn players(&self, fixture: usize) -> &[usize] {
        &self.fixtures[fixture].matchup.players
    }

    pub(super) fn is_bye(&self, matchup: &Matchup) -> bool {
        matchup.players.len() == 1 && self.plan.format != Format::Tables
    }

    pub(super) fn is_released(&self, fixture: usize) -> bool {
        self.fixtures[fixture].matchup.round <= self.released_round
    }

    /// The round that waits for the organiser to release it, now that all earlier rounds are
    /// decided.
    pub(super) fn held_round(&self) -> Option<u32> {
        let (&first_open, _) = self.open_by_round.first_key_value()?;
        (first_open > self.released_round).then_some(first_open)
    }

    /// Restarts every entrant's wait, after a time in which nobody could be expected to be
    /// connected.
    pub fn restart_waits(&mut self, now: Instant) {
        for entrant in &mut self.entrants {
            entrant.last_seen = now;
        }
    }
}
