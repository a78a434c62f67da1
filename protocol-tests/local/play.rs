//! `matchline play`.

use std::fs;

use matchline_protocol_tests::{
    GameFolder, Running, assert_all_gone, assert_fits, command, eventually, objects, run, script,
};
use tempfile::tempdir;

#[test]
fn one_pentago_game_prints_the_battle_log() {
    let log = run("matchline play pentago -t 9000 Alice mock-bot Bob 'mock-bot debug'").success();
    assert_fits(
        &log,
        "# Battle Information\nPlayer1: Alice\nPlayer2: Bob\nTime:    9000\n\n\
         # Battle Log\nTurn 1: Alice [o]\n*",
    );
    assert!(
        log.ends_with("# Result\nWinner: Alice\n(Player Bob: Invalid Move \"considering 1,0\")\n"),
        "{log}"
    );
}

#[test]
fn a_command_that_cannot_start_is_an_error_and_a_crash_is_a_result() {
    for line in [
        "pentago A house B ./missing",
        "pentago --games 4 A 'sh missing.sh' B house",
        "tankode house ./missing",
        "pentago A 'sleep 1.5; ./missing' B house",
    ] {
        let played = run(&format!("matchline play {line}"));
        assert_eq!(played.stdout, "");
        assert_fits(&played.failure(1), "*cannot start*missing*");
    }
    let crashed = run("matchline play pentago A 'mock-bot crash' B house");
    assert_fits(
        &crashed.stderr,
        "*A: it ended with exit status 3*index out of*",
    );
    assert_fits(&crashed.success(), "*Winner: B*");
}

#[test]
fn repeats_are_noticed_and_openings_cure_them() {
    let series = |extra| {
        run(&format!(
            "matchline play pentago --games 20 --jobs 2 --seed 1 {extra} A mock-bot B mock-bot"
        ))
        .success()
    };
    let repeated = series("");
    assert_fits(
        &repeated,
        "20 games*only 2 of 20 games differ*No rating is given*--set opening=4*",
    );
    assert!(!repeated.contains("Elo"));
    // The only choice is one in two, so these games repeat by chance.
    let coin = "say(send={'0': [opening['seed']]}, ask={'0': {}})
say(end={'scores': [int(hear()['0']['lines'][0]), 0.5], 'reason': 'toss'})";
    let game = GameFolder::duel("seats = 2", coin);
    let bot = "'read -r seed; echo $((seed % 2))'";
    let folder = game.shown();
    let by_chance = run(&format!(
        "matchline play {folder} --games 10 --seed 1 A {bot} B {bot}"
    ));
    assert_fits(&by_chance.success(), "*Elo of A over B*only 4 of 10*");
    assert!(!series("--set opening=4").contains("Warning"));
}

#[test]
fn a_lost_game_is_saved_and_runs_again_from_its_seed() {
    let scratch = tempdir().unwrap();
    let line = "matchline play pentago --json --set opening=2 --games 6 --seed 5 A 'mock-bot \
                noisy' B house";
    let games = objects(&run(line).success());
    assert_eq!(
        (
            &games[3]["seed"],
            &games[3]["players"][1],
            &games[3]["results"][1]
        ),
        (&"6:1".into(), &"A".into(), &"loss".into())
    );
    let again = objects(
        &run(&format!(
            "{line} --games 1 --seed 6:1 --save {}",
            scratch.path().display()
        ))
        .success(),
    );
    assert_eq!(
        (again.len(), &again[0]["text"], &again[0]["players"]),
        (1, &games[3]["text"], &games[3]["players"])
    );
    let transcript = fs::read_to_string(scratch.path().join("6-1/A.log")).unwrap();
    assert!(
        [" < 6\n", " 3 1\n", " ! thinking...\n"]
            .iter()
            .all(|part| transcript.contains(part))
    );
}

#[test]
fn sprt_stops_when_the_answer_is_known() {
    let summary =
        run("matchline play pentago --sprt 0,50 --seed 1 --jobs 2 A house-random B house")
            .success();
    assert_fits(&summary, "* games of pentago *H0 accepted*");
}

