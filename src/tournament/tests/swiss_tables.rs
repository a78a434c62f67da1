//! Tables that are paired by standing.

use std::cell::RefCell;

use super::mock_server::{HOUSE_BOT, MockServer, by_seed, plan};
use crate::games::{Outcome, Random, Settings};
use crate::tournament::{Format, Plan};

fn tables_of_four(format: Format, rounds: u32) -> Plan {
    Plan {
        settings: Settings::parse(["seats=4"]).unwrap(),
        ..plan("tankode", format, 1, Some(rounds))
    }
}

#[test]
fn each_rounds_winners_meet_in_the_next() {
    let mut server = MockServer::start(tables_of_four(Format::SwissTables, 2), 16, &[]);
    let standings = server.finish(by_seed);
    let (first_round, second_round) = server.tables.split_at(4);
    let winners = first_round.iter().map(|table| table.iter().min().unwrap());
    let is_top_table = |table: &Vec<usize>| winners.clone().all(|winner| table.contains(winner));
    assert!(second_round.iter().any(is_top_table));
    assert_eq!(
        (standings[0].name.as_str(), standings[0].points),
        ("0", 2.0)
    );
    assert!(standings[1].points < 2.0);
}

#[test]
fn those_who_fill_no_table_take_turns() {
    let mut server = MockServer::start(tables_of_four(Format::SwissTables, 5), 5, &[]);
    let standings = server.finish(by_seed);
    assert!(
        standings
            .iter()
            .all(|row| (row.played, row.walkovers) == (4, 1))
    );

    let mut server = MockServer::start(tables_of_four(Format::SwissTables, 3), 6, &[]);
    server.finish(by_seed);
    let short_tables = server.tables.iter().filter(|it| it.contains(&HOUSE_BOT));
    let mut seated: Vec<_> = short_tables.flatten().copied().collect();
    seated.sort();
    assert_eq!(seated[..7], [0, 1, 2, 3, 4, 5, HOUSE_BOT]);
}

/// In how many of `trials` tournaments of 64 the best entrant comes first. Strengths are normal with
/// a deviation of 1 and unknown to the seeding. A performance is the strength plus normal `luck`.
fn times_the_best_wins(format: Format, rounds: u32, luck: f64, trials: u64) -> usize {
    let normal = |random: &mut Random| (0..12).map(|_| random.fraction()).sum::<f64>() - 6.0;
    let is_found = |&trial: &u64| {
        let mut random = Random::new(trial, "field");
        let strengths: Vec<f64> = (0..64).map(|_| normal(&mut random)).collect();
        let random = RefCell::new(random);
        let mut server = MockServer::start(tables_of_four(format, rounds), 64, &[]);
        let standings = server.finish(|table| {
            let performance = |&seed: &usize| {
                (1e9 * (strengths[seed] + luck * normal(&mut random.borrow_mut()))) as i64
            };
            Outcome::ranked(
                "",
                String::new(),
                &Vec::from_iter(table.iter().map(performance)),
            )
        });
        assert_eq!(server.tables.len(), 16 * rounds as usize);
        let champion = strengths[standings[0].name.as_str().parse::<usize>().unwrap()];
        strengths.iter().all(|&strength| strength <= champion)
    };
    (0..trials).filter(is_found).count()
}

/// With `--nocapture` it prints the figures that `docs/performance.md` gives.
#[test]
fn pairing_by_standing_finds_the_best_more_often_in_as_many_matches() {
    for (rounds, luck) in [(6, 0.5), (12, 0.5), (6, 1.0), (12, 1.0)] {
        let formats = [Format::Tables, Format::SwissTables];
        let [mixed, swiss] = formats.map(|it| times_the_best_wins(it, rounds, luck, 400));
        println!("{rounds} rounds, luck {luck}: tables {mixed}, swiss-tables {swiss}, of 400");
        assert!(swiss > mixed + 20);
    }
}
