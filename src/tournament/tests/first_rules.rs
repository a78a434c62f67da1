//! Tournaments that began under the first rules.

use std::time::Instant;

use serde::Deserialize;
use serde_json::{Value, json};

use super::mock_server::{MockServer, by_seed};
use super::report::assert_fixtures_add_up_to_tie_breaks;
use crate::tournament::*;

/// The events that release 83713a8 stored, and what its `standings --json` made of them.
struct Stored {
    events: Vec<Event>,
    standings: Value,
}

/// Knockouts with double forfeits and with byes, a Swiss with byes, and a round robin. Their
/// entrants are renamed from `p0` to `0`, as [`MockServer`] names them.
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

/// The tournament as a server finds it after the migration, with all its entrants connected.
fn carried_over(events: &[Event]) -> MockServer {
    let added = carry_over_from_first_rules(events.to_vec()).unwrap();
    let added: Vec<Event> = serde_json::from_value(json!(added)).unwrap();
    let log = [events, &added].concat();
    let now = Instant::now();
    let mut tournament = Tournament::restore(log.clone(), now).unwrap();
    tournament.load_rules(&Default::default());
    let mut server = MockServer {
        log,
        ..MockServer::new(tournament, now)
    };
    connect_everyone(&mut server);
    server
}

fn connect_everyone(server: &mut MockServer) {
    for seed in 0..server.tournament.entrants.len() {
        server.arrive(seed);
    }
}

fn report(server: &MockServer) -> Value {
    json!(server.tournament.report(&ReportQuery::default()))
}

/// The round, table and winner of each tie that is decided.
fn winners(server: &MockServer) -> Vec<Value> {
    let report = report(server);
    let ties = report["bracket"].as_array().unwrap().iter();
    ties.filter(|tie| tie["decided"] == true)
        .map(|tie| json!([tie["round"], tie["table"], tie["winner"]]))
        .collect()
}

/// Whether the winner of one tie would go on to another.
fn leads_to(earlier: &Value, later: &Value) -> bool {
    let number = |tie: &Value, index: usize| tie[index].as_u64().unwrap();
    let rounds = number(later, 0).saturating_sub(number(earlier, 0));
    rounds > 0 && number(earlier, 1) >> rounds == number(later, 1)
}

/// Restarts the server, so that all that follows rests on the stored events.
fn restart_and_resume(server: &mut MockServer) {
    server.play(0, by_seed);
    server.crash();
    server.tournament.start(|_| 0.0, 0, server.now).unwrap();
}

#[test]
fn finished_ones_stand_as_they_were() {
    for Stored { events, standings } in stored() {
        let server = carried_over(&events);
        let mut frozen = json!(server.tournament.standings());
        for row in frozen.as_array_mut().unwrap() {
            for added in ["tied", "display_name"] {
                row.as_object_mut().unwrap().remove(added).unwrap();
            }
        }
        assert_eq!(frozen, standings);
        let report = report(&server);
        assert_fixtures_add_up_to_tie_breaks(&report);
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
            let mut server = carried_over(&events[..length]);
            let before = winners(&server);
            for tie in before.iter().filter(|tie| !tie[2].is_null()) {
                // A double forfeit that had not yet had its extra games now puts both players out.
                let follows_from_that = before
                    .iter()
                    .any(|earlier| earlier[2].is_null() && leads_to(earlier, tie));
                assert!(
                    final_winners.contains(tie) || follows_from_that,
                    "{tie} after {length}"
                );
            }
            server.tournament.tick(server.now);
            let standings = server.finish(by_seed);
            let is_result = |event: &&Event| matches!(event, Event::Played { .. });
            let matches = events[..length].iter().filter(is_result).count() + server.tables.len();
            assert_eq!(
                standings.iter().map(|row| row.played).sum::<u32>(),
                2 * matches as u32
            );
            assert_eq!(report(&server)["rules_version"], 2);
            assert!(before.iter().all(|tie| winners(&server).contains(tie)));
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
    let mut server = carried_over(&stored()[1].events);
    let before = winners(&server);
    assert_eq!(server.tournament.void(8, server.now).unwrap(), [8]);
    assert_eq!(winners(&server), before[..6]);
    assert_eq!(report(&server)["rules_version"], 2);

    restart_and_resume(&mut server);
    let standings = server.finish(|table| by_seed(&[9 - table[0], 9 - table[1]]));
    assert_eq!(server.tables.len(), 1);
    // It has won two matches, and now has a point for its bye too.
    assert_eq!(
        (standings[0].name.as_str(), standings[0].points),
        ("1", 3.0)
    );
}

#[test]
fn a_withdrawal_that_is_taken_back_leaves_it_frozen() {
    let mut server = carried_over(&stored()[1].events);
    let before = report(&server);
    let champion = "0".parse().unwrap();
    server.tournament.withdraw(&champion, server.now).unwrap();
    assert!(server.tournament.standings()[0].withdrawn);
    server.tournament.reinstate(&champion, server.now).unwrap();
    assert_eq!(report(&server), before);
}

#[test]
fn an_entrant_who_lost_by_seed_after_double_forfeits_can_be_reinstated() {
    let mut server = carried_over(&stored()[0].events);
    let reinstatement = server
        .tournament
        .reinstate(&"7".parse().unwrap(), server.now)
        .unwrap();
    assert_eq!((reinstatement.reopened, reinstatement.voided), (1, vec![]));
    restart_and_resume(&mut server);
    let standings = server.finish(|table| by_seed(&[9 - table[0], 9 - table[1]]));

    // Seed 3 stays through by its seed, and the matches of the other half stand.
    let opponents = server.tables.iter().map(|table| table[0].min(table[1]));
    assert_eq!(opponents.collect::<Vec<_>>(), [0, 3, 1]);
    assert_eq!((standings[0].name.as_str(), standings[0].wins), ("7", 3));
}

#[test]
fn a_swiss_that_ended_early_is_reopened_for_an_entrant_who_is_reinstated() {
    let mut events = stored().remove(2).events;
    let is_round_two =
        |event: &Event| matches!(event, Event::Scheduled { matchups } if matchups[0].round == 2);
    events.truncate(events.iter().position(is_round_two).unwrap());
    events.extend((1..9).map(|entrant| Event::Withdrawn { entrant }));
    events.push(Event::Finished);
    let mut server = carried_over(&events);
    assert_eq!(report(&server)["rules_version"], 1);

    server
        .tournament
        .reinstate(&"1".parse().unwrap(), server.now)
        .unwrap();
    restart_and_resume(&mut server);
    server.finish(by_seed);
    assert_eq!(report(&server)["rules_version"], 2);
    assert_eq!(server.meetings(0, 1), 1);
}
