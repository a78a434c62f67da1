//! A tournament as the API gives it. `docs/web.md` describes the fields.

use std::collections::BTreeMap;

use matchline_protocol::Name;
use serde::Serialize;

use super::event::Mark;
use super::fixture::{Fixture, FixtureState};
use super::progress::Headline;
use super::report_query::ReportQuery;
use super::results::BracketPlace;
use super::scoreboard::{FieldTotals, Scoreboard, StandingReport};
use super::standings::rounded;
use super::state::{Phase, Tournament};
use crate::games::Verdict;

/// Nobody would choose from a longer list of names.
const MOST_NAMES_LISTED: usize = 500;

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
    /// How many rows come before those of `standings`.
    pub(super) standings_from: usize,
    pub(super) totals: FieldTotals,
    /// The row of the query's `player`.
    pub(super) entrant: Option<StandingReport>,
    /// Of all rows, unless they are too many.
    pub(super) entrant_names: Option<Vec<Name>>,
    pub(super) champion: Option<Name>,
    pub(super) champion_withdrawn: bool,
    /// The second, if only the seed puts the champion ahead of it.
    pub(super) champion_level_with: Option<Name>,
    /// How many played matches the query's `before` leaves out.
    held_back: usize,
    /// The first round that has something left to decide, or else the last.
    current_round: u32,
    /// How many rounds have fixtures.
    paired_rounds: u32,
    pub(super) voided: &'a [u64],
    /// The aborted matches whose fixtures the organiser has decided.
    pub(super) decided_by_organiser: Vec<u64>,
    /// With a page of the standings, this and `versions` have only its names and the `player`.
    pub(super) presence: BTreeMap<&'a str, &'static str>,
    /// In a hosted tournament, the version that plays for each name.
    pub(super) versions: BTreeMap<&'a str, u32>,
    /// Empty, except in a knockout that has started.
    bracket: Vec<TieReport<'a>>,
    pub(super) fixtures: Vec<FixtureReport<'a>>,
    /// Where the next page of fixtures begins, if there is one.
    pub(super) next: Option<usize>,
}

