//! A tournament as the API gives it. `docs/web.md` describes the fields.

use std::borrow::Cow;
use std::collections::BTreeMap;

use matchline_protocol::Name;
use serde::{Deserialize, Serialize};

use super::event::Mark;
use super::fixture::{Field, Fixture, FixtureState};
use super::knockout;
use super::plan::Format;
use super::progress::Headline;
use super::results::{BracketPlace, Standing};
use super::standings::{Par, rounded};
use super::state::{Phase, Tournament};
use crate::games::Verdict;

const MOST_FIXTURES: usize = 1000;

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
pub struct Report<'a> {
    #[serde(flatten)]
    headline: Headline,
    /// What the standings are ordered by.
    ranking: String,
    /// Whether a match's points are its score less the average of its side.
    relative_points: bool,
    standings: Vec<StandingReport>,
    champion: Option<Name>,
    /// How many played matches the query's `before` leaves out.
    held_back: usize,
    /// The first round that has something left to decide, or else the last.
    current_round: u32,
    /// How many rounds have fixtures.
    paired_rounds: u32,
    voided: &'a [u64],
    presence: BTreeMap<String, &'static str>,
    /// In a hosted tournament, the version that plays for each name.
    versions: BTreeMap<&'a str, u32>,
    /// Empty, except in a knockout that has started.
    bracket: Vec<TieReport<'a>>,
    fixtures: Vec<FixtureReport<'a>>,
    /// Where the next page of fixtures begins, if there is one.
    next: Option<usize>,
}

#[derive(Serialize)]
struct StandingReport {
    #[serde(flatten)]
    standing: Standing,
    /// From 1. There is none before the start.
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

/// `scores`, `points` and `outcomes` have an entry for each player, once the fixture is decided.
#[derive(Serialize)]
struct FixtureReport<'a> {
    round: u32,
    table: u32,
    players: Vec<&'a Name>,
    state: &'static str,
    #[serde(rename = "match")]
    match_id: Option<u64>,
    scores: Vec<f64>,
    /// What it adds to the standings.
    points: Vec<f64>,
    outcomes: Vec<FixtureOutcome>,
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
    fn keeps_round(&self, round: u32) -> bool {
        (self.first_round.unwrap_or(0)..=self.last_round.unwrap_or(u32::MAX)).contains(&round)
    }
}

impl Tournament {
    pub fn report(&self, query: &ReportQuery) -> Report<'_> {
        let fixtures = self.fixtures_known_to(query);
        let field = Field {
            fixtures: &fixtures,
            ..self.field()
        };
        let par = Par::of(field);
        let standings = self.describe_standings(field);
        let places = if let Some(frozen) = &self.frozen {
            frozen.bracket.clone()
        } else if self.plan.format == Format::Knockout {
            knockout::places(field)
        } else {
            Vec::new()
        };
        let held_back = self
            .fixtures
            .iter()
            .filter(|fixture| self.holds_back(fixture, query))
            .count();
        let is_settled = self.phase == Phase::Finished && held_back == 0;
        let open_rounds = fixtures
            .iter()
            .filter(|fixture| fixture.is_open())
            .map(|fixture| fixture.matchup.round);

        let has_player = |fixture: &Fixture| {
            let is_in = |name: &Name| {
                fixture
                    .matchup
                    .players
                    .iter()
                    .any(|&player| self.entrants[player].name == *name)
            };
            query.player.as_ref().is_none_or(is_in)
        };
        let is_wanted =
            |fixture: &&Fixture| query.keeps_round(fixture.matchup.round) && has_player(fixture);
        let mut wanted = fixtures.iter().filter(is_wanted).skip(query.from);
        let limit = query.limit.unwrap_or(MOST_FIXTURES).clamp(1, MOST_FIXTURES);
        let page = wanted
            .by_ref()
            .take(limit)
            .filter_map(|fixture| self.describe_fixture(fixture, &par))
            .collect();
        Report {
            headline: self.headline(),
            ranking: self.ranking(),
            relative_points: par.applies(),
            champion: self.leader(&standings, &places).filter(|_| is_settled),
            standings,
            held_back,
            current_round: open_rounds.min().unwrap_or(self.last_round),
            paired_rounds: self.last_round,
            voided: &self.voided,
            presence: self
                .attendance()
                .into_iter()
                .map(|(name, attendance)| (name.to_string(), attendance.label()))
                .collect(),
            versions: self
                .versions
                .iter()
                .map(|(name, &version)| (name.as_str(), version))
                .collect(),
            bracket: places
                .iter()
                .map(|place| self.describe_tie(place))
                .collect(),
            fixtures: page,
            next: wanted.next().map(|_| query.from + limit),
        }
    }

    /// Frozen standings count every match, so they hold none back.
    fn holds_back(&self, fixture: &Fixture, query: &ReportQuery) -> bool {
        match (fixture.played_as(), query.before) {
            (Some(id), Some(before)) => id >= before && self.frozen.is_none(),
            _ => false,
        }
    }

    /// Matches that are held back are pending. So are the byes and forfeits of later rounds, which
    /// may follow from them.
    fn fixtures_known_to(&self, query: &ReportQuery) -> Cow<'_, [Fixture]> {
        let held_back = self
            .fixtures
            .iter()
            .filter(|fixture| self.holds_back(fixture, query));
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

    fn describe_standings(&self, field: Field<'_>) -> Vec<StandingReport> {
        let mut byes = vec![0; self.entrants.len()];
        for fixture in field.fixtures {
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
        self.standings_in(field).into_iter().map(describe).collect()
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
    fn describe_fixture(&self, fixture: &Fixture, par: &Par<'_>) -> Option<FixtureReport<'_>> {
        let state = match fixture.state {
            FixtureState::Pending => "pending",
            FixtureState::Playing => "playing",
            FixtureState::Decided { .. } => "decided",
            FixtureState::Cancelled => return None,
        };
        Some(FixtureReport {
            round: fixture.matchup.round,
            table: fixture.matchup.table,
            players: fixture
                .matchup
                .players
                .iter()
                .map(|&entrant| &self.entrants[entrant].name)
                .collect(),
            state,
            match_id: fixture.played_as(),
            scores: fixture.marks().map(|(_, mark)| mark.score()).collect(),
            points: fixture
                .marks()
                .map(|(_, mark)| rounded(par.points(mark)))
                .collect(),
            outcomes: fixture
                .marks()
                .map(|(_, mark)| self.outcome(fixture, mark))
                .collect(),
        })
    }

    fn outcome(&self, fixture: &Fixture, mark: &Mark) -> FixtureOutcome {
        match mark {
            Mark::Played {
                result: Verdict::Win,
                ..
            } => FixtureOutcome::Win,
            Mark::Played {
                result: Verdict::Loss,
                ..
            } => FixtureOutcome::Loss,
            Mark::Played {
                result: Verdict::Draw | Verdict::Aborted,
                ..
            } => FixtureOutcome::Draw,
            Mark::Walkover if self.is_bye(&fixture.matchup) => FixtureOutcome::Bye,
            Mark::Walkover => FixtureOutcome::Walkover,
            Mark::Forfeit if fixture.matchup.sits_out => FixtureOutcome::SatOut,
            Mark::Forfeit => FixtureOutcome::Forfeit,
        }
    }
}
