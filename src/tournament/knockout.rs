//! A seeded bracket. A tie can start as soon as the two before it are decided.

use std::collections::{BTreeSet, HashMap};

use super::event::{Mark, Matchup};
use super::fixture::{Field, Fixture, FixtureState};
use super::results::BracketPlace;

/// A level tie gets this many single games more, and then goes to the higher seed.
pub const EXTRA_GAMES: usize = 2;

/// Who comes out of a part of the bracket.
#[derive(Clone, Copy, PartialEq)]
enum Feed {
    Contender(Contender),
    Nobody,
    NotKnown,
}

#[derive(Clone, Copy, PartialEq)]
struct Contender {
    seed: usize,
    /// How many more times it has moved first than second on its way here.
    first_moves: i32,
}

/// What follows from the results so far. It is kept between results, so that each costs the work of
/// one tie.
pub struct Bracket {
    /// The seeds in bracket order, and then for each round who has come out of its ties.
    feeds: Vec<Vec<Feed>>,
    /// The fixtures of each tie, by round and table.
    games: HashMap<(u32, u32), BTreeSet<usize>>,
    /// The ties that are to be judged again.
    stale: BTreeSet<(u32, u32)>,
}

/// Every tie, round by round.
pub fn places(field: Field<'_>) -> Vec<BracketPlace> {
    let mut bracket = Bracket::of(field);
    bracket.next_games(field);
    let place = |(round, table)| {
        bracket
            .tie(field, round, table)
            .place(bracket.feeds[round as usize][table as usize])
    };
    bracket.ties().map(place).collect()
}

/// For each entrant, how many rounds it has come through.
pub fn rounds_won(field: Field<'_>) -> Vec<u32> {
    let mut rounds_won = vec![0; field.entrants];
    for place in places(field) {
        if let Some(winner) = place.winner {
            rounds_won[winner] = place.round;
        }
    }
    rounds_won
}

/// The fixtures that exist only because of how this one ended.
pub fn dependents(field: Field<'_>, fixture: usize) -> Vec<usize> {
    let voided = &field.fixtures[fixture].matchup;
    let is_on_its_path = |&index: &usize| {
        let Fixture { matchup, state } = &field.fixtures[index];
        *state != FixtureState::Cancelled
            && matchup.round >= voided.round
            && matchup.table == voided.table >> (matchup.round - voided.round)
    };
    // The tie's own regular games come first, and stand.
    let path = (0..field.fixtures.len())
        .filter(is_on_its_path)
        .skip(field.plan.games as usize);
    path.filter(|&index| index > fixture).collect()
}

impl Bracket {
    pub fn of(field: Field<'_>) -> Self {
        let first_feed = |seed| {
            if seed < field.seeding.len() {
                Feed::Contender(Contender {
                    seed,
                    first_moves: 0,
                })
            } else {
                Feed::Nobody
            }
        };
        let seeds = bracket_order(field.seeding.len());
        let mut feeds = vec![seeds.iter().copied().map(first_feed).collect()];
        feeds.extend(
            (1..=seeds.len().ilog2()).map(|round| vec![Feed::NotKnown; seeds.len() >> round]),
        );
        let mut bracket = Self {
            feeds,
            games: HashMap::new(),
            stale: BTreeSet::new(),
        };
        bracket.stale = bracket.ties().collect();
        for (index, fixture) in field.fixtures.iter().enumerate() {
            bracket.note_change(index, fixture);
        }
        bracket
    }

    /// Call it whenever a fixture is scheduled, decided, reopened or cancelled.
    pub fn note_change(&mut self, index: usize, fixture: &Fixture) {
        let tie = (fixture.matchup.round, fixture.matchup.table);
        let games = self.games.entry(tie).or_default();
        if fixture.state == FixtureState::Cancelled {
            games.remove(&index);
        } else {
            games.insert(index);
        }
        self.stale.insert(tie);
    }

    /// The games that are due. It gives the same ones again until they are scheduled.
    pub fn next_games(&mut self, field: Field<'_>) -> Vec<Matchup> {
        let mut matchups = Vec::new();
        while let Some((round, table)) = self.stale.pop_first() {
            let winner = self.tie(field, round, table).judge(&mut matchups);
            let before = std::mem::replace(&mut self.feeds[round as usize][table as usize], winner);
            let is_final = round as usize == self.feeds.len() - 1;
            if winner != before && !is_final {
                self.stale.insert((round + 1, table / 2));
            }
        }
        self.stale.extend(
            matchups
                .iter()
                .map(|matchup| (matchup.round, matchup.table)),
        );
        matchups
    }

