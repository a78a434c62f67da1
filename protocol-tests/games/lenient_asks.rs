//! Asks that take an empty line, go on without a late reply, or draw on the time for starting, and
//! the keys of `game.toml` that go with them.

use matchline_protocol_tests::{BotFolder, GameFolder, HostingServer, assert_fits, json, run};
use serde_json::json;

use super::duel::pair;

/// Asks seat 0 with each of the `ASKS`, and tells seat 1 what it got.
const REPORTER: &str = "told = []
for ask in ASKS:
    say(send={'0': ['go'], '1': told}, ask={'0': ask})
    told = [json.dumps(hear()['0'])]
say(send={'1': told}, end={'scores': [1, 0.5], 'reason': 'done'})";

fn reporter(manifest: &str, asks: &str) -> GameFolder {
    GameFolder::duel(
        &format!("seats = 2\n{manifest}"),
        &REPORTER.replace("ASKS", asks),
    )
}

#[test]
fn an_empty_line_is_a_reply_only_where_the_ask_says_so() {
    let game = reporter("delay = 60000\nincrement = '1s'", "[{'blank': True}, {}]");
    let server = game.serve();
    let [mut ann, mut bob] = pair(&server);
    ann.send("\n\nmove");
    bob.expect(r#"{"lines": [""], "bank": 61000}"#);
    bob.expect(r#"{"lines": ["move"], "bank": 62000}"#);
    bob.expect("@end *");
    assert_eq!(json(&server, "/api/matches/1")["scores"], json!([1, 0.5]));
    assert_fits(
        &server.tool("replay 1 --seat ann").success(),
        "*bank 62000 ms*",
    );
}

#[test]
fn a_late_reply_is_no_fault_and_is_dropped_whole_when_it_comes() {
    let game = reporter("", "[{'lines': 2, 'within': 200}, {'within': 1}, {}]");
    let server = game.serve();
    let [mut ann, mut bob] = pair(&server);
    ann.send("first half");
    bob.expect(r#"{"late": true}"#);
    bob.expect(r#"{"late": true}"#);
    ann.until("@info warning=late *");
    ann.send("second half\nlate too\nin time");
    bob.expect(r#"{"lines": ["in time"], *"#);
    ann.until("@end * result=win reason=done seed=*");
    server
        .tool(&format!("replay 1 --verify --game {}", game.shown()))
        .success();
    assert_fits(
        &server.tool("replay 1 --seat ann").success(),
        "*# late*# late*> in time*",
    );
}

#[test]
fn game_check_finds_a_referee_that_forgets_late_replies_and_check_passes_a_late_bot() {
    let game = reporter("", "[{'within': 1}, {}]");
    let bot = "sh -c 'while read -r _; do sleep 0.1; echo x; done'";
    let checked = run(&format!("matchline check {} -- {bot}", game.shown())).success();
    assert_fits(&checked, "*note: a reply took over 1 ms*PASS*");
    game.edit("referee.py", "hear()['0']", "hear()['0']['lines']");
    let checked = run(&format!("matchline game check {}", game.shown()));
    assert_fits(&checked.stdout, r#"*KeyError*{"late":true}*"#);
}

#[test]
fn the_manifest_sets_the_time_for_starting_and_the_referees_patience() {
    let game = GameFolder::duel(
        "seats = 2\nstartup = 9000\npatience = '200ms'",
        "time.sleep(100)",
    );
    let server = game.serve();
    let mut players = ["ann", "bob"].map(|name| server.player(name, "duel room=r"));
    players[0].until("@start * startup=9000 *");
    players[0].until("@end * result=aborted *was silent for 0.2 s");
}

#[test]
#[ignore = "needs bubblewrap; .ci/run runs it"]
fn a_hand_in_with_no_command_gets_the_games_own_file_to_run_it() {
    let game = reporter("run = ['sh', '{folder}/tools/wrap.sh']", "[{}]");
    std::fs::create_dir(game.path.join("tools")).unwrap();
    let wrapper = "while read -r _; do cat move; done";
    std::fs::write(game.path.join("tools/wrap.sh"), wrapper).unwrap();
    let folder = game.shown();
    let host = HostingServer::start(&format!("slots = 2\n[games.duel]\nfolder = {folder:?}"));
    let verdict = BotFolder::new(&[("move", "x\n")]).submit(&host.server, "duel --name ann");
    assert_fits(&verdict.success(), "*status=ready\n");
}
