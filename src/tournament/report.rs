//! A tournament as the API gives it. `docs/web.md` describes the fields.

use std::borrow::Cow;
use std::collections::BTreeMap;

use matchline_protocol::Name;
use serde::{Deserialize, Serialize};

use super::event::{Mark, Matchup};
use super::fixture::{Fixture, FixtureState, TournamentView};
use super::knockout;
use super::plan::Format;
use super::progress::Headline;
use super::results::{BracketPlace, Standing};
use super::standings::{SideAverages, rounded};
use super::state::{Phase, Tournament};
use super::tie_breaks::Oppositions;
use crate::games::Verdict;

const MOST_FIXTURES_IN_A_PAGE: usize = 1000;

/// Which fixtures a report lists, and which results it counts.
#[derive(Debug, Default, Deserialize)]
pub struct ReportQuery {
    #[serde(default)]
    pub from: usize,
    pub limit: Option<usize>,
    pub first_round: Option<u32>,
    pub last_round: Option<u32>,
    pub player: Option<Name>,
    /// Holds back the results of this match and of those that began after it.
    pub before: Option<u64>,
}

/// Everything about a tournament, with one page of its fixtures.
#[derive(Serialize)]
pub struct TournamentReport<'a> {
    #[serde(flatten)]
    pub(super) headline: Headline,
    /// What the standings are ordered by.
    ranking: String,
    /// Whether a match's points are its score less the average of its side.
    relative_points: bool,
    /// Whether a match that was not played counts as one against the entrant's own points.
    adjusts_unplayed: bool,
    /// What the sum of an entrant's oppositions is divided by, for Buchholz.
    matches_a_pairing: u32,
    /// Whether it is a clone that plays the original's versions, and so takes no hand-ins.
    keeps_versions: bool,
    /// Whether the server has too few slots for its next match. Only the server can fill it in.
    pub awaits_workers: bool,
    pub(super) standings: Vec<StandingReport>,
    pub(super) champion: Option<Name>,
    /// How many played matches the query's `before` leaves out.
    held_back: usize,
    /// The first round that has something left to decide, or else the last.
    current_round: u32,
    /// How many rounds have fixtures.
    paired_rounds: u32,
    pub(super) voided: &'a [u64],
    /// The aborted matches whose fixtures the organiser has decided.
    pub(super) decided_by_organiser: Vec<u64>,
    pub(super) presence: BTreeMap<String, &'static str>,
    /// In a hosted tournament, the version that plays for each name.
    pub(super) versions: BTreeMap<&'a str, u32>,
    /// Empty, except in a knockout that has started.
    bracket: Vec<TieReport<'a>>,
    pub(super) fixtures: Vec<FixtureReport<'a>>,
    /// Where the next page of fixtures begins, if there is one.
    pub(super) next: Option<usize>,
}

#[derive(Serialize)]
pub(super) struct StandingReport {
    #[serde(flatten)]
    pub standing: Standing,
    /// Counted from 1, and absent before the start.
    seed: Option<usize>,
    /// How many of its walkovers were byes.
    byes: u32,
    took_part: bool,
}

#[derive(Serialize)]
struct TieReport<'a> {
    round: u32,
    table: u32,
    players: [Option<&'a Name>; 2],
    points: [f64; 2],
    bye: bool,
    decided: bool,
    winner: Option<&'a Name>,
}

/// The lists from `scores` on have an entry for each player, once the fixture is decided.
#[derive(Serialize)]
pub(super) struct FixtureReport<'a> {
    round: u32,
    table: u32,
    players: Vec<&'a Name>,
    state: &'static str,
    #[serde(rename = "match")]
    match_id: Option<u64>,
    scores: Vec<f64>,
    /// What the fixture adds to each player's points in the standings.
    points: Vec<f64>,
    outcomes: Vec<FixtureOutcome>,
    /// What it adds to the tie-breaks. Empty in a format that has none.
    oppositions: Vec<f64>,
}

#[derive(PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
enum FixtureOutcome {
    Win,
    Draw,
    Loss,
    Bye,
    Walkover,
    Forfeit,
    SatOut,
}

