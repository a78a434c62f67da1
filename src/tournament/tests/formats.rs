//! How each format pairs and scores.

use std::collections::HashSet;
use std::time::{Duration, Instant};

use super::mock_server::*;
use crate::games::{Outcome, Placing, Settings, Verdict};
use crate::tournament::*;

#[test]
fn a_round_robin_has_each_pair_in_both_seats_once_despite_crashes() {
    for entrants in 2..10 {
        let mut server =
            MockServer::start(plan("pentago", Format::RoundRobin, 2, None), entrants, &[]);
        for _ in 0..3 {
            server.play(entrants / 2, by_seed);
            server.crash();
        }
        let standings = server.finish(by_seed);
        assert_eq!(server.tables.len(), entrants * (entrants - 1));
        assert_eq!(
            server.tables.iter().collect::<HashSet<_>>().len(),
            server.tables.len()
        );
        for row in &standings {
            assert_eq!(row.name, name(row.rank - 1));
            assert_eq!(row.points, 2.0 * (entrants - row.rank) as f64);
        }
    }
}

#[test]
fn single_games_share_the_first_move_evenly() {
    for entrants in [7, 8] {
        let mut server =
            MockServer::start(plan("pentago", Format::RoundRobin, 1, None), entrants, &[]);
        server.finish(by_seed);
        let firsts = |seed| {
            server
                .tables
                .iter()
                .filter(|table| table[0] == seed)
                .count()
        };
        assert!((0..entrants).all(|seed| (3..=entrants / 2).contains(&firsts(seed))));
        assert_eq!(server.dismissed, entrants);
    }
}

#[test]
fn a_swiss_has_no_rematch_and_no_second_bye() {
    for (entrants, rounds) in [(33, 6), (5, 5), (8, 5), (101, 20)] {
        let swiss = plan("pentago", Format::Swiss, 1, Some(rounds));
        let mut server = MockServer::start(swiss, entrants, &[]);
        server.play(7, at_random);
        server.crash();
        let standings = server.finish(at_random);
        for table in &server.tables {
            assert_eq!(server.meetings(table[0], table[1]), 1);
        }
        for row in &standings {
            assert!(row.walkovers <= 1, "{standings:?}");
            assert_eq!(row.played + row.walkovers, rounds, "{standings:?}");
        }
    }
}

#[test]
fn a_swiss_pairs_halves_first_gives_the_last_seed_the_bye_and_finds_the_best() {
    let mut server = MockServer::start(plan("pentago", Format::Swiss, 1, None), 9, &[]);
    server.play(4, by_seed);
    assert!(
        (0..4).all(|seed| server.meetings(seed, seed + 4) == 1),
        "{:?}",
        server.tables
    );
    assert_eq!(points(&server.finish(by_seed))[0], ("0", 4.0));
}

#[test]
fn a_knockout_gives_byes_to_the_top_seeds_who_meet_last() {
    let mut server = MockServer::start(plan("pentago", Format::Knockout, 1, None), 6, &[]);
    let standings = server.finish(by_seed);
    assert_eq!(
        server.tables.iter().collect::<HashSet<_>>(),
        [vec![4, 3], vec![5, 2], vec![3, 0], vec![2, 1], vec![0, 1]]
            .iter()
            .collect()
    );
    assert_eq!(points(&standings)[..2], [("0", 3.0), ("1", 2.0)]);
}

#[test]
fn a_level_tie_has_two_more_games_and_then_goes_to_the_higher_seed() {
    let mut server = MockServer::start(plan("pentago", Format::Knockout, 1, None), 2, &[]);
    assert_eq!(
        points(&server.finish(|_| by_seed(&[0, 0]))),
        [("0", 1.5), ("1", 1.5)]
    );
    assert_eq!(server.tables, [[0, 1], [1, 0], [0, 1]]);
}

#[test]
fn voiding_a_knockout_match_replays_what_followed_from_it() {
    let mut server = MockServer::start(plan("pentago", Format::Knockout, 1, None), 4, &[]);
    server.finish(by_seed);
    let index = server.tables.iter().position(|table| *table == [0, 3]);
    let semifinal = index.unwrap() as u64 + 1;
    assert_eq!(
        server.tournament.void(semifinal, server.now).unwrap(),
        [semifinal, 3]
    );
    assert!(server.tournament.void(semifinal, server.now).is_err());
    server.play(0, by_seed);
    server.crash();
    server.tournament.start(|_| 0.0, 0, server.now).unwrap();
    let standings = server.finish(|table| by_seed(&[table[1], table[0]]));
    assert_eq!(server.tables[3..], [[0, 3], [3, 1]]);
    assert_eq!(points(&standings)[0], ("3", 2.0));
}

#[test]
fn the_absent_forfeit_after_the_wait_and_lose_nothing_if_back_in_time() {
    let mut server = MockServer::start(plan("pentago", Format::RoundRobin, 1, None), 4, &[0, 1]);
    server.now += Duration::from_secs(59);
    server.play(9, by_seed);
    server.arrive(1);
    server.now += Duration::from_secs(1);
    let standings = server.finish(by_seed);
    assert_eq!(
        points(&standings),
        [("1", 3.0), ("2", 2.0), ("3", 1.0), ("0", 0.0)]
    );
    assert_eq!((standings[0].played, standings[0].walkovers), (2, 1));
    assert_eq!(standings[3].forfeits, 3);
}

