//! A reply that makes the referee fail neither escapes a loss nor stops a tournament.

use matchline_protocol_tests::{
    GameFolder, Server, assert_fits, eventually, fetch, json, objects, run,
};
use serde_json::Value;

use super::duel::{CARELESS_REFEREE, replying, start_cup_of};

fn serve_cup(options: &str) -> (GameFolder, Server) {
    let game = GameFolder::duel("seats = 2", CARELESS_REFEREE);
    let server = game.serve();
    let order = format!("tournament create cup --game duel {options}");
    server.tool(&order).success();
    (game, server)
}

/// The numbers of the aborted matches, the latest first.
fn aborted(server: &Server) -> Vec<Value> {
    let matches = objects(&server.tool("matches --json").success());
    let aborted = matches
        .iter()
        .filter(|played| played["reason"] == "referee-error");
    aborted.map(|played| played["match"].clone()).collect()
}

/// Names and points, from the first to the last.
fn points(server: &Server) -> Vec<String> {
    let csv = server.tool("tournament standings cup --csv").success();
    let cells = |row: &str| row.split(',').skip(1).take(2).collect::<Vec<_>>().join(" ");
    csv.lines().skip(1).map(cells).collect()
}

#[test]
fn game_check_finds_a_referee_that_cannot_take_infinity() {
    let game = GameFolder::duel("seats = 2", CARELESS_REFEREE);
    let checked = run(&format!(
        "matchline game check {} -- sh -c 'while read -r line; do echo 1; done'",
        game.shown()
    ));
    assert_fits(
        &checked.stdout,
        "*A seat sends \"inf\" for a number\n\nFAULT: *OverflowError*FIX: check each reply*",
    );
    checked.failure(1);
}

#[test]
fn the_others_play_on_and_the_organiser_decides_after_a_restart() {
    let (game, server) = serve_cup("--format round-robin");
    let bots = [("eve", "inf"), ("ann", "3"), ("bob", "2"), ("cat", "1")];
    let _adapters = start_cup_of(&server, bots);
    let progress = "is running: 3 decided, 0 scheduled, 3 set aside";
    server.await_status("cup", progress);
    let server = server.crash_and_start_with(&format!("--game {}", game.shown()));
    let status = server.await_status("cup", progress);
    let aborted = aborted(&server);
    assert_eq!(aborted.len(), 3, "no fixture is tried twice");
    for id in &aborted {
        assert_fits(
            &status,
            &format!("*Match {id} (*) is set aside: the referee failed after eve sent \"inf\".*"),
        );
        assert_fits(
            &server.tool(&format!("replay {id}")).success(),
            "*OverflowError*before that, eve sent \"inf\"*",
        );
    }
    assert!(!fetch(&server, "/api/tournaments/cup").contains("inf\\\""));

    let decide = |id: &Value, how: &str| server.tool(&format!("tournament decide cup {id} {how}"));
    assert_fits(
        &decide(&aborted[0], "--against nobody").failure(1),
        "*nobody did not play in match*",
    );
    assert_fits(&decide(&99.into(), "--draw").failure(1), "*not set aside*");
    for id in &aborted {
        decide(id, "--against EVE").success();
    }
    assert_fits(&decide(&aborted[0], "--draw").failure(1), "*not set aside*");
    server.await_status("cup", "is finished");
    assert_eq!(
        points(&server),
        ["ann 3.0", "bob 2.0", "cat 1.0", "eve 0.0"]
    );
    eventually("the API shows the decisions", || {
        json(&server, "/api/tournaments/cup")["decided_by_organiser"] == Value::from(&aborted[..])
    });
}

#[test]
fn a_knockout_holds_up_only_what_depends_on_the_fixture() {
    let (_game, server) = serve_cup("--format knockout");
    let bots = [("eve", "inf"), ("ann", "3"), ("bob", "2"), ("cat", "1")];
    let mut adapters = start_cup_of(&server, bots);
    server.await_status("cup", "1 decided, 0 scheduled, 1 set aside");
    let id = &aborted(&server)[0];
    let both = format!("tournament decide cup {id} --against eve --against cat");
    assert_fits(
        &server.tool(&both).failure(1),
        "*not every player can lose*",
    );
    let order = format!("tournament decide cup {id} --against eve");
    server.tool(&order).success();
    adapters[1].finish().success();
    assert_eq!(points(&server)[..2], ["ann 2.0", "cat 1.0"]);
}

#[test]
fn a_swiss_pairs_its_next_rounds_and_a_withdrawal_forfeits_what_was_set_aside() {
    let (_game, server) = serve_cup("--format swiss --rounds 3");
    let bots = [("eve", "inf"), ("ann", "3"), ("bob", "2"), ("cat", "1")];
    let _adapters = start_cup_of(&server, bots);
    server.await_status("cup", "3 decided, 0 scheduled, 3 set aside");
    server.tool("tournament withdraw cup eve").success();
    server.await_status("cup", "is finished");
    assert_eq!(
        points(&server),
        ["ann 3.0", "bob 2.0", "cat 1.0", "eve 0.0"]
    );
}

#[test]
fn a_decision_can_be_voided_and_the_fixture_played_again() {
    let (_game, server) = serve_cup("--format round-robin");
    let [mut eve, mut ann] = start_cup_of(&server, [("eve", "inf"), ("ann", "3")]);
    server.await_status("cup", "1 set aside");
    server.tool("tournament void cup 1").success();
    server.await_status("cup", "Match 2 (");
    server.tool("tournament decide cup 2 --draw").success();
    eve.finish().success();
    ann.finish().success();
    assert_eq!(points(&server), ["eve 0.5", "ann 0.5"]);
    assert_fits(
        &server.await_status("cup", "Match 2 was aborted, and you decided it"),
        "*eve 0.5*",
    );

    server.tool("tournament void cup 2").success();
    let mut adapters = [("eve", "9"), ("ann", "3")]
        .map(|(name, reply)| replying(&server, name, reply, "--tournament cup"));
    server.tool("tournament start cup").success();
    adapters[0].finish().success();
    assert_eq!(points(&server), ["eve 1.0", "ann 0.0"]);
}

#[test]
fn all_that_is_set_aside_can_be_played_again_at_once() {
    let (_game, server) = serve_cup("--format round-robin");
    let void = || server.tool("tournament void cup --set-aside");
    assert_fits(&void().failure(1), "*no fixture is set aside*");
    let _adapters = start_cup_of(&server, [("eve", "inf"), ("ann", "3"), ("bob", "2")]);
    let progress = "1 decided, 0 scheduled, 2 set aside";
    server.await_status("cup", progress);
    let voided = void();
    assert_eq!(voided.stderr.matches("set aside").count(), 2);
    assert_eq!(voided.success().matches(" is void.").count(), 2);
    server.await_status("cup", progress);
    assert_eq!(aborted(&server).len(), 4);
}
