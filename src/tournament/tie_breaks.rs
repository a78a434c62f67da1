//! The strength of each entrant's opponents, which separates equal points.

use super::event::Mark;
use super::fixture::TournamentView;
use super::plan::Format;

#[derive(Clone, Copy, Default)]
pub struct TieBreaks {
    pub buchholz: f64,
    pub sonneborn_berger: f64,
}

/// Each entrant's tie-breaks, given each entrant's `points`.
///
/// Where entrants meet different opponents, an unplayed game must neither punish nor reward. So, as
/// in chess, it counts as one against an opponent with the player's own points, and a game that an
/// opponent sat out counts as its draw.
pub fn of(view: TournamentView<'_>, points: &[f64]) -> Vec<TieBreaks> {
    let mut tie_breaks = vec![TieBreaks::default(); points.len()];
    if matches!(view.plan.format, Format::Tables | Format::Gauntlet) {
        return tie_breaks;
    }
    let adjusts_unplayed = view.plan.format != Format::RoundRobin;
    let mut strength = points.to_vec();
    for fixture in view.fixtures {
        if adjusts_unplayed && fixture.matchup.sits_out {
            strength[fixture.matchup.players[0]] += 0.5;
        }
    }
    for fixture in view.fixtures {
        let players = &fixture.matchup.players;
        for (player, mark) in fixture.marks() {
            let was_played = matches!(mark, Mark::Played { .. });
            let opposition = if adjusts_unplayed && !was_played {
                points[player]
            } else {
                let opponents = players.iter().filter(|&&other| other != player);
                let total = opponents.fold(0.0, |total, &opponent| total + strength[opponent]);
                total / (players.len() - 1).max(1) as f64
            };
            tie_breaks[player].buchholz += opposition / f64::from(view.plan.games_per_pairing());
            tie_breaks[player].sonneborn_berger += opposition * mark.score();
        }
    }
    tie_breaks
}
