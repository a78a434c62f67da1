//! `game new`, `game check`, and local play of a game from a folder.

use matchline_protocol_tests::{Finished, GameFolder, assert_fits, run, script};

fn check(game: &GameFolder, flags: &str) -> Finished {
    run(&format!("matchline game check {} {flags}", game.shown()))
}

#[track_caller]
fn assert_fault(game: &GameFolder, pattern: &str) {
    let checked = check(game, "");
    assert_fits(&checked.stdout, pattern);
    checked.failure(1);
}

#[test]
fn a_new_game_passes_its_check_and_is_never_overwritten() {
    let game = GameFolder::stones();
    let report = check(&game, "--show").success();
    assert_fits(
        &report,
        r#"* < {"protocol":1,* > {"send": *ok: the same match*times out*PASS*"#,
    );
    assert_fits(
        &run(&format!("matchline game new {}", game.shown())).failure(1),
        "*exists already*",
    );
    assert_fits(
        &run(&format!("matchline game new {}/Mafia", game.shown())).failure(1),
        "*built-in game*",
    );
}

#[test]
fn a_referee_that_trusts_its_replies_is_named() {
    let game = GameFolder::stones();
    game.edit(
        "referee.py",
        "reply in [str(count) for count in range(1, most + 1)]",
        "reply.isdigit() and 0 < int(reply) <= most",
    );
    assert_fault(
        &game,
        "*A seat sends \"²\" for a number\n\nFAULT: the referee stopped*ValueError*FIX: check each reply*",
    );
}

#[test]
fn a_referee_that_repeats_a_whole_reply_is_named() {
    let referee = "say(ask={'0': {}})
say(send={'1': ['said ' + hear()['0']['lines'][0]]}, end={'scores': [0, 0], 'reason': 'told'})";
    let game = GameFolder::duel("seats = 2", referee);
    assert_fault(
        &game,
        "*the longest line*\n\nFAULT: *4101 bytes*FIX: *reject a long reply, or cut it*",
    );
}

#[test]
fn a_referee_that_counts_on_words_in_a_reply_is_named() {
    for (until, part) in [("", "[0]"), ("best", "[0].split()[1]")] {
        let referee = format!(
            "say(ask={{'0': {{'until': '{until}'}}}})
say(log=[hear()['0']['lines']{part}], end={{'scores': [0, 0], 'reason': 'told'}})"
        );
        let game = GameFolder::duel("seats = 2", &referee);
        assert_fault(
            &game,
            "*an empty reply\n\nFAULT: *IndexError*FIX: *may have no lines*",
        );
    }
}

#[test]
fn a_referee_that_forgets_faults_is_named() {
    let game = GameFolder::stones();
    game.edit("game.toml", "seats = 2", "seats = 2\nfaults = 'referee'");
    assert_fault(
        &game,
        "*A seat times out\n\nFAULT: *KeyError*FIX: with faults = \"referee\"*",
    );
}

#[test]
fn a_broken_house_bot_is_named() {
    let game = GameFolder::stones();
    game.edit("bot.py", "line.split()", "line.splat()");
    assert_fault(
        &game,
        "*FAULT: house-random in seat 0 *splat*FIX: mend the error*",
    );
}

#[test]
fn a_house_bots_crash_passes_no_bot_and_fails_none() {
    let two_turns_each = "for seat in '0101':
    say(send={seat: ['go']}, ask={seat: {}})
    hear()
say(end={'scores': [0, 0], 'reason': 'done'})";
    let game = GameFolder::duel("seats = 2\nhouse = ['false']", two_turns_each);
    let check_bot = |bot: &str| {
        run(&format!(
            "matchline check {} -- sh -c '{bot}'",
            game.shown()
        ))
    };
    assert_fits(
        &check_bot("while read -r line; do echo 1; done").success(),
        "*house bot failed (disconnect)*copies of itself\n   ok: 2 replies*PASS*",
    );
    let checked = check_bot("read -r line; echo 1; read -r line; exit 4");
    assert_fits(
        &checked.stdout,
        "*copies of itself*FAULT: the bot*exit status 4*",
    );
    checked.failure(1);
}

