//! The Elo difference between two bots, and a test that stops when it is known.
//!
//! The two games of a pair share a start, so they are not independent. The sample is the pairs.

use std::str::FromStr;

use super::scale::Z;

/// How often the test may make each of its two wrong decisions.
const ERROR_RATE: f64 = 0.05;
/// Imaginary pairs of independent games, so that a short run of equal results does not look
/// certain.
const PRIOR_PAIRS: f64 = 2.0;

/// With fewer pairs, the variance is too uncertain for the test to keep its error rates.
const FEWEST_PAIRS: f64 = 20.0;

/// The first bot's scores, from 0 to 1, in pairs of games.
#[derive(Clone, Copy, Default)]
pub struct Pairs {
    count: f64,
    sum: f64,
    sum_of_squares: f64,
}

/// An Elo difference with its 95% interval. A value is infinite where its score is 0 or 1.
pub struct Estimate {
    pub elo: f64,
    pub low: f64,
    pub high: f64,
}

impl Pairs {
    pub fn add(&mut self, score: f64) {
        self.count += 1.0;
        self.sum += score;
        self.sum_of_squares += score * score;
    }

    /// A Wilson interval, for as many coin tosses as would have the variance that the pairs show.
    pub fn estimate(&self) -> Option<Estimate> {
        let mean = self.mean()?;
        let tosses = self.count / self.dispersion()?;
        let shrinkage = Z * Z / tosses;
        let centre = mean + shrinkage / 2.0;
        let half_width = (shrinkage * mean * (1.0 - mean) + shrinkage * shrinkage / 4.0).sqrt();
        let low = elo((centre - half_width) / (1.0 + shrinkage));
        let high = elo((centre + half_width) / (1.0 + shrinkage));
        Some(Estimate {
            elo: elo(mean),
            low: low.min(elo(mean)),
            high: high.max(elo(mean)),
        })
    }

    fn mean(&self) -> Option<f64> {
        (self.count > 0.0).then(|| self.sum / self.count)
    }

    /// The pairs' variance, as a share of that of a coin with the same mean.
    fn dispersion(&self) -> Option<f64> {
        let squared_deviations = self.sum_of_squares - self.sum * self.mean()?;
        let smoothed_mean = (self.sum + 0.5) / (self.count + 1.0);
        let coin_variance = smoothed_mean * (1.0 - smoothed_mean);
        let degrees_of_freedom = self.count - 1.0 + PRIOR_PAIRS;
        Some((squared_deviations / coin_variance + PRIOR_PAIRS / 2.0) / degrees_of_freedom)
    }
}

fn elo(score: f64) -> f64 {
    let score = score.clamp(0.0, 1.0);
    400.0 * (score / (1.0 - score)).log10()
}

fn expected_score(elo: f64) -> f64 {
    1.0 / (1.0 + 10f64.powf(-elo / 400.0))
}

/// A sequential probability ratio test between two Elo differences.
#[derive(Clone, Copy, Debug)]
pub struct Sprt {
    pub elo0: f64,
    pub elo1: f64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum SprtDecision {
    Elo0,
    Elo1,
}

impl Sprt {
    /// How far from zero the log-likelihood ratio has to be for a decision.
    pub fn bound() -> f64 {
        ((1.0 - ERROR_RATE) / ERROR_RATE).ln()
    }

    /// The evidence for `elo1` over `elo0`, from as many coin tosses as would have the variance
    /// that the pairs show.
    pub fn log_likelihood_ratio(&self, pairs: &Pairs) -> f64 {
        let score0 = expected_score(self.elo0);
        let score1 = expected_score(self.elo1);
        let (Some(mean), Some(dispersion)) = (pairs.mean(), pairs.dispersion()) else {
            return 0.0;
        };
        let per_toss =
            mean * (score1 / score0).ln() + (1.0 - mean) * ((1.0 - score1) / (1.0 - score0)).ln();
        per_toss * pairs.count / dispersion
    }

