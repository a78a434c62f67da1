//! Entries, plans, rounds that the organiser releases, and gauntlets.

use std::time::{Duration, Instant};

use matchline_protocol::Name;

use super::mock_server::*;
use crate::games::Settings;
use crate::tournament::state::Phase;
use crate::tournament::*;

fn names(count: usize) -> Vec<Name> {
    (0..count).map(name).collect()
}

#[test]
fn the_first_move_alternates_in_a_knockout_of_single_games() {
    let mut server = MockServer::start(plan("pentago", Format::Knockout, 1, None), 16, &[]);
    server.finish(by_seed);
    let moved_first: Vec<_> = server
        .tables
        .iter()
        .filter(|table| table.contains(&0))
        .map(|table| table[0] == 0)
        .collect();
    assert_eq!(
        moved_first.iter().filter(|&&first| first).count(),
        2,
        "{moved_first:?}"
    );
}

#[test]
fn the_limit_counts_real_matches_and_stops_the_entry_that_would_pass_it() {
    let now = Instant::now();
    let settings = Settings::parse(["seats=24"]).unwrap();
    let large_tables = Plan {
        settings,
        ..plan("mafia", Format::Tables, 100, None)
    };
    let mut server = MockServer::start(large_tables, 48, &[]);
    server.play(0, by_seed);
    assert_eq!(server.open_fixtures(), 200);

    let league = plan("pentago", Format::RoundRobin, 1000, None);
    let mut league = Tournament::create(league, &Default::default(), now).unwrap();
    league.enter(&names(20), now).unwrap();
    let refusal = league.enter(&names(25), now).unwrap_err().to_string();
    assert!(refusal.contains("21 entrants, cup would have 210000"));
    assert_eq!(league.standings().len(), 20);
}

#[test]
fn only_entrants_who_are_level_on_everything_are_marked_as_tied() {
    let mut server = MockServer::start(plan("pentago", Format::RoundRobin, 1, None), 4, &[]);
    let standings =
        server.finish(|table| by_seed(&table.iter().map(|&seed| seed.min(1)).collect::<Vec<_>>()));
    let marks: Vec<_> = standings.iter().map(|row| (row.rank, row.tied)).collect();
    assert_eq!(marks, [(1, false), (2, true), (3, true), (4, true)]);
}

#[test]
fn a_late_entrant_meets_everyone_in_a_round_robin_and_joins_a_swiss_without_points() {
    for (format, played, forfeits) in [(Format::RoundRobin, 5, 0), (Format::Swiss, 2, 1)] {
        let mut server = MockServer::start(plan("pentago", format, 1, None), 5, &[]);
        server.play(1, by_seed);
        server.tournament.enter(&[name(5)], server.now).unwrap();
        server.play(0, by_seed);
        server.crash();
        let standings = server.finish(by_seed);
        let late = standings.iter().find(|row| row.name == name(5)).unwrap();
        assert_eq!((late.played, late.forfeits), (played, forfeits));
    }
    let mut server = MockServer::start(plan("pentago", Format::Knockout, 1, None), 4, &[]);
    let refusal = server.tournament.enter(&[name(4)], server.now).unwrap_err();
    assert!(refusal.to_string().contains("its draw is made"));
}

#[test]
fn each_round_waits_for_its_release_and_nobody_forfeits_meanwhile() {
    let knockout = Plan {
        round_at_a_time: true,
        ..plan("pentago", Format::Knockout, 1, None)
    };
    let mut server = MockServer::start(knockout, 6, &[]);
    let refusal = server.tournament.release_round(server.now).unwrap_err();
    assert!(refusal.to_string().contains("round 1 is not over"));
    server.play(9, by_seed);
    server.crash();
    server.depart(0);
    server.now += Duration::from_secs(999);
    server.play(9, by_seed);
    assert_eq!(
        (server.tables.len(), server.tournament.held_round()),
        (2, Some(2))
    );
    server.tournament.release_round(server.now).unwrap();
    server.play(9, by_seed);
    server.arrive(0);
    server.play(9, by_seed);
    assert_eq!(
        (server.tables.len(), server.tournament.held_round()),
        (4, Some(3))
    );
    server.tournament.release_round(server.now).unwrap();
    assert_eq!(points(&server.finish(by_seed))[0], ("0", 3.0));
}

