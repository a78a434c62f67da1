//! What the API says of a tournament.

use std::time::{Duration, Instant};

use serde_json::{Value, json};

use super::mock_server::*;
use crate::tournament::*;

fn report(server: &MockServer, query: ReportQuery) -> Value {
    serde_json::to_value(server.tournament.report(&query)).unwrap()
}

fn before(server: &MockServer, id: u64) -> Value {
    let query = ReportQuery {
        before: Some(id),
        ..Default::default()
    };
    report(server, query)
}

fn column(rows: &Value, field: &str) -> Value {
    rows.as_array()
        .unwrap()
        .iter()
        .map(|row| row[field].clone())
        .collect()
}

#[test]
fn a_bracket_names_its_byes_and_keeps_back_what_follows_from_a_match() {
    let mut server = MockServer::start(plan("pentago", Format::Knockout, 1, None), 3, &[]);
    server.finish(by_seed);
    let unseen = before(&server, 1);
    assert_eq!(
        column(&unseen["bracket"], "players"),
        json!([["0", null], ["1", "2"], ["0", null]])
    );
    assert_eq!(
        column(&unseen["bracket"], "bye"),
        json!([true, false, false])
    );
    assert_eq!(
        column(&unseen["bracket"], "winner"),
        json!(["0", null, null])
    );
    assert_eq!(unseen["held_back"], 2);
    assert_eq!(before(&server, 2)["champion"], Value::Null);
    let seen = before(&server, 3);
    assert_eq!(seen, report(&server, ReportQuery::default()));
    assert_eq!(seen["champion"], "0");
    assert_eq!(column(&seen["standings"], "byes"), json!([1, 0, 0]));
    assert_eq!(column(&seen["standings"], "seed"), json!([1, 2, 3]));
}

#[test]
fn a_walkover_in_the_final_does_not_give_away_the_round_before() {
    let mut server = MockServer::start(plan("pentago", Format::Knockout, 1, None), 4, &[]);
    server.play(1, by_seed);
    server.tournament.withdraw(&name(0), server.now).unwrap();
    server.finish(by_seed);
    assert_eq!(before(&server, 3)["champion"], "1");
    assert_eq!(
        column(&before(&server, 2)["standings"], "points"),
        json!([1.0, 0.0, 0.0, 0.0])
    );
}

#[test]
fn a_void_takes_the_title_back() {
    let mut server = MockServer::start(plan("pentago", Format::Knockout, 1, None), 4, &[]);
    server.finish(by_seed);
    server.tournament.void(1, server.now).unwrap();
    server.play(0, by_seed);
    server.crash();
    let reopened = report(&server, ReportQuery::default());
    assert_eq!(reopened["champion"], Value::Null);
    assert_eq!(reopened["voided"], json!([1, 3]));
    assert_eq!(reopened["current_round"], 1);
}

#[test]
fn nobody_is_champion_if_all_withdrew() {
    for format in [Format::Knockout, Format::RoundRobin] {
        let mut server = MockServer::start(plan("pentago", format, 1, None), 2, &[0, 1]);
        for seed in 0..2 {
            server.tournament.withdraw(&name(seed), server.now).unwrap();
        }
        server.finish(by_seed);
        assert_eq!(
            report(&server, ReportQuery::default())["champion"],
            Value::Null
        );
    }
}

#[test]
fn fixtures_are_narrowed_and_paged_and_say_why_they_were_not_played() {
    let mut server = MockServer::start(plan("pentago", Format::Swiss, 1, Some(2)), 4, &[3]);
    server.now += Duration::from_secs(60);
    server.finish(by_seed);
    let query = ReportQuery {
        player: Some(name(3)),
        ..Default::default()
    };
    let of_absentee = report(&server, query);
    assert_eq!(
        column(&of_absentee["fixtures"], "outcomes"),
        json!([["forfeit", "walkover"], ["sat-out"]])
    );
    let second_round = |from| ReportQuery {
        first_round: Some(2),
        from,
        limit: Some(2),
        ..Default::default()
    };
    let page = report(&server, second_round(0));
    assert_eq!(page["fixtures"][1]["outcomes"], json!(["bye"]));
    assert_eq!(page["next"], 2);
    assert_eq!(report(&server, second_round(2))["next"], Value::Null);
    assert_eq!(
        report(&server, second_round(usize::MAX))["fixtures"],
        json!([])
    );
}

#[test]
fn the_expected_start_waits_for_a_later_deadline() {
    for (deadline_ms, expected) in [(None, 1000), (Some(500), 1000), (Some(2000), 2000)] {
        let timed = Plan {
            start_at_ms: Some(1000),
            deadline_ms,
            hosted: true,
            ..plan("pentago", Format::Swiss, 1, None)
        };
        let tournament = Tournament::create(timed, &Default::default(), Instant::now()).unwrap();
        let headline = serde_json::to_value(tournament.headline()).unwrap();
        assert_eq!(headline["expected_start_ms"], expected);
        assert_eq!(headline["start_at_ms"], 1000);
    }
}

pub fn assert_fixtures_add_up_to_tie_breaks(report: &Value) {
    let number = |value: &Value| value.as_f64().unwrap();
    for row in report["standings"].as_array().unwrap() {
        let (mut oppositions, mut products) = (0.0, 0.0);
        for fixture in report["fixtures"].as_array().unwrap() {
            let players = fixture["players"].as_array().unwrap();
            if let Some(seat) = players.iter().position(|name| *name == row["name"]) {
                let opposition = number(&fixture["oppositions"][seat]);
                oppositions += opposition;
                products += opposition * number(&fixture["scores"][seat]);
            }
        }
        let buchholz = oppositions / number(&report["matches_a_pairing"]);
        assert_eq!(
            (buchholz, products),
            (number(&row["buchholz"]), number(&row["sonneborn_berger"])),
            "{row}"
        );
    }
}

#[test]
fn the_fixtures_add_up_to_the_tie_breaks_after_byes_and_forfeits() {
    for (format, rounds) in [
        (Format::Swiss, Some(4)),
        (Format::Knockout, None),
        (Format::RoundRobin, None),
    ] {
        let mut server = MockServer::start(plan("pentago", format, 2, rounds), 7, &[3]);
        server.now += Duration::from_secs(60);
        server.finish(at_random);
        assert_fixtures_add_up_to_tie_breaks(&report(&server, ReportQuery::default()));
    }
}