    pub fn decide(&self, pairs: &Pairs) -> Option<SprtDecision> {
        let ratio = self.log_likelihood_ratio(pairs);
        if ratio.abs() < Self::bound() || pairs.count < FEWEST_PAIRS {
            None
        } else if ratio > 0.0 {
            Some(SprtDecision::Elo1)
        } else {
            Some(SprtDecision::Elo0)
        }
    }
}

impl FromStr for Sprt {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let number = |text: &str| {
            let elo: f64 = text.trim().parse().ok()?;
            (elo.abs() <= 1000.0).then_some(elo)
        };
        if let Some((first, second)) = text.split_once(',')
            && let Some(elo0) = number(first)
            && let Some(elo1) = number(second)
            && elo0 < elo1
        {
            return Ok(Self { elo0, elo1 });
        }
        Err("give two Elo differences within ±1000, the smaller first, such as 0,20")
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::games::Random;

    /// A pair whose expected score is exactly that of `elo`. `bias` is how far a start can favour
    /// one seat.
    fn pair(random: &mut Random, elo: f64, draws: f64, bias: f64) -> f64 {
        let mean = expected_score(elo);
        let edge = bias * random.fraction() * (mean.min(1.0 - mean) - draws / 2.0);
        let game = |mean: f64| match random.fraction() {
            luck if luck < draws => 0.5,
            luck => f64::from(luck < draws / 2.0 + mean),
        };
        [mean + edge, mean - edge].map(game).iter().sum::<f64>() / 2.0
    }

    #[test]
    fn three_points_in_four_are_191_elo_and_a_sweep_has_no_upper_end() {
        let estimate = |scores: &[f64]| {
            let mut pairs = Pairs::default();
            for &score in scores {
                pairs.add(score);
            }
            pairs.estimate().unwrap()
        };
        assert_eq!(estimate(&[1.0, 0.5]).elo.round(), 191.0);
        let sweep = estimate(&[1.0; 10]);
        assert!(sweep.low > 0.0 && sweep.low.is_finite() && sweep.high == f64::INFINITY);
    }

    #[test]
    fn the_interval_covers_the_truth_about_95_times_in_100() {
        let mut random = Random::new(1, "coverage");
        for (truth, count, draws, bias) in [
            (0.0, 25, 0.0, 0.0),
            (40.0, 100, 0.3, 0.0),
            (20.0, 100, 0.05, 1.0),
            (250.0, 100, 0.1, 0.5),
        ] {
            let covers = |_: &u32| {
                let mut pairs = Pairs::default();
                for _ in 0..count {
                    pairs.add(pair(&mut random, truth, draws, bias));
                }
                pairs
                    .estimate()
                    .is_some_and(|estimate| (estimate.low..=estimate.high).contains(&truth))
            };
            let coverage = (0..4000).filter(covers).count() as f64 / 4000.0;
            println!("{truth} Elo, {count} pairs: coverage {coverage:.3}");
            assert!((0.935..0.97).contains(&coverage), "{truth} Elo: {coverage}");
        }
    }

    #[test]
    fn the_test_errs_about_5_times_in_100() {
        let mut random = Random::new(2, "errors");
        for (test, draws, bias) in [
            ("0,20", 0.1, 0.0),
            ("-10,30", 0.4, 1.0),
            ("0,100", 0.0, 0.0),
            ("300,400", 0.0, 0.0),
        ] {
            let test: Sprt = test.parse().unwrap();
            for (truth, wrong) in [
                (test.elo0, SprtDecision::Elo1),
                (test.elo1, SprtDecision::Elo0),
            ] {
                let errs = |_: &u32| {
                    let mut pairs = Pairs::default();
                    while test.decide(&pairs).is_none() {
                        pairs.add(pair(&mut random, truth, draws, bias));
                    }
                    test.decide(&pairs) == Some(wrong)
                };
                let rate = (0..2000).filter(errs).count() as f64 / 2000.0;
                println!("{test:?} at {truth}: wrong {rate:.3}");
                assert!((0.03..0.065).contains(&rate), "{test:?} at {truth}: {rate}");
            }
        }
    }
}
