//! `matchline pool`.

use std::fs;

use matchline_protocol_tests::{
    GameFolder, Running, assert_all_gone, assert_fits, command, eventually, objects, run, script,
};
use serde_json::{Value, json};
use tempfile::tempdir;

/// The games and the standings.
fn pool(arguments: &str) -> (Vec<Value>, Vec<Value>) {
    let mut games = objects(&run(&format!("matchline pool {arguments} --json")).success());
    let standings = games.pop().unwrap()["standings"]
        .as_array()
        .unwrap()
        .clone();
    (games, standings)
}

fn column(rows: &[Value], key: &str) -> Vec<Value> {
    rows.iter().map(|row| row[key].clone()).collect()
}

#[test]
fn a_round_robin_gives_a_cross_table_and_ratings_over_the_first_bot() {
    let line = "matchline pool pentago --seed 1 --rounds 3 A house-random Bad 'mock-bot debug' B \
                house-random";
    let summary = run(line).success();
    assert_fits(
        &summary,
        "18 games of pentago from seed 1,*\nBad *12 bad-reply\n*Elo over A,*",
    );
    assert_fits(
        &summary,
        "*\n3  Bad *-inf to * 0-0-6 *0-0-6 *-\n*Bad was at fault in most games*",
    );
    assert_fits(&summary, "*Games with a fault: 12.*--seed 1:1 *A Bad: *");
}

#[test]
fn a_seed_gives_the_same_pool_with_any_jobs_and_each_game_again_in_play() {
    let line = "pentago --seed 4 --rounds 2 A house-random B house-random C house-random";
    let (games, standings) = pool(line);
    let (again, standings_again) = pool(&format!("{line} --jobs 2"));
    assert_eq!(
        (column(&games, "text"), &standings),
        (column(&again, "text"), &standings_again)
    );
    assert_eq!(
        (&games[3]["seed"], &games[3]["table"], &games[3]["players"]),
        (&json!("5:1"), &json!(["B", "C"]), &json!(["C", "B"]))
    );
    let alone = objects(
        &run("matchline play pentago --json --seed 5:1 B house-random C house-random").success(),
    );
    assert_eq!(
        (&alone[0]["text"], &alone[0]["results"]),
        (&games[3]["text"], &games[3]["results"])
    );
}

#[test]
fn in_a_gauntlet_of_a_game_from_a_folder_only_the_first_bot_meets_all() {
    let (games, standings) = pool(
        "examples/games/connect-four --gauntlet --rounds 1 A house-random B house-random C \
         house-random",
    );
    assert_eq!(games.len(), 4);
    for bot in &standings {
        let rivals: Vec<_> = bot["against"]
            .as_object()
            .unwrap()
            .keys()
            .map(String::as_str)
            .collect();
        assert_eq!(
            rivals,
            if bot["name"] == "A" {
                vec!["B", "C"]
            } else {
                vec!["A"]
            }
        );
    }
}

#[test]
fn named_tanks_share_tables_of_three_evenly() {
    let bots = "A 'matchline bot tankode' B house C house-random D house-random E house-random";
    let (games, standings) = pool(&format!(
        "tankode --seats 3 --rounds 1 --set ticks=30 {bots}"
    ));
    assert_eq!((games.len(), standings.len()), (15, 5));
    for name in ["A", "B", "C", "D", "E"] {
        for seat in 0..3 {
            assert_eq!(
                games
                    .iter()
                    .filter(|game| game["players"][seat] == name)
                    .count(),
                3
            );
        }
    }
}

#[test]
fn a_mafia_pool_takes_both_kinds_of_bot_and_compares_only_opposite_sides() {
    let scratch = tempdir().unwrap();
    let folder = scratch.path().display();
    script(
        &scratch.path().join("v2/run"),
        &format!("#!/bin/sh\nbasename \"$PWD\" >> {folder}/names\n"),
    );
    let bots = format!("Blocks 'python3 examples/mafia.py' Ann {folder}/v2 Bob {folder}/v2");
    let (games, standings) = pool(&format!(
        "mafia --rounds 1 --set rounds=1 --set days=2 {bots}"
    ));
    assert_eq!((games.len(), standings.len()), (6, 6));
    for bot in &standings {
        let results = bot["against"].as_object().unwrap().values();
        let counts = results.flat_map(|results| results.as_object().unwrap().values());
        // Twice as one of two mafiosi against four, and four times against two.
        assert_eq!(counts.map(|count| count.as_u64().unwrap()).sum::<u64>(), 16);
    }
    let names = fs::read_to_string(scratch.path().join("names")).unwrap();
    assert!(
        names.contains("Ann\n") && names.contains("Bob\n") && !names.contains("v2"),
        "{names}"
    );
}

