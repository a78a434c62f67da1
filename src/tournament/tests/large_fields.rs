//! Fields that are paired in sections, and reports that give a part of a field.

use std::collections::{HashMap, HashSet};
use std::time::Instant;

use serde_json::{Value, json};

use super::mock_server::*;
use crate::tournament::report_query::BracketPart;
use crate::tournament::*;

fn report(server: &MockServer, query: ReportQuery) -> Value {
    json!(Snapshot::of(&server.tournament).report(&query))
}

#[test]
fn a_swiss_in_sections_pairs_everyone_by_score_and_never_twice() {
    let (entrants, rounds) = (2601, 4);
    let plan = plan("pentago", Format::Swiss, 1, Some(rounds));
    let mut server = MockServer::start(plan, entrants, &[]);
    for row in server.finish(at_random) {
        assert_eq!(row.played + row.walkovers, rounds);
        assert!(row.walkovers <= 1);
    }
    let mut points = HashMap::<usize, f64>::new();
    let mut pairs = HashSet::new();
    let fixtures = &server.tournament.fixtures;
    for round in fixtures.chunk_by(|one, other| one.matchup.round == other.matchup.round) {
        let score = |player| points.get(&player).copied().unwrap_or(0.0);
        let mut uneven = 0;
        for fixture in round {
            match fixture.matchup.players[..] {
                [one, other] => {
                    assert!(pairs.insert((one.min(other), one.max(other))));
                    assert!((score(one) - score(other)).abs() <= 0.5);
                    uneven += u32::from(score(one) != score(other));
                }
                [alone, ..] => assert_eq!(score(alone), 0.0),
                [] => panic!("a fixture has no players"),
            }
        }
        // At most one pair spans each border between two scores.
        assert!(uneven <= 2 * (round[0].matchup.round - 1));
        for (player, mark) in round.iter().flat_map(|fixture| fixture.marks()) {
            *points.entry(player).or_default() += mark.score();
        }
    }
}

#[test]
fn each_format_refuses_the_entry_that_passes_its_limit() {
    let now = Instant::now();
    let names: Vec<_> = (0..=16_384).map(name).collect();
    for (format, most, why) in [
        (Format::Swiss, 16_384, "has room for 16384 entrants"),
        (Format::Knockout, 16_384, "has room for 16384 entrants"),
        (Format::RoundRobin, 632, "or --format swiss"),
    ] {
        let plan = plan("pentago", format, 1, None);
        let mut tournament = Tournament::create(plan, &Default::default(), now).unwrap();
        assert_eq!(tournament.enter(&names[..most], now).unwrap().len(), most);
        let refusal = tournament.enter(&names[..=most], now).unwrap_err();
        assert!(refusal.to_string().contains(why), "{refusal}");
    }
}

#[test]
fn a_page_of_the_standings_has_its_own_rows_and_the_totals_of_all() {
    let mut server = MockServer::start(plan("pentago", Format::Swiss, 1, Some(3)), 21, &[]);
    server.finish(by_seed);
    let whole = report(&server, ReportQuery::default());
    let rows = whole["standings"].as_array().unwrap();
    let page = |standings_from, limit| {
        let query = ReportQuery {
            standings_from,
            standings_limit: Some(limit),
            player: Some(name(0)),
            ..Default::default()
        };
        report(&server, query)
    };
    let middle = page(5, 4);
    assert_eq!(middle["standings"], json!(rows[5..9]));
    let own_row = rows.iter().find(|row| row["name"] == "0").unwrap();
    assert_eq!(&middle["entrant"], own_row);
    let shown = rows[5..9].iter().chain([own_row]);
    let shown: HashSet<_> = shown.map(|row| row["name"].as_str().unwrap()).collect();
    let present = middle["presence"].as_object().unwrap().keys();
    assert_eq!(HashSet::from_iter(present.map(String::as_str)), shown);
    let totals = ["rows", "played", "byes"].map(|field| &middle["totals"][field]);
    assert_eq!(totals, [21, 60, 3]);
    assert_eq!(middle["champion"], rows[0]["name"]);

    let past_the_end = page(usize::MAX, usize::MAX);
    assert_eq!(past_the_end["standings"], json!(rows[20..]));
    assert_eq!(past_the_end["standings_from"], 20);
}

#[test]
fn a_part_of_a_bracket_leads_to_the_final_or_begins_with_the_next_tie() {
    let mut server = MockServer::start(plan("pentago", Format::Knockout, 1, None), 16, &[]);
    let ties = |server: &MockServer, rounds, bracket_part| {
        let query = ReportQuery {
            bracket_rounds: Some(rounds),
            bracket_part,
            ..Default::default()
        };
        let report = report(server, query);
        let ties = report["bracket"].as_array().unwrap().iter();
        json!(Vec::from_iter(ties.map(|it| [&it["round"], &it["table"]])))
    };
    let last_two = json!([[3, 0], [3, 1], [4, 0]]);
    assert_eq!(ties(&server, 2, BracketPart::Final), last_two);
    assert_eq!(ties(&server, 0, BracketPart::Next), json!([]));
    assert_eq!(
        ties(&server, 2, BracketPart::Next),
        json!([[1, 0], [1, 1], [2, 0]])
    );
    server.finish(by_seed);
    assert_eq!(ties(&server, 2, BracketPart::Next), last_two);
    assert_eq!(
        ties(&server, u32::MAX, BracketPart::Next)
            .as_array()
            .unwrap()
            .len(),
        15
    );
}

#[test]
fn no_page_of_a_private_gauntlet_tells_of_the_others() {
    let plan = Plan {
        baselines: vec!["house-strong".parse().unwrap()],
        ..plan("pentago", Format::Gauntlet, 1, None)
    };
    let names = [900, 901, 902];
    let now = Instant::now();
    let tournament = Tournament::create(plan, &Default::default(), now).unwrap();
    let mut server = MockServer::new(tournament, now);
    for seed in names {
        server.arrive(seed);
    }
    server.tournament.start(|_| 0.0, 1, now).unwrap();
    server.finish(by_seed);
    let snapshot = Snapshot::of(&server.tournament);
    for player in [None, Some(name(900)), Some(name(901))] {
        let query = ReportQuery {
            standings_limit: Some(3),
            player,
            ..Default::default()
        };
        let own = json!(snapshot.own_report(&name(901), query));
        let text = own.to_string();
        assert!(!text.contains("900") && !text.contains("902"), "{text}");
        assert_eq!([&own["totals"]["rows"], &own["totals"]["played"]], [1, 1]);
        assert_eq!(own["standings"][0]["shares_points"], false);
    }
}
