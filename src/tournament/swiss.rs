//! Swiss rounds: a best matching of near scores, among pairs that have not met.

use std::collections::HashSet;

use mwmatching::{Matching, SENTINEL};

use super::event::Matchup;
use super::fixture::{Field, Fixture};

/// Each player is first offered only this many of those below it, which keeps the matching fast in
/// a large field.
const FIRST_REACH: usize = 8;
const BEST_WEIGHT: i32 = 1 << 24;

/// What the earlier rounds mean for the next. The vectors have an entry for each entrant.
struct History {
    half_points: Vec<i32>,
    /// How many more times it has moved first than second.
    first_moves: Vec<i32>,
    /// In both orders. A bye is a meeting with `None`, which also may happen only once.
    met: HashSet<(Option<usize>, Option<usize>)>,
}

impl History {
    fn of(field: Field<'_>) -> Self {
        let mut half_points = vec![0; field.entrants];
        let mut met = HashSet::new();
        for fixture in field
            .fixtures
            .iter()
            .filter(|fixture| !fixture.matchup.sits_out)
        {
            for (player, mark) in fixture.marks() {
                half_points[player] += (2.0 * mark.score()) as i32;
            }
            let first = Some(fixture.matchup.players[0]);
            let second = fixture.matchup.players.get(1).copied();
            met.insert((first, second));
            met.insert((second, first));
        }
        Self {
            half_points,
            first_moves: field.first_moves(Fixture::was_played),
            met,
        }
    }
}

/// A late entrant has sat out every round so far.
pub fn missed_rounds(field: Field<'_>, newcomer: usize) -> Vec<Matchup> {
    // No table of a round has a number as high as the entrants'.
    let table = (field.entrants + newcomer) as u32;
    (1..=field.last_round)
        .flat_map(|round| sit_out(field, round, table, newcomer))
        .collect()
}

fn sit_out(
    field: Field<'_>,
    round: u32,
    table: u32,
    player: usize,
) -> impl Iterator<Item = Matchup> {
    field
        .duel(round, table, &[player])
        .into_iter()
        .map(|matchup| Matchup {
            sits_out: true,
            ..matchup
        })
}

/// Those who are gone are not paired, so that nobody gains a point from them. Nothing once the
/// `rounds` are played, or if no round is left without a rematch.
pub fn next_round(field: Field<'_>, rounds: u32, is_gone: impl Fn(usize) -> bool) -> Vec<Matchup> {
    let round = field.last_round + 1;
    let (gone, mut players): (Vec<usize>, Vec<usize>) =
        field.seeding.iter().partition(|&&entrant| is_gone(entrant));
    if round > rounds || players.len() < 2 {
        return Vec::new();
    }
    let History {
        half_points,
        first_moves,
        met,
    } = History::of(field);
    players.sort_by_key(|&entrant| -half_points[entrant]);
    let mut order: Vec<_> = players
        .chunk_by(|&a, &b| half_points[a] == half_points[b])
        .flat_map(fold)
        .map(Some)
        .collect();
    order.resize(order.len().next_multiple_of(2), None);

    // The bye counts as a player two points below the last, so that it goes to a low score.
    let bye_score = half_points[players[players.len() - 1]] - 4;
    let score = |place: usize| order[place].map_or(bye_score, |player| half_points[player]);
    let edge = |upper: usize, lower: usize| {
        if met.contains(&(order[upper], order[lower])) {
            return None;
        }
        let gap = (score(upper) - score(lower)).min(90);
        let same_seat = order[upper]
            .zip(order[lower])
            .is_some_and(|(a, b)| first_moves[a] * first_moves[b] > 0);
        // A gap in score weighs most, then both being due the same seat, then the distance in the
        // order.
        let cost = gap.pow(2) * 1024 + 64 * i32::from(same_seat) + (lower - upper) as i32;
        Some((upper, lower, BEST_WEIGHT - cost))
    };
    let Some(mates) = perfect_matching(order.len(), edge) else {
        return Vec::new();
    };

    let mut matchups = Vec::new();
    let pairs = mates
        .into_iter()
        .enumerate()
        .filter(|(upper, lower)| upper < lower);
    for ((upper, lower), table) in pairs.zip(0..) {
        let mut pair: Vec<_> = order[upper].into_iter().chain(order[lower]).collect();
        pair.rotate_left(table as usize % 2);
        pair.sort_by_key(|&player| first_moves[player]);
        matchups.extend(field.duel(round, table, &pair));
    }
    for (player, table) in gone.into_iter().zip(order.len() as u32 / 2..) {
        matchups.extend(sit_out(field, round, table, player));
    }
    matchups
}

/// Interleaves a group's upper and lower halves, so that neighbours are not the two best.
fn fold(group: &[usize]) -> Vec<usize> {
    let (upper, lower) = group.split_at(group.len() / 2);
    upper
        .iter()
        .zip(lower)
        .flat_map(|(&a, &b)| [a, b])
        .chain(lower.get(upper.len()).copied())
        .collect()
}

/// Each place's mate. The reach doubles until everyone has one.
fn perfect_matching(
    places: usize,
    edge: impl Fn(usize, usize) -> Option<(usize, usize, i32)>,
) -> Option<Vec<usize>> {
    let mut reach = FIRST_REACH;
    loop {
        let mut edges = Vec::new();
        for upper in 0..places {
            edges.extend(
                (upper + 1..places)
                    .filter_map(|lower| edge(upper, lower))
                    .take(reach),
            );
        }
        let mates = Matching::new(edges).max_cardinality().solve();
        if mates.len() == places && !mates.contains(&SENTINEL) {
            return Some(mates);
        }
        if reach >= places {
            return None;
        }
        reach *= 2;
    }
}
