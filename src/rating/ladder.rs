//! Ladder ratings: Weng-Lin, on a scale on which a difference reads as Elo.

use serde::Serialize;
use skillratings::weng_lin::{WengLinConfig, WengLinRating, weng_lin_multi_team, weng_lin_two_teams};
use skillratings::{MultiTeamOutcome, Outcomes};

use crate::games::{Outcome, Placing, Verdict};

const START: f64 = 1500.0;
/// Weng-Lin lowers it slowly, so a larger one would make ratings swing for hundreds of matches.
const FIRST_UNCERTAINTY: f64 = 150.0;
/// Uncertainty added before each match, because bots change. It keeps a busy player's near 40.
const DRIFT: f64 = 2.0;
/// With this spread of performance, 400 points are odds of ten to one.
const MODEL: WengLinConfig = WengLinConfig { beta: 122.8, uncertainty_tolerance: 1e-6 };

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Rating {
    pub rating: f64,
    pub uncertainty: f64,
}

impl Default for Rating {
    fn default() -> Self {
        Self { rating: START, uncertainty: FIRST_UNCERTAINTY }
    }
}

impl Rating {
    /// Far less certain than any player, so that the first surprises are put down to the sides.
    pub const FIRST_EDGE: Self = Self { rating: START, uncertainty: 600.0 };

    /// Centred on zero, so that a team's sum does not grow with its size.
    fn prior(self) -> WengLinRating {
        WengLinRating { rating: self.rating - START, uncertainty: self.uncertainty.hypot(DRIFT) }
    }

    fn from_posterior(posterior: WengLinRating) -> Self {
        Self { rating: posterior.rating + START, uncertainty: posterior.uncertainty }
    }
}

/// The players' ratings after a match, in seat order.
///
/// In a game with two sides, `edge` is rated as an extra member of the side whose name sorts first. It learns how much
/// the rules favour that side, so that drawing it earns a player nothing.
pub fn rate(before: &[Rating], outcome: &Outcome, edge: &mut Rating) -> Vec<Rating> {
    let priors: Vec<_> = before.iter().map(|rating| rating.prior()).collect();
    let posteriors = match outcome.placings.iter().filter_map(|placing| placing.side.as_ref()).min() {
        Some(first_side) => rate_sides(&priors, &outcome.placings, first_side, edge),
        None => {
            let ranks = outcome.placings.iter().map(|placing| MultiTeamOutcome::new(placing.rank));
            weng_lin_multi_team(&priors.chunks(1).zip(ranks).collect::<Vec<_>>(), &MODEL).concat()
        }
    };
    posteriors.into_iter().map(Rating::from_posterior).collect()
}

