//! How each format pairs and scores.

use std::collections::HashSet;
use std::time::{Duration, Instant};

use super::hall::*;
use crate::games::{Outcome, Placing, Settings, Verdict};
use crate::tournament::*;

#[test]
fn a_round_robin_has_each_pair_in_both_seats_once_despite_crashes() {
    for entrants in 2..10 {
        let mut hall = Hall::start(plan("pentago", Format::RoundRobin, 2, None), entrants, &[]);
        for _ in 0..3 {
            hall.play(entrants / 2, by_seed);
            hall.crash();
        }
        let standings = hall.finish(by_seed);
        assert_eq!(hall.tables.len(), entrants * (entrants - 1));
        assert_eq!(
            hall.tables.iter().collect::<HashSet<_>>().len(),
            hall.tables.len()
        );
        assert!(standings.iter().all(|row| row.name == name(row.rank - 1)
            && row.points == 2.0 * (entrants - row.rank) as f64));
    }
}

#[test]
fn single_games_share_the_first_move_evenly() {
    for entrants in [7, 8] {
        let mut hall = Hall::start(plan("pentago", Format::RoundRobin, 1, None), entrants, &[]);
        hall.finish(by_seed);
        let firsts = |seed| hall.tables.iter().filter(|table| table[0] == seed).count();
        assert!((0..entrants).all(|seed| (3..=entrants / 2).contains(&firsts(seed))));
        assert_eq!(hall.dismissed, entrants);
    }
}

#[test]
fn a_swiss_has_no_rematch_and_no_second_bye() {
    for (entrants, rounds) in [(33, 6), (5, 5), (8, 5), (101, 20)] {
        let mut hall = Hall::start(
            plan("pentago", Format::Swiss, 1, Some(rounds)),
            entrants,
            &[],
        );
        hall.play(7, by_lot);
        hall.crash();
        let standings = hall.finish(by_lot);
        assert!(
            hall.tables
                .iter()
                .all(|table| hall.meetings(table[0], table[1]) == 1)
        );
        assert!(
            standings
                .iter()
                .all(|row| row.walkovers <= 1 && row.played + row.walkovers == rounds),
            "{standings:?}"
        );
    }
}

#[test]
fn a_swiss_pairs_halves_first_gives_the_last_seed_the_bye_and_finds_the_best() {
    let mut hall = Hall::start(plan("pentago", Format::Swiss, 1, None), 9, &[]);
    hall.play(4, by_seed);
    assert!(
        (0..4).all(|seed| hall.meetings(seed, seed + 4) == 1),
        "{:?}",
        hall.tables
    );
    assert_eq!(points(&hall.finish(by_seed))[0], ("0", 4.0));
}

#[test]
fn a_knockout_gives_byes_to_the_top_seeds_who_meet_last() {
    let mut hall = Hall::start(plan("pentago", Format::Knockout, 1, None), 6, &[]);
    let standings = hall.finish(by_seed);
    assert_eq!(
        hall.tables.iter().collect::<HashSet<_>>(),
        [vec![4, 3], vec![5, 2], vec![3, 0], vec![2, 1], vec![0, 1]]
            .iter()
            .collect()
    );
    assert_eq!(points(&standings)[..2], [("0", 3.0), ("1", 2.0)]);
}

#[test]
fn a_level_tie_has_two_more_games_and_then_goes_to_the_higher_seed() {
    let mut hall = Hall::start(plan("pentago", Format::Knockout, 1, None), 2, &[]);
    assert_eq!(
        points(&hall.finish(|_| by_seed(&[0, 0]))),
        [("0", 1.5), ("1", 1.5)]
    );
    assert_eq!(hall.tables, [[0, 1], [1, 0], [0, 1]]);
}

#[test]
fn voiding_a_knockout_match_replays_what_followed_from_it() {
    let mut hall = Hall::start(plan("pentago", Format::Knockout, 1, None), 4, &[]);
    hall.finish(by_seed);
    let semifinal = hall
        .tables
        .iter()
        .position(|table| *table == [0, 3])
        .unwrap() as u64
        + 1;
    assert_eq!(
        hall.tournament.void(semifinal, hall.now).unwrap(),
        [semifinal, 3]
    );
    assert!(hall.tournament.void(semifinal, hall.now).is_err());
    hall.play(0, by_seed);
    hall.crash();
    hall.tournament.start(|_| 0.0, 0, hall.now).unwrap();
    let standings = hall.finish(|table| by_seed(&[table[1], table[0]]));
    assert_eq!(
        (&hall.tables[3..], points(&standings)[0]),
        (&[vec![0, 3], vec![3, 1]][..], ("3", 2.0))
    );
}