#[test]
fn tanks_name_themselves_and_play_each_start_from_both_sides() {
    let tank = "'matchline bot tankode --seed 1'";
    let games = objects(
        &run(&format!(
            "matchline play tankode --json -n 2 -s 9x7 -t 0.5 -o 4,3,5,3,5,4 --seed 8 {tank} {tank}"
        ))
        .success(),
    );
    let fields = |key: &str| {
        games
            .iter()
            .map(|game| game[key].to_string())
            .collect::<Vec<_>>()
    };
    assert_eq!(
        fields("players"),
        [r#"["hunter","hunter-2"]"#, r#"["hunter-2","hunter"]"#]
    );
    assert_eq!(fields("seed"), ["\"8\"", "\"8:1\""]);
    assert_fits(&fields("text")[0], "*time is up at tick 60*");
}

#[test]
fn mafia_roles_rotate_evenly_and_a_series_leaves_the_directories_alone() {
    let scratch = tempdir().unwrap();
    script(
        &scratch.path().join("ann/run"),
        "#!/bin/sh\necho ran >> diary\n",
    );
    script(&scratch.path().join("src/elsewhere/run"), "#!/bin/sh\n");
    std::os::unix::fs::symlink(
        scratch.path().join("src/elsewhere"),
        scratch.path().join("bob"),
    )
    .unwrap();
    let line = format!(
        "matchline play mafia {} --seats 6 --set rounds=4",
        scratch.path().display()
    );
    assert_fits(
        &run(&format!("{line} --games 12 --jobs 2")).success(),
        "*\nann *% of 2 *% of 2 *% of 4 *% of 4 *none\n*",
    );
    assert!(!scratch.path().join("ann/diary").exists());
    let log = run(&line).success();
    assert!(
        log.contains("\nNight 0.\n")
            && ["MAFIA VICTORY", "VILLAGE VICTORY", "DRAW"].contains(&log.lines().last().unwrap())
    );
}

#[test]
fn tanks_can_be_named() {
    let line =
        "matchline play tankode --json -t 0.5 'matchline bot tankode' house house-random --names";
    let games = objects(&run(&format!("{line} 'New, Old'")).success());
    assert_fits(
        &games[0]["players"].to_string(),
        r#"["New","Old","house-random*"]"#,
    );
    assert_fits(
        &run(&format!("{line} a,b,c,d")).failure(1),
        "*more names than there are commands*",
    );
    assert_fits(&run(&format!("{line} a,,c")).failure(1), "*empty name*");
}

#[test]
fn mafia_bots_that_speak_blocks_play_beside_directories() {
    let scratch = tempdir().unwrap();
    script(&scratch.path().join("players/ann/run"), "#!/bin/sh\n");
    script(&scratch.path().join("bob/run"), "#!/bin/sh\n");
    let play = "matchline play mafia --json --seed 1 --seats 6 --set rounds=2";
    let bot = "'python3 examples/mafia.py'";
    let folder = scratch.path().display();
    let played = run(&format!(
        "{play} --games 2 --names Mine {folder}/players {bot} {bot} {bot} {folder}/bob"
    ));
    assert_fits(
        &played.stderr,
        "*\nMine *none\nmafia *none\nmafia-2 *none\nbob *none\n*",
    );
    let games = objects(&played.success());
    assert_fits(
        &games[0]["players"].to_string(),
        r#"["ann","Mine","mafia","mafia-2","bob","house*"]"#,
    );
    assert_eq!(
        objects(&run(&format!("{play} {bot}")).success())[0]["players"][0],
        "mafia"
    );
    assert_fits(
        &run(&format!("{play} {bot} ./missing")).failure(1),
        "*cannot start*missing*",
    );
    assert_fits(
        &run("matchline play mafia playres").failure(1),
        "*cannot read the players in playres*",
    );
}

#[test]
fn a_path_out_of_the_players_works_in_a_series() {
    let scratch = tempdir().unwrap();
    let library = script(
        &scratch.path().join("lib/answer"),
        "#!/bin/sh\necho say 1\n",
    );
    script(
        &scratch.path().join("players/ann/run"),
        "#!/bin/sh\n../../lib/answer > to_server\n",
    );
    script(
        &scratch.path().join("elsewhere/run"),
        "#!/bin/sh\n../lib/answer > to_server\n",
    );
    std::os::unix::fs::symlink("../elsewhere", scratch.path().join("players/bob")).unwrap();
    let line = format!(
        "matchline play mafia {}/players --seats 6 --set rounds=2 --games 2",
        scratch.path().display()
    );
    assert_fits(&run(&line).success(), "*\nann *none\nbob *none\n*");
    assert!(
        fs::exists(library).unwrap(),
        "removing the copies must leave what their links lead to"
    );
}

#[test]
fn ctrl_c_prints_the_summary_so_far_and_leaves_no_process() {
    let scratch = tempdir().unwrap();
    let ids = scratch.path().join("ids");
    let text = format!(
        "#!/bin/sh\necho $$ >> {0}\n\
         [ $(wc -l < {0}) -le 3 ] && exec mock-bot deaf\nexec sleep 600\n",
        ids.display()
    );
    let bot = script(&scratch.path().join("bot"), &text);
    let mut series = Running::start(command(&format!(
        "matchline play pentago --games 9 A {bot} B house-random"
    )));
    eventually("the fourth game began", || {
        fs::read_to_string(&ids).is_ok_and(|ids| ids.lines().count() == 4)
    });
    series.signal("INT");
    let finished = series.finish();
    assert_fits(&finished.stdout, "3 games of pentago *wins*");
    finished.failure(130);
    assert_all_gone(&ids);
}