#[test]
fn a_bot_that_wins_all_against_bots_that_crash_has_a_rating_with_no_upper_end() {
    let (games, standings) =
        pool("pentago --gauntlet --rounds 5 Crash 'mock-bot crash' Sound mock-bot");
    assert_eq!(games.len(), 10);
    assert_eq!(column(&standings, "name"), ["Sound", "Crash"]);
    let winner = &standings[0];
    assert_eq!(
        winner["against"],
        json!({"Crash": {"wins": 10, "draws": 0, "losses": 0}})
    );
    // With the imaginary draw, the odds are 10.5 to 0.5.
    assert_eq!(winner["elo"].as_f64().unwrap().round(), 529.0);
    assert!(
        winner["low"].as_f64().unwrap() > 0.0 && winner["high"].is_null(),
        "{winner}"
    );
}

#[test]
fn equal_and_impossible_names_are_mended() {
    let bots = "Ann house-random ann house-random '../a b' house-random '' house-random";
    let played = run(&format!("matchline pool pentago --rounds 1 {bots}"));
    assert_fits(
        &played.stderr,
        "*plays as a_b, because*plays as bot, because*",
    );
    assert_fits(
        &played.success(),
        "12 games *\nAnn *\nann-2 *\na_b *\nbot *Elo over Ann,*",
    );
}

#[test]
fn too_few_bots_are_joined_by_the_house_if_the_game_has_one() {
    let (games, _) = pool("tankode --seats 3 --rounds 1 --set ticks=30 A house-random");
    let mut table: Vec<_> = games[0]["table"]
        .as_array()
        .unwrap()
        .iter()
        .map(|name| name.as_str().unwrap())
        .collect();
    table.sort_unstable();
    assert_eq!(table, ["A", "house-strong", "house-strong-2"]);
    let game = GameFolder::duel("seats = 2", "");
    let alone = run(&format!("matchline pool {} A cat", game.shown()));
    assert_fits(
        &alone.failure(1),
        "*has no house bots; give a name and a command for each of its 2 seats*",
    );
    assert_fits(&run("matchline pool pentago").failure(2), "*NAME COMMAND*");
}

#[test]
fn ctrl_c_prints_the_pool_so_far_and_leaves_no_process() {
    let scratch = tempdir().unwrap();
    let ids = scratch.path().join("ids");
    let stuck = script(
        &scratch.path().join("bot"),
        &format!("#!/bin/sh\necho $$ >> {}\nexec sleep 600\n", ids.display()),
    );
    let line = format!("matchline pool pentago A house-random B house-random C {stuck}");
    let mut pool = Running::start(command(&line));
    eventually("the second table began", || {
        fs::read_to_string(&ids).is_ok_and(|ids| ids.ends_with('\n'))
    });
    pool.signal("INT");
    let finished = pool.finish();
    assert_fits(
        &finished.stdout,
        "2 games of pentago *Elo over A*\n3  C       -  *",
    );
    finished.failure(130);
    assert_all_gone(&ids);
}

#[test]
fn a_pool_that_cannot_be_played_says_why() {
    for (arguments, complaint) in [
        ("pentago A house B", "*a name and a command for each bot*"),
        (
            "pentago A house B house --seats 3",
            "*seats cannot be*always 2*",
        ),
        (
            "pentago A house B house --seed 5:1",
            "*give that game's seed to `matchline play`*",
        ),
        (
            "pentago A house-random B house-random C ./missing",
            "*C: cannot start*missing*",
        ),
    ] {
        assert_fits(
            &run(&format!("matchline pool {arguments}")).failure(1),
            complaint,
        );
    }
}
