//! Swiss rounds: a best matching of near scores, among pairs that have not met.

use std::collections::HashSet;

use mwmatching::{Matching, SENTINEL};

use super::event::Matchup;
use super::fixture::{Fixture, TournamentView};
use super::plan_checks::MOST_FIXTURES;

/// At first each player may be paired only with this many of the players below it, which keeps the
/// matching fast in a large tournament.
const FIRST_REACH: usize = 8;
const BEST_WEIGHT: i32 = 1 << 24;

/// A matching takes time by the square of its places, so a larger field is paired in sections.
const MOST_PAIRED_AT_ONCE: usize = 2048;
/// How many neighbours in the order make a section. The last section also takes those left over.
const SECTION_PLACES: usize = 512;
// Places can all be paired if each may meet half of the others (Dirac's theorem). So every section
// can be, in as many rounds as the limit on matches allows a field of that size.
const _: () = assert!(MOST_FIXTURES / (MOST_PAIRED_AT_ONCE / 2) < SECTION_PLACES / 2);

/// What the earlier rounds mean for the next. The vectors have an entry for each entrant.
struct EarlierRounds {
    half_points: Vec<i32>,
    /// How many more times it has moved first than second.
    first_moves: Vec<i32>,
    /// The pairs that have met, in both orders. A bye is a meeting with `None`, so that it too
    /// happens only once.
    met: HashSet<(Option<usize>, Option<usize>)>,
}

impl EarlierRounds {
    fn of(view: TournamentView<'_>) -> Self {
        let mut half_points = vec![0; view.entrants];
        let mut met = HashSet::new();
        for fixture in view.fixtures {
            if fixture.matchup.sits_out {
                continue;
            }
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
            first_moves: view.first_moves(Fixture::was_played),
            met,
        }
    }
}

/// A late entrant has sat out every round so far.
pub fn missed_rounds(view: TournamentView<'_>, newcomer: usize) -> Vec<Matchup> {
    // This number is above those of the round's paired tables, and differs for each newcomer.
    let table = (view.entrants + newcomer) as u32;
    (1..=view.last_round)
        .flat_map(|round| sit_out(view, round, table, newcomer))
        .collect()
}

pub fn sit_out(
    view: TournamentView<'_>,
    round: u32,
    table: u32,
    player: usize,
) -> impl Iterator<Item = Matchup> {
    view.duel(round, table, &[player])
        .into_iter()
        .map(|matchup| Matchup {
            sits_out: true,
            ..matchup
        })
}

/// Pairs the next round. Entrants who are gone sit out, so that nobody gains a point from them. The
/// result is empty once the `rounds` are played, or if every pairing would have a rematch.
pub fn next_round(
    view: TournamentView<'_>,
    rounds: u32,
    is_gone: impl Fn(usize) -> bool,
) -> Vec<Matchup> {
    let round = view.last_round + 1;
    let (gone, mut players): (Vec<usize>, Vec<usize>) =
        view.seeding.iter().partition(|&&entrant| is_gone(entrant));
    if round > rounds || players.len() < 2 {
        return Vec::new();
    }
    let EarlierRounds {
        half_points,
        first_moves,
        met,
    } = EarlierRounds::of(view);
    players.sort_by_key(|&entrant| -half_points[entrant]);
    let mut order: Vec<_> = players
        .chunk_by(|&a, &b| half_points[a] == half_points[b])
        .flat_map(interleave_halves)
        .map(Some)
        .collect();
    order.resize(order.len().next_multiple_of(2), None);

    // The bye counts as a player two points below the last, so that it goes to a low score.
    let bye_score = half_points[players[players.len() - 1]] - 4;
    let score = |place: usize| order[place].map_or(bye_score, |player| half_points[player]);
    let weight = |upper: usize, lower: usize| {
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
        Some(BEST_WEIGHT - cost)
    };
    let Some(mates) = match_by_sections(order.len(), weight) else {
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
        matchups.extend(view.duel(round, table, &pair));
    }
    let paired_tables = order.len() as u32 / 2;
    for (player, table) in gone.into_iter().zip(paired_tables..) {
        matchups.extend(sit_out(view, round, table, player));
    }
    matchups
}

/// Interleaves a group's upper and lower halves, so that neighbours are not the two best.
fn interleave_halves(group: &[usize]) -> Vec<usize> {
    let (upper, lower) = group.split_at(group.len() / 2);
    upper
        .iter()
        .zip(lower)
        .flat_map(|(&a, &b)| [a, b])
        .chain(lower.get(upper.len()).copied())
        .collect()
}

/// For each place, the place that it is paired with. `weight` is `None` for two that may not meet.
fn match_by_sections(
    places: usize,
    weight: impl Fn(usize, usize) -> Option<i32>,
) -> Option<Vec<usize>> {
    if places <= MOST_PAIRED_AT_ONCE {
        return perfect_matching(places, weight);
    }
    let mut mates = Vec::with_capacity(places);
    while mates.len() < places {
        let first = mates.len();
        let left = places - first;
        let size = if left < 2 * SECTION_PLACES {
            left
        } else {
            SECTION_PLACES
        };
        let section = perfect_matching(size, |upper, lower| weight(first + upper, first + lower))?;
        mates.extend(section.into_iter().map(|mate| first + mate));
    }
    Some(mates)
}

/// The best matching of one section. The reach doubles until every place is paired.
fn perfect_matching(
    places: usize,
    weight: impl Fn(usize, usize) -> Option<i32>,
) -> Option<Vec<usize>> {
    let edge = |upper, lower| Some((upper, lower, weight(upper, lower)?));
    let mut reach = FIRST_REACH;
    loop {
        let mut edges = Vec::new();
        for upper in 0..places {
            let allowed = (upper + 1..places).filter_map(|lower| edge(upper, lower));
            edges.extend(allowed.take(reach));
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
