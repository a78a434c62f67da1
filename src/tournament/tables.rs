//! Tables of many seats. Everyone plays the same number of matches, and meets the others about equally often.

use super::{Slot, Tournament};
use crate::games::Random;

/// Only the last table can be short, unless the whole field is; house bots fill it.
pub fn schedule(tournament: &Tournament) -> Vec<Slot> {
    let (field, mut random) = (&tournament.seeding, Random::new(tournament.seed, "tables"));
    let rounds = tournament.plan.rounds_for(field.len());
    let (mut played, mut meetings) = (vec![0; field.len()], vec![vec![0u32; field.len()]; field.len()]);
    let mut slots = Vec::new();
    while let Some(&round) = played.iter().min().filter(|&&least| least < rounds) {
        let mut free: Vec<_> = (0..field.len()).filter(|&player| played[player] < rounds).collect();
        random.shuffle(&mut free);
        let (mut table, mut familiarity) = (Vec::new(), vec![0; field.len()]);
        while table.len() < tournament.rules.seats
            && let Some(place) = (0..free.len()).min_by_key(|&place| (played[free[place]], familiarity[free[place]]))
        {
            let player = free.swap_remove(place);
            familiarity.iter_mut().zip(&meetings[player]).for_each(|(sum, times)| *sum += times * times);
            table.push(player);
        }
        for &player in &table {
            played[player] += 1;
            table.iter().for_each(|&other| meetings[player][other] += 1);
        }
        random.shuffle(&mut table);
        slots.push(Slot {
            round: round + 1,
            table: slots.len() as u32,
            players: table.iter().map(|&player| field[player]).collect(),
        });
    }
    slots
}