#[test]
fn a_refusal_advises_only_what_would_work() {
    let now = Instant::now();
    let create = |plan| Tournament::create(plan, &Default::default(), now).unwrap();
    let why_no_start = |cup: &mut Tournament| cup.start(|_| 0.0, 1, now).unwrap_err().to_string();
    let names = names(3);
    let mut hosted = create(Plan {
        hosted: true,
        ..plan("pentago", Format::Swiss, 1, None)
    });
    hosted.enter(&names[..1], now).unwrap();
    assert!(why_no_start(&mut hosted).ends_with("`tournament enter` more"));

    for (format, advice) in [
        (Format::RoundRobin, "`tournament enter` makes a late entry"),
        (Format::Knockout, "it takes no late entry"),
    ] {
        let mut cup = create(plan("pentago", format, 1, None));
        cup.enter(&names[..2], now).unwrap();
        cup.withdraw(&names[0], now).unwrap();
        assert!(why_no_start(&mut cup).contains("`tournament reinstate`"));
        cup.enter(&names[2..], now).unwrap();
        cup.start(|_| 0.0, 1, now).unwrap();
        let why_not_back = |cup: &Tournament| cup.check_reinstatement(&names[0]).unwrap_err();
        assert!(why_not_back(&cup).to_string().ends_with(advice));
        for name in &names[1..] {
            cup.withdraw(name, now).unwrap();
        }
        assert!(why_not_back(&cup).to_string().ends_with("no late entry"));
        let late = cup.enter_on_arrival(&"zed".parse().unwrap(), now);
        assert!(late.unwrap_err().to_string().contains("is finished"));
    }
}

#[test]
fn a_set_time_starts_it_or_says_why_not() {
    let now = Instant::now();
    let timed = Plan {
        start_at_ms: Some(1000),
        ..plan("pentago", Format::Swiss, 1, None)
    };
    let mut tournament = Tournament::create(timed.clone(), &Default::default(), now).unwrap();
    start_if_due(&mut tournament, 1000, now);
    let why = tournament.headline().missed_start.unwrap();
    assert!(why.starts_with("it needs two entrants"));
    tournament.enter(&names(2), now).unwrap();
    start_if_due(&mut tournament, 2000, now);
    tournament.edit(timed, &Default::default(), now).unwrap();
    start_if_due(&mut tournament, 999, now);
    assert_eq!(tournament.phase, Phase::Open);
    start_if_due(&mut tournament, 1000, now);
    assert_eq!(tournament.phase, Phase::Running);
    let edited = tournament.edit(tournament.plan.clone(), &Default::default(), now);
    assert!(edited.is_err());
}

#[test]
fn a_gauntlet_scores_each_baseline_apart_and_waits_for_one_that_is_absent() {
    let baselines = vec![name(1), "house-random".parse().unwrap()];
    let gauntlet = Plan {
        baselines,
        ..plan("pentago", Format::Gauntlet, 2, None)
    };
    let mut server = MockServer::start(gauntlet, 3, &[1]);
    server.now += Duration::from_secs(999);
    server.play(99, by_seed);
    assert_eq!(server.open_fixtures(), 4);
    server.arrive(1);
    let standings = server.finish(by_seed);
    let scores = |row: &Standing| {
        row.baselines
            .iter()
            .map(|score| score.points)
            .collect::<Vec<_>>()
    };
    assert_eq!(points(&standings), [("0", 4.0), ("2", 2.0)]);
    assert_eq!(
        (scores(&standings[0]), scores(&standings[1])),
        (vec![2.0, 2.0], vec![0.0, 2.0])
    );
    assert!(
        server.tables.contains(&vec![HOUSE_BOT, 0]) && server.tables.contains(&vec![0, HOUSE_BOT])
    );
}

/// Starts a tournament at its set time, as the server's director does.
fn start_if_due(tournament: &mut Tournament, unix_ms: i64, now: Instant) {
    if tournament.is_due(unix_ms)
        && let Err(why) = tournament.start(|_| 0.0, 0, now)
    {
        tournament.miss_start(why.to_string(), now);
    }
}
