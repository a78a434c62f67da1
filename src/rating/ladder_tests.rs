//! Simulated ladders of players whose strength is known. `docs/performance.md` quotes what they
//! print.

use super::Rating;
use super::simulation::{Model, SimulatedLadder, free_for_all, noise};
use crate::games::{Fault, Outcome, Placing, Random, Verdict};

const START: f64 = 1500.0;

/// The first two seats against the other four, and favoured by 240 Elo: four wins in five among
/// equals.
fn two_sides(skills: &[f64], random: &mut Random) -> Outcome {
    let lead = 240.0 + skills[..2].iter().sum::<f64>() - skills[2..].iter().sum::<f64>();
    let mafia_wins = lead + noise(random) > noise(random);
    let placing = |seat| Placing {
        side: Some(if seat < 2 { "mafia" } else { "village" }.into()),
        ..if (seat < 2) == mafia_wins {
            Placing::new(Verdict::Win, 0)
        } else {
            Placing::new(Verdict::Loss, 1)
        }
    };
    Outcome {
        reason: String::new(),
        text: String::new(),
        placings: (0..6).map(placing).collect(),
    }
}

fn simulate(
    skills: &[f64],
    matches: usize,
    model: Model,
    seed: u64,
    mut seat: impl FnMut(&mut Random) -> Vec<usize>,
) -> Vec<f64> {
    let mut ladder = SimulatedLadder::of(skills.len());
    let mut random = Random::new(seed, "ladder");
    for _ in 0..matches {
        ladder.play(&seat(&mut random), skills, model, &mut random);
    }
    ladder.ratings.iter().map(|rating| rating.rating).collect()
}

fn in_order(seats: usize) -> Outcome {
    Outcome::ranked("", String::new(), &(0..seats).rev().collect::<Vec<_>>())
}

fn draw_table(bots: std::ops::Range<usize>, seats: usize, random: &mut Random) -> Vec<usize> {
    let mut bots: Vec<_> = bots.collect();
    random.shuffle(&mut bots);
    bots[..seats].into()
}

