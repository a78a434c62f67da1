//! A seeded bracket. A tie can start as soon as the two before it are decided.

use std::collections::{BTreeSet, HashMap};

use super::event::{Mark, Matchup};
use super::fixture::{Fixture, FixtureState, TournamentView};
use super::results::BracketPlace;

/// A level tie gets this many single games more, and then goes to the higher seed.
pub const EXTRA_GAMES: usize = 2;

/// Who comes out of a part of the bracket.
#[derive(Clone, Copy, PartialEq)]
enum Qualifier {
    Entrant(SeededEntrant),
    Nobody,
    NotKnown,
}

#[derive(Clone, Copy, PartialEq)]
struct SeededEntrant {
    seed: usize,
    /// How many more times it has moved first than second in the rounds so far.
    first_moves: i32,
}

/// Ordered by round first, so that a tie is judged after those that lead to it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct TieId {
    round: u32,
    table: u32,
}

impl TieId {
    fn of(matchup: &Matchup) -> Self {
        Self {
            round: matchup.round,
            table: matchup.table,
        }
    }

    /// The tie that this one's winner plays next.
    fn next(self) -> Self {
        Self {
            round: self.round + 1,
            table: self.table / 2,
        }
    }
}

/// The state of every tie. It is kept between results, so that a result costs only the work of
/// judging its own tie.
#[derive(Clone)]
pub struct Bracket {
    /// The seeds in bracket order, and then for each round who has come out of its ties.
    qualifiers: Vec<Vec<Qualifier>>,
    /// The fixtures of each tie.
    games: HashMap<TieId, BTreeSet<usize>>,
    /// The ties that are to be judged again.
    stale: BTreeSet<TieId>,
}

/// Every tie, round by round.
pub fn places(view: TournamentView<'_>) -> Vec<BracketPlace> {
    let mut bracket = Bracket::of(view);
    bracket.next_games(view);
    let place = |id: TieId| {
        let winner = bracket.qualifiers[id.round as usize][id.table as usize];
        bracket.tie(view, id).place(winner)
    };
    bracket.ties().map(place).collect()
}

/// For each entrant, how many rounds it has come through.
pub fn rounds_won(view: TournamentView<'_>) -> Vec<u32> {
    let mut rounds_won = vec![0; view.entrants];
    for place in places(view) {
        if let Some(winner) = place.winner {
            rounds_won[winner] = place.round;
        }
    }
    rounds_won
}

/// The fixtures that exist only because of how this one ended.
pub fn dependents(view: TournamentView<'_>, fixture: usize) -> Vec<usize> {
    let voided = &view.fixtures[fixture].matchup;
    let is_on_its_path = |&index: &usize| {
        let Fixture { matchup, state } = &view.fixtures[index];
        *state != FixtureState::Cancelled
            && matchup.round >= voided.round
            && matchup.table == voided.table >> (matchup.round - voided.round)
    };
    // The tie's own regular games come first on the path, and do not depend on each other.
    let path = (0..view.fixtures.len())
        .filter(is_on_its_path)
        .skip(view.plan.games_per_pairing() as usize);
    path.filter(|&index| index > fixture).collect()
}

impl Bracket {
    pub fn of(view: TournamentView<'_>) -> Self {
        let first_round_qualifier = |seed| {
            if seed < view.seeding.len() {
                Qualifier::Entrant(SeededEntrant {
                    seed,
                    first_moves: 0,
                })
            } else {
                Qualifier::Nobody
            }
        };
        let seeds = bracket_order(view.seeding.len());
        let mut qualifiers = vec![seeds.iter().copied().map(first_round_qualifier).collect()];
        for round in 1..=seeds.len().ilog2() {
            qualifiers.push(vec![Qualifier::NotKnown; seeds.len() >> round]);
        }
        let mut bracket = Self {
            qualifiers,
            games: HashMap::new(),
            stale: BTreeSet::new(),
        };
        bracket.stale = bracket.ties().collect();
        for (index, fixture) in view.fixtures.iter().enumerate() {
            bracket.note_change(index, fixture);
        }
        bracket
    }

    /// Must be called whenever a fixture is scheduled, decided, reopened or cancelled.
    pub fn note_change(&mut self, index: usize, fixture: &Fixture) {
        let tie = TieId::of(&fixture.matchup);
        let games = self.games.entry(tie).or_default();
        if fixture.state == FixtureState::Cancelled {
            games.remove(&index);
        } else {
            games.insert(index);
        }
        self.stale.insert(tie);
    }

    /// The games that are due. Each call returns them again, until they are scheduled.
    pub fn next_games(&mut self, view: TournamentView<'_>) -> Vec<Matchup> {
        let mut matchups = Vec::new();
        while let Some(id) = self.stale.pop_first() {
            let winner = self.tie(view, id).judge(&mut matchups);
            let known_winner = &mut self.qualifiers[id.round as usize][id.table as usize];
            let has_changed = *known_winner != winner;
            *known_winner = winner;
            let is_final = id.round as usize == self.qualifiers.len() - 1;
            if has_changed && !is_final {
                self.stale.insert(id.next());
            }
        }
        self.stale.extend(matchups.iter().map(TieId::of));
        matchups
    }

    fn ties(&self) -> impl Iterator<Item = TieId> {
        let rounds = (1..).zip(&self.qualifiers[1..]);
        rounds.flat_map(|(round, winners)| {
            (0..winners.len() as u32).map(move |table| TieId { round, table })
        })
    }

