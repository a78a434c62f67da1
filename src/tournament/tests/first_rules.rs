//! Tournaments that began under the first rules.

use std::time::Instant;

use serde::Deserialize;
use serde_json::{Value, json};

use super::hall::{Hall, by_seed};
use crate::tournament::*;

/// The events that release 83713a8 stored, and what its `standings --json` made of them.
struct Stored {
    events: Vec<Event>,
    standings: Value,
}

/// Knockouts with double forfeits and with byes, a Swiss with byes, and a round robin. Their entrants
/// are renamed from `p0` to `0`, as [`Hall`] names them.
fn stored() -> Vec<Stored> {
    let read = |line: &str| {
        let line = line.replace(r#""started","#, r#""started","rules_version":2,"#);
        let line = (0..9).fold(line, |line, seed| {
            line.replace(&format!("\"p{seed}\""), &format!("\"{seed}\""))
        });
        let line: Value = serde_json::from_str(&line).unwrap();
        Stored {
            events: Vec::deserialize(&line["events"]).unwrap(),
            standings: line["standings"].clone(),
        }
    };
    include_str!("first_rules.jsonl")
        .lines()
        .map(read)
        .collect()
}

/// As a server finds it after the migration, with all its entrants connected.
fn carried_over(events: &[Event]) -> Hall {
    let added = carry_over_from_first_rules(events.to_vec()).unwrap();
    let added: Vec<Event> = serde_json::from_value(json!(added)).unwrap();
    let log = [events, &added].concat();
    let now = Instant::now();
    let mut tournament = Tournament::restore(log.clone(), now).unwrap();
    tournament.take_up(&Default::default());
    let mut hall = Hall {
        tournament,
        now,
        log,
        playing: Default::default(),
        tables: Vec::new(),
        dismissed: 0,
    };
    connect_everyone(&mut hall);
    hall
}

fn connect_everyone(hall: &mut Hall) {
    for seed in 0..hall.tournament.entrants.len() {
        hall.arrive(seed);
    }
}

fn report(hall: &Hall) -> Value {
    json!(hall.tournament.report(&ReportQuery::default()))
}

/// The round, table and winner of each tie that is decided.
fn winners(hall: &Hall) -> Vec<Value> {
    let ties = report(hall)["bracket"]
        .as_array()
        .unwrap()
        .clone()
        .into_iter();
    ties.filter(|tie| tie["decided"] == true)
        .map(|tie| json!([tie["round"], tie["table"], tie["winner"]]))
        .collect()
}

#[test]
fn finished_ones_stand_as_they_were() {
    for Stored { events, standings } in stored() {
        let hall = carried_over(&events);
        let mut frozen = json!(hall.tournament.standings());
        for row in frozen.as_array_mut().unwrap() {
            for added in ["tied", "display_name"] {
                row.as_object_mut().unwrap().remove(added).unwrap();
            }
        }
        assert_eq!(frozen, standings);
        let report = report(&hall);
        assert_eq!(
            (&report["rules_version"], &report["open"]),
            (&json!(1), &json!(0))
        );
        assert_eq!(report["champion"], standings[0]["name"]);
    }
}

#[test]
fn one_that_was_cut_off_anywhere_keeps_its_results_and_ends_under_the_present_rules() {
    for Stored { events, .. } in stored() {
        let final_winners = winners(&carried_over(&events));
        let start = events
            .iter()
            .position(|event| matches!(event, Event::Started { .. }))
            .unwrap();
        for length in start + 1..events.len() {
            let mut hall = carried_over(&events[..length]);
            let before = winners(&hall);
            for tie in before.iter().filter(|tie| !tie[2].is_null()) {
                // A double forfeit that had not yet had its extra games now puts both players out.
                let follows_from_that = before.iter().any(|tie| tie[2].is_null());
                assert!(
                    final_winners.contains(tie) || follows_from_that,
                    "{tie} after {length}"
                );
            }
            hall.tournament.tick(hall.now);
            let standings = hall.finish(by_seed);
            let is_result = |event: &&Event| matches!(event, Event::Played { .. });
            let matches = events[..length].iter().filter(is_result).count() + hall.tables.len();
            assert_eq!(
                standings.iter().map(|row| row.played).sum::<u32>(),
                2 * matches as u32
            );
            assert_eq!(report(&hall)["rules_version"], 2);
            assert!(before.iter().all(|tie| winners(&hall).contains(tie)));
        }
    }
}

#[test]
fn a_knockout_that_lacked_only_its_last_event_keeps_its_whole_bracket() {
    for Stored { events, .. } in &stored()[..2] {
        let unfinished = carried_over(&events[..events.len() - 1]);
        assert_eq!(winners(&unfinished), winners(&carried_over(events)));
        assert_eq!(winners(&unfinished).len(), 7);
    }
}

#[test]
fn a_void_reopens_it_under_the_present_rules() {
    let mut hall = carried_over(&stored()[1].events);
    let before = winners(&hall);
    assert_eq!(hall.tournament.void(8, hall.now).unwrap(), [8]);
    assert_eq!(winners(&hall), before[..6]);
    assert_eq!(report(&hall)["rules_version"], 2);

    hall.play(0, by_seed);
    hall.crash();
    hall.tournament.start(|_| 0.0, 0, hall.now).unwrap();
    let standings = hall.finish(|table| by_seed(&[9 - table[0], 9 - table[1]]));
    assert_eq!(hall.tables.len(), 1);
    // It has won two matches, and now has a point for its bye too.
    assert_eq!(
        (standings[0].name.as_str(), standings[0].points),
        ("1", 3.0)
    );
}

#[test]
fn a_withdrawal_that_is_taken_back_leaves_it_frozen() {
    let mut hall = carried_over(&stored()[1].events);
    let before = report(&hall);
    let champion = "0".parse().unwrap();
    hall.tournament.withdraw(&champion, hall.now).unwrap();
    assert!(hall.tournament.standings()[0].withdrawn);
    hall.tournament.reinstate(&champion, hall.now).unwrap();
    assert_eq!(report(&hall), before);
}