/// 30 bots, 20 Elo apart. Each bound is the most matches that the ranking may take.
#[test]
fn thirty_bots_are_ranked_with_a_spearman_correlation_of_0_9() {
    let skills: Vec<_> = (0..30).map(|bot| 20.0 * (f64::from(bot) - 14.5)).collect();
    for (name, seats, model, enough) in [
        ("duels", 2, free_for_all as Model, 650),
        ("six tanks", 6, free_for_all, 100),
        ("mafia", 6, two_sides, 375),
    ] {
        let reaches = |matches: usize, seed: u64| {
            let ratings = simulate(&skills, matches, model, seed, |random| {
                draw_table(0..30, seats, random)
            });
            let rank = |own: f64| ratings.iter().filter(|&&other| other < own).count() as f64;
            let squares: f64 = ratings
                .iter()
                .zip(0..)
                .map(|(&own, truth)| (rank(own) - f64::from(truth)).powi(2))
                .sum();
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
            let mut table = draw_table(2..12, 6, random);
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
    outcome.placings[0].result = Verdict::Loss;
    outcome.placings[0].fault = Some(Fault::Disconnect);
    outcome.placings[0].rank = 1;
    let mut ladder = SimulatedLadder::of(6);
    ladder.record(&[0, 1, 2, 3, 4, 5], &outcome);
    let after = ladder.ratings;
    assert!(after[0].rating < START && after[1].rating > START && after[2].rating < START);
}

#[test]
fn a_settled_rating_follows_a_bot_that_has_improved() {
    let mut ladder = SimulatedLadder::of(2);
    let mut random = Random::new(0, "drift");
    for played in 0..20_300 {
        let skill = if played < 20_000 { 0.0 } else { 300.0 };
        let outcome = free_for_all(&[skill, 0.0], &mut random);
        ladder.record(&[0, 1], &outcome);
        if played % 50 == 0 {
            ladder.next_day();
        }
    }
    let ratings = ladder.ratings;
    assert!(
        ratings[0].rating - ratings[1].rating > 220.0 && ratings[0].uncertainty > 30.0,
        "{ratings:?}"
    );
}

#[test]
fn a_bot_that_improves_is_followed_on_a_day_when_it_has_met_everyone_too_often() {
    let mut ladder = SimulatedLadder::of(12);
    let mut random = Random::new(0, "busy day");
    let mut skills = [0.0; 12];
    for played in 0..7800 {
        skills[0] = if played < 6000 { 0.0 } else { 300.0 };
        let table = draw_table(0..12, 2, &mut random);
        ladder.play(&table, &skills, free_for_all, &mut random);
    }
    let others = &ladder.ratings[1..];
    let mean_of_others = others.iter().map(|other| other.rating).sum::<f64>() / 11.0;
    assert!(
        ladder.ratings[0].rating - mean_of_others > 220.0,
        "{:?}",
        ladder.ratings
    );
}

#[test]
fn one_battle_of_sixteen_equals_leaves_them_under_500_apart() {
    let mut ladder = SimulatedLadder::of(16);
    ladder.record(&(0..16).collect::<Vec<_>>(), &in_order(16));
    let spread = ladder.ratings[0].rating - ladder.ratings[15].rating;
    println!("one battle of 16: {spread:.0} apart");
    assert!((100.0..500.0).contains(&spread), "{spread}");
}

#[test]
fn the_stated_uncertainty_matches_the_real_scatter() {
    const PLAYERS: usize = 96;
    for seats in [2, 6, 16] {
        let mut random = Random::new(seats as u64, "scatter");
        for matches_each in [1, 10, 50] {
            let mut squared_errors = 0.0;
            let mut variances = 0.0;
            for _ in 0..10 {
                // Twelve uniform draws less six are close to a standard normal one.
                let mut skill = || 150.0 * ((0..12).map(|_| random.fraction()).sum::<f64>() - 6.0);
                let skills: Vec<_> = (0..PLAYERS).map(|_| skill()).collect();
                let mut ladder = SimulatedLadder::of(PLAYERS);
                for _ in 0..matches_each {
                    for table in draw_table(0..PLAYERS, PLAYERS, &mut random).chunks(seats) {
                        ladder.play(table, &skills, free_for_all, &mut random);
                    }
                }
                for (rating, skill) in ladder.ratings.iter().zip(&skills) {
                    squared_errors += (rating.rating - START - skill).powi(2);
                    variances += rating.uncertainty.powi(2);
                }
            }
            let ratio = f64::sqrt(squared_errors / variances);
            println!(
                "{seats} seats, {matches_each} matches each: the scatter is {ratio:.2} of the \
                 uncertainty"
            );
            assert!((0.8..1.25).contains(&ratio), "{ratio}");
        }
    }
}

#[test]
fn after_thirty_meetings_three_hundred_wins_gain_under_40() {
    for seats in [2, 6] {
        let table: Vec<_> = (0..seats).collect();
        let reversed: Vec<_> = (0..seats).rev().collect();
        let mut ladder = SimulatedLadder::of(seats);
        for meeting in 0..30 {
            let seating = if meeting % 2 == 0 { &table } else { &reversed };
            ladder.record(seating, &in_order(seats));
        }
        let before = ladder.ratings[0];
        for _ in 0..300 {
            ladder.record(&table, &in_order(seats));
        }
        let gain = ladder.ratings[0].rating - before.rating;
        assert!(gain > 0.0 && gain < 40.0, "{gain}");
        assert!((ladder.ratings[0].uncertainty - before.uncertainty).abs() < 1e-6);
    }
}

#[test]
fn one_table_of_two_sides_gives_under_40_however_the_sides_are_drawn() {
    let mut ladder = SimulatedLadder::of(6);
    let mut random = Random::new(0, "farm");
    while (1..6).any(|other| ladder.days[0][other].count < 30) {
        let table = draw_table(0..6, 6, &mut random);
        ladder.play(&table, &[0.0; 6], two_sides, &mut random);
    }
    let before = ladder.ratings[0].rating;
    for _ in 0..300 {
        let table = draw_table(0..6, 6, &mut random);
        let skills = [9999.0, 0.0, 0.0, 0.0, 0.0, 0.0];
        ladder.play(&table, &skills, two_sides, &mut random);
    }
    let gain = ladder.ratings[0].rating - before;
    assert!(gain > 0.0 && gain < 40.0, "{gain}");
}

#[test]
fn three_teams_are_rated_by_their_order_and_one_team_alone_not_at_all() {
    let outcome = |sides: [&str; 6]| {
        let placing = |seat: usize| Placing {
            side: Some(sides[seat].into()),
            ..Placing::new(Verdict::Draw, seat / 2)
        };
        Outcome {
            reason: String::new(),
            text: String::new(),
            placings: (0..6).map(placing).collect(),
        }
    };
    let mut ladder = SimulatedLadder::of(6);
    ladder.record(&[0, 1, 2, 3, 4, 5], &outcome(["a"; 6]));
    assert_eq!(ladder.ratings, [Rating::default(); 6]);
    ladder.record(
        &[0, 1, 2, 3, 4, 5],
        &outcome(["c", "c", "a", "a", "b", "b"]),
    );
    let [first, mate, second, _, third, _] = ladder.ratings[..] else {
        panic!()
    };
    assert!(
        first == mate && first.rating > START && second.rating == START && third.rating < START
    );
}
