//! The matches of a tournament, as the formats see them.

use super::event::{Mark, Matchup};
use super::plan::Plan;

/// The part of a tournament from which pairings and standings are worked out.
#[derive(Clone, Copy)]
pub struct TournamentView<'a> {
    pub plan: &'a Plan,
    /// How many entered, including any who withdrew before the start.
    pub entrants: usize,
    /// The entrants who are ranked, the top seed first.
    pub seeding: &'a [usize],
    pub fixtures: &'a [Fixture],
    /// The highest round that has a fixture.
    pub last_round: u32,
}

#[derive(Clone)]
pub struct Fixture {
    pub matchup: Matchup,
    pub state: FixtureState,
}

#[derive(Clone, PartialEq)]
pub enum FixtureState {
    Pending,
    Playing,
    Decided {
        /// `None` for a bye or a forfeit.
        match_id: Option<u64>,
        /// One for each player of the matchup.
        marks: Vec<Mark>,
    },
    /// It waits for the organiser's decision, and holds up only what depends on its result.
    SetAside,
    /// The fixture followed from a result that was voided.
    Cancelled,
}

impl TournamentView<'_> {
    /// The games of one pairing, with the seats alternating.
    pub fn duel(&self, round: u32, table: u32, pair: &[usize]) -> Vec<Matchup> {
        let matchup = |game: u32| {
            let mut players = pair.to_vec();
            players.rotate_left(game as usize % pair.len());
            Matchup {
                round,
                table,
                players,
                sits_out: false,
            }
        };
        (0..self.plan.games_per_pairing()).map(matchup).collect()
    }

    /// For each entrant, how many more times it has the first seat than the second, in the fixtures
    /// for which `counts` is true.
    pub fn first_moves(&self, counts: impl Fn(&Fixture) -> bool) -> Vec<i32> {
        let mut first_moves = vec![0; self.entrants];
        for fixture in self.fixtures {
            if let [first, second] = fixture.matchup.players[..]
                && counts(fixture)
            {
                first_moves[first] += 1;
                first_moves[second] -= 1;
            }
        }
        first_moves
    }
}

impl Fixture {
    pub fn is_open(&self) -> bool {
        matches!(self.state, FixtureState::Pending | FixtureState::Playing)
    }

    pub fn is_decided(&self) -> bool {
        matches!(self.state, FixtureState::Decided { .. })
    }

    pub fn was_played(&self) -> bool {
        self.played_as().is_some()
    }

    /// The number of the match that decided it.
    pub fn played_as(&self) -> Option<u64> {
        match self.state {
            FixtureState::Decided { match_id, .. } => match_id,
            _ => None,
        }
    }

    /// Each player with its mark, once it is decided.
    pub fn marks(&self) -> impl Iterator<Item = (usize, &Mark)> {
        let marks = match &self.state {
            FixtureState::Decided { marks, .. } => marks.as_slice(),
            _ => &[],
        };
        self.matchup.players.iter().copied().zip(marks)
    }
}
