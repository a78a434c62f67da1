//! Ladder ratings: Glicko, one match at a time, widened to teams and to many seats. A difference
//! reads as Elo.

use std::f64::consts::PI;

use serde::Serialize;

use super::scale::ELO_SCALE;
use crate::games::{Outcome, Placing};

const START: f64 = 1500.0;
const FIRST_UNCERTAINTY: f64 = 150.0;
/// Uncertainty added before each match, because bots change. It keeps a busy duellist's near 40.
const DRIFT: f64 = 4.0;
/// How many of a day's meetings with one opponent count in full.
pub const FULL_MEETINGS: u32 = 30;
/// How far all the day's further matches with the same players can move a rating, either way.
const SURPLUS_MOVEMENT: f64 = 35.0;

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Rating {
    pub rating: f64,
    pub uncertainty: f64,
}

/// One player's meetings with one opponent in the current day.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct DaysMeetings {
    pub count: u32,
    /// How far those past the full ones have moved the player's rating.
    pub surplus_movement: f64,
}

/// Those who win or lose together. Where there are no sides, each seat is a team.
struct Team {
    seats: Vec<usize>,
    /// The sum of its members' ratings above the start, so that it does not grow with the team's
    /// size.
    strength: f64,
    variance: f64,
    rank: usize,
}

/// What a result against one other team says about a player.
#[derive(Clone, Copy)]
struct Evidence {
    /// The slope of the result's log-likelihood in the player's rating.
    pull: f64,
    /// The Fisher information.
    information: f64,
}

impl Default for Rating {
    fn default() -> Self {
        Self {
            rating: START,
            uncertainty: FIRST_UNCERTAINTY,
        }
    }
}

impl Rating {
    /// Far less certain than any player, so that the first surprises are put down to the sides.
    pub const FIRST_EDGE: Self = Self {
        rating: START,
        uncertainty: 600.0,
    };

    /// The least uncertainty of a bot that has just been replaced by a new version.
    pub const NEW_VERSION_UNCERTAINTY: f64 = 110.0;

    /// `share` is how much of a whole match's drift is added first.
    fn variance_after(self, information: f64, share: f64) -> f64 {
        let before = self.uncertainty.powi(2) + share * DRIFT.powi(2);
        before / (1.0 + before * information)
    }
}

/// The players' ratings after a match, in seat order. `days[seat][opponent]` is brought up to date.
///
/// In a game with two sides, `edge` is rated as an extra member of the side whose name sorts first.
/// It learns how much the rules favour that side, so that drawing it earns a player nothing.
pub fn rate(
    before: &[Rating],
    outcome: &Outcome,
    edge: &mut Rating,
    days: &mut [Vec<DaysMeetings>],
) -> Vec<Rating> {
    let placings = &outcome.placings;
    let mut teams = teams(before, placings);
    if teams.len() == 2 && placings.iter().any(|placing| placing.side.is_some()) {
        teams[0].strength += edge.rating - START;
        teams[0].variance += edge.uncertainty.powi(2);
        let evidence = teams[0].evidence(&teams[1], teams[0].score_against(&teams[1]), 1.0);
        let variance = edge.variance_after(evidence.information, 1.0);
        *edge = Rating {
            rating: edge.rating + variance * evidence.pull,
            uncertainty: variance.sqrt(),
        };
    }
    let mut after = before.to_vec();
    for team in &teams {
        for &seat in &team.seats {
            let evidence = evidence_by_opponent(seat, team, &teams, &placings[seat]);
            after[seat] = update(before[seat], &evidence, &mut days[seat]);
        }
    }
    after
}

/// In the order of their sides' names.
fn teams(ratings: &[Rating], placings: &[Placing]) -> Vec<Team> {
    let mut seats: Vec<_> = (0..placings.len()).collect();
    seats.sort_by_key(|&seat| &placings[seat].side);
    let team = |seats: &[usize]| Team {
        seats: seats.to_vec(),
        strength: seats.iter().map(|&seat| ratings[seat].rating - START).sum(),
        variance: seats
            .iter()
            .map(|&seat| ratings[seat].uncertainty.powi(2))
            .sum(),
        rank: seats
            .iter()
            .map(|&seat| placings[seat].rank)
            .min()
            .unwrap_or_default(),
    };
    seats
        .chunk_by(|&one, &other| placings[one].is_ally_of(&placings[other]))
        .map(team)
        .collect()
}

/// The evidence against each other team, shared out among that team's seats.
fn evidence_by_opponent(
    seat: usize,
    own: &Team,
    teams: &[Team],
    placing: &Placing,
) -> Vec<(usize, Evidence)> {
    // A team's results against the others all come from its one performance. Among n equals, the
    // sum of them has a variance of (n² - 1) / 12, where that of n - 1 separate duels has (n - 1) /
    // 4. The weight is the ratio.
    let weight = 3.0 / (teams.len() + 1) as f64;
    let mut evidence = Vec::new();
    for other in teams.iter().filter(|other| !other.seats.contains(&seat)) {
        let score = if placing.has_let_its_side_down() {
            0.0
        } else {
            own.score_against(other)
        };
        let share = own.evidence(other, score, weight / other.seats.len() as f64);
        evidence.extend(other.seats.iter().map(|&opponent| (opponent, share)));
    }
    evidence
}

/// An opponent that has been met too often today makes the rating no more certain, and moves it
/// only so far.
fn update(before: Rating, evidence: &[(usize, Evidence)], days: &mut [DaysMeetings]) -> Rating {
    let full: Vec<_> = evidence
        .iter()
        .filter(|(opponent, _)| days[*opponent].count < FULL_MEETINGS)
        .collect();
    let information = full.iter().map(|(_, evidence)| evidence.information).sum();
    let variance = before.variance_after(
        information,
        full.len() as f64 / evidence.len().max(1) as f64,
    );
    // Today's allies have a share too, since they are opponents when the same table draws its sides
    // again.
    let allowance = SURPLUS_MOVEMENT / (days.len() - 1) as f64;
    let mut rating = before.rating;
    for (opponent, evidence) in evidence {
        let day = &mut days[*opponent];
        let mut movement = variance * evidence.pull;
        if day.count >= FULL_MEETINGS {
            let so_far = day.surplus_movement;
            day.surplus_movement =
                (so_far + movement).clamp(so_far.min(-allowance), so_far.max(allowance));
            movement = day.surplus_movement - so_far;
        }
        day.count += 1;
        rating += movement;
    }
    Rating {
        rating,
        uncertainty: variance.sqrt(),
    }
}

impl Team {
    fn score_against(&self, other: &Self) -> f64 {
        match self.rank.cmp(&other.rank) {
            std::cmp::Ordering::Less => 1.0,
            std::cmp::Ordering::Equal => 0.5,
            std::cmp::Ordering::Greater => 0.0,
        }
    }

    fn evidence(&self, other: &Self, score: f64, weight: f64) -> Evidence {
        // What is unknown about the players flattens the curve.
        let scale =
            (ELO_SCALE.powi(2) + 3.0 * (self.variance + other.variance) / PI.powi(2)).sqrt();
        let expected = 1.0 / (1.0 + ((other.strength - self.strength) / scale).exp());
        Evidence {
            pull: weight * (score - expected) / scale,
            information: weight * expected * (1.0 - expected) / scale.powi(2),
        }
    }
}