fn rate_sides(
    priors: &[WengLinRating],
    placings: &[Placing],
    first_side: &str,
    edge: &mut Rating,
) -> Vec<WengLinRating> {
    let side = |placing: &Placing| usize::from(placing.side.as_deref() != Some(first_side));
    let mut teams = [vec![edge.prior()], Vec::new()];
    let mut places = Vec::new();
    for (prior, placing) in priors.iter().zip(placings) {
        places.push(teams[side(placing)].len());
        teams[side(placing)].push(*prior);
    }
    // The ratings if the match went as it did for this player. One who dropped out has lost, whatever its side did.
    let as_for = |placing: &Placing| {
        let result = match (placing.result, side(placing)) {
            (Verdict::Draw | Verdict::Aborted, _) => Outcomes::DRAW,
            (Verdict::Win, 0) | (Verdict::Loss, 1) => Outcomes::WIN,
            _ => Outcomes::LOSS,
        };
        <[_; 2]>::from(weng_lin_two_teams(&teams[0], &teams[1], &result, &MODEL))
    };
    if let Some(present) = placings.iter().find(|placing| placing.fault.is_none()) {
        *edge = Rating::from_posterior(as_for(present)[0][0]);
    }
    placings.iter().zip(places).map(|(placing, place)| as_for(placing)[side(placing)][place]).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::games::{Fault, Random};

    /// Logistic performance in Elo, as a difference of two of these.
    fn luck(random: &mut Random) -> f64 {
        -(-random.fraction().ln()).ln() * 400.0 / 10f64.ln()
    }

    fn free_for_all(skills: &[f64], random: &mut Random) -> Outcome {
        Outcome::ranked(
            "",
            String::new(),
            &skills.iter().map(|skill| ((skill + luck(random)) * 1e3) as i64).collect::<Vec<_>>(),
        )
    }

    /// The first two seats against the other four, and favoured by 240 Elo: four wins in five among equals.
    fn two_sides(skills: &[f64], random: &mut Random) -> Outcome {
        let lead = 240.0 + skills[..2].iter().sum::<f64>() - skills[2..].iter().sum::<f64>();
        let mafia_wins = lead + luck(random) > luck(random);
        let placing = |seat| Placing {
            side: Some(if seat < 2 { "mafia" } else { "village" }.into()),
            ..Placing::new(if (seat < 2) == mafia_wins { Verdict::Win } else { Verdict::Loss }, 0)
        };
        Outcome { reason: String::new(), text: String::new(), placings: (0..6).map(placing).collect() }
    }

    type Model = fn(&[f64], &mut Random) -> Outcome;

    fn simulate(
        skills: &[f64],
        matches: usize,
        model: Model,
        seed: u64,
        mut seat: impl FnMut(&mut Random) -> Vec<usize>,
    ) -> Vec<f64> {
        let (mut ratings, mut edge, mut random) =
            (vec![Rating::default(); skills.len()], Rating::FIRST_EDGE, Random::new(seed, "ladder"));
        for _ in 0..matches {
            let table = seat(&mut random);
            let outcome = model(&table.iter().map(|&bot| skills[bot]).collect::<Vec<_>>(), &mut random);
            let after = rate(&table.iter().map(|&bot| ratings[bot]).collect::<Vec<_>>(), &outcome, &mut edge);
            table.iter().zip(after).for_each(|(&bot, rating)| ratings[bot] = rating);
        }
        ratings.iter().map(|rating| rating.rating).collect()
    }

    fn draw(bots: std::ops::Range<usize>, seats: usize, random: &mut Random) -> Vec<usize> {
        let mut bots: Vec<_> = bots.collect();
        random.shuffle(&mut bots);
        bots[..seats].into()
    }

    /// 30 bots, 20 Elo apart. `docs/performance.md` quotes what this prints.
    #[test]
    fn thirty_bots_are_ranked_with_a_spearman_correlation_of_0_9() {
        let skills: Vec<_> = (0..30).map(|bot| 20.0 * (f64::from(bot) - 14.5)).collect();
        for (name, seats, model, enough) in [
            ("duels", 2, free_for_all as Model, 2000),
            ("six tanks", 6, free_for_all, 2000),
            ("mafia", 6, two_sides, 2000),
        ] {
            let reaches = |matches: usize, seed: u64| {
                let ratings = simulate(&skills, matches, model, seed, |random| draw(0..30, seats, random));
                let rank = |own: f64| ratings.iter().filter(|&&other| other < own).count() as f64;
                let squares: f64 =
                    ratings.iter().zip(0..).map(|(&own, truth)| (rank(own) - f64::from(truth)).powi(2)).sum();
                1.0 - 6.0 * squares / (30.0 * 899.0) >= 0.9
            };
            let needed = (25..=enough)
                .step_by(25)
                .find(|&matches| (0..100).filter(|&seed| reaches(matches, seed)).count() >= 95);
            println!("{name}: {needed:?} matches reach 0.9 in 95 of 100 ladders");
            assert!(needed.is_some(), "{name}");
        }
    }

    #[test]
    fn always_drawing_the_stronger_side_earns_nothing() {
        let lucky_lead = |seed| {
            let mut matches = 0;
            let ratings = simulate(&[0.0; 12], 1500, two_sides, seed, |random| {
                let mut table = draw(2..12, 6, random);
                matches += 1;
                match matches % 5 {
                    0 => table[0] = 0,
                    1 => table[5] = 1,
                    _ => {}
                }
                table
            });
            ratings[0] - ratings[1]
        };
        let lead = (0..40).map(lucky_lead).sum::<f64>() / 40.0;
        assert!(lead.abs() < 20.0, "{lead}");
    }

    #[test]
    fn a_dropout_loses_rating_though_its_side_wins() {
        let mut outcome = two_sides(&[9999.0, 0.0, 0.0, 0.0, 0.0, 0.0], &mut Random::new(0, ""));
        (outcome.placings[0].result, outcome.placings[0].fault) = (Verdict::Loss, Some(Fault::Disconnect));
        let after = rate(&[Rating::default(); 6], &outcome, &mut Rating::default());
        assert!(after[0].rating < START && after[1].rating > START && after[2].rating < START);
    }

    #[test]
    fn a_settled_rating_follows_a_bot_that_has_improved() {
        let (mut ratings, mut random) = (vec![Rating::default(); 2], Random::new(0, "drift"));
        for played in 0..20_300 {
            let outcome = free_for_all(&[if played < 20_000 { 0.0 } else { 300.0 }, 0.0], &mut random);
            ratings = rate(&ratings, &outcome, &mut Rating::default());
        }
        assert!(ratings[0].rating - ratings[1].rating > 220.0 && ratings[0].uncertainty > 30.0, "{ratings:?}");
    }
}
