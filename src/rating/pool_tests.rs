//! Tests of a pool's ratings, on fixed results and on simulated bots of known strength.

use std::f64::consts::LN_10;

use super::pool::{Meetings, PoolRating, rate_pool};
use crate::games::Random;

/// Tables at which `bot` took these points from `rival`.
fn duels(bot: usize, rival: usize, points: [f64; 2], tables: usize) -> Vec<Meetings> {
    let mut table = Meetings::default();
    for points in points {
        table.add(bot, rival, points);
    }
    vec![table; tables]
}

#[test]
fn leads_add_up_along_a_chain_and_a_stranger_has_no_rating() {
    let tables = [
        duels(1, 0, [1.0, 0.5], 5000),
        duels(1, 2, [0.0, 0.5], 5000),
        duels(3, 4, [1.0, 0.0], 1),
    ]
    .concat();
    let elos: Vec<_> = rate_pool(5, &tables)
        .iter()
        .map(|rating| rating.map(|rating| rating.elo.round()))
        .collect();
    assert_eq!(elos, [None, Some(191.0), Some(382.0), None, None]);
    assert!(rate_pool(2, &[]).iter().all(Option::is_none));
}

#[test]
fn a_sweep_has_an_open_end() {
    let tables = [duels(1, 0, [1.0; 2], 10), duels(2, 0, [0.0; 2], 10)].concat();
    let ratings = rate_pool(3, &tables);
    let [winner, loser] = [1, 2].map(|bot| ratings[bot].unwrap());
    assert!(
        0.0 < winner.low && winner.low < winner.elo && winner.high == f64::INFINITY,
        "{winner:?}"
    );
    assert!(
        0.0 > loser.high && loser.high > loser.elo && loser.low == f64::NEG_INFINITY,
        "{loser:?}"
    );
}

/// With Gumbel noise, any two bots finish in an order whose odds are exactly those of their Elo
/// difference. `repeats_noise` makes all the games of a table alike, which is the strongest
/// possible dependence.
fn play_table(random: &mut Random, elos: &[f64], bots: &[usize], repeats_noise: bool) -> Meetings {
    let mut meetings = Meetings::default();
    let mut performances: Vec<f64> = Vec::new();
    for game in 0..bots.len() {
        if game == 0 || !repeats_noise {
            performances = bots
                .iter()
                .map(|&bot| elos[bot] * LN_10 / 400.0 - (-random.fraction().ln()).ln())
                .collect();
        }
        for one in 0..bots.len() {
            for other in 0..one {
                meetings.add(
                    bots[one],
                    bots[other],
                    f64::from(performances[one] > performances[other]),
                );
            }
        }
    }
    meetings
}

#[test]
fn a_pools_intervals_cover_the_truth_about_95_times_in_100() {
    const POOLS: usize = 500;
    let close = [0.0, 30.0, -50.0, 80.0, 10.0, -20.0];
    let spread = [0.0, 150.0, -300.0, 400.0, 50.0, -100.0];
    let round_robin: Vec<_> = (0..6)
        .flat_map(|one| (0..one).map(move |other| vec![one, other]))
        .collect();
    let gauntlet: Vec<_> = (1..6).map(|rival| vec![0, rival]).collect();
    let fours: Vec<Vec<_>> = (0..6)
        .map(|first| (first..first + 4).map(|bot| bot % 6).collect())
        .collect();
    let mut random = Random::new(3, "pools");
    for (scenario, elos, round, rounds, repeats_noise) in [
        ("round robin", close, &round_robin, 10, false),
        ("short round robin", close, &round_robin, 2, false),
        ("uneven round robin", spread, &round_robin, 10, false),
        ("round robin of lucky seeds", close, &round_robin, 10, true),
        ("gauntlet", close, &gauntlet, 10, false),
        ("uneven gauntlet", spread, &gauntlet, 50, false),
        ("four seats", spread, &fours, 10, false),
        ("four seats and lucky seeds", close, &fours, 10, true),
    ] {
        let mut covered = 0;
        for _ in 0..POOLS {
            let schedule = round.iter().cycle().take(rounds * round.len());
            let tables: Vec<_> = schedule
                .map(|bots| play_table(&mut random, &elos, bots, repeats_noise))
                .collect();
            for (rating, truth) in rate_pool(6, &tables).into_iter().zip(elos).skip(1) {
                let PoolRating { low, high, .. } = rating.unwrap();
                covered += usize::from((low..=high).contains(&truth));
            }
        }
        let coverage = covered as f64 / (5 * POOLS) as f64;
        println!("{scenario}: coverage {coverage:.3}");
        assert!((0.93..0.98).contains(&coverage), "{scenario}: {coverage}");
    }
}
