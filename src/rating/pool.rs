//! The ratings of a pool of bots, fitted to all their results at once (Bradley-Terry), as Elo over
//! the first bot.
//!
//! The games at one table share a seed, so they are not independent. The sample is the tables.

use std::collections::{BTreeMap, BTreeSet};

use super::scale::{ELO_SCALE, Z};

/// Imaginary tables of independent games, so that a short run of equal results does not look
/// certain.
const PRIOR_TABLES: f64 = 1.0;
const MOST_STEPS: usize = 100;
const SMALLEST_STEP: f64 = 1e-9;

type Matrix = Vec<Vec<f64>>;

/// The results of one table: for each two bots, the lower number first, how that one did.
#[derive(Clone, Default)]
pub struct Meetings(BTreeMap<(usize, usize), Score>);

#[derive(Clone, Copy, Default)]
struct Score {
    points: f64,
    games: f64,
}

/// An end of the interval is infinite where only wins, or only losses, link the bot to the first.
#[derive(Clone, Copy, Debug)]
pub struct PoolRating {
    pub elo: f64,
    pub low: f64,
    pub high: f64,
}

/// What some results say about the lead of one bot over another.
struct Evidence {
    pair: (usize, usize),
    games: f64,
    /// Points above those expected.
    surplus: f64,
    /// The variance of the points, if the games were independent and had no draws.
    information: f64,
}

impl Meetings {
    /// `points` are those of `bot`, from 0 to 1.
    pub fn add(&mut self, bot: usize, rival: usize, points: f64) {
        let points = if bot < rival { points } else { 1.0 - points };
        self.add_score(
            (bot.min(rival), bot.max(rival)),
            Score { points, games: 1.0 },
        );
    }

    fn add_score(&mut self, pair: (usize, usize), score: Score) {
        let sum = self.0.entry(pair).or_default();
        sum.points += score.points;
        sum.games += score.games;
    }

    fn evidence(&self, strengths: &[f64]) -> Vec<Evidence> {
        let evidence = |(&(one, other), &Score { points, games }): (&(usize, usize), &Score)| {
            let expected = 1.0 / (1.0 + (strengths[other] - strengths[one]).exp());
            let information = games * expected * (1.0 - expected);
            Evidence {
                pair: (one, other),
                games,
                surplus: points - games * expected,
                information,
            }
        };
        self.0.iter().map(evidence).collect()
    }

    /// For each bot, whether a chain of pairs leads to it from the first. `leads` is given the
    /// points that one bot took from the next.
    fn reach(&self, bots: usize, leads: impl Fn(f64) -> bool, is_backwards: bool) -> Vec<bool> {
        let mut is_reached = vec![false; bots];
        let mut waiting = vec![0];
        is_reached[0] = true;
        while let Some(bot) = waiting.pop() {
            for (next, is_next_reached) in is_reached.iter_mut().enumerate() {
                let Some(score) = self.0.get(&(bot.min(next), bot.max(next))) else {
                    continue;
                };
                let points = if (bot < next) != is_backwards {
                    score.points
                } else {
                    score.games - score.points
                };
                if !*is_next_reached && leads(points) {
                    *is_next_reached = true;
                    waiting.push(next);
                }
            }
        }
        is_reached
    }

    /// About one imaginary draw for each bot, shared among its rivals. It keeps the rating of a
    /// sweep finite.
    fn imaginary_draws(&self, bots: usize) -> Self {
        let mut rivals = vec![0.0_f64; bots];
        for &(one, other) in self.0.keys() {
            rivals[one] += 1.0;
            rivals[other] += 1.0;
        }
        let draw = |&(one, other): &(usize, usize)| {
            let games = 1.0 / rivals[one].min(rivals[other]);
            (
                (one, other),
                Score {
                    points: games / 2.0,
                    games,
                },
            )
        };
        Self(self.0.keys().map(draw).collect())
    }
}

/// A bot that no games link to the first has no rating, and nor has the first.
pub fn rate_pool(bots: usize, tables: &[Meetings]) -> Vec<Option<PoolRating>> {
    let mut total = Meetings::default();
    for (&pair, &score) in tables.iter().flat_map(|table| &table.0) {
        total.add_score(pair, score);
    }
    let mut is_rated = total.reach(bots, |_| true, false);
    is_rated[0] = false;
    let has_upper_end = total.reach(bots, |points| points > 0.0, false);
    let has_lower_end = total.reach(bots, |points| points > 0.0, true);
    let draws = total.imaginary_draws(bots);
    for (&pair, &score) in &draws.0 {
        total.add_score(pair, score);
    }
    let (strengths, covariance) = fit(&total, &is_rated);
    let tables: Vec<_> = tables
        .iter()
        .map(|table| Table::new(table.evidence(&strengths), &covariance))
        .collect();
    let draws = draws.evidence(&strengths);
    let rating = |bot: usize| {
        let elo = ELO_SCALE * strengths[bot];
        let reach = ELO_SCALE * Z * variance(&covariance[bot], &tables, &draws).sqrt();
        let low = if has_lower_end[bot] {
            elo - reach
        } else {
            f64::NEG_INFINITY
        };
        let high = if has_upper_end[bot] {
            elo + reach
        } else {
            f64::INFINITY
        };
        PoolRating { elo, low, high }
    };
    (0..bots)
        .map(|bot| is_rated[bot].then(|| rating(bot)))
        .collect()
}