#[test]
fn chance_that_is_not_from_the_seed_gets_a_warning() {
    let game = GameFolder::stones();
    game.edit(
        "referee.py",
        "log=[news],\n            frames",
        "log=[str(random.random())],\n            frames",
    );
    assert_fits(
        &check(&game, "").success(),
        "*WARNING: one seed gave two different matches, though*",
    );
}

#[test]
fn bots_are_checked_and_compared_as_in_a_built_in_game() {
    let game = GameFolder::stones();
    let folder = game.shown();
    let series = run(&format!(
        "matchline play {folder} --seed 1 --games 4 Mine 'python3 {folder}/bot.py' It house-random"
    ));
    assert_fits(&series.success(), "4 games of stones *Elo of Mine over It*");
    assert_fits(
        &run(&format!(
            "matchline check {folder} -- python3 {folder}/bot.py"
        ))
        .success(),
        "*PASS*",
    );
    game.edit("bot.py", ", flush=True", "");
    game.edit("game.toml", "house", "# house");
    assert_fits(
        &run(&format!(
            "matchline check {folder} -- python3 {folder}/bot.py"
        ))
        .stdout,
        "*FAULT: stdout is not flushed*",
    );
    assert_fits(
        &run(&format!("matchline play {folder} A house B house")).failure(1),
        "*has no house bots*",
    );
    game.edit("referee.py", "import json", "import jsno");
    assert_fits(
        &run(&format!("matchline play {folder} A cat B cat")).failure(1),
        "*the referee stopped*jsno*",
    );
}

#[test]
fn check_and_a_match_agree_on_what_a_blank_line_is() {
    // Each bot ends its replies with the line that its shape needs, and then one blank line more.
    for (shape, reply, is_harmless) in [
        ("{'until': ''}", r"ok\n\n\n", false),
        ("{'lines': 1}", r"ok\n\n", true),
    ] {
        let referee = format!(
            "for turn in range(6):
    seat = str(turn % 2)
    say(send={{seat: ['go']}}, ask={{seat: {shape}}})
    if hear()[seat]['lines'] != ['ok']:
        say(end={{'scores': [0, 0], 'reason': 'garbled', 'text': 'a reply was garbled'}})
say(end={{'scores': [0, 0], 'reason': 'clean', 'text': 'every reply was clean'}})"
        );
        let game = GameFolder::duel("seats = 2", &referee);
        let text = format!("#!/bin/sh\nwhile read -r line; do printf '{reply}'; done\n");
        let bot = script(&game.path.join("bot"), &text);
        let game = game.shown();

        let played = run(&format!("matchline play {game} ann {bot} bob {bot}")).success();
        assert_eq!(
            played.contains("every reply was clean"),
            is_harmless,
            "{played}"
        );
        let checked = run(&format!("matchline check {game} -- {bot}"));
        if is_harmless {
            checked.success();
        } else {
            assert_fits(
                &checked.stdout,
                r#"*FAULT: the bot printed "" when no reply was due*"#,
            );
            checked.failure(1);
        }
    }
}

#[test]
fn a_bot_does_not_pass_by_outliving_a_copy_that_crashes() {
    let referee = "say(send={seat: ['go'] for seat in '01'}, ask={seat: {} for seat in '01'})
hear()
say(end={'scores': [0, 0], 'reason': 'heard'})";
    let game = GameFolder::duel("seats = 2", referee);
    let checked = run(&format!(
        "matchline check {} -- sh -c 'read -r line; exit 1'",
        game.shown()
    ));
    assert_eq!(checked.code, Some(1), "{checked:?}");
    assert_fits(&checked.stdout, "*FAULT: the bot*FIX: mend the error*");
}
