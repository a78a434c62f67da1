//! Everyone meets everyone.

use super::event::Matchup;
use super::fixture::TournamentView;

/// Schedules by the circle method. With an odd number of entrants, each sits out one round, and all
/// move first equally often.
pub fn schedule(view: TournamentView<'_>) -> Vec<Matchup> {
    // All places but the last go round the circle. With an odd number of entrants, the last place
    // is empty.
    let circle = view.seeding.len().next_multiple_of(2) - 1;
    let mut matchups = Vec::new();
    for round in 0..circle {
        for table in 0..=circle / 2 {
            let first = (round + table) % circle;
            let second = if table == 0 {
                circle
            } else {
                (round + circle - table) % circle
            };
            let Some(&opponent) = view.seeding.get(second) else {
                continue;
            };
            let mut pair = [view.seeding[first], opponent];
            let swaps_seats = if table == 0 {
                round % 2 == 1
            } else {
                table % 2 == 1
            };
            if swaps_seats {
                pair.reverse();
            }
            matchups.extend(view.duel(round as u32 + 1, table as u32, &pair));
        }
    }
    matchups
}

/// A late entrant meets the others in rounds of its own. It moves first against the half of them
/// who have the first move most often.
pub fn schedule_newcomer(view: TournamentView<'_>, newcomer: usize) -> Vec<Matchup> {
    let first_moves = view.first_moves(|_| true);
    let mut opponents = view.seeding.to_vec();
    opponents.sort_by_key(|&opponent| -first_moves[opponent]);
    // With an odd number of opponents, the middle one gets the seat that it has had less often.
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
        matchups.extend(view.duel(view.last_round + 1 + place as u32, 0, &pair));
    }
    matchups
}