#[test]
fn the_absent_forfeit_after_the_wait_and_lose_nothing_if_back_in_time() {
    let mut hall = Hall::start(plan("pentago", Format::RoundRobin, 1, None), 4, &[0, 1]);
    hall.now += Duration::from_secs(59);
    hall.play(9, by_seed);
    hall.arrive(1);
    hall.now += Duration::from_secs(1);
    let standings = hall.finish(by_seed);
    assert_eq!(
        points(&standings),
        [("1", 3.0), ("2", 2.0), ("3", 1.0), ("0", 0.0)]
    );
    assert_eq!(
        (
            standings[0].played,
            standings[0].walkovers,
            standings[3].forfeits
        ),
        (2, 1, 3)
    );
}

#[test]
fn nothing_starts_or_is_forfeited_in_a_pause_or_an_empty_hall() {
    let mut hall = Hall::start(plan("pentago", Format::RoundRobin, 1, None), 3, &[0, 1, 2]);
    hall.now += Duration::from_secs(999);
    hall.play(9, by_seed);
    hall.tournament.pause(hall.now).unwrap();
    for seed in 0..3 {
        hall.arrive(seed);
    }
    hall.tournament.withdraw(&name(0), hall.now).unwrap();
    hall.play(9, by_seed);
    assert_eq!((hall.open(), hall.dismissed), (3, 1));
    hall.tournament.start(|_| 0.0, 0, hall.now).unwrap();
    assert_eq!(
        points(&hall.finish(by_seed)),
        [("1", 2.0), ("2", 1.0), ("0", 0.0)]
    );
}

#[test]
fn the_wait_begins_when_the_first_comes_back_and_forfeits_can_be_taken_back() {
    let mut hall = Hall::start(plan("pentago", Format::RoundRobin, 1, None), 2, &[0, 1]);
    hall.now += Duration::from_secs(999);
    hall.play(9, by_seed);
    hall.arrive(1);
    hall.play(9, by_seed);
    assert_eq!(hall.open(), 1);
    hall.now += Duration::from_secs(60);
    assert_eq!(points(&hall.finish(by_seed)), [("1", 1.0), ("0", 0.0)]);
    hall.tournament.reinstate(&name(0), hall.now).unwrap();
    for seed in 0..2 {
        hall.arrive(seed);
    }
    hall.tournament.start(|_| 0.0, 0, hall.now).unwrap();
    assert_eq!(points(&hall.finish(by_seed)), [("0", 1.0), ("1", 0.0)]);
}

/// The first two seats are the mafia, which always wins.
fn mafia_wins(_: &[usize]) -> Outcome {
    let placing = |seat| match seat {
        0 | 1 => Placing {
            side: Some("mafia".into()),
            ..Placing::new(Verdict::Win, 0)
        },
        _ => Placing {
            side: Some("village".into()),
            ..Placing::new(Verdict::Loss, 2)
        },
    };
    Outcome {
        reason: String::new(),
        text: String::new(),
        placings: (0..6).map(placing).collect(),
    }
}

#[test]
fn tables_mix_evenly_and_the_luck_of_the_side_scores_nothing() {
    for entrants in [12, 13, 4] {
        let mut hall = Hall::start(plan("mafia", Format::Tables, 1, Some(22)), entrants, &[]);
        let standings = hall.finish(mafia_wins);
        assert!(
            standings
                .iter()
                .all(|row| row.played == 22 && row.points == 0.0),
            "{standings:?}"
        );
        let meetings: Vec<_> = (0..entrants)
            .flat_map(|a| (0..a).map(move |b| (a, b)))
            .map(|(a, b)| hall.meetings(a, b))
            .collect();
        assert!(
            meetings.iter().max().unwrap() - meetings.iter().min().unwrap() <= 4,
            "{meetings:?}"
        );
    }
}

#[test]
fn a_house_bot_sits_in_for_an_absent_player_at_the_tables() {
    let mut hall = Hall::start(plan("mafia", Format::Tables, 1, Some(2)), 6, &[0]);
    hall.now += Duration::from_secs(60);
    assert_eq!(points(&hall.finish(mafia_wins))[5], ("0", -2.0));
    assert!(hall.tables.iter().all(|table| table.contains(&9999)));
}

