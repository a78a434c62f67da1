//! Swiss rounds: a best matching of near scores, among pairs that have not met.

use std::collections::HashSet;

use mwmatching::{Matching, SENTINEL};

use super::{Slot, Tournament};

/// Each player is first offered only this many of those below it, which keeps the matching fast in a large field.
const FIRST_REACH: usize = 8;
const BEST_WEIGHT: i32 = 1 << 24;

/// Nothing once the rounds are played, or if no round is left without a rematch.
pub fn next_round(tournament: &Tournament) -> Vec<Slot> {
    let round = tournament.fixtures.last().map_or(1, |fixture| fixture.slot.round + 1);
    if round > tournament.plan.rounds_for(tournament.seeding.len()) {
        return Vec::new();
    }
    let count = tournament.entrants.len();
    let (mut half_points, mut first_moves, mut met) = (vec![0; count], vec![0; count], HashSet::new());
    for fixture in &tournament.fixtures {
        fixture.marks().for_each(|(player, mark)| half_points[player] += (2.0 * mark.score()) as i32);
        // A bye is a meeting with nobody, which also may happen only once.
        let (first, second) = (fixture.slot.players[0], fixture.slot.players.get(1).copied());
        met.extend([(Some(first), second), (second, Some(first))]);
        second.into_iter().for_each(|second| {
            (first_moves[first], first_moves[second]) = (first_moves[first] + 1, first_moves[second] - 1)
        });
    }
    let mut field: Vec<_> =
        tournament.seeding.iter().copied().filter(|&entrant| !tournament.entrants[entrant].withdrawn).collect();
    field.sort_by_key(|&entrant| -half_points[entrant]);
    let mut order: Vec<_> =
        field.chunk_by(|&a, &b| half_points[a] == half_points[b]).flat_map(fold).map(Some).collect();
    order.resize(order.len().next_multiple_of(2), None);

    let last_score = field.last().map_or(0, |&last| half_points[last]);
    let weight = |upper: usize, lower: usize| {
        let [a, b] =
            [order[upper], order[lower]].map(|player| player.map_or(last_score - 4, |player| half_points[player]));
        let same_seat = order[upper].zip(order[lower]).is_some_and(|(a, b)| first_moves[a] * first_moves[b] > 0);
        let cost = (a - b).min(90).pow(2) * 1024 + 64 * i32::from(same_seat) + (lower - upper) as i32;
        (!met.contains(&(order[upper], order[lower]))).then_some((upper, lower, BEST_WEIGHT - cost))
    };
    let Some(mates) = (field.len() >= 2).then(|| perfect_matching(order.len(), weight)).flatten() else {
        return Vec::new();
    };
    let pairs = mates.into_iter().enumerate().filter(|(upper, lower)| upper < lower).zip(0..);
    let games = |((upper, lower), table): ((usize, usize), u32)| {
        let mut pair: Vec<_> = order[upper].into_iter().chain(order[lower]).collect();
        pair.rotate_left(table as usize % 2);
        pair.sort_by_key(|&player| first_moves[player]);
        tournament.duel(round, table, &pair)
    };
    pairs.flat_map(games).collect()
}

/// Interleaves a group's upper and lower halves, so that neighbours are not the two best.
fn fold(group: &[usize]) -> Vec<usize> {
    let (upper, lower) = group.split_at(group.len() / 2);
    upper.iter().zip(lower).flat_map(|(&a, &b)| [a, b]).chain(lower.get(upper.len()).copied()).collect()
}

/// Each place's mate. The reach doubles until everyone has one.
fn perfect_matching(places: usize, edge: impl Fn(usize, usize) -> Option<(usize, usize, i32)>) -> Option<Vec<usize>> {
    let reaches = std::iter::successors(Some(FIRST_REACH), |&reach| (reach < places).then_some(2 * reach));
    let solve = |reach: usize| {
        let edge = &edge;
        let edges =
            (0..places).flat_map(|upper| (upper + 1..places).filter_map(move |lower| edge(upper, lower)).take(reach));
        Matching::new(edges.collect()).max_cardinality().solve()
    };
    reaches.map(solve).find(|mates| mates.len() == places && !mates.contains(&SENTINEL))
}