impl ReportQuery {
    fn limit(&self) -> usize {
        let asked = self.limit.unwrap_or(MOST_FIXTURES_IN_A_PAGE);
        asked.clamp(1, MOST_FIXTURES_IN_A_PAGE)
    }

    fn keeps_round(&self, round: u32) -> bool {
        self.first_round.is_none_or(|first| round >= first)
            && self.last_round.is_none_or(|last| round <= last)
    }
}

impl Tournament {
    pub fn report(&self, query: &ReportQuery) -> TournamentReport<'_> {
        let fixtures = self.fixtures_known_to(query);
        let view = TournamentView {
            fixtures: &fixtures,
            ..self.view()
        };
        let averages = SideAverages::of(view);
        let standings = self.describe_standings(view);
        let headline = self.headline();
        let mut points = vec![0.0; self.entrants.len()];
        for StandingReport { standing, .. } in &standings {
            points[self.by_name[&standing.name]] = standing.points;
        }
        let oppositions = Oppositions::new(view, &points, headline.rules_version);
        let places = if let Some(frozen) = &self.frozen {
            frozen.bracket.clone()
        } else if self.plan.format == Format::Knockout {
            knockout::places(view)
        } else {
            Vec::new()
        };
        let held_back = self.held_back_by(query).count();
        let is_settled = self.phase == Phase::Finished && held_back == 0;
        let open_rounds = fixtures
            .iter()
            .filter(|fixture| fixture.is_open())
            .map(|fixture| fixture.matchup.round);

