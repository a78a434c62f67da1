//! Tables of many seats, at which entrants with near standings meet.

use super::event::Matchup;
use super::fixture::TournamentView;
use super::swiss::sit_out;
use crate::games::Random;

/// How many may sit at a table.
#[derive(Clone, Copy)]
pub struct TableSize {
    pub usual: usize,
    /// Of a last table, for which too few are left.
    pub least: usize,
}

/// Seats the next round. `points` has an entry for each entrant. Entrants who are gone sit out. The
/// result is empty once the `rounds` are played, or if no table can be made.
pub fn next_round(
    view: TournamentView<'_>,
    rounds: u32,
    size: TableSize,
    points: &[f64],
    seed: u64,
    is_gone: impl Fn(usize) -> bool,
) -> Vec<Matchup> {
    let round = view.last_round + 1;
    let (gone, mut players): (Vec<usize>, Vec<usize>) =
        view.seeding.iter().partition(|&&entrant| is_gone(entrant));
    if round > rounds || players.len() < size.least {
        return Vec::new();
    }
    let mut random = Random::new(seed, &format!("round {round}"));
    random.shuffle(&mut players);
    players.sort_by(|&one, &other| points[other].total_cmp(&points[one]));
    let left_over = take_left_over(view, &mut players, size.usual);
    let left_over_size = if left_over.len() < size.least {
        1
    } else {
        size.usual
    };
    let tables = players
        .chunks(size.usual)
        .chain(left_over.chunks(left_over_size));

    let mut matchups = Vec::new();
    let mut table_numbers = 0..;
    for (table, number) in tables.zip(&mut table_numbers) {
        let mut table = table.to_vec();
        random.shuffle(&mut table);
        matchups.extend(view.duel(round, number, &table));
    }
    for (player, number) in gone.into_iter().zip(table_numbers) {
        matchups.extend(sit_out(view, round, number, player));
    }
    matchups
}

/// Takes out those who fill no table: the lowest placed of those who have been left over least.
fn take_left_over(view: TournamentView<'_>, players: &mut Vec<usize>, seats: usize) -> Vec<usize> {
    let mut times_left_over = vec![0; view.entrants];
    for fixture in view.fixtures {
        let Matchup {
            players, sits_out, ..
        } = &fixture.matchup;
        if players.len() < seats && !sits_out {
            for &player in players {
                times_left_over[player] += 1;
            }
        }
    }
    let mut left_over: Vec<_> = players.iter().rev().copied().collect();
    left_over.sort_by_key(|&player| times_left_over[player]);
    left_over.truncate(players.len() % seats);
    players.retain(|player| !left_over.contains(player));
    left_over
}