    /// The round and table of each.
    fn ties(&self) -> impl Iterator<Item = (u32, u32)> {
        let rounds = (1..).zip(&self.feeds[1..]);
        rounds
            .flat_map(|(round, winners)| (0..winners.len() as u32).map(move |table| (round, table)))
    }

    fn tie<'a>(&self, field: Field<'a>, round: u32, table: u32) -> Tie<'a> {
        let feeds = [0, 1].map(|half| self.feeds[round as usize - 1][2 * table as usize + half]);
        let games = self.games.get(&(round, table)).into_iter().flatten();
        Tie {
            field,
            round,
            table,
            feeds,
            games: games.map(|&index| &field.fixtures[index]).collect(),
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
    field: Field<'a>,
    round: u32,
    table: u32,
    /// From the upper and from the lower half.
    feeds: [Feed; 2],
    games: Vec<&'a Fixture>,
}

impl Tie<'_> {
    fn place(&self, winner: Feed) -> BracketPlace {
        let entrant = |feed| match feed {
            Feed::Contender(contender) => Some(self.entrant(contender)),
            Feed::Nobody | Feed::NotKnown => None,
        };
        let points_of = |player: Option<usize>| {
            let marks = self.games.iter().flat_map(|game| game.marks());
            marks
                .filter(|(marked, _)| Some(*marked) == player)
                .fold(0.0, |sum, (_, mark)| sum + mark.score())
        };
        let players = self.feeds.map(entrant);
        BracketPlace {
            round: self.round,
            table: self.table,
            players,
            points: players.map(points_of),
            is_bye: self.feeds.contains(&Feed::Nobody),
            is_decided: winner != Feed::NotKnown,
            winner: entrant(winner),
        }
    }

    /// Who goes through. If that needs more games, they are added to `matchups`.
    fn judge(&self, matchups: &mut Vec<Matchup>) -> Feed {
        match self.feeds {
            [Feed::Contender(a), Feed::Contender(b)] if a.seed < b.seed => {
                self.decide(a, b, matchups)
            }
            [Feed::Contender(a), Feed::Contender(b)] => self.decide(b, a, matchups),
            [Feed::Contender(alone), Feed::Nobody] | [Feed::Nobody, Feed::Contender(alone)] => {
                self.bye(alone, matchups)
            }
            [Feed::Nobody, Feed::Nobody] => Feed::Nobody,
            _ => Feed::NotKnown,
        }
    }

    fn entrant(&self, contender: Contender) -> usize {
        self.field.seeding[contender.seed]
    }

    fn won_by(&self, mut winner: Contender) -> Feed {
        for game in self.games.iter().filter(|game| game.was_played()) {
            winner.first_moves += if game.matchup.players[0] == self.entrant(winner) {
                1
            } else {
                -1
            };
        }
        Feed::Contender(winner)
    }

    /// Who wins between the `higher` and the `lower` seed.
    fn decide(&self, higher: Contender, lower: Contender, matchups: &mut Vec<Matchup>) -> Feed {
        let Self {
            field,
            round,
            table,
            ref games,
            ..
        } = *self;
        let Some(last) = games.last() else {
            // Whoever has moved first less often does so now. Between equals it alternates through
            // the bracket.
            let mut pair = [higher, lower];
            pair.rotate_left((round + table + 1) as usize % 2);
            pair.sort_by_key(|contender| contender.first_moves);
            matchups.extend(field.duel(
                round,
                table,
                &pair.map(|contender| self.entrant(contender)),
            ));
            return Feed::NotKnown;
        };
        if games.iter().any(|game| game.is_open()) {
            return Feed::NotKnown;
        }
        let marks = games.iter().flat_map(|game| game.marks());
        let favourite = self.entrant(higher);
        let lead: f64 = marks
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
            Feed::Nobody
        } else if games.len() < field.plan.games as usize + EXTRA_GAMES {
            let players = last.matchup.players.iter().rev().copied().collect();
            matchups.push(Matchup {
                round,
                table,
                players,
                sits_out: false,
            });
            Feed::NotKnown
        } else {
            self.won_by(higher)
        }
    }

    /// A seed with no opponent goes through, if it is there.
    fn bye(&self, alone: Contender, matchups: &mut Vec<Matchup>) -> Feed {
        if self.games.is_empty() {
            matchups.extend(
                self.field
                    .duel(self.round, self.table, &[self.entrant(alone)]),
            );
            Feed::NotKnown
        } else if self.games.iter().any(|game| game.is_open()) {
            Feed::NotKnown
        } else if self
            .games
            .iter()
            .flat_map(|game| game.marks())
            .any(|(_, mark)| *mark == Mark::Walkover)
        {
            Feed::Contender(alone)
        } else {
            Feed::Nobody
        }
    }
}
