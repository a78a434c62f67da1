//! Everyone meets everyone.

use super::event::Matchup;
use super::fixture::Field;

/// The circle method. With an odd field, each sits out one round, and all move first equally often.
pub fn schedule(field: Field<'_>) -> Vec<Matchup> {
    // All places but the last go round the circle. In an odd field the last is empty.
    let circle = field.seeding.len().next_multiple_of(2) - 1;
    let mut matchups = Vec::new();
    for round in 0..circle {
        for table in 0..=circle / 2 {
            let first = (round + table) % circle;
            let second = if table == 0 {
                circle
            } else {
                (round + circle - table) % circle
            };
            let Some(&opponent) = field.seeding.get(second) else {
                continue;
            };
            let mut pair = [field.seeding[first], opponent];
            let swaps_seats = if table == 0 {
                round % 2 == 1
            } else {
                table % 2 == 1
            };
            if swaps_seats {
                pair.reverse();
            }
            matchups.extend(field.duel(round as u32 + 1, table as u32, &pair));
        }
    }
    matchups
}

/// A late entrant meets the others in rounds of its own. It moves first against the half that most
/// often does.
pub fn schedule_newcomer(field: Field<'_>, newcomer: usize) -> Vec<Matchup> {
    let first_moves = field.first_moves(|_| true);
    let mut opponents = field.seeding.to_vec();
    opponents.sort_by_key(|&opponent| -first_moves[opponent]);
    // In an odd number, the one in the middle gets the seat that it is due.
    let middle = opponents.len() / 2;
    let takes_middle = opponents.len() % 2 == 1 && first_moves[opponents[middle]] > 0;
    let newcomer_first = middle + usize::from(takes_middle);
    let mut matchups = Vec::new();
    for (place, &opponent) in opponents.iter().enumerate() {
        let pair = if place < newcomer_first {
            [newcomer, opponent]
        } else {
            [opponent, newcomer]
        };
        matchups.extend(field.duel(field.last_round + 1 + place as u32, 0, &pair));
    }
    matchups
}
