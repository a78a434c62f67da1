//! The ratings of a pool of bots, fitted to all their results at once (Bradley-Terry), as Elo over
//! the first bot.
//!
//! The games at one table share a seed, so they are not independent. The sample is the tables.

use std::collections::{BTreeMap, BTreeSet};

use super::matrix::{Matrix, inverse};
use super::scale::{ELO_SCALE, Z};

/// Imaginary tables of independent games, so that a short run of equal results does not look
/// certain.
const PRIOR_TABLES: f64 = 1.0;
const MOST_STEPS: usize = 100;
const SMALLEST_STEP: f64 = 1e-9;

/// Two bots that have met, with the lower number first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct BotPair {
    first: usize,
    second: usize,
}

/// The results of one table: for each pair of bots, the score of the pair's first bot.
#[derive(Clone, Default)]
pub struct Meetings(BTreeMap<BotPair, Score>);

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
struct PairEvidence {
    pair: BotPair,
    games: f64,
    /// Points above those expected.
    surplus: f64,
    /// The variance of the points, if the games were independent and had no draws.
    information: f64,
}

/// Which results lead from one bot to the next, in a chain that starts at the first bot.
#[derive(Clone, Copy)]
enum ChainRule {
    /// The two have met.
    AnyGame,
    /// The bot took points from the next.
    TookPoints,
    /// The next took points from the bot.
    GavePoints,
}

impl BotPair {
    fn new(bot: usize, rival: usize) -> Self {
        Self {
            first: bot.min(rival),
            second: bot.max(rival),
        }
    }
}

impl Meetings {
    /// `points` are those of `bot`, from 0 to 1.
    pub fn add(&mut self, bot: usize, rival: usize, points: f64) {
        let points = if bot < rival { points } else { 1.0 - points };
        self.add_score(BotPair::new(bot, rival), Score { points, games: 1.0 });
    }

    fn add_score(&mut self, pair: BotPair, score: Score) {
        let sum = self.0.entry(pair).or_default();
        sum.points += score.points;
        sum.games += score.games;
    }

    fn evidence(&self, strengths: &[f64]) -> Vec<PairEvidence> {
        let mut evidence = Vec::new();
        for (&pair, &Score { points, games }) in &self.0 {
            let expected = 1.0 / (1.0 + (strengths[pair.second] - strengths[pair.first]).exp());
            evidence.push(PairEvidence {
                pair,
                games,
                surplus: points - games * expected,
                information: games * expected * (1.0 - expected),
            });
        }
        evidence
    }

