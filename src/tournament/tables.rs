//! Tables of many seats. Everyone plays the same number of matches, and meets the others about
//! equally often.

use std::collections::HashMap;

use super::event::Matchup;
use super::fixture::TournamentView;
use crate::games::Random;

/// A table is chosen from as many players as it has seats, and this many more. That bounds the work
/// for each table, and still leaves a wide choice of players who have seldom met.
const SPARE_CANDIDATES: usize = 48;

/// For each player, how often it has met each of those whom it has met.
type Meetings = [HashMap<usize, u32>];

/// Only the last table of each value of a varied setting can be short, unless there are fewer
/// entrants than seats. House bots fill a short table.
pub fn schedule(view: TournamentView<'_>, seats: usize, seed: u64) -> Vec<Matchup> {
    let players = view.seeding.len();
    let seats = seats.min(players);
    let mut random = Random::new(seed, "tables");
    // Here a player is its place in the seeding.
    let mut meetings = vec![HashMap::new(); players];
    let mut matchups = Vec::new();
    let mut add_matchup = |mut table: Vec<usize>, round: u32, random: &mut Random| {
        random.shuffle(&mut table);
        let players = table.iter().map(|&player| view.seeding[player]).collect();
        matchups.push(Matchup {
            round,
            table: matchups.len() as u32,
            players,
            sits_out: false,
        });
    };
    // A table that one round leaves short is filled from the next with the same settings, and keeps
    // the round in which it was begun.
    let mut short_tables = vec![(Vec::new(), 0); view.plan.variants() as usize];
    for round in 1..=view.plan.rounds_for(players) {
        let (table, table_round) = &mut short_tables[view.plan.variant_of(round, 0) as usize];
        let mut due: Vec<_> = (0..players).collect();
        random.shuffle(&mut due);
        while !due.is_empty() {
            if table.is_empty() {
                *table_round = round;
            }
            fill(table, seats, &mut due, &meetings);
            if table.len() == seats {
                count_meetings(table, &mut meetings);
                add_matchup(std::mem::take(table), *table_round, &mut random);
            }
        }
    }
    for (table, round) in short_tables {
        if !table.is_empty() {
            add_matchup(table, round, &mut random);
        }
    }
    matchups
}

struct UnseatedPlayer {
    player: usize,
    /// The sum of the squares of how often it has met each player at the table.
    familiarity: u64,
}

/// Moves players from the end of `due` to the table until it is full, each time the one who has met
/// its players least.
fn fill(table: &mut Vec<usize>, seats: usize, due: &mut Vec<usize>, meetings: &Meetings) {
    let familiarity = |seated: usize, player: usize| {
        let times = meetings[seated].get(&player).copied().unwrap_or(0);
        u64::from(times).pow(2)
    };
    let mut candidates = Vec::new();
    for player in due.split_off(due.len().saturating_sub(seats + SPARE_CANDIDATES)) {
        if table.contains(&player) {
            due.push(player);
        } else {
            let familiarity = table
                .iter()
                .map(|&seated| familiarity(seated, player))
                .sum();
            candidates.push(UnseatedPlayer {
                player,
                familiarity,
            });
        }
    }
    while table.len() < seats
        && let Some(place) =
            (0..candidates.len()).min_by_key(|&place| candidates[place].familiarity)
    {
        let seated = candidates.swap_remove(place).player;
        table.push(seated);
        for candidate in &mut candidates {
            candidate.familiarity += familiarity(seated, candidate.player);
        }
    }
    due.extend(candidates.iter().map(|candidate| candidate.player));
}

fn count_meetings(table: &[usize], meetings: &mut Meetings) {
    for &player in table {
        for &other in table {
            *meetings[player].entry(other).or_default() += 1;
        }
    }
}
