//! `play`, `pool`, `check` and `game check` with an engine.

use matchline_protocol_tests::{Running, assert_fits, command, run};

use super::rude_game::{Evidence, bidder, rude};

#[test]
fn the_better_bot_wins_equal_bots_draw_and_the_replay_is_saved() {
    let game = rude();
    game.edit("game.toml", "limit =", "stub_suffix = '.py'\nlimit =");
    let folder = game.shown();
    let [two, three] = ["2", "3"].map(|bid| bidder(&game, bid));
    let saved = game.path.with_file_name("saved");
    let options = format!("--seed 5 --save {}", saved.display());
    let story = run(&format!(
        "matchline play {folder} Ann '{three}' Bob house {options}"
    ))
    .success();
    assert_fits(&story, "*Ann scored 9\nBob scored 6\nAnn won*");
    let replay = std::fs::read_to_string(saved.join("5-0/replay.json")).unwrap();
    assert_eq!(replay, r#"{"players": ["Ann", "Bob"], "totals": [9, 6]}"#);
    assert_fits(
        &run(&format!("matchline play {folder} Ann '{two}' Bob house")).success(),
        "*Ann, Bob drew*",
    );
    let pool = run(&format!(
        "matchline pool {folder} Low house High '{three}' Even '{two}' --rounds 1"
    ));
    assert_fits(&pool.success(), "*High*Low*");
}

#[test]
fn a_result_command_reads_the_engines_output_in_its_folder() {
    let game = rude();
    let result = "result = ['sh', '-c', 'test -d logs && grep -c bidder | sed s/^/0,/']";
    game.edit("game.toml", "limit =", &format!("{result}\nlimit ="));
    let story = run(&format!(
        "matchline play {} Ann house Bob house",
        game.shown()
    ))
    .success();
    assert_fits(&story, "*Ann scored 0\nBob scored 2*");
}

#[test]
fn check_passes_a_sound_bot_and_names_what_is_wrong_with_others() {
    let game = rude();
    let check = |bot: &str| {
        run(&format!(
            "matchline check {} --set turn=2000 -- {bot}",
            game.shown()
        ))
    };
    assert_fits(
        &check(&bidder(&game, "3")).success(),
        "*the result is a win*PASS*",
    );
    for (bot, fault) in [
        (
            "sh -c 'read -r _; echo broken >&2; exit 3'",
            "exit status 3*broken",
        ),
        ("sh -c 'cat >/dev/null; echo late'", "not flushed"),
        ("sh -c 'cat >/dev/null; exit 1'", "answered nothing"),
        (
            "sh -c 'echo bidder; cat >/dev/null'",
            "as the engine judged",
        ),
    ] {
        let checked = check(bot);
        assert_fits(&checked.stdout, &format!("*FAULT: *{fault}*"));
        checked.failure(1);
    }
}

#[test]
fn check_fails_a_bot_that_hangs_for_longer_than_a_trial_waits() {
    let game = rude();
    let hanging = bidder(&game, "1 /");
    let checked = run(&format!(
        "matchline check {} --trial-time 5s -- {hanging}",
        game.shown()
    ));
    assert_fits(&checked.stdout, "*< go*FAULT: no reply came within 5s*");
}

#[test]
fn check_plays_a_match_again_if_a_freeze_has_aborted_it() {
    let game = rude();
    let always_late = bidder(&game, "1 /");
    let mut check = Running::start(command(&format!(
        "matchline check {} --set turn=2000 -- {always_late}",
        game.shown()
    )));
    let evidence = Evidence::once_started(&game);
    check.signal("STOP");
    evidence.await_the_engines_end();
    check.signal("CONT");
    let checked = check.finish();
    assert_fits(&checked.stdout, "*FAULT: *as the engine judged*");
    assert!(!checked.stdout.contains("ok:"), "{}", checked.stdout);
}

#[test]
fn game_check_finds_an_engine_that_lets_a_bot_write_its_result() {
    let game = rude();
    let check = |habit| {
        run(&format!(
            "matchline game check {} --set turn=1500 --set habit={habit}",
            game.shown()
        ))
    };
    assert_fits(
        &check("none").success(),
        "*ok: 3 seats*none is believed*PASS*",
    );
    for (habit, fault) in [
        ("repeats-names", "a bot won by printing \"987654 0\""),
        ("fails-politely", "crashed the engine did not lose"),
        ("refuses", "cannot read the secret map"),
        ("writes-no-replay", "no replay is kept"),
    ] {
        let checked = check(habit);
        assert_fits(&checked.stdout, &format!("*FAULT: *{fault}*FIX: *"));
        checked.failure(1);
    }
}

#[test]
fn a_bot_that_obeys_the_engines_goodbye_is_not_blamed_for_its_crash() {
    let game = rude();
    game.edit("game.toml", "limit =", "goodbye = 'bye'\nlimit =");
    let bad = "'echo rubbish; cat >/dev/null; :'";
    let line = format!(
        "matchline play {} Bad {bad} Good house --set habit=fails-politely",
        game.shown()
    );
    assert_fits(&run(&line).failure(1), "*the engine failed*");
}

#[test]
fn game_check_finds_a_house_bot_that_cannot_start_and_a_result_that_is_upside_down() {
    let game = rude();
    let check = || {
        run(&format!(
            "matchline game check {} --set habit=forgives",
            game.shown()
        ))
        .stdout
    };
    game.edit("game.toml", "\"sh\", \"bot.sh\"", "'sh', '{folder}/Bot.sh'");
    assert_fits(&check(), "*FAULT: a bot ended with exit status *Bot.sh*");
    game.edit("game.toml", "Bot.sh", "bot.sh");
    game.edit("engine.py", r#""scores": totals"#, r#""ranks": totals"#);
    game.edit("engine.py", "not bot.is_in for", "0 for");
    assert_fits(&check(), "*FAULT: a bot that exited at once has beaten*");
}