#[test]
fn nothing_starts_or_is_forfeited_in_a_pause_or_while_nobody_is_connected() {
    let mut server = MockServer::start(plan("pentago", Format::RoundRobin, 1, None), 3, &[0, 1, 2]);
    server.now += Duration::from_secs(999);
    server.play(9, by_seed);
    server.tournament.pause(server.now).unwrap();
    for seed in 0..3 {
        server.arrive(seed);
    }
    server.tournament.withdraw(&name(0), server.now).unwrap();
    server.play(9, by_seed);
    assert_eq!((server.open_fixtures(), server.dismissed), (3, 1));
    server.tournament.start(|_| 0.0, 0, server.now).unwrap();
    assert_eq!(
        points(&server.finish(by_seed)),
        [("1", 2.0), ("2", 1.0), ("0", 0.0)]
    );
}

#[test]
fn the_wait_begins_when_the_first_comes_back_and_forfeits_can_be_taken_back() {
    let mut server = MockServer::start(plan("pentago", Format::RoundRobin, 1, None), 2, &[0, 1]);
    server.now += Duration::from_secs(999);
    server.play(9, by_seed);
    server.arrive(1);
    server.play(9, by_seed);
    assert_eq!(server.open_fixtures(), 1);
    server.now += Duration::from_secs(60);
    assert_eq!(points(&server.finish(by_seed)), [("1", 1.0), ("0", 0.0)]);
    server.tournament.reinstate(&name(0), server.now).unwrap();
    for seed in 0..2 {
        server.arrive(seed);
    }
    server.tournament.start(|_| 0.0, 0, server.now).unwrap();
    assert_eq!(points(&server.finish(by_seed)), [("0", 1.0), ("1", 0.0)]);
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
        let mut server =
            MockServer::start(plan("mafia", Format::Tables, 1, Some(22)), entrants, &[]);
        let standings = server.finish(mafia_wins);
        assert!(
            standings
                .iter()
                .all(|row| row.played == 22 && row.points == 0.0),
            "{standings:?}"
        );
        let meetings: Vec<_> = (0..entrants)
            .flat_map(|a| (0..a).map(move |b| (a, b)))
            .map(|(a, b)| server.meetings(a, b))
            .collect();
        assert!(
            meetings.iter().max().unwrap() - meetings.iter().min().unwrap() <= 4,
            "{meetings:?}"
        );
    }
}

#[test]
fn a_house_bot_sits_in_for_an_absent_player_at_the_tables() {
    let mut server = MockServer::start(plan("mafia", Format::Tables, 1, Some(2)), 6, &[0]);
    server.now += Duration::from_secs(60);
    assert_eq!(points(&server.finish(mafia_wins))[5], ("0", -2.0));
    assert!(server.tables.iter().all(|table| table.contains(&HOUSE_BOT)));
}

#[test]
fn house_bots_count_for_nothing_in_the_average_of_a_side() {
    let mut server = MockServer::start(plan("mafia", Format::Tables, 1, Some(1)), 2, &[]);
    let standings = server.finish(|table| {
        // Both entrants are villagers and win. The house's villagers drop out.
        let placing = |&seed: &usize| Placing {
            side: Some("village".into()),
            ..if seed == HOUSE_BOT {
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
    let with_secret = Plan {
        settings: Settings::parse(["seed=1"]).unwrap(),
        ..plan("pentago", Format::Swiss, 1, None)
    };
    assert!(refusal(with_secret).contains("leave out `seed`"));
}

#[test]
fn large_and_awkward_fields_get_equal_shares_of_tables_with_no_seat_doubled() {
    for (entrants, seats, rounds) in [(2000, 6, 200), (7, 6, 9), (101, 24, 7), (3, 6, 4)] {
        let plan = plan("mafia", Format::Tables, 1, Some(rounds));
        let seeding: Vec<_> = (0..entrants).collect();
        let view = fixture::TournamentView {
            plan: &plan,
            entrants,
            seeding: &seeding,
            fixtures: &[],
            last_round: 0,
        };
        let matchups = tables::schedule(view, seats, 1);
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
    let mut server = MockServer::start(plan("pentago", Format::RoundRobin, 1, None), 2, &[]);
    let abort = |server: &mut MockServer, why: Option<&str>| {
        server.play(0, by_seed);
        server
            .playing
            .pop_front()
            .expect("the fixture is being played");
        match why {
            Some(why) => server.tournament.match_failed(0, why.into(), server.now),
            None => server.tournament.match_ended(0, None, server.now),
        }
        server.arrive(0);
        server.arrive(1);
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
            abort(&mut server, why);
        }
        server.play(0, by_seed);
        assert!(server.playing.is_empty());
        if restarts {
            server.crash();
        }
        let stall = server.tournament.headline().stalled.unwrap();
        assert_eq!(
            (stall.fixture, stall.players, stall.tries),
            (0, vec![name(0), name(1)], 3)
        );
        let json = serde_json::json!(server.tournament.report(&ReportQuery::default()));
        assert_eq!(json["state"], "paused");
        assert_eq!(json["stalled"]["why"], "server-error: it broke");
        server.tournament.start(|_| 0.0, 0, server.now).unwrap();
        let json = serde_json::json!(server.tournament.report(&ReportQuery::default()));
        assert!(json.get("stalled").is_none());
    }
    assert_eq!(points(&server.finish(by_seed)), [("0", 1.0), ("1", 0.0)]);
}
