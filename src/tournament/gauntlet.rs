//! Every entrant meets the same baselines, one in each round.

use super::event::Matchup;
use super::fixture::Field;

pub fn schedule(field: Field<'_>, baselines: &[usize]) -> Vec<Matchup> {
    let entrants = field.seeding.iter().enumerate();
    entrants
        .flat_map(|(place, &entrant)| schedule_one(field, entrant, place, baselines))
        .collect()
}

/// Everyone has the same seats against the same baseline, and moves first against every other one.
pub fn schedule_one(
    field: Field<'_>,
    entrant: usize,
    place: usize,
    baselines: &[usize],
) -> Vec<Matchup> {
    let mut matchups = Vec::new();
    for (round, &baseline) in (1..).zip(baselines) {
        let pair = if round % 2 == 1 {
            [entrant, baseline]
        } else {
            [baseline, entrant]
        };
        matchups.extend(field.duel(round, place as u32, &pair));
    }
    matchups
}
