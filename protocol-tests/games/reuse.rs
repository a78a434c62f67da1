//! Referees and bots that play one match after another, and matches that nobody watches.

use matchline_protocol_tests::{Finished, GameFolder, Server, assert_fits, run};
use serde_json::Value;

use super::duel::pair;

/// Its result tells how many matches it has begun, the opening's `frames`, and both replies.
const COUNTING_REFEREE: &str = "count = 0
while True:
    count += 1
    say(send={'0': ['go'], '1': ['go']}, ask={'0': {}, '1': {}})
    replies = sorted(reply['lines'][0] for reply in hear().values())
    text = f\"referee {count}, frames {opening.get('frames')}, bots {' '.join(replies)}\"
    say(end={'scores': [0, 0], 'reason': 'done', 'text': text})
    opening = json.loads(input())";
/// Replies with the number of prompts that it has read.
const COUNTING_BOT: &str = "while read -r line; do n=$((n + 1)); echo $n; done";

fn counting_game(reuse: &str) -> GameFolder {
    let manifest = format!("seats = 2\nhouse = ['sh', '-c', '{COUNTING_BOT}']\n{reuse}");
    GameFolder::duel(&manifest, COUNTING_REFEREE)
}

/// Three games of a bot against the house.
fn series(game: &GameFolder, bot: &str, flags: &str) -> Finished {
    let folder = game.shown();
    run(&format!(
        "matchline play {folder} ann '{bot}' bob house --games 3 --json {flags}"
    ))
}

fn games_of(played: Finished) -> Vec<Value> {
    let parse = |line| serde_json::from_str(line).unwrap();
    played.success().lines().map(parse).collect()
}

fn texts_of(played: Finished) -> Vec<String> {
    let text = |game: Value| game["text"].as_str().unwrap().to_owned();
    games_of(played).into_iter().map(text).collect()
}

#[test]
fn a_series_keeps_the_processes_that_the_game_allows() {
    for (reuse, third_game) in [
        ("", "referee 1, frames False, bots 1 1"),
        ("reuse = 'house'", "referee 3, frames False, bots 1 3"),
        ("reuse = true", "referee 3, frames False, bots 3 3"),
    ] {
        let played = series(&counting_game(reuse), COUNTING_BOT, "");
        assert_eq!(texts_of(played)[2], third_game);
    }
}

#[test]
fn a_game_that_is_saved_or_shown_has_its_frames() {
    let game = counting_game("reuse = true");
    let folder = game.shown();
    let texts = |flags: String| texts_of(series(&game, COUNTING_BOT, &flags));
    assert_eq!(
        texts(format!("--save {folder}/saved"))[2],
        "referee 3, frames None, bots 1 1"
    );
    assert_eq!(
        texts(format!("--log {folder}/log"))[2],
        "referee 3, frames None, bots 3 3"
    );
    assert_eq!(
        texts(format!("--html {folder}/page.html"))[..2],
        [
            "referee 1, frames None, bots 1 1",
            "referee 2, frames False, bots 2 2"
        ]
    );
}

#[test]
fn a_bot_that_plays_only_once_or_prints_too_much_loses_nothing_by_reuse() {
    let game = counting_game("reuse = true");
    let played = series(&game, "read -r line; echo x; read -r line", "");
    assert_fits(&played.stderr, "ann: it did not go on to its next game*");
    let texts = texts_of(played);
    assert_eq!(texts[1], "referee 1, frames False, bots 1 x");
    assert_eq!(texts[2], "referee 2, frames False, bots 2 x");

    let chatty = r#"while read -r line; do printf "x\nstale\n"; done"#;
    assert_eq!(
        texts_of(series(&game, chatty, ""))[2],
        "referee 3, frames False, bots 3 x"
    );
}

#[test]
fn a_house_bot_that_goes_on_plays_as_its_printed_seed_says() {
    let play = |flags: &str| {
        let bots = "a house-random b house";
        let folder = tempfile::tempdir().unwrap();
        let log = folder.path().join("log");
        let flags = format!("{flags} --log {}", log.display());
        run(&format!(
            "matchline play examples/games/connect-four {bots} {flags}"
        ))
        .success();
        std::fs::read_to_string(log).unwrap()
    };
    let whole_series = play("--games 4 --seed 7");
    let last_game = play("--seed 8:1");
    assert!(last_game.contains("drops a stone"));
    assert!(whole_series.ends_with(&last_game));
}

/// Plays a match in which ann sends this line, and returns its `@end`.
fn play_on(server: &Server, line: &str) -> String {
    let [mut ann, mut bob] = pair(server);
    ann.until("go");
    ann.send(line);
    bob.send("b");
    let end = ann.until("@end *");
    for mut player in [ann, bob] {
        player.send("@quit");
        player.until("@bye");
    }
    end
}

#[test]
fn a_server_reuses_a_referee_only_after_a_clean_end() {
    let game = counting_game("reuse = true");
    let server = game.serve();
    assert_fits(&play_on(&server, "a"), "*referee 1, frames None*");
    assert_fits(&play_on(&server, "a"), "*referee 2, frames None*");
    assert_fits(&play_on(&server, "@resign"), "*fault=resign*");
    assert_fits(&play_on(&server, "a"), "*referee 1,*");
}

#[test]
fn a_referee_that_does_not_go_on_is_replaced_and_its_author_is_told() {
    let game = counting_game("reuse = true");
    game.edit("referee.py", "    opening = json", "    input(); break #");
    let server = game.serve();
    for _ in 0..3 {
        assert_fits(&play_on(&server, "a"), "*result=draw*referee 1,*");
    }
    let advice = "*took no other opening after its `end`*remove reuse*";
    assert_fits(&server.tool("replay 2").success(), advice);
    assert!(!server.tool("replay 3").success().contains("remove reuse"));
}

#[test]
fn a_stray_line_between_matches_costs_no_match() {
    let game = counting_game("reuse = true");
    let stray = "    opening = json.loads(input()); print('debug', flush=True) #";
    game.edit("referee.py", "    opening = json", stray);
    let texts = texts_of(series(&game, COUNTING_BOT, ""));
    assert_eq!(texts[2], "referee 1, frames False, bots 3 3");
}

#[test]
fn the_check_finds_a_referee_that_plays_differently_in_a_series() {
    let fault_of = |game: &GameFolder| {
        let checked = run(&format!("matchline game check {}", game.shown()));
        let report = checked.stdout.clone();
        checked.failure(1);
        report
    };
    let game = counting_game("reuse = true");
    assert_fits(&fault_of(&game), r#"*FAULT: with "frames": false*"#);
    game.edit("referee.py", "{opening.get('frames')}", "");
    assert_fits(&fault_of(&game), "*FAULT: after an earlier match*");
    game.edit("referee.py", "    opening = json", "    break #");
    assert_fits(
        &fault_of(&game),
        "*FAULT: the referee took no other opening*",
    );
}

#[test]
fn the_check_finds_a_house_bot_that_carries_one_match_into_the_next() {
    let game = counting_game("reuse = 'house'");
    game.edit("referee.py", "{count}, frames {opening.get('frames')}", "");
    let check = || run(&format!("matchline game check {}", game.shown()));
    let checked = check();
    assert_fits(&checked.stdout, "*FAULT: game 2 of a series of house bots*");
    checked.failure(1);
    game.edit("game.toml", "echo $n", "echo 1");
    assert_fits(&check().stdout, "*as in a long series\n   ok: *");
}
