//! Every entrant meets the same baselines, one in each round.

use super::event::Matchup;
use super::fixture::TournamentView;

pub fn schedule(view: TournamentView<'_>, baselines: &[usize]) -> Vec<Matchup> {
    let entrants = view.seeding.iter().enumerate();
    entrants
        .flat_map(|(place, &entrant)| schedule_one(view, entrant, place, baselines))
        .collect()
}

/// The matchups of one entrant. It moves first against every second baseline, so that all entrants
/// have the same seats against the same baseline.
pub fn schedule_one(
    view: TournamentView<'_>,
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
        matchups.extend(view.duel(round, place as u32, &pair));
    }
    matchups
}
