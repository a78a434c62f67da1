//! Tests of an engine's table, command and result, which start no process.

use serde_json::json;

use super::{EngineMatch, EngineResult};
use crate::games::program::manifest::{Judge, Manifest};
use crate::games::test_matches::players;

fn manifest(top: &str, table: &str) -> anyhow::Result<Manifest> {
    Manifest::parse(&format!(
        "name = 'e'\nsummary = 's'\nseats = [2, 3]\n{top}\n[engine]\n{table}\n\
         [settings]\nturns.default = 5\nmap.default = 'a b'"
    ))
}

fn filled(words: &str, seed: u64) -> Vec<String> {
    let manifest = manifest("", &format!("command = ['e', {words}, ['{{bot}}']]")).unwrap();
    let Judge::Engine(engine) = manifest.judge else {
        panic!("it has an engine");
    };
    let mut command = engine.command.fill(&EngineMatch {
        folder: "/copy",
        origin: "/origin",
        seed,
        lag_ms: 30,
        settings: &json!({"turns": 5, "map": "{bot0}"}),
        players: &["ann".parse().unwrap(), "bob".parse().unwrap()],
        stubs: &["/s0".into(), "/s1".into()],
    });
    assert_eq!(command.split_off(command.len() - 2), ["/s0", "/s1"]);
    command.split_off(1)
}

#[test]
fn each_placeholder_is_filled_once() {
    assert_eq!(
        filled(
            "'{folder}/m/{map}', '{folder}/../x', '{seats}:{lag}', '{turns+lag+100}'",
            0
        ),
        ["/copy/m/{bot0}", "/origin/../x", "2:30", "135"]
    );
    assert_eq!(
        filled("['-p{n}', '{name}={bot}'], '{bot1}'", 0),
        ["-p1", "ann=/s0", "-p2", "bob=/s1", "/s1"]
    );
    assert_eq!(
        filled(r#"'{"a":{turns}}', '${{HOME}}', '{print $1} {} {'"#, 0),
        [r#"{"a":5}"#, "${HOME}", "{print $1} {} {"]
    );
}

#[test]
fn the_seed_fits_a_signed_32_bit_number_and_follows_the_matchs() {
    let seeds = [0, 1, u64::MAX, 0].map(|seed| filled("'{seed}'", seed)[0].parse::<i32>().unwrap());
    assert!(seeds.iter().all(|&seed| seed > 0));
    assert!(seeds[0] != seeds[1] && seeds[0] == seeds[3]);
}

#[test]
fn each_mistake_in_the_table_names_its_line_and_its_remedy() {
    let command = "command = ['e', ['{bot}']]";
    for (top, table, expected) in [
        (
            "time = 5",
            command,
            "line 4: time is not for a game with an [engine]",
        ),
        ("referee = ['r']", command, "line 4: referee is not for"),
        (
            "",
            "command = 'e {bot}'",
            "line 6: give the program and each argument",
        ),
        (
            "",
            "command = ['e', 5]",
            "line 6: give the program and each argument",
        ),
        ("", "command = ['e', '{bot}']", "put it in an inner list"),
        (
            "",
            "command = ['e', '{bot0}', '{bot1}']",
            "no bot for seat 2",
        ),
        (
            "",
            "command = ['e', '{bot1}', '{bot2}']",
            "may have no seat 2",
        ),
        ("", "command = ['e', '{trns}']", "declare [settings.trns]"),
        (
            "",
            "command = ['e', '{map+lag}']",
            "can add only whole numbers",
        ),
        (
            "",
            &format!("{command}\nlimit = 600"),
            "line 7: limit goes from 1000",
        ),
        (
            "",
            &format!("{command}\nreplay = '../*'"),
            "line 7: replay is a file's path",
        ),
        (
            "",
            &format!("{command}\nstub_suffix = 'py'"),
            "line 7: stub_suffix is a dot",
        ),
    ] {
        let error = manifest(top, table).unwrap_err().to_string();
        assert!(error.contains(expected), "{error}");
    }
}

#[test]
fn a_players_text_cannot_become_an_option_a_path_or_code() {
    let manifest = manifest("", "command = ['e', '{map}', ['{bot}']]").unwrap();
    let map = &manifest.settings["map"];
    for text in ["--help", "../secret", "/etc/passwd", "a;id", "$(id)", "a'b"] {
        assert!(map.parse(text).is_err(), "{text}");
    }
    assert!(map.parse("maze_02p-1.map").is_ok() && map.parse("a b").is_ok());
}

/// Each seat's rank and score.
fn ranked(line: &str) -> Result<String, String> {
    let result = EngineResult::parse(line, 3)?;
    let at_fault = [0, 1, 2].map(|seat| result.errors.contains(&seat));
    let placings = result.outcome(&at_fault, &players(3)).placings;
    let seats = placings
        .iter()
        .map(|it| format!("{}:{}", it.rank, json!(it.score)));
    Ok(seats.collect::<Vec<_>>().join(" "))
}

#[test]
fn each_form_of_result_gives_the_same_ranks() {
    for line in [
        "1 7.5 -2",
        "1,\t7.5, -2",
        "[1, 7.5, -2]",
        r#"{"scores": [1, 7.5, -2]}"#,
        r#"{"end": {"scores": [1, 7.5, -2], "reason": "food"}}"#,
        r#"{"ranks": [1, 0, 2], "scores": [1, 7.5, -2]}"#,
    ] {
        assert_eq!(ranked(line).unwrap(), "1:1 0:7.5 2:-2", "{line}");
    }
    for line in [
        r#"{"ranks": [1, 0, 2], "errors": [0, 0, 0], "test_data": {}}"#,
        r#"{"ranks": [2, 1, 3], "scores": [5, 5, 0]}"#,
    ] {
        assert_eq!(ranked(line).unwrap(), "1:null 0:null 2:null", "{line}");
    }
    let with_errors = r#"{"scores": [1, 7, 3], "errors": [0, 1, true]}"#;
    assert_eq!(ranked(with_errors).unwrap(), "0:1 1:7 2:3");
}

#[test]
fn a_line_that_is_no_result_says_why() {
    for (line, why) in [
        ("ann won", "print a number for each seat"),
        ("1 nan 2", "print a number for each seat"),
        ("1 2", "scores has 2 entries"),
        ("{'ranks': [0, 1, 2]}", "it is not JSON"),
        (r#"{"ranks": [0, 1]}"#, "ranks has 2 entries"),
        (
            r#"{"ranks": [0, 1, 2], "errors": [1]}"#,
            "errors has 1 entries",
        ),
        (r#"{"score": [0, 1, 2]}"#, "unknown field `score`"),
        (
            r#"{"scores": [0, 1, 2], "pardon": [3]}"#,
            "pardon names seat 3",
        ),
    ] {
        let error = ranked(line).unwrap_err();
        assert!(error.contains(why), "{line}: {error}");
    }
}