/// Newton's method. Gives the likeliest strengths as log-odds, and their covariance if all games
/// were independent.
fn fit(results: &Meetings, is_rated: &[bool]) -> (Vec<f64>, Matrix) {
    let bots = is_rated.len();
    let mut strengths = vec![0.0; bots];
    let mut covariance = Matrix::new();
    for _ in 0..MOST_STEPS {
        let mut surpluses = vec![0.0; bots];
        let mut curvature = vec![vec![0.0; bots]; bots];
        for Evidence {
            pair: (one, other),
            surplus,
            information,
            ..
        } in results.evidence(&strengths)
        {
            surpluses[one] += surplus;
            surpluses[other] -= surplus;
            for (bot, rival) in [(one, other), (other, one)] {
                curvature[bot][bot] += information;
                curvature[bot][rival] -= information;
            }
        }
        covariance = inverse(curvature, is_rated);
        let step = |row: &Vec<f64>| {
            row.iter()
                .zip(&surpluses)
                .map(|(weight, surplus)| weight * surplus)
                .sum()
        };
        let steps: Vec<f64> = covariance.iter().map(step).collect();
        let longest = steps
            .iter()
            .fold(0.0_f64, |longest, step| longest.max(step.abs()));
        if longest < SMALLEST_STEP {
            break;
        }
        for (strength, step) in strengths.iter_mut().zip(steps) {
            // A long step may overshoot.
            *strength += step / longest.max(1.0);
        }
    }
    (strengths, covariance)
}

/// Gauss-Jordan on the rows and columns that are kept, which must be positive definite. The rest
/// become zero.
fn inverse(mut matrix: Matrix, is_kept: &[bool]) -> Matrix {
    for dropped in (0..is_kept.len()).filter(|&index| !is_kept[index]) {
        matrix[dropped].fill(0.0);
        for row in &mut matrix {
            row[dropped] = 0.0;
        }
    }
    for pivot in (0..is_kept.len()).filter(|&index| is_kept[index]) {
        let divisor = std::mem::replace(&mut matrix[pivot][pivot], 1.0);
        let pivot_row: Vec<_> = matrix[pivot].iter().map(|entry| entry / divisor).collect();
        for row in &mut matrix {
            let factor = std::mem::take(&mut row[pivot]);
            for (entry, pivot_entry) in row.iter_mut().zip(&pivot_row) {
                *entry -= factor * pivot_entry;
            }
        }
        matrix[pivot] = pivot_row;
    }
    matrix
}

struct Table {
    evidence: Vec<Evidence>,
    /// The share of its luck that the fit has taken for strength.
    leverage: f64,
    /// How many times the variance of separate duels its results have, if each game ranks its bots
    /// by chance.
    overlap: f64,
}

impl Table {
    fn new(evidence: Vec<Evidence>, covariance: &Matrix) -> Self {
        let bots: BTreeSet<_> = evidence
            .iter()
            .flat_map(|evidence| [evidence.pair.0, evidence.pair.1])
            .collect();
        let bots = bots.len().max(2) as f64;
        let leverage = |&Evidence {
                            pair: (one, other),
                            information,
                            ..
                        }: &Evidence| {
            information
                * (covariance[one][one] + covariance[other][other] - 2.0 * covariance[one][other])
        };
        let leverage = evidence.iter().map(leverage).sum::<f64>() / (bots - 1.0);
        Self {
            evidence,
            leverage,
            overlap: (bots + 1.0) / 3.0,
        }
    }
}

/// The variance of one bot's strength, from how much the tables differ. `influence` is its row of
/// the covariance.
fn variance(influence: &[f64], tables: &[Table], draws: &[Evidence]) -> f64 {
    let pull = |evidence: &Evidence| influence[evidence.pair.0] - influence[evidence.pair.1];
    let mut observed = 0.0;
    let mut expected = 0.0;
    let mut expected_squares = 0.0;
    for table in tables {
        let shift: f64 = table
            .evidence
            .iter()
            .map(|evidence| pull(evidence) * evidence.surplus)
            .sum();
        observed += shift * shift / (1.0 - table.leverage);
        let as_duels: f64 = table
            .evidence
            .iter()
            .map(|evidence| pull(evidence).powi(2) * evidence.information)
            .sum();
        expected += table.overlap * as_duels;
        expected_squares += (table.overlap * as_duels).powi(2);
    }
    let typical_table = expected_squares / expected;
    let of_draws: f64 = draws
        .iter()
        .map(|draw| pull(draw).powi(2) * draw.games / 4.0)
        .sum();
    observed + PRIOR_TABLES * typical_table + of_draws
}
