//! A seeded bracket. A tie can start as soon as the two before it are decided.

use std::collections::HashMap;

use super::{Fixture, Slot, State, Tournament};

/// A level tie gets this many single games more, and then goes to the higher seed.
const EXTRA_GAMES: usize = 2;

/// Who comes out of a part of the bracket.
#[derive(Clone, Copy)]
enum Feed {
    Seed(usize),
    Nobody,
    NotKnown,
}

pub fn next_games(tournament: &Tournament) -> Vec<Slot> {
    walk(tournament).0
}

/// For each entrant, how many rounds it has come through.
pub fn rounds_won(tournament: &Tournament) -> Vec<u32> {
    walk(tournament).1
}

/// The fixtures that exist only because of how this one ended.
pub fn dependents(tournament: &Tournament, fixture: usize) -> Vec<usize> {
    let voided = &tournament.fixtures[fixture].slot;
    let is_on_its_path = |&index: &usize| {
        let Fixture { slot, state } = &tournament.fixtures[index];
        *state != State::Cancelled
            && slot.round >= voided.round
            && slot.table == voided.table >> (slot.round - voided.round)
    };
    // The tie's own regular games come first, and stand.
    let path = (0..tournament.fixtures.len()).filter(is_on_its_path).skip(tournament.plan.games as usize);
    path.filter(|&index| index > fixture).collect()
}

fn walk(tournament: &Tournament) -> (Vec<Slot>, Vec<u32>) {
    let mut ties: HashMap<_, Vec<&Fixture>> = HashMap::new();
    for fixture in tournament.fixtures.iter().filter(|fixture| fixture.state != State::Cancelled) {
        ties.entry((fixture.slot.round, fixture.slot.table)).or_default().push(fixture);
    }
    let field = &tournament.seeding;
    let (mut slots, mut won) = (Vec::new(), vec![0; tournament.entrants.len()]);
    let mut feeds: Vec<_> = bracket(field.len())
        .into_iter()
        .map(|seed| if seed < field.len() { Feed::Seed(seed) } else { Feed::Nobody })
        .collect();
    for round in 1..=feeds.len().ilog2() {
        let tie = |(pair, table): (&[Feed], u32)| {
            let winner = match *pair {
                [Feed::Seed(seed), Feed::Nobody] => Feed::Seed(seed),
                [Feed::Seed(a), Feed::Seed(b)] => {
                    let games = ties.get(&(round, table)).map_or(&[][..], Vec::as_slice);
                    decide(tournament, (round, table), [a.min(b), a.max(b)], games, &mut slots)
                }
                _ => Feed::NotKnown,
            };
            if let Feed::Seed(seed) = winner {
                won[field[seed]] = round;
            }
            winner
        };
        feeds = feeds.chunks(2).zip(0..).map(tie).collect();
    }
    (slots, won)
}

/// The seeds in bracket order, in which the best meet last and get the byes.
fn bracket(entrants: usize) -> Vec<usize> {
    let mut seeds = vec![0];
    while seeds.len() < entrants {
        seeds = seeds.iter().flat_map(|&seed| [seed, 2 * seeds.len() - 1 - seed]).collect();
    }
    seeds
}

fn decide(
    tournament: &Tournament,
    (round, table): (u32, u32),
    seeds: [usize; 2],
    games: &[&Fixture],
    slots: &mut Vec<Slot>,
) -> Feed {
    let pair = seeds.map(|seed| tournament.seeding[seed]);
    let marks = || games.iter().flat_map(|game| game.marks());
    let lead: f64 = marks().map(|(player, mark)| if player == pair[0] { mark.score() } else { -mark.score() }).sum();
    match games.last() {
        None => slots.extend(tournament.duel(round, table, &pair)),
        Some(_) if games.iter().any(|game| game.is_open()) => {}
        Some(last) if lead == 0.0 && games.len() < tournament.plan.games as usize + EXTRA_GAMES => {
            slots.push(Slot { round, table, players: last.slot.players.iter().rev().copied().collect() });
        }
        Some(_) => return Feed::Seed(seeds[usize::from(lead < 0.0)]),
    }
    Feed::NotKnown
}