    /// For each bot, whether a chain of results leads to it from the first bot.
    fn reachable(&self, bots: usize, rule: ChainRule) -> Vec<bool> {
        let mut is_reached = vec![false; bots];
        let mut waiting = vec![0];
        is_reached[0] = true;
        while let Some(bot) = waiting.pop() {
            for (next, is_next_reached) in is_reached.iter_mut().enumerate() {
                let Some(score) = self.0.get(&BotPair::new(bot, next)) else {
                    continue;
                };
                let (taken, given) = if bot < next {
                    (score.points, score.games - score.points)
                } else {
                    (score.games - score.points, score.points)
                };
                let is_linked = match rule {
                    ChainRule::AnyGame => true,
                    ChainRule::TookPoints => taken > 0.0,
                    ChainRule::GavePoints => given > 0.0,
                };
                if is_linked && !*is_next_reached {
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
        for pair in self.0.keys() {
            rivals[pair.first] += 1.0;
            rivals[pair.second] += 1.0;
        }
        let mut draws = BTreeMap::new();
        for &pair in self.0.keys() {
            let games = 1.0 / rivals[pair.first].min(rivals[pair.second]);
            let points = games / 2.0;
            draws.insert(pair, Score { points, games });
        }
        Self(draws)
    }
}

/// Each bot's Elo over the first bot. It is `None` for the first bot itself, and for any bot that
/// no chain of games links to it.
pub fn rate_pool(bots: usize, tables: &[Meetings]) -> Vec<Option<PoolRating>> {
    let mut total = Meetings::default();
    for (&pair, &score) in tables.iter().flat_map(|table| &table.0) {
        total.add_score(pair, score);
    }
    let mut is_rated = total.reachable(bots, ChainRule::AnyGame);
    is_rated[0] = false;
    let has_upper_end = total.reachable(bots, ChainRule::TookPoints);
    let has_lower_end = total.reachable(bots, ChainRule::GavePoints);
    let draws = total.imaginary_draws(bots);
    for (&pair, &score) in &draws.0 {
        total.add_score(pair, score);
    }
    let Fit {
        strengths,
        covariance,
    } = fit(&total, &is_rated);
    let tables: Vec<_> = tables
        .iter()
        .map(|table| TableEvidence::new(table.evidence(&strengths), &covariance))
        .collect();
    let draws = draws.evidence(&strengths);
    let rating = |bot: usize| {
        let elo = ELO_SCALE * strengths[bot];
        let half_width = ELO_SCALE * Z * variance(&covariance[bot], &tables, &draws).sqrt();
        let low = if has_lower_end[bot] {
            elo - half_width
        } else {
            f64::NEG_INFINITY
        };
        let high = if has_upper_end[bot] {
            elo + half_width
        } else {
            f64::INFINITY
        };
        PoolRating { elo, low, high }
    };
    (0..bots)
        .map(|bot| is_rated[bot].then(|| rating(bot)))
        .collect()
}

struct Fit {
    /// The likeliest strengths, as log-odds.
    strengths: Vec<f64>,
    /// The covariance that the strengths would have if all games were independent.
    covariance: Matrix,
}

/// Finds the likeliest strengths by Newton's method.
fn fit(results: &Meetings, is_rated: &[bool]) -> Fit {
    let bots = is_rated.len();
    let mut strengths = vec![0.0; bots];
    let mut covariance = Matrix::new();
    for _ in 0..MOST_STEPS {
        let mut surpluses = vec![0.0; bots];
        let mut curvature = vec![vec![0.0; bots]; bots];
        for evidence in results.evidence(&strengths) {
            let BotPair { first, second } = evidence.pair;
            surpluses[first] += evidence.surplus;
            surpluses[second] -= evidence.surplus;
            for (bot, rival) in [(first, second), (second, first)] {
                curvature[bot][bot] += evidence.information;
                curvature[bot][rival] -= evidence.information;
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
            // A long step may overshoot, so no strength moves by more than 1 at a time.
            *strength += step / longest.max(1.0);
        }
    }
    Fit {
        strengths,
        covariance,
    }
}

struct TableEvidence {
    evidence: Vec<PairEvidence>,
    /// The share of this table's random variation that the fit has attributed to strength.
    leverage: f64,
    /// The variance of this table's results relative to that of separate duels, if each game ranks
    /// its bots by chance.
    overlap: f64,
}

impl TableEvidence {
    fn new(evidence: Vec<PairEvidence>, covariance: &Matrix) -> Self {
        let bots: BTreeSet<_> = evidence
            .iter()
            .flat_map(|evidence| [evidence.pair.first, evidence.pair.second])
            .collect();
        let bots = bots.len().max(2) as f64;
        let pair_leverage = |evidence: &PairEvidence| {
            let BotPair { first, second } = evidence.pair;
            let lead_variance = covariance[first][first] + covariance[second][second]
                - 2.0 * covariance[first][second];
            evidence.information * lead_variance
        };
        let leverage = evidence.iter().map(pair_leverage).sum::<f64>() / (bots - 1.0);
        Self {
            evidence,
            leverage,
            overlap: (bots + 1.0) / 3.0,
        }
    }
}

/// The variance of one bot's strength, from how much the tables differ. `influence` is its row of
/// the covariance.
fn variance(influence: &[f64], tables: &[TableEvidence], draws: &[PairEvidence]) -> f64 {
    let weight =
        |evidence: &PairEvidence| influence[evidence.pair.first] - influence[evidence.pair.second];
    let mut observed = 0.0;
    let mut expected = 0.0;
    let mut expected_squares = 0.0;
    for table in tables {
        let shift: f64 = table
            .evidence
            .iter()
            .map(|evidence| weight(evidence) * evidence.surplus)
            .sum();
        observed += shift * shift / (1.0 - table.leverage);
        let as_duels: f64 = table
            .evidence
            .iter()
            .map(|evidence| weight(evidence).powi(2) * evidence.information)
            .sum();
        expected += table.overlap * as_duels;
        expected_squares += (table.overlap * as_duels).powi(2);
    }
    let typical_table = expected_squares / expected;
    let of_draws: f64 = draws
        .iter()
        .map(|draw| weight(draw).powi(2) * draw.games / 4.0)
        .sum();
    observed + PRIOR_TABLES * typical_table + of_draws
}
