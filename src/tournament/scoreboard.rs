//! The part of a report that takes all the results to work out, and that its pages share.

use std::borrow::Cow;
use std::collections::HashMap;

use serde::Serialize;

use super::event::Mark;
use super::fixture::{Fixture, FixtureState, TournamentView};
use super::knockout;
use super::plan::Format;
use super::progress::Attendance;
use super::results::{BracketPlace, Standing};
use super::standings::SideAverages;
use super::state::Tournament;
use super::tie_breaks::Oppositions;

pub(super) struct Scoreboard {
    /// `None` if no result is held back, so that they are the tournament's own.
    pub known_fixtures: Option<Vec<Fixture>>,
    /// How many played matches it leaves out.
    pub held_back: usize,
    pub averages: SideAverages,
    pub oppositions: Option<Oppositions>,
    pub standings: Vec<StandingReport>,
    /// For each entrant, its index in `standings`.
    row_of: Vec<Option<usize>>,
    pub totals: FieldTotals,
    pub places: Vec<BracketPlace>,
    pub current_round: u32,
}

#[derive(Clone, Serialize)]
pub(super) struct StandingReport {
    #[serde(flatten)]
    pub standing: Standing,
    /// Counted from 1, and absent before the start.
    seed: Option<usize>,
    /// How many of its walkovers were byes.
    byes: u32,
    pub took_part: bool,
    /// Whether another entrant has as many points.
    pub shares_points: bool,
}

/// Sums over all rows of the standings, for a reader who has only a page of them.
#[derive(Clone, Copy, Default, Serialize)]
pub(super) struct FieldTotals {
    rows: usize,
    played: u32,
    byes: u32,
    walkovers: u32,
    forfeits: u32,
    tied: usize,
    fresh_deals: usize,
    /// How many have the presence `entered`.
    entered: usize,
}

impl Scoreboard {
    pub fn row_of(&self, entrant: usize) -> Option<&StandingReport> {
        Some(&self.standings[self.row_of[entrant]?])
    }
}

impl Tournament {
    /// It holds back the results of the match `before`, and of those that began after it.
    pub(super) fn scoreboard(&self, before: Option<u64>) -> Scoreboard {
        let fixtures = self.fixtures_known_before(before);
        let view = TournamentView {
            fixtures: &fixtures,
            ..self.view()
        };
        let standings = self.describe_standings(view);
        let mut points = vec![0.0; self.entrants.len()];
        let mut row_of = vec![None; self.entrants.len()];
        for (row, StandingReport { standing, .. }) in standings.iter().enumerate() {
            let entrant = self.by_name[&standing.name];
            points[entrant] = standing.points;
            row_of[entrant] = Some(row);
        }
        let places = if let Some(frozen) = &self.frozen {
            frozen.bracket.clone()
        } else if self.plan.format == Format::Knockout {
            knockout::places(view)
        } else {
            Vec::new()
        };
        let open_rounds = fixtures
            .iter()
            .filter(|fixture| fixture.is_open())
            .map(|fixture| fixture.matchup.round);
        Scoreboard {
            held_back: self.held_back(before).count(),
            averages: SideAverages::of(view),
            oppositions: Oppositions::new(view, &points, self.headline().rules_version),
            totals: self.totals_of(&standings),
            standings,
            row_of,
            places,
            current_round: open_rounds.min().unwrap_or(self.last_round),
            known_fixtures: match fixtures {
                Cow::Owned(fixtures) => Some(fixtures),
                Cow::Borrowed(_) => None,
            },
        }
    }

    pub(super) fn totals_of(&self, rows: &[StandingReport]) -> FieldTotals {
        let mut totals = FieldTotals::default();
        for StandingReport { standing, byes, .. } in rows {
            let entrant = &self.entrants[self.by_name[&standing.name]];
            totals.rows += 1;
            totals.played += standing.played;
            totals.byes += byes;
            totals.walkovers += standing.walkovers;
            totals.forfeits += standing.forfeits;
            totals.tied += usize::from(standing.tied);
            totals.fresh_deals += usize::from(standing.fresh_deals);
            totals.entered += usize::from(self.attendance_of(entrant) == Attendance::Entered);
        }
        totals
    }

    pub(super) fn held_back(&self, before: Option<u64>) -> impl Iterator<Item = &Fixture> {
        self.fixtures
            .iter()
            .filter(move |fixture| self.holds_back(fixture, before))
    }

    /// Frozen standings count every match, so they hold none back.
    fn holds_back(&self, fixture: &Fixture, before: Option<u64>) -> bool {
        match (fixture.played_as(), before) {
            (Some(id), Some(before)) => id >= before && self.frozen.is_none(),
            _ => false,
        }
    }

    /// The fixtures, with those that are held back shown as pending. So are the byes and forfeits
    /// of later rounds, which could give the hidden results away.
    fn fixtures_known_before(&self, before: Option<u64>) -> Cow<'_, [Fixture]> {
        let held_back = self.held_back(before);
        let Some(round) = held_back.map(|fixture| fixture.matchup.round).min() else {
            return Cow::Borrowed(&self.fixtures);
        };
        let mut fixtures = self.fixtures.clone();
        for fixture in fixtures.iter_mut().filter(|fixture| fixture.is_decided()) {
            if self.holds_back(fixture, before)
                || (!fixture.was_played() && fixture.matchup.round > round)
            {
                fixture.state = FixtureState::Pending;
            }
        }
        Cow::Owned(fixtures)
    }

    fn describe_standings(&self, view: TournamentView<'_>) -> Vec<StandingReport> {
        let mut byes = vec![0; self.entrants.len()];
        for fixture in view.fixtures.iter().filter(|it| self.is_bye(&it.matchup)) {
            for (player, mark) in fixture.marks() {
                byes[player] += u32::from(*mark == Mark::Walkover);
            }
        }
        let mut seeds = vec![None; self.entrants.len()];
        for (seed, &entrant) in (1..).zip(&self.seeding) {
            seeds[entrant] = Some(seed);
        }
        let standings = self.standings_in(view);
        let mut rows_by_points = HashMap::<u64, usize>::new();
        for standing in &standings {
            *rows_by_points.entry(standing.points.to_bits()).or_default() += 1;
        }
        let describe = |standing: Standing| {
            let entrant = self.by_name[&standing.name];
            StandingReport {
                seed: seeds[entrant],
                byes: byes[entrant],
                took_part: self.took_part(&standing),
                shares_points: rows_by_points[&standing.points.to_bits()] > 1,
                standing,
            }
        };
        standings.into_iter().map(describe).collect()
    }
}