#[derive(Serialize)]
struct TieReport<'a> {
    round: u32,
    table: u32,
    players: [Option<&'a Name>; 2],
    points: [f64; 2],
    withdrawn: [bool; 2],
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

#[derive(Serialize)]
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

impl Tournament {
    pub fn report(&self, query: &ReportQuery) -> TournamentReport<'_> {
        self.report_from(&self.scoreboard(query.before), query)
    }

    pub(super) fn report_from(
        &self,
        board: &Scoreboard,
        query: &ReportQuery,
    ) -> TournamentReport<'_> {
        let rows = query.standings_range(board.standings.len());
        let standings = &board.standings[rows.clone()];
        let player = query.player.as_ref().and_then(|name| self.find(name).ok());
        let shown: Vec<_> = if query.standings_limit.is_some() {
            let of_rows = standings.iter().map(|row| self.by_name[&row.standing.name]);
            of_rows.chain(player).map(|it| &self.entrants[it]).collect()
        } else {
            self.entrants.iter().collect()
        };
        let presence = shown
            .iter()
            .map(|&entrant| (entrant.name.as_str(), self.attendance_of(entrant).label()));
        let versions = shown.iter().filter_map(|entrant| {
            let (name, &version) = self.versions.get_key_value(&entrant.name)?;
            Some((name.as_str(), version))
        });
        let names = board.standings.iter().map(|row| row.standing.name.clone());
        let is_settled = self.phase == Phase::Finished && board.held_back == 0;
        let champion = self.leader(board).filter(|_| is_settled);
        let level_with = match &board.standings[..] {
            [first, second, ..] if first.standing.tied && champion.is_some() => Some(second),
            _ => None,
        };
        let ties = query.ties_of(&board.places).into_iter();
        let (fixtures, next) = self.page_of_fixtures(board, query, player);
        TournamentReport {
            headline: self.headline(),
            ranking: self.ranking(),
            relative_points: board.averages.applies(),
            adjusts_unplayed: board
                .oppositions
                .as_ref()
                .is_some_and(|it| it.adjusts_unplayed),
            matches_a_pairing: self.plan.games_per_pairing(),
            keeps_versions: !self.plan.kept_versions.is_empty(),
            awaits_workers: false,
            standings: standings.to_vec(),
            standings_from: rows.start,
            totals: board.totals,
            entrant: player.and_then(|player| board.row_of(player)).cloned(),
            entrant_names: (names.len() <= MOST_NAMES_LISTED).then(|| names.collect()),
            champion_withdrawn: champion
                .as_ref()
                .is_some_and(|name| self.is_withdrawn(name)),
            champion_level_with: level_with.map(|row| row.standing.name.clone()),
            champion,
            held_back: board.held_back,
            current_round: board.current_round,
            paired_rounds: self.last_round,
            voided: &self.voided,
            decided_by_organiser: self.decided_by_organiser.clone(),
            presence: presence.collect(),
            versions: versions.collect(),
            bracket: ties.map(|place| self.describe_tie(place)).collect(),
            fixtures,
            next,
        }
    }

    /// Also returns where the next page begins. `player` is the query's, if it has entered.
    fn page_of_fixtures(
        &self,
        board: &Scoreboard,
        query: &ReportQuery,
        player: Option<usize>,
    ) -> (Vec<FixtureReport<'_>>, Option<usize>) {
        let is_wanted = |Fixture { matchup, .. }: &&Fixture| {
            let has_player = || player.is_some_and(|player| matchup.players.contains(&player));
            query.keeps_round(matchup.round) && (query.player.is_none() || has_player())
        };
        let fixtures = board.known_fixtures.as_ref().unwrap_or(&self.fixtures);
        let mut wanted = fixtures.iter().filter(is_wanted).skip(query.from);
        let limit = query.limit();
        let page = wanted
            .by_ref()
            .take(limit)
            .filter_map(|fixture| self.describe_fixture(fixture, board))
            .collect();
        (page, wanted.next().map(|_| query.from + limit))
    }

    /// The winner of a knockout's final. In other formats it is the first in the standings, unless
    /// it has only forfeits.
    fn leader(&self, board: &Scoreboard) -> Option<Name> {
        if let Some(last) = board.places.last() {
            return last.winner.map(|winner| self.entrants[winner].name.clone());
        }
        let first = board.standings.first().filter(|row| row.took_part);
        first.map(|row| row.standing.name.clone())
    }

    fn describe_tie(&self, place: &BracketPlace) -> TieReport<'_> {
        let name = |entrant: Option<usize>| entrant.map(|entrant| &self.entrants[entrant].name);
        TieReport {
            round: place.round,
            table: place.table,
            players: place.players.map(name),
            points: place.points,
            withdrawn: place
                .players
                .map(|it| it.is_some_and(|it| self.entrants[it].withdrawn)),
            bye: place.is_bye,
            decided: place.is_decided,
            winner: name(place.winner),
        }
    }

    /// `None` for a cancelled fixture, which is not shown.
    fn describe_fixture(&self, fixture: &Fixture, board: &Scoreboard) -> Option<FixtureReport<'_>> {
        let state = match fixture.state {
            FixtureState::Pending => "pending",
            FixtureState::Playing => "playing",
            FixtureState::Decided { .. } => "decided",
            FixtureState::SetAside => "set-aside",
            FixtureState::Cancelled => return None,
        };
        let name = |&entrant: &usize| &self.entrants[entrant].name;
        let marks = || fixture.marks().map(|(_, mark)| mark);
        let opposition =
            |(player, mark)| Some(board.oppositions.as_ref()?.of(fixture, player, mark));
        Some(FixtureReport {
            round: fixture.matchup.round,
            table: fixture.matchup.table,
            players: fixture.matchup.players.iter().map(name).collect(),
            state,
            match_id: fixture.played_as(),
            scores: marks().map(Mark::score).collect(),
            points: marks()
                .map(|mark| rounded(board.averages.points(mark)))
                .collect(),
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