    fn tie<'a>(&self, view: TournamentView<'a>, id: TieId) -> Tie<'a> {
        let TieId { round, table } = id;
        let round_before = &self.qualifiers[round as usize - 1];
        let qualifiers = [0, 1].map(|half| round_before[2 * table as usize + half]);
        let games = self.games.get(&id).into_iter().flatten();
        Tie {
            view,
            round,
            table,
            qualifiers,
            games: games.map(|&index| &view.fixtures[index]).collect(),
        }
    }
}

/// The seeds in bracket order, in which the best meet last and get the byes.
fn bracket_order(entrants: usize) -> Vec<usize> {
    let mut seeds = vec![0];
    while seeds.len() < entrants {
        seeds = seeds
            .iter()
            .flat_map(|&seed| [seed, 2 * seeds.len() - 1 - seed])
            .collect();
    }
    seeds
}

/// One place in the bracket, with its games so far.
struct Tie<'a> {
    view: TournamentView<'a>,
    round: u32,
    table: u32,
    /// From the upper and from the lower half.
    qualifiers: [Qualifier; 2],
    games: Vec<&'a Fixture>,
}

impl Tie<'_> {
    fn place(&self, winner: Qualifier) -> BracketPlace {
        let entrant = |qualifier| match qualifier {
            Qualifier::Entrant(seeded) => Some(self.entrant(seeded)),
            Qualifier::Nobody | Qualifier::NotKnown => None,
        };
        let points_of = |player: Option<usize>| {
            self.marks()
                .filter(|(marked, _)| Some(*marked) == player)
                .fold(0.0, |sum, (_, mark)| sum + mark.score())
        };
        let players = self.qualifiers.map(entrant);
        BracketPlace {
            round: self.round,
            table: self.table,
            players,
            points: players.map(points_of),
            is_bye: self.qualifiers.contains(&Qualifier::Nobody),
            is_decided: winner != Qualifier::NotKnown,
            winner: entrant(winner),
        }
    }

    /// Who goes through. If that needs more games, they are added to `matchups`.
    fn judge(&self, matchups: &mut Vec<Matchup>) -> Qualifier {
        match self.qualifiers {
            [Qualifier::Entrant(a), Qualifier::Entrant(b)] if a.seed < b.seed => {
                self.decide(a, b, matchups)
            }
            [Qualifier::Entrant(a), Qualifier::Entrant(b)] => self.decide(b, a, matchups),
            [Qualifier::Entrant(alone), Qualifier::Nobody]
            | [Qualifier::Nobody, Qualifier::Entrant(alone)] => self.bye(alone, matchups),
            [Qualifier::Nobody, Qualifier::Nobody] => Qualifier::Nobody,
            _ => Qualifier::NotKnown,
        }
    }

    fn marks(&self) -> impl Iterator<Item = (usize, &Mark)> {
        self.games.iter().flat_map(|game| game.marks())
    }

    fn entrant(&self, seeded: SeededEntrant) -> usize {
        self.view.seeding[seeded.seed]
    }

    fn won_by(&self, mut winner: SeededEntrant) -> Qualifier {
        for game in self.games.iter().filter(|game| game.was_played()) {
            let moved_first = game.matchup.players[0] == self.entrant(winner);
            winner.first_moves += if moved_first { 1 } else { -1 };
        }
        Qualifier::Entrant(winner)
    }

    /// Who wins between the `higher` and the `lower` seed.
    fn decide(
        &self,
        higher: SeededEntrant,
        lower: SeededEntrant,
        matchups: &mut Vec<Matchup>,
    ) -> Qualifier {
        let Self {
            view,
            round,
            table,
            ref games,
            ..
        } = *self;
        let Some(last) = games.last() else {
            // The player who has moved first less often does so now. Between equals, the first move
            // alternates through the bracket.
            let mut pair = [higher, lower];
            pair.rotate_left((round + table + 1) as usize % 2);
            pair.sort_by_key(|seeded| seeded.first_moves);
            let players = pair.map(|seeded| self.entrant(seeded));
            matchups.extend(view.duel(round, table, &players));
            return Qualifier::NotKnown;
        };
        if !games.iter().all(|game| game.is_decided()) {
            return Qualifier::NotKnown;
        }
        let favourite = self.entrant(higher);
        let lead: f64 = self
            .marks()
            .map(|(player, mark)| {
                if player == favourite {
                    mark.score()
                } else {
                    -mark.score()
                }
            })
            .sum();
        let both_forfeited = last.marks().all(|(_, mark)| *mark == Mark::Forfeit);
        if lead != 0.0 {
            self.won_by(if lead > 0.0 { higher } else { lower })
        } else if both_forfeited {
            Qualifier::Nobody
        } else if games.len() < view.plan.games_per_pairing() as usize + EXTRA_GAMES {
            let players = last.matchup.players.iter().rev().copied().collect();
            matchups.push(Matchup {
                round,
                table,
                players,
                sits_out: false,
            });
            Qualifier::NotKnown
        } else {
            self.won_by(higher)
        }
    }

    /// A seed with no opponent goes through, unless it is absent and forfeits the bye.
    fn bye(&self, alone: SeededEntrant, matchups: &mut Vec<Matchup>) -> Qualifier {
        if self.games.is_empty() {
            let players = [self.entrant(alone)];
            matchups.extend(self.view.duel(self.round, self.table, &players));
            Qualifier::NotKnown
        } else if self.games.iter().any(|game| game.is_open()) {
            Qualifier::NotKnown
        } else if self.marks().any(|(_, mark)| *mark == Mark::Walkover) {
            Qualifier::Entrant(alone)
        } else {
            Qualifier::Nobody
        }
    }
}