        let is_wanted = |fixture: &&Fixture| self.is_listed(fixture, query);
        let mut wanted = fixtures.iter().filter(is_wanted).skip(query.from);
        let limit = query.limit();
        let page = wanted
            .by_ref()
            .take(limit)
            .filter_map(|fixture| self.describe_fixture(fixture, &averages, oppositions.as_ref()))
            .collect();
        let presence = self
            .attendance()
            .into_iter()
            .map(|(name, attendance)| (name.to_string(), attendance.label()));
        let versions = self
            .versions
            .iter()
            .map(|(name, &version)| (name.as_str(), version));
        let bracket = places.iter().map(|place| self.describe_tie(place));
        TournamentReport {
            headline,
            ranking: self.ranking(),
            relative_points: averages.applies(),
            adjusts_unplayed: oppositions.is_some_and(|it| it.adjusts_unplayed),
            matches_a_pairing: self.plan.games_per_pairing(),
            keeps_versions: !self.plan.kept_versions.is_empty(),
            awaits_workers: false,
            champion: self.leader(&standings, &places).filter(|_| is_settled),
            standings,
            held_back,
            current_round: open_rounds.min().unwrap_or(self.last_round),
            paired_rounds: self.last_round,
            voided: &self.voided,
            decided_by_organiser: self.decided_by_organiser.clone(),
            presence: presence.collect(),
            versions: versions.collect(),
            bracket: bracket.collect(),
            fixtures: page,
            next: wanted.next().map(|_| query.from + limit),
        }
    }

    fn is_listed(&self, fixture: &Fixture, query: &ReportQuery) -> bool {
        let Matchup { round, players, .. } = &fixture.matchup;
        let is_in_fixture = |name: &Name| {
            players
                .iter()
                .any(|&player| self.entrants[player].name == *name)
        };
        query.keeps_round(*round) && query.player.as_ref().is_none_or(is_in_fixture)
    }

    fn held_back_by(&self, query: &ReportQuery) -> impl Iterator<Item = &Fixture> {
        self.fixtures
            .iter()
            .filter(|fixture| self.holds_back(fixture, query))
    }

    /// Frozen standings count every match, so they hold none back.
    fn holds_back(&self, fixture: &Fixture, query: &ReportQuery) -> bool {
        match (fixture.played_as(), query.before) {
            (Some(id), Some(before)) => id >= before && self.frozen.is_none(),
            _ => false,
        }
    }

    /// The fixtures, with those that are held back shown as pending. So are the byes and forfeits
    /// of later rounds, which could give the hidden results away.
    fn fixtures_known_to(&self, query: &ReportQuery) -> Cow<'_, [Fixture]> {
        let held_back = self.held_back_by(query);
        let Some(round) = held_back.map(|fixture| fixture.matchup.round).min() else {
            return Cow::Borrowed(&self.fixtures);
        };
        let mut fixtures = self.fixtures.clone();
        for fixture in fixtures.iter_mut().filter(|fixture| fixture.is_decided()) {
            if self.holds_back(fixture, query)
                || (!fixture.was_played() && fixture.matchup.round > round)
            {
                fixture.state = FixtureState::Pending;
            }
        }
        Cow::Owned(fixtures)
    }

    /// The winner of a knockout's final. In other formats it is the first in the standings, unless
    /// it has only forfeits.
    fn leader(&self, standings: &[StandingReport], places: &[BracketPlace]) -> Option<Name> {
        if let Some(last) = places.last() {
            return last.winner.map(|winner| self.entrants[winner].name.clone());
        }
        standings
            .first()
            .filter(|row| row.took_part)
            .map(|row| row.standing.name.clone())
    }

    fn describe_standings(&self, view: TournamentView<'_>) -> Vec<StandingReport> {
        let mut byes = vec![0; self.entrants.len()];
        for fixture in view.fixtures {
            for (player, mark) in fixture.marks() {
                byes[player] += u32::from(self.outcome(fixture, mark) == FixtureOutcome::Bye);
            }
        }
        let mut seeds = vec![None; self.entrants.len()];
        for (seed, &entrant) in (1..).zip(&self.seeding) {
            seeds[entrant] = Some(seed);
        }
        let describe = |standing: Standing| {
            let entrant = self.by_name[&standing.name];
            StandingReport {
                seed: seeds[entrant],
                byes: byes[entrant],
                took_part: self.took_part(&standing),
                standing,
            }
        };
        self.standings_in(view).into_iter().map(describe).collect()
    }

    fn describe_tie(&self, place: &BracketPlace) -> TieReport<'_> {
        let name = |entrant: Option<usize>| entrant.map(|entrant| &self.entrants[entrant].name);
        TieReport {
            round: place.round,
            table: place.table,
            players: place.players.map(name),
            points: place.points,
            bye: place.is_bye,
            decided: place.is_decided,
            winner: name(place.winner),
        }
    }

    /// `None` for a cancelled fixture, which is not shown.
    fn describe_fixture(
        &self,
        fixture: &Fixture,
        averages: &SideAverages<'_>,
        oppositions: Option<&Oppositions>,
    ) -> Option<FixtureReport<'_>> {
        let state = match fixture.state {
            FixtureState::Pending => "pending",
            FixtureState::Playing => "playing",
            FixtureState::Decided { .. } => "decided",
            FixtureState::SetAside => "set-aside",
            FixtureState::Cancelled => return None,
        };
        let name = |&entrant: &usize| &self.entrants[entrant].name;
        let marks = || fixture.marks().map(|(_, mark)| mark);
        let opposition = |(player, mark)| Some(oppositions?.of(fixture, player, mark));
        Some(FixtureReport {
            round: fixture.matchup.round,
            table: fixture.matchup.table,
            players: fixture.matchup.players.iter().map(name).collect(),
            state,
            match_id: fixture.played_as(),
            scores: marks().map(Mark::score).collect(),
            points: marks().map(|mark| rounded(averages.points(mark))).collect(),
            outcomes: marks().map(|mark| self.outcome(fixture, mark)).collect(),
            oppositions: fixture.marks().filter_map(opposition).collect(),
        })
    }

    fn outcome(&self, fixture: &Fixture, mark: &Mark) -> FixtureOutcome {
        match mark {
            Mark::Played { result, .. } => match result {
                Verdict::Win => FixtureOutcome::Win,
                Verdict::Loss => FixtureOutcome::Loss,
                Verdict::Draw | Verdict::Aborted => FixtureOutcome::Draw,
            },
            Mark::Walkover if self.is_bye(&fixture.matchup) => FixtureOutcome::Bye,
            Mark::Walkover => FixtureOutcome::Walkover,
            Mark::Forfeit if fixture.matchup.sits_out => FixtureOutcome::SatOut,
            Mark::Forfeit => FixtureOutcome::Forfeit,
        }
    }
}
