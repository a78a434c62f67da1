//! The strength of each entrant's opponents, which separates equal points.

use super::event::Mark;
use super::fixture::{Fixture, TournamentView};
use super::plan::Format;

#[derive(Clone, Copy, Default)]
pub struct TieBreaks {
    pub buchholz: f64,
    pub sonneborn_berger: f64,
}

/// What each match adds to the tie-breaks.
///
/// Where entrants meet different opponents, an unplayed game must neither punish nor reward. So, as
/// in chess, it counts as one against an opponent with the player's own points, and a game that an
/// opponent sat out counts as its draw.
pub struct Oppositions {
    points: Vec<f64>,
    /// What each entrant counts for as an opponent.
    strength: Vec<f64>,
    pub adjusts_unplayed: bool,
}

impl Oppositions {
    /// `points` has each entrant's. `None` in a format that has no such tie-breaks.
    pub fn new(view: TournamentView<'_>, points: &[f64], rules_version: u32) -> Option<Self> {
        if matches!(view.plan.format, Format::Tables | Format::Gauntlet) {
            return None;
        }
        let adjusts_unplayed = view.plan.format != Format::RoundRobin && rules_version > 1;
        let mut strength = points.to_vec();
        for fixture in view.fixtures {
            if adjusts_unplayed && fixture.matchup.sits_out {
                strength[fixture.matchup.players[0]] += 0.5;
            }
        }
        Some(Self {
            points: points.to_vec(),
            strength,
            adjusts_unplayed,
        })
    }

    pub fn of(&self, fixture: &Fixture, player: usize, mark: &Mark) -> f64 {
        if self.adjusts_unplayed && !matches!(mark, Mark::Played { .. }) {
            return self.points[player];
        }
        let players = &fixture.matchup.players;
        let opponents = players.iter().filter(|&&other| other != player);
        let total = opponents.fold(0.0, |total, &opponent| total + self.strength[opponent]);
        total / (players.len() - 1).max(1) as f64
    }
}

/// Each entrant's tie-breaks, given each entrant's `points`.
pub fn of(view: TournamentView<'_>, points: &[f64], rules_version: u32) -> Vec<TieBreaks> {
    let mut tie_breaks = vec![TieBreaks::default(); points.len()];
    let Some(oppositions) = Oppositions::new(view, points, rules_version) else {
        return tie_breaks;
    };
    for fixture in view.fixtures {
        for (player, mark) in fixture.marks() {
            let opposition = oppositions.of(fixture, player, mark);
            tie_breaks[player].buchholz += opposition / f64::from(view.plan.games_per_pairing());
            tie_breaks[player].sonneborn_berger += opposition * mark.score();
        }
    }
    tie_breaks
}
