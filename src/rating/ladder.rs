//! Ladder ratings: Glicko, updated after each match, and extended to teams and to many seats.
//! Differences between ratings are on the Elo scale.

use std::f64::consts::PI;

use serde::Serialize;

use super::scale::ELO_SCALE;
use crate::games::{Outcome, Placing};

const START: f64 = 1500.0;
const FIRST_UNCERTAINTY: f64 = 150.0;
/// Uncertainty added before each match, because bots change. It keeps the uncertainty of a bot that
/// plays many duels near 40.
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
    /// How far the meetings after the first [`FULL_MEETINGS`] have moved the player's rating.
    pub surplus_movement: f64,
}

/// Seats that win or lose together. In a game without sides, each seat is a team.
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
struct ResultEvidence {
    /// The slope of the result's log-likelihood in the player's rating.
    gradient: f64,
    /// The Fisher information.
    information: f64,
}

/// One opposing seat's share of the evidence against its team.
struct OpponentEvidence {
    opponent: usize,
    evidence: ResultEvidence,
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
    /// The first rating of a side's advantage (see [`rate`]). It is far less certain than any
    /// player's, so that early surprises are attributed to the sides and not to the players.
    pub const INITIAL_SIDE_ADVANTAGE: Self = Self {
        rating: START,
        uncertainty: 600.0,
    };

    /// The first rating of each version of a hosted bot. It is less certain than a newcomer's,
    /// because a version's matches stop when it is settled, and by then its start must not show.
    pub const NEW_VERSION: Self = Self {
        rating: START,
        uncertainty: 300.0,
    };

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
            rating: edge.rating + variance * evidence.gradient,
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

/// Groups the seats into teams, in the order of their sides' names.
fn teams(ratings: &[Rating], placings: &[Placing]) -> Vec<Team> {
    let mut seats: Vec<_> = (0..placings.len()).collect();
    seats.sort_by_key(|&seat| &placings[seat].side);
    let team = |seats: &[usize]| {
        let members = || seats.iter().map(|&seat| ratings[seat]);
        let best_rank = seats.iter().map(|&seat| placings[seat].rank).min();
        Team {
            seats: seats.to_vec(),
            strength: members().map(|member| member.rating - START).sum(),
            variance: members().map(|member| member.uncertainty.powi(2)).sum(),
            rank: best_rank.unwrap_or_default(),
        }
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
) -> Vec<OpponentEvidence> {
    // A team's results against the others all come from its one performance. Among n equals, their
    // sum has a variance of (n² - 1) / 12, while the sum of n - 1 separate duels has a variance of
    // (n - 1) / 4. The weight is the ratio of the two.
    let weight = 3.0 / (teams.len() + 1) as f64;
    let mut shares = Vec::new();
    for other in teams.iter().filter(|other| !other.seats.contains(&seat)) {
        let score = if placing.is_team_dropout() {
            0.0
        } else {
            own.score_against(other)
        };
        let evidence = own.evidence(other, score, weight / other.seats.len() as f64);
        for &opponent in &other.seats {
            shares.push(OpponentEvidence { opponent, evidence });
        }
    }
    shares
}

/// Applies a match's evidence to one rating. After [`FULL_MEETINGS`] with an opponent in one day,
/// further results against it do not reduce the uncertainty, and move the rating only up to a
/// limit.
fn update(before: Rating, shares: &[OpponentEvidence], days: &mut [DaysMeetings]) -> Rating {
    let full: Vec<_> = shares
        .iter()
        .filter(|share| days[share.opponent].count < FULL_MEETINGS)
        .collect();
    let information = full.iter().map(|share| share.evidence.information).sum();
    let drift_share = full.len() as f64 / shares.len().max(1) as f64;
    let variance = before.variance_after(information, drift_share);
    // The limit is divided among allies too, because they become opponents when the same players
    // draw sides again.
    let allowance = SURPLUS_MOVEMENT / (days.len() - 1) as f64;
    let mut rating = before.rating;
    for share in shares {
        let day = &mut days[share.opponent];
        let mut movement = variance * share.evidence.gradient;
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

    fn evidence(&self, other: &Self, score: f64, weight: f64) -> ResultEvidence {
        // Uncertainty about the players flattens the curve of expected scores.
        let variance = self.variance + other.variance;
        let scale = (ELO_SCALE.powi(2) + 3.0 * variance / PI.powi(2)).sqrt();
        let expected = 1.0 / (1.0 + ((other.strength - self.strength) / scale).exp());
        ResultEvidence {
            gradient: weight * (score - expected) / scale,
            information: weight * expected * (1.0 - expected) / scale.powi(2),
        }
    }
}