#[test]
fn house_bots_count_for_nothing_in_the_average_of_a_side() {
    let mut hall = Hall::start(plan("mafia", Format::Tables, 1, Some(1)), 2, &[]);
    let standings = hall.finish(|table| {
        // Both entrants are villagers and win. The house's villagers drop out.
        let placing = |&seed: &usize| Placing {
            side: Some("village".into()),
            ..if seed == 9999 {
                Placing::new(Verdict::Loss, 1)
            } else {
                Placing::new(Verdict::Win, 0)
            }
        };
        Outcome {
            reason: String::new(),
            text: String::new(),
            placings: table.iter().map(placing).collect(),
        }
    });
    assert_eq!(points(&standings), [("0", 0.0), ("1", 0.0)]);
}

#[test]
fn plans_that_cannot_be_fair_are_refused() {
    let refusal = |plan: Plan| {
        Tournament::create(plan, &Default::default(), Instant::now())
            .err()
            .unwrap()
            .to_string()
    };
    assert!(refusal(plan("mafia", Format::Swiss, 1, None)).contains("--format tables"));
    let settings = Settings::parse(["seed=1"]).unwrap();
    assert!(
        refusal(Plan {
            settings,
            ..plan("pentago", Format::Swiss, 1, None)
        })
        .contains("leave out `seed`")
    );
}

#[test]
fn large_and_awkward_fields_get_equal_shares_of_tables_with_no_seat_doubled() {
    for (entrants, seats, rounds) in [(2000, 6, 200), (7, 6, 9), (101, 24, 7), (3, 6, 4)] {
        let plan = plan("mafia", Format::Tables, 1, Some(rounds));
        let seeding: Vec<_> = (0..entrants).collect();
        let matchups = tables::schedule(
            fixture::Field {
                plan: &plan,
                entrants,
                seeding: &seeding,
                fixtures: &[],
                last_round: 0,
            },
            seats,
            1,
        );
        let mut played = vec![0; entrants];
        let mut met_by_the_first = vec![0; entrants];
        for matchup in &matchups {
            assert_eq!(
                matchup.players.iter().collect::<HashSet<_>>().len(),
                matchup.players.len()
            );
            for &player in &matchup.players {
                played[player] += 1;
                met_by_the_first[player] += u32::from(matchup.players.contains(&0));
            }
        }
        assert!(played.iter().all(|&count| count == rounds));
        assert_eq!(
            matchups.len(),
            (entrants * rounds as usize).div_ceil(seats.min(entrants))
        );
        let fair_share = (rounds * (seats as u32 - 1)).div_ceil(entrants as u32 - 1);
        assert!(
            met_by_the_first[1..]
                .iter()
                .all(|&count| count <= fair_share + 2),
            "{entrants} entrants"
        );
    }
}

#[test]
fn a_fixture_that_keeps_failing_pauses_the_tournament_until_it_is_started_again() {
    let mut hall = Hall::start(plan("pentago", Format::RoundRobin, 1, None), 2, &[]);
    let abort = |hall: &mut Hall, why: Option<&str>| {
        hall.play(0, by_seed);
        hall.playing
            .pop_front()
            .expect("the fixture is being played");
        match why {
            Some(why) => hall.tournament.match_failed(0, why.into(), hall.now),
            None => hall.tournament.match_ended(0, None, hall.now),
        }
        hall.arrive(0);
        hall.arrive(1);
    };
    for restarts in [false, true] {
        for why in [
            Some("first"),
            None,
            None,
            None,
            Some("second"),
            Some("server-error: it broke"),
        ] {
            abort(&mut hall, why);
        }
        hall.play(0, by_seed);
        assert!(hall.playing.is_empty());
        if restarts {
            hall.crash();
        }
        let stall = hall.tournament.headline().stalled.unwrap();
        assert_eq!(
            (stall.fixture, stall.players, stall.tries),
            (0, vec![name(0), name(1)], 3)
        );
        let json = serde_json::json!(hall.tournament.report(&ReportQuery::default()));
        assert_eq!(json["state"], "paused");
        assert_eq!(json["stalled"]["why"], "server-error: it broke");
        hall.tournament.start(|_| 0.0, 0, hall.now).unwrap();
        assert!(
            serde_json::json!(hall.tournament.report(&ReportQuery::default()))
                .get("stalled")
                .is_none()
        );
    }
    assert_eq!(points(&hall.finish(by_seed)), [("0", 1.0), ("1", 0.0)]);
}
